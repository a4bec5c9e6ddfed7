"""Where the nodes and edges of a dependency graph go, in pixels from the top left."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypeAlias

from fast_sugiyama import from_edges

from .model import Graph

Point: TypeAlias = tuple[float, float]

HEIGHT, FONT = 34, 12  # of a node, and of its label
_ROW, _GAP = 66, 10


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    centres: list[Point]
    widths: list[float]
    edges: dict[tuple[int, int], list[Point]]  # from parent to child: a start, then three points per Bézier curve


def lay_out(graph: Graph) -> Layout:
    """The library ranks and orders the nodes; it knows no widths, so each row is then spread out and centred."""
    count = len(graph.nodes)
    widths = [14 + 0.56 * FONT * max(map(len, node.lines)) for node in graph.nodes]
    pairs = [(parent, child) for child, node in enumerate(graph.nodes) for parent in node.parents]
    rows: dict[int, list[tuple[int, int]]] = defaultdict(list)  # of (component, node); bends are numbered past nodes
    routes: dict[tuple[int, int], list[tuple[int, int]]] = {}
    components = from_edges(pairs, vertex_spacing=1, dummy_vertices=True) if pairs else []
    for part, (positions, _, _, links) in enumerate(sorted(components, key=lambda c: min(int(n) for n, _ in c[0]))):
        top = max(y for _, (_, y) in positions)
        for node, (_, y) in sorted(positions, key=lambda item: item[1]):
            rows[round(top - y)].append((part, int(node)))
        after = {int(a): int(b) for a, b in links or ()}
        for a, b in links or ():
            if int(a) < count:
                route = [int(a), int(b)]
                while route[-1] >= count:
                    route.append(after[route[-1]])
                routes[route[0], route[-1]] = [(part, node) for node in route]
    rows[0] += [(-1, node) for node in range(count) if not any(node in pair for pair in pairs)]

    def room(node: int) -> float:
        return _GAP + (widths[node] if node < count else 0)

    width = max(sum(room(node) for _, node in row) for row in rows.values())
    places: dict[tuple[int, int], Point] = {}
    for level, row in rows.items():
        spare = min(40, (width - sum(room(node) for _, node in row)) / (len(row) + 1))
        x = (width - sum(room(node) + spare for _, node in row)) / 2
        for key in row:
            places[key] = x + (room(key[1]) + spare) / 2, level * _ROW + HEIGHT / 2 + 4
            x += room(key[1]) + spare
    centres = {node: place for (_, node), place in places.items() if node < count}
    edges = {pair: _curve([places[key] for key in route]) for pair, route in sorted(routes.items())}
    return Layout(width, max(rows) * _ROW + HEIGHT + 8, [centres[node] for node in range(count)], widths, edges)


def _curve(stops: list[Point]) -> list[Point]:
    """Upright within each row, so that an edge passes between the nodes."""
    x, y = stops[0][0], stops[0][1] + HEIGHT / 2
    points = [(x, y)]
    for to, level in stops[1:]:
        top, bottom = level - HEIGHT / 2, level + HEIGHT / 2
        points += [(x, (y + top) / 2), (to, (y + top) / 2 - 4), (to, top), (to, level), (to, level), (to, bottom)]
        x, y = to, bottom
    return points[:-3]
