"""Integrals, series, products, extrema, derivatives, limits and orders."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....kernel.errors import Rejected
from ....kernel.logic.rules import Fact
from ....kernel.terms import RELATIONS, SCALARS, Term
from ..reasoner import Reasoner
from . import existence, orders, relations
from .binders import OF_TWIN, binders_in
from .refuting import refute
from .scope import Scope, attempt, first, need, opposite

__all__ = ["prove", "refute"]

MOST_SPLITS = 2  # cases within cases


def _directly(scope: Scope, goal: Term) -> Fact:
    if goal.op in OF_TWIN:
        return existence.exists(scope, goal)
    if goal.op == "exists":
        if found := existence.nearness(scope, goal):
            return existence.holds_nearby(scope, goal, *found)
        return orders.prove_order(scope, goal)
    if goal.op == "not" and goal.args[0].op in RELATIONS:
        return scope.follows(goal, scope.prove(opposite(goal.args[0])))
    if goal.op == "or":
        return scope.follows(goal, first(scope.prove, goal.args))
    need(goal.op in RELATIONS and goal.args[0].sort in SCALARS and goal.args[1].sort in SCALARS)
    return relations.relation(scope, goal) if binders_in(goal) else relations.from_facts(scope, goal)


def _by_cases(scope: Scope, goal: Term, splits: int) -> Fact:
    """The goal, if need be in each of two cases of a condition on which a method was stuck."""
    scope = Scope(scope.reasoner, scope.known, scope.sources, [])
    try:
        return _directly(scope, goal)
    except relations.Hopeless:
        raise
    except Rejected:
        named = goal.free.union(*(fact.formula.free for fact in scope.known))
        doubts = [doubt for doubt in scope.doubts if doubt.free <= named and not binders_in(doubt)]
        return first(
            lambda doubt: scope.cases(doubt, lambda case: _by_cases(case, goal, splits - 1)), doubts[: 2 * splits]
        )


def prove(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    is_ours = goal.op in OF_TWIN or (goal.op == "exists" and goal.data[1] in SCALARS) or binders_in(goal)
    if not is_ours and (reasoner.depth > 1 or not any(binders_in(fact.formula) for fact in known)):
        return None
    with np.errstate(all="ignore"):
        return attempt(_by_cases, Scope(reasoner, known, (goal,), []), goal, MOST_SPLITS)
