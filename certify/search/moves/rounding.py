"""Rounded parameters, such as a bandwidth or a number of halvings, where the two bounds of a floor are too crude."""

from __future__ import annotations

from itertools import product

from ...algebra.polys import at, collect, free_part, is_smooth, outer_atoms
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.normal import HALF
from ...kernel.scalar.polynomials import ZERO, Atom, Poly, constant, from_powers
from ...kernel.scalar.sequents import Sequent
from ..isolating import bounds
from ..plans import Plan, seems_negative, sign
from .integers import integer_variables, list_values
from .univariate import grid, only_variable

FIRST_VALUES = 200


def first_values(s: Sequent) -> Plan | None:
    """Check the first values of an integer one by one, if after them a floor's bounds seem to be enough."""
    g, n = s.goal.poly, only_variable(s)
    floors = [a for a in outer_atoms(g) if a.op == "floor" and a.args[0].depth]
    if not (n and n.data[1] and len(floors) == 1 and s.goal.relation in (">", ">=")):
        return None
    (a,), points, (low, finite, _) = floors, grid(s, n), s.ctx.range(n.poly)[0]
    relaxed = [points.fails(Comparison(at(s.ctx, g, a, a.args[0] - loss), ">=")) for loss in (0, 1)]
    failing = points.values[n][relaxed[0] | relaxed[1]]
    if not finite or not len(failing) or not failing[-1] - low / finite < FIRST_VALUES:
        return None
    first, last = low // finite, int(failing[-1] * 1.2) + 1
    plan = Plan(s, "check the values of {} up to {} one by one", n.poly, constant(last))
    list_values(plan.split(Comparison(n.poly - last, ">"))[1], n, constant(first), last - first)
    return plan


def _rising_and_falling(s: Sequent, n: Atom) -> tuple[Poly, Poly]:
    """The terms of the goal that depend on n, by the sign that their slope seems to have."""
    g, slopes = s.goal.poly, {1: ZERO, -1: ZERO}
    for part, weight in collect(g - free_part(g, n), n).items():
        term = weight * from_powers(part)
        slopes[sign(s, derivative(term, n)) or 1] += term
    return slopes[1], slopes[-1]


def _at_worse_ends(s: Sequent, n: Atom, low: Poly, high: Poly) -> Plan | None:
    rising, falling = _rising_and_falling(s, n)
    if not (rising.terms and falling.terms):
        return None
    for bottom, top in ((low, low * 2), (high * HALF, high), (low, high)):
        if sign(s, bottom) != 1 or seems_negative(s.ctx, n.poly - bottom) or seems_negative(s.ctx, top - n.poly):
            continue
        ctx = s.ctx.add([Comparison(bottom, ">")])
        gains = rising - at(ctx, rising, n, bottom), falling - at(ctx, falling, n, top)
        parts = (*gains, s.goal.poly - gains[0] - gains[1])
        if not any(seems_negative(s.ctx, p) for p in parts):
            plan = Plan(s, "estimate the terms that rise and fall with {} apart", n.poly)
            plan.have(Comparison(bottom, ">"))[1].sum_of(*([Comparison(p, ">=")] for p in parts))
            return plan
    return None


def apart(s: Sequent) -> Plan | None:
    """For an integer between x and x + 1, put each term at its worse end, or at twice or half the other end."""
    g = s.goal.poly
    for n in integer_variables(g) if s.ctx.links and s.goal.relation == ">=" else ():
        for low, high in product(bounds(s, n, False), bounds(s, n, True)):
            rounded = (high.value - low.value).number == 1 and low.value.depth and is_smooth(g, n)
            if rounded and (plan := _at_worse_ends(s, n, low.value, high.value)):
                return plan
    return None
