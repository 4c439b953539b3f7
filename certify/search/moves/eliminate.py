"""Subtracting a multiple of a fact, so that one of the goal's atoms cancels."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product as product_of
from typing import NamedTuple

from ...algebra.polys import (
    atoms,
    collect,
    complexity,
    facts_of,
    is_linear_in,
    is_unknown,
    outer_atoms,
    unknowns,
    weight,
)
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import factor, together
from ...kernel.scalar.polynomials import ONE, Atom, Poly, from_powers, product, raised, ratio
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..budget import METER, once_a_search
from ..plans import Plan, may_vanish, sign


def _lowest_terms(top: Poly, bottom: Poly) -> tuple[Poly, Poly]:
    if bottom.number:
        return top * raised(bottom, -1), ONE
    (c, above), (d, below) = factor(top), factor(bottom)
    exponents = dict(above)
    for f, e in below:
        exponents[f] = exponents.get(f, 0) - e
    upper, lower = (product(raised(f, side * e) for f, e in exponents.items() if side * e > 0) for side in (1, -1))
    return upper * c, lower * d


def subtract(node: Plan, fact: Comparison, top: Poly, bottom: Poly) -> Plan:
    """Write the goal as top/bottom times the fact plus a rest, and give the node of the rest."""
    s = node.sequent
    g, relation = s.goal
    turn = sign(s, bottom)
    if not turn or (fact.relation != "=" and sign(s, top) != turn):
        return node.fail()
    top, bottom = top * turn, bottom * turn
    if may_vanish(s, bottom):
        node, degenerate = node.split(Comparison(bottom, ">"))
        degenerate.cost = 1
    rest = g * bottom - top * fact.poly
    if fact.relation == "=":
        return node.by("combine", bottom, (Product(top, (fact,)), Product(ONE, (Comparison(rest, relation),))))
    strict = relation == fact.relation == ">" and not may_vanish(s, top)
    used = [Comparison(top, ">" if strict else ">="), fact]
    return node.sum_of(used, [Comparison(rest, ">=" if strict else relation)], multiplier=bottom)


class Cancellation(NamedTuple):
    """The goal less top/bottom times the fact, in which a term with the atom has cancelled."""

    rest: Poly
    atom: Atom
    fact: Comparison
    top: Poly
    bottom: Poly

    @property
    def is_whole(self) -> bool:
        return self.atom not in atoms(self.rest)


def _is_linear_unknown(s: Sequent, a: Atom) -> bool:
    """Whether the atom is a quantity that is only added and scaled, as a risk or a probability is."""
    if not (is_unknown(a) or a.op == "sum") or (a.op == "var" and a.data[1]):
        return False
    return all(is_linear_in(f.poly, a) for f in (s.goal, *facts_of(s.ctx)) if a in atoms(f.poly))


@once_a_search
def _cancellations(s: Sequent, linear: bool) -> list[Cancellation]:
    """Those that leave a rest which seems true, simplest first: for the linear unknowns, or for the other atoms."""
    g, points, found = s.goal.poly, samples(s.ctx), {}
    wanted = [a for a in outer_atoms(g) if unknowns(a.poly) and _is_linear_unknown(s, a) == linear]
    for fact in reversed(facts_of(s.ctx)):
        if fact.relation == "!=" or (
            len(unknowns(fact.poly)) == 1
            and len(fact.poly.terms) < 3
            and all(a.op == "var" or not a.variables for a in outer_atoms(fact.poly))
        ):
            continue
        for a in (a for a in wanted if a in outer_atoms(fact.poly)):
            pairs = product_of(collect(fact.poly, a, False).items(), list(collect(g, a, False).items())[:6])
            for (theirs, bottom), (ours, top) in pairs:
                if not (ours and theirs) or ratio(ours[0][1], theirs[0][1]) < 1:
                    continue
                top = top * from_powers([(a, ours[0][1] - theirs[0][1])])
                if not (side := sign(s, bottom)) or (sign(s, top) != side and fact.relation != "="):
                    continue
                top, scale = _lowest_terms(top, bottom)
                rest = (g * scale - top * fact.poly) * (sign(s, scale) or 1)
                METER.spend(weight(rest))
                if len(rest.terms) < 150 and not points.fails(Comparison(rest, ">=")).any():
                    found[rest.primitive] = Cancellation(rest, a, fact, top, scale)
                    if s.ctx.evident(Comparison(rest, s.goal.relation)):
                        return [found[rest.primitive]]
    return sorted(found.values(), key=lambda c: _size(c.rest))


def _size(p: Poly) -> tuple[float, ...]:
    count, functions, *rest = complexity(together(p)[1])
    return count + functions, *rest


def _plan(s: Sequent, c: Cancellation) -> Plan:
    return subtract(Plan(s, "use {}", c.fact), c.fact, c.top, c.bottom)


def linear_unknowns(s: Sequent) -> Iterator[Plan]:
    """Chain the bounds on unknowns that enter the goal linearly. A fact is used once, so the chain ends."""
    for c in _cancellations(s, True):
        if c.is_whole or s.ctx.evident(Comparison(c.rest, ">=")):
            node = _plan(s, c)
            if not node.sequent.ctx.evident(node.sequent.goal):
                node = node.without([c.fact]) if _size(c.rest) >= _size(s.goal.poly) else node
                node.cost = 0
            yield node


def _whole(s: Sequent, simpler: bool) -> Iterator[Plan]:
    for c in _cancellations(s, False):
        if (_size(c.rest) < _size(s.goal.poly) and len(c.rest.terms) <= len(s.goal.poly.terms) + 2) != simpler:
            continue
        if c.is_whole and complexity(c.rest)[0] <= complexity(s.goal.poly)[0] + 3 * (
            is_unknown(c.atom) and not s.ctx.integral(c.atom.poly)
        ):
            node = _plan(s, c)
            node.cost = 0 if complexity(c.rest) < complexity(s.goal.poly) else 2
            yield node
        elif s.ctx.evident(Comparison(c.rest, ">=")):
            yield _plan(s, c).root.priced(0)


def simplifying(s: Sequent) -> Iterator[Plan]:
    return _whole(s, True)


def whole(s: Sequent) -> Iterator[Plan]:
    return _whole(s, False)


def partly(s: Sequent) -> Iterator[Plan]:
    for c in _cancellations(s, True) + _cancellations(s, False):
        if not c.is_whole or complexity(c.rest)[0] > complexity(s.goal.poly)[0]:
            yield _plan(s, c)
