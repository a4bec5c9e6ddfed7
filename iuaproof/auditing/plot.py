"""A sweep as a picture: where the proof holds, and the network's size."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..kernel.interval import Array
from ..kernel.numbers import Q, nearest
from .sweep import SweepPoint

_HOLDS = "the proof holds"
# Okabe and Ito's palette, which survives colour blindness.
_COLOURS = ("#009E73", "#D55E00", "#E69F00", "#0072B2", "#CC79A7", "#56B4E9", "#F0E442", "#999999", "#000000")


def _status(point: SweepPoint) -> str:
    return _HOLDS if point.proved else f"fails: {point.failing[0]}" if point.failing else "undecided"


def _axis(axes: Axes, letter: str, name: str, values: Sequence[Q | str]) -> tuple[Array, Array]:
    """Labels one axis. Returns the values' positions, and the edges of cells around them."""
    axes.set(**{f"{letter}label": name})
    numbers = np.array([nearest(value) for value in values if isinstance(value, Q)])
    if len(numbers) < 2:
        labels = [value[:16] if isinstance(value, str) else f"{nearest(value):.4g}" for value in values]
        slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if letter == "x" else {}
        (axes.xaxis if letter == "x" else axes.yaxis).set_ticks(range(len(values)), labels, **slanted)
        return np.arange(len(values)), np.arange(len(values) + 1) - 0.5
    gaps = np.diff(numbers)
    logarithmic = numbers[0] > 0 and gaps[-1] > 3 * gaps[0]
    axes.set(**{f"{letter}scale": "log" if logarithmic else "linear"})
    at = np.log(numbers) if logarithmic else numbers
    padded = np.concatenate([[2 * at[0] - at[1]], at, [2 * at[-1] - at[-2]]])
    edges = (padded[1:] + padded[:-1]) / 2
    return numbers, np.exp(edges) if logarithmic else edges


def _curves(figure: Figure, points: Sequence[SweepPoint], colours: list[str]) -> None:
    (name,) = points[0].settings
    panels = {
        "smallest δ that is proved": [nearest(p.least_delta) if p.least_delta else np.nan for p in points],
        "neurons": [float(min(p.size.neurons, 10**300)) if p.size else np.nan for p in points],
        "largest weight": [p.size.weight if p.size else np.nan for p in points],
    }
    for axes, (title, heights) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        at, edges = _axis(axes, "x", name, [point.settings[name] for point in points])
        for lo, hi, colour in zip(edges, edges[1:], colours, strict=False):
            axes.axvspan(lo, hi, color=colour, alpha=0.2, linewidth=0)
        axes.plot(at, heights, "o" if name == "activation" else "o-", color="black", markersize=3.5, linewidth=1)
        known = [height for height in heights if height > 0]
        scale = "log" if known and max(known) > 20 * min(known) else "linear"
        axes.set(title=title, xlim=(edges[0], edges[-1]), yscale=scale)
    asked = [nearest(point.choice["δ"]) if point.choice else np.nan for point in points]
    figure.axes[0].plot(at, asked, "--", color="grey", linewidth=1, label="δ asked for")
    figure.axes[0].legend(frameon=False)


def _maps(figure: Figure, points: Sequence[SweepPoint], colours: list[str]) -> None:
    names = list(points[0].settings)
    values = [list(dict.fromkeys(point.settings[name] for point in points)) for name in names]
    shape, palette = (len(values[0]), len(values[1])), list(dict.fromkeys(colours))
    region, size = figure.subplots(1, 2)
    for axes in (region, size):
        edges = [_axis(axes, *axis)[1] for axis in zip("xy", names, values, strict=True)]
    kinds = np.reshape([palette.index(colour) for colour in colours], shape).T
    region.pcolormesh(*edges, kinds, cmap=ListedColormap(palette), vmin=-0.5, vmax=len(palette) - 0.5)
    region.set_title("admissible region")
    neurons = np.reshape([float(min(p.size.neurons, 10**300)) if p.size and p.proved else 0 for p in points], shape).T
    size.set_title("neurons, where the proof holds")
    if neurons.any():
        norm = LogNorm() if neurons.max() > 20 * neurons[neurons > 0].min() else None
        figure.colorbar(size.pcolormesh(*edges, np.ma.masked_equal(neurons, 0), norm=norm))


def picture(points: Sequence[SweepPoint], title: str, suffix: str) -> bytes:
    """A PNG or SVG file. The points are in the order of `itertools.product`."""
    statuses = list(dict.fromkeys([_HOLDS, *map(_status, points)]))
    colour = {status: _COLOURS[min(i, len(_COLOURS) - 1)] for i, status in enumerate(statuses)}
    style: dict[Any, Any] = {"svg.hashsalt": "iuaproof", "font.size": 9}
    with rc_context(style):
        figure, single = Figure(figsize=(9, 4), layout="constrained"), len(points[0].settings) == 1
        (_curves if single else _maps)(figure, points, [colour[_status(point)] for point in points])
        figure.suptitle(textwrap.shorten(title, 120), parse_math=False)
        handles = [Patch(color=c, label=status, alpha=0.3 if single else 1) for status, c in colour.items()]
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
        data = io.BytesIO()
        figure.savefig(data, format=suffix, dpi=110, metadata={"Date": None} if suffix == "svg" else None)
    return data.getvalue()
