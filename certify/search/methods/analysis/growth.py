"""Estimates `|S - A| <= B` for the sums, products and integrals S in a formula whose variable tends to a place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ....algebra.building import ONE, ZERO, minus, plus, term
from ....algebra.polys import at
from ....kernel.logic import analysis, rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal, polynomials
from ....kernel.scalar.asymptotics import Expansion
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.polynomials import Poly, raised
from ....kernel.terms import INFINITY, MINUS_INFINITY, Term, bind, body_at, make, substitute, subterms
from ...logic.context import parts
from . import nearby
from .ansatz import antidifference
from .binders import Opened, between, differentiated, is_analytic, is_concrete
from .nearby import FAR, Curious, Place, examine
from .scope import Scope, attempt, function, last_part, need

Step = Callable[[Scope, Sequence[Fact]], Fact]
START = 20  # from here on, every scale that is used is defined
TERMS = 3  # of an asymptotic sum or integral


def moving(x: Term, formula: Term) -> list[Term]:
    """The outermost sums and binders that depend on x."""
    found = [t for t in subterms(formula) if (t.op == "sum" or is_analytic(t)) and x in t.free and not t.loose]
    inner = {part for t in found for part in subterms(*t.args)}
    return [t for t in found if t not in inner]


def _antiderivatives(near: Curious, scale: Poly) -> Iterator[Poly]:
    """What the integral of a scale may grow like."""
    y = near.y.poly
    logarithm = near.logarithm(y)
    yield from (scale * y, scale * y * logarithm, scale * y * logarithm * near.logarithm(logarithm), scale)
    if found := near.dominant(Expansion(derivative(near.logarithm(scale), near.y))):
        yield scale * raised(found[1], -1)


def _accumulated(scope: Scope, t: Term, x: Term, body: Term) -> tuple[Term, Term]:
    """A and B such that the body less the increase of A is, for large x, within the increase of B."""

    def question(near: Curious, _: Place) -> tuple[Term, Term] | None:
        ctx, y = near.ctx, near.y

        def increase(p: Poly) -> Expansion:
            return near.of(derivative(p, y) if t.op == "integral" else p - at(ctx, p, y, y.poly - 1))

        def written(p: Poly) -> Term:
            return substitute(scope.term(p), {near.large: x})

        slow = -raised(near.logarithm(near.logarithm(y.poly)), -1)  # its increase outweighs all that can be summed
        yardstick = need(near.dominant(increase(slow)))[1]
        main, rest = polynomials.ZERO, near.expansion(substitute(body, {x: near.x}))
        for count in range(TERMS + 1):
            if all(near.below(scale, yardstick) for scale in near.scales(rest)):
                return written(main), written(slow)
            c, scale, _rest = need(near.dominant(rest))
            guesses = ((g, near.dominant(increase(g))) for g in _antiderivatives(near, scale))
            g, rate = need(next(((g, found[0]) for g, found in guesses if found and found[1] == scale), None))
            piece = g * normal.power(ctx, rate, -1)
            if count == TERMS:
                return written(main), written(piece * (normal.absolute(ctx, c) + 1))
            main, grown = main + piece * c, increase(piece * c)
            rest = rest.plus(Expansion(-grown.known, grown.errors))
        return None

    return examine(scope, FAR.limit(x, body), [FAR], question)[0][0]


def _beyond(scope: Scope, eventual: Fact, step: Callable[[Scope, Term, Fact], Fact]) -> Fact:
    """The step, with a threshold for an eventual fact that is at least START."""
    return scope.obtain(eventual, lambda inner, r, about: step(inner, make("max", r, term(START)), about))


def _asymptotic(scope: Scope, t: Term, step: Callable[[Scope, Fact], Fact]) -> Fact:
    """The step, with an estimate of t for each large upper limit. The body and the lower limit are fixed."""
    k = scope.fresh(t.name, t.data[1], t)
    body, low, before = body_at(t, k), t.args[1], make("sub", k, ONE)
    main, error = _accumulated(scope, t, k, make("log", body) if t.op == "product" else body)

    def increase(p: Term) -> Term:
        return (
            analysis.slope_of(bind("derivative", k, p, k))
            if t.op == "integral"
            else make("sub", p, substitute(p, {k: before}))
        )

    if t.op == "product":
        claim = make("and", make("gt", body, ZERO), make("le", make("log", body), increase(plus(main, error))))
        functions = [body, plus(main, error)]
    else:
        claim = make("le", make("abs", make("sub", body, increase(main))), increase(error))
        functions = [body, main, error, *([increase(main), increase(error)] if t.op == "integral" else [])]

    def with_threshold(inner: Scope, r: Term, about: Fact) -> Fact:
        r = make("max", r, low) if t.op == "integral" else r

        def pointwise(here: Scope) -> Fact:
            if t.op != "integral":
                return here.at(about, k)
            slopes = [differentiated(here, bind("derivative", k, p, k)) for p in (main, error)]
            exists = here.prove(make("integral_exists", t.args[0], low, k, data=t.data))
            return rules.both(rules.both(exists, here.at(about, k)), rules.both(*slopes))

        fact = inner.throughout(k, make("lt", r, k), pointwise)
        growth = inner.lemma(f"{t.op}_growth", *(function(k, f) for f in functions), low, r, at_hand=[fact])
        return inner.obtain(growth, lambda named, _, estimate: step(named, last_part(estimate)))

    return _beyond(scope, nearby.eventually(scope, k, claim), with_threshold)


def _close(x: Term, place: Place, known: Sequence[Term]) -> Term:
    """A condition on x that holds near the place, with the bounds on x that the claim has."""
    if place.at in (INFINITY, MINUS_INFINITY):
        guard = make("lt", term(START), x) if place.side < 0 else make("lt", x, term(-START))
    else:
        edge = plus(place.at, make("div", term(place.side), term(START)))
        guard = between(edge, x, place.at) if place.side < 0 else between(place.at, x, edge)
    for formula in known:
        guard = make("and", guard, formula)
    return guard


def _exact(scope: Scope, t: Term) -> Fact:
    """`|t - v| <= 0` for a closed form v."""
    from .relations import closed_form  # which in turn takes limits

    if t.op != "sum":
        equation = closed_form(scope, t)
        return scope.follows(make("le", make("abs", make("sub", *equation.formula.args)), ZERO), equation)
    here = Opened(scope, t)
    tail = here.scope.term(need(antidifference(here.scope.ctx, here.f, here.v))[0])
    value = minus(substitute(tail, {here.x: t.args[1]}), substitute(tail, {here.x: plus(t.args[2], 1)}))
    return scope.follows(make("le", make("abs", make("sub", t, value)), ZERO), scope.prove(make("eq", t, value)))


def with_estimates(
    scope: Scope, x: Term, place: Place, terms: Sequence[Term], step: Step, bounds: Sequence[Term] = ()
) -> Fact:
    """What the step proves from an estimate of each of the terms. `bounds` on x hold near the place."""

    def go_on(inner: Scope, waiting: Sequence[Term], estimates: Sequence[Fact]) -> Fact:
        if not waiting:
            return step(inner, estimates)
        t, later = waiting[0], waiting[1:]
        need(is_concrete(t))
        ends = [make("le", *t.args[1:])] if t.op in ("sum", "integral") and t.args[1].free - {x} else []
        if exact := attempt(inner.throughout, x, _close(x, place, [*bounds, *ends]), lambda s: _exact(s, t)):
            return go_on(inner, later, [*estimates, exact])
        need(t.op in ("sum", "product", "integral") and x not in t.args[0].free | t.args[1].free)

        def at_its_limit(named: Scope, general: Fact) -> Fact:
            fact = rules.specialize(general, [t.args[2]], named.evidence(t.args[2]))
            return go_on(named, later, [*estimates, rules.generalize(x, fact)])

        return _asymptotic(inner, t, at_its_limit)

    return go_on(scope, terms, [])


def eventually(scope: Scope, x: Term, formula: Term, t: Term | None = None) -> Fact:
    """As `nearby.eventually`, for a formula that may hold sums and integrals."""
    place = nearby.places_of(t)[0] if t else FAR

    def step(inner: Scope, estimates: Sequence[Fact]) -> Fact:
        return nearby.eventually(inner, x, formula, t, estimates)

    return with_estimates(scope, x, place, moving(x, formula), step)


def limit_of(scope: Scope, t: Term) -> Fact:
    """That the limit t exists, and an equation for its value."""
    x = scope.fresh(t.name, t.data[1], t)
    body = body_at(t, x)

    def step(inner: Scope, estimates: Sequence[Fact]) -> Fact:
        return nearby.tends(inner, t, None, estimates)

    if body.op in ("sum", "product") and body.args[2] is x and x not in body.args[0].free | body.args[1].free:
        k = scope.fresh(body.name, body.data[1], t)
        whole = make("series_exists" if body.op == "sum" else "infinite_product_exists", *body.args[:2], data=body.data)
        if fact := attempt(scope.prove, whole):
            return scope.lemma(f"partial_{body.op}s", function(k, body_at(body, k)), body.args[1], at_hand=parts(fact))
    return with_estimates(scope, x, nearby.places_of(t)[0], moving(x, body), step)
