"""Networks for parts that share no variable compose, and networks for several outputs stand side by side.

f = φ(g_1, …, g_k). On a box, g_i takes every value from l_i to u_i, because it is continuous. No two parts share a
variable, so they take those values independently: φ at any point q of Π[l_i, u_i] is a value of f on the box.
"""

from ..lemma import Condition, Lemma
from ..spans import spans
from ..terms import function, maximum, minimum, variables
from .summation import delta, high, low

delta_i, l_i, u_i, g_min, g_max = variables("δ_i l_i u_i g_min g_max")
delta_outer, omega, widest = variables("δ_φ ω δ_max")
a, b, g, p, q, w, e, S, T = variables("a b g p q w e S T")
phi_p, phi_q, M_p, M_q = variables("φ_p φ_q M_p M_q")
G, N, Phi_p, Phi_q = spans("G N φp φq")
exp, log = function("exp"), function("log")

_inner = G.within(l_i - delta_i, u_i + delta_i)
_nearest = minimum(maximum(p, l_i), u_i)

DOMAIN = Lemma(
    "compose(domain)",
    "An inner network's bounds stay inside the side [a, b] on which the outer network is certified.",
    given=[_inner, (g_min <= l_i) & (u_i <= g_max), (a <= g_min - delta_i) & (g_max + delta_i <= b)],
    shows=G.within(a, b),
)
NEAR = Lemma(
    "compose(near)",
    "Each point p within an inner network's bounds is within δ_i of a value q that the part takes on the box.",
    defines=[q.equals(_nearest)],
    given=[_inner, (delta_i >= 0) & (l_i <= u_i), (G.lo <= p) & (p <= G.hi)],
    shows=(l_i <= q) & (q <= u_i) & (abs(p - q) <= delta_i),
)
AXIS = Lemma(
    "compose(axis)",
    "From q to p, an axis of slope ±w adds at most w·δ_i to the change in a cell's model.",
    follows=[NEAR],
    given=[w >= 0, abs(p - q) <= delta_i, abs(S) <= T],
    shows=(abs(S + w * (p - q)) <= T + w * delta_i) & (abs(S - w * (p - q)) <= T + w * delta_i),
)
MODULUS = Lemma(
    "compose(modulus)",
    "The cell of q, widened by the δ_i, holds p. So φ changes by at most its model's change and twice its error.",
    follows=[AXIS, DOMAIN],
    given=[(abs(phi_p - M_p) <= e) & (abs(phi_q - M_q) <= e), abs(M_p - M_q) <= T, T + 2 * e <= omega],
    shows=abs(phi_p - phi_q) <= omega,
)
THEOREM = Lemma(
    "compose(total)",
    "The outer network is within δ_φ of φ's extremes on the inner bounds, and each is within ω of a value of f.",
    requires=[Condition("δ covers the outer network and φ's modulus", delta_outer + omega <= delta)],
    follows=[MODULUS],
    given=[
        N.within(Phi_p.lo - delta_outer, Phi_p.hi + delta_outer),
        (abs(Phi_p.lo - Phi_q.lo) <= omega) & (abs(Phi_p.hi - Phi_q.hi) <= omega),
        Phi_q.within(low, high),
    ],
    shows=N.within(low - delta, high + delta),
)
CLAMP = Lemma(
    "compose(clamp)",
    "A clamp to bounds that a part never passes leaves the part as it is.",
    given=[(g_min <= g) & (g <= g_max), (a <= g_min) & (g_max <= b)],
    shows=maximum(g, a).equals(g) & minimum(g, b).equals(g),
)
LOGARITHM = Lemma(
    "compose(logarithm)",
    "Adding a logarithm to the argument of exp multiplies its value by one more factor.",
    defines=[exp(S + log(g)).equals(exp(S) * exp(log(g))), (g > 0).implies(exp(log(g)).equals(g))],
    given=[exp(S).equals(T), g > 0],
    shows=exp(S + log(g)).equals(T * g),
)
VECTOR = Lemma(
    "A.3",
    "Each output has a network of its own, so its bounds on any box are within δ of that output's range.",
    requires=[Condition("δ covers every output", widest <= delta)],
    given=[N.within(low - delta_i, high + delta_i), delta_i <= widest],
    shows=N.within(low - delta, high + delta),
)
THEOREMS = [THEOREM, CLAMP, LOGARITHM, VECTOR]
