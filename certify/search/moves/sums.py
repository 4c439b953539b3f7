"""Finite sums: each is replaced by a bound, which telescoping proves."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...algebra.polys import (
    at,
    atoms,
    cancelled,
    coefficient_of,
    facts_of,
    free_part,
    is_abstract,
    is_linear_in,
    is_smooth,
    is_unknown,
    outer_atoms,
    unknowns,
)
from ...algebra.solving import root
from ...kernel.errors import Rejected
from ...kernel.scalar import normal
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison, Context
from ...kernel.scalar.factoring import is_zero
from ...kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, total
from ...kernel.scalar.rules.theorems import THEOREMS
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..antidifference import antiderivative, antidifference, spliced
from ..budget import SETTINGS
from ..forms import Form
from ..isolating import bounds
from ..majorants import simpler_terms
from ..plans import Plan, seems_negative, sign
from .derivative import Slide
from .eliminate import subtract


class Series(NamedTuple):
    """A sum, with its term written in a new index, and the context in which that index is in range."""

    whole: Atom
    term: Poly
    i: Atom
    low: Poly
    high: Poly
    inner: Context

    @classmethod
    def of(cls, s: Sequent, a: Atom) -> Series:
        body, low, high = a.args
        i, inner = s.ctx.inside(low, high, s.variables)
        return cls(a, at(inner, body, a.data, i.poly), i, low, high, inner)


def sums_in(p: Poly) -> list[Atom]:
    return [a for a in atoms(p) if a.op == "sum" and not (SETTINGS.opaque_sums and is_unknown(a))]


def _cut(node: Plan, a: Atom, middle: Poly, shift: Poly = ZERO) -> Plan:
    """Replace a sum by its parts up to `middle` and beyond."""
    values = (a.poly, middle, shift, ONE)
    (equation,) = THEOREMS["reindex"](node.sequent.ctx, *values)[1]
    return node.by("theorem", "reindex", values).by("substitute", a, a.poly - equation.poly)


def _renumbered(s: Sequent, a: Atom, b: Atom) -> Plan | None:
    """Write one sum as another of the same length, by shifting or reversing its index."""
    (_, low, high), (_, first, last) = a.args, b.args
    for shift, direction in ((low - first, ONE), (high + first, -ONE)) if high - low == last - first else ():
        values = (a.poly, high, shift, direction)
        (equation,) = THEOREMS["reindex"](s.ctx, *values)[1]
        if a not in sums_in(a.poly - equation.poly) and b in sums_in(equation.poly):
            plan = Plan(s, "renumber a sum")
            return plan.by("theorem", "reindex", values).by("substitute", a, a.poly - equation.poly)
    return None


def align(s: Sequent) -> Plan | None:
    """Where two sums differ only by a few terms at one end, take those off the longer."""
    found = list(dict.fromkeys(a for p in (s.goal.poly, *(f.poly for f in facts_of(s.ctx))) for a in sums_in(p)))
    for a, b in permutations(found[:12], 2):
        (body, low, high), (other, first, last) = a.args, b.args
        if body != other and (plan := _renumbered(s, a, b)) and not list(plan.root.leaves())[:-1]:
            return plan
        extra, early = (high - last).number, (first - low).number
        if body == other and extra is not None and early is not None and max(extra, early) > 0:
            middle = last if extra > 0 else first - 1
            tests = [
                t for t in (Comparison(middle - low + 1, ">="), Comparison(high - middle, ">=")) if not s.ctx.evident(t)
            ]
            if not tests:
                return _cut(Plan(s, "take the end terms off a sum"), a, middle)
            if not s.ctx.evident(tests[0].negated) and {a, b} & atoms(s.goal.poly).keys():
                return Plan(s).split(tests[0])[1]
    return None


def use_bound(node: Plan, a: Atom, limit: Comparison, base: Sequent) -> Plan:
    """Forget all that is new about sums but this bound, and let the sum be any number that meets it."""
    node = node.have(limit)[1]
    new = facts_of(node.sequent.ctx)[len(facts_of(base.ctx)) :]
    node = node.without([f for f in new if sums_in(f.poly) and f.poly != limit.poly.primitive])
    if not is_linear_in(base.goal.poly, a):
        return node.abstract(a, "S")
    rest = subtract(node, limit, coefficient_of(base.goal.poly, a), coefficient_of(limit.poly, a))
    return rest.without([f for f in facts_of(rest.sequent.ctx) if a in atoms(f.poly)])


def is_enough(s: Sequent, a: Atom, limit: Poly, ctx: Context) -> bool:
    return not seems_negative(ctx, at(ctx, s.goal.poly, a, limit))


def _by_slope(node: Plan, series: Series, partial: Poly, side: int) -> None:
    """Compare a term with its integral over a step to the left or right, by letting the step's length t grow from 0."""
    s, term, i = node.sequent, series.term, series.i
    awkward = any(a.op == "log" for a in outer_atoms(term)) or any(a.op == "atan" for a in outer_atoms(partial))
    if not is_smooth(partial, i) or not awkward or s.ctx.evident(s.goal):
        return
    for way, integral in ((-1, partial), (1, at(s.ctx, partial, i, i.poly - 1))):
        if is_zero(derivative(integral, i) - term):
            named, t = node.name(ONE, "t")
            unit = Comparison(t.poly, ">="), Comparison(ONE - t.poly, ">=")
            gain = ((at(s.ctx.add(unit), integral, i, i.poly + t.poly * way) - integral) * way - t.poly * term) * side
            proof, rest = named.by("have", unit).have(Comparison(gain, ">="))
            rest.by("substitute", t, ONE)
            proof = proof.dropping([f for f in facts_of(proof.sequent.ctx) if t in f.variables and f not in unit])
            for _ in range(2):
                here = proof.sequent
                v = next((v for v in unknowns(here.goal.poly) if v.data[0] == t.data[0]), t)
                proof = Slide(Form(v, ONE, here.goal.poly, ZERO), 1, next(iter(bounds(here, v, False)), None)).apply(
                    proof
                )
            return


