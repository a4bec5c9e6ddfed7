"""Each step of affine arithmetic keeps the promises of `Band`, checked in exact rationals with no tolerance."""

import itertools

import numpy as np
import pytest

from iuaproof.kernel import enclosure
from iuaproof.kernel.enclosure import Band, deviation
from iuaproof.kernel.formula import parse
from iuaproof.kernel.function import Node
from iuaproof.kernel.interval import ULPS, Interval, doubles, point
from iuaproof.kernel.numbers import Q, exact

rational = np.vectorize(exact, [object])
SCALES = [0.0, 1e-320, 1e-200, 1.0, 1e100]


def on_line(band, u):
    return sum(row * at for row, at in zip(rational(band.line), (1, *u), strict=False))


def reach(band):
    return np.abs(rational(band.line[1:])).sum(axis=0) + rational(band.radius)


def assert_holds(band, u, value):
    assert (np.abs(value - on_line(band, u)) <= rational(band.radius)).all()
    assert (rational(band.range.lo) <= value).all()
    assert (value <= rational(band.range.hi)).all()
    assert (np.abs(value) <= rational(band.size)).all()
    assert (np.abs(rational(band.line[0])) + reach(band) <= rational(band.size) * (1 + Q(1, 2**50))).all()


def random_band(rng, scale, rows=3, thickness=0.1):
    return enclosure._band(rng.normal(size=(rows, 8)) * scale, rng.random(8) * scale * thickness)


def members(*bands):
    """The corners u, each with every choice of extreme values of the bands there."""
    for u in itertools.product((-1, 1), repeat=2):
        for signs in itertools.product((-1, 1), repeat=len(bands)):
            yield u, [on_line(x, u) + rational(x.radius) * sign for x, sign in zip(bands, signs, strict=True)]


@pytest.mark.parametrize("scale", SCALES)
def test_a_band_spans_its_line_and_radius(scale):
    band = random_band(np.random.default_rng(0), scale)
    for u, (value,) in members(band):
        assert_holds(band, u, value)
    width = doubles(reach(band))
    assert (band.range.hi - band.range.lo <= 2 * width + scale * 1e-13 + 1e-250).all()
    assert (band.size <= np.abs(band.line[0]) + width + scale * 1e-13 + 1e-250).all()


def test_the_span_covers_many_terms_that_a_sum_would_lose():
    line = np.array([[0.0] * 2, [1.0] * 2] + [[2.0**-53] * 2] * 200)
    band = enclosure._band(line, np.zeros(2))
    assert 1 + Q(200, 2**53) <= exact(band.range.hi[0]) < 1 + Q(1, 10**12)


def test_a_known_interval_replaces_a_band_only_where_it_is_narrower_than_the_remainder():
    line, known = np.array([[5.0, 5.0], [2.0, 2.0]]), Interval(np.array([5.0, 5.0]), np.array([7.0, 7.0]))
    band = enclosure._band(line, np.array([0.9, 1.1]), known)
    assert band.line.T.tolist() == [[5, 2], [6, 0]]
    assert band.radius == pytest.approx([0.9, 1])
    assert band.size == pytest.approx([7.9, 7])
    assert (band.range.lo.tolist(), band.range.hi.tolist()) == ([5, 5], [7, 7])


@pytest.mark.parametrize("scale", SCALES)
def test_a_flat_band_holds_both_ends_of_its_interval(scale):
    ends = np.sort(np.random.default_rng(0).normal(size=(2, 40)) * [[1], [1e-3]], axis=0) * scale
    band = enclosure._flat(Interval(*ends), 3)
    for end in ends:
        assert_holds(band, (1, -1), rational(end))
    assert band.radius == pytest.approx((ends[1] - ends[0]) / 2, rel=1e-12, abs=1e-250)


def test_a_centre_that_is_rounded_still_reaches_both_ends():
    lo = 1 + np.arange(4) * 2.0**-52
    ends = np.array([lo, lo + 2.0**-52])
    for end in ends:
        assert_holds(enclosure._flat(Interval(*ends), 2), (1,), rational(end))


