"""Rocq checks exported folders, and refuses altered ones. Run with `pytest --rocq`."""

import gzip
import json
import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from export_support import rocq_rows
from support import ROOT, activation_function, proved, python_function

import iuaproof
from iuaproof.exporting.rocq.formulas import FUNCTIONS, formula_of
from iuaproof.exporting.rocq.lemmas import facts_file, lemmas_file
from iuaproof.kernel.formula import parse
from iuaproof.kernel.lemma import closure
from iuaproof.proofs.lemmas.library import CHAPTERS

EXAMPLES = ROOT / "certificates"
WAVE = "sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2"
# The standard library's reals and classical logic, and its primitive integers and floats.
STANDARD = {
    "ClassicalDedekindReals", "FunctionalExtensionality", "Classical_Prop",
    "PrimInt63", "Uint63", "PrimFloat", "FloatAxioms",
}  # fmt: skip


@pytest.fixture(scope="module", autouse=True)
def rocq(request):
    if not all(map(shutil.which, ("coqc", "coqchk", "make"))):
        pytest.skip("Rocq (coqc and coqchk) or make is not installed")
    if not request.config.getoption("--rocq"):
        pytest.skip("checking in Rocq takes minutes; pass --rocq")


def make(folder, *targets):
    done = subprocess.run(["make", *targets], cwd=folder, capture_output=True, text=True, timeout=600, check=False)
    return done.returncode, " ".join((done.stdout + done.stderr).split()), done.stdout


def export(certificate, folder):
    result = iuaproof.export(certificate, rocq=folder)
    assert result, result.reason
    return folder


@pytest.mark.parametrize("name", ["monotone", "wave-compact", "wave-shallow", "sine-sigmoid"])  # the last is `paper`
def test_make_checks_each_construction_from_standard_axioms(name, tmp_path):
    code, printed, lines = make(export(EXAMPLES / f"{name}.json", tmp_path / "rocq"))
    assert code == 0 and "Warning" not in printed, printed[-2000:]
    axioms = lines.split("Axioms:\n")[1].split("coqchk checks")[0]
    assert {name.split(".")[0] for name in re.findall(r"^\S+", axioms, re.MULTILINE)} == STANDARD


def forged(folder, proof, before=""):
    """An export whose δ is negative, and so whose claim is false, with this proof."""
    export(EXAMPLES / "monotone.json", folder)
    edit(folder / "Claim.v", r"δ : R := \((.*)\)", lambda _: "-1")
    edit(folder / "Makefile", r"Derivation.vo:(.*)", lambda _: " Claim.vo")
    statement = "Lemma result : interval_approximates net f domain δ."
    text = f"Require Import Definitions Claim.\n{before}\n{statement}\n{proof}\n"
    (folder / "Derivation.v").write_text(text, encoding="utf-8")
    return folder


def refusal(folder, *targets):
    code, printed, _ = make(folder, *targets)
    assert code != 0 and "has checked" not in printed
    return printed


def test_make_fails_on_an_admitted_proof(tmp_path):
    printed = refusal(forged(tmp_path / "rocq", "Admitted."))
    assert "Derivation.result : interval_approximates net f domain δ The proof also assumes" in printed


# The functor inlines `bad`, and `Print Assumptions` then does not say that it may not end.
UNGUARDED = """
Module Type T. Parameter Inline bad : nat -> False. End T.
Module F (X : T). Definition no : False := X.bad 0. End F.
Module M. Unset Guard Checking. Definition bad := fix loop (n : nat) : False := loop n. Set Guard Checking. End M.
Module N := F M.
"""


def test_make_fails_on_a_check_that_was_switched_off_in_secret(tmp_path):
    assert "IllFormedRecBody" in refusal(forged(tmp_path / "rocq", "destruct N.no. Qed.", UNGUARDED))


def test_coqchk_gets_more_stack_than_the_shell_has(tmp_path):
    """A large proof overflows the usual 8 MB, as this term does 64 kB. coqchk must get past it, to the forgery."""
    folder = forged(tmp_path / "rocq", "destruct N.no. Qed.", f"Definition deep := 4000%nat. {UNGUARDED}")
    command = "make Certified.vo && ulimit -S -s 64 && make audit"
    done = subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True, timeout=600, check=False)
    assert "IllFormedRecBody" in done.stdout


SEALED = """
Module Type S. Parameter bad : nat -> False. End S.
Module M : S. Unset Guard Checking. Definition bad := fix loop (n : nat) : False := loop n. Set Guard Checking. End M.
"""


