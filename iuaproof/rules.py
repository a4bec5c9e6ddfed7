"""The one door to certificates, their rules and their check: no other module imports these from the kernel."""

from .kernel.certificate import AnyClaim, AnyStep, Certificate, decode, obligations
from .kernel.check import Checked, build, check, check_lemma, check_unlisted, derive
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
