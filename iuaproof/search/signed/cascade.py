"""The form in which a network is fitted: inputs and output scaled to [0, 1], every value rising, no weight negative."""

from dataclasses import dataclass, replace

import numpy as np

from ...kernel.interval import Array
from .network import Signed
from .problem import Problem, Signs


class Scales:
    """The affine maps between a cascade and the problem's units. They put the activation's bend at 0, with width 1."""

    def __init__(self, problem: Problem, directions: Signs, y: Array) -> None:
        self.problem, self.directions, self.used = problem, directions, np.flatnonzero(directions)
        self.origin = np.where(directions < 0, problem.hi, problem.lo)[self.used]
        self.sides = (directions * (problem.hi - problem.lo))[self.used]
        self.least, self.range = float(y.min()), float(np.ptp(y)) or 1.0
        z = np.linspace(-32, 32, 8193)
        bend = np.cumsum(np.abs(np.diff(problem.activation(z), 2)))
        first, last = z[1 + np.searchsorted(bend, bend[-1] * np.array([0.24, 0.76]))]
        self.centre, self.width = (first + last) / 2, (last - first) / 2 or 1.0
        low, self.level, high = problem.activation(self.centre + self.width * np.array([-1.0, 0, 1]))
        self.height = high - low or 1.0

    def inputs(self, points: Array) -> Array:
        """The constant 1 and the scaled variables."""
        return np.vstack([np.ones(points.shape[1]), (points[self.used] - self.origin[:, None]) / self.sides[:, None]])

    def unit(self, z: Array, turn: Signs) -> Array:
        """The activation if `turn` is 1, and its image in a half turn if it is −1. Both rise."""
        if self.problem.is_relu:
            return np.asarray(turn * np.maximum(turn * z, 0))
        return np.asarray(
            (self.problem.activation(self.centre + turn * self.width * z) - self.level) * (turn / self.height)
        )

    def _maps(self, turns: Signs) -> tuple[Signs, Array, Array, Array, Array]:
        """A network's value is shift + gain · the cascade's, and likewise a row's sum."""
        n = len(turns)
        columns = np.append(self.used, len(self.directions) + np.arange(n))
        shift, gain = np.append(self.origin, [self.level] * n), np.append(self.sides, turns * self.height)
        return columns, shift, gain, np.append([self.centre] * n, self.least), np.append(turns * self.width, self.range)

    def network(self, cascade: "Cascade") -> Signed:
        columns, shift, gain, row_shift, row_gain = self._maps(cascade.turns)
        weights = np.zeros((cascade.size + 1, len(self.directions) + cascade.size))
        weights[:, columns] = row_gain[:, None] * cascade.weights[:, 1:] / gain
        bias = row_shift + row_gain * cascade.weights[:, 0] - weights[:, columns] @ shift
        return Signed.stored(self.problem, self.directions, cascade.turns, weights, bias)

    def cascade(self, network: Signed) -> "Cascade":
        columns, shift, gain, row_shift, row_gain = self._maps(network.turns)
        weights = network.weights[:, columns]
        rows = np.column_stack([network.bias + weights @ shift - row_shift, weights * gain])
        return Cascade(self, network.turns, rows / row_gain[:, None])


@dataclass(frozen=True)
class Cascade:
    """Row i of `weights` is unit i, and the last is the output. The columns are 1, the inputs and the units."""

    scales: Scales
    turns: Signs
    weights: Array

    @property
    def size(self) -> int:
        return len(self.turns)

    @property
    def first(self) -> int:
        """The column of the first unit."""
        return len(self.scales.used) + 1

    def values(self, inputs: Array) -> Array:
        values = np.concatenate([inputs, np.empty((self.size, inputs.shape[1]))])
        for i, j in enumerate(range(self.first, len(values))):
            values[j] = self.scales.unit(self.weights[i, :j] @ values[:j], self.turns[i])
        return values

    def slopes(self, z: Array) -> Array:
        """Each unit's derivative at its row of z."""
        turns = self.turns[:, None]
        if self.scales.problem.is_relu:
            return np.asarray(turns * z > 0, float)
        return np.asarray((self.scales.unit(z + 1e-6, turns) - self.scales.unit(z - 1e-6, turns)) / 2e-6)

    def gains(self, slopes: Array) -> Array:
        """The derivative of the output by each row's sum, at each sample."""
        gains = np.ones((self.size + 1, slopes.shape[1]))
        for i in reversed(range(self.size)):
            gains[i] = slopes[i] * (self.weights[i + 1 :, self.first + i] @ gains[i + 1 :])
        return gains

    def with_unit(self, i: int, row: Array, turn: int) -> "Cascade":
        """With a new unit i, which the output reads very faintly."""
        weights = np.insert(np.insert(self.weights, i, row, axis=0), self.first + i, 0, axis=1)
        weights[-1, self.first + i] = 1e-6
        return replace(self, turns=np.insert(self.turns, i, turn), weights=weights)

    def without_unit(self, i: int, stand_in: Array) -> "Cascade":
        """Those that read unit i read the sum `stand_in` of earlier values instead."""
        weights = self.weights + np.outer(self.weights[:, self.first + i], stand_in)
        weights = np.delete(np.delete(weights, i, axis=0), self.first + i, axis=1)
        return replace(self, turns=np.delete(self.turns, i), weights=weights)