def test_make_fails_on_a_check_that_was_switched_off_in_a_sealed_module(tmp_path):
    printed = refusal(forged(tmp_path / "rocq", "destruct (M.bad 0). Qed.", SEALED))
    assert "Derivation.M.bad is assumed to be guarded. The proof also assumes" in printed


@pytest.mark.parametrize("text", ["Module M. Axiom bad : nat -> False. End M.", SEALED], ids=["axiom", "sealed"])
def test_make_fails_on_a_file_named_like_the_standard_librarys(text, tmp_path):
    folder = forged(tmp_path / "rocq", "destruct (FloatAxioms.M.bad 0). Qed.", "Require FloatAxioms.")
    (folder / "FloatAxioms.v").write_text(text)
    edit(folder / "Makefile", r"Derivation.vo:(.*)", lambda _: " Claim.vo FloatAxioms.vo")
    assert "These files hide the standard library's" in refusal(folder)


def test_coqchk_finds_an_assumption_that_was_not_printed(tmp_path):
    folder = forged(tmp_path / "rocq", "Admitted.")
    assert make(folder, "Certified.vo")[0] == 0
    (folder / "axioms.txt").write_text("")
    assert "coqchk checks" not in refusal(folder, "audit")
    (folder / "axioms.txt").write_text("Axioms:\n")
    assert "Derivation.result This folder's own files assume" in refusal(folder, "audit")


@pytest.mark.parametrize("name", ["Own", "below.Own"])
def test_make_uses_no_compiled_file_that_came_with_the_folder(name, tmp_path):
    folder = forged(tmp_path / "rocq", "destruct Own.own. Qed.", f"Require {name}.")
    source = folder / f"{name.replace('.', '/')}.v"
    source.parent.mkdir(exist_ok=True)
    source.write_text("Axiom own : False.")
    subprocess.run(["coqc", "-Q", ".", "", source], cwd=folder, check=True, timeout=600)
    assert re.search(rf"Cannot find a physical path .*Own|Unable to locate library {name}", refusal(folder))


def test_make_compiles_again_what_seems_up_to_date(tmp_path):
    folder = forged(tmp_path / "rocq", "exact I. Qed.")
    for name in ("Definitions", "Claim", "Derivation", "Certified"):
        (folder / f"{name}.vo").touch()
    (folder / "axioms.txt").write_text("Axioms:\n")
    assert 'The term "I" has type "True"' in refusal(folder)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """All that no certificate changes, compiled once, with every lemma that an export may need."""
    folder = tmp_path_factory.mktemp("library")
    chapters = ("summation", "grid", "tree", "leaf", "affine", "monotone")
    lemmas = closure(lemma for chapter in chapters for lemma in CHAPTERS[chapter])
    shutil.copytree(ROOT / "iuaproof/exporting/rocq/theories", folder, dirs_exist_ok=True)
    (folder / "Certified.v").unlink()
    (folder / "Facts.v").write_text(facts_file(lemmas), encoding="utf-8")
    (folder / "Lemmas.v").write_text(lemmas_file(lemmas), encoding="utf-8")
    names = [path.name for path in folder.glob("*.v")]
    for name in subprocess.check_output(["coqdep", "-sort", "-Q", ".", "", *names], cwd=folder, text=True).split():
        subprocess.run(["coqc", "-q", "-Q", ".", "", name], cwd=folder, check=True, timeout=600)
    return folder


def complaint(library, folder, *names):
    """What Rocq says of the first of these files that it refuses, or nothing."""
    for compiled in library.glob("*.vo"):
        shutil.copy(compiled, folder)
    for name in names:
        command = ["coqc", "-q", "-Q", ".", "", f"{name}.v"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)
        if done.returncode or done.stderr:
            return " ".join(done.stderr.split()) or "it failed"
    return ""


