"""The inequalities that hold for every sum and every mean: signs, Cauchy-Schwarz, and the triangle inequality."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, combinations_with_replacement

from ....algebra.building import over, times
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.polynomials import ONE, Poly
from ....kernel.terms import REAL, Term, make, number
from ..lemmas import call
from .operators import Operator, Part, combined
from .shapes import ZERO, arguments, find
from .steps import by_lemma, concluded, glance
from .study import Study, squared

MOST_PARTS = 8


def standard_estimates(study: Study) -> Iterator[Fact | None]:
    operator, parts = study.operator, dict(list(study.parts.items())[:MOST_PARTS])
    for part, p in parts.items():
        if part in study.named.values() and p.variables and (side := _sign(study, part)):
            yield operator.lift(ZERO, [(number(side), part)], "ge")
    for key, side, bound, _ in study.bounds():  # what bounds a norm is not negative
        if side > 0 and bound.lone in study.excess.variables and study.expansion.ctx.sign(key) > 0:
            sign = make("ge", study.term(bound), ZERO)
            if not glance(study.reasoner, sign, operator.known):
                size = study.reasoner.prove(make("ge", study.term(key), ZERO), operator.inside)
                lifted = size and operator.lift(sign.args[0], [], "ge", (*operator.inside, size))
                yield lifted and concluded(study.reasoner, sign, [lifted], operator.known)
    yield from associations(study)
    for f, factor, g, h in triples(study):
        fact = cauchy_schwarz(operator, f, study.term(factor), g, h)
        has_root = find(lambda t: t.op == "sqrt" and operator.variable not in t.free, study.goal)
        yield fact
        yield fact and root_of(operator, fact) if has_root else None


def triples(study: Study) -> Iterator[tuple[Part, Poly, Part, Part]]:
    """Parts f, g and h, with the c for which f^2 <= c*g*h. A part of which nothing is known is of no use."""
    parts = [*[part for part in study.parts if study.is_spoken_of(part)][:MOST_PARTS], study.operator.unit()]
    candidates = [part for part in parts if _sign(study, part) >= 0]
    for f in (part for part in parts if part is parts[-1] or part in (*study.named.values(), *study.estimated)):
        for g, h in combinations_with_replacement(candidates, 2):
            if factor := square_factor(study, f, g, h):
                yield f, factor, g, h


def associations(study: Study) -> Iterator[Fact | None]:
    """Chebyshev's inequality for two integrands that rise together, or that move against each other."""
    goal = study.excess
    for (a, g), (b, h) in combinations(study.own.items(), 2):
        if any({a, b} <= m.variables for m in goal.terms):
            for c, f in study.own.items():
                if study.ratio(study.parts[f], study.parts[g] * study.parts[h]) == ONE:
                    side = study.expansion.sign(derivative(goal, c))
                    yield _association(study.operator, number(side), f, g, h) if side else None


def _association(operator: Operator, side: Term, f: Part, g: Part, h: Part) -> Fact | None:
    """side*(g(x) - g(y))*(h(x) - h(y)) is never negative. Apply the operator in y, and then in x."""
    inner, against = operator.again(), times(-1, side)
    copies = [copy for part in (f, g, h) if (copy := inner.part(part.value))]
    if len(copies) < 3:
        return None
    weights = list(zip((side, times(against, h.integrand), times(against, g.integrand)), copies, strict=True))
    once = inner.lift(times(side, f.integrand), weights, "ge")
    twice = [(times(side, operator.mass), f), (times(against, h.value), g), (times(against, g.value), h)]
    return once and operator.lift(times(side, f.value), twice, "ge", (*operator.inside, once))


def _sign(study: Study, part: Part) -> int:
    return 1 if study.is_square(part) else study.expansion.ctx.sign(study.poly(part.integrand))


