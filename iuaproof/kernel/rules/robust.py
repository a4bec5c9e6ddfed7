"""The rules for robust classifiers: from a function with a margin (Theorems 7.4 and A.6), or from points alone."""

from bisect import bisect_left, bisect_right
from functools import cache

import numpy as np

from .. import gadgets, work
from ..builder import Builder, Form
from ..errors import Rejected, require
from ..evidence import Cell, charge_cells, enclose, refine
from ..interval import Array
from ..lemma import Lemma
from ..lemmas import robust
from ..numbers import HALF, ZERO, Q, above, show
from ..rule import Approximates, Context, Data, Derivation, Step, box_of
from .labelled import Classifies, Robust, claim_of
from .slices import Switch

COMPARISONS = 10**10  # faces and regions, times points


def _charge_balls(claim: Robust, passes: int) -> None:
    """Count the work of finding the balls, and of so many passes over all of them in NumPy."""
    points = len(claim.points)
    work.spend(points * len(claim.domain) * work.WEIGHT + points * passes, f"{points:,} balls")


class Margin(Step, frozen=True, tag="margin"):
    """On each ball the label leads by a margin, and an earlier step approximates to within less than that."""

    approximation: int  # the step for f if it has one output, and otherwise for each class's lead
    outputs: int
    margin: Q
    refinements: tuple[str, ...]  # per class, how to divide its balls; see `refine`

    def lemmas(self) -> list[Lemma]:
        return [robust.BINARY if self.outputs == 1 else robust.SEVERAL]

    def charge(self, context: Context) -> None:
        claim = claim_of(context)
        _charge_balls(claim, 4 * len(claim.classes))
        claim.centres()  # rejects an ill-formed claim
        present, nodes = set(claim.labels), len(claim.goal().graph.nodes)
        for label, refinement in enumerate(self.refinements[: len(claim.classes)]):
            if label in present:
                work.spend(4 * (nodes + len(claim.classes)) * work.WEIGHT, f"the leads of {len(present):,} classes")
                charge_cells(claim.leads([label]), refinement)

    def weights(self, context: Context) -> int:
        step, earlier = context.cite(self.approximation)
        return step.weights(earlier)

    def prove(self, context: Context) -> Derivation:
        claim = claim_of(context)
        balls, theorem = claim.balls(), context.theorem(self.approximation)
        if not isinstance(theorem, Approximates):
            raise Rejected("the cited step is not about an approximation")
        wanted = claim.goal().graph if claim.binary else claim.leads(range(len(claim.classes)))
        require(self.outputs == len(wanted.outputs), "the function has another number of outputs")
        require(theorem.goal.box == box_of(claim.domain), "the cited step is about another domain")
        require(theorem.goal.graph.same_as(wanted), "the cited step is about another function")
        require(self.margin > 0, "the margin must be positive")
        require(len(self.refinements) == len(claim.classes), "each class needs one refinement")
        for label in sorted(set(claim.labels)):
            members = np.flatnonzero(np.array(claim.labels) == label)
            pieces, owner = refine(balls[:, members].in_doubles(), self.refinements[label])
            found = enclose(claim.leads([label]), pieces, np.zeros(pieces.lo.shape), balls[:, members[owner]])
            holds = found.lo >= above(self.margin)
            require(
                bool(holds.all()),
                f"on the ball of point {members[owner[holds.argmin()]]}, "
                f"its label is not shown to lead by {show(self.margin)}",
            )
        return Derivation(Classifies(), {"δ": theorem.goal.delta, "margin": self.margin})

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        step, earlier = context.cite(self.approximation)
        return step.build(earlier, net, inputs)


class Face(Data, frozen=True, array_like=True):
    """A region reaches up to `inner` on this axis, and from `outer` on, a ball is beyond it."""

    axis: int
    inner: Q
    outer: Q


class Output(Data, frozen=True):
    """A class's output: the signal for the union of its regions, plus offset + slopes·x to break ties elsewhere."""

    regions: tuple[tuple[Face, ...], ...]
    slopes: tuple[Q, ...]
    offset: Q


