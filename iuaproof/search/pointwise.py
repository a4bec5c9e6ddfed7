"""How many cells it takes to enclose a function closely."""

import numpy as np

from ..kernel.enclosure import deviation
from ..kernel.evidence import batches
from ..kernel.function import Function
from ..kernel.interval import Array, Interval
from .bracket import used_axes
from .floats import quickly

_PROBES = 48
_DEEPEST = 40


def looseness(function: Function, cells: Interval) -> Array:
    """The radius of the function's band on each cell."""
    runs = (cells[:, run] for run in batches(function, cells.shape[1]))
    found = (deviation(function, run, np.zeros(run.shape), quickly) for run in runs)
    return np.concatenate([np.where(x.pole | ~(x.band.radius < 1e300), 1e300, x.band.radius) for x in found])


def small_cells(domain: Interval, share: float) -> Interval:
    """Cells at seeded places, with sides that are this share of the domain's."""
    width = domain.hi - domain.lo
    lo = domain.lo + width * (1 - share) * np.random.default_rng(0).random((len(width), _PROBES))
    return Interval(lo, lo + share * width)


@np.errstate(all="ignore")
def cells_needed(function: Function, domain: Interval, radius: float, most: float) -> float:
    """About how many cells have bands of this radius; or a number above `most`.

    It is Knuth's estimate of a tree's size: follow random paths, and take the mean of 2^depth.
    """
    random, axes = np.random.default_rng(0), np.flatnonzero(used_axes(function) & (domain.lo < domain.hi)[:, 0])
    cells, total = domain[:, np.zeros(_PROBES, int)], 0.0
    for depth in range(_DEEPEST):
        done = (looseness(function, cells) <= radius) | (len(axes) == 0)
        total, cells = total + done.sum() * 2.0**depth / _PROBES, cells[:, ~done]
        count = cells.shape[1]
        if (estimate := total + count * 2.0 ** (depth + 1) / _PROBES) > most or not count:
            break
        halves = cells[:, np.tile(np.arange(count), len(axes))]  # a random half of each cell, along each axis
        at = np.repeat(axes, count), np.arange(halves.shape[1])
        middle, upper = (halves.lo[at] + halves.hi[at]) / 2, np.tile(random.random(count) < 0.5, len(axes))
        other = Interval(halves.lo.copy(), halves.hi.copy())
        halves.lo[at], halves.hi[at] = np.where(upper, middle, halves.lo[at]), np.where(upper, halves.hi[at], middle)
        other.lo[at], other.hi[at] = np.where(upper, other.lo[at], middle), np.where(upper, middle, other.hi[at])
        loose = (looseness(function, halves) + looseness(function, other)).reshape(len(axes), count)
        # Where no single split helps, the widest side goes first.
        widths = ((cells.hi - cells.lo) / (domain.hi - domain.lo))[axes]
        cells = halves[:, (loose * (1 - widths / widths.max(axis=0) / 64)).argmin(axis=0) * count + np.arange(count)]
    return float(estimate)
