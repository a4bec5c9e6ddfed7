"""Fast evaluation in NumPy, with no guarantee."""

from typing import Any

import numpy as np

from ..kernel.elementary import Elementary
from ..kernel.function import Function
from ..kernel.image import elementary_of, terms_of
from ..kernel.interval import TINY, Array, Interval, point
from ..kernel.network import Network
from ..kernel.numbers import Q


class _NumPy:
    """NumPy as the library that `Elementary` formulas are written over."""

    def __call__(self, q: Q) -> float:
        return float(q)

    def __getattr__(self, name: str) -> Any:
        if name == "erf":
            from scipy.special import erf

            return erf
        return getattr(np, name)


_NUMPY = _NumPy()


def _elementary(function: Elementary, z: Array) -> Array:
    value: Array = function.value(z, _NUMPY)
    return np.where(z < 0, function.negative(z, _NUMPY), value) if function.negative else value


def quickly(function: Elementary, z: Array) -> Interval:
    """A stand-in for Arb that is a little wider, so that what it shows Arb will show too."""
    y = _elementary(function, z)
    error = 2.0**-48 * (np.abs(y) + (np.minimum(np.abs(z), 1) if function.negative else 0)) + 4 * TINY
    return Interval.outward(y - error, y + error)


# Forms that skip the second branch, for the activations of large networks.
_SHORT = {"relu": lambda z: np.maximum(z, 0), "sigmoid": lambda z: 1 / (1 + np.exp(-np.clip(z, -700, 700)))}


@np.errstate(all="ignore")
def values(function: Function, points: Array) -> Array:
    """Every output at each point: variables × … gives outputs × …, with NaN or ±∞ where it is undefined."""
    found: list[Array] = []
    for node in function.nodes:
        args = [found[i] for i in node.args]
        if node.op == "var":
            value = points[int(node.numbers[0].p)]
        elif node.op in ("pi", "sum"):
            value = np.full(points.shape[1:], np.pi if node.op == "pi" else node.doubles[0])
            for i in terms_of(node):
                value += node.doubles[1 + i] * args[i]
        elif node.op == "mul":
            value = np.prod(args, axis=0)
        elif node.op == "max":
            value = np.maximum(*args)
        elif node.op == "table":
            knots, entries = node.doubles.reshape(2, -1)
            value = np.interp(args[0], knots, entries)
        elif node.op in _SHORT:
            value = _SHORT[node.op](args[0])
        elif elementary := elementary_of(node):
            z = args[0]  # rounding may take an argument just past the edge of a closed domain
            z = np.maximum(z, 0) if elementary.domain == "z ≥ 0" else z
            value = _elementary(elementary, np.clip(z, -1, 1) if elementary.domain == "-1 ≤ z ≤ 1" else z)
        else:
            n = int(node.numbers[0].p)
            value = np.abs(args[0]) ** n * (np.sign(args[0]) if n % 2 else 1)
        found.append(value)
    return (
        found[function.outputs[0]][None]
        if len(function.outputs) == 1
        else np.array([found[i] for i in function.outputs])
    )


def _activate(activation: Function, z: Array) -> Interval:
    return point(values(activation, z[None])[0])


def network_bounds(network: Network, boxes: Interval) -> Interval:
    """N# of many boxes (inputs × boxes), rounded outward if NumPy's functions are good to a few last places."""
    size = max(4, min(1024, 2**19 // network.size))  # so that a batch stays in the processor's cache
    count = boxes.lo.shape[1]
    found = [network.bounds(boxes[:, start : start + size], _activate) for start in range(0, max(count, 1), size)]
    return Interval(np.hstack([x.lo for x in found]), np.hstack([x.hi for x in found]))
