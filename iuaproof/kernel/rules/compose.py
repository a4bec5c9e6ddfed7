"""The rules that join networks: φ of parts that share no variable, and several outputs side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .. import costs, limits, work
from ..builder import Builder, Form
from ..errors import Rejected, require
from ..evidence import Evidence, Tiling, as_interval
from ..function import Function, Graph
from ..image import DEFINED, image
from ..lemma import Lemma
from ..lemmas import compose
from ..numbers import ONE, ZERO, Box, Q, Side, show
from ..rule import Approximates, Context, Data, Derivation, Goal, Step
from .affine import Affine
from .grid import Grid
from .tree import Tree

USES = 100_000  # of steps in one network; citing a step twice at each level would double it each time


class Part(Data, frozen=True):
    """An earlier step, applied to some of the goal's variables. With no step, one variable itself."""

    step: int | None
    variables: tuple[int, ...]


class Shown(NamedTuple):
    """What is known of a part."""

    function: Function
    box: Box
    delta: Q
    range: Side


def _cited(context: Context, index: int) -> tuple[Step, Context]:
    step, earlier = context.cite(index)
    require(isinstance(step, Affine | Grid | Tree | Compose), f"step {index} is not about one output of a function")
    return step, earlier


def _theorem(context: Context, index: int) -> Shown:
    _cited(context, index)
    theorem = context.theorem(index)
    if not isinstance(theorem, Approximates):
        raise Rejected(f"step {index} is not about an approximation")
    return Shown(theorem.goal.graph, theorem.goal.box, theorem.goal.delta, theorem.ranges[0])


def _taken(part: Part, count: int) -> tuple[int, ...]:
    require(all(0 <= j < count for j in part.variables), "a part takes a variable that does not exist")
    require(len(set(part.variables)) == len(part.variables), "a part takes a variable twice")
    require(part.step is not None or len(part.variables) == 1, "a part with no step takes exactly one variable")
    return part.variables


def _parts(context: Context, parts: Sequence[Part], goal: Goal, graph: Graph) -> tuple[list[Shown], list[int]]:
    """What is known of each part, and its node in `graph`."""
    domain, identity = goal.box, Graph()
    itself = identity.function(["x"], [identity.variable(0)])
    theorems = {step: _theorem(context, step) for step in dict.fromkeys(p.step for p in parts) if step is not None}
    known, nodes = [], []
    for number, part in enumerate(parts):
        box = tuple(domain[j] for j in _taken(part, len(domain)))
        shown = Shown(itself, box, ZERO, box[0]) if part.step is None else theorems[part.step]
        require(shown.box == box, f"part {number} is proved on another domain")
        known.append(shown)
        nodes += graph.splice(shown.function, [graph.variable(j) for j in part.variables])
    return known, nodes


def enclosure(function: Function, box: Box, known: Side) -> Side:
    """`known`, narrowed in exact arithmetic: that shows x² + y² ≥ 0, which no model with an error can."""
    found = image(function, as_interval([box]))
    if found.doubt[0] != DEFINED:
        return known
    return max(known[0], found.values.lo[0, 0]), min(known[1], found.values.hi[0, 0])


def _product(graph: Graph, exponent: int) -> int:
    """exp(Σ log a) as Π a."""
    node = graph.nodes[exponent]
    logarithms = node.op == "sum" and all(graph.nodes[i].op == "log" for i in node.args)
    require(logarithms and node.numbers == (ZERO, *[ONE] * len(node.args)), "exp is not applied to a sum of logarithms")
    # Normal forms tell a from −1·(−a), so take whichever is already a factor.
    written = {i for other in graph.nodes if other.op == "mul" for i in other.args}
    factors = []
    for a in (graph.nodes[i].args[0] for i in node.args):
        factors += [a] if a in written else [graph.constant(-ONE), graph.sum([(-ONE, a)])]
    return graph.product(factors)


def recomposed(graph: Graph, outer: Function, inner: list[int], bounds: dict[int, Side], logarithms: bool) -> int:
    """φ of the inner nodes, without the clamps that `bounds` on some of them make idle.

    Only this side is rewritten, never the goal, so the goal is defined wherever φ of the parts is.
    """
    floors = {inner[i]: lo for i, (lo, _) in bounds.items()}
    floors |= {graph.sum([(-ONE, inner[i])]): -hi for i, (_, hi) in bounds.items()}  # min is −max of the negatives

    def above(a: int, b: int) -> bool:
        value = graph.rational(b)
        return a in floors and value is not None and floors[a] >= value

    new: list[int] = []
    for node in outer.nodes:
        args = [new[i] for i in node.args]
        if node.op == "var":
            new.append(inner[int(node.numbers[0].p)])
        elif node.op == "max" and (above(*args) or above(*args[::-1])):
            new.append(args[0] if above(*args) else args[1])
        elif logarithms and node.op == "exp" and args[0] in inner:
            new.append(_product(graph, args[0]))
        else:
            new.append(graph.copy(node, args))
    return new[outer.outputs[0]]


