"""From slices to the theorem: Lemma B.3 and the summation of Appendix B.10.

l and u are the least and greatest value of f on a box. The slice that starts at height y must be on if
l > y + δ′, and off if u < y + τ − δ′.
"""

from .. import gadgets
from ..lemma import Condition, Lemma
from ..spans import Span, spans
from ..terms import Term, minimum, named, variables
from .step import is_signal, theta

delta, tau, K, y0, eta = variables("δ τ K y0 η")  # η bounds the rounding of the output's sum
f_min, f_max = variables("f_min f_max")  # bounds on f from the evidence
low, high, y, P, S, e = variables("l u y P S e")
reach = named("δ′", delta - K * tau * theta - eta)

TAU = Condition("τ is positive", tau > 0)

must_be_on, must_be_off = low > y + reach, high < y + tau - reach

LEAK_STEP = Lemma(
    "B.3(step)",
    "Each slice misses 0 or 1 by at most θ, so one more slice adds at most θ to the sum of the misses.",
    given=[abs(S) <= P, abs(e) <= theta],
    shows=abs(S + e) <= P + theta,
)
LEAK = Lemma(
    "B.3(total)",
    "All K slices together leak at most Kτθ into the output.",
    requires=[TAU],
    follows=[LEAK_STEP],
    given=[abs(S) <= K * theta],
    shows=abs(tau * S) <= K * tau * theta,
)


def _tracks(total: Span, top: Term, lost: Term, gained: Term) -> Term:
    """The invariant after the slices up to height `top`."""
    return (total.lo >= minimum(top, low - reach) - lost) & (total.hi <= minimum(top, high + reach) + gained)


N, b = spans("N b")
S_lo, S_hi, e_lo, e_hi = variables("S_lo S_hi e_lo e_hi")

SUM_BASE = Lemma(
    "B.10(base)",
    "Before any slice, the output is y0, which is not too far above f.",
    requires=[Condition("the slices start low enough", y0 <= f_min + reach)],
    given=[f_min <= high, S.equals(0)],
    shows=_tracks(Span(y0, y0), y0, tau * S, tau * S),
)
SUM_STEP = Lemma(
    "B.10(step)",
    "Adding a slice keeps the output's bounds within δ′ of f's range, up to the height reached and the leak.",
    requires=[TAU],
    follows=[SUM_BASE],
    given=[
        _tracks(N, y, tau * S_lo, tau * S_hi),
        is_signal(b),
        (e_lo >= 0) & must_be_on.implies(b.lo >= 1 - e_lo),
        (e_hi >= 0) & must_be_off.implies(b.hi <= e_hi),
    ],
    shows=_tracks(gadgets.stack(N, b, tau), y + tau, tau * (S_lo + e_lo), tau * (S_hi + e_hi)),
)


def theorem(name: str, slices: list[Lemma]) -> Lemma:
    """The end of the summation, for slices that the given lemmas show to be right."""
    return Lemma(
        name,
        "With all K slices, the network's bounds on any box are within δ of f's range (Definition 3.6).",
        requires=[Condition("the slices reach high enough", y0 + K * tau >= f_max - reach)],
        uses=[LEAK.at(S=S_lo), LEAK.at(S=S_hi)],
        follows=[SUM_STEP, *slices],
        given=[
            low <= f_max,
            _tracks(N, y0 + K * tau, tau * S_lo, tau * S_hi),
            (abs(S_lo) <= K * theta) & (abs(S_hi) <= K * theta),
        ],
        shows=(N + Span(-eta, eta)).within(low - delta, high + delta),
    )
