import json
import math
from fractions import Fraction

import numpy as np
import pytest
from msgspec import structs
from support import NUMPY, ROOT, assert_rejected, check_document, data_file, document_of

import iuaproof
from iuaproof.cli import run
from iuaproof.confirm.approximation import Disagreement
from iuaproof.confirm.extent import confirm
from iuaproof.kernel import enclosure
from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.formula import parse
from iuaproof.kernel.interval import Interval
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.rule import Theorem
from iuaproof.kernel.rules.extent import plainly, value_at
from iuaproof.search import extent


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
    calls, bracket = [], extent.bracket
    monkeypatch.setattr(extent, "bracket", lambda *args: calls.append(1) or bracket(*args))
    extent._recent.clear()
    problem = {"function": "sin(x*y) + cos(x + y)/2", "domain": "x=0:2, y=0:3", "delta": "1%"}
    result = ranged(**problem)
    assert len(calls) == 1
    ((lo, hi),) = result.bounds
    assert 0.0098 * (hi - lo) < result.json()["delta"] <= 0.01 * (hi - lo)
    extent._recent.clear()
    assert iuaproof.check(result, **problem)
    for other, reason in (
        ({"function": "x"}, "another function"),
        ({"delta": 1}, "for δ"),
        ({"domain": "x=0:1"}, "domain"),
    ):
        assert reason in iuaproof.check(result, **other).reason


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


def edited(claim=(), evidence=()):
    """Output 1 has the range [0, 1], and its enclosure is exact."""
    document = document_of(ranged("x*(1 - x); x^2", "x=0:1", "1/10"))
    document["claim"].update({key: value for key, value in dict(claim).items() if key != "bounds"})
    document["claim"]["bounds"][1:] = dict(claim).get("bounds", [["0", "1"]])
    document["proof"][0]["outputs"][1].update(evidence)
    return document


def test_accepted_at_the_boundary():
    assert check_document(edited({"bounds": [["0", "1"]]}))
    assert check_document(edited({"bounds": [["-1/10", "11/10"]]}))


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"claim": {"bounds": [["1e-30", "1"]]}}, "the bounds hold the enclosure of f"),
        ({"claim": {"bounds": [["0", "0." + "9" * 30]]}}, "the bounds hold the enclosure of f"),
        ({"claim": {"bounds": [["1", "0"]]}}, "(output 1)"),
        ({"claim": {"bounds": [["-0.1000000001", "1"]]}}, "within δ of values of f"),
        ({"claim": {"bounds": [["0", "1.1000000001"]]}}, "within δ of values of f"),
        ({"claim": {"bounds": []}}, "each output needs its bounds and its evidence"),
        ({"claim": {"bounds": [["0", "1"]] * 2}}, "each output needs its bounds and its evidence"),
        ({"claim": {"function": "x*(1 - x)"}}, "each output needs its bounds and its evidence"),
        ({"claim": {"function": "2*x*(1 - x); x^2"}}, "(output 0)"),
        ({"claim": {"function": "x*(1 - x); x^2 + 0*log(x)"}}, "log(x) is not shown to be defined"),
        ({"claim": {"function": "x*(1 - x); y"}}, "y has no domain"),
        ({"claim": {"domain": [{"name": "x", "lo": "1", "hi": "0"}]}}, "is empty"),
        ({"evidence": {"lowest": ["1/2"]}}, "within δ of values of f"),
        ({"evidence": {"highest": ["1/2"]}}, "within δ of values of f"),
        ({"evidence": {"lowest": ["-1e-30"]}}, "outside the domain"),
        ({"evidence": {"highest": ["1.0000000001"]}}, "outside the domain"),
        ({"evidence": {"highest": []}}, "one number for each variable"),
        ({"evidence": {"highest": ["1", "1"]}}, "one number for each variable"),
        ({"evidence": {"refinement": ""}}, "ends before its pieces cover"),
        ({"evidence": {"refinement": "0."}}, "ends before its pieces cover"),
    ],
)
def test_rejected(edit, reason):
    assert_rejected(edited(**edit), reason)


