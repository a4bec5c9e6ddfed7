"""Step 1 of a check: an activation is continuous, non-decreasing and squashable (Definition 2.3).

Interval arithmetic shows that it is defined on the whole line, hence continuous. z3 shows that its derivative is not
negative, and confirms a floor and a ceiling. The lemmas need no more: they use no limit.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from . import limits
from .asymptotes import FAR, guess
from .calculus import Model
from .errors import Invalid, Undecided
from .formula import parse
from .function import Function
from .image import DEFINED, image
from .interval import Interval
from .numbers import Q

NAMED = ("sigmoid", "tanh", "softsign", "relu", "elu", "softplus", "smoothrelu")


@dataclass(frozen=True)
class Activation:
    """t never decreases, and floor ≤ t ≤ ceiling."""

    name: str
    function: Function
    floor: Q
    ceiling: Q | None  # None if none is known, so that Proposition 2.4 applies

    @property
    def bounded(self) -> bool:
        return self.ceiling is not None


def activation_function(name: str) -> Function:
    """The function that `sigmoid`, `smoothrelu:2` or a formula in x stands for."""
    family, colon, a = name.partition(":")
    if family == "smoothrelu" and colon:
        parse(a, ())  # a formula on its own, so that it cannot close the bracket
        name = f"smoothrelu(x, {a})"
    function = parse(f"{name}(x)" if name in NAMED else name, ("x",))
    if len(function.outputs) != 1 or len(function.nodes) > limits.ACTIVATION_NODES:
        raise Invalid(f"an activation is one formula of at most {limits.ACTIVATION_NODES} operations")
    degrees: list[int] = []
    for node in function.nodes:
        if any(q.height_bits() > limits.ACTIVATION_BITS for q in node.numbers):
            raise Invalid(f"an activation's constants have at most {limits.ACTIVATION_BITS} bits")
        inner = [degrees[i] for i in node.args]
        power = max(abs(node.numbers[0].p), node.numbers[0].q) if node.op == "power" else 1
        degrees.append(int(power) * (sum(inner) if node.op == "mul" else max(inner, default=1)))
    if max(degrees) > limits.ACTIVATION_DEGREE:
        raise Invalid(f"an activation's products and powers have a degree of at most {limits.ACTIVATION_DEGREE}")
    return function


def _bound(t: Function, side: int) -> Q | None:
    """A ceiling if `side` is 1, and a floor if it is −1. t never decreases, so one that holds far out holds."""
    guessed = guess(t, side)
    model = Model(t, guessed.marks)
    far_out = side * model.x >= model.number(FAR)
    for bound in guessed.bounds:
        if model.shows(model.z3.Implies(far_out, side * model.value <= model.number(side * bound))):
            return bound
    return None


@lru_cache(maxsize=32)
def squashable(name: str) -> Activation:
    """The activation, or `Invalid` with the reason why it is not shown to be squashable."""

    def refuse(reason: str) -> Invalid:
        return Invalid(f"the activation {name!r} is not shown to be squashable: {reason}")

    t = activation_function(name)
    if image(t, Interval(np.array([[-np.inf]]), np.array([[np.inf]]))).doubt[0] != DEFINED:
        raise refuse("it is not shown to be defined on the whole line")
    try:
        model = Model(t, guess(t, 1).marks)
        if not model.shows(model.derivative >= 0):
            raise refuse("it is not shown to be non-decreasing")
        floor, ceiling = _bound(t, -1), _bound(t, 1)
    except Undecided as error:
        raise Undecided(f"z3 did not decide the activation {name!r} within {limits.ACTIVATION_SECONDS} s") from error
    if floor is None:
        raise refuse("it is not shown to have a finite limit at −∞")
    if ceiling is not None and ceiling - floor < (1 + abs(floor)) / 2**128:  # irrational bounds have some slack
        raise refuse("it is constant, as far as double precision can tell")
    return Activation(name, t, floor, ceiling)
