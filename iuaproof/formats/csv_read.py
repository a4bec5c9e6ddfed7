"""Reads a CSV file as people save it: a header and rows, among titles, comments and padding."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..kernel.errors import Invalid
from ..kernel.numbers import Q, number
from .files import PathLike
from .text import read_text
from .writing import identifier, listing

FILE_BYTES = 16 * 2**20
MAX_LINES = 1_000_000
_DELIMITERS = "\t;|, "  # in order of preference: a comma may be a decimal mark, and a space padding
_SAMPLE = 2000  # lines, and characters of each, that choose the delimiter
_MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--"])
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//)")  # #N/A and #REF! are a spreadsheet's cells
_REMARK = re.compile(r'(?<=[0-9])[ \t]*#\s[^"#]*$')
_UNIT = re.compile(r"\s*(\([^()]*\)|\[[^][]*\])$")


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’ \xa0\u202f\u2009][0-9]{{3}})+"
    return re.compile(rf"([-+−]?)(?=[{mark}]?[0-9])({whole})(?:[{mark}]([0-9]*))?(?:[eEdD]([-+−]?[0-9]+))?")


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}  # by decimal mark


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


_NO_HEADER = Row(0, ())


@dataclass(frozen=True)
class Sheet:
    """Every row has one stripped cell for each name. A column that the file does not name has the name ''."""

    path: str
    names: tuple[str, ...]
    rows: tuple[Row, ...]
    delimiter: str = ","
    skipped: tuple[Row, ...] = ()  # comments, rules and notes below the header, any of which may be meant as a row

    def title(self, column: int) -> str:
        """For messages."""
        return f"column {self.names[column][:60]!r}" if self.names[column] else f"column {column + 1}"

    def column(self, wanted: str | int) -> int:
        """The index of a column, given its name (in any case, with or without its unit) or its position from 1."""
        text = str(wanted).strip()
        for spell, names in (
            (str, self.names),
            (str.casefold, self.names),
            (_loosely, self.names),
            (_loosely, tuple(map(without_unit, self.names))),
        ):
            found = [i for i, name in enumerate(names) if spell(name) == spell(text) != ""]
            if len(found) == 1:
                return found[0]
            if found:
                places = " and ".join(str(i + 1) for i in found[:5])
                raise Invalid(f"{self.path}: {text!r} names columns {places}; give the column's position")
        if re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= len(self.names):
            return int(text) - 1
        named = f"its columns are {listing(self.names)}" if any(self.names) else "it has no header"
        raise Invalid(f"{self.path} has no column {text!r}: {named}; positions 1 to {len(self.names)} also do")

    def columns(self, wanted: str) -> list[int]:
        """The same for a comma-separated list. A comma inside brackets is part of a name."""
        if wanted in self.names:
            return [self.column(wanted)]
        return [self.column(name) for name in _rejoined(wanted.split(","))]

    def is_numeric(self, column: int) -> bool:
        """Whether most of the cells that are not missing are numbers."""
        cells = [row.cells[column] for row in self.rows if not is_missing(row.cells[column])]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def number(self, row: Row, column: int) -> Q:
        """The exact value of a cell. The file's other numbers say whether 1,234 has a decimal mark."""
        cell = row.cells[column]
        readings = _readings(cell)
        try:
            if not readings:
                raise Invalid(f"{cell[:40]!r} is not a number" if cell else "the cell is empty")
            if len(set(readings.values())) == 1:
                return number(readings.popitem()[1])
            if self._mark:
                return number(readings[self._mark])
            raise Invalid(
                f"{cell!r} may be {' or '.join(readings.values())}; "
                "write it without a thousands separator, or with a fourth decimal"
            )
        except Invalid as error:
            raise Invalid(f"{self.path}, line {row.line}, {self.title(column)}: {error}") from error

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark, if the file shows it."""
        cells = {cell for row in self.rows for cell in row.cells if "." in cell or "," in cell}
        readings = {cell: found for cell in cells if (found := _readings(cell))}
        marks = {mark for found in readings.values() if len(found) == 1 for mark in found}
        if not marks and self.delimiter != ";" and not any("," in cell for cell in readings):
            return "."
        return marks.pop() if len(marks) == 1 else None


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or says NA, NaN or the like."""
    return cell.casefold() in _MISSING


def is_number(cell: str) -> bool:
    return bool(_NUMERALS["."].fullmatch(cell) or _NUMERALS[","].fullmatch(cell))


def without_unit(name: str) -> str:
    """`Power [kW]` is `Power`."""
    return _UNIT.sub("", name[:1000]) or name


def _loosely(name: str) -> str:
    return identifier(name).replace("_", "").casefold()


def _readings(cell: str) -> dict[str, str]:
    """The cell as a plain decimal, for each decimal mark with which it is a number."""
    found = {}
    for mark, pattern in _NUMERALS.items():
        if match := pattern.fullmatch(cell):
            sign, whole, part, exponent = match.groups()
            text = sign.strip("+") + "".join(filter(str.isdigit, whole))
            found[mark] = (text + (f".{part}" if part else "") + (f"e{exponent}" if exponent else "")).replace("−", "-")
    return found


