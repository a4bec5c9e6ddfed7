"""A proof's steps, as the layers above the kernel need to know them."""

from collections.abc import Sequence
from typing import cast

from ..kernel.rule import Claim, Goal, Step
from ..rules import (
    Affine,
    AnyClaim,
    AnyStep,
    Certificate,
    Compose,
    Gap,
    Grid,
    Regions,
    Switch,
    Tree,
    Vector,
    obligations,
)


def certificate_of(claim: Claim, steps: Sequence[Step], float32: bool = False) -> Certificate:
    proof = cast(list[AnyStep], list(steps))
    return Certificate(1, cast(AnyClaim, claim), "float32" if float32 else "exact", proof, obligations(steps))


def tag_of(part: Claim | Step | type[Claim]) -> str:
    """A claim's kind or a step's rule, as a certificate writes it."""
    return str(part.__struct_config__.tag)


def construction_of(*steps: Step) -> str:
    """As `certify` names it: `composed` for several steps, and a step's rule where there is no other name."""
    match steps:
        case [Grid(construction=construction)]:
            return construction
        case [Tree()]:
            return "compact"
        case [step]:
            return tag_of(step)
    return "composed"


def goal_of(step: Step) -> Goal | None:
    """What the step approximates, if that is not the claim's own function."""
    return step.goal if isinstance(step, Affine | Grid | Tree | Compose | Vector) else None


def switch_of(step: Step) -> Switch | None:
    """The step unit that its gadgets are made of, if it has any."""
    return step.switch if isinstance(step, Grid | Tree | Regions | Gap) else None
