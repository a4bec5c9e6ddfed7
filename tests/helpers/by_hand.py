"""Parts of certificates that are simple enough to write by hand, with ReLU and exact weights."""

import numpy as np
import pytest
from support import propagate

from iuaproof.claims.checking import check
from iuaproof.kernel.claims.approximation import Approximation
from iuaproof.kernel.claims.claim import Axis
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q
from iuaproof.proofs.certificate import Certificate, obligations
from iuaproof.proofs.rules.slices import StepUnit

# clamp(4z + 1, 0, 1), which is exactly 0 or 1 outside ±1/4.
IDEAL = StepUnit(theta=ZERO, epsilon=HALF, mu=Q(4), D=ONE, zeta=ZERO, scale=ONE, shift=ZERO)


def domain(**sides):
    return tuple(Axis(name, Q(lo), Q(hi)) for name, (lo, hi) in sides.items())


def claim(function, delta, **sides):
    return Approximation(function, domain(**sides), Q(delta), "relu")


def certificate(about, *steps, precision="exact"):
    return Certificate(1, about, precision, list(steps), obligations(steps))


def _ending(verdict, about, steps):
    checked = check(certificate(about, *steps))
    if checked.verdict != verdict:  # python -O would drop an assert here
        pytest.fail(f"{checked.verdict}, not {verdict}: {checked.reason}")
    return checked


def accepted(about, *steps):
    return _ending("proved", about, steps)


def rejection(about, *steps):
    return _ending("rejected", about, steps).reason


def assert_values(network, points, wanted):
    """`points` has a row for each point, and `wanted` one for each output."""
    x = np.array(points, float).T
    np.testing.assert_allclose(propagate(network, "relu", x, x)[0], np.array(wanted, float), rtol=0, atol=1e-9)
