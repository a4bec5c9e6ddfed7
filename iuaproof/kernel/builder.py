"""Forms become a network, and rounding is held to what the lemmas allow.

In a floating-point network each weight is the gadget's, rounded. That and the rounding of a runtime's sums, in any
order, move a pre-activation by no more than the usual bound on a dot product. Each unit is built with the
tolerance that its lemma grants, and `overruns` records any that may exceed it.
"""

import math
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .activation import Activation, Squash
from .errors import Undecided, require
from .evaluation import evaluate
from .interval import Array, point
from .network import TOO_LARGE, Layer, Network
from .numbers import ONE, ZERO, Box, Q, above, nearest
from .precision import Precision

# Covers higher orders for up to FAN_IN terms, and our own doubles. Sizes and errors are sums and products of positive
# numbers, so each operation here moves them by a relative 2⁻⁵³, however small the roundoff that they bound.
_ROOM = 1.02
FAN_IN = 100_000
_DEPTH = 2**32  # layers of neurons have levels that are multiples of this, and plain sums lie between them
BLOCK = 64  # terms, past which a total is taken in blocks


class Form:
    """bias + Σ weight·part, where a part is the number of a value or another form."""

    __slots__ = ("bias", "parts")

    def __init__(self, bias: Q, parts: tuple[tuple[Q, "Form | int"], ...] = ()) -> None:
        self.bias, self.parts = bias, parts

    def add(self, other: "Form") -> "Form":
        """self + other."""
        return Form(self.bias + other.bias, ((ONE, self), (ONE, other)))

    def shift(self, number: Q) -> "Form":
        """self + number."""
        return Form(self.bias + number, self.parts)

    def scale(self, factor: Q) -> "Form":
        """factor·self."""
        return Form(self.bias * factor, ((factor, self),))

    def flattened(self) -> tuple[Q, dict[int, Q]]:
        """All that its bounds depend on."""
        return self.bias, self.weights()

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


class _Units(NamedTuple):
    """The values from number `first` on, packed so that a worker can hand back millions."""

    first: int
    sizes: "array[float]"  # at least each value's magnitude
    levels: "array[int]"
    counts: "array[int]"  # of each unit's sources
    bias: Any  # doubles, or for exact weights a list of rationals
    sources: "array[int]"
    weights: Any
    overruns: list[str]
    peaks: list[float]  # the largest is at least the magnitude of every sum


