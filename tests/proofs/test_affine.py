"""The affine rule on a certificate written by hand."""

import pytest
from by_hand import accepted, assert_values, bounds_on_f, certificate, claim, rejection
from msgspec.structs import replace

from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.evidence import Cell
from iuaproof.kernel.numbers import ZERO, Q
from iuaproof.proofs.replay import sketch
from iuaproof.proofs.rules.affine import Affine

E = Q(1, 100)
CLAIM = claim("2*x - 3*y + 1", E, x=(0, 1), y=(1, 2))
STEP = Affine(None, ZERO, Cell((Q(2), Q(-3)), Q(1), E), ".")


def test_the_network_is_the_model():
    checked = accepted(CLAIM, STEP)
    assert_values(checked.network, [(0, 1), (1, 1), (0, 2)], [[-2, 0, -5]])
    assert bounds_on_f(CLAIM, STEP) == [(-5 - E, E)]


def test_the_model_must_hold():
    assert "f is not shown to be within" in rejection(replace(CLAIM, function="2*x - 3*y"), STEP)


def test_building_checks_the_number_of_slopes():
    with pytest.raises(Rejected, match="cell 0 needs one slope for each variable"):
        sketch(certificate(CLAIM, replace(STEP, model=Cell((Q(2),), ZERO, E))))
