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


def _is_tail(t: Term) -> bool:
    return t.op == "series" or t.args[2] is INFINITY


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
            if t.op == "integral":
                return near.of(derivative(p, y))
            return near.of(at(ctx, p, y, y.poly + 1) - p if t.op == "series" else p - at(ctx, p, y, y.poly - 1))

        def written(p: Poly) -> Term:
            return substitute(scope.term(p), {near.large: x})

        slow = -raised(near.logarithm(near.logarithm(y.poly)), -1)  # its increase outweighs all that can be summed
        yardstick = need(near.dominant(increase(slow)))[1]
        main, rest = polynomials.ZERO, near.expansion(substitute(body, {x: near.x}))
        for count in range(TERMS + 1):
            if not near.scales(rest) or (not _is_tail(t) and all(near.below(s, yardstick) for s in near.scales(rest))):
                return written(main), ZERO if _is_tail(t) else written(slow)
            c, scale, _rest = need(near.dominant(rest))
            guesses = ((g, near.dominant(increase(g))) for g in _antiderivatives(near, scale))
            g, rate = need(next(((g, found[0]) for g, found in guesses if found and found[1] == scale), None))
            piece = g * normal.power(ctx, rate, -1)
            if count == TERMS - _is_tail(t):
                return written(main), written(piece * (normal.absolute(ctx, c) + 1))
            main, grown = main + piece * c, increase(piece * c)
            rest = rest.plus(Expansion(-grown.known, grown.errors))
        return None

    return examine(scope, FAR.limit(x, body), [FAR], question)[0][0]


def _asymptotic(scope: Scope, t: Term, step: Callable[[Scope, Fact], Fact]) -> Fact:
    """The step, with an estimate of t for each large value of its moving end: the lower one for a tail."""
    k = scope.fresh(t.name, t.data[1], t)
    body, low = body_at(t, k), t.args[1]
    main, error = _accumulated(scope, t, k, make("log", body) if t.op == "product" else body)

    def increase(p: Term) -> Term:
        if t.op == "integral":
            return analysis.slope_of(bind("derivative", k, p, k))
        if t.op == "series":
            return make("sub", substitute(p, {k: make("add", k, ONE)}), p)
        return make("sub", p, substitute(p, {k: make("sub", k, ONE)}))

    if t.op == "product":
        claim = make("and", make("gt", body, ZERO), make("le", make("log", body), increase(plus(main, error))))
        bodies = [body, plus(main, error)]
    else:
        claim = make("le", make("abs", make("sub", body, increase(main))), increase(error))
        bodies = [body, main, error, *([increase(main), increase(error)] if t.op == "integral" else [])]
    functions = [function(k, f) for f in bodies]

    def pointwise(here: Scope, about: Fact) -> Fact:
        if t.op != "integral":
            return here.at(about, k)
        slopes = [differentiated(here, bind("derivative", k, p, k)) for p in (main, error)]
        ends = (k, INFINITY) if _is_tail(t) else (low, k)
        exists = here.prove(make("integral_exists", t.args[0], *ends, data=t.data))
        return rules.both(rules.both(exists, here.at(about, k)), rules.both(*slopes))

    def beyond(inner: Scope, r: Term, about: Fact) -> Fact:
        r = make("max", r, term(START))
        r = make("max", r, low) if t.op == "integral" and not _is_tail(t) else r
        fact = inner.throughout(k, make("lt", r, k), lambda here: pointwise(here, about))
        if _is_tail(t):
            limits = [nearby.tends(inner, FAR.limit(k, p), ZERO) for p in (main, error)]
            return step(inner, inner.lemma(f"{t.op}_tail", *functions, r, at_hand=[fact, *limits]))
        growth = inner.lemma(f"{t.op}_growth", *functions, low, r, at_hand=[fact])
        return inner.obtain(growth, lambda named, _, estimate: step(named, last_part(estimate)))

    return scope.obtain(nearby.eventually(scope, k, claim), beyond)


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


def _equal(scope: Scope, equation: Fact) -> Fact:
    return scope.follows(make("le", make("abs", make("sub", *equation.formula.args)), ZERO), equation)


def exact(scope: Scope, t: Term) -> Fact:
    """An equation between a sum or another binder and a closed form."""
    from .relations import closed_form  # which in turn takes limits

    if t.op != "sum":
        return closed_form(scope, t)
    here = Opened(scope, t)
    tail = here.scope.term(need(antidifference(here.scope.ctx, here.f, here.v))[0])
    value = minus(substitute(tail, {here.x: t.args[1]}), substitute(tail, {here.x: plus(t.args[2], 1)}))
    return scope.prove(make("eq", t, value))


def _factored(scope: Scope, t: Term) -> Fact:
    """`|t - v| <= 0`, where v has the constant factors of the sum t outside it."""
    return _equal(scope, scope.prove(make("eq", t, scope.term(scope.poly(t)))))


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
        guard = _close(x, place, [*bounds, *ends])
        if fact := attempt(inner.throughout, x, guard, lambda near: _equal(near, exact(near, t))):
            return go_on(inner, later, [fact, *estimates])
        if t.op == "sum" and x in t.args[0].free:
            factored = inner.throughout(x, guard, lambda near: _factored(near, t))
            simpler = moving(x, body_at(factored.formula, x).args[1].args[0].args[0].args[1])
            need(not any(x in u.args[0].free for u in simpler))
            return go_on(inner, [*simpler, *later], [factored, *estimates])  # the kernel needs the inner ones first
        need(t.op in ("sum", "product", "integral", "series") and x not in t.args[0].free)
        need(_is_tail(t) or x not in t.args[1].free)
        end = t.args[1] if _is_tail(t) else t.args[2]

        def at_its_end(named: Scope, general: Fact) -> Fact:
            fact = rules.specialize(general, [end], named.evidence(end))
            return go_on(named, later, [rules.generalize(x, fact), *estimates])

        return _asymptotic(inner, t, at_its_end)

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
