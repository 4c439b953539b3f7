"""The parts of an order `f <= C*g`, and a constant for one that must hold at all points."""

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
from ....kernel.scalar.polynomials import Poly
from ....kernel.scalar.translation import atom_of
from ....kernel.terms import (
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
from . import extrema
from .binders import is_concrete
from .estimates import with_binders
from .general import gap
from .nearby import FAR, Place
from .scope import Scope, attempt, need

LARGEST = 1e5  # a greater ratio at a sample is taken to be unbounded


class Order(NamedTuple):
    """`exists C, N: ... and (forall variables: hypotheses => comparison)`, with names for the bound variables."""

    constants: list[Term]
    variables: list[Term]
    hypotheses: list[Term]
    provisos: list[Term]  # what is claimed in front of the comparison, such as that it is defined
    comparison: Term

    @classmethod
    def of(cls, scope: Scope, goal: Term) -> Order:
        order, formula = cls([], [], [], [], goal), goal
        while formula.op in ("exists", "forall", "implies") or (formula.op == "and" and formula.args[1].quantified):
            if formula.op in ("exists", "forall"):
                var = scope.fresh(formula.name, formula.data[1], goal, *order.constants, *order.variables)
                (order.constants if formula.op == "exists" else order.variables).append(var)
                formula = body_at(formula, var)
            else:
                if formula.op == "implies":
                    order.hypotheses.append(formula.args[0])
                formula = formula.args[1]
        *earlier, last = conjuncts(formula)
        need(len(order.constants) <= 2 and last.op in ("le", "lt", "ge", "gt") and order.constants[0] in last.free)
        return order._replace(provisos=earlier if order.variables else [], comparison=last)

    def terms(self) -> tuple[Term, Term]:
        """f and g, as they are written."""
        small, large = self.comparison.args if self.comparison.op in ("le", "lt") else self.comparison.args[::-1]
        return small, substitute(large, {self.constants[0]: ONE})

    def sides(self, scope: Scope) -> tuple[Poly, Poly]:
        """f and g."""
        p, c = scope.poly(gap(self.comparison)), atom_of(self.constants[0])
        need(is_linear_in(p, c))
        return -free_part(p, c), coefficient_of(p, c)

    def ratio(self, scope: Scope, points: Points) -> Array:
        """f/g at the points, and NaN where rounding may have spoilt it."""
        (top, top_error), (bottom, bottom_error) = map(points.of, self.sides(scope))
        vanishes = (np.abs(bottom) < 1e-180) & (top > 1e8 * bottom_error)
        ratio = np.where(
            (bottom > 0) & ~vanishes, top / bottom, np.where(top > 1e3 * top_error + 1e-30, np.inf, np.nan)
        )
        exact = (top_error < 1e-4 * np.abs(top)) & ((bottom_error < 1e-4 * np.abs(bottom)) | vanishes)
        return np.where(exact, ratio, np.nan)

    def approach(self) -> Term:
        """A limit whose variable tends to the place that an order with a threshold is about.

        Its first hypothesis compares the variable with the threshold, or is `0 < distance < threshold`.
        """
        x, guard = self.variables[0], conjuncts(self.hypotheses[0])
        need(guard[0].op in ("lt", "le", "gt", "ge"))
        if len(guard) == 1:
            rising = (guard[0].op in ("ge", "gt")) == (guard[0].args[0] is x)
            return (FAR if rising else Place(MINUS_INFINITY, 1)).limit(x, ZERO)
        distance = guard[0].args[1]
        op, offset = ("limit", distance.args[0]) if distance.op == "abs" else ("limit_above", distance)
        if offset is x:
            return bind(op, x, ZERO, ZERO)
        need(offset.op == "sub" and x in offset.args)
        left, right = offset.args
        return bind(op, x, ZERO, right) if left is x else bind("limit_below", x, ZERO, left)


def rounded_up(x: float) -> Term:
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
    points = many_samples(inner.ctx)
    if not is_scalar(order.comparison):
        if not is_concrete(order.comparison) or not (estimated := attempt(with_binders, inner, order.comparison)):
            yield from ((term(c), 0.4) for c in (1, 4, 100))
            return
        points = estimated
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
            yield times(rounded_up(factor * worst), shape), share


def with_constants(scope: Scope, goal: Term, values: Sequence[Term], share: float) -> Fact:
    seconds = scope.reasoner.leaves.meter.seconds_left * share
    with scope.reasoner.limited(seconds):
        return scope.exhibit(goal, values, lambda rest: scope.prove(rest, seconds))


def _by_supremum(scope: Scope, goal: Term, order: Order) -> Fact:
    """An order in one variable, whose constant is the greatest ratio: in closed form if it has one."""
    (x,), (f, g) = order.variables, order.terms()
    t = bind("sup", x, make("div", f, g), conjunction(*order.hypotheses))
    here = extrema.Extremum(scope, t)
    for w in filter(here.may_admit, here.points()[:2]):
        with suppress(Rejected):
            value = scope.term(scope.poly(here.value(w)))
            need(here.scope.plausible(make("le", here.body, value)) and scope.sign(scope.poly(value)) == 1)
            return with_constants(scope, goal, [value], 0.3)
    scope = scope.using(*scope.evidence(t))

    def pointwise(inner: Scope, formula: Term) -> Fact:
        if formula.op == "implies":
            return inner.under(formula.args[0], lambda deeper: pointwise(deeper, formula.args[1]))
        facts = [inner.lemma("sup_upper", *here.functions, x), inner.prove(make("gt", g, ZERO))]
        return inner.named(formula, facts, [t, f])

    def rest_of(rest: Term) -> Fact:
        return rules.both(scope.prove(rest.args[0]), rules.generalize(x, pointwise(scope, body_at(rest.args[1], x))))

    return scope.exhibit(goal, [plus(make("abs", t), 1)], rest_of)


def prove_throughout(scope: Scope, goal: Term, order: Order) -> Fact:
    for constant, share in _constants(scope, goal, order):
        if fact := attempt(with_constants, scope, goal, [constant], share):
            return fact
    need(len(order.variables) == 1 and not order.provisos)
    return _by_supremum(scope, goal, order)
