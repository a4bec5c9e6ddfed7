"""Python functions written with NumPy, as the function of a claim."""

import functools
import itertools
import math

import numpy as np
import pytest
from formula_values import points_in, values
from numpy import array, sin
from scipy import special
from support import proved

import iuaproof
from iuaproof.claims.problem import read_source
from iuaproof.kernel.errors import Invalid

DOMAIN = {"x": (-0.9, 0.9), "y": (1.5, 3)}
W, V = np.random.default_rng(0).normal(size=(4, 2)), np.random.default_rng(1).normal(size=(2, 4)).astype(np.float32)
OF_X = "sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh exp exp2 expm1 log1p cbrt abs fabs square sinc"
OF_Y = "log log2 log10 sqrt arccosh reciprocal sign deg2rad degrees"
OF_BOTH = "hypot arctan2 maximum fmin logaddexp copysign"


def layer(v):
    return np.maximum(W @ np.array(v, dtype=float) + 0.5, 0)


def filled(x, y):
    d = np.zeros(3)
    d[0], d[1:] = y, -sin(array([x, 2.0]))
    d += x
    d[2] *= 2
    return d


def solved(x, y):
    mass = np.eye(2)
    mass[0, 1] = 0.5
    return np.linalg.inv(mass) @ np.stack([x, y])


def closure(gain):
    def saturated(z):
        return np.clip(np.array([z, gain * z]), -0.5, None)

    return lambda x, y: saturated(x) * y


CLIPS_WITHOUT_BOUNDS = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


def aliased(x, y):
    """Each name on the left is the array on the right, but for the last."""
    scalar, pair, blank = np.array(x), np.array([x, y]), np.zeros(2)
    copy = np.clip(pair, None, None) if CLIPS_WITHOUT_BOUNDS else pair.copy()
    for same in (scalar, pair.astype(float, copy=False), np.asarray(blank, dtype=float), copy):
        same += y
    return scalar, pair, blank


def of_integers(x, y):
    """Each array is one of floats, whatever was put in it."""
    stored, like, diagonal, whole = np.zeros(2), np.ones_like(np.array([x, y])), np.zeros((2, 2)), np.ones(2)
    np.fill_diagonal(diagonal, 1)
    whole.fill(2)
    stored[:], diagonal[0, 1], whole[0] = (2, y), 0.5, 0.5
    arrays = stored, like + like, np.array([y, 2]), whole, np.where(np.array([True, False]), 2, y)
    return (*map(np.reciprocal, arrays), (np.array([y, 10]) ** 20) ** 0.05, diagonal)


def stored_in(make):
    def f(x, y):
        array = make(np.array([x, y]))
        array[0] = y
        return array[0]

    return f


class Plant:
    gain = 3

    def rates(self, x, y):
        return np.minimum(np.asarray([x, y]) * self.gain, 1)

    def __call__(self, x, y):
        return self.gain * np.tanh(np.array([x, y]))


