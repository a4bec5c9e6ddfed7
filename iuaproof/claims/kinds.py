"""The table of kinds."""

from typing import Any

from ..kernel.rule import Approximation, Claim
from ..rules import Certificate, Range, Reduction, Robust
from .approximation.kind import ApproximationKind
from .kind import Kind
from .range.kind import RangeKind
from .reduction.kind import ReductionKind
from .robust.kind import RobustKind

KINDS: dict[type[Claim], type[Kind[Any]]] = {
    Approximation: ApproximationKind,
    Range: RangeKind,
    Robust: RobustKind,
    Reduction: ReductionKind,
}


def kind_of(certificate: Certificate) -> Kind[Any]:
    return KINDS[type(certificate.claim)](certificate)
