"""The one door to certificates, their rules and their check: no other module imports these from the kernel."""

from collections.abc import Sequence
from typing import cast

from .kernel.certificate import AnyClaim, AnyStep, Certificate, decode, obligations
from .kernel.check import Checked, build, check, check_lemma, check_unlisted, derive
from .kernel.rule import Claim, Goal, Step
from .kernel.rules.affine import Affine
from .kernel.rules.clamp import Ladders, Ramp
from .kernel.rules.compose import Compose, Part, Vector, cell_modulus, enclosure, recomposed
from .kernel.rules.extent import Extent, Extremes, Point, Range, plainly
from .kernel.rules.grid import Grid, GridBox, all_boxes, heights, maximal_boxes, modulus, shape_of
from .kernel.rules.labelled import CLASSES, COORDINATES, POINTS, Refutation, Robust, check_conflict, check_misclassified
from .kernel.rules.reduction import ANSWERS, Gap, Reduction
from .kernel.rules.robust import Face, Margin, Output, Regions
from .kernel.rules.slices import Levels, Switch
from .kernel.rules.tree import Token, Tree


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
