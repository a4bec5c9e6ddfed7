"""Lines and planes through a domain, and the plots that most figures start from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..formats.wording import shortened
from ..kernel.claims.claim import Axis, box_of
from ..kernel.function import Function
from ..kernel.interval import Array, point
from ..kernel.network import Network
from ..kernel.numbers import nearest
from ..search.floats import network_bounds, values
from .canvas import panel
from .document import Picture

OUTPUTS = 3  # the most that are drawn


@dataclass(frozen=True)
class Plottable:
    """Values at points (variables × points gives outputs × points), and how many points it can afford."""

    at: Callable[[Array], Array]
    budget: int

    @staticmethod
    def of_function(f: Function) -> "Plottable":
        work = sum(20 + len(node.args) for node in f.nodes)
        return Plottable(lambda points: drawable(values(f, points)), int(np.clip(2e8 / work, 144, 22_500)))

    @staticmethod
    def of_network(network: Network) -> "Plottable":
        work = network.size + sum(len(layer.weights) for layer in network.layers) / 8
        budget = int(np.clip(2.5e7 / work, 64, 22_500))
        return Plottable(lambda points: drawable(network_bounds(network, point(points)).lo), budget)


def drawable(numbers: Any) -> Array:
    """Doubles, with a gap for each that is not finite."""
    found = np.where(np.isfinite(numbers), numbers, np.nan)
    if (np.abs(found) > 1e300).any() or np.isnan(found).all():
        raise ValueError("the values are undefined, or too large to plot")
    return found


def decimals_for(delta: float) -> int:
    """Enough to show a thousandth of δ."""
    return 3 - math.floor(math.log10(delta))


@dataclass(frozen=True)
class Section:
    """The one or two `free` axes run over their sides, and the others stay at `anchor`."""

    names: tuple[str, ...]
    sides: Array  # variables × 2
    anchor: Array
    free: tuple[int, ...]

    def along(self, *free: int) -> "Section":
        return Section(self.names, self.sides, self.anchor, free)

    def ticks(self, budget: int) -> list[Array]:
        count = min(budget, 1500) if len(self.free) == 1 else int(budget**0.5)
        return [np.linspace(self.sides[axis, 0], self.sides[axis, 1], count) for axis in self.free]

    def sample(self, plotted: Plottable, budget: int | None = None) -> Array:
        """Outputs × points along a line, or outputs × rows × columns on a plane."""
        mesh = np.meshgrid(*self.ticks(budget or plotted.budget))
        points = np.repeat(self.anchor[:, None], mesh[0].size, axis=1)
        points[list(self.free)] = [part.ravel() for part in mesh]
        return plotted.at(points).reshape(-1, *mesh[0].shape)

    @property
    def rest(self) -> str:
        """Where the other variables are, as a phrase for a caption."""
        fixed = [f"{name} = {self.anchor[j]:.4g}" for j, name in enumerate(self.names) if j not in self.free]
        return f" at {', '.join(fixed[:4])}{' and so on' * (len(fixed) > 4)}" if fixed else ""

    def panel(self, alt: str, y: str = "") -> tuple[Picture, Axes]:
        picture, axes = panel(alt, *[*(shortened(self.names[axis], 30) for axis in self.free), y][:2])
        axes.set(**{name: self.sides[axis] for name, axis in zip(("xlim", "ylim"), self.free, strict=False)})
        return picture, axes

    def map(self, title: str, heights: Array, **style: Any) -> tuple[Picture, Axes]:
        picture, axes = self.panel(f"A map of {title}")
        ends = (np.linspace(self.sides[axis, 0], self.sides[axis, 1], len(heights)) for axis in self.free)
        picture.canvas.colorbar(axes.pcolormesh(*ends, heights, rasterized=True, **style), pad=0.02)
        axes.set_title(title)
        return picture, axes


def section_of(
    domain: tuple[Axis, ...], plotted: Plottable | None = None, anchor: Array | None = None
) -> tuple[Section, list[int]]:
    """A plane, or a line, through the domain; and the axes that have width, those that matter most first."""
    sides = drawable([[nearest(end) for end in side] for side in box_of(domain)])
    if np.isnan(sides).any():
        raise ValueError("the domain is too large to plot")
    # Off the centre, where a symmetric function is often flat.
    middle = sides @ [0.375, 0.625] if anchor is None else anchor
    section = Section(tuple(axis.name for axis in domain), sides, middle, ())
    wide = np.flatnonzero(sides[:, 0] < sides[:, 1]).tolist() or [0]
    wide = wide[:: math.ceil(len(wide) / 24)]
    if len(wide) > 2 and plotted:
        wide.sort(key=lambda axis: -np.nan_to_num(np.ptp(section.along(axis).sample(plotted, 9), axis=1)).max())
    return section.along(*sorted(wide[:2])), wide
