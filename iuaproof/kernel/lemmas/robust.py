"""Provably robust classifiers: Theorems 7.4 and A.6, and a classifier made from labelled points alone.

X is one side of a point's ball. On that ball the least value of the approximated function is `low`, and the
greatest is `high`.
"""

from .. import gadgets
from ..lemma import Condition, Lemma
from ..numbers import HALF
from ..spans import Span, spans
from ..terms import every, variables
from . import affine
from .step import EPSILON, THETA, Steps, epsilon, off, on, theta
from .summation import P, delta, eta, high, low

G, lean, margin = variables("G λ margin")  # G is the most signals that one unit reads
c, gamma, d = variables("c γ d")
own, other, rival, others_rival = variables("f_c f_j max_c max_j")  # max_i is the largest output but the i-th
X, S, T, A, N, N_c, N_j = spans("X s T A N N_c N_j")

_step = Steps()
_above = gadgets.plane(_step, X, c, epsilon / (2 * gamma))
FACE = Lemma(
    "robust(face)",
    "The signal of a plane is on for a ball at least γ above it, and off for a ball at least γ below it.",
    requires=[EPSILON],
    uses=_step.facts,
    given=[gamma > 0],
    shows=every(_above.within(0, 1), (X.lo >= c + gamma).implies(on(_above)), (X.hi <= c - gamma).implies(off(_above))),
)
NOT = Lemma(
    "robust(not)",
    "One minus a signal is its negation, and costs no neuron.",
    given=[S.within(0, 1)],
    shows=every((1 - S).within(0, 1), on(S).implies(off(1 - S)), off(S).implies(on(1 - S))),
)
SUM = Lemma(
    "robust(sum)",
    "Adding a signal never lowers a sum, lifts it to 1 − θ if the signal is on, and adds at most θ if it is off.",
    given=[T.lo >= 0, S.within(0, 1)],
    shows=every(
        (T + S).lo >= T.lo,
        on(S).implies(on(T + S)),
        (off(S) & (T.hi <= P)).implies((T + S).hi <= P + theta),
    ),
)
_step = Steps()
_any = gadgets.union(_step, T, HALF)
ANY = Lemma(
    "robust(any)",
    "The union of at most G signals is on if one of them is on, and off if all of them are off.",
    requires=[
        THETA,
        Condition("one signal turns a union on", 2 * theta + epsilon <= 1),
        Condition("θ suits the number of signals", 2 * G * theta + epsilon <= 1),
    ],
    uses=_step.facts,
    follows=[SUM],
    given=[d <= G],
    shows=every(_any.within(0, 1), on(T).implies(on(_any)), (T.hi <= d * theta).implies(off(_any))),
)
_output = S + A + Span(-eta, eta)
REGIONS = Lemma(
    "robust(output)",
    "A ball lies in a region of its class and beyond a face of every other class's regions, so only its class's "
    "signal is on. With a tie-break within ±λ added, its class's output is above 1/2 and all others are below.",
    requires=[Condition("the tie-break cannot overturn a signal", theta + lean + eta < HALF)],
    follows=[FACE, NOT, ANY, *affine.THEOREM.follows],
    given=[A.within(-lean, lean)],
    shows=on(S).implies(_output.lo > HALF) & off(S).implies(_output.hi < HALF),
)

_BELOW_MARGIN = Condition("δ is below the margin", delta < margin)
BINARY = Lemma(
    "7.4",
    "Where f stays a margin away from 1/2 on a ball, the bounds of a δ-interval approximation stay on that side.",
    requires=[_BELOW_MARGIN],
    given=[N.within(low - delta, high + delta)],
    shows=(low - HALF >= margin).implies(N.lo > HALF) & (HALF - high >= margin).implies(N.hi < HALF),
)
RIVAL = Lemma(
    "A.6(rival)",
    "Where class c leads all others by the margin, every other class j trails the best of the rest by as much.",
    given=[own - rival >= margin, rival >= other, others_rival >= own],
    shows=other - others_rival <= -margin,
)
SEVERAL = Lemma(
    "A.6",
    "The network approximates each class's lead over the rest, so on a ball only its class's bounds are above 0.",
    requires=[_BELOW_MARGIN],
    follows=[RIVAL],
    given=[low >= margin, N_c.lo >= low - delta, high <= -margin, N_j.hi <= high + delta],
    shows=(N_c.lo > 0) & (N_j.hi < 0),
)
THEOREMS = [REGIONS, BINARY, SEVERAL]
