"""Orders: a constant, and perhaps a threshold, for which `f <= C*g`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from math import ceil, log10
from typing import NamedTuple

import numpy as np

from ....algebra.building import ONE, ZERO, minus, over, plus, term, times
from ....algebra.polys import coefficient_of, free_part, is_linear_in
from ....kernel.errors import Rejected
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal, polynomials
from ....kernel.scalar.polynomials import Poly
from ....kernel.scalar.translation import atom_of
from ....kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    SCALARS,
    Term,
    bind,
    body_at,
    conjunction,
    conjuncts,
    make,
    substitute,
)
from ....numeric.floats import Array, Points
from ....numeric.sampling import many_samples
from ...logic.shapes import is_scalar
from . import extrema, growth, nearby
from .general import gap
from .nearby import FAR, Curious, Place, examine
from .scope import Scope, attempt, first, last_part, need

LARGEST = 1e5  # a greater ratio at a sample is taken to be unbounded
THRESHOLDS = (1, 10, 1000)


class Order(NamedTuple):
    """`exists C, N: ... and (forall variables: hypotheses => comparison)`, with names for the bound variables."""

    constants: list[Term]
    variables: list[Term]
    hypotheses: list[Term]
    comparison: Term

    @classmethod
    def of(cls, scope: Scope, goal: Term) -> Order:
        order, formula = cls([], [], [], goal), goal
        while formula.op in ("exists", "forall", "implies") or (formula.op == "and" and formula.quantified):
            if formula.op in ("exists", "forall"):
                var = scope.fresh(formula.name, formula.data[1], goal, *order.constants, *order.variables)
                (order.constants if formula.op == "exists" else order.variables).append(var)
                formula = body_at(formula, var)
            else:
                order.hypotheses.extend(formula.args[:1] if formula.op == "implies" else ())
                formula = formula.args[1]
        formula = formula if order.variables else conjuncts(formula)[-1]
        need(
            len(order.constants) <= 2 and formula.op in ("le", "lt", "ge", "gt") and order.constants[0] in formula.free
        )
        return order._replace(comparison=formula)

    def sides(self, scope: Scope) -> tuple[Poly, Poly]:
        """f and g."""
        p, c = scope.poly(gap(self.comparison)), atom_of(self.constants[0])
        need(is_linear_in(p, c))
        return -free_part(p, c), coefficient_of(p, c)

    def ratio(self, scope: Scope, points: Points) -> Array:
        """f/g at the points, and NaN where rounding may have spoilt it."""
        (top, top_error), (bottom, bottom_error) = map(points.of, self.sides(scope))
        ratio = np.where(bottom > 0, top / bottom, np.where(top > 1e3 * top_error, np.inf, np.nan))
        exact = (top_error < 1e-4 * np.abs(top)) & ((bottom_error < 1e-4 * np.abs(bottom)) | (bottom_error < 1e-280))
        return np.where(exact, ratio, np.nan)

    def approach(self) -> Term:
        """A limit whose variable tends to the place that an order with a threshold is about."""
        x, threshold = self.variables[0], self.constants[1]
        guard = conjuncts(self.hypotheses[0])
        for part in (part for part in guard if threshold not in part.free):
            small, large = part.args[::-1] if part.op == "gt" else part.args
            if part.op == "ne" or large.op == "abs":
                return bind("limit", x, ZERO, large if part.op == "ne" else _centre(large, x))
            if part.op in ("lt", "gt") and len(guard) == 2 and not any(p.op == "ne" for p in guard):
                return (Place(small, 1) if large is x else Place(large, -1)).limit(x, ZERO)
        rising = (guard[0].op in ("ge", "gt")) == (guard[0].args[0] is x)
        return (FAR if rising else Place(MINUS_INFINITY, 1)).limit(x, ZERO)


def _centre(distance: Term, x: Term) -> Term:
    return ZERO if distance.args[0] is x else distance.args[0].args[-1]


def _rounded_up(x: float) -> Term:
    """A number with one significant digit that is at least x, as far as floating point can tell."""
    unit = Fraction(10) ** ceil(log10(max(x, 1) * (1 - 1e-9)) - 1)
    return term(ceil(max(x, 1) * (1 - 1e-9) / unit) * unit)


def _dependences(parameters: Sequence[Term]) -> Iterator[Term]:
    """How a constant often depends on its parameters."""
    shapes = []
    for a in parameters:
        shapes += [a, over(1, a), over(1, minus(1, a)), over(a, minus(a, 1)), over(1, minus(times(2, a), 1))]
        shapes += [make("pow", term(2), a), make("pow", term(2), over(1, a)), make("pow", plus(a, 1), a)]
    yield from (ONE, *shapes)
    yield from (times(*pair) for pair in combinations(shapes[:16], 2))


def _constants(scope: Scope, goal: Term, order: Order) -> Iterator[tuple[Term, float]]:
    """Constants to try, each with its share of the work that is left. A generous one is often much easier to prove."""
    inner = scope.assuming(*order.hypotheses)
    if not is_scalar(order.comparison):
        yield from ((term(c), 0.4) for c in (1, 4, 100))
        return
    points = many_samples(inner.ctx)
    ratio = order.ratio(inner, points)
    fits = []
    for shape in _dependences(sorted((a for a in goal.free if a.sort in SCALARS), key=repr)):
        scope.reasoner.spend(0.0005)
        values = attempt(lambda t: points.of(inner.poly(t))[0], shape)
        if values is not None and not (values <= 0).any():
            fits.append((float(np.nanmax(ratio / values, initial=1)), shape))
            if fits[-1][0] < 3:
                break
    worst, shape = min(fits, key=lambda fit: fit[0])
    if worst < (100 if goal.free else LARGEST) and scope.easily(make("gt", shape, ZERO)):
        has_fallback = goal.free and len(order.variables) == 1
        for factor, share in ((1, 0.1), (3, 0.15)) if has_fallback else ((1, 0.1), (3, 0.3), (100, 0.4), (1, 0.6)):
            yield times(_rounded_up(factor * worst), shape), share


def _with_constant(scope: Scope, goal: Term, values: Sequence[Term], share: float) -> Fact:
    seconds = scope.reasoner.leaves.meter.seconds_left * share
    with scope.reasoner.limited(seconds):
        return scope.exhibit(goal, values, lambda rest: scope.prove(rest, seconds))


def _by_supremum(scope: Scope, goal: Term, order: Order) -> Fact:
    """An order in one variable, whose constant is the greatest ratio: in closed form if it has one."""
    (x,) = order.variables
    small, large = order.comparison.args if order.comparison.op in ("le", "lt") else order.comparison.args[::-1]
    ratio = over(small, substitute(large, {order.constants[0]: ONE}))
    t = bind("sup", x, ratio, conjunction(*order.hypotheses))
    here = extrema.Extremum(scope, t)
    for w in here.points()[:2]:
        if not here.may_admit(w):
            continue
        value = scope.term(scope.poly(here.value(w)))
        if here.scope.plausible(make("le", here.body, value)) and scope.sign(scope.poly(value)) == 1:
            with suppress(Rejected):
                return _with_constant(scope, goal, [value], 0.3)
    scope = scope.using(*scope.evidence(t))
    constant = plus(make("abs", t), 1)

    def pointwise(there: Scope, claim: Term, y: Term) -> Fact:
        if claim.op == "implies":
            return there.under(claim.args[0], lambda deeper: pointwise(deeper, claim.args[1], y))
        bound = there.lemma("sup_upper", *here.functions, y)
        names = [substitute(side, {x: y}) for side in ratio.args] if ratio.op == "div" else []
        return there.named(
            claim, [bound, there.prove(make("gt", substitute(large, {order.constants[0]: ONE, x: y}), ZERO))], names
        )

    def rest_of(rest: Term) -> Fact:
        y = scope.fresh(x.name, x.sort, goal)
        return rules.both(scope.prove(rest.args[0]), rules.generalize(y, pointwise(scope, body_at(rest.args[1], y), y)))

    return scope.exhibit(goal, [constant], rest_of)


def _eventual_constant(scope: Scope, order: Order, t: Term, estimates: Sequence[Fact]) -> Term:
    """One more than what the ratio tends to."""
    x, c = order.variables[0], order.constants[0]
    small, large = order.comparison.args if order.comparison.op in ("le", "lt") else order.comparison.args[::-1]
    f, g = small.args[0] if small.op == "abs" else small, substitute(large, {c: ONE})

    def question(near: Curious, _: Place) -> Poly | bool | None:
        ratio = near.expansion(substitute(make("div", f, g), {x: near.x}))
        limit = near.limit_of(ratio)
        return False if limit is None and near.split(ratio)[0].terms and near.sign(ratio) else limit

    limits = examine(scope, t, nearby.places_of(t), question, f, g, given=estimates)[0]
    sizes = dict.fromkeys(normal.absolute(scope.ctx, limit) for limit in limits if isinstance(limit, Poly))
    size = polynomials.total(sizes)
    return plus(scope.term(size), 1) if size.variables else _rounded_up(float(Points({}, 1).of(size)[0][0]) + 0.01)


def _thresholds(t: Term, r: Term, estimates: Sequence[Fact], x: Term) -> list[Term]:
    """Values for the order's threshold that keep x on the right side of r."""
    place = t.args[1]
    for guard in (body_at(estimate.formula, x).args[0] for estimate in estimates):
        r = make("max", r, guard.args[0]) if guard.op == "lt" and guard.args[1] is x and place is INFINITY else r
    if t.op == "limit":
        return [r]
    if place.sort in SCALARS:
        return [minus(r, place) if t.op == "limit_above" else minus(place, r)]
    return [plus(r, 1)] if t.op == "limit_below" else [minus(r, 1), minus(1, r)]


