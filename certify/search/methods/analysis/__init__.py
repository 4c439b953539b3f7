"""Integrals, series, products, extrema, derivatives, limits and orders."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....kernel.errors import Rejected
from ....kernel.logic.rules import Fact
from ....kernel.scalar.domains import conditions
from ....kernel.terms import RELATIONS, SCALARS, Term
from ..reasoner import Reasoner
from . import existence, finite, orders, relations, thresholds
from .binders import OF_TWIN, binders_in, is_analytic, is_concrete, mentions_analysis, valued
from .estimates import fails_clearly
from .refuting import refute
from .scope import Scope, Stuck, attempt, first, need, opposite

__all__ = ["prove", "refute"]

MOST_SPLITS = 2  # cases within cases


def _directly(scope: Scope, goal: Term) -> Fact:
    if goal.op in OF_TWIN:
        return existence.exists(scope, goal)
    if goal.op == "exists":
        if found := existence.nearness(scope, goal):
            return existence.holds_nearby(scope, goal, *found)
        order = orders.Order.of(scope, goal)
        return (thresholds.prove_near if len(order.constants) == 2 else orders.prove_throughout)(scope, goal, order)
    if goal.op == "not" and goal.args[0].op in RELATIONS:
        return scope.follows(goal, scope.prove(opposite(goal.args[0])))
    if goal.op == "or":
        return scope.follows(goal, first(scope.prove, goal.args))
    need(goal.op in RELATIONS and goal.args[0].sort in SCALARS and goal.args[1].sort in SCALARS)
    if finite.special_sums(goal) and not binders_in(goal):
        return finite.by_special_sums(scope, goal)
    return relations.exactly(scope, goal) if binders_in(goal) else relations.from_facts(scope, goal)


def _by_estimates(scope: Scope, goal: Term) -> Fact:
    """Existence comes first: cases that it needs are cases that the bounds will need too."""
    is_final = scope.reasoner.depth == 1 and all(is_concrete(fact.formula) for fact in scope.known)
    if is_final and is_concrete(goal) and attempt(fails_clearly, scope, goal):
        raise relations.Hopeless("the goal seems false")
    for condition in (c for c in conditions(goal) if c.op in OF_TWIN and is_concrete(c)):
        fact = scope.reasoner.recall(condition, scope.known) or existence.exists(scope, condition)
        options = fact.premises[0].formula.args if fact.rule == "cases" else ()
        if options and not any(scope.easily(option) for option in options):
            scope.doubt(options[0])
            raise Stuck("the bounds depend on a case")
        scope = scope.using(fact)
    return relations.by_estimates(scope, goal)


def _by_cases(scope: Scope, goal: Term, splits: int) -> Fact:
    """The goal, if need be in each of two cases of a condition on which a method was stuck."""
    scope = Scope(scope.reasoner, scope.known, scope.sources, [])
    named = goal.free.union(*(fact.formula.free for fact in scope.known))
    tried: list[Term] = []
    for way in [_directly, _by_estimates] if goal.op in RELATIONS and binders_in(goal) else [_directly]:
        try:
            return way(scope, goal)
        except relations.Hopeless:
            raise
        except Rejected:
            doubts = [d for d in scope.doubts if d.free <= named and not binders_in(d) and d not in tried]
        for doubt in doubts[:splits]:
            tried.append(doubt)
            with scope.reasoner.limited(scope.reasoner.leaves.meter.seconds_left * 0.7):
                if fact := attempt(scope.cases, doubt, lambda case: _by_cases(case, goal, splits - 1)):
                    return fact
    raise Stuck("no method applies")


def prove(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    is_ours = (
        (goal.op in OF_TWIN and is_analytic(valued(goal)))
        or (goal.op == "exists" and goal.data[1] in SCALARS)
        or binders_in(goal)
    )
    if not (is_ours or finite.special_sums(goal)) and (
        reasoner.depth > 1 or not any(mentions_analysis(fact.formula) for fact in known)
    ):
        return None
    with np.errstate(all="ignore"):
        return attempt(_by_cases, Scope(reasoner, known, (goal,), []), goal, MOST_SPLITS)
