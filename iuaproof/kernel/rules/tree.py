"""The rule for `compact`: each slice is a hazard-free decision tree with half-space leaves."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import Literal, TypeAlias

from .. import gadgets, work
from ..builder import Builder, Form
from ..errors import Rejected, require
from ..evidence import Cut, Evidence, Tile, Tiling
from ..lemma import Lemma
from ..lemmas import tree
from ..numbers import HALF, ZERO, Box, Q, Side, show_box
from ..rule import Approximates, Context, Derivation, Goal, Step
from .clamp import Ladders, Ramp
from .gates import Drive, Gates
from .slices import Levels, Switch

# A tree in preorder: the position of a cut, then the parts below and above it; or a leaf. The leaf "fit" is
# the half-space of the cell that holds its region.
Token: TypeAlias = int | Literal["on", "off", "fit"]

_RUN = 20_000  # tokens in a task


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

    def charge(self, context: Context) -> None:
        goal, tokens = self.goal or context.claim.goal(), sum(map(len, self.slices))
        self.evidence.charge(goal.graph)
        work.spend(tokens * (4 + len(goal.domain)) * work.RATIONAL, f"slices of {tokens:,} nodes")
        if self.ramp:
            self.ramp.charge(context.activation)

    def weights(self, context: Context) -> int:
        """The clamps are counted once the cells are laid out."""
        m = len(self.evidence.widening)
        return self.evidence.size(m) + sum(2 * len(tokens) + m * tokens.count("fit") for tokens in self.slices)

    def _middle(self, k: int) -> Q:
        return self.levels.y0 + (k + HALF) * self.levels.tau

    def _runs(self) -> list[list[int]]:
        """The slices, in runs of about equal work."""
        ends = list(accumulate(map(len, self.slices)))
        return [list(run) for _, run in groupby(range(len(ends)), lambda k: ends[k] // _RUN)]

    def _lay_out(self, goal: Goal) -> Tiling:
        tiling = Tiling(self.evidence, goal.box)
        require(all(gamma > 0 for gamma in tiling.widening), "every γ must be positive")
        require(self.heaviest >= 4 and self.rho > 0, "W_max must be at least 4, and ρ positive")
        return tiling

    def _walk(self, k: int, tiling: Tiling) -> Iterator[tuple[Token, Box, Tile]]:
        """Each node of slice k, with its region and the smallest tile that holds the region."""
        pending = [(tiling.domain, tiling.root)]
        for token in self.slices[k]:
            if not pending:
                raise Rejected(f"slice {k} goes on after its leaves cover the domain")
            region, tile = pending.pop()
            if isinstance(token, int):
                if not 0 <= token < len(self.cuts):
                    raise Rejected(f"slice {k} names cut {token}, which does not exist")
                pending += reversed(tile.divide(region, self.cuts[token]))
            elif token == "fit" and (tile.children or self.ramp is None):
                raise Rejected(f"a half-space leaf of slice {k} needs a ramp, and a region inside one cell")
            yield token, region, tile
        require(not pending, f"the leaves of slice {k} do not cover the domain")

    def _leaves(self, tiling: Tiling, run: list[int]) -> tuple[set[int], tuple[Q, int, Box]]:
        """The cells of the half-space leaves, and the farthest that f goes past the middle in a constant one."""
        fitted, worst = set(), (ZERO, 0, tiling.domain)
        for k in run:
            middle = self._middle(k)
            for token, region, tile in self._walk(k, tiling):
                if token == "fit":
                    fitted.add(tile.number)
                elif token in ("on", "off"):
                    for lo, hi in tiling.ranges(region, tile):
                        if (excess := middle - lo if token == "on" else hi - middle) > worst[0]:
                            worst = excess, k, region
        return fitted, worst

    def prove(self, context: Context) -> Derivation:
        goal = self.goal or context.claim.goal()
        tiling = self._lay_out(goal)
        tiling.prove(goal.graph)
        found = work.run(partial(self._leaves, tiling), self._runs(), "checking slices")
        excess, k, region = max((worst for _, worst in found), default=(ZERO, 0, goal.box))
        values = self.switch.values(context) | self.levels.values(goal.delta, len(self.slices), tiling)
        values |= {"W_max": Q(self.heaviest), "ρ": self.rho, "excess": excess, "fit": ZERO, "κ": ZERO, "ripple": ZERO}
        notes = {"excess": f"slice {k} on {show_box(goal.names, region)}"}
        if self.ramp:
            ladders, fitted = Ladders(tiling, self.ramp), set().union(*(cells for cells, _ in found))
            fit, number = max(((tiling.cells[i][1].error + ladders.misfit(i), i) for i in fitted), default=(ZERO, 0))
            values |= {
                "fit": fit,
                "κ": self.ramp.kappa,
                "ripple": self.ramp.ripple(context.activation, context.float32),
            }
            notes["fit"] = f"cell {number}"
        return Derivation(Approximates(goal, (tiling.root.range,)), values, notes)

    def _cells(self, tiling: Tiling, run: list[int]) -> dict[int, list[int]]:
        """For each slice, the cells of its half-space leaves in order."""
        return {k: [tile.number for token, _, tile in self._walk(k, tiling) if token == "fit"] for k in run}

    def _slices(
        self, under: dict[int, Form], models: dict[int, tuple[Form, Side]], net: Builder, run: dict[int, list[int]]
    ) -> list[Form]:
        gates, signals = Gates(self.switch.unit(net), self.heaviest), []
        for k, cells in run.items():
            parts: list[Drive | bool] = []
            middle, fits = self._middle(k), reversed(cells)
            for token in reversed(self.slices[k]):
                if isinstance(token, int):
                    parts.append(gates.split(parts.pop(), parts.pop(), under[token]))
                else:
                    parts.append(gates.leaf(*models[next(fits)], middle, self.rho) if token == "fit" else token == "on")
            signals.append(gates.signal(parts[0]))
        return signals

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        tiling = self._lay_out(self.goal or context.claim.goal())
        runs = work.run(partial(self._cells, tiling), self._runs(), "laying out slices")
        step, under, models = self.switch.unit(net), {}, {}
        for position in sorted({token for tokens in self.slices for token in tokens if isinstance(token, int)}):
            cut = self.cuts[position]
            gain = self.switch.epsilon / (2 * tiling.widening[cut.axis])
            under[position] = 1 - gadgets.plane(step, inputs[cut.axis], cut.at, gain)
        if self.ramp:
            fitted = sorted({number for run in runs for cells in run.values() for number in cells})
            models = Ladders(tiling, self.ramp).models(net, inputs, fitted)
        return [self.levels.output(net, net.apart(partial(self._slices, under, models), runs, "building slices"))]
