"""The Boolean encoding of Section 2.2: the three cases of the induction over a formula in Appendix B.1.

True is a signal that is on and false one that is off; with θ = 0 those are 1 and 0. AND and OR are the gates
of `compact`, so their lemmas are reused.
"""

from collections.abc import Callable

from .. import gadgets, logic
from ..lemma import Fact, Lemma
from ..numbers import Q
from ..spans import Span, spans
from ..terms import Term, every
from . import tree
from .step import Steps, is_signal, off, on

X, Y = spans("X Y")

_not = logic.negation(X)
NOT = Lemma(
    "2.2(not)",
    "1 − X is on where X is off, and off where X is on.",
    given=[is_signal(X)],
    shows=every(is_signal(_not), off(X).implies(on(_not)), on(X).implies(off(_not))),
)


def _gate(name: str, gate: Lemma, drive: Span, bias: Q, join: Callable[[Term, Term], Term], dual: Term) -> Lemma:
    lifted, out = gadgets.lift(X), Steps()(drive)
    uses: list[Fact] = [
        tree.LIFT.at(s_lo=X.lo, s_hi=X.hi, W=2),
        gate.at(A_lo=lifted.lo, A_hi=lifted.hi, s_lo=Y.lo, s_hi=Y.hi, W=2),
        tree.FIRE.at(A_lo=drive.lo, A_hi=drive.hi, W=4),
    ]
    return Lemma(
        f"2.2({name})",
        f"A step of X + Y − {bias}, with its argument doubled, is X {name.upper()} Y.",
        uses=uses,
        defines=[out.ordered],
        given=[is_signal(X), is_signal(Y), tree.W_max >= 4],
        shows=every(
            drive.lo.equals(2 * (X.lo + Y.lo - bias)) & drive.hi.equals(2 * (X.hi + Y.hi - bias)),
            is_signal(out),
            join(on(X), on(Y)).implies(on(out)),
            dual.implies(off(out)),
        ),
    )


AND = _gate("and", tree.CONJOIN, logic.both(X, Y), Q(3, 2), Term.__and__, off(X) | off(Y))
OR = _gate("or", tree.DISJOIN, logic.either(X, Y), Q(1, 2), Term.__or__, off(X) & off(Y))
