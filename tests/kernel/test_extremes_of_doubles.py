"""False claims that underflow or overflow could let through, and inputs past the limits."""

import json

import numpy as np
import pytest
from support import ROOT, check_document

from iuaproof.kernel import limits
from iuaproof.kernel.errors import Invalid, Rejected, Undecided
from iuaproof.kernel.evidence import Cell, Evidence, Tiling, batches, refine
from iuaproof.kernel.formula import parse
from iuaproof.kernel.interval import Interval, factors, point, weighted_sum
from iuaproof.kernel.network import Layer, Network
from iuaproof.kernel.numbers import Q, number
from iuaproof.proofs.activations import squashable
from iuaproof.proofs.rules.grid import require_affordable


def prove(formula, sides, slopes, offset, error):
    domain = tuple((number(lo), number(hi)) for lo, hi in sides)
    cell = Cell(tuple(map(number, slopes)), number(offset), number(error))
    Tiling(Evidence((Q(0),) * len(domain), [cell], "."), domain).prove(parse(formula, ("x", "y", "z")[: len(domain)]))


@pytest.mark.parametrize(
    ("formula", "hi", "slope", "reason"),
    [
        ("1e100*relu(1e-400*relu(1e300*x))", "1", "0", "constant is beyond"),
        ("0", "1e300", "1e-330", "constant is beyond"),
        ("table(x,-1e308,0,0,0.5,1e308,1)", "1", "0", "knot of a table is beyond"),
        (f"table(x,0,0,{2**100},0)", "1", "0", "knot of a table is beyond"),
    ],
)
def test_what_underflows_is_not_taken_for_zero(formula, hi, slope, reason):
    with pytest.raises(Undecided, match=reason):
        prove(formula, [("0", hi)], [slope], "0", "1e-99")


def test_factors_keep_their_relative_accuracy():
    assert factors([Q(0), -(Q(2) ** -1000), Q(10) ** 308]).tolist() == [0, -(2.0**-1000), 1e308]
    for value in (Q(2) ** -1001, -(Q(10) ** -400), Q(10) ** 309):
        with pytest.raises(Undecided, match="beyond the range"):
            factors([Q(0), Q(1), value])
    layer = Layer(np.array([0, 1]), np.array([0]), np.array([Q(10) ** -400], object), np.array([Q(0)], object), None)
    with pytest.raises(Undecided, match="beyond the range"):
        Network(1, (layer,), (1,)).bounds(point(np.array([[1e200]])))


@np.errstate(all="ignore")
def test_a_partial_sum_that_overflows_is_no_bound():
    for sign in (1, -1):
        found = weighted_sum(np.array([2.0, -1, -1]), point(np.full((3, 1), sign * 1e308)))
        assert found.lo[0] <= 0 <= found.hi[0]
    with pytest.raises(Rejected, match="cell 0"):
        prove("tanh(2*x-y-z)", [("1e308", "1e308")] * 3, ["0"] * 3, "1", "0.001")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("erf(x)+2.414213563*((1-1e6*acos(1-1e-12))*erf(x-30))+erf(x-1e6)", "cannot use acos"),
        ("tanh(x^17)", "degree of at most 16"),
        ("tanh(relu(x)^(1/17))", "degree of at most 16"),
        ("(relu(x)^3+x)^3*(x+1)^8", "degree of at most 16"),
        (f"tanh(x/{2**64})", "at most 64 bits"),
    ],
)
def test_activations_past_the_limits_are_refused(name, reason):
    with pytest.raises(Invalid, match=reason):
        squashable(name)


@pytest.mark.parametrize(
    "name",
    [
        "erf(x/sqrt(2))",
        "exp(x)/(1+3*exp(x))",
        "tanh(min(x,1))",
        "relu(x)^16",
        f"tanh(x/{2**64 - 1})",
        "tanh(x)+tanh(2*x)",
    ],
)
def test_ordinary_activations_are_within_those_limits(name):
    assert squashable(name).name == name


def test_too_many_operators(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_OPERATORS", 3)
    assert parse("max(x,1)+7", ("x",)).outputs
    with pytest.raises(Invalid, match="more than 3 operators"):
        parse("max(x,1)+7*x", ("x",))


def test_a_sum_of_fractions_stops_when_it_grows_too_long():
    for term in ("1/(i^900)", "x/(i^900)"):
        with pytest.raises(Invalid, match="more than 16384 bits"):
            parse(f"sum({term}, i=1..40)", ("x",))


def test_deep_refinements_and_wide_functions(monkeypatch):
    box = Interval(np.zeros((1, 1)), np.ones((1, 1)))
    monkeypatch.setattr(limits, "REFINEMENT_DEPTH", 3)
    assert len(refine(box, "0.0..")[1]) == 3
    with pytest.raises(Rejected, match="too deep"):
        refine(box, "0.0.0..")
    monkeypatch.setattr(limits, "BAND_ENTRIES", 18)
    assert batches(parse("sin(x)", ("x",)), 2) == [slice(0, 1), slice(1, 2)]
    with pytest.raises(Undecided, match="operations times its variables"):
        batches(parse("sin(sin(x))", ("x",)), 2)


@pytest.mark.parametrize("long", ["spacing", "slope"])
def test_a_large_grid_of_long_numbers(long):
    tail = {name: Q(int(name == long)) / 3**900 for name in ("spacing", "slope")}
    tiling = Tiling(Evidence((Q(1),), [Cell((1 + tail["slope"],), Q(0), Q(0))], "."), ((Q(0), Q(1)),))
    with pytest.raises(Rejected, match="too long for so many vertices"):
        require_affordable(tiling, (Q(1, 3_000_000) + tail["spacing"],), Q(0), Q(1))


def test_an_exact_network_that_no_double_can_evaluate():
    document = json.loads((ROOT / "certificates" / "sine-relu.json").read_bytes()) | {"precision": "exact"}
    document["proof"][0]["switch"]["mu"] = "1e400"
    result = check_document(document)
    assert (result.verdict, result.reason) == (
        "undecided",
        "conclusion: a value of the network is beyond the range of double precision",
    )
