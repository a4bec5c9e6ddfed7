"""The rule for `range`: cells give the outer bounds, and two points give the inner ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from .. import costs, work
from ..boxes import function_range
from ..errors import Rejected, Undecided, require
from ..evidence import as_interval, charge_cells
from ..function import Function, Graph
from ..image import image
from ..lemma import Lemma
from ..lemmas import extent
from ..numbers import Box, Q, Side
from ..rule import Axis, Claim, Context, Data, Derivation, Goal, Step, Theorem

Point: TypeAlias = tuple[Q, ...]


class Range(Claim, frozen=True, tag="range"):
    """For each output, with least value l, greatest value u and bounds [a, b]: l − δ ≤ a ≤ l and u ≤ b ≤ u + δ."""

    function: str
    domain: tuple[Axis, ...]
    delta: Q
    bounds: tuple[tuple[Q, Q], ...]

    def goal(self) -> Goal:
        return Goal(self.function, self.domain, self.delta)

    def network(self) -> None:
        return None

    def conclude(self, theorem: Theorem) -> None:
        require(self.delta > 0, "δ must be positive")
        require(theorem == Brackets(self), "the last step is not about this range")


@dataclass(frozen=True)
class Brackets(Theorem):
    claim: Range


def plainly(function: Function, box: Box) -> Side | None:
    """Plain interval evaluation in rationals, if it works. It makes a bound such as 0 for x² exact."""
    with suppress(Undecided):
        found = image(function, as_interval([box]))
        if not found.pole[0]:
            return found.values.lo[0, 0], found.values.hi[0, 0]
    return None


def value_at(function: Function, box: Box, at: Point) -> Side:
    """Encloses f at a point of the box, if f is defined there."""
    require(len(at) == len(box), "a witness point needs one number for each variable")
    require(all(lo <= x <= hi for x, (lo, hi) in zip(at, box, strict=True)), "a witness point is outside the domain")
    found = image(function, as_interval([tuple((x, x) for x in at)]))
    require(not found.pole[0], "f cannot be evaluated at a witness point")
    return found.values.lo[0, 0], found.values.hi[0, 0]


class Extremes(Data, frozen=True):
    """The evidence for one output."""

    lowest: Point
    highest: Point
    refinement: str  # the cells; see `evidence.refine`

    def outer(self, function: Function, box: Box) -> Side:
        """Holds f on the box; rejects unless f is defined there."""
        cells = function_range(function, box, self.refinement).in_rationals()
        lo, hi = plainly(function, box) or (cells.lo[0], cells.hi[0])
        return max(lo, cells.lo[0]), min(hi, cells.hi[0])

    def inner(self, function: Function, box: Box) -> Side:
        """min f is at most the first number, and max f at least the second."""
        return value_at(function, box, self.lowest)[1], value_at(function, box, self.highest)[0]


def _claim(context: Context) -> Range:
    if not isinstance(context.claim, Range):
        raise Rejected("the rule 'extent' needs a claim of the kind 'range'")
    return context.claim


class Extent(Step, frozen=True, tag="extent"):
    outputs: list[Extremes]

    def lemmas(self) -> list[Lemma]:
        return [extent.RANGE]

    def weights(self, context: Context) -> int:
        return 0

    def _functions(self, claim: Range) -> Iterator[Function]:
        """Each output as a function of its own."""
        goal, graph = claim.goal(), Graph()
        outputs, names = graph.include(goal.graph), goal.names
        require(len(outputs) == len(claim.bounds) == len(self.outputs), "each output needs its bounds and its evidence")
        work.spend(len(outputs) * len(graph.nodes) * 8, f"{len(outputs):,} outputs")
        return (graph.function(names, [output]) for output in outputs)

    def charge(self, context: Context) -> None:
        for function, evidence in zip(self._functions(_claim(context)), self.outputs, strict=True):
            charge_cells(function, evidence.refinement)
            work.spend(3 * costs.in_rationals(function, 1), f"the witnesses of {len(self.outputs):,} outputs")

    def prove(self, context: Context) -> Derivation:
        claim = _claim(context)
        box, outputs = claim.goal().box, zip(self._functions(claim), claim.bounds, self.outputs, strict=True)
        spills, gaps = [], []
        for number, (function, (a, b), evidence) in enumerate(outputs):
            (f_min, f_max), (f_p, f_q) = evidence.outer(function, box), evidence.inner(function, box)
            spills.append((max(a - f_min, f_max - b), number))
            gaps.append((max(f_p - a, b - f_q), number))
        worst = {"spill": max(spills), "gap": max(gaps)}
        values = {"δ": claim.delta} | {name: value for name, (value, _) in worst.items()}
        return Derivation(Brackets(claim), values, {name: f"output {number}" for name, (_, number) in worst.items()})


AnyClaim = Range
AnyStep = Extent
