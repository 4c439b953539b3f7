"""Points made of round numbers and of the variables' bounds, the simplest first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count, islice

from flint import fmpq

from ...kernel.terms import Term, make, number
from .coordinates import Chart, Choice, Point, Window


def choices(window: Window) -> Iterator[Choice]:
    """Values for a variable: the roundest, its bounds, other round ones, and then every integer or many reals."""
    plain = window.round_values()
    seen = list[Choice](islice(plain, 1))
    yield from seen
    for end, _ in window.ends:
        if end and not end.strict and not any(end.ball == x for x in seen if isinstance(x, fmpq)):
            seen.append(end.choice)
            yield end.choice
    yield from (q for q in plain if q not in seen)
    low, high, integer = window
    if low and high and not low.ball < high.ball:
        return
    near, side = (low, 1) if low or not high else (high, -1)
    for step in count(1):
        if not integer:
            yield (((step - 1) * 0.6180339887498949 + 0.5) % 1 - 0.5) * (4 + step % 3 * 12)
        elif near is None:
            yield fmpq(step // 2 if step % 2 else -step // 2)
        elif low and high and not low.ball + step < high.ball:
            return
        elif isinstance(near.choice, Term):
            yield make("add", near.term, number(side * step)) if step < 8 else math.log(step + 0.5) * side
        else:
            yield near.choice + side * step


def corners(chart: Chart) -> Iterator[Point]:
    """The points whose choices have ranks that add up to 0, then to 1, and so on."""
    lists: dict[tuple[object, ...], tuple[list[Choice], Iterator[Choice]]] = {}
    size, complete = len(chart.variables), False

    def extend(k: int, total: int) -> Iterator[Point]:
        nonlocal complete
        window = chart.window(k)
        key = (window.integer, *(end and (end.term, float(end.ball)) for end in window[:2]))
        if key not in lists:
            chart.work.spend(15)
            lists[key] = [], choices(window)
        known, more = lists[key]
        wanted = max(total + 2 - len(known), 0)
        chart.work.spend(5 + wanted)
        known += islice(more, wanted)
        complete &= len(known) <= total + 1
        prefix = chart.point[:k]
        for rank in range(total if k == size - 1 else 0, min(total + 1, len(known))):
            if k == size - 1:
                yield [*prefix, known[rank]]
            elif chart.visit([*prefix, known[rank]]):
                yield from extend(k + 1, total - rank)

    for total in count():
        complete = True
        yield from extend(0, total) if size else [[]]
        if complete:
            return