def _telescoped(s: Sequent, series: Series, side: int, partial: Poly, skip: int) -> Plan | None:
    """Bound the sum (above, if `side` is 1) by its first `skip` terms and the telescoping of `partial`."""
    a, term, i, low, high, _ = series
    first, node = low + skip, Plan(s, "bound the sum by telescoping")
    enough = Comparison(high - first + 1, ">=")
    if not s.ctx.evident(enough):
        node, few = node.split(enough)
        few.cost = 0
    here = node.sequent
    ends = at(here.ctx, partial, i, high) - at(here.ctx, partial, i, first - 1)
    limit = total(at(here.ctx, term, i, low + j) for j in range(skip)) + ends
    if not is_enough(s, a, limit, here.ctx):
        return None
    if skip:
        node = node.by("theorem", "reindex", (a.poly, first - 1, ZERO, ONE))
    rule, node = node, node.by("telescope", i, -term * side, partial * side, first, high, ">=")
    if not node.root.failed:
        step = rule.children[-2]
        _by_slope(step.dropping([f for f in facts_of(step.sequent.ctx) if sums_in(f.poly)]), series, partial, side)
    use_bound(node, a, Comparison((limit - a.poly) * side, ">="), here)
    return node.root.priced(0)


def _ratio_bound(series: Series, step: int, skip: int) -> Fraction | None:
    """A short number below 1 that seems to bound f(i + step)/f(i)."""
    _, term, i, low, high, inner = series
    ctx = inner.add([Comparison(i.poly - low - skip + (step > 0), ">="), Comparison(high - i.poly - (step > 0), ">=")])
    values = samples(ctx).of(cancelled(ctx, at(ctx, term, i, i.poly + step) * normal.power(ctx, term, -1)))[0]
    worst = np.nanmax(values) if np.isfinite(values).any() else 1
    simple = (Fraction(1, k) for k in (16, 9, 4, 3, 2))
    return next(
        (q for q in (*simple, Fraction(2, 3), Fraction(3, 4), Fraction(9, 10)) if worst <= q * (1 + 1e-12)), None
    )


