"""Writes a network as a formula with definitions, so that a certificate about it needs no other file."""

import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from ..kernel import limits
from ..kernel.errors import Invalid
from ..kernel.function import Function
from ..kernel.network import Network
from ..kernel.numbers import Q, exact, nearest

MAX_WEIGHTS = 80_000  # about what the limits on a formula allow


def literal(value: Q | float) -> str:
    """A number exactly. A double is a finite decimal, and that is quicker to parse than a fraction."""
    near = value if isinstance(value, float) else nearest(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise Invalid("it holds NaN or an infinity")
    if isinstance(value, float) or (math.isfinite(near) and exact(near) == value):
        return str(Decimal(near))
    return f"{value}"


def _sum(terms: Sequence[tuple[Q | float, str]], bias: Q | float) -> str:
    parts = [name if w == 1 else f"-{name}" if w == -1 else f"{literal(w)}*{name}" for w, name in terms]
    return " + ".join(parts + [literal(bias)] * bool(bias != 0 or not parts)).replace("+ -", "- ")


def _applied(activation: Function, argument: str, name: str) -> list[str]:
    """Definitions, of which the last gives `name` the activation's value."""
    nodes = activation.nodes
    if len(nodes) == 2 and nodes[1].args and not nodes[1].numbers:
        return [f"{name} = {nodes[1].op}({argument})"]
    names = [name if i == activation.outputs[0] else f"{name}_{i}" for i in range(len(nodes))]
    definitions = []
    for node, own in zip(nodes, names, strict=True):
        args, half = [names[i] for i in node.args], len(node.numbers) // 2
        match node.op:
            case "var":
                text = argument
            case "pi":
                text = "acos(-1)"  # a variable may be named pi
            case "sum":
                text = _sum(list(zip(node.numbers[1:], args, strict=True)), node.numbers[0])
            case "mul":
                text = "*".join(args)
            case "power":
                text = f"{args[0]}^({node.numbers[0]})"
            case _:
                entries = [literal(node.numbers[i + j]) for i in range(half) for j in (0, half)]  # of a table
                text = f"{node.op}({', '.join(args + entries)})"
        definitions.append(f"{own} = {text}")
    return definitions


def _needed(network: Network, outputs: Sequence[int]) -> list[bool]:
    needed, end = np.zeros(network.size, bool), network.size
    needed[list(outputs)] = True
    weights = 0
    for layer in reversed(network.layers):
        end -= len(layer)
        sources = layer.sources[np.repeat(needed[end : end + len(layer)], np.diff(layer.starts))]
        needed[sources] = True
        weights += len(sources)
    if weights > MAX_WEIGHTS:
        raise Invalid(f"a network that serves as a function has at most {MAX_WEIGHTS:,} weights, not {weights:,}")
    return list(needed)


def formula_of(network: Network, names: Sequence[str], outputs: Sequence[int] | None = None) -> str:
    """The network's function, exactly. `names` are its inputs; `outputs` picks some by position."""
    chosen = network.outputs if outputs is None else [network.outputs[i] for i in outputs]
    needed, values, lines = _needed(network, chosen), list(names), []
    prefix = "h"
    while any(name.startswith(prefix) for name in names):
        prefix += "_"
    for depth, layer in enumerate(network.layers, 1):
        for i, bias in enumerate(layer.bias.tolist()):
            name, edges = f"{prefix}{depth}_{i}", slice(layer.starts[i], layer.starts[i + 1])
            if needed[len(values)]:
                terms = zip(layer.weights[edges].tolist(), layer.sources[edges], strict=True)
                total = _sum([(weight, values[source]) for weight, source in terms], bias)
                lines += _applied(layer.activation, total, name) if layer.activation else [f"{name} = {total}"]
            values.append(name)
    formula = "; ".join(lines + [values[i] for i in chosen])
    if len(formula) > limits.FORMULA_CHARACTERS:
        raise Invalid(f"as a formula the network has more than {limits.FORMULA_CHARACTERS:,} characters")
    return formula
