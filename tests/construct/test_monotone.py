"""The monotone construction as a user meets it, judged by the tests' own evaluator."""

import json
import re
from fractions import Fraction

import numpy as np
import pytest
from support import (
    ACTIVATIONS,
    assert_rejected,
    document_of,
    propagate,
    proved,
    python_function,
    worst_error,
)

import iuaproof
from iuaproof.formats.certificate import encode
from iuaproof.kernel.formula import parse
from iuaproof.kernel.numbers import Q
from iuaproof.proofs.steps import tag_of
from iuaproof.search.floats import values
from iuaproof.search.rewriting import rewritten, shears_of


def monotone(*problem, **options):
    return proved(*problem, construction="monotone", **options)


def assert_true(result):
    assert worst_error(result.certificate.claim, result.network) <= 1


@pytest.mark.parametrize("activation", [*ACTIVATIONS, "atan(x)"])
def test_every_activation(activation):
    result = monotone("exp(-x)/y", "x=0:1,y=1:2", "4%", activation=activation)
    assert (result.json()["construction"], result.json()["precision"]) == ("monotone", "float32")
    assert result.lemmas == ["3.7", "monotone"] and 0 < result.neurons <= 8
    assert_true(result)


@pytest.mark.parametrize("seed", range(8))
def test_random_monotone_functions_hold_on_random_flat_and_boundary_boxes(seed):
    rng, names = np.random.default_rng(seed), "xyz"[: 1 + seed % 3]
    shapes = ["exp(V)", "sqrt(V+1)", "(1+max(V,0.3))", "(2+tanh(3*V))", "(2+V^3)"]
    parts = [rng.choice(shapes).replace("V", f"({rng.choice(['', '-'])}{name})") for name in names]
    formula = parts[0] + "".join(f"{rng.choice(['*', '+'])}{part}" for part in parts[1:])
    options = {"activation": ["relu", "tanh"][seed % 2], "precision": ["float32", "exact"][seed // 4]}
    assert_true(monotone(formula, ",".join(f"{name}=-1:1" for name in names), "5%", **options))


def test_a_function_need_only_be_near_a_monotone_one():
    assert_true(monotone("x+sin(40*x)/20", "x=0:3", 0.1, activation="relu"))


def test_a_broken_line_has_about_the_fewest_knots_and_exports_at_a_fine_delta(tmp_path):
    result = proved("x^2", "x=0:1", 1e-4, activation="relu")  # no line is within δ of x² for longer than √(8δ)
    assert 35 <= result.neurons <= 37 and iuaproof.export(result, tmp_path / "square.onnx")
    assert_true(result)


def test_the_search_is_seeded():
    first, second = (encode(monotone("x*y", "x=0:1,y=0:1", "4%").certificate) for _ in range(2))
    assert first == second


def test_a_spike_between_the_samples_is_learnt_from_the_enclosure():
    assert_true(monotone("x*y+0.035*exp(-1e6*((x-0.3719)^2+(y-0.6113)^2))", "x=0:1,y=0:1", 0.04))


def test_a_weight_of_the_wrong_sign_is_rejected():
    document = document_of(monotone("x^2", "x=1:2", 0.01, activation="relu"))
    term = document["proof"][0]["rows"][-1][1][-1]
    term[1] = str(-Fraction(term[1]))
    assert_rejected(document, "input 0 reaches the output along paths of both signs")


def test_a_network_that_leaves_delta_only_on_a_narrow_spike_is_rejected():
    document = document_of(monotone("x^2", "x=0:1", 0.01))
    document["claim"]["function"] = "x^2+0.02*exp(-1e14*(x-0.61803)^2)"
    document["proof"][0]["range"]["tree"][0][3] = "100"
    assert_rejected(document, 'the condition "δ covers the network\'s error", error + η ≤ δ, fails')


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("rows", [], "the network needs an output"),
        ("rows", [["0", [[1, "1"]], "1", "1"]], "row 0 reads a value that is no input or earlier neuron"),
        ("rewritten", "x^2+1e-9", "the rewritten formula is not shown to equal f"),
        ("rewritten", "x^2*x^65/x^65", "the formula is too large to be rewritten"),
        ("rewritten", "x^2; x", "the rule is for a function of one output"),
        ("shears", [[0, 0, "1"]], "a shear must add an unchanged variable"),
        ("refinement", ".", "δ covers the network's error"),
    ],
)
def test_a_step_that_is_changed_is_rejected(key, value, reason):
    document = document_of(monotone("x^2", "x=1:2", 0.01, activation="relu"))
    document["proof"][0][key] = value
    assert_rejected(document, reason)


