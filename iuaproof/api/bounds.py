"""`bounds`: plain interval propagation through a certified network, and the enclosure of f that it gives."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kernel.errors import Invalid
from ..kernel.evidence import as_interval
from ..kernel.interval import Array, Interval
from ..kernel.numbers import Q, above, nearest, number
from ..kernel.rule import Approximation, Axis, box_of
from ..kernel.tabulated import tabulated
from ..search.floats import network_bounds
from .check import CertificateLike, checked_once
from .kinds.approximation import domain_text
from .problem import Domain, Number, read_domain
from .results import Result, Rows, returning, shortened


@dataclass(frozen=True, kw_only=True)
class BoundsResult(Result):
    """The arrays are outputs × 2 for one box, and boxes × outputs × 2 for many.

    `enclosure` contains f's range. `bounds` are the network's own, which may miss it by δ. A claim that is no
    approximation has `bounds` alone.
    """

    enclosure: Array | None = None
    delta: float | None = None
    deltas: list[float] | None = None
    bounds: Array = field(default_factory=lambda: np.zeros((0, 2)))
    box: tuple[Axis, ...] = ()

    def fields(self) -> dict[str, Any]:
        own = {"bounds": self.bounds.tolist()} if self else {}
        if self.enclosure is None:
            return own
        return {"enclosure": self.enclosure.tolist(), "delta": self.delta, "deltas": self.deltas} | own

    def rows(self) -> Rows:
        delta = [] if self.delta is None else [("δ", f"{self.delta:.15g}")]
        if not self.box:
            return [("boxes", f"{len(self.bounds):,}"), *delta] if self else []
        box = ("box", shortened(domain_text(self.box)))
        if self.enclosure is None:
            return [box, *_per_output("bounds" if len(self.bounds) == 1 else "output", self.bounds)]
        enclosure = _per_output("enclosure", self.enclosure, " contains f")
        return [*enclosure, box, *delta, *_per_output("network", self.bounds, " may miss f by δ")]


def _per_output(label: str, intervals: Array, remark: str = "") -> Rows:
    several = len(intervals) > 1
    return [(f"{label} {i}" if several else label, f"{ends}{remark}") for i, ends in enumerate(intervals.tolist())]


def _with_both_ends(box: Domain | Mapping[str, Number]) -> Domain:
    """`x=0.3` stands for `x=0.3:0.3`."""
    if isinstance(box, Mapping):
        sides: Mapping[str, Any] = box
        lone = {name: (side, side) for name, side in sides.items() if np.ndim(side) == 0}
        return {**sides, **lone}
    texts = list(map(str, box)) if isinstance(box, Sequence) and not isinstance(box, str) else [str(box)]
    lone_value = r"=([^=:,]+)(?=,[^,=()]*=|,?\s*$)"
    return [text if text.lower().endswith(".vnnlib") else re.sub(lone_value, r"=\1:\1", text) for text in texts]


def box_within(box: Domain | Mapping[str, Number] | None, domain: tuple[Axis, ...]) -> tuple[Axis, ...]:
    """The user's sides in the domain's order. A variable that is left out keeps its whole side."""
    sides = {axis.name: axis for axis in domain}
    for axis in read_domain(_with_both_ends(box), "the box") if box else ():
        if axis.name not in sides:
            raise Invalid(f"the box names {axis.name}, but the domain is {shortened(domain_text(domain))}")
        if axis.lo < sides[axis.name].lo or axis.hi > sides[axis.name].hi:
            raise Invalid(f"{domain_text((axis,))} leaves the certified domain, {domain_text((sides[axis.name],))}")
        sides[axis.name] = axis
    return tuple(sides.values())


def _first_inside(end: Q) -> float:
    """The least double that is at least `end`, or that prints as a decimal that is: 0.3 is inside 0.3:1."""
    x = nearest(end)
    return x if math.isfinite(x) and number(repr(x)) >= end else above(end)


def _many(boxes: ArrayLike, domain: tuple[Axis, ...]) -> Interval:
    """Inputs × boxes. Each holds the user's box, whether its ends mean doubles or the decimals that they print as."""
    try:
        given = np.asarray(boxes)
        ends = given.astype(float, casting="same_kind" if given.dtype.kind == "c" else "unsafe")
    except (OverflowError, TypeError, ValueError) as error:
        raise Invalid(f"boxes must be an array of real numbers: {error}") from error
    if ends.ndim != 3 or ends.shape[1:] != (len(domain), 2):
        raise Invalid(f"boxes must have the shape (n, {len(domain)}, 2), not {ends.shape}")
    first = np.array([_first_inside(axis.lo) for axis in domain])
    last = np.array([-_first_inside(-axis.hi) for axis in domain])
    lo, hi = ends[:, :, 0], ends[:, :, 1]
    inside = ((first <= lo) & (lo <= hi) & (hi <= last)).all(axis=1)
    if not inside.all():
        whole = shortened(domain_text(domain))
        raise Invalid(f"box {inside.argmin()} is empty or leaves the certified domain, {whole}")
    widened = Interval(np.nextafter(lo.T, -np.inf), np.nextafter(hi.T, np.inf))
    return widened.meet(as_interval([box_of(domain)]).in_doubles())


def _as_array(found: Interval, many: bool) -> Array:
    ends = np.stack([found.lo.T, found.hi.T], axis=-1)
    return ends if many else ends[0]


@returning(BoundsResult)
def bounds(
    certificate: CertificateLike,
    box: Domain | Mapping[str, Number] | None = None,
    *,
    boxes: ArrayLike | None = None,
    time_limit: float | None = None,
) -> BoundsResult:
    """An enclosure of f's range, and the network's own bounds, on one `box` or on an n × inputs × 2 array of `boxes`.

    Both are rigorous. The certificate is checked first, unless it is given as the result of `certify` or `check`.
    """
    if box and boxes is not None:
        raise Invalid("give one box or an array of boxes, not both")
    result = checked_once(certificate)
    if not result or result.certificate is None:
        return BoundsResult(verdict=result.verdict, reason=result.reason)
    claim = result.certificate.claim
    about = claim.network()
    if result.network is None or about is None:
        raise Invalid("this kind of certificate has no network")
    if boxes is None:
        sides = box_within(box, about[0])
        found = result.network.bounds(as_interval([box_of(sides)]).in_doubles())
    else:
        sides = ()
        found = network_bounds(result.network, _many(boxes, about[0]), tabulated)
    own = BoundsResult(verdict="proved", bounds=_as_array(found, boxes is not None), box=sides)
    if not isinstance(claim, Approximation):
        return own
    # At each point x of the box, N(x) is within the bounds, and |f(x) − N(x)| ≤ δ.
    enclosure = found + found.constant(-claim.delta, claim.delta)
    return replace(own, enclosure=_as_array(enclosure, boxes is not None), delta=result.delta, deltas=result.deltas)
