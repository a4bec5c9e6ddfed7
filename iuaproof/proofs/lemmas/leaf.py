"""The half-space leaves of a tree: a cell's model, on inputs that are clamped to the cell.

Without the clamps, a box that sticks out of the cell would read the model where it says nothing of f.
"""

from ...kernel.lemma import Condition, Lemma
from ...kernel.predicates import EXTENDS, FITS, RAMP, WITHIN
from ...kernel.terms import Term, clamp, every
from .. import gadgets
from ..notation import constant, forms, gadget, maximum, named, numbers, predicate, total
from .step import THETA, epsilon, step, steps_in
from .summation import F, reach, tau, y
from .tree import Drive, Signal, W, X, decides, gamma, here, middle

rho, fit, kappa, ripple = numbers("ρ fit κ ripple")
a, b, c, d, e, p, r, r2, w, R, lo, hi, x_min, x_max = numbers("a b c d e p r r′ w R lo hi x_min x_max")
A, C, C2, M, M1, U, Z = forms("A C C′ M M′ U Z")

Stretched = predicate("Stretched", [Z, X, a, b], every(a < b, Z.lo * (b - a) >= X.lo - a, Z.hi * (b - a) <= X.hi - a))
# C is within r of the clamp of X to [a, b], less a.
Clamp = predicate("Clamp", [C, X, a, b, r], (a <= b) & C.within(clamp(X.lo, a, b) - a - r, clamp(X.hi, a, b) - a + r))
# A is within R of the model M, and on any box within [lo, hi].
Tracks = predicate("Tracks", [A, M, R, lo, hi], A.within(M.lo - R, M.hi + R) & A.within(lo, hi))
Leaf = predicate("Leaf", [A, here, lo, hi], here.implies(A.within(F.lo - fit, F.hi + fit)) & A.within(lo, hi))

SCALE = Lemma(
    "clamp(scale)",
    "The argument of a ramp runs from 0 to 1 while the input runs from a to b.",
    given=[WITHIN(X, x_min, x_max), a < b],
    shows=Stretched(named("Z", (X - a) * (1 / (b - a))), X, a, b),
)
STRETCH = Lemma(
    "clamp(stretch)",
    "Stretched back, the ramp is near the clamp to [a, b]. Its error is κ times the width, and γ for rounding.",
    requires=[Condition("the ramp is within κ of a clamp", ripple <= kappa)],
    given=[Stretched(Z, X, a, b), RAMP(Z, U, p, ripple), p >= 0, p * (b - a) <= gamma],
    shows=Clamp(named("C", U * (b - a)), X, a, b, kappa * (b - a) + gamma),
)
NO_RUNGS = Lemma(
    "clamp(base)",
    "The clamp to one point is constant.",
    given=[WITHIN(X, x_min, x_max)],
    shows=Clamp(named("C", constant(0)), X, a, a, 0),
)
RUNG = Lemma(
    "clamp(rung)",
    "Clamps to adjacent intervals add up to the clamp to their union, and so do their errors.",
    given=[Clamp(C, X, a, b, r), Clamp(C2, X, b, c, r2)],
    shows=Clamp(named("L", C + C2), X, a, c, r + r2),
)
LADDER = Lemma(
    "clamp(total)",
    "Rounding the sum of the rungs adds p to the error.",
    given=[Clamp(C, X, a, b, r), p >= 0],
    shows=Clamp(named("C′", total(C, p)), X, a, b, r + p),
)

OFFSET = Lemma(
    "leaf(offset)",
    "A leaf starts as the constant term of the cell's model.",
    given=[WITHIN(M, c, c)],
    shows=Tracks(named("A", constant(c)), M, 0, c, c),
)


def _incline(name: str, sign: Term, size: Term, least: Term, greatest: Term) -> Lemma:
    return Lemma(
        f"leaf({name})",
        f"Along an axis where the model is {name}, the leaf's bounds keep following its values in the widened cell.",
        given=[Tracks(A, M, R, lo, hi), EXTENDS(M, M1, X, w, a, b, gamma), Clamp(C, X, a, b, r), sign, gamma >= 0],
        shows=Tracks(
            named("A′", A + C * w + w * a),
            M1,
            R + size * (r + gamma),
            lo + w * least - size * r,
            hi + w * greatest + size * r,
        ),
    )


RISING, FALLING = _incline("rising", w > 0, w, a, b), _incline("falling", w < 0, -w, b, a)
MODEL = Lemma(
    "leaf(model)",
    "For a box that meets the cell, the leaf's bounds are near values of f, since f is near the model.",
    given=[Tracks(A, M, R, lo, hi), FITS(here, F, M, e), e + R <= fit],
    shows=Leaf(A, here, lo, hi),
)

RHO = Condition("ρ is positive", rho > 0)
_leaf: Term = gadget("leaf", gadgets.leaf(A, middle, rho), A, y)
HALF_SPACE = Lemma(
    "leaf(half-space)",
    "A half-space leaf is decided as its slice must be.",
    requires=[RHO, Condition("δ covers the leaves", fit + tau / 2 + rho <= reach)],
    opens="leaf",
    given=[Leaf(A, here, lo, hi)],
    shows=decides(_leaf.lo >= 1, _leaf.hi <= -1),
)
LEAF_DRIVE = Lemma(
    "leaf(drive)",
    "It is a drive, because the clamps keep the model near its values on the cell for any box.",
    requires=[THETA, RHO],
    uses=[HALF_SPACE.at()],
    opens="leaf",
    given=[Leaf(A, here, lo, hi), maximum(hi - middle, middle - lo) <= rho * (W - 1)],
    shows=Drive(_leaf, W, here, y),
)
_fired = named("S", step(_leaf))
LEAF_SIGNAL = Lemma(
    "leaf(signal)",
    "It is on above 1, not merely above 1 − Wθ, so a step reads it rightly however heavy it is.",
    uses=[HALF_SPACE.at(), *steps_in(_fired)],
    given=[Leaf(A, here, lo, hi), epsilon <= 2],
    shows=Signal(_fired, here, y),
)

LEMMAS = [SCALE, STRETCH, NO_RUNGS, RUNG, LADDER, OFFSET, RISING, FALLING, MODEL, LEAF_DRIVE, LEAF_SIGNAL]
