"""Paragraphs, labelled lines and tables in 80 columns."""

import itertools
import re
import textwrap
from collections.abc import Iterable

from .document import Table, as_text

WIDTH = 79


def paragraph(text: str, first: str = "", rest: str = "") -> str:
    """`first` and `rest` begin its lines. A formula breaks after an operator, a path not at all, nor `0.9 δ`."""
    room = max(WIDTH - max(len(first), len(rest)), 20)

    def broken(word: re.Match[str]) -> str:
        pieces = rf".{{1,{room}}}(?:$|(?<=[-+*,;])(?<!\d[eE][-+])(?!\*))|.+"
        return " ".join(re.findall(pieces, word[0])) if re.search("[(*^]", word[0]) else word[0]

    glued = re.sub(r"(?<=\d) δ", "\N{NO-BREAK SPACE}δ", re.sub(r"\S+", broken, text))
    filled = textwrap.fill(
        glued, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )
    return filled.replace("\N{NO-BREAK SPACE}δ", " δ")


def with_rows(head: str, rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join([head, *(paragraph(text, f"  {label:<12} ", " " * 15) for label, text in rows)])


def table_text(table: Table) -> str:
    """The widest columns are wrapped until the table fits; words are broken only if nothing else will do."""
    header, *body = ([as_text(cell) for cell in row] for row in (table.header, *table.rows))
    columns = list(zip(header, *body, strict=True))
    widths = [max(1, *map(len, column)) for column in columns]
    longest_words = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    while sum(widths) + 2 * len(widths) > WIDTH:
        widths[max(range(len(widths)), key=lambda i: (widths[i] > longest_words[i], widths[i]))] -= 1
    lines = [paragraph(table.title)]
    for row in [header, ["-" * width for width in widths], *body]:
        cells = [textwrap.wrap(cell, width, break_on_hyphens=False) for cell, width in zip(row, widths, strict=True)]
        for parts in itertools.zip_longest(*cells, fillvalue=""):
            lines.append("".join(f"  {part:<{width}}" for part, width in zip(parts, widths, strict=True)).rstrip())
    return "\n".join(lines)
