"""Branch and bound over families of boxes, in fast floats. `kernel.boxes` explains the method."""

from dataclasses import dataclass

import numpy as np

from ..kernel import tasks
from ..kernel.boxes import Cover, all_families, innermost, outermost
from ..kernel.evidence import LEAF, halve
from ..kernel.function import Function
from ..kernel.image import image
from ..kernel.interval import Array, Interval
from ..kernel.network import Network
from ..kernel.numbers import Box, Q, nearest
from ..search.extent import extent
from ..search.floats import network_bounds, quickly


@dataclass(frozen=True)
class Swept:
    cover: Cover | None  # if every box was covered
    families: int
    suspects: Interval  # variables × boxes: members of the worst families left over


def _columns(parts: list[Interval]) -> Interval:
    return Interval(np.hstack([x.lo for x in parts]), np.hstack([x.hi for x in parts]))


def _anchor(
    function: Function, inner: Interval, previous: Interval, sign: int, rng: np.random.Generator
) -> tuple[Interval, Array]:
    """An anchor on which sign·f is small, and the bound on sign·f that it gives. A parent's anchor still serves."""
    m, count = inner.lo.shape
    gap = inner.hi - inner.lo
    nearby = (previous.lo + previous.hi) / 2 + gap * rng.normal(size=(3, m, count)) * 10 ** rng.uniform(
        -3, 0, (3, 1, count)
    )
    spread = inner.lo + gap * rng.uniform(-0.5, 1.5, (3, m, count))
    points = [np.clip(x, inner.lo, inner.hi) for x in (inner.lo, inner.hi, *nearby, *spread)]
    tried = _columns([previous, *(Interval(x, x).where(gap >= 0, Interval(inner.hi, inner.lo)) for x in points)])
    found = image(function, tried, quickly)
    bound = np.where(found.pole, np.inf, found.values.hi[0] if sign > 0 else -found.values.lo[0])
    best = bound.reshape(-1, count).argmin(axis=0) * count + np.arange(count)
    return tried[:, best], bound[best]


@np.errstate(all="ignore")
def sweep(function: Function, domain: Box, delta: Q, network: Network, output: int, budget: int) -> Swept:
    """Try to cover every box with at most `budget` families, for a function of one output."""
    rng, limit = np.random.default_rng(0), nearest(delta) * (1 - 1e-9)
    families = all_families(domain)
    width, low = families.hi - families.lo, outermost(families)
    high, codes, anchors, spent = low, list[Array](), list[tuple[Interval, Interval]](), 0
    while families.lo.shape[1]:
        tasks.progress.get()(spent, budget, "searching all boxes")
        outer, inner = outermost(families), innermost(families)
        occupied = (outer.lo <= outer.hi).all(axis=0)
        (low, least), (high, most) = (
            _anchor(function, inner, low, 1, rng),
            _anchor(function, inner, high, -1, rng),
        )
        bounds = network_bounds(network, outer[:, occupied])[output]
        error = np.full(len(least), -np.inf)
        error[occupied] = np.maximum(least[occupied] - bounds.lo, bounds.hi + most[occupied])
        go = ~(error <= limit)
        spent += len(go)
        share = np.nan_to_num((families.hi - families.lo) / width)[:, go]
        if go.any() and (spent + 2 * go.sum() > budget or share.max() < 2.0**-50):
            worst = np.argsort(-np.nan_to_num(error, nan=np.inf), kind="stable")[: min(256, go.sum())]
            centre = (outer.lo + inner.lo) / 2, (outer.hi + inner.hi) / 2
            return Swept(
                None,
                spent,
                _columns([outer[:, worst], Interval(np.minimum(*centre), np.maximum(*centre))[:, worst]]),
            )
        codes.append(np.full(len(go), ord(LEAF)))
        codes[-1][go] = 48 + share.argmax(axis=0)
        anchors.append((low[:, ~go], high[:, ~go]))
        children = np.repeat(np.flatnonzero(go), 2)
        families, low, high = (
            halve(families[:, go], share.argmax(axis=0)),
            low[:, children],
            high[:, children],
        )
    defined = str(extent(function, domain, 0, 1e300).splits)
    lows, highs = (_columns(list(part)) for part in zip(*anchors, strict=True))
    return Swept(Cover(defined, "".join(map(chr, np.concatenate(codes))), lows, highs), spent, low)
