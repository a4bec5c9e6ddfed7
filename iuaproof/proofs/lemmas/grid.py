"""Slices as unions of grid boxes: Lemmas 4.5 to 4.11, B.1 and B.2.

Each axis is measured in the unit that makes its grid spacing ε. A side of a grid box is [a, b], and X is the
same side of the box that is propagated.
"""

from ...kernel.lemma import Condition, Lemma
from ...kernel.numbers import HALF
from ...kernel.predicates import APART, COVERED, FITS, WIDENS, WITHIN
from ...kernel.terms import Term, every
from .. import gadgets
from ..notation import FALSE, TRUE, constant, forms, gadget, named, numbers, predicate, propositions
from .step import EPSILON, THETA, epsilon, is_signal, off, on, step, steps_in, theta
from .summation import SLICES, F, Slice, f_max, f_min, j, must_be_off, must_be_on, reach, tau, y

m, G, omega, offset = numbers("m G ω o")  # G counts the boxes of the largest slice
a, b, c, d, e, h, v, beta, first, last, x_min, x_max = numbers("a b c d e h v β first last x_min x_max")
X, I, H, N, T, V, V1, M = forms("X I H N T V V′ M")  # noqa: E741
here, inside, apart, inside_j, apart_j, some = propositions("here inside apart inside_j apart_j some")

_inside, _apart = X.within(a, b), (X.hi <= a - epsilon) | (X.lo >= b + epsilon)
_rise, _fall = gadgets.edges(step, X, a, b, epsilon)


def _edges(name: str, purpose: str, given: list[Term], states: Term, requires: list[Condition]) -> Lemma:
    shows = every(is_signal(_rise), is_signal(_fall), states)
    return Lemma(name, purpose, shows, given, requires, uses=steps_in(_rise, _fall))


ON_SIDE = _edges("4.5", "On [a, b] the first step is on and the second is off.", [_inside], on(_rise) & off(_fall), [])
BEFORE = _edges(
    "4.6", "At least ε before a, both steps are off.", [a <= b, X.hi <= a - epsilon], off(_rise) & off(_fall), [EPSILON]
)
AFTER = _edges(
    "4.7", "At least ε after b, both steps are on.", [a <= b, X.lo >= b + epsilon], on(_rise) & on(_fall), [EPSILON]
)

_indicator = gadget("indicator", gadgets.indicator(step, X, a, b, epsilon), X, a, b)
INDICATOR = [
    Lemma(
        "4.8(1)",
        "The indicator of a side never exceeds 1.",
        uses=steps_in(_indicator),
        opens="indicator",
        shows=_indicator.hi <= 1,
    ),
    Lemma(
        "4.8(2)",
        "On an interval at least ε away from the side, the indicator is within θ of 0.",
        uses=[BEFORE.at(), AFTER.at()],
        opens="indicator",
        given=[a <= b, _apart],
        shows=_indicator.within(-theta, theta),
    ),
    Lemma(
        "4.8(3)",
        "On an interval inside the side, the indicator is within 2θ of 1.",
        uses=[ON_SIDE.at()],
        opens="indicator",
        given=[_inside],
        shows=_indicator.lo >= 1 - 2 * theta,
    ),
]

Side = predicate(
    "Side", [I, inside, apart], every(I.hi <= 1, inside.implies(I.lo >= 1 - 2 * theta), apart.implies(I.hi <= theta))
)
_in_units = {X: named("Z", (X - c) * (epsilon / h)), a: first * epsilon, b: last * epsilon}
SIDE = Lemma(
    "4.8(side)",
    "The same in the domain's own unit, for the side from vertex `first` to `last` of a grid that starts at c.",
    requires=[EPSILON],
    uses=[lemma.at(_in_units) for lemma in INDICATOR],
    given=[WITHIN(X, x_min, x_max), h > 0, first <= last],
    shows=Side(
        named("I", _indicator.substitute(_in_units)),
        X.within(c + first * h, c + last * h),
        (X.hi <= c + (first - 1) * h) | (X.lo >= c + (last + 1) * h),
    ),
)

# H is the sum of the H_i over j axes.
Votes = predicate(
    "Votes",
    [H, j, inside, apart],
    every(inside.implies(H.lo >= 0), H.hi <= 2 * j * theta, apart.implies(H.hi <= 2 * j * theta + theta - 1)),
)
NO_VOTES = Lemma("4.10(base)", "The sum over no axes is 0.", shows=Votes(named("H", constant(0)), 0, TRUE, FALSE))

_vote = gadget("vote", gadgets.vote(H, I, theta), H, I)
VOTES_INSIDE = Lemma(
    "4.10(1)",
    "For a box inside a grid box, each axis keeps the sum of the H_i non-negative.",
    opens="vote",
    given=[H.lo >= 0, I.lo >= 1 - 2 * theta],
    shows=_vote.lo >= 0,
)
VOTES_STEP = Lemma(
    "4.10(2, step)",
    "An axis adds at most 2θ to the sum, and 1 − θ less if the box is apart on it.",
    opens="vote",
    given=[I.hi <= 1],
    shows=(_vote.hi <= H.hi + 2 * theta) & (I.hi <= theta).implies(_vote.hi <= H.hi + 3 * theta - 1),
)
VOTE = Lemma(
    "4.10(axis)",
    "So one more axis keeps the sum non-negative inside the grid box, and low once any axis is apart.",
    uses=[VOTES_INSIDE.at(), VOTES_STEP.at()],
    given=[Votes(H, j, inside, apart), Side(I, inside_j, apart_j)],
    shows=Votes(named("H′", _vote), j + 1, inside & inside_j, apart | apart_j),
)
_outvoted = H.hi <= 2 * m * theta + theta - 1
VOTES_APART = Lemma(
    "4.10(2)",
    "For a box apart from a grid box on some axis, the sum over all m axes is at most −ε.",
    requires=[Condition("θ suits the dimension", (2 * m + 1) * theta + epsilon <= 1)],
    given=[_outvoted],
    shows=H.hi <= -epsilon,
)

