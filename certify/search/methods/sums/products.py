"""Finite products: their signs, bounds on them factor by factor, and their logarithms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from ....algebra.building import minus, plus
from ....algebra.solving import root
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.polynomials import ZERO
from ....kernel.terms import INTEGER, Term, body_at
from ..reasoner import GLANCE, Reasoner
from .expansion import Expansion
from .general import through_bound
from .shapes import body_of, difference, find, function, gap
from .steps import Known, concluded, in_use, rewriting, tidying, using
from .summation import moved

MOST_WRITTEN_OUT = 4


def by_factors(reasoner: Reasoner, goal: Term, known: Known, products: Sequence[Term]) -> Fact | None:
    for t in products:
        if equations := _written_out(reasoner, goal, known, t):
            return rewriting(reasoner, goal, known, equations)
    products = [t for t in products if t.plain not in in_use(reasoner)]
    if not products:
        return None

    def lemma(name: str, t: Term, *more: Term) -> Fact | None:
        with reasoner.limited(10 * GLANCE):
            return reasoner.lemma(name, body_of(t), *more, *t.args[1:], known=known)

    with using(reasoner, [t.plain for t in products]):
        for power in find(
            lambda t: t.op == "pow" and len(products) == 1 and t.args[1].free & products[0].args[2].free, goal
        )[:1]:
            bound = lemma("product_below_power", products[0], power.args[0])
            if fact := bound and through_bound(reasoner, goal, known, bound):
                return fact
        for ceiling in _ceilings(reasoner, goal, known, products[0]) if len(products) == 1 else ():
            bound = lemma("product_below_exponential", products[0], ceiling)
            if fact := bound and through_bound(reasoner, goal, known, bound):
                return fact
        positive = {t: lemma("product_exponential", t) for t in products}
        facts = [positive[t] or lemma("product_sign", t) for t in products]
        facts += [lemma("product_below_one", t) for t in products]
        for t, other in permutations(products[:3], 2):
            if difference(t.args[1], other.args[1]) == difference(t.args[2], other.args[2]) == 0:
                facts.append(lemma("product_monotone", t, body_of(other)))
        if fact := concluded(reasoner, goal, [fact for fact in facts if fact], known):
            return fact
        equations = [fact for fact in positive.values() if fact]
        return rewriting(reasoner, goal, known, equations) if equations else None


def _written_out(reasoner: Reasoner, goal: Term, known: Known, t: Term) -> list[Fact]:
    """Equations for a product of a constant, or for the last factor of a short product."""
    extra = difference(t.args[2], t.args[1])
    if extra is None or extra >= MOST_WRITTEN_OUT:
        fact = None if t.args[0].loose else reasoner.lemma("product_constant", *t.args, known=known)
        return [fact] if fact else []
    name, last = ("product_empty", t.args[2]) if extra < 0 else ("product_last", moved(t.args[2], -1))
    fact = reasoner.lemma(name, body_of(t), t.args[1], last, known=known)
    return [*tidying(reasoner, goal), reasoner.tidied(fact)] if fact else []


def _ceilings(reasoner: Reasoner, goal: Term, known: Known, product: Term) -> Iterator[Term]:
    """Functions g for which each factor may be at most exp(g), if the goal is an upper bound on the product."""
    expansion, (low, high) = Expansion(), product.args[1:]
    expansion.learn(fact.formula for fact in known)
    (name,) = expansion.poly(product).variables
    found = root(expansion.ctx, expansion.poly(gap(goal)[0]), name)
    if not found or len(found.value.terms) != 1 or goal.op == "eq" or expansion.sign(found.slope) > 0:
        return
    i = reasoner.fresh(product.name, INTEGER, known, goal)
    rest, each = normal.log(expansion.ctx, found.value), ZERO
    for a, t in expansion.sources(rest).items():
        if t.op == "sum" and difference(t.args[1], low) == difference(t.args[2], high) == 0:
            slope = derivative(rest, a)
            rest, each = rest - slope * a.poly, each + slope * expansion.poly(body_at(t, i))
    yield function(i, expansion.term(each + expansion.quotient(rest, expansion.poly(plus(minus(high, low), 1)))))
    yield function(i, minus(body_at(product, i), 1))
