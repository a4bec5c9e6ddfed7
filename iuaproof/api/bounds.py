"""`bounds`: an enclosure of f on a box, through a certified network."""

from collections.abc import Mapping

from numpy.typing import ArrayLike

from ..claims.bounds import BoundsResult, propagate
from ..claims.certificates import CertificateLike, checked_once
from ..claims.kind import network_of
from ..claims.problem import Domain, Number
from ..kernel.errors import Invalid
from .public import returning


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
    if not (result and result.certificate and result.checked):
        return BoundsResult(verdict=result.verdict, reason=result.reason)
    return propagate(result.certificate.claim, network_of(result.checked), box, boxes)
