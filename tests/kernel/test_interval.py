import itertools
import operator
import sys

import numpy as np
import pytest

from iuaproof.kernel import limits
from iuaproof.kernel.errors import Undecided
from iuaproof.kernel.interval import Interval, columns, doubles, factors, point, weighted_sum
from iuaproof.kernel.numbers import Q, exact

ENDS = [-7.3, -1.0, -0.1, 0.0, 1e-170, 1 / 3, 1.0, 2.5e20]
SIDES = list(itertools.combinations_with_replacement(ENDS, 2))


def interval(sides, in_rationals=False):
    found = Interval(*np.array(sides, float).T)
    return found.in_rationals() if in_rationals else found


def assert_tight(found, true_ranges):
    """It holds the true range, and is no wider than rounding explains."""
    found = found if found.is_exact else found.in_rationals()
    for lo, hi, values in zip(found.lo, found.hi, true_ranges, strict=True):
        least, most = min(values), max(values)
        assert least - abs(least) / 10**13 - Q(1, 10**200) <= lo <= least
        assert most <= hi <= most + abs(most) / 10**13 + Q(1, 10**200)


@pytest.mark.parametrize("in_rationals", [False, True])
@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul])
def test_arithmetic_is_sound_and_tight(op, in_rationals):
    left, right = zip(*itertools.product(SIDES[::2], SIDES[::3]), strict=True)
    true = [[op(exact(a), exact(b)) for a in x for b in y] for x, y in zip(left, right, strict=True)]
    assert_tight(op(interval(left, in_rationals), interval(right, in_rationals)), true)
    assert_tight(op(interval(SIDES, in_rationals), 3), [[op(exact(a), 3) for a in x] for x in SIDES])


@pytest.mark.parametrize("in_rationals", [False, True])
@pytest.mark.parametrize("n", [0, 1, 2, 3, 4, 5, 6, -1, -2, -3])
def test_powers(n, in_rationals):
    sides = [(a, b) for a, b in SIDES if n >= 0 or a * b > 1e-100]
    true = [[exact(x) ** n for x in (a, b, min(max(a, 0.0), b))] for a, b in sides]
    assert_tight(interval(sides, in_rationals) ** n, true)


def test_even_powers_are_never_negative():
    assert (interval([(-1, 1)]) ** 2).lo[0] == 0


def test_other_operations():
    x = interval([(-3, 2), (1, 4), (-5, -2)])

    def ends(found):
        return list(zip(found.lo.round(9), found.hi.round(9), strict=True))

    assert ends(abs(x)) == [(0, 3), (1, 4), (2, 5)]
    assert ends(1 - x) == [(-1, 4), (-3, 0), (3, 6)]
    assert ends(x.at_least(-1)) == [(-1, 2), (1, 4), (-1, -1)]
    assert ends(x.at_most(1)) == [(-3, 1), (1, 1), (-5, -2)]
    assert ends(x.hull(x.constant(0, 3))) == [(-3, 3), (0, 4), (-5, 3)]
    assert ends(x.meet(x.constant(-4, 3))) == [(-3, 2), (1, 3), (-4, -2)]
    assert ends(x.where(x.lo > 0, -x)) == [(-2, 3), (1, 4), (2, 5)]
    assert ends(columns([x[:1], x[2:]])) == [(-3, 2), (-5, -2)]
    third = x.constant(Q(1, 3)).in_rationals()
    assert third.lo[0] < Q(1, 3) < third.hi[0]


@np.errstate(all="ignore")
def test_overflow_and_nan_widen_to_infinity():
    large = interval([(1e200, 1e200)])
    assert 1e308 < (large * large).lo[0] < sys.float_info.max
    assert (large * large).hi[0] == np.inf
    poles = interval([(-1, 1), (0, 1), (-1, 0)]).reciprocal()
    for whole in (interval([(0, 0)]) * interval([(1, np.inf)]), poles):
        assert (whole.lo == -np.inf).all()
        assert (whole.hi == np.inf).all()


@pytest.mark.parametrize("side", [(-np.inf, 0), (0, np.inf)])
def test_an_infinite_end_is_no_rational(side):
    with pytest.raises(Undecided, match="beyond the range"):
        interval([side]).in_rationals()


def test_long_rationals_are_rounded_outward():
    base = 1 + Q(1, 3**30)
    found = point(np.array([base], object)) ** 1024
    assert found.lo[0] < base**1024 < found.hi[0] < found.lo[0] + Q(1, 10**12)


