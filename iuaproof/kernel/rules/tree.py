"""The rule for `compact`: each slice is a hazard-free decision tree with half-space leaves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, NamedTuple, TypeAlias

from .. import gadgets, tasks
from ..builder import Builder, Form
from ..errors import Rejected, require
from ..evidence import Cell, Cut, Evidence, Tile, Tiling
from ..lemma import Lemma
from ..lemmas import tree
from ..numbers import ONE, ZERO, Box, Q, Side, show_box
from ..rule import Approximates, Context, Derivation, Goal, Step
from .clamp import Ladders, Ramp
from .slices import Levels, Switch

# A tree in preorder: the position of a cut, then the parts below and above it; or a leaf. The leaf "fit" is
# the half-space of the cell that holds its region.
Token: TypeAlias = int | Literal["on", "off", "fit"]


class Drive(NamedTuple):
    form: Form
    weight: int
    signal: Form | None = None  # the same as a signal, where that costs no neuron


def lifted(signal: Form) -> Drive:
    return Drive(gadgets.lift(signal), 2, signal)


@dataclass(frozen=True)
class Gates:
    """Joins parts of a slice. A part is a drive, or True or False where it is constant."""

    step: Callable[[Form], Form]
    heaviest: int

    def signal(self, part: Drive | bool) -> Form:
        if isinstance(part, bool):
            return Form(ONE if part else ZERO)
        return part.signal or self.step(part.form)

    def _light(self, drive: Drive) -> Drive:
        """The same drive, fired if twice its weight would be too heavy."""
        return drive if 2 * drive.weight <= self.heaviest else lifted(self.step(drive.form))

    def split(self, a: Drive | bool, b: Drive | bool, in_a: Form) -> Drive | bool:
        if isinstance(a, bool):
            if isinstance(b, bool):
                return a if a == b else lifted(in_a if a else 1 - in_a)
            return self.split(b, a, 1 - in_a)
        a = self._light(a)
        if isinstance(b, bool):
            joined = gadgets.disjoin(a.form, a.weight, 1 - in_a) if b else gadgets.conjoin(a.form, a.weight, in_a)
            return Drive(joined, 2 * a.weight)
        b = self._light(b)
        if a.weight > b.weight:  # only a's weight carries on
            a, b, in_a = b, a, 1 - in_a
        return Drive(gadgets.split(self.step, a.form, a.weight, b.form, b.weight, in_a), 2 * a.weight)


def misfit(ladders: Ladders, box: Box, cell: Cell) -> Q:
    """R of the lemmas: how far the clamps can take a leaf's model from its value at a point of the box."""
    return sum((abs(w) * ladders.error(axis, box[axis]) for axis, w in enumerate(cell.slopes) if w), ZERO)