def _partials(s: Sequent, series: Series, side: int) -> Iterator[tuple[Poly, tuple[int, ...]]]:
    """Functions to telescope against, each with the numbers of first terms worth keeping apart."""
    a, term, i, low, high, inner = series
    exact = None if is_abstract(term) else antidifference(inner, term, i)
    if exact and not any(b.op == "lgamma" for b in atoms(exact)):
        yield exact, (0, 1)
    if wanted := root(s.ctx, s.goal.poly, a):  # the goal itself, as by induction on the upper limit
        for n in [v for v in outer_atoms(high) if v.op == "var" and v in wanted.value.variables]:
            if back := root(inner, high - i.poly, n):
                yield at(inner, wanted.value, n, back.value), (0, 1, 2)
    if exact:
        yield exact, (0, 1)
    if side < 0:
        yield ZERO, (1,)
    if integral := antiderivative(inner, term, i):
        for offset in (0, 1, normal.HALF):
            yield at(inner, integral, i, i.poly + offset), (0, 1, 2, 5, 20)
    for integral in spliced(inner, term, i):
        yield integral, (0, 1)
    for end in (high, low):
        yield i.poly * at(s.ctx, term, i, end), (0,)
    if side > 0 and not is_abstract(term) and any(b.op == "lgamma" for b in atoms(term)):
        # For binomials the first ratio of terms is usually the largest.
        first = at(s.ctx, cancelled(inner, at(inner, term, i, i.poly + 1) * normal.power(inner, term, -1)), i, low)
        yield term * first * normal.power(s.ctx, first - 1, -1), (1,)
    for step in (-1, 1) if side > 0 and sign(Sequent(inner, s.goal), term) == 1 else ():
        for skip in (1, 2, 8, 24) if step > 0 else (1,):
            if q := _ratio_bound(series, step, skip):
                yield term * (1 / (1 - q) if step < 0 else q / (q - 1)), (skip,)
    if wanted:
        yield i.poly * wanted.value * normal.power(s.ctx, high - low + 1, -1), (0,)
    for simpler in () if is_abstract(term) else simpler_terms(inner, term, i, (low, high), side):
        exact, integral = antidifference(inner, simpler, i), antiderivative(inner, simpler, i)
        for partial in filter(None, (integral, exact, *spliced(inner, simpler, i))):
            yield partial, (0, 1, 2)


def _termwise(s: Sequent) -> Iterator[Plan]:
    """Sums over one range, compared term by term."""
    g = s.goal.poly
    ours = [a for a in outer_atoms(g) if a.op == "sum" and not (SETTINGS.opaque_sums and is_unknown(a))]
    ours = [a for a in ours if a.args[1:] == ours[0].args[1:] and is_linear_in(g, a)]
    if len(ours) > 1 or (ours and is_abstract(ours[0].args[0])):
        _, _, i, low, high, inner = Series.of(s, ours[0])
        term, rest = ZERO, g
        for a in ours:
            term, rest = term + coefficient_of(rest, a) * Series.of(s, a).term, free_part(rest, a)
        terms = [] if is_abstract(term) else [term, *simpler_terms(inner, term, i, (low, high), -1)]
        exact = [-partial for lower in terms if (partial := antidifference(inner, lower, i))]
        spread = i.poly * rest * normal.power(s.ctx, high - low + 1, -1)
        for partial in (*exact, ZERO, cancelled(s.ctx, spread)):
            node = Plan(s, "compare the sums term by term")
            if not s.ctx.evident(Comparison(high - low + 1, ">=")):
                node = node.split(Comparison(high - low, ">="))[0]
            ends = at(s.ctx, partial, i, high) - at(s.ctx, partial, i, low - 1)
            node = node.by("telescope", i, term, partial, low, high, ">=")
            node.sum_of([Comparison(g - rest + ends, ">=")], [Comparison(rest - ends, s.goal.relation)]).by(
                "keep", tuple(range(len(node.sequent.ctx.statements) - 1))
            )
            yield node.root.priced(0)


def bound(s: Sequent) -> Iterator[Plan]:
    g = s.goal.poly
    if not sums_in(g):
        return
    yield from _termwise(s)
    a = sums_in(g)[-1]
    series, found = Series.of(s, a), root(s.ctx, g, a)
    slope = sign(s, found.slope) if found else None
    for side in (-slope,) if slope else (1, -1):
        for partial, skips in _partials(s, series, side):
            for skip in skips:
                try:
                    plan = _telescoped(s, series, side, partial, skip)
                except Rejected:
                    continue
                if plan:
                    yield plan
