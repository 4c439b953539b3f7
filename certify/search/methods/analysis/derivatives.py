"""Derivatives of terms that hold other binders: higher derivatives, and integrals with a variable end."""

from __future__ import annotations

from collections.abc import Callable

from ....algebra.building import ONE, ZERO
from ....kernel.logic import analysis, rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import defined
from ....kernel.scalar.domains import close_to, conditions
from ....kernel.terms import REAL, Term, bind, body_at, conjunction, conjuncts, make, substitute
from ...logic.context import parts
from ...logic.shapes import is_scalar
from . import nearby
from .binders import between, binders_in, differentiated, is_concrete, outermost
from .scope import Scope, function, last_part, need

ClosedForm = Callable[[Scope, Term], Fact]


def holds_at_and_around(scope: Scope, place: Term, x: Term, formula: Term) -> Fact:
    """That a formula in x holds in a neighbourhood of the place."""
    goal, there = close_to("near", place, x, formula), scope.prove(substitute(formula, {x: place}))

    def within(inner: Scope, r: Term, about: Fact) -> Fact:
        def pointwise(case: Scope) -> Fact:
            return case.scalar(formula, there) if case.easily(make("eq", x, place)) else case.at(last_part(about), x)

        def rest_of(rest: Term) -> Fact:
            guard = body_at(rest.args[1], x).args[0]
            throughout = inner.throughout(x, guard, lambda near: near.cases(make("ne", x, place), pointwise))
            return rules.both(parts(about)[0], throughout)

        return inner.exhibit(goal, [r], rest_of)

    return scope.mentioning(x).obtain(nearby.eventually(scope, x, formula, bind("limit", x, ZERO, place)), within)


def _lasting(scope: Scope, t: Term, x: Term) -> Term:
    """Strict inequalities in x that hold at the place of t, and that the inner binders may need near it."""
    place, body = t.args[1], body_at(t, x)
    wanted = [fact.formula for fact in scope.known if place.op == "var" and place in fact.formula.free]
    wanted = [substitute(formula, {place: x}) for formula in wanted if is_scalar(formula)]
    wanted += [c for u in binders_in(body) if u.op == "derivative" for c in conjuncts(defined(analysis.slope_of(u)))]
    wanted += [
        c for u in binders_in(body) if u.op in ("derivative", "integral") for c in conjuncts(defined(body_at(u, x)))
    ]
    strict = [make({"le": "lt", "ge": "gt"}.get(f.op, f.op), *f.args) for f in wanted if is_scalar(f) and x in f.free]
    found = [f for f in dict.fromkeys(strict) if f.op in ("lt", "gt", "ne") and scope.easily(substitute(f, {x: place}))]
    return conjunction(*found)


def derivative_value(scope: Scope, t: Term, closed_form: ClosedForm) -> Fact:
    """That the derivative t exists, and an equation for its value."""
    x, place = scope.fresh(t.name, REAL, t), t.args[1]
    body, scope = body_at(t, x), scope.mentioning(x)
    inner = [u for u in outermost(body) if x in u.free and is_concrete(u)]
    if not inner:
        return differentiated(scope, t)

    def within(named: Scope, r: Term, *about: Fact) -> Fact:
        guard = between(make("sub", place, r), x, make("add", place, r))
        near = named.assuming(guard)
        near = near.using(*(near.at(last_part(fact), x) for fact in about))

        def everywhere(fact: Fact) -> Fact:
            return named.throughout(x, guard, lambda _: fact)

        def with_conditions(fact: Fact) -> list[Fact]:
            """The fact throughout the neighbourhood, and that the body is defined there."""
            if not (owed := [c for c in conditions(t) if c.op == "exists"]):
                return [everywhere(fact)]
            shown = everywhere(near.using(fact).prove(defined(body)))
            return [everywhere(fact), named.exhibit(owed[0], [r], named.using(shown).assembled)]

        if body.op == "integral" and body.args[2] is x and x not in body.args[0].free | body.args[1].free:
            f = make("fun", body.args[0], data=body.data)
            facts = with_conditions(near.prove(analysis.twin(body)))
            return named.lemma("integral_derivative", f, body.args[1], place, r, at_hand=facts)
        equations = [closed_form(near, u) for u in inner]
        simpler = near.reasoner.normal(body, equations)[0]
        need(simpler is not body)
        slope = differentiated(scope, bind("derivative", x, simpler, place))
        facts = with_conditions(near.follows(make("eq", body, simpler), *equations))
        found = named.lemma(
            "derivative_local", function(x, body), function(x, simpler), place, r, at_hand=[slope, *facts]
        )
        return rules.both(parts(found)[0], named.reasoner.rewritten(last_part(found), [last_part(slope)]))

    lasting = _lasting(scope, t, x)
    if not lasting.free:
        return within(scope, ONE)
    return scope.obtain(holds_at_and_around(scope, place, x, lasting), within)
