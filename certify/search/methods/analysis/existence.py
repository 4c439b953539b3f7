"""The conditions under which a binder is defined: that its value exists, and that its body is defined near a place."""

from __future__ import annotations

from ....algebra.building import ZERO, over, plus, term
from ....kernel.logic.rules import Fact
from ....kernel.operators import BINDERS
from ....kernel.scalar.domains import close_to
from ....kernel.terms import (
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    REAL,
    Term,
    bind,
    body_at,
    conjuncts,
    make,
    subterms,
)
from ...logic.context import parts
from . import attaining, extrema, growth, integrals, series
from .binders import EXTREMA, LIMITS, is_concrete, valued
from .derivatives import derivative_value, holds_at_and_around
from .nearby import FAR
from .relations import closed_form, with_inner_values
from .scope import Scope, attempt, last_part, need


def _bounded_sequence(scope: Scope, t: Term) -> Fact:
    """That the supremum or infimum of a sequence exists, because it is eventually within a bound."""
    need(t.op in ("sup", "inf") and t.data[1] == INTEGER and is_concrete(t))
    here = extrema.Extremum(scope, t)
    n, low = here.x, here.ends()[0].place.at
    need(low.sort == INTEGER)
    limit = attempt(growth.limit_of, scope, FAR.limit(n, here.body))
    bound = plus(last_part(limit).formula.args[1] if limit else term(1000 * here.words.side), here.words.side)
    w = need(next(filter(here.may_admit, [low, plus(low, 1)]), None))

    def beyond(inner: Scope, r: Term, about: Fact) -> Fact:
        return inner.lemma(f"{t.op}_eventually", *here.functions, low, r, w, bound, at_hand=[about])

    return scope.obtain(growth.eventually(scope, n, make(here.words.within, here.body, bound)), beyond)


def exists(scope: Scope, goal: Term) -> Fact:
    t = valued(goal)
    if t.op == "derivative":
        return parts(derivative_value(scope, t, closed_form))[0]
    if t.op in EXTREMA:
        return attempt(_bounded_sequence, scope, t) or attaining.extremum_exists(scope, t)
    need(is_concrete(t))
    if t.op in LIMITS:
        return parts(growth.limit_of(scope, t))[0]
    if equation := attempt(with_inner_values, scope, t):
        return scope.using(equation).prove(goal)
    return integrals.integral_exists(scope, t) if t.op == "integral" else series.series_exists(scope, t)


def nearness(scope: Scope, goal: Term) -> tuple[Term, Term, Term] | None:
    """A limit or derivative t, a variable x and a formula, if the goal is that the formula holds close to t's place."""
    r = scope.fresh("r", goal.data[1], goal)
    general = conjuncts(body_at(goal, r))[-1]
    if general.op != "forall" or general.args[0].op != "implies":
        return None
    x = scope.fresh(general.name, general.data[1], goal, r)
    guard, formula = body_at(general, x).args
    places = [t for t in subterms(guard) if t.sort.name in ("real", "integer") and t.free.isdisjoint({x, r})]
    choices = [("limit_below", INFINITY)]
    if x.sort == REAL:
        choices += [
            ("limit_above", MINUS_INFINITY),
            *((op, at) for at in reversed(places) for op in (*LIMITS, "derivative")),
        ]
    for op, place in choices:
        if close_to(BINDERS[op].region, place, x, formula).plain is goal.plain:
            return bind(op, x, ZERO, place), x, formula
    return None


def holds_nearby(scope: Scope, goal: Term, t: Term, x: Term, formula: Term) -> Fact:
    if t.op == "derivative":
        return attempt(holds_at_and_around, scope, t.args[1], x, formula) or scope.exhibit(
            goal, [over(1, 1000)], scope.prove
        )
    if not formula.quantified and (fact := attempt(growth.eventually, scope, x, formula, t)):
        return fact
    place, side = t.args[1], -1 if t.op == "limit_below" else 1
    if t.op == "limit":
        threshold = over(1, 1000)
    else:
        threshold = term(-1000 * side) if place in (INFINITY, MINUS_INFINITY) else plus(place, over(side, 1000))
    return scope.exhibit(goal, [threshold], scope.prove)
