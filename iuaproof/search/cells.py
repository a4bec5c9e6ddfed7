"""Builds evidence: halves cells until an affine model fits each, then bounds each model's error."""

import itertools
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ..kernel import tasks
from ..kernel.errors import Undecided
from ..kernel.evidence import Cell, Cut, Evidence, as_interval, halve
from ..kernel.function import Function
from ..kernel.interval import Array, Interval, doubles
from ..kernel.numbers import Box, Q, exact, show_box, widened
from .bracket import Bracket, Splits, bracket, used_axes
from .floats import values


class TooCoarse(Undecided):
    """No cell, however small, meets the tolerance once it is widened."""


class TooLarge(Undecided):
    """The work would pass the size limit."""

    def __init__(self, estimate: float) -> None:
        super().__init__(f"about {estimate:.2g} cells would be needed")
        self.estimate = estimate


def active_axes(function: Function, box: Box) -> Array:
    """The axes along which f may vary."""
    active: Array = used_axes(function) & np.array([lo < hi for lo, hi in box])
    return active


@cache
def _design(active: tuple[bool, ...]) -> tuple[Array, Array]:
    """Sample points in [−1, 1] on the active axes, and the map from values there to least-squares slopes."""
    m = sum(active)
    if m <= 4:
        points = np.array(list(itertools.product(np.linspace(-1, 1, (1, 9, 5, 4, 3)[m]), repeat=m)))
    else:
        corners = (
            list(itertools.product((-1, 1), repeat=m))
            if m <= 7
            else np.random.default_rng(0).choice((-1, 1), (4 * m, m))
        )
        points = np.vstack([corners, -np.array(corners)[: 0 if m <= 7 else None], np.eye(m), -np.eye(m), np.zeros(m)])
    full = np.zeros((len(points), len(active)))
    full[:, np.array(active)] = points
    return full.T, np.linalg.pinv(full) * np.array(active)[:, None]


@dataclass
class Fits:
    """Sampled models on some cells."""

    slopes: Array
    residue: Interval  # of f − slopes·x
    price: Array  # what the slopes take from the tolerance
    rise: Array  # of the model across the cell

    @property
    def error(self) -> Array:
        half: Array = (self.residue.hi - self.residue.lo) / 2
        return half


def _quantum(size: Array | float) -> Array:
    """A power of two just below `size`; multiples of it keep the certificate's numbers short."""
    power: Array = 2.0 ** np.floor(np.log2(size))
    return power


