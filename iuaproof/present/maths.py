"""Terms and numbers as rows of symbols, which a writer can break across lines. `str(term)` sets the brackets."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from ..formats.decimals import approximately, has_digits
from ..kernel.numbers import Q
from ..kernel.terms import Term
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


def spelled(text: str) -> Math:
    """A formula as a term prints, or as in `N^#(B) ⊆ [l − δ, u + δ]`."""
    row: list[Symbol] = []
    for found in _SYMBOL.finditer(text.replace("·10^", "×10^")):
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


def _number(q: Q, digits: int) -> Term:
    """A term that prints as so many digits of q."""
    mantissa, _, exponent = approximately(abs(q), digits).partition("e")
    size = Term("var", name=mantissa)
    if exponent:
        size *= Term("var", name=f"10^{int(exponent)}".replace("-", "−"))
    return -size if q < 0 else size


def _with_numbers(t: Term, values: Mapping[str, Q]) -> Term:
    if t.op == "num":  # a lemma's own constants stay exact
        return _number(Q(t.name), 6) if has_digits(Q(t.name), 6) else t
    if t.op == "+" and t.args[1].op in ("+", "-"):  # a + (b − c) reads better as a + b − c
        first, second = t.args
        return _with_numbers(Term(second.op, (first + second.args[0], second.args[1])), values)
    is_arithmetic = not any(part.op in ("apply", "=", "=>", "or", "and") for part in t.parts())
    if t.op in ("var", "named") and values and is_arithmetic and t.variables <= values.keys():
        return _number(t.value(values), 6)
    return Term(t.op, tuple(_with_numbers(arg, values) for arg in t.args), t.name)


def typeset(t: Term, values: Mapping[str, Q] | None = None) -> Math:
    """The term, with six digits of each of `values` in place of its name."""
    return spelled(str(_with_numbers(t, values or {})))


def typeset_number(q: Q, digits: int = 6) -> Math:
    return spelled(str(_number(q, digits)))


def conjuncts(t: Term) -> Iterator[Term]:
    if t.op == "and":
        for arg in t.args:
            yield from conjuncts(arg)
    else:
        yield t
