"""The drawing of a dependency graph, in pixels from the top left. A writer only traces its shapes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fast_sugiyama import from_edges

from .document import LemmaGraph

Pixel: TypeAlias = tuple[float, float]

HEIGHT, FONT = 34, 12  # of a node, and of its label
_ROW, _GAP = 66, 10


class Frame(NamedTuple):
    """A node's rectangle."""

    left: float
    top: float
    width: float
    lines: list[tuple[float, float, str]]  # of its label, each with the middle of its baseline


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    frames: list[Frame]
    arrows: dict[tuple[int, int], list[Pixel]]  # from parent to child: a start, then three points per Bézier curve


def lay_out(graph: LemmaGraph) -> Layout:
    """The library ranks and orders the nodes; it knows no widths, so each row is then spread out and centred."""
    count = len(graph.nodes)
    widths = [14 + 0.6 * FONT * max(map(len, node.lines)) for node in graph.nodes]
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
    places: dict[tuple[int, int], Pixel] = {}
    for level, row in rows.items():
        spare = min(40, (width - sum(room(node) for _, node in row)) / (len(row) + 1))
        x = (width - sum(room(node) + spare for _, node in row)) / 2
        for key in row:
            places[key] = x + (room(key[1]) + spare) / 2, level * _ROW + HEIGHT / 2 + 4
            x += room(key[1]) + spare
    centres = {node: place for (_, node), place in places.items() if node < count}
    frames = [_frame(*centres[i], widths[i], node.lines) for i, node in enumerate(graph.nodes)]
    arrows = {pair: _arrow([places[key] for key in route]) for pair, route in sorted(routes.items())}
    return Layout(width, max(rows) * _ROW + HEIGHT + 8, frames, arrows)


def _frame(x: float, y: float, width: float, lines: list[str]) -> Frame:
    baselines = [(x, y + 11 - 7 * len(lines) + 14 * i, line) for i, line in enumerate(lines)]
    return Frame(x - width / 2, y - HEIGHT / 2, width, baselines)


def _arrow(stops: list[Pixel]) -> list[Pixel]:
    """Upright within each row, so that an edge passes between the nodes."""
    x, y = stops[0][0], stops[0][1] + HEIGHT / 2
    points = [(x, y)]
    for to, level in stops[1:]:
        top, bottom = level - HEIGHT / 2, level + HEIGHT / 2
        points += [(x, (y + top) / 2), (to, (y + top) / 2 - 4), (to, top), (to, level), (to, level), (to, bottom)]
        x, y = to, bottom
    tip = x, y - HEIGHT
    barbs = [(x + side, tip[1] - 5) for side in (-3, 3)]
    return [*points[:-3], *(point for end in (barbs[0], tip, barbs[1], tip) for point in [end] * 3)]