def square_factor(study: Study, f: Part, g: Part, h: Part) -> Poly | None:
    """A constant c for which f^2 <= c*g*h, unless that is trivial because g and h are alike."""
    size, first, second = (study.poly(part.integrand) for part in (f, g, h))
    if len(first.terms) > 12 or len(size.terms) > 6 or not study.is_unknown(first) or study.ratio(first, second):
        return None
    product = study.expansion.reduced(first * second)
    sizes = [size]
    if sides := arguments(f.integrand, "inner"):
        sizes.append(study.poly(times(*(call("norm", side) for side in sides))))
    for size in sizes if f is not g and f is not h else ():
        square = study.expansion.reduced(size * size)
        factor = study.ratio(square, product) or _bounded_ratio(study, square, product)
        if factor is not None and study.expansion.sign(factor) >= 0:
            return factor
    return None


def _bounded_ratio(study: Study, top: Poly, bottom: Poly) -> Poly | None:
    """A constant that a ratio of monomials is at most, if what is left of it is bounded."""
    if len(top.terms) != 1 or len(bottom.terms) != 1:
        return None
    ratio, bounded = study.expansion.quotient(top, bottom), study.ranges()
    for a, e in next(iter(ratio.terms)).powers:
        if e > 0 and a in bounded and a in bottom.variables and study.expansion.ctx.sign(a.poly) > 0:
            ratio = study.expansion.at(ratio, a, bounded[a][1])
    return None if any(map(study.varies, ratio.variables)) else ratio


def cauchy_schwarz(operator: Operator, f: Part, c: Term, g: Part, h: Part) -> Fact | None:
    """The value of f, squared, is at most c times the values of g and h: a quadratic in t is never negative."""
    reasoner, inside, known = operator.reasoner, operator.inside, operator.known
    if not (f.proof and g.proof and h.proof):
        return None
    t = reasoner.fresh("t", REAL, inside, operator.variable, f.integrand, g.integrand, h.integrand, c)
    quadratic = reasoner.lemma("quadratic_sign", f.integrand, times(c, g.integrand), h.integrand, t, known=inside)
    sign = quadratic and operator.lift(ZERO, [(c, g)], "ge")
    if not quadratic or not sign:
        return None
    weights = [(times(squared(t), c), g), (times(-2, t), f), (number(1), h)]
    lifted = operator.lift(ZERO, weights, "ge", (*inside, quadratic))
    values = f.value, times(c, g.value), h.value
    terms = make("sub", make("mul", squared(t), values[1]), make("mul", make("mul", number(2), t), f.value))
    always = lifted and concluded(reasoner, make("ge", make("add", terms, h.value), ZERO), [lifted], known)
    leading = concluded(reasoner, make("ge", values[1], ZERO), [sign], known)
    return always and by_lemma(
        reasoner, "quadratic_discriminant", values, [leading, rules.generalize(t, always)], known
    )


def root_of(operator: Operator, square: Fact) -> Fact | None:
    """From r^2 <= s, that r and -r are at most sqrt(s)."""
    power, bound = square.formula.args
    return by_lemma(operator.reasoner, "below_root", (power.args[0], bound), [square], operator.known)


def triangle(study: Study, norm: Term) -> Fact | None:
    """The norm of a vector that is affine in the operator's vectors is at most the value of the integrand's norm."""
    operator, (vector,) = study.operator, arguments(norm, "norm")
    pieces, weights, constant = [], [], ZERO
    for c, v in study.expansion.combination(vector):
        if integrand := operator.vector_integrand(v):
            pieces.append(call("*", c, integrand) if c is not number(1) else integrand)
            weights.append((times(-1, c), operator.projection(vector, v)))
        else:
            pieces.append(call("*", over(c, operator.mass), v))
            constant = combined(constant, [(times(-1, over(c, operator.mass)), call("inner", vector, v))])
    inner = reduce(lambda u, v: call("+", u, v), pieces)
    size = operator.whole(call("norm", inner))
    angle = study.reasoner.lemma("cauchy_schwarz", vector, inner, known=operator.inside)
    lifted = angle and operator.lift(constant, [(norm, size), *weights], "ge", (*operator.inside, angle))
    sign = lifted and operator.lift(ZERO, [(number(1), size)], "ge")
    if not lifted or not sign:
        return None
    product = concluded(study.reasoner, make("le", squared(norm), times(norm, size.value)), [lifted], operator.known)
    return product and concluded(study.reasoner, make("le", norm, size.value), [product, sign], operator.known)
