"""Forms become networks, and float32 rounding is held to each unit's tolerance."""

import math
import random

import numpy as np
import pytest
from support import activation_function, propagate

from iuaproof.kernel import builder, tasks
from iuaproof.kernel.builder import BLOCK, Builder, Form
from iuaproof.kernel.numbers import ONE, Q, exact
from iuaproof.proofs.activations import squashable

U = Q(1, 2**24)  # the unit roundoff of float32
LEAST = Q(1, 2**126)  # its least normal number; a runtime may flush anything below to zero
ANY = Q(10**300)


def empty(*sides, activation="sigmoid", float32=True):
    return Builder.on(tuple((Q(lo), Q(hi)) for lo, hi in sides), squashable(activation), float32)


def outputs(net, forms, points):
    """The finished network, and its outputs at the points."""
    network = net.finish([net.sum(form, ANY, "an output") for form in forms])
    return network, propagate(network, net.activation.name, points, points)[0]


def test_forms_are_linear_algebra():
    rng, (_, inputs) = random.Random(0), empty((0, 1), (0, 1), (0, 1))
    known = [(x, np.array([Q(int(i == j)) for i in range(4)])) for j, x in enumerate(inputs)]
    one = np.array([Q(0), Q(0), Q(0), ONE])
    for _ in range(60):
        (a, u), (b, v), c = rng.choice(known), rng.choice(known), Q(rng.randint(-9, 9), 4)
        made = [(a + b, u + v), (a - b, u - v), (a + c, u + one * c), (a - c, u - one * c), (c - a, one * c - u)]
        made += [(a * c, u * c), (-a, -u), (a - a, u * 0)]
        for form, row in made:
            assert (form.weights(), form.bias) == ({j: w for j, w in enumerate(row[:3]) if w}, row[3])
        known.append(rng.choice(made))


@pytest.mark.parametrize("name", ["sigmoid", "softplus"])
@pytest.mark.parametrize("float32", [False, True])
def test_the_network_computes_its_forms_in_layers(name, float32):
    net, (x, y) = empty((-1, 1), (-1, 1), activation=name, float32=float32)
    squash, t = net.squasher(Q(3), "a unit"), activation_function(name)

    def s(z):
        return t(z) if name == "sigmoid" else t(3 - t(-z))

    # Deep units are made before shallow ones, and plain sums stand between activated layers.
    a = squash(x * 2 - y, 1.0)
    b = net.sum(net.sum(a * 3 + x, ANY, "a sum") - y, ANY, "a sum")
    c = squash(b - 1, 1.0)
    d, e = squash(net.sum(x + y, ANY, "a sum"), 1.0), squash(Form(Q(1, 2)), 1.0)
    u, v = points = np.random.default_rng(0).uniform(-1, 1, (2, 9))
    network, found = outputs(net, [c - d, b, e, x, Form(Q(7))], points)
    inner = 3 * s(2 * u - v) + u - v
    np.testing.assert_allclose(found, [s(inner - 1) - s(u + v), inner, s(0 * u + 0.5), u, 0 * u + 7], atol=1e-12)
    assert (network.neurons, network.depth, net.overruns) == ((4, 2, []) if name == "sigmoid" else (8, 4, []))
    start = network.inputs
    for layer in network.layers:
        assert (layer.sources < start).all()
        start += len(layer)


def test_weights_are_exact_or_rounded_to_float32():
    for float32, convert in ((False, lambda q: q), (True, lambda q: float(np.float32(float(q))))):
        net, (x,) = empty((0, 1), float32=float32)
        (layer,) = net.finish([net.sum(x * Q(1, 3) + Q(1, 10), ANY, "")]).layers
        assert (layer.weights.tolist(), layer.bias.tolist()) == ([convert(Q(1, 3))], [convert(Q(1, 10))])


def test_equal_units_of_one_source_are_made_once():
    net, (x, y) = empty((0, 1), (0, 1))
    squash = net.squasher(ONE, "a unit")
    first = squash(x * 2 + 1, 1.0)
    assert squash(x + x + 1, 1.0).weights() == first.weights()
    others = [squash(x * 2, 1.0), squash(x + 1, 1.0), squash(y * 2 + 1, 1.0), net.sum(x * 2 + 1, ANY, "")]
    assert len({source for form in (first, *others) for source in form.weights()}) == 5
    assert not net.overruns
    squash(x * 2 + 1, 0.0)
    assert "may move a unit" in net.overruns[0]


def overruns(make, tolerance, *sides, **options):
    net, inputs = empty(*sides, **options)
    net.sum(make(net, *inputs), tolerance, "the sum")
    return net.overruns


