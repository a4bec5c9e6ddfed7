"""Writes a formula so that its enclosures are tighter: k/(k + f) becomes 1/(1 + f/k), which names k once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..kernel.axioms.signed import Shears
from ..kernel.errors import Failure
from ..kernel.function import Function, Graph
from ..kernel.numbers import Q

_ROUNDS = 8


def _factors(graph: Graph, i: int, exponent: int = 1) -> Counter[int]:
    """A node as a product of whole powers of other nodes."""
    node, found = graph.nodes[i], Counter[int]()
    if node.op == "power" and node.numbers[0].q == 1:
        return _factors(graph, node.args[0], exponent * int(node.numbers[0].p))
    if node.op != "mul":
        return Counter({i: exponent})
    for arg in node.args:
        found.update(_factors(graph, arg, exponent))
    return found


def _product(graph: Graph, factors: Counter[int]) -> int:
    return graph.product(graph.power(base, Q(n)) for base, n in factors.items() if n)


def _divided(graph: Graph, i: int) -> Iterator[int]:
    """The product i, with one term's factors taken out of a sum in it, where they may cancel against others."""
    factors = _factors(graph, i)
    for whole, power in factors.items():
        node = graph.nodes[whole]
        terms = [_factors(graph, arg) for arg in node.args] if node.op == "sum" else []
        for taken in terms:
            inside = [Counter[int](), *map(Counter, terms)]  # the first is for the sum's constant
            for term in inside:
                term.subtract(taken)
            outside = Counter(factors)
            outside.update({base: n * power for base, n in taken.items()} | {whole: -power})
            total = graph.sum((w, _product(graph, term)) for w, term in zip(node.numbers, inside, strict=True) if w)
            yield graph.product([_product(graph, outside), graph.power(total, Q(power))])


def _variants(function: Function) -> Iterator[Function]:
    """With one product rewritten. The kernel compares only sums, products and whole powers, so no other may read it."""
    graph = Graph()
    (root,) = graph.include(function)
    nodes, reached = list(graph.nodes), {root}
    for i in reversed(range(len(nodes))):
        if i in reached and (nodes[i].op in ("sum", "mul") or _factors(graph, i) != {i: 1}):
            reached.update(nodes[i].args)
    rational = [i for i in sorted(reached) if set(nodes[i].args) <= reached and nodes[i].op in ("sum", "mul", "power")]
    for product in (i for i in rational if nodes[i].op == "mul"):
        for replacement in _divided(graph, product):
            new = {product: replacement}
            for i in (i for i in rational if i > product and (nodes[i].op != "power" or nodes[i].numbers[0].q == 1)):
                new[i] = graph.copy(nodes[i], [new.get(arg, arg) for arg in nodes[i].args])
            yield graph.function(function.variables, [new[root]])


def rewritten(function: Function, cost: Callable[[Function], float]) -> Function:
    """An equal function that costs less, or else the function itself."""
    least = cost(function)
    with suppress(Failure):  # a variant may pass a limit
        for _ in range(_ROUNDS):
            costs = [(cost(variant), variant) for variant in _variants(function)]
            best, variant = min(costs, key=lambda pair: pair[0], default=(least, function))
            if not best < 0.98 * least:
                break
            least, function = best, variant
    return function


def shears_of(function: Function) -> Shears:
    """The variables that are read only in sums, and there always in proportion to another."""
    readers = defaultdict[int, dict[int, Q]](dict)
    for index, node in enumerate(function.nodes):
        weights = node.numbers[1:] if node.op == "sum" else [Q(0)] * len(node.args)
        for arg, weight in zip(node.args, weights, strict=True):
            readers[arg][index] = weight
    first, found = dict[str, tuple[int, Q]](), list[tuple[int, int, Q]]()
    for index, node in enumerate(function.nodes):
        if node.op == "var" and (column := list(readers[index].values())) and all(column):
            k, key = int(node.numbers[0].p), f"{list(readers[index])} {[w / column[0] for w in column]}"
            j, weight = first.setdefault(key, (k, column[0]))
            found += [(j, k, column[0] / weight)] * (j != k)
    return tuple(found)
