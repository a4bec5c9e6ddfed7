"""The side conditions of a step at given values, and z3's countermodel where one fails."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..kernel.errors import Undecided
from ..kernel.lemma import Condition, Lemma, satisfiable, solver_for
from ..kernel.numbers import Q, number
from ..kernel.terms import in_z3, term, z3_context

Values = Mapping[str, Q]


@dataclass(frozen=True)
class Evaluated:
    """One condition at a step's values."""

    condition: Condition
    left: Q
    right: Q
    margin: Q  # negative by as much as it fails

    @staticmethod
    def at(condition: Condition, values: Values) -> "Evaluated":
        return Evaluated(condition, *condition.sides(values), condition.margin(values))

    @property
    def holds(self) -> bool:
        return self.condition.allows(self.margin)


def broken(conditions: Iterable[Condition], values: Values) -> list[Condition]:
    return [condition for condition in conditions if not condition.allows(condition.margin(values))]


@dataclass(frozen=True)
class Countermodel:
    """Values at which a lemma's other hypotheses hold and its conclusion does not."""

    condition: Condition
    lemma: Lemma
    values: dict[str, Q]  # of the lemma's own variables and unit values


def countermodel(failing: Condition, lemmas: Sequence[Lemma], values: Values) -> Countermodel | None:
    """To one of the lemmas that require the condition. None if z3 finds none: they may survive without it here."""
    import z3

    pinned = {name: term(value) for name, value in values.items()}
    for lemma in lemmas:
        dropped = [condition.inequality for condition in broken(lemma.requires, values)]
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
                rational = found.approx(20) if z3.is_algebraic_value(found) else found
                shown[str(part)] = number(str(rational.as_string()))
        return Countermodel(failing, lemma, shown)
    return None
