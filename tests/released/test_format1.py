"""Certificates of format 1 stay proved and keep their networks, and false ones are rejected."""

import gzip
import hashlib
import json
from pathlib import Path

import pytest
from support import assert_rejected

import iuaproof

FOLDER = Path(__file__).parent / "format1"
NETWORKS = json.loads((FOLDER / "networks.json").read_bytes())


def document(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def digest(network):
    parts = [network.inputs, list(network.outputs)]
    for layer in network.layers:
        numbers = [list(map(str, values.tolist())) for values in (layer.weights, layer.bias)]
        parts.append([layer.starts.tolist(), layer.sources.tolist(), *numbers, layer.activation is not None])
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


@pytest.mark.parametrize("name", NETWORKS)
def test_each_is_proved_with_the_same_network(name):
    exported = FOLDER / f"{name}.onnx"
    result = iuaproof.check(FOLDER / f"{name}.json.gz", confirm=False, network=exported if exported.exists() else None)
    assert result.verdict == "proved", result.reason
    assert (result.network and digest(result.network)) == NETWORKS[name]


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
