"""Suprema, infima, maxima and minima: bounded one way at every point, and the other way at one or along a family."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple

from ....algebra.building import ONE, ZERO, minus, over, plus, term, times
from ....algebra.polys import at, collect, is_smooth, outer_atoms
from ....algebra.solving import root
from ....algebra.zeros import smooth_pieces, zeros
from ....kernel.errors import Rejected
from ....kernel.logic.functions import spine
from ....kernel.logic.rules import Fact
from ....kernel.scalar import defined, normal
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.polynomials import Poly, from_powers, raised
from ....kernel.terms import (
    INTEGER,
    MINUS_INFINITY,
    REAL,
    RELATIONS,
    SCALARS,
    Term,
    bind,
    body_at,
    conjunction,
    conjuncts,
    fits,
    make,
    substitute,
    subterms,
)
from ...logic.context import parts
from ...logic.shapes import is_scalar
from ..lemmas import zero
from .binders import EXTREMA, Bound, Opened, corners, is_concrete, is_finite
from .nearby import FAR, Place, eventually, limit_value
from .scope import Scope, Stuck, attempt, last_part, need, opposite, some


class Words(NamedTuple):
    """What differs between the two directions: 1 for up and -1 for down, the operators, and the lemmas."""

    side: int
    within: str  # how a value of the body compares with the extremum
    bound: str
    attained: str
    at_a_point: str
    at_every_point: str


_STRICT = {"le": "lt", "ge": "gt"}
UP = Words(1, "le", "sup", "greatest", "sup_upper", "sup_least")
DOWN = Words(-1, "ge", "inf", "least", "inf_lower", "inf_greatest")


class End(NamedTuple):
    place: Place
    closed: bool


class Extremum(Opened):
    """`functions` are its body and its range, as the lemmas take them."""

    def __init__(self, scope: Scope, t: Term) -> None:
        super().__init__(scope, t)
        self.words = UP if t.op in ("sup", "greatest") else DOWN
        self.functions = self.function(), self.function(self.guard)

    def value(self, w: Term) -> Term:
        return body_at(self.t, w)

    def admits(self, w: Term) -> Term:
        return body_at(self.t, w, 1)

    def ends(self) -> list[End]:
        """The lower and the upper end of a range of numbers, as far as its comparisons can be solved."""
        found = {1: End(Place(MINUS_INFINITY, 1), False), -1: End(FAR, False)}
        for part in conjuncts(self.guard):
            is_inequality = part.op in ("lt", "le", "gt", "ge") and all(map(is_finite, part.args))
            if self.x.sort not in SCALARS or not is_inequality:
                continue
            small, large = part.args if part.op in ("lt", "le") else reversed(part.args)
            for lower in [small.args[0], make("neg", small.args[0])] if small.op == "abs" else [small]:
                solved = root(self.outer.ctx, self.outer.poly(make("sub", large, lower)), self.v)
                if solved and (side := self.scope.sign(solved.slope)):
                    stated = {large: small, small: large}.get(self.x)
                    found[side] = End(Place(stated or self.scope.term(solved.value), side), part.op in ("le", "ge"))
        return [found[1], found[-1]]

    def interior(self) -> list[Term]:
        low, high = (end.place.at for end in self.ends())
        if is_finite(low) and is_finite(high):
            return [over(plus(low, high), 2), ONE]
        if is_finite(low):
            return [plus(low, 1), ONE]
        return [minus(high, 1)] if is_finite(high) else [ZERO, ONE, term(-1)]

    @cached_property
    def inside(self) -> Opened:
        """The same without the ends of the range, where the body's normal form is simpler."""
        strict = [make(_STRICT.get(part.op, part.op), *part.args) for part in conjuncts(self.guard) if part.args]
        is_plain = self.x.sort == REAL and all(part.op in RELATIONS for part in strict)
        return Opened(self.outer, bind(self.t.op, self.x, self.body, conjunction(*strict))) if is_plain else self

    def _solutions(self, p: Poly) -> Iterator[Poly]:
        scope, v = self.inside.scope, self.v
        found = list(zeros(scope.ctx, p, v))
        if any(e < 0 and scope.sign(a.poly) is None for z in found for m in z.terms for a, e in m.powers):
            # A denominator may vanish, so the other form of a quadratic's roots comes first.
            inverted = zeros(scope.ctx, at(scope.ctx, p, v, raised(v.poly, -1)), v)
            found = [*(normal.power(scope.ctx, z, -1) for z in inverted if z.terms), *found]
        yield from found
        terms = [c * from_powers(part) for part, c in collect(p, v).items()]
        if len(terms) == 2 and any(a.op == "exp" for a in outer_atoms(p)):  # two powers with unknown exponents
            first, second = (normal.log(scope.ctx, q * (scope.sign(q) or 1)) for q in terms)
            yield from zeros(scope.ctx, first - second, v)

    def critical(self) -> list[Poly]:
        """The zeros of the slope, and the kinks."""
        ctx, f, v, found = self.inside.scope.ctx, self.inside.f, self.v, list[Poly]()
        with suppress(Rejected):
            kinks = list(corners(f, v))
            for piece in smooth_pieces(ctx, f, kinks[-1][0]) if kinks else [f]:
                if is_smooth(piece, v):
                    found += self._solutions(derivative(piece, v))
            found += [z for _, a, b in kinks for z in self._solutions(a - b)]
        return [z for z in dict.fromkeys(found) if v not in z.variables]

    def balanced(self) -> Iterator[Poly]:
        """The points at which two terms of the body are of one size."""
        terms = [c * from_powers(part) for part, c in collect(self.inside.f, self.v).items() if part]
        for a, b in combinations(terms[:3], 2):
            yield from self._solutions(a - b * (self.inside.scope.sign(a * b) or 1))

    def named(self) -> list[Term]:
        """The terms of the goal and the facts that could stand for the variable, first the arguments of calls."""
        formulas = [*self.outer.sources[:1], *(fact.formula for fact in reversed(self.outer.known))]
        heads = {spine(t)[0] for t in subterms(self.body) if t.op == "apply"}
        calls = [t for t in subterms(*formulas) if t.op == "apply" and not t.loose and spine(t)[0] in heads]
        variables = [t for t in subterms(*formulas) if t.op == "var"]
        found = dict.fromkeys([*(arg for call in calls for arg in spine(call)[1]), *variables])
        return [t for t in found if fits(t.sort, self.x.sort)][:6]

    def points(self) -> list[Term]:
        """Where the body may be extreme, or extreme enough."""
        if self.x.sort not in SCALARS:
            return [*self.named(), *([zero(self.x.sort)] if self.x.sort.name in ("vec", "mat") else [])]
        closed = [end.place.at for end in self.ends() if end.closed]
        if not is_concrete(self.body):
            found = [*self.named(), *closed, *self.interior()]
        else:
            solved = [*self.critical()[:6]]
            with suppress(Rejected):
                solved += self.balanced()
            found = list(filter(None, (attempt(self.scope.term, z) for z in dict.fromkeys(solved))))
            clipped = [make(op, *pair) for pair in combinations([*found[:3], *closed], 2) for op in ("min", "max")]
            found += [*closed, *self.interior(), *self.named()[:3], *clipped]
        if self.x.sort == INTEGER:
            found = [n for w in found for n in ([w] if w.sort == INTEGER else [make("floor", w), make("ceil", w)])]
        return list(dict.fromkeys(found))

    def may_admit(self, w: Term) -> bool:
        formula = make("and", defined(w), make("and", self.admits(w), defined(self.value(w))))
        return bool(attempt(self.outer.plausible, formula)) or not is_scalar(self.guard)

    def doubt_the_ends(self) -> None:
        """The place of the extreme often depends on the slope at an end, or on whether a parameter is 0."""
        if self.x.sort != REAL:
            return
        for end in self.ends():
            with suppress(Rejected):
                slope = self.scope.term(derivative(self.inside.f, self.v))
                there = self.outer.poly(limit_value(self.outer, end.place.limit(self.x, slope)))
                if self.outer.sign(there) is None:
                    self.outer.doubt(make("gt", self.outer.term(there * self.words.side * end.place.side), ZERO))
        for z in self.critical()[:1]:
            with suppress(Rejected):
                self.outer.decided(self.admits(self.scope.term(z)))


