"""`reduce`: the network of a Boolean formula, and which side of the gap it is on."""

import operator
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..construct import reduction
from ..construct.parameters import Setting
from ..formats.certificate import ensure_savable
from ..formats.dimacs import read_dimacs
from ..formats.files import PathLike
from ..kernel.activation import squashable
from ..kernel.certificate import AnyClaim
from ..kernel.clauses import Formula, NormalForm
from ..kernel.errors import Invalid
from ..kernel.numbers import HALF
from ..kernel.rule import Step
from .certify import MAX_NEURONS, Precision, issue, one_of
from .check import CheckResult
from .problem import Number, read_activation, read_gap
from .results import Rows, returning


@dataclass(frozen=True, kw_only=True)
class ReduceResult(CheckResult):
    notes: tuple[str, ...] = ()  # what the reader passed over

    @property
    def satisfiable(self) -> bool | None:
        """None unless it was decided for a CNF."""
        return self.fields().get("satisfiable")

    @property
    def tautology(self) -> bool | None:
        """None unless it was decided for a DNF."""
        return self.fields().get("tautology")

    @property
    def assignment(self) -> list[int] | None:
        """The literals of an assignment that satisfies the CNF or falsifies the DNF."""
        return self.fields().get("assignment")

    def fields(self) -> dict[str, Any]:
        return super().fields() | ({"notes": list(self.notes)} if self.notes else {})

    def rows(self) -> Rows:
        return super().rows() + [("note", note) for note in self.notes]


def _from_lists(clauses: Iterable[Iterable[int]], form: NormalForm) -> Formula:
    try:
        read = tuple(tuple(map(operator.index, clause)) for clause in clauses)
    except TypeError as error:
        raise Invalid("a formula is a DIMACS file, or a list of clauses such as [[1, -2], [2]]") from error
    return Formula(form, max((abs(literal) for clause in read for literal in clause), default=0), read)


@returning(ReduceResult)
def reduce(
    formula: PathLike | Iterable[Iterable[int]],
    delta: Number = "1/4",
    *,
    form: NormalForm | None = None,
    activation: str = "sigmoid",
    precision: Precision = "auto",
    confirm: bool = True,
    out: PathLike | None = None,
    time_limit: float | None = None,
) -> ReduceResult:
    """Build the network of Proposition 6.7 or B.5 and prove its side of the gap. Either side is `proved`.

    `formula` is a DIMACS file, or lists of literals, which are a CNF unless `form` is "dnf".
    """
    one_of(form or "cnf", NormalForm, "the form")
    if out is not None:
        ensure_savable(out, formula)
    if isinstance(formula, str | os.PathLike):
        read, notes = read_dimacs(formula, form)
    else:
        read, notes = _from_lists(formula, form or "cnf"), []
    margin = read_gap(delta)
    proved = squashable(read_activation(activation))
    witness = reduction.witness_of(read) if margin < HALF else None

    def prove(float32: bool) -> tuple[AnyClaim, Sequence[Step]]:
        claim, step = reduction.prove(read, margin, witness, Setting(proved, float32, MAX_NEURONS))
        return claim, [step]

    return ReduceResult(**vars(issue(prove, precision, confirm, out)), notes=tuple(notes))
