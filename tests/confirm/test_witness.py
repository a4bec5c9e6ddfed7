"""The rule that turns one box into `refuted`."""

from dataclasses import replace

import pytest
from lines import HAIR, UNIT, f, line

from iuaproof.confirm.witness import check_witness
from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.formula import parse
from iuaproof.kernel.numbers import Q


@pytest.mark.parametrize("bias", [0.25, -0.25])
def test_a_witness_refutes_its_delta_and_no_more(bias):
    box = ((Q(1, 10), Q(3, 10)),)
    witness = check_witness(f("x"), UNIT, Q(1, 4) - HAIR, line(bias=bias), 0, box, ".")
    assert (witness.box, witness.output) == (box, 0)
    assert witness.inclusion == "outer"
    assert witness.network == pytest.approx((0.1 + bias, 0.3 + bias))
    assert witness.function == pytest.approx((0.1, 0.3))
    with pytest.raises(Rejected, match="not shown to violate"):
        check_witness(f("x"), UNIT, Q(1, 4), line(bias=bias), 0, box, ".")


def ends(*points):
    return [((Q(x), Q(x)),) for x in points]


@pytest.mark.parametrize("bias", [0.0, 0.25])
def test_bounds_that_fall_short_refute_their_delta_and_no_more(bias):
    def check(delta):
        return check_witness(f("x"), UNIT, delta, line(0.75, bias), 0, UNIT, ".", ends(0, 1))

    assert check(Q(1, 4) - HAIR).inclusion == "inner"
    with pytest.raises(Rejected, match="not shown to violate"):
        check(Q(1, 4))


def test_an_empty_inner_interval_is_inside_any_bounds():
    assert check_witness(f("x"), UNIT, Q(1, 2), line(0.0), 0, UNIT, ".", ends(0, 1)).inclusion == "inner"
    with pytest.raises(Rejected, match="not shown to violate"):
        check_witness(f("x"), UNIT, Q(1, 2) + HAIR, line(0.0), 0, UNIT, ".", ends(0, 1))


@pytest.mark.parametrize("extremes", [ends(0, 1), [UNIT * 2], [((Q(1, 4), Q(0)),)]])
def test_an_extreme_must_be_inside_the_box(extremes):
    with pytest.raises(Rejected, match="extreme is not inside the box"):
        check_witness(f("x"), UNIT, Q(1, 10), line(), 0, ((Q(0), Q(1, 2)),), ".", extremes)


def test_a_witness_needs_f_on_the_whole_box():
    # The ends and the centre of the box all miss the peak that excuses the network.
    with pytest.raises(Rejected, match="not shown to violate"):
        check_witness(f("exp(-(10000*(x-0.3))^2)"), UNIT, Q(1, 10), line(), 0, UNIT, "0..")


def test_rounding_a_box_makes_no_witness():
    # On the doubles next to 1/10 this network is far from its value at 1/10, which is f's.
    steep = line(2.0**70)
    with pytest.raises(Rejected, match="not shown to violate"):
        check_witness(f("2^70/10"), UNIT, Q(1), steep, 0, ((Q(1, 10), Q(1, 10)),), ".")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"box": ((-HAIR, Q(1)),)}, "not inside the domain"),
        ({"box": ((Q(0), 1 + HAIR),)}, "not inside the domain"),
        ({"box": ((HAIR, Q(0)),)}, "not inside the domain"),
        ({"box": UNIT * 2}, "box has another shape"),
        ({"domain": ((Q(1), Q(0)),)}, "not inside the domain"),
        ({"output": -1}, "network has another shape"),
        ({"refinement": "0."}, "ends before"),
        ({"function": f("sqrt(x - 0.5)")}, "not shown to be defined"),
    ],
)
def test_a_malformed_witness_is_rejected(change, reason):
    given = {"function": f("x"), "domain": UNIT, "delta": Q(1), "network": line(bias=9.0), "output": 0}
    given |= {"box": UNIT, "refinement": "."}
    assert check_witness(**given).box == UNIT
    with pytest.raises(Rejected, match=reason):
        check_witness(**given | change)


def test_every_axis_of_a_witness_is_checked():
    function, square, network = parse("x", ("x", "y")), UNIT * 2, replace(line(bias=9.0), inputs=2, outputs=(2,))
    check_witness(function, square, Q(1), network, 0, square, ".")
    with pytest.raises(Rejected, match="not inside the domain"):
        check_witness(function, square, Q(1), network, 0, (*UNIT, (Q(0), Q(2))), ".")
