"""Local descent on the margin by which the goal holds, from many starts. It finds thin slivers and exact ties."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from flint import arb, fmpq

from ...algebra.formulas import clauses
from ...kernel.scalar.domains import conditions
from ...kernel.scalar.enclosures import precision
from ...kernel.terms import RELATIONS, Term, make, number
from ...numeric.operations import NEAR_TIE, ZERO
from ...numeric.optimise import Climber, Vertex
from ...numeric.recognition import closed_form, fraction
from .coordinates import FINE, REACH, Chart, Choice, Point

_CLOSE = arb(1e-18)  # a relative margin this small may be a tie at a point that has a closed form


def _size(t: Term) -> Term:
    """How large t would be if nothing in it cancelled."""
    if t.op in ("add", "sub", "mul"):
        return make("mul" if t.op == "mul" else "add", *map(_size, t.args))
    if t.op in ("div", "pow"):
        whole = t.op == "div" or (t.args[1].op == "num" and t.args[1].data > 0)
        return make("abs", make(t.op, _size(t.args[0]), t.args[1]) if whole else t)
    return _size(t.args[0]) if t.op in ("neg", "abs") else make("abs", t)


def _objectives(goal: Term) -> list[tuple[Term, Term]]:
    """Formulas to break, each with a scale for its margin. No one scale suits all: each has its own false minima."""
    found = []
    for t in clauses([goal, *(c for c in conditions(goal) if c.op in RELATIONS and c.depth > 2)]):
        sides = [side for side in t.args if t.op in RELATIONS and side is not number(0)]
        sizes = [make("abs", side) for side in sides]
        scales = [make("min", *sizes)] if len(sides) == 2 else []
        scales += [_size(make("add", *t.args)), number(1)] if sides else [number(1)]
        found += [(t, scale) for scale in scales if t.free]
    return found


class _Slope:
    def __init__(self, chart: Chart, formula: Term, scale: Term) -> None:
        self.chart = chart
        with precision(FINE):
            self.margin, self.scale = chart.program.slot(formula), chart.program.slot(scale)

    def height(self, point: Point) -> arb | None:
        """Below 0 by the scaled margin, and 1 where the claim fails."""
        self.chart.work.spend(8)
        if not self.chart.visit(point):
            return None
        values = self.chart.program.values
        if self.chart.margin < -NEAR_TIE:
            return arb(1)
        height = -abs(values[self.margin]) / values[self.scale]
        return height if height.is_finite() else None

    def descend(self, start: Vertex) -> Vertex:
        climber = Climber(self.height, [(-REACH, REACH)] * len(start.point), lambda height: not height > ZERO)
        return climber.by_pattern(start, lambda height: 12 if -height < _CLOSE else 5)


def _recognised(chart: Chart, point: Sequence[float]) -> Point:
    """The point with a bound, a fraction or a closed form for each coordinate that is close to one."""
    chart.visit(point)
    exact: list[Choice] = []
    for k, w in enumerate(point):
        chart.work.spend(100)
        window, x = chart.window(k), chart.program.values[k]
        end = window.low if w < -15 else window.high if w > 15 else None
        if end and not end.strict:
            exact.append(end.choice)
        else:
            exact.append(fmpq(0) if abs(x) < 1e-6 else fraction(x) or (not window.integer and closed_form(x)) or w)
    return exact


def _scatter(random: Random, size: int) -> list[float]:
    widest = random.choice((1.5, 3.0, 3.0, 8.0, 40.0))
    return [random.uniform(-1, 1) * random.choice((2.0, widest, widest, 1.5 * widest)) for _ in range(size)]


def descents(chart: Chart, seed: int) -> Iterator[Point]:
    random, size = Random(seed), len(chart.variables)
    slopes = [_Slope(chart, *objective) for objective in _objectives(chart.case.claim.goal)]
    slopes = slopes or [_Slope(chart, make("true"), number(1))]
    tried: set[tuple[Choice, ...]] = set()
    for attempt in count() if size else ():
        slope = slopes[attempt % len(slopes)]
        starts = [[0.0] * size] if attempt < 1 else [_scatter(random, size) for _ in range(random.choice((1, 3, 9)))]
        heights = [Vertex(point, height) for point in starts if (height := slope.height(point)) is not None]
        if heights:
            point, height = slope.descend(max(heights, key=lambda vertex: vertex.height.mid()))
            if height > ZERO:
                yield point
            elif (exact := tuple(_recognised(chart, point))) not in tried:
                tried.add(exact)
                yield exact
