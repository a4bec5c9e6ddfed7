"""Terms and lemmas as a reader sees them: every predicate written out as inequalities."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..kernel.lemma import Lemma
from ..kernel.numbers import Q
from ..kernel.terms import ARITHMETIC, FORM, Term, make, term

# Symbol and binding strength of each infix operator.
INFIX = {
    "=>": ("⇒", 1), "or": ("∨", 2), "and": ("∧", 3),
    "<=": ("≤", 4), "<": ("<", 4), ">=": ("≥", 4), ">": (">", 4), "=": ("=", 4),
    "+": ("+", 5), "-": ("−", 5), "*": ("·", 6), "/": ("/", 6),
}  # fmt: skip
_ZERO, _MINUS_ONE = term(0), term(-1)


class Shown(NamedTuple):
    """A term as it is written: `op` is infix, or "neg", "abs", "name", "literal" or "call"."""

    op: str
    args: tuple["Shown", ...] = ()
    name: str = ""
    source: Term | None = None  # of a name, so that a number can stand in its place


_NOTHING = Shown("literal", name="0")


def _is(s: Shown, truth: str) -> bool:
    return s.source is not None and s.source.op == truth


def _tidied(op: str, a: Shown, b: Shown) -> Shown:
    """a op b, without what a predicate leaves behind at constant arguments, such as − 0·θ or `true ⇒`."""
    if op in ("+", "-") and a.op == b.op == "literal":
        return Shown("literal", name=str(ARITHMETIC[op](Q(a.name), Q(b.name))))
    if op == "*" and _NOTHING in (a, b):
        return _NOTHING
    if (op in ("and", "=>") and _is(a, "true")) or (op == "+" and a == _NOTHING):
        return b
    if (op == "and" and _is(b, "true")) or (op in ("+", "-") and b == _NOTHING):
        return a
    if op == "=>" and _is(a, "false"):
        return shown(make("true"))
    if op == "/" and a.op == "neg":
        return Shown("neg", (Shown("/", (a.args[0], b)),))
    return _sum(a, b) if op == "+" else Shown(op, (a, b))


def _sum(a: Shown, b: Shown) -> Shown:
    if b.op == "neg":
        return Shown("-", (a, b.args[0]))
    if b.op == "literal" and b.name.startswith("-"):
        return Shown("-", (a, b._replace(name=b.name[1:])))
    return Shown("-", (b, a.args[0])) if a.op == "neg" else Shown("+", (a, b))


def _end(t: Term) -> Shown:
    form = shown(t.args[0])
    if form.op != "name":
        return Shown("call", (form,), t.op)
    return Shown("name", name={"lo": "l", "hi": "u"}[t.op] if form.name == "f" else f"{form.name}_{t.op}")


def _of_form(t: Term) -> Shown:
    match t.op, t.args:
        case "zero", []:
            return Shown("literal", name="0")
        case "shift" | "add", [a, b]:
            return shown(b) if a.op == "zero" else _sum(shown(a), shown(b))
        case "scale", [a, c]:
            return Shown("neg", (shown(a),)) if c == _MINUS_ONE else Shown("*", (shown(c), shown(a)))
    return Shown("call", tuple(map(shown, t.args[t.op == "gadget" :])), t.name or t.op)


def shown(t: Term) -> Shown:
    """The kernel has few operators; this undoes that, so that 0 − x reads −x and max(x, −x) reads |x|."""
    if t.op == "holds":
        return shown(t.unfolded(keep_names=True))
    if t.is_variable or t.op in ("named", "true", "false") or (t.op == "apply" and not t.args):
        return Shown("name", name=t.name or t.op, source=t)
    if t.sort == FORM:
        return _of_form(t)
    if t.op in ("lo", "hi"):
        return _end(t)
    if t.op == "-" and t.args[0] == _ZERO:
        return Shown("neg", (shown(t.args[1]),))
    if t.op == "max" and t.args[1] == make("-", 0, t.args[0]):
        return Shown("abs", (shown(t.args[0]),))
    args = tuple(map(shown, t.args))
    if t.op in INFIX:
        return _tidied(t.op, *args)
    return Shown("literal", name=t.name) if t.op == "literal" else Shown("call", args, t.name or t.op)


def needs(s: Shown) -> tuple[int, int]:
    """The binding strength that each side of an infix operator needs to go without brackets."""
    strength, (first, second) = INFIX[s.op][1], s.args
    if s.op == "or":  # a conjunction is bracketed, for the reader
        return 4 if first.op == "and" else strength, 4
    associates = s.op == "and" or (s.op == "+" and second.op in ("+", "-"))
    return strength + (s.op == "=>"), strength + (not associates)


def _text(s: Shown, context: int = 0) -> str:
    if s.op in INFIX:
        symbol, strength = INFIX[s.op]
        written = (symbol if strength == 6 else f" {symbol} ").join(map(_text, s.args, needs(s)))
    elif s.op == "neg":
        written, strength = "−" + _text(s.args[0], 6), 5
    elif s.op in ("name", "literal"):
        written, strength = s.name.replace("-", "−"), 5 if "-" in s.name else 6 if "/" in s.name else 7
    else:
        inside = ", ".join(map(_text, s.args))
        written, strength = f"|{inside}|" if s.op == "abs" else f"{s.name}({inside})", 7
    return f"({written})" if strength < context else written


def text(t: Term | Shown) -> str:
    return _text(t if isinstance(t, Shown) else shown(t))


def conjuncts(s: Shown) -> Iterator[Shown]:
    if s.op == "and":
        for arg in s.args:
            yield from conjuncts(arg)
    else:
        yield s


def definitions(lemma: Lemma) -> list[Shown]:
    """name = meaning, for the lemma's abbreviations and the gadget that it opens, each after those that it reads."""

    def defined(terms: Iterable[Term]) -> Iterator[Term]:
        for t in terms:
            is_closed = t.op == "gadget" and t.name != lemma.opens
            yield from defined(t.args[is_closed:])
            if t.op in ("named", "gadget") and not is_closed:
                yield t

    stated = [*(c.inequality for c in lemma.requires), *lemma.assumes, *lemma.given, lemma.shows]
    found = dict.fromkeys(defined(t.unfolded(keep_names=True) for t in stated))
    return [Shown("=", (shown(t), shown(t.args[0]))) for t in found]
