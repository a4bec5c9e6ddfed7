"""Checks a certificate: activation, function, lemmas, network. Any step not positively proved ends the check."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from . import work
from .activation import squashable
from .builder import Builder
from .certificate import Certificate, obligations
from .errors import Failure, Rejected, Undecided, require
from .lemma import Lemma, closure, discharge
from .network import Network
from .rule import Context, Derivation, Step, box_of

_STEP = work.SECOND // 100  # for the conditions of its lemmas


@dataclass
class Checked:
    """How far a check came."""

    verdict: Literal["proved", "rejected", "undecided"] = "undecided"
    reason: str = ""
    stage: Literal["activation", "function", "lemmas", "network"] = "activation"
    step: int | None = None  # the step of the proof in hand
    lemma: Lemma | None = None  # the lemma in hand
    derivations: list[Derivation] = field(default_factory=list)
    discharged: list[Lemma] = field(default_factory=list)
    network: Network | None = None


def _step(certificate: Certificate, index: int) -> tuple[Step, Context]:
    return Context(certificate.claim, certificate.precision == "float32", tuple(certificate.proof)).cite(index)


def _charge_steps(certificate: Certificate, state: Checked) -> None:
    """Count the work of every step, so that a proof that asks for too much is refused before any of it is done."""
    state.stage, count = "function", len(certificate.proof)
    if about := certificate.claim.network():
        box_of(about[0])
    work.spend(count * (_STEP + 4 * count), f"{count:,} steps")  # each is given a copy of those before it
    for state.step in range(count):
        step, context = _step(certificate, state.step)
        step.charge(context)


def build(certificate: Certificate) -> tuple[Network, list[str]]:
    """The network of the proof's recipe, and what breaks its allowance for float32. It needs no theorem."""
    about, float32 = certificate.claim.network(), certificate.precision == "float32"
    if about is None:
        raise Rejected("this kind of certificate has no network")
    net, inputs = Builder.on(box_of(about[0]), squashable(about[1]), float32)
    last, context = _step(certificate, len(certificate.proof) - 1)
    with work.metered():
        weights = last.weights(context)
        work.spend(weights * work.WEIGHT, f"a network of about {weights:,} weights")
        return net.finish(last.build(context, net, inputs)), net.overruns


def _run(certificate: Certificate, state: Checked) -> None:
    claim, proof = certificate.claim, certificate.proof
    about = claim.network()
    if about is not None:
        squashable(about[1])

    state.stage = "lemmas"
    require(len(proof) > 0, "the proof has no steps")
    for listed, derived in zip_longest(certificate.obligations, obligations(proof)):
        if listed != derived:
            fault = f"lemma {derived.lemma} is missing or altered" if derived else "there is one too many"
            raise Rejected(f"the obligations are not those that the proof needs: {fault}")

    _charge_steps(certificate, state)
    for index, step in enumerate(proof):
        state.stage, state.step = "function", index
        earlier = tuple(derivation.theorem for derivation in state.derivations)
        derivation = step.prove(Context(claim, certificate.precision == "float32", tuple(proof[:index]), earlier))
        state.derivations.append(derivation)
        state.stage = "lemmas"
        for state.lemma in closure(step.lemmas()):
            discharge(state.lemma)
            for condition in state.lemma.requires:
                places = [note for name, note in derivation.notes.items() if name in condition.inequality.variables]
                condition.check(derivation.values, "".join(f" ({place})" for place in places))
            if state.lemma not in state.discharged:
                state.discharged.append(state.lemma)
        state.lemma = None
    claim.conclude(state.derivations[-1].theorem)

    state.stage, state.step = "network", None
    if about is not None:
        state.network, overruns = build(certificate)
        require(not overruns, "; ".join(overruns[:1]))
    state.verdict = "proved"


def check(certificate: Certificate) -> Checked:
    state = Checked()
    try:
        with work.metered():
            _run(certificate, state)
    except Failure as failure:
        place = [
            state.stage,
            *([f"step {state.step}"] * (state.step is not None and len(certificate.proof) > 1)),
        ]
        place += [f"lemma {state.lemma.name}"] if state.lemma else []
        state.verdict = "undecided" if isinstance(failure, Undecided) else "rejected"
        state.reason = f"{', '.join(place)}: {failure}"
    return state
