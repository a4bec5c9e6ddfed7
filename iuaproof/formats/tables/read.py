"""Finds the header and the rows of a CSV file.

The rule: a line *may be data* if it has no word where most lines have numbers. The header stands above the first such
line, and every line below the header is a row, readable or not, except comments, rules, units and notes, none of which
hold data. All that is left out is listed in `Sheet.skipped`.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile

from ...kernel.errors import Invalid
from ..files import PathLike
from ..text import read_text
from .sheet import DASHES, UNIT, Row, Sheet, is_figure, is_missing, is_number, loosely, rejoined, without_unit

FILE_BYTES = 16 * 2**20
MAX_LINES = 1_000_000
_DELIMITERS = "\t;|, "  # in order of preference: a comma may be a decimal mark, and a space padding
_SAMPLE = 2000  # lines, and characters of each, that choose the delimiter
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//)")  # #N/A and #REF! are a spreadsheet's cells
_REMARK = re.compile(r'(?<=[0-9])[ \t]*#\s[^"#]*$')
_LONE_DIGIT = re.compile(r"(?<![\w^-])(?!1/[^\W\d])\d")  # as in `ca. 5`, but not in m2, s^-1 or 1/min


def read_csv(path: PathLike, max_lines: int = MAX_LINES, wanted: Collection[str] = ()) -> Sheet:
    """`wanted` are the names that the user asks for, which tell a header from a title or units beside it."""
    lines = list(io.StringIO(read_text(path, FILE_BYTES), newline=None))
    if len(lines) > max_lines:
        raise Invalid(f"{path} has more than the limit of {max_lines:,} lines")
    delimiter, written, inner = _records(path, lines)
    comments = [row for row in written if _COMMENT.match(row.cells[0])]
    rows = [row for row in written if not _COMMENT.match(row.cells[0]) and "".join(row.cells).strip(DASHES + "=: ")]
    shapes = Counter(tuple(j for j, cell in enumerate(row.cells) if is_number(cell)) for row in rows)
    numeric = max(shapes, key=lambda shape: shapes[shape] * len(shape) ** 2, default=())
    if not numeric:
        hint = "; lines that begin with # or // are comments" * bool(comments)
        raise Invalid(f"{path} has no rows of numbers{hint}")
    for line, start in inner.items():
        if delimiter in lines[line - 1] and _may_be_data(lines[line - 1].split(delimiter), numeric):
            raise Invalid(f"{path}, line {line}: this may be a row, but it is inside a quotation from line {start}")

    header, rows = _header_and_rows(path, rows, numeric, wanted)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    header = header or _header_in_comment([row for row in comments if row.line < rows[0].line], delimiter, width)
    names = rejoined(header.cells) if len(header.cells) > width else header.cells
    taken = {header.line, *(row.line for row in rows)}
    skipped = [row for row in written if row.line not in taken]
    skipped += [Row(line, (lines[line - 1],)) for line, start in inner.items() if start not in taken]
    return Sheet(str(path), *_rectangle(path, names, rows, len(names) or width), delimiter, tuple(sorted(skipped)))


def _records(path: PathLike, lines: list[str]) -> tuple[str, list[Row], dict[int, int]]:
    """The delimiter; the records that hold something; and, for each line inside a quoted cell, its record's line."""
    comments = {i: line.strip() for i, line in enumerate(lines, 1) if _COMMENT.match(line)}  # their quotes open nothing
    lines = ["" if i in comments else _REMARK.sub("", line).strip(" \n") for i, line in enumerate(lines, 1)]
    sample = [line[:_SAMPLE] for line in lines if line][:_SAMPLE]
    try:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _numbers_found(sample, delimiter))
        rows = _split([*lines, "end"], delimiter)
    except csv.Error as error:
        raise Invalid(f"{path} is not a CSV file: {error}") from error
    if rows[-1].line <= len(lines):
        raise Invalid(f"{path}, line {rows[-1].line}: a quotation mark is never closed")
    inner = {i: row.line for row, after in pairwise(rows) for i in range(row.line + 1, after.line) if lines[i - 1]}
    written = [row for row in rows[:-1] if row.cells] + [Row(i, (text,)) for i, text in comments.items()]
    return delimiter, sorted(written), inner


