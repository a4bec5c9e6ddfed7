"""A proof's steps, as the layers above the kernel need to know them."""

from ..kernel.claims.claim import Claim, Goal
from .rule import Approximating, ProofStep
from .rules.grid import Grid
from .rules.reduction import Gap
from .rules.robust import Regions
from .rules.slices import StepUnit
from .rules.tree import Tree


def tag_of(part: Claim | ProofStep | type[Claim]) -> str:
    """A claim's kind or a step's rule, as a certificate writes it."""
    return str(part.__struct_config__.tag)


def construction_of(*steps: ProofStep) -> str:
    """As `certify` names it: `composed` for several steps, and a step's rule where there is no other name."""
    match steps:
        case [Grid(construction=construction)]:
            return construction
        case [Tree()]:
            return "compact"
        case [step]:
            return tag_of(step)
    return "composed"


def goal_of(step: ProofStep) -> Goal | None:
    """What the step approximates, if that is not the claim's own function."""
    return step.goal if isinstance(step, Approximating) else None


def unit_of(step: ProofStep) -> StepUnit | None:
    """The step unit that its gadgets are made of, if it has any."""
    return step.switch if isinstance(step, Grid | Tree | Regions | Gap) else None
