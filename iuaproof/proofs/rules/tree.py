"""The rule for `compact`: each slice is a hazard-free decision tree with half-space leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, groupby
from typing import Literal, NamedTuple, TypeAlias

from ...kernel.axioms.activation import Ramps
from ...kernel.axioms.cells import Cells, Scope
from ...kernel.claims.claim import Claim
from ...kernel.errors import Rejected, require
from ...kernel.evidence import Cell, Cut, Evidence, Tile, Tiling
from ...kernel.facts import Fact, Proof
from ...kernel.lemma import Lemma
from ...kernel.numbers import ZERO, Box, Q, Side, show_box
from .. import work
from ..costs import charge_evidence
from ..lemmas import leaf, tree
from ..rule import Approximating, Context, Lemmas, Output, Prepared
from .gates import Gates, Node
from .ladders import Ladders, Ramp
from .slices import Levels, StepUnit, stack

# A tree in preorder: the position of a cut, then the parts below and above it; or a leaf. The leaf "fit" is
# the half-space of the cell that holds its region.
Token: TypeAlias = int | Literal["on", "off", "fit"]

_RUN = 20_000  # tokens in a task


class _Survey(NamedTuple):
    """Of some slices: the cells of their half-space leaves, and where f goes farthest past a constant one's middle."""

    fitted: dict[int, list[int]]  # for each slice, in order
    excess: Q
    slice: int
    region: Box


class _Model(NamedTuple):
    """A cell's model on clamped inputs."""

    tracks: Fact
    bounds: Side  # on it, for any input


@dataclass(slots=True)
class _Region:
    """The facts about a region, each found once however many slices have it."""

    here: object  # the proposition that the box meets it
    leaf: dict[bool, Fact] = field(default_factory=dict)  # by whether the leaf is a half-space
    cuts: dict[int, tuple[Fact, Fact, "_Region", "_Region"]] = field(default_factory=dict)


