"""Points far out, where one variable or all of them are huge, tiny, or very close to a bound."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...kernel.terms import INTEGER
from ...numeric.digits import BEYOND, scientific
from .coordinates import REACH, Chart, Choice, Point
from .filling import completed

NEAR = (3.0, 4.6, 6.0, 7.0, 8.1, 9.3, 10.4, 11.5)  # coordinates within reach of a sum that is added term by term
FAR = (5.0, 9.0, 15.0, 30.0, 60.0, 140.0, 300.0, REACH)


def rays(chart: Chart, distances: Sequence[float]) -> Iterator[Point]:
    size = len(chart.variables)
    steps: list[tuple[Choice, Choice]] = [(w, -w) for w in distances]
    steps += [(scientific(1, n), scientific(1, -n)) for n in BEYOND if distances[-1] == REACH]
    for up, down in steps:
        moves = [{k: up} for k in range(size)]
        moves += [{k: down} for k, v in enumerate(chart.variables) if isinstance(down, float) or v.sort != INTEGER]
        moves += [dict.fromkeys(range(size), up)] * (size > 1)
        for fixed in moves:
            for rank in range(3 if len(fixed) < size else 1):
                if len(point := completed(chart, fixed, rank)) == size:
                    yield point
