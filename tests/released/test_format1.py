"""Certificates of format 1 stay proved and keep their networks, and false ones are rejected."""

import gzip
import json
from pathlib import Path

import pytest
from by_hand import digest
from support import assert_rejected

import iuaproof
from iuaproof.cli import run
from iuaproof.formats.certificate import decode, encode

FOLDER = Path(__file__).parent / "format1"
NETWORKS = json.loads((FOLDER / "networks.json").read_bytes())


def document(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


@pytest.mark.parametrize("name", NETWORKS)
def test_each_is_proved_with_the_same_network(name):
    exported = FOLDER / f"{name}.onnx"
    result = iuaproof.check(FOLDER / f"{name}.json.gz", confirm=False, network=exported if exported.exists() else None)
    assert result.verdict == "proved", result.reason
    assert digest(result.network) == NETWORKS[name]


def test_they_hold_every_rule_and_kind():
    documents = list(map(document, NETWORKS))
    assert len(documents) == len(list(FOLDER.glob("*.json.gz")))
    assert {each["claim"]["kind"] for each in documents} == {"approximation", "robust", "range", "reduction"}
    rules = {step["rule"] for each in documents for step in each["proof"]}
    assert rules == {"affine", "grid", "tree", "compose", "vector", "margin", "regions", "extent", "gap"}


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ("100*relu(1e18*log(1+1e-17)-1)*relu(1-abs(1e9*(x-0.7)))", "not shown to be non-decreasing"),
        ("9*exp(200)*log(1+exp(-200))*max(0,min(1,x-2))", "a step is never above 1"),
        ("9*exp(200)*log(1+exp(-200))*min(0,max(-1,x+2))", "a step is never below 0"),
    ],
)
def test_a_false_one_that_the_release_proved_is_rejected(extra, reason):
    forged = document("exact-hardtanh")
    forged["claim"]["activation"] += f" + {extra}"
    assert_rejected(forged, reason)


@pytest.mark.parametrize(
    ("name", "claim", "reason"),
    [
        ("sine-sigmoid", {"delta": "1/10"}, "δ covers a slice's rise"),
        ("tree-relu", {"function": "9"}, "f is not shown to be within"),
        ("norm", {"function": "9"}, "do not recompose"),
        ("range", {"bounds": [["0", "1/4"]]}, "the bounds hold the enclosure of f"),
        ("robust", {"radius": "1000"}, "is not decided on the ball"),
        ("unsatisfiable", {"clauses": [[1, 2]]}, "z3 finds that the formula is satisfiable"),
    ],
)
def test_a_false_claim_is_rejected(name, claim, reason):
    forged = document(name)
    forged["claim"] |= claim
    assert_rejected(forged, reason)


@pytest.mark.parametrize("name", NETWORKS)
def test_each_opens_whole_and_survives_being_saved_as_format_2(name):
    old = document(name)
    migrated = decode(json.dumps(old).encode())
    assert json.loads(encode(migrated)) == old | {"format": 2, "limits": None, "wording": "format 1"}
    assert decode(encode(migrated)) == migrated


def test_the_released_networks_pass_on_the_command_line_and_no_other_does(capsys):
    exported = sorted(FOLDER.glob("*.onnx"))
    assert len(exported) == 5
    for network, other in zip(exported, [*exported[1:], exported[0]], strict=True):
        certificate = str(network.with_suffix(".json.gz"))
        assert run(["check", certificate, "--no-confirm", "--network", str(network)]) == 0
        assert run(["check", certificate, "--no-confirm", "--network", str(other)]) != 0
        assert other.name in "".join(capsys.readouterr())
