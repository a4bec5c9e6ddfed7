"""The side conditions of a step at given values, and z3's countermodel where one fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..kernel.errors import Undecided
from ..kernel.lemma import Condition, Lemma, closure, conditions_of, satisfiable, solver_for
from ..kernel.numbers import Q, number
from ..kernel.terms import Term, fold, in_z3, term, z3_context

Values = Mapping[str, Q]


def value_of(expression: Term, values: Values) -> Q:
    """Exact, and many times faster than sympy; an interval's end takes dozens of evaluations."""
    found: Q = fold(
        expression, lambda t: values[t.name] if t.op == "var" else Q(t.name), {"min": min, "max": max, "abs": abs}
    )
    return found


def margin(condition: Condition, values: Values) -> Q:
    """How far the sides may close in before the condition fails; negative if they have crossed."""
    left, right = (value_of(side, values) for side in condition.inequality.args)
    op = condition.inequality.op
    return -abs(left - right) if op == "=" else right - left if op[0] == "<" else left - right


def suffices(condition: Condition, room: Q) -> bool:
    return room > 0 if condition.inequality.op in ("<", ">") else room >= 0


@dataclass(frozen=True)
class Standing:
    """One condition at the audited values."""

    condition: Condition
    left: Q
    right: Q
    margin: Q
    holds: bool
    lemmas: tuple[Lemma, ...]  # those that require it


def standings(lemmas: Sequence[Lemma], values: Values) -> list[Standing]:
    found = []
    for condition in conditions_of(lemmas):
        left, right = (value_of(side, values) for side in condition.inequality.args)
        needing = tuple(lemma for lemma in closure(lemmas) if condition in lemma.requires)
        room = margin(condition, values)
        found.append(Standing(condition, left, right, room, suffices(condition, room), needing))
    return found


@dataclass(frozen=True)
class Countermodel:
    """Values at which a lemma's other hypotheses hold and its conclusion does not."""

    condition: Condition
    lemma: Lemma
    values: dict[str, Q]  # of the lemma's own variables and unit values


def countermodel(failing: Standing, values: Values) -> Countermodel | None:
    """None if z3 finds none: the lemmas may survive at these values although the condition is not met."""
    import z3

    for lemma in failing.lemmas:
        dropped = [c.inequality for c in lemma.requires if not suffices(c, margin(c, values))]
        pinned = {name: term(value) for name, value in values.items()}
        context = z3_context()
        kept = (in_z3(h.substitute(pinned), context) for h in lemma.hypotheses if h not in dropped)
        solver = solver_for([*kept, z3.Not(in_z3(lemma.goal.substitute(pinned), context))], context)
        try:
            if not satisfiable(solver):
                continue
        except Undecided:
            continue
        parts = (part for claim in (*lemma.given, lemma.shows) for part in claim.parts())
        shown = {}
        for part in dict.fromkeys(parts):
            if part.op in ("apply", "named") or (part.op == "var" and part.name not in values):
                found = solver.model().eval(in_z3(part.substitute(pinned), context), model_completion=True)
                shown[str(part)] = number(
                    str((found.approx(20) if z3.is_algebraic_value(found) else found).as_string())
                )
        return Countermodel(failing.condition, lemma, shown)
    return None
