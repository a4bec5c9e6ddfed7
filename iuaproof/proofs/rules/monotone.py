"""The rule for `monotone`: a signed network that is within δ of f at every point."""

from collections.abc import Sequence

from ...kernel import limits
from ...kernel.axioms.cells import Cells, Scope
from ...kernel.axioms.signed import Row, Shears, Signed, compared, sheared
from ...kernel.claims.claim import Claim, Goal
from ...kernel.errors import require
from ...kernel.evidence import Evidence
from ...kernel.facts import Fact
from ...kernel.formula import parse
from ...kernel.function import Function
from ...kernel.lemma import Lemma
from .. import quotas, work
from ..activations import degree
from ..costs import charge_cells, charge_evidence, in_doubles
from ..lemmas import monotone
from ..rule import Approximating, Context, Lemmas, Output, Prepared


def is_rewritable(function: Function) -> bool:
    """Whether it is small enough to put to z3."""
    return len(function.nodes) <= quotas.REWRITTEN_NODES and degree(function) <= quotas.REWRITTEN_DEGREE


class Monotone(Approximating, frozen=True, tag="monotone"):
    rows: list[Row]  # one for each neuron, and then the output
    rewritten: str | None  # f, written so that its enclosures are tighter
    shears: Shears  # sums of variables that are taken for one
    refinement: str  # on which N − f is enclosed
    range: Evidence  # shows where f's values lie, and that it is defined

    def _function(self, goal: Goal) -> Function:
        function = goal.graph if self.rewritten is None else parse(self.rewritten, goal.names)
        require(len(function.outputs) == len(goal.graph.outputs) == 1, "the rule is for a function of one output")
        small = self.rewritten is None or (is_rewritable(function) and is_rewritable(goal.graph))
        require(small, "the formula is too large to be rewritten")
        return function

    def _require_rows(self, inputs: int) -> None:
        require(len(self.rows) > 0, "the network needs an output")
        for number, row in enumerate(self.rows):
            earlier = all(0 <= source < inputs + number for source, _ in row.terms)
            require(earlier, f"row {number} reads a value that is no input or earlier neuron")

    def lemmas(self, claim: Claim) -> list[Lemma]:
        return monotone.LEMMAS

    def charge(self, context: Context) -> None:
        goal = self.goal_in(context.claim)
        self._require_rows(len(goal.domain))
        sheared(goal.box, self.shears)
        charge_evidence(goal.graph, self.range)
        difference, values = compared(self._function(goal), self.rows, self.shears, context.proof.builder)
        charge_cells(difference, self.refinement)
        work.spend(2 * in_doubles(values, 2), f"the sizes of {len(self.rows):,} neurons")
        work.spend(work.SECOND * limits.SOLVER_SECONDS * (self.rewritten is not None), "its rewritten formulas")

    def weights(self, context: Context) -> int:
        return sum(1 + len(row.terms) for row in self.rows)

    def prepare(self, context: Context) -> Prepared:
        goal = self.goal_in(context.claim)
        cells = Cells(context.proof, goal.graph, goal.box, self.range)
        network = Signed(cells, self.rows, self._function(goal), self.shears, self.refinement)
        values = {"δ": goal.delta, "η": self.rows[-1].allowed, "error": network.error}
        use = Lemmas(context.proof, values)

        def derive(inputs: Sequence[Fact]) -> list[Output]:
            scope = Scope(cells, inputs)
            return [Output(use(monotone.TOTAL)(use(monotone.CORNERS)(*network.on(scope))), scope.within())]

        return Prepared(values, derive, cells=cells)
