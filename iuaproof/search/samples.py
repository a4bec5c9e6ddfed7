"""Affine models of f on cells, fitted to samples."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..kernel.errors import Undecided
from ..kernel.function import Function
from ..kernel.interval import Array, Interval
from .floats import values


@cache
def _design(active: tuple[bool, ...]) -> tuple[Array, Array]:
    """Sample points in [−1, 1] on the active axes, and the map from values there to least-squares slopes."""
    m = sum(active)
    if m <= 4:
        points = np.array(list(itertools.product(np.linspace(-1, 1, (1, 9, 5, 4, 3)[m]), repeat=m)))
    else:
        rng = np.random.default_rng(0)
        half = (
            [(1, *rest) for rest in itertools.product((-1, 1), repeat=m - 1)]
            if m <= 7
            else rng.choice((-1, 1), (4 * m, m))
        )
        points = np.vstack([half, np.negative(half), np.eye(m), -np.eye(m), np.zeros(m)])
    full = np.zeros((len(points), len(active)))
    full[:, np.array(active)] = points
    return full.T, np.linalg.pinv(full) * np.array(active)[:, None]


def quantum(size: Array | float) -> Array:
    """A power of two just below `size`; multiples of it keep the certificate's numbers short."""
    power: Array = 2.0 ** np.floor(np.log2(size))
    return power


@dataclass
class Fits:
    """One entry for each cell."""

    slopes: Array
    residue: Interval  # of f − slopes·x
    price: Array  # what the slopes take from the tolerance
    rise: Array  # of the model across the cell

    @property
    def error(self) -> Array:
        half: Array = (self.residue.hi - self.residue.lo) / 2
        return half


@dataclass(frozen=True)
class Sampler:
    """Cells are given as fractions of the domain, and are widened by `gamma` within it."""

    function: Function
    domain: Interval
    active: tuple[bool, ...]
    gamma: Array
    tolerance: float
    fixed: Array  # the price of a slope is |slope|·(fixed + share·width)
    share: float

    def sides(self, parts: Interval) -> Array:
        sides: Array = (parts.hi - parts.lo) * (self.domain.hi - self.domain.lo)
        return sides

    def _points(self, parts: Interval, design: Array) -> tuple[Array, Array]:
        """The design in each widened cell (variables × cells × points), and the cells' radii."""
        start, end = self.domain.lo, self.domain.hi
        lo = np.maximum(start + parts.lo * (end - start) - self.gamma, start)[..., None]
        hi = np.minimum(start + parts.hi * (end - start) + self.gamma, end)[..., None]
        radius = np.maximum((hi - lo) / 2, 1e-300)
        return np.clip((lo + hi) / 2 + radius * design[:, None], lo, hi), radius[..., 0]

    @np.errstate(all="ignore")
    def _in_batches(self, work: Callable[[slice], tuple[Array, ...]], count: int) -> list[Array]:
        size = max(1, 2**14 // _design(self.active)[0].shape[1])
        found = [work(slice(start, start + size)) for start in range(0, count, size)]
        return [np.concatenate(part, axis=-1) for part in zip(*found, strict=True)]

    def fit(self, parts: Interval) -> Fits:
        design, solve = _design(self.active)

        def batch(run: slice) -> tuple[Array, ...]:
            points, radius = self._points(parts[:, run], design)
            sampled = values(self.function, points)[0]
            unit = quantum(self.tolerance / (1024 * max(sum(self.active), 1)) / radius.clip(self.tolerance * 1e-290))
            slopes = np.round(solve @ (sampled - sampled[:, :1]).T / radius / unit) * unit
            residue = sampled - (slopes[..., None] * points).sum(axis=0)
            rise = (np.abs(slopes) * self.sides(parts[:, run])).sum(axis=0)
            price = (np.abs(slopes) * self.fixed).sum(axis=0) + self.share * rise
            # Beside an unbounded derivative, a constant is the better model.
            flat = np.ptp(sampled, axis=1) / 2 < np.ptp(residue, axis=1) / 2 + price
            residue = np.where(flat[:, None], sampled, residue)
            if not np.isfinite(residue).all():
                raise Undecided("f takes values beyond the range of double precision")
            return slopes * ~flat, residue.min(axis=1), residue.max(axis=1), price * ~flat, rise * ~flat

        slopes, lo, hi, price, rise = self._in_batches(batch, parts.lo.shape[1])
        return Fits(slopes, Interval(lo, hi), price, rise)

    def blame(self, parts: Interval, slopes: Array) -> Array:
        """How much of each cell's error and price is owed to each axis."""
        design, _ = _design(self.active)

        def batch(run: slice) -> tuple[Array, ...]:
            points, moved = (self._points(parts[:, run], d)[0] for d in (design, 0.13 - 0.31 * design))
            base, found = values(self.function, points)[0], np.zeros(slopes[:, run].shape)
            for axis in np.flatnonzero(self.active):
                shifted = points.copy()
                shifted[axis] = moved[axis]
                change = values(self.function, shifted)[0] - base
                found[axis] = np.abs(change - slopes[axis, run, None] * (moved[axis] - points[axis])).max(axis=1)
            return (np.nan_to_num(found),)

        blame: Array = self._in_batches(batch, slopes.shape[1])[0] + self.share * np.abs(slopes) * self.sides(parts)
        return blame
