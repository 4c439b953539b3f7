"""Parts that independence gives: products of independent factors, and the variance of a sum."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from ....algebra.building import minus, plus, times
from ....algebra.convert import tidy
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import Poly, from_powers
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, SCALARS, Term, bind, body_at, make, number, subterms
from ...logic.context import parts
from ...logic.shapes import RING, head
from ..lemmas import call
from ..sums.extrema import limits_of
from ..sums.operators import Part
from ..sums.shapes import arguments, at, families, find, function, law_of, replaced
from ..sums.steps import Known, glance
from ..sums.study import Study, squared

if TYPE_CHECKING:
    from .means import Mean


def product_parts(mean: Mean, study: Study) -> Iterator[Part]:
    pairs = [args for _, args in mean.facts("independent_pair")]
    terms = study.varying_terms()
    for _, (family,) in mean.facts("independent_family"):
        members = find(lambda t: t.op == "apply" and t.args[0].plain is family.plain, *terms)  # noqa: B023
        for first, second in combinations(members[:4], 2):
            if glance(mean.reasoner, make("ne", first.args[1], second.args[1]), mean.known):
                pairs.append((first, second))
        for total in find(lambda t: t.op == "sum" and mean.variable in t.free, *terms):
            yield from _sum_parts(mean, study, family, total)
        for whole in find(lambda t: t.op == "product" and mean.variable in t.free, *terms):
            if f := _term_function(mean, family, whole):
                yield mean.given("independent_factors", family, f, *whole.args[1:])
    for key in study.monomials() if pairs else ():
        for first, second in pairs:
            if part := _product(mean, study, key, first, second):
                yield part
                break


def orthogonal_parts(mean: Mean, study: Study) -> Iterator[Part]:
    """The mean square of a sum whose terms may be orthogonal, as martingale differences are."""
    x, monomials = mean.variable, study.monomials()
    for total in find(lambda t: t.op == "sum" and x in t.free, *(part.integrand for part in study.own.values())):
        general = [f.formula for f in mean.known if f.formula.op == "forall" and families(f.formula) & families(total)]
        vanishes = any(t.op == "eq" and law_of(t.args[0]) for t in subterms(*general))
        if vanishes and total.sort in (*SCALARS, VEC) and not mean.facts("independent_family"):
            i = mean.reasoner.fresh(total.name, INTEGER, mean.inside, mean.goal, total)
            name = "orthogonal_norms" if total.sort == VEC else "orthogonal_squares"
            part = mean.given(name, function(i, mean.function(body_at(total, i))), *total.args[1:])
            if study.poly(part.integrand) in monomials:
                yield part


def through(mean: Mean, t: Term, variable: Term) -> Term | None:
    """The function f with t = f(variable(x)), if t depends on the outcome in no other way."""
    x = mean.variable
    y = mean.reasoner.fresh("y", at(variable, x).sort, mean.inside, t, x)
    body = replaced(t, at(variable, x), y)
    return function(y, body) if x not in body.free and y in body.free else None


def _product(mean: Mean, study: Study, key: Poly, first: Term, second: Term) -> Part | None:
    (monomial,) = key.terms
    x = mean.variable
    if sides := arguments(study.term(key), "inner"):
        for u, v in (sides, sides[::-1]):
            f, g = through(mean, u, first), through(mean, v, second)
            for values, side in (((first, second, f, g), v), ((second, first, g, f), u)) if f and g else ():
                if mean.reasoner.recall(call("integrable_vector", mean.law, function(x, side)), mean.inside):
                    return mean.given("independent_inner", *filter(None, values))
    ours = [pair for pair in monomial.powers if through(mean, study.term(pair[0].poly), first)]
    left = study.term(from_powers(ours))
    right = study.term(from_powers(pair for pair in monomial.powers if pair not in ours))
    f, g = through(mean, left, first), through(mean, right, second)
    if not f or not g:
        return None
    return mean.given("independent_product", first, second, f, g)


def _term_function(mean: Mean, family: Term, whole: Term) -> Term | None:
    """The function f for which term i of a sum or a product is f(i, X(i))."""
    i = mean.reasoner.fresh(whole.name, INTEGER, mean.inside, mean.goal, whole)
    f = through(mean, body_at(whole, i), at(family, i))
    return f and function(i, f)


def _sum_parts(mean: Mean, study: Study, family: Term, total: Term) -> Iterator[Part]:
    """For a sum of independent terms: its exponential moments, and its mean square about its mean."""
    reasoner, x, (low, high) = mean.reasoner, mean.variable, total.args[1:]
    i = reasoner.fresh(total.name, INTEGER, mean.inside, mean.goal, total)
    term = body_at(total, i)
    f = through(mean, term, at(family, i))
    if f is None or total.sort not in (*SCALARS, VEC):
        return
    is_vector = total.sort == VEC
    for key in [] if is_vector else study.monomials():
        if rate := study.rate(key, study.poly(total)):
            yield mean.given("independent_exponential", family, function(i, f), study.term(rate), low, high)
    local = (*mean.known, *parts(rules.assume(make("and", make("le", low, i), make("le", i, high)))))
    centre = _stated_mean(mean, term, local)
    if centre is None and (own := _stated_mean(mean, at(family, i, x), local)) and _is_affine(term, at(family, i, x)):
        centre = replaced(term, at(family, i, x), own)
    centre = centre or _mean_of(mean, term)
    if not is_vector and not study.poly(centre).terms:
        centre = number(0)
    count = tidy(plus(minus(high, low), 1))
    if i in centre.free:
        middle = bind("sum", i, centre, low, high)
    else:
        middle = call("*", count, centre) if is_vector else times(count, centre)

    def square(u: Term, v: Term) -> Term:
        return squared(call("norm", call("+", u, call("*", number(-1), v))) if is_vector else make("sub", u, v))

    spread = bind("sum", i, call("mean", mean.law, function(x, square(term, centre))), low, high)
    values = family, function(i, f), function(i, centre), middle, low, high
    name = "independent_norms" if is_vector else "independent_squares"
    yield mean.new_part(square(total, middle), spread, partial(mean.lemma, name, *values))


def _mean_of(mean: Mean, term: Term) -> Term:
    return call("mean_vector" if term.sort == VEC else "mean", mean.law, mean.function(term))


def _stated_mean(mean: Mean, term: Term, known: Known) -> Term | None:
    """What a fact says that the mean of the term is."""
    if term.sort not in (*SCALARS, VEC):
        return None
    value = _mean_of(mean, term)
    formulas = (fact.formula for fact in (*known, *mean.reasoner.instances([value], known)))
    return next((f.args[1] for f in formulas if f.op == "eq" and f.args[0].plain is value.plain), None)


def _is_affine(term: Term, inner: Term) -> bool:
    """A guess: no function but + and * stands above the inner term."""
    above = find(lambda t: t is not inner and inner in subterms(t), term)
    return all(t.op in RING or (t.op == "apply" and head(t) in ("+", "*")) for t in above)


def all_at_once(mean: Mean, probability: Term) -> Fact | None:
    """A bound on the chance that the least of independent terms is large, or that the greatest is small."""
    event = at(arguments(probability, "Pr")[1], mean.variable)
    for _, (family,) in mean.facts("independent_family"):
        for extreme in find(limits_of, event)[:1]:
            i = mean.reasoner.fresh(extreme.name, INTEGER, mean.known, mean.goal, mean.variable)
            f, limits = through(mean, replaced(event, extreme, body_at(extreme, i)), at(family, i)), limits_of(extreme)
            if f and limits:
                return mean.lemma("independent_events", family, function(i, f), mean.function(event), *limits)
    return None
