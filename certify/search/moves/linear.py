"""Linear arithmetic with each monomial as an unknown, by Fourier-Motzkin elimination."""

from __future__ import annotations

from itertools import count, islice, product
from math import gcd
from typing import NamedTuple

from ...algebra.polys import bounds_of
from ...kernel.scalar.context import Comparison, Context
from ...kernel.scalar.polynomials import ONE, UNIT, Monomial, constant, from_powers, ratio
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan

MAX_ROWS = 250


class Row(NamedTuple):
    terms: dict[Monomial, int]
    weights: dict[int, int]  # the row is this combination of the facts
    relation: str


def _cancel(a: Row, b: Row, m: Monomial) -> Row:
    """The combination without m in which a has a positive weight."""
    common = gcd(a.terms[m], b.terms[m])
    x, y = abs(b.terms[m]) // common, -a.terms[m] // common * (1 if b.terms[m] > 0 else -1)
    terms = {n: c for n in a.terms | b.terms if (c := a.terms.get(n, 0) * x + b.terms.get(n, 0) * y)}
    weights = {i: a.weights.get(i, 0) * x + b.weights.get(i, 0) * y for i in a.weights | b.weights}
    return Row(terms, weights, ">" if ">" in (a.relation, b.relation) else a.relation)


def _is_false(row: Row) -> bool:
    c = row.terms.get(UNIT, 0)
    return row.terms.keys() <= {UNIT} and (c < 0 or row.relation == (">" if c == 0 else "="))


def _refute(facts: list[Comparison]) -> Row | None:
    """A combination of the facts that is a false statement about a number."""
    rows: dict[int, Row] = {}
    holding: dict[Monomial, dict[int, int]] = {}  # for each monomial, its sign in each row, or 0 in an equation
    new, numbers = [Row(f.poly.terms, {i: 1}, f.relation) for i, f in enumerate(facts)], count()

    def growth(m: Monomial) -> int:
        signs = list(holding[m].values())
        return -len(signs) if 0 in signs else signs.count(1) * signs.count(-1) - len(signs)

    for eliminated in count(1):
        for row in new:
            if _is_false(row):
                return row
            rows[k := next(numbers)] = row
            for m, c in row.terms.items():
                holding.setdefault(m, {})[k] = 0 if row.relation == "=" else 1 if c > 0 else -1
        holding.pop(UNIT, None)
        if not holding or len(rows) > MAX_ROWS + len(facts):
            break
        m = min(holding, key=growth)
        sides: dict[int, list[Row]] = {0: [], 1: [], -1: []}
        for k, side in holding.pop(m).items():
            sides[side].append(row := rows.pop(k))
            for n in row.terms.keys() & holding.keys():
                del holding[n][k]
        if sides[0]:
            new = [_cancel(row, sides[0][0], m) for row in (*sides[0][1:], *sides[1], *sides[-1])]
        else:  # by Chernikov's rule, a row that needs too many facts is redundant
            pairs = islice(product(sides[1], sides[-1]), MAX_ROWS)
            new = [row for a, b in pairs if len((row := _cancel(a, b, m)).weights) <= eliminated + 1]
    return None


def _rows(ctx: Context) -> list[Comparison]:
    """The facts that tie monomials together, and the bounds on those monomials."""
    monomials = dict.fromkeys(m for fact in ctx.links for m in fact.poly.terms if m is not UNIT)
    return [*ctx.links, *(bound for m in monomials for bound in bounds_of(ctx, m.poly))]


def _close(node: Plan) -> bool:
    negation = node.sequent.ctx.add([node.sequent.goal.negated])
    if negation.absurd:
        return bool(node.by("contradiction"))
    facts = _rows(negation)
    row = _refute(facts)
    if row is None:
        return False
    c = row.terms.get(UNIT, 0)
    products = [Product(ONE, (Comparison(constant(abs(c)), ">"),))] if c else []
    for i, w in row.weights.items():
        if w and facts[i].relation == "=":
            products.append(Product(constant(-w if c > 0 else w), (facts[i],)))
        elif w:
            products.append(Product(ONE, (Comparison(constant(w), ">"), facts[i])))
    node.by("contradiction").by("combine", ONE, tuple(products))
    return True


def is_absurd(ctx: Context) -> bool:
    return ctx.absurd or _refute(_rows(ctx)) is not None


def combination(s: Sequent) -> Plan | None:
    g, relation = s.goal
    linked = {m for fact in s.ctx.links for m in fact.poly.terms}
    if relation == "!=" or (
        g.variables and linked.isdisjoint(m for m in g.terms if m is not UNIT) and not s.ctx.integral(g)
    ):
        return None
    plan = Plan(s, "add up the hypotheses")
    if relation == "=":
        plan.by("have", (Comparison(g, ">="), Comparison(-g, ">=")))
    return plan if all(_close(leaf) for leaf in list(plan.leaves())) and not list(plan.leaves()) else None


def multiple(s: Sequent) -> Plan | None:
    """The goal is one fact times a monomial."""
    g, relation = s.goal
    for fact in s.ctx.links if len(g.terms) > 1 else ():
        if len(fact.poly.terms) == len(g.terms) and (fact.relation == relation or relation == ">="):
            m, c = next(fact.poly.items())
            for n, d in list(g.items())[:8]:
                q = from_powers([*n.powers, *((a, -e) for a, e in m.powers)]) * ratio(d, c)
                if len(q.terms) == 1 and q * fact.poly == g:
                    scale = Comparison(q, ">" if relation == ">" else ">=")
                    term = Product(q, (fact,)) if fact.relation == "=" else Product(ONE, (scale, fact))
                    plan = Plan(s, "scale {}", fact).by("combine", ONE, (term,)).root
                    if not plan.failed and not list(plan.leaves()):
                        return plan
    return None
