"""Refuting an order along a family: each variable becomes a term in an integer s that tends to infinity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import islice

import numpy as np

from ....algebra.building import ONE, ZERO, minus, over, plus, power, term, times
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.translation import atom_of, statements
from ....kernel.terms import INTEGER, SCALARS, Term, conjunction, conjuncts, make, substitute
from ....numeric.floats import Points
from ....numeric.sampling import samples
from ...logic.shapes import is_scalar
from . import growth, nearby
from .binders import binders_in, replaced
from .integrals import integral_bounds
from .orders import Order
from .scope import Scope, attempt, first, last_part, need, opposite
from .series import series_bounds

MOST_FAMILIES, MOST_TRIED = 1500, 12
SIZES = (6, 12, 24)  # the values of s at which a family is looked at
Family = dict[Term, Term]
_MIRROR = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt", "eq": "eq"}


def simplest_first(sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Tuples of positions in lists of these sizes, those with a small sum first."""
    start = (0,) * len(sizes)
    waiting, seen = [(0, start)] if all(sizes) else [], {start}
    while waiting:
        cost, positions = heappop(waiting)
        yield positions
        for j, size in enumerate(sizes):
            later = (*positions[:j], positions[j] + 1, *positions[j + 1 :])
            if later[j] < size and later not in seen:
                seen.add(later)
                heappush(waiting, (cost + 1, later))


def _stated_bounds(order: Order, x: Term) -> Iterator[tuple[str, Term]]:
    """The comparisons of x alone with a term in other variables. Of two variables, the later follows the earlier."""
    later = order.variables[order.variables.index(x) :]
    for part in (part for hypothesis in order.hypotheses for part in conjuncts(hypothesis) if part.op in _MIRROR):
        left, right = part.args
        for relation, one, other in ((part.op, left, right), (_MIRROR[part.op], right, left)):
            if one is x and other.free and x not in other.free and other not in later:
                yield relation, other


def _inner_point(low: Term | None, high: Term | None) -> Term:
    if low and high:
        return over(plus(low, high), 2)
    if low or high:
        return plus(low, 1) if low else minus(need(high), 1)
    return ONE


def _choices(scope: Scope, order: Order, x: Term, s: Term) -> list[Term]:
    """What a variable may do: stay put, follow a bound, or move toward an end of its range at one speed or another."""
    bounds = list(_stated_bounds(order, x))
    if equal := [other for relation, other in bounds if relation == "eq"]:
        return equal[:1]
    low, high = scope.ctx.range(atom_of(x).poly)
    ends = [term(Fraction(end.num, end.den)) if end.finite else None for end in (low, high)]
    fixed = [end for end, bound in zip(ends, (low, high), strict=True) if end and not bound.is_open and end is not ZERO]
    middle = _inner_point(*ends)
    choices = fixed[:1] or [middle]
    for relation, other in bounds:
        scaled = times(2 if relation in ("ge", "gt") else Fraction(1, 2), other)
        choices += [other] if relation in ("le", "ge") and (x.sort != INTEGER or other.sort == INTEGER) else [scaled]
        if relation in ("lt", "gt"):
            choices.append(plus(other, over(1 if relation == "gt" else -1, s)))
    for speed in (s, power(s, 3), make("exp", s), make("exp", power(s, 2))):
        for end, side in zip(ends, (-1, 1), strict=True):
            if end is None or x.sort != INTEGER:
                choices.append(minus(end, over(side, speed)) if end else times(side, speed))
        if not any(ends) and x.sort != INTEGER:
            choices.append(over(1, speed))
    choices += [*fixed[1:], *(end for end in ends if end is ZERO), plus(middle, 1)]
    return [make("ceil", c) if x.sort == INTEGER and c.sort != INTEGER else c for c in dict.fromkeys(choices)]


def _resolved(family: Family) -> Family | None:
    """The family with each variable's term put into the others, unless they go round in a circle."""
    for _ in family:
        family = {x: substitute(value, family) for x, value in family.items()}
    return None if any(value.free & family.keys() for value in family.values()) else family


