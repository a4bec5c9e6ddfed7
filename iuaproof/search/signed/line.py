"""One variable and ReLU: the broken line with the fewest knots (Imai and Iri's windows), at one neuron a knot."""

from collections import deque
from math import inf

import numpy as np

from ...kernel.interval import Array
from .network import Signed
from .problem import Problem, Signs
from .samples import along

Line = tuple[float, float, float]  # a point (x, y) and the slope


def _extend(hull: deque[int], x: list[float], y: list[float], i: int) -> None:
    """Adds point i to an upper convex hull."""
    while len(hull) > 1:
        a, b = hull[-2], hull[-1]
        if (y[b] - y[a]) * (x[i] - x[b]) > (y[i] - y[b]) * (x[b] - x[a]):
            break
        hull.pop()
    hull.append(i)


def _tangent(hull: deque[int], x: list[float], y: list[float], to_x: float, to_y: float) -> Line:
    """The steepest line that passes over the hull and through a later point."""
    while len(hull) > 1 and (to_y - y[hull[1]]) / (to_x - x[hull[1]]) <= (to_y - y[hull[0]]) / (to_x - x[hull[0]]):
        hull.popleft()
    return to_x, to_y, (to_y - y[hull[0]]) / (to_x - x[hull[0]])


def _link(x: list[float], floors: list[list[float]], start: int) -> tuple[Line, int, int, int]:
    """The line that stays longest in the tube, the side by which it leaves, its last touch, and where it is out.

    Side 0 is the tube's floor. Side 1 is its ceiling, negated so that it is a floor too, as is that side's line.
    """
    hulls: list[deque[int]] = [deque(), deque()]
    steepest, touch = [(-1.0, 0.0, inf)] * 2, [start, start]
    for i in range(start, len(x)):
        reach = [y + slope * (x[i] - at) for at, y, slope in steepest]
        for side in (0, 1):
            if floors[side][i] > reach[side]:
                return steepest[side], side, touch[side], i
        for side in (0, 1):
            if hulls[side] and -floors[1 - side][i] < reach[side]:
                steepest[side], touch[side] = _tangent(hulls[side], x, floors[side], x[i], -floors[1 - side][i]), i
        for side in (0, 1):
            if floors[side][i] > -inf:
                _extend(hulls[side], x, floors[side], i)
    (a, p, steep), (b, q, flat) = steepest  # the last link is a mean of the two extremes, and does not fall
    share = max(0.5, flat / (steep + flat)) if flat > 0 else 0.5
    return (a, share * p - (1 - share) * (q + flat * (a - b)), share * steep - (1 - share) * flat), 0, start, len(x)


def _broken_line(x: Array, y: Array, width: float, most: int) -> tuple[Array, Array, float] | None:
    """The knots, the slopes and the value at x = 0 of a rising broken line within `width` of y."""
    floor, ceiling = np.maximum.accumulate(y - width), np.minimum.accumulate(y[::-1] + width)[::-1]
    if (floor >= ceiling).any():
        return None
    xs, floors, start = x.tolist(), [floor.tolist(), (-ceiling).tolist()], 0
    slopes: list[float] = []
    heights: list[float] = []
    windows: list[tuple[float, float]] = []
    while len(slopes) <= most:
        (at, height, slope), side, start, out = _link(xs, floors, start)
        slopes.append((1 - 2 * side) * slope)
        heights.append((1 - 2 * side) * (height - slope * at))
        if out == len(xs):
            knots = np.clip(-np.diff(heights) / np.diff(slopes), *np.reshape(windows, (-1, 2)).T)
            return knots, np.maximum(slopes, 0), heights[0]
        # The next link crosses this one between its last touch and its last sample in the tube.
        floors[side][start:out] = [-inf] * (out - 1 - start) + [height + slope * (xs[out - 1] - at)]
        windows.append((xs[start], xs[out - 1]))
    return None


def _network(problem: Problem, directions: Signs, start: float, knots: Array, slopes: Array, first: float) -> Signed:
    """In s = ±x, a convex knot k adds slope by relu(s − k). A concave knot takes slope back from s and the earlier
    convex knots: if g is that share of them, it puts min(g, g(k)) = g(k) − relu(g(k) − g) in the place of g."""
    m, n, axis = len(directions), len(knots), int(np.flatnonzero(directions)[0])
    weights, bias, turns = np.zeros((n + 1, m + n)), np.zeros(n + 1), np.where(np.diff(slopes) < 0, -1, 1)
    origin, sources = np.concatenate([np.zeros(m), knots]), deque([axis])
    weights[n, axis], bias[n] = slopes[0], first - slopes[0] * start
    for i, change in enumerate(np.diff(slopes)):
        weights[n, m + i] = change
        if change >= 0:
            weights[i, axis], bias[i] = 1, -knots[i]
            sources.append(m + i)
            continue
        owed = -change
        while sources and owed > 0:
            j = sources[0]
            taken = min(owed, weights[n, j])
            weights[i, j], weights[n, j], owed = taken / change, weights[n, j] - taken, owed - taken
            bias[i] -= taken / change * (knots[i] - origin[j])
            if not weights[n, j]:
                sources.popleft()
        bias[n] -= change * bias[i]
    weights[:, axis] *= directions[axis]
    return Signed.stored(problem, directions, turns, weights, bias)


def fit_line(problem: Problem, directions: Signs, tolerance: float, most: int, hard: Array) -> Signed | None:
    axis = int(np.flatnonzero(directions)[0])
    points = np.concatenate([along(problem, axis, tolerance), hard], axis=1)
    s = directions[axis] * points[axis]
    _, order = np.unique(s - s.min(), return_index=True)  # points that differ may be one once they are shifted
    s = s[order]
    y, room = problem.values(points[:, order]), 0.99 * tolerance  # the rest is for what lies between samples
    width = room
    for attempt in range(6):
        problem.progress(attempt, 6)
        if not (found := _broken_line(s - s[0], y, width, most)):
            break
        knots, slopes, first = found
        network = _network(problem, directions, s[0], s[0] + knots, slopes, first)
        ends = np.concatenate([[0], knots, [s[-1] - s[0]]])
        corners = np.tile(directions[axis] * (s[0] + ends), (len(directions), 1))
        error = np.abs(np.interp(s - s[0], ends, network(corners)) - y).max() + network.drift(corners)
        if error <= room + tolerance / 200:
            return network
        width -= error - room
    return None
