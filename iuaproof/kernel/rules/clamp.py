"""Clamps: a ramp made of the activation, and ladders of ramps along each axis."""

from functools import cache, partial

import numpy as np

from .. import costs, gadgets, limits, work
from ..activation import Activation
from ..builder import Builder, Form
from ..errors import require
from ..evidence import Tiling
from ..interval import point
from ..numbers import ZERO, Q, Side, below
from ..rule import Data
from ..squash import Squash

_NEURON = 100 * work.WEIGHT  # of a rung; it stays in memory as a form, which is what limits their number


class Ramp(Data, frozen=True):
    """bias + Σ weight·squash(gain·v + shift): increasing, and within κ of the clamp of v to [0, 1]."""

    kappa: Q
    noise: Q  # how far rounding may move a ladder's sum, per rung and as a share of the ladder's length
    height: int
    bias: Q
    units: tuple[tuple[Q, Q, Q], ...]  # weight, gain, shift
    samples: int  # a power of two; how finely `ripple` divides [0, 1]

    def charge(self, activation: Activation) -> None:
        """Count the work of `ripple`, which evaluates the activation at most four times for each unit and sample."""
        samples = min(abs(self.samples), limits.CLAMP_EVALUATIONS // max(len(self.units), 1))
        cost = len(self.units) * costs.in_doubles(activation.function, 2 * samples)
        work.spend(2 * cost, f"a ramp of {len(self.units):,} units")

    def ripple(self, activation: Activation, float32: bool) -> Q:
        """A bound on its distance from the clamp. Both increase, so values at finitely many points give one."""
        require(self.noise >= 0, "the ramp's noise must not be negative")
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
        self.ramp, self.gamma, self.cells = ramp, tiling.widening, tiling.cells
        self.marks = [
            sorted({str(end): end for box, _ in tiling.cells for end in box[axis]}.values())
            for axis in range(len(tiling.domain))
        ]
        self._places = [{str(mark): i for i, mark in enumerate(marks)} for marks in self.marks]  # text hashes faster

    def rungs(self, axis: int, side: Side) -> range:
        return range(self._places[axis][str(side[0])], self._places[axis][str(side[1])])

    def error(self, axis: int, side: Side) -> Q:
        """r + γ of the lemmas: each rung's error, the rounding of their sum, and the widening."""
        rungs = len(self.rungs(axis, side))
        return (self.ramp.kappa + rungs * self.ramp.noise) * (side[1] - side[0]) + (rungs + 1) * self.gamma[axis]

    def misfit(self, number: int) -> Q:
        """R of the lemmas: how far the clamps can take a cell's model from its value at a point of the box."""
        box, cell = self.cells[number]
        return sum((abs(w) * self.error(axis, box[axis]) for axis, w in enumerate(cell.slopes) if w), ZERO)

    def _charge(self, numbers: list[int]) -> None:
        """Count the neurons of the rungs, and the weights of the clamps that some cells' models read."""
        cells, units = (self.cells[number] for number in numbers), len(self.ramp.units)
        runs = {(axis, self.rungs(axis, box[axis])) for box, cell in cells for axis, w in enumerate(cell.slopes) if w}
        summed = sum(len(rungs) for _, rungs in runs)
        built = min(summed, sum(map(len, self.marks)))
        work.spend(units * (built * _NEURON + summed * work.WEIGHT), f"clamps of {summed:,} rungs of {units:,} units")

    def models(self, net: Builder, inputs: list[Form], numbers: list[int]) -> dict[int, tuple[Form, Side]]:
        """The models of some cells on clamped inputs, each with bounds on it for any input."""
        self._charge(numbers)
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
            """The clamp of an input to a run of rungs, less the run's lower end."""
            total = sum((rung(axis, i) for i in rungs), Form(ZERO))
            length = self.marks[axis][rungs.stop] - self.marks[axis][rungs.start]
            return net.sum(total, len(rungs) * self.ramp.noise * length, "a clamp") if rungs else total

        def model(number: int) -> tuple[Form, Side]:
            box, cell = self.cells[number]
            total = Form(sum((w * lo for w, (lo, _) in zip(cell.slopes, box, strict=True)), cell.offset))
            for axis, w in enumerate(cell.slopes):
                if w:
                    total = gadgets.incline(total, partial(clamp, axis), self.rungs(axis, box[axis]), w)
            (lo, hi), error = cell.model_range(box), self.misfit(number)
            return total, (lo - error, hi + error)

        return {number: model(number) for number in numbers}
