"""The axioms of a grid: which grid boxes B lies in, and which it is apart from.

The grid starts at the domain's lower corner and may overhang its upper one. A vertex gets the value of its cell's
model at the nearest point of the domain. Rounded outward to the grid, B becomes G_B of Lemma B.1, and each vertex of
G_B is within one spacing of a point of B.
"""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import TypeAlias

import numpy as np

from .. import tasks
from ..errors import Rejected, require
from ..evidence import Tiling
from ..facts import Bound, Fact, members
from ..interval import Array
from ..numbers import ZERO, Box, Q
from ..predicates import APART, COVERED, WIDENS
from .cells import Scope, _Meets

GridBox: TypeAlias = tuple[tuple[int, int], ...]  # per axis, its first and last vertex


def shape_of(domain: Box, spacing: tuple[Q, ...]) -> tuple[int, ...]:
    """The number of vertices on each axis."""
    require(len(spacing) == len(domain) and all(h > 0 for h in spacing), "each axis needs a positive spacing")
    return tuple(int(((hi - lo) / h).ceil()) + 1 for (lo, hi), h in zip(domain, spacing, strict=True))


def heights(tiling: Tiling, spacing: tuple[Q, ...], first: Q, tau: Q, slices: int) -> Array:
    """For each vertex, how many of the thresholds first, first + τ, … its value reaches, up to `slices`."""
    require(tau > 0, "τ must be positive")
    result = np.full(shape := shape_of(tiling.domain, spacing), -1)
    for box, cell in tiling.cells:
        window, terms = [], []  # a cell has the vertices from its lower end on, and before its upper one
        for (lo, hi), (start, end), h, count, w in zip(box, tiling.domain, spacing, shape, cell.slopes, strict=True):
            indices = range(int(((lo - start) / h).ceil()), count if hi == end else int(((hi - start) / h).ceil()))
            window.append(slice(indices.start, indices.stop))
            terms.append(np.array([w / tau * min(start + i * h, end) for i in indices], object))
        scaled = reduce(np.add.outer, terms) + (cell.offset - first) / tau  # (value − first)/τ
        counts = [max(0, min(slices, int(q.floor()) + 1)) for q in scaled.flat]
        result[tuple(window)] = np.array(counts, int).reshape(scaled.shape)
    require((result >= 0).all(), "a vertex lies in no cell")
    return result


