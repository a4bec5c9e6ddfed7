"""The README's picture: `python -m iuaproof.reporting.overview docs/images/overview.png`."""

import sys

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..api.bounds import bounds
from ..api.certify import certify
from ..formats.files import write_bytes
from .canvas import BLUE, ORANGE, PALE, image, styled
from .model import Picture

FUNCTION, DELTA, BOX = "sin(2*x)+1", 0.25, (1.7, 3.3)


def overview() -> bytes:
    result = certify(FUNCTION, domain="x=0:5", delta=DELTA)
    x = np.linspace(0, 5, 2001)
    f, network = np.sin(2 * x) + 1, bounds(result, boxes=np.stack([x, x], axis=1)[:, None]).bounds[:, 0, 0]
    (lo, hi), inside = bounds(result, boxes=[[BOX]]).bounds[0, 0], f[(BOX[0] <= x) & (x <= BOX[1])]
    with styled():
        figure = Figure(figsize=(8, 3.1), layout="constrained")
        axes = figure.add_subplot(xlabel="x", xlim=(0, 5), ylim=(-0.4, 2.75))
        axes.fill_between(x, f - DELTA, f + DELTA, color=PALE, label=f"f ± δ, with δ = {DELTA}")
        axes.plot(x, f, "--", color=BLUE, label=f"f = {FUNCTION}")
        axes.plot(x, network, color=ORANGE, label=f"the certified network, {result.neurons} neurons")
        axes.add_patch(Rectangle((BOX[0], lo), BOX[1] - BOX[0], hi - lo, fill=False, linewidth=1.2))
        text = f"On the box {BOX[0]} ≤ x ≤ {BOX[1]}\nrange of f: [{inside.min():.2f}, {inside.max():.2f}]\n"
        axes.text(sum(BOX) / 2 - 0.1, hi + 0.1, f"{text}interval bounds: [{lo:.2f}, {hi:.2f}]", ha="center")
        axes.legend(loc="upper center", ncols=3, fontsize=9, borderaxespad=0)
    return image(Picture("", figure), "png")


if __name__ == "__main__":
    write_bytes(sys.argv[1], overview())