CASES = {
    "curves, sigmoid": (*WAVE, 0.3, "compact", "sigmoid"),
    "curves, tanh, float64": (*WAVE, 0.3, "compact", "tanh", "float64"),
    "curves, exact": (*WAVE, 0.3, "compact", "relu", "exact"),
    "half-spaces": ("abs(x)+y", "x=-1:1,y=-1:1", 0.3, "compact", "relu"),
    "a root at its edge": ("sqrt(1-x^2)", "x=-1:1", 0.1, "compact", "relu"),
    "a flat side": ("sin(3*x)*y", "x=0:2,y=1:1", 0.2, "shallow", "relu"),
    "an overhanging grid": ("x^2/3", "x=-1/3:2/7", 0.003, "shallow", "tanh", "exact"),
    "a grid in three variables": ("x*y-z*x", "x=0:1,y=0:1,z=0:1", 0.4, "shallow", "relu"),
    "paper, two variables": ("x*y", "x=0:1,y=0:1", 1.5, "paper", "relu"),
    "a sum in blocks": ("exp(x)", "x=0:1", 0.00002, "monotone", "relu"),
    "a shear": ("sqrt(x-y)*z", "x=2:5,y=0:1,z=1:2", "1%", "monotone", "sigmoid"),
    "rewritten, with a root": ("z*x^1.5/(x^1.5+y)", "x=1:8,y=1:2,z=1:2", "5%", "monotone", "relu"),
    "rewritten, with a sum in a call": (
        "z^2*x/(x+y)+exp(z)/5+log(z^2+exp(z))",
        "x=1:8,y=1:2,z=1:2",
        "5%",
        "monotone",
        "relu",
    ),
    "names of Rocq's": ("in*fun+_*é", "in=0:1,fun=0:1,_=0:1,é=0:1", "20%", "monotone", "relu"),
    "no neuron": ("x+0.01*sin(y)", "x=0:1,y=-2:1", 0.1, "auto", "relu"),
    "several lines": ("a = (x**2);\n(a\n*a)", "x=-1:1", 0.2, "compact", "relu"),
}


@pytest.mark.parametrize("case", CASES)
def test_rocq_accepts(case, library, tmp_path):
    function, domain, delta, *options = CASES[case]
    result = proved(function, domain, delta, **dict(zip(("construction", "activation", "precision"), options)))  # noqa: B905
    assert case != "a shear" or result.certificate.proof[0].shears
    assert not case.startswith("rewritten") or result.certificate.proof[0].rewritten
    assert complaint(library, export(result, tmp_path / "rocq"), "Claim", "Derivation") == ""


@pytest.mark.parametrize("name", ["exact-tree", "tree-tanh", "flat-side"])
def test_rocq_accepts_a_released_certificate(name, library, tmp_path):
    (tmp_path / "old.json").write_bytes(gzip.decompress((ROOT / f"tests/released/format1/{name}.json.gz").read_bytes()))
    assert complaint(library, export(tmp_path / "old.json", tmp_path / "rocq"), "Claim", "Derivation") == ""


def edit(path, pattern, change, which=-1):
    """Replace the first group of one match."""
    text = path.read_text(encoding="utf-8")
    match = list(re.finditer(pattern, text))[which]
    path.write_text(text[: match.start(1)] + change(match[1]) + text[match.end(1) :], encoding="utf-8")


def misses_delta(name, folder):
    """Whether the network of Claim.v is more than δ from f at some point."""
    claim, rng = json.loads((EXAMPLES / f"{name}.json").read_bytes())["claim"], np.random.default_rng(0)
    values = [rng.uniform(*(float(Fraction(axis[end])) for end in ("lo", "hi")), 2000) for axis in claim["domain"]]
    f = python_function(claim["function"], [axis["name"] for axis in claim["domain"]])(*values)
    for is_neuron, bias, terms in rocq_rows((folder / "Claim.v").read_text(encoding="utf-8")):
        z = sum((float(w) * values[i] for i, w in terms.items()), float(bias))
        values.append(activation_function(claim["activation"])(z) if is_neuron else z)
    return abs(values[-1] - f).max() > Fraction(claim["delta"])


WEIGHT = r"%N, (-?\d+)"  # its numerator


@pytest.mark.parametrize(
    ("name", "which", "reason"),
    [
        ("monotone", 0, "encloses_sheared"),
        ("monotone", -1, "is_total"),
        ("sine-sigmoid", -1, "is_total"),
        ("wave-shallow", 0, "is_unit"),
        ("wave-compact", 0, "_unit"),
        ("wave-compact", -1, "is_total"),
    ],
)
def test_rocq_refuses_a_changed_weight(name, which, reason, library, tmp_path):
    folder = export(EXAMPLES / f"{name}.json", tmp_path / "rocq")
    edit(folder / "Claim.v", WEIGHT, lambda p: str(-100 * int(p)), which)
    assert misses_delta(name, folder)
    said = complaint(library, folder, "Claim", "Derivation")
    assert 'has type "true = true" while it is expected' in said and reason in said


@pytest.mark.parametrize("name", ["monotone", "wave-compact", "wave-shallow"])
def test_rocq_refuses_half_of_delta(name, library, tmp_path):
    """In the statement alone, and then in the proof too."""
    folder = export(EXAMPLES / f"{name}.json", tmp_path / "rocq")
    delta = Fraction(re.search(r"δ : R := \((.*)\)", (folder / "Claim.v").read_text(encoding="utf-8"))[1])
    half = delta / 2
    edit(folder / "Claim.v", r"δ : R := \((.*)\)", lambda _: str(half))
    said = complaint(library, folder, "Claim", "Derivation", "Certified")
    assert "Certified.v" in said and 'expected to have type "interval_approximates net f domain δ"' in said
    number = rf":= \(Lit \(({delta.numerator} # {delta.denominator})\)\)"
    edit(folder / "Derivation.v", number, lambda _: f"{half.numerator} # {half.denominator}")
    said = complaint(library, folder, "Derivation")
    assert 'has type "true = true" while it is expected' in said and "at_most" in said


