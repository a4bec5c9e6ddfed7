"""The rule for `paper` and `shallow`: each slice is a union of grid boxes (Sections 4.1 and 4.2).

The grid starts at the domain's lower corner and may overhang its upper one. A vertex gets the value of the
evidence's model at the nearest point of the domain.
"""

import itertools
import math
from collections.abc import Iterator
from functools import cache, reduce
from typing import Literal, TypeAlias

import numpy as np

from .. import gadgets, limits, work
from ..builder import Builder, Form
from ..errors import Rejected, require
from ..evidence import Evidence, Tiling
from ..interval import Array
from ..lemma import Lemma
from ..lemmas import grid
from ..numbers import HALF, ZERO, Box, Q
from ..rule import Approximates, Context, Derivation, Goal, Step
from .slices import Levels, Switch

GridBox: TypeAlias = tuple[tuple[int, int], ...]  # per axis, its first and last vertex

_SEARCH = "the search for the boxes of its slices"
_SWEPT = 8  # booleans or integers that NumPy runs through in one operation


def shape_of(domain: Box, spacing: tuple[Q, ...]) -> tuple[int, ...]:
    """The number of vertices on each axis."""
    require(len(spacing) == len(domain) and all(h > 0 for h in spacing), "each axis needs a positive spacing")
    return tuple(int(((hi - lo) / h).ceil()) + 1 for (lo, hi), h in zip(domain, spacing, strict=True))


def modulus(tiling: Tiling, spacing: tuple[Q, ...]) -> tuple[Q, int]:
    """ω, and the cell that sets it: f is within ω of a vertex's value up to one spacing from the vertex.

    The model of the vertex's own cell holds that far, so jumps between models do not matter.
    """
    require(
        all(h <= gamma for h, gamma in zip(spacing, tiling.widening, strict=True)),
        "the evidence is not widened by a whole grid spacing",
    )
    return max(
        (sum((abs(w) * h for w, h in zip(cell.slopes, spacing, strict=True)), cell.error), number)
        for number, (_, cell) in enumerate(tiling.cells)
    )


def heights(tiling: Tiling, spacing: tuple[Q, ...], first: Q, tau: Q, slices: int) -> Array:
    """For each vertex, how many of the thresholds first, first + τ, … its value reaches."""
    shape = shape_of(tiling.domain, spacing)
    require(tau > 0, "τ must be positive")
    require(len(shape) <= 32 and math.prod(shape) <= limits.GRID_VERTICES, "the grid has too many vertices")
    bits = sum(q.height_bits() for q in (first, tau, *spacing, *itertools.chain(*tiling.domain)))
    bits += max(sum(q.height_bits() for q in (*cell.slopes, cell.offset)) for _, cell in tiling.cells)
    require(math.prod(shape) * bits <= limits.GRID_BITS, "the grid's numbers are too long for so many vertices")
    result = np.full(shape, -1)
    for box, cell in tiling.cells:
        window, parts = [], []
        for (lo, hi), (start, end), h, count, w in zip(box, tiling.domain, spacing, shape, cell.slopes, strict=True):
            indices = range(int(((lo - start) / h).ceil()), count if hi == end else int(((hi - start) / h).ceil()))
            window.append(slice(indices.start, indices.stop))
            parts.append(np.array([w / tau * min(start + i * h, end) for i in indices], object))
        scaled = reduce(np.add.outer, parts) + (cell.offset - first) / tau
        counts = [max(0, min(slices, int(q.floor()) + 1)) for q in scaled.flat]
        result[tuple(window)] = np.array(counts, int).reshape(scaled.shape)
    require(bool((result >= 0).all()), "a vertex lies in no cell")
    return result


