"""Decides Definition 3.6 for any network, with no lemma, from a cover of all boxes.

A *family* is the set of boxes whose lower ends lie in [a0, a1] and upper ends in [b0, b1], axis by axis. It is
stored as one box in 2m dimensions. N# grows with the box, so the outermost member bounds it for all. If
every member meets a box H, its *anchor*, then min f ≤ sup f(H) and max f ≥ inf f(H) on every member.
The lower and the upper bound may each have a cover of their own, which is far smaller than one for both.

A cover shows the outer inclusion, N#(B) ⊆ [l − δ, u + δ], on every box, and the inner one follows: N#(B) holds
N's values at the two points where f is l and u, and each point is a box.
"""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from . import tasks
from .errors import require
from .evaluation import evaluate, rigorously
from .evidence import as_interval, function_range, refine
from .function import Function
from .interval import Array, Interval, point
from .network import Network
from .numbers import Box, Q

_CELL_BITS = 40  # doubles that differ only in these last bits share an entry of an activation's table


class Cover(NamedTuple):
    """For one output. The anchors are variables × families, in the order that `refine` gives."""

    defined: str  # a refinement of the domain on which f is shown to be defined
    families: str  # a refinement of the family of all boxes
    low_anchors: Interval
    high_anchors: Interval


def all_families(domain: Box) -> Interval:
    """The one family that holds every box of the domain."""
    return as_interval([domain + domain]).in_doubles()


def outermost(families: Interval) -> Interval:
    """Each family's largest member; where lo > hi on some axis, the family is empty."""
    m = families.shape[0] // 2
    return Interval(families.lo[:m], families.hi[m:])


def innermost(families: Interval) -> Interval:
    """Every member has its lower end at most `lo`, and its upper end at least `hi`."""
    m, outer = families.shape[0] // 2, outermost(families)
    return Interval(np.minimum(families.hi[:m], outer.hi), np.maximum(families.lo[m:], outer.lo))


@lru_cache(maxsize=4)
def _table(activation: Function) -> tuple[Array, Interval]:
    """Which entries are filled, and their enclosures. Only the pages that are touched take memory."""
    cells = 2 ** (64 - _CELL_BITS)
    return np.zeros(cells, bool), Interval(np.empty(cells), np.empty(cells))


def _tabulated(width: float, activation: Function, z: Array) -> Interval:
    """Like `rigorously`, but quicker and up to `width` wider. A monotone function lies between its values nearby."""
    if [node.op for node in activation.nodes] == ["var", "relu"]:
        return point(np.maximum(z, 0))
    (filled, table), cells = _table(activation), (z.view(np.uint64) >> _CELL_BITS).view(np.int64)
    if len(new := np.unique(cells[~filled[cells]])):
        ends = rigorously(activation, (np.array([new, new + 1], np.uint64) << _CELL_BITS).view(float))
        table.lo[new], table.hi[new], filled[new] = ends.lo.min(axis=0), ends.hi.max(axis=0), True
    found = table[cells]
    if (wide := ~(found.hi - found.lo <= width)).any():
        precise = rigorously(activation, z[wide])
        found.lo[wide], found.hi[wide] = precise.lo, precise.hi
    return found


def _holds(function: Function, network: Network, output: int, delta: Q, task: tuple[bool, Interval, Interval]) -> Array:
    """For each family, whether one bound of the network is shown to be within δ."""
    upper, families, anchors = task
    inner, outer, found = innermost(families), outermost(families), evaluate(function, anchors)
    meets = ((anchors.lo <= inner.hi) & (anchors.hi >= inner.lo) & (anchors.lo <= anchors.hi)).all(axis=0)
    limit = (found.values[0] + delta).lo if upper else (found.values[0] - delta).hi
    within = np.zeros(len(limit), bool)
    for width in (np.inf, 2.0**-24, 0):  # most families have room to spare
        if len(rest := np.flatnonzero(~within)):
            bounds = network.bounds(outer[:, rest], partial(_tabulated, width))[output]
            within[rest] = bounds.hi <= limit[rest] if upper else bounds.lo >= limit[rest]
    return np.asarray(meets & ~found.pole & within)


def require_shape(function: Function, domain: Box, network: Network, output: int) -> None:
    """Reject unless the network has that output, and it and the function are on the domain."""
    require(network.inputs == len(domain) and 0 <= output < len(network.outputs), "the network has another shape")
    require(len(function.variables) == len(domain) and len(function.outputs) == 1, "the function has another shape")


def check_cover(
    function: Function, domain: Box, delta: Q, network: Network, output: int, cover: Cover, upper: Cover | None = None
) -> None:
    """Reject unless the network's output δ-interval approximates `function`, which has one output.

    `cover` is for the lower bound, and unless `upper` is given for the upper bound too.
    """
    require_shape(function, domain, network, output)
    function_range(function, domain, cover.defined)  # f is defined, and the domain is not empty
    upper, work = upper or cover, []
    for is_upper, own, anchors in ((False, cover, cover.low_anchors), (True, upper, upper.high_anchors)):
        families, _ = refine(all_families(domain), own.families)
        outer = outermost(families)
        require(anchors.lo.shape == anchors.hi.shape == outer.shape, "each family needs its anchors")
        occupied = np.flatnonzero((outer.lo <= outer.hi).all(axis=0))
        runs = np.array_split(occupied, min(len(occupied), 1 + len(occupied) * network.size // 2**18))
        work += [(is_upper, families[:, run], anchors[:, run]) for run in runs]
    found = tasks.run(partial(_holds, function, network, output, delta), work, "checking families of boxes")
    require(all(holds.all() for holds in found), "the bounds on a family of boxes are not shown to be within δ")