def _explicit(scope: Scope, goal: Term, order: Order, constant: Term, share: float) -> Fact:
    """A proof with a round number for its threshold."""
    for size in THRESHOLDS:
        threshold = over(1, 2 * size) if order.approach().args[1].sort in SCALARS else term(size)
        values = dict(zip(order.constants, (constant, threshold), strict=True))
        inner = scope.assuming(*(substitute(hypothesis, values) for hypothesis in order.hypotheses))
        if inner.plausible(substitute(order.comparison, values)):
            return _with_constant(scope, goal, [constant, threshold], share)
    raise Rejected("no round threshold seems to work")


def _with_sizes(comparison: Term, x: Term, estimates: Sequence[Fact]) -> Term:
    """The comparison with B for its left side |S|, if all that is known of S is that |S| <= B."""
    for estimate in estimates:
        size, bound = conjuncts(body_at(estimate.formula, x).args[1])[-1].args
        whole, main = size.args[0].args
        if main is ZERO and comparison.args[0].plain is make("abs", whole).plain:
            return make(comparison.op, bound, comparison.args[1])
    return comparison


def _asymptotic(scope: Scope, goal: Term, order: Order) -> Fact:
    x, t = order.variables[0], order.approach()
    x_free = [h for h in order.hypotheses[1:] for h in conjuncts(h) if h.free & {x}]

    def step(inner: Scope, estimates: Sequence[Fact]) -> Fact:
        stronger = order._replace(comparison=_with_sizes(order.comparison, x, estimates))
        constant = _eventual_constant(inner, stronger, t, estimates)
        comparison = substitute(stronger.comparison, {order.constants[0]: constant})
        small, large = comparison.args
        if small.op == "abs":  # the sign of the leading term need not be known
            comparison = conjunction(
                *(make(comparison.op, u, large) for u in (small.args[0], make("neg", small.args[0])))
            )
        if not estimates and not constant.free and (fact := attempt(_explicit, inner, goal, order, constant, 0.05)):
            return fact

        def beyond(named: Scope, r: Term, about: Fact) -> Fact:
            def rest_of(rest: Term, within: Scope = named) -> Fact:
                if rest.op == "and" and rest.quantified:
                    return rules.both(rest_of(rest.args[0], within), rest_of(rest.args[1], within))
                if rest.op == "forall":
                    return rules.generalize(x, rest_of(body_at(rest, x), within))
                if rest.op == "implies":
                    return within.under(rest.args[0], lambda deeper: rest_of(rest.args[1], deeper))
                if x not in rest.free:
                    return within.prove(rest)
                fact = within.at(last_part(about), x)
                if stronger.comparison is not order.comparison:
                    return within.follows(rest, fact, *(within.at(estimate, x) for estimate in estimates))
                return within.named(rest, [fact], [small.args[0], large]) if small.op == "abs" else fact

            return first(
                lambda threshold: named.exhibit(goal, [constant, threshold], rest_of), _thresholds(t, r, estimates, x)
            )

        return inner.obtain(nearby.eventually(inner, x, comparison, t, estimates), beyond)

    terms = growth.moving(x, order.comparison)
    if fact := attempt(growth.with_estimates, scope, x, nearby.places_of(t)[0], terms, step, x_free):
        return fact
    return first(lambda c: _explicit(scope, goal, order, term(c), 0.3), (2, 10, 1000))


def prove_order(scope: Scope, goal: Term) -> Fact:
    order = Order.of(scope, goal)
    if len(order.constants) == 2:
        need(len(order.variables) == 1 and order.hypotheses)
        return _asymptotic(scope, goal, order)
    for constant, share in _constants(scope, goal, order):
        if fact := attempt(_with_constant, scope, goal, [constant], share):
            return fact
    need(len(order.variables) == 1)
    return _by_supremum(scope, goal, order)
