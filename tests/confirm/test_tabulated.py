"""The table of Taylor polynomials, against mpmath."""

from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest

from iuaproof.confirm import tabulated as module
from iuaproof.confirm.tabulated import tabulated
from iuaproof.kernel.evaluation import rigorously
from iuaproof.kernel.formula import parse

M = mpmath.mp.clone()
M.prec = 300
EXACT = {
    "sigmoid(x)": lambda z: 1 / (1 + M.exp(-z)),
    "tanh(x)": M.tanh,
    "softsign(x)": lambda z: z / (1 + abs(z)),
    "relu(x)": lambda z: max(z, 0),
    "elu(x)": lambda z: z if z > 0 else M.expm1(z),
    "softplus(x)": lambda z: max(z, 0) + M.log1p(M.exp(-abs(z))),
    "smoothrelu(x, 2)": lambda z: z - M.log1p(2 * z) / 2 if z > 0 else 0,
    "atan(x)/pi": lambda z: M.atan(z) / M.pi,
    "erf(x)": M.erf,
    "x/sqrt(1+x^2)": lambda z: z / M.sqrt(1 + z * z),
    "x*(1+x^2)^(-1/2)": lambda z: z / M.sqrt(1 + z * z),
    "max(-1, min(1, x/0.7))": lambda z: max(-1, min(1, z * 10 / 7)),
    "1/(1+exp(-2*x))": lambda z: 1 / (1 + M.exp(-2 * z)),
    "tanh(10^6*(x-1.003))": lambda z: M.tanh(10**6 * (z - M.mpf(1003) / 1000)),  # a whole step inside one cell
    "atan(x^3)": lambda z: M.atan(z**3),
    "table(x, 0,0, 1,3)": lambda z: 3 * max(0, min(1, z)),
}


def t(text):
    return parse(text, ("x",))


def points(count, seed=0):
    rng = np.random.default_rng(seed)
    edges = 1 + np.arange(4) / 128
    z = [*rng.normal(size=count) * 10 ** rng.uniform(-2, 3, count), *edges, *np.nextafter(edges, 0)]
    z += [0, 5e-324, 0.7, 0.7001, 1.003, 1.0030001, 36, 40, 1e9]
    return np.array([z, np.negative(z)])


@pytest.mark.parametrize("text", EXACT)
def test_the_table_encloses_the_activation_tightly(text):
    z = points(150)
    found, precise = tabulated(t(text), z), rigorously(t(text), z)
    for x, lo, hi in zip(*(a.ravel().tolist() for a in (z, found.lo, found.hi)), strict=True):
        assert lo <= EXACT[text](M.mpf(x)) <= hi, x
    assert (found.hi - found.lo <= np.maximum(2e-12 * (1 + np.abs(found.hi)), precise.hi - precise.lo)).all()


@pytest.mark.parametrize("text", ["sigmoid(x)", "softplus(x)", "x/sqrt(1+x^2)", "1/(1+exp(-2*x))"])
def test_a_cell_is_computed_once_and_no_point_needs_arb(text, monkeypatch):
    z = np.geomspace(0.01, 1000, 200) * np.array([[1], [-1]])
    tabulated(t(text), z)
    for name in ("rigorously", "_polynomial"):
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("computed again"))
    assert np.isfinite(tabulated(t(text), np.nextafter(z, 2 * z)).lo).all()


def test_threads_that_fill_one_table_agree():
    activation, z = t("softsign(3*x)"), points(400)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: tabulated(activation, z), range(8)))
    precise = rigorously(activation, z)
    for each in found:
        np.testing.assert_allclose([each.lo, each.hi], [precise.lo, precise.hi], rtol=0, atol=1e-12)
