"""Taking logarithms of both sides, and exponentiating them."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import gcd

from ...algebra.polys import atoms, coefficient_of, groups, outer_atoms
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, Atom, Poly, Rational, constant, total
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan
from .sides import on_both_sides


def _exponentials(p: Poly) -> int:
    return sum(a.op == "exp" and bool(a.variables) for a in atoms(p))


def _is_exponential(a: Atom, e: Rational) -> bool:
    return bool(a.variables) and (a.op == "exp" or e.denominator > 4 or e > 64)


def _parts(g: Poly) -> list[tuple[Poly, Poly]]:
    """g by its exponential factors, if logarithms could help. The logarithm of erfc is worse than erfc."""
    parts = groups(g, lambda a, e: e * _is_exponential(a, e))
    tail = any(a.op == "erfc" and a.variables for a in outer_atoms(g))
    return [] if tail or all(key == ONE for _, key in parts) else parts


def _compares_products(parts: list[tuple[Poly, Poly]]) -> bool:
    return len(parts) == 2 and all(len(c.terms) == 1 for c, _ in parts)


def _exponentiated(s: Sequent, unit: Rational, big: Poly) -> Plan:
    """The node for exp(big) >= exp(small), where big - small is the goal times `unit`."""
    scaled = s.goal.poly * unit
    node = Plan(s, "exponentiate").sum_of([Comparison(scaled, s.goal.relation)], multiplier=constant(unit))
    return node.by("increasing", "exp", big, big - scaled, ONE)


def exact(s: Sequent) -> Iterator[Plan]:
    """Compare two products by their logarithms, or two sums of logarithms by their exponentials."""
    g = s.goal.poly
    if _compares_products(parts := _parts(g)):
        node = on_both_sides(Plan(s, "take logarithms"), parts, "log")
        node.cost = 0
        yield node
    varying = [m for m in g.terms if m.variables] or [m for m in g.terms if m.powers]
    if varying and all((a := m.poly.lone) and a.op == "log" for m in varying):
        weights = [abs(g.terms[m]) for m in varying]
        if max(weights) <= 12 * gcd(*weights):
            unit = Fraction(g.den, gcd(*weights))
            yield _exponentiated(s, unit, total(m.poly * (c * unit) for m, c in g.items() if c > 0)).priced(0)


def take(s: Sequent) -> Iterator[Plan]:
    """Take logarithms of sums: if there are two exponentials, or if that leaves fewer of them."""
    g, parts = s.goal.poly, _parts(s.goal.poly)
    live = [a for m in g.terms for a, e in m.powers if _is_exponential(a, e)]
    plain = all(a.op == "exp" and (x := a.args[0].lone) and x.op == "var" for a in live)
    nested = any(
        len(c.terms) > 1 and a.op == "log" and a.variables & key.variables for c, key in parts for a in outer_atoms(c)
    )
    if (
        parts
        and not _compares_products(parts)
        and not (nested and len(g.variables) == 1)
        and (len(parts) == 2 or not plain)
    ):
        node = on_both_sides(Plan(s, "take logarithms"), parts, "log")
        node.cost = 0 if len(parts) == 2 else 2
        if len(parts) == 2 or _exponentials(node.sequent.goal.poly) < _exponentials(g):
            yield node


def remove(s: Sequent) -> Iterator[Plan]:
    """Remove the one logarithm of a sum of exponentials, if little is then left."""
    g = s.goal.poly
    logs = [a for a in outer_atoms(g) if a.op == "log" and a.variables and len(a.args[0].terms) > 1]
    if len(logs) != 1 or any(a.args and a.op != "log" for a in outer_atoms(g)):
        return
    (a,) = logs
    if (c := coefficient_of(g, a).number) and _exponentials(a.args[0]):
        unit = 1 / abs(Fraction(c))
        node = _exponentiated(s, unit, a.poly if c > 0 else g * unit + a.poly)
        left = node.sequent
        if left.ctx.evident(left.goal) or len(left.goal.poly.terms) < 3:
            yield node.priced(0)
