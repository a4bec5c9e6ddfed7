"""Encloses f minus an affine model on many boxes at once, by affine arithmetic in doubles.

Each box is mapped to u ∈ [−1, 1]^m, and each node of f gets a `Band` in u. The excess width shrinks with the
square of the box, and at kinks and unbounded derivatives it still shrinks, so sub-cells make it tight.
"""

from dataclasses import dataclass

import numpy as np

from .elementary import Pointwise, with_arb
from .function import Function, Node
from .image import Guard, at_ends, between_ends, domain_of, elementary_of, natural, table_residue, terms_of
from .interval import TINY, ULPS, Array, Interval, point
from .numbers import Q

_RELU = Node("relu")


@dataclass(frozen=True, slots=True)
class Band:
    """The value lies within `radius` of line[0] + Σ line[j]·u_j, and in `range`."""

    line: Array  # (1 + m) × boxes
    radius: Array
    size: Array  # at least the magnitude of the value, and of each part of the band
    range: Interval


def _band(line: Array, radius: Array, known: Interval | None = None) -> Band:
    """`line` ± `radius`, or just the interval `known` on the boxes where that is narrower."""
    reach = (np.abs(line[1:]).sum(axis=0) + radius) * (1 + len(line) * ULPS)
    span = Interval.outward(line[0] - reach, line[0] + reach)
    if known is not None:
        span = span.meet(known)
        centre, spread = _centred(span)
        keep = radius <= spread
        if not keep.all():
            line, radius, reach = (
                np.where(keep, line, 0),
                np.where(keep, radius, spread),
                np.where(keep, reach, spread),
            )
            line[0] = np.where(keep, line[0], centre)
    return Band(line, radius, np.abs(line[0]) + reach + TINY, span)


def _centred(x: Interval) -> tuple[Array, Array]:
    centre = x.lo / 2 + x.hi / 2
    return centre, np.maximum(x.hi - centre, centre - x.lo) * (1 + ULPS) + TINY


def _combine(weights: list[Array], bands: list[Band], extra: Interval, known: Interval | None = None) -> Band:
    """Σ weight·band + extra. A weight is a double per box, or one for all, or the nearest to its true value."""
    centre, radius = _centred(extra)
    line, size = np.zeros_like(bands[0].line), np.abs(centre) + radius
    line[0] = centre
    for weight, band in zip(weights, bands, strict=True):
        magnitude = np.abs(weight) + TINY
        line += weight * band.line
        radius += magnitude * band.radius
        size += magnitude * band.size
    # The last term covers the rounding of the line and of the radius itself.
    return _band(line, radius + size * ((len(bands) + 4) * ULPS), known)


def _flat(value: Interval, rows: int) -> Band:
    line = np.zeros((rows, len(value.lo)))
    line[0], radius = _centred(value)
    return Band(line, radius, np.abs(line[0]) + radius, value)


def _product(x: Band, y: Band) -> Band:
    """xy = b·x + a·y − ab + (x − a)(y − b), about the centres a and b."""
    a, b = point(x.line[0]), point(y.line[0])
    return _combine([b.lo, a.lo], [x, y], (x.range - a) * (y.range - b) - a * b, x.range * y.range)


def _apply(node: Node, x: Band, z: Interval, pointwise: Pointwise) -> Band:
    """φ(x) = slope·x + a residue, for x in z. Any slope is sound; the chord's is the best."""
    if node.op == "table":
        y = natural(node, [z], z, pointwise)
        left, right = (natural(node, [point(end)], z, pointwise) for end in (z.lo, z.hi))
    else:
        left, right = at_ends(node, z, pointwise)
        y = between_ends(node, z, left, right)
    slope = (right.lo - left.lo) / (z.hi - z.lo)
    slope = np.where(np.isfinite(slope), slope, 0)
    if node.op == "table":
        return _combine([slope], [x], table_residue(node, z, slope), y)
    residue = (left - point(slope) * point(z.lo)).hull(right - point(slope) * point(z.hi))
    function = elementary_of(node)
    if function is not None and function.curvature is None:
        residue = residue.hull(z.constant(0)).where((z.lo < 0) & (z.hi > 0), residue)
    else:
        if function is not None and function.curvature is not None:
            curvature = function.curvature(z, y)
        else:
            n = int(node.numbers[0].p)
            curvature = z ** (n - 2) * (n * (n - 1))
        # A function is below its chord by φ″(ξ)·(x − lo)(hi − x)/2, for some ξ in z.
        width = point(z.hi) - point(z.lo)
        residue = residue - curvature * (width**2 * Q(1, 8)).hull(z.constant(0))
    return _combine([slope], [x], residue, y)


def _operation(node: Node, args: list[Band], one: Band, pointwise: Pointwise) -> Band:
    """An operation that is defined everywhere and does not have exactly one argument."""
    if node.op == "mul":
        result = args[0]
        for factor in args[1:]:
            result = _product(result, factor)
        return result
    known = natural(node, [band.range for band in args], one.range, pointwise)
    if node.op == "max":  # b + relu(a − b)
        zero = one.range.constant(0)
        gap = _combine([np.array(1.0), np.array(-1.0)], args, zero, args[0].range - args[1].range)
        return _combine([np.array(1.0)] * 2, [args[1], _apply(_RELU, gap, gap.range, pointwise)], zero, known)
    terms = terms_of(node)
    if not terms:
        return _flat(known, len(one.line))
    bias = one.range.constant(node.numbers[0])
    return _combine(list(node.doubles[1:][terms]), [args[i] for i in terms], bias, known)


@dataclass(frozen=True)
class Deviation:
    """f − model on each box, valid where f is defined. `doubt` and `pole` are as in `Image`."""

    band: Band
    doubt: Array
    pole: Array


@np.errstate(all="ignore")
def deviation(function: Function, boxes: Interval, slopes: Array, pointwise: Pointwise = with_arb) -> Deviation:
    """f(x) − slopes·x for a function of one output. `boxes` and `slopes` are variables × boxes."""
    m, count = boxes.lo.shape
    guard, one = Guard(count), _flat(point(np.ones(count)), m + 1)
    inputs = []
    for j in range(m):
        line = np.zeros((m + 1, count))
        line[0], line[1 + j] = _centred(boxes[j])
        inputs.append(Band(line, np.zeros(count), np.abs(line[0]) + line[1 + j], boxes[j]))
    bands: list[Band] = []
    for index, node in enumerate(function.nodes):
        args = [bands[i] for i in node.args]
        if node.op == "var":
            bands.append(inputs[int(node.numbers[0].p)])
        elif node.op in ("pi", "sum", "mul", "max"):
            bands.append(_operation(node, args, one, pointwise))
        else:
            z = guard.restrict(index, domain_of(node), args[0].range)
            bands.append(_apply(node, args[0], z, pointwise))
    (output,) = function.outputs
    value, zero = bands[output], one.range.constant(0)
    known = value.range.where((slopes == 0).all(axis=0), Interval(zero.lo - np.inf, zero.hi + np.inf))
    return Deviation(_combine([np.array(1.0), *-slopes], [value, *inputs], zero, known), guard.doubt, guard.pole)