def read_csv(path: PathLike, max_lines: int = MAX_LINES) -> Sheet:
    lines = list(io.StringIO(read_text(path, FILE_BYTES), newline=None))
    if len(lines) > max_lines:
        raise Invalid(f"{path} has more than the limit of {max_lines:,} lines")
    comments = {i: line for i, line in enumerate(lines, 1) if _COMMENT.match(line)}
    lines = ["" if i in comments else _REMARK.sub("", line).strip(" \n") for i, line in enumerate(lines, 1)]
    try:
        sample = [line[:_SAMPLE] for line in lines if line][:_SAMPLE]
        delimiter = max(_DELIMITERS, key=lambda delimiter: _numbers_found(sample, delimiter))
        *rows, last = _split([*lines, "end"], delimiter)
    except csv.Error as error:
        raise Invalid(f"{path} is not a CSV file: {error}") from error
    if last.line <= len(lines):
        raise Invalid(f"{path}, line {last.line}: a quotation mark is never closed")
    written = sorted([*rows, *(Row(line, (text.strip(),)) for line, text in comments.items())])
    comments |= {row.line: delimiter.join(row.cells) for row in rows if _COMMENT.match(row.cells[0])}
    rows = [row for row in rows if row.line not in comments and "".join(row.cells).strip("-= ")]  # or a rule
    (top, names), rows = _header_and_body(rows, comments, delimiter)
    if not rows:
        raise Invalid(
            f"{path} has no rows of numbers" + "; lines that begin with # or // are comments" * bool(comments)
        )
    taken = {row.line for row in rows}
    skipped = tuple(row for row in written if row.line > top and row.line not in taken)
    width = len(names) or Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) > width:
            others = "the header has" if names else "most rows have"
            raise Invalid(f"{path}, line {row.line}: the row has {len(row.cells)} cells, but {others} {width}")
    if width * len(rows) > FILE_BYTES:
        raise Invalid(f"{path} has more than {FILE_BYTES:,} cells")
    table = [(*cells, *[""] * (width - len(cells))) for cells in (names, *(row.cells for row in rows))]
    used = [j for j in range(width) if any(cells[j] for cells in table)]
    names, *body = (tuple(cells[j] for j in used) for cells in table)
    return Sheet(str(path), names, tuple(map(Row, (row.line for row in rows), body)), delimiter, skipped)


def _split(lines: list[str], delimiter: str) -> list[Row]:
    """The rows that hold something, without the empty cells at their ends."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for record in reader:
        cells = [" ".join(cell.split()) for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, tuple(cells)))
        line = reader.line_num + 1
    return rows


def _numbers_found(lines: list[str], delimiter: str) -> int:
    """How well a delimiter fits. A space counts only where it leaves nothing but numbers."""
    rows = [[is_number(c) and c[-1] != "," for c in row.cells] for row in _split(lines, delimiter)]
    return sum(sum(row) for row in rows if len(row) > 1 and (delimiter != " " or all(row)))


def _header_and_body(rows: list[Row], comments: dict[int, str], delimiter: str) -> tuple[Row, list[Row]]:
    """Only rows above the header, and lone remarks at either end, are left out: a damaged row stays, to be named."""
    shapes = [frozenset(j for j, cell in enumerate(row.cells) if is_number(cell)) for row in rows]
    counts = Counter(shapes)
    usual = max(counts, key=lambda shape: counts[shape] * len(shape) ** 2, default=None)
    if not usual:
        return _NO_HEADER, []
    first = next(i for i, shape in enumerate(shapes) if shape >= usual)
    width = len(rows[shapes.index(usual)].cells)
    single = all(_filled(row) == 1 for row, shape in zip(rows, shapes, strict=True) if shape)
    texts = [i for i in range(first) if not shapes[i] and _may_be_header(rows[i], usual, single)]
    header, top = None, 0
    if texts:
        header = rows[texts[-1]].cells
        if texts[-1] - 1 in texts and any(_UNIT.fullmatch(cell) or cell == "-" for cell in header):  # a row of units
            header = rows[texts[-1] - 1].cells
        start = 1 + next(i for i in texts if rows[i].cells == rows[texts[-1]].cells)  # it may be repeated
        top, rows, shapes = rows[start - 1].line, rows[start:], shapes[start:]
    kept = [i for i, row in enumerate(rows) if shapes[i] or _filled(row) > 1 or (single and is_missing(row.cells[-1]))]
    body = [row for row in rows[kept[0] : kept[-1] + 1] if row.cells != header]
    if header:
        return Row(top, _rejoined(header) if len(header) > width else header), body
    for line in sorted((line for line in comments if line < body[0].line), reverse=True)[:100]:
        for row in _split([comments[line].lstrip("#/ \t")[:10_000].rstrip()], delimiter):
            names = _rejoined(row.cells)
            if len(names) == width and not any(is_number(n) or len(without_unit(n).split()) > 3 for n in names):
                return Row(line, names), body
    return _NO_HEADER, body


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _may_be_header(row: Row, numeric: frozenset[int], single: bool) -> bool:
    """One cell is a title unless the table has a `single` column, and a row whose numbers are all missing is data."""
    named = {j for j, cell in enumerate(row.cells) if not is_missing(cell)}
    return (single or _filled(row) > 1) and bool(named & numeric)


def _rejoined(cells: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Undoes a split inside brackets, as in `speed (rpm, input)`."""
    names: list[list[str]] = []
    depth = 0
    for cell in cells:
        if depth <= 0:
            names.append([])
        names[-1].append(cell.strip())
        depth = max(depth, 0) + sum(map(cell.count, "([")) - sum(map(cell.count, ")]"))
    return tuple(", ".join(parts) for parts in names)
