"""A function that is within δ of an affine one needs no neuron."""

from .. import gadgets
from ..lemma import Condition, Lemma
from ..spans import Span, spans
from ..terms import Term, variables
from .summation import delta, eta, high, low

w, error = variables("w error")
X, A, M, F = spans("X A M f")

_exact = A.lo.equals(M.lo) & A.hi.equals(M.hi)


def _axis(name: str, slope: Term, first: Term, last: Term) -> Lemma:
    total = gadgets.incline(A, lambda x: x, X, slope)
    return Lemma(
        f"affine({name})",
        f"Along an axis where the model is {name}, its bounds stay its values at two corners of the box.",
        given=[w >= 0, _exact],
        shows=total.lo.equals(M.lo + slope * first) & total.hi.equals(M.hi + slope * last),
    )


THEOREM = Lemma(
    "affine(total)",
    "f is near the model at those two corners, so the model's bounds are within δ of f's range.",
    requires=[Condition("δ covers the model's error", error + eta <= delta)],
    follows=[_axis("rising", w, X.lo, X.hi), _axis("falling", -w, X.hi, X.lo)],
    given=[_exact, (abs(F.lo - M.lo) <= error) & (abs(F.hi - M.hi) <= error), (F.lo >= low) & (F.hi <= high)],
    shows=(A + Span(-eta, eta)).within(low - delta, high + delta),
)
THEOREMS = [THEOREM]
