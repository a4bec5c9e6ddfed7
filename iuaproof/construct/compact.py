"""The `compact` construction: decision trees over adaptive cells, and staircases in one variable."""

from dataclasses import dataclass

import numpy as np

from ..kernel.evidence import Evidence, Tiling
from ..kernel.interval import doubles
from ..kernel.numbers import ONE, Q, Side, nearest
from ..kernel.rule import Goal
from ..kernel.rules.clamp import Ladders, Ramp
from ..kernel.rules.slices import Levels
from ..kernel.rules.tree import Tree
from ..search.cells import Fitter, TooCoarse, TooLarge, active_axes
from . import parameters
from .parameters import OverLimit, Setting
from .ramps import ramps
from .trees import slice_trees

_HEAVIEST = 2**15  # float32 rounds a heavier drive by more than its margin


@dataclass(frozen=True)
class _Compact:
    goal: Goal
    setting: Setting
    headroom: int

    @property
    def gamma(self) -> tuple[Q, ...]:
        """Just wide enough for the rounding of a cut's step and of a ramp's argument."""
        share = 9 * self.headroom * parameters.ROUNDOFF if self.setting.float32 else Q(1, 2**40)
        return tuple(parameters.round_up(share * size, 2) for size in parameters.magnitudes(self.goal.box))

    def fitter(self, tolerance: float, kappa: float, tau: float, cost: int) -> Fitter:
        """`cost` is the step units of a leaf, and the multiples of γ that its slope pays for: 2 if it has clamps."""
        goal, gamma, limit = self.goal, self.gamma, self.setting.max_neurons / (cost * self.setting.step_cost)
        return Fitter(goal.graph, goal.box, gamma, tolerance, cost * doubles(gamma), kappa, tau, limit, 1 / cost)

    def levels(self, extent: Side, used: Q) -> tuple[Levels, int, Q, Q]:
        """The levels, K, θ and δ′, when the leaves take `used` of δ′ and τ/2 takes the rest."""
        setting, delta, span = self.setting, self.goal.delta, extent[1] - extent[0]
        if not used < delta * Q(15, 16):
            raise TooCoarse("the clamps would take too much of δ")
        theta = parameters.leak_theta(setting, delta, span, max(Q(1, 2**16), parameters.least_theta(setting)))
        eta = parameters.output_noise(setting, extent, delta, span / (delta - used) * Q(2, 3))
        reach = parameters.reach(setting, extent, delta, theta, eta)
        if not reach - used >= (delta - used) * Q(3, 4):
            raise TooCoarse("rounding would take too much of δ")
        tau = parameters.round_down(2 * (reach - used))
        y0, slices = parameters.centred_levels(extent, reach, tau)
        if slices * setting.step_cost > setting.max_neurons:
            raise TooLarge(slices)
        return Levels(y0, tau, eta), slices, theta, reach

    def step(self, evidence: Evidence, tiling: Tiling, used: Q, rho: Q, ramp: Ramp | None, axis: int | None) -> Tree:
        levels, count, theta, reach = self.levels(tiling.root.range, used)
        heaviest = min(_HEAVIEST, int((1 / (2 * theta)).floor())) if theta else _HEAVIEST
        switch, trees = parameters.switch(self.setting, theta, ONE), slice_trees(tiling, levels, count, reach, axis)
        return Tree(None, switch, levels, heaviest, rho, ramp, evidence, *trees)

    def staircase(self, axis: int) -> Tree:
        delta, gamma = nearest(self.goal.delta), self.gamma
        for share in (1 / 64, 1 / 16, 1 / 4, 1 / 2):
            try:
                evidence = self.fitter(share * delta, 0, 2 * delta, 1).evidence()
                break
            except TooCoarse:
                if share == 1 / 2:
                    raise
        tiling = Tiling(evidence, self.goal.box)
        used = max(cell.error + abs(cell.slopes[axis]) * gamma[axis] for _, cell in tiling.cells)
        rho = parameters.power_below(self.goal.delta * parameters.SLACK)  # no leaf uses it
        return self.step(evidence, tiling, used, rho, None, axis)

    def plan(self, m: int, rho: float) -> tuple[float, Ramp]:
        """The cells' share of δ and the ramp that give the fewest units, judged from samples."""
        delta = nearest(self.goal.delta)
        best: tuple[float, float, Ramp] | None = None
        ideal, cells = (m - 1) / (m + 1), 0
        for share in (
            ideal,
            ideal - 0.07,
            ideal + 0.07,
            ideal - 0.035,
            ideal + 0.035,
            ideal - 0.11,
            ideal + 0.11,
        ):
            if cells * 4**m * max(len(self.goal.graph.nodes), 10) > 4_000_000:
                break
            share = min(share, 0.8)
            tau = 2 * (delta * (1 - share) - rho)
            parts, rises = self.fitter(share * delta, 0, tau, 2).survey()
            rungs = sum(len(np.unique(ends)) for ends in parts.lo)
            cells, leaves = len(rises), rises.sum() / tau
            typical, previous = (rises @ rises) / max(rises.sum(), 1e-300), np.inf
            for ramp in ramps(self.setting):
                spent = min(nearest(ramp.kappa) * typical / (share * delta), 4)
                units = 2 * leaves * (1 + spent) ** ((m - 1) / 2) * (1 + spent**2) + rungs * (1 + len(ramp.units))
                if best is None or units < best[0]:
                    best = units, share, ramp
                if units > previous and spent < 1:
                    break
                previous = units
        if best is None:
            raise TooCoarse("no ramp fits the activation")
        return best[1:]

    def trees(self, m: int) -> Tree:
        delta, rho = nearest(self.goal.delta), parameters.power_below(self.goal.delta / 64)
        share, ramp = self.plan(m, nearest(rho))
        evidence = self.fitter(share * delta, nearest(ramp.kappa), 2 * delta * (1 - share), 2).evidence()
        tiling = Tiling(evidence, self.goal.box)
        ladders = Ladders(tiling, ramp)
        used = rho + max(cell.error + ladders.misfit(number) for number, (_, cell) in enumerate(tiling.cells))
        return self.step(evidence, tiling, used, rho, ramp, None)


def units_of(step: Tree) -> int:
    """About how many step units the network has."""
    leaves = sum(tokens.count("fit") for tokens in step.slices)
    clamps = len(step.cuts) * len(step.ramp.units) if step.ramp and leaves else 0
    return len(step.cuts) + clamps + (2 * leaves or sum(len(tokens) > 3 for tokens in step.slices))


def compact(goal: Goal, setting: Setting, headroom: int = 1) -> Tree:
    """`headroom` is how many times larger than the domain the builder's bound on an input may be."""
    axes = np.flatnonzero(active_axes(goal.graph, goal.box)).tolist()
    search, m = _Compact(goal, setting, headroom), max(len(axes), 1)
    try:
        if m > 12:
            raise TooLarge(4.0 ** min(m, 400))
        step = search.trees(m) if m > 1 else search.staircase(axes[0] if axes else 0)
        neurons = float(units_of(step) * setting.step_cost)
        if neurons <= setting.max_neurons:
            return step
    except TooLarge as error:
        neurons = max(error.estimate * min(m, 2) * setting.step_cost, setting.max_neurons)
    raise OverLimit("compact", neurons, setting, goal.delta, (m + 1) / 2)
