"""Orders near a place: the constant comes from the limit of the ratio, and the threshold from an expansion."""

from __future__ import annotations

from collections.abc import Sequence

from ....algebra.building import ZERO, minus, over, plus, term
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal
from ....kernel.scalar.polynomials import Poly, total
from ....kernel.terms import INFINITY, SCALARS, Term, body_at, conjunction, conjuncts, make, substitute
from ....numeric.floats import Points
from . import growth, nearby
from .nearby import Curious, Place, examine
from .orders import Order, rounded_up, with_constants
from .scope import Scope, Stuck, attempt, first, last_part, need

ROUND_THRESHOLDS = (1, 10, 1000)


def _constant(scope: Scope, order: Order, estimates: Sequence[Fact]) -> Term:
    """A little more than what the ratio tends to."""
    (small, g), x, t = order.terms(), order.variables[0], order.approach()
    f = small.args[0] if small.op == "abs" else small

    def question(near: Curious, _: Place) -> Poly | bool | None:
        ratio = near.expansion(substitute(make("div", f, g), {x: near.x}))
        limit = near.limit_of(ratio)
        return False if limit is None and near.split(ratio)[0].terms and near.sign(ratio) else limit

    limits = examine(scope, t, nearby.places_of(t), question, f, g, given=estimates)[0]
    size = total(dict.fromkeys(normal.absolute(scope.ctx, limit) for limit in limits if isinstance(limit, Poly)))
    return plus(scope.term(size), 1) if size.variables else rounded_up(float(Points({}, 1).of(size)[0][0]) + 0.01)


def _thresholds(order: Order, r: Term, estimates: Sequence[Fact]) -> list[Term]:
    """Values for the order's threshold that keep its variable beyond r, and where the estimates hold."""
    x, t = order.variables[0], order.approach()
    place = t.args[1]
    for guard in (body_at(estimate.formula, x).args[0] for estimate in estimates):
        if guard.op == "lt" and guard.args[1] is x and place is INFINITY:
            r = make("max", r, guard.args[0])
    if t.op == "limit":
        return [r]
    if place.sort in SCALARS:
        return [minus(r, place) if t.op == "limit_above" else minus(place, r)]
    return [plus(r, 1)] if t.op == "limit_below" else [minus(r, 1), minus(1, r)]


def _with_round_threshold(scope: Scope, goal: Term, order: Order, constant: Term, share: float) -> Fact:
    for size in ROUND_THRESHOLDS:
        threshold = over(1, 2 * size) if order.approach().args[1].sort in SCALARS else term(size)
        values = dict(zip(order.constants, (constant, threshold), strict=True))
        inner = scope.assuming(*(substitute(hypothesis, values) for hypothesis in order.hypotheses))
        if inner.plausible(substitute(conjunction(*order.provisos, order.comparison), values)):
            return with_constants(scope, goal, [constant, threshold], share)
    raise Stuck("no round threshold seems to work")


def _with_sizes(order: Order, estimates: Sequence[Fact]) -> Order:
    """The order with B for its left side |S|, if all that is known of S is that |S| <= B."""
    for estimate in estimates:
        size, bound = conjuncts(body_at(estimate.formula, order.variables[0]).args[1])[-1].args
        whole, main = size.args[0].args
        if main is ZERO and order.comparison.args[0].plain is make("abs", whole).plain:
            return order._replace(comparison=make(order.comparison.op, bound, order.comparison.args[1]))
    return order


def _by_expansion(scope: Scope, goal: Term, order: Order, estimates: Sequence[Fact]) -> Fact:
    x, stronger = order.variables[0], _with_sizes(order, estimates)
    constant = _constant(scope, stronger, estimates)
    if not estimates and (fact := attempt(_with_round_threshold, scope, goal, order, constant, 0.05)):
        return fact
    comparison = substitute(stronger.comparison, {order.constants[0]: constant})
    small, large = comparison.args
    halves = [comparison]
    if small.op == "abs":  # taken apart, since the sign of the leading term need not be known
        halves = [make(comparison.op, u, large) for u in (small.args[0], make("neg", small.args[0]))]

    def proved(inner: Scope, formula: Term, about: Fact) -> Fact:
        if formula.op == "and":
            return rules.both(*(proved(inner, part, about) for part in formula.args))
        if formula.op == "forall" and x not in formula.free:
            return rules.generalize(x, proved(inner, body_at(formula, x), about))
        if formula.op == "implies" and formula not in order.provisos:
            return inner.under(formula.args[0], lambda deeper: proved(deeper, formula.args[1], about))
        if x not in formula.free:
            return inner.prove(formula)
        fact = inner.at(last_part(about), x)
        if formula in order.provisos or (stronger is order and small.op != "abs"):
            return inner.using(fact).prove(formula)
        if stronger is order:
            return inner.named(formula, [fact], [small.args[0], large])
        return inner.follows(formula, fact, *(inner.at(estimate, x) for estimate in estimates))

    def beyond(inner: Scope, r: Term, about: Fact) -> Fact:
        def at(threshold: Term) -> Fact:
            return inner.exhibit(goal, [constant, threshold], lambda rest: proved(inner, rest, about))

        return first(at, _thresholds(order, r, estimates))

    formula = conjunction(*order.provisos, *halves)
    return scope.obtain(nearby.eventually(scope, x, formula, order.approach(), estimates), beyond)


def prove_near(scope: Scope, goal: Term, order: Order) -> Fact:
    need(len(order.variables) == 1 and order.hypotheses)
    x, place = order.variables[0], nearby.places_of(order.approach())[0]
    bounds = [part for hypothesis in order.hypotheses[1:] for part in conjuncts(hypothesis) if x in part.free]

    def step(inner: Scope, estimates: Sequence[Fact]) -> Fact:
        return _by_expansion(inner, goal, order, estimates)

    fact = attempt(growth.with_estimates, scope, x, place, growth.moving(x, order.comparison), step, bounds)
    return fact or first(lambda c: _with_round_threshold(scope, goal, order, term(c), 0.3), (2, 10, 1000))
