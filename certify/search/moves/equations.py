"""Equations, as goals and as facts."""

from __future__ import annotations

from collections.abc import Iterator

from ...algebra.polys import atoms, facts_of, is_unknown, unknowns, unknowns_of
from ...algebra.solving import root
from ...kernel.scalar.context import EMPTY, Comparison, Context
from ...kernel.scalar.factoring import is_zero
from ...kernel.scalar.polynomials import Atom
from ...kernel.scalar.sequents import Sequent, meeting, needs
from ..isolating import Solved, solve
from ..plans import Plan, sign
from .factors import LARGE, bulk


def identity(s: Sequent) -> Plan | None:
    if s.goal.relation == ">=" and bulk(s.goal.poly) > LARGE and sign(s, s.goal.poly) != 0:
        return None  # it would take long to multiply out
    if s.goal.relation in ("=", ">=") and is_zero(s.goal.poly):
        return Plan(s, "the two sides are identical").sum_of()
    return None


def replace(node: Plan, equation: Solved) -> Plan:
    """Put the solved value for its unknown everywhere, and keep what its being defined says of the others."""
    s = node.sequent
    poorer = EMPTY.add(known for known in s.ctx.statements if equation.v not in unknowns_of(known))
    domain = tuple(
        t.goal for t in meeting(poorer, needs(equation.value), {}) if t.ctx is poorer and not poorer.evident(t.goal)
    )
    node = node.by("have", domain) if domain else node
    rest = node.by("substitute", equation.v, equation.value)
    equation.prove(node.child(equation.fact))
    spent = [f for f in facts_of(rest.sequent.ctx) if f.relation in ("=", ">=") and is_zero(f.poly)]
    return rest.without(spent) if spent else rest


def _awkwardness(ctx: Context, fact: Comparison, v: Atom) -> tuple[bool, int, bool, int]:
    """Whether solving the fact for v forgets that v is an integer, then how unpleasant the solution is."""
    found = root(ctx, fact.poly, v)
    if found is None:
        return True, 9, True, 0
    owed = meeting(EMPTY, needs(found.value), {})
    conditions = sum(not EMPTY.add(f for f in facts_of(ctx) if f.relation != "=").evident(t.goal) for t in owed)
    plain = len(found.trail) == 1 and found.slope.number is not None
    return ctx.integral(v.poly) and not ctx.integral(found.value), conditions, not plain, len(found.value.terms)


def substitute(s: Sequent) -> Plan | None:
    """Remove an unknown that an equation, or two opposite inequalities, determine."""
    ctx = s.ctx
    ranks: dict[tuple[Comparison, Atom], tuple[bool, int, bool, int]] = {}
    for fact in reversed(facts_of(ctx)):
        if fact.relation == "=" or (fact.relation == ">=" and len(fact.poly.terms) < 9 and ctx.sign(-fact.poly) > 0):
            choices = [v for v in atoms(fact.poly) if is_unknown(v)]
            found = {(fact, v): _awkwardness(ctx, fact, v) for v in choices}
            ranks |= {key: rank for key, rank in found.items() if not rank[0] or len(choices) == 1}
            if any(not any(rank[:3]) for rank in found.values()):
                break
    for fact, v in sorted(ranks, key=ranks.__getitem__):
        if (solution := root(ctx, fact.poly, v)) and v not in atoms(solution.value):
            plain = len(solution.trail) == 1 and ctx.evident(Comparison(solution.slope, "!="))
            equation = Comparison(fact.poly, "=")
            if solved := Solved(v, solution.value, False, equation, solution) if plain else solve(s, equation, v):
                if (
                    ranks[fact, v][0] and (node := solved.stated(Plan(s))).sequent.ctx.absurd
                ):  # no integer has that value
                    return node
                return replace(Plan(s, "put {} = {}", v.poly, solved.value), solved)
    return None


def two_sides(s: Sequent) -> Plan | None:
    """An equation is two inequalities, and `!=` is one of two."""
    g, relation = s.goal
    if relation == "=":
        return Plan(s, "show both inequalities").by("have", (Comparison(g, ">="), Comparison(-g, ">=")))
    if relation != "!=":
        return None
    side = sign(s, g)
    if side:
        return Plan(s).have(Comparison(g * side, ">"))[1]
    return Plan(s, "suppose that {}", s.goal.negated).by("contradiction")


def by_sign(s: Sequent) -> Iterator[Plan]:
    """An equation such as x^2 = y can be solved once the sign of x is known."""
    for fact in [f for f in facts_of(s.ctx) if f.relation == "="]:
        for v in sorted(unknowns(fact.poly), key=lambda v: v in unknowns(s.goal.poly)):
            test = Comparison(v.poly, ">=")
            if not s.ctx.sign(v.poly) and root(s.ctx.add([test]), fact.poly, v) and not root(s.ctx, fact.poly, v):
                yield Plan(s, "take cases on the sign of {}", v.poly).split(test)[0].root.priced(0)
                return