@pytest.mark.parametrize(
    "f",
    [
        lambda x, y: [getattr(np, name)(x) for name in OF_X.split()],
        lambda x, y: [getattr(np, name)(y) for name in OF_Y.split()],
        lambda x, y: [getattr(np, name)(x, y) for name in OF_BOTH.split()],
        lambda x, y: [f(x) for f in (special.erf, special.erfc, special.expit, special.exprel, special.ndtr)],
        lambda x, y: (1 - x / y + 2**x - (-x) ** 3 + y**0.5 + 1 / y + abs(+x), 7, np.float32(0.1) * x * np.int8(2)),
        lambda x, y: np.where(x < 0, x * x, np.sqrt(abs(x)) * y),
        lambda x, y: np.where((x > 0) & ~(y < 0), x, np.where(y > 0, 0, np.nan)),
        lambda x, y: np.select([x < -0.5, x < 0.5], [-0.5, x], 0.5),
        lambda x, y: (np.sign(x) * x**2, (x > 0) * x, np.heaviside(x, 0.5) * x),
        lambda x, y: (np.clip(x, -0.5, np.inf), np.clip(x, -np.inf, y - 2), x.clip(0, 0.1), np.stack([x, y]).clip(0)),
        lambda x, y: V @ layer([x, y]),
        lambda x, y: np.where(np.array([x, y - 2]) > 0, np.array([x, y - 2]), np.expm1([x, y - 2])),
        lambda x, y: (np.sum([x, y, 1]), np.dot([1, 2], [x, y]), np.max([x, y - 2]), np.mean(W * x), np.prod([x, y])),
        lambda x, y: (np.linalg.norm([x, y]), np.polyval([1, 2, 3], x), (W * x).sum(axis=0), np.outer([x, 1], [y, x])),
        lambda x, y: np.concatenate([np.cross([x, y, 1], [0, x, 2]), np.cumsum([x, y]), np.zeros_like(np.stack([x]))]),
        lambda x, y: np.interp(x, [-1, 0, 0.5], [3, 1, 2]),
        lambda y, x, k=2: x - k * y,
        lambda a, b: a - 2 * b,
        lambda *v: v[0] - 2 * v[1],
        functools.partial(lambda k, x, y: x - k * y, 3),
        np.hypot,
        filled,
        solved,
        aliased,
        of_integers,
        lambda x, y: (np.any(np.array([y])) * x, np.all(y) * x, np.sum(np.array([x, y]), dtype=np.float64)),
        lambda x, y: ((x > 0) * (y > 0) * x, np.where(y > 0, x > 0, False) * x, np.array([x, y > 0]) * 2),
        closure(-2),
        Plant().rates,
        Plant(),
    ],
)
def test_the_formula_has_the_values_of_the_function(f):
    formula, axes = read_source(f, DOMAIN)
    points = points_in(axes, 10)
    swapped = getattr(getattr(f, "__code__", None), "co_varnames", ())[:1] == ("y",)
    found = [f(*(at[::-1] if swapped else at)) for at in points.T]
    expected = [
        np.hstack([np.ravel(part) for part in each]) if isinstance(each, tuple) else np.ravel(each) for each in found
    ]
    np.testing.assert_allclose(values(formula, axes, points), np.transpose(expected), atol=1e-7)


def test_the_formula_reads_as_the_function_was_written():
    assert read_source(lambda x, y: (y, -9.81 * np.sin(x) - 0.1 * y), DOMAIN)[0] == "y; -9.81*sin(x) - 0.1*y"
    assert read_source([lambda x, y: x + 1, "y"], DOMAIN)[0] == "x + 1; y"


def branching(x, y):
    if x < 0:
        return y
    return x


def forgiving(x, y):
    try:
        return math.sqrt(y)
    except Exception:
        return x


def test_a_branch_is_refused_with_its_line():
    line = branching.__code__.co_firstlineno + 1
    with pytest.raises(Invalid, match=rf"test_traced.py, line {line} \('if x < 0:'\): it branches .* np.where"):
        read_source(branching, DOMAIN)


