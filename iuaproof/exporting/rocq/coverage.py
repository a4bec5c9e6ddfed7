"""Which certificates the export to Rocq covers."""

from typing import TypeAlias

from ...kernel.claims.approximation import Approximation
from ...kernel.errors import Undecided, require
from ...proofs.certificate import Certificate
from ...proofs.rules.affine import Affine
from ...proofs.rules.grid import Grid
from ...proofs.rules.monotone import Monotone
from ...proofs.rules.tree import Tree
from ...proofs.steps import construction_of, tag_of
from .formulas import Formula, formula_of, in_one_graph

Step: TypeAlias = Affine | Grid | Monotone | Tree

ACTIVATIONS = {"relu": "ReLU", "sigmoid": "Sigmoid", "tanh": "Tanh"}
_COVERS = "the export to Rocq covers"


def covered(certificate: Certificate) -> tuple[Approximation, Step, Formula]:
    """The claim, its one step and its function; or `Undecided`, naming what is not covered."""
    claim, steps = certificate.claim, certificate.proof
    if not isinstance(claim, Approximation):
        raise Undecided(f"{_COVERS} approximations, and this certificate's kind is {tag_of(claim)}")
    require(bool(steps), "the certificate's proof has no step", Undecided)
    if len(steps) > 1 or not isinstance(step := steps[0], Step):
        raise Undecided(
            f"{_COVERS} the constructions monotone, compact, shallow and paper, and this certificate's is "
            f"{construction_of(*steps)}. Certify one output at a time, with one of those as `construction`"
        )
    require(step.goal is None, f"{_COVERS} no step with a `goal` other than its claim", Undecided)
    known = ", ".join(ACTIVATIONS)
    require(
        claim.activation in ACTIVATIONS, f"{_COVERS} the activations {known}, and not {claim.activation}", Undecided
    )
    squashed = claim.activation != "relu" and certificate.limits is not None and certificate.limits[1] is None
    require(not squashed, f"{_COVERS} {claim.activation} only with a ceiling among its `limits`", Undecided)
    return claim, step, formula_of(*in_one_graph(claim.graph))
