"""How each lemma fared in a check, read off the kernel's record."""

import math
from dataclasses import dataclass, field

from ..kernel.certificate import Certificate
from ..kernel.check import Checked
from ..kernel.lemma import Condition, Lemma, closure
from ..kernel.numbers import Q, nearest
from ..kernel.rule import Derivation
from .model import Status, status_of


@dataclass(frozen=True)
class Margin:
    """A condition at the numbers of one step."""

    condition: Condition
    step: int
    left: Q
    right: Q
    holds: bool
    note: str

    @property
    def room(self) -> Q:
        """Negative by as much as the condition fails."""
        return self.left - self.right if self.condition.inequality.op[0] == ">" else self.right - self.left

    @property
    def tightness(self) -> tuple[bool, float, float]:
        size = max(abs(self.left), abs(self.right))
        return self.holds, nearest(self.room / size) if size else 0.0, nearest(self.room)


@dataclass
class Standing:
    status: Status = "unreached"
    reason: str = ""
    uses: int = 0  # steps that need the lemma
    derivations: dict[int, Derivation] = field(default_factory=dict)  # of those in which the check reached it
    margins: dict[Condition, Margin] = field(default_factory=dict)  # each at its tightest step

    @property
    def step(self) -> int | None:
        """The step whose numbers are shown."""
        if self.status != "passed":
            return max(self.derivations, default=None)
        tightest = min(self.margins.values(), key=lambda margin: margin.tightness, default=None)
        return tightest.step if tightest else min(self.derivations, default=None)


def _margin(condition: Condition, step: int, derivation: Derivation, known: dict[object, tuple[Q, Q, bool]]) -> Margin:
    """`known` saves sympy's time, since the steps of a long proof often share their numbers."""
    names, values = condition.inequality.variables, derivation.values
    key = (condition, *(values.get(name) for name in sorted(names)))
    if key not in known:
        known[key] = *condition.sides(values), condition.holds(values)
    return Margin(condition, step, *known[key], "; ".join(x for name, x in derivation.notes.items() if name in names))


def standings(certificate: Certificate, checked: Checked) -> dict[Lemma, Standing]:
    """Every lemma that the proof needs, each after its parents."""
    found: dict[Lemma, Standing] = {}
    known: dict[object, tuple[Q, Q, bool]] = {}
    for index, step in enumerate(certificate.proof):
        reached = index < len(checked.derivations)
        for lemma in closure(step.lemmas()):
            standing = found.setdefault(lemma, Standing())
            standing.uses += 1
            if not reached:
                continue
            derivation = standing.derivations[index] = checked.derivations[index]
            if lemma is checked.lemma and index == checked.step:
                standing.status, standing.reason, reached = status_of(checked.verdict), checked.reason, False
            elif lemma in checked.discharged:
                standing.status = "passed"
            for condition in lemma.requires:
                margin = _margin(condition, index, derivation, known)
                earlier = standing.margins.get(condition)
                if margin.tightness < (earlier.tightness if earlier else (True, math.inf, 0)):
                    standing.margins[condition] = margin
                if not margin.holds:  # the check stopped here, and later conditions may divide by zero
                    break
    return found
