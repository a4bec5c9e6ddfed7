"""Arrays of intervals, with ends that are either all doubles or all exact rationals.

Doubles rest on one fact of IEEE 754: a sum, product or quotient is within one unit in the last place of the
true result. Every result is widened by more than that, and NaN becomes the whole line.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import limits
from .errors import Undecided, require
from .numbers import Q, above, below, exact, nearest

Array: TypeAlias = NDArray[Any]

ULPS = 2.0**-50  # four units in the last place
TINY = 2.0**-900  # more than any loss to underflow, even where subnormals are flushed to zero


def doubles(values: Array | Sequence[Q]) -> Array:
    """The nearest doubles."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values
    return np.asarray(np.vectorize(nearest, otypes=[float])(np.array(values, object)))


def factors(values: Array | Sequence[Q]) -> Array:
    """The nearest doubles, for use as multipliers: each is right to its last place, and 0 only if it is 0."""
    rounded = doubles(values)
    accurate = (np.abs(rounded) >= 2.0**-1000) & np.isfinite(rounded)
    lost = any(np.asarray(values, object)[~accurate].tolist())
    require(not lost, "a constant is beyond the range of double precision", Undecided)
    return rounded


def _down(x: Array) -> Array:
    """x − |x|·ULPS − TINY, which is below any number that rounds to x. NaN gives −∞."""
    x = np.minimum(x, sys.float_info.max)
    return np.asarray(np.fmax(x - (np.abs(x) * ULPS + TINY), -np.inf))


@dataclass(frozen=True, slots=True)
class Interval:
    """[lo, hi] entry by entry. Each operation holds the true result for all values in its operands."""

    lo: Array
    hi: Array

    @staticmethod
    def outward(lo: Array, hi: Array) -> "Interval":
        """Ends that one operation has just computed, moved past its rounding error."""
        if lo.dtype != object:
            return Interval(_down(lo), -_down(-hi))
        if any(Q(q).height_bits() > limits.NUMBER_BITS for q in (*lo.flat, *hi.flat)):
            return Interval(lo, hi).in_doubles().in_rationals()
        return Interval(lo, hi)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of either end."""
        return self.lo.shape

    @property
    def is_exact(self) -> bool:
        """Whether the ends are rationals."""
        return bool(self.lo.dtype == object)

    def in_doubles(self) -> "Interval":
        """Rounded outward."""
        if not self.is_exact:
            return self
        return Interval(np.vectorize(below, [float])(self.lo), np.vectorize(above, [float])(self.hi))

    def in_rationals(self) -> "Interval":
        """The exact values of ends that are doubles."""
        require(np.isfinite([self.lo, self.hi]).all(), "a value is beyond the range of double precision", Undecided)
        return Interval(*(np.vectorize(exact, [object])(end) for end in (self.lo, self.hi)))

    def constant(self, lo: Q | int, hi: Q | int | None = None) -> "Interval":
        """[lo, hi] in this interval's shape and kind of number."""
        ends = Q(lo), Q(lo if hi is None else hi)
        values = ends if self.is_exact else (below(ends[0]), above(ends[1]))
        return Interval(*(np.full(self.shape, value, self.lo.dtype) for value in values))

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.lo[index], self.hi[index])

    def __neg__(self) -> "Interval":
        return Interval(-self.hi, -self.lo)

    def __add__(self, other: "Interval | Q | int") -> "Interval":
        other = other if isinstance(other, Interval) else self.constant(other)
        return Interval.outward(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: "Interval | Q | int") -> "Interval":
        return self + -other

    def __rsub__(self, other: Q | int) -> "Interval":
        return -self + other

    def __mul__(self, other: "Interval | Q | int") -> "Interval":
        other = other if isinstance(other, Interval) else self.constant(other)
        products = np.array([a * b for a in (self.lo, self.hi) for b in (other.lo, other.hi)])
        return Interval.outward(products.min(axis=0), products.max(axis=0))

    def __abs__(self) -> "Interval":
        return Interval(np.maximum(self.lo, -self.hi), np.maximum(-self.lo, self.hi)).at_least(0)

    def __pow__(self, n: int) -> "Interval":
        if n < 0:
            return self.reciprocal() ** -n
        if n < 2:
            return self if n else self.constant(1)
        if n % 2:
            lo, hi = point(self.lo), point(self.hi)
            return Interval((lo * lo ** (n - 1)).lo, (hi * hi ** (n - 1)).hi)
        size = abs(self)
        square = Interval.outward(size.lo * size.lo, size.hi * size.hi)
        return square.at_least(0) ** (n // 2)

    def reciprocal(self) -> "Interval":
        """Unbounded where the interval holds 0; with exact ends the caller has excluded that."""
        apart = (self.lo > 0) | (self.hi < 0)
        return Interval.outward(np.where(apart, 1 / self.hi, np.nan), np.where(apart, 1 / self.lo, np.nan))

    def at_least(self, bound: Q | int) -> "Interval":
        """The interval of max(x, bound)."""
        floor = self.constant(bound)
        return Interval(np.maximum(self.lo, floor.lo), np.maximum(self.hi, floor.hi))

    def at_most(self, bound: Q | int) -> "Interval":
        """The interval of min(x, bound)."""
        return -(-self).at_least(-bound)

    def hull(self, other: "Interval") -> "Interval":
        """The least interval that holds both."""
        return Interval(np.minimum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    def meet(self, other: "Interval") -> "Interval":
        """The intersection, in which lo > hi if it is empty."""
        return Interval(np.maximum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def where(self, mask: Array, otherwise: "Interval") -> "Interval":
        """This interval where the mask is true, and the other elsewhere."""
        return Interval(np.where(mask, self.lo, otherwise.lo), np.where(mask, self.hi, otherwise.hi))


def point(x: Array) -> Interval:
    """[x, x]."""
    return Interval(x, x)


def columns(parts: Sequence[Interval]) -> Interval:
    """The parts side by side, along their last axis."""
    return Interval(np.hstack([x.lo for x in parts]), np.hstack([x.hi for x in parts]))


def weighted_sum(weights: Array, terms: Interval) -> Interval:
    """Σ weights[i]·terms[i]. No weight is zero; doubles come from `factors`."""
    rising = (weights > 0)[:, None]
    low, high = np.where(rising, terms.lo, terms.hi), np.where(rising, terms.hi, terms.lo)
    if terms.is_exact:
        return Interval.outward(weights @ low, weights @ high)
    # (n + 2)·ULPS·Σ|weight|·|term| bounds the error in any order of summation. It overflows if a partial sum does.
    under, over = ((np.abs(weights) @ (np.abs(end) + TINY)) * ((len(weights) + 2) * ULPS) for end in (low, high))
    return Interval.outward(weights @ low - under, weights @ high + over)