@pytest.mark.parametrize(
    ("f", "reason"),
    [
        (lambda x, y: max(x, y), r"line \d+ .*it branches.*np.maximum"),
        (lambda x, y: np.where(0 < x < 1, x, 0), "it branches"),
        (lambda x, y: y if x in (0, 1) else x, "it branches"),
        (lambda x, y: np.sort(np.stack([x, y])), "it branches"),
        (lambda x, y: np.stack([x, y])[np.stack([x, y]) < 0], "picks entries by their values.*np.where"),
        (lambda x, y: math.sin(x), r"line \d+ .*np.sin for math.sin"),
        (lambda x, y: float(x), "leave out float"),
        (lambda x, y: np.float32(x), "plain number"),
        (forgiving, "math.sqrt.*plain number"),
        (lambda x, y: int(x), "not continuous"),
        (lambda x, y: np.floor(x), "floor is not continuous"),
        (lambda x, y: x % 1, "remainder is not continuous"),
        (lambda x, y: np.add(x, y, dtype=np.int32), "rounds to int32"),
        (lambda x, y: np.add(W[0], x, out=W[0].copy()), "array of floats"),
        (lambda x, y: special.gamma(y), "gamma is not supported"),
        (lambda x, y: x * ((x > 0) + (y > 0)), "comparisons alone"),
        (lambda x, y: x * ((x > 0) * (y > 0) + (x > 0) * (y > 1)), "comparisons alone"),
        (lambda x, y: x * (np.where(y > 0, x > 0, False) + (x > 0)), "comparisons alone"),
        (lambda x, y: x * np.dot(np.array([x, y]) > 0, np.array([x, y]) > 0), "comparisons alone"),
        (lambda x, y: x * np.reciprocal(np.where(x > 0, 2, 1) + 1), "reciprocal of an integer"),
        (lambda x, y: np.sum(np.array([x, y]), dtype=bool), "rounds to bool"),
        (lambda x, y: np.sum(np.array([x, y]), where=np.array([x, y]) > 0), "`where` turns on a value"),
        (lambda x, y: np.sum(x * np.ma.array([1, 2], mask=[0, 1])), "masked arrays"),
        (stored_in(lambda a: np.zeros_like(a > 0)), r"line \d+ .*in an array of bool"),
        (stored_in(lambda a: np.where(a > 0, 1, 0)), r"line \d+ .*in an array of int"),
        (lambda x, y: np.where(x < 0, 0, 1), r"line \d+ .*at x = 0 its branches give 0 and 1"),
        (lambda x, y: np.where(x < 0, np.nan, x), r"line \d+ .*nan is not a real number"),
        (lambda x, y: x + np.inf, "inf is not a real number"),
        (lambda x, y: x * 1j, "complex"),
        (lambda x, y: {0: 1}.get(x, 2), r"line \d+ .*cannot be traced: TypeError"),
        (lambda x, y: x + 1 / 0, r"line \d+ .*ZeroDivisionError"),
        (lambda x, y: np.interp(x, [1, 0], [0, 1]), "increasing order"),
        (lambda x, y: x if isinstance(x, float) else y, "must not be random, keep state, test an argument's type"),
        (lambda x, y: min(x, 0.89) if np.isscalar(x) else x, "at x = 0.9, .* returns 0.89, but its operations give"),
        (lambda x, y: 5 if np.isscalar(x) and 2 < y < 2.1 else x, "returns 5, but its operations give"),
        (lambda x, y: math.log(-1) if np.isscalar(x) and x < 0 else x + np.isscalar(x), "its operations give"),
        (lambda x, y: np.arctan2(-(y - 3), -1), "y = 3 .* returns -3.14159.* sign of a zero"),
        (lambda x, y, calls=itertools.count(): x + 1e-10 * next(calls), "a second call gives"),  # noqa: B008
        (lambda x, y: None, "returns nothing"),
        (lambda x, y: {"dx": y}, "type dict"),
        (lambda v: v[0], "takes 'v', but the domain has 'x', 'y'.*one that takes a vector"),
        (lambda y, z: y, "one argument for each variable"),
        (np.sin, "sin takes 1 argument"),
    ],
)
def test_refusals(f, reason):
    with pytest.raises(Invalid, match=reason):
        read_source(f, DOMAIN)


def test_a_value_of_an_earlier_trace_is_refused():
    kept = []
    read_source(lambda x, y: kept.append(x) or x, DOMAIN)
    with pytest.raises(Invalid, match="kept from an earlier call"):
        read_source(lambda x, y: x + kept[0], DOMAIN)


def test_every_public_function_takes_one(tmp_path):
    def f(x):
        return np.tanh(x) - 0.5

    result = proved(f, "x=0:1", 0.2, activation="relu")
    iuaproof.export(result, tmp_path / "n.onnx")
    (tmp_path / "points.csv").write_text("x\n0.1\n0.9\n")
    assert iuaproof.check(result, function=f, confirm=False).verdict == "proved"
    assert "another function" in iuaproof.check(result, function=np.tanh).reason
    assert iuaproof.range(f, "x=0:1", 0.01).verdict == "proved"
    assert iuaproof.audit(f, "x=0:1", 0.4, activation="relu").verdict == "proved"
    assert iuaproof.verify(tmp_path / "n.onnx", function=f, domain="x=0:1", delta=0.4).verdict == "proved"
    assert iuaproof.robust(tmp_path / "points.csv", radius=0.05, function=lambda x: (f(x), -f(x))).verdict == "proved"
