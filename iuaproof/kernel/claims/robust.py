"""The claim that a classifier is provably robust (Definitions 7.3 and A.5), and the axiom about its balls."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from ..axioms.ranges import range_in
from ..errors import require
from ..evidence import as_interval, enclose, refine
from ..facts import Bound, Fact, Joined, Proof, members
from ..function import Function, Graph
from ..interval import Array, Interval
from ..numbers import HALF, ONE, ZERO, Q, above, show
from ..predicates import LEADS, SEPARATES
from .approximation import require_ranges
from .claim import Axis, Claim, Derived, Goal, box_of


@dataclass(frozen=True, eq=False)
class _InBalls:
    """The proposition that B lies in a ball of the claim, on which its function has been shown to give the label."""

    claim: "Robust"
    which: Array  # per point, whether its ball is among them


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
        """The classifier and its domain. The claim has no δ."""
        return super().goal() if self.function is None else Goal(self.function, self.domain, ZERO)

    def network(self) -> tuple[tuple[Axis, ...], str]:
        """On the domain of the points."""
        return self.domain, self.activation

    @property
    def binary(self) -> bool:
        """Whether one output tells two classes apart."""
        return self.function is not None and len(self.goal().graph.outputs) == 1

    @property
    def threshold(self) -> Q:
        """What an output is compared with."""
        return HALF if self.function is None or self.binary else ZERO

    @property
    def outputs(self) -> Sequence[int]:
        """The class that each output of the network stands for."""
        return [1] if self.binary else range(len(self.classes))

    def centres(self) -> Array:
        """The points as features × points. Rejects unless the claim is well formed."""
        whole, m, n = as_interval([box_of(self.domain)]), len(self.domain), len(self.points)
        require(len(set(self.classes)) == len(self.classes) >= 2, "a claim needs two classes, and names none twice")
        require(self.radius >= 0, "the radius is negative")
        require(len(self.features) == m, "each variable needs one feature")
        require(len(self.labels) == n > 0, "a claim needs points, each with one label")
        require(all(0 <= label < len(self.classes) for label in self.labels), "a label is not one of the classes")
        require(all(len(x) == m for x in self.points), "a point needs one coordinate for each variable")
        centres = np.array([q for x in self.points for q in x], object).reshape(n, m).T
        inside = ((whole.lo <= centres) & (centres <= whole.hi)).all(axis=0)
        require(inside.all(), f"point {inside.argmin()} is outside the domain")
        return centres

    def balls(self) -> Interval:
        """Clipped to the domain, as features × points."""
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

    def conclude(self, proof: Proof, derived: Derived) -> None:
        """It asks for Separates(N, yes, no, threshold) per output: `yes` on its class's balls, `no` on the rest."""
        balls, labels = self.balls(), np.array(self.labels)
        axes = {x: axis for axis, x in enumerate(proof.builder.inputs)}

        @cache
        def in_order(axis: int) -> tuple[Array, list[Q], list[Q]]:
            """Each ball's place along an axis, and the ends in that order: both rise with the ball's centre."""
            order = sorted(range(len(labels)), key=lambda i: self.points[i][axis])
            return np.argsort(order), balls.lo[axis, order].tolist(), balls.hi[axis, order].tolist()

        def holds(p: object) -> Array:
            """The balls on which a proposition is seen to hold."""
            if type(p) is Joined:
                join = np.logical_and if p.op == "and" else np.logical_or
                return reduce(join, map(holds, members(p, p.op)), np.full(len(labels), p.op == "and"))
            if type(p) is Bound and p.form in axes:
                place, lo, hi = in_order(axes[p.form])
                return place >= bisect_left(lo, p.number) if p.end == "lo" else place < bisect_right(hi, p.number)
            return p.which if type(p) is _InBalls and p.claim is self else np.zeros(len(labels), bool)

        require(len(derived.facts) == len(self.outputs), "each class needs one output")
        for label, fact in zip(self.outputs, derived.facts, strict=True):
            _, yes, no, threshold = proof.read(fact, SEPARATES)
            require(threshold == self.threshold, "the proof is for another threshold")
            agrees = self.function is None or (type(yes) is _InBalls and yes.claim is self)
            require(agrees, "the proof says nothing about the claim's function")
            decided = np.where(labels == label, holds(yes), holds(no))
            require(decided.all(), f"class {label} is not decided on the ball of point {decided.argmin()}")


def leads(proof: Proof, claim: Robust, ranges: Sequence[Fact], margin: Q, refinements: Sequence[str]) -> list[Fact]:
    """Leads(F, yes, no, threshold, margin) for each output, where F is f itself, or else that class's lead.

    On each ball the label is shown to lead by the margin. Every other class then trails by as much, since the label's
    output is among its rivals.
    """
    ghosts, balls, labels = [range_in(proof, fact) for fact in ranges], claim.balls(), np.array(claim.labels)
    require_ranges(proof, ghosts, claim.goal().graph if claim.binary else claim.leads(claim.outputs))
    require(margin > 0, "the margin must be positive")
    require(len(refinements) == len(claim.classes), "each class needs one refinement")
    for label in sorted(set(claim.labels)) if proof.checking else ():
        own = np.flatnonzero(labels == label)
        pieces, owner = refine(balls[:, own].in_doubles(), refinements[label])
        found = enclose(claim.leads([label]), pieces, np.zeros(pieces.shape), balls[:, own[owner]])
        shown = found.lo >= above(margin)
        fault = f"on the ball of point {own[owner[shown.argmin()]]}, its label is not shown to lead by {show(margin)}"
        require(shown.all(), fault)
    sides = [(_InBalls(claim, labels == label), _InBalls(claim, labels != label)) for label in claim.outputs]
    return [proof._axiom("lead", LEADS, f, *sides[i], claim.threshold, margin) for i, f in enumerate(ghosts)]
