"""Step 3 of a check: what a lemma is, and how z3 and sympy discharge it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from . import limits, tasks
from .errors import Rejected, Undecided, require
from .numbers import Q, show
from .terms import Operand, Term, every, in_sympy, in_z3, term, z3_context


@dataclass(frozen=True)
class Condition:
    """An inequality between a certificate's parameters."""

    name: str
    inequality: Term

    def holds(self, values: Mapping[str, Q]) -> bool:
        import sympy

        return in_sympy(self.inequality, values) is sympy.true

    def sides(self, values: Mapping[str, Q]) -> tuple[Q, Q]:
        left, right = self.inequality.args
        return left.value(values), right.value(values)

    def margin(self, values: Mapping[str, Q]) -> Q:
        """How far the sides may close in before the condition fails; negative if they have crossed."""
        left, right = self.sides(values)
        return right - left if self.inequality.op in ("<", "<=") else left - right

    def allows(self, margin: Q) -> bool:
        return margin > 0 if self.inequality.op in ("<", ">") else margin >= 0

    def check(self, values: Mapping[str, Q], note: str = "") -> None:
        if not self.holds(values):
            left, right = map(show, self.sides(values))
            raise Rejected(f"the condition {self.name!r}, {self.inequality}, fails: {left} against {right}{note}")


@dataclass(frozen=True)
class Fact:
    """An instance of an earlier lemma."""

    lemma: "Lemma"
    statement: Term


@dataclass(frozen=True, eq=False)
class Lemma:
    """For all real values: `requires`, `defines`, `uses` and `given` together imply `shows`."""

    name: str  # such as "4.8(2)"; what precedes the bracket is its id
    purpose: str
    shows: Term
    given: Sequence[Term] = ()  # premises, which whoever applies the lemma supplies
    requires: Sequence[Condition] = ()  # checked at the certificate's parameters
    uses: Sequence[Fact] = ()
    defines: Sequence[Term] = ()  # true by the meaning of the symbols, or by the check of the activation
    follows: Sequence["Lemma"] = ()  # lemmas that supply `given`, by induction or by chaining

    @property
    def id(self) -> str:
        return self.name.partition("(")[0]

    @property
    def parents(self) -> list["Lemma"]:
        return list(dict.fromkeys([*(fact.lemma for fact in self.uses), *self.follows]))

    @property
    def hypotheses(self) -> list[Term]:
        conditions = [condition.inequality for condition in self.requires]
        return [*conditions, *self.defines, *(fact.statement for fact in self.uses), *self.given]

    @property
    def goal(self) -> Term:
        """`shows`, and the sign of each factor that interval propagation took to be non-negative."""
        parts = (part for claim in (self.shows, *self.given) for part in claim.parts())
        factors = dict.fromkeys(part.args[0] for part in parts if part.op == "scale")
        return every(self.shows, *(factor >= 0 for factor in factors))

    def at(self, **values: Operand) -> Fact:
        """The lemma with terms for some variables. Parameters are checked once, so they cannot be replaced."""
        for condition in conditions_of([self]):
            if condition.inequality.variables & values.keys():
                raise ValueError(f"lemma {self.name} fixes the parameters of {condition.inequality}")
        statement = every(*self.given).implies(self.shows) if self.given else self.shows
        return Fact(self, statement.substitute({name: term(value) for name, value in values.items()}))


def closure(lemmas: Iterable[Lemma]) -> list[Lemma]:
    """The lemmas and all that they rest on, each after its parents."""
    ordered: dict[Lemma, None] = {}

    def visit(lemma: Lemma) -> None:
        if lemma not in ordered:
            for parent in lemma.parents:
                visit(parent)
            ordered[lemma] = None

    for lemma in lemmas:
        visit(lemma)
    return list(ordered)


def conditions_of(lemmas: Iterable[Lemma]) -> list[Condition]:
    return list(dict.fromkeys(condition for lemma in closure(lemmas) for condition in lemma.requires))


def solver_for(assertions: Iterable[Any], context: Any) -> Any:
    import z3

    solver = z3.Solver(ctx=context)
    solver.add(*assertions)
    return solver


def satisfiable(solver: Any, seconds: float | None = None) -> bool:
    """z3's answer, or `Undecided`."""
    import z3

    time_left = tasks.time_left.get()
    # Just past the caller's limit, if that comes first.
    solver.set(timeout=int(1000 * min(seconds or limits.SOLVER_SECONDS, time_left() + 0.05)))
    answer = solver.check()
    if answer not in (z3.sat, z3.unsat):
        time_left()  # the caller's limit is no answer of z3's
        if "keyboard" in solver.reason_unknown():  # z3 takes Ctrl-C for itself
            raise KeyboardInterrupt
        raise Undecided("z3 answered unknown")
    return bool(answer == z3.sat)


@cache
def discharge(lemma: Lemma) -> None:
    """Prove the lemma for symbolic parameters. Only `unsat` proves, and not from contradictory hypotheses."""
    import z3

    context = z3_context()
    *hypotheses, goal = (in_z3(claim, context) for claim in (*lemma.hypotheses, lemma.goal))
    for query, wanted, fault in (
        (hypotheses, True, "its hypotheses contradict each other"),
        ([*hypotheses, z3.Not(goal)], False, "z3 found a countermodel"),
    ):
        require(satisfiable(solver_for(query, context)) == wanted, fault)
