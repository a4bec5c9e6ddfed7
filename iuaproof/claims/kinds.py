"""The table of kinds."""

from typing import Any

from ..kernel.claims.approximation import Approximation, RangeClaim
from ..kernel.claims.claim import Claim
from ..kernel.claims.reduction import Reduction
from ..kernel.claims.robust import Robust
from ..proofs.certificate import Certificate
from .approximation.kind import ApproximationKind
from .kind import Kind
from .range.kind import RangeKind
from .reduction.kind import ReductionKind
from .robust.kind import RobustKind

KINDS: dict[type[Claim], type[Kind[Any]]] = {
    Approximation: ApproximationKind,
    RangeClaim: RangeKind,
    Robust: RobustKind,
    Reduction: ReductionKind,
}


def kind_of(certificate: Certificate) -> Kind[Any]:
    return KINDS[type(certificate.claim)](certificate)
