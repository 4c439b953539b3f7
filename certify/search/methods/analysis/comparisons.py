"""Simpler functions that seem to lie on one side of the body of an integral or a series."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from ....algebra.building import minus, over, plus, term, times
from ....algebra.polys import at, atoms, collect, outer_atoms
from ....algebra.solving import root
from ....kernel.errors import Rejected
from ....kernel.scalar import defined, normal
from ....kernel.scalar.context import PI, Context
from ....kernel.scalar.factoring import factor
from ....kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers, product, raised, total
from ....kernel.terms import RELATIONS, Term, make
from ...logic.shapes import is_scalar
from ...majorants import simpler_terms
from .binders import Opened, is_finite
from .scope import need

MOST = 16  # simpler functions for one body


def _stand_ins(ctx: Context, a: Atom, v: Atom) -> Iterator[Poly]:
    """The textbook bounds on a function, from either side."""
    u = a.args[0]
    match a.op:
        case "cos":
            yield from (ONE, -ONE, normal.exp(ctx, u * u * -normal.HALF), ONE - u * u * normal.HALF)
        case "sin":
            yield from (ONE, -ONE, u, u * 2 * raised(PI, -1), u - u * u * u * Fraction(1, 6))
        case "log":
            yield from (u - 1, ONE - normal.power(ctx, u, -1), normal.power(ctx, u, normal.HALF))
        case "atan":
            yield from (PI * normal.HALF, u)
        case "erfc":
            yield from (normal.exp(ctx, -u * u), ONE)
        case "floor":
            yield from (u, u - 1)
        case "max":
            yield from (*a.args, a.args[0] + a.args[1])
        case "abs":
            yield from (u, -u, ONE)
        case "lgamma" if not a.data:
            yield from (u * normal.log(ctx, u) - u + 1 - normal.log(ctx, u), (u - 1) * normal.log(ctx, u))
        case "base":
            yield from (c * from_powers(part) for part, c in collect(u, v).items())


def _variants(ctx: Context, f: Poly, v: Atom, ends: list[Poly]) -> Iterator[Poly]:
    moving = [a for a in reversed(atoms(f)) if v in a.variables and a.args]
    for a in moving:
        for value in _stand_ins(ctx, a, v):
            with suppress(Rejected):
                yield at(ctx, f, a, value)
        if a.op == "base" and len(parts := collect(a.args[0], v)) == 2:  # a sum is at most twice its greater term
            halves = [at(ctx, f, a, c * from_powers(part) * 2) for part, c in parts.items()]
            yield from (*halves, total(halves))
    content, powers = factor(f)
    for position, (q, e) in enumerate(powers):
        if v in q.variables:
            rest = product(normal.power(ctx, p, k) for j, (p, k) in enumerate(powers) if j != position) * content
            stand_ins = [at(ctx, q, v, end) for end in ends]
            if len(q.terms) > 1:
                stand_ins += [c * from_powers(part) for part, c in collect(q, v).items()]
            elif q.lone and q.lone.op == "exp":
                u = q.lone.args[0] * e
                yield from (rest, rest * (u + 1), rest * normal.power(ctx, ONE - u, -1))
                yield from (rest * normal.exp(ctx, at(ctx, u * raised(v.poly, -1), v, end) * v.poly) for end in ends)
            yield from (rest * normal.power(ctx, value, e) for value in stand_ins if value.terms)
    for a in outer_atoms(f):
        if a.op == "exp" and v in a.variables:  # Mills's trick: the factor v/low makes a Gaussian integrable
            yield from (f * v.poly * normal.power(ctx, end, -1) for end in ends if end.terms)
            break
    if len(f.terms) > 1:
        yield from (f - c * from_powers(part) for part, c in collect(f, v).items())


def _rewordings(t: Term, x: Term) -> Iterator[Term]:
    """The term with one part replaced by a textbook bound, or with one summand left out."""
    if x not in t.free or not is_scalar(t) or t.op == "sum":
        return
    one = term(1)
    match t.op:
        case "log":
            yield from (minus(t.args[0], one), minus(one, over(one, t.args[0])))
        case "exp":
            yield from (plus(one, t.args[0]), over(one, minus(one, t.args[0])))
        case "add" | "min" | "max":
            yield from t.args
        case "sub":
            yield t.args[0]
        case "pow" if x not in t.args[1].free and t.args[1].op != "num":  # 1 + u <= exp(u), and Bernoulli's inequality
            yield make("exp", times(t.args[1], minus(t.args[0], one)))
            yield make("max", term(0), plus(one, times(t.args[1], minus(t.args[0], one))))
    for position, arg in enumerate(t.args):
        yield from (make(t.op, *t.args[:position], new, *t.args[position + 1 :]) for new in _rewordings(arg, x))


def stated_bounds(here: Opened) -> Iterator[Poly]:
    """The body with each value of an unknown function replaced by what the general facts compare it with."""
    scope, found = here.scope, [here.f]
    facts = [*scope.reasoner.instances([here.body], scope.known), *scope.known]
    formulas = [fact.formula for fact in facts if here.x in fact.formula.free and fact.formula.op in RELATIONS]
    for a in [a for a in outer_atoms(here.f) if a.op == "opaque" and here.v in a.variables][:2]:
        gaps = [scope.poly(make("sub", *formula.args)) for formula in formulas if all(map(is_finite, formula.args))]
        sizes = [
            at(scope.ctx, p, b, a.poly) for p in gaps for b in outer_atoms(p) if b.op == "abs" and b.args == (a.poly,)
        ]
        values = [solved.value for p in (*gaps, *sizes) if (solved := root(scope.ctx, p, a))]
        found = [at(scope.ctx, g, a, value * side) for g in found for side in (1, -1) for value in values[:3]]
    yield from (g for g in found[:6] if not any(a.op == "opaque" and here.v in a.variables for a in atoms(g)))


def simpler(here: Opened, side: int) -> Iterator[Poly]:
    """Functions above the body if `side` is 1, or else below it: first by one change, then by two."""
    scope, v = here.scope, here.v
    ends = [scope.poly(end) for end in here.t.args[1:] if is_finite(end)]
    found = [here.f]
    for position in range(4):
        if position >= len(found) or scope.reasoner.exhausted:
            break
        candidates: list[Poly] = []
        for wording in islice(_rewordings(here.body, here.x), 20 if position == 0 else 0):
            with suppress(Rejected):
                if scope.plausible(defined(wording)):
                    candidates.append(scope.poly(wording))
        with suppress(Rejected):
            candidates.extend(simpler_terms(scope.ctx, found[position], v, (need(ends)[0], ends[-1]), side))
        with suppress(Rejected):
            candidates.extend(_variants(scope.ctx, found[position], v, ends))
        for g in dict.fromkeys(candidates):
            scope.reasoner.spend(0.001)
            if g not in found and len(found) <= MOST and g.terms and here.lies_beyond(g, side):
                found.append(g)
                yield g
    if here.lies_beyond(ZERO, side):
        yield ZERO
