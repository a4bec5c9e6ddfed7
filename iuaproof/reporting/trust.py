"""What a proof takes on trust."""

from typing import Any

from ..claims.kind import Kind
from ..present.document import Block, Bullets, say

_ALWAYS = [
    "The code of iuaproof's kernel, with its axioms and the predicates that state the claim; and Python.",
    "IEEE 754 doubles, for + − × ÷ in NumPy and SciPy.",
    "Arb's ball arithmetic and FLINT's rationals, through python-flint.",
    "z3, when it answers unsat.",
    "sympy, for the conditions on the numbers.",
    "lark's parse of each formula, and the decoding of the certificate's claim.",
]
_RUNTIME = "that a runtime computes the activation t with an error of at most 2⁻²⁰·max(1, |t|)."


def trusted(kind: Kind[Any] | None = None) -> list[Block]:
    """For one certificate, or for any."""
    items = list(_ALWAYS)
    if kind is None:
        items.append(f"For float32 evaluation with an activation other than ReLU: {_RUNTIME}")
        items.append("z3's answer that a reduction's formula is unsatisfiable, or a tautology.")
    else:
        if kind.certificate.precision == "float32" and kind.activation() not in (None, "relu"):
            items.append(f"For float32 evaluation only: {_RUNTIME}")
        items += [f"{item}." for item in kind.trusted()]
    return [
        Bullets([[item] for item in items]),
        say(
            "The search that writes a certificate is not trusted, nor are the lemmas and the rules that apply them. "
            "mpmath only confirms a result afterwards, and this document, with its pictures, only reports on it."
        ),
    ]
