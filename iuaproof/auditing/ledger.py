"""One step of a proof: each condition's margin, each parameter's interval, and what would repair a failure."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ..construct.design import Choice, Design
from ..formats.decimals import to_digits
from ..kernel import tasks
from ..kernel.errors import Invalid, Undecided
from ..kernel.lemma import Condition, Lemma, closure
from ..kernel.numbers import Q
from ..proofs.certificate import Certificate
from ..proofs.conditions import conditions_of, margin_of, parameters_of
from ..proofs.rules.grid import Grid
from ..proofs.steps import construction_of
from .conditions import Countermodel, Evaluated, Values, broken, countermodel
from .intervals import Admissible, Varied

PARAMETERS = ("τ", "ε", "θ", "μ", "ρ", "δ")  # values that are chosen; the others are counted or measured


@dataclass(frozen=True)
class Ledger:
    step: int
    rule: str
    values: Values
    conditions: list[Evaluated]
    required_by: dict[Condition, list[Lemma]]
    intervals: dict[str, Admissible | None]
    countermodels: list[Countermodel]
    repairs: list[dict[str, Q]]  # each is enough, with the other values fixed

    @property
    def failing(self) -> list[Condition]:
        return [each.condition for each in self.conditions if not each.holds]

    def binds(self, condition: Condition) -> list[str]:
        """The parameters whose interval ends at this condition."""
        found = self.intervals.items()
        return [name for name, each in found if each and condition in (each.lo.condition, each.hi.condition)]


def _ledger(index: int, rule: str, lemmas: Sequence[Lemma], values: Values, vary: Callable[[str], Varied]) -> Ledger:
    conditions = conditions_of(lemmas)
    required_by = {c: [lemma for lemma in closure(lemmas) if c in lemma.requires] for c in conditions}
    used = {name for condition in conditions for name in parameters_of(condition)}
    names = [name for name in PARAMETERS if name in used]
    solving = tasks.tracked(names, len(names), "solving for intervals")
    intervals = {name: vary(name).admissible(conditions, values[name]) for name in solving}
    failing = broken(conditions, values)
    models = [model for c in failing if (model := countermodel(c, required_by[c], values))]
    repairs = [{name: interval.nearest(values[name])} for name, interval in intervals.items() if interval and failing]
    evaluated = [Evaluated.at(condition, values) for condition in conditions]
    return Ledger(index, rule, values, evaluated, required_by, intervals, models, repairs)


def ledger_of_step(certificate: Certificate, index: int, values: Values) -> Ledger:
    """Every other value stays as the certificate has it, except a grid's threshold o, which is a share of τ."""
    step = certificate.proof[index]

    def margin(name: str, condition: Condition, value: Q) -> Q:
        tied = {"o": value * values["o"] / values["τ"]} if name == "τ" and isinstance(step, Grid) else {}
        return margin_of(condition, {**values, name: value, **tied})

    lemmas = step.lemmas(certificate.claim)
    return _ledger(index, construction_of(step), lemmas, values, lambda name: Varied(name, partial(margin, name)))


def _varied(design: Design, choice: Choice, name: str) -> Varied:
    """The other parameters stay, and all that follows from them is found anew."""

    def margin(condition: Condition, value: Q) -> Q:
        """Only its sign is sure to be right: counting G is slow, so that is done only if its bound is not enough."""
        varied, needs = {**choice, name: value}, parameters_of(condition)
        known = varied | design.switch_values(varied) | {"m": Q(len(design.goal.domain))}
        if needs <= known.keys():
            return margin_of(condition, known)
        room = margin_of(condition, design.values(varied, count=False))
        return room if room > 0 or "G" not in needs else margin_of(condition, design.values(varied))

    def notch(tau: Q) -> Q:
        """The largest smaller τ that takes one more slice: the leak Kτθ peaks there."""
        lo, hi, count = tau / 4, tau, design.slices({**choice, "τ": tau})[1]
        for _ in range(32):
            middle = (lo + hi) / 2
            lo, hi = (middle, hi) if design.slices({**choice, "τ": middle})[1] > count else (lo, middle)
        return to_digits(lo, 7, "down")

    return Varied(name, margin, notch) if name == "τ" else Varied(name, margin)


def _joint_repair(design: Design, choice: Choice) -> list[dict[str, Q]]:
    """Derives as few parameters anew as will do, and then draws each back toward the user's value."""
    conditions = conditions_of(design.lemmas)
    for released in ("θμ", "εθμ", "τθμ", "τεθμ"):
        with suppress(Undecided, Invalid):
            trial = design.complete({name: value for name, value in choice.items() if name not in released})
            if not broken(conditions, design.values(trial)):
                for name in released:
                    if interval := _varied(design, dict(trial), name).admissible(conditions, trial[name]):
                        trial[name] = interval.nearest(choice[name])
                return [{name: trial[name] for name in released if trial[name] != choice[name]}]
    return []


def ledger_of_design(design: Design, choice: Choice) -> Ledger:
    ledger = _ledger(0, design.name, design.lemmas, design.values(choice), partial(_varied, design, choice))
    if ledger.failing and all("δ" in repair for repair in ledger.repairs):
        return replace(ledger, repairs=[*_joint_repair(design, choice), *ledger.repairs])
    return ledger
