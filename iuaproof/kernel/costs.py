"""What it costs to enclose a function, in the operations that `work` counts."""

from typing import NamedTuple

from . import limits, work
from .enclosure import FURTHER, grouped
from .errors import Undecided
from .function import Function, Node
from .image import elementary_of


def _knots(node: Node) -> int:
    return len(node.numbers) // 2 if node.op == "table" else 0


def _passes(node: Node) -> int:
    """How many operations on intervals a node stands for. A power is found by repeated squaring."""
    if node.op == "power":
        return 1 + int(node.numbers[0].p).bit_length()
    return 2 * len(node.args) if node.op in ("mul", "max") else 1 + len(node.args) // 8


def batch_size(function: Function) -> int:
    """How many boxes are enclosed together: few enough to bound the memory. Each may hold every knot of a table."""
    m = len(function.variables)
    if (width := (len(function.nodes) + m) * (m + 5)) > limits.BAND_ENTRIES:
        raise Undecided(f"the function's operations times its variables pass the limit of {limits.BAND_ENTRIES:,}")
    return min(2**12, 1 + (limits.BAND_ENTRIES - width) // max(width, *map(_knots, function.nodes)))


class Price(NamedTuple):
    """Of enclosing f in doubles."""

    fixed: int
    per_cell: int


def price(function: Function) -> Price:
    m, groups = len(function.variables), grouped(function)
    further = sum(len(function.nodes[group[0]].args) for group in groups if len(group) > 1)
    rows = m + 1 + min(further, FURTHER)  # of a band
    calls, per_cell = m + 2, m * rows
    for group in groups:
        node, count = function.nodes[group[0]], len(group)
        if node.op == "sum" and count > 1:  # one product of matrices
            per_cell += rows * (count + len(node.args) + count * len(node.args) // 64) // 4
        else:
            per_cell += count * ((1 + len(node.args)) * (2 + rows // 4) + 16 * _passes(node) + 6 * _knots(node))
        if (elementary := elementary_of(node)) and elementary.curvature:
            per_cell += count * work.ARB
        calls += _passes(node) + count // 8
    fixed = calls * work.NODE + work.RATIONAL * sum(len(node.numbers) for node in function.nodes)
    return Price(fixed, per_cell + calls * work.NODE // batch_size(function))


def in_doubles(function: Function, cells: int) -> int:
    fixed, per_cell = price(function)
    return fixed + cells * per_cell


def in_rationals(function: Function, cells: int) -> int:
    passes = sum(map(_passes, function.nodes))
    numbers = len(function.variables) + sum(len(node.numbers) for node in function.nodes)
    return passes * work.NODE + cells * (10 * passes + numbers) * work.RATIONAL
