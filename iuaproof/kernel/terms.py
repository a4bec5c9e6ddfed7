"""The language of lemmas: real arithmetic and propositions, with one reading each for text, z3 and sympy."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, NoReturn, TypeAlias

from .numbers import Q

Operand: TypeAlias = "Term | Q | int"


@dataclass(frozen=True)
class Term:
    """`op` is var, num, apply (an uninterpreted function), named (an abbreviation), or an operator.

    The operator `scale` is a product whose first factor must be shown non-negative; see `spans`.
    """

    op: str
    args: tuple["Term", ...] = ()
    name: str = ""  # of a variable, function or abbreviation, or the digits of a number

    def __add__(self, other: Operand) -> "Term":
        return make("+", self, other)

    def __radd__(self, other: Operand) -> "Term":
        return make("+", other, self)

    def __sub__(self, other: Operand) -> "Term":
        return make("-", self, other) if isinstance(other, Term | Q | int) else NotImplemented

    def __rsub__(self, other: Operand) -> "Term":
        return make("-", other, self)

    def __mul__(self, other: Operand) -> "Term":
        return make("*", self, other)

    def __rmul__(self, other: Operand) -> "Term":
        return make("*", other, self)

    def __truediv__(self, other: Operand) -> "Term":
        return make("/", self, other)

    def __rtruediv__(self, other: Operand) -> "Term":
        return make("/", other, self)

    def __neg__(self) -> "Term":
        return self.args[0] if self.op == "neg" else make("neg", self)

    def __abs__(self) -> "Term":
        return make("abs", self)

    def __le__(self, other: Operand) -> "Term":
        return make("<=", self, other)

    def __lt__(self, other: Operand) -> "Term":
        return make("<", self, other)

    def __ge__(self, other: Operand) -> "Term":
        return make(">=", self, other)

    def __gt__(self, other: Operand) -> "Term":
        return make(">", self, other)

    def __and__(self, other: "Term") -> "Term":
        return make("and", self, other)

    def __or__(self, other: "Term") -> "Term":
        return make("or", self, other)

    def implies(self, other: "Term") -> "Term":
        return make("=>", self, other)

    def equals(self, other: Operand) -> "Term":
        return make("=", self, other)

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value; join comparisons with &")

    def __str__(self) -> str:
        return _text(self, 0)

    def parts(self) -> Iterator["Term"]:
        yield self
        for arg in self.args:
            yield from arg.parts()

    @property
    def variables(self) -> set[str]:
        return {part.name for part in self.parts() if part.op == "var"}

    def value(self, values: Mapping[str, Q]) -> Q:
        """Of an arithmetic term, exactly. `values` has all its variables."""
        exactly: Q = fold(
            self, lambda t: values[t.name] if t.op == "var" else Q(t.name), {"min": min, "max": max, "abs": abs}
        )
        return exactly

    def substitute(self, values: Mapping[str, "Term"]) -> "Term":
        if self.op == "var":
            return values.get(self.name, self)
        args = tuple(arg.substitute(values) for arg in self.args)
        # An abbreviation whose meaning has changed must not keep its name.
        return args[0] if self.op == "named" and args != self.args else Term(self.op, args, self.name)


def term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Term("num", name=str(Q(value)))


def make(op: str, *args: Operand, name: str = "") -> Term:
    return Term(op, tuple(map(term, args)), name)


def variables(names: str) -> list[Term]:
    return [Term("var", name=name) for name in names.split()]


def function(name: str) -> Callable[..., Term]:
    return lambda *args: make("apply", *args, name=name)


def named(name: str, value: Term) -> Term:
    return make("named", value, name=name)


def minimum(a: Operand, b: Operand) -> Term:
    return make("min", a, b)


def maximum(a: Operand, b: Operand) -> Term:
    return make("max", a, b)


def every(*claims: Term) -> Term:
    return reduce(operator.and_, claims)


# Symbol and binding strength of each infix operator.
INFIX = {
    "=>": (" ⇒ ", 1), "or": (" ∨ ", 2), "and": (" ∧ ", 3),
    "<=": (" ≤ ", 4), "<": (" < ", 4), ">=": (" ≥ ", 4), ">": (" > ", 4), "=": (" = ", 4),
    "+": (" + ", 5), "-": (" − ", 5), "*": ("·", 6), "scale": ("·", 6), "/": ("/", 6),
}  # fmt: skip


def _text(t: Term, context: int) -> str:
    if t.op in INFIX:
        symbol, strength = INFIX[t.op]
        left = _text(t.args[0], 4 if t.op == "or" and t.args[0].op == "and" else strength + (t.op == "=>"))
        text = left + symbol + _text(t.args[1], 4 if t.op == "or" else strength + (t.op != "and"))
    elif t.op == "neg":
        text, strength = "−" + _text(t.args[0], 6), 5
    elif t.op in ("var", "named", "num"):
        text, strength = t.name.replace("-", "−"), 5 if "-" in t.name else 6 if "/" in t.name else 7
    else:
        inside = ", ".join(map(str, t.args))
        text, strength = f"|{inside}|" if t.op == "abs" else f"{t.name or t.op}({inside})", 7
    return f"({text})" if strength < context else text


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "scale": operator.mul, "/": operator.truediv,
    "<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt,
    "neg": operator.neg, "named": lambda value: value,
}  # fmt: skip


def fold(t: Term, leaf: Callable[..., Any], operators: Mapping[str, Callable[..., Any]]) -> Any:
    """A term in another system. `leaf(term, *args)` reads numbers, variables and uninterpreted functions."""
    args = [fold(arg, leaf, operators) for arg in t.args]
    if t.op in ("var", "num", "apply"):
        return leaf(t, *args)
    return (operators.get(t.op) or _ARITHMETIC[t.op])(*args)


def z3_context() -> Any:
    """A context for one question: z3's global one is not thread safe, and its answers depend on earlier queries."""
    import z3

    context = z3.Context()
    z3.Z3_enable_concurrent_dec_ref(context.ref())  # the garbage collector may free a term in any thread
    return context


def in_z3(t: Term, context: Any) -> Any:
    import z3

    def leaf(t: Term, *args: Any) -> Any:
        if t.op == "apply":
            return z3.Function(t.name, *[z3.RealSort(context)] * (len(args) + 1))(*args)
        return z3.Real(t.name, context) if t.op == "var" else z3.RealVal(t.name, context)

    operators = {"and": z3.And, "or": z3.Or, "=>": z3.Implies, "=": operator.eq, "abs": z3.Abs}
    operators |= {"min": lambda a, b: z3.If(a <= b, a, b), "max": lambda a, b: z3.If(a <= b, b, a)}
    return fold(t, leaf, operators)


def to_sympy(q: Q) -> Any:
    import sympy

    return sympy.Rational(int(q.p), int(q.q))


def in_sympy(t: Term, values: Mapping[str, Q]) -> Any:
    """An inequality or its side, with the given variables replaced by their exact values."""
    import sympy

    def leaf(t: Term) -> Any:
        if t.op == "var" and t.name not in values:
            return sympy.Symbol(t.name, real=True)
        return to_sympy(values[t.name] if t.op == "var" else Q(t.name))

    return fold(t, leaf, {"min": sympy.Min, "max": sympy.Max, "abs": sympy.Abs})