class _Size(NamedTuple):
    """Of some steps, with every citation written out."""

    depth: int = 0
    uses: int = 0
    characters: int = 0
    weights: int = 0


def _within_limits(context: Context, cited: list[int]) -> _Size:
    """Reject a recipe that would be too deep or too large with every citation written out."""
    known: dict[int, _Size] = {}

    def of_step(step: Step, earlier: Context, level: int) -> _Size:
        if not isinstance(step, Compose):
            return _Size(1, 1, len(repr(step)), step.weights(earlier))
        under = measure(step.cited(), earlier, level + 1)
        # Each use of the step measures what is under it again.
        weights = under.weights + under.characters // 256
        return _Size(under.depth + 1, under.uses + 1, under.characters + len(repr(step)), weights)

    def measure(indices: list[int], context: Context, level: int) -> _Size:
        require(level <= limits.NESTING, f"the steps are nested more than {limits.NESTING} deep")
        for index in dict.fromkeys(indices):
            step, earlier = _cited(context, index)
            if index not in known:
                known[index] = of_step(step, earlier, level)
        depths, *others = zip(_Size(), *(known[index] for index in indices), strict=True)
        total = _Size(max(depths), *map(sum, others))
        require(total.depth <= limits.NESTING, f"the steps are nested more than {limits.NESTING} deep")
        require(total.uses <= USES, f"the network uses steps more than {USES:,} times")
        require(total.characters <= limits.FILE_BYTES, "with every citation written out, the proof is too large")
        return total

    return measure(cited, context, 1)


def _goal(context: Context, index: int) -> Goal:
    step, _ = _cited(context, index)
    own = step.goal if isinstance(step, Affine | Grid | Tree | Compose) else None
    return own or context.claim.goal()


def _charge_splicing(context: Context, goal: Goal, cited: list[int]) -> None:
    """Count the work of copying a goal's function, and that of each citation, into one graph."""
    for each, times in [(goal, 1), *((_goal(context, index), times) for index, times in Counter(cited).items())]:
        size = len(each.domain) + sum(1 + len(node.args) + len(node.numbers) for node in each.graph.nodes)
        work.spend(times * size * work.WEIGHT, "the functions of the steps that it joins")


def _apply(context: Context, net: Builder, index: int, inputs: list[Form]) -> Form:
    step, earlier = _cited(context, index)
    require(len(_goal(context, index).domain) == len(inputs), f"step {index} has another number of inputs")
    return step.build(earlier, net, inputs)[0]


def _build(context: Context, net: Builder, part: Part, inputs: list[Form]) -> Form:
    taken = [inputs[j] for j in _taken(part, len(inputs))]
    return taken[0] if part.step is None else _apply(context, net, part.step, taken)


