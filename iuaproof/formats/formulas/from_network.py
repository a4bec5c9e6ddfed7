"""Writes a network as a formula with definitions, so that a certificate about it needs no other file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...kernel import limits
from ...kernel.errors import Invalid
from ...kernel.function import Node
from ...kernel.interval import Array
from ...kernel.network import Network
from ...kernel.numbers import Q, exact
from . import printer

MAX_WEIGHTS = 50_000  # about what the limits on a formula allow


def _needed(network: Network, outputs: Sequence[int]) -> Array:
    needed, end, weights = np.zeros(network.size, bool), network.size, 0
    needed[list(outputs)] = True
    for layer in reversed(network.layers):
        end -= len(layer)
        sources = layer.sources[np.repeat(needed[end : end + len(layer)], np.diff(layer.starts))]
        needed[sources] = True
        weights += len(sources)
    if weights > MAX_WEIGHTS:
        raise Invalid(f"a network that serves as a function has at most {MAX_WEIGHTS:,} weights, not {weights:,}")
    return needed


def network_formula(network: Network, names: Sequence[str], outputs: Sequence[int] | None = None) -> str:
    """The network's function, exactly. `names` are its inputs; `outputs` picks some by position."""
    chosen = network.outputs if outputs is None else [network.outputs[i] for i in outputs]
    needed, first = _needed(network, chosen), network.inputs
    nodes = [Node("var", (), (Q(j),)) for j in range(first)]
    node_of = dict(enumerate(range(first)))  # by value of the network
    for layer in network.layers:
        for i in np.flatnonzero(needed[first : first + len(layer)]).tolist():
            edges = slice(layer.starts[i], layer.starts[i + 1])
            numbers = (x if isinstance(x, Q) else exact(x) for x in (layer.bias[i], *layer.weights[edges]))
            nodes.append(Node("sum", tuple(node_of[j] for j in layer.sources[edges]), tuple(numbers)))
            node_of[first + i] = total = len(nodes) - 1
            if layer.activation:
                copies: list[int] = []
                for node in layer.activation.nodes:
                    copies.append(total if node.op == "var" else len(nodes))
                    nodes.append(replace(node, args=tuple(copies[j] for j in node.args)))
                node_of[first + i] = copies[layer.activation.outputs[0]]
        first += len(layer)
    formula = printer.formula_of(nodes, [node_of[value] for value in chosen], dict(enumerate(names)))
    if len(formula) > limits.FORMULA_CHARACTERS:
        raise Invalid(f"as a formula the network has more than {limits.FORMULA_CHARACTERS:,} characters")
    return formula
