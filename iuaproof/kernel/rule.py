"""What every kind of claim and every rule of inference looks like."""

import re
from dataclasses import dataclass, field

from msgspec import Struct

from . import limits
from .activation import Activation, squashable
from .builder import Builder, Form
from .errors import Invalid, Rejected, require
from .formula import NAME, parse
from .function import Function
from .lemma import Lemma
from .numbers import Box, Q, Side, show


class Data(Struct, frozen=True, forbid_unknown_fields=True):
    """A part of a certificate."""


class Axis(Data, frozen=True):
    name: str
    lo: Q
    hi: Q


def box_of(domain: tuple[Axis, ...]) -> Box:
    if not 0 < len(domain) <= limits.VARIABLES:
        raise Invalid(f"a domain has from 1 to {limits.VARIABLES:,} variables")
    seen = set()
    for axis in domain:
        if not re.fullmatch(NAME, axis.name):
            raise Invalid(f"{axis.name!r} is not a variable's name: use letters, digits and _")
        if axis.name in seen:
            raise Invalid(f"the variable {axis.name} is given twice")
        if not axis.lo <= axis.hi:
            lo, hi = show(axis.lo), show(axis.hi)
            raise Invalid(f"{axis.name}={lo}:{hi} is empty; did you mean {axis.name}={hi}:{lo}?")
        seen.add(axis.name)
    return tuple((axis.lo, axis.hi) for axis in domain)


class Goal(Data, frozen=True):
    """A function on a box, and a tolerance."""

    function: str
    domain: tuple[Axis, ...]
    delta: Q

    @property
    def box(self) -> Box:
        return box_of(self.domain)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.domain)

    @property
    def graph(self) -> Function:
        return parse(self.function, self.names)


class Theorem:
    """What a step has shown. Only rules make one."""


@dataclass(frozen=True)
class Approximates(Theorem):
    """The step's network δ-interval approximates each output of the function (Definition 3.6)."""

    goal: Goal
    ranges: tuple[Side, ...]  # hold the outputs on the whole domain


@dataclass(frozen=True)
class Derivation:
    """A theorem, provided that the step's lemmas are discharged and their conditions hold at `values`."""

    theorem: Theorem
    values: dict[str, Q]
    notes: dict[str, str] = field(default_factory=dict)  # where a measured value was attained


class Claim(Data, frozen=True, tag_field="kind"):
    """What a certificate asserts."""

    def goal(self) -> Goal:
        """What a step is about when it states no goal of its own."""
        raise Rejected("this kind of claim has no function to approximate")

    def network(self) -> tuple[tuple[Axis, ...], str] | None:
        """The domain and the activation of the network that the claim is about, if there is one."""
        raise NotImplementedError

    def conclude(self, theorem: Theorem) -> None:
        """Reject unless the proof's last theorem implies the claim."""
        raise NotImplementedError


class Step(Data, frozen=True, tag_field="rule"):
    """One use of a rule."""

    def lemmas(self) -> list[Lemma]:
        """The lemmas that make the rule sound; what they rest on is added."""
        raise NotImplementedError

    def charge(self, context: "Context") -> None:
        """Count the work of `prove`, as far as the step's sizes tell it; see `work`."""
        raise NotImplementedError

    def weights(self, context: "Context") -> int:
        """About how many weights `build` makes, or does the work of."""
        raise NotImplementedError

    def prove(self, context: "Context") -> Derivation:
        raise NotImplementedError

    def build(self, context: "Context", net: Builder, inputs: list[Form]) -> list[Form]:
        """The step's network on the given inputs. It needs no theorem."""
        raise NotImplementedError


@dataclass(frozen=True)
class Context:
    """What a step may see: the claim, and the steps before it."""

    claim: Claim
    float32: bool
    steps: tuple[Step, ...] = ()
    theorems: tuple[Theorem, ...] = ()  # empty while building

    @property
    def activation(self) -> Activation:
        network = self.claim.network()
        if network is None:
            raise Rejected("this kind of claim has no network")
        return squashable(network[1])

    def cite(self, index: int) -> tuple[Step, "Context"]:
        """An earlier step, and what that step may see."""
        require(0 <= index < len(self.steps), f"step {index} is cited, but is not an earlier step")
        return self.steps[index], Context(self.claim, self.float32, self.steps[:index], self.theorems[:index])

    def theorem(self, index: int) -> Theorem:
        self.cite(index)
        return self.theorems[index]


class Approximation(Claim, frozen=True, tag="approximation"):
    """The network that the proof builds δ-interval approximates the function on the domain."""

    function: str
    domain: tuple[Axis, ...]
    delta: Q
    activation: str

    def goal(self) -> Goal:
        return Goal(self.function, self.domain, self.delta)

    def network(self) -> tuple[tuple[Axis, ...], str]:
        return self.domain, self.activation

    def conclude(self, theorem: Theorem) -> None:
        require(self.delta > 0, "δ must be positive")
        if not isinstance(theorem, Approximates):
            raise Rejected("the last step is not about an approximation")
        require(theorem.goal.box == self.goal().box, "the last step is about another domain")
        require(theorem.goal.graph.same_as(self.goal().graph), "the last step is about another function")
        require(theorem.goal.delta <= self.delta, "the last step has a larger δ")
