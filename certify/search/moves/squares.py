"""Polynomial goals: nonnegative coefficients after a shift, and completed squares."""

from __future__ import annotations

from collections.abc import Iterator

from ...algebra.polys import collect, outer_atoms, unknowns
from ...kernel.scalar.context import EMPTY, Comparison
from ...kernel.scalar.normal import Substitution
from ...kernel.scalar.polynomials import ONE, UNIT, ZERO, Poly, from_powers, ratio, total, variable
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..isolating import Solved, bounds
from ..plans import Plan, may_vanish, seems_negative, sign


def shift(s: Sequent) -> Iterator[Plan]:
    """Write each variable as its lower bound plus a gap. If no coefficient is then negative, the goal holds."""
    g = s.goal.poly
    live = [(a, e) for m in g.terms for a, e in m.powers if a.variables]
    if not live or any(a.op != "var" or e.denominator != 1 or e < 0 for a, e in live):
        return
    gaps: dict[object, Solved] = {}
    p, left = g, list(unknowns(g))
    while left and len(p.terms) < 600:
        choices = {v: found[0] for v in left if (found := bounds(s, v, False) or bounds(s, v, True))}
        done = [b.v for b in gaps.values()]
        usable = [
            b
            for b in choices.values()
            if len(b.root.trail) == 1 and b.root.slope.number and b.value.variables.isdisjoint(done)
        ]
        if not usable:
            return
        bound = max(usable, key=lambda b: len(b.value.variables))
        gap = variable(f"@{len(gaps)}")
        gaps[gap] = bound
        p = Substitution(s.ctx, {bound.v: bound.value + (-gap.poly if bound.upper else gap.poly)})(p)
        left = [v for v in unknowns(p) if v not in gaps]
    weights: dict[Poly, Poly] = {}
    for m, c in p.items():
        key = from_powers(pair for pair in m.powers if pair[0] in gaps)
        weights[key] = weights.get(key, ZERO) + from_powers(pair for pair in m.powers if pair[0] not in gaps) * c
    if not left and all(s.ctx.evident(Comparison(w, ">")) for w in weights.values()):
        powers = [(w, next(iter(key.terms)).powers) for key, w in weights.items()]
        products = [[Comparison(w, ">"), *(gaps[a].fact for a, e in part for _ in range(int(e)))] for w, part in powers]
        yield Plan(s, "expand around the bounds: no coefficient is negative").sum_of(*products)


def complete(s: Sequent) -> Iterator[Plan]:
    """For a goal a*x^2 + b*x + c with a > 0, 4*a times it is (2*a*x + b)^2 + 4*a*c - b^2."""
    g, relation = s.goal
    for x in outer_atoms(g) if relation in (">", ">=") else ():
        parts = {part[0][1] if part else 0: c for part, c in collect(g, x, False).items()}
        top = max(parts)
        half = ratio(top, 2)
        if not unknowns(x.poly) or not top > 0 or not parts.keys() <= {0, half, top} or half not in parts:
            continue
        a, b, c = (parts.get(e, ZERO) for e in (top, half, 0))
        rest = total([a * c * 4, -b * b])
        if sign(s, a) == 1 and not seems_negative(s.ctx, rest):
            plan = node = Plan(s, "complete the square in {}", x.poly)
            if may_vanish(s, a):
                node = plan.split(Comparison(a, ">"))[0]
            root = from_powers([(x, half)])
            node.by("combine", a * 4, (Product(a * root * 2 + b, ()), Product(ONE, (Comparison(rest, relation),))))
            yield plan


def _is_quadratic(p: Poly) -> bool:
    degrees = [sum(e if a.op == "var" and e > 0 else 9 for a, e in m.powers if a.variables) for m in p.terms]
    return all(d in (0, 1, 2) for d in degrees) and 2 in degrees


def multipliers(s: Sequent) -> Iterator[Plan]:
    """Subtract multiples of quadratic constraints, so that what is left is nonnegative everywhere (Lagrange)."""
    g, relation = s.goal
    facts = [
        f for f in s.ctx.links if _is_quadratic(f.poly) and f.poly.coefficient(UNIT) and f.variables <= g.variables
    ]
    if not 1 <= len(facts) <= 2 or relation not in (">", ">=") or not _is_quadratic(g + facts[0].poly * 3):
        return
    constant_term = total(m.poly * c for m, c in g.items() if not m.variables)
    for share in (ratio(1, len(facts)), ratio(1, 2 * len(facts))):  # of the goal's constant, that each multiple uses up
        weights = {f: constant_term * ratio(share, f.poly.coefficient(UNIT)) for f in facts}
        rest = Comparison(g - total(w * f.poly for f, w in weights.items()), relation)
        if not samples(EMPTY).fails(rest).any():
            used = [
                Product(w, (f,)) if f.relation == "=" else Product(ONE, (Comparison(w, ">="), f))
                for f, w in weights.items()
            ]
            plan = Plan(s, "subtract multiples of the constraints")
            yield plan.by("combine", ONE, (*used, Product(ONE, (rest,)))).by("keep", ()).priced(0)
