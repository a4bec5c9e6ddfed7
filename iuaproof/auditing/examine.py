"""The audit of a certificate, or of a design with chosen parameters."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ..kernel import check as kernel
from ..kernel import tasks
from ..kernel.certificate import Certificate
from ..kernel.errors import Failure, Invalid, Undecided
from ..kernel.lemma import Condition, Lemma, conditions_of
from ..kernel.network import Network
from ..kernel.numbers import Box, Q, show
from ..kernel.rule import Approximation, Context, Derivation, Goal, Step
from ..kernel.rules.grid import Grid
from .conditions import Countermodel, Standing, Values, countermodel, margin, standings
from .designs import Choice, Design, GridDesign, Size, design, size_of
from .intervals import Line, Span
from .verdicts import CHECKED, Outcome, from_parameters, replayed, searched

PARAMETERS = ("τ", "ε", "θ", "μ", "ρ", "δ")  # values that are chosen; the others are counted or measured
_BUILT_FOR_COMPARISON = 4_000  # neurons


@dataclass(frozen=True)
class Ledger:
    """One step of a proof."""

    step: int
    rule: str
    values: Values
    standings: list[Standing]
    spans: dict[str, Span | None]
    countermodels: list[Countermodel]
    repairs: list[dict[str, Q]]  # each is enough, with the other values fixed

    @property
    def failing(self) -> list[Standing]:
        return [standing for standing in self.standings if not standing.holds]


@dataclass(frozen=True)
class Compared:
    label: str
    construction: str
    choice: Choice
    size: Size


@dataclass(frozen=True)
class Audit:
    outcome: Outcome
    ledgers: list[Ledger] = field(default_factory=list)
    sizes: list[Compared] = field(default_factory=list)


def _ledger(index: int, rule: str, lemmas: Sequence[Lemma], values: Values, line: Callable[[str], Line]) -> Ledger:
    found, conditions = standings(lemmas, values), conditions_of(lemmas)
    names = [name for name in PARAMETERS if any(name in c.inequality.variables for c in conditions)]
    lines = (line(name) for name in tasks.tracked(names, len(names), "solving for intervals"))
    spans = {each.name: each.span(conditions, values[each.name]) for each in lines if each.name != "ρ" or values["fit"]}
    models = (countermodel(standing, values) for standing in found if not standing.holds)
    broken = not all(standing.holds for standing in found)
    repairs = [{name: span.nearest(values[name])} for name, span in spans.items() if span and broken]
    return Ledger(index, rule, values, found, spans, [model for model in models if model], repairs)


def _line(chosen: Design, choice: Choice, name: str) -> Line:
    return Line(
        name,
        lambda condition, at: chosen.margin(condition, {**choice, name: at}),
        lambda at: chosen.notch(name, {**choice, name: at}),
    )


def _joint_repair(chosen: Design, choice: Choice) -> list[dict[str, Q]]:
    """Derives as few parameters anew as will do, and then draws each back toward the user's value."""
    conditions = conditions_of(chosen.lemmas())
    for released in ("θμ", "εθμ", "τθμ", "τεθμ"):
        with suppress(Undecided, Invalid):
            trial = chosen.complete({name: value for name, value in choice.items() if name not in released})
            if all(standing.holds for standing in standings(chosen.lemmas(), chosen.values(trial))):
                for name in released:
                    span = _line(chosen, dict(trial), name).span(conditions, trial[name])
                    trial[name] = span.nearest(choice[name]) if span else trial[name]
                return [{name: trial[name] for name in released if trial[name] != choice[name]}]
    return []


def _references(goal: Goal, activation: str) -> list[Compared]:
    """The paper's choice and the sharpest, where they can be found."""
    found = []
    for label, construction in (("paper's (B.3)", "paper"), ("sharpest", "shallow")):
        with suppress(Undecided, Invalid):
            if len(goal.domain) <= 4:  # beyond that, the evidence alone takes minutes
                reference = design(construction, goal, activation)
                choice = reference.complete({})
                found.append(Compared(label, construction, choice, reference.size(choice, _BUILT_FOR_COMPARISON)))
    return found


def _on_network(goal: Goal, network: Network, holds: bool, box: Box | None) -> Outcome:
    if box is None:
        return CHECKED if holds else searched(goal, network)
    outcome = replayed(goal, network, box)
    if holds and outcome.witness:
        raise RuntimeError(f"a proved network violates its claim on {box}")
    return CHECKED if holds else outcome


