"""The Boolean encoding of Section 2.2: the three cases of the induction over a formula in Appendix B.1.

True is a signal that is on and false one that is off; with θ = 0 those are 1 and 0. No rule needs these on their own.
"""

from ...kernel.lemma import Lemma
from ...kernel.terms import Term, every
from .. import logic
from ..notation import forms, named
from .step import THETA, epsilon, is_signal, off, on, step, steps_in, theta

X, Y = forms("X Y")


def _gate(name: str, purpose: str, value: Term, given: list[Term], true_if: Term, false_if: Term) -> Lemma:
    out = named("N", value)
    shows = every(is_signal(out), true_if.implies(on(out)), false_if.implies(off(out)))
    return Lemma(f"2.2({name})", purpose, shows, given, [THETA], uses=steps_in(out))


_two = [is_signal(X), is_signal(Y), 4 * theta + epsilon / 2 <= 1]
LEMMAS = [
    _gate(
        "not", "1 − X is on where X is off, and off where X is on.", logic.negation(X), [is_signal(X)], off(X), on(X)
    ),
    _gate("and", "A step of 2·(X + Y − 3/2) is X AND Y.", step(logic.both(X, Y)), _two, on(X) & on(Y), off(X) | off(Y)),
    _gate("or", "A step of 2·(X + Y − 1/2) is X OR Y.", step(logic.either(X, Y)), _two, on(X) | on(Y), off(X) & off(Y)),
]
