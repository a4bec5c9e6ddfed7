"""Tables and paragraphs for a terminal of 80 columns."""

import itertools
import textwrap

from .results import Table

WIDTH = 79
DOCUMENTS = (".html", ".md", ".tex", ".pdf")  # what `report` writes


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
