"""The language of lemmas."""

from types import SimpleNamespace

import pytest
from small_proofs import rejects

from iuaproof.kernel.numbers import Q
from iuaproof.kernel.predicates import WITHIN, G, X, a, b, c, no, yes
from iuaproof.kernel.terms import FORM, NUMBER, PROPOSITION, Predicate, Term, clamp, every, make, term, value_of

LESS = Predicate("Less", (a, b), a < b)
VALUES = {"a": Q(3), "b": Q(-2)}


@pytest.mark.parametrize(
    ("t", "sort"),
    [
        (a + 1, NUMBER),
        (X.lo, NUMBER),
        (make("apply", a, b, name="f"), NUMBER),
        (make("named", a, name="n"), NUMBER),
        (make("named", X, name="n"), FORM),
        (make("gadget", X, a, yes, name="g"), FORM),
        (make("unit", X, a), FORM),
        (make("zero"), FORM),
        (a.equals(b), PROPOSITION),
        (LESS(1, a), PROPOSITION),
    ],
)
def test_sorts(t, sort):
    assert t.sort == sort


@pytest.mark.parametrize(
    "build",
    [
        lambda: X * G,
        lambda: a * X,
        lambda: X <= 1,
        lambda: a & yes,
        lambda: a.lo,
        lambda: make("min", a),
        lambda: make("apply", X, name="f"),
        lambda: make("named", a, b, name="n"),
        lambda: make("gadget", a, name="g"),
        lambda: LESS(a),
        lambda: LESS(X, a),
        lambda: Term("+", [a, b]),
        lambda: Term("true", predicate=LESS),
        lambda: Term("number", name="a", predicate=False),
    ],
)
def test_a_term_of_the_wrong_sorts_cannot_be_made(build):
    with rejects(" takes a tuple of (", TypeError):
        build()


def test_a_look_alike_is_no_predicate():
    with pytest.raises(KeyError, match="holds"):
        Term("holds", (a, b), "Less", SimpleNamespace(**vars(LESS)))


def test_the_error_names_the_predicate_or_else_the_operator():
    with rejects("Less takes a tuple of ('number', 'number'), not ('form', 'number')", TypeError):
        LESS(X, a)
    with rejects("lo takes a tuple of ('form',), not ('number',)", TypeError):
        make("lo", a)


def test_a_chain_of_comparisons_is_an_error_and_not_its_last_link():
    with rejects("a term has no truth value", TypeError):
        _ = a < b < c


def test_notation_for_forms():
    assert [X + G, X + a, a + X, 1 + X] == [make("add", X, G), *[make("shift", X, a)] * 2, make("shift", X, 1)]
    assert [X * a, -X] == [make("scale", X, a), make("scale", X, -1)]
    assert [X - G, X - 2, 2 - X] == [make("add", X, -G), make("shift", X, -2), make("shift", -X, 2)]
    assert X.within(a, b) == make("and", make(">=", make("lo", X), a), make("<=", make("hi", X), b))
    assert [yes | no, yes.implies(no)] == [make("or", yes, no), make("=>", yes, no)]
    assert every(yes, no, yes) == make("and", make("and", yes, no), yes)


@pytest.mark.parametrize(
    ("t", "expected"),
    [
        (a + b, 1),
        (a - b, 5),
        (a * b, -6),
        (a / b, Q(-3, 2)),
        (a / 1, 3),
        (-a, -3),
        (1 + a, 4),
        (1 - a, -2),
        (2 * a, 6),
        (1 / a, Q(1, 3)),
        (make("named", a + Q(1, 2), name="b"), Q(7, 2)),
        *[(clamp(x, 0, 1), y) for x, y in ((a, 1), (b, 0), (1 / a, Q(1, 3)))],
        *zip([a < 3, a <= 3, a > 3, a >= 3, a.equals(3)], [False, True, False, True, True], strict=True),
        *zip([a < 4, a <= 4, a > 4, a >= 4, a.equals(4)], [True, True, False, False, False], strict=True),
    ],
)
def test_exact_values(t, expected):
    assert value_of(t, VALUES) == expected


@pytest.mark.parametrize(
    ("t", "reason"),
    [
        (a / (b + 2), "a lemma divides by zero"),
        (a + c, "nothing gives a value to c"),
        (X.lo, "nothing gives a value to lo"),
        (make("apply", name="a"), "nothing gives a value to a"),
        (make(PROPOSITION, name="a"), "nothing gives a value to a"),
    ],
)
def test_what_has_no_value(t, reason):
    with rejects(reason):
        value_of(t, VALUES)


def test_a_double_is_no_literal():
    with pytest.raises(TypeError):
        term(0.1)


def test_substitution_is_simultaneous_and_drops_a_name_that_no_longer_fits():
    named = make("named", a + 1, name="n")
    assert LESS(a, b - a).substitute({a: b, b: a}) == LESS(b, a - b)
    assert named.substitute({b: c}) == named
    assert named.substitute({a: c}) == c + 1
    assert (X.lo + named).variables == {X, a}


def test_unfolding_reaches_inner_predicates_and_captures_no_variable():
    named = make("named", c + 1, name="n")
    greater = Predicate("Greater", (a, b), LESS(b, a))
    assert greater(b, named).unfolded() == (c + 1 < b)
    assert greater(b, named).unfolded(keep_names=True) == (named < b)
    assert WITHIN(G, b, a).unfolded() == G.within(b, a)


@pytest.mark.parametrize(
    ("variables", "formula"),
    [
        ((a,), a + 1),
        ((a,), a < b),
        ((a,), yes),
        ((a, a), a < 1),
        ((a, term(1)), a < 1),
        ((X,), make("unit", X, 0).lo >= 0),
        ((X,), make("zero").lo >= X.lo),
    ],
)
def test_a_predicate_speaks_only_of_its_own_variables(variables, formula):
    with rejects("P must be a proposition about its own, distinct variables", TypeError):
        Predicate("P", variables, formula)


def test_a_predicate_is_known_by_its_formula_and_not_by_its_name():
    assert Predicate("Less", [a, b], a < b).key == LESS.key
    assert len({LESS.key, Predicate("Less", (a, b), a <= b).key, Predicate("Less", (b, a), a < b).key}) == 3
