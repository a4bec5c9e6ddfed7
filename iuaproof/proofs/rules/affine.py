"""The rule for a function that one affine model approximates."""

from collections.abc import Sequence

from ...kernel.axioms.cells import Cells, Scope
from ...kernel.claims.claim import Claim
from ...kernel.evidence import Cell, Evidence
from ...kernel.facts import Fact
from ...kernel.lemma import Lemma
from ...kernel.numbers import ZERO, Q
from ..costs import charge_cells
from ..lemmas import affine
from ..rule import Approximating, Context, Lemmas, Output, Prepared


class Affine(Approximating, frozen=True, tag="affine"):
    eta: Q
    model: Cell
    refinement: str

    def as_evidence(self, dimension: int) -> Evidence:
        """The domain is its one cell."""
        return Evidence((ZERO,) * dimension, [self.model], self.refinement)

    def lemmas(self, claim: Claim) -> list[Lemma]:
        return affine.LEMMAS

    def charge(self, context: Context) -> None:
        charge_cells(self.goal_in(context.claim).graph, self.refinement)

    def weights(self, context: Context) -> int:
        return 1 + len(self.model.slopes)

    def prepare(self, context: Context) -> Prepared:
        goal = self.goal_in(context.claim)
        cells = Cells(context.proof, goal.graph, goal.box, self.as_evidence(len(goal.box)))
        values = {"δ": goal.delta, "η": self.eta, "error": self.model.error}
        use = Lemmas(context.proof, values)

        def derive(inputs: Sequence[Fact]) -> list[Output]:
            scope = Scope(cells, inputs)
            offset, *terms = scope.model(0)
            sloped = (x for x, slope in zip(inputs, self.model.slopes, strict=True) if slope)
            total = use(affine.OFFSET)(offset)
            for term, x in zip(terms, sloped, strict=True):
                total = use(affine.AXIS)(total, term, x)
            everywhere = scope.domain()
            return [Output(use(affine.TOTAL)(total, scope.fits(everywhere.args[0]), everywhere), scope.within())]

        return Prepared(values, derive, cells=cells)