WEIGHTS = [(Q(1, 3), Q(-5, 7)), (Q(1, 10**400), Q(-1, 10**400)), (Q(10**50, 3), Q(1, 10**200))]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("shift", [0, -1e9])
def test_sums(scale, weights, shift):
    rng = np.random.default_rng(1)
    bands, extra = [random_band(rng, scale, rows) for rows in (2, 3)], Interval(*np.outer([1, 0.9], [shift] * 8))
    found = enclosure._combine(list(doubles(weights)), bands, extra)
    for (u, (x, y)), end in itertools.product(members(*bands), (extra.lo, extra.hi)):
        assert_holds(found, u, x * weights[0] + y * weights[1] + rational(end))
    size = np.abs(doubles(weights))
    least = size @ [x.radius for x in bands] + (extra.hi - extra.lo) / 2
    assert (found.radius <= least + (size.sum() * scale - shift) * 1e-13 + 1e-150 * (scale + 1e-50)).all()


@pytest.mark.parametrize("count", [4, 300])
def test_the_rounding_of_a_sum_grows_with_its_terms(count):
    # Added from the left, every term after the first is lost.
    bands = [enclosure._flat(point(np.array([x])), 2) for x in [1.0] + [2.0**-53] * (count - 1)]
    found = enclosure._combine([np.array(1.0)] * count, bands, point(np.zeros(1)))
    assert_holds(found, (0,), np.array([1 + Q(count - 1, 2**53)]))


@pytest.mark.parametrize("extra", [(1e9, 1e9), (-1e9, 1e9)])
def test_a_large_constant_does_not_swallow_a_small_term(extra):
    small = enclosure._flat(point(np.array([1e-9])), 2)
    found = enclosure._combine([np.array(1.0)], [small], Interval(*np.array(extra)[:, None]))
    assert_holds(found, (0,), np.array([exact(1e9) + exact(1e-9)]))


@pytest.mark.parametrize("scale", SCALES)
def test_products(scale):
    rng = np.random.default_rng(2)
    bands = random_band(rng, scale), random_band(rng, 1.0)
    found = enclosure._product(*bands)
    for u, (x, y) in members(*bands):
        assert_holds(found, u, x * y)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("further", [False, True])
@pytest.mark.parametrize("thickness", [0, 0.1])
def test_dense_layers(scale, further, thickness):
    rng = np.random.default_rng(3)
    bands = [random_band(rng, scale, rows, thickness) for rows in (2, 3)]
    layer = enclosure._dense(doubles(np.array(WEIGHTS, object)), bands, 3, further)
    named = len(layer.line) > 3
    assert named == (further and thickness * scale > 1e-250)
    for weights, found in zip(WEIGHTS, enclosure._parted(layer, len(WEIGHTS)), strict=True):
        for (u, (x, y)), signs in zip(members(*bands), itertools.cycle(itertools.product((-1, 1), repeat=2))):
            assert_holds(found, (*u, *signs), x * weights[0] + y * weights[1])
        size = np.abs(doubles(weights))
        least = 0 if named else size @ [x.radius for x in bands]
        assert (found.radius <= least + size.sum() * scale * 1e-13 + 1e-150 * (scale + 1e-50)).all()


@pytest.mark.parametrize("count", [4, 300])
def test_a_dense_layer_covers_the_rounding_of_terms_that_cancel(count):
    x = np.random.default_rng(4).random(8)
    bands = [enclosure._flat(point(x * scale), 2) for scale in [1.0] + [2.0**-55] * (count - 2) + [-1.0]]
    found = enclosure._dense(np.ones((1, count)), bands, 2, True)
    assert_holds(found, (0,), rational(x) * Q(count - 2, 2**55))


def test_a_dense_layer_is_no_wider_than_plain_intervals():
    # As after a ReLU: the band reaches to −1, but the value is known not to.
    term = Band(np.array([[0.5], [1.0]]), np.array([0.5]), np.array([2.0]), Interval(np.array([0.25]), np.array([1.5])))
    found = enclosure._dense(np.array([[2.0, 1.0], [-3.0, -1.0]]), [term, term], 2, True).range
    assert found.lo == pytest.approx([0.75, -6])
    assert found.hi == pytest.approx([4.5, -1])


