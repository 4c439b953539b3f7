"""A variable's bounds as terms in the variables before it, and a coordinate between them.

A search that moves in these coordinates stays inside its region, and can name the boundary that it reaches.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

from flint import arb

from ..algebra.building import plus
from ..algebra.convert import term_of
from ..kernel.errors import Rejected
from ..kernel.terms import INTEGER, Term, make
from .operations import ONE, ZERO
from .ordering import Limit, Place

AT_THE_END = -40.0  # the coordinate of a value that is on its lower bound, or beyond it


class Bound(NamedTuple):
    term: Term
    strict: bool
    guard: Term | None = None  # if there is one, this is a lower bound where it is positive, and elsewhere an upper one


class Axis(NamedTuple):
    variable: Term
    lows: tuple[Bound, ...] = ()
    highs: tuple[Bound, ...] = ()
    value: Term | None = None  # if an equation determines it


def _bound(var: Term, limit: Limit, side: int) -> Bound:
    t, guard = term_of(limit.value), None if limit.side else term_of(limit.slope)
    if var.sort != INTEGER:
        return Bound(t, limit.strict, guard)
    if t.sort != INTEGER:  # the first integer at or past the limit
        t = make("floor" if (side > 0) == limit.strict else "ceil", t)
    return Bound(plus(t, side) if limit.strict else t, False, guard)


def axis_of(var: Term, place: Place) -> Axis:
    bounds: dict[int, dict[Bound, None]] = {1: {}, -1: {}}
    for limit in place.limits:
        if limit.side or place.unknown not in limit.slope.variables:
            for side in [limit.side] if limit.side else [1, -1]:
                with suppress(Rejected):
                    bounds[side][_bound(var, limit, side)] = None
    value = None if place.value is None else term_of(place.value)
    if value and var.sort == INTEGER != value.sort:
        value = make("floor", value)
    return Axis(var, tuple(bounds[1]), tuple(bounds[-1]), value)


def _exp(u: float | arb) -> arb:
    return u.exp() if isinstance(u, arb) else arb(math.exp(u))  # a float is much faster


def value_at(u: float | arb, low: arb | None, high: arb | None, integer: bool) -> arb:
    """The value with the coordinate u. The scale is logarithmic towards each end, finite or not."""
    if low is not None and high is not None:
        end, side = (low, 1) if u < 0 else (high, -1)
        distance = (high - low + integer) / (1 + _exp(-side * u))
    elif low is not None:
        end, side, distance = low, 1, abs(low).max(ONE) * _exp(u)
    elif high is not None:
        end, side, distance = high, -1, abs(high).max(ONE) * _exp(-u)
    else:
        end, side, distance = ZERO, 1, (_exp(u) - _exp(-u)) / 2
    return (end + side * distance.mid().floor()).mid() if integer else end + side * distance


def coordinate_of(x: arb, low: arb | None, high: arb | None, integer: bool) -> arb:
    """The inverse of `value_at`. A value at an end, or beyond it, gets a coordinate that is close to the end."""
    if low is None and high is None:
        return (x + integer / 2).asinh().mid()
    u = ZERO
    for end, other, side in ((low, high, 1), (high, low, -1)):
        if end is not None:
            gap = ((x - end) * side + integer / 2) / (abs(end).max(ONE) if other is None else ONE)
            u += side * (gap.log() if gap > ZERO else AT_THE_END)
    return u.mid()
