"""What a proof takes on trust."""

from typing import Any

from ..claims.kind import Kind
from ..exporting.rocq.coverage import covered
from ..formats.wording import runtime_bits
from ..kernel.errors import Failure
from ..kernel.precision import FLOAT32, FLOAT64, Precision
from ..present.document import Block, Bullets, Code, say

_ALWAYS = [
    "The code of iuaproof's kernel, with its axioms and the predicates that state the claim; and Python.",
    "IEEE 754 doubles, for + − × ÷ in NumPy and SciPy.",
    "Arb's ball arithmetic and FLINT's rationals, through python-flint.",
    "z3, when it answers unsat.",
    "sympy, for the conditions on the numbers.",
    "lark's parse of each formula, and the decoding of the certificate's claim.",
]
_ROCQ = say(
    Code("iuaproof export CERT --rocq DIR"),
    " writes an approximation as a theorem that the Rocq prover checks. That theorem is about the real numbers, and "
    "not about evaluation in floating point. It rests on none of the above, but on Rocq and on the two files that "
    "state it: a page of definitions, and the data of f and the network.",
)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _runtime(precision: Precision) -> str:
    bits = str(runtime_bits(precision)).translate(_RAISED)
    return f"that a runtime computes the activation t with an error of at most 2⁻{bits}·max(1, |t|)."


def _is_covered(kind: Kind[Any]) -> bool:
    try:
        covered(kind.certificate)
    except Failure:
        return False
    return True


def trusted(kind: Kind[Any] | None = None) -> list[Block]:
    """For one certificate, or for any."""
    items = list(_ALWAYS)
    if kind is None:
        for precision in (FLOAT32, FLOAT64):
            items.append(f"For {precision.name} evaluation with an activation other than ReLU: {_runtime(precision)}")
        items.append("z3's answer that a reduction's formula is unsatisfiable, or a tautology.")
    else:
        precision = kind.certificate.arithmetic
        if precision.rounds and kind.activation() not in (None, "relu"):
            items.append(f"For {precision.name} evaluation only: {_runtime(precision)}")
        items += [f"{item}." for item in kind.trusted()]
    return [
        Bullets([[item] for item in items]),
        say(
            "The search that writes a certificate is not trusted, nor are the lemmas and the rules that apply them. "
            "mpmath only confirms a result afterwards, and this document, with its pictures, only reports on it."
        ),
        *[_ROCQ] * (kind is None or _is_covered(kind)),
    ]
