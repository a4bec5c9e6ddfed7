"""A certificate's cells, each with its proof, and the refinements that keep Rocq's enclosures tight."""

from collections.abc import Iterable

from ...kernel.evidence import LEAF, Cut, Tile, Tiling
from ...kernel.numbers import Box, Q
from . import effort
from .script import CHECKED, Script
from .syntax import call


def refinements(text: str, boxes: int) -> list[str]:
    """One `refinement` for each box, from the text of the kernel's `refine`, which lists them level by level."""
    trees, first_half = [""] * len(text), len(text)
    for i in reversed(range(len(text))):
        if text[i] == LEAF:
            trees[i] = "Piece"
        else:
            first_half -= 2
            trees[i] = call("Halve", ord(text[i]) - 48, *trees[first_half : first_half + 2])
    return trees[:boxes]


def charge_pieces(script: Script, tree: str, operations: int, variables: int) -> None:
    script.spend(tree.count("Piece") * (operations + variables) * variables * effort.OPERATION)


def cells_across(tile: Tile, region: Box) -> int:
    """How many cells a region of this tile overlaps."""
    if not isinstance(tile.entry, Cut):
        return 1
    return sum(cells_across(inner, part) for part, inner in tile.divide(region, tile.entry))


def extended(script: Script, model: str, j: int, w: Q, a: Q, b: Q, gamma: Q) -> str:
    """The model with the term w·clamp(x_j, a − γ, b + γ)."""
    weight, start, stop, margin = map(script.number, (w, a, b, gamma))
    term = call("Clamped", j, weight, call("Minus", start, margin), call("Plus", stop, margin))
    return script.define("model", call("with_term", model, term))


def constant_model(script: Script, offset: Q) -> str:
    return script.define("model", call("Model", script.number(offset), "[]"))


class Evidence:
    """Writes the cells and their tiling."""

    def __init__(self, script: Script, tiling: Tiling, operations: int) -> None:
        self._script, self.tiling = script, tiling
        self.models: list[list[str]] = []  # of each cell: its offset alone, and then with each further term
        trees = refinements(tiling.refinement, len(tiling.cells))
        self.cells = [self._cell(number, tree, operations) for number, tree in enumerate(trees)]
        self.name = self._tile(tiling.root)

    def region(self, box: Box) -> str:
        """Widened, as in the proposition that B meets it."""
        return self._script.region(self.tiling.widen(box))

    def _models(self, number: int) -> Iterable[str]:
        box, cell = self.tiling.cells[number]
        yield (model := constant_model(self._script, cell.offset))
        for j, w in enumerate(cell.slopes):
            if w:
                yield (model := extended(self._script, model, j, w, *box[j], self.tiling.widening[j]))

    def _cell(self, number: int, tree: str, operations: int) -> str:
        (box, cell), script = self.tiling.cells[number], self._script
        self.models.append(list(self._models(number)))
        charge_pieces(script, tree, operations, len(box))
        data = self.region(box), self.models[-1][-1], script.number(cell.error)
        fit = script.prove("fit", call("fit", *data), f"exact {call('evidence', *data, tree, CHECKED)}.")
        return script.define("cell", call("Cell", *data, fit))

    def _tile(self, tile: Tile) -> str:
        if not isinstance(tile.entry, Cut):
            return call("Tile", self.cells[tile.number])
        at, gamma = map(self._script.number, (tile.entry.at, self.tiling.widening[tile.entry.axis]))
        halves = map(self._tile, tile.children)
        return self._script.define("tiling", call("Divided", tile.entry.axis, at, gamma, *halves))