def maximal_boxes(admissible: Array, touch: tuple[Array, ...] = ()) -> Iterator[GridBox]:
    """The maximal boxes of true entries that hold a true entry of each array in `touch`.

    A box that spans a…b on the first axis is maximal if its cross-section is maximal among the entries that
    are true throughout a…b, and it meets a false entry both at a − 1 and at b + 1.
    """
    sweep = (1 + len(touch)) * (1000 + admissible.size // 8)
    tasks.spend(sweep, "the search for the boxes of its slices")
    if admissible.ndim == 1:
        edges = np.flatnonzero(np.diff(admissible, prepend=False, append=False)).tolist()
        tasks.spend(100 * len(edges), "the search for the boxes of its slices")
        runs = zip(edges[::2], edges[1::2], strict=True)
        yield from (((a, stop - 1),) for a, stop in runs if all(mask[a:stop].any() for mask in touch))
        return
    wall = np.ones_like(admissible[:1])
    blocked, rest = np.concatenate([wall, ~admissible, wall]), tuple(range(1, admissible.ndim))
    for a in np.flatnonzero((admissible & blocked[:-2]).any(axis=rest)).tolist():
        tasks.spend(sweep, "the search for the boxes of its slices")
        through = np.logical_and.accumulate(admissible[a:])
        needs = [np.broadcast_to(blocked[a], through.shape), blocked[a + 2 :]]
        needs += [np.logical_or.accumulate(mask[a:]) for mask in touch]
        for length in np.flatnonzero(np.all([(through & need).any(axis=rest) for need in needs], axis=0)).tolist():
            for section in maximal_boxes(through[length], tuple(need[length] for need in needs)):
                yield ((a, a + length), *section)


class Vertices:
    """A grid over a scope. The ghost V holds f's range on B, and the values of the vertices of G_B."""

    def __init__(self, scope: Scope, spacing: tuple[Q, ...], first: Q, tau: Q, slices: int) -> None:
        self._scope, self._spacing, self._slices = scope, tuple(map(Q, spacing)), operator.index(slices)
        self._first, self._tau = Q(first), Q(tau)
        self._proof, tiling = scope._proof, scope._tiling
        self._axes = {x: axis for axis, x in enumerate(scope._inputs)}
        self._inside: dict[object, GridBox] = {}
        self._values: object = scope._range  # a sketch looks at no vertex
        if self._proof.checking:
            self._heights = heights(tiling, self._spacing, self._first, self._tau, self._slices)
            self._values = self, len(tiling.cells)
            wide = all(h <= gamma for h, gamma in zip(spacing, tiling.widening, strict=True))
            require(wide, "the evidence is not widened by a whole grid spacing")

    def cells(self) -> Iterator[tuple[Fact, Fact]]:
        """Widens(V, V′, here, M, Σ|w|·h) and Fits(here, F, M, e) for each cell. The first V is F, the last V′ is V."""
        scope, values = self._scope, self._scope._range
        for count, tile in enumerate(scope._tiling.leaves if self._proof.checking else (), 1):
            fits = scope.fits(_Meets(scope, tile.box, tile))
            (here, _, model, _), (_, cell) = fits.args, scope._tiling.cells[tile.number]
            change = sum((abs(w) * h for w, h in zip(cell.slopes, self._spacing, strict=True)), ZERO)
            yield self._proof._axiom("cover", WIDENS, values, (self, count), here, model, change), fits
            values = self, count  # type: ignore[assignment]

    def _box(self, bounds: Iterator[object], inside: bool) -> GridBox:
        """With `inside`, the largest grid box in which all the bounds hold. Otherwise, the vertices that break all."""
        ends = [[0, count - 1] for count in self._heights.shape]
        for bound in bounds:
            if type(bound) is not Bound or bound.form not in self._axes:
                raise Rejected("the proposition is not about the sides of the box")
            axis = self._axes[bound.form]
            at = (bound.number - self._scope._tiling.domain[axis][0]) / self._spacing[axis]
            if (bound.end == "lo") == inside:
                ends[axis][0] = max(ends[axis][0], int(at.ceil() if inside else at.floor() + 1))
            else:
                ends[axis][1] = min(ends[axis][1], int(at.floor() if inside else at.ceil() - 1))
        return tuple((a, b) for a, b in ends)

    def apart(self, outside: object) -> Fact:
        """Apart(V, c, outside), for a disjunction of bounds.

        If none of them holds, G_B has a vertex that breaks them all. c is the highest threshold that every such
        vertex reaches.
        """
        height = self._slices
        if self._proof.checking:
            box = self._box(members(outside, "or"), inside=False)
            require(all(a <= b for a, b in box), f"the box {list(box)} is not a box of the grid")
            height = int(self._heights[tuple(slice(a, b + 1) for a, b in box)].min())
            require(height > 0, f"the box {list(box)} has a vertex below every threshold")
        return self._proof._axiom("cover", APART, self._values, self._first + (height - 1) * self._tau, outside)

    def cover(self, k: int, some: object) -> Fact:
        """Covered(V, c, some), for threshold number k and a disjunction of conjunctions of bounds.

        If every vertex of G_B reaches c, then G_B lies in a maximal box of such vertices, and each must be listed.
        """
        require(0 <= operator.index(k) < self._slices, f"there is no slice {k}")
        if self._proof.checking:
            conjunctions = list(members(some, "or"))
            self._inside |= {x: self._box(members(x, "and"), True) for x in conjunctions if x not in self._inside}
            listed = set(map(self._inside.__getitem__, conjunctions))
            for box in maximal_boxes(self._heights > k):
                require(box in listed, f"slice {k} leaves out the admissible box {list(box)}")
        return self._proof._axiom("cover", COVERED, self._values, self._first + k * self._tau, some)
