"""Counterexamples that need a proof: a simple point is found numerically, and the goal is shown to fail there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np

from ....algebra.building import term
from ....kernel.errors import Rejected
from ....kernel.logic import analysis
from ....kernel.logic.rules import Fact
from ....kernel.logic.theorem import Point
from ....kernel.scalar import check_witness, defined
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.translation import atom_of, statements
from ....kernel.terms import FALSE, INTEGER, RELATIONS, SCALARS, Claim, Term, body_at, conjuncts, make, substitute
from ....numeric.floats import Points
from ... import Budget
from ... import refute as refute_scalar
from ...logic.shapes import is_scalar
from ..reasoner import Reasoner
from . import attaining, nearby
from .binders import EXTREMA, LIMITS, OF_TWIN, binders_in, is_concrete, replaced
from .estimates import estimate
from .existence import exists
from .families import refuted_order, simplest_first
from .relations import closed_form
from .scope import Scope, attempt, first, need, opposite, some

Values = dict[Term, Term]
_ROUND = "1 2 1/2 3 0 1/4 -1 10 1/10 4 3/2 100 1/100 3/4 -2 5/4 9/10 1e3 -1/2 1e-3 -10 99/100 5 30 1e6 1e-6"
ROUND = tuple(map(Fraction, _ROUND.split()))  # the simplest first
MOST_POINTS, MOST_TRIED = 60, 24


def _round_values(scope: Scope, x: Term) -> list[Fraction]:
    """Round numbers in the range of a variable, and at round distances from its ends."""
    low, high = scope.ctx.range(atom_of(x).poly)
    ends = [(Fraction(end.num, end.den), side) for end, side in ((low, 1), (high, -1)) if end.finite]
    near = [end.limit_denominator(100) + side * step for step in (0, 1, Fraction(1, 10), 10) for end, side in ends]
    found = [q for q in dict.fromkeys([*ROUND, *near]) if x.sort != INTEGER or q.denominator == 1]
    return [q for q in found if all((q - end) * side >= 0 for end, side in ends)]


def round_points(scope: Scope, claim: Claim, most: int = MOST_POINTS) -> tuple[list[Values], Points]:
    """Points that seem to meet the assumptions: the simplest, and some on each side of each doubt.

    An equation for a variable gives its value.
    """
    equations = [part.args for a in claim.assumptions for part in conjuncts(a) if part.op == "eq"]
    given = {x: value for x, value in equations if x.op == "var" and x not in value.free and x.sort != INTEGER}
    free = [x for x in claim.variables if x not in given]
    menus = [_round_values(scope, x) for x in free]
    rows = list(islice(simplest_first([len(menu) for menu in menus]), 1200))
    scope.reasoner.spend(1e-5 * len(rows))
    columns = {atom_of(x): np.array([float(menus[j][row[j]]) for row in rows]) for j, x in enumerate(free)}
    for x, value in given.items():
        columns[atom_of(x)] = Points(dict(columns), len(rows)).of(scope.poly(value))[0]
    points, met = Points(columns, len(rows)), np.ones(len(rows), bool)
    for known in scope.ctx.statements:
        met &= points.meets(known)
    good = np.flatnonzero(met)
    kinds = np.zeros(len(rows))
    for doubt in (doubt for doubt in scope.doubts if doubt.op in RELATIONS and doubt.free <= set(claim.variables)):
        kinds = 3 * kinds + points.signs(scope.poly(make("sub", *doubt.args)))
    one_of_each = good[np.sort(np.unique(kinds[good], return_index=True)[1])]
    spread = good[:: len(good) * 2 // most + 1]
    chosen = list(dict.fromkeys([*one_of_each, *good[:8], *spread[:8], *good[: most // 2], *spread]))
    found = []
    for row in chosen:
        values = {x: term(menus[j][rows[row][j]]) for j, x in enumerate(free)}
        for x, value in given.items():
            values[x] = substitute(value, values)
        found.append(values)
    return found, Points({a: column[chosen] for a, column in columns.items()}, len(chosen))


def _failing(scope: Scope, goal: Term, points: Points) -> list[int]:
    """The positions of the points where the goal fails by more than the estimates err, clear failures first."""
    for t in binders_in(goal):
        goal = replaced(goal, t, analysis.slope_of(t)) if t.op == "derivative" else goal
    estimates = {need(scope.poly(t).lone): estimate(scope, t, points) for t in reversed(binders_in(goal))}
    fails = np.zeros(points.size, bool)
    clear = np.zeros(points.size, bool)
    for known in statements(scope.ctx, goal):
        if isinstance(known, Comparison):
            value, error = Points(points.values | {a: x for a, (x, _) in estimates.items()}, points.size).of(known.poly)
            moved = Points(points.values | {a: x + dx for a, (x, dx) in estimates.items()}, points.size).of(known.poly)[
                0
            ]
            shortfall, doubt = np.abs(value) if known.relation == "=" else -value, np.abs(moved - value) + 1e3 * error
            fails |= shortfall > (3 * doubt if known.relation in (">=", "=") else -doubt)
            clear |= shortfall > 3 * doubt + 1e9 * error
    return [*np.flatnonzero(clear), *np.flatnonzero(fails & ~clear)]


def _nonexistent(scope: Scope, t: Term) -> Fact:
    """That the value of a binder does not exist."""
    twin = analysis.twin(t)
    if t.op in EXTREMA:
        return scope.by_contradiction(opposite(twin), lambda inner: attaining.impossible(inner, t))
    need(t.op in (*LIMITS, "integral", "series"))
    if fact := some(lambda tail: nearby.diverges(scope, t, tail), range(len(nearby.places_of(t)))):
        return fact
    need(t.op == "limit")
    x = scope.fresh(t.name, t.data[1], t)

    def sides_differ(inner: Scope) -> Fact:
        values = [nearby.tends(inner, place.limit(x, body_at(t, x))) for place in nearby.places_of(t)]
        return inner.scalar(FALSE, *values, inner.lemma("limit_sides", make("fun", t.args[0], data=t.data), t.args[1]))

    return scope.by_contradiction(opposite(twin), sides_differ)


def _gap_in_domain(scope: Scope, condition: Term) -> Fact:
    """That a body is not defined throughout its range."""
    x = scope.fresh(condition.name, condition.data[1], condition)
    formula = body_at(condition, x)
    need(is_scalar(formula) and formula.op == "implies")
    witness = need(refute_scalar(Claim(formula.args[:1], formula.args[1]), Budget(0.05)).witness)

    def at_the_gap(inner: Scope) -> Fact:
        return inner.scalar(FALSE, inner.at(inner.prove(condition), witness[x]))

    return scope.by_contradiction(opposite(condition), at_the_gap)


def _undefined(scope: Scope, goal: Term, doubtful: Sequence[Term], values: Values) -> Fact:
    """That the goal is undefined at the point, because one of the doubtful conditions fails there."""

    def failure(condition: Term) -> Fact:
        if condition.op == "forall":
            return _gap_in_domain(scope, condition)
        if is_scalar(condition):
            return scope.prove(opposite(condition))
        binder = next(
            (
                t
                for t in binders_in(substitute(goal, values))
                if t.op != "product" and analysis.twin(t).plain is condition.plain
            ),
            None,
        )
        return _nonexistent(scope, need(binder))

    fact = first(failure, (substitute(condition, values) for condition in doubtful))
    return scope.follows(make("not", substitute(defined(goal), values)), fact)


def _false(scope: Scope, goal: Term) -> Fact:
    def failure(part: Term) -> Fact:
        if part.op == "exists":
            return scope.under(part, lambda inner: refuted_order(inner, part))
        return scope.prove(opposite(part))

    return scope.follows(make("not", goal), first(failure, conjuncts(goal)))


def _by_closed_forms(scope: Scope, claim: Claim) -> Iterator[Values]:
    """The point that the scalar search finds once each binder is replaced by its value."""
    with suppress(Rejected):
        goal = scope.reasoner.normal(claim.goal, [closed_form(scope, t) for t in binders_in(claim.goal)])[0]
        seconds = min(0.5, scope.reasoner.leaves.meter.seconds_left)
        witness = need(refute_scalar(Claim(claim.assumptions, goal), Budget(seconds)).witness)
        yield {x: witness.get(x, term(1)) for x in claim.variables}


def _confirmed(claim: Claim, values: Values, facts: tuple[Fact, ...]) -> Point:
    check_witness(Claim(claim.assumptions, FALSE if facts else claim.goal), values)
    return Point(values, facts)


def _doubtful(scope: Scope, goal: Term) -> list[Term]:
    """The conditions of the goal that are not proved in general. Trying them leaves doubts in the scope."""
    found = []
    with scope.reasoner.limited(scope.reasoner.leaves.meter.seconds_left / 4):
        for condition in conditions(goal):
            fact = attempt(exists, scope, condition) if condition.op in OF_TWIN else scope.easily(condition)
            found += [] if fact else [condition]
    return found


def _refuted(reasoner: Reasoner, claim: Claim) -> Point:
    goal = claim.goal
    scope = Scope(reasoner, (), (goal,), []).assuming(*claim.assumptions)
    only_products = not goal.quantified and all(t.op == "product" for t in binders_in(goal))
    doubtful = [] if goal.quantified or only_products else _doubtful(scope, goal)
    candidates, points = round_points(scope, claim)
    if only_products:
        return first(lambda values: _confirmed(claim, values, ()), candidates)

    def bare(values: Values) -> Scope:
        need(not reasoner.exhausted)
        return Scope(reasoner, (), (substitute(goal, values),), [])

    def false_at(values: Values) -> Point:
        with reasoner.limited(reasoner.leaves.meter.seconds_left / 2):
            return _confirmed(claim, values, (_false(bare(values), substitute(goal, values)),))

    def undefined_at(values: Values) -> Point:
        return _confirmed(claim, values, (_undefined(bare(values), goal, doubtful, values),))

    with reasoner.limited(reasoner.leaves.meter.seconds_left / 3):
        if point := some(undefined_at, candidates[:MOST_TRIED] if doubtful else ()):
            return point
    if goal.quantified:
        return first(false_at, candidates[:8])
    failing = attempt(_failing, scope, goal, points)
    if point := some(false_at, [candidates[position] for position in (failing or [])[:4]]):
        return point
    if point := some(false_at, _by_closed_forms(scope, claim)):
        return point
    if failing is None:
        return first(false_at, candidates[:MOST_TRIED])
    candidates, points = round_points(scope, claim, 10 * MOST_POINTS)
    return first(false_at, [candidates[position] for position in _failing(scope, goal, points)[:2]])


def refute(reasoner: Reasoner, claim: Claim) -> Point | None:
    formulas = (*claim.assumptions, claim.goal)
    is_ours = binders_in(claim.goal) or any(part.op == "exists" for part in conjuncts(claim.goal))
    if not is_ours or not all(map(is_concrete, formulas)) or any(x.sort not in SCALARS for x in claim.variables):
        return None
    with np.errstate(all="ignore"):
        return attempt(_refuted, reasoner, claim)