class Builder:
    """A network in the making. Values are numbered in the order in which they are made, the inputs first."""

    def __init__(self, domain: Box, activation: Activation, precision: Precision) -> None:
        self.domain, self.activation, self.precision = domain, activation, precision
        self._rounds, self._roundoff = precision.rounds, _ROOM * nearest(precision.roundoff)
        self.inputs = tuple(Form(ZERO, ((ONE, j),)) for j in range(len(domain)))
        sizes = array("d", (above(max(-lo, hi)) + precision.underflow for lo, hi in domain))
        bias, weights = (array("d"), array("d")) if precision.rounds else ([], [])
        levels = array("q", [1] * len(domain))
        self._units = _Units(0, sizes, levels, array("q"), bias, array("q"), weights, [], [max(sizes)])
        self._shared: dict[str, Form] = {}  # units of one source, by their definition
        self._heights: dict[int, float] = {}  # the magnitude of the activation squashed to each

    @property
    def size(self) -> int:
        """The number of values so far."""
        return len(self._units.sizes)

    @property
    def overruns(self) -> tuple[str, ...]:
        """Where a runtime may round by more than is allowed. Only a network with none can prove a claim."""
        return tuple(self._units.overruns)

    def _rounding(self, sources: Iterable[int], weights: list[float], bias: float) -> tuple[float, float]:
        """T = |bias| + Σ |weight|·|source|, and (n + 2)·u·T, which bounds the rounding error of those n terms.

        Each term is rounded once as a weight, once as a product, and at most n times in sums.
        """
        underflow, sizes = self.precision.underflow, self._units.sizes
        total = abs(bias) + underflow
        for weight, source in zip(weights, sources, strict=True):
            total += (abs(weight) + underflow) * sizes[source]
        return total, total * (len(weights) + 2) * self._roundoff

    def _value(self, form: Form, tolerance: float, size: float | None) -> Form:
        """A neuron whose value is at most `size` in magnitude, or with no `size` a plain sum."""
        terms, units = form.weights(), self._units
        weights, bias = list(map(nearest, terms.values())), nearest(form.bias)
        total, error = self._rounding(terms, weights, bias)
        if self._rounds and not (error <= tolerance and len(terms) <= FAN_IN) and not units.overruns:
            move = f"{self.precision.name} may move " + ("a sum" if size is None else "a neuron's argument")
            amount = f"{error:.3g}" if len(terms) <= FAN_IN else f"any amount, as it has over {FAN_IN:,} terms"
            units.overruns.append(f"{move} by {amount}, and only {tolerance:.3g} is allowed")
        units.peaks[-1] = max(units.peaks[-1], total)
        key = f"{terms} {form.bias} {size}" if len(terms) == 1 else ""
        if key in self._shared:
            return self._shared[key]
        level = max(map(units.levels.__getitem__, terms), default=1)
        unit = Form(ZERO, ((ONE, len(units.sizes)),))
        units.levels.append(level + 1 if size is None else (level // _DEPTH + 1) * _DEPTH)
        units.sizes.append(total + error if size is None else size)
        units.sources.extend(terms)
        units.weights.extend(weights if self._rounds else terms.values())
        units.counts.append(len(terms))
        units.bias.append(bias if self._rounds else form.bias)
        if key:
            self._shared[key] = unit
        return unit

    def total(self, form: Form, tolerance: Q) -> Form:
        """The form as a value of its own, which costs no neuron. A long sum rounds less if it is taken in blocks."""
        terms, allowed = list(form.weights().items()), nearest(tolerance)
        if self._rounds and len(terms) > BLOCK:
            length, form = math.isqrt(len(terms)), Form(form.bias)
            for start in range(0, len(terms), length):
                sources, weights = zip(*terms[start : start + length], strict=True)
                allowed -= self._rounding(sources, list(map(nearest, weights)), 0)[1]
                form = form.add(self._value(Form(ZERO, tuple(zip(weights, sources, strict=True))), np.inf, None))
        return self._value(form, allowed, None)

    def unit(self, z: Form, tolerance: Q, height: int = 1) -> Form:
        """The activation at z if it is bounded, and otherwise the two neurons t(height − t(−z)) of `Squash`."""
        if height not in self._heights:
            lo, hi = Squash(self.activation, self.precision, Q(height)).extremes()
            self._heights[height] = above(max(-lo, hi))
        size = self._heights[height]
        if self.activation.bounded:
            return self._value(z, nearest(tolerance), size)
        # The first may pass `size`, but only the second reads it, and `Squash` allows for the rounding between them.
        first = self._value(z.scale(-ONE), nearest(tolerance), size)
        return self._value(first.scale(-ONE).shift(Q(height)), np.inf, size)

    def relu(self, z: Form, tolerance: Q) -> Form:
        """One neuron, unsquashed. It is no larger than its rounded argument."""
        require(self.activation.name == "relu", "a lone ReLU needs that activation")
        terms = z.weights()
        size = sum(self._rounding(terms, list(map(nearest, terms.values())), nearest(z.bias)))
        return self._value(z, nearest(tolerance), size)

    def _units_from(self, first: int) -> _Units:
        """What another copy of this builder needs to `_adopt` the values from number `first` on."""
        units, unit = self._units, first - len(self.inputs)
        edge = len(units.sources) - sum(units.counts[unit:])
        own = units.sizes[first:], units.levels[first:], units.counts[unit:], units.bias[unit:]
        return _Units(first, *own, units.sources[edge:], units.weights[edge:], units.overruns, units.peaks)

    def _adopt(self, new: _Units, start: int) -> Callable[[Q, dict[int, Q]], Form]:
        """Append a copy's units. Both had the values below `start`. Gives the copy's flattened forms as our own."""
        shift = self.size - new.first

        def renumbered(sources: Iterable[int]) -> Array:
            old = np.fromiter(sources, np.int64)
            require(((old < start) | (old >= new.first)).all(), "a part reads the values of another")
            return np.where(old < start, old, old + shift)

        moved = new._replace(sources=array("q", renumbered(new.sources).tobytes()))
        columns: tuple[Any, ...] = self._units[1:]
        for own, more in zip(columns, moved[1:], strict=True):
            own.extend(more)
        return lambda bias, terms: Form(bias, tuple(zip(terms.values(), renumbered(terms).tolist(), strict=True)))

    def _numbers(self, values: Sequence[Any]) -> Array:
        if not self._rounds:
            return np.array(values, object)
        rounded = np.array(values).astype(self.precision.dtype).astype(float)
        if not np.isfinite(rounded).all():
            self._units.overruns.append(f"a weight is too large for {self.precision.name}")
        return rounded

    def positions(self) -> Array:
        """Of each value in the finished network, where they are sorted by level. The inputs have the lowest."""
        return np.argsort(np.argsort(self._units.levels, kind="stable"))

    @np.errstate(all="ignore")
    def finish(self, outputs: Sequence[Form]) -> Network:
        """The network, with its units sorted into layers. Each output must be the result of `total`."""
        units, m, peak = self._units, len(self.inputs), max(self._units.peaks)
        values = []
        for form in outputs:
            bias, terms = form.flattened() if type(form) is Form else (ONE, {})
            values += [i for i in terms if (bias, terms) == (ZERO, {i: ONE}) and i >= m and units.levels[i] % _DEPTH]
        require(0 < len(values) == len(outputs), "each output must be a total")
        require(peak < np.inf, TOO_LARGE, Undecided)
        reach = evaluate(self.activation.function, point(np.array([[-2.0, 2.0]]) * peak))
        if self._rounds and not (np.append(abs(reach.values).hi, peak) < self.precision.overflow).all():
            self._units.overruns.append(f"a value may overflow {self.precision.name}")

        starts, position = np.append(0, np.cumsum(units.counts)), self.positions()
        order = np.argsort(position[m:])
        levels, firsts = np.unique(np.array(units.levels[m:])[order], return_index=True)
        sources = position[np.array(units.sources)]
        weights, biases = self._numbers(units.weights), self._numbers(units.bias)
        layers = []
        for level, members in zip(levels, np.split(order, firsts[1:]), strict=True):
            counts = starts[members + 1] - starts[members]
            ends = np.append(0, np.cumsum(counts))
            edges = np.repeat(starts[members] - ends[:-1], counts) + np.arange(ends[-1])
            activation = None if level % _DEPTH else self.activation.function
            layers.append(Layer(ends, sources[edges], weights[edges], biases[members], activation))
        return Network(m, tuple(layers), tuple(position[values].tolist()))
