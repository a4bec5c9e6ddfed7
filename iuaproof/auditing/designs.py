"""A construction for a problem, as a function of τ, ε, θ and μ.

Weights are exact, so that a user's values are kept. Everything else follows from those four in one fixed way:
a value that an interval admits is then admitted when it is asked for.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from msgspec.structs import replace

from ..construct import compact, grid, parameters
from ..construct.parameters import Setting
from ..construct.trees import slice_trees
from ..kernel import limits
from ..kernel.activation import squashable
from ..kernel.certificate import Certificate, obligations
from ..kernel.check import build
from ..kernel.errors import Invalid, Undecided
from ..kernel.evidence import Cut, Evidence, Tiling
from ..kernel.interval import Array, doubles
from ..kernel.lemma import Condition, Lemma
from ..kernel.lemmas import grid as grid_lemmas
from ..kernel.lemmas import tree as tree_lemmas
from ..kernel.network import Network
from ..kernel.numbers import HALF, ONE, ZERO, Q, exact, nearest, show
from ..kernel.rule import Approximation, Context, Goal
from ..kernel.rules.clamp import Ladders
from ..kernel.rules.grid import Grid, heights, maximal_boxes, modulus, shape_of
from ..kernel.rules.slices import Levels, Switch
from ..kernel.rules.tree import Token, Tree
from ..search.cells import TooCoarse, TooLarge, active_axes
from .conditions import margin
from .intervals import quantum, rounded

Choice: TypeAlias = Mapping[str, Q]  # δ, τ, ε, θ and μ

_CELLS = 40_000  # of evidence
_COUNTED_VERTICES = 100_000  # past this, G is a bound and not a count


@dataclass(frozen=True)
class Size:
    neurons: int
    depth: int
    weight: float  # the largest magnitude, biases aside
    basis: Literal["built", "about", "at most"] = "built"


def size_of(network: Network) -> Size:
    weights = (np.abs(doubles(layer.weights)).max(initial=0) for layer in network.layers)
    return Size(network.neurons, network.depth, float(max(weights, default=0)))


@lru_cache(maxsize=4096)
def _switch(activation: str, theta: Q, epsilon: Q, mu: Q) -> tuple[Switch, dict[str, Q]]:
    """D is free once μ is chosen, and με/2 gives the smallest tails."""
    switch = Switch(theta, epsilon, mu, mu * epsilon / 2, ZERO, *_normalisation(activation))
    return switch, switch.values(Context(Approximation("0", (), ONE, activation), False))


@lru_cache(maxsize=32)
def _normalisation(activation: str) -> tuple[Q, Q]:
    return parameters.normalised(Setting(squashable(activation), False, 0).squash, ZERO)


@lru_cache(maxsize=32)
def _tails(activation: str) -> list[Q]:
    """At D = 1, 2, 4, …, for as long as they shrink."""
    squash, tails = Setting(squashable(activation), False, 0).squash, list[Q]()
    with suppress(Undecided):  # the activation may overflow far out
        while len(tails) < 80 and (len(tails) < 2 or not Q(1, 10**9) > tails[-1] >= tails[-2]):
            tails.append(parameters.tail(squash, ZERO, Q(2 ** len(tails))))
    return tails or [ONE]


@dataclass(frozen=True)
class Design:
    goal: Goal
    activation: str

    name = ""

    @property
    def setting(self) -> Setting:
        return Setting(squashable(self.activation), False, 1_000_000)

    def lemmas(self) -> list[Lemma]:
        raise NotImplementedError

    def complete(self, given: Choice) -> dict[str, Q]:
        """The given values, and the construction's own for the rest."""
        raise NotImplementedError

    def slices(self, choice: Choice) -> tuple[Levels, int]:
        raise NotImplementedError

    def values(self, choice: Choice, count: bool = True) -> dict[str, Q]:
        """Every value that the conditions speak of. Without `count`, G is a bound."""
        raise NotImplementedError

    def step(self, choice: Choice, most: int) -> Grid | Tree | None:
        """The whole step, unless its network would have more than `most` neurons."""
        raise NotImplementedError

    def estimate(self, choice: Choice) -> Size:
        """From the parameters alone."""
        raise NotImplementedError

    def switch(self, choice: Choice) -> tuple[Switch, dict[str, Q]]:
        return _switch(self.activation, choice["θ"], choice["ε"], choice["μ"])

    def claim(self, choice: Choice) -> Approximation:
        return Approximation(self.goal.function, self.goal.domain, choice["δ"], self.activation)

    def certificate(self, choice: Choice, step: Grid | Tree) -> Certificate:
        return Certificate(1, self.claim(choice), "exact", [step], obligations([step]))

    def size(self, choice: Choice, most: int) -> Size:
        step = self.step(choice, most)
        return size_of(build(self.certificate(choice, step))[0]) if step else self.estimate(choice)

    def margin(self, condition: Condition, choice: Choice) -> Q:
        """A number with the sign of the condition's margin, for no more work than that needs."""
        needs, known = (
            condition.inequality.variables,
            {**choice, **self.switch(choice)[1], "m": Q(len(self.goal.domain))},
        )
        if needs <= known.keys():
            return margin(condition, known)
        room = margin(condition, self.values(choice, count=False))
        return room if room > 0 or "G" not in needs else margin(condition, self.values(choice))

    def notch(self, name: str, choice: Choice) -> Q | None:
        """For τ, the largest smaller value that takes one more slice: the leak Kτθ peaks there."""
        if name != "τ":
            return None
        lo, hi, count = choice["τ"] / 4, choice["τ"], self.slices(choice)[1]
        for _ in range(32):
            middle = (lo + hi) / 2
            lo, hi = (middle, hi) if self.slices({**choice, "τ": middle})[1] > count else (lo, middle)
        return rounded(lo, False)

    def _with_mu(self, choice: dict[str, Q]) -> dict[str, Q]:
        """μ = 2D/ε, for the least power of two D at which the tails are within θ."""
        if "μ" in choice:
            return choice
        tails, theta = _tails(self.activation), choice["θ"]
        if theta == 0 < min(tails):
            raise Invalid(f"θ = 0 contradicts the activation: {self.activation} is not shown to reach its limits")
        goal = theta if theta >= min(tails) else 2 * min(tails)
        return choice | {"μ": 2 * 2 ** next(k for k, tail in enumerate(tails) if tail <= goal) / choice["ε"]}

    @property
    def least_tail(self) -> Q:
        """No smaller θ can be shown: the kernel encloses an activation in double precision."""
        return min(_tails(self.activation))


