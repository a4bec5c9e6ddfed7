"""What z3 is told of a formula is true, and is as strong as it is meant to be."""

import math
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from support import NUMPY

from iuaproof.kernel import calculus
from iuaproof.kernel.calculus import Model
from iuaproof.kernel.formula import parse
from iuaproof.kernel.numbers import Q


class Near(float):
    """A result of rounded arithmetic, for the one constraint that is an equation."""

    def __mul__(self, other):
        return Near(float(self) * other)

    def __sub__(self, other):
        return Near(float(self) - other)

    def __eq__(self, other):
        return math.isclose(self, other)


# Stands for a model in the tables of derivatives and constraints, with the real functions in place of symbols.
REAL = SimpleNamespace(
    apply=lambda op, z: Near(NUMPY[op](z)),
    exp=math.exp,
    pi=math.pi,
    root=lambda z, p: z ** float(p),
    z3=SimpleNamespace(If=np.where, And=np.logical_and, Implies=lambda a, b: b or not a),
)
POINTS = [-3.5, -2.0, -0.75, -0.125, 0.125, 0.75, 2.0, 3.5]


@pytest.mark.parametrize("name", calculus._DERIVATIVE)
def test_each_derivative_is_the_slope_of_its_function(name):
    f, h = NUMPY[name], 1e-6
    for z in (z for z in POINTS if z > 0 or name != "log"):
        slope = (f(z + h) - f(z - h)) / (2 * h)
        assert float(calculus._DERIVATIVE[name](z, float(f(z)), REAL)) == pytest.approx(slope, abs=1e-7)


@pytest.mark.parametrize("name", calculus._KNOWN)
def test_each_constraint_is_true_of_its_function(name):
    for z in (z for z in (*POINTS, 0.0, 1.0) if z > 0 or name != "log"):
        assert all(calculus._KNOWN[name](z, float(NUMPY[name](z)), REAL)), z


def shows(formula, claim, given="True", marks=()):
    """The claim and the premise are in x, the value y and the derivative dy."""
    model = Model(parse(formula, ("x",)), marks)
    names = {"x": model.x, "y": model.value, "dy": model.derivative, "pi": model.pi, "And": model.z3.And}
    return model.shows(model.z3.Implies(eval(given, names), eval(claim, names), model.x.ctx))


