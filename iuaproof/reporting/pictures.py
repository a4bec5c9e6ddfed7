"""The pictures of a certificate. They are drawn in floats, and a certificate that fails gets those it can."""

from functools import partial
from typing import Any

import numpy as np

from ..claims.checking import Checked
from ..claims.kind import Drawings, Kind
from ..kernel.errors import Failure
from ..present.canvas import styled
from ..present.document import Block, Heading, say
from ..proofs.activations import squashable
from ..proofs.certificate import Certificate
from ..proofs.replay import sketch
from ..proofs.rules.grid import Grid
from ..proofs.rules.tree import Tree
from ..proofs.steps import unit_of
from . import recipe

# Unchecked data may have numbers beyond the doubles, or lists of the wrong length.
_UNDRAWABLE = (Failure, ArithmeticError, LookupError, ValueError, MemoryError)


def _of_steps(certificate: Certificate, activation: str | None) -> Drawings:
    """However long the proof, one step is drawn: the one with the most slices."""
    steps = [(index, step, switch) for index, step in enumerate(certificate.proof) if (switch := unit_of(step))]
    if not steps or activation is None:
        return {}
    index, step, switch = max(steps, key=lambda each: len(each[1].slices) if isinstance(each[1], Grid | Tree) else 0)
    place = f" of step {index}" if len(certificate.proof) > 1 else ""
    drawings: Drawings = {}
    if isinstance(step, Grid | Tree):
        drawings[f"The slices and the cells{place}"] = partial(recipe.slices_and_cells, step, certificate.claim)
    return drawings | {f"The gadgets{place}": lambda: recipe.gadgets_of(step, switch, squashable(activation))}


def pictures_of(kind: Kind[Any], checked: Checked) -> list[Block]:
    blocks: list[Block] = [say("The pictures are computed in floating point. They illustrate, and prove nothing.")]
    network = checked.network
    # An undecided check may have met a limit, which building would only meet again.
    if checked.verdict == "rejected" and network is None and kind.activation() is not None:
        try:
            network = sketch(kind.certificate)
        except _UNDRAWABLE as error:
            blocks.append(say(f"The certificate's network cannot be built: {error}."))
    for title, draw in (kind.figures(network) | _of_steps(kind.certificate, kind.activation())).items():
        try:
            with styled(), np.errstate(all="ignore"):
                drawn = draw()
        except _UNDRAWABLE as error:
            drawn = [say(f"Not drawn: {error}.")] if title else []
        blocks += [Heading(title, 2), *drawn] if title else drawn
    return blocks
