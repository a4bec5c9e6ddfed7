"""Provably robust classifiers: Theorems 7.4 and A.6, and a classifier made from labelled points alone.

The box lies in a point's ball, and X is one side of it. `yes` and `no` say when a signal is sure to be on and off.
"""

from ...kernel.lemma import Condition, Lemma
from ...kernel.numbers import HALF
from ...kernel.predicates import LEADS, NEAR, SEPARATES, WITHIN
from ...kernel.terms import every
from .. import gadgets
from ..notation import FALSE, TRUE, constant, forms, maximum, minimum, named, numbers, predicate, propositions, total
from .step import EPSILON, THETA, epsilon, is_signal, off, on, step, steps_in, theta
from .summation import ETA, F, N, S, delta, eta, j

G, lean, margin = numbers("G λ margin")  # G is the most signals that one unit reads
a, b, c, w, gamma, lo, hi = numbers("a b c w γ lo hi")
X, T = forms("X T")
yes, no, some, none = propositions("yes no some none")

Signal = predicate("Signal", [S, yes, no], every(is_signal(S), yes.implies(on(S)), no.implies(off(S))))
Sum = predicate("Sum", [T, j, some, none], every(T.lo >= 0, some.implies(on(T)), none.implies(T.hi <= j * theta)))
# A signal, plus a tie-break that stays within [lo, hi].
Score = predicate("Score", [N, yes, no, lo, hi], yes.implies(N.lo >= 1 - theta + lo) & no.implies(N.hi <= theta + hi))

_above = named("S", gadgets.plane(step, X, c, epsilon / (2 * gamma)))
FACE = Lemma(
    "robust(face)",
    "The signal of a plane is on for a ball at least γ above it, and off for a ball at least γ below it.",
    requires=[EPSILON],
    uses=steps_in(_above),
    given=[WITHIN(X, a, b), gamma > 0],
    shows=Signal(_above, X.lo >= c + gamma, X.hi <= c - gamma),
)
NOT = Lemma(
    "robust(not)",
    "One minus a signal is its negation, and costs no neuron.",
    given=[Signal(S, yes, no)],
    shows=Signal(named("S′", 1 - S), no, yes),
)
NEVER = Lemma(
    "robust(none)", "The union of no signals is off.", Signal(named("S", constant(0)), FALSE, TRUE), requires=[THETA]
)
NO_SIGNALS = Lemma("robust(base)", "The sum of no signals is 0.", Sum(named("T", constant(0)), 0, FALSE, TRUE))
SUM = Lemma(
    "robust(sum)",
    "Adding a signal never lowers a sum, lifts it to 1 − θ if the signal is on, and adds at most θ if it is off.",
    given=[Sum(T, j, some, none), Signal(S, yes, no)],
    shows=Sum(named("T′", T + S), j + 1, some | yes, none & no),
)
_any = named("S", gadgets.union(step, T, HALF))
ANY = Lemma(
    "robust(any)",
    "The union of at most G signals is on if one of them is on, and off if all of them are off.",
    requires=[
        THETA,
        Condition("one signal turns a union on", 2 * theta + epsilon <= 1),
        Condition("θ suits the number of signals", 2 * G * theta + epsilon <= 1),
    ],
    uses=steps_in(_any),
    given=[Sum(T, j, some, none), j <= G],
    shows=Signal(_any, some, none),
)
OFFSET = Lemma(
    "robust(offset)",
    "A class's output starts as its signal, plus the constant term of its tie-break.",
    given=[Signal(S, yes, no)],
    shows=Score(named("N", S + c), yes, no, c, c),
)
AXIS = Lemma(
    "robust(axis)",
    "Each further term of the tie-break moves it by no more than the term's range on the domain.",
    given=[Score(N, yes, no, lo, hi), WITHIN(X, a, b)],
    shows=Score(named("N′", N + X * w), yes, no, lo + minimum(w * a, w * b), hi + maximum(w * a, w * b)),
)
OUTPUT = Lemma(
    "robust(output)",
    "With a tie-break within ±λ, the output is above 1/2 where its signal is on, and below where it is off.",
    requires=[ETA, Condition("the tie-break cannot overturn a signal", theta + lean + eta < HALF)],
    given=[Score(N, yes, no, lo, hi), maximum(-lo, hi) <= lean],
    shows=SEPARATES(named("N′", total(N, eta)), yes, no, HALF),
)
REGIONS = [FACE, NOT, NEVER, NO_SIGNALS, SUM, ANY, OFFSET, AXIS, OUTPUT]


def _margin(name: str, purpose: str) -> Lemma:
    requires = [Condition("δ is below the margin", delta < margin)]
    return Lemma(name, purpose, SEPARATES(N, yes, no, c), [NEAR(N, F, delta), LEADS(F, yes, no, c, margin)], requires)


BINARY = _margin(
    "7.4", "Where f stays a margin away from c = 1/2 on a ball, the bounds of its approximation stay on that side."
)
SEVERAL = _margin(
    "A.6", "Here f is a class's lead over the rest and c = 0, so on a ball only the bounds of its class are above 0."
)
