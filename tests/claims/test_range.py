import json
import math

import pytest
from msgspec import structs
from support import ROOT, data_file

import iuaproof
from iuaproof.claims.range.confirm import confirm
from iuaproof.cli import run
from iuaproof.confirm.confirmation import Disagreement
from iuaproof.kernel.numbers import Q
from iuaproof.search import ranges


def ranged(*args, **options):
    result = iuaproof.range(*args, **options)
    assert result.verdict == "proved", result.reason
    return result


@pytest.mark.parametrize("delta", [0.1, 1e-7])
@pytest.mark.parametrize(
    ("formula", "domain", "least", "most"),
    [
        ("x*exp(-x)", "x=0:3", 0, 1 / math.e),
        ("sin(x) + cos(x)", "x=0:7", -math.sqrt(2), math.sqrt(2)),
        ("x*(1-x)*y", "x=0:1, y=-1/3:0.1", -1 / 12, 1 / 40),
        ("sqrt(1 - x^2) + x", "x=-1:1", -1, math.sqrt(2)),
        ("exp(-(1000*(x - 0.37))^2)", "x=0:1", 0, 1),
        ("1/(x^2 - x + 1)", "x=-2:2", 1 / 7, 4 / 3),
        ("table(x, 0,1, 0.3,-2, 1,5) - x", "x=0:1", -2.3, 4),
        ("pi", "x=0:1", math.pi, math.pi),
        ("x*y", "x=0.1:0.1, y=1:2, unused=0:9", 0.1, 0.2),
    ],
)
def test_known_ranges(formula, domain, least, most, delta):
    ((lo, hi),) = ranged(formula, domain, delta).bounds
    assert least - delta <= lo <= least + 1e-15
    assert most - 1e-15 <= hi <= most + delta


def test_bounds_that_plain_intervals_give_are_exact():
    assert ranged("x^2; 3*x + 1/2", "x=-1:2", "1e-30").bounds == [[0, 4], [-2.5, 6.5]]


def test_a_share_searches_once_and_is_the_delta_that_check_pins(monkeypatch):
    calls, bracket = [], ranges.bracket
    monkeypatch.setattr(ranges, "bracket", lambda *args: calls.append(1) or bracket(*args))
    problem = {"function": "sin(x*y) + cos(x + y)/2", "domain": "x=0:2, y=0:3", "delta": "1%"}
    result = ranged(**problem)
    assert len(calls) == 1
    ((lo, hi),) = result.bounds
    assert 0.0098 * (hi - lo) < result.json()["delta"] <= 0.01 * (hi - lo)
    assert iuaproof.check(result, kind="range", **problem)
    for other, reason in (
        ({"function": "x"}, "another function"),
        ({"delta": 1}, "for δ"),
        ({"domain": "x=0:1"}, "domain"),
    ):
        assert reason in iuaproof.check(result, kind="range", **other).reason


def test_a_remembered_search_does_not_stretch_a_smaller_budget():
    assert ranged("sin(9*x)*x", "x=0:5", 1e-6)
    assert iuaproof.range("sin(9*x)*x", "x=0:5", 1e-6, budget=3).verdict == "undecided"


@pytest.mark.parametrize("delta", ["1e-6", "1%"])
def test_the_budget_ends_with_true_bounds_and_no_file(delta, tmp_path):
    result = iuaproof.range("sin(x) + cos(x)", "x=0:7", delta, budget=2, out=tmp_path / "r.json")
    ((lo, hi),), reached = result.bounds, result.json()["reached"]
    assert result.verdict == "undecided"
    assert "the budget of 2 cells ended" in result.reason
    assert -math.sqrt(2) - reached <= lo <= -math.sqrt(2)
    assert math.sqrt(2) <= hi <= math.sqrt(2) + reached
    assert not list(tmp_path.iterdir())


def test_no_bounds_are_given_while_f_is_in_doubt():
    result = iuaproof.range("1/(x^2 - 2*x + 1.001)", "x=-9:9", 0.1, budget=1)
    assert (result.verdict, result.bounds) == ("undecided", None)
    assert "No finite bounds" in result.reason


