"""Goals in one variable or none: count roots, or enclose the goal on pieces of its range."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ...algebra.polys import at, is_smooth, outer_atoms, unknowns
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import is_zero
from ...kernel.scalar.polynomials import Atom, Rational, constant
from ...kernel.scalar.rules.boxes import Box, holds_on, whole_box
from ...kernel.scalar.sequents import Sequent
from ...numeric.floats import Points, as_float
from ..budget import once_a_search
from ..plans import Plan
from .boxes import BITS, bisect, is_bounded, side_conditions

_STEPS = 10.0 ** np.concatenate([np.linspace(-12, -2.1, 60), np.linspace(-2, 4, 150), np.geomspace(4.1, 250, 90)])
_FRACTIONS = np.concatenate([_STEPS[:60], np.linspace(0, 1, 257)[1:-1], 1 - _STEPS[:60]])


def sturm(s: Sequent) -> Plan | None:
    if len(outer_atoms(s.goal.poly)) == 1 and s.goal.variables:
        return Plan(s, "count the roots of a polynomial").by("sturm")
    return None


def only_variable(s: Sequent) -> Atom | None:
    found = list(unknowns(s.goal.poly))
    return found[0] if len(found) == 1 and found[0].op == "var" else None


@lru_cache(maxsize=64)
def grid(s: Sequent, v: Atom) -> Points:
    """Real values of v in increasing order, dense near the ends of its range."""
    low, high = (as_float(*end[:2]) for end in s.ctx.range(v.poly))
    if np.isfinite(low) and np.isfinite(high):
        near = _STEPS[60:][_STEPS[60:] < (high - low) / 256]
        x = np.concatenate([low + (high - low) * _FRACTIONS, low + near, high - near])
    elif np.isfinite(low) or np.isfinite(high):
        x = low + _STEPS * max(1, abs(low) / 10) if np.isfinite(low) else high - _STEPS * max(1, abs(high) / 10)
    else:
        x = np.concatenate([-_STEPS, _STEPS])
    points = Points({v: np.sort(x)}, len(x))
    inside = np.all([np.ones(len(x), bool), *(points.meets(fact) for _, fact in side_conditions(s, (v,)))], axis=0)
    return points.where(inside) if 8 < inside.sum() < len(x) else points


def hard_ends(s: Sequent, v: Atom) -> list[bool]:
    """Whether the lower end, and the upper one, is infinite or defeats an enclosure right beside it."""
    ends = [Fraction(n, d) if d else None for n, d, _ in s.ctx.range(v.poly)]
    length = ends[1] - ends[0] if ends[0] is not None and ends[1] is not None else Fraction(1)

    def is_hard(x: Fraction, inward: int) -> bool:
        low, high = sorted((x, x + inward * min(length, max(abs(x), Fraction(1))) / 2**40))
        return not holds_on(Comparison(s.goal.poly, ">"), ((v, low, high),), 2, BITS)

    return [x is None or is_hard(x, inward) for x, inward in zip(ends, (1, -1), strict=True)]


def vanishes_at(s: Sequent, v: Atom, x: Rational) -> bool:
    return is_zero(at(s.ctx, s.goal.poly, v, constant(x)))


def _order(s: Sequent, v: Atom) -> int:
    """A goal that is small beside its own terms needs long Taylor polynomials."""
    value, error = grid(s, v).of(s.goal.poly)
    digits = np.nanmedian(value / error) if np.isfinite(value / error).any() else 0
    return 4 if digits > 1e13 else 8 if digits > 1e9 else 14


@once_a_search
def enclosure(s: Sequent, v: Atom) -> tuple[Plan, Box | None] | None:
    """The result of bisection, unless it is bound to fail."""
    if not is_bounded(s, v) or (any(hard_ends(s, v)) and not side_conditions(s, (v,))):
        return None
    ((_, low, high),) = whole_box(s, (v,))
    if grid(s, v).fails(s.goal).any() or any(low < x < high and vanishes_at(s, v, x) for x in (0, 1)):
        return None
    return bisect(s, (v,), _order(s, v), 3000 if is_smooth(s.goal.poly, v) else 200)


def cover(s: Sequent) -> Iterator[Plan]:
    if (v := only_variable(s)) and (found := enclosure(s, v)):
        yield found[0]
    elif not unknowns(s.goal.poly):
        yield from (Plan(s, "evaluate").by("enclose", (), (-1,), 0, bits) for bits in (1000, 16000))