@pytest.mark.parametrize("in_rationals", [False, True])
def test_weighted_sums_survive_cancellation(in_rationals):
    rng = np.random.default_rng(0)
    lo = rng.normal(size=(40, 30)) * 10.0 ** rng.integers(0, 9, (40, 30))
    lo[20:] = -lo[:20]
    hi = lo + rng.integers(0, 2, 30) * rng.random(lo.shape)
    weights = np.array([Q(int(k), 7) for k in rng.integers(-5, 5, 20) * 2 + 1] * 2, object)
    terms = Interval(lo, hi).in_rationals()
    found = (
        weighted_sum(weights, terms)
        if in_rationals
        else weighted_sum(doubles(weights), Interval(lo, hi)).in_rationals()
    )
    ends = np.array([weights[:, None] * terms.lo, weights[:, None] * terms.hi])
    for gap in (ends.min(axis=0).sum(axis=0) - found.lo, found.hi - ends.max(axis=0).sum(axis=0)):
        assert all(0 <= q <= (0 if in_rationals else Q(1, 1000)) for q in gap)


@pytest.mark.parametrize("end", [0, 1])
def test_a_rational_end_stays_exact_up_to_the_limit_on_its_length(end):
    for bits, kept in ((limits.NUMBER_BITS, True), (limits.NUMBER_BITS + 1, False)):
        ends = np.array([[Q(0)], [Q(2)]], object)
        ends[end] = long = 1 + Q(1, 2 ** (bits - 1))
        found = Interval.outward(*ends)
        assert ((found.lo, found.hi)[end][0] == long) == kept
        assert found.lo[0] <= ends[0, 0] <= ends[1, 0] <= found.hi[0]


@pytest.mark.parametrize("side", [(-np.inf, 0), (0, np.inf)])
def test_one_infinite_end_among_many_is_noticed(side):
    with pytest.raises(Undecided, match="beyond the range"):
        interval([(0, 1), side]).in_rationals()


@pytest.mark.parametrize(
    ("weights", "terms"),
    [
        ([Q(1, 3), Q(-1, 7)], [(3e9, 3e9), (7e9, 7e9)]),
        ([Q(1)] * 300, [(1, 1)] + [(2.0**-54, 2.0**-54)] * 298 + [(-1, -1)]),
        ([Q(1, 10**300)], [(-1e300, 1e300)]),
        ([Q(10**200)], [(0, 0)]),
        ([Q(1, 3), Q(1, 3)], [(-1e-9, 1e20), (1e-9, 1)]),
    ],
)
def test_weighted_sums_cover_rounding_and_underflow_at_each_end(weights, terms):
    terms = Interval(*np.array(terms, float).T[:, :, None])
    found, true = weighted_sum(doubles(weights), terms), weighted_sum(np.array(weights, object), terms.in_rationals())
    found = found.in_rationals()
    for gap, end in ((true.lo - found.lo, terms.lo), (found.hi - true.hi, terms.hi)):
        assert 0 <= float(gap[0]) <= (np.abs(doubles(weights)) + 1e-260) @ (np.abs(end[:, 0]) + 1e-260) * 1e-12


def test_a_factor_is_right_to_its_last_place_or_refused():
    least = Q(2) ** -1000
    assert factors([Q(0), least, Q(-1, 3), Q(2) ** 1023]).tolist() == [0, 2.0**-1000, -1 / 3, 2.0**1023]
    for factor in (least / 2, -(least**2), Q(2) ** 1024):
        with pytest.raises(Undecided, match="beyond the range"):
            factors([Q(0), Q(1), factor])


@np.errstate(all="ignore")
def test_a_partial_sum_that_overflows_is_no_bound():
    for sign in (1, -1):
        found = weighted_sum(np.array([1.0, 1, -1, -1]), point(np.full((4, 1), sign * 1e308)))
        assert found.lo[0] <= 0 <= found.hi[0]


def test_a_bound_that_is_no_double_is_rounded_outward():
    for found in (interval([(0, 0)]).at_least(Q(1, 3)), interval([(1, 1)]).at_most(Q(1, 3))):
        assert exact(found.lo[0]) < Q(1, 3) < exact(found.hi[0])


def test_a_large_weight_allows_for_a_term_that_is_flushed_to_zero():
    weight, subnormal = 2.0**1000, 2.0**-1023
    found = weighted_sum(np.array([weight]), point(np.zeros((1, 1))))
    assert found.lo[0] <= -weight * subnormal < weight * subnormal <= found.hi[0]
