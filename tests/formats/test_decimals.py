import pytest
from hypothesis import given
from hypothesis import strategies as st

from iuaproof.formats.decimals import approximately, numeral, to_digits
from iuaproof.kernel.numbers import Q, number

RATIONALS = st.builds(lambda p, q, k: Q(p, q) * Q(10) ** k, st.integers(), st.integers(1, 1000), st.integers(-450, 450))


@given(RATIONALS)
def test_a_numeral_reads_back_exactly(q):
    assert number(numeral(q)) == q


@given(RATIONALS, st.integers(1, 20))
def test_rounding_goes_the_way_that_is_asked(q, digits):
    down, near, up = (to_digits(q, digits, way) for way in ("down", "nearest", "up"))
    assert down <= q <= up and up - down <= abs(q) * Q(10) ** (1 - digits)
    assert abs(near - q) == min(q - down, up - q)


@pytest.mark.parametrize(
    ("q", "exactly", "roughly"),
    [
        (Q(0), "0", "0"),
        (Q(-3, 10), "-0.3", "-0.3"),
        (Q(1200), "1200", "1200"),
        (Q(2, 3), "2/3", "0.666667"),
        (Q(1, 10**5), "1e-05", "1e-05"),
        (Q(10) ** 400, "1e+400", "1e+400"),
    ],
)
def test_how_numbers_are_written(q, exactly, roughly):
    assert (numeral(q), approximately(q)) == (exactly, roughly)