class Regions(Step, frozen=True, tag="regions"):
    """Each ball lies in a region of its own class, and beyond a face of every region of the other classes."""

    switch: Switch
    fan_in: int  # wider unions are taken in groups, since float32 errors grow with the length of a sum
    eta: Q  # how far rounding may move an output
    outputs: tuple[Output, ...]

    def lemmas(self) -> list[Lemma]:
        return [robust.REGIONS]

    def charge(self, context: Context) -> None:
        _charge_balls(claim_of(context), self.weights(context) // 16)

    def weights(self, context: Context) -> int:
        return sum(len(out.slopes) + sum(2 + 3 * len(region) for region in out.regions) for out in self.outputs)

    def _claim(self, context: Context) -> Robust:
        claim = claim_of(context)
        m, regions = len(claim.domain), [region for output in self.outputs for region in output.regions]
        faces = [face for region in regions for face in region]
        require(claim.function is None, "regions say nothing about the claim's function")
        require(len(self.outputs) == len(claim.classes), "each class needs one output")
        require(all(len(output.slopes) == m for output in self.outputs), "an output needs one slope for each variable")
        require(self.fan_in >= 2, "a union must take at least 2 signals")
        require((len(faces) + len(regions)) * len(claim.points) <= COMPARISONS, "the regions have too many faces")
        require(all(0 <= face.axis < m for face in faces), "a face names an axis that does not exist")
        require(all(face.inner != face.outer for face in faces), "a face has no thickness")
        return claim

    def prove(self, context: Context) -> Derivation:
        claim = self._claim(context)
        balls, labels = claim.balls(), np.array(claim.labels)
        require(self.eta >= 0, "η must not be negative")

        @cache
        def in_order(axis: int) -> tuple[Array, list[Q], list[Q]]:
            """Each ball's place along an axis, and the ends in that order: both rise with the ball's centre."""
            order = sorted(range(len(labels)), key=lambda i: claim.points[i][axis])
            return np.argsort(order), balls.lo[axis, order].tolist(), balls.hi[axis, order].tolist()

        def sides(face: Face) -> tuple[Array, Array]:
            """Which balls are inside the face, and which beyond it."""
            (place, lo, hi), (a, b) = in_order(face.axis), sorted([face.inner, face.outer])
            under, over = place < bisect_right(hi, a), place >= bisect_left(lo, b)
            return (under, over) if face.inner < face.outer else (over, under)

        covered = np.zeros(len(labels), bool)
        for label, output in enumerate(self.outputs):
            for number, region in enumerate(output.regions):
                inside, allowed = labels == label, labels == label
                for within, beyond in map(sides, region):
                    inside, allowed = inside & within, allowed | beyond
                require(
                    bool(allowed.all()),
                    f"the ball of point {allowed.argmin()} is not beyond a face of region {number} of class {label}",
                )
                covered |= inside
        require(bool(covered.all()), f"the ball of point {covered.argmin()} lies in no region of its class")
        domain = box_of(claim.domain)
        lean = max(abs(end) for out in self.outputs for end in Cell(out.slopes, out.offset, ZERO).model_range(domain))
        return Derivation(Classifies(), self.switch.values(context) | {"G": Q(self.fan_in), "η": self.eta, "λ": lean})

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        self._claim(context)
        step, epsilon = self.switch.unit(net), self.switch.epsilon

        def beyond(face: Face) -> Form:
            middle, thickness = (face.inner + face.outer) / 2, abs(face.outer - face.inner)
            over: Form = gadgets.plane(step, inputs[face.axis], middle, epsilon / thickness)
            return over if face.inner < face.outer else 1 - over

        def union(signals: list[Form]) -> Form:
            if len(signals) > self.fan_in:
                return union([union(signals[i : i + self.fan_in]) for i in range(0, len(signals), self.fan_in)])
            total = sum(signals, Form(ZERO))
            return gadgets.union(step, total, HALF) if len(signals) > 1 else total

        outputs = []
        for output in self.outputs:
            total = union([1 - union([beyond(face) for face in region]) for region in output.regions]) + output.offset
            for x, slope in zip(inputs, output.slopes, strict=True):
                total = gadgets.incline(total, lambda form: form, x, slope)
            outputs.append(net.sum(total, self.eta, "an output"))
        return outputs


AnyClaim = Robust
AnyStep = Margin | Regions
