"""Step 1 of a check: an activation is continuous, non-decreasing and squashable (Definition 2.3).

Interval arithmetic shows that it is defined on the whole line, hence continuous. sympy gives the sign of
the derivative and the limits, one smooth branch at a time: its own tests on piecewise functions are unsound.
It can also mistake the sign of a constant such as 1 − 10⁶·acos(1 − 10⁻¹²), so constants are short and use only
operations whose error it tracks, and Arb tests its conclusions at some points.
"""

import itertools
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from . import limits
from .elementary import ELEMENTARY
from .errors import Invalid, Undecided
from .formula import parse
from .function import Function
from .image import DEFINED, image
from .interval import Interval, point
from .numbers import Q, Side, above, below

NAMED = ("sigmoid", "tanh", "softsign", "relu", "elu", "softplus", "smoothrelu")
_TRACKED = ("sum", "mul", "power", "sqrt", "exp", "log", "pi")


@dataclass(frozen=True)
class Activation:
    name: str
    function: Function
    left: Side  # encloses the limit at −∞
    right: Side | None  # encloses the limit at +∞; None if it is infinite, so that Proposition 2.4 applies


def activation_function(name: str) -> Function:
    """The function that `sigmoid`, `smoothrelu:2` or a formula in x stands for."""
    family, colon, a = name.partition(":")
    if family == "smoothrelu" and colon:
        name = f"smoothrelu(x, {a})"
    function = parse(f"{name}(x)" if name in NAMED else name, ("x",))
    if len(function.outputs) != 1 or len(function.nodes) > limits.ACTIVATION_NODES:
        raise Invalid(f"an activation is one formula of at most {limits.ACTIVATION_NODES} operations")
    degrees: list[int] = []
    for node in function.nodes:
        if any(q.height_bits() > limits.ACTIVATION_BITS for q in node.numbers):
            raise Invalid(f"an activation's constants have at most {limits.ACTIVATION_BITS} bits")
        inner = [degrees[i] for i in node.args]
        power = max(abs(node.numbers[0].p), node.numbers[0].q) if node.op == "power" else 1
        degrees.append(int(power) * (sum(inner) if node.op == "mul" else max(inner, default=1)))
    if max(degrees) > limits.ACTIVATION_DEGREE:
        raise Invalid(f"an activation's products and powers have a degree of at most {limits.ACTIVATION_DEGREE}")
    return function


@contextmanager
def _deadline() -> Iterator[None]:
    """sympy has no time limit of its own, so each of its calls looks at the clock."""
    end, previous = time.process_time() + limits.ACTIVATION_SECONDS, sys.getprofile()
    calls = itertools.count()

    def watch(*_: object) -> None:
        if next(calls) % 1024 == 0 and time.process_time() > end:
            raise Undecided(f"sympy did not decide the activation within {limits.ACTIVATION_SECONDS} s")

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(previous)


@lru_cache(maxsize=32)
def squashable(name: str) -> Activation:
    """The activation, or `Invalid` with the reason why it is not shown to be squashable."""
    import sympy

    def refuse(reason: str) -> Invalid:
        return Invalid(f"the activation {name!r} is not shown to be squashable: {reason}")

    function = activation_function(name)
    if image(function, Interval(np.array([[-np.inf]]), np.array([[np.inf]]))).doubt[0] != DEFINED:
        raise refuse("it is not shown to be defined on the whole line")
    x = sympy.Symbol("x", real=True)
    try:
        with nullcontext() if name in NAMED else _deadline():
            branches = _branches(function, x, -sympy.oo, sympy.oo)
            falling = [(lo, hi) for lo, hi, branch in branches if not _non_negative(branch.diff(x), x, lo, hi)]
            if falling:
                raise NotImplementedError("it is not shown to be non-decreasing between {} and {}".format(*falling[0]))
            ends = sympy.limit(branches[0][2], x, -sympy.oo), sympy.limit(branches[-1][2], x, sympy.oo)
            left, right = _enclose(ends[0], "−∞"), None if ends[1] == sympy.oo else _enclose(ends[1], "+∞")
    except (ArithmeticError, RuntimeError, TypeError, ValueError, sympy.PoleError) as error:
        raise refuse(str(error) or "sympy cannot find its limits") from error
    if right and not right[0] > left[1]:
        raise refuse(f"its limit at +∞, {ends[1]}, is not above its limit at −∞, {ends[0]}")
    tried = image(function, point(np.sinh(np.linspace(-20, 20, 201))[None]))
    found = tried.values[0, ~tried.pole]  # an overflow may look like a pole
    lows, highs = [below(left[0]), *found.lo], [*found.hi, above(right[1]) if right else np.inf]
    if not (np.maximum.accumulate(lows) <= highs).all():
        raise refuse("its values contradict what sympy says of it")
    return Activation(name, function, left, right)


