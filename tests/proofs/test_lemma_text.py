"""Terms as a reader sees them, and conditions at particular values."""

import pytest

from iuaproof.kernel.lemma import Condition, Lemma
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.terms import term, value_of
from iuaproof.proofs.conditions import conditions_of, holds, margin_of
from iuaproof.proofs.notation import absolute, function, maximum, minimum, named, numbers
from iuaproof.proofs.text import text

x, y, z = numbers("x y z")


@pytest.mark.parametrize(
    ("made", "written", "value"),
    [
        (x - (y - z), "x − (y − z)", 6), (x - y - z, "x − y − z", -8), (1 - x * (y + 1), "1 − x·(y + 1)", -7),
        (2 * x / (y * z), "2·x/(y·z)", Q(4, 21)), (1 / x + Q(1, 2) * y, "1/x + 1/2·y", 2),
        (x * Q(-1, 2), "x·(−1/2)", -1),
        (-(x + y), "−(x + y)", -5), (z * -x, "z·(−x)", -14), (1 + absolute(x - z), "1 + |x − z|", 6),
        (y / Q(1, 2), "y/(1/2)", 6),
        (minimum(x, y) - maximum(x, 5), "min(x, y) − max(x, 5)", -3), (named("n", x + y) * z, "n·z", 35),
    ],
)  # fmt: skip
def test_terms_print_and_evaluate(made, written, value):
    values = {"x": Q(2), "y": Q(3), "z": Q(7)}
    assert text(made) == written
    assert value_of(made, values) == value


def test_propositions_print_with_their_brackets():
    a, b, c = x < 0, y > 0, function("f")(z, 1).equals(0)
    assert text((a & b) | (a & c)) == "(x < 0 ∧ y > 0) ∨ (x < 0 ∧ f(z, 1) = 0)"
    assert text((a | b) & a.implies(b)) == "(x < 0 ∨ y > 0) ∧ (x < 0 ⇒ y > 0)"
    assert text(a.implies(b).implies(a & (b & a))) == "(x < 0 ⇒ y > 0) ⇒ x < 0 ∧ y > 0 ∧ x < 0"
    assert text(named("n", x + y).substitute({x: term(1)})) == "1 + y"
    assert text(named("n", x + y).substitute({z: term(1)})) == "n"
    with pytest.raises(TypeError, match="no truth value"):
        _ = 0 <= x <= 1


def test_connectives_print_with_no_needless_brackets():
    a, b = x < 0, y > 0
    assert text(a.implies(b)) == "x < 0 ⇒ y > 0"
    assert text(a.implies(b.implies(a))) == "x < 0 ⇒ (y > 0 ⇒ x < 0)"
    assert text(a | b | a) == "x < 0 ∨ y > 0 ∨ x < 0"
    assert text((a & b) | a) == "(x < 0 ∧ y > 0) ∨ x < 0"
    assert text(a & b & a) == "x < 0 ∧ y > 0 ∧ x < 0"


@pytest.mark.parametrize(
    ("inequality", "margin", "truth"),
    [(x + y <= z, 0, True), (x + y < z, 0, False), (z >= x + y, 0, True), (z > x + y, 0, False),
     (x < z, Q(1, 5), True), (x >= z, Q(-1, 5), False), (x + y <= z - Q(1, 10**50), -Q(1, 10**50), False)],
)  # fmt: skip
def test_conditions_are_exact(inequality, margin, truth):
    condition, values = Condition("fits", inequality), {"x": Q(1, 10), "y": Q(2, 10), "z": Q(3, 10)}
    assert (margin_of(condition, values), holds(condition, values)) == (margin, truth)


def test_an_instance_keeps_its_premises_and_hands_on_its_conditions():
    bound = Condition("bound", z >= 1)
    first = Lemma("a(1)", "", x * z >= x, [x >= 0], [bound])
    assert text(first.at({x: y + 1}).statement) == "y + 1 ≥ 0 ⇒ (y + 1)·z ≥ y + 1"
    assert conditions_of([Lemma("b", "", y * z >= y, [y > 0], uses=[first.at({x: y})])]) == [bound]
