"""The claim that a classifier is provably robust on labelled points (Definitions 7.3 and A.5), and its refutation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..errors import Rejected, require
from ..evidence import as_interval
from ..function import Function, Graph
from ..image import DEFINED, image
from ..interval import Array, Interval, point
from ..numbers import HALF, ONE, ZERO, Box, Q
from ..rule import Axis, Claim, Context, Goal, Theorem, box_of

POINTS = 100_000
COORDINATES = 2_000_000  # points times features
CLASSES = 1_000


class Classifies(Theorem):
    """The step's network makes the claim true."""


class Robust(Claim, frozen=True, tag="robust"):
    """On each point's ℓ∞ ball, clipped to the domain, the network's interval bounds decide for the point's label.

    Output i stands for class i: the label's bounds lie above `threshold`, and all others below it. For a function
    of one output the network has one too, below 1/2 for class 0 and above it for class 1. If there is a function,
    it too gives the label on the whole ball.
    """

    function: str | None
    domain: tuple[Axis, ...]
    radius: Q
    activation: str
    features: tuple[str, ...]  # what each input is called in the data
    classes: tuple[str, ...]
    labels: tuple[int, ...]  # positions in `classes`
    points: tuple[tuple[Q, ...], ...]

    def goal(self) -> Goal:
        """The classifier and its domain. The claim has no δ, so a step that approximates states its own goal."""
        return super().goal() if self.function is None else Goal(self.function, self.domain, ZERO)

    def network(self) -> tuple[tuple[Axis, ...], str]:
        return self.domain, self.activation

    def conclude(self, theorem: Theorem) -> None:
        require(isinstance(theorem, Classifies), "the last step is not about robustness")

    @property
    def binary(self) -> bool:
        """Whether one output tells two classes apart."""
        return self.function is not None and len(self.goal().graph.outputs) == 1

    @property
    def threshold(self) -> Q:
        return HALF if self.function is None or self.binary else ZERO

    def centres(self) -> Array:
        """The points as features × points. Rejects unless the claim is well formed."""
        whole, m, n = as_interval([box_of(self.domain)]), len(self.domain), len(self.points)
        require(0 < n <= POINTS, f"a claim has from 1 to {POINTS:,} points")
        require(n * m <= COORDINATES, f"the points have more than {COORDINATES:,} coordinates")
        require(2 <= len(self.classes) <= CLASSES, f"a claim has from 2 to {CLASSES:,} classes")
        require(len(set(self.classes)) == len(self.classes), "a class is named twice")
        require(self.radius >= 0, "the radius is negative")
        require(len(self.features) == m, "each variable needs one feature")
        require(len(self.labels) == n, "each point needs one label")
        require(all(0 <= label < len(self.classes) for label in self.labels), "a label is not one of the classes")
        require(all(len(x) == m for x in self.points), "a point needs one coordinate for each variable")
        centres = np.array([q for x in self.points for q in x], object).reshape(n, m).T
        inside = ((whole.lo <= centres) & (centres <= whole.hi)).all(axis=0)
        require(bool(inside.all()), f"point {inside.argmin()} is outside the domain")
        return centres

    def balls(self) -> Interval:
        centres, whole = self.centres(), as_interval([box_of(self.domain)])
        return Interval(centres - self.radius, centres + self.radius).meet(whole)

    def leads(self, labels: Iterable[int]) -> Function:
        """For each of these classes, f_i − max of the other outputs: it is positive where f decides for the class."""
        function, graph = self.goal().graph, Graph()
        f = graph.include(function)
        f = [graph.constant(HALF), *f] if len(f) == 1 else f
        require(len(f) == len(self.classes), f"the function has {len(f)} classes, and the claim {len(self.classes)}")

        def lead(i: int) -> int:
            rival = reduce(lambda a, b: graph.node("max", sorted([a, b])), f[:i] + f[i + 1 :])
            return graph.sum([(ONE, f[i]), (-ONE, rival)])

        return graph.function(function.variables, list(map(lead, labels)))


def claim_of(context: Context) -> Robust:
    if not isinstance(context.claim, Robust):
        raise Rejected("the claim is not about robustness")
    return context.claim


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
    lead = image(claim.leads([label]), point(x[:, None]))
    most = lead.values.hi[0, 0]
    wins_ties = claim.binary and label == 1  # Definition 7.2 gives 1/2 itself to class 1
    wrong = lead.doubt[0] == DEFINED and (most < 0 if wins_ties else most <= 0)
    require(bool(wrong), "the function is not shown to give the witness another class")
    values = image(claim.goal().graph, point(x[:, None])).values.in_doubles()
    outputs = zip(values.lo[:, 0].tolist(), values.hi[:, 0].tolist(), strict=True)
    return Refutation((index,), tuple((q, q) for q in at), tuple(outputs))
