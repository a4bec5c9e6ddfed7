"""Slices as unions of grid boxes: Lemmas 4.5 to 4.11, B.1 and B.2.

Each axis is measured in the unit that makes its grid spacing ε. A side of a grid box is [a, b], and X is the
same side of the box that is propagated.
"""

from .. import gadgets
from ..lemma import Condition, Lemma
from ..numbers import HALF
from ..spans import Span, spans
from ..terms import Term, every, variables
from .step import EPSILON, THETA, Steps, epsilon, is_signal, off, on, theta, x
from .summation import P, high, low, must_be_off, must_be_on, reach, tau, theorem, y

m, G, omega, offset = variables("m G ω o")  # G counts the boxes of the largest slice
a, b, w, h, d, A, M, e = variables("a b w h d A M e")
fx, vertex, beta = variables("f_x v β")  # f at a point, and the value that the evidence gives a grid vertex
X, T, H, N = spans("X T H N")

inside = (a <= X.lo) & (X.hi <= b)
apart = (X.hi <= a - epsilon) | (X.lo >= b + epsilon)


def _edges(name: str, purpose: str, where: list[Term], rise_on: bool, fall_on: bool) -> Lemma:
    step = Steps()
    rise, fall = gadgets.edges(step, Span(x, x), a, b, epsilon)
    state = [
        signal.within(1 - theta, 1) if is_on else signal.within(0, theta)
        for signal, is_on in ((rise, rise_on), (fall, fall_on))
    ]
    requires = [EPSILON] if rise_on == fall_on else []
    return Lemma(name, purpose, every(*state), where, requires, step.facts[::2])


WITHIN = _edges("4.5", "On [a, b] the first step is on and the second is off.", [a <= x, x <= b], True, False)
BEFORE = _edges("4.6", "At least ε before a, both steps are off.", [a <= b, x <= a - epsilon], False, False)
AFTER = _edges("4.7", "At least ε after b, both steps are on.", [a <= b, x >= b + epsilon], True, True)

_step = Steps()
_indicator = gadgets.indicator(_step, X, a, b, epsilon)
INDICATOR_BOUNDED = Lemma(
    "4.8(1)", "The indicator of a side never exceeds 1.", uses=_step.facts, shows=_indicator.hi <= 1
)
INDICATOR_APART = Lemma(
    "4.8(2)",
    "On an interval at least ε away from the side, the indicator is within θ of 0.",
    uses=[lemma.at(x=end) for lemma in (BEFORE, AFTER) for end in (X.lo, X.hi)],
    given=[a <= b, X.ordered, apart],
    shows=_indicator.within(-theta, theta),
)
INDICATOR_INSIDE = Lemma(
    "4.8(3)",
    "On an interval inside the side, the indicator is within 2θ of 1.",
    uses=[WITHIN.at(x=X.lo), WITHIN.at(x=X.hi)],
    given=[X.ordered, inside],
    shows=_indicator.lo >= 1 - 2 * theta,
)

_votes = gadgets.vote(H, _indicator, theta)
VOTES_INSIDE = Lemma(
    "4.10(1)",
    "For a box inside a grid box, each axis keeps the sum of the H_i non-negative.",
    uses=[INDICATOR_INSIDE.at()],
    given=[H.lo >= 0, X.ordered, inside],
    shows=_votes.lo >= 0,
)
VOTES_STEP = Lemma(
    "4.10(2, step)",
    "With P = jθ, the sum over j axes is at most 2P, and at most 2P + θ − 1 once an axis has been apart.",
    uses=[INDICATOR_BOUNDED.at(), INDICATOR_APART.at()],
    given=[a <= b, X.ordered, H.hi <= 2 * P],
    shows=(_votes.hi <= 2 * (P + theta))
    & (apart | (H.hi <= 2 * P + theta - 1)).implies(_votes.hi <= 2 * (P + theta) + theta - 1),
)
_votes_apart = H.hi <= 2 * (m * theta) + theta - 1
VOTES_APART = Lemma(
    "4.10(2)",
    "For a box apart from a grid box on some axis, the sum over all m axes is at most −ε.",
    requires=[Condition("θ suits the dimension", (2 * m + 1) * theta + epsilon <= 1)],
    follows=[VOTES_STEP],
    given=[_votes_apart],
    shows=H.hi <= -epsilon,
)

