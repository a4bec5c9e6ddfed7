"""Sparse networks, and plain interval propagation through them (Definitions 3.1 and 3.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from .errors import Undecided
from .function import Function
from .image import DEFINED, image
from .interval import TINY, ULPS, Array, Interval, doubles, point

# Encloses an activation at each entry of an array.
Activate: TypeAlias = Callable[[Function, Array], Interval]


def rigorously(activation: Function, z: Array) -> Interval:
    found = image(activation, point(z.reshape(1, -1)))
    if not (found.doubt == DEFINED).all():
        raise Undecided("the activation cannot be evaluated")
    return Interval(found.values.lo.reshape(z.shape), found.values.hi.reshape(z.shape))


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
    inputs: int
    layers: tuple[Layer, ...]
    outputs: tuple[int, ...]  # values of layers without activation

    @property
    def neurons(self) -> int:
        return sum(len(layer) for layer in self.layers if layer.activation)

    @property
    def depth(self) -> int:
        return sum(1 for layer in self.layers if layer.activation)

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
            weights, count = doubles(layer.weights), len(layer)
            rows = np.repeat(2 * np.arange(count), np.diff(layer.starts))
            columns = 2 * layer.sources + (weights < 0)  # a negative weight swaps the ends
            entries = (
                np.tile(weights, 2),
                (np.concatenate([rows, rows + 1]), np.concatenate([columns, columns ^ 1])),
            )
            sizes = csr_array((np.abs(weights) + TINY, layer.sources, layer.starts), shape=(count, width))
            matrices.append((csr_array(entries, shape=(2 * count, 2 * width)), sizes, doubles(layer.bias)))
            width += count
        return matrices

    @np.errstate(all="ignore")
    def bounds(self, boxes: Interval, activate: Activate = rigorously, inward: bool = False) -> Interval:
        """N# of each box (inputs × boxes), as outputs × boxes.

        Rounding moves both ends outward, or with `inward` both inward: that is what shows a violation.
        """
        ends = np.empty((2 * self.size, boxes.lo.shape[1]))
        size, width = np.empty(self.size), self.inputs
        ends[0 : 2 * width : 2], ends[1 : 2 * width : 2] = boxes.lo, boxes.hi
        size[:width] = abs(boxes).hi.max(axis=1, initial=0) + TINY
        for layer, (matrix, sizes, bias) in zip(self.layers, self._matrices, strict=True):
            error = (sizes @ size[:width] + np.abs(bias) + TINY) * (np.diff(layer.starts) + 8) * ULPS
            z = matrix @ ends[: 2 * width]
            z += np.outer(error, [1, -1] if inward else [-1, 1]).reshape(-1, 1) + np.repeat(bias, 2)[:, None]
            if not (error < 1e280).all():
                raise Undecided("a value of the network is beyond the range of double precision")
            values = activate(layer.activation, z) if layer.activation else point(z)
            lower, upper = (values.hi, values.lo) if inward else (values.lo, values.hi)
            new = ends[2 * width : 2 * (width + len(layer))]
            new[0::2], new[1::2] = lower[0::2], upper[1::2]
            pairs = new.reshape(len(layer), -1)
            # The 1 allows an activation the absolute error that an ordinary floating-point library has.
            largest = np.maximum(pairs.max(axis=1, initial=0), -pairs.min(axis=1, initial=0))
            size[width : width + len(layer)] = largest + (1 if layer.activation else TINY)
            width += len(layer)
        outputs = 2 * np.array(self.outputs)
        return Interval(ends[outputs], ends[outputs + 1])
