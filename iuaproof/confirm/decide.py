"""Decides by search whether a network δ-interval approximates f. Only the kernel says yes or no."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..kernel.boxes import Witness, check_cover, check_witness
from ..kernel.errors import Rejected
from ..kernel.function import Function
from ..kernel.network import Network
from ..kernel.numbers import Box, nearest
from ..kernel.rule import Goal
from ..search.defined import single_outputs
from ..search.extent import extent
from .approximation import inside
from .families import sweep
from .worst import cost, worst_boxes


@dataclass(frozen=True)
class Decision:
    """`covered` or a `witness`; with neither, the search was inconclusive."""

    covered: bool
    witness: Witness | None
    boxes: int  # families and boxes examined
    worst: float  # the largest error found in floats, divided by δ


def violation(function: Function, goal: Goal, network: Network, output: int, box: Box) -> Witness | None:
    """The box as a witness against one output, if the kernel confirms it."""
    refinement = str(extent(function, box, 0, nearest(goal.delta) * 1e-4, 20_000).splits)
    with suppress(Rejected):
        return check_witness(function, goal.box, goal.delta, network, output, box, refinement)
    return None


def decide(goal: Goal, network: Network, effort: float = 1) -> Decision:
    """At effort 1 the search takes seconds."""
    delta, boxes, worst, covered = nearest(goal.delta), 0, 0.0, True
    for output, function in enumerate(single_outputs(goal.graph)):
        most = int(effort * min(4e7 / network.size, 2e7 / cost(function), 400_000))
        # A short sweep first: its leftovers point to violations, and those are cheaper to find than a cover.
        for budget in (most // 50, most):
            swept = sweep(function, goal.box, goal.delta, network, output, budget)
            found = worst_boxes(function, goal.box, delta, network, output, 1, swept.suspects)
            boxes, worst = boxes + swept.families + found.tried, max(worst, found.errors[0] / delta)
            exact = inside(found.boxes, goal.box)
            for i in np.flatnonzero(found.errors > 0.98 * delta)[: 0 if swept.cover else 4]:
                box = tuple(zip(exact.lo[:, i], exact.hi[:, i], strict=True))
                if witness := violation(function, goal, network, output, box):
                    return Decision(False, witness, boxes, worst)
            if swept.cover:
                with suppress(Rejected):
                    check_cover(function, goal.box, goal.delta, network, output, swept.cover)
                    break
        else:
            covered = False
    return Decision(covered, None, boxes, worst)
