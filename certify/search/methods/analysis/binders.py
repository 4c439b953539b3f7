"""The binders of analysis in a formula, each opened at a new variable, and the form that a bound on one takes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ....algebra.polys import at, atoms, collect
from ....algebra.zeros import zeros
from ....kernel.logic import analysis
from ....kernel.logic.rules import Fact
from ....kernel.operators import TWINS
from ....kernel.scalar import normal
from ....kernel.scalar.polynomials import Atom, Poly, from_powers
from ....kernel.scalar.translation import atom_of
from ....kernel.terms import SCALARS, Term, bind, body_at, make, rewrite, subterms
from ...logic.shapes import is_scalar
from ..sums.extrema import limits_of
from .scope import Scope, attempt, first

EXTREMA = ("sup", "inf", "greatest", "least")
LIMITS = ("limit", "limit_below", "limit_above")
OF_TWIN = {twin: op for op, twin in TWINS.items()}


class Bound(NamedTuple):
    """A value that seems to lie on one side of a binder's, and the way to a fact that says so."""

    value: Term
    prove: Callable[[], Fact]


def is_analytic(t: Term) -> bool:
    if t.op in ("greatest", "least") and not is_concrete(t) and limits_of(t):  # left to the methods for sums
        return False
    return t.op in TWINS or (t.op == "product" and is_concrete(t))


@lru_cache(maxsize=1 << 12)
def is_concrete(t: Term) -> bool:
    """Whether the term applies no unknown function or symbol."""
    return not any(part.op in ("apply", "symbol") for part in subterms(t))


@lru_cache(maxsize=1 << 12)
def binders_in(t: Term) -> tuple[Term, ...]:
    """The closed binders of analysis in a term, outermost first."""
    inner = [found for arg in t.args for found in binders_in(arg)]
    return tuple(dict.fromkeys([t, *inner] if is_analytic(t) and not t.loose else inner))


@lru_cache(maxsize=1 << 12)
def mentions_analysis(t: Term) -> bool:
    return bool(binders_in(t)) or any(part.op == "derivative" for part in subterms(t))


def outermost(formula: Term) -> list[Term]:
    found = binders_in(formula)
    return [t for t in found if not any(t in binders_in(u)[1:] for u in found)]


def valued(twin: Term) -> Term:
    """The binder whose existence a formula states."""
    return make(OF_TWIN[twin.op], *twin.args, data=twin.data)


def replaced(formula: Term, old: Term, new: Term) -> Term:
    return rewrite(formula, lambda t, _: new if t.plain is old.plain else None)


def between(low: Term, x: Term, high: Term, relation: str = "lt") -> Term:
    return make("and", make(relation, low, x), make(relation, x, high))


def is_finite(end: Term) -> bool:
    return end.sort in SCALARS


class Opened:
    """A binder with a new variable x, and the scope in which x lies in its range."""

    def __init__(self, scope: Scope, t: Term) -> None:
        self.outer, self.t = scope, t
        self.x = scope.fresh(t.name, t.data[1], t)
        self.body = body_at(t, self.x)
        if t.op in EXTREMA:
            self.guard = body_at(t, self.x, 1)
        elif t.op in ("series", "infinite_product"):
            self.guard = make("le", t.args[1], self.x)
        else:
            self.guard = between(t.args[1], self.x, t.args[2], "lt" if t.op == "integral" else "le")
        self.scope = scope.mentioning(self.body).assuming(self.guard)

    @property
    def v(self) -> Atom:
        return atom_of(self.x)

    @cached_property
    def f(self) -> Poly:
        """The body, with each power, `abs` and `max` replaced by the branch that it seems to keep to."""
        p, scope = self.scope.poly(self.body), self.scope
        for a in [a for a in atoms(p) if a.op == "pow" and self.v in a.args[0].variables]:
            if scope.sign(a.args[0]) == 1:
                p = at(scope.ctx, p, a, normal.exp(scope.ctx, a.args[1] * normal.log(scope.ctx, a.args[0])))
        while True:
            for a, one, other in corners(p, self.v):
                if (side := scope.sign(one - other)) is not None:
                    p = at(scope.ctx, p, a, one if side >= 0 else other)
                    break
            else:
                return p

    def kinks(self) -> list[Term]:
        """The places at which the body changes its branch."""
        gaps = [one - other for _, one, other in corners(self.f, self.v)]
        return [self.scope.term(z) for gap in gaps for z in zeros(self.scope.ctx, gap, self.v) if self.crosses(z)]

    def crosses(self, z: Poly) -> bool:
        return self.v not in z.variables and self.scope.sign(self.v.poly - z) is None

    def pointwise(self, inner: Scope, claim: Term) -> Fact:
        """A bound on the body. A sum of two bounds may need cases on which of two summands in the body is greater."""
        sums = [t for t in subterms(*self.body.args) if t.op == "add" and self.x in t.free and not t.loose]
        small, large = claim.args
        parts = collect(inner.poly(large), self.v)
        if len(sums) != 1 or len(parts) != 2:
            return inner.prove(claim)

        def by_one_part(case: Scope) -> Fact:
            bounds = [make("le", small, case.term(c * from_powers(part))) for part, c in parts.items()]
            return case.follows(claim, first(case.prove, bounds))

        return attempt(inner.cases, make("le", *sums[0].args), by_one_part) or inner.prove(claim)

    def function(self, body: Term | None = None) -> Term:
        return bind("fun", self.x, body or self.body)

    def like(self, body: Term) -> Term:
        """The same binder with another body."""
        return bind(self.t.op, self.x, body, *self.t.args[1:])

    def lies_beyond(self, g: Poly, side: int) -> bool:
        """Whether g seems to lie above the body (side 1) or below it. Of an unknown function, samples tell nothing."""
        return not is_scalar(self.body) or self.scope.sign((g - self.f) * side) in (0, 1)


def corners(p: Poly, v: Atom) -> Iterator[tuple[Atom, Poly, Poly]]:
    """Each `abs` and `max` of v, inner ones first, with the two values of which it is the greater."""
    for a in atoms(p):
        if a.op in ("abs", "max") and v in a.variables:
            yield a, a.args[0], -a.args[0] if a.op == "abs" else a.args[1]


def differentiated(scope: Scope, t: Term) -> Fact:
    """That the derivative t exists, and an equation for its value."""
    return analysis.differentiate(t, scope.all_of(analysis.smoothness(t)))
