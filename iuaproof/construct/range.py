"""Turns a branch-and-bound search into the evidence and the bounds of a range certificate."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..kernel.evidence import as_interval
from ..kernel.function import Function
from ..kernel.numbers import Box, Q, Side, exact, nearest
from ..kernel.rules.extent import Extremes, plainly
from ..search.bracket import Bracket, bracket

_FEW = 8  # variables
_BEAM = 256  # pieces


@dataclass(frozen=True)
class Found:
    """For one output: `outer` is the search's enclosure, not yet checked; `inner` is proved."""

    evidence: Extremes
    outer: Side | None  # None if some cell has no finite bound
    inner: Side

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
    def inside(at: np.ndarray) -> tuple[Q, ...]:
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
    if m <= _FEW:
        return run(budget, careful=careful)
    # Level by level, the search would not get deep enough to find the extremes of so many variables.
    dive = run(min(budget, 4 * _BEAM * m), beam=_BEAM)
    found = run(budget, dive.inner, careful)
    lowest = found.lowest if found.inner.lo[0] < dive.inner.lo[0] else dive.lowest
    return replace(
        found, lowest=lowest, highest=found.highest if found.inner.hi[0] > dive.inner.hi[0] else dive.highest
    )
