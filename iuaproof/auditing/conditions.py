"""The side conditions of a step at given values, and z3's countermodel where one fails."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..kernel import limits
from ..kernel.errors import Undecided
from ..kernel.lemma import Condition, Lemma
from ..kernel.numbers import Q, number
from ..kernel.solver import Translation, model_of
from ..kernel.terms import NUMBER, PROPOSITION, Term, term
from ..proofs.conditions import allows, margin_of, sides
from ..proofs.text import text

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
        return Evaluated(condition, *sides(condition, values), margin_of(condition, values))

    @property
    def holds(self) -> bool:
        return allows(self.condition, self.margin)


def broken(conditions: Iterable[Condition], values: Values) -> list[Condition]:
    return [condition for condition in conditions if not allows(condition, margin_of(condition, values))]


@dataclass(frozen=True)
class Countermodel:
    """Values at which a lemma's other hypotheses hold and its conclusion does not."""

    condition: Condition
    lemma: Lemma
    values: dict[str, Q]  # of the lemma's own numbers, and the bounds of its forms
    propositions: dict[str, bool]


def _unknowns(lemma: Lemma, values: Values) -> Iterator[Term]:
    """The numbers in a lemma's statement that are no parameters: its variables, abbreviations and bounds."""

    def found(t: Term) -> Iterator[Term]:
        if t.sort == NUMBER and (t.op in ("lo", "hi", "named") or (t.is_variable and t.name not in values)):
            yield t
        else:
            for arg in t.args:
                yield from found(arg)

    yield from dict.fromkeys(x for t in (*lemma.given, lemma.shows) for x in found(t.unfolded(keep_names=True)))


def countermodel(failing: Condition, lemmas: Sequence[Lemma], values: Values) -> Countermodel | None:
    """To one of the lemmas that require the condition. None if z3 finds none: they may survive without it here."""
    import z3

    pinned = {Term(NUMBER, name=name): term(value) for name, value in values.items()}
    for lemma in lemmas:
        dropped = [condition.inequality.unfolded() for condition in broken(lemma.requires, values)]
        (hypotheses, goal), in_z3 = lemma.query, Translation()
        kept = (in_z3(h.substitute(pinned)) for h in hypotheses if h not in dropped)
        try:
            model = model_of([*kept, z3.Not(in_z3(goal.substitute(pinned)))], in_z3.context, limits.SOLVER_SECONDS)
        except Undecided:
            continue
        if model is not None:
            shown = {}
            for part in _unknowns(lemma, values):
                found = model.eval(in_z3(part.unfolded().substitute(pinned)), model_completion=True)
                rational = found.approx(20) if z3.is_algebraic_value(found) else found
                shown[text(part)] = number(str(rational.as_string()))
            names = {x.name: x for t in (*lemma.given, lemma.shows) for x in t.variables if x.sort == PROPOSITION}
            truths = {name: z3.is_true(model.eval(in_z3(names[name]), model_completion=True)) for name in sorted(names)}
            return Countermodel(failing, lemma, shown, truths)
    return None
