"""Integrals: existence, closed forms, and bounds by the antiderivative of something on one side of the body."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product

from ....algebra.building import ONE, ZERO, minus, plus, term, times
from ....algebra.polys import at, cancelled, collect, is_smooth, unknowns
from ....algebra.solving import root
from ....kernel.errors import Rejected
from ....kernel.logic import analysis, rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal, polynomials
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.polynomials import Poly, from_powers
from ....kernel.terms import INFINITY, MINUS_INFINITY, REAL, Term, bind, body_at, make, substitute, subterms
from ...logic.context import parts
from ...logic.shapes import is_scalar
from .ansatz import antiderivative, integration_guesses, shapes_of
from .binders import Bound, Opened, between, corners, differentiated, is_concrete, is_finite
from .comparisons import simpler, stated_bounds
from .estimates import Screen
from .nearby import Limit, Place, confirmed, converges, limit_seen
from .scope import Scope, attempt, first, last_part, need


def over(t: Term, low: Term, high: Term) -> Term:
    return make("integral", t.args[0], low, high, data=t.data)


def is_ordered(scope: Scope, t: Term) -> bool:
    """Whether the lower end comes first. If neither order is known, that is a reason to take cases."""
    low, high = t.args[1:]
    if low is MINUS_INFINITY or high is INFINITY or scope.easily(make("le", low, high)):
        return True
    if not scope.easily(make("le", high, low)):
        scope.decided(make("le", low, high))
    return False


def integral_exists(scope: Scope, t: Term) -> Fact:
    here, (low, high) = Opened(scope, t), t.args[1:]
    jumps = any(part.op in ("floor", "ceil") and part.loose for part in subterms(t.args[0]))
    if not is_ordered(scope, t):
        return parts(scope.lemma("integral_reversed", here.function(), low, high))[0]
    if is_finite(low) and is_finite(high):
        if scope.easily(make("eq", low, high)):
            return parts(scope.lemma("integral_empty", here.function(), low, high))[0]
        if not jumps and (fact := scope.easily(analysis.continuous_between(t, closed=True))):
            return parts(analysis.continuity(t, [fact]))[0]
    if not jumps:
        return converges(scope, t)
    bounds = [here.scope.term(g) for g in simpler(here, 1) if is_smooth(g, here.v)]
    return first(lambda g: scope.lemma("integral_dominated", here.function(), here.function(g), low, high), bounds[:4])


def compared(here: Opened, antiderivative: Term, side: int) -> Bound:
    """The integral against the growth of a function whose slope is above the body (1), below it (-1) or equal to it."""
    scope, x, (low, high) = here.outer, here.x, here.t.args[1:]
    limits = [Place(low, 1).limit(x, antiderivative), Place(high, -1).limit(x, antiderivative)]
    is_known = not any(part.op == "apply" and x in part.free for part in subterms(antiderivative))
    seen = [limit_seen(scope, t) if is_known else Limit(t, body_at(t, t.args[1]), [], 1) for t in limits]
    start, stop = (limit.value for limit in seen)

    def at_an_end(limit: Limit) -> Fact:
        if is_known:
            return confirmed(scope, limit)
        return scope.lemma("derivative_continuous", here.function(antiderivative), limit.t.args[1])

    def prove() -> Fact:
        t = bind("derivative", x, antiderivative, x)
        slope, s = analysis.slope_of(t), term(side)
        claim = make("le", make("mul", s, here.body), make("mul", s, slope)) if side else make("eq", here.body, slope)

        def pointwise(inner: Scope) -> Fact:
            fact = differentiated(inner, t)
            return rules.both(fact, here.pointwise(inner, claim) if side else inner.prove(claim))

        facts = [
            scope.throughout(x, here.guard, pointwise),
            *map(at_an_end, seen),
        ]
        values = [here.function(), here.function(antiderivative), here.function(slope), low, high, start, stop]
        if side:
            return scope.lemma("integral_compared", *values, s, at_hand=facts)
        return scope.lemma("integral_antiderivative", *values, at_hand=facts)

    return Bound(minus(stop, start), prove)


def split(here: Opened, middle: Term) -> Fact:
    low, high = here.t.args[1:]
    facts = [here.outer.decided(make("le", a, b)) for a, b in ((low, middle), (middle, high))]
    return last_part(here.outer.lemma("integral_split", here.function(), low, high, middle, at_hand=facts))


def _euler(here: Opened) -> Fact:
    """The Gamma and Beta integrals, whose parameters are read off the logarithm of the body."""
    scope, v, (low, high) = here.scope, here.v, here.t.args[1:]
    ctx, shapes = scope.ctx, collect(cancelled(scope.ctx, here.f), v)
    need(len(shapes) == 1)
    ((part, k),) = shapes.items()
    logarithm = normal.log(ctx, from_powers(part) * (scope.sign(from_powers(part)) or 1))
    k *= scope.sign(from_powers(part)) or 1
    rates = {from_powers(part): c for part, c in collect(logarithm, v).items()}
    order = rates.pop(normal.log(ctx, v.poly), polynomials.ZERO) + 1
    need(len(rates) == 1)
    ((shape, rate),) = rates.items()
    if high is INFINITY:
        power = cancelled(ctx, derivative(shape, v) * v.poly * normal.power(ctx, shape, -1))
        name, values = "gamma_integral", [k, order, -rate, power]
    elif shape == normal.log(ctx, polynomials.ONE - v.poly):
        name, values = "beta_integral", [k, order, rate + 1]
    else:
        name, values = "logarithmic_integral", [k, rate + 1, order]
    need(all(v not in value.variables for value in values))
    if low is ZERO and high in (ONE, INFINITY):
        return last_part(here.outer.lemma(name, here.function(), *map(scope.term, values)))
    raise Rejected("the range is not Euler's")


def _standard_range(here: Opened) -> Fact:
    """An equation that moves the range to (0, 1) or to (0, infinity)."""
    scope, x, (low, high) = here.outer, here.x, here.t.args[1:]
    if is_finite(low) and is_finite(high):
        moved = make("add", low, make("mul", make("sub", high, low), x))
        name, ends, body = (
            "integral_substituted",
            [low, high],
            times(minus(high, low), substitute(here.body, {x: moved})),
        )
    elif is_finite(low):
        name, ends, body = "integral_onward", [low], substitute(here.body, {x: make("add", low, x)})
    elif is_finite(high):
        name, ends, body = "integral_backward", [high], substitute(here.body, {x: make("sub", high, x)})
    else:
        return split(here, ZERO)
    return last_part(scope.lemma(name, here.function(), here.function(body), *ends))


def _may_be_euler(here: Opened) -> bool:
    """Whether the body has a power with an unknown or fractional exponent, or an exponential on a half-line."""
    powers = [t for t in subterms(here.body) if here.x in t.free and t.op in ("pow", "sqrt", "exp")]
    return any(t.op != "pow" or t.args[1].op != "num" or t.args[1].sort == REAL for t in powers)


def solved(scope: Scope, equation: Fact, depth: int) -> Fact:
    """An equation whose right side has integrals, with their values put in."""
    inner = [t for t in subterms(equation.formula.args[1]) if t.op == "integral" and not t.loose]
    return scope.reasoner.rewritten(equation, [integral_value(scope.using(equation), t, depth - 1) for t in inner])


def _doubt_the_signs(scope: Scope, t: Term) -> None:
    """Which branch the body takes on either side of a kink may depend on the sign of a parameter."""
    for var in sorted(t.free, key=repr):
        if var.sort == REAL and not scope.ctx.evident(Comparison(scope.poly(var), "!=")):
            scope.doubt(make("lt" if scope.sign(scope.poly(var)) == -1 else "gt", var, ZERO))


def integral_value(scope: Scope, t: Term, depth: int = 4) -> Fact:
    """An equation between the integral and a closed form."""
    need(depth > 0)
    here, (low, high) = Opened(scope, t), t.args[1:]
    if not is_ordered(scope, t):
        return last_part(scope.lemma("integral_reversed", here.function(), low, high))
    if is_finite(low) and is_finite(high) and scope.easily(make("eq", low, high)):
        return last_part(scope.lemma("integral_empty", here.function(), low, high))
    if kinks := here.kinks():
        return solved(scope, split(here, kinks[0]), depth)
    if here.body.op == "derivative" and here.body.args[1] is here.x and here.x not in here.body.args[0].free:
        return compared(here, body_at(here.body, here.x), 0).prove()
    if any(corners(here.f, here.v)):
        _doubt_the_signs(scope, t)
    need(is_smooth(here.f, here.v))
    if (found := antiderivative(here.scope.ctx, here.f, here.v)) is not None:
        return compared(here, here.scope.term(found), 0).prove()
    need(_may_be_euler(here))
    if low is not ZERO or high not in (ONE, INFINITY):
        need(_vanishes_at_an_end(here))
        return solved(scope, _standard_range(here), depth)
    return _euler(here)


def _vanishes_at_an_end(here: Opened) -> bool:
    """Whether the body holds the distance to an end, as it must if a change of variable is to make it Euler's."""
    ends = [here.scope.poly(end) for end in here.t.args[1:] if is_finite(end)]
    arguments = [t.args[0] for t in subterms(here.body) if t.op in ("pow", "sqrt", "abs") and here.x in t.args[0].free]
    at_ends = [at(here.outer.ctx, here.outer.poly(u), here.v, end) for u in arguments for end in ends[:1]]
    return not ends or any(not value.terms for value in at_ends) or not ends[0].terms


