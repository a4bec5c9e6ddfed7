"""The step unit and the sum of the slices."""

import math

import pytest
from by_hand import IDEAL, assert_values, claim
from msgspec.structs import replace

from iuaproof.kernel.builder import Builder
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q
from iuaproof.proofs.activations import squashable
from iuaproof.proofs.rule import Context
from iuaproof.proofs.rules.slices import Levels


@pytest.mark.parametrize("shift", [Q(2, 5), Q(3, 5)])
def test_the_tail_is_the_worse_of_the_two(shift):
    context = Context(replace(claim("x", 1, x=(0, 1)), activation="tanh"), False)
    values = replace(IDEAL, D=Q(2), scale=Q(1, 4), shift=shift).values(context)
    assert (values["floor"], values["ceiling"]) == (shift - Q(1, 4), shift + Q(1, 4))
    assert float(values["tail"]) == pytest.approx(0.6 - math.tanh(2) / 4)


@pytest.mark.parametrize("shift", [Q(2, 5), Q(3, 5)])
def test_the_tail_allows_for_float32(shift):
    switch = replace(IDEAL, scale=Q(1, 10), shift=shift)
    exact, rounded = (switch.values(Context(claim("x", 1, x=(0, 1)), float32))["tail"] for float32 in (False, True))
    assert exact < rounded < exact + Q(1, 10**6)


def test_the_unit_and_the_output():
    net, (x,) = Builder.on(((-ONE, ONE),), squashable("relu"), False)
    step = replace(IDEAL, scale=Q(3), shift=Q(5)).unit(net)
    network = net.finish([Levels(Q(100), Q(2), ZERO).output(net, [step(x), step(x - HALF)])])
    assert_values(network, [(-1,), (-1 / 8,), (0,), (1,)], [[120, 123, 126, 132]])


@pytest.mark.parametrize(("roundings", "faults"), [(Q(31, 10), 0), (3, 1)])
def test_float32_may_move_the_argument_by_zeta(roundings, faults):
    net, (x,) = Builder.on(((-ONE, ONE),), squashable("relu"), True)
    replace(IDEAL, zeta=roundings * Q(1, 2**24)).unit(net)(x)
    assert len(net.overruns) == faults