class Tree(Step, frozen=True, tag="tree"):
    goal: Goal | None
    switch: Switch
    levels: Levels
    heaviest: int  # W_max
    rho: Q
    ramp: Ramp | None  # needed by "fit" leaves
    evidence: Evidence  # its widening is γ
    cuts: list[Cut]
    slices: list[list[Token]]

    def lemmas(self) -> list[Lemma]:
        return [tree.THEOREM]

    def _middle(self, k: int) -> Q:
        return self.levels.y0 + (k + Q(1, 2)) * self.levels.tau

    def _each_slice(self, label: str) -> Iterator[int]:
        return tasks.tracked(range(len(self.slices)), len(self.slices), label)

    def _lay_out(self, goal: Goal) -> tuple[Tiling, Ladders | None]:
        tiling = Tiling(self.evidence, goal.box)
        require(all(gamma > 0 for gamma in tiling.widening), "every γ must be positive")
        require(self.heaviest >= 4 and self.rho > 0, "W_max must be at least 4, and ρ positive")
        return tiling, Ladders(tiling, self.ramp) if self.ramp else None

    def _walk(self, k: int, tiling: Tiling) -> Iterator[tuple[Token, Box, Tile]]:
        """Each node of slice k, with its region and the smallest tile that holds the region."""
        pending = [(tiling.domain, tiling.root)]
        for token in self.slices[k]:
            if not pending:
                raise Rejected(f"slice {k} goes on after its leaves cover the domain")
            region, tile = pending.pop()
            tile = tiling.enclosing(region, tile)
            if isinstance(token, int):
                if not 0 <= token < len(self.cuts):
                    raise Rejected(f"slice {k} names cut {token}, which does not exist")
                under, over = self.cuts[token].divide(region)
                pending += (over, tile), (under, tile)
            elif token == "fit" and (tile.children or self.ramp is None):
                raise Rejected(f"a half-space leaf of slice {k} needs a ramp, and a region inside one cell")
            yield token, region, tile
        require(not pending, f"the leaves of slice {k} do not cover the domain")

    def prove(self, context: Context) -> Derivation:
        goal = self.goal or context.claim.goal()
        tiling, ladders = self._lay_out(goal)
        tiling.prove(goal.graph)
        excess, worst, fitted = ZERO, (0, goal.box), set()
        for k in self._each_slice("checking slices"):
            middle = self._middle(k)
            for token, region, tile in self._walk(k, tiling):
                if token == "fit":
                    fitted.add(tile.number)
                elif token in ("on", "off"):
                    for lo, hi in tiling.ranges(region, tile):
                        if (beyond := middle - lo if token == "on" else hi - middle) > excess:
                            excess, worst = beyond, (k, region)
        cells = ((number, *tiling.cells[number]) for number in fitted)
        fits = [(cell.error + misfit(ladders, box, cell), number) for number, box, cell in cells if ladders]
        fit, number = max(fits, default=(ZERO, 0))
        values = self.switch.values(context) | self.levels.values(goal.delta, len(self.slices), tiling)
        values |= {
            "W_max": Q(self.heaviest),
            "ρ": self.rho,
            "fit": fit,
            "excess": excess,
            "κ": ZERO,
            "ripple": ZERO,
        }
        if self.ramp:
            values |= {"κ": self.ramp.kappa, "ripple": self.ramp.ripple(context.activation, context.float32)}
        notes = {"fit": f"cell {number}", "excess": f"slice {worst[0]} on {show_box(goal.names, worst[1])}"}
        return Derivation(Approximates(goal, (tiling.root.range,)), values, notes)

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        tiling, ladders = self._lay_out(self.goal or context.claim.goal())
        gates = Gates(self.switch.unit(net), self.heaviest)
        clamp = ladders.clamper(net, inputs) if ladders else None

        @cache
        def under(position: int) -> Form:
            cut = self.cuts[position]
            gain = self.switch.epsilon / (2 * tiling.widening[cut.axis])
            over: Form = gadgets.plane(gates.step, inputs[cut.axis], cut.at, gain)
            return 1 - over

        @cache
        def model(number: int) -> tuple[Form, Side]:
            """A cell's model on clamped inputs, and bounds on it for any input."""
            box, cell = tiling.cells[number]
            if ladders is None or clamp is None:
                raise Rejected("a half-space leaf needs a ramp")
            total = Form(sum((w * lo for w, (lo, _) in zip(cell.slopes, box, strict=True)), cell.offset))
            for axis, w in enumerate(cell.slopes):
                if w:
                    total = gadgets.incline(total, partial(clamp, axis), ladders.rungs(axis, box[axis]), w)
            (lo, hi), error = cell.model_range(box), misfit(ladders, box, cell)
            return total, (lo - error, hi + error)

        def leaf(number: int, middle: Q) -> Drive:
            total, (lo, hi) = model(number)
            drive = Drive(
                gadgets.leaf(total, middle, self.rho),
                int((max(hi - middle, middle - lo) / self.rho).ceil()) + 1,
            )
            # A leaf is on above 1, not merely above 1 − Wθ, so it fires correctly whatever its weight.
            return drive if drive.weight <= self.heaviest else lifted(gates.step(drive.form))

        def slice_(k: int) -> Form:
            parts: list[Drive | bool] = []
            middle = self._middle(k)
            for token, _, tile in reversed(list(self._walk(k, tiling))):
                if isinstance(token, int):
                    parts.append(gates.split(parts.pop(), parts.pop(), under(token)))
                else:
                    parts.append(leaf(tile.number, middle) if token == "fit" else token == "on")
            return gates.signal(parts[0])

        return [self.levels.output(net, map(slice_, self._each_slice("building slices")))]
