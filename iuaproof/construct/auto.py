"""Chooses a construction."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..kernel.errors import Invalid, Undecided
from ..kernel.function import Function
from ..kernel.numbers import Box, Q
from ..kernel.rule import Goal, Step
from ..search import extent
from .compact import compact
from .grid import paper, shallow
from .parameters import Setting

SMALL = 2_000  # neurons; up to here `auto` prefers the construction that rests on the paper's own lemmas
_DIRECT: dict[str, Callable[[Goal, Setting], Step]] = {"paper": paper, "shallow": shallow, "compact": compact}


def spread(function: Function, box: Box) -> Q:
    """A proved lower bound on max f − min f that is within 1% of it."""
    return extent.spread(function, box)


def prove(goal: Goal, setting: Setting, construction: str) -> list[Step]:
    """The steps of a proof of the goal."""
    if len(goal.graph.outputs) != 1:
        raise Invalid("the formula has several outputs")
    if construction != "auto":
        return [_DIRECT[construction](goal, setting)]
    with suppress(Undecided):
        return [shallow(goal, replace(setting, max_neurons=min(SMALL, setting.max_neurons)))]
    return [compact(goal, setting)]
