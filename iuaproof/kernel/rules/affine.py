"""The rule for a function that one affine model approximates."""

from .. import gadgets
from ..builder import Builder, Form
from ..errors import require
from ..evidence import Cell, Evidence, Tiling, charge_cells
from ..lemma import Lemma
from ..lemmas import affine
from ..numbers import ZERO, Q
from ..rule import Approximates, Context, Derivation, Goal, Step


class Affine(Step, frozen=True, tag="affine"):
    goal: Goal | None
    eta: Q
    model: Cell
    refinement: str

    def lemmas(self) -> list[Lemma]:
        return [affine.THEOREM]

    def charge(self, context: Context) -> None:
        charge_cells((self.goal or context.claim.goal()).graph, self.refinement)

    def weights(self, context: Context) -> int:
        return 1 + len(self.model.slopes)

    def prove(self, context: Context) -> Derivation:
        goal = self.goal or context.claim.goal()
        require(self.eta >= 0, "η must not be negative")
        tiling = Tiling(Evidence((ZERO,) * len(goal.box), [self.model], self.refinement), goal.box)
        tiling.prove(goal.graph)
        values = {"δ": goal.delta, "η": self.eta, "error": self.model.error}
        return Derivation(Approximates(goal, (tiling.root.range,)), values)

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        require(len(self.model.slopes) == len(inputs), "the model needs one slope for each variable")
        total = Form(self.model.offset)
        for x, slope in zip(inputs, self.model.slopes, strict=True):
            total = gadgets.incline(total, lambda form: form, x, slope)
        return [net.sum(total, self.eta, "the output")]
