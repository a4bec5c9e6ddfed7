"""The claim of Propositions 6.7 and B.5, and of the trivial half of Theorem 5.8."""

from typing import Literal, TypeAlias

from ..clauses import BooleanFormula, Clause, NormalForm, solve
from ..errors import require
from ..facts import Bound, Joined, Proof, members
from ..numbers import HALF, ONE, ZERO, Q
from ..predicates import GAP, WITHIN
from .claim import Axis, Claim, Derived

Answer: TypeAlias = Literal["satisfiable", "unsatisfiable", "falsifiable", "tautology", "trivial"]
# With a witness, and without one.
ANSWERS: dict[NormalForm, tuple[Answer, Answer]] = {
    "cnf": ("satisfiable", "unsatisfiable"),
    "dnf": ("falsifiable", "tautology"),
}


def _holds_at(p: object, point: dict[object, int]) -> bool:
    """Whether a proposition is seen to hold for the box that is one point."""
    if type(p) is Joined:
        return (all if p.op == "and" else any)(_holds_at(member, point) for member in members(p, p.op))
    if type(p) is Bound and p.form in point:
        return bool(point[p.form] >= p.number if p.end == "lo" else point[p.form] <= p.number)
    return False


def _literal(p: object, numbers: dict[object, int]) -> int:
    """A literal that makes the bound hold at a point, if it is true at the nearest assignment; or 0 if none does."""
    if type(p) is not Bound or p.form not in numbers:
        return 0
    return numbers[p.form] * (p.number <= HALF) if p.end == "lo" else -numbers[p.form] * (p.number >= HALF)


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
    def formula(self) -> BooleanFormula:
        """As it was given."""
        return BooleanFormula(self.form, self.variables, self.clauses)

    def network(self) -> tuple[tuple[Axis, ...], str]:
        """With one input for each variable of the narrowed formula."""
        return tuple(Axis(f"x{i + 1}", ZERO, ONE) for i in range(self.formula.narrowed().variables)), self.activation

    def conclude(self, proof: Proof, derived: Derived) -> None:
        """It asks for Gap(N, yes, no, δ), with one side true at the witness, or else the other true at every point."""
        require(self.delta > 0 and len(derived.facts) == 1, "δ must be positive, and the network have one output")
        formula, inputs, witness = self.formula, proof.builder.inputs, derived.witness
        answer = "trivial" if self.delta >= HALF else ANSWERS[self.form][witness is None]
        require(self.answer == answer, f"the proof does not show the answer {self.answer!r}")
        if answer == "trivial":
            _, lo, hi = proof.read(derived.facts[0], WITHIN)
            return require(0 <= lo and hi <= 1, "the output is not shown to be in [0, 1]")
        _, above, below, delta = proof.read(derived.facts[0], GAP)
        require(delta == self.delta, "the proof is for another δ")
        somewhere, everywhere = (above, below) if self.form == "cnf" else (below, above)
        if witness is not None:
            is_assignment = len(witness) == len(inputs) and set(witness) <= {"0", "1"}
            require(is_assignment, f"the witness needs a 0 or 1 for each of the {len(inputs)} inputs")
            missed = formula.missed([bit == "1" for bit in witness])
            require(not missed, f"the witness fails at clause {min(missed, default=0)} of the formula")
            point: dict[object, int] = dict(zip(inputs, map(int, witness), strict=True))
            return require(_holds_at(somewhere, point), "the network is not shown to pass the gap at the witness")
        # With no witness, the assignment nearest to any point makes some clause false, or some term true.
        require(solve(formula) is None, f"z3 finds that the formula is {ANSWERS[self.form][0]}")
        numbers: dict[object, int] = {x: i for i, x in enumerate(inputs, 1)}
        cases = {frozenset(_literal(p, numbers) for p in members(case, "and")) for case in members(everywhere, "or")}
        sign = -1 if self.form == "cnf" else 1
        covered = all(frozenset(sign * x for x in clause) in cases for clause in formula.narrowed().clauses)
        return require(covered, "the network is not shown to stay on its side of the gap at every point")
