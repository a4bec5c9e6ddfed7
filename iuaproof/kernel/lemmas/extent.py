"""δ-range approximation (Definition 5.7) from an enclosure of f and its values at two points."""

from ..lemma import Condition, Lemma
from ..terms import every, variables
from .summation import delta, f_max, f_min, high, low

a, b, f_p, f_q = variables("a b f_p f_q")  # the bounds, and f at the two witness points
spill, gap = variables("spill gap")  # measured: how far the enclosure passes the bounds, and the points fall short

RANGE = Lemma(
    "5.7",
    "Bounds that hold an enclosure of f, and are within δ of two of its values, are within δ of its range.",
    requires=[
        Condition("the bounds hold the enclosure of f", spill <= 0),
        Condition("the bounds are within δ of values of f", gap <= delta),
    ],
    given=[
        every(f_min <= low, low <= f_p, f_q <= high, high <= f_max),
        (a - f_min <= spill) & (f_max - b <= spill),
        (f_p - a <= gap) & (b - f_q <= gap),
    ],
    shows=every(low - delta <= a, a <= low, high <= b, b <= high + delta),
)

THEOREMS = [RANGE]
