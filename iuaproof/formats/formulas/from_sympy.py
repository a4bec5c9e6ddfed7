"""Writes a sympy expression as a formula, by walking its tree. No text is evaluated."""

from functools import partial, reduce
from typing import Any

import sympy
from sympy.core.relational import Relational

from ...kernel import limits
from ...kernel.claims.claim import Axis, box_of
from ...kernel.errors import Invalid
from ...kernel.numbers import Box, Q, number
from . import conditions
from .expressions import Expressions

_NAMES = "exp log sin cos tan sec csc cot asin acos atan sinh cosh tanh sech csch coth asinh acosh atanh erf erfc Abs"
_UNARY = {getattr(sympy, name): name.lower() for name in _NAMES.split()}
_CHAINED = {sympy.Mul: "*", sympy.Pow: "pow", sympy.Min: "min", sympy.Max: "max"}


def is_sympy(function: Any) -> bool:
    return any(isinstance(part, sympy.Basic) for part in _outputs(function))


def _outputs(function: Any) -> list[Any]:
    return list(function) if isinstance(function, list | tuple | sympy.Tuple | sympy.MatrixBase) else [function]


def sympy_function(function: Any, domain: tuple[Axis, ...] | None) -> str:
    """The formula of an expression, or of a list or matrix of them. Symbols are matched to the domain by name."""
    if domain is None:
        raise Invalid("a sympy expression needs a domain, as in {x: (0, 5)}")
    walk = _Walk([axis.name for axis in domain])
    try:
        return walk.terms.formula([walk.value(output, box_of(domain)) for output in _outputs(function)])
    except RecursionError as error:
        raise Invalid("the sympy expression is nested too deeply") from error


class _Walk:
    def __init__(self, names: list[str]) -> None:
        self.terms = Expressions(names)
        self.symbols: dict[str, Any] = dict.fromkeys(names)
        # By identity, so that a shared subtree is walked once. An entry keeps its node and box alive.
        self.known: dict[tuple[int, int], tuple[int, Any, Box]] = {}

    def value(self, node: Any, box: Box) -> int:
        key = id(node), id(box)
        if key not in self.known:
            self.known[key] = self.write(node, box), node, box
        return self.known[key][0]

    def write(self, node: Any, box: Box) -> int:
        terms, kind = self.terms, type(node)
        if isinstance(node, sympy.Symbol):
            return self.symbol(node)
        if node is sympy.pi or node is sympy.E:
            return terms.expand("(pi)" if node is sympy.pi else "(exp 1)")
        if isinstance(node, sympy.Rational | sympy.Float) or kind in (int, float):
            return terms.number(_number(node))
        if kind is sympy.Piecewise:
            return self.pieces(node.args, box)
        if kind not in (*_UNARY, *_CHAINED, sympy.Add, sympy.atan2, sympy.UnevaluatedExpr):
            what = node if isinstance(node, sympy.Atom) else kind.__name__
            raise Invalid(f"{what} is not supported in a sympy expression")
        args = [self.value(arg, box) for arg in node.args]
        if kind is sympy.Add:
            return reduce(self.plus, args)
        if kind is sympy.Mul and node.args[0] is sympy.S.NegativeOne and len(args) > 1:
            return terms.apply("neg", reduce(partial(terms.apply, "*"), args[1:]))
        if kind in _CHAINED:
            return reduce(partial(terms.apply, _CHAINED[kind]), args)
        if kind is sympy.atan2:
            return conditions.atan2(terms, args[0], args[1], box)
        if kind is sympy.log and len(args) == 2:
            return terms.expand("(/ (log a) (log b))", *args)
        return terms.apply(_UNARY[kind], *args) if kind in _UNARY else args[0]

    def plus(self, a: int, b: int) -> int:
        op, args, _ = self.terms.terms[b]
        return self.terms.apply("-", a, *args) if op == "neg" else self.terms.apply("+", a, b)

    def symbol(self, node: Any) -> int:
        if node.name not in self.symbols:
            raise Invalid(f"the symbol {node.name} has no domain")
        if self.symbols[node.name] not in (None, node):
            raise Invalid(f"two different symbols are named {node.name}")
        self.symbols[node.name] = node
        return self.terms.variable(node.name)

    def pieces(self, pairs: Any, box: Box) -> int:
        if not pairs:
            raise Invalid("a Piecewise is not shown to cover the domain; end it with the condition True")
        value, test = pairs[0].args
        then, otherwise = partial(self.value, value), partial(self.pieces, pairs[1:])
        return conditions.choose(self.terms, self.condition(test, box), then, otherwise, box)

    def condition(self, node: Any, box: Box) -> int:
        if isinstance(node, Relational):
            return conditions.compare(self.terms, node.rel_op, self.value(node.lhs, box), self.value(node.rhs, box))
        if isinstance(node, sympy.Not):
            return conditions.negate(self.terms, self.condition(node.args[0], box))
        if node is sympy.true or node is sympy.false or isinstance(node, sympy.And | sympy.Or):
            op = "and" if node is sympy.true or isinstance(node, sympy.And) else "or"
            return self.terms.apply(op, *(self.condition(arg, box) for arg in node.args))
        raise Invalid(f"{type(node).__name__} is not supported in the condition of a Piecewise")


def _number(node: Any) -> Q:
    if isinstance(node, sympy.Rational | int):
        value = Q(int(node.numerator), int(node.denominator))
        if value.height_bits() > limits.DIGITS * 3 // 2:
            raise Invalid(f"a number has more than {limits.DIGITS * 3 // 2} bits")
        return value
    # sympy prints 15 digits of a double, which are too few to tell it from its neighbours.
    is_double = isinstance(node, float) or sympy.Float(float(node)) == node
    return number(repr(float(node)) if is_double else str(node))
