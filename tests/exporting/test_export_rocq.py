"""What the export to Rocq writes and refuses. None of this needs Rocq; see test_rocq_checks.py."""

import json
import re
from fractions import Fraction

import numpy as np
import onnx
import pytest
from export_support import rocq_rows
from onnx import numpy_helper
from support import ROOT, document_of, proved

import iuaproof
from iuaproof.cli import run
from iuaproof.exporting.rocq import effort
from iuaproof.exporting.rocq.evidence import refinements
from iuaproof.exporting.rocq.syntax import comment

EXAMPLES = ROOT / "certificates"
COVERED = ["monotone", "sine-sigmoid", "sine-relu", "wave-shallow", "wave-compact", "half-spaces"]


def exported(certificate, folder, **options):
    result = iuaproof.export(certificate, rocq=folder, **options)
    assert result, result.reason
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def rows_of_onnx(path, inputs):
    """The same from a dense ONNX file, read with onnx alone; and the number of its output's value."""
    graph = onnx.load(path).graph
    constants = {x.name: numpy_helper.to_array(x) for x in graph.initializer}
    first, sums, rows = {"X": 0}, {}, []  # of each finished tensor, its first value; of each other one, its rows

    def finish(tensor, name, is_neuron):
        first[name] = inputs + len(rows)
        rows.extend((is_neuron, bias, terms) for bias, terms in sums[tensor])

    for node in graph.node:
        if node.op_type == "Gemm":
            source, matrix, bias = node.input[0], constants[node.input[1]], constants[node.input[2]]
            sums[node.output[0]] = [
                (Fraction(float(b)), {first[source] + int(j): Fraction(float(row[j])) for j in np.flatnonzero(row)})
                for b, row in zip(bias, matrix, strict=True)
            ]
        elif node.op_type == "Add":
            sums[node.output[0]] = [(a + b, s | t) for (a, s), (b, t) in zip(*map(sums.get, node.input), strict=True)]
        else:
            assert node.op_type in ("Relu", "Sigmoid", "Tanh")
            finish(node.input[0], node.output[0], True)
            continue
        readers = {other.op_type for other in graph.node if node.output[0] in other.input}
        if readers <= {"Gemm"}:
            finish(node.output[0], node.output[0], False)
    return rows, first["Y"]


@pytest.mark.parametrize("name", COVERED)
def test_the_weights_are_those_of_the_onnx_export(name, tmp_path):
    path = EXAMPLES / f"{name}.json"
    claim = exported(path, tmp_path / "rocq", out=tmp_path / "net.onnx", form="dense")["Claim.v"]
    rows, output = rows_of_onnx(tmp_path / "net.onnx", len(json.loads(path.read_bytes())["claim"]["domain"]))
    assert len(rows) > 4 and rocq_rows(claim) == rows
    assert f"]%Q {output}%N." in claim


def test_the_statement_has_the_claim(tmp_path):
    result = proved(
        "a = x - 1/3; a^2 / (2 + y) - a", "x=-1/2:1,y=0:2", "0.3", construction="shallow", activation="tanh"
    )
    claim = exported(result, tmp_path / "rocq")["Claim.v"]
    assert "Definition domain : box := [between (-1/2) 1; between 0 2].\nDefinition δ : R := (3/10).\n" in claim
    assert "let x' := x 0%nat in\n  let y' := x 1%nat in" in claim and "Network Tanh [" in claim
    assert "(1/3) - x' + ((-1/3) + x') ^ 2 * (1 / (2 + y'))." in claim


@pytest.mark.parametrize("name", ["monotone", "wave-shallow", "wave-compact"])
def test_a_folder_is_whole_and_assumes_nothing(name, tmp_path):
    files = exported(EXAMPLES / f"{name}.json", tmp_path / "rocq")
    assumption = r"\b(Admitted|admit|Axioms?|Conjecture|Unset \w+ Checking)\b"
    for file in set(files) - {"Makefile"}:
        assert not re.search(assumption, re.sub(r"\(\*.*?\*\)", "", files[file], flags=re.DOTALL)), file
    assert {name[:-1] for name in re.findall(r"\w+\.vo\b", files["Makefile"])} == set(files) - {"Makefile"}
    assert files == exported(EXAMPLES / f"{name}.json", tmp_path / "again")


