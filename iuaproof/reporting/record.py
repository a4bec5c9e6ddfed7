"""How each lemma fared in a check, read off what the kernel kept."""

from dataclasses import dataclass, field

from ..auditing.conditions import Evaluated
from ..kernel.lemma import Condition, Lemma, closure
from ..kernel.numbers import nearest
from ..kernel.rule import Derivation
from ..present.document import Status, status_of
from ..rules import Certificate, Checked


@dataclass(frozen=True)
class Tightest:
    """A condition at the step in which it has the least room."""

    evaluated: Evaluated
    step: int
    note: str

    @property
    def room(self) -> tuple[bool, float, float]:
        """An order with failures first, and then the margins that are smallest beside their sides."""
        each = self.evaluated
        size = max(abs(each.left), abs(each.right))
        return each.holds, nearest(each.margin / size) if size else 0.0, nearest(each.margin)


@dataclass
class Record:
    status: Status = "unreached"
    reason: str = ""
    uses: int = 0  # steps that need the lemma
    derivations: dict[int, Derivation] = field(default_factory=dict)  # of those in which the check reached it
    tightest: dict[Condition, Tightest] = field(default_factory=dict)

    @property
    def step(self) -> int | None:
        """The step whose numbers are shown."""
        if self.status != "passed":
            return max(self.derivations, default=None)
        tightest = min(self.tightest.values(), key=lambda each: each.room, default=None)
        return tightest.step if tightest else min(self.derivations, default=None)

    def reach(self, lemma: Lemma, step: int, derivation: Derivation) -> None:
        self.derivations[step] = derivation
        for condition in lemma.requires:
            note = "; ".join(text for name, text in derivation.notes.items() if name in condition.inequality.variables)
            here = Tightest(Evaluated.at(condition, derivation.values), step, note)
            self.tightest[condition] = min(self.tightest.get(condition, here), here, key=lambda each: each.room)
            if not here.evaluated.holds:  # the check stopped here, and later conditions may divide by zero
                break


def records_of(certificate: Certificate, checked: Checked) -> dict[Lemma, Record]:
    """Every lemma that the proof needs, each after its parents."""
    found: dict[Lemma, Record] = {}
    for index, step in enumerate(certificate.proof):
        reached = index < len(checked.derivations)
        for lemma in closure(step.lemmas()):
            record = found.setdefault(lemma, Record())
            record.uses += 1
            if not reached:
                continue
            record.reach(lemma, index, checked.derivations[index])
            if lemma is checked.lemma and index == checked.step:
                record.status, record.reason = status_of(checked.verdict), checked.reason
                reached = False
            elif lemma in checked.discharged:
                record.status = "passed"
    return found
