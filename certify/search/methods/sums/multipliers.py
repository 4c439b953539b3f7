"""Weights for the integrands that elimination does not find: the goal's tangent, and guesses from the facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....algebra.polys import coefficient_of, is_linear_in
from ....kernel.errors import Rejected
from ....kernel.logic.rules import Fact
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.polynomials import ONE, ZERO, Poly, total
from ....kernel.terms import Term
from ..reasoner import GLANCE
from .elimination import Plan
from .operators import Part
from .shapes import arguments, is_comparison
from .study import Study, Weighting


def tangent_of(study: Study) -> dict[Part, Poly]:
    """The slope of the goal in each of its parts."""
    weights: dict[Part, Poly] = {}
    for a, t in study.expansion.sources(study.excess).items():
        vectors = [v for v in arguments(t, "inner") or arguments(t, "norm") if study.operator.vector_integrand(v)]
        if a not in study.own and not vectors:
            continue
        try:
            slope = derivative(study.excess, a)
        except Rejected:  # a corner
            return {}
        if arguments(t, "norm"):
            found = [(study.projection(vectors[0], vectors[0]), study.expansion.quotient(slope, a.poly))]
        elif len(vectors) == 2:
            found = [(study.projection(*vectors), slope), (study.projection(*reversed(vectors)), slope)]
        else:
            found = [(study.own[a], slope)]
        for part, weight in found:
            weights[part] = weights.get(part, ZERO) + weight
    needs = (need for c in weights.values() for need in conditions(study.term(c)) if is_comparison(need))
    return weights if not study.bent or all(_is_plainly_so(study, need) for need in needs) else {}


def _is_plainly_so(study: Study, condition: Term) -> bool:
    """Whether a tangent's condition holds. A root has no tangent at 0, and few goals keep a value from that."""
    with study.reasoner.limited(2 * GLANCE):
        return bool(study.reasoner.prove(condition, study.operator.known))


def guesses(study: Study, plans: Sequence[Plan], tangent: Weighting) -> Iterator[Plan]:
    """Plans that leave work to the pointwise proof, among them those that a fact about parts suggests."""
    open_plans = [plan for plan in plans if plan.doubtful]
    suggested = [Plan(weights, {}, ()) for weights in _suggested(study, dict(tangent), study.linked, 2)]
    keeping = [plan for plan in open_plans if plan.facts and study.operator.may_keep(study, plan.rest)]
    touching = [Plan(weights, {}, ()) for weights in _touching(study, tangent)]
    plain = Plan(dict(tangent), {}, ())
    likely = [*keeping[:1], *_all_events(study, tangent), *suggested[:2], *touching, plain]
    if len(tangent) > 1 and not study.outer(tangent).terms:  # the goal speaks of nothing that a fact could supply
        likely.insert(len(keeping[:1]), likely.pop())
    for plan in (*likely, *open_plans[:2], *suggested[2:]):
        if plan.weights and _is_promising(study, plan.weights):
            yield plan


def _all_events(study: Study, weights: Weighting) -> Iterator[Plan]:
    """A union bound: each event that a fact bounds counts as much as the goal's own."""
    events = [part for part in study.named.values() if arguments(part.integrand, "indicator")]
    others = [part for part in events if part not in weights]
    if len(weights) == 1 and len(events) - 1 == len(others) > 1:
        (size,) = (c * study.expansion.sign(c) for c in weights.values())
        facts = [study.excess_of(fact) for fact in study.linked if is_comparison(fact.formula)]
        names = {part: a for a, part in study.named.items()}
        sides = {part: study.expansion.sign(total(coefficient_of(p, names[part]) for p in facts)) for part in others}
        yield Plan({**weights, **{part: size * -side for part, side in sides.items() if side}}, {}, ())


def _touching(study: Study, weights: Weighting) -> Iterator[dict[Part, Poly]]:
    """If all that varies is a function of one unknown, take off its tangent at that unknown's average."""
    p = total(c * study.parts[part] for part, c in weights.items())
    unknowns = [a for a in p.variables if study.varies(a)]
    for part, q in study.parts.items():
        if unknowns == [q.lone] and part not in weights and study.is_spoken_of(part):
            average = study.expansion.quotient(study.ceiling(part), study.poly(study.operator.mass))
            with suppress(Rejected):  # a corner
                yield {**weights, part: -study.expansion.at(derivative(p, unknowns[0]), unknowns[0], average)}


def _is_promising(study: Study, weights: Weighting) -> bool:
    """Whether each part that the weights bring in has a fact to bound it."""
    sources = study.expansion.sources
    spoken = {a for fact in study.linked if is_comparison(fact.formula) for a in study.excess_of(fact).variables}
    spoken |= study.excess.variables.union(*(study.parts[part].variables for part in study.own.values()))
    return all(a in spoken or a not in study.named for a in sources(study.outer(weights)))


def _suggested(
    study: Study, weights: dict[Part, Poly], facts: Sequence[Fact], depth: int, used: Poly = ZERO
) -> Iterator[dict[Part, Poly]]:
    """Subtract from the goal a multiple of a fact, so that a constant term or the coefficient of a part goes."""
    outer = study.outer(weights) - used
    for position, fact in enumerate(facts if depth else ()):
        if not is_comparison(fact.formula) or (study.relation == "eq" and fact.formula.op != "eq"):
            continue
        p = study.excess_of(fact)
        names = [a for a in study.named if a in p.variables]
        if not names or all(a in study.own for a in names) or not all(is_linear_in(p, a) for a in names):
            continue
        slopes = {study.named[a]: coefficient_of(p, a) for a in names}
        rest = p - total(slopes[study.named[a]] * a.poly for a in names)
        for factor in _factors(study, outer, rest, weights, slopes):
            if fact.formula.op == "eq" or study.expansion.sign(factor) >= 0:
                more = {part: weights.get(part, ZERO) - factor * slopes.get(part, ZERO) for part in weights | slopes}
                more = {part: c for part, c in more.items() if c.terms}
                yield from _suggested(study, more, facts[position + 1 :], depth - 1, used + factor * p)
                yield more


def _factors(study: Study, outer: Poly, rest: Poly, weights: Weighting, slopes: Weighting) -> list[Poly]:
    quotient, found = study.expansion.quotient, []
    for m, c in rest.items():
        for a in sorted(m.variables, key=repr):
            alike = total(k.poly * b for k, b in outer.items() if dict(k.powers).get(a) == dict(m.powers).get(a, 0))
            if alike.terms:
                found.append(quotient(alike, m.poly * c))
    if outer.terms and rest.terms:
        found.append(quotient(outer, rest))
    # A multiplier may also be that of a like term: of X for |X|, or of X^2 for a bounded X.
    ours = study.split(total(c * study.parts[part] for part, c in weights.items()))
    theirs = study.split(total(c * study.parts[part] for part, c in slopes.items()))
    for key, size in theirs.items():
        found += [quotient(b, size) for k, b in ours.items() if k != ONE and k.variables == key.variables]
    strange = study.expansion.sources(rest).keys() - study.excess.variables
    return [factor for factor in dict.fromkeys(found) if factor.variables.isdisjoint(strange)][:3]
