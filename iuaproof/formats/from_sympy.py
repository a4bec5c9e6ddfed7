"""Writes a sympy expression as a formula, by walking its tree. No text is evaluated."""

from typing import Any

import sympy

from ..kernel import limits
from ..kernel.errors import Invalid
from ..kernel.rule import Axis
from .writing import Writer

_PLAIN = ("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf")
_FORMS = {getattr(sympy, name): name + "({0})" for name in _PLAIN} | {
    sympy.Abs: "abs({0})",
    sympy.sec: "(1/cos({0}))",
    sympy.csc: "(1/sin({0}))",
    sympy.cot: "(cos({0})/sin({0}))",
    sympy.sech: "(1/cosh({0}))",
    sympy.csch: "(1/sinh({0}))",
    sympy.coth: "(1/tanh({0}))",
    sympy.erfc: "(1 - erf({0}))",
    sympy.asinh: "log({0} + sqrt({0}^2 + 1))",
    sympy.acosh: "log({0} + sqrt({0}^2 - 1))",
    sympy.atanh: "((log(1 + {0}) - log(1 - {0}))/2)",
    sympy.UnevaluatedExpr: "{0}",
}


def is_sympy(function: Any) -> bool:
    return any(isinstance(part, sympy.Basic) for part in _outputs(function))


def _outputs(function: Any) -> list[Any]:
    return list(function) if isinstance(function, list | tuple | sympy.Tuple | sympy.MatrixBase) else [function]


def sympy_function(function: Any, domain: tuple[Axis, ...] | None) -> str:
    """The formula of an expression, or of a list or matrix of them. Symbols are matched to the domain by name."""
    if domain is None:
        raise Invalid("a sympy expression needs a domain, as in {x: (0, 5)}")
    walk = _Walk([axis.name for axis in domain])
    return walk.writer.formula([walk.text(output, 0) for output in _outputs(function)])


class _Walk:
    def __init__(self, names: list[str]) -> None:
        self.writer = Writer(names)
        self.symbols: dict[str, Any] = {}
        self.written: dict[int, str] = {}  # by identity, so that a shared subtree is walked once

    def text(self, node: Any, depth: int) -> str:
        if depth > limits.NESTING:
            raise Invalid(f"the sympy expression is nested more than {limits.NESTING} deep")
        if id(node) not in self.written:
            self.written[id(node)] = self.writer.short(self.write(node, depth + 1))
        return self.written[id(node)]

    def write(self, node: Any, depth: int) -> str:
        if isinstance(node, sympy.Symbol):
            if node.name not in self.writer.variables:
                raise Invalid(f"the symbol {node.name} has no domain")
            if self.symbols.setdefault(node.name, node) != node:
                raise Invalid(f"two different symbols are named {node.name}")
            return str(node.name)
        if node is sympy.pi or node is sympy.E:
            return self.writer.pi if node is sympy.pi else "exp(1)"
        if isinstance(node, sympy.Rational | sympy.Float | int | float):
            return _number(node)
        kind = type(node)
        if kind not in (*_FORMS, sympy.Add, sympy.Mul, sympy.Pow, sympy.Min, sympy.Max):
            what = node if isinstance(node, sympy.Atom) else kind.__name__
            hint = "; write it with Min, Max or Abs" if kind in (sympy.Piecewise, sympy.Heaviside, sympy.sign) else ""
            raise Invalid(f"{what} is not supported in a sympy expression{hint}")
        args = [self.text(arg, depth) for arg in node.args]
        if kind in (sympy.Min, sympy.Max):
            return f"{kind.__name__.lower()}({', '.join(args)})"
        if kind is sympy.log and len(args) == 2:
            return f"(log({args[0]})/log({args[1]}))"
        if kind in _FORMS:
            return _FORMS[kind].format(*args)
        return "(" + {sympy.Add: " + ", sympy.Mul: "*", sympy.Pow: "^"}[kind].join(args) + ")"


def _number(node: Any) -> str:
    if isinstance(node, sympy.Rational) and max(abs(node.p), node.q) >= 10**limits.DIGITS:
        raise Invalid(f"a number has more than {limits.DIGITS} digits")
    # sympy prints 15 digits of a double, which is too few to tell it from its neighbours.
    is_double = isinstance(node, sympy.Float) and sympy.Float(float(node)) == node
    text = repr(float(node)) if is_double else str(node)
    return f"({text})" if text[0] == "-" or "/" in text else text
