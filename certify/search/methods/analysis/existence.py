"""The conditions under which a binder is defined: that its value exists, and that its body is defined near a place."""

from __future__ import annotations

from ....algebra.building import ZERO, over, plus, term
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.operators import BINDERS
from ....kernel.scalar.domains import close_to
from ....kernel.terms import INFINITY, MINUS_INFINITY, REAL, Term, bind, body_at, conjuncts, make, substitute, subterms
from ...logic.context import parts
from . import extrema, growth, integrals, series
from .binders import EXTREMA, LIMITS, differentiated, is_concrete, valued
from .scope import Scope, attempt, last_part, need


def exists(scope: Scope, goal: Term) -> Fact:
    t = valued(goal)
    if t.op == "derivative":
        return parts(differentiated(scope, t))[0]
    if t.op in EXTREMA:
        return extrema.extremum_exists(scope, t)
    need(is_concrete(t))
    if t.op in LIMITS:
        return parts(growth.limit_of(scope, t))[0]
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


def _holds_at_and_around(scope: Scope, goal: Term, place: Term, x: Term, formula: Term) -> Fact:
    there = scope.prove(substitute(formula, {x: place}))

    def within(inner: Scope, r: Term, about: Fact) -> Fact:
        def pointwise(case: Scope) -> Fact:
            return case.scalar(formula, there) if case.easily(make("eq", x, place)) else case.at(last_part(about), x)

        def rest_of(rest: Term) -> Fact:
            guard = body_at(rest.args[1], x).args[0]
            return rules.both(
                parts(about)[0], inner.throughout(x, guard, lambda s: s.cases(make("ne", x, place), pointwise))
            )

        return inner.exhibit(goal, [r], rest_of)

    return scope.mentioning(x).obtain(growth.eventually(scope, x, formula, bind("limit", x, ZERO, place)), within)


def holds_nearby(scope: Scope, goal: Term, t: Term, x: Term, formula: Term) -> Fact:
    if t.op == "derivative":
        return _holds_at_and_around(scope, goal, t.args[1], x, formula)
    if not formula.quantified and (fact := attempt(growth.eventually, scope, x, formula, t)):
        return fact
    place, side = t.args[1], -1 if t.op == "limit_below" else 1
    if t.op == "limit":
        threshold = over(1, 1000)
    else:
        threshold = term(-1000 * side) if place in (INFINITY, MINUS_INFINITY) else plus(place, over(side, 1000))
    return scope.exhibit(goal, [threshold], scope.prove)