def settle(chosen: Design, choice: Choice, most: int) -> tuple[Outcome, Network | None]:
    """The kernel's word on parameters whose conditions hold."""
    step = chosen.step(choice, most)
    if step is not None:
        checked = kernel.check(chosen.certificate(choice, step))
        failed = Outcome("undecided", "none", f"the conditions hold, but the check did not pass: {checked.reason}")
        return CHECKED if checked.verdict == "proved" else failed, checked.network
    if isinstance(chosen, GridDesign):
        return from_parameters(chosen, choice), None
    return Outcome("undecided", "none", f"the conditions hold, but the network has over {most:,} neurons"), None


def audit_design(chosen: Design, choice: Choice, most: int, box: Box | None) -> Audit:
    goal = chosen.goal
    ledger = _ledger(0, chosen.name, chosen.lemmas(), chosen.values(choice), partial(_line, chosen, choice))
    if ledger.failing and all("δ" in repair for repair in ledger.repairs):
        ledger = replace(ledger, repairs=[*_joint_repair(chosen, choice), *ledger.repairs])
    if not ledger.failing:
        outcome, network = settle(chosen, choice, most)
        if network and outcome is CHECKED:
            outcome = _on_network(goal, network, True, box)
    elif step := chosen.step(choice, most):
        network = kernel.build(chosen.certificate(choice, step))[0]
        try:
            outcome = _on_network(goal, network, False, box)
        except Undecided as error:
            outcome = Outcome("undecided", "none", f"this proof fails, and the search stopped: {error}")
    else:
        note = f"this proof fails, and the network was not searched: it is over the limit of {most:,} neurons"
        outcome, network = Outcome("undecided", "none", f"{note} (--max-neurons)"), None
    if outcome.verdict == "undecided" and 0 < choice["θ"] < chosen.least_tail:
        limit = f"θ is below {show(chosen.least_tail)}, the least tail of {chosen.activation} that the kernel can show"
        outcome = replace(outcome, note=f"{outcome.note}. Also, {limit}")
    own = Compared("audited", chosen.name, choice, size_of(network) if network else chosen.estimate(choice))
    return Audit(outcome, [ledger], [own, *_references(goal, chosen.activation)])


def _derivations(certificate: Certificate, checked: kernel.Checked) -> list[Derivation]:
    """The check stops at a failed condition; an audit goes on to the later steps."""
    found, proof = list(checked.derivations), certificate.proof
    with suppress(Failure):
        for index in range(len(found), len(proof)) if checked.lemma else ():
            earlier = tuple(derivation.theorem for derivation in found)
            context = Context(certificate.claim, certificate.precision == "float32", tuple(proof[:index]), earlier)
            found.append(proof[index].prove(context))
    return found


def _frozen(step: Step, values: Values, name: str) -> Line:
    """Every other value stays as the certificate has it, except a grid's threshold o, which is a share of τ."""

    def at(condition: Condition, value: Q) -> Q:
        tied = {"o": value * values["o"] / values["τ"]} if name == "τ" and isinstance(step, Grid) else {}
        return margin(condition, {**values, name: value, **tied})

    return Line(name, at)


def rule_of(step: Step) -> str:
    tag = str(step.__struct_config__.tag)
    return step.construction if isinstance(step, Grid) else "compact" if tag == "tree" else tag


def audit_certificate(certificate: Certificate, box: Box | None) -> Audit:
    checked, claim = kernel.check(certificate), certificate.claim
    steps = zip(certificate.proof, _derivations(certificate, checked), strict=False)
    ledgers = [
        _ledger(index, rule_of(step), step.lemmas(), found.values, partial(_frozen, step, found.values))
        for index, (step, found) in enumerate(steps)
    ]
    proved, network = checked.verdict == "proved", checked.network
    outcome = CHECKED if proved else Outcome(checked.verdict, "none", checked.reason)
    if not isinstance(claim, Approximation):
        return Audit(outcome, ledgers, [Compared("audited", "", {}, size_of(network))] if network else [])
    goal = claim.goal()
    if proved and network:
        outcome = _on_network(goal, network, True, box)
    elif claim.delta > 0 and len(ledgers) == len(certificate.proof) and any(ledger.failing for ledger in ledgers):
        with suppress(Failure):  # a recipe that gives no network to search stays rejected
            network = kernel.build(certificate)[0]
            if len(network.outputs) == len(goal.graph.outputs):
                outcome = _on_network(goal, network, False, box)
    if network is None or outcome.verdict == "rejected":
        return Audit(outcome, ledgers)
    single = len(ledgers) == 1
    own = Compared(
        "audited", ledgers[0].rule if single else "composed", ledgers[0].values if single else {}, size_of(network)
    )
    return Audit(outcome, ledgers, [own, *_references(goal, claim.activation)])
