"""The search for curved leaves, judged by the tests' own evaluator on boxes at the network's cuts and marks."""

import numpy as np
import pytest
import scipy.optimize
from support import ACTIVATIONS, proved, sliced_parts, worst_error

import iuaproof
from iuaproof.construct.plans import Planner
from iuaproof.kernel.formula import parse
from iuaproof.kernel.numbers import Q
from iuaproof.proofs.rules.tree import Tree
from iuaproof.search.cells import TooLarge
from iuaproof.search.curved.arcs import arcs

WAVE = ("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2")


def curved(*problem, **options):
    result = proved(*problem, construction="compact", **{"activation": "relu"} | options)
    assert result.certificate.proof[-1].curves is not None
    return result


def error_at_cuts_and_marks(result, count=200):
    """Boxes end on each, within γ of it, and γ past it. So they straddle it, touch it, and lie flat on it."""
    step, marks = result.certificate.proof[-1], []
    for j, gamma in enumerate(step.evidence.widening):
        cuts = [cut.at for cut in step.cuts if cut.axis == j]
        places = [*step.curves.marks[j], *cuts * (1 + len(step.curves.marks[j]) // max(len(cuts), 1))]
        marks.append([float(at + k * gamma / 2) for at in places for k in (0, 0, 0, -1, 1, -2, 2, -3, 3)])
    return worst_error(result.certificate.claim, result.network, count=count, marks=marks)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_each_activation(activation):
    assert 0.7 < error_at_cuts_and_marks(curved(*WAVE, 0.1, activation=activation)) <= 1


@pytest.mark.parametrize(
    "problem",
    [
        ("x^2 - y^2", "x=-1:1,y=-1:1", "5%"),  # a saddle
        ("max(x^2, 1 - y) - abs(x*y - 0.2)", "x=-1:1,y=0:1", "5%"),  # oblique creases
        ("max(0, 1 - 4*x^2 - 4*y^2)", "x=-1:1,y=-1:1", "5%"),  # a plateau
        ("sin(3*x*y)", "x=0:2,y=0:2", "15%"),  # stripes
        ("sqrt(x) * cos(3*y)", "x=0:1,y=0:2", "8%"),  # a steep edge
        ("1e-40 * (x - 1001) * (y + 0.1)", "x=1000:1002.1,y=-0.3:0.1", "5%"),
        ("x*y + z^2 + 0*w", "x=-1:1,u=0:1,y=0:1,w=2:2,z=-1:1", "8%"),  # with an idle and a fixed variable
        ("a*b + b*c - c*d + d*a^2", "a=0:1,b=0:1,c=0:1,d=0:1", "8%"),
    ],
    ids=lambda problem: problem[0],
)
def test_hard_shapes(problem):
    assert error_at_cuts_and_marks(curved(*problem), 100) <= 1


def test_a_region_is_cut_where_least_squares_gives_up(monkeypatch):
    nnls, sizes = scipy.optimize.nnls, []

    def giving_up_at_first(system, target, **options):
        sizes.append(len(target))
        if len(sizes) <= 4:
            raise RuntimeError("Maximum number of iterations reached.")
        return nnls(system, target, **options)

    monkeypatch.setattr(scipy.optimize, "nnls", giving_up_at_first)
    assert error_at_cuts_and_marks(curved(*WAVE, 0.13), 60) <= 1
    assert len(sizes) > 4


@pytest.mark.parametrize("precision", ["float64", "exact"])
def test_each_precision(precision):
    assert error_at_cuts_and_marks(curved(*WAVE, 0.1, precision=precision), 60) <= 1


def test_the_size_grows_as_one_over_delta_and_beats_half_spaces(monkeypatch):
    coarse, fine = (curved(*WAVE, delta) for delta in (0.08, 0.02))
    assert fine.neurons < 4.4 * coarse.neurons
    monkeypatch.setattr(Planner, "curved", lambda _: [])
    flat = proved(*WAVE, 0.02, construction="compact", activation="relu")
    assert flat.certificate.proof[-1].curves is None
    assert flat.neurons > 5 * fine.neurons
    assert flat.weights > 3 * fine.weights


def test_half_spaces_are_taken_where_curves_would_take_minutes(monkeypatch):
    problem = ("x*y + z^2*x", "x=-1:1,y=0:1,z=-1:1", "8%")
    small = curved(*problem)
    monkeypatch.setattr("iuaproof.construct.compact._SLOW", 0)
    flat = proved(*problem, construction="compact", activation="relu")
    assert flat.certificate.proof[-1].curves is None
    assert worst_error(flat.certificate.claim, flat.network, count=60) <= 1
    assert curved(*problem, max_neurons=(small.neurons + flat.neurons) // 2).neurons < flat.neurons


@sliced_parts()
def test_a_part_of_a_composition_has_curved_leaves():
    result = proved("sin(a*b + a) + cos(c*d + 2*c)", "a=0:2,b=0:1,c=0:2,d=0:1", "5%", activation="relu")
    assert any(isinstance(step, Tree) and step.curves for step in result.certificate.proof[:-1])
    assert worst_error(result.certificate.claim, result.network, count=60) <= 1


def test_too_large_a_network_is_refused_with_a_delta_that_fits():
    refused = iuaproof.certify(*WAVE, 0.005, construction="compact", activation="relu", max_neurons=400)
    advice = float(refused.reason.partition("a δ of about ")[2].partition(",")[0])
    assert 0.02 < advice < 0.05


@pytest.mark.parametrize(("formula", "total"), [("x + y", 4), ("x^2 + y^2", 8), ("x^2", 2)])
def test_arcs_are_counted_over_all_levels(formula, total):
    """A circle has four arcs, whether or not the square cuts their ends off."""
    square = ((Q(-1), Q(1)),) * 2
    assert arcs(parse(formula, ("x", "y")), square, np.array([True, True])) == pytest.approx(total, rel=0.02)


@sliced_parts()
def test_a_nearly_affine_function_is_folded_where_it_is_even_in_a_variable():
    problem = ("10*u + 3*t + w^2*t/4", "t=-1:1,w=-1:1,u=-1:1", 0.12)
    folded = proved(*problem, activation="relu")
    assert [step.goal.function for step in folded.certificate.proof[:1]] == ["x1^2"]
    assert folded.neurons < curved(*problem).neurons


@pytest.mark.parametrize("offset", [200_000, 22_000])
def test_curves_that_float32_cannot_hold_get_float64_before_the_size_is_refused(offset, monkeypatch):
    def too_large(_):
        raise TooLarge(10**7)

    monkeypatch.setattr(Planner, "half_spaces", too_large)
    result = curved(f"(x - {offset}) * y", f"x={offset - 1}:{offset + 1},y=-1:1", 0.08)
    assert result.certificate.precision == "float64"
