"""Accept and reject tests of the rule for `reduce`, and the network that it builds."""

import itertools

import numpy as np
import pytest
import z3
from support import assert_rejected, check_document, document_of, propagate

import iuaproof
from iuaproof.kernel import clauses as kernel

EXAMPLE = [[1, -2, 3], [-1, 2, 4]]
ALL_FOUR = [[1, 2], [1, -2], [-1, 2], [-1, -2]]  # unsatisfiable as a CNF, and a tautology as a DNF
EXACT = {"activation": "relu", "precision": "exact"}  # θ and η may then be anything from 0 up
WIDE = [[1, 2, 3, 4]]


def reduced(*args, **options):
    result = iuaproof.reduce(*args, **{"confirm": False} | options)
    assert result.verdict == "proved", result.reason
    return result


def edited(clauses, claim=(), step=(), switch=(), **options):
    document = document_of(reduced(clauses, **options))
    document["claim"].update(claim)
    document["proof"][0].update(step)
    document["proof"][0]["switch"].update(switch)
    return document


@pytest.mark.parametrize(
    ("clauses", "edit", "reason"),
    [
        (EXAMPLE, {"claim": {"answer": "unsatisfiable"}}, "does not show the answer 'unsatisfiable'"),
        (
            EXAMPLE,
            {"claim": {"answer": "unsatisfiable"}, "step": {"witness": None}},
            "z3 finds that the formula is sat",
        ),
        (EXAMPLE, {"claim": {"answer": "tautology"}, "step": {"witness": None}, "form": "dnf"}, "is falsifiable"),
        (ALL_FOUR, {"claim": {"answer": "satisfiable"}, "step": {"witness": "10"}}, "fails at clause 3 of the formula"),
        (ALL_FOUR, {"claim": {"answer": "tautology"}}, "does not show the answer 'tautology'"),
        (ALL_FOUR, {"claim": {"form": "dnf", "answer": "tautology"}}, "Proposition 6.7 is not about a DNF"),
        (WIDE, {"step": {"witness": "00010"}}, "not shown to pass the gap at the witness"),
        (WIDE, {"step": {"witness": "1111"}}, "a 0 or 1 for each of the 5 inputs"),
        (WIDE, {"step": {"witness": "111111"}}, "a 0 or 1 for each of the 5 inputs"),
        (WIDE, {"step": {"witness": "11112"}}, "a 0 or 1 for each of the 5 inputs"),
        (EXAMPLE, {"claim": {"variables": 3}}, "clause 2 has a literal that is not one of ±1 to ±3"),
        (EXAMPLE, {"claim": {"clauses": [[1, 0]]}}, "clause 1 has a literal"),
        (EXAMPLE, {"claim": {"variables": -1, "clauses": []}}, "from 0 to 10,000 variables"),
        (EXAMPLE, {"claim": {"variables": 10**30}}, "from 0 to 10,000 variables"),
        (WIDE, {"claim": {"variables": 10_000}}, "this one has 10,001"),
        (EXAMPLE, {"claim": {"delta": "0"}}, "δ must be positive"),
        (EXAMPLE, {"claim": {"activation": "sin(x)"}}, "not shown to be squashable"),
        (EXAMPLE, {"step": {"eta": "0"}}, "float32 may move a sum"),
        (EXAMPLE, {"step": {"eta": "-1/1000"}}, "η is not negative"),
        (EXAMPLE, {"switch": {"mu": "1"}}, "μ is steep enough"),
        (EXAMPLE, {"switch": {"epsilon": "1001/1000"}}, "the step is decided outside ±1/2"),
        (EXAMPLE, {"claim": {"delta": "1/2"}, **EXACT}, "θ and η leave the gap"),
        (EXAMPLE, {"step": {"eta": "1/8"}, **EXACT}, "θ and η leave the gap"),
        (EXAMPLE, {"switch": {"theta": "1001/14000"}, **EXACT}, "θ suits k clauses"),
        (EXAMPLE, {"switch": {"theta": "1001/12000"}, "form": "dnf", **EXACT}, "θ suits k terms"),
        ([[1]], {"switch": {"theta": "1/7"}, "form": "dnf", **EXACT}, "θ suits the literals"),
        (EXAMPLE, {"claim": {"delta": "0.4999"}, "delta": "1/2"}, "δ is at least 1/2"),
        (EXAMPLE, {"claim": {"answer": "satisfiable"}, "delta": "1/2"}, "does not show the answer"),
        (EXAMPLE, {"step": {"witness": "0000"}, "delta": "1/2"}, "the trivial answer takes no witness"),
        (EXAMPLE, {"step": {"eta": "1/2"}, "delta": "1/2"}, "η is below 1/2"),
    ],
)
def test_rejected(clauses, edit, reason):
    assert_rejected(edited(clauses, **edit), reason)


