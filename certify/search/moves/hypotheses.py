"""Restating facts more simply."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import prod

from ...algebra.polys import facts_in, facts_of, free_part, outer_atoms, unknowns
from ...kernel.scalar.context import ABSURD, Comparison, Either
from ...kernel.scalar.factoring import factor, together
from ...kernel.scalar.normal import Substitution, log
from ...kernel.scalar.polynomials import ONE, UNIT, Atom, Poly, product, raised
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ..isolating import solve
from ..plans import Plan, may_vanish, sign
from .radicals import radicals


@lru_cache(maxsize=1 << 12)
def _may_change(a: Atom) -> bool:
    """Whether the atom's normal form can depend on what is known."""
    if not (a.args and a.variables):
        return False
    if a.op in ("log", "base") and [e for _, e in factor(a.args[0])[1]] != [1]:
        return True
    inner = [b for arg in a.args for b in outer_atoms(arg)]
    return any(map(_may_change, inner)) or a.op not in ("log", "base", "exp", "opaque", "sin", "cos", "atan")


def _is_news(s: Sequent, node: Plan) -> bool:
    after = node.sequent
    return not node.root.failed and (after.goal != s.goal or set(after.ctx.statements) != set(s.ctx.statements))


def simplify(s: Sequent) -> Plan | None:
    """Normalise again, if facts that came later now settle an atom's form or an option of a disjunction."""
    put, known = Substitution(s.ctx, {}), s.ctx.statements
    present = (a for statement in (s.goal, *known) for fact in facts_in(statement) for a in outer_atoms(fact.poly))
    stale = any(put(a.poly) != (a.args[0] if a.op == "base" else a.poly) for a in filter(_may_change, present))
    if stale or any(isinstance(k, Either) and s.ctx.add([k]).statements != known for k in known):
        node = Plan(s).by("simplify")
        return node if _is_news(s, node) else None
    return None


def _is_linear(p: Poly) -> bool:
    return all(m is UNIT or m.poly.lone for m in p.terms)


def _solved(s: Sequent, fact: Comparison) -> Plan | None:
    """A fact about one unknown, as a bound on it. A rational bound replaces the fact."""
    p = fact.poly
    if len(unknowns(p)) != 1 or (not p.depth and len(p.terms) <= 2 and _is_linear(p)):
        return None
    bound = solve(s, fact, next(iter(unknowns(p))))
    if bound is None or (len(bound.root.trail) == 1 and bound.root.slope.number):
        return None
    if bound.value.number is None:
        return bound.stated(Plan(s))
    proof, rest = Plan(s).have(bound.fact)
    bound.prove(proof)
    return rest.without([fact])


def _nonzero_factor(s: Sequent, fact: Comparison) -> Plan | None:
    """A product that is positive has no factor that vanishes."""
    c, powers = factor(fact.poly)
    for f, e in powers if fact.relation == ">" and len(powers) > 1 else ():
        if e >= 1 and (side := s.ctx.sign(f)) and not s.ctx.evident(Comparison(f, "!=")):
            rest, impossible = Plan(s).split(Comparison(f * side, ">"))
            cofactor = product(raised(h, k - (h == f)) for h, k in powers) * c
            products = Product(ONE, (fact,)), Product(-cofactor, (Comparison(f, "="),))
            impossible.have(ABSURD)[0].by("combine", ONE, products)
            return rest
    return None


def _divided(s: Sequent, fact: Comparison) -> Plan | None:
    """A fact without its factors of known sign, if that is simpler or lets an integer be rounded."""
    ctx, (p, relation) = s.ctx, fact
    c, powers = factor(p)
    signed = [(f, e) for f, e in powers if ctx.evident(Comparison(f, "!=")) and (ctx.sign(f) or e % 2 == 0)]
    side = (1 if c > 0 else -1) * prod(ctx.sign(f) for f, e in signed if e % 2 == 1)
    core = product(raised(f, e) for f, e in powers if (f, e) not in signed) * side
    if core.number is not None:  # nothing is left: the fact may just repeat the signs of its factors
        rest = Plan(s).without([fact]) if len(unknowns(p)) > 1 and len(powers) > 1 else None
        kept = rest and all(rest.sequent.ctx.evident(Comparison(f * (ctx.sign(f) or f), ">")) for f, _ in powers)
        return rest if kept else None
    rounds = relation == ">" and ctx.integral(core.primitive) and not ctx.integral(p)
    smaller = len(unknowns(core)) < len(unknowns(p)) or any(e > 0 and f.variables for f, e in signed)
    if not signed or not (rounds or smaller):
        return None
    proof, rest = Plan(s).have(Comparison(core, relation))
    proof.sum_of([fact], multiplier=product(raised(f, e) for f, e in signed) * (c * side))
    return rest.without([fact])


def sharpen(s: Sequent) -> Plan | None:
    for fact in facts_of(s.ctx):
        if fact.relation in (">", ">="):
            may_factor = together(fact.poly)[0] or not (len(fact.poly.terms) > 12 or _is_linear(fact.poly))
            for way in (_solved, _nonzero_factor, _divided) if may_factor else (_solved,):
                if (node := way(s, fact)) and _is_news(s, node):
                    return node
    return None


def factored(s: Sequent) -> Iterator[Plan]:
    """Where a fact is a product, split on the sign of a factor, so that it can be divided out."""
    for p, relation in facts_of(s.ctx):
        powers = [(f, e) for f, e in factor(p)[1] if f.variables] if relation != "!=" and len(p.terms) < 30 else []
        if len(powers) > 1 or any(e > 1 for _, e in powers):
            f = min((f for f, _ in powers), key=lambda f: len(f.terms))
            test = Comparison(f * (s.ctx.sign(f) or 1), ">")
            if not s.ctx.evident(test):
                yield Plan(s, "take cases on the sign of {}", f).cases(test, 1)


def squared(s: Sequent) -> Iterator[Plan]:
    """Replace a fact a >= sqrt(b) by a^2 >= b, or the reverse: multiply it by its conjugate."""
    for fact in facts_of(s.ctx):
        roots = [a for a, order in radicals(fact.poly).items() if a.op == "base" and order == 2]
        if len(roots) == 1 and fact.relation in (">", ">="):
            rest = free_part(fact.poly, roots[0], False)
            conjugate = (rest * 2 - fact.poly) * (sign(s, rest) or 1)
            if sign(s, conjugate) == 1:
                relation = ">" if fact.relation == ">" and not may_vanish(s, conjugate) else ">="
                proof, node = Plan(s, "square {}", fact).have(Comparison(fact.poly * conjugate, relation))
                proof.sum_of([fact, Comparison(conjugate, relation)])
                yield node.without([fact]).root.priced(1)


def logged(s: Sequent) -> Iterator[Plan]:
    """Take logarithms of a fact that compares two products with exponentials in them."""
    for fact in s.ctx.links:
        exponentials = [a for a in outer_atoms(fact.poly) if a.op == "exp" and a.variables]
        if len(fact.poly.terms) == 2 and exponentials and fact.relation != "=":
            small, big = sorted((m.poly * c for m, c in fact.poly.items()), key=s.ctx.sign)
            if s.ctx.evident(Comparison(-small, ">")) and s.ctx.evident(Comparison(big, ">")):
                a, b = log(s.ctx, big), log(s.ctx, -small)
                proof, node = Plan(s, "take logarithms in {}", fact).have(Comparison(a - b, fact.relation))
                proof.by("increasing", "exp", a, b, ONE)
                yield node.without([fact]).root.priced(0)
