"""What a proof takes on trust."""

from ..api.claims import kind_of
from ..kernel.certificate import Certificate
from .model import Block, Bullets, say

_ALWAYS = [
    "The code of iuaproof's kernel, and Python.",
    "IEEE 754 doubles, for + − × ÷ in NumPy and SciPy.",
    "Arb's ball arithmetic and FLINT's rationals, through python-flint.",
    "z3, when it answers unsat.",
]
_INDUCTION = (
    "Induction over axes, boxes, slices and trees. z3 proves the single steps; that they chain as the text says, and "
    "that the symbols mean what it says, is part of the kernel's design and is not checked by a machine."
)
_RUNTIME = "that a runtime computes the activation t with an error of at most 2⁻²⁰·max(1, |t|)."


def trusted(certificate: Certificate | None = None) -> list[Block]:
    """For one certificate, or for any."""
    activation = "" if certificate is None else getattr(certificate.claim, "activation", None)
    items = [*_ALWAYS, "sympy, for the conditions on the numbers."]
    items += ["lark's parse of each formula, and msgspec's of the certificate.", _INDUCTION]
    if certificate is None:
        items += [f"For float32 evaluation with an activation other than ReLU: {_RUNTIME}"]
        items += ["z3's answer that a reduction's formula is unsatisfiable, or a tautology."]
    else:
        if certificate.precision == "float32" and activation not in (None, "relu"):
            items += [f"For float32 evaluation only: {_RUNTIME}"]
        items += [f"{item.rstrip('.')}." for item in kind_of(certificate).trusted(certificate)]
    return [
        Bullets([[item] for item in items]),
        say(
            "The search that writes a certificate is not trusted. mpmath only confirms a result afterwards, and this "
            "document, with its pictures, only reports on it."
        ),
    ]
