"""An activation at many points at once, from a table of Taylor polynomials that Arb computes.

A *cell* is the set of doubles that share a sign, an exponent and the first bits of the mantissa. On a cell with
centre c and radius h, Taylor's theorem gives, for r = z − c,

    |t(z) − Σ a_k·r^k| ≤ Σ |t⁽ᵏ⁾(c)/k! − a_k|·h^k + max |t⁽ⁿ⁺¹⁾/(n+1)!|·h^(n+1),    k = 0, …, n.

Only sums and products of doubles evaluate it, so nothing rests on the accuracy of a library's exp or log.
"""

import math
import operator
import sys
from functools import lru_cache, reduce
from threading import Lock
from typing import Any

import numpy as np
from flint import arb, arb_series, ctx

from ..kernel.evaluation import DEFINED, elementary_of, evaluate, rigorously
from ..kernel.function import Function, Node
from ..kernel.interval import TINY, ULPS, Array, Interval, point
from ..kernel.numbers import Q

_DEGREE = 5  # n
_CELL_BITS = 45  # the doubles of a cell differ only in these last bits
_LAST_BITS = np.uint64(2**_CELL_BITS - 1)
_WIDEST = 2.0**-40  # a cell whose error passes this share of 1 + |t| gets no polynomial
_FLAT = 4 * ULPS  # a tail on which t rises by no more is taken as one interval
_RUN = 2**14  # points that are evaluated together, so that they stay in the processor's cache


class _Series:
    """Arb's power series as the library that `Elementary` formulas are written over."""

    def __call__(self, q: Q) -> Any:
        return arb(q)

    def __getattr__(self, name: str) -> Any:
        return getattr(arb_series, name)

    def tanh(self, z: Any) -> Any:
        sign = 1 if z[0] > 0 else -1  # so that the exponential is small
        return sign * (2 / (1 + (-2 * sign * z).exp()) - 1)


def _is_positive(z: Any) -> bool:
    if not (z[0] > 0 or z[0] < 0):
        raise ValueError("the cell may hold a kink")
    return bool(z[0] > 0)


def _operation(node: Node, args: list[Any], x: Any) -> Any:
    if function := elementary_of(node):
        branch = function.negative if function.negative and not _is_positive(args[0]) else function.value
        return branch(args[0], _Series())
    match node.op:
        case "var":
            return x
        case "pi":
            return 0 * x + arb.pi()
        case "sum":
            bias, *weights = map(arb, node.numbers)
            return sum(map(operator.mul, args, weights), 0 * x + bias)
        case "mul":
            return reduce(operator.mul, args)
        case "power":
            return args[0] ** int(node.numbers[0].p)
        case "max":
            return args[0] if _is_positive(args[0] - args[1]) else args[1]
    raise ValueError(f"{node.op} has no series")


def _coefficients(activation: Function, at: Any) -> list[Any]:
    """Balls that hold t⁽ᵏ⁾(z)/k! for every z in the ball `at`, for k = 0, …, n + 1."""
    x, found = arb_series([at, 1], prec=_DEGREE + 2), list[Any]()
    for node in activation.nodes:
        series = _operation(node, [found[i] for i in node.args], x)
        if series.prec < _DEGREE + 2 or not all(ball.is_finite() for ball in series.coeffs()):
            raise ValueError("the cell may hold a singularity")
        found.append(series)
    return [found[activation.outputs[0]][k] for k in range(_DEGREE + 2)]


def _polynomial(activation: Function, centre: float, radius: float) -> list[float]:
    """The error, and then a_0, …, a_n. All are NaN where t is not shown to be smooth and close to the polynomial."""
    missing = [math.nan] * (_DEGREE + 2)
    try:
        remainder = _coefficients(activation, arb(centre, radius))[-1]
        balls = _coefficients(activation, arb(centre))[:-1]
    except (ArithmeticError, AttributeError, ValueError):  # the second: Arb has no series for some function
        return missing
    rounded, h = [float(ball) for ball in balls], arb(radius)
    bound = abs(remainder) * h ** (_DEGREE + 1)
    for k, (ball, a) in enumerate(zip(balls, rounded, strict=True)):
        # Horner's rule and the final ± error round 2n + 1 times, each by 2⁻⁵³ of Σ |a_k|·h^k or by an underflow.
        bound += (abs(ball - a) + abs(arb(a)) * (2 * ULPS) + TINY) * h**k
    error = float(bound.upper()) * (1 + ULPS)
    return [error, *rounded] if error < _WIDEST * (1 + abs(rounded[0])) else missing


