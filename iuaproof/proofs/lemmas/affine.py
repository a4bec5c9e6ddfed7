"""A function that is within δ of an affine one needs no neuron."""

from ...kernel.lemma import Condition, Lemma
from ...kernel.predicates import EXTENDS, FITS, HOLDS, NEAR, WITHIN
from ..notation import constant, forms, named, numbers, predicate, propositions, total
from .summation import ETA, F, delta, eta

a, b, c, w, gamma, error, x_min, x_max = numbers("a b c w γ error x_min x_max")
X, A, M, M1 = forms("X A M M′")
(here,) = propositions("here")

Exact = predicate("Exact", [A, M], A.within(M.lo, M.hi))

OFFSET = Lemma(
    "affine(offset)",
    "The sum starts as the model's constant term.",
    Exact(named("A", constant(c)), M),
    [WITHIN(M, c, c)],
)
AXIS = Lemma(
    "affine(axis)",
    "With one more term, its bounds stay the model's values at two corners of the box.",
    given=[
        Exact(A, M),
        EXTENDS(M, M1, X, w, a, b, gamma),
        WITHIN(X, x_min, x_max),
        a - gamma <= x_min,
        x_max <= b + gamma,
    ],
    shows=Exact(named("A′", A + X * w), M1),
)
TOTAL = Lemma(
    "affine(total)",
    "f is near the model at those two corners, so the model's bounds are within δ of f's range.",
    requires=[ETA, Condition("δ covers the model's error", error + eta <= delta)],
    given=[Exact(A, M), FITS(here, F, M, error), HOLDS(here)],
    shows=NEAR(named("N", total(A, eta)), F, delta),
)
LEMMAS = [OFFSET, AXIS, TOTAL]
