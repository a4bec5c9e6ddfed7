"""The claim that a formula's network is on one side of the gap."""

import random
from typing import Any, cast

from ...confirm import reduction
from ...formats.writing import counted
from ...kernel.certificate import Certificate
from ...kernel.check import Checked
from ...kernel.network import Network
from ...kernel.numbers import HALF, ONE, ZERO, Q, nearest
from ...kernel.rules.reduction import Gap, Reduction
from ..claims import Property
from ..results import Rows, decimal, shortened

_SIDES = {
    "satisfiable": ("satisfiable", "greatest", 1),
    "unsatisfiable": ("unsatisfiable", "greatest", -1),
    "falsifiable": ("not a tautology", "least", -1),
    "tautology": ("a tautology", "least", 1),
}


def _parts(certificate: Certificate) -> tuple[Reduction, Gap]:
    return cast(Reduction, certificate.claim), cast(Gap, certificate.proof[-1])


def assignment(certificate: Certificate) -> list[int] | None:
    """The witness on the formula's own variables, as DIMACS literals."""
    claim, step = _parts(certificate)
    if step.witness is None:
        return None
    return [i if bit == "1" else -i for i, bit in enumerate(step.witness[: claim.variables], 1)]


def trusted(certificate: Certificate) -> list[str]:
    answer = cast(Reduction, certificate.claim).answer
    if answer not in ("unsatisfiable", "tautology"):
        return []
    return [f"z3, for the answer that the formula is {_SIDES[answer][0]}; no proof of that is checked"]


def _written(claim: Reduction) -> str:
    inner, outer, empty, none = ("∨", "∧", "false", "true") if claim.form == "cnf" else ("∧", "∨", "true", "false")
    parts = (f" {inner} ".join(f"{'¬' * (x < 0)}X{abs(x)}" for x in clause) or empty for clause in claim.clauses)
    return f" {outer} ".join(f"({part})" for part in parts) or none


def describe(certificate: Certificate) -> Rows:
    claim = cast(Reduction, certificate.claim)
    narrow, noun = claim.formula.narrowed(), "clause" if claim.form == "cnf" else "term"
    if claim.answer == "trivial":
        statement = (
            "[0.5, 0.5] is within δ of the network's range. That is the trivial answer of Theorem 5.8: every output is "
            "in [0, 1], so it holds for any formula once δ ≥ 1/2, and says nothing about this one. "
            "A δ below 1/2 tells formulas apart"
        )
    else:
        status, end, side = _SIDES[claim.answer]
        bound = f"{'above 1/2 + δ' if side > 0 else 'below 1/2 − δ'} = {decimal(HALF + side * claim.delta)}"
        statement = (
            f"the formula is {status}, and the network's {end} value on [0, 1]^{narrow.variables} is {bound} "
            f"(Proposition {'6.7' if claim.form == 'cnf' else 'B.5'})"
        )
    size = f"a {claim.form.upper()} of {counted(len(claim.clauses), noun)} in {counted(claim.variables, 'variable')}"
    rows = [("claim", statement), ("formula", size + (f": {_written(claim)}" if len(_written(claim)) < 200 else ""))]
    if narrow != claim.formula:
        fresh = counted(narrow.variables - claim.variables, "fresh variable")
        rows += [("split", f"into {counted(len(narrow.clauses), noun)} of one to three literals, with {fresh}")]
    rows += [("δ", decimal(claim.delta)), ("activation", claim.activation)]
    if literals := assignment(certificate):
        rows += [("assignment", shortened(" ".join(map(str, literals))))]
    return rows + [("trusted", text) for text in trusted(certificate)]


def fields(certificate: Certificate) -> dict[str, Any]:
    claim = cast(Reduction, certificate.claim)
    trivial = claim.answer == "trivial"
    return {
        "form": claim.form,
        "variables": claim.variables,
        "clauses": len(claim.clauses),
        "inputs": claim.formula.narrowed().variables,
        "delta": nearest(claim.delta),
        "deltas": [nearest(claim.delta)],
        "activation": claim.activation,
        "answer": claim.answer,
        "satisfiable" if claim.form == "cnf" else "tautology": None if trivial else _SIDES[claim.answer][2] > 0,
        "assignment": assignment(certificate),
        "trusted": trusted(certificate),
    } | ({"bounds": [[0.5, 0.5]]} if trivial else {})


def confirm(certificate: Certificate, checked: Checked) -> reduction.AtPoints:
    claim, step = _parts(certificate)
    return reduction.confirm(claim, step.witness, cast(Network, checked.network))


def properties(certificate: Certificate, checked: Checked, count: int, seed: int) -> list[Property]:
    """The question of Corollary 6.8, then easier ones with the same answer, in which ever more inputs are fixed."""
    claim, step = _parts(certificate)
    m, rng = claim.formula.narrowed().variables, random.Random(seed)
    if claim.answer == "trivial":  # all that is proved is that the output stays in [0, 1]
        return [Property(((ZERO, ONE),) * m, ((0, "<=", -HALF), (0, ">=", ONE + HALF)), None)]
    bits = tuple(Q(int(bit)) for bit in step.witness or rng.choices("01", k=m))
    found, count = [], min(count, m)
    for number in range(count):
        fixed = set(rng.sample(range(m), number * m // count))
        box = tuple((bit, bit) if j in fixed else (ZERO, ONE) for j, bit in enumerate(bits))
        found.append(Property(box, ((0, ">=" if claim.form == "cnf" else "<=", HALF),), bits if step.witness else None))
    return found
