"""A lemma as an SMT-LIB 2.6 script, which is unsatisfiable exactly if the lemma holds."""

import textwrap
import unicodedata
from functools import partial

from ..kernel.lemma import Lemma
from ..kernel.numbers import Q
from ..kernel.terms import INFIX, Term, fold

# The theory of reals has none of these three.
_MACROS = {
    "abs": "(define-fun real.abs ((a Real)) Real (ite (< a 0.0) (- a) a))",
    "min": "(define-fun real.min ((a Real) (b Real)) Real (ite (<= a b) a b))",
    "max": "(define-fun real.max ((a Real) (b Real)) Real (ite (<= a b) b a))",
}
_SPELLING = {op: op for op in INFIX} | {"scale": "*", "neg": "-"} | {op: f"real.{op}" for op in _MACROS}


def comment(text: str) -> list[str]:
    """Lines of comment. Whatever could end a line becomes a space, so the text cannot become a command."""
    printable = "".join(c if c.isprintable() else " " for c in text)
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
    """Simple symbols for a lemma's names. The leading ? keeps them apart from every solver's own."""

    def __init__(self) -> None:
        self.symbols: dict[tuple[str, int], str] = {}

    def leaf(self, term: Term, *args: str) -> str:
        if term.op == "num":
            return _constant(Q(term.name))
        key = (term.name, len(args))
        if key not in self.symbols:
            symbol = "?" + "".join(map(_ascii, term.name))
            while symbol in self.symbols.values():
                symbol += "!"
            self.symbols[key] = symbol
        return _applied(self.symbols[key], *args)

    def text(self, term: Term) -> str:
        return str(fold(term, self.leaf, {op: partial(_applied, spelt) for op, spelt in _SPELLING.items()}))


def script(lemma: Lemma) -> str:
    names, body = _Symbols(), []
    for hypothesis in lemma.hypotheses:
        body += [*comment(str(hypothesis)), f"(assert {names.text(hypothesis)})"]
    body += [*comment(f"The goal, negated: {lemma.goal}"), f"(assert (not {names.text(lemma.goal)}))"]
    used = {part.op for claim in (*lemma.hypotheses, lemma.goal) for part in claim.parts()}
    lines = [
        *comment(f"Lemma {lemma.name}. {lemma.purpose}"),
        "(set-info :smt-lib-version 2.6)",
        f"(set-logic QF_{'UF' * ('apply' in used)}NRA)",
        "(set-info :status unsat)",
        *(
            f"(declare-fun {symbol} ({' '.join(['Real'] * arity)}) Real)"
            for (_, arity), symbol in names.symbols.items()
        ),
        *(macro for op, macro in _MACROS.items() if op in used),
        *body,
        "(check-sat)",
        "(exit)",
    ]
    return "\n".join(lines) + "\n"
