"""The variables of a function that was read from a file: their names and their domain."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from ...kernel.claims.claim import Axis, box_of
from ...kernel.errors import Invalid
from ...kernel.formula import NAME
from ...kernel.numbers import Side
from ..wording import listing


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
            raise Invalid(f"{what} does not bound {name} on both sides; give its range, as in `domain='{name}=0:1'`")
        else:
            axes.append(Axis(name, *side))
    box_of(tuple(axes))
    return tuple(axes)
