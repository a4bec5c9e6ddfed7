"""Turns a branch-and-bound search into the evidence and the bounds of a range certificate."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..kernel.evidence import as_interval
from ..kernel.function import Function
from ..kernel.interval import Array, Interval, doubles
from ..kernel.numbers import Box, Q, Side, exact, nearest
from ..kernel.rules.extent import Extremes, plainly
from ..search.bracket import Bracket, bracket
from ..search.floats import values

FEW = 8  # variables
_BEAM = 256  # pieces
_STEPS = np.array(sorted(np.linspace(-1, 1, 17), key=abs))  # the shortest first, so that ties stay put


@dataclass(frozen=True)
class Found:
    """For one output: `outer` is the search's enclosure, not yet checked; `inner` is proved."""

    evidence: Extremes
    outer: Side | None  # None if some cell has no finite bound
    inner: Side

    @property
    def witnesses(self) -> Array:
        """The low and the high point, as variables × 2."""
        return doubles(np.array([self.evidence.lowest, self.evidence.highest], object).T)

    def within(self, delta: Q) -> bool:
        return self.outer is not None and gap(self.outer, self.inner) <= delta


def gap(outer: Side, inner: Side) -> Q:
    return max(inner[0] - outer[0], outer[1] - inner[1])


def rounded(side: Side, most: Q, pad: bool = False) -> Side:
    """Short decimals outside the side, by less than `most`; with `pad`, strictly outside it."""
    quantum = Q(10) ** math.floor(math.log10(max(nearest(most) / 2, 1e-300)))
    lo, hi = side[0] / quantum - Q(int(pad), 16), side[1] / quantum + Q(int(pad), 16)
    return lo.floor() * quantum, hi.ceil() * quantum


def read(function: Function, box: Box, search: Bracket, delta: Q) -> Found:
    def inside(at: Array) -> tuple[Q, ...]:
        return tuple(min(max(exact(float(x)), lo), hi) for x, (lo, hi) in zip(at[:, 0], box, strict=True))

    evidence = Extremes(inside(search.lowest), inside(search.highest), str(search.splits))
    inner, lo, hi = evidence.inner(function, box), float(search.outer.lo[0]), float(search.outer.hi[0])
    if not math.isfinite(lo) or not math.isfinite(hi):
        return Found(evidence, None, inner)
    # The padding lets a machine that rounds differently check the certificate too.
    most = min(delta / 256, max(abs(exact(lo)), abs(exact(hi))) / 10**6 or delta)
    outer = rounded((exact(lo), exact(hi)), most, pad=True)
    if plain := plainly(function, box):
        short = rounded(plain, most)
        outer = max(outer[0], short[0]), min(outer[1], short[1])
    return Found(evidence, outer, inner)


def find(function: Function, box: Box, delta: Q, budget: int, earlier: Bracket | None = None) -> Found:
    """Search to within δ, unless an earlier search is good enough."""
    if earlier is not None:
        found = read(function, box, earlier, delta)
        if found.within(delta):
            return found
    return read(function, box, _search(function, box, nearest(delta) * 0.99, budget), delta)


def _search(function: Function, box: Box, slack: float, budget: int) -> Bracket:
    m = len(box)
    run = partial(bracket, function, as_interval([box]), np.zeros((m, 1)), lambda width: np.full(len(width), slack))
    # Trying every axis costs little while few pieces are open, and a wrong early split doubles all later work.
    careful = min(256, 2**26 // (len(function.nodes) * m * (m + 5)))
    if m <= FEW:
        return run(budget, careful=careful)
    # Level by level, the search would not get deep enough to find the extremes of so many variables.
    whole = as_interval([box]).in_doubles()
    points = np.hstack([_descend(function, whole, sign) for sign in (1, -1)])
    for most, options in ((min(budget, 4 * _BEAM * m), {"beam": _BEAM}), (budget, {"careful": careful})):
        known = np.nan_to_num(values(function, points)[0] * [1, -1], nan=np.inf) * [1, -1]
        found = run(most, Interval(known[:1], known[1:]), **options)
        better = [found.inner.lo[0] < known[0], found.inner.hi[0] > known[1]]
        points = np.where(better, np.hstack([found.lowest, found.highest]), points)
    return replace(found, lowest=points[:, :1], highest=points[:, 1:])


@np.errstate(all="ignore")
def _descend(function: Function, box: Interval, sign: int) -> Array:
    """A point where sign·f is low, by ever shorter searches along all the axes at once."""
    x: Array = box.lo / 2 + box.hi / 2
    m = len(x)
    for scale in 0.5 ** np.arange(1, 24 if m * len(function.nodes) < 2**20 else 0):
        ends = np.clip(x + (box.hi - box.lo) * scale * _STEPS, box.lo, box.hi)
        along = sign * values(function, np.where(np.eye(m, dtype=bool)[..., None], ends, x[..., None]))[0]
        along = np.nan_to_num(along, nan=np.inf)
        moved = np.take_along_axis(ends, along.argmin(axis=1)[:, None], axis=1)
        # The moves may spoil each other, so try the best one, the best two, and so on.
        rank = np.argsort(np.argsort(along.min(axis=1)))
        tried = np.where(rank[:, None] < np.arange(m + 1), moved, x)
        x = tried[:, [np.nan_to_num(sign * values(function, tried)[0], nan=np.inf).argmin()]]
    return x