def maximal_boxes(admissible: Array, touch: tuple[Array, ...] = ()) -> Iterator[GridBox]:
    """The maximal boxes of true entries that hold a true entry of each array in `touch`.

    A box that spans a…b on the first axis is maximal if its cross-section is maximal among the entries that
    are true throughout a…b, and it meets a false entry both at a − 1 and at b + 1.
    """
    sweep = (1 + len(touch)) * (10 * work.RATIONAL + admissible.size // _SWEPT)
    work.spend(sweep, _SEARCH)
    if admissible.ndim == 1:
        edges = np.flatnonzero(np.diff(admissible, prepend=False, append=False)).tolist()
        work.spend(len(edges) * work.RATIONAL, _SEARCH)
        for a, stop in zip(edges[::2], edges[1::2], strict=True):
            if all(mask[a:stop].any() for mask in touch):
                yield ((a, stop - 1),)
        return
    wall = np.ones_like(admissible[:1])
    blocked = np.concatenate([wall, ~admissible, wall])
    rest = tuple(range(1, admissible.ndim))
    for a in np.flatnonzero((admissible & blocked[:-2]).any(axis=rest)).tolist():
        work.spend(sweep, _SEARCH)
        through = np.logical_and.accumulate(admissible[a:])
        needs = [np.broadcast_to(blocked[a], through.shape), blocked[a + 2 :]]
        needs += [np.logical_or.accumulate(mask[a:]) for mask in touch]
        for length in np.flatnonzero(np.all([(through & need).any(axis=rest) for need in needs], axis=0)).tolist():
            for section in maximal_boxes(through[length], tuple(need[length] for need in needs)):
                yield ((a, a + length), *section)


def all_boxes(admissible: Array) -> Iterator[GridBox]:
    """Every box of true entries."""
    if admissible.ndim == 0:
        yield ()
        return
    work.spend(4 * len(admissible) * work.RATIONAL + admissible.size // _SWEPT, _SEARCH)
    for a in range(len(admissible)):
        through = itertools.takewhile(np.any, itertools.accumulate(admissible[a:], np.logical_and))
        for length, section in enumerate(through):
            yield from (((a, a + length), *rest) for rest in all_boxes(section))


class Grid(Step, frozen=True, tag="grid"):
    goal: Goal | None
    construction: Literal["paper", "shallow"]
    switch: Switch
    levels: Levels
    spacing: tuple[Q, ...]
    evidence: Evidence
    boxes: list[GridBox]
    slices: list[list[int]]  # positions in `boxes`

    @property
    def offset(self) -> Q:
        """A slice's threshold, above the height at which the slice starts."""
        return self.levels.tau if self.construction == "paper" else self.levels.tau / 2

    def lemmas(self) -> list[Lemma]:
        return [grid.THEOREM]

    def charge(self, context: Context) -> None:
        goal = self.goal or context.claim.goal()
        self.evidence.charge(goal.graph)
        vertices = math.prod(shape_of(goal.box, self.spacing))
        if vertices <= limits.GRID_VERTICES:  # or else `heights` rejects the step
            sizes = (math.prod(min(abs(b - a) + 1, vertices) for a, b in box[:32]) for box in self.boxes)
            swept = len(self.slices) * vertices + sum(min(size, vertices) for size in sizes)
            on = f"{len(self.slices):,} slices and {len(self.boxes):,} boxes on {vertices:,} vertices"
            work.spend((2 * vertices + self.weights(context)) * work.RATIONAL + swept // _SWEPT, on)

    def weights(self, context: Context) -> int:
        return 4 * sum(map(len, self.boxes)) + sum(1 + len(indices) for indices in self.slices)

    def values(self, context: Context, tiling: Tiling, slices: int, largest: int) -> dict[str, Q]:
        """The lemmas' parameters for a number of slices, of which the largest has `largest` boxes."""
        goal = self.goal or context.claim.goal()
        shape_of(goal.box, self.spacing)
        own = {
            "m": Q(len(goal.box)),
            "G": Q(largest),
            "ω": modulus(tiling, self.spacing)[0],
            "o": self.offset,
        }
        return self.switch.values(context) | self.levels.values(goal.delta, slices, tiling) | own

    def _listed(self, indices: list[int], dimension: int) -> list[GridBox]:
        require(all(0 <= i < len(self.boxes) for i in indices), "a slice lists a box that does not exist")
        require(len(set(indices)) == len(indices), "a slice lists a box twice")
        require(all(len(self.boxes[i]) == dimension for i in indices), "a box has the wrong number of sides")
        return [self.boxes[i] for i in indices]

    def prove(self, context: Context) -> Derivation:
        goal = self.goal or context.claim.goal()
        tiling = Tiling(self.evidence, goal.box)
        tiling.prove(goal.graph)
        values = self.values(context, tiling, len(self.slices), max(map(len, self.slices), default=0))
        height = heights(tiling, self.spacing, self.levels.y0 + self.offset, self.levels.tau, len(self.slices))

        @cache
        def lowest(box: GridBox) -> int:
            require(
                all(0 <= a <= b < n for (a, b), n in zip(box, height.shape, strict=True)),
                f"the box {list(box)} is not a box of the grid",
            )
            return int(height[tuple(slice(a, b + 1) for a, b in box)].min())

        needed = all_boxes if self.construction == "paper" else maximal_boxes
        for k, indices in enumerate(self.slices):
            listed = set(self._listed(indices, height.ndim))
            for box in listed:
                if not lowest(box) > k:
                    raise Rejected(f"slice {k} lists the box {list(box)}, which has a vertex below its threshold")
            for box in needed(height > k):
                if box not in listed:
                    raise Rejected(f"slice {k} leaves out the admissible box {list(box)}")
        notes = {"ω": f"cell {modulus(tiling, self.spacing)[1]}"}
        return Derivation(Approximates(goal, (tiling.root.range,)), values, notes)

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        domain = (self.goal or context.claim.goal()).box
        shape_of(domain, self.spacing)
        step, epsilon = self.switch.unit(net), self.switch.epsilon
        scaled = [(x - lo) * (epsilon / h) for x, (lo, _), h in zip(inputs, domain, self.spacing, strict=True)]

        @cache
        def indicator(axis: int, a: int, b: int) -> Form:
            side: Form = gadgets.indicator(step, scaled[axis], a * epsilon, b * epsilon, epsilon)
            return side

        @cache
        def unit(box: GridBox) -> Form:
            votes = Form(ZERO)
            for axis, (a, b) in enumerate(box):
                votes = gadgets.vote(votes, indicator(axis, a, b), self.switch.theta)
            whole: Form = gadgets.box(step, votes, epsilon)
            return whole

        totals = (sum(map(unit, self._listed(indices, len(domain))), Form(ZERO)) for indices in self.slices)
        return [self.levels.output(net, (gadgets.union(step, total, HALF) for total in totals))]
