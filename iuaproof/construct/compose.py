"""Builds the smallest network that it can find for a piece: affine, compact, or composed of parts."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
from msgspec.structs import replace

from ..formats.decimals import to_multiple
from ..formats.formulas.printer import formula
from ..kernel.axioms.ranges import cell_modulus
from ..kernel.claims.claim import Goal
from ..kernel.errors import Undecided
from ..kernel.evaluation import DEFINED, evaluate
from ..kernel.evidence import Cell, Evidence, Tiling, as_interval
from ..kernel.formula import parse
from ..kernel.function import Graph
from ..kernel.interval import doubles
from ..kernel.numbers import ONE, ZERO, Box, Q, Side, exact, nearest
from ..proofs.rule import ProofStep
from ..proofs.rules.affine import Affine
from ..proofs.rules.compose import Compose, Part
from ..proofs.rules.grid import Grid
from ..proofs.rules.tree import Tree
from ..search.cells import Fitter, TooCoarse, TooLarge
from . import affine
from .budget import PATIENCE, Budget, Changes, modulus_error
from .compact import compact, units_of
from .extremes import enclosure
from .parameters import SLACK, NoRoom, OverLimit, Setting, magnitudes, power_below, round_down, round_up
from .split import Piece, Split, names

_ROOM = Q(101, 100)  # over the builder's own bounds, which it computes in doubles
_CELLS = 20_000  # of the evidence for a modulus
_QUICK = 200_000  # neurons; up to here, trying costs little


@dataclass(frozen=True, eq=False)
class Built:
    """A step whose citations are not numbered yet, and what a step that cites it must know."""

    step: Affine | Grid | Tree | Compose
    goal: Goal
    units: int
    range: Side = (ZERO, ZERO)  # as the kernel will find it
    size: Q = ZERO  # at least the builder's bound on the output
    outer: "Built | None" = None
    inner: tuple["Built | None", ...] = ()  # None for a bare variable


class Proof:
    """Lists built steps, each once and after those that it cites."""

    def __init__(self) -> None:
        self.steps: list[ProofStep] = []
        self._numbers: dict[Built, int] = {}

    def cite(self, built: Built) -> int:
        if built not in self._numbers:
            step = built.step
            if isinstance(step, Compose) and built.outer:
                pairs = zip(built.inner, step.inner, strict=True)
                inner = [Part(self.cite(b), part.variables) if b else part for b, part in pairs]
                step = replace(step, inner=inner, outer=self.cite(built.outer))
            self._numbers[built] = len(self.steps)
            self.steps.append(replace(step, goal=built.goal))
        return self._numbers[built]


def _around(built: Built) -> Side:
    """A side with short ends that holds all that the network can give."""
    lo, hi = built.range[0] - built.goal.delta, built.range[1] + built.goal.delta
    quantum = power_below(hi - lo) / 2048
    return to_multiple(lo, quantum, "down"), to_multiple(hi, quantum, "up")


def _clamped(text: str, box: Box, parts: list[tuple[Piece, Built | None]]) -> tuple[str, tuple[int, ...]]:
    """φ, with its arguments held to the parts' ranges if it may be undefined just past them."""
    variables, domain = names(len(box)), as_interval([box])
    function = parse(text, variables)
    if evaluate(function, domain).doubt[0] == DEFINED:
        return text, ()
    bounds = {i: enclosure(piece.function, piece.box, built.range) for i, (piece, built) in enumerate(parts) if built}
    for clamp in ("max({x}, {lo})", "max(min({x}, {hi}), {lo})"):
        held = (
            clamp.format(x=x, lo=bounds[i][0], hi=bounds[i][1]) if i in bounds else x for i, x in enumerate(variables)
        )
        graph = Graph()
        inputs = graph.include(parse("; ".join(held), variables))
        clamped = graph.function(variables, graph.splice(function, inputs))
        if evaluate(clamped, domain).doubt[0] == DEFINED:
            break
    return formula(clamped), tuple(bounds)


