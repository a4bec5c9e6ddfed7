"""What double precision cannot resolve, however small the cells. A search that meets it should say so and stop."""

import numpy as np

from ..kernel.elementary import Pointwise, with_arb
from ..kernel.enclosure import deviation
from ..kernel.evidence import batches
from ..kernel.function import Function
from ..kernel.interval import Array, point
from .floats import quickly

POINTS = 64  # enough to look at


@np.errstate(all="ignore")
def _widths(function: Function, points: Array, pointwise: Pointwise) -> Array:
    runs = (points[:, run] for run in batches(function, points.shape[1]))
    found = [deviation(function, point(run), np.zeros(run.shape), pointwise) for run in runs]
    return np.concatenate([np.where(each.pole, 0, each.band.range.hi - each.band.range.lo) for each in found])


def blur(function: Function, points: Array) -> Array:
    """The width of the search's enclosure of f at each single point (variables × points), or 0 if it has none.

    Where NumPy is far wider than Arb, it has overflowed, and a cell may well do better than a point of it.
    """
    widths: Array = np.minimum(_widths(function, points, quickly), 16 * _widths(function, points, with_arb))
    return widths


def blurred(width: float) -> str:
    """The cause, for a message."""
    if not np.isfinite(width):
        return "a term of f is beyond the range of double precision"
    return f"even at a single point, double precision encloses f only to within {width:.2g}"