def squashed(net, x, height=1):
    return net.squasher(Q(height), "a unit")(x, math.inf)


@pytest.mark.parametrize(
    ("make", "sides", "activation", "terms", "magnitude"),
    [
        (lambda net, x, y: x * 3 - y * 5 - 7, [(-4, 1), (1, 2)], "sigmoid", 2, 29),
        (lambda net, x: x * Q(-1, 8), [(-3, -1)], "sigmoid", 1, Q(3, 8)),
        (lambda net, x: Form(Q(5)), [(0, 1)], "sigmoid", 0, 5),
        (lambda net, x: net.sum(x * 3 + 1, ANY, "") * 2, [(0, 2)], "sigmoid", 1, 14),
        (lambda net, x: squashed(net, x * 1000) * 2, [(0, 2)], "sigmoid", 1, 2),
        (lambda net, x: squashed(net, x), [(0, 2)], "min(relu(x), 2) - 5", 1, 5),
        (lambda net, x: squashed(net, x, 64), [(0, 2)], "relu", 1, 64),
    ],
)
def test_a_sum_is_allowed_the_usual_bound_on_a_dot_product(make, sides, activation, terms, magnitude):
    """Each term is rounded as a weight, as a product, and in up to `terms` additions."""
    bound = ((1 + U) ** (terms + 2) - 1) * magnitude
    (fault,) = overruns(make, bound, *sides, activation=activation)
    assert fault.startswith("float32 may move the sum by")
    assert not overruns(make, bound * Q(103, 100), *sides, activation=activation)
    assert not overruns(make, Q(0), *sides, activation=activation, float32=False)


def least_tolerance(make, *sides, **options):
    """The least double that `make` may be given as its tolerance, by bisection."""
    lo, hi = 0, int(np.float64(1e30).view(np.int64))
    while hi - lo > 1:
        middle = (lo + hi) // 2
        refused = overruns(make, exact(float(np.int64(middle).view(float))), *sides, **options)
        lo, hi = (middle, hi) if refused else (lo, middle)
    return exact(float(np.int64(hi).view(float)))


def test_a_later_sum_allows_for_the_rounding_of_an_earlier_one():
    def scaled(net, x):
        return net.sum(x * 3, ANY, "")

    assert least_tolerance(scaled, (0, 1)) >= least_tolerance(lambda net, x: x, (0, 3 * (1 + 2 * U)))


@pytest.mark.parametrize(
    ("make", "side", "lost"),
    [
        (lambda net, x: x * 2**90, (0, LEAST / 2), 2**90 * LEAST / 2),
        (lambda net, x: x * (LEAST / 2), (0, 2**90), 2**90 * LEAST / 2),
        (lambda net, x: Form(LEAST / 2), (0, 1), LEAST / 2),
    ],
    ids=["input", "weight", "bias"],
)
def test_what_underflows_may_be_lost(make, side, lost):
    assert "may move the sum" in overruns(make, lost * Q(99, 100), side)[0]


def test_only_the_first_overrun_is_reported():
    net, (x,) = empty((0, 1))
    net.sum(x, Q(0), "the first")
    net.sum(x * 2, Q(0), "the second")
    (fault,) = net.overruns
    assert "the first" in fault


def test_the_bound_is_not_used_past_its_number_of_terms(monkeypatch):
    monkeypatch.setattr(builder, "_FAN_IN", 2)
    assert not overruns(lambda net, x, y, z: x + y, ANY, *[(0, 1)] * 3)
    assert "may move the sum" in overruns(lambda net, x, y, z: x + y + z, ANY, *[(0, 1)] * 3)[0]


@pytest.mark.parametrize("name", ["sigmoid", "relu"])
def test_the_tolerance_of_a_squash_is_for_its_argument(name):
    for factor, faults in ((1.03, 0), (1, 1)):
        net, (x,) = empty((0, 1), activation=name)
        net.squasher(Q(1000), "a step")(x * Q(1, 8), factor * float(3 * U / 8))
        assert [fault.startswith("float32 may move a step") for fault in net.overruns] == [True] * faults


def long_sum(net, *inputs):
    return sum((x * Q((-1) ** j * (j + 1), 64) for j, x in enumerate(inputs)), Form(Q(3)))


@pytest.mark.parametrize(
    ("terms", "float32", "widths"),
    [(BLOCK, True, [1]), (BLOCK + 1, True, [9, 1]), (103, True, [11, 1]), (103, False, [1])],
)
def test_a_long_sum_is_taken_in_blocks(terms, float32, widths):
    net, inputs = empty(*[(0, 1)] * terms, float32=float32)
    points = np.random.default_rng(0).random((terms, 3))
    network, (found,) = outputs(net, [long_sum(net, *inputs)], points)
    np.testing.assert_allclose(found, 3 + [(-1) ** j * (j + 1) / 64 for j in range(terms)] @ points)
    assert [len(layer) for layer in network.layers] == widths