@pytest.mark.parametrize(
    ("formula", "given", "claim"),
    [
        ("exp(x)", "True", "And(y > 0, y >= 1 + x, y*(1 - x) <= 1)"),
        ("log(x)", "x > 0", "y <= x - 1"), ("log(x)", "x > 1", "y > 0"), ("log(x)", "x == 1", "y == 0"),
        ("cos(x)", "And(-pi <= 2*x, 2*x <= pi)", "y >= 0"), ("cos(x)", "x == 0", "y == 1"),
        ("atan(x)", "True", "And(-pi < 2*y, 2*y < pi)"), ("cosh(x)^2 - sinh(x)^2", "True", "y == 1"),
        ("softplus(x)", "True", "y >= x"), ("sin(x)", "True", "And(-1 <= y, y <= 1)"),
        ("tanh(x)", "x >= 0", "y >= 0"), ("tanh(x)", "x <= 0", "y <= 0"),
        # A rising function keeps the order of its arguments.
        ("tanh(x+1) - tanh(x)", "True", "y > 0"), ("tanh(x) - tanh(x+1)", "True", "y < 0"),
        ("log(2*x) - log(x)", "x > 0", "y > 0"), ("tanh(x) - tanh(x*x)", "x == 1", "y == 0"),
        *((f"exp({n}*x) - exp(x)^({n})", "True", "y == 0") for n in (-2, -1, 2, 3, 4)),
        ("exp(x)^3 - exp(3*x)", "True", "y == 0"), ("exp(x*(x+1))^2 - exp(2*x^2 + 2*x)", "True", "y == 0"),
        ("exp((x+1)*(x+2)) - exp(-x^2 - 3*x - 2)^-1", "True", "y == 0"),
        # The chain rule, through powers, roots and kinks.
        ("tanh(2*x)", "True", "dy == 2*(1 - y*y)"), ("sigmoid(3*x)", "True", "dy == 3*y*(1 - y)"),
        ("sqrt(3*x)", "12*x == 1", "And(2*y == 1, dy == 3)"), ("sqrt(relu(x))", "x < 0", "And(y == 0, dy == 0)"),
        ("(2*x)^(-2/3)", "x == 4", "And(4*y == 1, 24*dy == -1)"), ("x*(2*x+1)^-2", "x == 1", "27*dy == -1"),
        ("relu(x) - relu(-x)", "True", "And(y == x, dy == 1)"), ("abs(2*x)", "x < 0", "And(y == -2*x, dy == -2)"),
        ("softsign(x)", "x == -3", "4*y == -3"), ("softsign(x)", "2*x == 1", "3*y == 1"),
    ],
)  # fmt: skip
def test_what_the_model_knows(formula, given, claim):
    assert shows(formula, claim, given)
    assert not shows(formula, "x != x", given)  # and not because it is inconsistent there


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("exp(0*x)", "y == 1"), ("log(1 + 0*x)", "y == 0"), ("cosh(0*x)", "y == 1"), ("sqrt(0*x)", "y == 0"),
        ("cos(pi/2)", "y == 0"), ("cos(-pi/2)", "y == 0"), ("sin(pi/2)", "y == 1"), ("cos(pi)", "y == -1"),
        ("max(x, x + 0*sin(x))", "y == x"), ("sin(x+1) - sin(x)", "And(x == 2, y < 0)"),
        ("exp(x)^2 - exp(2*x+1)", "y < 0"), ("exp(x)^2 - exp(2*x-1)", "y > 0"), ("exp(x) - exp(-x)", "y > 0"),
        ("smoothrelu(x) + smoothrelu(2*x)", "And(x == -3, y == 0)"),
    ],
)  # fmt: skip
def test_the_truth_is_admitted_where_a_constraint_is_tight(formula, truth):
    """A constant argument may sit on a boundary for every x, so a strict inequality there would prove anything."""
    assert not shows(formula, "x != x", truth)


def test_a_mark_bounds_a_rising_function_on_each_side_and_another_at_the_mark_alone():
    marks = ((1, Q(1)),)
    assert shows("exp(x)", "1000*y > 2718", "x >= 1", marks)
    assert shows("exp(x)", "1000*y < 2719", "x <= 1", marks)
    assert not shows("exp(x)", "1000*y > 2718", "x >= 1", ((0, Q(1)),))
    assert shows("sin(x)", "And(841 < 1000*y, 1000*y < 842)", "x == 1", marks)
    assert not shows("sin(x)", "y > 0", "x >= 1", marks)
    assert not shows("cos(x)", "y < 1", "x <= 1", marks)


@pytest.mark.parametrize("formula", ["log(x)", "sqrt(x)", "x^(1/3)", "x^(-1/3)"])
def test_a_mark_outside_the_domain_says_nothing(formula):
    assert not shows(formula, "x != x", "x == 1", ((1, Q(-1)), (1, Q(0))))


def test_pi_is_enclosed_to_the_last_bit():
    with mpmath.workprec(900):
        below = int(mpmath.floor(mpmath.pi * 2**800))
    assert not shows("x", "x != x", f"And({below} < {2**800}*pi, {2**800}*pi < {below + 1})")
    assert shows("x", f"And({below - 2**210} < {2**800}*pi, {2**800}*pi < {below + 2**210})")


def test_nothing_is_assumed_of_a_logarithm_at_zero():
    assert not shows("log(x)", "y <= -1", "x == 0")
    assert not shows("log(x+1/2) - log(x)", "y > 0", "x == 0")
    assert not shows("log(x) - log(x+1/2)", "y < 0", "x == 0")


def test_a_root_that_stays_zero_has_no_slope():
    assert shows("sqrt(x)", "dy == 0", "x == 0")


def test_a_zeroth_power_is_one_even_at_zero():
    assert shows("x^0", "y == 1")


def test_the_slope_of_softplus_is_the_sigmoid_that_a_formula_calls():
    assert shows("softplus(x) + sigmoid(x)", "dy <= 2")
    model = Model(parse("sigmoid(x)", ("x",)), ())
    assert model.value.eq(model.apply("sigmoid", model.x))
