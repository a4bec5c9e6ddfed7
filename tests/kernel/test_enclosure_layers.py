"""Enclosures of a network's layers, which are evaluated whole."""

from fractions import Fraction

import numpy as np
import pytest
from support import NUMPY

from iuaproof.kernel import enclosure
from iuaproof.kernel.formula import parse
from iuaproof.kernel.function import Function, Node
from iuaproof.kernel.interval import Interval
from iuaproof.kernel.numbers import Q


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
    monkeypatch.setattr(enclosure, "FURTHER", further)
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
    assert len(whole.radius) == 1500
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


def on(formula, lo, hi, slope=0.0):
    function = parse(formula, ("x",))
    return function, enclosure.deviation(function, Interval(*np.array([[[lo]], [[hi]]], float)), np.array([[slope]]))


@pytest.mark.parametrize(
    ("unit", "total"),
    [("x^{i}", sum(0.5**i for i in range(2, 10))), ("table(x, 0,0, 1,{i})", 22), ("max(x, {i})", 44)],
)
def test_operations_that_only_look_alike_are_not_a_layer(unit, total):
    found = on(" + ".join(unit.format(i=i) for i in range(2, 10)), 0.5, 0.5)[1].band.range
    assert (found.lo[0], found.hi[0]) == pytest.approx((total, total))


def test_each_unit_with_a_domain_is_checked_by_itself():
    function, found = on(" + ".join(f"sqrt(x + {9 - i})" for i in range(8)), -2.5, 0)
    assert function.nodes[found.doubt[0]].label == "sqrt(x + 2)"


def test_a_zero_weight_hides_an_overflow_in_a_layer_too():
    found = on(" + ".join(f"relu({i}*x + 0*exp(x))" for i in range(2, 10)), 800, 801)[1].band.range
    assert (found.lo[0], found.hi[0]) == pytest.approx((44 * 800, 44 * 801))


@pytest.mark.parametrize(("further", "cancels"), [(2, True), (1, False)])
def test_copies_of_a_remainder_cancel_while_there_are_further_variables(further, cancels, monkeypatch):
    # Eight sums of two terms, on the linear side of ReLU. Their total is 3x.
    monkeypatch.setattr(enclosure, "FURTHER", further)
    units = (f"{(-1) ** i}*relu(exp(x) + {k}*x)" for i, k in enumerate((2, 1, 4, 3, 6, 5, 7.5, 7.25)))
    found = on(" + ".join(units) + " - x/4", 1, 2, 3.0)[1].band.range
    assert found.lo[0] <= 0 <= found.hi[0]
    assert (found.hi[0] - found.lo[0] < 1e-10) == cancels


@pytest.mark.parametrize(("terms", "units"), [(3000, 1), (3, 8), (3000, 8), (3, 9000), (3000, 3000)])
def test_boxes_are_enclosed_in_runs_that_fit_in_memory(terms, units, monkeypatch):
    def quickly(function, boxes, slopes, pointwise):
        runs.append(boxes.lo.shape[1])
        return real(parse("x", ("x",)), boxes, slopes, pointwise)

    real, runs, count = enclosure._deviation, [], 60 if terms == units else 2000
    layer = Node("sum", (0,) * terms, (Q(1),) * (terms + 1))
    function = Function(("x",), (Node("var", (), (Q(0),)), *[Node("pi")] * terms, *[layer] * units), (0,))
    groups = [[0], list(range(1 + terms, 1 + terms + units))]
    monkeypatch.setattr(enclosure, "grouped", lambda f: groups if f is function else [[0]])
    monkeypatch.setattr(enclosure, "_deviation", quickly)
    x = np.arange(count, dtype=float)[None]
    assert enclosure.deviation(function, Interval(x, x), 0 * x).band.range.hi == pytest.approx(x[0])
    per_box = len(function.nodes) * (min(terms, enclosure.FURTHER) if units > 1 else 1)
    assert (max(runs) - 1) * per_box <= 2**24
    assert len(runs) == 1 or max(runs) * per_box > 2**23


def test_sums_without_a_bias_are_a_layer_too():
    function = parse(" + ".join(f"relu(x + {i}*y)" for i in range(1, 9)), ("x", "y"))
    assert [len(group) for group in enclosure.grouped(function)] == [1, 1, 8, 8, 1]


def test_a_chain_of_one_activation_is_no_layer():
    function = parse("tanh(" * 8 + "x" + ")" * 8, ("x",))
    assert enclosure.grouped(function) == [[index] for index in range(9)]
