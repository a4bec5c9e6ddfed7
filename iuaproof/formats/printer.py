"""Writes an expression graph as formula text that reads back to the same normal form."""

import itertools
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..kernel.function import Function, Node
from ..kernel.numbers import Q

_DEPTH = 20  # deeper expressions get a definition, to stay within the reader's limit on nesting
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


class _Text(NamedTuple):
    text: str
    strength: int
    depth: int

    def at(self, strength: int) -> str:
        return self.text if self.strength >= strength else f"({self.text})"


def below(nodes: Sequence[Node], roots: Iterable[int], stop: Container[int] = ()) -> list[int]:
    """The roots and the nodes that they depend on, short of those in `stop`, each after its arguments."""
    found, pending = set[int](), list(roots)
    while pending:
        if (i := pending.pop()) not in found and i not in stop:
            found.add(i)
            pending += nodes[i].args
    return sorted(found)


def _sum(bias: Q, terms: list[tuple[Q, _Text]]) -> str:
    signed = [(w, term.at(_PRODUCT) if abs(w) == 1 else f"{abs(w)}*{term.at(_PRODUCT)}") for w, term in terms]
    signed += [(bias, str(abs(bias)))] if bias or not terms else []
    (sign, first), *rest = signed
    return "-" * (sign < 0) + first + "".join(f" {'-' if w < 0 else '+'} {text}" for w, text in rest)


def _operation(node: Node, args: list[_Text]) -> tuple[str, int]:
    match node.op:
        case "sum":
            return _sum(node.numbers[0], list(zip(node.numbers[1:], args, strict=True))), _SUM
        case "mul":
            return "*".join(arg.at(_POWER) for arg in args), _PRODUCT
        case "power":
            p = node.numbers[0]
            return f"{args[0].at(_ATOM)}^{p if p >= 0 and p.q == 1 else f'({p})'}", _POWER
    half = len(node.numbers) // 2  # a table's knots and values
    numbers = [str(q) for pair in zip(node.numbers[:half], node.numbers[half:], strict=True) for q in pair]
    return f"{node.op}({', '.join([*(arg.text for arg in args), *numbers])})", _ATOM


def formula_of(nodes: Sequence[Node], outputs: Sequence[int], names: Mapping[int, str]) -> str:
    """Some nodes of a graph as a formula. `names` gives each variable's name by its position."""
    order, taken = below(nodes, outputs), set(names.values())
    uses = Counter([*outputs, *(j for i in order for j in nodes[i].args)])
    fresh = (name for n in itertools.count(1) if (name := f"v{n}") not in taken)
    texts, definitions = dict[int, _Text](), []
    for i in order:
        node, args = nodes[i], [texts[j] for j in nodes[i].args]
        if node.op in ("var", "pi"):
            name = names[int(node.numbers[0].p)] if node.op == "var" else "π" if "pi" in taken else "pi"
            texts[i] = _Text(name, _ATOM, 0)
            continue
        text = _Text(*_operation(node, args), 1 + max((arg.depth for arg in args), default=0))
        if (uses[i] > 1 and len(text.text) > 12) or text.depth >= _DEPTH:
            name = next(fresh)
            definitions.append(f"{name} = {text.text}")
            text = _Text(name, _ATOM, 0)
        texts[i] = text
    return "; ".join([*definitions, *(texts[i].text for i in outputs)])


def formula(function: Function) -> str:
    return formula_of(function.nodes, function.outputs, dict(enumerate(function.variables)))