class Compose(Step, frozen=True, tag="compose"):
    goal: Goal | None
    outer: int  # the step for φ, which has one variable for each part
    inner: list[Part]
    modulus: Evidence | None  # for φ, widened by the parts' δ; an affine outer step needs none
    clamped: tuple[int, ...]  # the parts that φ clamps to bounds that they never pass
    logarithms: bool  # whether φ's exp of a part, which is a sum of logarithms, stands for a product

    def cited(self) -> list[int]:
        return [self.outer, *(part.step for part in self.inner if part.step is not None)]

    def lemmas(self) -> list[Lemma]:
        return [compose.THEOREM, *[compose.CLAMP] * bool(self.clamped), *[compose.LOGARITHM] * self.logarithms]

    def charge(self, context: Context) -> None:
        _charge_splicing(context, self.goal or context.claim.goal(), self.cited())
        if self.modulus is not None:
            self.modulus.charge(_goal(context, self.outer).graph)
        clamped = set(self.clamped)
        for number, part in enumerate(self.inner):
            if number in clamped and part.step is not None:
                work.spend(costs.in_rationals(_goal(context, part.step).graph, 1), "the parts that it clamps")

    def weights(self, context: Context) -> int:
        return _within_limits(context, self.cited()).weights

    def _omega(self, context: Context, outer: Shown, deltas: tuple[Q, ...]) -> tuple[Q, int]:
        """How far φ moves when each argument moves by its part's δ, and the cell where that is most."""
        step, _ = context.cite(self.outer)
        if self.modulus is not None:
            require(self.modulus.widening == deltas, "the evidence for φ's modulus must be widened by the parts' δ")
            tiling = Tiling(self.modulus, outer.box)
            tiling.prove(outer.function)
            cells = [cell for _, cell in tiling.cells]
        elif isinstance(step, Affine):
            cells = [step.model]
        else:
            raise Rejected("an outer step that is not affine needs evidence for its modulus")
        return max((cell_modulus(cell.slopes, cell.error, deltas), number) for number, cell in enumerate(cells))

    def prove(self, context: Context) -> Derivation:
        goal, graph, outer = self.goal or context.claim.goal(), Graph(), _theorem(context, self.outer)
        target = graph.splice(goal.graph, [graph.variable(j) for j in range(len(goal.box))])
        require(len(self.inner) == len(outer.box), "the outer step needs one variable for each part")
        parts, nodes = _parts(context, self.inner, goal, graph)
        seen = set()
        for j in (j for part in self.inner for j in part.variables):
            require(j not in seen, f"two parts share the variable {goal.domain[j].name}")
            seen.add(j)
        for number, (part, (lo, hi)) in enumerate(zip(parts, outer.box, strict=True)):
            least, most = part.range[0] - part.delta, part.range[1] + part.delta
            fault = f"part {number} may give {show(least)}:{show(most)}, which leaves the outer step's domain"
            require(lo <= least and most <= hi, fault)
        require(all(0 <= i < len(parts) for i in self.clamped), "a clamp names a part that does not exist")
        bounds = {i: enclosure(parts[i].function, parts[i].box, parts[i].range) for i in set(self.clamped)}
        whole = recomposed(graph, outer.function, nodes, bounds, self.logarithms)
        require([whole] == target, "the parts do not recompose to the function")
        omega, cell = self._omega(context, outer, tuple(part.delta for part in parts))
        values = {"δ": goal.delta, "δ_φ": outer.delta, "ω": omega}
        return Derivation(Approximates(goal, (outer.range,)), values, {"ω": f"cell {cell}"})

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        _within_limits(context, self.cited())
        return [_apply(context, net, self.outer, [_build(context, net, part, inputs) for part in self.inner])]


def cell_modulus(slopes: Sequence[Q], error: Q, deltas: Sequence[Q]) -> Q:
    """T + 2e of the lemmas."""
    return sum((abs(w) * delta for w, delta in zip(slopes, deltas, strict=True)), 2 * error)


class Vector(Step, frozen=True, tag="vector"):
    """Theorem A.3. Outputs may share variables, since no network reads another's result."""

    goal: Goal | None
    outputs: list[Part]

    def cited(self) -> list[int]:
        steps = [part.step for part in self.outputs if part.step is not None]
        require(len(steps) == len(self.outputs) > 0, "every output needs a step")
        return steps

    def lemmas(self) -> list[Lemma]:
        return [compose.VECTOR]

    def charge(self, context: Context) -> None:
        cited = [part.step for part in self.outputs if part.step is not None]
        _charge_splicing(context, self.goal or context.claim.goal(), cited)

    def weights(self, context: Context) -> int:
        return _within_limits(context, self.cited()).weights

    def prove(self, context: Context) -> Derivation:
        goal, graph = self.goal or context.claim.goal(), Graph()
        targets = graph.splice(goal.graph, [graph.variable(j) for j in range(len(goal.box))])
        require(len(self.cited()) == len(targets), "the function needs one step for each output")
        parts, nodes = _parts(context, self.outputs, goal, graph)
        for number, (node, target) in enumerate(zip(nodes, targets, strict=True)):
            require(node == target, f"output {number} is proved for another function")
        widest, number = max((part.delta, number) for number, part in enumerate(parts))
        theorem = Approximates(goal, tuple(part.range for part in parts))
        return Derivation(theorem, {"δ": goal.delta, "δ_max": widest}, {"δ_max": f"output {number}"})

    def build(self, context: Context, net: Builder, inputs: list[Form]) -> list[Form]:
        _within_limits(context, self.cited())
        return [_build(context, net, part, inputs) for part in self.outputs]


AnyStep = Compose | Vector