@dataclass
class Fitter:
    """Finds cells on which error + Σ|slope|·(fixed + share·width) ≤ tolerance, each widened by `widening`."""

    function: Function
    box: Box
    widening: tuple[Q, ...]
    tolerance: float
    fixed: Array  # per axis
    share: float = 0.0
    tau: float = np.inf  # a cell costs one leaf for each τ that its model rises, and a little for itself
    limit: float = 500_000  # on that cost
    active: Array = field(init=False)

    def __post_init__(self) -> None:
        self._domain = as_interval([self.box]).in_doubles()
        self._width, self._gamma = self._domain.hi - self._domain.lo, doubles(self.widening)[:, None]
        if not np.isfinite(self._width).all():
            raise Undecided("the domain is beyond the range of double precision")
        self.active = active_axes(self.function, self.box)
        self._m = int(self.active.sum())

    @np.errstate(all="ignore")
    def sample(self, parts: Interval) -> Fits:
        """Models on cells, given as fractions of the domain."""
        design, solve = _design(tuple(self.active))
        size = max(1, 2**15 // design.shape[1])
        found = [self._sample(parts[:, i : i + size], design, solve) for i in range(0, parts.lo.shape[1], size)]
        slopes, lo, hi, price, rise = (np.concatenate(part, axis=-1) for part in zip(*found, strict=True))
        if not np.isfinite(hi - lo).all():
            raise Undecided("f takes values beyond the range of double precision")
        return Fits(slopes, Interval(lo, hi), price, rise)

    def _sample(self, parts: Interval, design: Array, solve: Array) -> tuple[Array, ...]:
        lo = np.maximum(self._domain.lo + parts.lo * self._width - self._gamma, self._domain.lo)
        hi = np.minimum(self._domain.lo + parts.hi * self._width + self._gamma, self._domain.hi)
        radius = np.maximum((hi - lo) / 2, 1e-300)
        points = np.clip(((lo + hi) / 2)[..., None] + radius[..., None] * design[:, None], lo[..., None], hi[..., None])
        sampled = values(self.function, points)[0]
        quantum = _quantum(self.tolerance / (1024 * max(self._m, 1)) / radius.clip(self.tolerance * 1e-290))
        slopes = np.round(solve @ (sampled - sampled[:, :1]).T / radius / quantum) * quantum
        residue = sampled - (slopes[..., None] * points).sum(axis=0)
        rise = (np.abs(slopes) * (parts.hi - parts.lo) * self._width).sum(axis=0)
        price = (np.abs(slopes) * self.fixed[:, None]).sum(axis=0) + self.share * rise
        # Beside an unbounded derivative, a constant is the better model.
        flat = np.ptp(sampled, axis=1) / 2 < np.ptp(residue, axis=1) / 2 + price
        residue = np.where(flat[:, None], sampled, residue)
        return slopes * ~flat, residue.min(axis=1), residue.max(axis=1), price * ~flat, rise * ~flat

    def _cost(self, fits: Fits, floor: float) -> Array:
        """The leaves that each cell will become, if its error falls with the square of its size."""
        room = np.maximum(self.tolerance - fits.price, self.tolerance / 8)
        parts = np.maximum(np.sqrt(fits.error / room), np.maximum(fits.price / self.tolerance, floor))
        rise = fits.rise + 2 * fits.error
        cost: Array = (rise / self.tau + parts / 4) * parts ** (self._m - 1)
        return cost

    def _choose(self, parts: Interval, hint: Array) -> Array:
        """The axis to halve in each cell."""
        sides = (parts.hi - parts.lo) * self._width
        allowed = self.active[:, None] & (sides > self._gamma / 4) & (parts.hi - parts.lo > 2.0**-50)
        for stuck in np.flatnonzero(~allowed.any(axis=0))[:1]:
            place = show_box(self.function.variables, self._exact(parts[:, [stuck]])[0])
            raise TooCoarse(f"f changes too fast, or cannot be enclosed tightly enough, near {place}")
        costs = np.full(sides.shape, np.inf)
        for axis in np.flatnonzero(allowed.any(axis=1)):
            halves = self.sample(halve(parts, np.full(sides.shape[1], axis)))
            costs[axis] = self._cost(halves, 0.75).reshape(-1, 2).sum(axis=1)
        # The small term breaks ties toward the side that has been halved least.
        costs = np.where(allowed, costs * (1 - 1e-3 * np.log2(parts.hi - parts.lo)), np.inf)
        follow = (hint >= 0) & allowed[hint, np.arange(len(hint))]
        return np.where(follow, hint, costs.argmin(axis=0))

    def _exact(self, parts: Interval) -> list[Box]:
        return [
            tuple(
                (lo + exact(a) * (hi - lo), lo + exact(b) * (hi - lo))
                for a, b, (lo, hi) in zip(first, last, self.box, strict=True)
            )
            for first, last in zip(parts.lo.T.tolist(), parts.hi.T.tolist(), strict=True)
        ]

    def _bound(self, task: tuple[Interval, Array, Interval, Array]) -> Bracket:
        parts, slopes, residue, room = task
        cells = as_interval([widened(box, self.widening, self.box) for box in self._exact(parts)])
        most = self.tolerance / 4 if self._m <= 2 else np.inf  # a loose error costs leaves

        def slack(width: Array) -> Array:
            spare: Array = np.minimum(0.9 * (room - width / 2), most)
            return spare

        return bracket(self.function, cells, slopes, slack, min(4096, 64 * 3**self._m), residue)

    def _grow(self, prove: bool) -> tuple[list[Array], list[Cell], Array, list[Splits], Interval]:
        """Level by level: each node's axis (−1 for a cell), then the cells in that order and what they cost."""
        parts = Interval(np.zeros((len(self.box), 1)), np.ones((len(self.box), 1)))
        levels, cells, splits, kept, rises = (
            list[Array](),
            list[Cell](),
            list[Splits](),
            list[Interval](),
            list[Array](),
        )
        quantum, spent, count = _quantum(self.tolerance / 2048), 0.0, 0
        reserve = 0.97 if self._m <= 2 else 0.93 if self._m <= 4 else 0.85  # for the excess of the enclosures
        while parts.lo.shape[1]:
            fits = self.sample(parts)
            room, hint = self.tolerance - fits.price - 3 * quantum, np.full(len(fits.price), -1)
            good = fits.error <= reserve * room
            if self.share == 0 and ((fits.price > self.tolerance) & (fits.error < fits.price / 16)).any():
                raise TooCoarse("f is too steep for the widening")
            if prove and good.any():
                tried = np.flatnonzero(good)
                runs = np.array_split(tried, 1 + len(tried) * 3**self._m // 2**14)
                runs = [run for run in runs if len(run)]
                work = [(parts[:, run], fits.slopes[:, run], fits.residue[run], room[run]) for run in runs]
                for run, found in zip(runs, tasks.run(self._bound, work, "fitting cells"), strict=True):
                    lo, hi = np.floor(found.outer.lo / quantum - 0.5), np.ceil(found.outer.hi / quantum + 0.5)
                    ok = found.closed & ((hi - lo) * quantum / 2 <= room[run] + 3 * quantum)
                    good[run], hint[run] = ok, found.axis
                    splits.append(found.splits.renumbered(np.where(ok, len(cells) + np.cumsum(ok) - 1, -1)))
                    for slopes, a, b in zip(
                        fits.slopes[:, run[ok]].T.tolist(), lo[ok] * quantum, hi[ok] * quantum, strict=True
                    ):
                        cells.append(
                            Cell(
                                tuple(map(exact, slopes)),
                                (exact(a) + exact(b)) / 2,
                                (exact(b) - exact(a)) / 2,
                            )
                        )
            kept.append(parts[:, good])
            rises.append(fits.rise[good])
            cost, count = self._cost(fits, 1), count + len(good)
            spent += cost[good].sum()
            least, estimate = spent + ((fits.rise / self.tau + 0.25) * ~good).sum(), spent + cost[~good].sum()
            if least > self.limit or (count > 1000 and estimate > 3 * self.limit):
                raise TooLarge(estimate)
            axes = np.full(len(good), -1)
            if not good.all():
                axes[~good] = self._choose(parts[:, ~good], hint[~good])
            levels.append(axes)
            parts = halve(parts[:, ~good], axes[~good])
        leaves = Interval(np.hstack([x.lo for x in kept]), np.hstack([x.hi for x in kept]))
        return levels, cells, np.concatenate(rises), splits, leaves

    def survey(self) -> tuple[Interval, Array]:
        """From samples alone: the cells, as fractions of the domain, and how far each one's model rises."""
        _, _, rises, _, leaves = self._grow(prove=False)
        return leaves, rises

    def evidence(self) -> Evidence:
        levels, cells, _, splits, _ = self._grow(prove=True)
        # Each level lists its nodes from left to right, so a preorder walk takes them in turn.
        axes = [iter(level.tolist()) for level in levels]
        starts = np.cumsum([0, *(np.count_nonzero(level < 0) for level in levels)]).tolist()
        tree, position = list[Cut | Cell](), np.zeros(len(cells), int)
        pending, order = [(0, self.box)], itertools.count()
        while pending:
            depth, box = pending.pop()
            axis = next(axes[depth])
            if axis < 0:
                tree.append(cells[starts[depth]])
                position[starts[depth]] = next(order)
                starts[depth] += 1
            else:
                tree.append(cut := Cut(axis, sum(box[axis], Q(0)) / 2))
                pending += [(depth + 1, half) for half in reversed(cut.divide(box))]
        return Evidence(self.widening, tree, str(Splits.joined(splits).renumbered(position)))
