"""A lemma as an SMT-LIB 2.6 script, which is unsatisfiable exactly if the lemma holds."""

import textwrap
import unicodedata
from functools import partial

from ..kernel.lemma import Lemma
from ..kernel.numbers import Q
from ..kernel.terms import PROPOSITION, Term, fold
from ..proofs.text import INFIX, text

# The theory of reals has neither of these.
_MACROS = {
    "min": "(define-fun real.min ((a Real) (b Real)) Real (ite (<= a b) a b))",
    "max": "(define-fun real.max ((a Real) (b Real)) Real (ite (<= a b) b a))",
}
_SPELLING = {op: op for op in INFIX} | {op: f"real.{op}" for op in _MACROS}


def comment(words: str) -> list[str]:
    """Lines of comment. Whatever could end a line becomes a space, so the text cannot become a command."""
    printable = "".join(c if c.isprintable() else " " for c in words)
    return [f"; {line}" for line in textwrap.wrap(printable, 100)]


def _applied(operator: str, *args: str) -> str:
    return f"({operator} {' '.join(args)})" if args else operator


def _constant(q: Q) -> str:
    size = f"{abs(q.p)}.0" if q.q == 1 else f"(/ {abs(q.p)}.0 {q.q}.0)"
    return f"(- {size})" if q < 0 else size


def _ascii(character: str) -> str:
    if character.isascii() and (character.isalnum() or character in "_."):
        return character
    name = unicodedata.name(character, "").split()
    if name[:1] != ["GREEK"]:
        return "_"
    return name[-1].title() if character.isupper() else name[-1].lower()


class _Symbols:
    """A symbol for each variable, function and bound of a form. The leading ? keeps them apart from a solver's own."""

    def __init__(self) -> None:
        self.symbols: dict[Term | tuple[str, int], str] = {}
        self.declarations: list[str] = []

    def leaf(self, t: Term) -> str:
        if t.op == "literal":
            return _constant(Q(t.name))
        if t.op in ("true", "false"):
            return t.op
        args = [self.written(arg) for arg in t.args] if t.op == "apply" else []
        key = (t.name, len(args)) if t.op == "apply" else t
        if key not in self.symbols:
            meaning = t.name or text(t)
            is_bound = t.op in ("lo", "hi") and not t.args[0].is_variable
            symbol = f"?{t.op}{len(self.symbols)}" if is_bound else "?" + "".join(map(_ascii, meaning))
            while symbol in self.symbols.values():
                symbol += "!"
            self.symbols[key], sort = symbol, "Bool" if t.sort == PROPOSITION else "Real"
            self.declarations += comment(meaning) if is_bound else []
            self.declarations.append(f"(declare-fun {symbol} ({' '.join(['Real'] * len(args))}) {sort})")
        return _applied(self.symbols[key], *args)

    def written(self, t: Term) -> str:
        return str(fold(t, self.leaf, {op: partial(_applied, spelt) for op, spelt in _SPELLING.items()}))


def script(lemma: Lemma) -> str:
    """The very question that the kernel puts to z3."""
    (hypotheses, goal), names, body = lemma.query, _Symbols(), []
    for hypothesis in hypotheses:
        body += [*comment(text(hypothesis)), f"(assert {names.written(hypothesis)})"]
    body += [*comment(f"The goal, negated: {text(goal)}"), f"(assert (not {names.written(goal)}))"]
    used = {part.op for claim in (*hypotheses, goal) for part in claim.parts()}
    lines = [
        *comment(f"Lemma {lemma.name}. {lemma.purpose}"),
        "(set-info :smt-lib-version 2.6)",
        f"(set-logic QF_{'UF' * ('apply' in used)}NRA)",
        "(set-info :status unsat)",
        *names.declarations,
        *(macro for op, macro in _MACROS.items() if op in used),
        *body,
        "(check-sat)",
        "(exit)",
    ]
    return "\n".join(lines) + "\n"