def test_too_few_cells_are_rejected():
    document = document_of(ranged("sin(x) + cos(x)", "x=0:7", 0.01))
    document["proof"][0]["outputs"][0]["refinement"] = "0.."
    assert_rejected(document, "the bounds hold the enclosure of f")


def test_a_witness_counts_only_for_what_is_certain_of_its_value():
    document = document_of(ranged("exp(x)", "x=1:1", 0.01))
    lo, hi = plainly(parse("exp(x)", ("x",)), ((Q(1), Q(1)),))
    for bounds in ([lo - Q(1, 100), hi], [lo, hi + Q(1, 100)]):
        document["claim"]["bounds"] = [list(map(str, bounds))]
        assert_rejected(document, "within δ of values of f")


def test_delta_must_be_positive_even_for_exact_bounds():
    document = document_of(ranged("x", "x=0:1", 1))
    document["claim"]["delta"] = "0"
    assert_rejected(document, "δ must be positive")


def test_ranges_and_reductions_do_not_prove_each_other():
    first, second = edited(), document_of(iuaproof.reduce([[1]]))
    first["claim"], second["claim"] = second["claim"], first["claim"]
    assert_rejected(first, "needs a claim of the kind 'range'")
    assert_rejected(second, "needs a claim of the kind 'reduction'")
    with pytest.raises(Rejected, match="the last step is not about this range"):
        ranged("x", "x=0:1", 1).certificate.claim.conclude(Theorem())


def test_a_pole_gives_no_value():
    function, box = parse("1/x", ("x",)), ((Q(-1), Q(1)),)
    assert plainly(function, box) is None
    with pytest.raises(Rejected, match="cannot be evaluated at a witness point"):
        value_at(function, box, (Q(0),))


@pytest.mark.parametrize(("bounds", "message"), [((0, Q(9, 10)), "outside its proved"), ((0, 2), "10 δ away")])
def test_confirmation_notices_false_bounds(bounds, message):
    certificate = ranged("x^2", "x=0:1", 0.1).certificate
    with pytest.raises(Disagreement, match=message):
        confirm(structs.replace(certificate.claim, bounds=(tuple(map(Q, bounds)),)), certificate.proof[0])


def dense(rng, activation, widths):
    """A network with a skip connection from each layer to the output, as a formula and as a function."""
    names, lines, layers, skips = ["x", "y"], [], [], []
    for depth, width in enumerate(widths):
        weights = rng.choice([-1, 1], (width, len(names) + 1)) * rng.integers(1, 17, (width, len(names) + 1)) / 16
        sums = [" + ".join(f"{w}*{name}" for w, name in zip(row, ["1", *names], strict=True)) for row in weights]
        names = [f"h{depth}_{i}" for i in range(width)]
        lines += [f"{name} = {activation}({total})" for name, total in zip(names, sums, strict=True)]
        layers.append(weights)
        skips.append(names[0])

    def f(x):
        total = 0
        for weights in layers:
            x = NUMPY[activation](weights[:, :1] + weights[:, 1:] @ x)
            total = total + x[0]
        return total + x[1:-1].sum(axis=0) - x[-1] * x[1]

    last = f"{' + '.join(skips + names[1:-1])} - {names[-1]}*{names[1]}"
    return parse("; ".join([*lines, last]), ("x", "y")), f


