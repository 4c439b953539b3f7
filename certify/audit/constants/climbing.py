"""Where to start on a landscape, and how to climb it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import arb

from ...kernel.terms import INTEGER, Term
from ...numeric.optimise import Climber, Coordinate, Vertex, margin
from .landscape import REACH, Landscape, Site

CEILING = arb("1e60")  # a height past this is taken to be on its way to infinity


class Spot(NamedTuple):
    site: Site
    height: arb

    @property
    def free(self) -> list[Term]:
        return [var for var, u in self.site.items() if not isinstance(u, Term)]

    def margin(self, bits: int) -> arb:
        return margin(self.height, bits)


def seeds(land: Landscape, count: int) -> Iterator[Site]:
    """Sites at every scale: for one variable an even sweep, and for several a fixed random scatter."""
    free, random = [axis for axis in land.axes if not axis.value], Random(0)
    for i in range(count if len(free) > 1 else 2 * count // 3 if free else 1):
        site = Site({axis.variable: axis.value or arb(0) for axis in land.axes})
        for axis in free if i else ():
            ends = [
                side * REACH for side, bounds in ((-1, axis.lows), (1, axis.highs)) if any(not b.strict for b in bounds)
            ]
            if len(free) == 1:
                t = 3 * i / count - 1
                u = t * (4 + 80 * t**10)
            elif ends and random.random() < 0.4 * (i % 3):  # the worst case is so often on the boundary
                u = random.choice(ends)
            else:
                u = random.uniform(-1, 1) * random.choice((2, 2, 5, 5, 15, 60))
            site[axis.variable] = arb(u)
        yield site


class Ascent:
    """Climbs a landscape until its work reaches `limit`. Only the coordinates that are not pinned to a term move."""

    def __init__(self, land: Landscape, limit: int) -> None:
        self.land, self.limit = land, limit
        # Below -1, every coordinate of an integer that has only a lower bound gives the same point.
        half = {a.variable: bool(a.lows) - bool(a.highs) for a in land.axes if a.variable.sort == INTEGER}
        self.range = {v: (-1 if side > 0 else -REACH, 1 if side < 0 else REACH) for v, side in half.items()}

    def _from(self, spot: Spot, method: Callable[[Climber, Vertex], Vertex]) -> Spot:
        free = spot.free

        def site(point: Sequence[Coordinate]) -> Site:
            return spot.site | {var: arb(u).mid() for var, u in zip(free, point, strict=True)}

        climber = Climber(
            lambda point: self.land.height(site(point)),
            [self.range.get(var, (-REACH, REACH)) for var in free],
            lambda height: self.land.work < self.limit and height < CEILING,
            self.land.bits,
        )
        point, height = method(climber, Vertex([spot.site[var] for var in free], spot.height))
        return Spot(site(point), height)

    def polish(self, spot: Spot) -> Spot:
        return self._from(spot, lambda climber, start: climber.by_simplex(start, 1e-5, self.land.bits - 16))

    def climb(self, spot: Spot) -> Spot:
        def rounds(climber: Climber, best: Vertex) -> Vertex:
            several = len(best.point) > 1
            for _ in range(4 if several else 1):
                before = best.height
                best = climber.by_pattern(climber.by_leaps(best) if several else best, lambda height: 2)
                best = climber.by_simplex(best, 0.3, self.land.bits - 16)
                if not best.height > before + margin(before, 36):
                    break
            return best

        return self._from(spot, rounds)
