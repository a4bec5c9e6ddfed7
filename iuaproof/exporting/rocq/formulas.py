"""A function as a Rocq expression for the statement, and as data that unfolds to that very expression."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce

from ...kernel.errors import Undecided, require
from ...kernel.function import Function, Graph, Node
from ...kernel.numbers import ONE, Q
from .syntax import call, literal, real

OPERATIONS = 2_000  # of a formula with its shared parts written out, which is how Rocq compares two

# Each function's name in a statement, and as data.
FUNCTIONS = {
    "exp": ("exp", "Exp"), "log": ("ln", "Ln"), "sqrt": ("sqrt", "Sqrt"), "abs": ("Rabs", "Absolute"),
    "sin": ("sin", "Sin"), "cos": ("cos", "Cos"), "tan": ("tan", "Tan"), "atan": ("atan", "Atan"),
    "sinh": ("sinh", "Sinh"), "cosh": ("cosh", "Cosh"), "tanh": ("tanh", "(Activated Tanh)"),
    "relu": ("relu", "(Activated ReLU)"), "sigmoid": ("sigmoid", "(Activated Sigmoid)"),
}  # fmt: skip
_SUM, _PRODUCT, _POWER, _CALL, _ATOM = range(5)  # how tightly a text binds
_INFIX = {"+": ("Sum_of", _SUM), "-": ("Difference", _SUM), "*": ("Product", _PRODUCT), "/": ("Quotient", _PRODUCT)}


@dataclass(frozen=True)
class Formula:
    text: str  # a real number
    data: str  # an `expression`
    binding: int = _ATOM
    operations: int = 1

    def operand(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def _constant(q: Q) -> Formula:
    return Formula(real(q), call("Const", literal(q)))


def _infix(op: str, a: Formula, b: Formula) -> Formula:
    name, binding = _INFIX[op]
    text = f"{a.operand(binding)} {op} {b.operand(binding + 1)}"
    return Formula(text, call(name, a.data, b.data), binding, 1 + a.operations + b.operations)


def _applied(text: str, unary: str, a: Formula, binding: int = _CALL) -> Formula:
    return Formula(text.format(a.operand(_ATOM)), call("Apply", unary, a.data), binding, 1 + a.operations)


def _power(a: Formula, p: Q) -> Formula:
    if p.q != 1:
        return _applied(f"power {{}} {real(p)}", call("Fractional", literal(p)), a)
    if p < 0:
        return _infix("/", _constant(ONE), _power(a, -p))
    return a if p == 1 else _applied(f"{{}} ^ {p}", f"(Whole {p})", a, _POWER)


def _sum(node: Node, args: list[Formula]) -> Formula:
    bias, *weights = node.numbers
    total = _constant(bias) if bias or not args else None
    for weight, arg in zip(weights, args, strict=True):
        factor = weight if total is None else abs(weight)
        term = arg if factor == 1 else _infix("*", _constant(factor), arg)
        total = term if total is None else _infix("-" if weight < 0 else "+", total, term)
    return total or _constant(bias)


def _operation(node: Node, args: list[Formula]) -> Formula:
    match node.op:
        case "pi":
            return Formula("PI", "Pi")
        case "sum":
            return _sum(node, args)
        case "mul":
            return reduce(lambda a, b: _infix("*", a, b), args)
        case "power":
            return _power(args[0], node.numbers[0])
        case "max":
            a, b = args
            text = f"Rmax {a.operand(_ATOM)} {b.operand(_ATOM)}"
            return Formula(text, call("Larger", a.data, b.data), _CALL, 1 + a.operations + b.operations)
    if node.op not in FUNCTIONS:
        name = "a lookup table" if node.op == "table" else node.label or node.op
        known = f"sums, products, powers, min, max, {', '.join(FUNCTIONS)}"
        raise Undecided(f"the function needs {name}, and the export to Rocq knows only {known}")
    name, unary = FUNCTIONS[node.op]
    return _applied(f"{name} {{}}", unary, args[0])


def in_one_graph(*functions: Function) -> list[Function]:
    """With the terms of equal parts in the same order. That of the first does not depend on the others."""
    graph = Graph()
    return [graph.function(function.variables, graph.include(function)) for function in functions]


def formula_of(function: Function, *, shared: bool = True) -> Formula:
    """Of a function of one output, at a point x. If `shared`, a part that it uses twice gets a name."""
    uses, m = Counter(i for node in function.nodes for i in node.args), len(function.variables)
    # With a prime, no name of a user's is one of Rocq's.
    inputs = [f"{name}'" if name.isascii() else f"input{j}" for j, name in enumerate(function.variables)]
    formulas, parts = list[Formula](), list[Formula]()
    for i, node in enumerate(function.nodes):
        if node.op == "var":
            formulas.append(Formula(inputs[int(node.numbers[0].p)], f"(Var {node.numbers[0]})"))
            continue
        found = _operation(node, [formulas[j] for j in node.args])
        too_long = f"written out, the function has more than {OPERATIONS:,} operations, which is the limit for Rocq"
        require(found.operations <= OPERATIONS, too_long, Undecided)
        if shared and uses[i] > 1 and node.args:
            parts.append(found)
            found = Formula(f"part{len(parts)}", f"(Var {m + len(parts) - 1})", operations=found.operations)
        formulas.append(found)
    body = formulas[function.outputs[0]]
    data = body.data
    for j, part in reversed(list(enumerate(parts, m))):
        data = call("Assign", j, part.data, data)
    lines = [f"let {name} := x {j}%nat in" for j, name in enumerate(inputs)]
    lines += [f"let part{k} := {part.text} in" for k, part in enumerate(parts, 1)]
    return Formula("\n  ".join([*lines, body.text]), data, _SUM, body.operations)
