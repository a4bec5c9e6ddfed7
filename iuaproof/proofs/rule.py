"""What every rule looks like. A step of a certificate is one use of a rule."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..kernel.activation import Activation
from ..kernel.axioms.cells import Cells
from ..kernel.claims.claim import Claim, Data, Derived, Goal
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact, Proof
from ..kernel.lemma import Lemma
from ..kernel.numbers import Q
from .notation import numbers


class Output(NamedTuple):
    """What is known of one output of a network that approximates f."""

    near: Fact  # Near(N, F, δ)
    within: Fact  # Within(F, a, b)


class Lemmas:
    """The library at one step's parameters."""

    def __init__(self, proof: Proof, values: Mapping[str, Q], known: Sequence[Fact] = ()) -> None:
        self._proof, self._values, self._known = proof, values, known
        self._ready: dict[Lemma, Callable[..., Fact]] = {}

    def __call__(self, lemma: Lemma, chosen: str = "") -> Callable[..., Fact]:
        """The lemma, to be applied to facts and then to the numbers that `chosen` names."""
        if lemma not in self._ready:
            self._ready[lemma] = self._proof.inference(lemma, self._values, self._known, numbers(chosen))
        return self._ready[lemma]


@dataclass(frozen=True)
class Prepared:
    """A step whose evidence has been checked. It may then be applied to inputs any number of times."""

    values: dict[str, Q]  # the parameters of its lemmas
    # From the facts Within(X, a, b) of its inputs: the outputs of an approximation, or else what the claim asks for.
    derive: Callable[[Sequence[Fact]], list[Output] | Derived]
    notes: dict[str, str] = field(default_factory=dict)  # where a measured value was attained
    cells: Cells | None = None  # the evidence for its function, if it has its own


class ProofStep(Data, frozen=True, tag_field="rule"):
    """One use of a rule."""

    def cited(self) -> list[int]:
        """The earlier steps that it builds on."""
        return []

    def lemmas(self, claim: Claim) -> list[Lemma]:
        """Those that it may apply. What they use is added."""
        raise NotImplementedError

    def charge(self, context: "Context") -> None:
        """Count the work of `prepare`, as far as the step's sizes tell it; see `work`."""
        raise NotImplementedError

    def weights(self, context: "Context") -> int:
        """About how many weights one use of it makes, or does the work of."""
        raise NotImplementedError

    def prepare(self, context: "Context") -> Prepared:
        raise NotImplementedError


class Approximating(ProofStep, frozen=True):
    """A step whose network approximates a function."""

    goal: Goal | None  # None for the claim's own

    def goal_in(self, claim: Claim) -> Goal:
        return self.goal or claim.goal()


@dataclass(frozen=True)
class Context:
    """What a step may see: the claim, the proof in the making, and the steps before it."""

    claim: Claim
    proof: Proof
    steps: Sequence[ProofStep]
    index: int  # of the step in hand
    prepared: Sequence[Prepared] = ()

    @property
    def activation(self) -> Activation:
        return self.proof.builder.activation

    def cite(self, index: int) -> tuple[Approximating, "Context"]:
        """An earlier step, and what that step may see."""
        require(0 <= index < self.index, f"step {index} is cited, but is not an earlier step")
        step = self.steps[index]
        if not isinstance(step, Approximating):
            raise Rejected(f"step {index} is not about an approximation")
        return step, Context(self.claim, self.proof, self.steps, index, self.prepared)

    def goal(self, index: int) -> Goal:
        """That of an earlier step."""
        return self.cite(index)[0].goal_in(self.claim)

    def outputs(self, index: int, inputs: Sequence[Fact]) -> list[Output]:
        """An earlier step, applied to these inputs."""
        self.cite(index)
        derived = self.prepared[index].derive(inputs)
        return [] if isinstance(derived, Derived) else derived
