"""δ-range approximation (Definition 5.7) from an enclosure of f and its values at two points."""

from ...kernel.lemma import Condition, Lemma
from ...kernel.predicates import BRACKETS, TAKES, WITHIN
from ..notation import maximum, numbers
from .summation import F, delta, f_max, f_min

a, b, p_lo, p_hi, q_lo, q_hi = numbers("a b p_lo p_hi q_lo q_hi")  # the bounds, and f at the two witness points
spill, gap = numbers("spill gap")  # measured: how far the enclosure passes the bounds, and the points fall short

RANGE = Lemma(
    "5.7",
    "Bounds that hold an enclosure of f, and are within δ of two of its values, are within δ of its range.",
    requires=[
        Condition("the bounds hold the enclosure of f", spill <= 0),
        Condition("the bounds are within δ of values of f", gap <= delta),
    ],
    given=[
        WITHIN(F, f_min, f_max),
        TAKES(F, p_lo, p_hi),
        TAKES(F, q_lo, q_hi),
        maximum(a - f_min, f_max - b) <= spill,
        maximum(p_hi - a, b - q_lo) <= gap,
    ],
    shows=BRACKETS(F, a, b, delta),
)
