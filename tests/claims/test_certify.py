"""Networks against Definition 3.6 under the tests' own evaluator, and awkward inputs."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support import ACTIVATIONS, boxes_in, propagate, proved, random_formula, worst_error

import iuaproof
from iuaproof.claims.approximation.confirm import confirm
from iuaproof.confirm import precise
from iuaproof.confirm.confirmation import Disagreement
from iuaproof.formats.certificate import encode
from iuaproof.kernel.interval import Interval
from iuaproof.proofs.lemmas import clamp
from iuaproof.proofs.replay import sketch
from iuaproof.proofs.rules.tree import Tree

SINE, WAVE = ("sin(2*x)+1", "x=0:5"), ("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2")


def planes(result):
    """Per axis, the values on, just beside and at the edge of the network's planes."""
    step, domain = result.certificate.proof[0], result.certificate.claim.domain
    marks = []
    for j, axis in enumerate(domain):
        if isinstance(step, Tree):
            at, gamma = [float(cut.at) for cut in step.cuts if cut.axis == j], float(step.evidence.widening[j])
        else:
            gamma = float(step.spacing[j])
            at = np.arange(float(axis.lo), float(axis.hi), gamma)
        marks.append([c + k * gamma for c in at for k in (0, 0, -1, 1, -0.5, 0.5, -0.1, 0.1)])
    return marks


def error_of(result, count=150):
    return worst_error(result.certificate.claim, result.network, count=count, marks=planes(result))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_example_4_1_is_confirmed_on_all_boxes(activation):
    result = proved(*SINE, 1.2, activation=activation, construction="paper", confirm=True)
    assert " ".join(result.lemmas) == "3.7 4.2 4.3 4.5 4.6 4.7 4.8 4.10 4.11 B.1 B.2 B.3 B.10"
    assert (result.confirm.coverage, result.certificate.precision) == ("all", "float32")
    assert 0.3 < result.confirm.worst < 1
    assert error_of(result, 60) <= 1


@pytest.mark.parametrize("precision", ["float32", "exact"])
@pytest.mark.parametrize("activation", [*ACTIVATIONS, "smoothrelu:4", "atan(x)", "min(relu(x), 6)"])
def test_compact_with_every_activation(activation, precision):
    result = proved(*WAVE, 0.15, activation=activation, construction="compact", precision=precision)
    assert {"split", "leaf", "clamp"} <= set(result.lemmas)
    assert 0.5 < error_of(result) <= 1


