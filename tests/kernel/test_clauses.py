"""Formulas in normal form, against brute force."""

import itertools
import random

import pytest
import z3

from iuaproof.kernel import limits
from iuaproof.kernel.clauses import LITERALS, BooleanFormula, solve
from iuaproof.kernel.errors import Invalid, Undecided


def witnesses(formula):
    """The assignments that make a CNF true, or a DNF false."""
    wanted = formula.form == "cnf"
    inner, outer = (any, all) if wanted else (all, any)
    return [
        bits
        for bits in itertools.product((False, True), repeat=formula.variables)
        if outer(inner(bits[abs(x) - 1] == (x > 0) for x in clause) for clause in formula.clauses) == wanted
    ]


def formulas(form, count):
    rng = random.Random(1)
    for _ in range(count):
        m, widths = rng.randint(1, 3), rng.choices([0, 1, 1, 1, 1, 2, 3, 4, 5], k=rng.randint(0, 4))
        yield BooleanFormula(
            form, m, tuple(tuple(rng.choice((-1, 1)) * rng.randint(1, m) for _ in range(n)) for n in widths)
        )


@pytest.mark.parametrize("form", ["cnf", "dnf"])
def test_splitting_keeps_the_answer(form):
    seen = set()
    for formula in formulas(form, 150):
        narrow, wanted = formula.narrowed(), set(witnesses(formula))
        assert narrow.clauses
        assert all(1 <= len(clause) <= 3 for clause in narrow.clauses)
        assert {bits[: formula.variables] for bits in witnesses(narrow)} == wanted
        seen.add(bool(wanted))
    assert seen == {False, True}


def test_only_what_is_too_wide_or_empty_is_split():
    narrow = BooleanFormula("cnf", 3, ((1,), (1, -2), (1, 2, 3)))
    assert narrow.narrowed() == narrow
    assert BooleanFormula("cnf", 5, ((1, 2, 3, 4, 5),)).narrowed() == BooleanFormula(
        "cnf", 7, ((1, 2, 6), (-6, 3, 7), (-7, 4, 5))
    )
    assert BooleanFormula("dnf", 0, ((),)).narrowed() == BooleanFormula("dnf", 1, ((1,), (-1,)))
    assert BooleanFormula("cnf", 0, ()).narrowed() == BooleanFormula("cnf", 1, ((1,),))


@pytest.mark.parametrize("form", ["cnf", "dnf"])
def test_z3_and_the_check_of_a_witness_agree_with_brute_force(form):
    solve.cache_clear()
    for formula in formulas(form, 25):
        wanted = witnesses(formula)
        assert solve(formula) in (wanted or [None])
        every = itertools.product((False, True), repeat=formula.variables)
        assert [bits for bits in every if not formula.missed(bits)] == wanted


def test_missed_clauses_count_from_one():
    clauses = ((1,), (-1, 2), (-2,))
    assert BooleanFormula("cnf", 2, clauses).missed([False, True]) == [1, 3]
    assert BooleanFormula("dnf", 2, clauses).missed([False, True]) == [2]


def test_the_script_is_standard_smtlib():
    """There `or` takes at least two arguments, though z3 accepts fewer."""
    assert BooleanFormula("cnf", 2, ((1, -2), (2,), ())).smtlib().splitlines()[1:-1] == [
        "(declare-const X1 Bool)",
        "(declare-const X2 Bool)",
        "(assert (or X1 (not X2)))",
        "(assert X2)",
        "(assert false)",
    ]


def test_the_limits_are_reached():
    assert BooleanFormula("cnf", 10_000, ((1,) * (LITERALS - 1),)).variables == 10_000


@pytest.mark.parametrize(
    ("variables", "clauses", "reason"),
    [
        (-1, (), "from 0 to 10,000 variables"),
        (10_001, (), "this one has 10,001"),
        (2, ((1,), (2, -3)), "clause 2 has a literal that is not one of ±1 to ±2"),
        (2, ((1, 0),), "clause 1 has a literal"),
        (1, ((1,) * LITERALS,), "more than 300,000 literals"),
    ],
)
def test_invalid(variables, clauses, reason):
    with pytest.raises(Invalid, match=reason):
        BooleanFormula("cnf", variables, clauses)


def test_z3_has_a_time_limit_and_its_silence_is_undecided(monkeypatch):
    options = {}
    monkeypatch.setattr(z3.Solver, "set", lambda self, **given: options.update(given))
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    solve.cache_clear()
    with pytest.raises(Undecided, match=f"did not decide the formula within {limits.SOLVER_SECONDS} s"):
        solve(BooleanFormula("cnf", 1, ((1,),)))
    assert options == {"timeout": 1000 * limits.SOLVER_SECONDS}  # z3 counts milliseconds