@pytest.mark.parametrize("further", [1024, 12])
@pytest.mark.parametrize("activation", ["relu", "tanh", "abs", "sin"])
def test_whole_layers_are_enclosed_soundly(activation, further, monkeypatch):
    monkeypatch.setattr(enclosure, "_FURTHER", further)
    rng = np.random.default_rng(0)
    function, f = dense(rng, activation, [9, 8, 10, 8])
    centre, radius = rng.uniform(-2, 2, (2, 200)), 10 ** rng.uniform(-3, 0.3, 200) * rng.random((2, 200))
    slopes = rng.normal(size=(2, 200)) * (rng.random(200) < 0.5)
    band = enclosure.deviation(function, Interval(centre - radius, centre + radius), slopes).band
    for u in np.clip(rng.uniform(-1.5, 1.5, (100, 2, 200)), -1, 1):
        x = centre + radius * u
        value = f(x) - (slopes * x).sum(axis=0)
        assert ((band.range.lo - 1e-12 <= value) & (value <= band.range.hi + 1e-12)).all()
        assert (np.abs(value - band.line[0] - (band.line[1:] * u).sum(axis=0)) <= band.radius + 1e-11).all()


def test_whole_layers_are_tighter_and_do_not_depend_on_the_batch(monkeypatch):
    rng = np.random.default_rng(1)
    function, _ = dense(rng, "relu", [16] * 5)
    lo = rng.uniform(-1, 1, (2, 1500))  # more boxes than are enclosed at once
    boxes, slopes = Interval(lo, lo + 0.1), np.zeros_like(lo)
    whole = enclosure.deviation(function, boxes, slopes).band
    last = enclosure.deviation(function, boxes[:, -3:], slopes[:, -3:]).band
    assert last.range.hi == pytest.approx(whole.range.hi[-3:], abs=1e-6)
    monkeypatch.setattr(enclosure, "_LAYER", 10**6)
    assert whole.radius.mean() < 0.7 * enclosure.deviation(function, boxes, slopes).band.radius.mean()


def test_whole_layers_hold_the_exact_value_despite_cancellation():
    first = [f"relu({10**9 + i}/3*x + {i}/7)" for i in range(8)]
    second = (" + ".join(f"{(-1) ** i * (j + 1)}/11*{unit}" for i, unit in enumerate(first)) for j in range(8))
    function = parse(" + ".join(f"abs({total})" for total in second), ("x",))
    x = np.linspace(0.1, 3, 50)[None]
    found = enclosure.deviation(function, Interval(x, x), 0 * x).band.range
    for at, lo, hi in zip(x[0], found.lo, found.hi, strict=True):
        assert Fraction(lo) <= Fraction(36, 11) * 4 * (Fraction(at) / 3 + Fraction(1, 7)) <= Fraction(hi) < lo + 0.1


def test_an_overflow_in_a_layer_is_not_a_bound():
    units = " + ".join(f"tanh(exp(x) - {i + 1}*exp(x - 1))" for i in range(8))
    x = np.array([[800.0]])
    found = enclosure.deviation(parse(units, ("x",)), Interval(x, x + 1), 0 * x).band.range
    assert found.lo[0] <= -4 <= found.hi[0]


def test_public_networks():
    assert ranged(data_file("onnx/test_small.onnx"), "x=-1:1", 0.001).bounds == [[30.5, 78.5]]
    result = ranged(data_file("onnx/controller_single_pendulum.onnx"), "a=1:1.175, b=0:0.2", "1%")
    ((lo, hi),), delta = result.bounds, result.json()["delta"]
    assert -0.7674689 - delta <= lo <= -0.7674689
    assert -0.5439869 <= hi <= -0.5439869 + delta


def test_command_line(tmp_path, capsys):
    path, problem = str(tmp_path / "r.json"), ["-x*sin(x)", "--domain", "x=0:9", "--delta", "0.001", "--json"]
    assert run(["range", *problem, "-o", path]) == 0
    assert run(["check", path, "--function", *problem]) == 0
    assert run(["range", *problem, "--budget", "1"]) == 3
    found, checked, unfinished = (json.loads(line)["bounds"][0] for line in capsys.readouterr().out.splitlines())
    assert unfinished[0] < found[0] == checked[0] == pytest.approx(-7.9167274, abs=0.001)
