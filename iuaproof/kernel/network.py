"""Sparse networks, and plain interval propagation through them (Definitions 3.1 and 3.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from .errors import Undecided, require
from .evaluation import rigorously
from .function import Function
from .interval import TINY, ULPS, Array, Interval, doubles, factors, point

TOO_LARGE = "a value of the network is beyond the range of double precision"
# Encloses an activation at each entry of an array.
Activate: TypeAlias = Callable[[Function, Array], Interval]


@dataclass(frozen=True, eq=False)
class Layer:
    """Unit i is activation(bias[i] + Σ weights[k]·value[sources[k]]) over starts[i] ≤ k < starts[i + 1].

    Values are numbered inputs first, then layer by layer. A unit names each source at most once. Weights and
    biases are exact: doubles, or rationals in an object array.
    """

    starts: Array
    sources: Array
    weights: Array
    bias: Array
    activation: Function | None  # non-decreasing; None for a layer of plain sums

    def __len__(self) -> int:
        return len(self.bias)


@dataclass(frozen=True, eq=False)
class Network:
    """Layers, each of which may read the inputs and any earlier layer."""

    inputs: int
    layers: tuple[Layer, ...]
    outputs: tuple[int, ...]  # values of layers without activation

    @property
    def size(self) -> int:
        """The number of values."""
        return self.inputs + sum(map(len, self.layers))

    @cached_property
    def _matrices(self) -> list[tuple[Any, Any, Array]]:
        """Per layer: the map on interleaved lower and upper ends, the weights' magnitudes, and the bias."""
        from scipy.sparse import csr_array

        matrices, width = [], self.inputs
        for layer in self.layers:
            weights, count = factors(layer.weights), len(layer)
            rows = np.repeat(2 * np.arange(count), np.diff(layer.starts))
            columns = 2 * layer.sources + (weights < 0)  # a negative weight swaps the ends
            entries = np.tile(weights, 2), (np.concatenate([rows, rows + 1]), np.concatenate([columns, columns ^ 1]))
            sizes = csr_array((np.abs(weights) + TINY, layer.sources, layer.starts), shape=(count, width))
            matrices.append((csr_array(entries, shape=(2 * count, 2 * width)), sizes, doubles(layer.bias)))
            width += count
        return matrices

    @np.errstate(all="ignore")
    def bounds(self, boxes: Interval, activate: Activate = rigorously, inward: bool = False) -> Interval:
        """N# of each box (inputs × boxes), as outputs × boxes.

        Rounding moves both ends outward, or with `inward` both inward: that is what shows a violation.
        A sum of n terms is moved by (n + 8)·ULPS·(|bias| + Σ|weight|·(size + floor)), with each source's size and
        floor as below.
        """
        ends, width = np.empty((2 * self.size, boxes.shape[1])), self.inputs
        ends[0 : 2 * width : 2], ends[1 : 2 * width : 2] = boxes.lo, boxes.hi
        # Per value: its largest magnitude on any box, and a floor for underflow and a library's absolute error.
        size, floor = np.zeros(self.size), np.full(self.size, TINY)
        size[:width] = abs(boxes).hi.max(axis=1, initial=0)
        for layer, (matrix, sizes, bias) in zip(self.layers, self._matrices, strict=True):
            z, counts, new = matrix @ ends[: 2 * width], np.diff(layer.starts), slice(width, width + len(layer))
            fixed, largest = sizes @ floor[:width] + np.abs(bias) + TINY, sizes @ size[:width]
            require((fixed + largest < 1e300).all(), TOO_LARGE, Undecided)
            roundoff = np.outer((counts + 8) * ULPS, [1, -1] if inward else [-1, 1])
            if (counts <= 1).all():  # a lone term gives its own magnitude, which may be far below the largest
                z += np.abs(z) * roundoff.reshape(-1, 1)
            else:
                fixed += largest
            z += (fixed[:, None] * roundoff + bias[:, None]).reshape(-1, 1)
            values = activate(layer.activation, z) if layer.activation else point(z)
            lower, upper = (values.hi, values.lo) if inward else (values.lo, values.hi)
            pairs = ends[2 * width : 2 * new.stop].reshape(len(layer), 2, -1)
            pairs[:, 0], pairs[:, 1] = lower[0::2], upper[1::2]
            size[new] = np.maximum(pairs.max(axis=(1, 2), initial=0), -pairs.min(axis=(1, 2), initial=0))
            floor[new], width = 1 if layer.activation else TINY, new.stop
        outputs = 2 * np.array(self.outputs)
        return Interval(ends[outputs], ends[outputs + 1])
