"""Fits a curved leaf: a sum of monotone broken lines, one for each axis, that separates two sets.

The weights solve a linear program with one constraint for each point of either set. It starts from a few points, and
takes in the worst point of each box until none is on the wrong side. Of all solutions it takes the shortest, which is
the lightest drive for its margin.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...kernel.interval import Array

_ROUNDS = 12
_ADDED = 150  # points in a round, at most
HEAVIEST = 2.0**18  # a leaf's rise over its margin, at most; a step could not read a heavier one in float32


class Demands(NamedTuple):
    """side·U must be positive at each point start + t·span, for t in [0, 1]^m, at which t·gain ≥ need.

    Arrays are axes × boxes. side·U grows with t, and is linear on each box.
    """

    side: Array
    start: Array
    span: Array
    gain: Array  # not negative
    need: Array

    def worst(self, cost: Array) -> Array:
        """The point of each box at which t·cost is least: the axes with the most gain for their cost go first."""
        order = np.argsort(cost / self.gain, axis=0), np.arange(len(self.need))
        gain, t = self.gain[order], np.empty_like(self.gain)
        t[order] = np.fmin(np.fmax((self.need - gain.cumsum(axis=0) + gain) / gain, 0), 1)
        points: Array = self.start + t * self.span
        return points


class Errors(NamedTuple):
    """How far the network may be from U, for each unit of each term's rise."""

    far: Array  # these add up
    near: Array  # of these, only the largest of each pass counts
    passes: Array  # the pass of each term


class Obstacle(NamedTuple):
    """Points that no leaf separates, each with its part in that."""

    points: Array
    weights: Array


@dataclass
class Shape:
    """U = bias + Σ_j sign_j·Σ_k rise_jk·(the share of the k-th run between the knots of axis j that x_j has passed)."""

    knots: list[Array]
    signs: Array
    errors: Errors

    @cached_property
    def axes(self) -> Array:
        """Of each term."""
        return np.repeat(np.arange(len(self.knots)), [len(at) - 1 for at in self.knots])

    @cached_property
    def _runs(self) -> tuple[Array, Array]:
        return np.concatenate([at[:-1] for at in self.knots]), np.concatenate([np.diff(at) for at in self.knots])

    def parts(self, rises: Array, x: Array) -> Array:
        """U's part on each axis."""
        heights = (np.append(0, rises[self.axes == j].cumsum()) for j in range(len(x)))
        found: Array = np.array(list(map(np.interp, x, self.knots, heights))) * self.signs[:, None]
        return found

    def error(self, rises: Array) -> float:
        largest = np.zeros(self.errors.passes.max(initial=0) + 1)
        np.maximum.at(largest, self.errors.passes, self.errors.near * rises)
        return float(self.errors.far @ rises + largest.sum())

    def _rows(self, x: Array, side: Array, passes: int) -> Array:
        """side·U − error at some points, in terms of the rises, the bias, and each pass's largest error."""
        starts, lengths = self._runs
        shares = np.clip((x[self.axes].T - starts) / lengths, 0, 1) - 0.5
        rises = shares * self.signs[self.axes] * side[:, None] - self.errors.far
        return np.column_stack([rises, side, np.full((len(side), passes), -1.0)])

    def fit(self, demands: Demands, margin: float) -> tuple[float, Array] | Obstacle:
        """The bias and the rises, scaled so that side·U − error ≥ 1. `margin` is a guess at that, for rises near 1."""
        from scipy.optimize import nnls

        n, passes = len(self.axes), int(self.errors.passes.max(initial=0)) + 1
        # The length of a solution is that of U′, so that it is smooth however the knots lie.
        lengths = self._runs[1] / np.array([at[-1] - at[0] for at in self.knots])[self.axes]
        scale = np.concatenate([np.sqrt(lengths), [8], np.full(passes, self.errors.near.max(initial=0) * 8)])
        bounds = np.zeros((2 * n, n + 1 + passes))
        bounds[np.arange(n), np.arange(n)], bounds[np.arange(n, 2 * n), np.arange(n)] = 1, -1
        bounds[np.arange(n, 2 * n), n + 1 + self.errors.passes] = 1 / self.errors.near
        crossed = np.flatnonzero(demands.need > 0)
        chosen = crossed[:: 1 + len(crossed) // _ADDED] if len(crossed) else np.arange(len(demands.need))[:_ADDED]
        points = demands.worst(demands.gain * np.random.default_rng(0).random(demands.gain.shape))[:, chosen]
        rows, target = self._rows(points, demands.side[chosen], passes), np.append(np.zeros(n + 1 + passes), 1)
        for _ in range(_ROUNDS):
            # The shortest v with G·v ≥ h, from one non-negative least squares (Lawson and Hanson, chapter 23).
            system = np.vstack([(np.vstack([rows, bounds]) * scale).T, np.repeat([margin, 0], [len(rows), 2 * n])])
            try:
                weights = nnls(system, target, maxiter=50 * len(target))[0]
            except RuntimeError:  # out of iterations; a smaller region is easier
                return Obstacle(points, np.ones(len(rows)))
            residual = system @ weights - target
            solution, weights = -residual[:-1] / residual[-1] * scale / margin, weights[: len(rows)]
            rises = np.maximum(solution[:n], 0)
            if not (residual[-1] < 0 and rises.sum() < HEAVIEST and (rows @ solution).min() > 0.5):
                break
            bias = solution[n] - rises @ self.signs[self.axes] / 2
            cost = abs(self.parts(rises, demands.start + demands.span) - self.parts(rises, demands.start))
            worst = demands.worst(cost)
            spare = demands.side * (bias + self.parts(rises, worst).sum(axis=0)) - self.error(rises)
            if (least := spare.min()) > 0.6:
                return bias / least, rises / least
            wrong = np.flatnonzero(spare < 0.95)
            wrong = wrong[np.argsort(spare[wrong])]
            wrong = np.append(wrong[: _ADDED // 3], wrong[_ADDED // 3 :: 1 + len(wrong) // _ADDED])
            kept = rows @ solution < 3
            points = np.hstack([points[:, kept], worst[:, wrong]])
            rows = np.vstack([rows[kept], self._rows(worst[:, wrong], demands.side[wrong], passes)])
            weights = np.append(weights[kept], np.zeros(len(wrong)))
        return Obstacle(points[:, weights > 0], weights[weights > 0])
