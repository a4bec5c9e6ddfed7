"""The tests' own evaluators, which share no arithmetic with the package, and helpers for editing certificates."""

import json
import math
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from scipy.special import erf, expit

import iuaproof
from iuaproof.construct import auto
from iuaproof.construct.budget import Budget
from iuaproof.construct.compose import Composer
from iuaproof.formats.certificate import encode
from iuaproof.kernel.function import Graph

ROOT = Path(__file__).parents[2]
ACTIVATIONS = ["sigmoid", "tanh", "softsign", "relu", "elu", "softplus", "smoothrelu"]

NUMPY = {
    **{name: getattr(np, name) for name in "sqrt exp log sin cos tan asin acos atan sinh cosh tanh abs".split()},  # noqa: SIM905
    "erf": erf,
    "min": np.minimum,
    "max": np.maximum,
    "sigmoid": expit,
    "softsign": lambda z: z / (1 + np.abs(z)),
    "relu": lambda z: np.maximum(z, 0),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
    "softplus": lambda z: np.logaddexp(z, 0),
    "smoothrelu": lambda z, a=1: np.maximum(z, 0) - np.log1p(a * np.maximum(z, 0)) / a,
    "pi": math.pi,
    "e": math.e,
}


def data_file(name):
    """A public data file from outside the repository, or a skip."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data file {name} is not beside this checkout")
    return path


def python_function(formula, names):
    """The formula as Python reads it: a function of one array per variable."""
    code = compile(formula.replace("^", "**").strip(), "<formula>", "eval")
    return lambda *x: eval(code, NUMPY | dict(zip(names, x, strict=True))) + np.zeros_like(x[0])


def activation_function(name):
    family, _, a = name.partition(":")
    formula = f"{family}(x, {a})" if a else f"{name}(x)" if name in ACTIVATIONS else name
    return python_function(formula, ["x"])


def propagate(network, activation, lo, hi):
    """Definitions 3.1 and 3.2, unit by unit. `lo` and `hi` are inputs × boxes; so is the result, for outputs."""
    t = activation_function(activation)
    lo, hi = list(np.asarray(lo, float)), list(np.asarray(hi, float))
    for layer in network.layers:
        for i, bias in enumerate(layer.bias):
            a = b = np.full(len(lo[0]), float(bias))
            for k in range(layer.starts[i], layer.starts[i + 1]):
                ends = float(layer.weights[k]) * lo[layer.sources[k]], float(layer.weights[k]) * hi[layer.sources[k]]
                a, b = a + np.minimum(*ends), b + np.maximum(*ends)
            lo.append(t(a) if layer.activation else a)
            hi.append(t(b) if layer.activation else b)
    return np.array([lo[i] for i in network.outputs]), np.array([hi[i] for i in network.outputs])


def boxes_in(domain, rng, count, marks=None):
    """Random, flat, point and boundary boxes. `marks` lists, per axis, values for ends to land on."""
    lo, hi = (np.array([[float(getattr(axis, end))] for axis in domain]) for end in ("lo", "hi"))
    shape = (len(domain), count)
    a = lo + (hi - lo) * rng.uniform(-0.1, 1.1, shape)
    b = a + (hi - lo) * rng.uniform(-1, 1, shape) * 10 ** rng.uniform(-2.5, 0.3, count)
    for axis, values in enumerate(marks or []):
        for end in (a, b) if len(values) else ():
            end[axis] = np.where(rng.random(count) < 0.6, rng.choice(values, count), end[axis])
    b = np.where((rng.random(shape) < 0.2) | (rng.random(count) < 0.3), a, b)
    a, b = np.clip(a, lo, hi), np.clip(b, lo, hi)
    return np.hstack([lo, np.minimum(a, b)]), np.hstack([hi, np.maximum(a, b)])


def sampled_range(f, lo, hi, rng):
    """The least and greatest value found on each box, by random search that closes in on both."""
    found = []
    for sign in (1, -1):
        best = (lo + hi) / 2
        for scale in (1, 1, 0.3, 0.1, 0.03, 0.01, 0.001):
            moves = (hi - lo)[..., None] * scale * rng.uniform(-0.7, 0.7, (*lo.shape, 200))
            moves[..., 0] = 0
            points = np.clip(best[..., None] + moves, lo[..., None], hi[..., None])
            values = sign * f(*points)
            best = points[:, np.arange(lo.shape[1]), values.argmin(axis=1)]
        found.append(sign * values.min(axis=1))
    return found


def worst_error(claim, network, functions=None, count=200, marks=None, seed=0):
    """The largest breach of either inclusion of Definition 3.6 that sampling finds, divided by δ."""
    rng, names = np.random.default_rng(seed), [axis.name for axis in claim.domain]
    functions = functions or [python_function(part, names) for part in claim.function.split(";")]
    lo, hi = boxes_in(claim.domain, rng, count, marks)
    worst = 0
    for f, lower, upper in zip(functions, *propagate(network, claim.activation, lo, hi), strict=True):
        least, most = sampled_range(f, lo, hi, rng)
        worst = np.max([worst, *np.abs(lower - least), *np.abs(upper - most)])
    return worst / float(min(claim.delta, 10**300))


def same_function(first, second):
    """Whether two parsed functions have one normal form."""
    graph = Graph()
    return first.variables == second.variables and graph.include(first) == graph.include(second)


def proved(*args, **options):
    result = iuaproof.certify(*args, **{"confirm": False} | options)
    assert result.verdict == "proved", result.reason
    return result


@contextmanager
def sliced_parts():
    """Inside, `auto` neither fits monotone networks nor tries `shallow`, so that it composes and slices."""
    with (
        patch.object(Composer, "_fitted", lambda *_: None),
        patch.object(Budget, "fits", lambda *_: False),
        patch.object(auto, "SMALL", 0),
    ):
        yield


def document_of(result):
    """A result's certificate as plain JSON data, to edit."""
    return json.loads(encode(result.certificate))


def check_document(document):
    return iuaproof.check(json.dumps(document).encode(), confirm=False)


def assert_rejected(document, reason):
    result = check_document(document)
    assert result.verdict == "rejected", result
    assert reason in result.reason, result.reason


def random_formula(rng, names, depth):
    """A formula that is defined everywhere and stays moderate, with constants that are doubles."""
    if depth == 0:
        return f"({rng.choice([1, 1, -1, 0.5, 1.5])}*{rng.choice(names)}+{rng.choice([0, 0.25, -1])})"
    shape = rng.choice(
        ["(A+B)", "(A-B)", "(A*B)", "(A*B)", "(A/(2+B^2))", "max(A,B)", "min(A,B)", "(A^2/2)", "sqrt(abs(A)+0.125)"]
        + ["log(1+A^2)", "exp(-abs(A))", "asin(sin(A)/2)", "tan(tanh(A))", "cosh(sin(A))", "sinh(cos(A))"]
        + [f"{name}(A)" for name in ("sin", "cos", "atan", "erf", "abs", *ACTIVATIONS)]
    )
    return "".join(random_formula(rng, names, depth - 1) if c in "AB" else c for c in shape)
