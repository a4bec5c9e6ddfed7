"""Pictures for the claims that are not approximations: a range, a robust classifier and a reduction."""

import numpy as np
from matplotlib.collections import PolyCollection

from ...api.results import shortened
from ...kernel.interval import doubles
from ...kernel.network import Network
from ...kernel.numbers import nearest
from ...kernel.rules.extent import Range
from ...kernel.rules.labelled import Robust
from ...kernel.rules.reduction import Reduction
from ...search.floats import network_bounds
from ..canvas import BLUE, GREY, ORANGE, PALE, legend, panel
from ..model import Block, Figure
from .sections import OUTPUTS, drawable, function_of, network_of, section_of

_MARKERS, _POINTS = "os^vDPX*<>", 400


def extent(claim: Range) -> list[Block]:
    f = function_of(claim.goal())
    section, wide = section_of(claim.domain, f)
    line, pictures = section.along(wide[0]), []
    for output, (y, ends) in enumerate(zip(line.sample(f)[:OUTPUTS], claim.bounds, strict=False)):
        lo, hi = drawable([nearest(end) for end in ends])
        label = f"output {output}" if len(claim.bounds) > 1 else "f"
        if len(wide) > 1:
            pictures.append(section.map(label, section.sample(f)[output], vmin=lo, vmax=max(lo, hi))[0])
        picture, axes = line.panel("f between its bounds")
        (x,) = line.ticks(f.budget)
        axes.plot(x, y, color=BLUE, label=label)
        axes.hlines([lo, hi], x[0], x[-1], color=ORANGE, ls="--", label="bounds")
        legend(axes)
        pictures.append(picture)
    caption = f"A map{section.rest}, coloured from the lower bound to the upper. " * (len(wide) > 1)
    caption += f"f along {line.names[wide[0]]}{line.rest}, between the claimed bounds."
    return [Figure("function", pictures, caption + " A section need not pass through f's extremes." * (len(wide) > 1))]


def classifier(claim: Robust, network: Network) -> list[Block]:
    net, threshold = network_of(network), nearest(claim.threshold)
    shown = np.unique(np.linspace(0, len(claim.labels) - 1, min(_POINTS, net.budget)).astype(int))
    points, labels = doubles(np.array(claim.points, object))[shown].T, np.array(claim.labels)[shown]
    balls = claim.balls()[:, shown].in_doubles()
    section, _ = section_of(claim.domain, None, np.median(points, axis=1))
    found, flat = section.sample(net), len(section.free) == 2
    first, axes = section.panel("The labelled points, and the network's classes", "output")
    if flat:
        classes = found[0] > threshold if claim.binary else found.argmax(axis=0)
        axes.pcolormesh(
            *section.ticks(net.budget), classes % 10, cmap="tab10", vmin=-0.5, vmax=9.5, alpha=0.2, rasterized=True
        )
        corners = [
            np.stack([balls.lo[j], balls.hi[j]], axis=1)[:, order]
            for j, order in zip(section.free, ([0, 1, 1, 0], [0, 0, 1, 1]), strict=True)
        ]
        axes.add_collection(
            PolyCollection(list(np.stack(corners, axis=-1)), facecolor="none", edgecolor=GREY, lw=0.3, rasterized=True)
        )
    else:
        for output, y in enumerate(found[: len(_MARKERS)]):
            axes.plot(section.ticks(net.budget)[0], y, color=GREY if claim.binary else f"C{output}")
    for label in np.unique(labels).tolist():
        own = points[:, labels == label]
        y = own[section.free[1]] if flat else np.full(own.shape[1], threshold)
        name = f" {shortened(claim.classes[label], 14)[:15]}" if label < 6 else None  # a leading _ would hide it
        axes.plot(own[section.free[0]], y, _MARKERS[label % 10], color=f"C{label % 10}", ms=3, label=name)
    legend(axes)

    bounds, order = network_bounds(network, balls), np.arange(len(shown))
    second, axes = panel("The network's bounds on each ball, against the threshold", "point")
    if claim.binary:
        ends = {
            "lower, class 1": np.where(labels == 1, bounds.lo[0], np.nan),
            "upper, class 0": np.where(labels == 0, bounds.hi[0], np.nan),
        }
    else:
        others = np.where(np.arange(len(bounds.hi))[:, None] == labels, -np.inf, bounds.hi)
        ends = {"lower, own class": bounds.lo[labels, order], "upper, others": others.max(axis=0)}
    for (name, y), marker, colour in zip(ends.items(), "^v", (BLUE, ORANGE), strict=True):
        axes.plot(shown, y, marker, color=colour, ms=3, label=name)
    axes.axhline(threshold, color=GREY, ls="--")
    legend(axes)
    caption = (
        f"{len(shown):,} of the {len(claim.labels):,} points, "
        + f"over the network's {'classes' if flat else 'outputs'}{section.rest}."
        + " The points are projected onto this section, so some may lie over another class." * bool(section.rest)
        + " Then the bounds that decide each ball, which must stay on their sides of the dashed threshold."
    )
    return [Figure("classifier", [first, second], caption)]


def gap(claim: Reduction, witness: str | None, network: Network) -> list[Block]:
    net, delta, m = network_of(network), float(drawable(nearest(claim.delta))), network.inputs
    corner = np.array([bit == "1" for bit in witness or "1" * m], float)[:, None]
    t = np.linspace(0, 1, min(net.budget, 300))
    samples = np.random.default_rng(0).integers(2, size=(m, len(t))).astype(float)
    first, line = panel(
        "The network along a diagonal of the cube",
        "from the opposite corner to " + ("the witness" if witness else "(1, …, 1)"),
    )
    line.plot(t, net.at(t * corner + (1 - t) * (1 - corner))[0], color=BLUE, label="network")
    second, corners = panel("The network at random assignments", "random assignments, sorted")
    corners.plot(np.sort(net.at(samples)[0]), ".", color=BLUE, ms=3, label="network")
    for axes in (line, corners):
        axes.axhspan(0.5 - delta, 0.5 + delta, color=PALE, label="the gap 1/2 ± δ")
        axes.set_ylim(-0.05, 1.05)
        legend(axes)
    caption = f"The network along one diagonal of the cube, and at {len(t)} random assignments."
    return [Figure("gap", [first, second], caption)]
