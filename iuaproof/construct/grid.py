"""The `paper` and `shallow` constructions."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..kernel import limits
from ..kernel.errors import Undecided
from ..kernel.evidence import Evidence, Tiling, as_interval
from ..kernel.interval import Array, Interval, doubles
from ..kernel.numbers import HALF, ONE, Q, exact, nearest
from ..kernel.rule import Goal
from ..kernel.rules.grid import Grid, GridBox, all_boxes, heights, maximal_boxes, modulus, shape_of
from ..kernel.rules.slices import Levels
from ..search.cells import Fitter, TooCoarse, TooLarge, active_axes
from ..search.extent import extent
from ..search.floats import values
from . import parameters
from .parameters import OverLimit, Setting

_SWEEPS = 4_000  # vertices visited for each unit allowed, at about a nanosecond each


def predicted_boxes(vertices: int) -> float:
    """About how many maximal boxes a grid has; fitted to smooth functions of two variables."""
    return float(min(vertices, 10**200) ** 1.25 / 50)


def evidence_for(goal: Goal, spacing: tuple[Q, ...], omega: Q, cells: int = 100_000) -> Evidence:
    """Evidence whose modulus at this spacing is below ω, or `TooCoarse`."""
    return Fitter(goal.graph, goal.box, spacing, 0.999 * nearest(omega), doubles(spacing), limit=cells / 4).evidence()


@np.errstate(all="ignore")
def _sampled_spacing(goal: Goal, omega: float, per_axis: bool) -> Array:
    """Spacings over which samples say that f changes by about ω."""
    domain = as_interval([goal.box]).in_doubles()
    idle = doubles(parameters.magnitudes(goal.box)) * 2  # any spacing serves, and float32 likes a wide one
    width = np.where(active_axes(goal.graph, goal.box), (domain.hi - domain.lo)[:, 0], idle)
    found = extent(goal.graph, goal.box, 0.1, omega, 5000)  # a spike shows up as an extreme
    shares = np.random.default_rng(0).uniform(-0.1, 1.1, (len(width), 2**14 // len(width) + 8)).clip(0, 1)
    points = np.hstack([domain.lo + shares * (domain.hi - domain.lo), found.lowest, found.highest])
    base = values(goal.graph, points)[0]

    def changes(spacing: Array) -> Array:
        moves = [
            np.clip(points + sign * step[:, None], domain.lo, domain.hi)
            for step in np.diag(spacing)
            for sign in (-1, 1)
        ]
        moved = np.abs(np.array([values(goal.graph, move)[0] for move in moves]) - base)
        largest: Array = np.nan_to_num(moved.reshape(len(width), 2, -1).max(axis=1))
        return largest

    active = max(1, _dimension(goal))
    spacing = width if per_axis else np.full(len(width), 0.5)
    for trial in range(10):
        change = changes(spacing)
        total = active * change.max(axis=1) if per_axis and trial < 6 else change.sum(axis=0).max()
        spacing = np.minimum(spacing * (omega / np.maximum(total, omega / 4)), width if per_axis else 0.5)
    return spacing


@lru_cache(maxsize=16)
def _samples(goal: Goal) -> tuple[Interval, Array, Array]:
    """The domain, points of it that include f's extremes, and f there."""
    domain, m = as_interval([goal.box]).in_doubles(), len(goal.box)
    found = extent(goal.graph, goal.box, 0.1, 1e-290, 5000)
    shares = np.random.default_rng(0).uniform(-0.05, 1.05, (m, 2**13 // m + 8)).clip(0, 1)
    points = np.hstack([domain.lo + shares * (domain.hi - domain.lo), found.lowest, found.highest])
    return domain, points, values(goal.graph, points)[0]


def sampled_range(goal: Goal) -> tuple[float, float]:
    """About the least and the greatest value of f."""
    base = np.nan_to_num(_samples(goal)[2])
    return float(base.min()), float(base.max())


@np.errstate(all="ignore")
def sampled_modulus(goal: Goal, spacing: float) -> float:
    """About how much f changes within one spacing on every axis. It is positive even for a constant."""
    domain, points, base = _samples(goal)

    def change(move: Array) -> Array:
        moved: Array = np.nan_to_num(values(goal.graph, np.clip(points + move, domain.lo, domain.hi))[0] - base)
        return moved

    steps = np.eye(len(points))[..., None] * spacing
    uphill = np.sign([change(step) - change(-step) for step in steps]) * spacing
    largest = max(np.abs(change(move)).max() for move in (uphill, -uphill, *steps, *-steps))
    return float(max(largest, 1e-10 * np.nan_to_num(np.abs(base)).max(), 1e-100))


def _listed(
    height: Array, slices: int, boxes_of: Callable[[Array], Iterator[GridBox]], most: int
) -> tuple[list[GridBox], list[list[int]]]:
    """The boxes of each slice, numbered so that slices share them."""
    numbers: dict[GridBox, int] = {}
    listed: list[list[int]] = []
    for k in range(slices):
        listed.append([])
        for box in boxes_of(height > k):
            listed[-1].append(numbers.setdefault(box, len(numbers)))
            if len(numbers) > most:
                raise TooLarge(len(numbers) * slices / (k + 1))
    return list(numbers), listed


def with_boxes(step: Grid, tiling: Tiling, slices: int, most: int) -> Grid:
    """The step with the boxes of its slices filled in, or `TooLarge` past `most` boxes."""
    height = heights(tiling, step.spacing, step.levels.y0 + step.offset, step.levels.tau, slices)
    boxes, listed = _listed(height, slices, all_boxes if step.construction == "paper" else maximal_boxes, most)
    return replace(step, boxes=boxes, slices=listed)


def grid_units(step: Grid) -> int:
    """The network's step units: one for each edge that a box uses, each box and each slice."""
    edges = {(axis, end) for box in step.boxes for axis, (a, b) in enumerate(box) for end in (a, b + 1)}
    return len(edges) + len(step.boxes) + len(step.slices)


def grid_boxes(goal: Goal, spacing: tuple[Q, ...]) -> int:
    """|𝒢|: the number of boxes of the grid, flat ones included."""
    return math.prod(n * (n + 1) // 2 for n in shape_of(goal.box, spacing))


def paper_parameters(
    goal: Goal, setting: Setting, check_size: Callable[[tuple[Q, ...]], None] = lambda _: None
) -> tuple[Grid, Tiling, int]:
    """Appendix B.3, rounded to dyadics on the safe side: the step without its boxes, its evidence, and K."""
    m, tau = len(goal.box), parameters.round_down(goal.delta / 3, 8)
    guess = exact(_sampled_spacing(goal, nearest(tau), per_axis=False)[0])
    epsilon = parameters.power_below(min(guess, Q(1, 4)) or ONE)
    while True:
        check_size((epsilon,) * m)
        try:
            evidence = evidence_for(goal, (epsilon,) * m, tau)
            break
        except TooCoarse:
            if epsilon < Q(1, 2**60):
                raise
            epsilon /= 2
    tiling = Tiling(evidence, goal.box)
    lo, hi = tiling.root.range
    quantum = parameters.power_below(tau / 1024)
    y0 = (lo / quantum).floor() * quantum
    slices = int(((hi - y0) / tau).floor()) + 1
    eta = parameters.output_noise(setting, (lo, hi), goal.delta, Q(slices))
    # B.3 lets the leak take all of the third τ, so rounding needs a little of it back.
    leak = min(ONE, (goal.delta - tau - modulus(tiling, (epsilon,) * m)[0] - eta) / tau)
    if leak <= 0:
        raise TooCoarse("float32 rounding would take too much of δ")
    theta = parameters.power_below(min(leak / slices, Q(1, 4 * m + 2), Q(1, 4 * grid_boxes(goal, (epsilon,) * m))))
    switch = parameters.switch(setting, theta, epsilon)
    return Grid(None, "paper", switch, Levels(y0, tau, eta), (epsilon,) * m, evidence, [], []), tiling, slices


def _refusing(
    construction: Literal["paper", "shallow"], goal: Goal, setting: Setting, order: float
) -> Callable[[float], OverLimit]:
    return lambda units: OverLimit(construction, min(units * setting.step_cost, 1e300), setting, goal.delta, order)


def paper(goal: Goal, setting: Setting) -> Grid:
    refuse = _refusing("paper", goal, setting, 2 * len(goal.box))

    def check_size(spacing: tuple[Q, ...]) -> None:
        if (boxes := grid_boxes(goal, spacing)) * setting.step_cost > setting.max_neurons:
            raise refuse(min(boxes, 10**300))

    step, tiling, slices = paper_parameters(goal, setting, check_size)
    edges = slices * grid_boxes(goal, step.spacing)
    if edges > 20 * setting.max_neurons:
        raise refuse(edges / 20)
    step = with_boxes(step, tiling, slices, setting.max_neurons)
    if setting.float32 and max(map(len, step.slices)) ** 2 * parameters.ROUNDOFF > step.switch.zeta:
        raise TooCoarse("a slice sums too many boxes for float32")
    return step


def shallow_parameters(
    goal: Goal, setting: Setting, check_size: Callable[[tuple[Q, ...]], None] = lambda _: None
) -> tuple[Grid, Tiling, int]:
    """The sharp parameters, δ = τ/2 + ω + E: the step without its boxes, its evidence, and K."""
    m = _dimension(goal)
    omega = goal.delta * (Q(1, 8) if m <= 1 else 1 - Q(9, 10 * m))
    guess = _sampled_spacing(goal, 0.93 * nearest(omega), per_axis=True)
    for attempt in range(200):
        spacing = tuple(parameters.round_down(exact(h * 0.85**attempt) or ONE, 6) for h in guess)
        check_size(spacing)
        sizes = zip(spacing, parameters.magnitudes(goal.box), strict=True)
        if setting.float32 and any(h < 17 * parameters.ROUNDOFF * size for h, size in sizes):
            raise TooCoarse("the grid is too fine for float32")
        try:
            evidence = evidence_for(goal, spacing, omega, min(setting.max_neurons, 100_000))
            break
        except TooCoarse:
            if attempt == 199:
                raise
    tiling = Tiling(evidence, goal.box)
    extent, omega = tiling.root.range, modulus(tiling, spacing)[0]
    span = extent[1] - extent[0]
    theta = parameters.leak_theta(setting, goal.delta, span, Q(1, 8 * len(goal.box) + 4))
    eta = parameters.output_noise(setting, extent, goal.delta, span / (goal.delta - omega))
    reach = parameters.reach(setting, extent, goal.delta, theta, eta)
    if not reach - omega >= (goal.delta - omega) / 2:
        raise TooCoarse("rounding would take too much of δ")
    tau = parameters.round_down(2 * (reach - omega))
    y0, slices = parameters.centred_levels(extent, reach, tau)
    switch = parameters.switch(setting, theta, HALF)
    return Grid(None, "shallow", switch, Levels(y0, tau, eta), spacing, evidence, [], []), tiling, slices


def _dimension(goal: Goal) -> int:
    return int(active_axes(goal.graph, goal.box).sum())


def shallow(goal: Goal, setting: Setting) -> Grid:
    m = _dimension(goal)
    refuse = _refusing("shallow", goal, setting, max(m, 1))
    most = setting.max_neurons // setting.step_cost

    def check_size(spacing: tuple[Q, ...]) -> None:
        shape = shape_of(goal.box, spacing)
        vertices = min(math.prod(shape), 10**300)
        if vertices / 100 > most or vertices > limits.GRID_VERTICES or len(shape) > 32:
            raise refuse(max(predicted_boxes(vertices), most * vertices / limits.GRID_VERTICES))

    if m > 12:
        raise refuse(4.0 ** min(m, 400))
    try:
        step, tiling, slices = shallow_parameters(goal, setting, check_size)
        shape = shape_of(goal.box, step.spacing)
        if (sweeps := slices * math.prod(shape) * (shape[0] if m > 1 else 1)) > _SWEEPS * max(most, 10**6):
            raise Undecided(
                f"the shallow network would have about {predicted_boxes(math.prod(shape)) * setting.step_cost:.2g} "
                "neurons, and its grid is too fine to search for the maximal boxes. Try --construction compact, or a δ "
                f"of about {nearest(goal.delta) * 1.1 * (sweeps / _SWEEPS / max(most, 10**6)) ** (1 / (m + 2)):.2g}"
            )
        step = with_boxes(step, tiling, slices, most)
    except TooLarge as error:
        raise refuse(max(error.estimate, most)) from error
    if (units := grid_units(step)) > most:
        raise refuse(units)
    largest = max(map(len, step.slices), default=1)
    theta = min(step.switch.theta, parameters.power_below(Q(1, 4 * max(largest, 1))))
    return replace(step, switch=parameters.switch(setting, theta, HALF))
