"""S-expressions, as VNN-LIB and FPCore write them."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from ..kernel import limits
from ..kernel.errors import Invalid

MAX_CHARACTERS = 16 * 2**20
MAX_NESTING = 2 * limits.NESTING

_TOKEN = re.compile(r'\s+|;[^\r\n]*|"(?:[^"\\]++|\\.)*+"|[^\s()\[\];"]+|.', re.DOTALL)
_NEWLINE = re.compile(r"\r\n?|\n")
_CLOSERS = {"(": ")", "[": "]"}


@dataclass(frozen=True, slots=True)
class Atom:
    """A symbol or a number as written, or with `quoted` the contents of a string."""

    text: str
    line: int
    quoted: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"' if self.quoted else self.text


@dataclass(frozen=True, slots=True)
class Group:
    """A list, in ( ) or with `square` in [ ]. `line` is where it opens."""

    items: tuple["SExpr", ...]
    line: int
    square: bool = False

    @property
    def head(self) -> str:
        """The first item if that is a symbol, and otherwise ""."""
        first = self.items[0] if self.items else None
        return first.text if isinstance(first, Atom) and not first.quoted else ""

    def __str__(self) -> str:
        inside = " ".join([str(item) for item in self.items])
        return f"[{inside}]" if self.square else f"({inside})"


SExpr: TypeAlias = Atom | Group


def read(text: str, what: str) -> list[SExpr]:
    """The expressions at the top level. `what` names the source in messages."""
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"{what} has more than {MAX_CHARACTERS:,} characters")
    items: list[SExpr] = []
    unclosed: list[tuple[str, int, list[SExpr]]] = []  # bracket, line, and the items around it
    line = 1
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in _CLOSERS:
            if len(unclosed) == MAX_NESTING:
                raise Invalid(f"{what}, line {line}: brackets are nested more than {MAX_NESTING} deep")
            unclosed.append((token, line, items))
            items = []
        elif token in (")", "]"):
            if not unclosed:
                raise Invalid(f"{what}, line {line}: {token!r} closes nothing")
            opener, start, outer = unclosed.pop()
            if token != _CLOSERS[opener]:
                raise Invalid(f"{what}, line {line}: {token!r} does not match the {opener!r} of line {start}")
            outer.append(Group(tuple(items), start, opener == "["))
            items = outer
        elif token == '"':
            raise Invalid(f"{what}, line {line}: a string is never closed")
        elif token[0] == '"':
            items.append(Atom(re.sub(r'\\(["\\])', r"\1", token[1:-1]), line, True))
            line += len(_NEWLINE.findall(token))
        elif token.isspace():
            line += len(_NEWLINE.findall(token))
        elif token[0] != ";":
            items.append(Atom(token, line))
    if unclosed:
        raise Invalid(f"{what}, line {unclosed[-1][1]}: {unclosed[-1][0]!r} is never closed")
    return items
