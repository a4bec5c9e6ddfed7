"""Which way f goes in each variable, or points that show that no signed network is near it."""

from dataclasses import dataclass

import numpy as np

from ...kernel.interval import Array
from .problem import Problem, Signs
from .samples import scattered, spaced


@dataclass(frozen=True)
class Obstacle:
    """Two pairs of points (variables × 2). In each, only `axis` increases, and f moves by more than 2δ."""

    axis: int
    rising: Array
    falling: Array


def _greatest_rise(lines: Array, y: Array) -> tuple[float, Array]:
    rises = y - np.minimum.accumulate(y, axis=1)
    line, end = np.unravel_index(rises.argmax(), rises.shape)
    return float(rises.max()), lines[:, line, [y[line, : end + 1].argmin(), end]]


def obstacle(problem: Problem, delta: float) -> Signs | Obstacle:
    """Each variable's direction (+1, −1, or 0 if unused) as lines along its axis show it, or else an obstacle."""
    m, sides = len(problem.lo), np.flatnonzero(problem.lo < problem.hi)
    count, steps = (1, spaced(8193)) if len(sides) == 1 else (max(8, min(128, 8192 // max(m, 1) ** 2)), spaced(65))
    through, directions = scattered(m, count, np.random.default_rng(0)), np.zeros(m, np.int64)
    for axis in sides:
        shares = np.repeat(through[:, :, None], len(steps), axis=2)
        shares[axis] = steps
        lines = problem.points(shares.reshape(m, -1)).reshape(shares.shape)
        y = problem.values(lines.reshape(m, -1)).reshape(count, -1)
        (rise, rising), (fall, falling) = _greatest_rise(lines, y), _greatest_rise(lines, -y)
        if min(rise, fall) > 2 * delta:
            return Obstacle(int(axis), rising, falling)
        if max(rise, fall) > 1e-6 * delta:
            directions[axis] = 1 if rise >= fall else -1
    return directions