def attained_at(here: Extremum, w: Term) -> Fact:
    """That the body is extreme at w: the maximum or minimum exists, and an equation for it."""
    need(w.op not in ("min", "max") and here.may_admit(w))
    need(here.scope.plausible(make(here.words.within, here.body, here.value(w))))
    return here.outer.lemma(f"{here.words.attained}_at", *here.functions, w)


def as_bound(here: Extremum) -> Fact:
    """An equation between the maximum and the supremum, or the minimum and the infimum."""
    return parts(here.outer.lemma(f"{here.words.attained}_{here.words.bound}", *here.functions))[1]


def extremum_value(scope: Scope, t: Term) -> Fact:
    need(t.op in EXTREMA and is_concrete(t))
    here = Extremum(scope, t)
    if (fact := some(partial(attained_at, here), here.points())) is None:
        here.doubt_the_ends()
        raise Stuck("the place of the extreme is not found")
    if t.op == here.words.attained:
        return last_part(fact)
    here = Extremum(scope.using(fact), t)
    return scope.follows(make("eq", t, last_part(fact).formula.args[1]), last_part(fact), as_bound(here))


def passes(here: Extremum, end: End) -> Fact:
    """`false`, where the body passes its own supremum or infimum near an open end."""
    scope = here.outer.mentioning(here.t)
    y = scope.fresh("y", here.x.sort)
    place, side = end.place
    w = plus(place, over(side, y)) if is_finite(place) else times(-side, y)
    beyond = make("and", here.admits(w), opposite(make(here.words.within, here.value(w), here.t)))

    def at_one(inner: Scope, r: Term, about: Fact) -> Fact:
        there = inner.at(about, make("add", r, ONE))
        point = substitute(w, {y: make("add", r, ONE)})
        return inner.absurd(there, inner.using(there).lemma(here.words.at_a_point, *here.functions, point))

    return scope.obtain(eventually(scope, y, beyond), at_one)


