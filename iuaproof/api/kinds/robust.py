"""The claim that a classifier is provably robust on labelled points."""

from collections import Counter
from typing import Any, Literal, cast

import numpy as np

from ...confirm import robust
from ...kernel.certificate import Certificate
from ...kernel.check import Checked
from ...kernel.network import Network
from ...kernel.numbers import HALF, nearest, show
from ...kernel.rules.labelled import Robust
from ...kernel.rules.robust import Margin, Regions
from ..claims import Property
from ..results import Rows, decimal, shortened
from .approximation import domain_fields, domain_rows


def classes_text(claim: Robust) -> str:
    """Which output stands for which label, and how many points have it."""
    counts = Counter(claim.labels)
    places = ["below 1/2", "above 1/2"] if claim.binary else [f"output {i}" for i in range(len(claim.classes))]
    return shortened(", ".join(f"{places[i]}: {name} ({counts[i]:,})" for i, name in enumerate(claim.classes)))


def describe(certificate: Certificate) -> Rows:
    claim, last = cast(Robust, certificate.claim), certificate.proof[-1]
    decides = "stay on the label's side of 1/2" if claim.binary else "put the label's output above all others"
    rows = [("claim", f"on each point's ℓ∞ ball within the domain, the network's interval bounds {decides}")]
    if claim.function is not None:
        rows = [("claim", f"{rows[0][1]}, as the function does"), ("function", shortened(claim.function))]
    rows += [
        ("points", f"{len(claim.points):,}"),
        ("radius", decimal(claim.radius)),
        ("classes", classes_text(claim)),
        *domain_rows(claim.domain),
        ("activation", claim.activation),
    ]
    if isinstance(last, Margin):
        rows += [("margin", show(last.margin))]
    if isinstance(last, Regions):
        regions = [region for output in last.outputs for region in output.regions]
        rows += [("construction", f"{len(regions):,} regions with {sum(map(len, regions)):,} faces")]
    return rows


def fields(certificate: Certificate) -> dict[str, Any]:
    claim, last = cast(Robust, certificate.claim), certificate.proof[-1]
    found = {
        "function": claim.function,
        "domain": domain_fields(claim.domain),
        "features": list(claim.features),
        "classes": list(claim.classes),
        "points": len(claim.points),
        "radius": nearest(claim.radius),
        "threshold": nearest(claim.threshold),
        "activation": claim.activation,
        "construction": last.__struct_config__.tag,
    }
    return found | ({"margin": nearest(last.margin)} if isinstance(last, Margin) else {})


def confirm(certificate: Certificate, checked: Checked) -> robust.BallsConfirmation:
    last = certificate.proof[-1]
    margin = last.margin if isinstance(last, Margin) else HALF
    return robust.confirm(cast(Robust, certificate.claim), cast(Network, checked.network), margin)


def properties(certificate: Certificate, checked: Checked, count: int, seed: int) -> list[Property]:
    """Can an output cross the threshold? Not on a ball; but it can once the box reaches a ball of another class."""
    claim, rng = cast(Robust, certificate.claim), np.random.default_rng(seed)
    balls, labels, found = claim.balls(), np.array(claim.labels), list[Property]()
    for number, index in enumerate(np.repeat(rng.permutation(len(labels)), 2)[:count]):
        ball, witness, rivals = balls[:, index], None, np.flatnonzero(labels != labels[index])
        if number % 2:
            if not len(rivals):
                continue
            rival = rng.choice(rivals)
            ball, witness = ball.hull(balls[:, rival]), claim.points[rival]
        classes = [1] if claim.binary else range(len(claim.classes))
        sides: list[Literal["<=", ">="]] = ["<=" if label == labels[index] else ">=" for label in classes]
        unsafe = tuple((output, side, claim.threshold) for output, side in enumerate(sides))
        found.append(Property(tuple(zip(ball.lo, ball.hi, strict=True)), unsafe, witness))
    return found


def trusted(certificate: Certificate) -> list[str]:
    return []