_step = Steps()
_box = gadgets.box(_step, H, epsilon)
BOX_BOUNDED = Lemma("4.11(1)", "The unit of a grid box stays in [0, 1].", uses=_step.facts, shows=_box.within(0, 1))
BOX_INSIDE = Lemma(
    "4.11(2)",
    "It is on for every box inside the grid box.",
    uses=_step.facts[:1],
    follows=[VOTES_INSIDE],
    given=[H.lo >= 0],
    shows=on(_box),
)
BOX_APART = Lemma(
    "4.11(3)",
    "It is off for every box outside the grid box's neighbourhood.",
    uses=[_step.facts[1], VOTES_APART.at()],
    given=[_votes_apart],
    shows=off(_box),
)

WINDOW_STEP = Lemma(
    "B.1(axis)",
    "Moving by at most a spacing h along an axis changes a cell's model by at most |w|·h.",
    given=[abs(M - vertex) <= A, abs(d) <= h],
    shows=abs(M + w * d - vertex) <= A + abs(w) * h,
)
# M is the model, at a point within one spacing of a vertex, of the cell that holds the vertex.
_near = every(abs(M - vertex) <= A, abs(fx - M) <= e, A + e <= omega)
WINDOW_LOW = Lemma(
    "B.1(1)",
    "A vertex within one spacing of a point where f is at least β has a value of at least β − ω.",
    follows=[WINDOW_STEP],
    given=[_near, fx >= beta],
    shows=vertex >= beta - omega,
)
WINDOW_HIGH = Lemma(
    "B.1(2)",
    "A vertex within one spacing of a point where f is at most β has a value of at most β + ω.",
    follows=[WINDOW_STEP],
    given=[_near, fx <= beta],
    shows=vertex <= beta + omega,
)

admissible = vertex >= y + offset
ADMITTED = Lemma(
    "B.2(2, vertex)",
    "If a slice must be on for a box, every vertex of that box rounded outward to the grid is admissible.",
    requires=[Condition("δ covers a slice's rise", offset + omega <= reach)],
    uses=[WINDOW_LOW.at(β=low)],
    given=[must_be_on, _near, fx >= low],
    shows=admissible,
)
EXCLUDED = Lemma(
    "B.2(3, vertex)",
    "If a slice must be off for a box, no vertex within one spacing of the box is admissible.",
    requires=[Condition("δ covers a slice's fall", tau - offset + omega <= reach)],
    uses=[WINDOW_HIGH.at(β=high)],
    given=[must_be_off, _near, fx <= high],
    shows=vertex < y + offset,
)
UNION_STEP = Lemma(
    "B.2(sum)",
    "Adding a grid box never lowers the sum, lifts it to 1 − θ if the box is on, and adds at most θ if it is off.",
    follows=[BOX_BOUNDED, BOX_INSIDE, BOX_APART],
    given=[T.lo >= 0, is_signal(N)],
    shows=every(
        (T + N).lo >= T.lo,
        on(N).implies(on(T + N)),
        (off(N) & (T.hi <= P)).implies((T + N).hi <= P + theta),
    ),
)

_step = Steps()
_slice = gadgets.union(_step, T, HALF)
SLICE_BOUNDED = Lemma("B.2(1)", "A slice stays in [0, 1].", uses=_step.facts, shows=_slice.within(0, 1))
SLICE_ON = Lemma(
    "B.2(2)",
    "A slice is on when it must be: the rounded box is admissible, so a listed box holds it and is on.",
    requires=[Condition("one box turns a slice on", 2 * theta + epsilon <= 1)],
    uses=_step.facts[:1],
    follows=[ADMITTED, UNION_STEP],
    given=[on(T)],
    shows=on(_slice),
)
SLICE_OFF = Lemma(
    "B.2(3)",
    "A slice is off when it must be: each of its at most G boxes is apart, and adds at most θ.",
    requires=[THETA, Condition("θ suits the number of boxes", 2 * G * theta + epsilon <= 1)],
    uses=_step.facts[1:],
    follows=[EXCLUDED, UNION_STEP],
    given=[d <= G, T.hi <= d * theta],
    shows=off(_slice),
)

THEOREM = theorem("B.10(grid)", [SLICE_BOUNDED, SLICE_ON, SLICE_OFF])
THEOREMS = [THEOREM]
