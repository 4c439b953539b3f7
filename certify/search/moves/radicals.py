"""Squaring roots away."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from math import lcm

from ...algebra.polys import atoms, groups, outer_atoms
from ...kernel.scalar.polynomials import Atom, Poly
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan
from .sides import on_both_sides


def radicals(g: Poly) -> dict[Atom, int]:
    """The atoms that occur under a root, each with the root's order. Of constants, only nested roots count."""
    found: dict[Atom, int] = {}
    for a, e in (pair for m in g.terms for pair in m.powers):
        if (a.variables or (a.depth > 1 and not g.variables)) and a.op != "exp" and e.denominator > 1:
            found[a] = lcm(found.get(a, 1), e.denominator)
    return found


def _by_roots(g: Poly, chosen: Collection[Atom]) -> list[tuple[Poly, Poly]]:
    return groups(g, lambda a, e: e % 1 if a in chosen else 0)


def _choices(g: Poly) -> list[list[Atom]]:
    """The sets of roots to square away: all of them, and each alone, longest first."""
    every = list(radicals(g))
    singly = [[a] for a in sorted(every, key=lambda a: -len(a.args[0].terms) if a.op == "base" else 0)]
    return singly if len(every) < 2 else [every, *singly] if len(_by_roots(g, every)) <= 3 else [*singly, every]


def squarings(s: Sequent) -> Iterator[Plan]:
    g, orders, seen = s.goal.poly, radicals(s.goal.poly), set()
    for chosen in _choices(g):
        parts, order = _by_roots(g, chosen), lcm(*[orders[a] for a in chosen])
        if order == 2 or (order <= 6 and len(parts) == 2):
            plan = Plan(s, "square both sides" if order == 2 else "raise both sides to a power")
            node = on_both_sides(plan, parts, "power", order)
            left = node.sequent.goal.poly
            if len(radicals(left)) < len(orders):
                node.cost = 0 if len(left.terms) < 60 else 2
            if node.sequent not in seen:
                seen.add(node.sequent)
                yield plan


def square_constant(s: Sequent) -> Plan | None:
    """The solvers need rational coefficients, so a square root of a number is squared away."""
    parts = groups(s.goal.poly, lambda a, e: 0 if a.variables or a.op != "base" else e % 1)
    if len(parts) != 2 or not all((key * key).number for _, key in parts):
        return None
    plan = on_both_sides(Plan(s, "square both sides"), parts, "power", 2).root
    return None if plan.failed else plan.priced(0)


def _prospect(g: Poly) -> str:
    """Squaring is "good" if it ends in one round or the goal is short, and "poor" if it multiplies logarithms."""
    roots = radicals(g)
    if not roots:
        return "none"
    parts, hidden = _by_roots(g, roots), {a for root in roots for a in atoms(root.poly)}
    multiplied = (a for c, _ in parts if len(c.terms) > 1 or len(parts) > 2 for a in outer_atoms(c))
    awkward = ("log", "lgamma", "atan") if len(g.variables) < 2 else ("log", "lgamma", "atan", "erfc")
    if any(a.op in awkward and a.variables and a not in hidden for a in multiplied):
        return "poor"
    short = len(g.terms) <= 8 and any(a.op == "base" and len(a.args[0].terms) > 1 for a in roots)
    lone_variable = len(roots) == 1 and next(iter(roots)).op == "var"  # the derivative handles that well
    return "good" if short or (len(parts) == 2 and not lone_variable) else "fair"


def square_at_once(s: Sequent) -> Iterator[Plan]:
    if _prospect(s.goal.poly) == "good":
        yield from squarings(s)


def square(s: Sequent) -> Iterator[Plan]:
    if _prospect(s.goal.poly) == "fair":
        yield from squarings(s)
