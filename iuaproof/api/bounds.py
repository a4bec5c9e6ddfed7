"""`bounds`: plain interval propagation through a certified network."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kernel.errors import Invalid
from ..kernel.evidence import as_interval
from ..kernel.interval import Array, Interval
from ..kernel.rule import Axis, box_of
from ..search.floats import network_bounds
from .check import CertificateLike, checked_once
from .kinds.approximation import domain_text
from .problem import Domain, read_domain
from .results import Result, Rows, returning, shortened


@dataclass(frozen=True, kw_only=True)
class BoundsResult(Result):
    """`bounds` is outputs × 2 for one box, and boxes × outputs × 2 for many."""

    bounds: Array = field(default_factory=lambda: np.zeros((0, 2)))
    box: tuple[Axis, ...] = ()

    def fields(self) -> dict[str, Any]:
        return {"bounds": self.bounds.tolist()} if self else {}

    def rows(self) -> Rows:
        if not self.box:
            return [("boxes", f"{len(self.bounds):,}")] if self else []
        labels = ["bounds"] if len(self.bounds) == 1 else [f"output {i}" for i in range(len(self.bounds))]
        return [
            ("box", shortened(domain_text(self.box))),
            *zip(labels, map(str, self.bounds.tolist()), strict=True),
        ]


def box_within(box: Domain | None, domain: tuple[Axis, ...]) -> tuple[Axis, ...]:
    """The user's sides in the domain's order. A variable that is left out keeps its whole side."""
    sides = {axis.name: axis for axis in domain}
    for axis in read_domain(box, "the box") if box else ():
        if axis.name not in sides:
            raise Invalid(f"the box names {axis.name}, but the domain is {shortened(domain_text(domain))}")
        if axis.lo < sides[axis.name].lo or axis.hi > sides[axis.name].hi:
            raise Invalid(f"{domain_text((axis,))} leaves the certified domain, {domain_text((sides[axis.name],))}")
        sides[axis.name] = axis
    return tuple(sides.values())


def _many(boxes: ArrayLike, domain: Interval) -> Interval:
    ends = np.asarray(boxes, float)
    if ends.ndim != 3 or ends.shape[1:] != (len(domain.lo), 2):
        raise Invalid(f"boxes must have the shape (n, {len(domain.lo)}, 2), not {ends.shape}")
    lo, hi = ends[:, :, 0].T, ends[:, :, 1].T
    inside = ((domain.lo <= lo) & (lo <= hi) & (hi <= domain.hi)).all(axis=0)
    if not inside.all():
        raise Invalid(f"box {inside.argmin()} is empty or leaves the certified domain")
    return Interval(lo, hi)


@returning(BoundsResult)
def bounds(certificate: CertificateLike, box: Domain | None = None, *, boxes: ArrayLike | None = None) -> BoundsResult:
    """The network's bounds on one `box`, in rigorous arithmetic, or on an n × inputs × 2 array of `boxes`, fast.

    The certificate is checked first, unless it is given as the result of `certify` or `check`.
    """
    result = checked_once(certificate)
    if not result or result.certificate is None:
        return BoundsResult(verdict=result.verdict, reason=result.reason)
    about = result.certificate.claim.network()
    if result.network is None or about is None:
        raise Invalid("this kind of certificate has no network")
    domain = about[0]
    if boxes is not None:
        whole = as_interval([box_of(domain)]).in_doubles()
        found = network_bounds(result.network, _many(boxes, whole))
        return BoundsResult(verdict="proved", bounds=np.stack([found.lo.T, found.hi.T], axis=-1))
    sides = box_within(box, domain)
    found = result.network.bounds(as_interval([box_of(sides)]).in_doubles())
    return BoundsResult(verdict="proved", bounds=np.hstack([found.lo, found.hi]), box=sides)
