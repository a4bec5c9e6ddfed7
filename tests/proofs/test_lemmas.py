import dataclasses
import importlib.util

import pytest
import sympy
import z3
from iuaproof.kernel.spans import spans

from iuaproof.kernel import lemma as engine
from iuaproof.kernel import limits
from iuaproof.kernel.errors import Rejected, Undecided
from iuaproof.kernel.lemma import Condition, Lemma, closure, discharge
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.terms import function, in_sympy, maximum, minimum, named, term, variables
from iuaproof.proofs import gadgets
from iuaproof.proofs.conditions import conditions_of
from iuaproof.proofs.lemmas import affine, grid, tree
from iuaproof.proofs.lemmas.library import LIBRARY

x, y, z = variables("x y z")
SLICED = closure([grid.THEOREM, tree.THEOREM, affine.THEOREM])


def holds(lemma):
    try:
        discharge(lemma)
    except Rejected:
        return False
    return True


@pytest.mark.parametrize("lemma", LIBRARY, ids=lambda lemma: lemma.name)
def test_the_library_is_proved(lemma):
    assert holds(lemma)


def test_names_are_distinct_and_the_paper_is_covered():
    assert len({lemma.name for lemma in LIBRARY}) == len(LIBRARY)
    paper = ["2.4", "4.2", "4.3", "4.5", "4.6", "4.7", "4.8", "4.10", "4.11", "B.1", "B.2", "B.3", "B.10"]
    assert {lemma.id for lemma in closure([grid.THEOREM])} == set(paper)


@pytest.mark.parametrize("lemma", SLICED, ids=lambda lemma: lemma.name)
def test_every_condition_and_premise_is_needed(lemma):
    for part in ("requires", "given"):
        hypotheses = list(getattr(lemma, part))
        for i, dropped in enumerate(hypotheses):
            weaker = dataclasses.replace(lemma, **{part: hypotheses[:i] + hypotheses[i + 1 :]})
            assert not holds(weaker), f"{getattr(dropped, 'inequality', dropped)} is not needed"
    assert not lemma.defines or not holds(dataclasses.replace(lemma, defines=[]))


def failing_with(monkeypatch, gadget, broken):
    """The lemmas that fail when the library is made anew with one gadget replaced."""
    monkeypatch.setattr(gadgets, gadget, broken)
    theorems = []
    for name in ("step", "summation", "grid", "tree"):
        spec = importlib.util.find_spec(f"iuaproof.kernel.lemmas.{name}")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        theorems += [value for value in vars(module).values() if isinstance(value, Lemma)]
    known = {(lemma.name, lemma.goal, *lemma.hypotheses) for lemma in SLICED}
    changed = [lemma for lemma in closure(theorems) if (lemma.name, lemma.goal, *lemma.hypotheses) not in known]
    return {lemma.name for lemma in changed if not holds(lemma)}


def textbook_multiplexer(step, a, a_weight, b, b_weight, in_a):
    from_a, from_b = step(gadgets.conjoin(a, a_weight, in_a)), step(gadgets.conjoin(b, b_weight, 1 - in_a))
    return gadgets.lift(step(from_a + from_b - Q(1, 2)))


def hazardous_multiplexer(step, a, a_weight, b, b_weight, in_a):
    return gadgets.disjoin(gadgets.conjoin(a, a_weight, in_a), a_weight, step(gadgets.conjoin(b, b_weight, 1 - in_a)))


@pytest.mark.parametrize(
    ("gadget", "broken", "lemma"),
    [
        ("squash", lambda t, z, height: t(height - (-t(-z))), "2.4"),
        ("dilate", lambda t, z, mu: t(z * (mu / 2)), "4.3"),
        ("edges", lambda step, x, a, b, eps: (step(x - a), step(x - eps / 2 - b)), "4.5"),
        ("edges", lambda step, x, a, b, eps: (step(x + eps - a), step(x - eps / 2 - b)), "4.6"),
        ("edges", lambda step, x, a, b, eps: (step(x + eps / 2 - a), step(x - eps - b)), "4.7"),
        ("indicator", lambda step, x, a, b, eps: gadgets.edges(step, x, a, b, eps)[0], "4.8(2)"),
        ("vote", lambda total, indicator, theta: total + (indicator - (1 - theta)), "4.10(1)"),
        ("box", lambda step, votes, eps: step(votes), "4.11(2)"),
        ("union", lambda step, boxes, half: step(boxes), "B.2(3)"),
        ("stack", lambda total, slice_, tau: total + slice_, "B.10(step)"),
        ("lift", lambda signal: signal, "split(lift)"),
        ("conjoin", lambda drive, weight, signal: drive - (1 - signal), "split(and)"),
        ("disjoin", lambda drive, weight, signal: drive + signal, "split(or)"),
        ("split", textbook_multiplexer, "split(both)"),
        ("split", hazardous_multiplexer, "split(both)"),
        ("plane", lambda step, x, at, gain: step(x - at), "split(plane)"),
        ("rung", lambda total, ramp, x, lo, hi: total + ramp(x - lo), "clamp(rung)"),
        ("incline", lambda total, clamp, x, slope: total + x * slope, "leaf(rising)"),
        ("leaf", lambda model, threshold, rho: model - threshold, "leaf(half-space)"),
    ],
)
def test_a_broken_gadget_breaks_its_lemma(monkeypatch, gadget, broken, lemma):
    assert lemma in failing_with(monkeypatch, gadget, broken)


def test_a_false_lemma_and_a_vacuous_one_are_rejected():
    with pytest.raises(Rejected, match="countermodel"):
        discharge(Lemma("t", "", x > 0, [x >= 0]))
    with pytest.raises(Rejected, match="contradict"):
        discharge(Lemma("t", "", x > 5, [x > 0, x < 0]))


