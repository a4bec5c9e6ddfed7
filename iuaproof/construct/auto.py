"""Chooses a construction."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from ..formats.printer import below, formula_of
from ..kernel.errors import Undecided
from ..kernel.function import Function
from ..kernel.numbers import Box, Q
from ..kernel.rule import Goal, Step
from ..kernel.rules.compose import Part, Vector
from ..search import extent
from .compact import compact
from .grid import paper, shallow
from .parameters import Setting

SMALL = 2_000  # neurons; up to here `auto` prefers the construction that rests on the paper's own lemmas
_DIRECT: dict[str, Callable[[Goal, Setting], Step]] = {"paper": paper, "shallow": shallow, "compact": compact}


def spread(function: Function, box: Box) -> Q:
    """A proved lower bound on max f − min f that is within 1% of it."""
    return extent.spread(function, box)


def _single(goal: Goal, setting: Setting, construction: str) -> Step:
    if construction != "auto":
        return _DIRECT[construction](goal, setting)
    with suppress(Undecided):
        return shallow(goal, replace(setting, max_neurons=min(SMALL, setting.max_neurons)))
    return compact(goal, setting)


def prove(goal: Goal, setting: Setting, construction: str) -> list[Step]:
    """The steps of a proof of the goal."""
    function = goal.graph
    if len(function.outputs) == 1:
        return [_single(goal, setting, construction)]
    steps, parts = list[Step](), []
    for output in function.outputs:
        nodes = [function.nodes[i] for i in below(function.nodes, [output])]
        used = tuple(sorted(int(node.numbers[0].p) for node in nodes if node.op == "var")) or (0,)
        text = formula_of(function.nodes, [output], dict(enumerate(goal.names)))
        part = Goal(text, tuple(goal.domain[j] for j in used), goal.delta)
        parts.append(Part(len(steps), used))
        steps.append(structs.replace(_single(part, setting, construction), goal=part))
    return [*steps, Vector(None, parts)]
