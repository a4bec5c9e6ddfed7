"""Step 4 of a check: gadgets become a network, and float32 rounding is held to what the lemmas allow.

In a float32 network each weight is the gadget's, rounded. That and the rounding of a runtime's sums, in any
order, move a pre-activation by no more than the usual bound on a dot product. Each unit is built with the
tolerance that its lemma grants, and `overruns` records any that may exceed it.
"""

import math
from array import array
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from . import gadgets, tasks
from .activation import Activation
from .errors import Undecided
from .image import image
from .interval import Array, point
from .network import Layer, Network
from .numbers import ONE, ZERO, Box, Q, above, below, nearest
from .squash import Squash

_UNIT_ROUNDOFF = 1.02 * 2.0**-24  # the 2% covers higher orders for up to _FAN_IN terms, and our own doubles
_FAN_IN = 100_000
_UNDERFLOW = 2.0**-100  # times the roundoff, more than the least normal float32
_OVERFLOW = 1e36
_DEPTH = 2**32
BLOCK = 64
_MINUS_ONE = -ONE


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
        return self * _MINUS_ONE

    def __sub__(self, other: "Form | Q | int") -> "Form":
        if isinstance(other, Form):
            return Form(self.bias - other.bias, ((ONE, self), (_MINUS_ONE, other)))
        return Form(self.bias - other, self.parts)

    def __rsub__(self, other: Q | int) -> "Form":
        return Form(other - self.bias, ((_MINUS_ONE, self),))

    def weights(self) -> dict[int, Q]:
        """Like terms collected, which can only tighten interval bounds. `bias` is already the total."""
        found: dict[int, Q] = {}
        pending = [(ONE, self)]
        while pending:
            factor, form = pending.pop()
            for weight, part in form.parts:
                weight = factor if weight is ONE else factor * weight
                if isinstance(part, int):
                    found[part] = found[part] + weight if part in found else weight
                else:
                    pending.append((weight, part))
        return {source: weight for source, weight in found.items() if weight}


@dataclass
class _Units:
    """Units in the order in which they were made, packed so that a worker can hand back millions."""

    weights: MutableSequence[Any]
    bias: MutableSequence[Any]
    sources: "array[int]" = field(default_factory=partial(array, "q"))
    counts: "array[int]" = field(default_factory=partial(array, "q"))  # of each unit's sources
    overruns: list[str] = field(default_factory=list)
    peak: float = 0.0  # at least the magnitude of every sum


