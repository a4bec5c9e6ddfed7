"""From an activation to a step: Proposition 2.4 and Lemmas 4.2 and 4.3."""

from .. import gadgets
from ..lemma import Condition, Fact, Lemma
from ..spans import Span, spans
from ..terms import Term, every, function, variables

theta, epsilon, mu, D, zeta = variables("θ ε μ D ζ")
tail, floor, ceiling = variables("tail floor ceiling")  # measured on the activation
n, x, z, p, height, limit = variables("n x z p height limit")

# t_lo and t_hi bound every value that rounding can give the squashed activation, once scaled to [0, 1].
# v(n, x) is the value that unit n gets at pre-activation x, and s(n, z) is its value as a step at z.
t, t_lo, t_hi, v, s = map(function, ("t", "t_lo", "t_hi", "v", "s"))

THETA = Condition("θ is not negative", theta >= 0)
EPSILON = Condition("ε is positive", epsilon > 0)


def on(signal: Span) -> Term:
    return signal.lo >= 1 - theta


def off(signal: Span) -> Term:
    return signal.hi <= theta


def is_signal(signal: Span) -> Term:
    return signal.within(0, 1) & signal.ordered


def _squashing() -> Lemma:
    (z,) = spans("z")
    arguments: list[Term] = []

    def activate(argument: Span) -> Span:
        arguments.extend([argument.lo, argument.hi])
        return Span(t(argument.lo), t(argument.hi))

    out = gadgets.squash(activate, z, height)
    top = height - limit
    pairs = [arguments[:2], arguments[2:], (arguments[3], top)]
    return Lemma(
        "2.4",
        "If t is non-decreasing with a limit at −∞, then t(1 − t(−x)) is non-decreasing and bounded. "
        "Its tails, measured for Lemma 4.2, show that it is not constant.",
        defines=[*((a <= b).implies(t(a) <= t(b)) for a, b in pairs), *(t(a) >= limit for a in arguments)],
        given=[z.ordered],
        shows=out.ordered & out.within(limit, t(top)),
    )


def _saturates(value: Term, argument: Term, edge: Term) -> Term:
    return every(
        value >= 0,
        value <= 1,
        (argument >= edge).implies(value >= 1 - theta),
        (argument <= -edge).implies(value <= theta),
    )


SQUASH = _squashing()

TAILS = Lemma(
    "4.2",
    "Beyond ±D the squashed activation is within θ of 1 or 0, even when its value is perturbed.",
    requires=[
        Condition("the tails at ±D are within θ", tail <= theta),
        Condition("a step is never below 0", floor >= 0),
        Condition("a step is never above 1", ceiling <= 1),
    ],
    defines=[
        (t_lo(x) <= v(n, x)) & (v(n, x) <= t_hi(x)),
        (floor <= t_lo(x)) & (t_hi(x) <= ceiling),
        (x >= D).implies(t_lo(x) >= t_lo(D)) & (x <= -D).implies(t_hi(x) <= t_hi(-D)),
        (t_lo(D) >= 1 - tail) & (t_hi(-D) <= tail),
    ],
    follows=[SQUASH],
    shows=_saturates(v(n, x), x, D),
)

_dilated = gadgets.dilate(lambda argument: argument, z + p, mu)
STEP = Lemma(
    "4.3",
    "Dilated by μ, it is a step that is decided outside ±ε/2, even when rounding moves its argument by ζ.",
    requires=[
        Condition("μ is positive", mu > 0),
        Condition("μ is steep enough", mu * (epsilon / 2 - zeta) >= D),
    ],
    defines=[abs(p) <= zeta, s(n, z).equals(v(n, _dilated))],
    uses=[TAILS.at(x=_dilated)],
    shows=_saturates(s(n, z), z, epsilon / 2),
)


class Steps:
    """The step unit that lemmas hand to gadgets. `facts` holds Lemma 4.3 at each end of each argument."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []

    def __call__(self, argument: Span) -> Span:
        unit = len(self.facts) // 2 + 1
        self.facts += [STEP.at(n=unit, z=argument.lo), STEP.at(n=unit, z=argument.hi)]
        return Span(s(unit, argument.lo), s(unit, argument.hi))
