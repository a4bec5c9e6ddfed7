"""Numbers, names and the terms of lemmas, as Rocq reads them."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ...kernel.numbers import Q
from ...kernel.terms import NUMBER, PROPOSITION, Term

_CONSTRUCTORS = {
    "+": "Plus", "-": "Minus", "*": "Times", "/": "Over", "min": "Min", "max": "Max",
    "zero": "Zero", "add": "Add", "shift": "Shift", "scale": "Scale",
    "true": "Yes", "false": "No", "and": "Both", "or": "Either",
}  # fmt: skip
_INFIX = {"and": "/\\", "or": "\\/", "=>": "->"} | {op: op for op in ("+", "-", "*", "/", "<=", "<", ">=", ">", "=")}
_PREFIX = {"min": "Rmin", "max": "Rmax", "true": "True", "false": "False", "lo": "low B", "hi": "high B"}
_TESTS = {"<=": "at_most {0} {1}", "<": "less {0} {1}", ">=": "at_most {1} {0}", ">": "less {1} {0}"}
_TESTS["="] = "equal {0} {1}"


def identifier(name: str) -> str:
    """For a name of ours, such as x′ or 4.8(2)."""
    return re.sub(r"[^\w']+", "_", name.replace("′", "'")).strip("_")


def comment(text: str) -> str:
    """Any text stays text: Rocq reads nested comments and strings even inside a comment."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    inert = printable.replace("(*", "( *").replace("*)", "* )").replace('"', "'")
    return textwrap.fill(f"(** {inert} *)", 120, subsequent_indent="    ", break_long_words=False)


def call(function: str, *args: object) -> str:
    return f"({function} {' '.join(map(str, args))})" if args else function


def listed(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


def rational(q: Q) -> str:
    """Of type Q, in any scope."""
    return f"({q.p} # {q.q})"


def real(q: Q) -> str:
    """Of type R."""
    return str(q) if q.q == 1 and q >= 0 else f"({q})"


def literal(q: Q) -> str:
    """Of type `number`."""
    return f"(Lit {rational(q)})"


def plain(t: Term) -> Term:
    """Without the names and gadgets that are only for a reader and for z3."""
    if t.op in ("named", "gadget"):
        return plain(t.args[0])
    return Term(t.op, tuple(map(plain, t.args)), t.name, t.predicate)


def binders(variables: Iterable[Term], number: str = NUMBER) -> str:
    """The sorts of terms have the names of their types."""
    return " ".join(f"({identifier(x.name)} : {number if x.sort == NUMBER else x.sort})" for x in variables)


@dataclass(frozen=True)
class Printer:
    """Of plain terms. `names` has the text of some terms, and any other variable stands for itself."""

    names: Mapping[Term, str] = field(default_factory=dict)
    exact: bool = True  # whether a variable is a `number`, and not yet a real one

    def data(self, t: Term) -> str:
        """As a `number`, a `form` or a `proposition`."""
        if t in self.names or t.is_variable:
            return self.names.get(t) or identifier(t.name)
        if t.op == "literal":
            return literal(Q(t.name))
        if t.op in ("<=", ">="):
            bound, number = t.args
            return call("From" if t.op == ">=" else "Upto", self.data(bound.args[0]), self.data(number))
        return call(_CONSTRUCTORS[t.op], *map(self.data, t.args))

    def value(self, t: Term) -> str:
        """What it stands for on the box B: a real number, or a statement."""
        if t.is_variable and t.sort == NUMBER:
            return call("real", self.data(t)) if self.exact else self.data(t)
        if t.is_variable and t.sort == PROPOSITION:
            return call("truth B", self.data(t))
        if t.op == "literal":
            return real(Q(t.name))
        if t.op in _INFIX:
            return f"({f' {_INFIX[t.op]} '.join(map(self.value, t.args))})"
        each = self.data if t.op in ("lo", "hi") else self.value
        return call(t.name if t.op == "apply" else _PREFIX[t.op], *map(each, t.args))

    def test(self, comparison: Term) -> str:
        """As a `bool`."""
        return _TESTS[comparison.op].format(*map(self.data, comparison.args))
