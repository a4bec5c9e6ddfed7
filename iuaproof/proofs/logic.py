"""The gadgets that encode Boolean formulas (Sections 2.2 and 6.3, Appendix B.12), each written once.

Here `step` is decided outside ±1/2.
"""

from ..kernel.numbers import HALF, ZERO, Q
from . import gadgets
from .gadgets import Number, Unit, Value


def negation(x: Value) -> Value:
    return 1 - x


def both(x: Value, y: Value) -> Value:
    """The argument of the step for AND: 2·(x + y − 3/2), from the gates of `compact`."""
    return gadgets.conjoin(gadgets.lift(x), 2, y)


def either(x: Value, y: Value) -> Value:
    """The argument of the step for OR: 2·(x + y − 1/2)."""
    return gadgets.disjoin(gadgets.lift(x), 2, y)


def _rise(step: Unit, z: Value, start: Q, end: Q, low: Number, high: Number) -> Value:
    """Near `low` up to `start`, near `high` from `end` on, and between the two everywhere."""
    return gadgets.plane(step, z, (start + end) / 2, 1 / (end - start)) * (high - low) + low


def t1(step: Unit, z: Value) -> Value:
    """Eq. (7): a literal of a clause."""
    return _rise(step, z, Q(3, 5), Q(7, 10), Q(-1, 5), Q(3, 5))


def t2(step: Unit, z: Value, k: Number) -> Value:
    """Eq. (8): one of k clauses."""
    return _rise(step, z, ZERO, Q(1, 10), Q(-5, 4), 1 / k)


def t3(step: Unit, z: Value, eta: Number) -> Value:
    """Eq. (9): the output. It keeps η away from 0 and 1, so that rounding cannot take it past them."""
    return _rise(step, z, ZERO, HALF, eta, 1 - eta)


def t4(step: Unit, z: Value) -> Value:
    """Eq. (17): a literal of a term."""
    return _rise(step, z, Q(3, 10), Q(2, 5), Q(-3, 5), Q(1, 5))


def t5(step: Unit, z: Value, k: Number) -> Value:
    """Eq. (18): one of k terms."""
    return _rise(step, z, ZERO, Q(1, 10), -1 / (2 * k), Q(5, 4))
