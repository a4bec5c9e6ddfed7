import itertools
import math
import sys
import time

import numpy as np
import pytest
import sympy
from support import ACTIVATIONS, activation_function

from iuaproof.kernel import limits
from iuaproof.kernel.activation import _non_negative, squashable
from iuaproof.kernel.activation import activation_function as read
from iuaproof.kernel.errors import Invalid, Undecided
from iuaproof.kernel.interval import point
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.squash import Squash, exactly


@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("sigmoid", 0, 1), ("tanh", -1, 1), ("softsign", -1, 1), ("relu", 0, None), ("elu", -1, None),
        ("softplus", 0, None), ("smoothrelu", 0, None), ("smoothrelu:1/2", 0, None), ("erf(x)", -1, 1),
        ("min(max(x,-1),6)", -1, 6), ("x/(1+abs(x))", -1, 1), ("relu(2*x+1)-relu(2*x-2)", 0, 3),
        ("2*relu(x)^2-3", -3, None),
    ],
)  # fmt: skip
def test_limits_are_found(name, left, right):
    activation = squashable(name)
    assert activation.left == (left, left)
    assert activation.right == (None if right is None else (right, right))


def test_irrational_limits_are_enclosed():
    activation = squashable("atan(x)+pi")
    for (lo, hi), value in ((activation.left, math.pi / 2), (activation.right, 3 * math.pi / 2)):
        assert Q(1, 10**45) < hi - lo < Q(1, 10**38)
        assert float(lo) == pytest.approx(value)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("x*sigmoid(x)", "non-decreasing"), ("sin(x)", "non-decreasing"), ("-tanh(x)", "non-decreasing"),
        ("abs(x)", "non-decreasing between -oo and 0"),
        ("relu(x)-2*relu(x-1)+2*relu(x-2)", "non-decreasing between 1 and 2"),
        ("relu(x)-2*relu(x-1)", "non-decreasing between 1 and oo"), ("x", "no finite limit"),
        ("max(x,x/100)", "no finite limit"), ("3", "is not above its limit"), ("tan(x)", "defined on the whole line"),
        ("atan(1/x)", "defined on the whole line"), ("sqrt(x)", "defined on the whole line"),
        ("relu(exp(x)-2)", "cannot tell where"), ("table(x,0,0,1,1)", "cannot use table"), ("x;x", "one formula"),
        ("sum(tanh(x+i),i=1..20)", "at most 40"), ("smoothrelu:0", "must be positive"), ("sigmoid:2", "not expected"),
    ],
)  # fmt: skip
def test_what_is_not_shown_squashable_is_refused(name, reason):
    with pytest.raises(Invalid, match=reason):
        squashable(name)


@pytest.mark.parametrize("height", [1, 64])
@pytest.mark.parametrize("name", [*ACTIVATIONS, "smoothrelu:3"])
def test_squash_holds_its_values_and_the_stated_rounding(name, height):
    t, activation, z = activation_function(name), squashable(name), np.array([-1e9, -70, -3, -0.5, 0, 0.25, 4, 1e9])
    error = 2.0**-22 + (name != "relu") * 2.0**-20

    def pushed(sign):
        def noisy(y, sign):
            return y + sign * error * (height + np.abs(y))

        return noisy(t(z), sign) if activation.right else noisy(t(height - noisy(t(-z), -sign)), sign)

    for float32, (lo, hi) in ((False, (pushed(0), pushed(0))), (True, (pushed(-1), pushed(1)))):
        squash = Squash(activation, float32, Q(height))
        found = squash.at(point(z))
        np.testing.assert_allclose([found.lo, found.hi], [lo, hi], rtol=0, atol=1e-11)
        np.testing.assert_allclose(list(map(float, squash.extremes())), [lo[0], hi[-1]], rtol=0, atol=2e-9)


