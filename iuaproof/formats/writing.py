"""What the readers share in writing formula text: names, exact numbers and domains."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from ..kernel import limits
from ..kernel.errors import Invalid
from ..kernel.formula import NAME
from ..kernel.numbers import Q, Side
from ..kernel.rule import Axis, box_of


def identifier(text: str) -> str:
    """A variable's name: each run of other characters becomes `_`, and a leading digit gets `_` before it."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFC", text))
    return name if re.fullmatch(NAME, name) else f"_{name}"


def identifiers(texts: Sequence[str]) -> list[str]:
    """Distinct names. One that needs no change is kept, and another that meets it gets more `_`."""
    names: dict[str, None] = {}
    written = set(texts)
    for text in texts:
        name = identifier(text)
        while name in names or (name != text and name in written):
            name += "_"
        names[name] = None
    return list(names)


def numeral(q: Q) -> str:
    """The exact value, as a decimal if it has a short one and otherwise as a fraction."""
    p, d = int(q.p), int(q.q)
    if 10**limits.DECIMAL_EXPONENT % d:
        return f"{p}/{d}"
    places = next(k for k in itertools.count() if 10**k % d == 0)
    digits = str(abs(p) * 10**places // d)
    if places and len(digits) > 40:
        return f"{p}/{d}"
    if places > len(digits) + 5:
        return f"{'-' * (p < 0)}{digits}e-{places}"
    digits = digits.zfill(places + 1)
    return "-" * (p < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(names: Iterable[str], most: int = 40) -> str:
    """Names for a message."""
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def completed(given: tuple[Axis, ...] | None, own: Mapping[str, Side | None], what: str) -> tuple[Axis, ...]:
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
