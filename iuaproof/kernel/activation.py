"""Step 1 of a check: an activation is continuous, non-decreasing and squashable (Definition 2.3).

Interval arithmetic shows that it is defined on the whole line, hence continuous. sympy gives the sign of
the derivative and the limits, one smooth branch at a time: its own tests on piecewise functions are unsound.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from . import limits
from .elementary import ELEMENTARY
from .errors import Invalid
from .formula import parse
from .function import Function
from .image import DEFINED, image
from .interval import Interval
from .numbers import Q, Side

NAMED = ("sigmoid", "tanh", "softsign", "relu", "elu", "softplus", "smoothrelu")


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
    return function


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
        branches = _branches(function, x, -sympy.oo, sympy.oo)
        for lo, hi, branch in branches:
            if not _non_negative(branch.diff(x), x, lo, hi):
                raise refuse(f"it is not shown to be non-decreasing between {lo} and {hi}")
        left, right = sympy.limit(branches[0][2], x, -sympy.oo), sympy.limit(branches[-1][2], x, sympy.oo)
    except (NotImplementedError, sympy.PoleError) as error:
        raise refuse(str(error) or "sympy cannot find its limits") from error
    if not (left.is_number and left.is_real and left.is_comparable):
        raise refuse(f"it has no finite limit at −∞ (sympy gives {left})")
    if right == sympy.oo:
        return Activation(name, function, _enclose(left), None)
    if not (right.is_number and right.is_real and right.is_comparable and _enclose(right)[0] > _enclose(left)[1]):
        raise refuse(f"its limit at +∞, {right}, is not above its limit at −∞, {left}")
    return Activation(name, function, _enclose(left), _enclose(right))


def to_sympy(q: Q) -> Any:
    import sympy

    return sympy.Rational(int(q.p), int(q.q))


def _enclose(constant: Any) -> Side:
    import sympy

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
        elif node.op in ("var", "pi"):
            values.append(x if node.op == "var" else sympy.pi)
        else:
            raise NotImplementedError(f"an activation cannot use {node.op}")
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
    return value.is_nonnegative is True or sympy.factor(value.rewrite(sympy.tanh, sympy.exp)).is_nonnegative is True
