"""Reads a CSV lookup table as the formula of its multilinear interpolant."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...kernel.claims.claim import Axis
from ...kernel.errors import Invalid
from ...kernel.numbers import Q
from ..decimals import FORMULA_DIGITS, numeral
from ..files import PathLike
from ..formulas.names import completed, identifier, identifiers
from ..wording import counted, listing
from .read import read_csv
from .sheet import Row, Sheet, is_missing, is_number, split_names, without_unit

MAX_INPUTS = 3
MAX_LINES = 120_000  # with room for an empty line after each row
MAX_VALUES = 50_000  # rows times outputs

_exactly = partial(numeral, digits=FORMULA_DIGITS)


def table_function(
    path: PathLike, domain: tuple[Axis, ...] | None, inputs: str | None, output: str | None
) -> tuple[str, tuple[Axis, ...], tuple[int, ...]]:
    """The formula, its domain, and the lines that were left out."""
    wanted = [*split_names(inputs or ""), *split_names(output or ""), *(axis.name for axis in domain or ())]
    sheet = _as_rows(read_csv(path, MAX_LINES, wanted))
    keys, values = _roles(sheet, inputs, output)
    if len(sheet.rows) * len(values) > MAX_VALUES:
        raise Invalid(f"{path} has more than the limit of {MAX_VALUES:,} values")
    names = _variables(sheet, keys)
    hint = "" if inputs else f". The inputs were taken to be {', '.join(names)}; `inputs` chooses others"
    knots, grid = _grid(sheet, keys, values, names, hint)
    sides = {name: (axis[0], axis[-1]) for name, axis in zip(names, knots, strict=True)}
    axes = completed(domain, sides, str(path))
    for axis in axes:
        lo, hi = sides[axis.name]
        if axis.lo < lo or axis.hi > hi:
            raise Invalid(
                f"{axis.name}={numeral(axis.lo)}:{numeral(axis.hi)} leaves the table, "
                f"which covers {axis.name}={numeral(lo)}:{numeral(hi)}"
            )
    # The longest axis goes inside `table`, which keeps the operations few. Neither `inputs` nor `domain` sways it.
    order = sorted(range(len(keys)), key=lambda j: (len(knots[j]), keys[j]))
    ordered = [(names[j], [_exactly(knot) for knot in knots[j]]) for j in order]
    formula = "; ".join(_interpolant(ordered, table.transpose(order)) for table in grid)
    return formula, axes, tuple(row.line for row in sheet.skipped)


def _as_rows(sheet: Sheet) -> Sheet:
    """A matrix, whose corner reads `rows\\columns`, as one row per point. Any other sheet is that already."""
    top, *rest = sheet.rows
    if len(top.cells) < 3 or not all(map(is_number, top.cells[1:])) or is_number(top.cells[0]):
        return sheet
    corner = [part.strip() for part in top.cells[0].split("\\")]
    if len(corner) == 2 and all(corner) and rest:
        rows = (
            Row(row.line, (row.cells[0], *cells))
            for row in rest
            for cells in zip(top.cells[1:], row.cells[1:], strict=True)
        )
        return Sheet(sheet.path, (*corner, "value"), tuple(rows), sheet.delimiter, sheet.skipped)
    if not any(sheet.names) and sheet.is_numeric(0):
        raise Invalid(
            f"{sheet.path}, line {top.line}: the first cell is not a number. If the table is a matrix, "
            "name its two inputs in that corner, as in speed\\torque"
        )
    return sheet


def _roles(sheet: Sheet, inputs: str | None, output: str | None) -> tuple[list[int], list[int]]:
    """The input and output columns: as asked, or as the header marks them, or the last against the others."""

    def marked(role: str) -> list[int]:
        return [j for j, name in enumerate(sheet.names) if re.search(rf"[(,] ?{role} ?[,)]", name, re.IGNORECASE)]

    keys = [] if inputs is None else sheet.columns(inputs)
    values = [] if output is None else sheet.columns(output)
    keys = keys or [j for j in marked("input") if j not in values]
    values = values or [j for j in marked("output") if j not in keys]
    is_index = not sheet.names[0] and all(sheet.names[1:]) and len(sheet.names) > 2  # as pandas and R write one
    rest = [j for j in range(is_index, len(sheet.names)) if j not in keys + values and not _is_text(sheet, j)]
    if not values and (len(rest) == 1 or not keys):
        rest, values = rest[:-1], rest[-1:]
    if not keys and len(rest) <= MAX_INPUTS:
        keys = rest
    if not keys or not values:
        columns = listing(sheet.names) if any(sheet.names) else f"1 to {len(sheet.names)}"
        raise Invalid(f"{sheet.path}: choose among its columns with `inputs` and `output`: {columns}")
    if len(keys) > MAX_INPUTS:
        raise Invalid(f"a table has from 1 to {MAX_INPUTS} inputs, not {len(keys)}")
    for column, count in Counter(keys + values).items():
        if count > 1:
            raise Invalid(f"{sheet.path}: {sheet.title(column)} is chosen twice")
    return keys, values


def _is_text(sheet: Sheet, column: int) -> bool:
    """Words and no digits. A column of damaged numbers must not be passed over in silence."""
    cells = {row.cells[column] for row in sheet.rows}
    return not all(map(is_missing, cells)) and not any(map(str.isdigit, "".join(cells)))


def _variables(sheet: Sheet, keys: list[int]) -> list[str]:
    """`Wind Speed [m/s]` is Wind_Speed, and column 2 without a name is x2."""
    columns = sorted(keys)
    stems = [identifier(without_unit(sheet.names[j])).strip("_") or f"x{j + 1}" for j in columns]
    names = identifiers(stems)
    return [names[columns.index(j)] for j in keys]


def _grid(sheet: Sheet, keys: list[int], values: list[int], names: list[str], hint: str) -> tuple[list[list[Q]], Any]:
    """The knots of each input, and the exact entries as outputs × knots × …."""

    def place(point: Sequence[Q]) -> str:
        return ", ".join(f"{name} = {numeral(q)}" for name, q in zip(names, point, strict=True))

    entries: dict[tuple[Q, ...], tuple[int, list[Q]]] = {}
    for row in sheet.rows:
        point, found = tuple(sheet.number(row, j) for j in keys), [sheet.number(row, j) for j in values]
        line, earlier = entries.setdefault(point, (row.line, found))
        if earlier != found:
            a, b = (", ".join(map(numeral, numbers)) for numbers in (earlier, found))
            raise Invalid(
                f"{sheet.path}: lines {line} and {row.line} contradict each other: "
                f"at {place(point)} they give {a} and {b}{hint}"
            )
    if len(entries) < 2:
        raise Invalid(f"{sheet.path} has only one point, and a table needs at least two")
    knots = [sorted(set(axis)) for axis in zip(*entries, strict=True)]
    shape = [len(axis) for axis in knots]
    if missing := math.prod(shape) - len(entries):
        first = next(point for point in itertools.product(*knots) if point not in entries)
        raise Invalid(
            f"{sheet.path} has no row for {place(first)}; "
            f"its {' × '.join(map(str, shape))} grid lacks {counted(missing, 'point')}{hint}"
        )
    grid = np.array([entries[point][1] for point in itertools.product(*knots)], object)
    return knots, grid.T.reshape(len(values), *shape)


def _interpolant(axes: list[tuple[str, list[str]]], values: Any) -> str:
    """g₀ + Σ rampᵢ·(gᵢ₊₁ − gᵢ), where gᵢ is the interpolant of slice i. Small differences keep enclosures tight."""
    (name, knots), *others = axes
    if all(value == values.flat[0] for value in values.flat):
        return _exactly(values.flat[0])
    if not others:
        return f"table({name}, {', '.join(f'{k},{_exactly(v)}' for k, v in zip(knots, values, strict=True))})"
    terms = [_interpolant(others, values[0])]
    for (lo, hi), step in zip(itertools.pairwise(knots), np.diff(values, axis=0), strict=True):
        if any(step.flat):
            terms.append(f"table({name}, {lo},0, {hi},1)*({_interpolant(others, step)})")
    return " + ".join(terms)
