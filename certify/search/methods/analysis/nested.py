"""Binders of unknown functions, perhaps one inside another, which are opened all at once and compared at one point."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from ....algebra.building import ONE, ZERO
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.factoring import is_zero
from ....kernel.terms import Term, arguments_at, body_at, make
from .binders import Opened, binders_in, is_concrete, outermost, replaced
from .extrema import Extremum
from .general import LINEAR, helpful_side, target_for
from .scope import Scope, last_part, need


def _entered(scope: Scope, t: Term, x: Term) -> Scope:
    """The scope, knowing that the binders in the body of t exist at a point x of its range."""
    if not any(map(binders_in, arguments_at(t, x)[:1])):
        return scope
    general = [scope.prove(condition) for condition in conditions(t) if condition.op == "forall"][-1]
    fact = rules.specialize(general, [x], scope.evidence(x))
    return scope.using(rules.detach(fact, scope.prove(fact.formula.args[0])) if fact.formula.op == "implies" else fact)


def _are_alike(scope: Scope, t: Term, u: Term) -> bool:
    """Whether two binders have one range, and bodies with one normal form but for inner binders that are alike."""
    if t.op != u.op or t.op not in (*LINEAR, "sup", "inf") or t.data[1] != u.data[1]:
        return False
    if [arg.plain for arg in t.args[1:]] != [arg.plain for arg in u.args[1:]]:
        return False
    here = Opened(scope.mentioning(t, u), t)
    inner, other = here.scope.mentioning(here.x), body_at(u, here.x)
    for first, second in _pairs(inner, make("eq", here.body, other)):
        other = replaced(other, second, first)
    return is_zero(inner.poly(here.body) - inner.poly(other))


def _pairs(scope: Scope, formula: Term) -> list[tuple[Term, Term]]:
    return [(t, u) for t, u in combinations(outermost(formula)[:6], 2) if _are_alike(scope, t, u)]


def _equation(scope: Scope, t: Term, u: Term) -> Fact:
    here = Opened(scope.mentioning(t, u), u)
    x, first = here.x, body_at(t, here.x)

    def pointwise(inner: Scope) -> Fact:
        inner, claim = _entered(_entered(inner.mentioning(x), t, x), u, x), make("eq", here.body, first)
        return inner.follows(claim, *(_equation(inner, *pair) for pair in _pairs(inner, claim)))

    if t.op in LINEAR:
        functions = (here.function(), here.function(first), here.function(first))
        return last_part(scope.lemma(LINEAR[t.op], *functions, ONE, ZERO, *t.args[1:]))
    functions = (here.function(), here.function(first), here.function(here.guard))
    return scope.lemma(f"{t.op}_congruent", *functions, at_hand=[scope.throughout(x, here.guard, pointwise)])


def by_congruence(scope: Scope, goal: Term) -> Fact:
    """The goal, once binders whose bodies are equal by algebra are known to be equal."""
    pairs = need(_pairs(scope, goal))
    simpler = goal
    for t, u in pairs:
        simpler = replaced(simpler, u, t)
    return scope.follows(goal, *(_equation(scope, t, u) for t, u in pairs), scope.prove(simpler))


def _element(here: Extremum, points: Sequence[Term]) -> Term:
    """The point at which a binder of this name was opened, or else the latest of its sort."""
    fitting = [x for x in reversed(points) if x.sort == here.x.sort]
    namesakes = [x for x in fitting if x.name.rstrip("'") == here.t.name.rstrip("'")]
    return need(namesakes or fitting or here.named())[0]


def at_one_point(scope: Scope, goal: Term, points: Sequence[Term] = ()) -> Fact:
    """Extrema that must be bounded at every point are opened, and the others are taken at the points so named."""
    extrema = [Extremum(scope, t) for t in outermost(goal) if t.op in ("sup", "inf") and not is_concrete(t)]
    need(goal.op in ("le", "ge") and (extrema or points))
    for here in extrema:
        if helpful_side(scope, goal, here.t) == here.words.side:
            return _at_every_point(here, goal, points)
    facts, rest = [], goal
    while waiting := [t for t in outermost(rest) if t.op in ("sup", "inf") and not is_concrete(t)]:
        here = Extremum(scope, waiting[0])
        need(helpful_side(scope, rest, here.t) != here.words.side)
        w = _element(here, points)
        scope = _entered(scope, here.t, w)
        facts.append(scope.lemma(here.words.at_a_point, *here.functions, w))
        rest = replaced(rest, here.t, here.value(w))
    return scope.follows(goal, *facts, scope.prove(rest)) if facts else scope.prove(goal)


def _at_every_point(here: Extremum, goal: Term, points: Sequence[Term]) -> Fact:
    scope, x, target = here.outer, here.x, need(target_for(here.outer, goal, here.t))
    claim = make(here.words.within, here.body, target)

    def pointwise(inner: Scope) -> Fact:
        return at_one_point(_entered(inner.mentioning(x, claim), here.t, x), claim, [*points, x])

    fact = scope.throughout(x, here.guard, pointwise)
    return scope.follows(goal, scope.lemma(here.words.at_every_point, *here.functions, target, at_hand=[fact]))
