"""What format 2 adds: the wording of the obligations, and the activation's limits."""

import json
from dataclasses import replace
from functools import cache

import altered
import pytest
from by_hand import digest
from support import assert_rejected, check_document, document_of, proved

from iuaproof.proofs import certificate
from iuaproof.proofs.notation import named


@cache
def _made(activation):
    return proved("x^2", "x=0:1", 0.2, construction="shallow", activation=activation, precision="exact")


def made(activation="tanh"):
    return document_of(_made(activation))


def reworded(lemma):
    """Lemma 4.10(2) with an abbreviation, which changes its text and not its meaning."""
    return replace(lemma, given=[named("outvoted", *lemma.given)]) if lemma.name == "4.10(2)" else lemma


def test_a_reworded_lemma_does_not_break_an_older_certificate():
    older = made()
    with altered.altered(rewrite=reworded):
        checked = altered.check(json.dumps(older).encode())
        read = altered.files.decode(json.dumps(older).encode())
        newer = json.loads(altered.files.encode(certificate.certificate_of(read.claim, read.proof)))
    assert checked.verdict == "proved", checked.reason
    assert newer["wording"] != older["wording"]
    assert [a["lemma"] for a, b in zip(older["obligations"], newer["obligations"], strict=True) if a != b] == [
        "4.10(2)"
    ]
    assert digest(check_document(newer).network) == digest(checked.network)


@pytest.mark.parametrize("field", ["lemma", "requires", "defines", "uses", "given", "shows"])
def test_an_altered_obligation_is_rejected_under_this_wording(field):
    document = made()
    listed = document["obligations"][3]
    name, listed[field] = listed["lemma"], "0 ≤ 1" if isinstance(listed[field], str) else [*listed[field], "0 ≤ 1"]
    assert_rejected(document, f"obligations: they are not those that the proof needs: lemma {name} is missing or")


def test_another_wording_excuses_the_obligations_and_nothing_else():
    document = made() | {"wording": "another", "obligations": []}
    assert check_document(document).checked.lemmas == check_document(made()).checked.lemmas != []
    document["claim"]["delta"] = "1/100"
    assert_rejected(document, "δ covers a slice's")


@pytest.mark.parametrize(
    ("activation", "limits"), [("tanh", ["-1", "1"]), ("relu", ["0", None]), ("elu", ["-1", None])]
)
def test_the_limits_are_recorded_and_found_again_if_left_out(activation, limits):
    assert made(activation)["limits"] == limits
    assert digest(check_document(made(activation) | {"limits": None}).network) == digest(_made(activation).network)


@pytest.mark.parametrize(
    ("activation", "limits", "reason"),
    [
        ("tanh", ["-0.999999999999", "1"], "stay above its floor"),
        ("tanh", ["-1", "0.999999999999"], "stay below its ceiling"),
        ("tanh", ["1", "-1"], "stay above its floor"),
        ("relu", ["1e-30", None], "stay above its floor"),
        ("relu", ["0", "1e30"], "stay below its ceiling"),
        ("elu", ["0", None], "stay above its floor"),
    ],
)
def test_false_limits_are_rejected(activation, limits, reason):
    fault = f"activation: the certificate's `limits` do not hold for the activation {activation!r}"
    assert_rejected(made(activation) | {"limits": limits}, f"{fault}: it is not shown to {reason}")


@pytest.mark.parametrize(("limits", "reason"), [(["-2", "1"], "never below 0"), (["-1", "2"], "never above 1")])
def test_true_but_loose_limits_are_those_that_the_lemmas_get(limits, reason):
    assert_rejected(made() | {"limits": limits}, f"lemma 4.2: the condition 'a step is {reason}'")


def test_limits_do_not_excuse_an_activation_that_falls():
    document = made()
    document["claim"]["activation"] = "tanh(x)*(1 - exp(-(x - 9)^2)/2)"
    assert_rejected(document, "not shown to be non-decreasing")


@pytest.mark.parametrize("key", ["wording", "limits"])
def test_neither_may_be_missing_nor_be_in_format_1(key):
    assert_rejected({k: v for k, v in made().items() if k != key}, f"format 2: Object missing required field `{key}`")
    first = {k: v for k, v in made().items() if k == key or k not in ("wording", "limits")} | {"format": 1}
    assert_rejected(first, f"format 1: Object contains unknown field `{key}`")
