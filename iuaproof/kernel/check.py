"""Checks a certificate: activation, function, lemmas, network. Any step not positively proved ends the check."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Literal

from . import work
from .activation import squashable
from .builder import Builder
from .certificate import Certificate, obligations
from .errors import Failure, Rejected, Undecided, require
from .evidence import Tiling
from .function import Function
from .lemma import Lemma, closure, discharge
from .network import Network
from .numbers import Q
from .rule import Approximation, Context, Derivation, Step, box_of
from .rules.grid import Grid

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


def derive(certificate: Certificate, earlier: Sequence[Derivation]) -> Derivation:
    """What the step after the `earlier` ones shows, if its lemmas hold."""
    steps, theorems = tuple(certificate.proof[: len(earlier)]), tuple(each.theorem for each in earlier)
    context = Context(certificate.claim, certificate.precision == "float32", steps, theorems)
    return certificate.proof[len(earlier)].prove(context)


def _discharge(
    lemmas: Iterable[Lemma], values: Mapping[str, Q] | None, notes: Mapping[str, str], state: Checked
) -> None:
    """Prove the lemmas and all that they rest on, and hold what they require to the `values`, if there are any."""
    state.stage = "lemmas"
    for state.lemma in closure(lemmas):
        discharge(state.lemma)
        if values is not None:
            for condition in state.lemma.requires:
                places = [note for name, note in notes.items() if name in condition.inequality.variables]
                condition.check(values, "".join(f" ({place})" for place in places))
        if state.lemma not in state.discharged:
            state.discharged.append(state.lemma)
    state.lemma = None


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
        derivation = derive(certificate, state.derivations)
        state.derivations.append(derivation)
        _discharge(step.lemmas(), derivation.values, derivation.notes, state)
    claim.conclude(state.derivations[-1].theorem)

    state.stage, state.step = "network", None
    if about is not None:
        state.network, overruns = build(certificate)
        require(not overruns, "; ".join(overruns[:1]))


def _verdict(run: Callable[[Checked], None], steps: int = 1) -> Checked:
    """`proved` only if `run` comes to its end."""
    state = Checked()
    try:
        with work.metered():
            run(state)
        state.verdict = "proved"
    except Failure as failure:
        place = [state.stage, *([f"step {state.step}"] * (state.step is not None and steps > 1))]
        place += [f"lemma {state.lemma.name}"] if state.lemma else []
        state.verdict = "undecided" if isinstance(failure, Undecided) else "rejected"
        state.reason = f"{', '.join(place)}: {failure}"
    return state


def check(certificate: Certificate) -> Checked:
    return _verdict(partial(_run, certificate), len(certificate.proof))


def check_lemma(lemma: Lemma) -> Checked:
    """For symbolic parameters, with all that it rests on."""
    return _verdict(partial(_discharge, [lemma], None, {}))


@lru_cache(maxsize=128)  # the points of a sweep share few tilings
def _prove_evidence(tiling: Tiling, function: Function) -> None:
    tiling.prove(function)


def check_unlisted(claim: Approximation, step: Grid, tiling: Tiling, slices: int, largest: int) -> Checked:
    """A grid with exact weights whose boxes are too many to list: its network has those that the rule asks for.

    That no slice has more than `largest` of them is taken from the caller.
    """

    def run(state: Checked) -> None:
        state.stage, goal = "function", claim.goal()
        require(step.goal is None and tiling.domain == goal.box, "the step or its evidence is about another problem")
        _prove_evidence(tiling, goal.graph)
        _discharge(step.lemmas(), step.values(Context(claim, False), tiling, slices, largest), {}, state)

    return _verdict(run)