def _modulus(outer: Piece, deltas: tuple[Q, ...], delta: Q) -> tuple[Evidence, Q]:
    """Evidence for φ's modulus, and that modulus. Samples give a first guess."""
    steps = doubles(deltas)
    sampled = float(Changes(outer)(steps).sum())
    omega, guesses = 1.05 * sampled + modulus_error(len(deltas)) * nearest(delta), list[float]()
    while omega < 0.85 * nearest(delta) + 0.15 * sampled:
        guesses.append(omega)
        omega *= 1.2

    @cache
    def attempt(omega: float) -> Evidence | Undecided:
        try:
            return Fitter(outer.function, outer.box, deltas, omega / 2, steps / 2, limit=_CELLS).evidence()
        except (TooCoarse, TooLarge) as error:
            return error

    for omega in guesses:
        if isinstance(evidence := attempt(omega), Evidence):
            cells = (cell for cell in evidence.tree if isinstance(cell, Cell))
            return evidence, max(cell_modulus(cell.slopes, cell.error, deltas) for cell in cells)
        # Finding a guess too large is slow, and the loosest one tells whether any is worth that.
        if isinstance(evidence, TooLarge) and isinstance(attempt(guesses[-1]), TooLarge):
            failure = _Greedy if sampled > nearest(delta) / 16 else NoRoom  # else tighter parts gain nothing
            raise failure(
                f"the evidence for a part of f in {len(deltas)} variables would pass the limit of {_CELLS:,} cells. "
                "Try a larger δ, or a smaller domain"
            )
    raise _Greedy("φ changes too fast for the tolerance of its parts")


class _Greedy(TooCoarse):
    """The parts have left too little of δ for the outer step."""


