"""Concrete finite sums that the scalar prover leaves open: binomial moments, alternating sums and Taylor's sums."""

from __future__ import annotations

from functools import lru_cache

from ....algebra.building import ZERO, minus, plus, term, times
from ....algebra.polys import cancelled
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal, polynomials
from ....kernel.terms import RELATIONS, Term, bind, make, substitute, subterms
from .binders import Opened, is_concrete, replaced
from .combinations import Residues, combination
from .scope import Scope, attempt, first, need
from .series import geometric_ratio, without_signs

MOST_MOMENTS = 5


def _is_special(t: Term) -> bool:
    is_sign = t.op == "pow" and t.args[0] in (term(-1), make("neg", term(1)))
    return bool(t.loose) and (is_sign or t.op in ("binomial", "factorial"))


@lru_cache(maxsize=1 << 10)
def special_sums(goal: Term) -> list[Term]:
    """The sums of a comparison whose length is not a number, and whose terms hold a binomial, a factorial or a sign."""
    sums = [t for t in subterms(goal) if t.op == "sum" and not t.loose and t.args[2].free and is_concrete(t)]
    return [t for t in sums if any(map(_is_special, subterms(t.args[0])))] if goal.op in RELATIONS else []


def _binomial(here: Opened, shift: int) -> Fact:
    """An equation for the sum, as a multiple of the binomial theorem's for n + shift plus a part that telescopes."""
    scope, k, (low, n) = here.outer, here.x, here.t.args[1:]
    ctx, v = here.scope.ctx, here.v
    ratio = geometric_ratio(ctx, here.f, v)
    x, top = scope.term(ratio), plus(n, shift)
    plain = make("mul", make("binomial", top, k), make("pow", x, k))
    g = substitute(plain, {k: plus(k, shift)})
    b, j = here.scope.poly(g), v.poly + shift
    following = b * (scope.poly(n) - v.poly) * ratio  # j + 1 times the next term
    powers = [[normal.power(ctx, base, e) for base in (v.poly, v.poly + 1)] for e in range(MOST_MOMENTS)]
    basis = [b, *(b * j * now - following * later for now, later in powers)]
    support = need(Residues(v, len(basis) + 3).support(here.f, basis))
    weights = dict(zip(support, combination(ctx, here.f, [basis[p] for p in support], v), strict=True))
    factor = polynomials.total(w * powers[p - 1][0] for p, w in weights.items() if p)
    rest, c = times(here.scope.term(factor * j), g), scope.term(weights.get(0, polynomials.ZERO))
    step = make("sub", make("add", make("mul", c, g), rest), substitute(rest, {k: make("add", k, term(1))}))
    termwise = scope.throughout(
        k, here.guard, lambda inner: inner.cases(make("lt", k, n), lambda case: case.prove(make("eq", here.body, step)))
    )
    functions = map(here.function, (here.body, g, rest))
    reduced = scope.lemma("sum_reduced", *functions, c, low, n, at_hand=[termwise])
    whole = scope.prove(make("eq", bind("sum", k, plain, ZERO, top), make("pow", plus(x, 1), top)))
    left_out = bind("sum", k, plain, ZERO, minus(plus(low, shift), 1))
    moved = make("eq", bind("sum", k, g, low, n), bind("sum", k, plain, plus(low, shift), top))
    facts = [whole, *([scope.prove(moved)] if shift else [])]
    known = scope.scalar(make("eq", moved.args[0], minus(whole.formula.args[1], left_out)), *facts)
    return scope.reasoner.rewritten(reduced, [known])


def _alternating(here: Opened) -> Fact:
    size, s = without_signs(here)
    return here.outer.lemma("alternating_sum", here.function(), here.function(size), s, *here.t.args[1:])


def _taylor(here: Opened) -> Fact:
    """What the sum lacks of a multiple of exp(x)."""
    scope, k, n = here.outer, here.x, here.t.args[2]
    powers = [t for t in subterms(here.body) if t.op == "pow" and t.args[1] is k]
    x = powers[0].args[0] if len(powers) == 1 else scope.term(geometric_ratio(here.scope.ctx, here.f, here.v))
    plain = here.scope.poly(make("div", make("pow", x, k), make("factorial", k)))
    need(here.v not in cancelled(here.scope.ctx, here.f * normal.power(here.scope.ctx, plain, -1)).variables)
    return scope.lemma("exponential_remainder", x, n)


def by_special_sums(scope: Scope, goal: Term) -> Fact:
    t = special_sums(goal)[0]
    here = Opened(scope, t)
    if not any(part.op == "binomial" for part in subterms(here.body)):
        return scope.scalar(goal, attempt(_alternating, here) or _taylor(here))
    equation = first(lambda shift: _binomial(here, shift), (0, 1))
    return scope.follows(goal, equation, scope.prove(replaced(goal, t, equation.formula.args[1])))
