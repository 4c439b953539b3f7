"""A point that meets many assumptions: place the variables greedily, and at a dead end move one that caused it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from random import Random

from ...kernel.terms import Term
from ...numeric.operations import ZERO
from .coordinates import Chart, Choice, Point
from .corners import choices

TRIES = 6  # further choices for one variable, before it counts as a dead end


def completed(chart: Chart, fixed: Mapping[int, Choice], rank: int = 0, start: Point = ()) -> list[Choice]:
    """The fixed choices, and for each other variable its simplest one from this rank on, up to a dead end."""
    if not chart.visit(start):
        return []
    del chart.point[len(start) :]
    for k in range(len(start), len(chart.variables)):
        chart.work.spend(15)
        wanted = iter([fixed[k]]) if k in fixed else choices(chart.window(k))
        if not any(map(chart.extend, chain(reversed([*islice(wanted, rank + 1)]), islice(wanted, TRIES)))):
            break
    return list(chart.point)


def _shortfall(chart: Chart, k: int) -> tuple[float, list[Term]]:
    """By how much variable k misses its assumptions in the middle of its window, and the terms that are to blame."""
    chart.place(k, 0.0)
    values = chart.program.values
    broken = [(float(values[slot]), t) for slot, t in chart.checks[k + 1] if not values[slot] > ZERO]
    terms = [t for _, t in broken] + [end.term for end, _ in chart.window(k).ends if end]
    return sum(math.inf if math.isnan(margin) else -margin for margin, _ in broken), terms


def filled(chart: Chart, seed: int) -> Iterator[Point]:
    random, size = Random(seed), len(chart.variables)
    places = {v: k for k, v in enumerate(chart.variables)}

    def among(terms: Iterable[Term]) -> list[int]:
        return sorted({places[v] for t in terms for v in t.free})

    causes = [among(bound.term for bound in (*axis.lows, *axis.highs)) for axis in chart.axes]
    fixed: dict[int, float] = {}
    trial, first, best, score, blamed = fixed, 0, list[Choice](), (0, -math.inf), list[int]()
    while size:
        point = completed(chart, trial, start=best[:first])
        if len(point) == size:
            yield point
            fixed, best, score, blamed = trial, point, (0, -math.inf), list(range(size))
        elif len(point) >= score[0]:
            miss, terms = _shortfall(chart, len(point))
            if (len(point), -miss) >= score or random.random() < 0.1:
                fixed, best, score, blamed = trial, point, (len(point), -miss), among(terms) or [len(point)]
        trial, first = dict(fixed), size
        for _ in range(random.choice((1, 1, 2, 3))):
            k = random.choice(blamed)
            while causes[k] and random.random() < 0.4:
                k = random.choice(causes[k])
            step = random.uniform(-1, 1) * random.choice((1, 3, 3, 8, 25))
            trial[k], first = max(-40.0, min(step + fixed.get(k, 0) * random.randrange(2), 40.0)), min(first, k)
