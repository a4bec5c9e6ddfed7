"""The range of a function on a box."""

import numpy as np

from ..kernel.errors import Invalid, Undecided
from ..kernel.evidence import as_interval
from ..kernel.function import Function
from ..kernel.image import image
from ..kernel.interval import Array, point
from ..kernel.numbers import Box, Q
from .bracket import Bracket, bracket

BUDGET = 400_000  # pieces
SURVEY_SHARE = 0.004
_surveys: dict[tuple[Function, Box], Bracket] = {}


def extent(function: Function, box: Box, share: float, floor: float, budget: int = BUDGET) -> Bracket:
    """The range of one output, with ends within `share` of its width or within `floor`, whichever is more."""

    def slack(width: Array) -> Array:
        return np.fmax(share * width, floor)

    return bracket(function, as_interval([box]), np.zeros((len(box), 1)), slack, budget)


def survey(function: Function, box: Box, budget: int = BUDGET) -> Bracket:
    """The search behind `spread`. One that closes is remembered, since `range` reads its bounds from it too."""
    if found := _surveys.get((function, box)):
        return found
    found = extent(function, box, SURVEY_SHARE, 1e-290, budget)
    if found.closed[0]:
        if len(_surveys) >= 16:
            _surveys.clear()
        _surveys[function, box] = found
    return found


def attained(function: Function, box: Box, lowest: Array, highest: Array) -> Q:
    """A proved lower bound on max f − min f, from two points (columns of doubles)."""
    domain = as_interval([box])
    points = np.clip(point(np.hstack([lowest, highest])).in_rationals().lo, domain.lo, domain.hi)
    found = image(function, point(points)).values[0]
    bound: Q = found.lo[1] - found.hi[0]
    return bound


def spread(function: Function, box: Box) -> Q:
    """A proved lower bound on max f − min f that is within 1% of it."""
    found = survey(function, box)
    bound = attained(function, box, found.lowest, found.highest)
    if not bound > 0:
        raise Invalid("f seems constant, so δ cannot be a share of its range; give δ as a number")
    if not found.closed[0]:
        raise Undecided("the range of f was not found to within 1%; give δ as a number")
    return bound
