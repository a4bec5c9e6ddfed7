"""Rigorous values of the squashed activation, with room for float32 rounding.

The bounds here are increasing functions of the argument, so a bound at one point holds beyond it.
"""

from dataclasses import dataclass

import numpy as np

from . import gadgets
from .activation import Activation
from .errors import require
from .image import DEFINED, image
from .interval import Array, Interval, point
from .numbers import ONE, ZERO, Q, Side

# Assumed of a float32 runtime, for every activation but ReLU: |computed − t(z)| ≤ this · max(1, |t(z)|).
RUNTIME_ERROR = Q(1, 2**20)
_SUBTRACTION_ERROR = Q(1, 2**22)  # of height − t(−z) in float32, relative to height + |t(−z)|


def exactly(*values: Q) -> Array:
    return np.array(values, object)


@dataclass(frozen=True)
class Squash:
    """t itself if it is bounded, or else t(height − t(−z)) as in Proposition 2.4."""

    activation: Activation
    float32: bool
    height: Q = ONE

    def _noisy(self, y: Interval) -> Interval:
        if not self.float32:
            return y
        error = _SUBTRACTION_ERROR + (ZERO if self.activation.name == "relu" else RUNTIME_ERROR)
        lo, hi = point(y.lo), point(y.hi)
        return Interval((lo - (abs(lo) + self.height) * error).lo, (hi + (abs(hi) + self.height) * error).hi)

    def t(self, z: Interval) -> Interval:
        """The activation as a runtime may compute it, on a row of intervals."""
        found = image(self.activation.function, point(np.concatenate([z.lo, z.hi])[None]))
        require(bool((found.doubt == DEFINED).all()), "the activation cannot be evaluated")
        return self._noisy(Interval(found.values.lo[0, : z.shape[0]], found.values.hi[0, z.shape[0] :]))

    def at(self, z: Interval) -> Interval:
        return self.t(z) if self.activation.bounded else gadgets.squash(self.t, z, self.height)

    def extremes(self) -> Side:
        """Bounds on all its values."""
        floor, ceiling = self.activation.floor, self.activation.ceiling
        values = self._noisy(Interval(exactly(floor), exactly(floor if ceiling is None else ceiling)))
        if ceiling is None:  # t(−z) ≥ floor, so t(height − t(−z)) ≤ t(height − floor)
            return values.lo[0], self.t(self.height - values).hi[0]
        return values.lo[0], values.hi[0]