def to_sympy(q: Q) -> Any:
    import sympy

    return sympy.Rational(int(q.p), int(q.q))


def _enclose(constant: Any, place: str) -> Side:
    import sympy

    if not (constant.is_number and constant.is_real and constant.is_comparable):
        raise NotImplementedError(f"it has no finite limit at {place} (sympy gives {constant})")
    near = constant if constant.is_Rational else sympy.Rational(constant.evalf(50))
    value = Q(int(near.p), int(near.q))
    error = Q(0) if constant.is_Rational else (abs(value) + 1) / 10**40
    return value - error, value + error


def _branches(function: Function, x: Any, lo: Any, hi: Any) -> list[tuple[Any, Any, Any]]:
    """(lo, hi, expression) for consecutive intervals on which no kink is crossed."""
    import sympy

    values: list[Any] = []
    for node in function.nodes:
        args, numbers = [values[i] for i in node.args], [to_sympy(q) for q in node.numbers]
        elementary = ELEMENTARY.get(node.op)
        if node.op in ("asin", "acos", "tan", "table"):
            raise NotImplementedError(f"an activation cannot use {node.op}")
        if node.op not in (*_TRACKED, "max", "abs", "relu") and args and args[0].is_number and not args[0].is_Rational:
            raise NotImplementedError(f"an activation cannot take {node.op} of an irrational constant")
        if node.op == "max" or (elementary and elementary.negative):
            z = args[0] - args[1] if node.op == "max" else args[0]
            if _non_negative(z, x, lo, hi):
                values.append(elementary.value(z, sympy) if elementary else args[0])
            elif _non_negative(-z, x, lo, hi):
                values.append(elementary.negative(z, sympy) if elementary and elementary.negative else args[1])
            else:
                kink = -z.subs(x, 0) / z.diff(x)
                if not (z.diff(x).is_number and kink.is_comparable and lo < kink and kink < hi):
                    raise NotImplementedError(f"cannot tell where {z} changes sign")
                return _branches(function, x, lo, kink) + _branches(function, x, kink, hi)
        elif elementary:
            values.append(elementary.value(args[0], sympy))
        elif node.op == "sum":
            values.append(numbers[0] + sum(w * arg for w, arg in zip(numbers[1:], args, strict=True)))
        elif node.op in ("mul", "power"):
            values.append(sympy.Mul(*args) if node.op == "mul" else args[0] ** numbers[0])
        else:
            values.append(x if node.op == "var" else sympy.pi)
    return [(lo, hi, values[function.outputs[0]])]


def _non_negative(expression: Any, x: Any, lo: Any, hi: Any) -> bool:
    """Whether sympy shows expression ≥ 0 for lo < x < hi."""
    import sympy

    p = sympy.Symbol("p", positive=True)
    if lo.is_infinite:
        inside = x if hi.is_infinite else hi - p
    else:
        inside = lo + p if hi.is_infinite else (lo + hi * p) / (1 + p)
    value = expression.subs(x, inside)
    value = value.xreplace({t**2: 1 - sympy.cosh(t.args[0]) ** -2 for t in value.atoms(sympy.tanh)})
    if value.is_nonnegative:
        return True
    numerator, denominator = sympy.together(value).as_numer_denom()
    return (sympy.expand_mul(numerator) / denominator).is_nonnegative is True
