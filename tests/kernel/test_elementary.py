"""The functions of one argument, on Arb's balls."""

import numpy as np
import pytest
from flint import arb

from iuaproof.kernel.elementary import ELEMENTARY, Elementary, ends_of, passes
from iuaproof.kernel.interval import Interval
from iuaproof.kernel.numbers import Q


def test_the_ends_of_a_ball_are_rounded_outward():
    assert ends_of(arb(1) / 3, 4) == (Q(5, 16), Q(6, 16))
    assert ends_of(arb(1) / 32, 4) == (0, Q(1, 16))
    assert ends_of(-arb(3), 4) == (-3, -3)
    assert ends_of(arb(-(2**400)).exp() * -1, 4)[0] == Q(-1, 16)
    assert ends_of(arb(16), 4) is ends_of(arb.nan(), 4) is None


def test_a_ball_around_a_kink_takes_both_branches():
    assert ELEMENTARY["abs"].at(arb(-1, 2)).contains(arb(3))
    assert ELEMENTARY["relu"].at(arb(-1, 2)).contains(arb(1))
    assert ELEMENTARY["relu"].at(arb(0, 0.5)).contains(arb(0.5))


@pytest.mark.parametrize("name", ["relu", "smoothrelu"])
def test_a_ball_around_the_start_of_a_flat_side_stays_small(name):
    assert abs(ELEMENTARY[name].at(arb(0, 2.0**-20))) < 2.0**-18


@pytest.mark.parametrize("sign", [1, -1])
def test_the_margin_of_a_turn_grows_with_the_argument(sign):
    # At 2^40 turns the margin is 1/16 of a turn, and this one stops 1/64 short of the phase.
    ends = np.sort(sign * 2 * np.pi * np.array([[2.0**40 - 0.5], [2.0**40 - 1 / 64]]), axis=0)
    assert passes(Interval(*ends), 0.0)[0]
    assert not passes(Interval(*ends), sign * 0.25)[0]


def test_the_branch_for_negative_arguments_stops_short_of_zero():
    step = Elementary(lambda z, L: L(1), None, negative=lambda z, L: L(-1))
    assert (step.at(arb(0)), step.at(arb(-1))) == (1, -1)
    up_to_zero = arb(0).union(arb(2)).nonnegative_part().neg(exact=True)
    assert up_to_zero <= 0
    assert step.at(up_to_zero).contains(1) and step.at(up_to_zero).contains(-1)


@pytest.mark.parametrize(("short", "passed"), [(1.27, True), (1.33, False)])
def test_the_margin_of_a_turn_is_that_of_its_formula(short, passed):
    # From 0.05 turns to nearly 0.25, it is 2⁻⁴⁵·(0.05 + 0.25 + 1).
    turns = np.array([[0.05], [0.25 - short * 2.0**-45]])
    assert passes(Interval(*2 * np.pi * turns), 0.25)[0] == passed
