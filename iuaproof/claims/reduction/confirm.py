"""Confirms a reduction: the built network against the formula's truth values, in mpmath."""

from dataclasses import dataclass

import numpy as np

from ...confirm import precise
from ...confirm.confirmation import Confirmation, Disagreement
from ...kernel.claims.reduction import Reduction
from ...kernel.interval import point
from ...kernel.network import Network
from ...kernel.numbers import HALF, Q

_UNITS = 60_000  # points times units that mpmath is given


@dataclass(frozen=True)
class AtPoints(Confirmation):
    """`boxes` counts points. `worst` is the output's distance from 0 or 1, divided by the 1/2 − δ allowed."""

    value: float | None  # the output at the witness


def confirm(claim: Reduction, witness: str | None, network: Network) -> AtPoints:
    """At the witness and at random assignments; where the claim is about every input, also between assignments."""
    narrow, count = claim.formula.narrowed(), int(np.clip(_UNITS // network.size, 3, 32))
    sixteenths = np.random.default_rng(0).integers(0, 17, (narrow.variables, count))
    corners = count if witness else (count + 1) // 2
    sixteenths[:, :corners] = sixteenths[:, :corners] % 2 * 16
    if witness:
        sixteenths[:, 0] = [16 * int(bit) for bit in witness]
    found = precise.network_on(network, point(sixteenths.astype(object) * Q(1, 16)))
    worst, slop = 0.0, precise.mp.ldexp(1, -90)
    for j, (output,) in enumerate(found):
        lo, hi = precise.ends(output)
        if lo < -slop or hi > 1 + slop:
            raise Disagreement(f"the proved network leaves [0, 1] at point {j}")
        if claim.answer != "trivial":
            is_true = (narrow.form == "cnf") != bool(narrow.missed((sixteenths[:, j] > 8).tolist()))
            allowed = precise.ends(precise.interval(HALF - claim.delta))[0]
            worst = max(worst, float((1 - lo if is_true else hi) / allowed))
            if worst > 1:
                raise Disagreement(f"the proved network is on the wrong side of its gap at point {j}")
    value = float(precise.ends(found[0][0])[0]) if witness else None
    at_witness = "" if value is None else f"; the output at the assignment is {value:.9g}"
    return AtPoints("sampled", count, worst, count, f"at {count} points{at_witness}", value)