def test_blocks_share_the_tolerance_of_their_sum():
    def make(net, *inputs):
        return sum(inputs, Form(Q(0))) * Q(1, 100)

    # Ten blocks of ten terms and then ten blocks: 12 roundings each, where one long sum has 102.
    assert "may move the sum" in overruns(make, 24 * U, *[(0, 1)] * 100)[0]
    assert not overruns(make, 25 * U, *[(0, 1)] * 100)


@pytest.mark.parametrize(
    ("side", "weight", "activation", "faults"),
    [
        ((0, 10**35), 1, "sigmoid", []),
        ((0, 10**36), Q(1, 10**9), "sigmoid", ["a value may overflow float32"]),
        ((-(10**30), 0), 10**9, "sigmoid", ["a value may overflow float32"]),
        ((0, 40), 1, "exp(x)", []),
        ((0, 90), 1, "exp(x)", ["a value may overflow float32"]),
        ((0, 1), 1, "exp(90)*(min(relu(x), 1) - 1)", ["a value may overflow float32"]),
        ((0, Q(1, 10**9)), 10**39, "sigmoid", ["a weight is too large for float32"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_overflow(side, weight, activation, faults):
    for float32 in (True, False):
        net, (x, y) = empty(side, (0, 1), activation=activation, float32=float32)
        net.finish([net.sum(x * weight + y, ANY, ""), net.sum(y, ANY, "")])
        assert net.overruns == (faults if float32 else [])


def branch(shared, net, part):
    """Two layers on what was built before. It returns forms that read both old and new values."""
    (x, first), (gain, tolerance) = shared, part
    squash = net.squasher(ONE, f"part {gain}")
    inner = squash(x * gain + first, tolerance)
    outer = squash(net.sum(inner * gain - x, ANY, "") + first, 1e300)
    return [outer * 2 + first - 1, inner + x]


def in_parts(parts, apart, float32=True):
    net, (x,) = empty((-1, 1), float32=float32)
    shared = x, net.squasher(ONE, "")(x, 1.0)
    if apart:
        forms = net.apart(lambda net, part: branch(shared, net, part), parts, "testing")
    else:
        forms = [form for part in parts for form in branch(shared, net, part)]
    return net, forms


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize("gains", [[], [2], [2, 3], [2, -3, 5]])
def test_parts_built_apart_give_the_same_network(gains, float32):
    found = []
    for apart in (True, False):
        net, forms = in_parts([(gain, 1.0) for gain in gains], apart, float32)
        network, values = outputs(net, [*forms, Form(ONE)], np.array([[-1, 0.25, 1]]))
        layers = [(x.starts.tolist(), x.sources.tolist(), x.weights.tolist(), x.bias.tolist()) for x in network.layers]
        found.append((layers, network.outputs, values.tolist(), net.overruns))
    assert found[0] == found[1]


def test_parts_built_apart_keep_their_overruns_and_their_magnitudes():
    net, _ = in_parts([(2, 1.0), (3, 0.0), (4, 1.0)], True)
    assert ["may move part 3" in fault for fault in net.overruns] == [True]
    net, forms = in_parts([(2, 1.0), (10**37, 1e300), (4, 1.0)], True)
    outputs(net, forms, np.zeros((1, 1)))
    assert net.overruns == ["a value may overflow float32"]


def test_a_single_part_is_built_in_place():
    sent = []
    token = tasks.executor.set(lambda work, parts: sent.append(len(parts)) or map(work, parts))
    try:
        in_parts([(2, 1.0)], True)
        in_parts([(2, 1.0), (3, 1.0)], True)
    finally:
        tasks.executor.reset(token)
    assert sent == [2]


def test_a_tolerance_is_rounded_down():
    def make(net, x):
        return x

    assert "may move the sum" in overruns(make, least_tolerance(make, (0, 1)) - Q(1, 10**40), (0, 1))[0]


def test_an_activation_that_is_too_small_for_float32_may_be_lost():
    def make(net, x):
        return squashed(net, x) * 2**90

    tiny = "min(relu(x), 1)*exp(-88)"  # just below the least normal number
    assert "may move the sum" in overruns(make, 2**90 * LEAST / 10, (0, 1), activation=tiny)[0]


def test_an_error_equal_to_the_tolerance_is_allowed():
    net, (x,) = empty((0, 1))
    net.sum(x * 3, exact(net._rounding([0], [3.0], 0.0)[1]), "the sum")
    assert not net.overruns
