"""Slices as hazard-free decision trees: the split, the clamp and the leaf.

The induction is over a tree: for a box that meets a node's region widened by γ, the node's drive is on if the
slice must be on, and off if it must be off. X is one side of the box.
"""

from .. import gadgets
from ..lemma import Condition, Lemma
from ..spans import Span, spans
from ..terms import Operand, Term, every, function, maximum, minimum, named, variables
from .step import EPSILON, THETA, Steps, epsilon, is_signal, off, on, theta, x
from .summation import high, low, must_be_off, must_be_on, reach, tau, theorem, y

W_max, rho, fit, excess, ripple = variables("W_max ρ fit excess ripple")
W, V, gamma, kappa, lo, c, hi, w, R, r, e = variables("W V γ κ lo c hi w R r e")
X, A, B, S, C, M, F = spans("X A B s C M f")

WEIGHT = Condition("θ suits the heaviest drive", W_max * theta + epsilon / 2 <= 1)


def is_drive(drive: Span, weight: Term) -> Term:
    return drive.within(1 - weight, weight - 1) & drive.ordered


def driven_on(drive: Span, weight: Term) -> Term:
    return drive.lo >= 1 - weight * theta


def driven_off(drive: Span, weight: Term) -> Term:
    return drive.hi <= weight * theta - 1


def _decides(drive: Span, weight: Term, on_if: Term, off_if: Term) -> Term:
    return every(
        is_drive(drive, weight),
        on_if.implies(driven_on(drive, weight)),
        off_if.implies(driven_off(drive, weight)),
    )


def _meets(start: Term, end: Term) -> Term:
    return (X.hi >= start - gamma) & (X.lo <= end + gamma)


_step = Steps()
_above = gadgets.plane(_step, X, c, epsilon / (2 * gamma))
PLANE = Lemma(
    "split(plane)",
    "A box that meets a region either meets the part below a cut or turns the cut's signal on, "
    "and either meets the part above or turns it off.",
    requires=[EPSILON],
    uses=_step.facts,
    given=[gamma > 0, _meets(lo, hi)],
    shows=every(_above.within(0, 1), _meets(lo, c) | on(_above), _meets(c, hi) | off(_above)),
)
LIFT = Lemma(
    "split(lift)",
    "A signal is a drive of weight 2.",
    given=[is_signal(S), W.equals(2)],
    shows=_decides(gadgets.lift(S), W, on(S), off(S)),
)
CONJOIN = Lemma(
    "split(and)",
    "Beside a part that is constantly off, a split is one AND.",
    requires=[THETA],
    given=[is_drive(A, W), is_signal(S)],
    shows=_decides(gadgets.conjoin(A, W, S), 2 * W, driven_on(A, W) & on(S), driven_off(A, W) | off(S)),
)
DISJOIN = Lemma(
    "split(or)",
    "Beside a part that is constantly on, a split is one OR.",
    requires=[THETA],
    given=[is_drive(A, W), is_signal(S)],
    shows=_decides(gadgets.disjoin(A, W, S), 2 * W, driven_on(A, W) | on(S), driven_off(A, W) & off(S)),
)

_step = Steps()
_fired = _step(A)
FIRE = Lemma(
    "split(fire)",
    "A step turns a drive of weight at most W_max into a signal.",
    requires=[THETA, WEIGHT],
    uses=_step.facts,
    given=[W <= W_max],
    shows=every(_fired.within(0, 1), driven_on(A, W).implies(on(_fired)), driven_off(A, W).implies(off(_fired))),
)


def _split() -> Lemma:
    step = Steps()
    steps: list[Span] = []

    def recorded(argument: Span) -> Span:
        steps.append(step(argument))
        return steps[-1]

    out = gadgets.split(recorded, A, W, B, V, S)
    return Lemma(
        "split(both)",
        "The multiplexer is on if each part is on or is ruled out by the cut's signal, and likewise off.",
        requires=[THETA, EPSILON, WEIGHT],
        uses=step.facts,
        defines=[signal.ordered for signal in steps],
        given=[is_drive(A, W), is_drive(B, V), 2 * V <= W_max, is_signal(S)],
        shows=_decides(
            out,
            2 * W,
            (driven_on(A, W) | off(S)) & (driven_on(B, V) | on(S)),
            (driven_off(A, W) | off(S)) & (driven_off(B, V) | on(S)),
        ),
    )


SPLIT = _split()


def _clamp(value: Operand, start: Operand, end: Operand) -> Term:
    return minimum(maximum(value, start), end)


def _stretch() -> Lemma:
    u, d, v, drift = variables("u d v p")
    return Lemma(
        "clamp(stretch)",
        "Stretched to the width w, a ramp is near the clamp to [0, w].",
        requires=[Condition("the ramp is within κ of a clamp", ripple <= kappa)],
        given=[w > 0, (w * u).equals(d), abs(drift) * w <= gamma, abs(v - _clamp(u + drift, 0, 1)) <= ripple],
        shows=abs(w * v - _clamp(d, 0, w)) <= kappa * w + gamma,
    )


