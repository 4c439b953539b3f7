"""Steps that need to know nothing of the bodies: linearity, related ranges, and limits of unknown sequences."""

from __future__ import annotations

from collections.abc import Sequence

from ....algebra.building import ONE, ZERO, minus, over, plus, term, times
from ....algebra.polys import at, coefficient_of, collect, is_linear_in
from ....algebra.solving import root
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import from_powers
from ....kernel.terms import FALSE, INFINITY, INTEGER, SCALARS, Term, bind, body_at, make
from .binders import Opened, binders_in, is_concrete
from .scope import Scope, attempt, last_part, need

LINEAR = {"integral": "integral_linear", "series": "series_linear"}


def gap(goal: Term) -> Term:
    """What an inequality says to be positive."""
    small, large = goal.args if goal.op in ("le", "lt") else reversed(goal.args)
    return make("sub", large, small)


def helpful_side(scope: Scope, goal: Term, t: Term) -> int:
    """1 if an upper bound on t helps the goal, -1 if a lower one does, and 0 if that is not clear."""
    p, a = scope.poly(gap(goal)), need(scope.poly(t).lone)
    return -(scope.sign(at(scope.ctx, p, a, a.poly + 1) - p) or 0)


def target_for(scope: Scope, goal: Term, t: Term) -> Term | None:
    """The value of t at which the goal is just met."""
    for one, other in (goal.args, goal.args[::-1]):
        if one is t and t not in binders_in(other):
            return other
    found = root(scope.ctx, scope.poly(gap(goal)), need(scope.poly(t).lone))
    return found and attempt(scope.term, found.value)


def combination(here: Opened, weighted: Sequence[tuple[Term, Term]], whole: Term | None = None) -> list[Fact]:
    """Equations which show that a combination of bodies has the same combination of integrals or series.

    The last equation is about `whole`, if that is given as another way to write the combination.
    """
    (weight, body), equations, scope = weighted[0], [], here.outer
    rest = weighted[1:] or [(ZERO, body)]
    for position, (other_weight, other) in enumerate(rest, 1):
        joined = whole if whole and position == len(rest) else plus(times(weight, body), times(other_weight, other))
        functions = [here.function(f) for f in (joined, body, other)]
        fact = scope.lemma(LINEAR[here.t.op], *functions, weight, other_weight, *here.t.args[1:])
        weight, body, scope = ONE, joined, scope.using(fact)
        equations.append(last_part(fact))
    return equations


def combined(scope: Scope, goal: Term) -> Fact:
    """The goal, with its integrals or series over one range written as one."""
    p, binders = scope.poly(gap(goal)), [t for t in binders_in(goal) if t.op in LINEAR]
    ranges = [[scope.poly(end) for end in t.args[1:]] for t in binders]
    need(binders or None)
    span = max(ranges, key=ranges.count)
    alike = {need(scope.poly(t).lone): t for t, ends in zip(binders, ranges, strict=True) if ends == span}
    need(len(alike) > 1 and all(is_linear_in(p, a) for a in alike))
    here = Opened(scope, next(iter(alike.values())))
    weights = [scope.term(coefficient_of(p, a)) for a in alike]
    need(not any(t in binders_in(weight) for weight in weights for t in alike.values()))
    equations = combination(here, [(w, body_at(t, here.x)) for w, t in zip(weights, alike.values(), strict=True)])
    for a in alike:
        p -= coefficient_of(p, a) * a.poly
    relation = {"le": "ge", "lt": "gt"}.get(goal.op, goal.op)
    simpler = make(relation, plus(equations[-1].formula.args[0], scope.term(p)), ZERO)
    return scope.follows(goal, *equations, scope.using(*equations).prove(simpler))


def has_only_outer_parameters(scope: Scope, t: Term) -> bool:
    """Whether an integral or a series has parameters, all of which are in constant factors of its terms."""
    if t.op not in LINEAR or not t.free or any(end.free for end in t.args[1:]):
        return False
    here = Opened(scope, t)
    return all(from_powers(part).variables <= {here.v} for part in collect(here.f, here.v))


def decomposed(scope: Scope, t: Term) -> Fact:
    """An equation between an integral or a series and a combination of simpler ones, without their constant factors."""
    need(t.op in LINEAR and is_concrete(t))
    here = Opened(scope, t)
    found = collect(here.f, here.v)
    need(0 < len(found) <= 6 and (len(found) > 1 or next(iter(found.values())).variables))
    weighted = [(scope.term(c), here.scope.term(from_powers(part))) for part, c in found.items()]
    *earlier, last = combination(here, weighted, here.body)
    return scope.reasoner.rewritten(last, earlier)


def at_large_index(scope: Scope, goal: Term) -> Fact:
    """A weak inequality that is linear in limits at infinity: were it false, it would fail at some large index."""
    formulas = [goal, *(fact.formula for fact in scope.known if not fact.formula.quantified)]
    found = [t for formula in formulas for t in binders_in(formula) if t.op == "limit_below" and t.args[1] is INFINITY]
    limits = [t for t in dict.fromkeys(t.plain for t in found) if not is_concrete(t) or t in binders_in(goal.plain)]
    need(goal.op in ("le", "ge") and 0 < len(limits) <= 4)
    p = scope.poly(gap(goal))
    weights = [make("abs", scope.term(coefficient_of(p, need(scope.poly(t).lone)))) for t in limits]
    tolerance = over(minus(ZERO, gap(goal)), plus(len(limits) + 1, *weights))
    integers = [var for fact in scope.known for var in fact.formula.free if var.sort in SCALARS]

    def go_on(inner: Scope, thresholds: list[Term], estimates: list[Fact]) -> Fact:
        if len(thresholds) < len(limits):
            t = limits[len(thresholds)]
            name = "sequence_close" if t.data[1] == INTEGER else "function_close"
            close = inner.lemma(name, make("fun", t.args[0], data=t.data), tolerance)
            return inner.obtain(close, lambda named, r, about: go_on(named, [*thresholds, r], [*estimates, about]))
        n = inner.fresh("n", INTEGER)
        floors = [
            *thresholds,
            over(1000, tolerance),
            over(1000, times(tolerance, tolerance)),
            *sorted(set(integers), key=repr),
            term(1000),
        ]
        large = make("gt", n, floors[0])
        for floor in floors[1:]:
            large = make("and", large, make("gt", n, floor))
        beyond = make("ceil", plus(1, *(make("abs", floor) for floor in floors)))
        existence = inner.exhibit(bind("exists", n, large), [beyond], inner.scalar)

        def at_n(named: Scope, n: Term, _: Fact) -> Fact:
            facts = [named.at(estimate, n) for estimate in estimates]
            others = [fact for fact in named.known if fact not in estimates]
            facts += named.reasoner.instances([body_at(t, n) for t in limits], others)
            return named.scalar(FALSE, *facts)

        return inner.obtain(existence, at_n)

    return scope.by_contradiction(goal, lambda inner: go_on(inner, [], []))