def test_a_delta_below_double_precision_is_undecided():
    assert "double precision cannot" in iuaproof.range("exp(x)", "x=0:1", 1e-30).reason


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("log(x)", {}, "undefined at x = 0"),
        ("x - x", {"delta": "1%"}, "seems constant"),
        ("x", {"delta": "-1%"}, "δ must be positive"),
        ("x", {"budget": 0}, "at least 1 cell"),
        ("missing.json", {}, "cannot read missing.json"),
        (ROOT / "certificates" / "range.json", {}, "has no network"),
        (ROOT / "certificates" / "example-6.6.json", {}, "the box names x"),
        (ROOT / "certificates" / "example-6.6.json", {"output": "0"}, "not for a certificate"),
    ],
)
def test_invalid(function, options, message):
    with pytest.raises(iuaproof.Invalid, match=message):
        iuaproof.range(function, "x=0:1", **{"delta": 0.1} | options)


def test_a_reduction_as_certificate_and_as_onnx(tmp_path):
    certificate, exported = ROOT / "certificates" / "example-6.6.json", tmp_path / "n.onnx"
    assert iuaproof.export(certificate, out=exported)
    assert ranged(certificate, delta=0.25).bounds[0][1] > 0.75
    assert ranged(exported, "x1..x4=0:1", 0.25).bounds[0][1] > 0.75
    assert ranged(certificate, "x1=0:0, x2=1:1, x3=0:0", 0.25).bounds[0][1] < 0.25  # the first clause is false


def test_extremes_are_found_deep_in_many_variables():
    network = iuaproof.reduce([list(range(1, 9)), [-i for i in range(1, 9)], [-1], [8, -2, -3, -4, -5]], confirm=False)
    assert network.network.inputs == 20
    assert ranged(network, delta=0.25, budget=20_000).bounds[0][1] > 0.75


def test_an_interior_minimum_in_many_variables():
    ((lo, hi),) = ranged("sum((x[i] - i/31)^2, i=1..30)", "x1..x30=0:1", 1e-6, budget=100).bounds
    assert ranged("sum((x[i] - i/31)^2, i=1..30)", "x1..x30=0:1", "1%", budget=100).bounds[0][0] == 0
    assert (lo, hi) == (0, pytest.approx(sum(max(i, 31 - i) ** 2 for i in range(1, 31)) / 31**2, abs=1e-6))


@pytest.mark.parametrize(("bounds", "message"), [((0, Q(9, 10)), "outside its proved"), ((0, 2), "10 δ away")])
def test_confirmation_notices_false_bounds(bounds, message):
    certificate = ranged("x^2", "x=0:1", 0.1).certificate
    with pytest.raises(Disagreement, match=message):
        confirm(structs.replace(certificate.claim, bounds=(tuple(map(Q, bounds)),)), certificate.proof[0])


def test_public_networks():
    assert ranged(data_file("onnx/test_small.onnx"), "x=-1:1", 0.001).bounds == [[30.5, 78.5]]
    result = ranged(data_file("onnx/controller_single_pendulum.onnx"), "a=1:1.175, b=0:0.2", "1%")
    ((lo, hi),), delta = result.bounds, result.json()["delta"]
    assert -0.7674689 - delta <= lo <= -0.7674689
    assert -0.5439869 <= hi <= -0.5439869 + delta


def test_command_line(tmp_path, capsys):
    path, problem = str(tmp_path / "r.json"), ["-x*sin(x)", "--domain", "x=0:9", "--delta", "0.001", "--json"]
    assert run(["range", *problem, "-o", path]) == 0
    assert run(["check", path, "--kind", "range", "--function", *problem]) == 0
    assert run(["range", *problem, "--budget", "1"]) == 3
    found, checked, unfinished = (json.loads(line)["bounds"][0] for line in capsys.readouterr().out.splitlines())
    assert unfinished[0] < found[0] == checked[0] == pytest.approx(-7.9167274, abs=0.001)
