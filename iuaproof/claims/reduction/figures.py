"""A formula's network against the gap."""

import numpy as np

from ...kernel.claims.reduction import Reduction
from ...kernel.network import Network
from ...kernel.numbers import nearest
from ...present.canvas import BLUE, PALE, legend, panel
from ...present.document import Block, Figure
from ...present.sections import Plottable, drawable


def gap(claim: Reduction, witness: str | None, network: Network) -> list[Block]:
    net, delta, m = Plottable.of_network(network), float(drawable(nearest(claim.delta))), network.inputs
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