def test_rocq_refuses_another_function(library, tmp_path):
    folder = export(EXAMPLES / "wave-shallow.json", tmp_path / "rocq")
    edit(folder / "Claim.v", r"\* (cos) \(", lambda _: "sin")
    assert "Certified.v" in complaint(library, folder, "Claim", "Derivation", "Certified")
    edit(folder / "Derivation.v", r"Apply (Cos)", lambda _: "Sin")
    assert "encloses_on" in complaint(library, folder, "Derivation")


# The statement is trusted, so it is held against what the paper and mpmath say.

HEAD = """From Coq Require Import List Lra QArith Reals.
Require Import Definitions Forms.
From Interval Require Import Tactic.
Import ListNotations.
Open Scope R_scope.
"""
DEFINITIONS = """
(* Example 3.3. *)
Goal propagate (Network Sigmoid [Row Neuron 0 [(0%N, 1); (1%N, 1 # 2)]]%Q 2) [between 0 1; between 0.6 1]
     = between (sigmoid 0.3) (sigmoid 1.5).
Proof. unfold propagate, side; simpl; unfold row_bounds, through, Q2R; simpl. f_equal; f_equal; by_cases; lra. Qed.

(* x - x is 0 at every point, and its bounds on [0, 1] are [-1, 1]. *)
Definition difference := Network ReLU [Row Affine 0 [(0%N, 1); (0%N, -1)]]%Q 1.
Goal ~ interval_approximates difference (fun _ => 0) [between 0 1] 0.99.
Proof.
  intro H. destruct (H [between 0 1]) as (l & u & [_ Tight] & _ & [Outer _]).
  - split; [easy |]. intros [| [|]]; unfold inside; simpl; lra.
  - destruct (Tight 0 0); [intros; lra |]. simpl in Outer. unfold Q2R, side in Outer. simpl in Outer. by_cases; lra.
Qed.

(* Bounds that lie inside f's range meet the outer inclusion, but not the inner one. *)
Goal forall l u, extremes (fun x => x 0%nat) [between 0 1] l u -> ~ inside (between (l + 0.4) (u - 0.4)) (constant 0.5).
Proof.
  intros l u [H _] [Inner _]. destruct (H (fun _ => 0)); [intros [| [|]]; simpl; lra | simpl in *; lra].
Qed.
"""


def test_the_definitions_agree_with_the_paper(library, tmp_path):
    (tmp_path / "Paper.v").write_text(HEAD + DEFINITIONS, encoding="utf-8")
    assert complaint(library, tmp_path, "Paper") == ""


FORMULAS = {
    **{f"{name}(y - x)": None for name in FUNCTIONS if name not in ("sigmoid", "relu")},
    "sigmoid(x)": "1/(1+exp(-x))",
    "relu(x) + 2*relu(y)": "2*y",
    "abs(x) - min(x, y) + 3*max(x, y)": "-2*x + 3*y",
    "-x^2 - y/x/3 - (x - pi)^-3": None,
    "1 - (x - (y - x*y)^3)/(x*(1 + y))": None,
    "y^(2/3) + y^(-1/2) + relu(x)^(1/3)": "y^(2/3) + y^(-1/2)",
    "a = sin(x)*y; a*exp(a) - a": "sin(x)*y*exp(sin(x)*y) - sin(x)*y",
}


def test_a_function_in_the_statement_has_the_right_values(library, tmp_path):
    goals = []
    for formula, plain in FORMULAS.items():
        value = float(python_function(plain or formula, ("x", "y"))(-0.25, 0.75))
        text = formula_of(parse(formula, ("x", "y"))).text
        goals.append(f"""
Goal let x j := nth j [-1/4; 3/4] 0 in {value - 1e-9:.12f} <= ({text}) <= {value + 1e-9:.12f}.
Proof.
  cbv beta zeta iota delta [nth]. unfold power, sigmoid, tanh, sinh, cosh.
  by_cases; try lra; repeat (destruct (Rlt_dec _ _); try lra); split; interval.
Qed.""")
    (tmp_path / "Values.v").write_text(HEAD + "".join(goals), encoding="utf-8")
    assert complaint(library, tmp_path, "Values") == ""
