"""`range`: δ-range approximation (Definition 5.7) by branch and bound. It builds no network."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..construct.extremes import unresolved
from ..construct.range import FEW, Found, find, gap, read, rounded
from ..formats.certificate import ensure_savable
from ..formats.files import PathLike
from ..formats.network_formula import formula_of
from ..kernel.certificate import Certificate
from ..kernel.errors import Failure, Invalid, Undecided
from ..kernel.function import Function
from ..kernel.numbers import ONE, Box, Q, Side, above, nearest, show
from ..kernel.rule import Axis, Goal
from ..kernel.rules.extent import Extent, Range
from ..search.defined import ensure_defined, single_outputs
from ..search.extent import BUDGET, extent
from ..search.rounding import blur, blurred
from .bounds import box_within
from .certify import issue
from .check import CheckResult, checked_once
from .kinds.range import bounds_rows, outward
from .problem import Domain, FunctionLike, Number, positive, read_delta, read_source
from .results import Rows, returning

_SURVEY = 0.004  # the share of its width to which `read_delta` first looks for a range


@dataclass(frozen=True, kw_only=True)
class RangeResult(CheckResult):
    """If `undecided`, `so_far` may hold proved bounds, whose ends are within `reached` of the range's."""

    so_far: tuple[Side, ...] = ()
    reached: Q | None = None

    @property
    def bounds(self) -> list[list[float]] | None:
        """[lo, hi] for each output, rounded outward."""
        return self.fields().get("bounds")

    def fields(self) -> dict[str, Any]:
        if self.reached is None:
            return super().fields()
        return {"bounds": outward(self.so_far), "reached": above(self.reached)}

    def rows(self) -> Rows:
        if self.reached is None:
            return super().rows()
        return [*bounds_rows(self.so_far), ("reached", f"each end is within {show(self.reached)} of the range's")]


def _source(function: FunctionLike, domain: Domain | None, **selection: Any) -> tuple[str, tuple[Axis, ...]]:
    """As `read_source`, but a certificate stands for its network, on its own domain or a box of it."""
    is_file = isinstance(function, str | os.PathLike) and os.fspath(function).lower().endswith((".json", ".json.gz"))
    if not is_file and not isinstance(function, CheckResult | Certificate):
        return read_source(function, domain, **selection)
    if any(value is not None for value in selection.values()):
        raise Invalid("--name, --inputs and --output are for .fpcore, .csv and .onnx files, not for a certificate")
    result = checked_once(function)
    if not result or result.certificate is None:
        raise Invalid(f"the certificate given as the function is {result.verdict}: {result.reason}")
    about = result.certificate.claim.network()
    if result.network is None or about is None:
        raise Invalid("the certificate given as the function has no network")
    axes = box_within(domain, about[0])
    return formula_of(result.network, [axis.name for axis in axes]), axes


def _unfinished(functions: Sequence[Function], box: Box, found: Sequence[Found], reason: str) -> RangeResult:
    """The bounds that the kernel's rule gives on the cells so far, if it gives any."""
    with suppress(Failure):
        outer = [each.evidence.outer(f, box) for f, each in zip(functions, found, strict=True)]
        so_far = tuple(rounded(side, max(map(abs, side)) / 10**8 or ONE) for side in outer)
        reached = max(gap(side, each.inner) for side, each in zip(so_far, found, strict=True))
        return RangeResult(
            verdict="undecided", reason=reason, so_far=so_far, reached=rounded((reached,) * 2, reached / 1000)[1]
        )
    return RangeResult(verdict="undecided", reason=f"{reason}. No finite bounds are proved so far")


def _short_of_delta(functions: Sequence[Function], found: Sequence[Found], delta: Q, budget: int) -> str:
    """Why the bounds are not within δ. No budget helps against rounding, so that is looked for first."""
    unfinished = [(f, each) for f, each in zip(functions, found, strict=True) if not each.within(delta)]
    width = max(float(blur(f, each.witnesses).max()) for f, each in unfinished)
    if width > nearest(delta):
        return f"double precision cannot bring the bounds within δ: {blurred(width)}; raise δ"
    if all(len(each.evidence.refinement) <= budget for _, each in unfinished):
        return "double precision cannot bring the bounds within δ; raise δ"
    return f"the budget of {budget:,} cells ended before the bounds were within δ; raise --budget or δ"


@returning(RangeResult)
def range(
    function: FunctionLike,
    domain: Domain | None = None,
    delta: Number = "1%",
    *,
    budget: int = BUDGET,
    confirm: bool = True,
    out: PathLike | None = None,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
    time_limit: float | None = None,
) -> RangeResult:
    """Bounds that hold each output's range and are within δ of it. The certificate goes to `out` if proved.

    `function` may also be a certificate, which stands for its network. The search for each output stops once it
    has looked at more than `budget` cells.
    """
    if budget < 1:
        raise Invalid(f"the budget must be at least 1 cell, not {budget}")
    is_share = str(delta).strip().endswith("%")
    positive(str(delta).strip().removesuffix("%"), "δ")
    if out is not None:
        ensure_savable(out, function)
    formula, axes = _source(function, domain, name=name, inputs=inputs, output=output)
    goal = Goal(formula, axes, ONE)
    box, functions = goal.box, single_outputs(goal.graph)
    ensure_defined(goal.graph, box)

    # A share is of a range that a search must find. That search is remembered, and usually gives the bounds too.
    # With many variables it is instead put together from the ranges of f's parts.
    surveys = [extent(f, box, _SURVEY, 1e-290, budget) if is_share and len(box) <= FEW else None for f in functions]
    if any(s and not s.closed[0] and len(s.splits.code) > budget for s in surveys):
        found = [read(f, box, s, ONE) for f, s in zip(functions, surveys, strict=True) if s]
        if budget < BUDGET or all(each.inner[0] < each.inner[1] for each in found):  # else f may be constant
            reason = (
                f"the budget of {budget:,} cells ended before f's range was known to 1%; "
                "raise --budget, or give δ as a number"
            )
            pairs = zip(functions, found, strict=True)
            causes = (unresolved(f, each.witnesses) for f, each in pairs if each.inner[0] < each.inner[1])
            return _unfinished(functions, box, found, next(filter(None, causes), reason))
    try:
        tolerance = read_delta(delta, formula, axes)
    except Undecided as error:
        found = [
            read(f, box, s or extent(f, box, _SURVEY, 1e-290, 1), ONE) for f, s in zip(functions, surveys, strict=True)
        ]
        return _unfinished(functions, box, found, str(error))
    found = [find(f, box, tolerance, budget, s) for f, s in zip(functions, surveys, strict=True)]
    if not all(each.within(tolerance) for each in found):
        return _unfinished(functions, box, found, _short_of_delta(functions, found, tolerance, budget))
    claim = Range(formula, axes, tolerance, tuple(each.outer for each in found if each.outer))
    step = Extent([each.evidence for each in found])
    return RangeResult(**vars(issue(lambda _: (claim, [step]), "exact", confirm, out)))