def test_a_function_that_is_far_from_monotone_is_refused_with_points_that_show_it():
    result = iuaproof.certify("sin(x*y)", "x=0:2,y=0:2", 0.05, construction="monotone")
    assert result.verdict == "undecided" and "monotone in x" in result.reason
    moves = re.findall(r"(rises|falls) from \S+ at x = (\S+), y = (\S+) to \S+ at x = ([\d.]+\d|\d)", result.reason)
    changes = {way: np.sin(float(b) * float(y)) - np.sin(float(a) * float(y)) for way, a, y, b in moves}
    assert changes["rises"] > 0.1 and changes["falls"] < -0.1 and all(float(a) < float(b) for _, a, _, b in moves)


def test_too_many_variables_and_too_few_neurons_are_named():
    many = iuaproof.certify("log(sum(exp(x[i]), i=1..20))", "x1..x20=0:1", construction="monotone")
    few = iuaproof.certify("x^2", "x=0:1", 1e-4, construction="monotone", activation="relu", max_neurons=5)
    assert "cells. Try `construction='auto'`" in many.reason and "of at most 5 neurons" in few.reason


@pytest.mark.parametrize(("activation", "most"), [("relu", 100), ("sigmoid", 30)])
def test_parts_and_outer_functions_are_monotone(activation, most):
    result = proved("log(sum(exp(x[i]), i=1..10))", "x1..x10=-1:1", activation=activation)
    assert [tag_of(step) for step in result.certificate.proof].count("monotone") == 2 and result.neurons <= most
    x = np.random.default_rng(0).uniform(-1, 1, (2, 10, 300))
    lo, hi = x.min(axis=0), x.max(axis=0)
    for bound, end in zip(propagate(result.network, activation, lo, hi), (lo, hi), strict=True):
        assert np.abs(bound[0] - np.log(np.exp(end).sum(axis=0))).max() <= result.delta


@pytest.mark.parametrize("problem", [("sin(2*x)+1", "x=0:5", 0.1), ("x*y", "x=0:1,y=0:1", 0.05)])
def test_auto_is_no_larger_than_any_construction(problem):
    sizes = [iuaproof.certify(*problem, construction=way, confirm=False) for way in ("shallow", "compact", "monotone")]
    assert proved(*problem).neurons == min(result.neurons for result in sizes if result)


def test_variables_that_are_read_in_proportion_are_fitted_as_one():
    assert shears_of(parse("exp(x-2*y)+z*(3*x-6*y+w)", tuple("xyzw"))) == ((0, 1, Q(-2)),)
    result = monotone("exp(x-2*y)", "x=0:1,y=0:1", "1%", activation="relu")
    assert result.certificate.proof[0].shears == ((0, 1, Q(-2)),)
    assert_true(result)


def test_a_rewritten_formula_names_a_variable_once_and_is_equal():
    f = parse("z*x/(x+y)", tuple("xyz"))
    g = rewritten(f, lambda each: sum(node.args.count(0) for node in each.nodes))
    x = np.random.default_rng(0).uniform(1, 2, (3, 50))
    assert sum(node.args.count(0) for node in g.nodes) == 1
    np.testing.assert_allclose(values(g, x)[0], python_function("z*x/(x+y)", "xyz")(*x))
    result = monotone("z*x/(x+y)", "x=1:20,y=1:2,z=1:2", "3%")
    assert result.certificate.proof[0].rewritten
    assert_true(result)


def test_audit_and_report_take_it(tmp_path):
    audit = iuaproof.audit("x^2", "x=0:1", 0.01, construction="monotone")
    assert audit and "δ covers the network's error" in str(audit)
    with pytest.raises(ValueError, match="has no τ"):
        iuaproof.audit("x^2", "x=0:1", 0.01, construction="monotone", tau=0.1)
    assert iuaproof.report(monotone("x^2", "x=0:1", 0.01), tmp_path / "proof.md")
    assert "Lemma monotone(total)" in (tmp_path / "proof.md").read_text(encoding="utf-8")


def test_an_audit_refutes_a_network_whose_error_passes_delta():
    document = document_of(monotone("x^2", "x=0:1", 0.01, activation="relu"))
    document["claim"]["delta"] = "1/200"
    assert iuaproof.audit(json.dumps(document).encode()).verdict == "refuted"


def test_a_rise_too_narrow_for_doubles_far_from_the_domains_end_is_undecided():
    result = iuaproof.certify("tanh(x)", "x=-1e30:1e30", 0.1, construction="monotone", activation="relu")
    assert result.verdict == "undecided" and "monotone" in result.reason
