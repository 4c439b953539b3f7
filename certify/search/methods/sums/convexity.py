"""What convexity, smoothness and a Lipschitz bound say of an unknown function in an integrand."""

from __future__ import annotations

from collections.abc import Iterator

from ....kernel.logic.rules import Fact
from ....kernel.terms import Term
from ...logic.context import parts
from .operators import Operator
from .shapes import arguments, distinct, families, find

MOST_POINTS = 2


def points(f: Term, *terms: Term) -> list[Term]:
    """Where the terms apply the unknown function in f, or take its gradient."""
    values = find(lambda t: t.op == "apply" and t.args[0] in families(f), *terms)
    slopes = find(lambda t: (args := arguments(t, "gradient")) and families(args[0]) == families(f), *terms)
    return distinct(t.args[1] for t in (*slopes, *values))


def subgradient(operator: Operator, goal: Term) -> Fact | None:
    """For Jensen's inequality: that a convex function has a tangent at a point that the operator gives."""
    for fact in operator.known:
        args = arguments(fact.formula, "convex") or arguments(fact.formula, "convex_on_reals")
        for point in points(args[0], goal) if args else ():
            if find(operator.gives, point):
                name = "subgradient" if len(args) == 2 else "real_subgradient"
                return operator.reasoner.lemma(name, *args, point, known=operator.known)
    return None


def pointwise_facts(operator: Operator, goal: Term, integrands: list[Term]) -> Iterator[Fact]:
    """Each property of a function, between a point that varies and one that is simpler."""
    x, reasoner = operator.variable, operator.reasoner
    for fact in operator.known:
        for name, lemma in (("smooth", "near_tangent"), ("lipschitz", "values_close"), ("convex", "convex_step")):
            args = arguments(fact.formula, name)
            moving = [y for y in points(args[0], *integrands) if x in y.free] if args else []
            for y in moving[:MOST_POINTS]:
                others = [v for v in points(args[0], goal, *integrands) if v.plain is not y.plain]
                others = [v for v in others if x not in v.free or v.depth <= y.depth]
                for v in others[:MOST_POINTS]:
                    if instance := reasoner.lemma(lemma, *args, v, y, known=operator.inside):
                        yield from parts(instance)
