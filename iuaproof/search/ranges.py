"""The range of a function on a box."""

import numpy as np

from ..kernel.evaluation import evaluate
from ..kernel.evidence import as_interval
from ..kernel.function import Function
from ..kernel.interval import Array, Interval, point
from ..kernel.numbers import Box, Q
from .bracket import Bracket, bracket

BUDGET = 400_000  # pieces


def range_of(function: Function, box: Box, share: float, floor: float, budget: int = BUDGET) -> Bracket:
    """The range of one output, with ends within `share` of its width or within `floor`, whichever is more."""

    def slack(width: Array) -> Array:
        return np.fmax(share * width, floor)

    return bracket(function, as_interval([box]), np.zeros((len(box), 1)), slack, budget)


def inside(boxes: Interval, domain: Box) -> Interval:
    """Boxes of doubles as exact boxes within the domain."""
    whole, exact = as_interval([domain]), boxes.in_rationals()
    return Interval(*(np.clip(end, whole.lo, whole.hi) for end in (exact.lo, exact.hi)))


def attained(function: Function, box: Box, lowest: Array, highest: Array) -> Q:
    """A proved lower bound on max f − min f, from two points (columns of doubles)."""
    found = evaluate(function, inside(point(np.hstack([lowest, highest])), box)).values[0]
    bound: Q = found.lo[1] - found.hi[0]
    return bound
