"""Finds a floor and a ceiling for an activation, which the kernel confirms."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from ..hints import read_formula
from ..kernel import limits
from ..kernel.activation import NAMED, Activation, activation_function, bounds_far_out, require_rising
from ..kernel.errors import Invalid, Undecided
from ..kernel.function import Function
from ..kernel.numbers import Q
from .asymptotes import guess

NODES = 40
BITS = 64  # of each constant
DEGREE = 16


def degree(function: Function) -> int:
    """How high its products and powers pile up."""
    degrees: list[int] = []
    for node in function.nodes:
        inner = [degrees[i] for i in node.args]
        power = max(abs(node.numbers[0].p), node.numbers[0].q) if node.op == "power" else 1
        degrees.append(int(power) * (sum(inner) if node.op == "mul" else max(inner, default=1)))
    return max(degrees)


def read(name: str) -> Function:
    """The activation's function, if it is small enough to put to z3."""
    if name.startswith("smoothrelu:"):
        read_formula(name.partition(":")[2], ())
    elif name not in NAMED:
        read_formula(name, ("x",))
    function = activation_function(name)
    if len(function.nodes) > NODES:
        raise Invalid(f"an activation is one formula of at most {NODES} operations")
    if any(q.height_bits() > BITS for node in function.nodes for q in node.numbers):
        raise Invalid(f"an activation's constants have at most {BITS} bits")
    if degree(function) > DEGREE:
        raise Invalid(f"an activation's products and powers have a degree of at most {DEGREE}")
    return function


@contextmanager
def _naming(name: str, fault: str = "the activation {!r} is not shown to be squashable") -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{fault.format(name)}: {error}") from error
    except Undecided as error:
        raise Undecided(f"z3 did not decide the activation {name!r} within {limits.ACTIVATION_SECONDS} s") from error


@lru_cache(maxsize=32)
def squashable(name: str, bounds: tuple[Q, Q | None] | None = None) -> Activation:
    """The activation with the given floor and ceiling, or the tightest found; or `Invalid` with the reason."""
    t = read(name)
    left, right = guess(t, -1), guess(t, 1)
    with _naming(name):
        require_rising(t, right.marks)
    if bounds is not None:
        with _naming(name, "the certificate's `limits` do not hold for the activation {!r}"):
            return Activation(name, *bounds, (left.marks, right.marks))
    with _naming(name):
        floor = next((q for q in left.bounds if bounds_far_out(t, left.marks, -1, q)), None)
        if floor is None:
            raise Invalid("it is not shown to have a finite limit at −∞")
        ceiling = next((q for q in right.bounds if bounds_far_out(t, right.marks, 1, q)), None)
        if ceiling is not None and ceiling - floor < (1 + abs(floor)) / 2**128:  # irrational bounds have some slack
            raise Invalid("it is constant, as far as double precision can tell")
        return Activation(name, floor, ceiling, (left.marks, right.marks))