@pytest.mark.parametrize(("form", "theta"), [("cnf", "1/14"), ("dnf", "1/12")])
def test_accepted_at_the_boundary(form, theta):
    assert check_document(edited(EXAMPLE, switch={"theta": theta}, step={"eta": "0.08"}, form=form, **EXACT))


def test_a_gap_proves_no_other_kind_of_claim():
    document = edited([[1]])
    domain = [{"name": "x", "lo": "0", "hi": "1"}]
    document["claim"] = {"kind": "approximation", "function": "x", "domain": domain, "delta": "1", "activation": "relu"}
    assert_rejected(document | {"limits": None}, "needs a claim of the kind 'reduction'")


def test_unknown_proves_nothing(monkeypatch):
    document = document_of(reduced(ALL_FOUR))
    kernel.solve.cache_clear()
    monkeypatch.setattr(z3.Solver, "check", lambda *_: z3.unknown)
    for result in (check_document(document), iuaproof.reduce(ALL_FOUR)):
        assert result.verdict == "undecided"
        assert "z3 did not decide the formula" in result.reason


@pytest.mark.parametrize("form", ["cnf", "dnf"])
def test_the_exported_query_is_unsat(form):
    certificate = reduced(ALL_FOUR, form=form).certificate
    solver = z3.Solver()
    solver.from_string(certificate.proof[0].smtlib(certificate.claim))
    assert (len(solver.assertions()), solver.check()) == (4, z3.unsat)


@pytest.mark.parametrize(("clauses", "delta"), [(EXAMPLE, "1/4"), (ALL_FOUR, "1/2")])
def test_a_witness_and_the_trivial_answer_rest_on_no_query(clauses, delta):
    certificate = reduced(clauses, delta).certificate
    assert certificate.proof[0].smtlib(certificate.claim) is None


@pytest.mark.parametrize("form", ["cnf", "dnf"])
@pytest.mark.parametrize("clauses", [EXAMPLE, ALL_FOUR, [[-1], [2, 3]]])
def test_the_network_is_the_formula_at_the_corners_and_keeps_the_gap(clauses, form):
    result = reduced(clauses, "0.45", form=form, **EXACT)
    domain, _ = result.certificate.claim.network()
    m = max(abs(x) for clause in clauses for x in clause)
    assert [(axis.name, axis.lo, axis.hi) for axis in domain] == [(f"x{i}", 0, 1) for i in range(1, m + 1)]
    inner, outer = (any, all) if form == "cnf" else (all, any)
    points = np.array(list(itertools.product((0, 0.35, 0.5, 0.65, 1), repeat=m))).T
    for x, y in zip(points.T, propagate(result.network, "relu", points, points)[0][0], strict=True):
        truth = outer(inner((x[abs(i) - 1] > 0.5) == (i > 0) for i in clause) for clause in clauses)
        # Between the corners, only a witness may take the network across the gap.
        if set(x) <= {0, 1} or truth != (form == "cnf"):
            assert abs(y - truth) < 0.05
    has_witness = clauses is not ALL_FOUR
    assert (
        result.certificate.claim.answer
        == {
            "cnf": "satisfiable" if has_witness else "unsatisfiable",
            "dnf": "falsifiable" if has_witness else "tautology",
        }[form]
    )
