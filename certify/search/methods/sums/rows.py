"""Pointwise inequalities that are worth offering to elimination, beyond the facts as they are stated.

None of them is trusted or even proved by itself: it only suggests multipliers, and the pointwise proof does the rest.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, combinations_with_replacement

from ....algebra.building import minus, over, plus
from ....algebra.polys import atoms, coefficient_of, is_linear_in, outer_atoms
from ....kernel.errors import Rejected
from ....kernel.logic.rules import Fact
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.normal import absolute, log
from ....kernel.scalar.polynomials import ONE, ZERO, total
from ....kernel.scalar.translation import atom_of
from ....kernel.sorts import VEC
from ....kernel.terms import SCALARS, Term, bind, make, number, substitute, variable
from ..lemmas import call
from .shapes import arguments, at, body_of, distinct, families, find, function, replaced
from .study import Row, Study

MOST_INNER = 8


def enrich(study: Study) -> None:
    study.rows += [*_linearity(study)]
    study.rows += [*_products(study), *_cross_terms(study)]
    study.rows += [*_events(study), *_corners(study), *_logarithms(study), *_exponentials(study), *_monotone(study)]
    study.rows += [*_vector_equations(study)]
    study.rows += [*_variances(study)]
    _project(study)


def _products(study: Study) -> Iterator[Row]:
    """What bounds on a term say of its square, and of its product with a term whose absolute value occurs."""
    bounds, reduced = list(study.bounds()), study.expansion.reduced
    for key, side, bound, row in bounds:
        if side > 0 and study.expansion.ctx.sign(key) > 0:
            yield Row(reduced(bound * bound - key * key), False, row.facts)
    sizes = dict.fromkeys(a for p in study.parts.values() for a in atoms(p) if a.op == "abs" and study.varies(a))
    for (key, side, bound, row), (other, other_side, other_bound, second) in combinations(bounds, 2):
        if key == other and side != other_side:
            facts = row.facts + second.facts
            yield Row(reduced((bound - key) * (key - other_bound)), False, facts)
            width, centred = (bound - other_bound) * side, key * 2 - bound - other_bound
            for size in sizes:
                yield from (Row(size.poly * width + size.args[0] * centred * way, False, facts) for way in (1, -1))


def _linearity(study: Study) -> Iterator[Row]:
    """A sum or a mean inside an integrand is the combination of those of its monomials."""
    inner = [t for t in study.varying_unknowns() if (t.op == "sum" and t.sort in SCALARS) or arguments(t, "mean")]
    present = study.excess.variables.union(*(key.variables for key in study.monomials()))
    for t in inner[:MOST_INNER]:
        f = body_of(t) if t.op == "sum" else arguments(t, "mean")[1]
        y = study.reasoner.fresh("", f.sort.args[0], study.operator.inside, study.goal, t)
        pieces = study.expansion.split(study.poly(at(f, y)), y)
        if len(pieces) > MOST_INNER:
            continue
        values = {key: study.poly(_applied_to(t, y, study.term(key))) for key in pieces}
        # The mean of a monomial may not exist unless something already speaks of it.
        if t.op == "sum" or all(value.variables <= present for value in values.values()):
            difference = study.poly(t) - total(c * values[key] for key, c in pieces.items())
            yield from [Row(difference, True)] if difference.terms else []


def _applied_to(model: Term, y: Term, monomial: Term) -> Term:
    """What the sum or the mean in the model makes of a monomial in y."""
    events = [arguments(t, "indicator")[0] for t in find(lambda t: arguments(t, "indicator"), monomial)]
    if model.op != "sum":
        law = arguments(model, "mean")[0]
        if arguments(monomial, "indicator"):
            return call("Pr", law, function(y, events[0]))
        return call("mean", law, function(y, monomial)) if y in monomial.free else monomial
    for event in events:
        if event.op == "eq" and y in event.args and y not in (picked := event.args[event.args[0] is y]).free:
            rest = replaced(monomial, call("indicator", event), number(1))
            return substitute(rest, {y: picked}) if picked.sort == y.sort else rest
    low, high = model.args[1:]
    return bind("sum", y, monomial, low, high) if y in monomial.free else plus(minus(high, low), 1)


def _cross_terms(study: Study) -> Iterator[Row]:
    """|2*u*v| <= u^2 + v^2, for neighbouring terms of a sequence, whose squares may then telescope."""
    monomials = study.monomials()
    for key in monomials if study.operator.variable.sort in SCALARS else ():
        sides = arguments(study.term(key), "inner")
        factors = sides or [study.term(a.poly) for a in outer_atoms(key)]
        if len(factors) == 2 and families(factors[0]) == families(factors[1]):
            u, v = (study.poly(call("sq", t) if sides else make("mul", t, t)) for t in factors)
            if u in monomials and v in monomials:
                yield from (Row(u + v + key * twice, False) for twice in (2, -2))


def _events(study: Study) -> Iterator[Row]:
    """A bound holds on an event and off it, and an indicator is between 0 and 1."""
    monomials = study.monomials()
    indicators = [a for a, ends in study.expansion.two_valued.items() if ends == (ZERO, ONE) and study.varies(a)]
    for a in indicators:
        for key, _, _, row in study.bounds():
            if key * a.poly in monomials:
                yield from (Row(row.poly * event, False, row.facts) for event in (a.poly, ONE - a.poly))
        for key in monomials:
            rest = coefficient_of(key, a)
            if rest.variables and study.expansion.ctx.sign(rest) > 0 and rest in monomials:
                yield Row(rest - key, False)
    for key in monomials:
        if len(key.variables) > 1 and key.variables <= set(indicators):  # Bonferroni
            yield Row(key - 1 + total(ONE - a.poly for a in key.variables), False)


def _corners(study: Study) -> Iterator[Row]:
    """An absolute value or a maximum in an integrand is at least each of its sides."""
    for key in study.monomials():
        if (a := key.lone) and a.op in ("abs", "max") and any(key in study.split(p) for p in study.parts.values()):
            sides = a.args if a.op == "max" else (a.args[0], -a.args[0])
            yield from (Row(key - side, False) for side in sides)
            distance = absolute(study.expansion.ctx, sides[0] - sides[1])
            if a.op == "max" and distance in study.monomials():
                yield Row(key * 2 - sides[0] - sides[1] - distance, True)


def _logarithms(study: Study) -> Iterator[Row]:
    """1 - 1/z <= log(z) <= z - 1, for z as it stands or scaled by what a logarithm outside the integrand holds."""
    x, hole = study.operator.variable, variable("§")
    outside = [t.args[0] for t in find(lambda t: t.op == "log" and x not in t.free, study.goal)][:1]
    for part in study.own.values():
        for logarithm in find(lambda t: t.op == "log" and x in t.free, part.integrand)[:1]:
            p = study.poly(replaced(part.integrand, logarithm, hole))
            weight = coefficient_of(p, atom_of(hole))
            if not is_linear_in(p, atom_of(hole)) or not (side := study.expansion.sign(weight)):
                continue
            scaled = [make(op, logarithm.args[0], scale) for scale in outside for op in ("mul", "div")]
            for z in (logarithm.args[0], *scaled):
                value, its_log = study.poly(z), study.poly(make("log", z))
                for difference in (value - 1 - its_log, its_log - 1 + study.poly(over(1, z))):
                    yield Row(study.expansion.simplified(difference * weight * side), False)


def _exponentials(study: Study) -> Iterator[Row]:
    """The tangent of exp(z) where it equals what its average is at most, for a z that is itself an integrand."""
    for part, p in study.parts.items():
        if part in study.own.values() or not study.is_spoken_of(part) or len(p.terms) != 1:
            continue
        for other in study.own.values():
            level = study.expansion.quotient(study.ceiling(part), study.poly(study.operator.mass))
            if (rate := study.rate(p, study.parts[other])) and study.expansion.sign(level) > 0:
                yield Row(p - level * (rate * study.parts[other] + 1 - log(study.expansion.ctx, level)), False)


def _monotone(study: Study) -> Iterator[Row]:
    """A root, a reciprocal or the like of an unknown, against the same of what a fact bounds that unknown by."""
    expansion = study.expansion
    for row in study.rows:
        unknowns = [a for a in expansion.sources(row.poly) if study.varies(a)]
        slope = coefficient_of(row.poly, unknowns[0]).number if len(unknowns) == 1 else None
        if not slope or row.exact or not is_linear_in(row.poly, a := unknowns[0]):
            continue
        bound = a.poly - row.poly * Fraction(1, slope)
        for key in (key for part in study.own.values() for key in study.split(study.parts[part])):
            if a in key.variables and not is_linear_in(key, a) and any(map(study.varies, bound.variables)):
                with suppress(Rejected):  # a corner
                    side = expansion.sign(derivative(key, a) * slope)
                    yield Row((key - expansion.at(key, a, bound)) * side, False, row.facts)


def _variances(study: Study) -> Iterator[Row]:
    """The square of an integrand less its average is never negative."""
    monomials, operator = study.monomials(), study.operator
    for part, p in list(study.parts.items()):
        if p.lone and study.expansion.reduced(p * p) in monomials and p * p not in study.parts.values():
            centred = p - study.expansion.quotient(study.poly(part.value), study.poly(operator.mass))
            yield Row(study.expansion.reduced(centred * centred), False)
    for vector in study.vectors:
        integrand = operator.vector_integrand(vector)
        assert integrand is not None
        square = study.poly(call("sq", integrand))
        if square in monomials and square not in study.parts.values():
            centred_vector = call("+", integrand, call("*", over(number(-1), operator.mass), vector))
            yield Row(study.poly(call("sq", centred_vector)), False)


def _equations(study: Study) -> list[Fact]:
    x, inside = study.operator.variable, study.operator.inside
    return [f for f in inside if f.formula.op == "eq" and f.formula.args[0].sort == VEC and x in f.formula.free]


def _vector_equations(study: Study) -> Iterator[Row]:
    for fact in _equations(study):
        left, right = (study.poly(call("sq", side)) for side in fact.formula.args)
        yield Row(left - right, True, (fact,))


def _project(study: Study) -> None:
    """Pair each constant vector in an inner product with the operator's vectors, and with equations of vectors."""
    x, equations = study.operator.variable, _equations(study)

    def made_of(*vectors: Term | None) -> set[Term]:
        return {v for u in vectors if u for _, v in study.expansion.combination(u)}

    done = set()
    for product in distinct(t for t in study.varying_unknowns() if arguments(t, "inner")):
        sides = arguments(product, "inner")
        for u, v in (sides, sides[::-1]):
            if x in u.free:
                continue
            for vector in study.vectors:
                if v in made_of(study.operator.vector_integrand(vector)):
                    study.projection(u, vector)
            for fact in equations:
                if (u, fact) not in done and v in made_of(*fact.formula.args):
                    done.add((u, fact))
                    left, right = (study.poly(call("inner", u, side)) for side in fact.formula.args)
                    study.rows.append(Row(left - right, True, (fact,)))


def add_roots(study: Study) -> None:
    """New parts for the monomials that Cauchy-Schwarz can bound by the parts at hand."""
    spoken = [p for part, p in study.parts.items() if study.is_spoken_of(part) and len(p.terms) <= 6][:6]
    products = [study.expansion.reduced(g * h) for g, h in combinations_with_replacement([*spoken, ONE], 2) if g != h]
    for key in study.monomials():
        if study.is_unknown(key) and not any(study.ratio(p, key) for p in study.parts.values()):
            square = study.expansion.reduced(key * key)
            if sides := arguments(study.term(key), "inner"):
                square = study.poly(make("mul", *(call("sq", side) for side in sides)))
            if any(study.ratio(product, square) for product in products):
                study.estimated.append(study.add(study.operator.whole(study.term(key))))
