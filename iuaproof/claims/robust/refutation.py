"""Shows in rigorous arithmetic that no network makes a claim of robustness true."""

from dataclasses import dataclass

import numpy as np

from ...kernel.claims.robust import Robust
from ...kernel.errors import require
from ...kernel.evaluation import DEFINED, evaluate
from ...kernel.interval import Interval, point
from ...kernel.numbers import Box, Q


@dataclass(frozen=True)
class Refutation:
    """No network makes the claim true."""

    points: tuple[int, ...]  # two whose balls meet, or one on whose ball the function gives another class
    box: Box  # where they meet, or where it does
    function: tuple[tuple[float, float], ...] = ()  # holds each output there


def _ball(claim: Robust, balls: Interval, index: int) -> Interval:
    require(0 <= index < len(claim.points), f"point {index} does not exist")
    return balls[:, index]


def check_conflict(claim: Robust, first: int, second: int) -> Refutation:
    """Reject unless the two points have different labels and their balls share a point."""
    balls = claim.balls()
    shared = _ball(claim, balls, first).meet(_ball(claim, balls, second))
    require(claim.labels[first] != claim.labels[second], "the two points have the same label")
    require(bool((shared.lo <= shared.hi).all()), "the two balls do not meet")
    return Refutation((first, second), tuple(zip(shared.lo, shared.hi, strict=True)))


def check_misclassified(claim: Robust, index: int, at: tuple[Q, ...]) -> Refutation:
    """Reject unless `at` is in the point's ball and the function does not give it the point's label."""
    ball, x = _ball(claim, claim.balls(), index), np.array(at, object)
    require(len(at) == len(claim.domain), "the witness needs one coordinate for each variable")
    require(bool(((ball.lo <= x) & (x <= ball.hi)).all()), "the witness is not in the point's ball")
    label = claim.labels[index]
    lead = evaluate(claim.leads([label]), point(x[:, None]))
    most = lead.values.hi[0, 0]
    wins_ties = claim.binary and label == 1  # Definition 7.2 gives 1/2 itself to class 1
    wrong = lead.doubt[0] == DEFINED and (most < 0 if wins_ties else most <= 0)
    require(bool(wrong), "the function is not shown to give the witness another class")
    values = evaluate(claim.goal().graph, point(x[:, None])).values.in_doubles()
    outputs = zip(values.lo[:, 0].tolist(), values.hi[:, 0].tolist(), strict=True)
    return Refutation((index,), tuple((q, q) for q in at), tuple(outputs))
