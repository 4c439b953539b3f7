"""Goals that are not monotone in a variable: split at a minimum, or check both ends of a hump."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ...algebra.polys import at, unknowns, weight
from ...algebra.solving import root
from ...kernel.errors import Rejected
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import factor, is_zero, together
from ...kernel.scalar.normal import power
from ...kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers
from ...kernel.scalar.sequents import Sequent
from ..forms import Form, all_forms, forms
from ..isolating import bounds
from ..plans import Plan, sign
from .derivative import end_of, prepared, slide_if_possible, strictness, unless_tied


def _turning(s: Sequent) -> list[Form]:
    return [form for form in all_forms(s) if sign(s, form.slope) is None]


def _turning_points(s: Sequent, form: Form) -> Iterator[Poly]:
    """Values of the variable at which the derivative vanishes."""
    v, slope = form.v, together(form.slope)[1]
    for f, e in factor(slope)[1]:
        if e % 2 and v in f.variables and sign(s, f) is None and (found := root(s.ctx, f, v)):
            yield found.value
    for guess in (ZERO, ONE, *(w.poly for w in unknowns(form.goal) if w is not v)):
        with suppress(Rejected):
            if sign(s, v.poly - guess) is None and is_zero(at(s.ctx, slope, v, guess)):
                yield guess


def stationary(s: Sequent) -> Iterator[Plan]:
    points: dict[tuple[Atom, Poly], Form] = {}
    for form in _turning(s):
        for value in _turning_points(s, form):
            points.setdefault((form.v, value), form)
    for (v, value), form in sorted(points.items(), key=lambda pair: weight(pair[0][1]) // 4):
        plan = Plan(s, "the margin turns at {} = {}", v.poly, value)
        for branch in plan.split(Comparison(v.poly - value, ">=")):
            slide_if_possible(branch, v, form.divisor)
        yield plan


def _falling_weight(s: Sequent, form: Form) -> Poly | None:
    """A positive k for which the derivative over k decreases."""
    powers, cleared = together(form.slope)
    common, candidates = from_powers(powers), [ONE]
    if s.ctx.sign(common) > 0:
        candidates += [f.divisor * common for f in forms(Sequent(s.ctx, Comparison(cleared, ">=")), form.v)[:2]]
    return next((k for k in candidates if sign(s, derivative(form.slope * power(s.ctx, k, -1), form.v)) == -1), None)


def concave(s: Sequent) -> Iterator[Plan]:
    for form in _turning(s):
        if (k := _falling_weight(s, form)) is None:
            continue
        low, high = (next(iter(bounds(s, form.v, upper)), None) for upper in (False, True))
        ends = end_of(s, form, low, False), end_of(s, form, high, True)
        for strictly in strictness(s, low, high):
            plan = Plan(s, "the margin rises and then falls in {}, so check its two ends", form.v.poly)
            rule = prepared(plan, form, (low, high))
            rule.by("concave", form.v, *ends, k, strictly).cost = 2
            yield unless_tied(rule)
