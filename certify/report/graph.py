"""The dependency graph of a proof, laid out in layers with each fact above those that use it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from certify.audit.results import Check, Theorem, walk

MAX_NODES = 80  # past this, the graph keeps the conclusions and faults first
_SEVERITY = ("refuted", "unknown", "conditional", "vacuous", "cited", "proved")
_ROW, _GAP, _LETTER, _LONGEST = 52, 12, 7.3, 60
HEIGHT = 24  # of a node


class Node(NamedTuple):
    line: int
    label: str
    verdict: str
    conclusion: bool
    rests_on: frozenset[int]  # lines, directly or not
    x: float = 0  # of its centre
    y: float = 0

    @property
    def width(self) -> float:
        return _LETTER * len(self.label) + 30


class Edge(NamedTuple):
    path: str  # in SVG's notation
    source: Node
    broken: bool  # it carries a fact that is not proved


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    width: float
    height: float
    omitted: int


def worst(checks: Iterable[Check]) -> str:
    verdicts = {check.verdict for check in checks}
    return next((verdict for verdict in _SEVERITY if verdict in verdicts), "")


def chains(checks: Iterable[Check]) -> list[list[Check]]:
    """The checks, with the links of each chain together, and likewise statements that share a line."""
    groups: list[list[Check]] = []
    for check in checks:
        if groups and (check.link or check.line == groups[-1][-1].line):
            groups[-1].append(check)
        else:
            groups.append([check])
    return groups


def dependencies(theorem: Theorem) -> list[Node]:
    """A node for each outermost statement. A chain or a block is one node, and a sound `let` is none."""
    nodes: list[Node] = []
    reached: dict[int, frozenset[int]] = {}  # for each line, the nodes that a use of it rests on
    for chain in chains(check for section in theorem.sections for check in section.checks):
        head, lines = chain[0], list(walk(chain))
        above = frozenset[int]().union(*(reached.get(used, ()) for check in lines for used in check.uses))
        verdict = worst(lines)
        kinds = {check.kind for check in chain}
        if verdict and (verdict != "proved" or not kinds <= {"let", "constant", "instance"}):
            names = [name for check in chain for name in ([check.label] if check.label else check.names)]
            label = ", ".join(dict.fromkeys(names)) or f"line {head.line}"
            label = label if len(label) <= _LONGEST else label[: _LONGEST - 1] + "…"
            nodes.append(Node(head.line, label, verdict, "conclude" in kinds, above))
            above |= {head.line}
        reached.update(dict.fromkeys((check.line for check in lines), above))
    return nodes


def layout(theorem: Theorem) -> Graph | None:
    """The graph, or None if no statement uses another."""
    everything = dependencies(theorem)
    nodes = {node.line: node for node in _selection(everything)}
    parents = {line: _direct(node, nodes) for line, node in nodes.items()}
    if not any(parents.values()):
        return None
    rank = _ranks(parents)
    # An edge passes each layer on its way through a waypoint (source, layer), which edges from one source share.
    routes = [[(a, r) for r in range(rank[a], rank[b])] + [(b, rank[b])] for b in nodes for a in parents[b]]
    widths = {spot: 0.0 for route in routes for spot in route}
    widths |= {(line, rank[line]): node.width for line, node in nodes.items()}
    x = _abscissae(widths, [pair for route in routes for pair in pairwise(route)])
    placed = {line: node._replace(x=x[line, rank[line]], y=_ordinate(rank[line])) for line, node in nodes.items()}
    edges = [
        Edge(_path([(x[spot], _ordinate(spot[1])) for spot in route]), source, source.verdict in _SEVERITY[:3])
        for route in routes
        for source in [placed[route[0][0]]]
    ]
    width = max(x[spot] + widths[spot] / 2 for spot in x) + 2
    height = _ordinate(max(rank.values())) + HEIGHT / 2 + 2
    return Graph(list(placed.values()), edges, width, height, len(everything) - len(nodes))


def _selection(nodes: list[Node]) -> list[Node]:
    def importance(node: Node) -> tuple[int, int]:
        return (0 if node.conclusion else _SEVERITY.index(node.verdict), -node.line)

    return sorted(sorted(nodes, key=importance)[:MAX_NODES])


def _direct(node: Node, nodes: dict[int, Node]) -> list[int]:
    """What the node rests on, less what it already reaches through another node."""
    above = node.rests_on & nodes.keys()
    return sorted(above.difference(*(nodes[line].rests_on for line in above)))


def _ranks(parents: dict[int, list[int]]) -> dict[int, int]:
    """Layers by longest path; then each node sinks to just above its first user, which shortens the edges."""
    rank: dict[int, int] = {}
    for line, above in parents.items():
        rank[line] = max((rank[parent] + 1 for parent in above), default=0)
    for line in reversed(parents):
        rank[line] = min((rank[user] - 1 for user in parents if line in parents[user]), default=rank[line])
    return rank


_Spot = tuple[int, int]


def _abscissae(widths: dict[_Spot, float], links: list[tuple[_Spot, _Spot]]) -> dict[_Spot, float]:
    """Sweep down and up, moving each spot toward the mean of its neighbours in the layer just placed."""
    layers: dict[int, list[_Spot]] = {}
    for spot in sorted(widths, key=lambda spot: spot[::-1]):
        layers.setdefault(spot[1], []).append(spot)
    above: dict[_Spot, list[_Spot]] = {spot: [] for spot in widths}
    below: dict[_Spot, list[_Spot]] = {spot: [] for spot in widths}
    for upper, lower in dict.fromkeys(links):
        above[lower].append(upper)
        below[upper].append(lower)
    x = dict.fromkeys(widths, 0.0)
    for sweep in range(6):
        near = below if sweep % 2 else above
        for layer in sorted(layers.items(), reverse=sweep % 2 == 1):
            wish = {s: sum(x[n] for n in near[s]) / len(near[s]) if near[s] else x[s] for s in layer[1]}
            x.update(_spread(wish, widths))
    left = min(x[spot] - widths[spot] / 2 for spot in x) - 2
    return {spot: round(x[spot] - left, 1) for spot in x}


def _spread(wish: dict[_Spot, float], widths: dict[_Spot, float]) -> dict[_Spot, float]:
    """The positions nearest to those wished for that do not overlap (pool adjacent violators)."""
    order = sorted(wish, key=wish.__getitem__)
    packed, edge = {}, 0.0
    for spot in order:
        packed[spot] = edge + widths[spot] / 2
        edge += widths[spot] + _GAP
    pools: list[tuple[float, int]] = []  # the total shift of adjacent spots that move together, and their number
    for spot in order:
        total, size = wish[spot] - packed[spot], 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            before = pools.pop()
            total, size = total + before[0], size + before[1]
        pools.append((total, size))
    shifts = [total / size for total, size in pools for _ in range(size)]
    return {spot: packed[spot] + shift for spot, shift in zip(order, shifts, strict=True)}


def _ordinate(rank: int) -> float:
    return 2 + HEIGHT / 2 + _ROW * rank


def _path(points: list[tuple[float, float]]) -> str:
    half, bend = HEIGHT / 2, _ROW / 2
    steps = [
        f"V{y0 + half:g}C{x0:g} {y0 + bend:g} {x1:g} {y1 - bend:g} {x1:g} {y1 - half:g}"
        for (x0, y0), (x1, y1) in pairwise(points)
    ]
    return f"M{points[0][0]:g} {points[0][1] + half:g}" + "".join(steps)
