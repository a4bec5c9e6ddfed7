"""Decides Definition 3.6 for any network, with no lemma: from a cover of all boxes, or from one bad box.

A *family* is the set of boxes whose lower ends lie in [a0, a1] and upper ends in [b0, b1], axis by axis. It is
stored as one box in 2m dimensions. N# grows with the box, so the outermost member bounds it for all. If
every member meets a box H, its *anchor*, then min f ≤ sup f(H) and max f ≥ inf f(H) on every member.
The lower and the upper bound may each have a cover of their own, which is far smaller than one for both.

A cover shows the outer inclusion, N#(B) ⊆ [l − δ, u + δ], on every box, and the inner one follows: N#(B) holds
N's values at the two points where f is l and u, and each point is a box. One box alone may break either.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from . import tasks
from .errors import require
from .evidence import as_interval, enclose, refine
from .function import Function
from .image import DEFINED, image
from .interval import Array, Interval, point
from .network import Network, rigorously
from .numbers import Box, Q
from .tabulated import tabulated


@dataclass(frozen=True)
class Cover:
    """For one output. The anchors are variables × families, in the order that `refine` gives."""

    defined: str  # a refinement of the domain on which f is shown to be defined
    families: str  # a refinement of the family of all boxes
    low_anchors: Interval
    high_anchors: Interval


@dataclass(frozen=True)
class Witness:
    """A box on which the network's bounds miss f's range by more than δ."""

    box: Box
    output: int
    network: tuple[float, float]  # holds N#(box)
    function: tuple[float, float]  # holds f(box)
    inclusion: Literal["outer", "inner"]  # the one that fails: the bounds reach too far, or not far enough


def all_families(domain: Box) -> Interval:
    return as_interval([domain + domain]).in_doubles()


def outermost(families: Interval) -> Interval:
    """Each family's largest member; where lo > hi on some axis, the family is empty."""
    m = families.shape[0] // 2
    return Interval(families.lo[:m], families.hi[m:])


def innermost(families: Interval) -> Interval:
    """Every member has its lower end at most `lo`, and its upper end at least `hi`."""
    m, outer = families.shape[0] // 2, outermost(families)
    return Interval(np.minimum(families.hi[:m], outer.hi), np.maximum(families.lo[m:], outer.lo))


def function_range(function: Function, box: Box, refinement: str) -> Interval:
    """Holds f on the box; rejects unless f is defined there."""
    exact = as_interval([box])
    pieces, owner = refine(exact.in_doubles(), refinement)
    found = enclose(function, pieces, np.zeros(pieces.shape), exact[:, owner])
    return Interval(found.lo.min(keepdims=True), found.hi.max(keepdims=True))


def _holds(function: Function, network: Network, output: int, delta: Q, task: tuple[bool, Interval, Interval]) -> Array:
    """For each family, whether one bound of the network is shown to be within δ."""
    upper, families, anchors = task
    inner, outer, found = innermost(families), outermost(families), image(function, anchors)
    meets = ((anchors.lo <= inner.hi) & (anchors.hi >= inner.lo) & (anchors.lo <= anchors.hi)).all(axis=0)
    limit = (found.values[0] + delta).lo if upper else (found.values[0] - delta).hi
    within = np.zeros(len(limit), bool)
    for activate in (tabulated, rigorously):  # most families have room to spare
        if len(rest := np.flatnonzero(~within)):
            bounds = network.bounds(outer[:, rest], activate)[output]
            within[rest] = bounds.hi <= limit[rest] if upper else bounds.lo >= limit[rest]
    holds: Array = meets & ~found.pole & within
    return holds


def _require_shape(function: Function, domain: Box, network: Network, output: int) -> None:
    require(network.inputs == len(domain) and 0 <= output < len(network.outputs), "the network has another shape")
    require(len(function.variables) == len(domain) and len(function.outputs) == 1, "the function has another shape")
    require(all(lo <= hi for lo, hi in domain), "the domain is empty")


def check_cover(
    function: Function, domain: Box, delta: Q, network: Network, output: int, cover: Cover, upper: Cover | None = None
) -> None:
    """Reject unless the network's output δ-interval approximates `function`, which has one output.

    `cover` is for the lower bound, and unless `upper` is given for the upper bound too.
    """
    _require_shape(function, domain, network, output)
    function_range(function, domain, cover.defined)
    upper, work = upper or cover, []
    for is_upper, refinement, anchors in (
        (False, cover.families, cover.low_anchors),
        (True, upper.families, upper.high_anchors),
    ):
        families, _ = refine(all_families(domain), refinement)
        outer = outermost(families)
        require(anchors.lo.shape == anchors.hi.shape == outer.shape, "each family needs its anchors")
        occupied = np.flatnonzero((outer.lo <= outer.hi).all(axis=0))
        runs = np.array_split(occupied, min(len(occupied), 1 + len(occupied) * network.size // 2**18))
        work += [(is_upper, families[:, run], anchors[:, run]) for run in runs]
    found = tasks.run(partial(_holds, function, network, output, delta), work, "checking families of boxes")
    require(all(holds.all() for holds in found), "the bounds on a family of boxes are not shown to be within δ")


def _is_inside(box: Box, domain: Box) -> bool:
    return len(box) == len(domain) and all(lo <= a <= b <= hi for (a, b), (lo, hi) in zip(box, domain, strict=True))


def _falls_short(function: Function, delta: Q, bounds: Interval, parts: Sequence[Box]) -> bool:
    """Whether [l + δ, u − δ] ⊈ `bounds`, from l ≤ sup f(part) and u ≥ inf f(part) for parts of a box."""
    found = image(function, as_interval(parts))
    values = found.values[0, found.doubt == DEFINED]
    if not len(values.lo):
        return False
    first, last = values.hi.min() + delta, values.lo.max() - delta  # [first, last] ⊆ [l + δ, u − δ]
    ends = bounds.in_rationals()
    return bool(first <= last and (first < ends.lo[0] or ends.hi[0] < last))


def check_witness(
    function: Function,
    domain: Box,
    delta: Q,
    network: Network,
    output: int,
    box: Box,
    refinement: str,
    extremes: Sequence[Box] = (),
) -> Witness:
    """Reject unless the box violates Definition 3.6.

    The refinement encloses f on all of the box, for the outer inclusion. `extremes` are points or other parts of
    the box where f is low or high, for the inner one.
    """
    _require_shape(function, domain, network, output)
    require(len(box) == len(domain), "the box has another shape")
    require(_is_inside(box, domain), "the box is not inside the domain")
    require(all(_is_inside(part, box) for part in extremes), "an extreme is not inside the box")
    exact, values = as_interval([box]), function_range(function, box, refinement)
    # The ends rounded inward, even past each other: N#'s lower end rises with lo and falls with hi.
    inside = Interval(point(exact.lo).in_doubles().hi, point(exact.hi).in_doubles().lo)
    least, most = network.bounds(inside, inward=True)[output], network.bounds(exact.in_doubles())[output]
    too_far = bool(((least.lo < (values - delta).lo) | (least.hi > (values + delta).hi))[0])
    violated = too_far or (bool(extremes) and _falls_short(function, delta, most, extremes))
    require(violated, "the box is not shown to violate the claim")
    ranges = (most.lo.item(), most.hi.item()), (values.lo.item(), values.hi.item())
    return Witness(box, output, *ranges, "outer" if too_far else "inner")
