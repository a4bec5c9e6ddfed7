"""The claim of Theorem 3.7."""

from collections.abc import Sequence

from ..axioms.ranges import nodes
from ..errors import require
from ..facts import Proof
from ..function import Function, Graph
from ..numbers import Q
from ..predicates import APPROXIMATES
from .claim import Axis, Claim, Derived, Goal


def require_ranges(proof: Proof, ghosts: Sequence[object], function: Function) -> None:
    """Reject unless the ghosts are the ranges on B of the function's outputs."""
    graph = Graph()
    outputs = graph.include(function)
    require(len(ghosts) == len(outputs), "the function needs one step for each output")
    for number, (ghost, output) in enumerate(zip(ghosts, outputs, strict=True)):
        found = nodes(graph, proof.builder.inputs, [ghost])
        require(found == [output], f"output {number} is proved for another function")


class Approximation(Claim, frozen=True, tag="approximation"):
    """The network that the proof builds δ-interval approximates the function on the domain (Definition 3.6)."""

    function: str
    domain: tuple[Axis, ...]
    delta: Q
    activation: str

    def goal(self) -> Goal:
        """All but the activation."""
        return Goal(self.function, self.domain, self.delta)

    def network(self) -> tuple[tuple[Axis, ...], str]:
        """On the function's domain."""
        return self.domain, self.activation

    def conclude(self, proof: Proof, derived: Derived) -> None:
        """It asks for Approximates(N, F, δ), for each output."""
        found = [proof.read(fact, APPROXIMATES) for fact in derived.facts]
        require(self.delta > 0, "δ must be positive")
        require(all(delta == self.delta for _, _, delta in found), "the proof is for another δ")
        require_ranges(proof, [ghost for _, ghost, _ in found], self.goal().graph)