def test_relu_saturates_exactly():
    found = Squash(squashable("relu"), False).at(point(exactly(Q(-1), Q(1))))
    assert (*found.lo, *found.hi) == (0, 1, 0, 1)


def test_the_size_of_an_activation_is_limited_at_its_boundary(monkeypatch):
    monkeypatch.setattr(limits, "ACTIVATION_NODES", 2)
    assert len(read("tanh").nodes) == 2
    with pytest.raises(Invalid, match="at most 2 operations"):
        read("tanh(2*x)")


def test_limits_that_cannot_be_told_apart_are_refused():
    with pytest.raises(Invalid, match="is not above its limit"):
        squashable("min(relu(x), 1)*exp(-91.7) + exp(-9)")


def test_a_tiny_irrational_limit_is_enclosed_with_an_absolute_error():
    lo, hi = squashable("relu(x) + exp(-200)").left
    assert lo < -Q(1, 10**41) < Q(1, 10**41) < hi


@pytest.mark.parametrize(
    ("within", "beyond", "reason"),
    [
        ("relu(x) + 2^63", "relu(x) + 2^64", "at most 64 bits"),
        ("relu(x)^16", "relu(x)^17", "degree of at most 16"),
        ("relu(x)^(15/16)", "relu(x)^(1/17)", "degree of at most 16"),
        ("x^-16", "x^-17", "degree of at most 16"),
        ("x^8*(x^4 + x)^2", "x^9*(x^4 + x)^2", "degree of at most 16"),
    ],
)
def test_constants_and_exponents_are_short(within, beyond, reason):
    assert read(within).outputs
    with pytest.raises(Invalid, match=reason):
        read(beyond)


def test_only_operations_that_sympy_tracks_may_take_an_irrational_constant():
    lo, hi = squashable("relu(x) + sqrt(pi) + atan(2)").left
    assert float(lo) == float(hi) == pytest.approx(math.sqrt(math.pi) + math.atan(2))
    with pytest.raises(Invalid, match="cannot take atan of an irrational constant"):
        squashable("relu(x) + atan(pi)")


@pytest.mark.parametrize(("left", "right"), [("1/1000", "1"), ("0", "999/1000")])
def test_limits_that_the_values_pass_are_not_believed(left, right, monkeypatch):
    monkeypatch.setattr(sympy, "limit", lambda _, x, at: sympy.Rational(left if at < 0 else right))
    with pytest.raises(Invalid, match="its values contradict what sympy says"):
        squashable.__wrapped__("min(relu(x), 1)")


def test_limits_that_no_double_holds_agree_with_the_values():
    activation = squashable("min(relu(x), 1/3) - 1/10")
    assert (activation.left[0], activation.right[1]) == (Q(-1, 10), Q(7, 30))


def test_sympy_has_a_deadline_for_formulas_only(monkeypatch):
    clock, before = itertools.count(step=limits.ACTIVATION_SECONDS + 1), sys.getprofile()
    monkeypatch.setattr(time, "process_time", lambda: next(clock))
    with pytest.raises(Undecided, match="did not decide the activation within"):
        squashable.__wrapped__("relu(x)")
    assert squashable.__wrapped__("relu").left == (0, 0)
    monkeypatch.undo()
    assert squashable.__wrapped__("relu(x)").left == (0, 0)
    assert sys.getprofile() is before


def test_a_branch_between_two_kinks_is_judged_between_them():
    assert squashable("min(relu(x), 1)^2").right == (1, 1)


def test_the_slope_of_tanh_vanishes_far_out():
    with pytest.raises(Invalid, match="not shown to be non-decreasing"):
        squashable("tanh(x) - x/2")


def test_a_sign_is_judged_on_its_own_interval():
    x, (a, b) = sympy.Symbol("x", real=True), map(sympy.Integer, (2, 3))
    assert [_non_negative(z, x, a, b) for z in (x - 2, 3 - x, x - 3, 2 - x)] == [True, True, False, False]
