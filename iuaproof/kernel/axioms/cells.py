"""The axioms of evidence and of cuts: what cells with proved models say of f on a box."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import Rejected, require
from ..evidence import Cell, Cut, Evidence, Tile, Tiling
from ..facts import Fact, Proof
from ..function import Function
from ..numbers import Box
from ..predicates import CUT, EXTENDS, FITS, HOLDS, REACHES, WITHIN


@dataclass(frozen=True, eq=False)
class Range:
    """The ghost of a function of one output: its extremes on the box that the bounds of `inputs` make.

    That box lies in `domain`, and the function is defined on it. With no `inputs`, it is the whole domain.
    """

    function: Function
    inputs: tuple[object, ...] | None
    domain: Box

    def __post_init__(self) -> None:
        hash(self.function)  # fails if it holds a list, which could be changed once its range is proved


def sides(proof: Proof, inputs: Sequence[Fact]) -> tuple[tuple[object, ...], Box]:
    """The forms of some facts Within(X, a, b), and the box of their sides [a, b]."""
    read = [proof.read(fact, WITHIN) for fact in inputs]
    return tuple(x for x, _, _ in read), tuple((a, b) for _, a, b in read)


class Cells:
    """Evidence for a function on a domain, proved once however many networks rest on it. `tiling` is only to read."""

    def __init__(self, proof: Proof, function: Function, domain: Box, evidence: Evidence) -> None:
        require(len(function.variables) == len(domain), "the function has another number of variables")
        self._proof, self._function, self.tiling = proof, function, Tiling(evidence, domain)
        if proof.checking:
            self.tiling.prove(function)


@dataclass(eq=False, slots=True)
class _Meets:
    """The proposition that the scope's box meets a region, widened by γ. `tile` is the smallest that holds it."""

    scope: "Scope"
    region: Box
    tile: Tile


class Scope:
    """The function of some cells, on the box that the bounds of some forms make. That box is B in what follows."""

    def __init__(self, cells: Cells, inputs: Sequence[Fact]) -> None:
        self._cells, self._proof, self._tiling = cells, cells._proof, cells.tiling
        self._inputs, box = sides(self._proof, inputs)
        domain = self._tiling.domain
        require(len(box) == len(domain), "the step has another number of inputs")
        inside = all(lo <= a and b <= hi for (a, b), (lo, hi) in zip(box, domain, strict=True))
        require(inside, "an input may leave the step's domain")
        self._range = Range(cells._function, self._inputs, domain)

    def _own(self, here: object) -> _Meets:
        if type(here) is not _Meets or here.scope is not self:
            raise Rejected("the proposition is not about a region of these cells")
        return here

    def within(self) -> Fact:
        """Within(F, a, b), from the range of every cell's model and its error."""
        return self._proof._axiom("evidence", WITHIN, self._range, *self._tiling.root.range)

    def domain(self) -> Fact:
        """Holds(here), where the region is the whole domain."""
        return self._proof._axiom("cut", HOLDS, _Meets(self, self._tiling.domain, self._tiling.root))

    def cut(self, here: object, cut: Cut) -> Fact:
        """Cut(X, c, γ, here, below, above), for the two parts of a region."""
        meets = self._own(here)
        (under, first), (over, second) = meets.tile.divide(meets.region, cut)
        below, above = _Meets(self, under, first), _Meets(self, over, second)
        x, gamma = self._inputs[cut.axis], self._tiling.widening[cut.axis]
        return self._proof._axiom("cut", CUT, x, cut.at, gamma, here, below, above)

    def reaches(self, here: object) -> Fact:
        """Reaches(here, F, a, b), where [a, b] holds f on the widened region."""
        meets = self._own(here)
        return self._proof._axiom("evidence", REACHES, here, self._range, *self._tiling.range(meets.region, meets.tile))

    def _model(self, number: int, axes: int) -> object:
        """The ghost of a cell's model with its first few axes: its extremes on B, held to the widened cell."""
        return self, number, axes

    def model(self, number: int) -> list[Fact]:
        """Within(M, c, c) for a cell's offset c, and then Extends(M, M′, X, w, a, b, γ) for each slope w but 0."""
        (box, cell), axiom = self._tiling.cells[number], self._proof._axiom
        model = self._model(number, 0)
        facts = [axiom("evidence", WITHIN, model, cell.offset, cell.offset)]
        for x, w, side, gamma in zip(self._inputs, cell.slopes, box, self._tiling.widening, strict=True):
            if w:
                before, model = model, self._model(number, len(facts))
                facts.append(axiom("evidence", EXTENDS, before, model, x, w, *side, gamma))
        return facts

    def fits(self, here: object) -> Fact:
        """Fits(here, F, M, e), for a region inside one cell: M takes its bounds at points of B in the widened cell."""
        tile = self._own(here).tile
        if not isinstance(tile.entry, Cell):
            raise Rejected("a half-space leaf needs a region inside one cell")
        model = self._model(tile.number, sum(map(bool, tile.entry.slopes)))
        return self._proof._axiom("evidence", FITS, here, self._range, model, tile.entry.error)
