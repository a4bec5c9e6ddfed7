"""Guesses at an activation's floor and ceiling, from its value far out. Nothing here is believed: z3 confirms it."""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx

from ..kernel.activation import FAR
from ..kernel.calculus import Marks
from ..kernel.elementary import ends_of
from ..kernel.evaluation import elementary_of
from ..kernel.function import Function, Node
from ..kernel.numbers import Q

_PRECISION = 2**14  # bits: terms of degree 16 may cancel there
_CLOSE = Q(1, 2**140)


class Guess(NamedTuple):
    bounds: list[Q]  # the tightest first
    marks: Marks  # for each function in the formula, just either side of its argument's limit


def _ball(node: Node, args: list[arb], x: Q) -> arb:
    match node.op:
        case "var":
            return arb(x)
        case "pi":
            return arb.pi()
        case "sum":
            return sum((w * z for w, z in zip(node.numbers[1:], args, strict=True)), arb(node.numbers[0]))
        case "mul":
            return math.prod(args, start=arb(1))
        case "max":
            return args[0].max(args[1])
    if function := elementary_of(node):
        return arb(function.at(args[0]))
    if node.op != "power":
        return arb.nan()
    n = int(node.numbers[0].p)
    power = math.prod([args[0]] * abs(n), start=arb(1))  # Arb's own power fails on a ball around 0
    return 1 / power if n < 0 else power


def _middle(ball: arb) -> Q | None:
    """None for a value so large that it is taken to grow without bound."""
    ends = ends_of(ball, 500)
    return ends and (ends[0] + ends[1]) / 2


def _short(q: Q, denominator: int) -> Q:
    return Q(*Fraction(int(q.p), int(q.q)).limit_denominator(denominator).as_integer_ratio())


def _limits(t: Function, side: int) -> list[Q | None]:
    """Each node's value as far out as Arb can follow t."""
    with ctx.workprec(_PRECISION):
        for distance in (FAR, Q(512), Q(6)):
            balls: list[arb] = []
            for node in t.nodes:
                balls.append(_ball(node, [balls[i] for i in node.args], side * distance))
            if balls[t.outputs[0]].is_finite():
                break
        return list(map(_middle, balls))


def guess(t: Function, side: int) -> Guess:
    """Ceilings if `side` is 1, and floors if it is −1."""
    limits = _limits(t, side)

    # A function magnifies the slack of its argument, so those further out get more of it.
    found, slack = list[tuple[int, Q]](), _CLOSE
    for index, node in reversed(list(enumerate(t.nodes))):
        if elementary_of(node) and (limit := limits[node.args[0]]) is not None:
            slack = max(slack / 2**40, Q(1, 2**480))
            found += [(index, mark) for mark in (_short(limit, 2**32), limit - slack, limit + slack)]

    limit, marks = limits[t.outputs[0]], tuple(found)
    if limit is None:
        return Guess([], marks)
    room = _CLOSE * (1 + abs(limit))
    # A limit such as 1 must be found exactly. A slow approach is met by a short fraction further off.
    bounds = {limit + side * room, *(_short(limit, denominator) for denominator in (2**32, 2**4))}
    beyond = [bound for bound in bounds if side * (bound - limit) >= -room]
    return Guess(sorted(beyond, key=lambda bound: side * bound), marks)
