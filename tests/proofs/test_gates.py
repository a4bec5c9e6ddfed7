"""The gates of `compact` keep to the premises of their lemmas. With an ideal step, numbers can stand for forms."""

import itertools

import pytest
from iuaproof.kernel.rules.gates import Drive, Gates, lifted

from iuaproof.kernel.builder import Form
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q


def ideal(heaviest):
    """Gates, and the arguments of the steps that they spend."""
    spent = []
    return Gates(lambda z: spent.append(z.bias) or Form(min(max(z.bias + HALF, ZERO), ONE)), heaviest), spent


def parts(weights):
    """Constants, and drives that are just decided or at their extremes, each with its truth."""
    drives = [(Drive(Form(Q(sign * size)), w), sign > 0) for w in weights for size in (1, w - 1) for sign in (1, -1)]
    return [(True, True), (False, False), *drives]


@pytest.mark.parametrize("heaviest", [4, 8, 9])
def test_a_split_is_a_hazard_free_multiplexer_within_the_heaviest_weight(heaviest):
    every = parts({2, 4, 5, heaviest} & set(range(heaviest + 1)))
    for (a, a_on), (b, b_on), in_a in itertools.product(every, every, (ZERO, HALF, ONE)):
        gates, spent = ideal(heaviest)
        joined = gates.split(a, b, Form(in_a))
        if isinstance(joined, Drive):
            assert abs(joined.form.bias) + 1 <= joined.weight <= heaviest
        assert all(abs(z) + 1 <= heaviest for z in spent)
        if in_a != HALF or a_on == b_on:
            assert gates.signal(joined).bias == int(a_on if in_a else b_on)


@pytest.mark.parametrize(
    ("a", "b", "weight", "steps"),
    [
        (4, True, 8, 0),
        (False, 4, 8, 0),
        (5, True, 4, 1),
        (2, 4, 4, 2),
        (4, 2, 4, 2),
        (4, 4, 8, 2),
        (4, 5, 4, 3),
        (True, False, 2, 0),
    ],
)
def test_a_split_spends_no_more_neurons_or_weight_than_it_must(a, b, weight, steps):
    gates, spent = ideal(8)
    a, b = (x if isinstance(x, bool) else Drive(Form(ONE), x) for x in (a, b))
    assert (gates.split(a, b, Form(ONE)).weight, len(spent)) == (weight, steps)


def test_a_lifted_signal_is_read_back_with_no_neuron():
    gates, spent = ideal(8)
    assert (gates.signal(lifted(Form(Q(1, 3)))).bias, spent) == (Q(1, 3), [])


@pytest.mark.parametrize(
    ("bounds", "weight", "steps"),
    [((9, 12), 5, 0), ((7, 11), 7, 0), ((Q(89, 10), 11), 4, 0), ((9, Q(27, 2)), 8, 0), ((9, Q(136, 10)), 2, 1)],
)
def test_a_leaf_weighs_enough_for_its_bounds_or_is_fired(bounds, weight, steps):
    for model, signal in ((Q(19, 2), 0), (Q(21, 2), 1), (bounds[0], 0), (bounds[1], 1)):
        gates, spent = ideal(8)
        drive = gates.leaf(Form(Q(model)), tuple(map(Q, bounds)), Q(10), HALF)
        assert (drive.weight, len(spent)) == (weight, steps)
        assert abs(drive.form.bias) + 1 <= drive.weight
        assert gates.signal(drive).bias == signal
