"""Finds where a function is undefined, to say so before any construction starts."""

import numpy as np

from ..kernel.enclosure import deviation
from ..kernel.errors import Invalid, Undecided
from ..kernel.evaluation import DEFINED, domain_of, evaluate
from ..kernel.evidence import as_interval, halve, settle
from ..kernel.function import Function, Graph
from ..kernel.interval import Array, Interval, point
from ..kernel.numbers import Box, show
from .bracket import used_axes
from .floats import quickly

_FRONT = 256  # pieces followed at a time


def single_outputs(function: Function) -> list[Function]:
    graph = Graph()
    outputs = graph.include(function)
    return [graph.function(function.variables, [output]) for output in outputs]


def ensure_defined(function: Function, box: Box) -> None:
    """Raise if f is undefined somewhere, or doubtful however small the piece. The kernel has the last word."""
    if all(domain_of(node) == "all" for node in function.nodes):
        return
    for output in single_outputs(function):
        _zoom(output, as_interval([box]))


def _zoom(function: Function, domain: Interval) -> None:
    pieces = domain.in_doubles()
    width = np.where(used_axes(function)[:, None], pieces.hi - pieces.lo, 0)
    for _ in range(64 * min(6, max(1, int(np.count_nonzero(width))))):
        found = deviation(function, pieces, np.zeros_like(pieces.lo), quickly)
        doubt, again = found.doubt, (found.doubt != DEFINED) & ~found.pole
        if again.any():
            doubt[again] = settle(function, pieces[:, again], domain)
        left = np.flatnonzero(doubt != DEFINED)
        if not len(left):
            return
        left = left[:: 1 + len(left) // _FRONT]
        pieces, node = pieces[:, left], int(doubt[left[0]])
        _witness(function, node, pieces[:, :1], domain, narrow=False)
        with np.errstate(all="ignore"):
            share = np.nan_to_num((pieces.hi - pieces.lo) / width, posinf=0)
        if share.max() < 2.0**-44:
            break
        pieces = halve(pieces, share.argmax(axis=0))
    else:
        return
    _witness(function, node, Interval(pieces.lo - width / 2**36, pieces.hi + width / 2**36)[:, :1], domain, narrow=True)
    place = _place(function, _points(pieces[:, :1], domain)[:, 0])
    raise Undecided(
        f"{function.nodes[node].label} is not shown to be defined near {place}: "
        f"its argument z needs {domain_of(function.nodes[node])}, and interval arithmetic cannot tell. "
        "Try a smaller domain, or a form in which the argument names each variable once"
    )


def _points(piece: Interval, domain: Interval) -> Array:
    """The point nearest the origin, the centre and two corners."""
    lo, hi = (np.clip(end, domain.lo, domain.hi) for end in (piece.in_rationals().lo, piece.in_rationals().hi))
    return np.hstack([np.clip(0 * lo, lo, hi), (lo + hi) / 2, lo, hi])


def _place(function: Function, at: Array) -> str:
    named = [f"{function.variables[j]} = {show(at[j])}" for j in np.flatnonzero(used_axes(function))]
    return ", ".join(named) or "every point"


def _witness(function: Function, index: int, piece: Interval, domain: Interval, narrow: bool) -> None:
    """Raise `Invalid` if a node's argument surely leaves its domain in the piece."""
    node, points = function.nodes[index], _points(piece, domain)
    needs = domain_of(node)
    graph = Graph()
    (argument,) = graph.include(Function(function.variables, function.nodes[:index], node.args))
    argument = graph.node("cos", [argument]) if needs == "cos(z) ≠ 0" else argument
    found = evaluate(graph.function(function.variables, [argument]), point(points))
    z = found.values[0]
    outside = {
        "z ≥ 0": z.hi < 0,
        "z > 0": z.hi <= 0,
        "-1 ≤ z ≤ 1": (z.hi < -1) | (z.lo > 1),
    }.get(needs, (z.lo >= 0) & (z.hi <= 0))
    outside &= found.doubt == DEFINED
    crosses = narrow and "≠" in needs and (z.hi < 0).any() and (z.lo > 0).any()
    if outside.any() or crosses:
        fault = "it divides by zero" if needs == "z ≠ 0" else f"its argument z needs {needs}"
        raise Invalid(f"{node.label} is undefined at {_place(function, points[:, outside.argmax()])}: {fault}")
