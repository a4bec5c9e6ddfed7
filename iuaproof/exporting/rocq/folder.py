"""A folder in which `make` has Rocq check the theorem `certified`."""

import re
from importlib.resources import files

from ...kernel import tasks
from ...kernel.claims.approximation import Approximation
from ...kernel.errors import Undecided
from ...kernel.evidence import Tiling
from ...kernel.network import Network
from ...proofs.certificate import Certificate
from ...proofs.replay import Trace, replay
from ...proofs.rules.affine import Affine
from ...proofs.rules.grid import Grid
from ...proofs.rules.monotone import Monotone
from ...proofs.rules.tree import Tree
from ...proofs.sizes import neurons_of
from . import effort
from .axioms import Axioms
from .coverage import Step, covered
from .derivation import Derivation
from .evidence import Evidence
from .formulas import Formula
from .lemmas import facts_file, lemmas_file
from .script import CHECKED, Script
from .statement import claim_file
from .syntax import call
from .transcript import Transcript

_REQUIRE = re.compile(r"^Require (?:Import )?([\w ]+)\.$", re.MULTILINE)  # of our own files, which have no `From`
_AXIOMS = {
    Affine: [],
    Grid: ["Grids"],
    Monotone: ["Fractions", "Signs"],
    Tree: ["Curves", "Ramps"],
}  # the files of their own
_HEAD = """(** The facts of the check, in the order in which it made them. *)

From Coq Require Import List QArith Reals.
Require Import Definitions Numbers Expressions Forms Rows Regions {axioms} Conclusion Lemmas Tactics.
Require Claim Facts.
Import ListNotations.
Open Scope nat_scope.

"""


def _tiling(claim: Approximation, step: Step) -> Tiling:
    if isinstance(step, Affine):
        return Tiling(step.as_evidence(len(claim.box)), claim.box)
    return Tiling(step.range if isinstance(step, Monotone) else step.evidence, claim.box)


def _derivation(claim: Approximation, step: Step, f: Formula, transcript: Transcript) -> tuple[str, float]:
    """Its text, and the seconds that Rocq is estimated to take in all."""
    script, tiling = Script(), _tiling(claim, step)
    problem = f"net := Claim.net; domain_sides := {script.sides(claim.box)};\n  formula := {f.data}"
    script.add(f"#[export] Instance problem : Problem := {{| {problem} |}}.")
    script.add("#[export] Instance known_sizes : Sizes := {| sizes := estimate; sizes_estimate := eq_refl |}.")
    evidence, applications = Evidence(script, tiling, f.operations), transcript.applications
    derivation = Derivation(script, Axioms(script, claim, step, transcript, evidence))
    for application in tasks.tracked(applications, len(applications), "writing the proof for Rocq"):
        derivation.apply(application)
    delta, least, greatest = map(script.number, (claim.tolerances[0], *tiling.root.range))
    last = derivation.fact(applications[-1].conclusion)
    script.add(f"Definition result := {call('conclusion', delta, evidence.name, least, greatest, last, CHECKED)}.")
    return _HEAD.format(axioms=" ".join(["Cells", *_AXIOMS[type(step)]])) + script.text(), script.seconds


def _written_by_hand(name: str) -> str:
    return (files(__package__) / "theories" / name).read_text("utf-8")


def _with_library(generated: dict[str, str]) -> dict[str, str]:
    """The generated files, the hand-written ones that the theorem needs, and a Makefile."""
    texts, needs, pending = dict[str, str](), dict[str, list[str]](), ["Certified"]
    while pending:
        if (name := pending.pop()) not in texts:
            texts[name] = generated.get(name) or _written_by_hand(f"{name}.v")
            needs[name] = " ".join(_REQUIRE.findall(texts[name])).split()
            pending += needs[name]
    rules = "".join(f"{name}.vo: {' '.join(f'{other}.vo' for other in needs[name])}\n" for name in needs if needs[name])
    return {f"{name}.v": text for name, text in texts.items()} | {"Makefile": _written_by_hand("Makefile") + rules}


def rocq_files(certificate: Certificate, network: Network | None) -> tuple[dict[str, bytes], float]:
    """Of a proved certificate and its network; and the seconds that Rocq is estimated to take."""
    claim, step, f = covered(certificate)
    assert network is not None  # an approximation has one
    effort.require_neurons(neurons_of(network))
    transcript = Transcript(certificate.arithmetic)
    replay(certificate, Trace(), transcript)
    lemmas = list(dict.fromkeys(application.use.lemma for application in transcript.applications))
    try:
        derivation, seconds = _derivation(claim, step, f, transcript)
    except RecursionError:
        raise Undecided("the certificate's cells are nested too deeply for Rocq") from None
    generated = {"Claim": claim_file(claim, f, network), "Derivation": derivation}
    generated |= {"Facts": facts_file(lemmas), "Lemmas": lemmas_file(lemmas)}
    return {name: text.encode() for name, text in _with_library(generated).items()}, seconds
