"""Chooses the parameters of a reduction, and finds its witness."""

from ..kernel.clauses import Formula, solve
from ..kernel.errors import Undecided
from ..kernel.numbers import HALF, ONE, ZERO, Q, show
from ..kernel.rules.reduction import ANSWERS, Gap, Reduction
from .parameters import Setting, least_theta, output_noise, power_below, switch


def witness_of(formula: Formula) -> str | None:
    """A witness, extended to the variables that split the formula's clauses."""
    narrow = formula.narrowed()  # first, since it refuses a formula past the limits
    found = solve(formula)
    if found is None:
        return None
    bits = list(found)
    for *others, last in narrow.clauses:
        if last > len(bits):  # a fresh variable helps its first clause if that needs it, and otherwise the next
            bits.append(any(narrow.helps(literal, bits) for literal in others) != (narrow.form == "cnf"))
    return "".join(str(int(bit)) for bit in bits)


def prove(formula: Formula, delta: Q, witness: str | None, setting: Setting) -> tuple[Reduction, Gap]:
    trivial = delta >= HALF
    room = Q(1, 4) if trivial else HALF - delta
    eta = output_noise(setting, (ZERO, ONE), ZERO, ONE)
    most = power_below(min(room / 2, Q(1, 5 * len(formula.narrowed().clauses) + 4)))
    least = least_theta(setting)
    if least > most or 4 * eta >= room:
        raise Undecided(
            f"the gap needs a step within {show(most)} of 0 and 1, and rounding does not let {setting.activation.name} "
            "come that close; try a smaller δ, or relu"
        )
    unit = switch(setting, least and most, ONE)
    answer = "trivial" if trivial else ANSWERS[formula.form][witness is None]
    claim = Reduction(formula.form, formula.variables, formula.clauses, delta, setting.activation.name, answer)
    return claim, Gap("5.8" if trivial else "6.7" if formula.form == "cnf" else "B.5", unit, eta, witness)
