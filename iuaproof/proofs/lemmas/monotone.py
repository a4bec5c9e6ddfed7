"""A signed network that is near f at every point is near it on every box.

A is the network's last sum, and M the span of its values at points of the box, whatever rounding does before it.
"""

from ...kernel.lemma import Condition, Lemma
from ...kernel.predicates import NEAR
from ..notation import forms, named, numbers, total
from .summation import ETA, F, delta, eta

(error,), (A, M) = numbers("error"), forms("A M")

CORNERS = Lemma(
    "monotone(corners)",
    "The network's bounds are its values at two corners of the box, and there it is near f.",
    given=[NEAR(A, M, 0), NEAR(M, F, error)],
    shows=NEAR(A, F, error),
)
TOTAL = Lemma(
    "monotone(total)",
    "So its bounds are within δ of f's range, even after the last sum is rounded.",
    requires=[ETA, Condition("δ covers the network's error", error + eta <= delta)],
    given=[NEAR(A, F, error)],
    shows=NEAR(named("N", total(A, eta)), F, delta),
)
LEMMAS = [CORNERS, TOTAL]
