"""The claim of Definition 5.7."""

from ..axioms.cells import Range
from ..errors import require
from ..facts import Proof
from ..function import Graph
from ..numbers import Q
from ..predicates import BRACKETS
from .claim import Axis, Claim, Derived, Goal


class RangeClaim(Claim, frozen=True, tag="range"):
    """For each output, with least value l, greatest value u and bounds [a, b]: l − δ ≤ a ≤ l and u ≤ b ≤ u + δ."""

    function: str
    domain: tuple[Axis, ...]
    delta: Q
    bounds: tuple[tuple[Q, Q], ...]

    def goal(self) -> Goal:
        """All but the bounds."""
        return Goal(self.function, self.domain, self.delta)

    def network(self) -> None:
        """It has none."""

    def conclude(self, proof: Proof, derived: Derived) -> None:
        """It asks for Brackets(F, a, b, δ), for each output's range F on the whole domain."""
        goal, graph = self.goal(), Graph()
        outputs, box = graph.include(goal.graph), goal.box
        require(self.delta > 0, "δ must be positive")
        require(len(outputs) == len(self.bounds) == len(derived.facts), "each output needs its bounds and its evidence")
        for output, bounds, fact in zip(outputs, self.bounds, derived.facts, strict=True):
            ghost, *numbers = proof.read(fact, BRACKETS)
            is_whole = type(ghost) is Range and ghost.inputs is None and ghost.domain == box
            require(is_whole and graph.include(ghost.function) == [output], "the proof is about another function")
            require(numbers == [*bounds, self.delta], "the proof is for other bounds, or another δ")
