"""Chooses a construction."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from ..formats.printer import formula
from ..kernel import tasks
from ..kernel.errors import Undecided
from ..kernel.evidence import as_interval
from ..kernel.function import Function, Graph
from ..kernel.numbers import Box, Q, nearest
from ..kernel.rule import Goal, Step
from ..kernel.rules.compose import Part, Vector
from ..kernel.rules.grid import Grid
from ..kernel.rules.tree import Tree
from ..search.bracket import used_axes
from ..search.defined import single_outputs
from ..search.rounding import POINTS, blur, blurred
from . import extremes
from .compact import compact, units_of
from .compose import Built, Composer, Proof
from .grid import grid_units, paper, shallow
from .parameters import OverLimit, Setting
from .split import Piece, Use

SMALL = 2_000  # neurons; up to here `auto` prefers the construction that rests on the paper's own lemmas
_IDLE = 12  # unused variables that a lone step may carry along
_DIRECT: dict[str, Callable[[Goal, Setting], Grid | Tree]] = {"paper": paper, "shallow": shallow, "compact": compact}


def _outputs(whole: Piece, function: Function) -> list[Use]:
    """Each output as a function of the variables that it uses."""
    graph = Graph()
    return [whole.part(graph, i) for i in graph.include(function)]


def spread(function: Function, box: Box) -> Q:
    """A proved lower bound on max f − min f that is within 1% of it."""
    return extremes.spread(_outputs(Piece(formula(function), function.variables, box), function)[0].piece)


def too_fine(goal: Goal) -> str | None:
    """Why no construction can meet δ, if samples show that rounding alone takes all of it."""
    with suppress(Undecided):  # f may be too large to enclose whole
        domain = as_interval([goal.box]).in_doubles()
        shares = np.random.default_rng(0).random((len(goal.box), POINTS))
        points = domain.lo * (1 - shares) + domain.hi * shares
        width = max(float(blur(function, points).max()) for function in single_outputs(goal.graph))
        if 2 * nearest(goal.delta) < width < np.inf:
            return f"δ is too small: {blurred(width)}. Raise δ, or write f with smaller terms"
    return None


def _direct(piece: Piece, delta: Q, setting: Setting, construction: str) -> Built:
    step = _DIRECT[construction](piece.goal(delta), setting)
    return Built(step, piece.goal(delta), units_of(step) if isinstance(step, Tree) else grid_units(step))


def _single(piece: Piece, delta: Q, composer: Composer, construction: str, small: int) -> Built:
    setting = composer.setting
    if construction != "auto":
        return _direct(piece, delta, setting, construction)
    if small:
        with suppress(Undecided):
            return _direct(piece, delta, replace(setting, max_neurons=small), "shallow")
    return composer.smallest(piece, delta)


def prove(goal: Goal, setting: Setting, construction: str) -> list[Step]:
    """The steps of a proof of the goal. The last has no goal of its own, and the others have."""
    function, whole = goal.graph, Piece(goal.function, goal.names, goal.box)
    composer, proof, count = Composer(setting), Proof(), len(function.outputs)
    small = min(SMALL, setting.max_neurons) // count
    if count == 1 and (construction != "auto" or (~used_axes(function)).sum() <= _IDLE):
        proof.cite(_single(whole, goal.delta, composer, construction, small))
        return [*proof.steps[:-1], structs.replace(proof.steps[-1], goal=None)]
    built, parts, neurons = dict[Piece, Built](), list[Part](), 0
    for piece, variables in tasks.tracked(_outputs(whole, function), count, "building outputs"):
        if piece not in built:
            built[piece] = _single(piece, goal.delta, composer, construction, 0 if piece.slopes else small)
        parts.append(Part(proof.cite(built[piece]), variables))
        neurons += built[piece].units * setting.step_cost
        if neurons > setting.max_neurons:
            raise OverLimit("composed", neurons * count / len(parts), setting, goal.delta, 1)
    return [*proof.steps, Vector(None, parts)]
