"""Terms and numbers as rows of symbols, which a writer can break across lines. `text` sets the brackets."""

import re
from collections.abc import Mapping
from typing import Literal

from ..formats.decimals import approximately, has_digits
from ..kernel.numbers import Q
from ..kernel.terms import EXACT, NUMBER, Term, value_of
from ..proofs.text import Shown, shown, text
from .document import Math, Symbol

# A word is a number or a name, with an optional superscript. The spaces around a sign tell a − b from −b.
_SYMBOL = re.compile(r"(?P<word>[\w.′]+)(?:\^(?P<above>−?\d+|#))?|(?P<binary> [+−∧∨] )|\S")
_BRACKETS: dict[str, Literal["open", "close", "comma"]] = {
    "(": "open",
    "[": "open",
    ")": "close",
    "]": "close",
    ",": "comma",
}


def _word(word: str, above: str) -> Symbol:
    """y0 and f_min have subscripts, and a prime is a superscript."""
    if word[0].isdigit():
        return Symbol("number", word, above=above)
    base, _, below = re.sub(r"^([^\W\d_])(\d+)$", r"\1_\2", word).partition("_")
    name = base.rstrip("′")
    return Symbol("name", name, below.replace("_", ","), above or base[len(name) :])


def spelled(formula: str) -> Math:
    """A formula as a term prints, or as in `N^#(B) ⊆ [l − δ, u + δ]`."""
    row: list[Symbol] = []
    for found in _SYMBOL.finditer(formula.replace("·10^", "×10^")):
        mark = found[0].strip()
        if found["word"]:
            row.append(_word(found["word"], found["above"] or ""))
        elif mark == "|":
            follows_operand = row and row[-1].kind in ("name", "number", "close")
            row.append(Symbol("close" if follows_operand else "open", mark))
        elif mark in _BRACKETS:
            row.append(Symbol(_BRACKETS[mark], mark))
        else:
            row.append(Symbol("binary" if found["binary"] else "relation" if mark in "=≤≥<>⊆⇒" else "sign", mark))
    return Math(tuple(row))


def _number(q: Q, digits: int) -> Shown:
    """So many digits of q."""
    mantissa, _, exponent = approximately(abs(q), digits).partition("e")
    size = Shown("name", name=mantissa)
    if exponent:
        size = Shown("*", (size, Shown("name", name=f"10^{int(exponent)}".replace("-", "−"))))
    return Shown("neg", (size,)) if q < 0 else size


def _has_value(t: Term, values: Mapping[str, Q]) -> bool:
    parts = t.parts()
    return all(x.op in (*EXACT, "named", "literal") or (x.op == NUMBER and x.name in values) for x in parts)


def _with_numbers(s: Shown, values: Mapping[str, Q]) -> Shown:
    if s.op == "literal":  # a lemma's own constants stay exact
        return _number(Q(s.name), 6) if has_digits(Q(s.name), 6) else s
    if s.source is not None and values and _has_value(s.source, values):
        return _number(value_of(s.source, values), 6)
    return s._replace(args=tuple(_with_numbers(arg, values) for arg in s.args))


def typeset(t: Term | Shown, values: Mapping[str, Q] | None = None) -> Math:
    """The term, with six digits of each of `values` in place of its name."""
    return spelled(text(_with_numbers(t if isinstance(t, Shown) else shown(t), values or {})))


def typeset_number(q: Q, digits: int = 6) -> Math:
    return spelled(text(_number(q, digits)))
