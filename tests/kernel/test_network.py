"""Interval propagation in doubles, against the same propagation in rationals."""

import numpy as np
import pytest

from iuaproof.kernel.activation import activation_function
from iuaproof.kernel.errors import Undecided
from iuaproof.kernel.evaluation import rigorously
from iuaproof.kernel.formula import parse
from iuaproof.kernel.interval import Interval, point
from iuaproof.kernel.network import Layer, Network
from iuaproof.kernel.numbers import Q, exact
from iuaproof.proofs.sizes import depth_of, neurons_of

RELU = activation_function("relu")


def layer(*units, activation=None):
    """Each unit is (bias, {source: weight})."""
    return Layer(
        np.cumsum([0, *(len(terms) for _, terms in units)]),
        np.array([source for _, terms in units for source in terms], int),
        np.array([Q(weight) for _, terms in units for weight in terms.values()], object),
        np.array([Q(bias) for bias, _ in units], object),
        activation,
    )


def network(inputs, *layers):
    size = inputs + sum(len(each.bias) for each in layers)
    return Network(inputs, layers, tuple(range(size - len(layers[-1].bias), size)))


def true_bounds(net, boxes):
    boxes = boxes.in_rationals()
    lo, hi = list(boxes.lo), list(boxes.hi)
    for each in net.layers:
        for i, bias in enumerate(each.bias):
            a = b = np.full(len(lo[0]), bias, object)
            for k in range(each.starts[i], each.starts[i + 1]):
                ends = [end[each.sources[k]] * each.weights[k] for end in (lo, hi)]
                a, b = a + np.minimum(*ends), b + np.maximum(*ends)
            lo.append(np.maximum(a, Q(0)) if each.activation else a)
            hi.append(np.maximum(b, Q(0)) if each.activation else b)
    return np.array([lo[i] for i in net.outputs]), np.array([hi[i] for i in net.outputs])


def assert_near(net, boxes, slack, **options):
    """The outward bounds hold the true ones, the inward ones lie within them, and neither is off by `slack`."""
    lo, hi = true_bounds(net, boxes)
    outer, inner = net.bounds(boxes, **options).in_rationals(), net.bounds(boxes, inward=True, **options).in_rationals()
    for gap in (lo - outer.lo, outer.hi - hi, inner.lo - lo, hi - inner.hi):
        assert (gap >= 0).all()
        assert (gap.astype(float) <= slack).all()


def test_counts():
    plain = layer((0, {0: 1}), (0, {1: 1}))
    net = network(5, layer(*[(0, {0: 1})] * 3, activation=RELU), plain, layer((0, {8: 1}), activation=RELU), plain)
    assert (neurons_of(net), depth_of(net), net.size) == (4, 2, 13)


@pytest.mark.parametrize("seed", range(4))
def test_random_networks_with_skip_connections(seed):
    rng, layers, width = np.random.default_rng(seed), [], 2

    def unit(terms):
        sources = rng.choice(width, min(width, rng.integers(terms + 1)), replace=False)
        return Q(int(rng.integers(-9, 10)), 7), {i: Q(int(rng.integers(-9, 10)), 11) for i in sources}

    for terms, activation in ((2, RELU), (1, RELU), (4, None), (1, None), (5, RELU), (9, None)):
        layers.append(layer(*(unit(terms) for _ in range(4)), activation=activation))
        width += 4
    lo = rng.normal(size=(2, 6))
    assert_near(network(2, *layers), Interval(lo, lo + rng.random((2, 6)) * (rng.random(6) < 0.7)), 1e-11)


@pytest.mark.parametrize("scale", [1e-200, -1e-200, 1.0, 1e12, -1e12, 1e290])
@pytest.mark.parametrize("through", [0, 1], ids=["inputs", "hidden values"])
def test_rounding_is_covered_where_terms_cancel_and_is_to_scale(scale, through):
    x = np.linspace(1, 2, 20) * scale
    x[0] = 0  # the largest magnitude counts, not the least
    copies = [layer((0, {0: 1}), (0, {1: 1}))] * through
    total = layer((0, {2 * through: Q(1, 3), 2 * through + 1: Q(-1, 7)}), (0, {0: 1}))
    assert_near(network(2, *copies, total), point(np.array([x * 3, x * 7])), abs(scale) * 1e-12)


@pytest.mark.parametrize("side", [(-1e12, 0), (0, 1e12)])
def test_the_larger_end_of_a_box_sets_the_rounding(side):
    lo, hi = (np.full((2, 1), float(end)) for end in side)
    assert_near(network(2, layer((0, {0: Q(1, 3), 1: Q(1, 7)}))), Interval(lo, hi), 1)


