"""Step 2 of a check: cells that tile the domain, each with an affine model of f and a proved error.

Nothing else evaluates f. What follows from the evidence is exact linear arithmetic about the models.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from msgspec import Struct

from . import costs, limits, tasks, work
from .elementary import Pointwise, with_arb
from .enclosure import deviation
from .errors import Rejected, require
from .function import Function
from .image import DEFINED, domain_of, image
from .interval import Array, Interval, columns, factors
from .numbers import Box, Q, Side, halves, show, show_box, widened

LEAF = "."  # in a refinement; the character with code 48 + j halves axis j


class Cut(Struct, frozen=True, array_like=True, tag="cut", forbid_unknown_fields=True):
    """The plane x[axis] = at."""

    axis: int
    at: Q

    def divide(self, box: Box) -> tuple[Box, Box]:
        require(0 <= self.axis < len(box), f"a cut names axis {self.axis}, which does not exist")
        lo, hi = box[self.axis]
        if not lo < self.at < hi:
            raise Rejected(f"the cut at {show(self.at)} is not strictly inside its cell, {show(lo)}:{show(hi)}")
        return halves(box, self.axis, self.at)


class Cell(Struct, frozen=True, array_like=True, tag="cell", forbid_unknown_fields=True):
    """|f(x) − slopes·x − offset| ≤ error on the widened cell."""

    slopes: tuple[Q, ...]
    offset: Q
    error: Q

    def model_range(self, box: Box) -> Side:
        lo = hi = self.offset
        for slope, side in zip(self.slopes, box, strict=True):
            a, b = side if slope > 0 else side[::-1]
            lo, hi = lo + slope * a, hi + slope * b
        return lo, hi

    def range(self, box: Box) -> Side:
        lo, hi = self.model_range(box)
        return lo - self.error, hi + self.error


class Evidence(Struct, frozen=True, forbid_unknown_fields=True):
    widening: tuple[Q, ...]  # per axis: how far past its cell, within the domain, each model holds
    tree: list[Cut | Cell]  # in preorder: a cut, the part below it, the part above it
    refinement: str  # how to divide the cells so that the enclosures are tight; see `refine`

    def charge(self, function: Function) -> None:
        """Count the work of laying it out and proving it."""
        work.spend(self.size(len(function.variables)) * work.WEIGHT, f"{len(self.tree):,} cuts and cells")
        charge_cells(function, self.refinement)

    def size(self, variables: int) -> int:
        """The sides of its tiles."""
        return len(self.tree) * variables


def charge_cells(function: Function, refinement: str) -> None:
    """Count the work of enclosing f on the pieces of a refinement."""
    cells = refinement.count(LEAF)
    levels = min(len(refinement) - cells, limits.REFINEMENT_DEPTH)
    halving = 4 * len(refinement) * len(function.variables) + 30 * levels * work.RATIONAL
    work.spend(
        costs.in_doubles(function, cells) + halving, f"{cells:,} cells times {len(function.nodes):,} operations of f"
    )


@dataclass(slots=True)
class Tile:
    """A node of the evidence tree."""

    box: Box
    entry: Cut | Cell
    number: int  # of cells that come before it
    children: list["Tile"] = field(default_factory=list)
    range: Side = field(init=False)  # of f on the widened box, if the evidence is true

    def enclosing(self, region: Box) -> "Tile":
        """The smallest tile that holds a region of this one."""
        tile = self
        while isinstance(tile.entry, Cut):
            lo, hi = region[tile.entry.axis]
            if lo < tile.entry.at < hi:
                break
            work.spend(work.RATIONAL, "the cells that its slices cross")
            tile = tile.children[hi > tile.entry.at]
        return tile

    def divide(self, region: Box, cut: Cut) -> list[tuple[Box, "Tile"]]:
        """The parts of a region of this tile below and above a cut, each with the smallest tile that holds it."""
        if region is self.box and cut == self.entry:
            return [(child.box, child) for child in self.children]
        return [(part, self.enclosing(part)) for part in cut.divide(region)]


class Tiling:
    """The evidence laid out over a domain. A tree of cuts cannot leave a gap."""

    def __init__(self, evidence: Evidence, domain: Box) -> None:
        self.domain, self.widening, self.refinement = domain, evidence.widening, evidence.refinement
        require(len(self.widening) == len(domain), "the evidence needs one widening for each variable")
        require(all(gamma >= 0 for gamma in self.widening), "a widening is negative")
        self.cells: list[tuple[Box, Cell]] = []
        tiles: list[Tile] = []
        pending: list[tuple[Box, list[Tile]]] = [(domain, [])]
        for entry in evidence.tree:
            require(bool(pending), "the evidence goes on after its cells cover the domain")
            box, siblings = pending.pop()
            tile = Tile(box, entry, len(self.cells))
            siblings.append(tile)
            tiles.append(tile)
            if isinstance(entry, Cut):
                pending += [(half, tile.children) for half in reversed(entry.divide(box))]
            else:
                require(len(entry.slopes) == len(domain), f"cell {tile.number} needs one slope for each variable")
                tile.range = entry.range(self.widen(box))
                self.cells.append((box, entry))
        require(not pending, "the cells of the evidence do not cover the domain")
        for tile in reversed(tiles):
            if tile.children:
                first, second = (child.range for child in tile.children)
                tile.range = min(first[0], second[0]), max(first[1], second[1])
        self.root = tiles[0]

    def widen(self, box: Box) -> Box:
        return widened(box, self.widening, self.domain)

    def ranges(self, region: Box, tile: Tile) -> Iterator[Side]:
        """Intervals that together hold f on a widened region of `tile`, the smallest tile that holds it."""
        pending = [(region, tile)]
        while pending:
            region, tile = pending.pop()
            if region == tile.box:
                yield tile.range
            elif isinstance(tile.entry, Cell):
                yield tile.entry.range(self.widen(region))
            else:
                work.spend(4 * (1 + len(region)) * work.RATIONAL, "the cells that its slices cross")
                pending += tile.divide(region, tile.entry)

    def prove(self, function: Function) -> None:
        """Show that f is defined on every widened cell and within the error of its model there."""
        cells = [cell for _, cell in self.cells]
        boxes = as_interval([self.widen(box) for box, _ in self.cells])
        slopes = factors([s for cell in cells for s in cell.slopes]).reshape(len(cells), -1).T
        # Rounded inward, so that being inside in doubles is being inside.
        limit = as_interval([((c.offset + c.error, c.offset - c.error),) for c in cells]).in_doubles()[0]
        pieces, owner = refine(boxes.in_doubles(), self.refinement)
        found = enclose(function, pieces, slopes[:, owner], boxes[:, owner])
        holds = (found.lo > limit.hi[owner]) & (found.hi < limit.lo[owner])
        if not holds.all():
            number = int(owner[np.argmin(holds)])
            box, cell = self.cells[number]
            raise Rejected(
                f"cell {number} ({show_box(function.variables, box)}): "
                f"f is not shown to be within {show(cell.error)} of the cell's model"
            )


def as_interval(boxes: Sequence[Box]) -> Interval:
    """Exact boxes as variables × boxes."""
    ends = np.array([end for box in boxes for side in box for end in side], object).reshape(len(boxes), -1, 2)
    return Interval(ends[:, :, 0].T, ends[:, :, 1].T)


def halve(boxes: Interval, axes: Array) -> Interval:
    """Both halves of each box, side by side."""
    lo, hi = np.repeat(boxes.lo, 2, axis=1), np.repeat(boxes.hi, 2, axis=1)
    first = 2 * np.arange(len(axes))
    a, b = lo[axes, first], hi[axes, first]
    hi[axes, first] = lo[axes, first + 1] = np.clip(a / 2 + b / 2, a, b)
    return Interval(lo, hi)


def refine(boxes: Interval, refinement: str) -> tuple[Interval, Array]:
    """Pieces that cover the boxes, and the box that each came from.

    The text has one character for each box, then one for each half that those made, and so on.
    """
    m, count = boxes.shape
    require(bool(np.isfinite(boxes.lo).all() and np.isfinite(boxes.hi).all()), "the domain is too large")
    require(len(refinement) * m <= limits.SUB_CELLS, "the refinement has too many pieces")
    codes = np.frombuffer(refinement.encode("utf-32-le", "replace"), np.int32)
    owner, done, start = np.arange(count), list[tuple[Array, Array, Array]](), 0
    while len(owner):
        require(len(done) < limits.REFINEMENT_DEPTH, "the refinement is too deep")
        level = codes[start : start + len(owner)]
        require(len(level) == len(owner), "the refinement ends before its pieces cover the cells")
        start += len(owner)
        leaf = level == ord(LEAF)
        axes = level[~leaf] - 48
        require(bool(((axes >= 0) & (axes < m)).all()), "the refinement names an axis that does not exist")
        done.append((boxes.lo[:, leaf], boxes.hi[:, leaf], owner[leaf]))
        boxes, owner = halve(boxes[:, ~leaf], axes), np.repeat(owner[~leaf], 2)
    require(start == len(codes), "the refinement goes on after its pieces cover the cells")
    lo, hi, owner = (np.concatenate(part, axis=-1) for part in zip(*done, strict=True))
    return Interval(lo, hi), owner


def batches(function: Function, count: int) -> list[slice]:
    """Runs of boxes that are enclosed together, short enough to bound the memory."""
    size = costs.batch_size(function)
    return [slice(start, start + size) for start in range(0, count, size)]


def settle(function: Function, pieces: Interval, within: Interval, pointwise: Pointwise = with_arb) -> Array:
    """`Image.doubt` on the part of each piece inside an exact box, found in exact arithmetic.

    Doubles cannot show that sqrt(1 − x²) is defined at x = 1; rationals can.
    """
    part = pieces.in_rationals()
    part = Interval(np.minimum(part.lo, within.hi), np.maximum(part.hi, within.lo)).meet(within)
    return image(function, part, pointwise).doubt


def _require_defined(function: Function, doubt: Array, within: Interval) -> None:
    for i in np.flatnonzero(doubt != DEFINED)[:1]:
        node, box = function.nodes[doubt[i]], tuple(zip(within.lo[:, i], within.hi[:, i], strict=True))
        raise Rejected(
            f"{node.label} is not shown to be defined on {show_box(function.variables, box)}: "
            f"its argument z needs {domain_of(node)}"
        )


def _enclose_batch(function: Function, task: tuple[Interval, Array, Interval]) -> tuple[Interval, Array]:
    """The enclosures, and where doubles leave in doubt that f is defined."""
    pieces, slopes, within = task
    found = deviation(function, pieces, slopes)
    _require_defined(function, np.where(found.pole, found.doubt, DEFINED), within)
    return found.band.range, found.doubt != DEFINED


def _settle_batch(function: Function, task: tuple[Interval, Interval]) -> Array:
    pieces, within = task
    doubt = settle(function, pieces, within)
    _require_defined(function, doubt, within)
    return doubt


def enclose(function: Function, pieces: Interval, slopes: Array, within: Interval) -> Interval:
    """f(x) − slopes·x on the part of each piece inside its exact box. Rejects unless f is defined there."""
    require(len(function.outputs) == 1, "evidence is for a function of one output")
    parts = [(pieces[:, run], slopes[:, run], within[:, run]) for run in batches(function, slopes.shape[1])]
    found, in_doubt = zip(*tasks.run(partial(_enclose_batch, function), parts, "checking cells"), strict=True)
    if len(again := np.flatnonzero(np.concatenate(in_doubt))):
        runs = [again[run] for run in batches(function, len(again))]
        cost = len(runs) * costs.in_rationals(function, len(runs[0]))
        work.spend(cost, f"{len(again):,} cells on which only exact arithmetic can show that f is defined")
        edges = [(pieces[:, run], within[:, run]) for run in runs]
        tasks.run(partial(_settle_batch, function), edges, "checking cells exactly")
    return columns(found)
