"""A formula t(x) and its derivative as z3 terms, in which exp, log and the rest are constrained symbols.

Each constraint is true of the real function, so what z3 derives from them is true of t. No constant is ever
computed except by Arb, with its error.

t is continuous, and analytic off a countable set. Where it is analytic, the argument of a kink or a root either is
not 0 or stays 0 nearby. The constraints hold off that set, which is enough: a continuous function with a derivative
≥ 0 there never decreases, and one with a bound there has it everywhere.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from flint import arb, ctx

from . import limits
from .elementary import ELEMENTARY, Elementary, ends_of
from .errors import Invalid, require
from .evaluation import elementary_of
from .function import Function, Node
from .numbers import ONE, ZERO, Q
from .solver import model_of, new_context, whole_power

Real: TypeAlias = Any  # a z3 term
# The position of a node φ(z), and a number c at which φ(c) is worth telling z3. Any are sound.
Marks: TypeAlias = tuple[tuple[int, Q], ...]

_BITS = 600  # of the constants that Arb encloses

# The derivative of y = φ(z), given the model M. Kinks, powers and roots are in `Model._node`.
_DERIVATIVE: dict[str, Callable[[Real, Real, "Model"], Real]] = {
    "exp": lambda z, y, M: y,
    "log": lambda z, y, M: 1 / z,
    "sin": lambda z, y, M: M.apply("cos", z),
    "cos": lambda z, y, M: -M.apply("sin", z),
    "atan": lambda z, y, M: 1 / (1 + z * z),
    "sinh": lambda z, y, M: M.apply("cosh", z),
    "cosh": lambda z, y, M: M.apply("sinh", z),
    "tanh": lambda z, y, M: 1 - y * y,
    "erf": lambda z, y, M: 2 / M.root(M.pi, Q(1, 2)) * M.exp(-z * z),
    "sigmoid": lambda z, y, M: y * (1 - y),
    "softplus": lambda z, y, M: M.apply("sigmoid", z),
    "softsign": lambda z, y, M: 1 / M.z3.If(z < 0, (1 - z) * (1 - z), (1 + z) * (1 + z)),
    "elu": lambda z, y, M: M.z3.If(z < 0, y + 1, 1),
    "smoothrelu": lambda z, y, M: M.z3.If(z < 0, 0, z / (1 + z)),
}

# The functions that are symbols, and what is known of y = φ(z) besides `Model.apply`'s facts. The others are written
# out as `ELEMENTARY` defines them.
_KNOWN: dict[str, Callable[[Real, Real, "Model"], list[Real]]] = {
    "exp": lambda z, y, M: [y > 0, y >= 1 + z, y * (1 - z) <= 1],  # the last is exp(−z) ≥ 1 − z
    "log": lambda z, y, M: [M.z3.Implies(z > 0, y <= z - 1), M.z3.Implies(z > 1, y > 0)],
    "cos": lambda z, y, M: [M.z3.Implies(M.z3.And(-M.pi <= 2 * z, 2 * z <= M.pi), y >= 0)],
    "atan": lambda z, y, M: [-M.pi < 2 * y, 2 * y < M.pi],
    "sinh": lambda z, y, M: [M.apply("cosh", z) * M.apply("cosh", z) - y * y == 1],
    "softplus": lambda z, y, M: [y >= z],
    **dict.fromkeys(("sin", "cosh", "tanh", "erf", "sigmoid"), lambda z, y, M: []),
}


class _Dual(NamedTuple):
    value: Real
    derivative: Real  # with respect to x


class Model:
    """`value` is t(x), and `derivative` is t′(x). t must be defined on the whole line."""

    def __init__(self, t: Function, marks: Marks) -> None:
        import z3

        self.z3: Any = z3
        self._context = new_context()
        self._facts: list[Real] = []
        self._details: list[Real] = []  # more facts, which slow z3 and which few formulas need
        self._applied: dict[str, list[tuple[Real, Real]]] = {op: [] for op in _KNOWN}
        self.exp: Callable[[Real], Real] = partial(self.apply, "exp")  # as `ELEMENTARY` calls them
        self.log: Callable[[Real], Real] = partial(self.apply, "log")
        self.x: Real = z3.Real("x", self._context)
        self.pi: Real = z3.Real("π", self._context)
        with ctx.workprec(_BITS):
            self._enclose(self.pi, arb.pi(), True, True)
        duals: list[_Dual] = []
        for index, node in enumerate(t.nodes):
            duals.append(self._node(node, [duals[i] for i in node.args]))
            if function := elementary_of(node):
                for mark in (c for position, c in marks if position == index):
                    self._mark(function, duals[node.args[0]].value, duals[index].value, mark)
        self.value, self.derivative = duals[t.outputs[0]]

    def shows(self, claim: Real) -> bool:
        """Whether z3 proves the claim for all x."""
        attempts = [self._facts, self._facts + self._details] if self._details else [self._facts]
        queries = ([*facts, self.z3.Not(claim)] for facts in attempts)
        return any(model_of(query, self._context, limits.ACTIVATION_SECONDS) is None for query in queries)

    def number(self, q: Q) -> Real:
        """q, exactly."""
        return self.z3.RealVal(str(q), self._context)

    def apply(self, op: str, z: Real) -> Real:
        """A symbol for φ(z). Below its domain, log counts as anything that keeps it rising."""
        z3, function, earlier = self.z3, ELEMENTARY[op], self._applied[op]
        for other_z, other_y in earlier:
            if other_z.eq(z):
                return other_y
        y = z3.FreshReal(op, self._context)
        if function.shape == "rising":
            for other_z, other_y in earlier:
                same_order = z3.And((z < other_z) == (y < other_y), (z > other_z) == (y > other_y))
                self._details.append(z3.Implies(z3.And(z > 0, other_z > 0), same_order) if op == "log" else same_order)
        if op == "exp":  # exp(n·a) = exp(a)^n
            pairs = [pair for other in earlier for pair in ((other, (z, y)), ((z, y), other))]
            for ((a, exp_a), (b, exp_b)), n in itertools.product(pairs, (-2, -1, 2, 3, 4)):
                if z3.is_true(z3.simplify(b - n * a == 0, som=True)):
                    self._facts.append(exp_b == whole_power(exp_a, n))
        earlier.append((z, y))
        self._facts += [] if function.floor is None else [y >= function.floor]
        self._facts += [] if function.ceiling is None else [y <= function.ceiling]
        self._facts += _KNOWN[op](z, y, self)
        self._mark(function, z, y, ONE if op == "log" else ZERO)
        return y

    def _mark(self, function: Elementary, z: Real, y: Real, mark: Q) -> None:
        """What Arb's value of φ at the mark says of y = φ(z)."""
        c, rising = self.number(mark), function.shape == "rising"
        with ctx.workprec(_BITS):
            self._enclose(y, function.at(arb(mark)), z >= c if rising else z == c, z <= c if rising else z == c)

    def _enclose(self, y: Real, ball: arb, above_if: Real, below_if: Real) -> None:
        """y is at least the ball's lower end under the first condition, and at most its upper under the second."""
        if ends := ends_of(ball, _BITS):
            self._facts.append(self.z3.Implies(above_if, y >= self.number(ends[0]), self._context))
            self._facts.append(self.z3.Implies(below_if, y <= self.number(ends[1]), self._context))

    def root(self, z: Real, p: Q) -> Real:
        """z^p for a fraction p = m/n: the y ≥ 0 with y^n = z^m."""
        y = self.z3.FreshReal("root", self._context)
        self._facts += [y >= 0, whole_power(y, int(p.q)) == whole_power(z, int(p.p))]
        return y

    def _larger(self, a: _Dual, b: _Dual) -> _Dual:
        self._facts.append(self.z3.Implies(a.value == b.value, a.derivative == b.derivative))
        first = a.value > b.value
        return _Dual(self.z3.If(first, a.value, b.value), self.z3.If(first, a.derivative, b.derivative))

    def _node(self, node: Node, args: list[_Dual]) -> _Dual:
        zero, one = self.number(ZERO), self.number(ONE)
        match node.op:
            case "var":
                return _Dual(self.x, one)
            case "pi":
                return _Dual(self.pi, zero)
            case "sum":
                bias, *weights = map(self.number, node.numbers)
                y = sum((w * z for w, (z, _) in zip(weights, args, strict=True)), bias)
                return _Dual(y, sum((w * dz for w, (_, dz) in zip(weights, args, strict=True)), zero))
            case "mul":
                y, dy = args[0]
                for z, dz in args[1:]:
                    y, dy = y * z, dy * z + y * dz
                return _Dual(y, dy)
            case "max":
                return self._larger(*args)
            case "relu":
                return self._larger(args[0], _Dual(zero, zero))
            case "abs":
                return self._larger(args[0], _Dual(-args[0].value, -args[0].derivative))
        return self._of_one_argument(node, *args[0])

    def _of_one_argument(self, node: Node, z: Real, dz: Real) -> _Dual:
        if node.op in ("power", "sqrt"):
            p = node.numbers[0] if node.op == "power" else Q(1, 2)
            if p.q == 1:
                n = int(p.p)
                return _Dual(whole_power(z, n), n * whole_power(z, n - 1) * dz)
            y = self.root(z, p)
            return _Dual(y, self.z3.If(z > 0, self.number(p) * y / z * dz, 0))
        require(node.op in _DERIVATIVE, f"an activation cannot use {node.op}", Invalid)
        function = ELEMENTARY[node.op]
        if node.op in _KNOWN or function.negative is None:
            y = self.apply(node.op, z)
        else:
            y = self.z3.If(z < 0, function.negative(z, self), function.value(z, self))
        slope = self.z3.FreshReal("slope", self._context)  # named, so that its sign alone can settle a long sum
        self._details.append(slope == _DERIVATIVE[node.op](z, y, self))
        self._facts += [slope >= 0] if function.shape == "rising" else []
        return _Dual(y, slope * dz)
