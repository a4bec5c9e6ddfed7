"""Confirms a robust classifier: the built network on the balls, in mpmath."""

from dataclasses import dataclass

import numpy as np

from ..kernel.interval import Interval, doubles
from ..kernel.network import Network
from ..kernel.numbers import Q, nearest
from ..kernel.rules.labelled import Robust
from ..search.floats import network_bounds
from . import precise
from .approximation import Confirmation, Disagreement

_EDGES = 1_000_000  # balls times weights that mpmath is given


@dataclass(frozen=True)
class BallsConfirmation(Confirmation):
    """`worst` is the largest share of the margin that the bounds on a ball use up."""

    def __str__(self) -> str:
        what = f"all {self.boxes:,}" if self.coverage == "all" else f"the worst {self.boxes:,} of {self.searched:,}"
        return f"mpmath, {what} balls; at most {self.worst:.4f} of the margin is used"


def confirm(claim: Robust, network: Network, margin: Q) -> BallsConfirmation:
    """`margin` is how far the outputs of a perfect network would be from the threshold."""
    balls, labels = claim.balls(), np.array(claim.labels)
    # Outputs × balls: whether the output must be above the threshold.
    high = (np.array([1]) if claim.binary else np.arange(len(claim.classes)))[:, None] == labels
    rough = network_bounds(network, Interval(doubles(balls.lo), doubles(balls.hi)))
    threshold = nearest(claim.threshold)
    room = np.where(high, rough.lo - threshold, threshold - rough.hi).min(axis=0)
    edges = network.size + sum(len(layer.sources) for layer in network.layers)
    chosen = np.argsort(room, kind="stable")[: max(2, _EDGES // edges)]
    least, level = np.inf, precise.span(claim.threshold)
    for index, outputs in zip(chosen, precise.network_on(network, balls[:, chosen]), strict=True):
        spans = [bounds - level if up else level - bounds for bounds, up in zip(outputs, high[:, index], strict=True)]
        spare = min(precise.ends(span)[0] for span in spans)
        if not spare > 0:
            raise Disagreement(f"the proved network does not decide for the label on the ball of point {index}")
        least = min(least, float(spare))
    if claim.function is not None:
        leads = {label: claim.leads([label]) for label in set(labels[chosen].tolist())}
        for index in chosen[:1000]:
            (lead,) = precise.function_on(leads[labels[index]], list(map(precise.span, claim.points[index])))
            if precise.ends(lead)[1] <= 0:
                raise Disagreement(f"the function does not give point {index} its label")
    worst = max(0.0, 1 - least / nearest(margin))
    return BallsConfirmation("all" if len(chosen) == len(labels) else "sampled", len(chosen), worst, len(labels))