# ---- Bounds


def _using_the_slack(here: Opened, guess: Poly, low: Poly | None) -> Iterator[Poly]:
    """The guess less its value at the lower end times a decaying factor, which makes it steeper near that end."""
    ctx, x = here.scope.ctx, here.v.poly
    if low is not None and (slack := attempt(at, ctx, guess, here.v, low)) and slack.terms:
        base = low if here.scope.sign(low) == 1 else polynomials.ONE
        decay = base * normal.power(ctx, x - low + base, -1)
        yield from (guess - slack * normal.power(ctx, decay, e) for e in (1, 2, normal.HALF))


def _from_target(here: Opened, side: int, target: Poly | None) -> Iterator[Poly]:
    """Antiderivatives made from the wanted bound: as a function of an end, or as a multiple of a likely shape."""
    if target is None:
        return
    ctx, v = here.scope.ctx, here.v
    ends = [here.scope.poly(end) if is_finite(end) else None for end in here.t.args[1:]]
    for end, direction in zip(ends, (-1, 1), strict=True):
        if end is None:
            continue
        for w in unknowns(end):
            if w in target.variables and (back := root(ctx, end - v.poly, w)):
                guess = at(ctx, target, w, back.value) * direction
                yield guess
                if direction > 0:
                    yield from _using_the_slack(here, guess, ends[0])
    shapes = [v.poly]
    if is_concrete(here.body) and is_smooth(here.f, v) and len(found := shapes_of(here.f, v)) == 1:
        shapes += islice(integration_guesses(ctx, found[0], v), 4)
    for shape in shapes:
        with suppress(Rejected):
            growth = here.outer.poly(compared(here, here.scope.term(shape), side).value)
            if growth.terms:
                yield shape * target * normal.power(ctx, growth, -1)


