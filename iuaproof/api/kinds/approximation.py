"""The claim that a network δ-interval approximates a function."""

import itertools
from typing import Any, cast

from ...confirm import approximation
from ...kernel.certificate import Certificate
from ...kernel.check import Checked
from ...kernel.formula import CONSTANTS, RESERVED
from ...kernel.function import Function
from ...kernel.network import Network
from ...kernel.numbers import nearest
from ...kernel.rule import Approximation, Axis
from ...kernel.rules.grid import Grid
from ..claims import Property
from ..questions import range_questions
from ..results import Rows, decimal, shortened


def construction(certificate: Certificate) -> str:
    """`paper`, `shallow`, `compact`, `affine`, or `composed` for a proof of several steps."""
    if len(certificate.proof) != 1:
        return "composed"
    (step,) = certificate.proof
    rule = str(step.__struct_config__.tag)
    return step.construction if isinstance(step, Grid) else "compact" if rule == "tree" else rule


def domain_text(domain: tuple[Axis, ...]) -> str:
    """As `--domain` takes it, with runs such as x1..x9 joined."""

    def run(item: tuple[int, Axis]) -> tuple[Any, ...]:
        position, axis = item
        stem = axis.name.rstrip("0123456789")
        index = axis.name[len(stem) :]
        return (
            stem,
            int(index) - position if index[:1] not in ("", "0") and len(index) < 9 else axis.name,
            axis.lo,
            axis.hi,
        )

    parts = []
    for _, group in itertools.groupby(enumerate(domain), run):
        axes = [axis for _, axis in group]
        names = [f"{axes[0].name}..{axes[-1].name}"] if len(axes) > 3 else [axis.name for axis in axes]
        parts += [f"{name}={decimal(axes[0].lo)}:{decimal(axes[0].hi)}" for name in names]
    return ", ".join(parts)


def shadowing(function: Function) -> list[str]:
    """The variables that the function reads under the name of a constant or of a function, such as e."""
    read = (function.variables[int(node.numbers[0].p)] for node in function.nodes if node.op == "var")
    return [name for name in read if name in RESERVED]


def domain_rows(domain: tuple[Axis, ...]) -> Rows:
    """The domain, with a word on any variable that a reader would take for a constant."""
    taken = [("note", f"{axis.name} is a variable here, not the constant") for axis in domain if axis.name in CONSTANTS]
    return [("domain", shortened(domain_text(domain))), *taken]


def domain_fields(domain: tuple[Axis, ...]) -> dict[str, list[str]]:
    return {axis.name: [str(axis.lo), str(axis.hi)] for axis in domain}


def describe(certificate: Certificate) -> Rows:
    claim = cast(Approximation, certificate.claim)
    return [
        (
            "claim",
            "on every box of the domain, the network's interval bounds are within δ of the function's range",
        ),
        ("function", shortened(claim.function)),
        *domain_rows(claim.domain),
        ("δ", decimal(claim.delta)),
        ("activation", claim.activation),
        ("construction", construction(certificate)),
    ]


def fields(certificate: Certificate) -> dict[str, Any]:
    claim = cast(Approximation, certificate.claim)
    return {
        "function": claim.function,
        "domain": domain_fields(claim.domain),
        "delta": nearest(claim.delta),
        "deltas": [nearest(claim.delta)] * len(claim.goal().graph.outputs),
        "activation": claim.activation,
        "construction": construction(certificate),
    }


def confirm(certificate: Certificate, checked: Checked) -> approximation.Confirmation:
    return approximation.confirm(certificate.claim.goal(), cast(Network, checked.network))


def properties(certificate: Certificate, checked: Checked, count: int, seed: int) -> list[Property]:
    goal = certificate.claim.goal()
    return range_questions(cast(Network, checked.network), goal.box, goal.delta, count, seed)


def trusted(certificate: Certificate) -> list[str]:
    return []