class Tree(Approximating, frozen=True, tag="tree"):
    switch: StepUnit
    levels: Levels
    heaviest: int  # W_max
    rho: Q
    ramp: Ramp | None  # needed by "fit" leaves
    evidence: Evidence  # its widening is γ
    cuts: list[Cut]
    slices: list[list[Token]]

    def lemmas(self, claim: Claim) -> list[Lemma]:
        return tree.LEMMAS + (leaf.LEMMAS if self.ramp else [])

    def charge(self, context: Context) -> None:
        goal, tokens = self.goal_in(context.claim), sum(map(len, self.slices))
        charge_evidence(goal.graph, self.evidence)
        work.spend(tokens * (4 + len(goal.domain)) * work.RATIONAL, f"slices of {tokens:,} nodes")
        if self.ramp:
            self.ramp.charge(context.activation)

    def weights(self, context: Context) -> int:
        """The clamps are counted once the cells are laid out."""
        m = len(self.evidence.widening)
        return m * len(self.evidence.tree) + sum(2 * len(tokens) + m * tokens.count("fit") for tokens in self.slices)

    def middle(self, k: int) -> Q:
        return self.levels.start(k) + self.levels.tau / 2

    def _runs(self) -> list[list[int]]:
        """The slices, in runs of about equal work."""
        ends = list(accumulate(map(len, self.slices)))
        return [list(run) for _, run in groupby(range(len(ends)), lambda k: ends[k] // _RUN)]

    def _leaves(self, k: int, tiling: Tiling) -> Iterator[tuple[Token, Box, Tile]]:
        """Each leaf of slice k, with its region and the smallest tile that holds the region."""
        pending = [(tiling.domain, tiling.root)]
        for token in self.slices[k]:
            if not pending:
                raise Rejected(f"slice {k} goes on after its leaves cover the domain")
            region, tile = pending.pop()
            if not isinstance(token, int):
                yield token, region, tile
            elif 0 <= token < len(self.cuts):
                pending += reversed(tile.divide(region, self.cuts[token]))
            else:
                raise Rejected(f"slice {k} names cut {token}, which does not exist")
        require(not pending, f"the leaves of slice {k} do not cover the domain")

    def _survey(self, tiling: Tiling, run: list[int]) -> _Survey:
        found = _Survey({k: [] for k in run}, ZERO, 0, tiling.domain)
        for k in run:
            middle = self.middle(k)
            for token, region, tile in self._leaves(k, tiling):
                if token != "fit":
                    lo, hi = tiling.range(region, tile)
                    if (excess := middle - lo if token == "on" else hi - middle) > found.excess:
                        found = _Survey(found.fitted, excess, k, region)
                elif tile.children or self.ramp is None:
                    raise Rejected(f"a half-space leaf of slice {k} needs a ramp, and a region inside one cell")
                else:
                    found.fitted[k].append(tile.number)
        return found

    def prepare(self, context: Context) -> Prepared:
        goal, proof = self.goal_in(context.claim), context.proof
        require(all(gamma > 0 for gamma in self.evidence.widening), "every γ must be positive")
        require(self.heaviest >= 4 and self.rho > 0, "W_max must be at least 4, and ρ positive")
        cells = Cells(proof, goal.graph, goal.box, self.evidence)
        surveys = work.run(partial(self._survey, cells.tiling), self._runs(), "checking slices")
        worst = max(surveys, key=lambda survey: survey.excess, default=_Survey({}, ZERO, 0, goal.box))
        runs = [survey.fitted for survey in surveys]
        values, tails = self.switch.measure(proof)
        values |= self.levels.values(goal.delta, len(self.slices), cells.tiling)
        values |= {"W_max": Q(self.heaviest), "excess": worst.excess}
        notes, clamps = {"excess": f"slice {worst.slice} on {show_box(goal.names, worst.region)}"}, None
        if self.ramp:
            ladders, ramps = Ladders(cells.tiling, self.ramp), self.ramp.measure(proof)
            fitted = sorted({number for run in runs for numbers in run.values() for number in numbers})
            misfits = {number: ladders.misfit(number) for number in fitted}
            errors = ((cells.tiling.cells[number][1].error + misfit, number) for number, misfit in misfits.items())
            fit, number = max(errors, default=(ZERO, 0))
            values |= {"ρ": self.rho, "fit": fit, "κ": self.ramp.kappa, "ripple": ramps.ripple}
            notes["fit"], clamps = f"cell {number}", _Clamps(ladders, ramps, misfits)
        derive = partial(self._derive, proof, Lemmas(proof, values, [tails]), cells, clamps, runs)
        return Prepared(values, derive, notes, cells)

    def _derive(
        self,
        proof: Proof,
        use: Lemmas,
        cells: Cells,
        clamps: "_Clamps | None",
        runs: list[dict[int, list[int]]],
        inputs: Sequence[Fact],
    ) -> list[Output]:
        scope, planes = Scope(cells, inputs), {}
        for position in sorted({token for tokens in self.slices for token in tokens if isinstance(token, int)}):
            cut = self.cuts[position]
            planes[position] = use(tree.PLANE, "c γ")(inputs[cut.axis], cut.at, self.evidence.widening[cut.axis])
        models = clamps.models(use, scope, inputs) if clamps else {}
        forest = _Forest(self, scope, Gates(use, self.heaviest, bool(clamps)), planes, models)
        within = scope.within()
        return [stack(use, within, proof.apart(forest.slices, runs, within, "building slices"))]


class _Clamps(NamedTuple):
    """What the half-space leaves of a step need."""

    ladders: Ladders
    ramps: Ramps
    misfits: dict[int, Q]  # of the cells that they read

    def models(self, use: Lemmas, scope: Scope, inputs: Sequence[Fact]) -> dict[int, _Model]:
        found = {}
        for number, tracks in self.ladders.models(use, self.ramps, scope, inputs, list(self.misfits)).items():
            (box, cell), misfit = self.ladders.cells[number], self.misfits[number]
            found[number] = _Model(tracks, Cell(cell.slopes, cell.offset, misfit).range(box))
        return found


@dataclass
class _Forest:
    """Applies the lemmas of the split to each node of each slice's tree, from the leaves up."""

    step: Tree
    scope: Scope
    gates: Gates
    planes: dict[int, Fact]  # by the cut's position
    models: dict[int, _Model]  # by the cell's number

    def _cut(self, region: _Region, position: int) -> tuple[Fact, Fact, _Region, _Region]:
        """The fact Sides with the part below first, the same the other way round, and the two parts."""
        if position not in region.cuts:
            cut = self.scope.cut(region.here, self.step.cuts[position])
            sides = self.gates.tell_apart(self.planes[position], cut)
            region.cuts[position] = sides, self.gates.swap(sides), *map(_Region, cut.args[-2:])  # type: ignore[assignment]
        return region.cuts[position]

    def _half_space(self, region: _Region, number: int, y: Q, middle: Q) -> Node:
        tracks, (lo, hi) = self.models[number]
        if True not in region.leaf:
            region.leaf[True] = self.gates.model(tracks, self.scope.fits(region.here))
        weight = int((max(hi - middle, middle - lo) / self.step.rho).ceil()) + 1
        return self.gates.leaf(region.leaf[True], weight, y)

    def _slice(self, k: int, fitted: list[int], root: _Region) -> Node:
        regions, pending = [], [root]
        for token in self.step.slices[k]:
            regions.append(pending.pop())
            if isinstance(token, int):
                pending += self._cut(regions[-1], token)[:1:-1]
        y, middle, cells, nodes = self.step.levels.start(k), self.step.middle(k), reversed(fitted), list[Node]()
        for token, region in zip(reversed(self.step.slices[k]), reversed(regions), strict=True):
            if isinstance(token, int):
                nodes.append(self.gates.split(nodes.pop(), nodes.pop(), *region.cuts[token][:2]))
            elif token == "fit":
                nodes.append(self._half_space(region, next(cells), y, middle))
            else:
                if False not in region.leaf:
                    region.leaf[False] = self.scope.reaches(region.here)
                nodes.append(self.gates.constant(token, region.leaf[False], y))
        return nodes[0]

    def slices(self, run: dict[int, list[int]]) -> list[Fact]:
        """A fact Slice for each slice of a run, given the cells of its half-space leaves."""
        everywhere = self.scope.domain()
        root = _Region(everywhere.args[0])
        return [self.gates.slice(self._slice(k, fitted, root), everywhere) for k, fitted in run.items()]
