"""The decision tree of each slice of `compact`, given the evidence and the levels."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..kernel.evidence import Cut, Tiling
from ..kernel.numbers import HALF, Q
from ..proofs.rules.slices import Levels
from ..proofs.rules.tree import Token

_CHAIN = 48  # crossings joined in a row; longer runs are halved, to keep the network shallow


@dataclass
class _Cuts:
    """Numbers the distinct cuts, so that slices share their step units."""

    cuts: list[Cut] = field(default_factory=list)
    known: dict[str, int] = field(default_factory=dict)

    def __call__(self, cut: Cut) -> int:
        position = self.known.setdefault(f"{cut.axis} {cut.at}", len(self.cuts))
        if position == len(self.cuts):
            self.cuts.append(cut)
        return position


def _pruned(tiling: Tiling, number: Callable[[Cut], int], levels: Levels, count: int, reach: Q) -> list[list[Token]]:
    """For each slice, the evidence tree cut back to where the slice is not constant."""
    slices, pending = [list[Token]() for _ in range(count)], [(tiling.root, 0, count)]
    while pending:
        tile, first, stop = pending.pop()  # the slices from `first` to `stop` are not constant on its parent
        lo, hi = tile.range
        on = max(first, min(stop, int(((lo + reach - levels.y0) / levels.tau).floor())))
        off = max(on, min(stop, int(((hi - reach - levels.y0) / levels.tau).ceil())))
        token: Token = number(tile.entry) if isinstance(tile.entry, Cut) and on < off else "fit"
        for k in range(first, stop):
            slices[k].append("on" if k < on else token if k < off else "off")
        pending += [(child, on, off) for child in reversed(tile.children) if on < off]
    return slices


def _staircase(tiling: Tiling, axis: int, levels: Levels, slices: int, reach: Q) -> list[list[Q]]:
    """Where each slice flips, starting from off. The output keeps its level for as long as δ′ allows."""
    flips: list[list[Q]] = [[] for _ in range(slices)]
    level = 0
    for box, cell in tiling.cells:
        slope, (lo, hi) = cell.slopes[axis], box[axis]
        allowed = reach - cell.error - abs(slope) * tiling.widening[axis]
        for end in (lo, hi):
            value = cell.offset + slope * end - levels.y0
            while abs(gap := value - level * levels.tau) > allowed:
                k = level if gap > 0 else level - 1
                level += 1 if gap > 0 else -1
                at = lo if end == lo else max(lo, end + ((k + HALF) * levels.tau - value) / slope)
                if flips[k] and flips[k][-1] == at:
                    flips[k].pop()
                else:
                    flips[k].append(at)
    return flips


def _chain(cuts: list[int], on: bool) -> list[Token]:
    if len(cuts) > _CHAIN:
        half = len(cuts) // 2
        return [cuts[half], *_chain(cuts[:half], on), *_chain(cuts[half + 1 :], on ^ (half % 2 == 0))]
    states: list[Token] = ["on" if on ^ (i % 2 == 1) else "off" for i in range(len(cuts) + 1)]
    return [*(token for pair in zip(cuts, states, strict=False) for token in pair), states[-1]]


def slice_trees(
    tiling: Tiling, levels: Levels, count: int, reach: Q, axis: int | None
) -> tuple[list[Cut], list[list[Token]]]:
    """The cuts and the trees for δ′ = `reach`: a staircase along `axis`, or without one, half-space leaves."""
    cuts, slices = _Cuts(), []
    if axis is None:
        return cuts.cuts, _pruned(tiling, cuts, levels, count, reach)
    for flips in _staircase(tiling, axis, levels, count, reach):
        on = bool(flips) and flips[0] == tiling.domain[axis][0]
        slices.append(_chain([cuts(Cut(axis, at)) for at in flips[on:]], on))
    return cuts.cuts, slices
