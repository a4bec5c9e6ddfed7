"""Expressions as their author wrote them: shared, open to substitution, and printed as a formula."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.elementary import ELEMENTARY
from ..kernel.errors import Invalid
from ..kernel.formula import parse
from ..kernel.function import Function
from ..kernel.numbers import Q
from .sexpr import Atom, SExpr, read
from .writing import identifier, numeral

MAX_STEPS = 200_000  # of writing one function out, with its calls and conditionals

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
# The text, its precedence, and the precedence that each argument needs to go without parentheses.
_INFIX = {
    "+": ("{} + {}", _SUM, (_SUM, _PRODUCT)),
    "-": ("{} - {}", _SUM, (_SUM, _PRODUCT)),
    "*": ("{}*{}", _PRODUCT, (_PRODUCT, _POWER)),
    "/": ("{}/{}", _PRODUCT, (_PRODUCT, _POWER)),
    "neg": ("-{}", _SIGNED, (_POWER,)),
    "pow": ("{}^{}", _POWER, (_ATOM, _ATOM)),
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


class Term(NamedTuple):
    op: str
    args: tuple[int, ...] = ()
    text: str = ""  # of a number or a variable


class Expressions:
    """A term is named by its position, and comes after its arguments. Nothing is simplified."""

    def __init__(self, variables: Sequence[str]) -> None:
        self.variables = tuple(variables)
        self.terms: list[Term] = []
        self.hints: dict[int, str] = {}  # the author's names for terms
        self._known: dict[Term, int] = {}
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise Invalid(f"the function takes more than {MAX_STEPS:,} steps to write out")

    def _add(self, term: Term) -> int:
        if term not in self._known:
            self._known[term] = len(self.terms)
            self.terms.append(term)
        return self._known[term]

    def variable(self, name: str) -> int:
        return self._add(Term("variable", (), name))

    def number(self, value: Q | int) -> int:
        return self._add(Term("number", (), numeral(Q(value))))

    def apply(self, op: str, *args: int) -> int:
        if op in _DERIVED:
            return self.expand(_DERIVED[op], *args)
        self.spend(1)
        return self._add(Term(op, args))

    def expand(self, template: str, *args: int) -> int:
        """One of our own S-expressions, with a, b and c standing for the arguments."""

        def walk(node: SExpr) -> int:
            if isinstance(node, Atom):
                return args["abc".index(node.text)] if node.text.isalpha() else self._add(Term("number", (), node.text))
            return self.apply(node.head, *map(walk, node.items[1:]))

        return walk(read(template, "a template")[0])

    def is_numeric(self, term: int) -> bool:
        return self.terms[term].op in _NUMERIC

    def _below(self, roots: Sequence[int]) -> list[int]:
        """The terms that the roots depend on, each after its arguments."""
        seen, stack = set(roots), list(roots)
        while stack:
            new = set(self.terms[stack.pop()].args) - seen
            seen |= new
            stack += new
        return sorted(seen)

    def substitute(self, root: int, old: int, new: int) -> int:
        changed, below = {old: new}, self._below([root])
        self.spend(len(below))
        for i in below:
            op, args, _ = self.terms[i]
            if i != old and any(j in changed for j in args):
                changed[i] = self.apply(op, *(changed.get(j, j) for j in args))
        return changed.get(root, root)

    def function(self, *roots: int) -> Function:
        self.spend(50 + len(self.variables) + 5 * len(self._below(roots)))
        return parse(self.formula(roots), self.variables)

    def formula(self, outputs: Sequence[int]) -> str:
        """A term gets a definition if its author named it, or if it is long and repeated, or deeply nested."""
        below, taken = self._below(outputs), {*self.variables, "pi", "π", "e"}
        uses = Counter([*outputs, *(j for i in below for j in self.terms[i].args)])
        written: dict[int, tuple[str, int]] = {}
        depth: dict[int, int] = {}
        lines: list[str] = []
        for i in below:
            term = self.terms[i]
            text, precedence = self._write(term, [written[j] for j in term.args])
            depth[i] = max((depth[j] for j in term.args), default=0) + (term.op not in "+-")
            if term.args and (i in self.hints or len(text) > (30 if uses[i] > 1 else 2000) or depth[i] > 30):
                name = stem = identifier(self.hints.get(i, "t"))
                count = len(lines)
                while name in taken:
                    name, count = f"{stem}_{count}", count + 1
                taken.add(name)
                lines.append(f"{name} = {text}")
                text, precedence, depth[i] = name, _ATOM, 0
            written[i] = text, precedence
        return "; ".join([*lines, *(written[i][0] for i in outputs)])

    def _write(self, term: Term, args: list[tuple[str, int]]) -> tuple[str, int]:
        if term.op == "pi":  # a variable may have the constant's name
            return next((name for name in ("pi", "π") if name not in self.variables), "acos(-1)"), _ATOM
        if term.text:
            return term.text, _PRODUCT if "/" in term.text else _SIGNED if term.text[0] == "-" else _ATOM
        if term.op not in _INFIX:
            return f"{term.op}({', '.join(text for text, _ in args)})", _ATOM
        form, precedence, needs = _INFIX[term.op]
        parts = (text if has >= need else f"({text})" for (text, has), need in zip(args, needs, strict=True))
        return form.format(*parts), precedence
