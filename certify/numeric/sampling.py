"""Points of a context, at many scales and on its boundaries. They choose signs and discard false goals."""

from __future__ import annotations

from functools import cache, lru_cache
from zlib import crc32

import numpy as np

from ..algebra.polys import facts_of, unknowns
from ..kernel.scalar.context import Context
from ..kernel.scalar.polynomials import Atom
from .floats import Array, Points, as_float
from .ordering import ordering

SIZE = 192
_SHARED = 10.0 ** np.array([3, 3, 6, 6, 12, 12, 24, 24, -3, -3, -6, -6])  # scales at which all unknowns move together


def uniform(count: int, seed: int) -> Array:
    """Pseudo-random numbers in [0, 1) that are the same with every version of numpy (SplitMix64)."""
    z = (np.arange(count, dtype=np.uint64) + np.uint64(seed << 24)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(multiplier)
    return np.asarray((z >> np.uint64(11)) / 2.0**53)


@cache
def _table() -> tuple[Array, Array, Array]:
    """Positions in [0, 1], distances in [0, inf), and signs. Each unknown reads its own stretch of them."""
    kind, u, side = uniform(3 << 15, 1).reshape(3, -1)
    tiers = [kind < 0.14, kind < 0.55, kind < 0.8, kind < 0.94]
    near = np.select(tiers, [0, u, u / 4, 10 ** (-1 - 2 * u)], 10 ** (-3 - 6 * u))
    far = np.select(tiers, [0, 3 * u, 10 ** (3.5 * u - 1.5), 10 ** (9 * u - 4)], 10 ** (40 * u - 12))
    return np.where(side < 0.5, near, 1 - near), far, np.where(side < 0.5, -1.0, 1.0)


@cache
def _corners() -> tuple[Array, Array]:
    choice = (uniform(1 << 15, 2) * 8).astype(int)
    return np.array([0, 0, 0, 1, 1, 1, 0.5, 0.25])[choice], np.array([0, 0, 0, 0, 1, 1, 0.5, 2])[choice]


def spread(v: Atom, low: Array, high: Array, size: int, seed: int, integer: bool) -> Array:
    """Values for v between two bounds, either of which may be infinite."""
    start = crc32(f"{v.key}{seed}".encode(errors="replace")) % ((1 << 15) - size)
    position, distance, side = (column[start : start + size] for column in _table())
    corners = min(size // 4, 256)  # points at which several variables sit on their bounds at once
    position, distance = (
        np.concatenate([short[start : start + corners], long[corners:]])
        for short, long in zip(_corners(), (position, distance), strict=True)
    )
    distance[corners : corners + len(_SHARED)] *= _SHARED[: size - corners]
    if integer:
        low, high = np.ceil(low - 1e-9), np.floor(high + 1e-9)
    above, below = low + distance * (1 + np.abs(low) * (side > 0)), high - distance * (1 + np.abs(high) * (side > 0))
    # A wide range is also explored at small distances from its ends.
    inside = np.where((side > 0) & (distance < (high - low) * 0.03), low + distance, low + position * (high - low))
    has_low, has_high = low > -np.inf, high < np.inf
    x = np.where(has_low, np.where(has_high, inside, above), np.where(has_high, below, distance * side))
    return np.rint(x) if integer else x


def draw(ctx: Context, size: int, seed: int = 0) -> Points:
    """At most `size` points that meet the context, as far as floating point can tell."""

    def limits(v: Atom) -> tuple[Array, Array]:
        low, high = ctx.range(v.poly)
        return np.array(as_float(*low[:2])), np.array(as_float(*high[:2]))

    points = Points({}, size, lambda v: spread(v, *limits(v), size, seed, ctx.integral(v.poly)))
    facts = [f for f in facts_of(ctx) if len(unknowns(f.poly)) > 1 or f.relation == "="]
    linked = list({v: None for fact in facts for v in unknowns(fact.poly)})
    for v, solved, value, _ in ordering(ctx, linked[::-1], facts, implied=False):
        (low, high), integer = limits(v), ctx.integral(v.poly)
        for limit in solved:
            x, inner = points.of(limit.value)[0], unknowns(limit.slope)
            here = Points({w: x if w is v else points.of(w.poly)[0] for w in inner}, size) if v in inner else points
            rising = here.of(limit.slope)[0] > 0
            low, high = np.where(rising, np.fmax(low, x), low), np.where(rising, high, np.fmin(high, x))
        x = spread(v, low, high, size, seed, integer) if value is None else points.of(value)[0]
        points.values[v] = np.rint(x) if integer else x
    mask = np.ones(size, bool)
    for statement in ctx.statements:
        mask &= points.meets(statement)
    return points.where(mask)


@lru_cache(maxsize=1 << 6)
def many_samples(ctx: Context) -> Points:
    return draw(ctx, 12 * SIZE, 1)


@lru_cache(maxsize=1 << 9)
def samples(ctx: Context) -> Points:
    points = draw(ctx, SIZE)
    return points if points.size >= SIZE // 6 else many_samples(ctx)
