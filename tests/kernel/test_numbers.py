import math
import sys

import pytest

from iuaproof.kernel.errors import Invalid
from iuaproof.kernel.evidence import Cut
from iuaproof.kernel.numbers import Q, above, below, exact, nearest, number, show_box, widened


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", Q(1, 10)), ("-3/6", Q(-1, 2)), ("1/03", Q(1, 3)), ("1e3", Q(1000)), ("-.5E-1", Q(-1, 20)), ("5.", Q(5)),
        ("1e400", Q(10) ** 400), ("1e-400", Q(10) ** -400), ("9" * 1000, Q(10) ** 1000 - 1),
    ],
)  # fmt: skip
def test_numbers_are_exact(text, value):
    assert number(text) == value


@pytest.mark.parametrize("text", ["", ".", "-", "1/0", "nan", "inf", "1/-2", " 1", "1_0", "0x10", "٣", "1\n", "e5"])
def test_other_text_is_not_a_number(text):
    with pytest.raises(Invalid, match="is not a number"):
        number(text)


@pytest.mark.parametrize(("text", "reason"), [("1e401", "exponent"), ("1e-401", "exponent"), ("1" * 1001, "digits")])
def test_limits(text, reason):
    with pytest.raises(Invalid, match=reason):
        number(text)


@pytest.mark.parametrize("q", [Q(1, 10), Q(-1, 10), Q(1, 3), Q(2, 3), Q(1, 10**400), Q(-1, 10**400)])
def test_directed_rounding_gives_adjacent_doubles(q):
    assert exact(below(q)) < q < exact(above(q))
    assert math.nextafter(below(q), math.inf) == above(q)


def test_doubles_round_to_themselves_and_overflow_is_directed():
    assert below(Q(3, 4)) == above(Q(3, 4)) == 0.75
    assert math.copysign(1, above(Q(0))) == 1
    huge, largest = Q(10) ** 400, sys.float_info.max
    assert (below(huge), nearest(huge), above(huge)) == (largest, math.inf, math.inf)
    assert (below(-huge), nearest(-huge), above(-huge)) == (-math.inf, -math.inf, -largest)


def test_boxes():
    box = ((Q(0), Q(4)), (Q(1), Q(3)), (Q(5), Q(6)))
    assert Cut(1, Q(2)).divide(box) == ((box[0], (1, 2), box[2]), (box[0], (2, 3), box[2]))
    within = ((Q(0), Q(9)), (Q(-9), Q(4)), (Q(0), Q(9)))
    assert widened(box, (Q(1), Q(2), Q(0)), within) == ((0, 5), (-1, 4), (5, 6))
    assert show_box(("a", "b"), ((Q(1, 3), Q(1)), (Q(2), Q(3)))) == "a=0.333333:1, b=2:3"


def test_no_axis_is_dropped_silently():
    box = ((Q(0), Q(1)),) * 2
    with pytest.raises(ValueError, match="zip"):
        widened(box, (Q(1),), box)
    with pytest.raises(ValueError, match="zip"):
        show_box(("x",), box)
