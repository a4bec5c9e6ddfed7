"""What `paper` and `shallow` share: a grid with evidence for it, and slices that are unions of its boxes."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal

import numpy as np
from msgspec import structs

from ..kernel.axioms.grid import GridBox, heights, maximal_boxes, shape_of
from ..kernel.claims.claim import Goal
from ..kernel.evidence import Evidence, Tiling
from ..kernel.interval import doubles
from ..kernel.lemma import Lemma
from ..kernel.numbers import Q, nearest
from ..proofs import quotas
from ..proofs.lemmas import grid
from ..proofs.rules.grid import Grid, all_boxes, count_boxes, modulus, require_affordable
from ..proofs.rules.slices import Levels
from ..search.cells import Fitter, TooLarge
from .design import Choice, Design, Size, size_of

_COUNTED_VERTICES = 100_000  # past this, G is a bound and not a count


def evidence_for(goal: Goal, spacing: tuple[Q, ...], omega: Q, cells: int = 100_000) -> Evidence:
    """Evidence whose modulus at this spacing is below ω, or `TooCoarse`."""
    return Fitter(goal.graph, goal.box, spacing, 0.999 * nearest(omega), doubles(spacing), limit=cells / 4).evidence()


def grid_units(step: Grid) -> int:
    """The network's step units: one for each edge that a box uses, each box and each slice."""
    edges = {(axis, end) for box in step.boxes for axis, (a, b) in enumerate(box) for end in (a, b + 1)}
    return len(edges) + len(step.boxes) + len(step.slices)


def grid_boxes(goal: Goal, spacing: tuple[Q, ...]) -> int:
    """|𝒢|: the number of boxes of the grid, flat ones included."""
    return math.prod(n * (n + 1) // 2 for n in shape_of(goal.box, spacing))


def with_boxes(step: Grid, tiling: Tiling, slices: int, most: int) -> Grid:
    """The step with the boxes of its slices, numbered so that slices share them; or `TooLarge` past `most` boxes."""
    require_affordable(tiling, step.spacing, step.levels.y0 + step.offset, step.levels.tau)
    height = heights(tiling, step.spacing, step.levels.y0 + step.offset, step.levels.tau, slices)
    boxes_of = all_boxes if step.construction == "paper" else maximal_boxes
    numbers: dict[GridBox, int] = {}
    listed: list[list[int]] = [[] for _ in range(slices)]
    for k in range(slices):
        for box in boxes_of(height > k):
            listed[k].append(numbers.setdefault(box, len(numbers)))
            if len(numbers) > most:
                raise TooLarge(len(numbers) * slices / (k + 1))
    return structs.replace(step, boxes=list(numbers), slices=listed)


class Lattice:
    """A grid over the domain, with evidence whose cells are widened by at least its spacing."""

    def __init__(self, spacing: tuple[Q, ...], evidence: Evidence, tiling: Tiling) -> None:
        self.spacing, self.evidence, self.tiling = spacing, evidence, tiling
        self.shape = shape_of(tiling.domain, spacing)
        self.omega = modulus(tiling, spacing)[0]
        self._largest: dict[tuple[Levels, int], int] = {}

    def largest(self, step: Grid, slices: int) -> int:
        """The number of boxes that the largest slice lists."""
        key = step.levels, slices
        if key not in self._largest:
            first = step.levels.y0 + step.offset
            require_affordable(self.tiling, self.spacing, first, step.levels.tau)
            height = heights(self.tiling, self.spacing, first, step.levels.tau, min(slices, 2**62))
            if step.construction == "paper":  # each slice's boxes are among those of the first
                self._largest[key] = count_boxes(height[None] > 0)
            else:
                counts = (sum(1 for _ in maximal_boxes(height >= k)) for k in np.unique(height[height > 0]))
                self._largest[key] = max(counts, default=0)
        return self._largest[key]


class GridDesign(Design):
    name: ClassVar[Literal["paper", "shallow"]]

    @property
    def lemmas(self) -> list[Lemma]:
        return grid.LEMMAS

    @abstractmethod
    def lattice(self, choice: Choice) -> Lattice: ...

    @abstractmethod
    def bound(self, choice: Choice) -> int:
        """No slice has more boxes."""

    @abstractmethod
    def boxes(self, choice: Choice) -> tuple[int, Literal["about", "at most"]]:
        """Of all slices together."""

    def unlisted(self, choice: Choice) -> Grid:
        """The step without its boxes."""
        lattice, levels = self.lattice(choice), self.slices(choice)[0]
        return Grid(None, self.name, self.switch(choice), levels, lattice.spacing, lattice.evidence, [], [])

    def countable(self, choice: Choice) -> bool:
        shape = self.lattice(choice).shape
        sections = math.prod(n * (n + 1) // 2 for n in shape[:-1])
        if math.prod(shape) > _COUNTED_VERTICES or len(shape) > 30:
            return False
        if self.name == "paper":
            return sections * shape[-1] <= 3 * 10**7
        return sections * min(self.slices(choice)[1], math.prod(shape)) <= 300_000

    def largest(self, choice: Choice) -> int:
        """G: the boxes of the largest slice, or the bound where they are too many to count."""
        if not self.countable(choice):
            return self.bound(choice)
        return self.lattice(choice).largest(self.unlisted(choice), self.slices(choice)[1])

    def values(self, choice: Choice, count: bool = True) -> dict[str, Q]:
        lattice, (levels, slices) = self.lattice(choice), self.slices(choice)
        largest = self.largest(choice) if count else self.bound(choice)
        own = {"m": Q(len(lattice.shape)), "G": Q(largest), "ω": lattice.omega, "o": self.unlisted(choice).offset}
        return self.switch_values(choice) | levels.values(choice["δ"], slices, lattice.tiling) | own

    def step(self, choice: Choice, most: int) -> Grid | None:
        lattice, slices = self.lattice(choice), self.slices(choice)[1]
        vertices = math.prod(lattice.shape)
        edges = slices * (self.largest(choice) if self.name == "paper" else vertices // 30)
        too_large = self.estimate(choice).neurons > most or edges > 30 * most
        if too_large or vertices > quotas.GRID_VERTICES or len(lattice.shape) > 32:
            return None
        try:
            return with_boxes(self.unlisted(choice), lattice.tiling, slices, most // self.setting.step_cost)
        except TooLarge:
            return None

    def estimate(self, choice: Choice) -> Size:
        # Every box has the same weights, so a network of one box has the depth and the largest weight of all.
        step = structs.replace(self.unlisted(choice), boxes=[((0, 0),) * len(self.goal.domain)], slices=[[0]])
        one = size_of(self.network(choice, step))
        boxes, basis = self.boxes(choice)
        units = sum(n + 1 for n in self.lattice(choice).shape) + boxes + self.slices(choice)[1]
        return Size(units * self.setting.step_cost, one.depth, one.weight, basis)