def toward(here: Extremum, end: End) -> Bound:
    limit = limit_value(here.outer, end.place.limit(here.x, here.body))
    claim = make(here.words.within, limit, here.t)
    return Bound(limit, lambda: here.outer.by_contradiction(claim, lambda s: passes(Extremum(s, here.t), end)))


def at_points(scope: Scope, t: Term, side: int, points: Sequence[Term]) -> list[Bound]:
    """Values of the body, if those lie on the side of the extremum that is wanted."""
    here = Extremum(scope, t)
    if side == here.words.side:
        return []
    admitted = filter(here.may_admit, points)
    return [Bound(here.value(w), partial(scope.lemma, here.words.at_a_point, *here.functions, w)) for w in admitted]


def extremum_bounds(scope: Scope, t: Term, side: int, target: Term | None) -> Iterator[Bound]:
    """Bounds on a supremum or an infimum."""
    here = Extremum(scope, t)
    if side == here.words.side:
        if target is not None:
            yield Bound(target, partial(scope.lemma, here.words.at_every_point, *here.functions, target))
        return
    bounds = at_points(scope, t, side, here.points())
    if is_concrete(t):  # a short value leaves an easy goal
        bounds.sort(key=lambda bound: len(repr(attempt(scope.poly, bound.value))))
    yield from bounds
    if is_concrete(t) and here.x.sort in SCALARS:
        yield from filter(None, (attempt(toward, here, end) for end in here.ends() if not end.closed))
        here.doubt_the_ends()
