"""Attempts to prove a false claim through the kernel's public names. Each must fail, and for its own reason."""

import pytest
from small_proofs import FALSE, TRUE, activation, box, function, infer, lemma, rejects

from iuaproof.execution.parallel import workers
from iuaproof.kernel.axioms.activation import tails
from iuaproof.kernel.axioms.cells import Cells, Scope
from iuaproof.kernel.axioms.grid import Vertices
from iuaproof.kernel.axioms.ranges import narrowed, whole
from iuaproof.kernel.builder import Builder
from iuaproof.kernel.check import check
from iuaproof.kernel.claims.approximation import Approximation
from iuaproof.kernel.claims.claim import Axis, Derived
from iuaproof.kernel.evidence import Cell, Evidence
from iuaproof.kernel.facts import Inference
from iuaproof.kernel.function import Function, Node
from iuaproof.kernel.lemma import Condition, Instance, Lemma, discharge
from iuaproof.kernel.numbers import ONE, ZERO, Q
from iuaproof.kernel.precision import EXACT
from iuaproof.kernel.predicates import APPROXIMATES, HOLDS, TAILS, WITHIN, D, X, a, b, scale, yes
from iuaproof.kernel.terms import Predicate, Term, make, term

DELTA, UNIT, EMPTY = Q(1, 100), box((0, 1)), box((1, 0))
ABSURD = HOLDS(FALSE)
LESS, POSITIVE = Predicate("Less", (a, b), a < b), Predicate("Positive", (a,), a > 0)


def verdict(attempt):
    """On the claim that the network 0 approximates x, given a way to the absurd fact."""

    def derive(proof):
        (x,) = proof.start(UNIT, activation("relu"))
        shows = APPROXIMATES(make("total", X * 0, 1), X, DELTA)
        return Derived([infer(proof, shows, (WITHIN(X, a, b), x), (ABSURD, attempt(proof, x)))])

    return check(Approximation("x", (Axis("x", ZERO, ONE),), DELTA, "relu"), EXACT, derive)


def from_empty(proof, within):
    return infer(proof, ABSURD, (WITHIN(X, a, b), within), a > b)


def test_the_absurd_fact_would_prove_the_claim():
    """So the attempts below are aimed well. This one forges it, as the kernel's users may not."""
    assert verdict(lambda proof, x: proof._axiom("", HOLDS, *infer(proof, about(FALSE)).args)).verdict == "proved"


def about(proposition):
    return Predicate("About", (yes,), TRUE)(proposition)


def an_input_that_is_not_empty(proof, x):
    return from_empty(proof, x)


def a_second_start_on_an_empty_domain(proof, x):
    return from_empty(proof, proof.start(EMPTY, activation("relu"))[0])


def a_range_on_an_empty_domain(proof, x):
    return from_empty(proof, narrowed(proof, whole(proof, function("x"), EMPTY, ".")))


def cells_on_an_empty_domain(proof, x):
    return from_empty(proof, Scope(Cells(proof, function("x"), EMPTY, line([ONE])), [x]).within())


def integers_that_divide_as_doubles(proof, x):
    known = TAILS(*TAILS.variables), tails(proof, 10**20, 10**20 + 1, ZERO)
    return infer(proof, ABSURD, known, D < scale, D / scale >= scale / scale)


def a_predicate_whose_variables_change(proof, x):
    variables = [a, b]
    less = Predicate("Less", variables, a < b)
    fact = infer(proof, less(0, 1))
    variables.reverse()
    return Inference(proof, Lemma("l", "", ABSURD, [less(0, 1)]), {}, [])(fact)


def an_instance_whose_values_change(proof, x):
    values = []
    instance = Instance(Lemma("p", "", POSITIVE(a), requires=[Condition("c", a > 0)]), values)
    values.append((a, term(0)))
    return Inference(proof, Lemma("l", "", ABSURD, uses=[instance]), {"a": ONE}, [])()


def a_lemma_whose_premises_change(proof, x):
    given = [ABSURD]
    discharge(vacuous := Lemma("l", "", ABSURD, given))
    given.clear()
    return Inference(proof, vacuous, {}, [])()


def a_term_whose_arguments_change(proof, x):
    args = [term(0), term(1)]
    discharge(less := Lemma("l", "", Term("holds", args, "Less", LESS)))
    args.reverse()
    return infer(proof, ABSURD, (LESS(1, 0), Inference(proof, less, {}, [])()))