@dataclass
class Builder:
    activation: Activation
    float32: bool
    # Per value, inputs first: a bound on its magnitude, and its layer. Activated layers are multiples of _DEPTH.
    _size: "array[float]"
    _level: "array[int]"

    def __post_init__(self) -> None:
        self._units = _Units(array("d"), array("d")) if self.float32 else _Units([], [])
        self._shared: dict[str, Form] = {}

    @staticmethod
    def on(domain: Box, activation: Activation, float32: bool) -> tuple["Builder", list[Form]]:
        """An empty network, and its inputs."""
        sizes = array("d", (above(max(-lo, hi)) + _UNDERFLOW for lo, hi in domain))
        net = Builder(activation, float32, sizes, array("q", [1] * len(domain)))
        net._units.peak = max(sizes)
        return net, [Form(ZERO, ((ONE, j),)) for j in range(len(domain))]

    @property
    def overruns(self) -> list[str]:
        return self._units.overruns

    def _rounding(self, sources: Iterable[int], weights: list[float], bias: float) -> tuple[float, float]:
        """Bounds on the magnitude of a sum and on its error in float32."""
        total = abs(bias) + _UNDERFLOW
        for weight, source in zip(weights, sources, strict=True):
            total += (abs(weight) + _UNDERFLOW) * self._size[source]
        return total, total * (len(weights) + 2) * _UNIT_ROUNDOFF

    def _unit(self, form: Form, tolerance: float, size: float | None, role: str) -> Form:
        """A neuron whose value is at most `size` in magnitude, or with no `size` a plain sum."""
        terms, units = form.weights(), self._units
        weights, bias = list(map(nearest, terms.values())), nearest(form.bias)
        total, error = self._rounding(terms, weights, bias)
        if self.float32 and not (error <= tolerance and len(terms) <= _FAN_IN) and not units.overruns:
            units.overruns.append(f"float32 may move {role} by {error:.3g}, and only {tolerance:.3g} is allowed")
        units.peak = max(units.peak, total)
        key = f"{terms} {form.bias} {size}" if len(terms) == 1 else ""
        if key in self._shared:
            return self._shared[key]
        level = max(map(self._level.__getitem__, terms), default=1)
        unit = Form(ZERO, ((ONE, len(self._size)),))
        self._level.append(level + 1 if size is None else (level // _DEPTH + 1) * _DEPTH)
        self._size.append(total + error if size is None else size)
        units.sources.extend(terms)
        units.weights.extend(weights if self.float32 else terms.values())
        units.counts.append(len(terms))
        units.bias.append(bias if self.float32 else form.bias)
        if key:
            self._shared[key] = unit
        return unit

    def sum(self, form: Form, tolerance: Q, role: str) -> Form:
        """The form as a value of its own, which costs no neuron. A long sum rounds less if it is taken in blocks."""
        terms, allowed = list(form.weights().items()), below(tolerance)
        if self.float32 and len(terms) > BLOCK:
            length, form = math.isqrt(len(terms)), Form(form.bias)
            for start in range(0, len(terms), length):
                sources, weights = zip(*terms[start : start + length], strict=True)
                allowed -= self._rounding(sources, list(map(nearest, weights)), 0)[1]
                form += self._unit(Form(ZERO, tuple(zip(weights, sources, strict=True))), np.inf, None, role)
        return self._unit(form, allowed, None, role)

    def squasher(self, height: Q, role: str) -> Callable[[Form, float], Form]:
        """The squashed activation, as a function of its argument and of the rounding allowed there."""
        lo, hi = Squash(self.activation, self.float32, height).extremes()
        size = above(max(-lo, hi))

        def squash(z: Form, tolerance: float) -> Form:
            if self.activation.bounded:
                return self._unit(z, tolerance, size, role)
            # `Squash` accounts for the rounding between the two neurons, and nothing else reads the first.
            allowed = [np.inf, tolerance]
            out: Form = gadgets.squash(lambda form: self._unit(form, allowed.pop(), size, role), z, height)
            return out

        return squash

    def _branch(self, work: Callable[["Builder", Any], list[Form]], task: Any) -> tuple[Any, ...]:
        branch, start = Builder(self.activation, self.float32, self._size[:], self._level[:]), len(self._size)
        forms = [(form.bias, form.weights()) for form in work(branch, task)]
        return branch._size[start:], branch._level[start:], branch._units, forms

    def apart(self, work: Callable[["Builder", Any], list[Form]], parts: Sequence[Any], label: str) -> list[Form]:
        """The forms that `work` builds for each part. Parts may read what is built so far, but not each other."""
        if len(parts) == 1:
            return work(self, parts[0])
        start, results, units = len(self._size), [], self._units
        base = Builder(self.activation, self.float32, self._size, self._level)
        for size, level, new, forms in tasks.run(partial(base._branch, work), parts, label):
            shift = len(self._size) - start
            sources = np.array(new.sources)
            self._size += size
            self._level += level
            units.sources.frombytes((sources + shift * (sources >= start)).tobytes())
            units.weights += new.weights
            units.counts += new.counts
            units.bias += new.bias
            units.overruns += new.overruns
            units.peak = max(units.peak, new.peak)
            for bias, terms in forms:
                results.append(Form(bias, tuple((w, i + shift * (i >= start)) for i, w in terms.items())))
        return results

    def _numbers(self, values: Sequence[Any]) -> Array:
        if not self.float32:
            return np.array(values, object)
        rounded = np.array(values).astype(np.float32).astype(float)
        if not np.isfinite(rounded).all():
            self.overruns.append("a weight is too large for float32")
        return rounded

    @np.errstate(all="ignore")
    def finish(self, outputs: list[Form]) -> Network:
        """The network whose outputs are results of `sum`."""
        units = self._units
        if not units.peak < np.inf:
            raise Undecided("a value of the network is beyond the range of double precision")
        reach = image(self.activation.function, point(np.array([[-2.0, 2.0]]) * units.peak))
        if self.float32 and not (units.peak < _OVERFLOW and (abs(reach.values).hi < _OVERFLOW).all()):
            self.overruns.append("a value may overflow float32")
        m, starts = len(self._size) - len(units.bias), np.append(0, np.cumsum(units.counts))
        order = np.argsort(self._level[m:], kind="stable")
        levels, firsts = np.unique(np.array(self._level[m:])[order], return_index=True)
        position = np.concatenate([np.arange(m), m + np.argsort(order)])
        sources = position[np.array(units.sources)]
        weights, bias = self._numbers(units.weights), self._numbers(units.bias)
        layers = []
        for level, members in zip(levels, np.split(order, firsts[1:]), strict=True):
            counts = starts[members + 1] - starts[members]
            ends = np.concatenate([[0], np.cumsum(counts)])
            edges = np.repeat(starts[members] - ends[:-1], counts) + np.arange(ends[-1])
            activation = None if level % _DEPTH else self.activation.function
            layers.append(Layer(ends, sources[edges], weights[edges], bias[members], activation))
        return Network(m, tuple(layers), tuple(int(position[next(iter(form.weights()))]) for form in outputs))