@pytest.mark.parametrize(
    ("construction", "m", "share"),
    [
        ("paper", 1, 30),
        ("shallow", 1, 3),
        ("shallow", 2, 12),
        ("shallow", 3, 30),
        ("compact", 1, 1),
        ("compact", 2, 4),
        ("compact", 3, 8),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_random_formulas_meet_definition_3_6(construction, m, share, seed):
    rng, names = random.Random(f"{construction} {m} {seed}"), "xyz"[:m]
    formula = f"{random_formula(rng, names, 2)}+sin({'*'.join(names)}+{seed})"
    domain = {name: (rng.choice([-1, -0.3, 0]), rng.choice([0.7, 1])) for name in names}
    result = proved(formula, domain, f"{share}%", activation=rng.choice(ACTIVATIONS), construction=construction)
    assert error_of(result) <= 1


def test_paper_in_two_dimensions():
    assert error_of(proved("x*y", "x=0:1,y=0:1", 1.6, construction="paper")) <= 1


@pytest.mark.parametrize(
    ("problem", "delta", "construction", "relu", "sigmoid"),
    [
        (SINE, 0.1, "compact", 120, 65),
        (SINE, 0.01, "compact", 1200, 650),
        (WAVE, 0.1, "compact", 1200, 1200),
        (WAVE, 0.25, "shallow", 1500, 1500),
    ],
)
def test_sizes(problem, delta, construction, relu, sigmoid):
    assert proved(*problem, delta, construction=construction, activation="relu").neurons <= relu
    assert proved(*problem, delta, construction=construction).neurons <= sigmoid


def test_long_staircases_stay_shallow():
    result = proved("sin(400*x)", "x=0:1", 0.3, construction="compact")
    assert result.depth < 12
    assert error_of(result, 400) <= 1


def test_auto_takes_the_fewest_neurons():
    assert proved(*WAVE, 0.25).neurons < proved(*WAVE, 0.25, construction="shallow").neurons


def test_a_leaf_without_its_clamp_breaks_the_claim(monkeypatch):
    result = proved(*WAVE, 0.1, construction="compact", activation="relu")
    # A ladder passes its input through, unclamped. A sketch asks z3 nothing, so it builds that.
    _, *others = clamp.RUNG.shows.args
    unclamped = clamp.RUNG.shows.predicate(clamp.X - clamp.x1, *others)
    monkeypatch.setattr(clamp, "RUNG", replace(clamp.RUNG, shows=unclamped))
    network = sketch(result.certificate)
    assert worst_error(result.certificate.claim, network) > 1


def test_confirmation_notices_a_wrong_network():
    goal = proved(*SINE, 0.1).certificate.claim.goal()
    with pytest.raises(Disagreement, match="off by"):
        confirm(goal, proved(*SINE, 0.12).network)


@pytest.mark.parametrize(("activation", "precision"), [("relu", "exact"), ("softplus", "float32"), ("tanh", "float32")])
def test_all_evaluators_agree(activation, precision):
    result = proved(*WAVE, 0.2, construction="compact", activation=activation, precision=precision)
    lo, hi = boxes_in(result.certificate.claim.domain, np.random.default_rng(0), 5)
    expected = np.array(propagate(result.network, activation, lo, hi))[:, 0].T
    fast = iuaproof.bounds(result, boxes=np.stack([lo.T, hi.T], axis=-1)).bounds[:, 0]
    single = [
        iuaproof.bounds(result, {"x": (a[0], b[0]), "y": (a[1], b[1])}).bounds[0]
        for a, b in zip(lo.T, hi.T, strict=True)
    ]
    spans = precise.network_on(result.network, Interval(lo, hi).in_rationals())
    in_mpmath = np.array([precise.ends(span) for (span,) in spans], float)
    for found in (fast, single, in_mpmath):
        np.testing.assert_allclose(found, expected, atol=1e-6)
    assert (fast[:, 0] <= in_mpmath[:, 0]).all()
    assert (fast[:, 1] >= in_mpmath[:, 1]).all()


def test_the_same_request_gives_the_same_bytes():
    assert encode(proved(*WAVE, 0.05).certificate) == encode(proved(*WAVE, "1/20").certificate)


@pytest.mark.parametrize(
    ("formula", "domain", "message"),
    [
        ("x/x", "x=-1:1", "x/x is undefined at x = 0"),
        ("sqrt(x)", "x=-1:1", "sqrt(x) is undefined at x = -1"),
        ("0*log(x)", "x=-1:1", "log(x) is undefined at x = "),
        ("sin(1/x)", "x=-1:1", "1/x is undefined at x = 0"),
        ("(x-x)^(-2)", "x=-1:1", "(x-x)^(-2) is undefined"),
        ("tan(x)", "x=0:2", "tan(x) is undefined at x = 1.5708"),
        ("1/(x-0.1)", "x=0:1", "at x = 0.1"),
        ("asin(x+y)", "x=0:1,y=0:1", "asin(x+y) is undefined"),
        ("1/(x*x+y*y)", "x=-1:2,y=-1:1", "at x = 0, y = 0"),
        ("x", "x=5:0", "did you mean x=0:5"),
        ("x+y", "x=0:1", "`domain='y=0:1'`"),
        ("x", "x=0", "name=lo:hi"),
        ("x", "x=0:a", "upper end of x must be a number"),
        ("x", "x=0:1,x=0:2", "given twice"),
        ("x", None, "needs a domain"),
        ("x", "x=0:1e999", "must be a number"),
        ("x", "x1..x99999=0:1", "from 1 to 10,000"),
        ("x", "x=0:1/0", "must be a number"),
    ],
)
def test_bad_problems_are_named(formula, domain, message):
    with pytest.raises(iuaproof.Invalid) as error:
        iuaproof.certify(formula, domain, 0.1)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delta": 0}, "δ must be positive"),
        ({"delta": "-1%"}, "δ must be positive"),
        ({"delta": "nan"}, "δ must be a number"),
        ({"activation": "x*sigmoid(x)"}, "not shown to be squashable"),
        ({"construction": "best"}, "one of auto, paper"),
        ({"out": "no/such/folder/c.json"}, "does not exist"),
        ({"max_neurons": 0}, "at least 1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(iuaproof.Invalid, match=message):
        iuaproof.certify("x", "x=0:1", **{"delta": 0.1} | options)


@pytest.mark.parametrize("construction", ["auto", "compact"])
@pytest.mark.parametrize(
    ("formula", "domain", "delta", "extent"),
    [
        ("sqrt(x)", "x=0:1", 0.02, (0, 1)),
        ("sqrt(1-x^2)", "x=-1:1", 0.05, (0, 1)),
        ("abs(x)", "x=-1:1", 0.05, (0, 1)),
        ("x^2", "x=-1:1", 0.05, (0, 1)),
        ("max(x, 2*y)", "x=0:1,y=0:1", 0.2, (0, 2)),
        ("cos(2*pi*x)", "x=0.75:1.75", 0.1, (-1, 1)),
        ("exp(-(10000*(x-0.3))^2)", "x=0:1", 0.1, (0, 1)),
        ("sin(x)", "x=0:2*pi", 0.1, (-1, 1)),
        ("-lambda*θ", "lambda=0:1, θ=1:2", 0.3, (-2, 0)),
        ("1e9+sin(x)", "x=0:pi", 0.02, (1e9, 1e9 + 1)),
        ("sin(1e20*x)", "x=0:2e-20", 0.05, (0, 1)),
        ("sqrt(x*y)", "x=0:1,y=0:1", 0.1, (0, 1)),
    ],
)
def test_awkward_functions(formula, domain, delta, extent, construction):
    result = proved(formula, domain, delta, construction=construction)
    np.testing.assert_allclose(iuaproof.bounds(result).bounds[0], extent, rtol=0, atol=delta)


@pytest.mark.parametrize("construction", ["auto", "shallow", "compact"])
@pytest.mark.parametrize(
    ("formula", "domain", "delta", "value"),
    [
        ("1e17*(0.1+0.2-0.3)*x", "x=0:1", 1e-9, 0),
        ("exp(x)-exp(x)+5", "x=800:801", 0.01, 5),
        ("pi", "x=0:1", 0.001, np.pi),
        ("x*y", "x=0.1:0.1,y=3:3", 0.001, 0.3),
        ("sin(x*y)", "x=0:1,y=0:1", 9, 0.4),
    ],
)
def test_constants_need_no_neuron(formula, domain, delta, value, construction):
    result = proved(formula, domain, delta, construction=construction, confirm=True)
    assert result.neurons == 0
    np.testing.assert_allclose(iuaproof.bounds(result).bounds[0], value, rtol=0, atol=delta)


@pytest.mark.parametrize("domain", ["x=0:1,y=0:1e6", "y=2:2,x=0:1"])
def test_an_idle_variable_costs_nothing(domain):
    assert proved("sin(x)", domain, 0.1, construction="compact").neurons <= 5


def test_delta_as_a_share_of_the_range():
    assert 0.0198 <= proved(*SINE, "1%").json()["delta"] <= 0.02
    with pytest.raises(iuaproof.Invalid, match="constant"):
        iuaproof.certify("5", "x=0:1", "1%")


def test_one_neuron_is_counted_in_the_singular():
    result = proved("sigmoid(x)", "x=-4:4", 0.05)
    assert "1 neuron, depth 1" in str(result)
    assert "1 neuron, depth 1" in iuaproof.report(result, pictures=False).html


def test_what_float32_cannot_hold_falls_back_to_float64():
    assert proved("sin(x)", "x=1e6:1000003", 0.05).certificate.precision == "float64"
    assert iuaproof.certify("sin(x)", "x=1e6:1000003", 0.05, precision="float32").verdict == "undecided"


@pytest.mark.parametrize(
    ("construction", "delta"), [("paper", 0.01), ("shallow", 0.001), ("compact", 1e-5), ("auto", 1e-5)]
)
def test_too_large_is_refused_before_it_is_built(construction, delta, tmp_path):
    result = iuaproof.certify(*WAVE, delta, construction=construction, out=tmp_path / "c.json")
    assert result.verdict == "undecided"
    assert "neurons, and the limit is 1,000,000" in result.reason
    assert "a δ of about" in result.reason
    assert not list(tmp_path.iterdir())


def test_the_suggested_delta_fits():
    reason = iuaproof.certify(*WAVE, 0.005, construction="compact", max_neurons=2000, activation="relu").reason
    suggested = reason.split("a δ of about ")[1].split(",")[0]
    assert proved(*WAVE, suggested, construction="compact", max_neurons=2000, activation="relu").neurons <= 2000