def _count_all(admissible: Array) -> int:
    """The boxes of true entries, summed over a leading axis of separate arrays."""
    if admissible.ndim == 2:
        position = np.arange(1, admissible.shape[1] + 1)
        return int((position - np.maximum.accumulate(np.where(admissible, 0, position), axis=1)).sum())
    runs = (np.logical_and.accumulate(admissible[:, a:], axis=1) for a in range(admissible.shape[1]))
    return sum(_count_all(run.reshape(-1, *run.shape[2:])) for run in runs)


@lru_cache(maxsize=256)
def _omega(tiling: Tiling, spacing: tuple[Q, ...]) -> Q:
    return modulus(tiling, spacing)[0]


@lru_cache(maxsize=256)
def _largest(tiling: Tiling, spacing: tuple[Q, ...], first: Q, tau: Q, slices: int, maximal: bool) -> int:
    height = heights(tiling, spacing, first, tau, min(slices, 2**62))
    if not maximal:
        return _count_all(height[None] > 0)  # each slice's boxes are among those of the first
    return max((sum(1 for _ in maximal_boxes(height >= k)) for k in np.unique(height[height > 0])), default=0)


class GridDesign(Design):
    def layout(self, choice: Choice) -> tuple[tuple[Q, ...], Evidence, Tiling]:
        """The grid's spacing and the evidence."""
        raise NotImplementedError

    def lemmas(self) -> list[Lemma]:
        return [grid_lemmas.THEOREM]

    def _bare(self, choice: Choice) -> Grid:
        spacing, evidence, _ = self.layout(choice)
        return Grid(
            None, cast(Any, self.name), self.switch(choice)[0], self.slices(choice)[0], spacing, evidence, [], []
        )

    def bound(self, choice: Choice) -> int:
        """No slice has more boxes."""
        return grid.grid_boxes(self.goal, self.layout(choice)[0])

    def countable(self, choice: Choice) -> bool:
        shape = shape_of(self.goal.box, self.layout(choice)[0])
        sections = math.prod(n * (n + 1) // 2 for n in shape[:-1])
        if math.prod(shape) > _COUNTED_VERTICES or len(shape) > 30:
            return False
        if self.name == "paper":
            return sections * shape[-1] <= 3 * 10**7
        return sections * min(self.slices(choice)[1], math.prod(shape)) <= 300_000

    def largest(self, choice: Choice) -> int:
        """G: the boxes of the largest slice, or the bound where they are too many to count."""
        if not self.countable(choice):
            return self.bound(choice)
        step, tiling = self._bare(choice), self.layout(choice)[2]
        first, count = step.levels.y0 + step.offset, self.slices(choice)[1]
        return _largest(tiling, step.spacing, first, choice["τ"], count, self.name == "shallow")

    def values(self, choice: Choice, count: bool = True) -> dict[str, Q]:
        (spacing, _, tiling), (levels, slices) = self.layout(choice), self.slices(choice)
        own = {"m": Q(len(spacing)), "G": Q(self.largest(choice) if count else self.bound(choice))}
        own |= {"ω": _omega(tiling, spacing), "o": self._bare(choice).offset}
        return self.switch(choice)[1] | levels.values(choice["δ"], slices, tiling) | own

    def kernel_values(self, choice: Choice) -> dict[str, Q]:
        """The same from the kernel's rule, uncached, for a verdict."""
        context, tiling = Context(self.claim(choice), False), self.layout(choice)[2]
        return self._bare(choice).values(context, tiling, self.slices(choice)[1], self.largest(choice))

    def step(self, choice: Choice, most: int) -> Grid | None:
        size, slices = self.estimate(choice), self.slices(choice)[1]
        vertices = math.prod(shape_of(self.goal.box, self.layout(choice)[0]))
        edges = slices * (self.largest(choice) if self.name == "paper" else vertices // 30)
        if size.neurons > most or edges > 30 * most or vertices > limits.GRID_VERTICES or len(self.goal.domain) > 32:
            return None
        try:
            return grid.with_boxes(self._bare(choice), self.layout(choice)[2], slices, most // self.setting.step_cost)
        except TooLarge:
            return None

    def boxes(self, choice: Choice) -> tuple[int, Literal["about", "at most"]]:
        raise NotImplementedError

    def estimate(self, choice: Choice) -> Size:
        # Every box has the same weights, so a network of one box has the depth and the largest weight of all.
        step = replace(self._bare(choice), boxes=[((0, 0),) * len(self.goal.domain)], slices=[[0]])
        one, (boxes, basis) = size_of(build(self.certificate(choice, step))[0]), self.boxes(choice)
        units = sum(n + 1 for n in shape_of(self.goal.box, step.spacing)) + boxes + self.slices(choice)[1]
        return Size(units * self.setting.step_cost, one.depth, one.weight, basis)


@lru_cache(maxsize=128)
def _evidence(goal: Goal, widening: Q) -> tuple[Evidence, Tiling]:
    """Evidence whose ω is a few percent above the sampled modulus. It depends on neither τ nor δ."""
    spacing = (widening,) * len(goal.box)
    omega = 1.04 * grid.sampled_modulus(goal, nearest(widening))
    for attempt in range(40):
        try:
            evidence = grid.evidence_for(goal, spacing, exact(omega), _CELLS)
            return evidence, Tiling(evidence, goal.box)
        except TooCoarse:
            omega *= 1.1 + attempt / 10
    raise Undecided(f"f's modulus of continuity at ε = {show(widening)} could not be bounded")


class Paper(GridDesign):
    """ε is both the grid's spacing and the steps' margin, so ω and G follow it."""

    name = "paper"

    def layout(self, choice: Choice) -> tuple[tuple[Q, ...], Evidence, Tiling]:
        epsilon = choice["ε"]
        return (epsilon,) * len(self.goal.domain), *_evidence(self._unit, parameters.round_up(epsilon, 4))

    @cached_property
    def _unit(self) -> Goal:
        return replace(self.goal, delta=ONE)

    @cached_property
    def _range(self) -> tuple[Q, Q]:
        lo, hi = map(exact, grid.sampled_range(self._unit))
        unit = quantum(hi - lo or abs(hi) or ONE, 4)
        return (lo / unit + HALF).floor() * unit, (hi / unit + HALF).floor() * unit

    def slices(self, choice: Choice) -> tuple[Levels, int]:
        """From min f to max f. Samples give those, unless the evidence leaves more than ω of doubt."""
        spacing, _, tiling = self.layout(choice)
        (floor, ceiling), omega = tiling.root.range, _omega(tiling, spacing)
        lo, hi = min(self._range[0], floor + omega), max(self._range[1], ceiling - omega)
        return Levels(lo, choice["τ"], ZERO), int(((hi - lo) / choice["τ"]).floor()) + 1

    @cached_property
    def _epsilon(self) -> Q:
        """B.3: below 1/2, with ω < δ/3."""
        epsilon, tau = Q(1, 4), self.goal.delta / 3
        while epsilon > Q(1, 2**100):
            sampled = grid.sampled_modulus(self._unit, nearest(epsilon))
            spacing = (epsilon,) * len(self.goal.domain)
            if sampled < nearest(tau) and _omega(self.layout({"ε": epsilon})[2], spacing) < tau:
                return epsilon
            epsilon /= 2
        raise Undecided("no ε was found at which f changes by less than δ/3")

    def complete(self, given: Choice) -> dict[str, Q]:
        choice = {"δ": self.goal.delta, "τ": self.goal.delta / 3, "ε": given.get("ε") or self._epsilon, **given}
        theta = Q(1, max(self.slices(choice)[1], 4 * len(self.goal.domain) + 2, 4 * self.bound(choice)))
        return self._with_mu({"θ": theta} | choice)

    def boxes(self, choice: Choice) -> tuple[int, Literal["about", "at most"]]:
        return self.largest(choice), "about" if self.countable(choice) else "at most"


class Shallow(GridDesign):
    """ε is only the steps' margin. The grid and the evidence are those that `certify` finds for δ."""

    name = "shallow"

    @cached_property
    def _base(self) -> tuple[Grid, Tiling, int]:
        return grid.shallow_parameters(self.goal, self.setting)

    def layout(self, choice: Choice) -> tuple[tuple[Q, ...], Evidence, Tiling]:
        step, tiling, _ = self._base
        return step.spacing, step.evidence, tiling

    def slices(self, choice: Choice) -> tuple[Levels, int]:
        (spacing, _, tiling), tau = self.layout(choice), choice["τ"]
        y0, count = parameters.centred_levels(tiling.root.range, tau / 2 + _omega(tiling, spacing), tau)
        return Levels(y0, tau, ZERO), count

    def bound(self, choice: Choice) -> int:
        *others, last = shape_of(self.goal.box, self.layout(choice)[0])
        return math.prod(n * (n + 1) // 2 for n in others) * ((last + 1) // 2)

    def complete(self, given: Choice) -> dict[str, Q]:
        step = self._base[0]
        choice = {"δ": self.goal.delta, "τ": step.levels.tau, "ε": HALF, **given}
        theta = min(step.switch.theta, parameters.power_below(Q(1, 4 * self.bound(choice))))
        return self._with_mu({"θ": theta} | choice)

    def boxes(self, choice: Choice) -> tuple[int, Literal["about", "at most"]]:
        shape, slices = shape_of(self.goal.box, self.layout(choice)[0]), self.slices(choice)[1]
        if self.countable(choice):
            return min(slices * self.largest(choice) * 2 // 3, self.bound(choice) * shape[-1]), "about"
        return int(grid.predicted_boxes(math.prod(shape))) * slices // max(self._base[2], 1), "about"


class Compact(Design):
    """The cells, the ramp and ρ are those that `certify` finds for δ; the slices are cut anew for τ."""

    name = "compact"

    @cached_property
    def _base(self) -> tuple[Tree, Tiling, Q, Q]:
        """The step, its tiling, and bounds on `fit` and `excess` that hold for every τ."""
        step = compact.compact(self.goal, self.setting)
        tiling = Tiling(step.evidence, self.goal.box)
        if step.ramp is None:
            gamma = tiling.widening[self._axis]
            return step, tiling, ZERO, max(c.error + abs(c.slopes[self._axis]) * gamma for _, c in tiling.cells)
        ladders = Ladders(tiling, step.ramp)
        fit = max(cell.error + ladders.misfit(number) for number, (_, cell) in enumerate(tiling.cells))
        return step, tiling, fit, fit + step.rho

    @cached_property
    def _axis(self) -> int:
        return int(active_axes(self.goal.graph, self.goal.box).argmax())

    @cached_property
    def _ramp(self) -> dict[str, Q]:
        ramp = self._base[0].ramp
        ripple = ramp.ripple(self.setting.activation, False) if ramp else ZERO
        return {"κ": ramp.kappa if ramp else ZERO, "ripple": ripple}

    def lemmas(self) -> list[Lemma]:
        return [tree_lemmas.THEOREM]

    def complete(self, given: Choice) -> dict[str, Q]:
        step = self._base[0]
        own = {"δ": self.goal.delta, "τ": step.levels.tau, "ε": step.switch.epsilon, "θ": step.switch.theta}
        return self._with_mu({**own, **given})

    def slices(self, choice: Choice) -> tuple[Levels, int]:
        (_, tiling, _, excess), tau = self._base, choice["τ"]
        y0, count = parameters.centred_levels(tiling.root.range, tau / 2 + excess, tau)
        return Levels(y0, tau, ZERO), count

    @staticmethod
    def _heaviest(choice: Choice) -> int:
        """The heaviest drive that θ and ε allow, since heavy drives save neurons."""
        room = (1 - choice["ε"] / 2) / choice["θ"] if choice["θ"] else Q(2**15)
        return max(4, min(2**15, int(room.floor())))

    def values(self, choice: Choice, count: bool = True) -> dict[str, Q]:
        (step, tiling, fit, excess), (levels, slices) = self._base, self.slices(choice)
        own = {"W_max": Q(self._heaviest(choice)), "ρ": step.rho, "fit": fit, "excess": excess} | self._ramp
        return self.switch(choice)[1] | levels.values(choice["δ"], slices, tiling) | own

    def _with(self, choice: Choice, cuts: list[Cut], slices: list[list[Token]]) -> Tree:
        step = replace(self._base[0], switch=self.switch(choice)[0], levels=self.slices(choice)[0])
        return replace(step, heaviest=self._heaviest(choice), cuts=cuts, slices=slices)

    def step(self, choice: Choice, most: int) -> Tree | None:
        if self._neurons(choice) > most:
            return None
        (step, tiling, _, excess), (levels, count) = self._base, self.slices(choice)
        axis = None if step.ramp else self._axis
        return self._with(choice, *slice_trees(tiling, levels, count, levels.tau / 2 + excess, axis))

    def _neurons(self, choice: Choice) -> int:
        step, slices = self._base[0], self.slices(choice)[1]
        return max(slices, compact.units_of(step) * slices // max(len(step.slices), 1)) * self.setting.step_cost

    def estimate(self, choice: Choice) -> Size:
        step = self._base[0]
        largest = self._with(choice, step.cuts, [max(step.slices, key=len, default=cast(list[Token], ["on"]))])
        one = size_of(build(self.certificate(choice, largest))[0])
        return Size(self._neurons(choice), one.depth, one.weight, "about")


@lru_cache(maxsize=64)
def design(construction: str, goal: Goal, activation: str) -> Design:
    if len(goal.graph.outputs) != 1:
        raise Invalid(f"the {construction} construction takes a formula of one output; audit each output alone")
    return {"paper": Paper, "shallow": Shallow, "compact": Compact}[construction](goal, activation)
