"""Exact rationals, and boxes with rational ends."""

import math
import re
from collections.abc import Iterable
from typing import TypeAlias

from flint import fmpq

from . import limits
from .errors import Invalid, require

Q: TypeAlias = fmpq
Side: TypeAlias = tuple[Q, Q]
Box: TypeAlias = tuple[Side, ...]

ZERO, HALF, ONE = Q(0), Q(1, 2), Q(1)

_FRACTION = re.compile(r"(-?[0-9]+)/(0*[1-9][0-9]*)")
_DECIMAL = re.compile(r"(-?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]+))?")


def number(text: str) -> Q:
    """The exact value of a fraction or a decimal: `0.1` is 1/10."""
    require(len(text) <= limits.DIGITS, f"a number has more than {limits.DIGITS} digits", Invalid)
    if match := _FRACTION.fullmatch(text):
        return Q(int(match[1]), int(match[2]))
    if (match := _DECIMAL.fullmatch(text)) is None:
        raise Invalid(f"{text!r} is not a number")
    exponent, most = int(match[4] or 0), limits.DECIMAL_EXPONENT
    require(abs(exponent) <= most, f"the exponent of {text} is beyond ±{most}", Invalid)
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


def exact_box(sides: Iterable[Side]) -> Box:
    """A copy with rational ends. Rejects an empty side, since a ghost on it would prove anything."""
    box = tuple((Q(lo), Q(hi)) for lo, hi in sides)
    require(all(lo <= hi for lo, hi in box), "the domain is empty")
    return box


def widened(box: Box, by: tuple[Q, ...], within: Box) -> Box:
    """The box widened on each axis, and cut off at the sides of `within`."""
    return tuple((max(lo - d, a), min(hi + d, b)) for (lo, hi), d, (a, b) in zip(box, by, within, strict=True))


def show(q: Q) -> str:
    """Six digits of q, for messages."""
    return f"{nearest(q):.6g}"


def show_box(names: tuple[str, ...], box: Box) -> str:
    """As in x=0:1, for messages."""
    return ", ".join(f"{name}={show(lo)}:{show(hi)}" for name, (lo, hi) in zip(names, box, strict=True))
