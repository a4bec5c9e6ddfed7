"""The gap of Propositions 6.7 and B.5, and the trivial half of Theorem 5.8.

These lemmas are about the network's value at a point x of [0, 1]^m. t1(n, z) is the value of unit n as the gadget
t1 at z, and so on. A literal has the value l at x, and the truth value L at the nearest assignment. The sum over
the k clauses is an induction: after j of them the sum is S, P is j/k, and F counts those that decide the formula
(false clauses, or true terms).
"""

from collections.abc import Callable
from functools import partial, reduce
from operator import or_

from .. import logic
from ..gadgets import Unit
from ..lemma import Condition, Fact, Lemma
from ..numbers import HALF, Q
from ..terms import Operand, Term, every, function, variables
from . import boolean
from .step import STEP, THETA, epsilon, n, s, theta, x, z
from .summation import delta, eta, high, low

k, c, f, e, w, y, S, P, F, X, A, R = variables("k c f e w y S P F X A R")
t1, t2, t3, t4, t5 = map(function, ("t1", "t2", "t3", "t4", "t5"))

MARGIN = Condition("the step is decided outside ±1/2", epsilon <= 1)
CLAUSES = Condition("there is a clause", k >= 1)
LITERALS = Condition("θ suits the literals", theta <= Q(1, 8))
ROUNDING = [Condition("η is not negative", eta >= 0), Condition("η is below 1/2", eta < HALF)]


def _between(value: Term, lo: Operand, hi: Operand) -> Term:
    return (value >= lo) & (value <= hi)


def _is_bit(value: Term) -> Term:
    return value.equals(0) | value.equals(1)


def _gadget(
    name: str, purpose: str, value: Term, gadget: Callable[[Unit], Term], requires: list[Condition], *shows: Term
) -> Lemma:
    facts: list[Fact] = []

    def step(argument: Term) -> Term:
        facts.append(STEP.at(z=argument))
        return s(n, argument)

    defines = [value.equals(gadget(step))]
    return Lemma(name, purpose, every(*shows), requires=[THETA, MARGIN, *requires], uses=facts, defines=defines)


EQ7 = _gadget(
    "Eq.7",
    "t1 meets Eq. (7), and stays within its outer bounds where the equation says nothing.",
    t1(n, z),
    lambda step: logic.t1(step, z),
    [LITERALS],
    _between(t1(n, z), Q(-1, 5), Q(3, 5)),
    (z <= Q(3, 5)).implies(t1(n, z) <= Q(-1, 10)),
    (z >= Q(7, 10)).implies(t1(n, z) >= HALF),
)
EQ8 = _gadget(
    "Eq.8",
    "t2 meets Eq. (8), and is at most 1/k everywhere.",
    t2(n, z),
    lambda step: logic.t2(step, z, k),
    [CLAUSES, Condition("θ suits k clauses", theta * (5 * k + 4) <= 1)],
    t2(n, z) <= 1 / k,
    (z <= 0).implies(t2(n, z) <= -1),
    (z >= Q(1, 10)).implies(t2(n, z) >= 1 / (2 * k)),
)
EQ17 = _gadget(
    "Eq.17",
    "t4 meets Eq. (17), and stays within its outer bounds where the equation says nothing.",
    t4(n, z),
    lambda step: logic.t4(step, z),
    [LITERALS],
    _between(t4(n, z), Q(-3, 5), Q(1, 5)),
    (z <= Q(3, 10)).implies(t4(n, z) <= -HALF),
    (z >= Q(2, 5)).implies(t4(n, z) >= Q(1, 10)),
)
EQ18 = _gadget(
    "Eq.18",
    "t5 meets Eq. (18), and is at least −1/2k everywhere.",
    t5(n, z),
    lambda step: logic.t5(step, z, k),
    [CLAUSES, Condition("θ suits k terms", theta * (5 * k + 2) <= 1)],
    t5(n, z) >= -1 / (2 * k),
    (z <= 0).implies(t5(n, z) <= -1 / (4 * k)),
    (z >= Q(1, 10)).implies(t5(n, z) >= 1),
)

_output = t3(n, z) + e
_rounded = abs(e) <= eta
UNIT = _gadget(
    "Eq.9(range)",
    "The output is in [0, 1] at every input, even when rounding moves it by η.",
    t3(n, z),
    lambda step: logic.t3(step, z, eta),
    ROUNDING,
    _rounded.implies(_between(_output, 0, 1)),
)
EQ9 = _gadget(
    "Eq.9(gap)",
    "t3 meets Eq. (9), even when rounding moves it by η.",
    t3(n, z),
    lambda step: logic.t3(step, z, eta),
    [*ROUNDING, Condition("θ and η leave the gap", theta + 2 * eta < HALF - delta)],
    (_rounded & (z <= 0)).implies(_output < HALF - delta),
    (_rounded & (z >= HALF)).implies(_output > HALF + delta),
)


def _reads(value: Term, truth: Term) -> Term:
    return _is_bit(truth) & (abs(value - truth) <= HALF)


LITERAL = Lemma(
    "literal",
    "Round each input to the nearest of 0 and 1. Then each literal, negated or not, is within 1/2 of its truth value.",
    follows=[boolean.NOT],
    given=[_between(x, 0, 1), (x <= HALF).implies(X.equals(0)) & (x > HALF).implies(X.equals(1))],
    shows=_reads(x, X) & _reads(logic.negation(x), logic.negation(X)),
)