def _between(activation: Function, a: Array, b: Array) -> Interval:
    """Holds t from each a to its b, since t is monotone. It is the whole line where an end cannot be evaluated."""
    ends = [evaluate(activation, point(end[None])) for end in (a, b)]
    defined = (ends[0].doubt == DEFINED) & (ends[1].doubt == DEFINED)
    return ends[0].values[0].hull(ends[1].values[0]).where(defined, Interval(np.array(-np.inf), np.array(np.inf)))


def _constants(activation: Function, first: Array, last: Array) -> Array:
    """As `_polynomial`, with a_0 alone and for many cells. Far out, a wide ball may hide that t is nearly constant."""
    values, found = _between(activation, first, last), np.zeros((_DEGREE + 2, len(first)))
    found[1] = values.lo / 2 + values.hi / 2
    found[0] = abs(values - point(found[1])).hi + np.abs(found[1]) * ULPS  # the last term is for rounding a_0 ± error
    return np.where(found[0] < _WIDEST * (1 + np.abs(found[1])), found, np.nan)


def _tail(activation: Function, sign: int) -> tuple[float, float, float]:
    """A point past which t is flat, and the least and greatest value there."""
    starts = sign * 2 ** np.arange(0, 12, 0.25)
    values = _between(activation, starts, np.full(len(starts), sign * sys.float_info.max))
    for i in np.flatnonzero(values.hi - values.lo <= _FLAT):
        return starts[i], values.lo[i], values.hi[i]
    return sign * math.inf, math.nan, math.nan


def _centres(z: Array) -> Array:
    return ((z.view(np.uint64) & ~_LAST_BITS) | np.uint64(2 ** (_CELL_BITS - 1))).view(float)


class _Table:
    """Filled as it is used. Only the pages that are touched take memory."""

    def __init__(self, activation: Function) -> None:
        self.activation, self.lock = activation, Lock()
        self.filled = np.zeros(2 ** (64 - _CELL_BITS), bool)
        self.columns = np.empty((_DEGREE + 2, len(self.filled)))  # as `_polynomial` gives them, for each cell
        self.left, self.right = _tail(activation, -1), _tail(activation, 1)

    def fill(self, cells: Array) -> None:
        """A cell is written once, under the lock, so no thread reads half of it."""
        with self.lock:
            if self.filled.take(cells).all():
                return
            new = np.unique(cells[~self.filled.take(cells)])
            first = (new.view(np.uint64) << np.uint64(_CELL_BITS)).view(float)
            centres = _centres(first)
            with ctx.workprec(96):
                sides = zip(centres.tolist(), np.abs(centres - first).tolist(), strict=True)
                found = np.array([_polynomial(self.activation, c, h) for c, h in sides]).T
            if (rough := np.isnan(found[0])).any():
                last = (first.view(np.uint64) | _LAST_BITS).view(float)
                found[:, rough] = _constants(self.activation, first[rough], last[rough])
            self.columns[:, new] = found
            self.filled[new] = True

    def at(self, z: Array) -> Interval:
        """NaN where a cell has no polynomial."""
        cells = (z.view(np.uint64) >> np.uint64(_CELL_BITS)).view(np.int64)
        self.fill(cells)
        error, *lower, highest = self.columns
        r = z - _centres(z)  # exact, since both have one exponent
        y = highest.take(cells)
        for a in reversed(lower):
            y *= r
            y += a.take(cells)
        radius = error.take(cells)
        return Interval(y - radius, y + radius)


_table = lru_cache(maxsize=8)(_Table)


@np.errstate(all="ignore")
def tabulated(activation: Function, z: Array) -> Interval:
    """Like `rigorously` on finite doubles, for a non-decreasing activation t: far quicker, and a little wider."""
    if [node.op for node in activation.nodes] == ["var", "relu"]:
        return point(np.maximum(z, 0))
    table, flat = _table(activation), z.ravel()
    (left, *below), (right, *above) = table.left, table.right
    is_right = flat >= right
    lo, hi = (np.where(is_right, high, low) for low, high in zip(below, above, strict=True))
    between = np.flatnonzero(~(is_right | (flat <= left)))
    for start in range(0, len(between), _RUN):
        run = between[start : start + _RUN]
        found = table.at(flat.take(run))
        lo[run], hi[run] = found.lo, found.hi
    if len(rest := np.flatnonzero(np.isnan(lo))):
        found = rigorously(activation, flat[rest])
        lo[rest], hi[rest] = found.lo, found.hi
    return Interval(lo.reshape(z.shape), hi.reshape(z.shape))