def _rung() -> Lemma:
    ramp, drift = function("ramp"), variables("p")[0]
    arguments: list[Term] = []

    def drifted(argument: Span) -> Span:
        arguments.append(argument.lo)
        return Span(ramp(argument.lo), ramp(argument.hi))

    ladder = gadgets.rung(Span(r, r), drifted, Span(x, x), c, c + w).lo
    return Lemma(
        "clamp(rung)",
        "Clamps to adjacent intervals add up to the clamp to their union. Each adds κ times its width to the "
        "error, and γ for rounding that moves its argument.",
        uses=[_stretch().at(u=arguments[0], d=x - c, v=ramp(arguments[0]))],
        defines=[
            abs(drift) * w <= gamma,
            abs(ramp(arguments[0]) - _clamp(arguments[0] + drift, 0, 1)) <= ripple,
        ],
        given=[w > 0, lo <= c, abs(r - (_clamp(x, lo, c) - lo)) <= R],
        shows=abs(ladder - (_clamp(x, lo, c + w) - lo)) <= R + kappa * w + gamma,
    )


RUNG = _rung()

# The ends of the part of the box's side that is inside the widened cell.
_first, _last = named("X_first", maximum(X.lo, lo - gamma)), named("X_last", minimum(X.hi, hi + gamma))
_follows = (abs(C.lo - (_first - lo)) <= r + gamma) & (abs(C.hi - (_last - lo)) <= r + gamma)
CLAMP = Lemma(
    "clamp(box)",
    "If a box meets the widened cell, the ends of its clamp are near points that are in both.",
    follows=[RUNG],
    given=[
        every(gamma >= 0, lo <= hi, X.ordered, _meets(lo, hi)),
        abs(C.lo - (_clamp(X.lo, lo, hi) - lo)) <= r,
        abs(C.hi - (_clamp(X.hi, lo, hi) - lo)) <= r,
    ],
    shows=(_first <= _last) & _follows,
)

_tracks = (abs(A.lo - M.lo) <= R) & (abs(A.hi - M.hi) <= R)


def _incline(name: str, slope: Term, first: Term, last: Term) -> Lemma:
    total = gadgets.incline(A, lambda _: C, X, slope)
    error = R + w * (r + gamma)
    return Lemma(
        f"leaf({name})",
        f"Along an axis where the model is {name}, the bounds of a leaf keep following the model's values at two "
        "points of the box inside the cell.",
        follows=[CLAMP],
        given=[w >= 0, _tracks, _follows],
        shows=(abs(total.lo - (M.lo + slope * (first - lo))) <= error)
        & (abs(total.hi - (M.hi + slope * (last - lo))) <= error),
    )


_threshold = y + tau / 2
_leaf = gadgets.leaf(A, _threshold, rho)
LEAF = Lemma(
    "leaf(half-space)",
    "A half-space leaf is decided as its slice must be, since f is near the model at those two points.",
    requires=[
        Condition("ρ is positive", rho > 0),
        Condition("δ covers the leaves", fit + tau / 2 + rho <= reach),
    ],
    follows=[_incline("rising", w, _first, _last), _incline("falling", -w, _last, _first)],
    given=[
        _tracks,
        (abs(F.lo - M.lo) <= e) & (abs(F.hi - M.hi) <= e) & (e + R <= fit),
        (F.lo >= low) & (F.hi <= high),
    ],
    shows=must_be_on.implies(_leaf.lo >= 1) & must_be_off.implies(_leaf.hi <= -1),
)
LEAF_DRIVE = Lemma(
    "leaf(drive)",
    "It is a drive, because the clamps keep the model near its values on the cell for any box.",
    requires=[THETA, LEAF.requires[0]],
    follows=[LEAF],
    given=[A.ordered, A.within(_threshold - rho * (W - 1), _threshold + rho * (W - 1))],
    shows=_decides(_leaf, W, _leaf.lo >= 1, _leaf.hi <= -1),
)
_fx = variables("f_x")[0]
CONSTANT = Lemma(
    "leaf(constant)",
    "Where f is not far below the slice's middle, the slice need not be off; where not far above, it need not be on.",
    requires=[Condition("δ covers the constant leaves", excess + tau / 2 <= reach)],
    given=[(low <= _fx) & (_fx <= high)],
    shows=(_fx >= _threshold - excess).implies(high >= y + tau - reach)
    & (_fx <= _threshold + excess).implies(low <= y + reach),
)

THEOREM = theorem("B.10(tree)", [PLANE, LIFT, CONJOIN, DISJOIN, FIRE, SPLIT, LEAF_DRIVE, CONSTANT])
THEOREMS = [THEOREM]