_halves = (A.equals(w) | y.equals(w)) & (logic.negation(y).equals(w) | R.equals(w))
WIDTH = Lemma(
    "width",
    "Splitting a clause into (A or y) and (not y or R), with y fresh, keeps satisfiability (w = 1). "
    "The same split of a term keeps tautology (w = 0).",
    given=list(map(_is_bit, (w, A, R, y))),
    shows=_halves.implies(A.equals(w) | R.equals(w))
    & ((A.equals(w) | R.equals(w)) & y.equals(logic.negation(A))).implies(_halves),
)

# What c_j satisfies always (f is 1 if it decides the formula, else 0), and at an assignment where it does not.
_ALWAYS = {
    "6.7": _is_bit(f) & (c <= 1 / k) & f.equals(1).implies(c <= -1),
    "B.5": _is_bit(f) & (c >= -1 / (2 * k)) & f.equals(1).implies(c >= 1),
}
_AT_WITNESS = {"6.7": c >= 1 / (2 * k), "B.5": c <= -1 / (4 * k)}


def _clause(name: str, width: int) -> Lemma:
    is_cnf = name == "6.7"
    inner, inner_lemma, outer, outer_lemma = (t1, EQ7, t2, EQ8) if is_cnf else (t4, EQ17, t5, EQ18)
    values, truths = (variables(" ".join(f"{letter}{i + 1}" for i in range(width))) for letter in "lL")
    out = logic.clause(partial(outer, 0), [inner(i + 1, value) for i, value in enumerate(values)])
    decides = every(*(truth.equals(int(not is_cnf)) for truth in truths))
    does_not = reduce(or_, (truth.equals(int(is_cnf)) for truth in truths))
    exact = every(*map(Term.equals, values, truths))
    kind, other = ("clause", "true") if is_cnf else ("term", "false")
    return Lemma(
        f"{name}({kind} of {width})",
        f"A {kind} of {width} literal{'s' * (width > 1)} outweighs all the others unless it is {other} at the nearest "
        f"assignment, and does its share at an assignment that makes it {other}.",
        uses=[
            *(inner_lemma.at(n=i + 1, z=value) for i, value in enumerate(values)),
            outer_lemma.at(n=0, z=out.args[1]),
        ],
        follows=[LITERAL],
        given=[
            *map(_reads, values, truths),
            c.equals(out),
            decides.implies(f.equals(1)) & does_not.implies(f.equals(0)),
        ],
        shows=_ALWAYS[name] & (exact & does_not).implies(_AT_WITNESS[name]),
    )


def _proposition(
    name: str,
    at_witness: Callable[[Term, Term], Term],
    always: Callable[[Term, Term, Term], Term],
    first: tuple[str, Term],
    second: tuple[str, Term],
) -> list[Lemma]:
    """Statements (1) and (2), from the two invariants of the sum."""
    clauses, total = [_clause(name, width) for width in (1, 2, 3)], logic.collect(S, c)
    base = Lemma(
        f"{name}(base)",
        "The empty sum meets both invariants.",
        given=[S.equals(0) & P.equals(0) & F.equals(0)],
        shows=at_witness(S, P) & always(S, P, F),
    )
    step = Lemma(
        f"{name}(step)",
        "Adding one c_j keeps the invariant that holds at a witness, and the one that holds everywhere.",
        requires=[CLAUSES],
        follows=[base, *clauses],
        given=[always(S, P, F), _ALWAYS[name]],
        shows=always(total, P + 1 / k, F + f)
        & (at_witness(S, P) & _AT_WITNESS[name]).implies(at_witness(total, P + 1 / k)),
    )
    premises = [at_witness(S, P), always(S, P, F) & (F >= 1)]
    return [
        Lemma(
            f"{name}({number})",
            purpose,
            uses=[EQ9.at(z=S), UNIT.at(z=S)],
            follows=[step, WIDTH],
            given=[P.equals(1), premise, _rounded],
            shows=_between(t3(n, S) + e, 0, 1) & shows,
        )
        for number, (purpose, shows), premise in zip((1, 2), (first, second), premises, strict=True)
    ]


_above, _below = t3(n, S) + e > HALF + delta, t3(n, S) + e < HALF - delta
CNF = _proposition(
    "6.7",
    lambda total, share: total >= share / 2,
    lambda total, share, false: total <= share - false,
    ("At an assignment that satisfies every clause, the output is above 1/2 + δ.", _above),
    ("If no assignment satisfies every clause, the output is below 1/2 − δ everywhere.", _below),
)
DNF = _proposition(
    "B.5",
    lambda total, share: total <= -share / 4,
    lambda total, share, true: total >= true - share / 2,
    ("At an assignment that falsifies every term, the output is below 1/2 − δ.", _below),
    ("If every assignment satisfies some term, the output is above 1/2 + δ everywhere.", _above),
)

TRIVIAL = Lemma(
    "5.8(1)",
    "For δ ≥ 1/2, the interval [1/2, 1/2] is within δ of both ends of any range inside [0, 1].",
    requires=[Condition("δ is at least 1/2", delta >= HALF)],
    follows=[UNIT],
    given=[_between(low, 0, high), high <= 1],
    shows=(abs(low - HALF) <= delta) & (abs(high - HALF) <= delta),
)

THEOREMS = [boolean.NOT, boolean.AND, boolean.OR, *CNF, *DNF, TRIVIAL]