def test_the_derivation_applies_the_lemmas_of_the_check(tmp_path):
    result = iuaproof.check(EXAMPLES / "wave-compact.json")
    stated = re.findall(r"^\(\*\* Lemma (.*?)\. [A-Zf]", exported(result, tmp_path / "rocq")["Lemmas.v"], re.MULTILINE)
    assert len(stated) > 20 and set(stated) >= {lemma.name for lemma in result.checked.lemmas}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("sine-elu", "covers the activations relu, sigmoid, tanh, and not elu"),
        ("norm", "and this certificate's is composed. Certify one output at a time"),
        ("range", "covers approximations, and this certificate's kind is range"),
        ("robust", "this certificate's kind is robust"),
        ("tautology", "this certificate's kind is reduction"),
    ],
)
def test_other_certificates_are_refused_by_name(name, reason, tmp_path):
    result = iuaproof.export(EXAMPLES / f"{name}.json", rocq=tmp_path / "rocq", smtlib=tmp_path / "lemmas")
    assert result.verdict == "undecided" and reason in result.reason
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        ("erf(x)", "the function needs erf(x), and the export to Rocq knows only"),
        ("gelu(x)", "in gelu(x), and the export to Rocq knows only"),
        ("a=sin(x); b=sin(a)*a; c=sin(b)*b; d=sin(c)*c; e=sin(d)*d; f=sin(e)*e; g=sin(f)*f; h=sin(g)*g; i=sin(h)*h; "
         "j=sin(i)*i; k=sin(j)*j; k", "more than 2,000 operations, which is the limit"),
    ],
)  # fmt: skip
def test_other_functions_are_refused_by_name(function, reason, tmp_path):
    result = iuaproof.export(proved(function, "x=0:1", 0.2, construction="shallow"), rocq=tmp_path / "rocq")
    assert result.verdict == "undecided" and reason in result.reason


def test_a_step_with_a_goal_of_its_own_is_refused(tmp_path):
    document = document_of(proved("x^2", "x=0:2", 0.5, construction="shallow"))
    document["proof"][0]["goal"] = {key: document["claim"][key] for key in ("function", "domain", "delta")}
    (tmp_path / "goal.json").write_text(json.dumps(document))
    result = iuaproof.export(tmp_path / "goal.json", rocq=tmp_path / "rocq")
    assert result.verdict == "undecided" and "no step with a `goal`" in result.reason


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("NEURONS", 100, "the network has 349 neurons, and the limit for Rocq is 100"),
        ("DEFINITIONS", 1000, "more than 1,000 numbers, forms and facts, which is the limit for Rocq"),
        ("DEFINITIONS", 3000, "more than 3,000 numbers, forms and facts, which is the limit for Rocq"),
        ("MINUTES", 0.85, "estimated to need more than the limit of 0.85 minutes"),
    ],
)
def test_a_large_proof_is_refused_with_the_limit(limit, value, reason, tmp_path, monkeypatch):
    monkeypatch.setattr(effort, limit, value)
    result = iuaproof.export(EXAMPLES / "sine-sigmoid.json", rocq=tmp_path / "rocq")
    assert result.verdict == "undecided" and reason in result.reason
    assert not list(tmp_path.iterdir())


def test_a_false_certificate_gives_no_folder(tmp_path):
    document = json.loads((EXAMPLES / "monotone.json").read_bytes())
    document["claim"]["delta"] = str(Fraction(document["claim"]["delta"]) / 2)
    (tmp_path / "false.json").write_text(json.dumps(document))
    result = iuaproof.export(tmp_path / "false.json", rocq=tmp_path / "rocq")
    assert result.verdict == "rejected" and not (tmp_path / "rocq").exists()


def test_a_proof_of_no_step_gives_a_report_that_offers_no_rocq(tmp_path):
    document = json.loads((EXAMPLES / "monotone.json").read_bytes()) | {"proof": []}
    (tmp_path / "empty.json").write_text(json.dumps(document))
    assert iuaproof.report(tmp_path / "empty.json", tmp_path / "empty.md").verdict == "rejected"
    assert "--rocq" not in (tmp_path / "empty.md").read_text(encoding="utf-8")


def test_the_command_says_what_to_run_and_overwrites_nothing(tmp_path, capsys):
    command = ["export", str(EXAMPLES / "monotone.json"), "--rocq", str(tmp_path / "rocq")]
    assert run([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rocq"], printed["rocq_minutes"]) == (str(tmp_path / "rocq"), 1)
    assert run(command) != 0
    assert "the folder is not empty" in " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize("text", ["*) Axiom a : False. (*", "(*)", '"', "(", "a\n*)", "((**))", "*" + " " * 200 + ")"])
def test_text_stays_in_its_comment(text):
    inside = comment(text).removeprefix("(**").removesuffix("*)")
    assert not re.search(r'\(\*|\*\)|"', inside) and inside[-1].isspace()


def test_refinements_are_read_level_by_level():
    assert refinements("0.1.0....", 3) == ["(Halve 0 Piece (Halve 0 Piece Piece))", "Piece", "(Halve 1 Piece Piece)"]


@pytest.mark.parametrize(("name", "mentioned"), [("monotone", True), ("sine-elu", False), ("range", False)])
def test_the_proof_document_mentions_rocq_where_it_applies(name, mentioned, tmp_path):
    assert iuaproof.report(EXAMPLES / f"{name}.json", tmp_path / "proof.md")
    assert ("--rocq" in (tmp_path / "proof.md").read_text(encoding="utf-8")) == mentioned
