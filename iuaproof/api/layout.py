"""How results are laid out: tables and paragraphs in 80 columns, or a document."""

import itertools
import textwrap
from importlib.util import find_spec
from pathlib import PurePath

from ..formats.files import PathLike, ensure_writable
from ..kernel.errors import Invalid
from ..reporting.writers import FORMATS
from .results import Table

WIDTH = 79


def format_of(out: PathLike, *also: str) -> str:
    """The kind of document that a file's name asks for, or one of the suffixes `also`. Call it before long work."""
    suffix = PurePath(out).suffix.lower()
    name = suffix if suffix in also else FORMATS.get(suffix)
    if name is None:
        raise Invalid(f"cannot tell the format of {out}: -o takes {', '.join(('.html, .md, .tex, .pdf', *also))}")
    if name == "pdf" and find_spec("typst") is None:
        raise Invalid("PDF needs the typst package: pip install 'iuaproof[pdf]'")
    ensure_writable(out)
    return name


def table_text(table: Table) -> str:
    """The widest columns are wrapped until the table fits."""
    rows = [table.header, *table.rows]
    widths = [max(1, *map(len, column)) for column in zip(*rows, strict=True)]
    least = [
        max(1, *(len(word) for cell in column for word in cell.split() or [""])) for column in zip(*rows, strict=True)
    ]
    while sum(widths) + 2 * len(widths) > WIDTH:
        widths[max(range(len(widths)), key=lambda i: (widths[i] > least[i], widths[i]))] -= 1
    lines = [textwrap.fill(table.title, WIDTH)]
    for row in [table.header, tuple("-" * width for width in widths), *table.rows]:
        cells = [textwrap.wrap(cell, width, break_on_hyphens=False) for cell, width in zip(row, widths, strict=True)]
        for parts in itertools.zip_longest(*cells, fillvalue=""):
            lines.append("".join(f"  {part:<{width}}" for part, width in zip(parts, widths, strict=True)).rstrip())
    return "\n".join(lines)


def paragraph(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
