"""The claim that bounds are within δ of a function's range."""

from collections.abc import Sequence
from typing import Any, cast

from ...confirm import extent
from ...kernel.certificate import Certificate
from ...kernel.check import Checked
from ...kernel.numbers import Side, above, below, nearest
from ...kernel.rules.extent import Extent, Point, Range
from ..claims import Property
from ..results import Rows, decimal, shortened
from .approximation import domain_fields, domain_rows


def _parts(certificate: Certificate) -> tuple[Range, Extent]:
    return cast(Range, certificate.claim), cast(Extent, certificate.proof[-1])


def outward(bounds: Sequence[Side]) -> list[list[float]]:
    return [[below(lo), above(hi)] for lo, hi in bounds]


def bounds_rows(bounds: Sequence[Side]) -> Rows:
    labels = ["bounds"] if len(bounds) == 1 else [f"output {i}" for i in range(len(bounds))]
    return [(label, f"[{decimal(lo)}, {decimal(hi)}]") for label, (lo, hi) in zip(labels, bounds, strict=True)]


def _cells(step: Extent) -> int:
    return sum(evidence.refinement.count(".") for evidence in step.outputs)


def describe(certificate: Certificate) -> Rows:
    claim, step = _parts(certificate)

    def place(at: Point) -> str:
        return shortened(", ".join(f"{axis.name}={nearest(x):.9g}" for axis, x in zip(claim.domain, at, strict=True)))

    rows = [
        ("claim", "the bounds hold the function's range on the domain, and each end is within δ of it"),
        ("function", shortened(claim.function, 120)),
        *domain_rows(claim.domain),
        ("δ", decimal(claim.delta)),
        *bounds_rows(claim.bounds),
    ]
    if len(step.outputs) == 1:
        rows += [("low at", place(step.outputs[0].lowest)), ("high at", place(step.outputs[0].highest))]
    return [*rows, ("cells", f"{_cells(step):,}")]


def fields(certificate: Certificate) -> dict[str, Any]:
    claim, step = _parts(certificate)
    return {
        "function": claim.function,
        "domain": domain_fields(claim.domain),
        "delta": nearest(claim.delta),
        "deltas": [nearest(claim.delta)] * len(claim.bounds),
        "bounds": outward(claim.bounds),
        "points": [[list(map(str, at)) for at in (each.lowest, each.highest)] for each in step.outputs],
        "cells": _cells(step),
    }


def confirm(certificate: Certificate, checked: Checked) -> extent.AtExtremes:
    return extent.confirm(*_parts(certificate))


def properties(certificate: Certificate, checked: Checked, count: int, seed: int) -> list[Property]:
    return []


def trusted(certificate: Certificate) -> list[str]:
    return []