def test_a_remainder_that_matters_on_one_box_gets_a_variable():
    term = enclosure._band(np.ones((2, 2)), np.array([0.0, 0.5]))
    assert enclosure._dense(np.ones((1, 1)), [term], 2, True).radius.max() < 1e-12


@pytest.mark.parametrize(
    ("formula", "true"),
    [
        ("x", lambda x, y: x), ("1/3", lambda x, y: 0 * x + Q(1, 3)), ("x/3-y/7", lambda x, y: x / 3 - y / 7),
        ("x*y", lambda x, y: x * y), ("x^3-y^2", lambda x, y: x**3 - y**2), ("abs(x)", lambda x, y: np.abs(x)),
        ("max(x,y)", np.maximum), ("0*x", lambda x, y: 0 * x),
    ],
)  # fmt: skip
@pytest.mark.parametrize("scale", [1e-200, 1.0, 1e30])
def test_a_deviation_holds_at_the_exact_corners(formula, true, scale):
    rng = np.random.default_rng(5)
    centre, radius = rng.normal(size=(2, 9)) * scale, np.repeat([0, 1e-9, 1], 3) * rng.random((2, 9)) * scale
    centre[:, -1] = 0
    boxes, slopes = Interval(centre - radius, centre + radius), rng.normal(size=(2, 9)) * np.tile(np.eye(2, 3), 3)
    band = deviation(parse(formula, ("x", "y")), boxes, slopes).band
    middle, half = map(rational, enclosure._centred(boxes))
    for corner in itertools.product(*np.stack([boxes.lo, boxes.hi], axis=1)):
        x = rational(np.array(corner))
        assert_holds(band, (x - middle) / half, true(*x) - (rational(slopes) * x).sum(axis=0))


def test_a_remainder_as_wide_as_the_known_interval_keeps_its_line():
    known = Interval(np.array([5.0]), np.array([7.0]))
    band = enclosure._band(np.array([[6.0], [2.0]]), enclosure._centred(known)[1], known)
    assert band.line.ravel().tolist() == [6, 2]


def test_a_remainder_gets_a_variable_only_above_its_share_of_the_size():
    def rows(radius):
        term = Band(np.zeros((2, 1)), np.array([radius]), np.ones(1), Interval(-np.ones(1), np.ones(1)))
        return len(enclosure._dense(np.ones((1, 1)), [term], 2, True).line)

    assert (rows(2.0**-30), rows(np.nextafter(2.0**-30, 1))) == (2, 3)


def test_the_slope_is_the_chord_of_the_lower_ends_and_zero_without_one():
    def loosely(function, z):
        return Interval(np.exp(z) - 1 / 64, np.exp(z) + 1 / 32)

    x = enclosure._band(np.array([[0.0, 0.0], [1.0, 2.0**-20]]), np.zeros(2))
    z = Interval(np.array([-1.0, 0.0]), np.array([1.0, 0.0]))
    with np.errstate(invalid="ignore"):
        band = enclosure._apply(Node("exp", (0,)), x, z, loosely)
    assert band.line[1].tolist() == [pytest.approx(np.sinh(1)), 0]


def test_further_variables_go_back_into_the_remainder_with_their_rounding(monkeypatch):
    def spied(weights, bands, *rest):
        sums.append((bands[0], combine(weights, bands, *rest)))
        return sums[-1][1]

    def last_value(formula):
        """What `deviation` subtracts the model from, and the band of the formula's last sum."""
        deviation(parse(formula, ("x", "y")), Interval(np.zeros((2, 1)), np.ones((2, 1))), np.zeros((2, 1)))
        return sums[-1][0], sums[-2][1]

    combine, sums = enclosure._combine, []
    monkeypatch.setattr(enclosure, "_combine", spied)
    value, output = last_value("sin(x) + y")
    assert value is output
    value, output = last_value("sum(tanh(i*sin(x) + cos(y)), i=1..8)")
    assert (len(value.line), len(output.line)) == (3, 5)
    assert value.radius == (output.radius + np.abs(output.line[3:]).sum(axis=0)) * (1 + 5 * ULPS)


def test_no_band_is_left_out_of_a_sum():
    with pytest.raises(ValueError, match="zip"):
        enclosure._combine([np.array(1.0)], [enclosure._flat(point(np.ones(1)), 2)] * 2, point(np.zeros(1)))
