"""Bounds on what a float32 runtime can compute, in any order of summation. They use no lemma."""

import numpy as np

from ..kernel import tasks
from ..kernel.activation import RUNTIME_ERROR
from ..kernel.errors import Undecided
from ..kernel.evaluation import rigorously
from ..kernel.function import Function
from ..kernel.interval import Array, Interval, columns, doubles
from ..kernel.network import Network
from ..kernel.numbers import nearest

_ROUNDOFF = 1.02 * 2.0**-24  # the 2% covers higher orders for a certified fan-in, and our own doubles
_UNDERFLOW = 2.0**-100  # times the roundoff, more than the least normal float32
_OVERFLOW = 1e38
_BATCH = 2**22  # values times boxes


def float32_below(x: Array) -> Array:
    """The largest float32 numbers that are at most x."""
    near = x.astype(np.float32)
    return np.where(near > x, np.nextafter(near, np.float32(-np.inf)), near).astype(float)


def _activate(activation: Function, lo: Array, hi: Array) -> tuple[Array, Array]:
    if [node.op for node in activation.nodes] == ["var", "relu"]:
        return np.maximum(lo, 0), np.maximum(hi, 0)
    values = rigorously(activation, np.stack([lo, hi]))
    lo, hi, error = values.lo[0], values.hi[1], 1.001 * nearest(RUNTIME_ERROR)
    return lo - error * np.maximum(np.abs(lo), 1), hi + error * np.maximum(np.abs(hi), 1)


def _propagate(network: Network, boxes: Interval) -> Interval:
    from scipy.sparse import csr_array

    lo, hi = np.empty((2, network.size, boxes.lo.shape[1]))
    width = network.inputs
    lo[:width], hi[:width] = boxes.lo, boxes.hi
    for layer in tasks.tracked(network.layers, len(network.layers), "bounding float32 evaluation"):
        read, columns = np.unique(layer.sources, return_inverse=True)
        weights, bias = doubles(layer.weights), doubles(layer.bias)[:, None]
        plus, minus, every = (
            csr_array((part, columns, layer.starts), shape=(len(layer), len(read)))
            for part in (np.maximum(weights, 0), np.minimum(weights, 0), np.full(len(weights), _UNDERFLOW))
        )
        share = (np.diff(layer.starts)[:, None] + 1) * _ROUNDOFF
        fixed = np.abs(bias) + _UNDERFLOW + every @ np.maximum(-lo[read], hi[read])
        ends = []
        # Rounding scales each term by at most 1 ± share, and t − share·|t| increases with t, so ends give ends.
        for sign, near, far in ((-1, lo[read], hi[read]), (1, hi[read], lo[read])):
            size = plus @ (np.abs(near) + _UNDERFLOW) - minus @ (np.abs(far) + _UNDERFLOW) + fixed
            if not (size < _OVERFLOW).all():
                raise Undecided("a value of the network may overflow float32")
            ends.append(plus @ near + minus @ far + bias + sign * share * size)
        new = slice(width, width + len(layer))
        lo[new], hi[new] = _activate(layer.activation, *ends) if layer.activation else ends
        width += len(layer)
    return Interval(lo[list(network.outputs)], hi[list(network.outputs)])


def float32_bounds(network: Network, boxes: Interval) -> Interval:
    """Holds every output on each box (inputs × boxes, in doubles), evaluated exactly or in float32."""
    size = max(1, _BATCH // network.size)
    found = [_propagate(network, boxes[:, i : i + size]) for i in range(0, max(boxes.lo.shape[1], 1), size)]
    return columns(found)