class Composer:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.budget = Budget(setting)
        self._built: dict[tuple[Piece, str], Built] = {}

    def _affine(self, piece: Piece, sizes: list[Q], delta: Q) -> Built:
        """Its δ is what it needs, which may be more than was asked."""
        step = affine.affine(piece.function, piece.box, self.setting, sizes, nearest(delta))
        size = (affine.magnitude(step.model, sizes) + step.eta) * _ROOM
        return Built(step, piece.goal(round_up(step.model.error + step.eta, 8)), 0, step.model.range(piece.box), size)

    def _flat(self, piece: Piece, delta: Q, sizes: list[Q]) -> Built | None:
        """A network of no neurons, if the piece is within δ of an affine function."""
        with suppress(TooCoarse):
            if (built := self._affine(piece, sizes, delta)).goal.delta <= delta * (1 - SLACK):
                return built
        return None

    def _whole(self, piece: Piece, delta: Q, sizes: list[Q]) -> Built:
        """With no split. `sizes` are the builder's bounds on the inputs."""
        if built := self._flat(piece, delta, sizes):
            return built
        if piece.slopes and self.setting.float32:
            raise TooCoarse("float32 rounding would take too much of δ")
        headroom = max((size / own).ceil() for size, own in zip(sizes, magnitudes(piece.box), strict=True))
        step = compact(piece.goal(delta), self.setting, int(headroom))
        signal = step.switch.scale * max(map(abs, self.setting.squash.extremes())) + abs(step.switch.shift)
        levels, rise = step.levels, len(step.slices) * step.levels.tau
        bias = max(abs(levels.y0), abs(levels.y0 + rise))  # a falling slice is 1 minus a step
        size = (bias + rise * signal + levels.eta) * _ROOM
        return Built(step, piece.goal(delta), units_of(step), Tiling(step.evidence, piece.box).root.range, size)

    def _part(self, piece: Piece, delta: float) -> Built | None:
        if piece.is_variable:
            return None
        tolerance = ONE if piece.slopes else round_down(exact(delta), 6)  # an affine part takes what δ it needs
        key = piece, str(tolerance)
        if key not in self._built:
            sizes = magnitudes(piece.box)
            self._built[key] = self._affine(piece, sizes, ONE) if piece.slopes else self.smallest(piece, tolerance)
        return self._built[key]

    def _joined(self, piece: Piece, split: Split, delta: Q, tolerances: list[float]) -> Built:
        parts = [(part, self._part(part, d)) for (part, _), d in zip(split.inner, tolerances, strict=True)]
        box = tuple(_around(built) if built else part.box[0] for part, built in parts)
        sizes = [built.size if built else magnitudes(part.box)[0] for part, built in parts]
        deltas = tuple(built.goal.delta if built else ZERO for _, built in parts)
        text, clamped = _clamped(split.outer, box, parts)
        function = piece.relative(text, box)
        if function.slopes:
            evidence, outer = None, self._affine(function, sizes, delta)
            model = outer.step.model if isinstance(outer.step, Affine) else None
            if not model or outer.goal.delta + cell_modulus(model.slopes, model.error, deltas) > delta:
                raise _Greedy(f"{'float32' if self.setting.float32 else 'double'} rounding would take too much of δ")
        else:
            evidence, omega = _modulus(function, deltas, delta)
            outer = self._whole(function, round_down(delta - omega), sizes)
        inner = tuple(built for _, built in parts)
        step = Compose(None, 0, [Part(None, use.variables) for use in split.inner], evidence, clamped, split.logarithms)
        units = outer.units + sum(built.units for built in inner if built)
        return Built(step, piece.goal(delta), units, outer.range, outer.size, outer, inner)

    def _composed(self, piece: Piece, split: Split, delta: Q) -> Built:
        room = nearest(delta * (1 - SLACK))
        if self.setting.float32 and (slopes := self.budget.outer(piece, split).slopes):
            found = [self.budget.ranges(part) for part, _ in split.inner]
            total = np.abs(doubles(slopes)) @ [abs(e.least) + e.width for e in found]
            room -= min(room / 2, (len(found) + 2) * 1e-7 * (total + abs(self.budget.ranges(piece).least)))
        tolerances = self.budget.share(piece, split, room).inner
        for shrink in (1, 0.7, 0.3):
            with suppress(_Greedy):
                return self._joined(piece, split, delta, [shrink * d for d in tolerances])
        return self._joined(piece, split, delta, [0.05 * d for d in tolerances])

    def _limited(self, piece: Piece, split: Split, delta: Q, units: float) -> Built:
        """The composed network, unless it passes the limit on neurons. `units` is its estimated size."""
        setting = self.setting
        # An estimate may be too high. The larger the network, the less is a try worth its time.
        if units * setting.step_cost <= max(1.25 * setting.max_neurons, min(2 * setting.max_neurons, _QUICK)):
            with suppress(OverLimit):  # its advice would be about a part
                built = self._composed(piece, split, delta)
                if (units := built.units) * setting.step_cost <= setting.max_neurons:
                    return built
        order = self.budget.law(piece, nearest(delta)).order
        raise OverLimit("composed", max(units * setting.step_cost, setting.max_neurons), setting, delta, order)

    def smallest(self, piece: Piece, delta: Q) -> Built:
        """Tries the ways to build the piece, in order of their estimated size."""
        sizes, failures = magnitudes(piece.box), list[Undecided]()
        if self.budget.ways(piece) == [None]:
            return self._whole(piece, delta, sizes)
        if len(piece.box) <= affine.SAMPLED and (built := self._flat(piece, delta, sizes)):
            return built
        ranked = self.budget.ranked(piece, nearest(delta))
        for units, way in ranked:
            if units <= PATIENCE * ranked[0][0] + 10_000:
                try:
                    return self._limited(piece, way, delta, units) if way else self._whole(piece, delta, sizes)
                except Undecided as error:
                    failures.append(error)
        raise failures[0]
