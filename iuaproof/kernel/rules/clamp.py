"""Clamps: a ramp made of the activation, and ladders of ramps along each axis."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from .. import gadgets, limits
from ..activation import Activation
from ..builder import Builder, Form
from ..errors import require
from ..evidence import Tiling
from ..interval import point
from ..numbers import ZERO, Q, Side, below
from ..rule import Data
from ..squash import Squash


class Ramp(Data, frozen=True):
    """bias + Σ weight·squash(gain·v + shift): increasing, and within κ of the clamp of v to [0, 1]."""

    kappa: Q
    height: int
    bias: Q
    units: tuple[tuple[Q, Q, Q], ...]  # weight, gain, shift
    samples: int  # a power of two; how finely `ripple` divides [0, 1]

    def ripple(self, activation: Activation, float32: bool) -> Q:
        """A bound on its distance from the clamp. Both increase, so values at finitely many points give one."""
        require(1 <= self.height <= 2**20, "the ramp's height must be from 1 to 2^20")
        require(all(weight > 0 and gain > 0 for weight, gain, _ in self.units), "the ramp must be increasing")
        require(
            0 < self.samples * len(self.units) <= limits.CLAMP_EVALUATIONS and self.samples.bit_count() == 1,
            "the ramp needs units, and a power of two of samples within the limit",
        )
        squash = Squash(activation, float32, Q(self.height))
        v = point(np.arange(self.samples + 1) / self.samples)
        value = v.constant(self.bias)
        for weight, gain, shift in self.units:
            value = value + squash.at(v * gain + shift) * weight
        gaps = np.concatenate([(value[1:] - v[:-1]).hi, (v[1:] - value[:-1]).hi])
        inside: Q = point(gaps.max(keepdims=True)).in_rationals().hi[0]
        lo, hi = (self.bias + end * sum(weight for weight, _, _ in self.units) for end in squash.extremes())
        return max(inside, -lo, hi - 1)


class Ladders:
    """The rungs of an axis lie between consecutive ends of cells, so a cell's side is a run of rungs."""

    def __init__(self, tiling: Tiling, ramp: Ramp) -> None:
        self.ramp, self.gamma = ramp, tiling.widening
        self.marks = [
            sorted({str(end): end for box, _ in tiling.cells for end in box[axis]}.values())
            for axis in range(len(tiling.domain))
        ]

    def rungs(self, axis: int, side: Side) -> range:
        return range(bisect_left(self.marks[axis], side[0]), bisect_left(self.marks[axis], side[1]))

    def error(self, axis: int, side: Side) -> Q:
        """r + γ of the lemmas. Each rung takes γ for rounding in its argument and γ for rounding in the sum."""
        return self.ramp.kappa * (side[1] - side[0]) + (2 * len(self.rungs(axis, side)) + 1) * self.gamma[axis]

    def clamper(self, net: Builder, inputs: list[Form]) -> Callable[[int, range], Form]:
        """Builds the clamp of an input to a run of rungs, less the run's lower end."""
        squash = net.squasher(Q(self.ramp.height), "a ramp's argument")

        def ramp(drift: Q, v: Form) -> Form:
            units = (squash(v * gain + shift, below(gain * drift)) * w for w, gain, shift in self.ramp.units)
            return sum(units, Form(self.ramp.bias))

        @cache
        def rung(axis: int, i: int) -> Form:
            lo, hi = self.marks[axis][i : i + 2]
            one: Form = gadgets.rung(Form(ZERO), partial(ramp, self.gamma[axis] / (hi - lo)), inputs[axis], lo, hi)
            return one

        @cache
        def clamp(axis: int, rungs: range) -> Form:
            total = sum((rung(axis, i) for i in rungs), Form(ZERO))
            return net.sum(total, len(rungs) * self.gamma[axis], "a clamp") if rungs else total

        return clamp
