"""The rule for `reduce`: the network of a formula is on one side of the gap (Propositions 6.7 and B.5)."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, TypeAlias

from .. import limits, logic, tasks, work
from ..builder import Builder, Form
from ..clauses import Clause, Formula, NormalForm, solve
from ..errors import Rejected, require
from ..lemma import Lemma
from ..lemmas import reduction
from ..numbers import ONE, ZERO, Q
from ..rule import Axis, Claim, Context, Derivation, Step, Theorem
from .slices import Switch

Answer: TypeAlias = Literal["satisfiable", "unsatisfiable", "falsifiable", "tautology", "trivial"]
# With a witness, and without one.
ANSWERS: dict[NormalForm, tuple[Answer, Answer]] = {
    "cnf": ("satisfiable", "unsatisfiable"),
    "dnf": ("falsifiable", "tautology"),
}


@dataclass(frozen=True)
class Answers(Theorem):
    """The answer holds of the claim's formula and of the step's network."""

    answer: Answer


class Reduction(Claim, frozen=True, tag="reduction"):
    """The network N that the proof builds maps [0, 1]^m into [0, 1], and the answer holds.

    | answer        | the formula is        | and                                           |
    | satisfiable   | a satisfiable CNF     | max N > 1/2 + δ                               |
    | unsatisfiable | an unsatisfiable CNF  | max N < 1/2 − δ                               |
    | falsifiable   | a DNF, no tautology   | min N < 1/2 − δ                               |
    | tautology     | a DNF tautology       | min N > 1/2 + δ                               |
    | trivial       | any                   | δ ≥ 1/2, so [1/2, 1/2] δ-range approximates N |
    """

    form: NormalForm
    variables: int
    clauses: tuple[Clause, ...]
    delta: Q
    activation: str
    answer: Answer

    @property
    def formula(self) -> Formula:
        return Formula(self.form, self.variables, self.clauses)

    def network(self) -> tuple[tuple[Axis, ...], str]:
        return tuple(Axis(f"x{i + 1}", ZERO, ONE) for i in range(self.formula.narrowed().variables)), self.activation

    def conclude(self, theorem: Theorem) -> None:
        require(self.delta > 0, "δ must be positive")
        require(theorem == Answers(self.answer), f"the last step does not show the answer {self.answer!r}")


def _claim(context: Context) -> Reduction:
    if not isinstance(context.claim, Reduction):
        raise Rejected("the rule 'gap' needs a claim of the kind 'reduction'")
    return context.claim


class Gap(Step, frozen=True, tag="gap"):
    theorem: Literal["6.7", "B.5", "5.8"]
    switch: Switch
    eta: Q  # how far rounding may move the output
    witness: str | None  # a 0 or 1 for each input of the network; without one, z3 must show that there is none

    def lemmas(self) -> list[Lemma]:
        return {"6.7": reduction.CNF, "B.5": reduction.DNF, "5.8": [reduction.TRIVIAL]}[self.theorem]

    def charge(self, context: Context) -> None:
        solving = limits.SOLVER_SECONDS * work.SECOND if self.witness is None and self.theorem != "5.8" else 0
        work.spend(self.weights(context) * work.WEIGHT + solving, "another decision of the formula")

    def weights(self, context: Context) -> int:
        return sum(2 + len(clause) for clause in _claim(context).clauses)

    def smtlib(self, claim: Reduction) -> str | None:
        """The query about the formula on whose `unsat` the step rests, if there is one."""
        return claim.formula.smtlib() if self.witness is None and self.theorem != "5.8" else None

    def _answer(self, formula: Formula, narrow: Formula) -> Answer:
        if self.theorem == "5.8":
            require(self.witness is None, "the trivial answer takes no witness")
            return "trivial"
        wanted = "cnf" if self.theorem == "6.7" else "dnf"
        require(formula.form == wanted, f"Proposition {self.theorem} is about a {wanted.upper()}")
        if self.witness is None:
            require(solve(formula) is None, f"z3 finds that the formula is {ANSWERS[formula.form][0]}")
            return ANSWERS[formula.form][1]
        is_assignment = len(self.witness) == narrow.variables and set(self.witness) <= {"0", "1"}
        require(is_assignment, f"the witness needs a 0 or 1 for each of the {narrow.variables} inputs")
        for which, where in ((formula, "the formula"), (narrow, "the formula once split")):
            if missed := which.missed([bit == "1" for bit in self.witness]):
                raise Rejected(f"the witness fails at clause {missed[0]} of {where}")
        return ANSWERS[formula.form][0]

    def prove(self, context: Context) -> Derivation:
        claim = _claim(context)
        narrow = claim.formula.narrowed()
        values = self.switch.values(context) | {"δ": claim.delta, "η": self.eta, "k": Q(len(narrow.clauses))}
        return Derivation(Answers(self._answer(claim.formula, narrow)), values)

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        narrow = _claim(context).formula.narrowed()
        step, k = self.switch.unit(net), len(narrow.clauses)
        inner, outer = (logic.t1, logic.t2) if narrow.form == "cnf" else (logic.t4, logic.t5)

        @cache
        def literal(i: int) -> Form:
            value: Form = inner(step, inputs[i - 1] if i > 0 else logic.negation(inputs[-i - 1]))
            return value

        total, gate = Form(ZERO), partial(outer, step, k=Q(k))
        for clause in tasks.tracked(narrow.clauses, k, "building clauses"):
            total = logic.collect(total, logic.clause(gate, list(map(literal, clause))))
        return [net.sum(logic.t3(step, total, self.eta), self.eta, "the output")]


AnyClaim = Reduction
AnyStep = Gap
