"""Functions of several outputs (Theorem A.3)."""

import copy
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_rejected, check_document, document_of, proved, worst_error

import iuaproof

DOMAIN = "x=0:2,y=0:1,z=-1:1"


@settings(max_examples=6)
@given(
    st.lists(st.sampled_from(["sin(3*x)", "x*y", "y - 2*z", "7", "x^2 + y^2 + z^2", "z"]), min_size=2, max_size=3),
    st.sampled_from(["sigmoid", "relu", "elu"]),
)
def test_every_output_meets_the_definition(outputs, activation):
    result = proved("; ".join(outputs), DOMAIN, "0.2", activation=activation)
    assert len(result.network.outputs) == len(outputs)
    assert "A.3" in result.lemmas
    assert worst_error(result.certificate.claim, result.network, count=60) <= 1


@pytest.mark.parametrize("construction", ["paper", "shallow", "compact"])
def test_each_output_pays_only_for_its_own_variables(construction):
    both = proved("sin(x); z^2", DOMAIN, "0.6", construction=construction)
    alone = [proved(f, side, "0.6", construction=construction) for f, side in (("sin(x)", "x=0:2"), ("z^2", "z=-1:1"))]
    assert both.neurons == sum(result.neurons for result in alone)
    assert worst_error(both.certificate.claim, both.network, count=40) <= 1


def test_bounds_are_per_output():
    result = proved("t = x + y; sin(t); 2*t; 5", DOMAIN, "0.1")
    bounds = iuaproof.bounds(result, "x=0:1,y=0:0.5,z=0:0").fields()["bounds"]
    assert [end for side in bounds for end in side] == pytest.approx([0, 0.9975, 0, 3, 5, 5], abs=0.1)


def test_equal_outputs_share_a_step():
    assert len(proved("x1^2; x2^2; x3^2", "x1..x3=0:1", "0.1").certificate.proof) == 2


def test_the_limit_on_neurons_is_on_all_outputs():
    result = iuaproof.certify("x1^2; x2^2; x3^2", "x1..x3=0:1", "0.01", construction="compact", max_neurons=120)
    assert result.verdict == "undecided"
    assert "the limit is 120" in result.reason


@cache
def _document():
    return document_of(proved("x^2; y^3", "x=0:1,y=0:1", "1/4", construction="compact"))


@pytest.fixture
def document():
    return copy.deepcopy(_document())


def test_delta_must_cover_the_worst_output(document):
    assert check_document(document).verdict == "proved"
    document["proof"][1]["goal"]["delta"] = "0.2500001"
    assert_rejected(document, "δ covers every output")
    assert_rejected(document, "output 1")


@pytest.mark.parametrize(
    ("outputs", "reason"),
    [
        ([(0, [0])], "no later step uses step 1"),
        ([(0, [0]), (1, [1]), (1, [1])], "one step for each output"),
        ([], "every output needs a step"),
        ([(0, [0]), (None, [1])], "every output needs a step"),
        ([(1, [1]), (0, [0])], "output 0 is proved for another function"),
        ([(0, [0]), (1, [0])], "output 1 is proved for another function"),
        ([(0, [0]), (1, [0, 1])], "output 1 takes 2 variables, and its step has 1"),
        ([(0, [0]), (2, [1])], "not an earlier step"),
    ],
)
def test_wrong_outputs_are_rejected(document, outputs, reason):
    document["proof"][-1]["outputs"] = [{"step": step, "variables": variables} for step, variables in outputs]
    assert_rejected(document, reason)


def test_a_step_for_one_output_does_not_prove_several(document):
    document["claim"] |= {"function": "x^2; x^3", "domain": document["claim"]["domain"][:1]}
    document |= {"proof": document["proof"][:1], "wording": ""}
    assert_rejected(document, "one step for each output")