@pytest.mark.parametrize("terms", [8, 400])
def test_rounding_grows_with_the_number_of_terms(terms):
    # Added from the left, every term after the first is lost.
    x = np.array([[1.0]] + [[2.0**-53]] * (terms - 1))
    assert_near(network(terms, layer((0, dict.fromkeys(range(terms), 1)))), point(x), terms * 1e-14)


@pytest.mark.parametrize("sign", [1, -1])
def test_hidden_values_of_either_sign_set_the_rounding_of_a_long_sum(sign):
    copies = layer((0, {0: 1}), *[(0, {0: Q(1, 2**54)})] * 400)
    total = layer((0, dict.fromkeys(range(1, 402), 1)))
    assert_near(network(1, copies, total), point(np.array([[0.0, sign]])), 1e-11)


def test_a_lone_term_is_as_precise_beside_a_large_box_as_without():
    x = np.array([[1e-100, -1e-9, 0.7, -1e15]])
    assert_near(network(1, layer((0, {0: Q(1, 3)}), (0, {0: Q(-1, 7)}))), point(x), np.abs(x) * 1e-13)


@pytest.mark.parametrize("bias", [Q(10**12, 3), Q(-(10**12), 3), Q(1, 10**400), Q(-1, 10**400)])
def test_the_bias_is_rounded_too(bias):
    assert_near(
        network(1, layer((bias, {0: 1}), (bias, {}))), point(np.zeros((1, 1))), abs(float(bias)) * 1e-13 + 1e-250
    )


def test_a_zero_weight_on_a_huge_value_takes_no_slack_away():
    assert_near(network(2, layer((0, {0: 0, 1: Q(1, 3)}))), point(np.array([[1e290], [1.0]])), 1e6)


def test_underflow_is_covered():
    x = point(np.array([[1e-200, -1e-200]]))
    assert_near(network(1, layer((0, {0: Q(1, 10**200)})), layer((0, {1: 10**250}))), x, 1e-20)


def test_an_activation_may_have_an_absolute_error():
    def library(activation, z):
        return point(np.maximum(z, 0) + 2.0**-52)

    net = network(1, layer((0, {0: 1}), activation=RELU), layer((0, {1: 1000})))
    assert_near(net, point(np.array([[-1.0, 1e-30]])), 1e-10, activate=library)


def test_the_enclosure_of_an_activation_is_taken_outward_or_inward():
    def wide(activation, z):
        return Interval(z - 0.25, z + 0.5)

    net, box = (
        network(1, layer((0, {0: 1}), activation=RELU), layer((0, {1: 1}))),
        Interval(*np.array([[[1.0]], [[3]]])),
    )
    for inward, ends in ((False, (0.75, 3.5)), (True, (1.5, 2.75))):
        found = net.bounds(box, wide, inward)
        assert (found.lo.item(), found.hi.item()) == pytest.approx(ends)


@pytest.mark.parametrize(
    ("bias", "weight", "x"),
    [(0, 10**150, 1e150 * 1.01), (0, 1, -1e300), (10**300, 1, 0), (0, 1, np.nan)],
)
def test_values_near_overflow_are_undecided(bias, weight, x):
    with pytest.raises(Undecided, match="beyond the range of double precision"):
        network(1, layer((0, {}), (bias, {0: weight}))).bounds(point(np.array([[x]], float)))


def test_an_activation_is_enclosed_at_each_entry():
    z = np.array([[1.0, 2.0, 4.0], [5.0, 8.0, 10.0]])
    found = rigorously(parse("x/3", ("x",)), z).in_rationals()
    for lo, x, hi in zip(found.lo.flat, z.flat, found.hi.flat, strict=True):
        assert lo < exact(x) / 3 < hi < lo + Q(1, 10**12)
    assert found.lo.shape == found.hi.shape == z.shape


def test_an_activation_must_be_defined_at_every_entry():
    with pytest.raises(Undecided, match="cannot be evaluated"):
        rigorously(parse("sqrt(x)", ("x",)), np.array([1.0, -1.0]))


@pytest.mark.parametrize("weight", [Q(10) ** 400, Q(10) ** -400, -(Q(10) ** -320)])
def test_a_weight_that_doubles_cannot_hold_is_undecided(weight):
    with pytest.raises(Undecided, match="a constant is beyond the range"):
        network(1, layer((0, {0: weight})), layer((0, {1: 10**200}))).bounds(point(np.array([[1e200]])))