@pytest.mark.parametrize("answers", [[z3.unknown], [z3.sat, z3.unknown]])
def test_unknown_is_undecided(monkeypatch, answers):
    remaining = iter(answers)
    monkeypatch.setattr(z3.Solver, "check", lambda self: next(remaining))
    with pytest.raises(Undecided, match="unknown"):
        discharge(Lemma("t", "", x >= 0, [x > 0]))


def test_ctrl_c_in_the_solver_is_an_interrupt(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda self: "interrupted from keyboard")
    with pytest.raises(KeyboardInterrupt):
        engine.satisfiable(engine.satisfiable(engine.solver_for([], z3.Context())))


def test_a_factor_must_be_shown_non_negative():
    (a,) = spans("a")
    trivial = (a * x).lo <= (a * x).lo
    assert holds(Lemma("t", "", trivial, [x >= 0]))
    assert not holds(Lemma("t", "", trivial, [y >= 0]))
    assert not holds(Lemma("t", "", y >= 0, [y >= 0, trivial]))


def test_an_instance_keeps_its_premises_and_its_parameters():
    bound = Condition("bound", z >= 1)
    first = Lemma("a(1)", "", x * z >= x, [x >= 0], [bound])
    assert str(first.at(x=y + 1).statement) == "y + 1 ≥ 0 ⇒ (y + 1)·z ≥ y + 1"
    assert not holds(Lemma("b", "", y * z >= y, uses=[first.at(x=y)]))
    second = Lemma("b", "", y * z >= y, [y > 0], uses=[first.at(x=y)])
    assert holds(second)
    assert (closure([second, first]), conditions_of([second]), first.id) == ([first, second], [bound], "a")
    with pytest.raises(ValueError, match="fixes the parameters"):
        second.at(z=0)


def test_conditions_are_exact_and_need_every_value():
    condition = Condition("fits", x + y <= z)
    values = {"x": Q(1, 10), "y": Q(2, 10), "z": Q(3, 10)}
    condition.check(values)
    assert not condition.holds(values | {"z": Q(3, 10) - Q(1, 10**50)})
    assert not condition.holds({"x": Q(0), "y": Q(0)})
    with pytest.raises(Rejected, match=r"'fits', x \+ y ≤ z, fails: 0.3 against 0.25 here"):
        condition.check(values | {"z": Q(1, 4)}, " here")


@pytest.mark.parametrize(
    ("made", "text", "value"),
    [
        (x - (y - z), "x − (y − z)", 6), (x - y - z, "x − y − z", -8), (1 - x * (y + 1), "1 − x·(y + 1)", -7),
        (2 * x / (y * z), "2·x/(y·z)", Q(4, 21)), (1 / x + Q(1, 2) * y, "1/x + 1/2·y", 2),
        (x * Q(-1, 2), "x·(−1/2)", -1),
        (-(x + y), "−(x + y)", -5), (z * -x, "z·(−x)", -14), (1 + abs(x - z), "1 + |x − z|", 6),
        (y / Q(1, 2), "y/(1/2)", 6),
        (minimum(x, y) - maximum(x, 5), "min(x, y) − max(x, 5)", -3), (named("n", x + y) * z, "n·z", 35),
    ],
)  # fmt: skip
def test_terms_print_and_evaluate(made, text, value):
    values = {"x": Q(2), "y": Q(3), "z": Q(7)}
    assert str(made) == text
    assert str(in_sympy(made, values)) == str(value)
    assert holds(Lemma("t", "", made.equals(value), [v.equals(values[v.name]) for v in (x, y, z)]))


def test_propositions_print_with_their_brackets():
    a, b, c = x < 0, y > 0, function("f")(z, 1).equals(0)
    assert str((a & b) | (a & c)) == "(x < 0 ∧ y > 0) ∨ (x < 0 ∧ f(z, 1) = 0)"
    assert str((a | b) & a.implies(b)) == "(x < 0 ∨ y > 0) ∧ (x < 0 ⇒ y > 0)"
    assert str(a.implies(b).implies(a & (b & a))) == "(x < 0 ⇒ y > 0) ⇒ x < 0 ∧ y > 0 ∧ x < 0"
    assert str(named("n", x + y).substitute({"x": term(1)})) == "1 + y"
    assert str(named("n", x + y).substitute({"z": term(1)})) == "n"
    with pytest.raises(TypeError, match="no truth value"):
        _ = 0 <= x <= 1


def test_connectives_print_with_no_needless_brackets():
    a, b = x < 0, y > 0
    assert str(a.implies(b)) == "x < 0 ⇒ y > 0"
    assert str(a.implies(b.implies(a))) == "x < 0 ⇒ (y > 0 ⇒ x < 0)"
    assert str(a | b | a) == "x < 0 ∨ y > 0 ∨ x < 0"
    assert str((a & b) | a) == "(x < 0 ∧ y > 0) ∨ x < 0"
    assert str(a & b & a) == "x < 0 ∧ y > 0 ∧ x < 0"


def test_a_variable_with_no_value_is_real():
    assert in_sympy(x * x >= 0, {}) is sympy.true


def test_a_solver_gives_up_at_its_time_limit(monkeypatch):
    options = {}
    monkeypatch.setattr(z3.Solver, "set", lambda self, **given: options.update(given))
    engine.satisfiable(engine.solver_for([], z3.Context()))
    assert options == {"timeout": 1000 * limits.SOLVER_SECONDS}  # z3 counts milliseconds
