"""Builds one slice of `compact` from its tree, keeping each part a drive for as long as it can."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .. import gadgets
from ..builder import Form
from ..numbers import ONE, ZERO, Q, Side


class Drive(NamedTuple):
    form: Form
    weight: int
    signal: Form | None = None  # the same as a signal, where that costs no neuron


def lifted(signal: Form) -> Drive:
    return Drive(gadgets.lift(signal), 2, signal)


@dataclass(frozen=True)
class Gates:
    """Joins parts of a slice. A part is a drive, or True or False where it is constant."""

    step: Callable[[Form], Form]
    heaviest: int

    def signal(self, part: Drive | bool) -> Form:
        if isinstance(part, bool):
            return Form(ONE if part else ZERO)
        return part.signal or self.step(part.form)

    def leaf(self, model: Form, bounds: Side, middle: Q, rho: Q) -> Drive:
        """The half-space model ≥ middle, for a model that stays within `bounds` on every input."""
        weight = int((max(bounds[1] - middle, middle - bounds[0]) / rho).ceil()) + 1
        drive = Drive(gadgets.leaf(model, middle, rho), weight)
        # A leaf is on above 1, not merely above 1 − Wθ, so it fires correctly whatever its weight.
        return drive if weight <= self.heaviest else lifted(self.step(drive.form))

    def _light(self, drive: Drive) -> Drive:
        """The same drive, fired if twice its weight would be too heavy."""
        return drive if 2 * drive.weight <= self.heaviest else lifted(self.step(drive.form))

    def split(self, a: Drive | bool, b: Drive | bool, in_a: Form) -> Drive | bool:
        if isinstance(a, bool):
            if isinstance(b, bool):
                return a if a == b else lifted(in_a if a else 1 - in_a)
            return self.split(b, a, 1 - in_a)
        a = self._light(a)
        if isinstance(b, bool):
            joined = gadgets.disjoin(a.form, a.weight, 1 - in_a) if b else gadgets.conjoin(a.form, a.weight, in_a)
            return Drive(joined, 2 * a.weight)
        b = self._light(b)
        if a.weight > b.weight:  # only a's weight carries on
            a, b, in_a = b, a, 1 - in_a
        return Drive(gadgets.split(self.step, a.form, a.weight, b.form, b.weight, in_a), 2 * a.weight)
