"""Series: closed forms by telescoping and from the known series, and bounds from a first few terms and a tail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import NamedTuple

from ....algebra.building import ONE, ZERO, minus, plus, term, times
from ....algebra.polys import at, atoms, cancelled, is_smooth, unknowns
from ....algebra.solving import root
from ....kernel.logic import analysis, rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import defined, normal, polynomials
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.context import Comparison, Context
from ....kernel.scalar.polynomials import Atom, Poly, from_powers
from ....kernel.scalar.translation import atom_of
from ....kernel.terms import INFINITY, REAL, Term, bind, body_at, make, rewrite, substitute, subterms
from ...logic.context import parts
from .ansatz import antiderivative, antidifference, shapes_of
from .binders import Bound, Opened, between, differentiated, is_concrete
from .comparisons import simpler, stated_bounds
from .estimates import Screen
from .general import has_only_outer_parameters
from .nearby import FAR, confirmed, converges, limit_seen, tends
from .scope import Scope, attempt, first, function, last_part, need

SKIPS = (0, 1, 2, 5, 12, 30, 200)  # how many first terms are added up as they are
RATIOS = (Fraction(1, 4), Fraction(1, 2), Fraction(2, 3), Fraction(9, 10), Fraction(99, 100))


class Tail(NamedTuple):
    """A function F of k whose differences F(k) - F(k + 1) may bound the terms, with the slope of -F if that does."""

    value: Poly
    slope: Poly | None = None


class Positive:
    """A series with a new positive variable for each base of a power whose sign is not known, such as q in q^k."""

    def __init__(self, here: Opened) -> None:
        scope, self.k = here.scope, here.x
        powers = [t for t in subterms(here.body) if t.op == "pow" and self.k in t.args[1].free - t.args[0].free]
        signed = [t.args[0] for t in powers if not scope.ctx.evident(Comparison(scope.poly(t.args[0]), ">"))]
        self.bases = {scope.fresh(f"base{j}", REAL): base for j, base in enumerate(dict.fromkeys(signed))}
        names = {base: var for var, base in self.bases.items()}

        def renamed(t: Term, _: int) -> Term | None:
            return make("pow", names[t.args[0]], t.args[1]) if t in powers and t.args[0] in names else None

        self.scope = scope.assuming(*(make("gt", var, ZERO) for var in self.bases))
        self.f = self.scope.poly(rewrite(here.body, renamed)) if signed else here.f

    def term(self, p: Poly) -> Term:
        """The polynomial as a term, with the bases back in their powers."""
        if not self.bases:
            return self.scope.term(p)
        ctx, pieces = self.scope.ctx, []
        for m, c in p.items():
            rest, factors = m.poly, []
            for var, base in self.bases.items():
                w = atom_of(var)
                own = from_powers(pair for pair in m.powers if w in pair[0].variables and pair[0].op in ("exp", "var"))
                exponent = normal.log(ctx, own) * normal.power(ctx, normal.log(ctx, w.poly), -1)
                if exponent.variables:
                    rest *= polynomials.raised(own, -1)
                    factors.append(make("pow", base, self.scope.term(exponent)))
            pieces.append(times(self.scope.term(rest * c), *factors))
        return substitute(plus(*pieces), self.bases)


def geometric_ratio(ctx: Context, f: Poly, k: Atom) -> Poly:
    """The ratio of consecutive terms, less what powers of k and factorials add to it."""
    (m,) = shapes_of(f, k)[0].terms
    geometric = from_powers(
        (a, e) for a, e in m.powers if a.op == "exp" and all(b.op != "lgamma" for b in atoms(a.poly))
    )
    ratio = cancelled(ctx, at(ctx, geometric, k, k.poly + 1) * normal.power(ctx, geometric, -1))
    need(k not in ratio.variables)
    return ratio


def _known_series(f: Poly, here: Opened, signs: Positive) -> Iterator[tuple[str, list[Poly]]]:
    """The lemmas, with values, whose series may differ from this one by a multiple and a telescoping part."""
    ctx, k = signs.scope.ctx, here.v
    shape = shapes_of(f, k)[0]
    (monomial,) = shape.terms
    factorials, ratio = [a for a in atoms(shape) if a.op == "lgamma" and k in a.variables], geometric_ratio(ctx, f, k)
    is_rational = all(e.denominator == 1 for a, e in monomial.powers if a.op != "exp")
    if len(factorials) > 1 or not is_rational:
        return
    if factorials and derivative(factorials[0].args[0], k) == polynomials.ONE:
        yield "exponential_series", [ratio]
    elif factorials:
        yield from ((name, [normal.power(ctx, ratio, normal.HALF)]) for name in ("cosh_series", "sinh_series"))
    elif ratio == polynomials.ONE:
        poles = {e for m in f.terms for a, e in m.powers if k in a.variables}
        yield from ((name, []) for name, e in (("zeta_two", -2), ("zeta_four", -4)) if e in poles)
    else:
        yield "logarithmic_series", [ratio]


def _reduced(here: Opened, signs: Positive, name: str, values: list[Poly]) -> Fact:
    scope, k, low = here.outer, here.x, here.t.args[1]
    model = last_part(signs.scope.assuming(*_in_range(name, signs, values)).lemma(name, *map(signs.scope.term, values)))
    series = model.formula.args[0]
    moved = signs.scope.poly(body_at(series, plus(minus(k, low), series.args[1])))
    rest, (weight,) = need(antidifference(signs.scope.ctx, signs.f, here.v, [moved]))
    known = scope.lemma(name, *map(signs.term, values))
    series, partial_sum = last_part(known).formula.args[0], signs.term(rest)
    limit = tends(scope, FAR.limit(k, partial_sum))
    functions = [here.function(), here.function(body_at(series, k)), here.function(partial_sum)]
    numbers = [signs.term(weight), last_part(limit).formula.args[1], low, series.args[1]]
    equation = last_part(scope.lemma("series_reduced", *functions, *numbers, at_hand=[known, limit]))
    if series.plain is here.t.plain:
        return last_part(known)
    return scope.reasoner.rewritten(equation, [last_part(known)])


def _in_range(name: str, signs: Positive, values: list[Poly]) -> list[Term]:
    """What may be supposed of a stand-in for a base, while the series of the logarithm is only looked at."""
    return [make("lt", signs.scope.term(values[0]), ONE)] if name == "logarithmic_series" and signs.bases else []


def series_value(scope: Scope, t: Term) -> Fact:
    """An equation between the series and a closed form."""
    here = Opened(scope, t)
    signs = Positive(here)
    need(is_smooth(signs.f, here.v))
    if found := antidifference(signs.scope.ctx, signs.f, here.v):
        partial_sum = signs.term(found[0])
        limit = tends(scope, FAR.limit(here.x, partial_sum))
        values = [here.function(), here.function(partial_sum), last_part(limit).formula.args[1], t.args[1]]
        return last_part(scope.lemma("series_telescoping", *values, at_hand=[limit]))
    return first(lambda choice: _reduced(here, signs, *choice), _known_series(signs.f, here, signs))


def _signs(here: Opened) -> list[Atom]:
    return [a for a in atoms(here.f) if a.op == "pow" and a.args == (-polynomials.ONE, here.v.poly)]


def without_signs(here: Opened) -> tuple[Term, Term]:
    """The term divided by (-1)^k, and the sign that this seems to keep."""
    g = at(here.scope.ctx, here.f, need(_signs(here))[0], polynomials.ONE)
    return here.scope.term(g), term(need(here.scope.sign(g)))


def _alternating(here: Opened) -> Fact:
    """That the series exists, and lies between 0 and its first term."""
    size, s = without_signs(here)
    limit = tends(here.outer, FAR.limit(here.x, size), ZERO)
    return here.outer.lemma(
        "alternating_series", here.function(), here.function(size), s, here.t.args[1], at_hand=[limit]
    )


def series_exists(scope: Scope, t: Term) -> Fact:
    if fact := attempt(converges, scope, t):
        return fact
    here = Opened(scope, t)
    need(t.op == "series" and any(a.op == "pow" for a in atoms(here.f)))
    equation = attempt(series_value, scope, t) or parts(_alternating(here))[0]
    return scope.using(equation).prove(analysis.twin(t))


# ---- Bounds


def compared(here: Opened, tail: Term, side: int, by_slope: bool = False) -> Bound:
    """The series against one that telescopes to `tail`, whose differences may be bounded through its slope."""
    scope, k, low = here.outer, here.x, here.t.args[1]
    limit = limit_seen(scope, FAR.limit(k, tail))
    last, s = limit.value, term(side)

    def pointwise(inner: Scope) -> Fact:
        drop = make("sub", tail, substitute(tail, {k: make("add", k, ONE)}))
        claim = make("le", make("mul", s, here.body), make("mul", s, drop))
        return inner.follows(claim, _mean_value(here, inner, tail, side)) if by_slope else inner.prove(claim)

    def prove() -> Fact:
        facts = [scope.throughout(k, here.guard, pointwise), confirmed(scope, limit)]
        return scope.lemma("series_compared", here.function(), here.function(tail), last, s, low, at_hand=facts)

    return Bound(minus(substitute(tail, {k: low}), last), prove)


def _mean_value(here: Opened, inner: Scope, tail: Term, side: int) -> Fact:
    k, s = here.x, term(side)
    x, following = inner.fresh("x", REAL), make("add", k, ONE)
    rise = make("neg", rewrite(tail, lambda t, _: x if t is k else None))
    t = bind("derivative", x, rise, x)
    slope = analysis.slope_of(t)
    claim = make("le", make("mul", s, here.body), make("mul", s, slope))
    guard = between(k, x, following, "le")
    fact = inner.throughout(x, guard, lambda scope: rules.both(differentiated(scope, t), scope.prove(claim)))
    return inner.lemma("mean_value", function(x, rise), function(x, slope), k, following, here.body, s, at_hand=[fact])


def _plain_tails(here: Opened, side: int, target: Poly | None) -> Iterator[Tail]:
    """The wanted bound as a function of the first index; 0; and geometric series."""
    ctx, k = here.scope.ctx, here.v
    low = here.scope.poly(here.t.args[1])
    for w in unknowns(low):
        if target is not None and w in target.variables and (back := root(ctx, low - k.poly, w)):
            yield Tail(at(ctx, target, w, back.value))
    yield Tail(polynomials.ZERO)
    if side > 0 and is_concrete(here.body) and any(a.op == "exp" and k in a.variables for a in atoms(here.f)):
        yield from (Tail(here.f * (1 / (1 - q))) for q in RATIOS)


def _tails_of(here: Opened, g: Poly, side: int) -> list[Tail]:
    """The sum of a simpler term, or else its integral."""
    ctx, k = here.scope.ctx, here.v
    if g != here.f and (exact := attempt(antidifference, ctx, g, k)):
        return [Tail(exact[0])]
    if (integral := attempt(antiderivative, ctx, g, k)) is None:
        return []
    start = k.poly - (1 if side * (here.scope.sign(g) or 1) > 0 else 0)
    midpoint = Tail(-at(ctx, integral, k, k.poly - normal.HALF))
    return [Tail(-at(ctx, integral, k, start), at(ctx, g, k, start)), midpoint]


def _after(here: Opened, skip: int, tail: Poly, slope: Poly | None, side: int) -> Bound:
    """The first terms as they are, and the rest compared."""
    scope, low = here.outer, here.t.args[1]
    start = plus(low, skip)
    rest = Opened(scope, make("series", here.t.args[0], start, data=here.t.data))
    ctx, k = rest.scope.ctx, here.v
    drops = [tail - at(ctx, tail, k, k.poly + 1)] if slope is None else [slope, at(ctx, slope, k, k.poly + 1)]
    written = here.scope.term(tail)
    need(all(rest.lies_beyond(drop, side) for drop in drops) and rest.scope.easily(defined(written)))
    bound = compared(rest, written, side, slope is not None)
    if not skip:
        return bound
    value = plus(_head(here, start), bound.value)

    def prove() -> Fact:
        equation = last_part(scope.lemma("series_split", here.function(), low, start))
        return scope.follows(make("le" if side > 0 else "ge", here.t, value), equation, bound.prove())

    return Bound(value, prove)


def _through(here: Opened, g: Poly, side: int) -> Bound:
    """Comparison with another series, which is left to be dealt with."""
    body = here.scope.term(g)
    values = (here.function(), here.function(body), term(side), here.t.args[1])
    return Bound(here.like(body), partial(here.outer.lemma, "series_monotone", *values))


def _against_integral(here: Opened, side: int) -> Bound:
    """Comparison of falling terms with their integral, which is left to be dealt with."""
    x, low = here.outer.fresh("x", REAL), here.t.args[1]
    body, start = rewrite(here.body, lambda t, _: x if t is here.x else None), minus(low, 1) if side > 0 else low
    values = (here.function(), function(x, body), term(side), low, start)
    return Bound(
        bind("integral", x, body, start, INFINITY), partial(here.outer.lemma, "series_against_integral", *values)
    )


def series_bounds(scope: Scope, t: Term, side: int, target: Poly | None) -> Iterator[Bound]:
    here = Opened(scope, t)
    skips = SKIPS[:3] if t.free else SKIPS
    if _signs(here):
        yield from (_alternating_bound(here, side, skip) for skip in skips)
        return

    def after(tails: Sequence[Tail]) -> Iterator[Bound]:
        return filter(None, (attempt(_after, here, skip, *tail, side) for tail in tails for skip in skips))

    yield from after(list(_plain_tails(here, side, target)))
    if not is_concrete(t):
        yield from (bound for g in stated_bounds(here) for bound in after(_tails_of(here, g, side)))
        return
    screen, unsolved = Screen(here, side, target), list[Poly]()
    for g in chain([here.f], simpler(here, side)):
        if g.terms and screen.admits(g, skips[-1]):
            tails = _tails_of(here, g, side)
            yield from after(tails)
            is_simpler = not tails or has_only_outer_parameters(scope, here.like(here.scope.term(g)))
            if is_simpler and g != here.f and scope.reasoner.depth < 3 and len(unsolved) < 2 and screen.admits(g):
                unsolved.append(g)
                yield _through(here, g, side)
    if t.free and scope.reasoner.depth < 3:
        yield from filter(None, [attempt(_against_integral, here, side)])
    if target is not None:
        values = (here.function(), term(side), scope.term(target), t.args[1], plus(t.args[1], 0 if side > 0 else 30))
        yield Bound(values[2], partial(scope.lemma, "series_partial", *values))


def _alternating_bound(here: Opened, side: int, skip: int) -> Bound:
    """What is left after some terms lies between 0 and the next one."""
    scope, low = here.outer, here.t.args[1]
    start = plus(low, skip)
    rest = make("series", here.t.args[0], start, data=here.t.data)
    value = plus(_head(here, start), make("max" if side > 0 else "min", ZERO, body_at(rest, start)))

    def prove() -> Fact:
        equation = last_part(scope.lemma("series_split", here.function(), low, start))
        return scope.follows(
            make("le" if side > 0 else "ge", here.t, value), equation, _alternating(Opened(scope, rest))
        )

    return Bound(value, prove)


def _head(here: Opened, start: Term) -> Term:
    """The sum of the terms before `start`."""
    return make("sum", here.t.args[0], here.t.args[1], make("sub", start, ONE), data=here.t.data)
