"""The round point at which an inequality is tightest. Bounds that are to prove it must be exact there."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import gcd

import numpy as np

from ..algebra.polys import facts_of
from ..kernel.scalar.context import Comparison, Context
from ..kernel.scalar.polynomials import Atom, Poly, constant, total
from ..numeric.floats import Array, Points
from .budget import METER

_SCALES = "1 1/2 1/3 2 1/4 3 1/5 1/6 2/3 3/2 4 3/4 4/3 5 6 1/8 1/9 8 9"
SCALES = [Fraction(text) for text in _SCALES.split()]
Centre = dict[Atom, Poly]


@lru_cache(maxsize=16)
def _round_points(size: int, boundary: bool) -> tuple[list[tuple[Fraction, tuple[int, ...]]], Array]:
    """Multiples of short vectors, the roundest first: positive ones, or on the `boundary` ones with a 0."""
    largest = 4 if size < 4 else 3 if size < 5 else 2 if size < 7 else 1
    every = product(range(min(largest, 2) + 1) if boundary else range(1, largest + 1), repeat=size)
    shapes = sorted((shape for shape in every if gcd(*shape) == 1 and (0 in shape) == boundary), key=sum)
    points = [(scale, shape) for shape in shapes for scale in SCALES]
    return points, np.array([[float(scale) * x for x in shape] for scale, shape in points])


class Grid:
    """The round points that meet the facts on some variables."""

    def __init__(self, ctx: Context, variables: Collection[Atom], boundary: bool = False) -> None:
        self.variables = sorted(variables, key=lambda v: v.key)
        self._exact, values = _round_points(len(self.variables), boundary)
        METER.spend(10 + len(values) // 50)
        points = Points(dict(zip(self.variables, values.T, strict=True)), len(values))
        inside = np.ones(points.size, bool)
        for fact in facts_of(ctx):
            if fact.variables <= set(variables):
                inside &= points.meets(Comparison(fact.poly, ">=") if boundary and fact.relation == ">" else fact)
        for v in self.variables:
            if ctx.integral(v.poly):
                inside &= points.values[v] % 1 == 0
        self.points, self._places = points.where(inside), np.flatnonzero(inside)

    def least(self, values: Array) -> Centre | None:
        """The roundest point at which these values are least, up to rounding."""
        if not np.isfinite(values).any():
            return None
        lowest = np.nanmin(values)
        scale, shape = self._exact[self._places[np.argmax(values <= lowest + 1e-11 * max(abs(lowest), 1e-2))]]
        return {v: constant(scale * x) for v, x in zip(self.variables, shape, strict=True)}


def relative(points: Points, g: Poly) -> Array:
    """The values of g, as shares of what they would be if nothing cancelled."""
    return points.of(g)[0] / points.of(total(m.poly * max(c, -c) for m, c in g.items()))[0]


def centre_of(ctx: Context, g: Poly) -> Centre | None:
    grid = Grid(ctx, g.variables)
    return grid.least(relative(grid.points, g))


def boundary_zero(ctx: Context, g: Poly) -> Centre | None:
    """A round point with a coordinate 0 at which g vanishes, if there is one."""
    if not 1 < len(g.variables) < 6:
        return None
    grid = Grid(ctx, g.variables, boundary=True)
    values = np.abs(relative(grid.points, g))
    return grid.least(np.where(values < 1e-12, 0, np.nan))
