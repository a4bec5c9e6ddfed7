"""Networks for parts that share no variable compose, and networks for several outputs stand side by side.

f = φ(g_1, …, g_k). G is a part's range on the box, and N the bounds of its network. Φ is φ's range on the parts'
ranges, and Φ′ its range on their networks' bounds.
"""

from ...kernel.lemma import Condition, Lemma
from ...kernel.predicates import NEAR, SAME, WITHIN
from ..notation import forms, numbers
from .summation import F, N, delta, delta_i

a, b, w, delta_outer, omega, widest = numbers("a b w δ_φ ω δ_max")
G, X, Phi, Phi1 = forms("G X Φ Φ′")

VARIABLE = Lemma("compose(variable)", "A variable is its own network.", NEAR(X, X, 0), [WITHIN(X, a, b)])
DOMAIN = Lemma(
    "compose(domain)",
    "An inner network's bounds stay within δ_i of the part's own, and there the outer network must be certified.",
    given=[NEAR(N, G, delta_i), WITHIN(G, a, b)],
    shows=WITHIN(N, a - delta_i, b + delta_i),
)
TOTAL = Lemma(
    "compose(total)",
    "The outer network is within δ_φ of φ's extremes on the inner bounds, and each is within ω of a value of f.",
    requires=[Condition("δ covers the outer network and φ's modulus", delta_outer + omega <= delta)],
    given=[NEAR(N, Phi1, delta_outer), NEAR(Phi1, Phi, w), SAME(F, Phi), w <= omega],
    shows=NEAR(N, F, delta),
)
RANGE = Lemma(
    "compose(range)", "Bounds on φ are bounds on f.", given=[WITHIN(Phi, a, b), SAME(F, Phi)], shows=WITHIN(F, a, b)
)
LEMMAS = [VARIABLE, DOMAIN, TOTAL, RANGE]

VECTOR = Lemma(
    "A.3",
    "Each output has a network of its own, so its bounds on any box are within δ of that output's range.",
    requires=[Condition("δ covers every output", widest <= delta)],
    given=[NEAR(N, F, delta_i), delta_i <= widest],
    shows=NEAR(N, F, delta),
)