_box = gadget("box", gadgets.box(step, H, epsilon), H)
DETECTOR = [
    Lemma("4.11(1)", "The unit of a grid box stays in [0, 1].", is_signal(_box), uses=steps_in(_box), opens="box"),
    Lemma(
        "4.11(2)",
        "It is on for every box inside the grid box.",
        on(_box),
        [H.lo >= 0],
        uses=steps_in(_box),
        opens="box",
    ),
    Lemma(
        "4.11(3)",
        "It is off for every box outside the grid box's neighbourhood.",
        uses=[*steps_in(_box), VOTES_APART.at()],
        opens="box",
        given=[_outvoted],
        shows=off(_box),
    ),
]
# V holds the values of the vertices of the box rounded outward, and v is at most those of the grid box.
Box = predicate("Box", [N, inside, v], every(is_signal(N), inside.implies(on(N)), (V.hi < v).implies(off(N))))
BOX = Lemma(
    "4.11(box)",
    "So it is off whenever every vertex near the box is lower than every vertex of the grid box.",
    uses=[lemma.at() for lemma in DETECTOR],
    given=[Votes(H, j, inside, apart), APART(V, v, apart), j.equals(m)],
    shows=Box(named("N", _box), inside, v),
)

Low, High = predicate("Low", [V], V.lo >= F.lo - omega), predicate("High", [V], V.hi <= F.hi + omega)
Window = predicate("Window", [V], V.within(F.lo - omega, F.hi + omega))
NO_WINDOW = Lemma(
    "B.1(base)", "Before any vertex is counted, V is f's own range.", Window(F), [WITHIN(F, f_min, f_max), omega >= 0]
)
# V′ is V with the vertices of one more cell. M is the cell's model, with the error e.
_next_cell = [Window(V), WIDENS(V, V1, here, M, d), FITS(here, F, M, e), d + e <= omega]
WINDOW_LOW = Lemma(
    "B.1(1)",
    "f is at least l on the box, so a cell's vertices within one spacing of it have values of at least l − ω.",
    given=_next_cell,
    shows=Low(V1),
)
WINDOW_HIGH = Lemma(
    "B.1(2)",
    "f is at most u on the box, so a cell's vertices within one spacing of it have values of at most u + ω.",
    given=_next_cell,
    shows=High(V1),
)
WINDOW = Lemma(
    "B.1(cell)", "So the vertices of one more cell keep V within ω of f's range.", Window(V), [Low(V), High(V)]
)

# T is the sum of j grid boxes' units, all of whose vertices reach the threshold β.
Union = predicate(
    "Union", [T, j, some, beta], every(T.lo >= 0, some.implies(on(T)), (V.hi < beta).implies(T.hi <= j * theta))
)
NO_BOXES = Lemma(
    "B.2(base)", "The sum over no boxes is 0.", Union(named("T", constant(0)), 0, FALSE, beta), [Window(V)]
)
UNION_STEP = Lemma(
    "B.2(sum)",
    "Adding a grid box never lowers the sum, lifts it to 1 − θ if the box is on, and adds at most θ if it is off.",
    given=[Union(T, j, some, beta), Box(N, inside, v), v >= beta],
    shows=Union(named("T′", T + N), j + 1, some | inside, beta),
)
ADMITTED = Lemma(
    "B.2(2, vertex)",
    "If a slice must be on for a box, every vertex of that box rounded outward to the grid is admissible.",
    requires=[Condition("δ covers a slice's rise", offset + omega <= reach)],
    given=[Window(V), must_be_on],
    shows=V.lo >= y + offset,
)
EXCLUDED = Lemma(
    "B.2(3, vertex)",
    "If a slice must be off for a box, no vertex of that box rounded outward to the grid is admissible.",
    requires=[Condition("δ covers a slice's fall", tau - offset + omega <= reach)],
    given=[Window(V), must_be_off],
    shows=V.hi < y + offset,
)

_union = gadget("union", gadgets.union(step, T, HALF), T)
UNION = [
    Lemma("B.2(1)", "A slice stays in [0, 1].", is_signal(_union), uses=steps_in(_union), opens="union"),
    Lemma(
        "B.2(2)",
        "A slice is on if one of its boxes is.",
        requires=[Condition("one box turns a slice on", 2 * theta + epsilon <= 1)],
        uses=steps_in(_union),
        opens="union",
        given=[on(T)],
        shows=on(_union),
    ),
    Lemma(
        "B.2(3)",
        "A slice is off if each of its at most G boxes is, and so adds at most θ.",
        requires=[THETA, Condition("θ suits the number of boxes", 2 * G * theta + epsilon <= 1)],
        uses=steps_in(_union),
        opens="union",
        given=[j <= G, T.hi <= j * theta],
        shows=off(_union),
    ),
]
SLICE = Lemma(
    "B.2(slice)",
    "A slice is on when it must be, since a listed box holds the box; and off when it must be, since none is near.",
    uses=[ADMITTED.at(), EXCLUDED.at(), *(lemma.at() for lemma in UNION)],
    given=[Union(T, j, some, beta), COVERED(V, beta, some), Window(V), j <= G, beta.equals(y + offset)],
    shows=Slice(named("S", _union), y),
)

_WINDOWS = [NO_WINDOW, WINDOW_LOW, WINDOW_HIGH, WINDOW]
LEMMAS = [SIDE, NO_VOTES, VOTE, BOX, *_WINDOWS, NO_BOXES, UNION_STEP, SLICE, *SLICES]