def _promising(scope: Scope, order: Order, s: Term) -> list[Family]:
    """The families that meet the hypotheses and along which f/g seems to grow without slowing down."""
    inner = scope.assuming(*order.hypotheses)
    choices = [_choices(inner, order, x, s) for x in order.variables]
    table = np.array(list(islice(simplest_first([len(menu) for menu in choices]), MOST_FAMILIES)))
    rows, size = np.repeat(table, len(SIZES), axis=0), len(table) * len(SIZES)
    scope.reasoner.spend(1e-5 * size)
    values = {atom_of(x): np.full(size, np.nan) for x in order.variables}
    values[atom_of(s)] = np.tile(np.array(SIZES, float), len(table))
    for _ in range(min(len(choices), 3)):  # a variable that follows a bound needs the values of the others
        points = Points(dict(values), size)
        for j, (x, menu) in enumerate(zip(order.variables, choices, strict=True)):
            columns = np.array([points.of(inner.poly(choice))[0] for choice in menu])
            values[atom_of(x)] = columns[rows[:, j], np.arange(size)]
    points = Points(values, size)
    met = np.ones(size, bool)
    for known in statements(inner.ctx, conjunction(*filter(is_scalar, order.hypotheses))):
        met &= ~points.fails(known) if isinstance(known, Comparison) else points.meets(known)
    met &= np.all([np.isfinite(x) for x in values.values()], axis=0)
    ratio = order.ratio(inner, points) if is_scalar(order.comparison) else np.full(size, np.inf)
    if is_scalar(order.comparison):  # g may be exactly 0 at a round point, which its error bound does not show
        f, g = (points.of(p)[0] for p in order.sides(inner))
        ratio = np.where((np.abs(g) < 1e-180) & (f > 1e-6), np.inf, ratio)
    small, medium, large = ratio.reshape(-1, len(SIZES)).T
    pace = np.where(large == np.inf, 2, np.where(large > medium * 1.001, (large - medium) / np.abs(medium - small), 0))
    pace = np.where(met.reshape(-1, len(SIZES))[:, -1], np.nan_to_num(pace), 0)
    ranked = [*np.flatnonzero(pace > 0.95), *np.flatnonzero((pace > 0.6) & (pace <= 0.95))]
    found = ({x: menu[j] for x, menu, j in zip(order.variables, choices, table[row], strict=True)} for row in ranked)
    return list(islice(filter(None, map(_resolved, found)), MOST_TRIED))


def _toward_its_place(order: Order, s: Term) -> list[Family]:
    x = order.variables[0]
    places = nearby.places_of(order.approach())
    return [{x: plus(at, over(side, s)) if at.sort in SCALARS else times(-side, s)} for at, side in places]


def _without_binders(scope: Scope, order: Order) -> tuple[Order, list[Fact]]:
    """A weaker order, with a value or a bound for each sum or binder, and the general facts that justify it."""
    hypothesis, general = conjunction(*order.hypotheses), list[Fact]()
    inner = scope.mentioning(*order.variables).assuming(hypothesis)
    for t in dict.fromkeys(t for x in order.variables for t in growth.moving(x, order.comparison)):
        if fact := attempt(growth.exact, inner, t):
            value = fact.formula.args[1]
        elif t.op in ("series", "integral"):
            side = -1 if t in binders_in(order.terms()[0]) else 1
            bounds = (series_bounds if t.op == "series" else integral_bounds)(inner, t, side, None)
            useful = (bound for bound in bounds if is_scalar(bound.value) and inner.poly(bound.value).variables)
            bound = max(islice(useful, 6), key=lambda b: -side * _typical(inner, b.value), default=None)
            value, fact = need(bound).value, need(bound).prove()
        else:
            continue
        fact = rules.discharge(hypothesis, fact, scope.evidence(hypothesis))
        for x in reversed(order.variables):
            fact = rules.generalize(x, fact)
        order, general = order._replace(comparison=replaced(order.comparison, t, value)), [*general, fact]
    return order, general


def _typical(scope: Scope, t: Term) -> float:
    return float(np.mean(np.arcsinh(np.nan_to_num(samples(scope.ctx).of(scope.poly(t))[0]))))


def refuted_order(scope: Scope, goal: Term) -> Fact:
    """`false`, from an order that is known. Whatever its constant, some family meets the hypotheses and breaks it."""
    order = Order.of(scope, goal)
    need(all(x.sort in SCALARS for x in order.variables))
    s = scope.fresh("s", INTEGER, goal, *order.variables)
    if len(order.constants) == 2:
        families, bounds = _toward_its_place(order, s), list[Fact]()
    else:
        order, bounds = attempt(_without_binders, scope, order) or (order, [])
        families = _promising(scope, order, s)

    def along(family: Family, inner: Scope, general: Fact, constants: Sequence[Term]) -> Fact:
        values = family | dict(zip(order.constants, constants, strict=True))
        failure = substitute(conjunction(*order.hypotheses, opposite(order.comparison)), values)
        if s not in failure.free:
            return at_point(inner.using(inner.prove(failure)), general, family, failure)

        def beyond(named: Scope, r: Term, about: Fact) -> Fact:
            far = make("add", r, ONE)
            there = named.at(about, far)
            point = {x: substitute(value, {s: far}) for x, value in family.items()}
            return at_point(named.using(there), general, point, there.formula)

        return inner.obtain(growth.eventually(inner, s, failure), beyond)

    def at_point(inner: Scope, general: Fact, point: Family, failure: Term) -> Fact:
        values = [point[x] for x in order.variables]
        facts = [inner.prove(conjuncts(failure)[-1])]
        for each in (general, *bounds):
            fact = rules.specialize(each, values, inner.evidence(*values))
            while fact.formula.op == "implies":
                fact = rules.detach(fact, inner.assembled(fact.formula.args[0]))
            facts.append(fact)
        return inner.absurd(*facts)

    def opened(inner: Scope, fact: Fact, constants: Sequence[Term]) -> Fact:
        if fact.formula.op == "exists":
            return inner.obtain(fact, lambda named, var, about: opened(named, about, [*constants, var]))
        return first(lambda family: along(family, inner, last_part(fact), constants), families)

    return opened(scope, scope.prove(goal), [])