def _through(here: Opened, g: Poly, side: int) -> Bound:
    scope, body = here.outer, here.scope.term(g)
    equation = integral_value(scope, here.like(body))

    def prove() -> Fact:
        values = (here.function(), here.function(body), term(side), *here.t.args[1:])
        return scope.reasoner.rewritten(scope.using(equation).lemma("integral_monotone", *values), [equation])

    return Bound(equation.formula.args[1], prove)


def _in_one_piece(here: Opened, side: int, target: Poly | None) -> Iterator[Bound]:
    ctx, v = here.scope.ctx, here.v
    for guess in _from_target(here, side, target):
        if is_smooth(guess, v) and here.lies_beyond(derivative(guess, v), side):
            yield from filter(None, [attempt(compared, here, here.scope.term(guess), side)])
    if not is_concrete(here.body):
        guesses = filter(None, (attempt(antiderivative, ctx, g, v) for g in (polynomials.ZERO, *stated_bounds(here))))
        yield from filter(None, (attempt(compared, here, here.scope.term(p), side) for p in guesses))
        return
    for g in filter(Screen(here, side, target).admits, simpler(here, side)):
        found, doubts = attempt(antiderivative, ctx, g, v), len(here.scope.doubts)
        if found is not None:
            bound = attempt(compared, here, here.scope.term(found), side)
            need(bound or target is None or len(here.scope.doubts) == doubts)  # a good candidate that calls for cases
        else:
            is_euler = here.t.args[1] is ZERO and here.t.args[2] in (ONE, INFINITY) and len(shapes_of(g, v)) == 1
            bound = attempt(_through, here, g, side) if target and (is_euler or not is_smooth(g, v)) else None
        if bound:
            yield bound


def _pieces_bounds(scope: Scope, t: Term, side: int) -> list[Bound]:
    here = Opened(scope, t)
    if (found := attempt(antiderivative, here.scope.ctx, here.f, here.v)) is not None:
        return [compared(here, here.scope.term(found), side)]
    return list(islice(_in_one_piece(here, side, None), 6))


def _joined(here: Opened, middle: Term, side: int, left: Bound, right: Bound) -> Fact:
    equation = split(here, middle)
    claim = make("le" if side > 0 else "ge", here.t, plus(left.value, right.value))
    return here.outer.follows(claim, equation, left.prove(), right.prove())


def _middles(here: Opened) -> list[Term]:
    """Where to split: at a kink, at a term of the goal, or at 1."""
    scope, (low, high) = here.outer, here.t.args[1:]
    around = [t for t in subterms(*scope.sources[:1]) if t.op in ("sqrt", "var") and not t.loose and is_scalar(t)]
    middles = [*here.kinks(), *around, ONE]
    if is_finite(low) and is_finite(high):
        middles.append(make("div", make("add", low, high), term(2)))
    inside = [
        m for m in dict.fromkeys(middles) if m not in (low, high) and scope.plausible(between(low, m, high, "le"))
    ]
    return inside[:3]


def integral_bounds(scope: Scope, t: Term, side: int, target: Poly | None) -> Iterator[Bound]:
    need(is_ordered(scope, t))
    here, (low, high) = Opened(scope, t), t.args[1:]
    yield from _in_one_piece(here, side, target)
    if not is_concrete(here.body):
        return
    for middle in _middles(here):
        with suppress(Rejected):
            pieces = [_pieces_bounds(scope, piece, side) for piece in (over(t, low, middle), over(t, middle, high))]
            for left, right in product(*pieces):
                yield Bound(plus(left.value, right.value), partial(_joined, here, middle, side, left, right))
