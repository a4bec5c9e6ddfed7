"""Exact rationals, and boxes with rational ends."""

import math
import re
from typing import TypeAlias

from flint import fmpq

from . import limits
from .errors import Invalid

Q: TypeAlias = fmpq
Side: TypeAlias = tuple[Q, Q]
Box: TypeAlias = tuple[Side, ...]

ZERO, HALF, ONE = Q(0), Q(1, 2), Q(1)

_FRACTION = re.compile(r"(-?[0-9]+)/(0*[1-9][0-9]*)")
_DECIMAL = re.compile(r"(-?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]+))?")


def number(text: str) -> Q:
    """The exact value of a fraction or a decimal: `0.1` is 1/10."""
    if len(text) > limits.DIGITS:
        raise Invalid(f"a number has more than {limits.DIGITS} digits")
    if match := _FRACTION.fullmatch(text):
        return Q(int(match[1]), int(match[2]))
    match = _DECIMAL.fullmatch(text)
    if match is None:
        raise Invalid(f"{text!r} is not a number")
    exponent = int(match[4] or 0)
    if abs(exponent) > limits.DECIMAL_EXPONENT:
        raise Invalid(f"the exponent of {text} is beyond ±{limits.DECIMAL_EXPONENT}")
    return int(match[1] + match[2] + match[3]) * Q(10) ** (exponent - len(match[3]))


def exact(x: float) -> Q:
    """The value of a finite double."""
    return Q(*x.as_integer_ratio())


def nearest(q: Q) -> float:
    """The double nearest to q, or an infinity."""
    try:
        return float(q)
    except OverflowError:
        return math.inf if q > 0 else -math.inf


def below(q: Q) -> float:
    """The largest double that is at most q."""
    x = nearest(q)
    too_large = x == math.inf if math.isinf(x) else exact(x) > q
    return math.nextafter(x, -math.inf) if too_large else x


def above(q: Q) -> float:
    """The smallest double that is at least q."""
    return 0.0 - below(-q)


def halves(box: Box, axis: int, at: Q) -> tuple[Box, Box]:
    """The parts of a box below and above a plane."""
    (lo, hi), before, after = box[axis], box[:axis], box[axis + 1 :]
    return (*before, (lo, at), *after), (*before, (at, hi), *after)


def widened(box: Box, by: tuple[Q, ...], within: Box) -> Box:
    return tuple(
        (max(lo - d, floor), min(hi + d, ceiling))
        for (lo, hi), d, (floor, ceiling) in zip(box, by, within, strict=True)
    )


def show(q: Q) -> str:
    """Six digits of q, for messages."""
    return f"{nearest(q):.6g}"


def show_box(names: tuple[str, ...], box: Box) -> str:
    return ", ".join(f"{name}={show(lo)}:{show(hi)}" for name, (lo, hi) in zip(names, box, strict=True))
