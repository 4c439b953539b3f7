"""Local search for the greatest height, without derivatives: the heights have kinks, jumps and holes.

Heights are Arb balls, because they range over hundreds of orders of magnitude, where no library's optimiser works.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import arb

Coordinate = Any  # floats, or exact balls where more digits are needed
FLOOR = arb("1e-20")  # heights that are nearer than this to 0 are on their way there
MAX_SWEEPS = 40


class Vertex(NamedTuple):
    point: Sequence[Coordinate]
    height: arb


def margin(height: arb, bits: int) -> arb:
    """A gain that shows in this many bits of the height."""
    return abs(height.mid()).max(FLOOR) * arb(2) ** -bits


class Climber:
    """`height` is None outside its domain. `going` says whether to climb on from a height.

    Each coordinate stays in its range. A gain must show in `bits` bits; with None, any gain counts.
    """

    def __init__(
        self,
        height: Callable[[Sequence[Coordinate]], arb | None],
        ranges: Sequence[tuple[Coordinate, Coordinate]],
        going: Callable[[arb], bool],
        bits: int | None = None,
    ) -> None:
        self.height, self.ranges, self.going, self.bits = height, ranges, going, bits

    def _clipped(self, point: Sequence[Coordinate]) -> list[Coordinate]:
        return [low if u < low else high if u > high else u for u, (low, high) in zip(point, self.ranges, strict=True)]

    def _higher(self, start: Vertex, target: Sequence[Coordinate]) -> Vertex | None:
        point = self._clipped(target)
        height = self.height(point) if self.going(start.height) and point != start.point else None
        least = start.height if self.bits is None else start.height + margin(start.height, self.bits)
        return Vertex(point, height) if height is not None and height > least else None

    def _shifted(self, start: Vertex, k: int, u: Coordinate) -> Vertex | None:
        return self._higher(start, [*start.point[:k], u, *start.point[k + 1 :]])

    def by_pattern(self, best: Vertex, patience: Callable[[arb], int]) -> Vertex:
        """Hooke and Jeeves: a step along each axis, which grows with success, and then along the sweep's progress.

        It ends after more sweeps with next to no gain than `patience` allows at that height.
        """
        steps = [0.7] * len(best.point)
        anchor, stalled = best.point, 0
        for _ in range(MAX_SWEEPS):
            start = best
            for k, step in enumerate(steps):
                steps[k] = step / 4 if abs(step) > 1e-15 else 0.7
                for tried in (step, -step):
                    if found := self._shifted(best, k, best.point[k] + tried):
                        best, steps[k] = found, 2 * tried
                        break
            while len(steps) > 1:
                found = self._higher(best, [2 * u - old for u, old in zip(best.point, anchor, strict=True)])
                if found is None:
                    break
                best = found
            anchor = start.point
            stalled = 0 if best.height > start.height + abs(start.height) / 10_000 else stalled + 1
            if not self.going(best.height) or stalled > patience(best.height):
                break
        return best

    def by_leaps(self, best: Vertex) -> Vertex:
        """Long moves, over the teeth that rounding makes and off the plateau beside a boundary."""
        for k, u in enumerate(best.point):
            for target in (u + 4, u - 4, u + 25, u - 25, 0, 4, -4):
                best = self._shifted(best, k, target) or best
        return best

    def by_simplex(self, start: Vertex, size: float, bits: int) -> Vertex:
        """Nelder and Mead, which follows ridges, until the heights agree to this many bits."""

        def vertex(point: Sequence[Coordinate]) -> Vertex:
            height = self.height(self._clipped(point))
            return Vertex(point, arb("-inf") if height is None else height.mid())

        def toward(x: Sequence[Coordinate], y: Sequence[Coordinate], share: float) -> Vertex:
            return vertex([(arb(a) + share * (b - a)).mid() for a, b in zip(x, y, strict=True)])

        # A coordinate at the far end of its range has nowhere to go.
        free = [k for k, u in enumerate(start.point) if abs(u) < max(map(abs, self.ranges[k])) - 1]
        simplex = [Vertex(start.point, start.height.mid())]
        simplex += [vertex([u + size * (j == k) for j, u in enumerate(start.point)]) for k in free]
        for _ in range((len(free) + 1) * bits if free else 0):
            simplex.sort(key=lambda v: -v.height)
            best, worst = simplex[0], simplex[-1]
            if not self.going(best.height) or best.height - worst.height < margin(best.height, bits):
                break
            centre = [sum(column, arb(0)) / len(free) for column in zip(*(v.point for v in simplex[:-1]), strict=True)]
            new = toward(centre, worst.point, -1)
            if new.height > best.height:
                new = max(new, toward(centre, worst.point, -2), key=lambda v: v.height)
            elif new.height <= simplex[-2].height:
                new = toward(centre, worst.point, -0.5 if new.height > worst.height else 0.5)
            if new.height > worst.height:
                simplex[-1] = new
            else:
                simplex[1:] = [toward(best.point, v.point, 0.5) for v in simplex[1:]]
        best = max(simplex, key=lambda v: v.height)
        gained = best.height > start.height + margin(start.height, self.bits or bits)
        return Vertex(self._clipped(best.point), best.height) if gained else start
