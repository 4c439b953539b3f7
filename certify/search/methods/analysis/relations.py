"""A comparison with binders in it: each is replaced by its value, or else by a bound on the side that helps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from ....algebra.building import ONE, plus, times
from ....kernel.logic.rules import Fact
from ....kernel.scalar.domains import conditions
from ....kernel.terms import Term, make, subterms
from ...logic.shapes import is_scalar
from . import extrema, general, growth, integrals, nested, ranges, series
from .binders import EXTREMA, LIMITS, Bound, Opened, binders_in, is_concrete, outermost, replaced
from .derivatives import derivative_value
from .estimates import best_point
from .quadrature import enclosures
from .scope import Scope, Stuck, attempt, first, last_part, need, some


class Hopeless(Stuck):
    """The goal is equivalent to one that a sample contradicts."""


def with_inner_values(scope: Scope, t: Term) -> Fact:
    """An equation between an integral or a series and the same with closed forms for the binders in its body."""
    need(t.op in general.LINEAR and is_concrete(t))
    here = Opened(scope, t)
    equations = need([closed_form(here.scope, u) for u in outermost(here.body) if here.x in u.free])
    simpler = scope.reasoner.normal(here.body, equations)[0]
    return general.combination(here, [(ONE, simpler)], here.body)[-1]


def equation_for(scope: Scope, t: Term) -> Fact:
    """An equation between a binder and a closed form, or a term with simpler binders."""
    if t.op == "derivative":
        need(t.args[0].op != "apply" or t.args[0].args[1].op != "bound")  # f'(a) is as simple as it gets
        return last_part(derivative_value(scope, t, closed_form))
    if t.op in ("greatest", "least"):
        return extrema.as_bound(extrema.Extremum(scope, t))
    if t.op in ("product", "infinite_product"):
        return last_part(scope.lemma(f"{t.op}_exponential", Opened(scope, t).function(), *t.args[1:]))
    if t.op in LIMITS:
        need(is_concrete(t))
        return last_part(growth.limit_of(scope, t))
    need(t.op not in EXTREMA)
    if equation := attempt(with_inner_values, scope, t):
        return equation
    return integrals.integral_value(scope, t) if t.op == "integral" else series.series_value(scope, t)


def closed_form(scope: Scope, t: Term) -> Fact:
    equation = extrema.extremum_value(scope, t) if t.op in EXTREMA else equation_for(scope, t)
    value = equation.formula.args[1]
    need(t.op != "product")
    return scope.reasoner.rewritten(equation, [closed_form(scope.using(equation), u) for u in binders_in(value)])


def by_equations(scope: Scope, goal: Term, equations: list[Fact]) -> Fact:
    scope = scope.using(*equations)
    simpler = scope.reasoner.normal(goal, equations)[0]
    need(simpler is not goal)
    if is_scalar(simpler) and not scope.plausible(simpler):
        raise Hopeless("the goal seems false")
    fact = scope.prove(simpler)
    return need(scope.reasoner.restored(goal, fact, equations, (*scope.known, *scope.all_of(conditions(goal)))))


def _bounds(scope: Scope, goal: Term, t: Term, side: int) -> Iterator[Bound]:
    target = general.target_for(scope, goal, t)
    if t.op in EXTREMA:
        if not t.free and is_concrete(t):
            yield from extrema.at_points(scope, t, side, [best_point(extrema.Extremum(scope, t))])
        if goal.op in ("le", "ge") or target is None or side != extrema.Extremum(scope, t).words.side:
            yield from extrema.extremum_bounds(scope, t, side, target)
        else:  # a strict bound needs room
            for digits in (1, 3, 6):
                room = times(Fraction(-side, 10**digits), make("abs", target))
                yield from extrema.extremum_bounds(scope, t, side, plus(target, room))
    elif t.op in ("integral", "series"):
        wanted = scope.poly(target) if target else None
        if t.op == "integral" and not t.free and is_concrete(t) and integrals.is_ordered(scope, t):
            yield from enclosures(scope, t, side, wanted)
        yield from (integrals.integral_bounds if t.op == "integral" else series.series_bounds)(scope, t, side, wanted)


def _by_bound(scope: Scope, goal: Term, t: Term, bound: Bound) -> Fact:
    rest = replaced(goal, t, bound.value)
    need(not is_scalar(rest) or scope.plausible(rest))
    with scope.reasoner.limited(scope.reasoner.leaves.meter.seconds_left * 0.6):
        fact = bound.prove()
        return scope.follows(goal, fact, scope.using(fact).prove(rest))


def by_bounds(scope: Scope, goal: Term) -> Fact:
    bounded = [t for t in binders_in(goal) if t.op in ("sup", "inf", "integral", "series")]
    sides = {t: general.helpful_side(scope, goal, t) for t in bounded}

    def urgency(t: Term) -> int:
        """A bound at every point comes first, since the others may then be taken at that point."""
        if t.op not in EXTREMA:
            return 1
        return 0 if (t.op, sides[t]) in (("sup", 1), ("inf", -1)) else 2

    for t in sorted(bounded, key=urgency)[:2]:
        for side in [sides[t]] if sides[t] else [1, -1]:
            if fact := some(partial(_by_bound, scope, goal, t), _bounds(scope, goal, t, side)):
                return fact
    raise Stuck("no bound is good enough")


def _in_parts(scope: Scope, goal: Term) -> Fact:
    """An equation, a difference, or a bound on an absolute value or a maximum, from inequalities."""
    small, large = goal.args if goal.op in ("le", "lt") else goal.args[::-1]
    if goal.op == "ne":
        return scope.follows(goal, first(scope.prove, [make("lt", small, large), make("gt", small, large)]))
    if goal.op == "eq":
        return scope.follows(goal, scope.prove(make("le", small, large)), scope.prove(make("ge", small, large)))
    if small.op == "abs" and binders_in(small):
        halves = [(small.args[0], large), (make("neg", small.args[0]), large)]
    elif small.op == "max":
        halves = [(u, large) for u in small.args]
    else:
        need(large.op == "min")
        halves = [(small, u) for u in large.args]
    relation = "lt" if goal.op in ("lt", "gt") else "le"
    return scope.follows(goal, *(scope.prove(make(relation, *half)) for half in halves))


def _with_each(step: Callable[[Scope, Term], Fact], scope: Scope, goal: Term) -> Fact:
    """The goal, from the equations that the step finds for its binders."""
    equations: list[Fact] = []
    for t in binders_in(goal):
        if not any(t in binders_in(equation.formula.args[0]) for equation in equations):
            equations += filter(None, [attempt(step, scope, t)])
    return by_equations(scope, goal, equations)


def exactly(scope: Scope, goal: Term) -> Fact:
    """The goal, by steps that need no choice of a bound."""
    ways: list[Callable[[Scope, Term], Fact]] = []
    if not is_concrete(goal):
        ways += [nested.by_congruence, nested.at_one_point]
    if any(t.op == "sum" for t in subterms(goal)):  # a closed form for an integral would only hide the comparison
        ways.append(ranges.by_ties)
    for way in ways:
        if fact := attempt(way, scope, goal):
            return fact
    return _with_each(equation_for, scope, goal)


def _by_extremes(scope: Scope, goal: Term) -> Fact:
    return _with_each(extrema.extremum_value, scope, goal)


def _by_cutting(scope: Scope, goal: Term) -> Fact:
    equation = ranges.cut(scope, goal)
    return attempt(scope.scalar, goal, equation) or by_equations(scope, goal, [equation])


def _term_by_term(scope: Scope, goal: Term) -> Fact:
    return _with_each(general.decomposed, scope, goal)


def by_estimates(scope: Scope, goal: Term) -> Fact:
    need(not any(t.op in ("greatest", "least") for t in binders_in(goal)))  # these have become suprema and infima
    scope = scope.using(*scope.all_of(conditions(goal)))
    ways: list[Callable[[Scope, Term], Fact]] = [ranges.by_ties, general.combined, _by_cutting, _in_parts]
    if all(general.has_only_outer_parameters(scope, t) for t in binders_in(goal)):
        ways.insert(0, _term_by_term)
    if goal.op not in ("eq", "ne"):
        ways += [by_bounds, general.at_large_index]
    for way in (*ways, _by_extremes, _term_by_term):
        if fact := attempt(way, scope, goal):
            return fact
    raise Stuck("no estimate is good enough")


def _elements(scope: Scope, t: Term) -> list[Fact]:
    """That an extremum of an unknown function bounds its values at the terms that are at hand."""
    here = extrema.Extremum(scope, t)
    facts = [extrema.as_bound(here)] if t.op == here.words.attained else []
    inner = scope.using(*facts)
    bounds = [attempt(inner.lemma, here.words.at_a_point, *here.functions, w) for w in here.named()[:3]]
    return [*facts, *filter(None, bounds)]


def from_facts(scope: Scope, goal: Term) -> Fact:
    """A goal without binders, from what the known comparisons say of theirs."""
    stated = [fact.formula for fact in scope.known if fact.formula.op in ("le", "lt", "ge", "gt", "eq")]
    found = [t for formula in stated if not formula.free.isdisjoint(goal.free) for t in binders_in(formula)]
    solved = {formula.args[0] for formula in stated if formula.op == "eq" and is_scalar(formula.args[1])}
    facts: list[Fact] = []
    for t in list(dict.fromkeys(found))[:3]:
        if t.op in EXTREMA and not is_concrete(t) and not t.free.isdisjoint(goal.free):
            facts += _elements(scope, t)
        elif is_concrete(t) and t not in solved and (equation := attempt(closed_form, scope, t)):
            facts.append(equation)
    if not facts and any(t.op == "derivative" for fact in scope.known for t in subterms(fact.formula)):
        return ranges.by_mean_value(scope, goal)
    return scope.scalar(goal, *need(facts))
