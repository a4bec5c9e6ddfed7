"""Terms and numbers as rows of tokens, which a writer can break across lines."""

import re
from collections.abc import Iterator, Mapping
from decimal import Context

from ..kernel.numbers import Q
from ..kernel.terms import INFIX, Term, fold
from .model import Math, Token

_OPEN, _CLOSE = Token("open", "("), Token("close", ")")
_LOGIC = ("=>", "or", "and")


def rounded(q: Q, digits: int = 6) -> str:
    """Of any size: a double would turn a tiny margin into 0."""
    value = Context(prec=digits).divide(int(q.p), int(q.q)).normalize()
    return format(value, "f" if -4 <= value.adjusted() < 7 else "e").replace("e+", "e")


def _number(q: Q, digits: int = 6) -> list[Token]:
    mantissa, _, exponent = rounded(abs(q), digits).partition("e")
    power = [Token("sign", "×"), Token("number", "10", above=exponent.replace("-", "−"))]
    return [Token("sign", "−")] * (q < 0) + [Token("number", mantissa)] + power * bool(exponent)


def _name(name: str) -> Token:
    base, _, below = re.sub(r"^([^\W\d_])(\d+)$", r"\1_\2", name).partition("_")
    return Token("name", base.rstrip("′"), below.replace("_", ","), base[len(base.rstrip("′")) :])


def _value(t: Term, values: Mapping[str, Q]) -> Q | None:
    """The value of a number, of a parameter, or of an abbreviation for parameters."""
    if t.op not in ("num", "var", "named") or not t.variables <= values.keys():
        return None
    if t.op == "named" and (not values or any(part.op in ("apply", "=", *_LOGIC) for part in t.parts())):
        return None
    found = fold(t, lambda x: values[x.name] if x.op == "var" else Q(x.name), {"min": min, "max": max, "abs": abs})
    return found if isinstance(found, Q) else None


def _tokens(t: Term, values: Mapping[str, Q], context: int = 0) -> list[Token]:
    """The brackets are those of `str(t)`, and a few more for the reader."""
    if (value := _value(t, values)) is not None:
        row = _number(value)
        strength = 5 if value < 0 else 6 if len(row) > 1 else 7
        if t.op == "num" and value.q != 1 and Q(t.name) != _decimal(value):  # a lemma's own constants stay exact
            row, strength = [*_number(Q(value.p), 40), Token("sign", "/"), *_number(Q(value.q), 40)], min(strength, 6)
    elif t.op in INFIX:
        symbol, strength = INFIX[t.op]
        first, second = t.args
        left, right = strength + (t.op == "=>"), strength + (t.op != "and")
        if t.op == "or":
            left, right = 4 if first.op == "and" else left, 4
        elif t.op == "+" and second.op in ("+", "-") and _tokens(second, values)[0].text != "−":
            right = strength
        middle = Token("sign" if strength == 6 else "binary" if strength in (2, 3, 5) else "relation", symbol.strip())
        row = [*_tokens(first, values, left), middle, *_tokens(second, values, right)]
    elif t.op == "neg":
        row, strength = [Token("sign", "−"), *_tokens(t.args[0], values, 6)], 5
    elif t.op in ("var", "named"):
        row, strength = [_name(t.name)], 7
    else:
        inside = [token for arg in t.args for token in (Token("comma", ","), *_tokens(arg, values))][1:]
        bars = [Token("open", "|"), *inside, Token("close", "|")]
        row, strength = bars if t.op == "abs" else [_name(t.name or t.op), _OPEN, *inside, _CLOSE], 7
    return [_OPEN, *row, _CLOSE] if strength < context else row


def _decimal(q: Q) -> Q:
    return Q(*Context(prec=6).divide(int(q.p), int(q.q)).as_integer_ratio())


def typeset(t: Term, values: Mapping[str, Q] | None = None) -> Math:
    """The term, with six digits of each of `values` in place of its name."""
    return Math(tuple(_tokens(t, values or {})))


def numeral(q: Q, digits: int = 6) -> Math:
    return Math(tuple(_number(q, digits)))


def conjuncts(t: Term) -> Iterator[Term]:
    if t.op == "and":
        for arg in t.args:
            yield from conjuncts(arg)
    else:
        yield t


def spelled(text: str) -> Math:
    """A formula of the prose, from tokens with spaces between them; `N^#` has a superscript."""

    def token(word: str) -> Token:
        if word in "([":
            return Token("open", word)
        if word in ")]":
            return Token("close", word)
        if word in "=≤≥<>⊆+−,":
            return Token("comma" if word == "," else "binary" if word in "+−" else "relation", word)
        base, _, above = word.partition("^")
        return _name(base)._replace(above=above) if above else _name(base)

    return Math(tuple(map(token, text.split())))
