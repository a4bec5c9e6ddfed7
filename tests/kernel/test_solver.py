"""Questions to z3."""

import pytest
import z3
from small_proofs import FALSE, TRUE, rejects

from iuaproof.kernel import tasks
from iuaproof.kernel.errors import Undecided
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.predicates import X, a, b, no, yes
from iuaproof.kernel.solver import Translation, model_of, new_context
from iuaproof.kernel.terms import FORM, PROPOSITION, make, term


def valid(t):
    in_z3 = Translation()
    return model_of([z3.Not(in_z3(t))], in_z3.context, 5) is None


def f(*args, name="f"):
    return make("apply", *args, name=name)


@pytest.mark.parametrize(
    "t",
    [
        TRUE,
        FALSE.implies(yes),
        (yes & no).implies(no),
        yes.implies(yes | no),
        (term(Q(1, 3)) * 3).equals(1),
        (a < b).implies(make("min", a, b).equals(a) & make("max", a, b).equals(b)),
        (a >= b).implies(make("min", a, b).equals(b) & make("max", a, b).equals(a)),
        a.equals(b).implies(f(a, 1).equals(f(b, 1))),
        X.lo <= X.lo,
    ],
)
def test_what_is_valid(t):
    assert valid(t)


@pytest.mark.parametrize(
    "t",
    [
        FALSE,
        (yes | no).implies(no),
        (a / a).equals(1),
        X.lo.equals(X.hi),
        f(a).equals(f(b)),
        f(a).equals(f(a, name="g")),
        f(name="a").equals(a),
        f(name="symbol 0").equals(a),
        make(FORM, name="a").lo.equals(a),
        make(PROPOSITION, name="a").implies(a > 0),
    ],
)
def test_what_is_not(t):
    assert not valid(t)


def test_a_model_satisfies_the_assertions():
    in_z3 = Translation()
    assert model_of([in_z3((a * 3).equals(1))], in_z3.context, 5).eval(in_z3(a)).as_string() == "1/3"


def test_each_question_has_a_context_that_any_thread_may_free(monkeypatch):
    enabled = []
    monkeypatch.setattr(z3, "Z3_enable_concurrent_dec_ref", enabled.append)
    contexts = [new_context(), new_context()]
    assert enabled == [context.ref() for context in contexts]
    assert len({id(context) for context in [*contexts, z3.main_ctx()]}) == 3


class Unsure:
    def __init__(self, reason="timeout"):
        self.reason_unknown, self.check, self.options = lambda: reason, lambda: z3.unknown, {}
        self.add, self.set = lambda *assertions: None, self.options.update


def with_time_left(time_left, solver):
    token = tasks.time_left.set(time_left)
    try:
        model_of([], None, 2, solver)
    finally:
        tasks.time_left.reset(token)


@pytest.mark.parametrize(("left", "timeout"), [(60, 2000), (1, 1050)])
def test_no_answer_is_undecided(left, timeout):
    solver = Unsure()
    with rejects("z3 did not decide the formula within 2 s", Undecided):
        with_time_left(lambda: left, solver)
    assert solver.options == {"timeout": timeout}


def test_an_interruption_or_the_callers_limit_is_no_answer():
    with pytest.raises(KeyboardInterrupt):
        model_of([], None, 2, Unsure("interrupted from keyboard"))
    with pytest.raises(StopIteration):
        with_time_left(iter([1]).__next__, Unsure())
