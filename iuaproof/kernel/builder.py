"""Step 4 of a check: gadgets become a network, and float32 rounding is held to what the lemmas allow.

In a float32 network each weight is the gadget's, rounded. That and the rounding of a runtime's sums, in any
order, move a pre-activation by no more than the usual bound on a dot product. Each unit is built with the
tolerance that its lemma grants, and `overruns` records any that may exceed it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import gadgets
from .activation import Activation
from .image import image
from .interval import Array, point
from .network import Layer, Network
from .numbers import ONE, ZERO, Box, Q, above, below, nearest
from .squash import Squash

_UNIT_ROUNDOFF = 1.02 * 2.0**-24  # the 2% covers higher orders for up to _FAN_IN terms, and our own doubles
_FAN_IN = 100_000
_UNDERFLOW = 2.0**-100  # times the roundoff, more than the least normal float32
_OVERFLOW = 1e36


class Form:
    """bias + Σ weight·part, where a part is the number of a value or another form."""

    __slots__ = ("bias", "parts")

    def __init__(self, bias: Q, parts: tuple[tuple[Q, "Form | int"], ...] = ()) -> None:
        self.bias, self.parts = bias, parts

    def __add__(self, other: "Form | Q | int") -> "Form":
        if isinstance(other, Form):
            return Form(self.bias + other.bias, ((ONE, self), (ONE, other)))
        return Form(self.bias + other, self.parts)

    def __mul__(self, factor: Q | int) -> "Form":
        if len(self.parts) == 1:
            ((weight, part),) = self.parts
            return Form(self.bias * factor, ((weight * factor, part),))
        return Form(self.bias * factor, ((ONE * factor, self),))

    def __neg__(self) -> "Form":
        return self * -1

    def __sub__(self, other: "Form | Q | int") -> "Form":
        return self + -other

    def __rsub__(self, other: Q | int) -> "Form":
        return -self + other

    def weights(self) -> dict[int, Q]:
        """Like terms collected, which can only tighten interval bounds. `bias` is already the total."""
        found: dict[int, Q] = {}
        pending = list(self.parts)
        while pending:
            weight, part = pending.pop()
            if isinstance(part, int):
                found[part] = found[part] + weight if part in found else weight
            elif weight is ONE:
                pending += part.parts
            else:
                pending += [(weight * inner, below_it) for inner, below_it in part.parts]
        return {source: weight for source, weight in found.items() if weight}


class Builder:
    def __init__(self, domain: Box, activation: Activation, float32: bool) -> None:
        self.activation, self.float32 = activation, float32
        self.inputs = [Form(ZERO, ((ONE, j),)) for j in range(len(domain))]
        self.overruns: list[str] = []
        # Per value: a bound on its magnitude, and its place as (activation layers, layers of sums after them).
        self._size = [above(max(-lo, hi)) + _UNDERFLOW for lo, hi in domain]
        self._level = [(0, 1)] * len(domain)
        self._sources: list[int] = []
        self._weights: list[Any] = []
        self._bias: list[Any] = []
        self._starts = [0]
        self._shared: dict[str, Form] = {}
        self._peak = max(self._size, default=0.0)

    def _unit(self, form: Form, tolerance: float, size: float | None, role: str) -> Form:
        """A neuron whose value is at most `size` in magnitude, or with no `size` a plain sum."""
        terms = form.weights()
        weights = [nearest(weight) for weight in terms.values()]
        bias = nearest(form.bias)
        total = abs(bias) + _UNDERFLOW
        for weight, source in zip(weights, terms, strict=True):
            total += (abs(weight) + _UNDERFLOW) * self._size[source]
        error = total * (len(terms) + 2) * _UNIT_ROUNDOFF
        if self.float32 and not (error <= tolerance and len(terms) <= _FAN_IN) and len(self.overruns) < 10:
            self.overruns.append(f"float32 may move {role} by {error:.3g}, and only {tolerance:.3g} is allowed")
        self._peak = max(self._peak, total)
        key = f"{terms} {form.bias} {size}" if len(terms) == 1 else ""
        if key in self._shared:
            return self._shared[key]
        depth, sums = max(map(self._level.__getitem__, terms), default=(0, 1))
        unit = Form(ZERO, ((ONE, len(self._size)),))
        self._level.append((depth, sums + 1) if size is None else (depth + 1, 0))
        self._size.append(total + error if size is None else size)
        self._sources += terms
        self._weights += weights if self.float32 else terms.values()
        self._bias.append(bias if self.float32 else form.bias)
        self._starts.append(len(self._sources))
        if key:
            self._shared[key] = unit
        return unit

    def sum(self, form: Form, tolerance: Q, role: str) -> Form:
        """The form as a value of its own, which costs no neuron."""
        return self._unit(form, below(tolerance), None, role)

    def squasher(self, height: Q, role: str) -> Callable[[Form, float], Form]:
        """The squashed activation, as a function of its argument and of the rounding allowed there."""
        lo, hi = Squash(self.activation, self.float32, height).extremes()
        size = above(max(-lo, hi)) + _UNDERFLOW

        def squash(z: Form, tolerance: float) -> Form:
            if self.activation.right:
                return self._unit(z, tolerance, size, role)
            # `Squash` accounts for the rounding between the two neurons, and nothing else reads the first.
            allowed = [np.inf, tolerance]
            out: Form = gadgets.squash(lambda form: self._unit(form, allowed.pop(), size, role), z, height)
            return out

        return squash

    def _numbers(self, values: list[Any]) -> Array:
        if not self.float32:
            return np.array(values, object)
        with np.errstate(over="ignore"):
            rounded = np.array(values).astype(np.float32).astype(float)
        if not np.isfinite(rounded).all():
            self.overruns.append("a weight is too large for float32")
        return rounded

    def finish(self, outputs: list[Form]) -> Network:
        """The network whose outputs are results of `sum`."""
        reach = image(self.activation.function, point(np.array([[-2.0, 2.0]]) * self._peak))
        if self.float32 and not (self._peak < _OVERFLOW and (abs(reach.values).hi < _OVERFLOW).all()):
            self.overruns.append("a value may overflow float32")
        m, starts = len(self.inputs), np.array(self._starts)
        levels, layer_of = np.unique(np.array(self._level[m:]), axis=0, return_inverse=True)
        order = np.argsort(layer_of, kind="stable")
        position = np.concatenate([np.arange(m), m + np.argsort(order)])
        sources = position[np.array(self._sources, int)]
        weights, bias = self._numbers(self._weights), self._numbers(self._bias)
        layers = []
        for (_, sums), units in zip(levels, np.split(order, np.cumsum(np.bincount(layer_of))[:-1]), strict=True):
            counts = starts[units + 1] - starts[units]
            ends = np.concatenate([[0], np.cumsum(counts)])
            edges = np.repeat(starts[units] - ends[:-1], counts) + np.arange(ends[-1])
            activation = None if sums else self.activation.function
            layers.append(Layer(ends, sources[edges], weights[edges], bias[units], activation))
        return Network(m, tuple(layers), tuple(int(position[next(iter(form.weights()))]) for form in outputs))
