"""The cases on the ends of B by which Rocq shows the facts Covered and Apart of a grid.

Round B outward to the grid. A *family* bounds the two corners of that grid box. On a small enough family, either the
fact's proposition is evident, or B is next to a vertex that contradicts what the fact assumes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...kernel.axioms.grid import GridBox, heights, maximal_boxes
from ...kernel.evidence import Cut, Tile, Tiling
from ...kernel.facts import Bound
from ...kernel.interval import Array
from ...kernel.numbers import Q
from ...proofs.rules.grid import Grid
from . import effort
from .script import Script
from .syntax import call


def _with(box: GridBox, axis: int, first: int, last: int) -> GridBox:
    return (*box[:axis], (first, last), *box[axis + 1 :])


@dataclass
class Families:
    script: Script
    step: Grid
    tiling: Tiling

    @cached_property
    def _heights(self) -> Array:
        levels = self.step.levels
        return heights(self.tiling, self.step.spacing, levels.y0 + self.step.offset, levels.tau, len(self.step.slices))

    def _index(self, axis: int, x: Q) -> int:
        """Of the first vertex from x on."""
        return int(((x - self.tiling.domain[axis][0]) / self.step.spacing[axis]).ceil())

    def _split(self, end: str, axis: int, i: int, upto: str, beyond: str) -> str:
        """By whether one end of B is up to vertex i, or from it on."""
        self.script.spend(effort.CASE * len(self.step.spacing))
        at = self.script.number(self.tiling.domain[axis][0] + i * self.step.spacing[axis])
        return call(f"On_{end}", axis, at, upto, beyond)

    def _by_cells(self, vertices: GridBox, tile: Tile) -> str:
        """For a family whose members each hold one of these vertices, down to the cell of that vertex."""
        while isinstance(tile.entry, Cut):
            axis, i = tile.entry.axis, self._index(tile.entry.axis, tile.entry.at)
            first, last = vertices[axis]
            if first < i <= last:
                halves = _with(vertices, axis, first, i - 1), _with(vertices, axis, i, last)
                return self._split("low", axis, i, *map(self._by_cells, halves, tile.children))
            tile = tile.children[first >= i]
        return f"(In_cell {len(self.tiling.cells) - 1 - tile.number})"  # the list has the last cell first

    def apart(self, bounds: list[tuple[int, Bound]]) -> str:
        """B meets one of the bounds, each given with its axis, or holds a vertex that breaks them all."""
        ends = {(axis, bound.end): self._index(axis, bound.number) for axis, bound in bounds}
        box = tuple((ends[j, "hi"] + 1, ends[j, "lo"] - 1) for j in range(len(self.step.spacing)))
        cases = self._by_cells(box, self.tiling.root)
        for axis, (first, last) in enumerate(box):
            cases = self._split("low", axis, last + 1, cases, "Evident")
            cases = self._split("high", axis, first - 1, "Evident", cases)
        return cases

    def covered(self, threshold: Q) -> str:
        """B lies in a maximal box of vertices that reach the threshold, or holds a vertex that does not."""
        levels = self.step.levels
        admissible = self._heights > int(((threshold - levels.y0 - self.step.offset) / levels.tau).floor())
        whole = tuple((0, count - 1) for count in admissible.shape)
        boxes = np.array(list(maximal_boxes(admissible)), int).reshape(-1, admissible.ndim, 2)
        return self._cover(~admissible, boxes, whole, whole)

    def _cover(self, barred: Array, boxes: Array, lows: GridBox, highs: GridBox) -> str:
        """The family has its lower corner in `lows`, and its upper one in `highs`."""
        (outer_lo, inner_lo), (inner_hi, outer_hi) = np.array(lows).T, np.array(highs).T
        inner_lo, inner_hi = np.minimum(inner_lo, outer_hi), np.maximum(inner_hi, outer_lo)
        boxes = boxes[((boxes[:, :, 0] <= inner_lo) & (boxes[:, :, 1] >= inner_hi)).all(axis=1)]  # holding a member
        if ((boxes[:, :, 0] <= outer_lo) & (boxes[:, :, 1] >= outer_hi)).all(axis=1).any():
            return "Evident"
        # On each axis, a member holds all vertices from `first` to `last`, or if the axis is loose then some of them.
        first, last, loose = np.minimum(inner_lo, inner_hi), np.maximum(inner_lo, inner_hi), inner_lo > inner_hi
        core = barred[tuple(map(slice, first, last + 1))].all(axis=tuple(np.flatnonzero(loose)), keepdims=True)
        if core.any():
            vertex = first + np.unravel_index(core.argmax(), core.shape)
            ends = zip(vertex.tolist(), np.where(loose, last, vertex).tolist(), strict=True)
            return self._by_cells(tuple(ends), self.tiling.root)
        faces = {("low", j): boxes[boxes[:, j, 0] > outer_lo[j], j, 0] for j in range(barred.ndim)}
        faces |= {("high", j): boxes[boxes[:, j, 1] < outer_hi[j], j, 1] for j in range(barred.ndim)}
        if len(boxes):
            end, axis = max(faces, key=lambda face: len(faces[face]))
            i = int(np.sort(faces[end, axis])[len(faces[end, axis]) // 2])
        else:
            end, axis = "low", int((inner_lo - inner_hi).argmax())
            i = int(inner_lo[axis] + inner_hi[axis] + 1) // 2
        if end == "low":
            (a, b), rest = lows[axis], (barred, boxes)
            halves = (self._cover(*rest, _with(lows, axis, *side), highs) for side in ((a, i - 1), (i, b)))
        else:
            (a, b), rest = highs[axis], (barred, boxes)
            halves = (self._cover(*rest, lows, _with(highs, axis, *side)) for side in ((a, i), (i + 1, b)))
        return self._split(end, axis, i, *halves)