def line(slopes):
    return Evidence((ONE,), [Cell(slopes, ZERO, DELTA)], ".")


def a_cell_whose_slopes_could_change(proof, x):
    return Cells(proof, function("x"), UNIT, line([ONE]))


def a_variable_that_z3_takes_for_another(proof, x):
    twin = Term("number", name="a", predicate=False)
    return Inference(proof, lemma(ABSURD, a < twin), {}, [], (a, twin))(ZERO, ONE)


def a_function_named_like_a_symbol(name):
    def attempt(proof, x):
        known = Predicate("Known", (a,), make("apply", name=name).equals(a))
        one, two = (Inference(proof, lemma(known(a)), {}, [], [a])(Q(n)) for n in (1, 2))
        return infer(proof, ABSURD, (known(1), one), (known(2), two))

    return attempt


def a_variable_counted_from_the_end(proof, x):
    return whole(proof, Function(("x",), (Node("var", (), (-ONE,)),), (0,)), UNIT, ".")


def a_function_of_fewer_variables(proof, x):
    return whole(proof, function("x"), box((0, 1), (5, 6)), ".")


def a_function_whose_outputs_could_change(proof, x):
    return whole(proof, Function(("x",), function("x + 5").nodes, [1]), UNIT, ".")


def a_function_whose_constants_could_change(proof, x):
    f = Function(("x",), (Node("var", (), (ZERO,)), Node("sum", (0,), [ZERO, ONE])), (1,))
    return Scope(Cells(proof, f, UNIT, line((ONE,))), [x])


def a_slice_and_a_half(proof, x):
    return Vertices(Scope(Cells(proof, function("x"), UNIT, line((ONE,))), [x]), (ONE,), Q(-10), ONE, 1.5)


def a_shared_list_that_a_worker_changes(proof, x):
    shared = list(infer(proof, about(FALSE)).args)

    def work(_):
        fact = infer(proof, HOLDS(TRUE))
        shared[:] = fact.args
        return [fact]

    with workers(jobs=2):
        return proof.apart(work, [0, 1], shared, "")[0]


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (an_input_that_is_not_empty, "the numbers do not meet the premises of lemma small"),
        (a_second_start_on_an_empty_domain, "a proof has one network"),
        (a_range_on_an_empty_domain, "the domain is empty"),
        (cells_on_an_empty_domain, "the domain is empty"),
        (integers_that_divide_as_doubles, "the numbers do not meet the premises of lemma small"),
        (a_predicate_whose_variables_change, "z3 found a countermodel"),
        (an_instance_whose_values_change, "z3 found a countermodel"),
        (a_lemma_whose_premises_change, "lemma l takes its facts, and then exact numbers"),
        (a_cell_whose_slopes_could_change, "cell 0 needs one slope for each variable"),
        (a_function_named_like_a_symbol("v!0"), "z3 found a countermodel"),
        (a_function_named_like_a_symbol("symbol 0"), "z3 found a countermodel"),
        (a_variable_counted_from_the_end, "the function reads a variable that it does not have"),
        (a_function_of_fewer_variables, "the function has another number of variables"),
        (a_shared_list_that_a_worker_changes, "the fact is not one of this proof"),
    ],
)
def test_it_is_rejected(attempt, reason):
    assert verdict(attempt) == ("rejected", reason, None)


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (a_variable_that_z3_takes_for_another, "a takes a tuple of (), not ()"),
        (a_term_whose_arguments_change, "Less takes a tuple of ('number', 'number')"),
        (a_function_whose_outputs_could_change, "unhashable type: 'list'"),
        (a_function_whose_constants_could_change, "unhashable type: 'list'"),
        (a_slice_and_a_half, "'float' object cannot be interpreted as an integer"),
    ],
)
def test_it_is_of_the_wrong_type(attempt, reason):
    with rejects(reason, TypeError):
        verdict(attempt)


def test_no_first_start_on_an_empty_domain():
    def derive(proof):
        return Derived([from_empty(proof, proof.start(EMPTY, activation("relu"))[0])])

    assert (
        check(Approximation("x", (Axis("x", ZERO, ONE),), DELTA, "relu"), EXACT, derive).reason == "the domain is empty"
    )


def test_the_builder_has_no_public_way_to_add_rows_but_whole_units():
    """A stray row would shift every later unit."""
    assert {name for name in vars(Builder) if not name.startswith("_")} == {
        "size",
        "overruns",
        "total",
        "unit",
        "relu",
        "positions",
        "finish",
    }
