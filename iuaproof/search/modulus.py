"""How far a function moves when its arguments do, judged from samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..kernel.function import Function
from ..kernel.interval import Array, Interval
from .floats import values


@dataclass(frozen=True, eq=False)
class Samples:
    """A function of one output at points of a box (variables × points)."""

    function: Function
    domain: Interval
    points: Array

    @staticmethod
    def at_random(function: Function, domain: Interval, count: int, overhang: float, *also: Array) -> "Samples":
        """They are drawn from a box that overhangs each side by this share, so that many land on faces and corners."""
        shares = np.random.default_rng(0).uniform(-overhang, 1 + overhang, (len(domain.lo), count)).clip(0, 1)
        return Samples(function, domain, np.hstack([domain.lo + shares * (domain.hi - domain.lo), *also]))

    @cached_property
    def values(self) -> Array:
        found: Array = values(self.function, self.points)[0]
        return found

    @np.errstate(all="ignore")
    def _change(self, move: Array) -> Array:
        """f(x + move) − f(x) at each point x, with the move cut short at the domain's faces."""
        moved = values(self.function, np.clip(self.points + move, self.domain.lo, self.domain.hi))[0]
        change: Array = np.nan_to_num(moved - self.values, posinf=0, neginf=0)
        return change

    def changes(self, steps: Array) -> Array:
        """Axes × points: how far f moves when one variable moves by its step, either way."""
        moves = np.diag(steps)[..., None]
        return np.array([np.maximum(np.abs(self._change(move)), np.abs(self._change(-move))) for move in moves])

    def modulus(self, steps: Array) -> float:
        """How far f moves when every variable moves by at most its step."""
        uphill = np.sign([self._change(move) - self._change(-move) for move in np.diag(steps)[..., None]])
        diagonally = (np.abs(self._change(sign * uphill * steps[:, None])).max() for sign in (1, -1))
        return float(max(self.changes(steps).max(), *diagonally))
