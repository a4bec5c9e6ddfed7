"""Expressions as their author wrote them: shared, open to substitution, and printed as a formula."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ...kernel.elementary import ELEMENTARY
from ...kernel.errors import Invalid
from ...kernel.formula import parse
from ...kernel.function import Function
from ...kernel.numbers import Q
from ..decimals import FORMULA_DIGITS, numeral
from ..sexpr import Atom, SExpr, read
from .names import identifier
from .printer import ATOM, POWER, PRODUCT, SIGNED, SUM, Text, below, pi, written

MAX_STEPS = 200_000  # of writing one function out, with its calls and conditionals


# The text, its precedence, and the precedence that each argument needs to go without parentheses.
_INFIX = {
    "+": ("{} + {}", SUM, (SUM, PRODUCT)),
    "-": ("{} - {}", SUM, (SUM, PRODUCT)),
    "*": ("{}*{}", PRODUCT, (PRODUCT, POWER)),
    "/": ("{}/{}", PRODUCT, (PRODUCT, POWER)),
    "neg": ("-{}", SIGNED, (POWER,)),
    "pow": ("{}^{}", POWER, (ATOM, ATOM)),
}
# Functions that formulas lack, in the arguments a, b and c.
_DERIVED = {
    "fma": "(+ (* a b) c)",
    "exp2": "(pow 2 a)",
    "expm1": "(- (exp a) 1)",
    "log10": "(/ (log a) (log 10))",
    "log2": "(/ (log a) (log 2))",
    "log1p": "(log (+ 1 a))",
    "cbrt": "(- (pow (relu a) 1/3) (pow (relu (neg a)) 1/3))",
    "hypot": "(sqrt (+ (pow a 2) (pow b 2)))",
    "asinh": "(log (+ a (sqrt (+ (pow a 2) 1))))",
    "acosh": "(log (+ a (sqrt (- (pow a 2) 1))))",
    "atanh": "(/ (- (log (+ 1 a)) (log (- 1 a))) 2)",
    "erfc": "(- 1 (erf a))",
    "fdim": "(relu (- a b))",
    "sec": "(/ 1 (cos a))",
    "csc": "(/ 1 (sin a))",
    "cot": "(/ (cos a) (sin a))",
    "sech": "(/ 1 (cosh a))",
    "csch": "(/ 1 (sinh a))",
    "coth": "(/ 1 (tanh a))",
}
_NUMERIC = {"number", "variable", "pi", "min", "max", *_INFIX, *ELEMENTARY}


class Expression(NamedTuple):
    op: str
    args: tuple[int, ...] = ()
    text: str = ""  # of a number or a variable


class Expressions:
    """A term is named by its position, and comes after its arguments. Nothing is simplified."""

    def __init__(self, variables: Sequence[str]) -> None:
        self.variables = tuple(variables)
        self.terms: list[Expression] = []
        self.hints: dict[int, str] = {}  # the author's names for terms
        self._known: dict[Expression, int] = {}
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise Invalid(f"the function takes more than {MAX_STEPS:,} steps to write out")

    def _add(self, term: Expression) -> int:
        if term not in self._known:
            self._known[term] = len(self.terms)
            self.terms.append(term)
        return self._known[term]

    def variable(self, name: str) -> int:
        return self._add(Expression("variable", (), name))

    def number(self, value: Q | int) -> int:
        return self._add(Expression("number", (), numeral(Q(value), FORMULA_DIGITS)))

    def apply(self, op: str, *args: int) -> int:
        if op in _DERIVED:
            return self.expand(_DERIVED[op], *args)
        self.spend(1)
        return self._add(Expression(op, args))

    def expand(self, template: str, *args: int) -> int:
        """One of our own S-expressions, with a, b and c standing for the arguments."""

        def walk(node: SExpr) -> int:
            if isinstance(node, Atom):
                return (
                    args["abc".index(node.text)]
                    if node.text.isalpha()
                    else self._add(Expression("number", (), node.text))
                )
            return self.apply(node.head, *map(walk, node.items[1:]))

        return walk(read(template, "a template")[0])

    def is_numeric(self, term: int) -> bool:
        return self.terms[term].op in _NUMERIC

    def substitute(self, root: int, old: int, new: int) -> int:
        changed, order = {old: new}, below(self.terms, [root])
        self.spend(len(order))
        for i in order:
            op, args, _ = self.terms[i]
            if i != old and any(j in changed for j in args):
                changed[i] = self.apply(op, *(changed.get(j, j) for j in args))
        return changed.get(root, root)

    def function(self, *roots: int) -> Function:
        self.spend(50 + len(self.variables) + 5 * len(below(self.terms, roots)))
        return parse(self.formula(roots), self.variables)

    def formula(self, outputs: Sequence[int]) -> str:
        """A term gets a definition if its author named it, or if it is long and repeated, or deeply nested."""
        taken = {*self.variables, "pi", "π", "e"}
        defined: list[str] = []

        def name(i: int, text: Text, repeated: bool) -> str | None:
            unwieldy = len(text.text) > (30 if repeated else 2000) or text.depth > 30
            if not self.terms[i].args or not (i in self.hints or unwieldy):
                return None
            stem = identifier(self.hints.get(i, "t"))
            candidates = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(len(defined))))
            defined.append(next(each for each in candidates if each not in taken))
            taken.add(defined[-1])
            return defined[-1]

        return written(self.terms, outputs, self._spell, name)

    def _spell(self, i: int, args: list[Text]) -> Text:
        op, _, text = self.terms[i]
        if op == "pi":
            return pi(self.variables)
        if text:
            return Text(text, PRODUCT if "/" in text else SIGNED if text[0] == "-" else ATOM, 1)
        depth = max(arg.depth for arg in args) + (op not in "+-")
        if op not in _INFIX:
            return Text(f"{op}({', '.join(arg.text for arg in args)})", ATOM, depth)
        form, strength, needs = _INFIX[op]
        return Text(form.format(*map(Text.at, args, needs)), strength, depth)
