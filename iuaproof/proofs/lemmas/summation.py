"""From slices to the theorem: Lemma B.3, the summation of Appendix B.10, and Theorem 3.7.

l and u are the least and greatest value of f on the box. The slice that starts at height y must be on if
l > y + δ′, and off if u < y + τ − δ′.
"""

from ...kernel.lemma import Condition, Lemma
from ...kernel.predicates import APPROXIMATES, NEAR, POINTS, WITHIN
from ...kernel.terms import Term, every
from ..notation import constant, forms, gadget, minimum, named, numbers, predicate, total
from .step import THETA, is_signal, off, on, theta

delta, tau, K, y0, eta = numbers("δ τ K y0 η")  # η bounds the rounding of the output's sum
f_min, f_max = numbers("f_min f_max")  # bounds on f from the evidence
y, j, delta_i = numbers("y j δ_i")
F, N, S, N_l, N_u = forms("f N S N_l N_u")
reach = named("δ′", delta - K * tau * theta - eta)

TAU = Condition("τ is positive", tau > 0)
ETA = Condition("η is not negative", eta >= 0)

must_be_on, must_be_off = F.lo > y + reach, F.hi < y + tau - reach

Slice = predicate("Slice", [S, y], every(is_signal(S), must_be_on.implies(on(S)), must_be_off.implies(off(S))))


def _tracks(top: Term, leak: Term) -> Term:
    return N.within(minimum(top, F.lo - reach) - leak, minimum(top, F.hi + reach) + leak)


# The sum of the j slices below the height y, and of all K.
Sum = predicate("Sum", [N, y, j], _tracks(y, j * tau * theta))
Whole = predicate("Whole", [N], _tracks(y0 + K * tau, K * tau * theta))

_layer = gadget("layer", S * tau, S)
LEAK_STEP = Lemma(
    "B.3(step)",
    "A slice that is on or off misses τ or 0 by at most τθ.",
    requires=[TAU],
    opens="layer",
    given=[is_signal(S)],
    shows=every(
        _layer.within(0, tau), on(S).implies(_layer.lo >= tau - tau * theta), off(S).implies(_layer.hi <= tau * theta)
    ),
)
SUM_BASE = Lemma(
    "B.10(base)",
    "Before any slice, the output is y0, which is not too far above f.",
    requires=[Condition("the slices start low enough", y0 <= f_min + reach)],
    given=[WITHIN(F, f_min, f_max)],
    shows=Sum(named("N", constant(y0)), y0, 0),
)
SUM_STEP = Lemma(
    "B.10(step)",
    "Adding a slice keeps the output's bounds within δ′ of f's range, up to the height reached and the leak.",
    requires=[TAU, THETA],
    uses=[LEAK_STEP.at()],
    given=[Sum(N, y, j), Slice(S, y)],
    shows=Sum(named("N′", N + _layer), y + tau, j + 1),
)
LEAK = Lemma(
    "B.3(total)",
    "All K slices together leak at most Kτθ into the output.",
    requires=[TAU, THETA],
    given=[Sum(N, y, j), j <= K, y.equals(y0 + K * tau)],
    shows=Whole(N),
)
SUM_TOTAL = Lemma(
    "B.10(total)",
    "With all K slices, the network's bounds on any box are within δ of f's range, even after rounding.",
    requires=[ETA, Condition("the slices reach high enough", y0 + K * tau >= f_max - reach)],
    given=[Whole(N), WITHIN(F, f_min, f_max)],
    shows=NEAR(named("N′", total(N, eta)), F, delta),
)
SLICES = [SUM_BASE, SUM_STEP, LEAK, SUM_TOTAL]

THEOREM = Lemma(
    "3.7",
    "The network δ-interval approximates f. The inner inclusion is the outer one at the points where f is l and u.",
    given=[NEAR(N, F, delta_i), POINTS(N, F, delta_i, N_l, N_u), delta_i <= delta],
    shows=APPROXIMATES(N, F, delta),
)
