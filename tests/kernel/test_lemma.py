"""What z3 and sympy are asked about a lemma."""

import pytest
from small_proofs import FALSE, rejects

from iuaproof.kernel.check import check_lemma
from iuaproof.kernel.lemma import Condition, Instance, Lemma, closure, establish, t_hi, t_lo
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.predicates import HOLDS, WITHIN, G, X, a, b, c, yes
from iuaproof.kernel.terms import make, term
from iuaproof.proofs.dependencies import lemma_id

POSITIVE = Condition("a is positive", a > 0)
COUNTERMODEL = ("rejected", "z3 found a countermodel", None)


def proves(shows, **fields):
    verdict = check_lemma(Lemma("l", "", shows, **fields))
    assert verdict in (("proved", "", None), COUNTERMODEL)
    return verdict.verdict == "proved"


def double(x):
    return make("gadget", x * 2, x, name="double")


DOUBLES = Lemma("4.8(2)", "", double(X).hi <= 2 * b, [X.hi <= b], opens="double")


def test_an_id_is_the_name_before_its_bracket():
    assert (lemma_id(DOUBLES), lemma_id(Lemma("B.1", "", FALSE))) == ("4.8", "B.1")


@pytest.mark.parametrize("field", [{"given": [a > 0]}, {"requires": [POSITIVE]}, {"assumes": [HOLDS(a > 0)]}])
def test_each_kind_of_hypothesis_counts(field):
    assert proves(a >= 0, **field)
    assert not proves(a >= 1, **field)
    assert not proves(a >= 0)


def test_the_bounds_of_every_form_are_in_order():
    assert proves(a <= b, given=[WITHIN(X, a, b)])
    assert proves(double(X).lo <= double(X).hi)
    assert not proves(X.lo < X.hi)
    assert not proves(double(X).lo < double(X).hi)
    assert not proves(double(X).lo >= double(X).hi)


def test_a_closed_gadget_is_known_only_through_lemmas():
    twice, given = double(double(G)).hi <= 4, [G.hi <= 1]
    steps = [DOUBLES.at({X: G, b: 1}), DOUBLES.at({X: double(G), b: 2})]
    assert proves(twice, given=given, opens="double")
    assert proves(twice, given=given, uses=steps)
    assert not proves(twice, given=given)
    assert not proves(twice, given=given, opens="another")
    assert not proves(twice, given=given, uses=steps[:1])
    assert not proves(twice, uses=steps)


def test_a_false_lemma_sinks_those_that_use_it():
    false = Lemma("false", "", a < a)
    assert not proves(FALSE, uses=[Lemma("relay", "", FALSE, uses=[false.at()]).at()])


@pytest.mark.parametrize("t", [t_lo, t_hi])
def test_a_units_bounds_never_decrease_and_need_not_increase(t):
    assumes = [HOLDS(t(a) >= 1)]
    assert proves(t(b) >= 1, given=[b >= a, t(b) <= 2], assumes=assumes)
    assert not proves(t(b) >= 1, given=[b <= a, t(b) <= 2], assumes=assumes)
    assert not proves(t(b) > 1, given=[b > a, t(b) <= 2], assumes=assumes)


def test_no_other_function_is_taken_to_rise():
    def f(z):
        return make("apply", z, name="f")

    assert not proves(f(b) >= 1, given=[b >= a, f(b) <= 2], assumes=[HOLDS(f(a) >= 1)])


def test_monotonicity_is_stated_only_where_the_function_is_applied():
    lemma = Lemma("l", "", FALSE, [t_lo(a) <= t_lo(b), t_hi(c) <= 1], assumes=[HOLDS(yes)])
    rises = [(x <= y).implies(t_lo(x) <= t_lo(y)) for x, y in ((a, b), (b, a))]
    assert lemma.query == ((yes, *lemma.given, *rises), FALSE)


def test_an_instance_states_its_lemma_at_its_terms():
    assert DOUBLES.at({b: 3}).statement == (X.hi <= 3).implies(double(X).hi <= 2 * term(3))
    assert Lemma("l", "", a <= a).at({a: b}).statement == (b <= b)


@pytest.mark.parametrize("field", [{"requires": [POSITIVE]}, {"assumes": [HOLDS(a > 0)]}])
def test_an_instance_cannot_change_a_parameter_even_of_a_lemma_further_down(field):
    base = Lemma("base", "", a + b > b, **field)
    relay = Lemma("relay", "", a + b > b, uses=[base.at()])
    for lemma in (base, relay):
        assert lemma.at({b: 1}).values == ((b, term(1)),)
        with rejects(f"in lemma {lemma.name}, a is a parameter or of another sort", TypeError):
            lemma.at({a: -1})


def test_an_instance_keeps_sorts():
    with rejects("b is a parameter or of another sort", TypeError):
        DOUBLES.at({b: G})


def test_a_lemma_keeps_its_own_copy_of_each_list():
    given, values = [a > 0], [(b, term(1))]
    lemma, instance = Lemma("l", "", a > 0, given, [], [], []), Instance(DOUBLES, values)
    given.clear()
    values.clear()
    assert (lemma.given, lemma.requires, lemma.assumes, lemma.uses) == ((a > 0,), (), (), ())
    assert instance.values == ((b, term(1)),)


def test_a_closure_lists_each_lemma_once_after_those_that_it_uses():
    left, right = (Lemma(name, "", FALSE, uses=[DOUBLES.at()]) for name in ("left", "right"))
    top = Lemma("top", "", FALSE, uses=[left.at(), right.at()])
    assert closure([top, left]) == [DOUBLES, left, right, top]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (a <= Q(1, 3), a < Q(1, 3)),
        (a >= Q(1, 3), a >= Q(1, 3) + Q(1, 10**60)),
        ((3 * a).equals(1), (3 * a).equals(2)),
        (make("min", a, b) < 0, make("max", a, b) < 0),
        (b / a - 1 < -6, b / a + 1 < -6),
        (make("named", a, name="b") > 0, a),
    ],
)
def test_a_condition_is_decided_exactly(true, false):
    values = {"a": Q(1, 3), "b": Q(-2)}
    Condition("true", true).check(values)
    with rejects("the condition 'false' fails"):
        Condition("false", false).check(values)


def test_a_condition_needs_numbers():
    with rejects("a lemma divides by zero"):
        Condition("c", 1 / a > 0).check({"a": Q(0)})
    with rejects("nothing gives a value to a"):
        POSITIVE.check({})


def test_the_conditions_of_used_lemmas_are_checked_when_there_are_parameters():
    top = Lemma("top", "", a >= 0, uses=[Lemma("base", "", a > 0, requires=[POSITIVE]).at()])
    establish([top], None)
    establish([top], {"a": Q(1)})
    with rejects("the condition 'a is positive' fails"):
        establish([top], {"a": Q(0)})
    with rejects("nothing gives a value to a"):
        establish([top], {})
