"""Shows in rigorous arithmetic that one box violates Definition 3.6, by either of its inclusions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..kernel.boxes import require_shape
from ..kernel.errors import require
from ..kernel.evaluation import DEFINED, evaluate
from ..kernel.evidence import as_interval, function_range
from ..kernel.function import Function
from ..kernel.interval import Interval, point
from ..kernel.network import Network
from ..kernel.numbers import Box, Q


@dataclass(frozen=True)
class Witness:
    """A box on which the network's bounds miss f's range by more than δ."""

    box: Box
    output: int
    network: tuple[float, float]  # holds N#(box)
    function: tuple[float, float]  # holds f(box)
    inclusion: Literal["outer", "inner"]  # the one that fails: the bounds reach too far, or not far enough


def _is_inside(box: Box, domain: Box) -> bool:
    return len(box) == len(domain) and all(lo <= a <= b <= hi for (a, b), (lo, hi) in zip(box, domain, strict=True))


def _falls_short(function: Function, delta: Q, bounds: Interval, parts: Sequence[Box]) -> bool:
    """Whether [l + δ, u − δ] ⊈ `bounds`, from l ≤ sup f(part) and u ≥ inf f(part) for parts of a box."""
    found = evaluate(function, as_interval(parts))
    values = found.values[0, found.doubt == DEFINED]
    if not len(values.lo):
        return False
    first, last = values.hi.min() + delta, values.lo.max() - delta  # [first, last] ⊆ [l + δ, u − δ]
    ends = bounds.in_rationals()
    return bool(first <= last and (first < ends.lo[0] or ends.hi[0] < last))


def check_witness(
    function: Function,
    domain: Box,
    delta: Q,
    network: Network,
    output: int,
    box: Box,
    refinement: str,
    extremes: Sequence[Box] = (),
) -> Witness:
    """Reject unless the box violates Definition 3.6.

    The refinement encloses f on all of the box, for the outer inclusion. `extremes` are points or other parts of
    the box where f is low or high, for the inner one.
    """
    require_shape(function, domain, network, output)
    require(len(box) == len(domain), "the box has another shape")
    require(_is_inside(box, domain), "the box is not inside the domain")
    require(all(_is_inside(part, box) for part in extremes), "an extreme is not inside the box")
    exact, values = as_interval([box]), function_range(function, box, refinement)
    # The ends rounded inward, even past each other: N#'s lower end rises with lo and falls with hi.
    inside = Interval(point(exact.lo).in_doubles().hi, point(exact.hi).in_doubles().lo)
    least, most = network.bounds(inside, inward=True)[output], network.bounds(exact.in_doubles())[output]
    too_far = bool(((least.lo < (values - delta).lo) | (least.hi > (values + delta).hi))[0])
    violated = too_far or (bool(extremes) and _falls_short(function, delta, most, extremes))
    require(violated, "the box is not shown to violate the claim")
    ranges = (most.lo.item(), most.hi.item()), (values.lo.item(), values.hi.item())
    return Witness(box, output, *ranges, "outer" if too_far else "inner")
