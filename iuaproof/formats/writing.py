"""What the readers share in writing formula text: names, exact numbers and definitions."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..kernel.errors import Invalid
from ..kernel.formula import NAME
from ..kernel.numbers import Q, Side
from ..kernel.rule import Axis, box_of

_INLINE = 200  # characters of a subexpression that is written out where it is used


def identifier(text: str) -> str:
    """A variable's name: each run of other characters becomes `_`, and a leading digit gets `_` before it."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFC", text))
    return name if re.fullmatch(NAME, name) else f"_{name}"


def identifiers(texts: Sequence[str]) -> list[str]:
    """Distinct names. One that needs no change is kept, and another that meets it gets more `_`."""
    names: list[str] = []
    for text in texts:
        name = identifier(text)
        while name in names or (name != text and name in texts):
            name += "_"
        names.append(name)
    return names


def numeral(q: Q) -> str:
    """The exact value, as a decimal if it has one and otherwise as a fraction."""
    p, d = int(q.p), int(q.q)
    if 10 ** d.bit_length() % d:
        return f"{p}/{d}"
    places = next(k for k in range(d.bit_length()) if 10**k % d == 0)
    digits = str(abs(p) * 10**places // d).zfill(places + 1)
    return "-" * (p < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def listing(names: Iterable[str], most: int = 40) -> str:
    """Names for a message."""
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def completed(given: tuple[Axis, ...] | None, own: dict[str, Side | None], what: str) -> tuple[Axis, ...]:
    """A file's domain with the user's sides in place of its own. A whole domain keeps the user's order."""
    sides = {axis.name: axis for axis in given or ()}
    for name in sides:
        if name not in own:
            raise Invalid(f"the domain names {name}, but the variables of {what} are {listing(own)}")
    if given and len(sides) == len(own):
        return given
    axes = []
    for name, side in own.items():
        if name in sides:
            axes.append(sides[name])
        elif side is None:
            raise Invalid(f"{what} does not bound {name} on both sides; give its range, as in --domain {name}=0:1")
        else:
            axes.append(Axis(name, *side))
    box_of(tuple(axes))
    return tuple(axes)


class Writer:
    """Collects definitions, under names that no variable has."""

    def __init__(self, variables: Iterable[str]) -> None:
        self.variables = frozenset(variables)
        self.taken = {*self.variables, "pi", "π", "e"}
        self.definitions: dict[str, str] = {}  # name by text
        self.pi = next((name for name in ("pi", "π") if name not in self.variables), "acos(-1)")

    def define(self, text: str, hint: str = "t") -> str:
        if text in self.taken:
            return text
        if text not in self.definitions:
            name = stem = identifier(hint)
            count = len(self.definitions)
            while name in self.taken:
                name, count = f"{stem}_{count}", count + 1
            self.taken.add(name)
            self.definitions[text] = name
        return self.definitions[text]

    def short(self, text: str) -> str:
        """The text or a name for it, so that repeating a subexpression cannot blow the formula up."""
        return text if len(text) <= _INLINE and text.count("(") <= 30 else self.define(text)

    def formula(self, outputs: Sequence[str]) -> str:
        """The outputs, after the definitions that they use."""
        needed, lines = set(re.findall(NAME, " ".join(outputs))), []
        for text, name in reversed(self.definitions.items()):
            if name in needed:
                needed.update(re.findall(NAME, text))
                lines.append(f"{name} = {_bare(text)}")
        return "; ".join([*reversed(lines), *map(_bare, outputs)])


def _bare(text: str) -> str:
    """Without the parentheses around the whole."""
    depth = 0
    for i, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return text[1:-1] if 0 < i == len(text) - 1 else text
    return text
