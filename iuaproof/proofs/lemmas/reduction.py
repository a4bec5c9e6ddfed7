"""The gap of Propositions 6.7 and B.5, and the trivial half of Theorem 5.8.

Every node is a *gate*: it stays within [lo, hi], is at least a if `high` holds, and is at most b if `low` holds. The
numbers are carried along, so a sum over the k clauses needs no induction.
"""

from typing import NamedTuple

from ...kernel.lemma import Condition, Lemma
from ...kernel.numbers import HALF, ONE, ZERO, Q
from ...kernel.predicates import GAP, WITHIN
from ...kernel.terms import Operand, Term, every
from .. import logic
from ..notation import forms, gadget, maximum, minimum, named, numbers, predicate, propositions, total
from .step import THETA, epsilon, step, steps_in, theta
from .summation import ETA, delta, eta

k, a, b, lo, hi, a2, b2, lo2, hi2 = numbers("k a b lo hi a′ b′ lo′ hi′")
X, Y, Z = forms("X Y Z")
high, low, high2, low2 = propositions("high low high′ low′")

MARGIN = Condition("the step is decided outside ±1/2", epsilon <= 1)
CLAUSES = Condition("there is a clause", k >= 1)
LITERALS = Condition("θ suits the literals", theta <= Q(1, 8))

Gate = predicate(
    "Gate", [Z, lo, hi, high, a, low, b], every(Z.within(lo, hi), high.implies(Z.lo >= a), low.implies(Z.hi <= b))
)
_gate = Gate(Z, lo, hi, high, a, low, b)


def _equation(
    name: str, purpose: str, value: Term, gap: tuple[Q, Q], levels: tuple[Operand, ...], requires: list[Condition]
) -> Lemma:
    """A gadget that tells the two sides of `gap` apart. `levels` are its least, low, high and greatest value."""
    out, (least, when_low, when_high, greatest) = named("Z′", value), levels
    shows = Gate(out, least, greatest, high, when_high, low, when_low)
    return Lemma(
        name, purpose, shows, [_gate, b <= gap[0], a >= gap[1]], [THETA, MARGIN, *requires], uses=steps_in(out)
    )


EQ7 = _equation(
    "Eq.7",
    "t1 meets Eq. (7), and stays within its outer bounds where the equation says nothing.",
    logic.t1(step, Z),
    (Q(3, 5), Q(7, 10)),
    (Q(-1, 5), Q(-1, 10), HALF, Q(3, 5)),
    [LITERALS],
)
EQ8 = _equation(
    "Eq.8",
    "t2 meets Eq. (8), and is at most 1/k everywhere.",
    logic.t2(step, Z, k),
    (ZERO, Q(1, 10)),
    (Q(-5, 4), -1, 1 / (2 * k), 1 / k),
    [CLAUSES, Condition("θ suits k clauses", theta * (5 * k + 4) <= 1)],
)
EQ17 = _equation(
    "Eq.17",
    "t4 meets Eq. (17), and stays within its outer bounds where the equation says nothing.",
    logic.t4(step, Z),
    (Q(3, 10), Q(2, 5)),
    (Q(-3, 5), -HALF, Q(1, 10), Q(1, 5)),
    [LITERALS],
)
EQ18 = _equation(
    "Eq.18",
    "t5 meets Eq. (18), and is at least −1/2k everywhere.",
    logic.t5(step, Z, k),
    (ZERO, Q(1, 10)),
    (-1 / (2 * k), -1 / (4 * k), 1, Q(5, 4)),
    [CLAUSES, Condition("θ suits k terms", theta * (5 * k + 2) <= 1)],
)

_output = gadget("output", total(logic.t3(step, Z, eta), eta), Z)
_ROUNDING = [THETA, MARGIN, ETA, Condition("η is below 1/2", eta < HALF)]
UNIT = Lemma(
    "Eq.9(range)",
    "The output is in [0, 1] at every input, even when rounding moves it by η.",
    requires=_ROUNDING,
    uses=steps_in(_output),
    opens="output",
    shows=_output.within(0, 1),
)
EQ9 = Lemma(
    "Eq.9(gap)",
    "t3 meets Eq. (9), even when rounding moves it by η.",
    requires=[*_ROUNDING, Condition("θ and η leave the gap", theta + 2 * eta < HALF - delta)],
    uses=steps_in(_output),
    opens="output",
    shows=(Z.hi <= 0).implies(_output.hi < HALF - delta) & (Z.lo >= HALF).implies(_output.lo > HALF + delta),
)

PLAIN = Lemma(
    "literal(plain)",
    "A literal that is not negated is its input.",
    given=[WITHIN(X, 0, 1)],
    shows=Gate(X, 0, 1, X.lo >= a, a, X.hi <= b, b),
)
NEGATED = Lemma(
    "literal(negated)",
    "A negated literal is one minus its input.",
    given=[WITHIN(X, 0, 1)],
    shows=Gate(named("Z", logic.negation(X)), 0, 1, X.hi <= 1 - a, a, X.lo >= 1 - b, b),
)

_pair, _sum = [_gate, Gate(Y, lo2, hi2, high2, a2, low2, b2)], named("Z′", Z + Y)
_EITHER = Gate(_sum, lo + lo2, hi + hi2, high | high2, minimum(a + lo2, lo + a2), low & low2, b + b2)
_BOTH = Gate(_sum, lo + lo2, hi + hi2, high & high2, a + a2, low | low2, maximum(b + hi2, hi + b2))


def _gap(name: str, purpose: str) -> Lemma:
    shows = GAP(named("N", _output), high, low, delta)
    return Lemma(name, purpose, shows, [_gate, a >= HALF, b <= 0], uses=[UNIT.at(), EQ9.at()])


class Encoding(NamedTuple):
    """The lemmas for one normal form, from the inside out."""

    literal: Lemma
    within: Lemma  # joins the literals of a clause or a term
    clause: Lemma
    between: Lemma  # joins the clauses or terms
    gap: Lemma
    true_from: Q  # a literal is high from this value on, and low up to the next
    false_to: Q


CNF = Encoding(
    EQ7,
    Lemma("6.7(clause)", "A clause's sum is high if one literal is, and low if all are.", _EITHER, _pair),
    EQ8,
    Lemma("6.7(formula)", "The sum over the clauses is high if all are, and low if one is.", _BOTH, _pair),
    _gap(
        "6.7(gap)",
        "The output is above 1/2 + δ at an assignment that satisfies every clause, and below 1/2 − δ wherever the "
        "nearest assignment falsifies one.",
    ),
    ONE,
    HALF,
)
DNF = Encoding(
    EQ17,
    Lemma("B.5(term)", "A term's sum is high if all its literals are, and low if one is.", _BOTH, _pair),
    EQ18,
    Lemma("B.5(formula)", "The sum over the terms is high if one is, and low if all are.", _EITHER, _pair),
    _gap(
        "B.5(gap)",
        "The output is below 1/2 − δ at an assignment that falsifies every term, and above 1/2 + δ wherever the "
        "nearest assignment satisfies one.",
    ),
    HALF,
    ZERO,
)

TRIVIAL = Lemma(
    "5.8(1)",
    "The output is in [0, 1], so for δ ≥ 1/2 the interval [1/2, 1/2] is within δ of both ends of its range.",
    requires=[Condition("δ is at least 1/2", delta >= HALF)],
    uses=[UNIT.at()],
    given=[_gate],
    shows=WITHIN(named("N", _output), 0, 1),
)
