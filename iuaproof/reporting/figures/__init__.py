"""The pictures of a certificate. They are drawn in floats, and a certificate that fails gets those it can."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ...kernel.certificate import Certificate
from ...kernel.check import Checked, build
from ...kernel.errors import Failure
from ...kernel.network import Network
from ...kernel.rule import Approximation, Context
from ...kernel.rules.extent import Range
from ...kernel.rules.grid import Grid
from ...kernel.rules.labelled import Robust
from ...kernel.rules.reduction import Reduction
from ...kernel.rules.tree import Tree
from ..canvas import styled
from ..model import Block, Heading, say
from . import approximation, claims, explorer, recipe

# What reading or drawing unchecked data may raise.
MALFORMED = (Failure, ArithmeticError, LookupError, ValueError, TypeError, AttributeError, MemoryError)

Drawing = Callable[[], Sequence[Block]]


def _of_claim(certificate: Certificate, network: Network | None) -> Iterator[tuple[str, Drawing]]:
    claim = certificate.claim
    if isinstance(claim, Range):
        yield "The function and its bounds", partial(claims.extent, claim)
    elif isinstance(claim, Approximation):
        yield "The function and the network", partial(approximation.overview, claim.goal(), network)
        if network:
            yield "The worst boxes", partial(approximation.worst, claim.goal(), network)
            yield "", partial(explorer.explorer, claim.goal(), network)
    elif isinstance(claim, Robust) and network:
        yield "The classifier", partial(claims.classifier, claim, network)
    elif isinstance(claim, Reduction) and network:
        yield "The gap", partial(claims.gap, claim, getattr(certificate.proof[-1], "witness", None), network)


def _of_steps(certificate: Certificate) -> Iterator[tuple[str, Drawing]]:
    """However long the proof, one step is drawn: the one with the most slices."""
    steps = [(index, step) for index, step in enumerate(certificate.proof) if hasattr(step, "switch")]
    if not steps:
        return
    index, step = max(steps, key=lambda item: len(getattr(item[1], "slices", ())))
    context, place = Context(certificate.claim, certificate.precision == "float32"), ""
    if len(certificate.proof) > 1:
        place = f" of step {index}"
    if isinstance(step, Grid | Tree):
        yield f"The slices and the cells{place}", partial(recipe.slices_and_cells, step, context)
    yield f"The gadgets{place}", partial(recipe.gadgets_of, step, context)


def figures(certificate: Certificate, checked: Checked) -> list[Block]:
    blocks: list[Block] = [say("The pictures are computed in floating point. They illustrate, and prove nothing.")]
    network = checked.network
    # An undecided check may have met a limit, which building would only meet again.
    if checked.verdict == "rejected" and network is None and hasattr(certificate.claim, "activation"):
        try:
            network = build(certificate)[0]
        except MALFORMED as error:
            blocks += [say(f"The certificate's network cannot be built: {error}.")]
    for title, drawing in [*_of_claim(certificate, network), *_of_steps(certificate)]:
        try:
            with styled(), np.errstate(all="ignore"):
                drawn = drawing()
        except MALFORMED as error:
            drawn = [say(f"Not drawn: {error}.")] if title else []
        blocks += [Heading(title, 2), *drawn] if title else drawn
    return blocks
