"""Decides Definition 3.6 for any network, with no lemma: from a cover of all boxes, or from one bad box.

A *family* is the set of boxes whose lower ends lie in [a0, a1] and upper ends in [b0, b1], axis by axis. It is
stored as one box in 2m dimensions. N# grows with the box, so the outermost member bounds it for all. If
every member meets a box H, its *anchor*, then min f ≤ sup f(H) and max f ≥ inf f(H) on every member.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from . import tasks
from .errors import require
from .evidence import as_interval, enclose, refine
from .function import Function
from .image import image
from .interval import Array, Interval, point
from .network import Network
from .numbers import Box, Q, Side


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
    network: tuple[float, float]  # N#(box), rounded inward
    function: tuple[float, float]  # holds f(box)


def all_families(domain: Box) -> Interval:
    return as_interval([domain + domain]).in_doubles()


def outermost(families: Interval) -> Interval:
    """Each family's largest member; where lo > hi on some axis, the family is empty."""
    m = len(families.lo) // 2
    return Interval(families.lo[:m], families.hi[m:])


def innermost(families: Interval) -> Interval:
    """Every member has its lower end at most `lo`, and its upper end at least `hi`."""
    m, outer = len(families.lo) // 2, outermost(families)
    return Interval(np.minimum(families.hi[:m], outer.hi), np.maximum(families.lo[m:], outer.lo))


def function_range(function: Function, box: Box, refinement: str) -> Interval:
    """Holds f on the box; rejects unless f is defined there."""
    exact = as_interval([box])
    pieces, owner = refine(exact.in_doubles(), refinement)
    found = enclose(function, pieces, np.zeros(pieces.lo.shape), exact[:, owner])
    return Interval(found.lo.min(keepdims=True), found.hi.max(keepdims=True))


def _holds(function: Function, network: Network, output: int, delta: Q, task: tuple[Interval, ...]) -> Array:
    families, low, high = task
    inner, bounds = innermost(families), network.bounds(outermost(families))[output]
    holds = np.ones(len(bounds.lo), bool)
    for anchor in (low, high):
        holds &= ((anchor.lo <= inner.hi) & (anchor.hi >= inner.lo) & (anchor.lo <= anchor.hi)).all(axis=0)
    at_low, at_high = image(function, low), image(function, high)
    holds &= ~at_low.pole & (bounds.lo >= (at_low.values[0] - delta).hi)
    holds &= ~at_high.pole & (bounds.hi <= (at_high.values[0] + delta).lo)
    return holds


def check_cover(function: Function, domain: Box, delta: Q, network: Network, output: int, cover: Cover) -> None:
    """Reject unless the network's output δ-interval approximates `function`, which has one output."""
    require(network.inputs == len(domain) and 0 <= output < len(network.outputs), "the network has another shape")
    function_range(function, domain, cover.defined)
    families, _ = refine(all_families(domain), cover.families)
    outer = outermost(families)
    parts = (families, cover.low_anchors, cover.high_anchors)
    require(all(x.lo.shape == x.hi.shape == outer.lo.shape for x in parts[1:]), "each family needs its anchors")
    occupied = np.flatnonzero((outer.lo <= outer.hi).all(axis=0))
    runs = np.array_split(occupied, min(len(occupied), 1 + len(occupied) * network.size // 2**19))
    work = [tuple(part[:, run] for part in parts) for run in runs]
    found = tasks.run(partial(_holds, function, network, output, delta), work, "checking families of boxes")
    require(all(holds.all() for holds in found), "the bounds on a family of boxes are not shown to be within δ")


def check_witness(
    function: Function, domain: Box, delta: Q, network: Network, output: int, box: Box, refinement: str
) -> Witness:
    """Reject unless the box violates Definition 3.6. The refinement encloses f on all of the box."""
    require(network.inputs == len(domain) and 0 <= output < len(network.outputs), "the network has another shape")
    sides: zip[tuple[Side, Side]] = zip(box, domain, strict=True)
    require(all(lo <= a <= b <= hi for (a, b), (lo, hi) in sides), "the box is not inside the domain")
    exact, values = as_interval([box]), function_range(function, box, refinement)
    # The ends rounded inward, even past each other: N#'s lower end rises with lo and falls with hi.
    inside = Interval(point(exact.lo).in_doubles().hi, point(exact.hi).in_doubles().lo)
    bounds = network.bounds(inside, inward=True)[output]
    violated = (bounds.lo < (values - delta).lo) | (bounds.hi > (values + delta).hi)
    require(bool(violated[0]), "the box is not shown to violate the claim")
    return Witness(box, output, (bounds.lo.item(), bounds.hi.item()), (values.lo.item(), values.hi.item()))
