"""Goals that fall apart into inequalities in separate variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

import numpy as np

from ...algebra.polys import facts_of, groups, outer_atoms
from ...kernel.errors import Rejected
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.normal import Substitution, power
from ...kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, constant, ratio
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ...numeric.floats import Array, Points
from ...numeric.sampling import many_samples
from ..budget import METER
from ..centres import Grid, centre_of
from ..plans import Plan, sign

MAX_FAMILIES = 8
Pair = tuple[Poly, Poly]  # a polynomial in the chosen variables, and one in the others


def _families(s: Sequent) -> list[frozenset[Atom]]:
    """The goal's variables, in sets that no atom and no fact ties together."""
    found: list[frozenset[Atom]] = []
    for tied in (*(a.variables for a in outer_atoms(s.goal.poly)), *(fact.variables for fact in facts_of(s.ctx))):
        touching = [family for family in found if family & tied]
        found = [family for family in found if family not in touching] + [tied.union(*touching)]
    return [family & s.goal.variables for family in found if family & s.goal.variables]


def _two_products(g: Poly, chosen: frozenset[Atom]) -> tuple[Pair, Pair] | None:
    """g as u1*v1 + u2*v2, if it is. This is Gaussian elimination, which stops at rank 2."""
    rows = groups(g, lambda a, e: e if a.variables & chosen else 0)
    pairs = []
    for _ in range(2):
        if not rows:
            return None
        v = min((row for row, _ in rows), key=lambda row: len(row.terms))
        pivot, u, rest = next(iter(v.terms)), ZERO, []
        for row, monomial in rows:
            share = ratio(row.coefficient(pivot), v.coefficient(pivot))
            u += monomial * share
            if (left := row - v * share).terms:
                rest.append((left, monomial))
        rows = rest
        pairs.append((u, v))
    return None if rows else (pairs[0], pairs[1])


def _quotients(points: Points, top: Poly, bottom: Poly) -> Array:
    """The quotient's values, or NaN where they have few digits."""
    (x, dx), (y, dy) = points.of(top), points.of(bottom)
    return np.where((dx < 1e-10 * (np.abs(x) + np.abs(y))) & (dy < 1e-10 * np.abs(y)), x / y, np.nan)


def _constants(s: Sequent, first: Pair, second: Pair) -> Iterator[Poly]:
    """Numbers k that seem to lie below u2/u1 and above -v1/v2: the least value at a round point, then a fraction."""
    (u1, v1), (u2, v2), points = first, second, many_samples(s.ctx)
    high = np.nanmin(_quotients(points, u2, u1), initial=np.inf)
    low = np.nanmax(_quotients(points, -v1, v2), initial=-np.inf)
    low, high = low - 1e-9 * abs(low), high + 1e-9 * abs(high)
    found = []
    for top, bottom, side in ((u2, u1, 1), (v1, v2, -1)):
        grid = Grid(s.ctx, top.variables | bottom.variables)
        if centre := grid.least(_quotients(grid.points, top, bottom)):
            with suppress(Rejected):
                put = Substitution(s.ctx, centre)
                found.append(put(top) * power(s.ctx, put(bottom), -1) * side)
    if np.isfinite(low + high):
        found += [constant(Fraction((low + high) / 2).limit_denominator(most)) for most in (1, 4, 30, 1000)]
    return (k for k in dict.fromkeys(found) if low <= points.of(k)[0][0] <= high)


def separate(s: Sequent) -> Iterator[Plan]:
    """u1*v1 + u2*v2 is (u2 - k*u1)*v2 + u1*(v1 + k*v2), and for the right k each of these factors is nonnegative."""
    g, relation = s.goal
    families = _families(s) if len(g.variables) > 3 and relation in (">", ">=") else []
    if not 1 < len(families) <= MAX_FAMILIES or not many_samples(s.ctx).size:
        return
    for count in range(len(families) // 2, 0, -1):
        for some in combinations(families, count):
            chosen = frozenset[Atom]().union(*some)
            if not 1 < len(chosen) < len(g.variables) - 1:
                continue
            METER.spend(2 + len(g.terms) // 3)
            if pairs := _two_products(g, chosen):
                yield from _plans(s, *pairs)
                return


def _plans(s: Sequent, first: Pair, second: Pair) -> Iterator[Plan]:
    for (u1, v1), (u2, v2) in ((first, second), (second, first)):
        if (left := sign(s, u1)) and (right := sign(s, v2)):
            u1, v1, u2, v2 = u1 * left, v1 * left, u2 * right, v2 * right
            for k in _constants(s, (u1, v1), (u2, v2)):
                ours = [Comparison(u2 - k * u1, s.goal.relation), Comparison(v2, s.goal.relation)]
                theirs = [Comparison(u1, ">="), Comparison(v1 + k * v2, ">=")]
                yield (
                    Plan(s, "split it into two inequalities in separate variables").sum_of(ours, theirs).root.priced(0)
                )
                break


def _by_variable(p: Poly) -> dict[frozenset[Atom], Poly] | None:
    """p as a sum of functions of one variable each, and a constant."""
    parts: dict[frozenset[Atom], Poly] = {}
    for m, c in p.items():
        parts[m.variables] = parts.get(m.variables, ZERO) + m.poly * c
    return parts if all(len(variables) < 2 for variables in parts) else None


def lagrange(s: Sequent) -> Iterator[Plan]:
    """If the goal and a constraint are sums of functions of one variable, so is the goal less a multiple of it.

    With Lagrange's multiplier each of these is stationary at the centre. It may well be least there.
    """
    g = s.goal.poly
    if len(g.variables) < 3 or s.goal.relation != ">=" or not _by_variable(g):
        return
    for fact in s.ctx.links:
        if fact.variables != g.variables or not _by_variable(fact.poly) or not (centre := centre_of(s.ctx, g)):
            continue
        put, v = Substitution(s.ctx, centre), next(iter(centre))
        multiplier = put(derivative(g, v)) * power(s.ctx, put(derivative(fact.poly, v)), -1)
        rest = g - multiplier * fact.poly
        gaps = [part - put(part) for variables, part in (_by_variable(rest) or {}).items() if variables]
        used = [Product(ONE, (Comparison(gap, ">="),)) for gap in (*gaps, put(rest))]
        if fact.relation == "=":
            used.append(Product(multiplier, (fact,)))
        else:
            used.append(Product(ONE, (Comparison(multiplier, ">="), fact)))
        plan = Plan(s, "subtract a multiple of {}, and treat each variable apart", fact)
        yield plan.by("combine", ONE, tuple(used)).root.priced(0)
