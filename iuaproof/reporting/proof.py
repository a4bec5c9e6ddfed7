"""The document of a check, whether it proved its claim or not."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..claims.checking import Checked
from ..claims.drawing import UNDRAWABLE, drawn, network_to_draw
from ..claims.kind import Kind
from ..claims.result import CheckResult
from ..formats.certificate import encode
from ..formats.wording import counted
from ..kernel.errors import Failure
from ..kernel.network import Network
from ..present.describe import function_shown
from ..present.document import (
    Badge,
    Banner,
    Block,
    Code,
    Document,
    Facts,
    Figure,
    Heading,
    Inline,
    Line,
    Link,
    Table,
    say,
    status_of,
)
from ..present.maths import spelled, typeset_number
from ..present.results import Rows
from ..proofs.dependencies import lemma_id
from ..proofs.glossary import meaning_of
from ..version import VERSION
from .argument import Records, argument, graphs, link, route
from .general import NUMBERING, banner, facts, tables
from .pictures import pictures_of
from .record import records_of
from .steps import reached, steps_of
from .trust import trusted

_FORMULA = 4000  # characters shown
_FOLLOWED = "These are the links that the check followed: a lemma took a fact from another, or z3 used one for another."
_POSSIBLE = "The check completed no chain of facts. These are the lemmas that it may need, and the links they allow."
_STAGES = {
    "activation": "z3 and Arb show that it is non-decreasing, and has the floor and any ceiling that a step needs.",
    "obligations": "The certificate lists the lemmas that its steps need, unless another release worded them.",
    "evidence": "Each step's evidence, such as cells with models of f, is checked in rigorous arithmetic.",
    "lemmas": "z3 proves each lemma, and sympy checks what it requires of the numbers.",
    "network": "Lemma by lemma, the kernel matches facts with premises, and builds each gadget's neurons.",
    "conclusion": "The last facts are those that the claim asks for, and any rounding is within what they allow.",
}


def _claim(result: CheckResult, kind: Kind[Any]) -> list[Block]:
    try:
        theorem, rows, listing = kind.theorem(), kind.rows(), kind.listing()
    except Failure:
        return [say("The claim is malformed, and cannot be put in words.")]
    if result.network:
        precision = kind.certificate.arithmetic
        weights = counted(result.weights or 0, f"{precision.name if precision.rounds else 'exact rational'} weight")
        weights += f"; the claim also covers {precision.name} evaluation, with sums in any order" * precision.rounds
        rows.append(("network", f"{counted(result.neurons or 0, 'neuron')}, depth {result.depth}, {weights}"))

    def shown(label: str, text: str) -> Inline:
        if label == "function":  # a page has room for more of it than a terminal
            return Code(function_shown(kind.claim.goal().function, _FORMULA))
        return Code(text) if label in ("domain", "activation") else text

    entries = Facts([(label, [[shown(label, text)]]) for label, text in rows])
    return [*theorem, entries, *on_rounding(rows), *listing]


def on_rounding(rows: Rows) -> list[Block]:
    text = "What is marked ≈ is rounded for reading, a domain inward. The claim is about the exact numbers, as in JSON."
    return [say(text)] if any("≈" in shown for _, shown in rows) else []


def _network(kind: Kind[Any], checked: Checked) -> tuple[Network | None, list[Block]]:
    """The network, or else what to say in its place."""
    try:
        return network_to_draw(kind, checked), []
    except UNDRAWABLE as error:
        return None, [say(f"The certificate's network cannot be built: {error}.")]


def _counterexample(kind: Kind[Any], network: Network, pictures: bool) -> list[Block]:
    try:
        blocks = drawn(lambda: kind.counterexample(network))
    except UNDRAWABLE:
        return []
    return [block for block in blocks if pictures or not isinstance(block, Figure)]


def _citable(lemmas: Records) -> set[str]:
    """The ids of which every part has passed."""
    return set(map(lemma_id, lemmas)) - {lemma_id(x) for x, record in lemmas.items() if record.status != "passed"}


def _stages(result: CheckResult, kind: Kind[Any], checked: Checked) -> Table:
    """Evidence and lemmas take turns, step by step, so a failure in one may leave the other part done."""
    last = len(_STAGES) if checked.verdict == "proved" else list(_STAGES).index(checked.trace.stage)
    status = status_of(checked.verdict)
    rows: list[tuple[Inline, ...]] = []
    for position, (name, text) in enumerate(_STAGES.items()):
        badge = reached(position < last)
        if position == last:
            badge, text = Badge(status, status), checked.reason
        elif checked.trace.parameters and checked.trace.step is not None:
            begun = name == "evidence" and len(checked.trace.parameters) < len(kind.certificate.proof)
            badge = Badge("unreached", "begun") if begun or (name == "lemmas" and position > last) else badge
        if kind.activation() is not None or name != "activation":
            rows.append((name, badge, text))
    if result.confirm:
        rows.append(("confirmation", Badge("passed", "agrees"), f"Not part of the proof: {result.confirm}."))
    return Table(("Stage", "Outcome", "What is checked"), rows)


def _numbers(checked: Checked) -> Iterator[Block]:
    values = [each.values for each in checked.trace.parameters]
    yield say("Numbers are shown to six digits. The check, and each margin, use their exact values.")
    rows: list[tuple[Inline, ...]] = []
    for name in dict.fromkeys(name for found in values for name in found):
        taken = [found[name] for found in values if name in found]
        ends = [min(taken), max(taken)] if len(values) > 1 else taken
        rows.append((spelled(name), *map(typeset_number, ends), meaning_of(name)))
    yield Table(("Symbol", *(("Least", "Greatest") if len(values) > 1 else ("Value",)), "Meaning"), rows)


def _banner(result: CheckResult, lemmas: Records, violated: bool = False) -> Banner:
    if result:
        return banner(result, f"The kernel checked the certificate, and followed {len(lemmas)} lemmas to its claim.")
    if result.verdict == "refuted":
        return banner(result, f"The claim is false: {result.reason}.")
    top = banner(result, f"The claim is not proved, which does not make it false. Reason: {result.reason}.")
    if violated:
        where = Link("the box below", "violation")
        top = Banner(top.badge, ["The claim is false on ", where, f". The check ended at: {result.reason}."])
    stopped = result.checked.trace.lemma if result.checked else None
    return Banner(top.badge, [*top.line, " See Lemma ", link(stopped), "."]) if stopped else top


def _origin(result: CheckResult) -> Facts:
    entries: list[tuple[str, list[Line]]] = [("certificate", [[Code(result.path)]])] if result.path else []
    if result.certificate:
        with suppress(UnicodeError):
            entries += [("SHA-256", [[Code(hashlib.sha256(encode(result.certificate)).hexdigest())]])]
    return Facts([*entries, ("checked by", [[f"iuaproof {VERSION}"]])])


def of_check(result: CheckResult, pictures: bool = True) -> Document:
    kind, checked = result.kind, result.checked
    title = "Proof document" if result else "Proof document: not proved"
    if kind is None or checked is None:
        why = say("No certificate reached the kernel, so there is no theorem and no argument to show.")
        return Document(title, [_banner(result, {}), why, facts(result.rows()), *tables(result)])
    certificate = kind.certificate
    lemmas = records_of(certificate, checked)
    several = len(certificate.proof) > 1
    network, unbuilt = _network(kind, checked)
    violation = _counterexample(kind, network, pictures) if network and checked.verdict == "rejected" else []
    blocks: list[Block] = [
        _banner(result, lemmas, bool(violation)),
        *([Heading("A box on which the claim fails", 1, "violation"), *violation] if violation else ()),
        Heading("Theorem" if result else "The claim, which is not proved", 1, "theorem", states="theorem"),
        *_claim(result, kind),
        *(route(lemmas) if result else ()),
        Heading("What is trusted", 1, "trusted"),
        *trusted(kind),
        Heading("The check", 1, "check"),
        _origin(result),
        _stages(result, kind, checked),
        *([Heading("The steps", 2), *steps_of(certificate, checked)] if several else ()),
        *tables(result),
    ]
    if pictures:
        blocks += [Heading("Pictures", 1, "pictures"), *unbuilt, *pictures_of(kind, network, _citable(lemmas))]
    if checked.trace.parameters:
        blocks += [Heading("The numbers", 1, "numbers"), *_numbers(checked)]
    if lemmas:
        blocks += [Heading("Dependencies", 1, "dependencies"), say(_FOLLOWED if result else _POSSIBLE), *graphs(lemmas)]
        blocks += [Heading("The argument", 1, "argument"), NUMBERING, *argument(lemmas, several)]
    return Document(title, blocks)