def _split(lines: list[str], delimiter: str) -> list[Row]:
    """The records, without the empty cells at their ends."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for record in reader:
        cells = [" ".join(cell.split()) for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        rows.append(Row(line, tuple(cells)))
        line = reader.line_num + 1
    return rows


def _numbers_found(lines: list[str], delimiter: str) -> int:
    """How well a delimiter fits. A space counts only where it leaves nothing but numbers."""
    rows = (row for row in _split(lines, delimiter) if len(row.cells) > 1 or lines[row.line - 1].endswith(delimiter))
    found = ([is_number(cell) and cell[-1] != "," for cell in row.cells] for row in rows)
    return sum(sum(row) for row in found if delimiter != " " or all(row))


def _under(cells: Sequence[str], numeric: Sequence[int]) -> list[str]:
    """What a line has in the columns of numbers."""
    return [cell for j in numeric[: len(cells)] if j < len(cells) and (cell := cells[j].strip())]


def _may_be_data(cells: Sequence[str], numeric: Sequence[int]) -> bool:
    values = _under(cells, numeric)
    return bool(values) and all(is_figure(cell) or is_missing(cell) for cell in values)


def _is_lone(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1


def _header_and_rows(
    path: PathLike, rows: list[Row], numeric: Sequence[int], wanted: Collection[str]
) -> tuple[Row | None, list[Row]]:
    """The header is the last row of words above the data, unless `wanted` or its own cells point to an earlier one."""
    asked = set(map(loosely, wanted))

    def has_digits(row: Row) -> bool:
        return all(_LONE_DIGIT.search(cell) or is_missing(cell) for cell in _under(row.cells, numeric))

    def rank(row: Row) -> tuple[int, bool, int]:
        found = asked & {loosely(spelling) for cell in row.cells if cell for spelling in (cell, without_unit(cell))}
        repeats = len(set(_under(row.cells, numeric))) == 1 < len(_under(row.cells, numeric))
        is_units = repeats or any(UNIT.fullmatch(cell) or cell in tuple(DASHES) for cell in row.cells)
        return len(found), not is_units and not has_digits(row), row.line

    one_column = all(_is_lone(row) for row in rows if any(map(is_number, row.cells)))
    wide = (row for row in rows if one_column or not _is_lone(row))  # one cell is a title or a note
    above = takewhile(lambda row: not _may_be_data(row.cells, numeric), wide)
    words = [row for row in above if _under(row.cells, numeric) and not any(map(_is_value, row.cells))]
    if header := max(words, key=rank, default=None):
        heading = {header.cells, *(row.cells for row in words if row.line > header.line and not has_digits(row))}
        rows = [row for row in rows if row.line > header.line and row.cells not in heading]
    kept = [i for i, row in enumerate(rows) if not _is_note(path, row, numeric)]
    if not kept:
        raise Invalid(f"{path} has no rows of numbers below its header")
    return header, rows[kept[0] : kept[-1] + 1]


def _is_value(cell: str) -> bool:
    """What cannot be a column's name, as `2θ` can."""
    return is_number(cell) or (is_figure(cell) and not any(map(str.isalpha, cell)))


def _is_note(path: PathLike, row: Row, numeric: Sequence[int]) -> bool:
    """Whether a line is one cell of words, and no row under any delimiter."""
    text = row.cells[-1]
    if not _is_lone(row) or is_number(text):
        return False
    for cells in map(text.split, _DELIMITERS):
        if len(cells) > max(1, numeric[-1]) and any(map(is_figure, cells)) and _may_be_data(cells, numeric):
            raise Invalid(
                f"{path}, line {row.line}: {text[:40]!r} is not separated as the other rows are; "
                "if it is a note, begin it with #"
            )
    return not is_figure(text) and not _may_be_data(row.cells, numeric)


def _header_in_comment(comments: list[Row], delimiter: str, width: int) -> Row:
    """The last comment with one short name for each column, or a header without names."""
    for line, cells in reversed(comments[-100:]):
        names = rejoined(_split([delimiter.join(cells).lstrip("#/ \t")[:10_000]], delimiter)[0].cells)
        if len(names) == width and not any(_is_value(n) or len(without_unit(n).split()) > 3 for n in names):
            return Row(line, names)
    return Row(0, ())


def _rectangle(
    path: PathLike, names: tuple[str, ...], rows: list[Row], width: int
) -> tuple[tuple[str, ...], tuple[Row, ...]]:
    """The names and the rows with `width` cells each, less the columns that are empty."""
    for row in rows:
        if len(row.cells) > width:
            others = "the header has" if names else "most rows have"
            raise Invalid(f"{path}, line {row.line}: the row has {len(row.cells)} cells, but {others} {width}")
    if width * len(rows) > FILE_BYTES:
        raise Invalid(f"{path} has more than {FILE_BYTES:,} cells")
    table = [(*cells, *[""] * (width - len(cells))) for cells in (names, *(row.cells for row in rows))]
    used = [j for j in range(width) if any(cells[j] for cells in table)]
    names, *body = (tuple(cells[j] for j in used) for cells in table)
    return names, tuple(map(Row, (row.line for row in rows), body))
