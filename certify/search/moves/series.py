"""Sums that are bounded by a whole binomial or exponential series."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...algebra.polys import at, atoms, cancelled, is_abstract
from ...algebra.solving import root
from ...kernel.scalar import normal
from ...kernel.scalar.context import Comparison, Context
from ...kernel.scalar.polynomials import ONE, ZERO, Poly, constant
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..plans import Plan, sign
from .sums import Series, is_enough, sums_in, use_bound

_NOTE = "compare with a binomial or exponential series"


class Reference(NamedTuple):
    """The series of binomial(n, i)*x^i, or of x^i/i!, for i from 0 to n."""

    theorem: str
    n: Poly

    def term(self, ctx: Context, i: Poly, x: Poly) -> Poly:
        binomial = self.theorem == "binomial_theorem"
        weight = normal.binomial(ctx, self.n, i) if binomial else normal.exp(ctx, -normal.log_gamma(ctx, i + 1))
        return weight * normal.exp(ctx, i * normal.log(ctx, x))

    def part(self, ctx: Context, x: Poly, low: Poly, high: Poly) -> Poly:
        return normal.summation(ctx, lambda c, i: self.term(c, i, x), low, high, self.n.variables | x.variables)

    def whole(self, ctx: Context, x: Poly) -> Poly:
        return normal.exp(ctx, self.n * normal.log(ctx, x + 1) if self.theorem == "binomial_theorem" else x)


def _reference(series: Series) -> Reference | None:
    i, found = series.i.poly, None
    for b in atoms(series.term):
        if b.op == "binomial" and b.args[1] == i:
            return Reference("binomial_theorem", b.args[0])
        if b.op == "lgamma" and series.i not in (b.args[0] + i).variables:
            return Reference("binomial_theorem", b.args[0] + i - 1)
        if b.op == "lgamma" and b.args[0] == i + 1:
            found = Reference("exp_series", series.high)
    return found


def _tilts(s: Sequent, reference: Reference, rate: Poly, end: Poly) -> Iterator[tuple[Poly, list[Poly]]]:
    """Values of x, each with what must be positive: the terms' own ratio, then ones that put the peak at `end`."""
    yield rate, []
    n = reference.n
    if reference.theorem == "exp_series":
        yield end, [end]
    elif end.terms and end != n:
        odds = end * normal.power(s.ctx, n - end, -1)
        values = samples(s.ctx).of(odds)[0]
        for extreme in (np.nanmax(values), np.nanmin(values)) if np.isfinite(values).any() else ():
            if 0 < extreme < 1e6 and (q := Fraction(extreme).limit_denominator(32)):
                yield constant(q), []
        yield end * normal.power(s.ctx, n, -1), [end]
        yield odds, [end, n - end]


def _bounded(
    s: Sequent, series: Series, reference: Reference, x: Poly, scale: Poly, node: Plan, side: int
) -> Plan | None:
    """Bound each term by `scale` times the reference's: above, or, if the sum is the whole series, below."""
    a, term, i, low, high, _ = series
    here, n = node.sequent, reference.n
    whole = reference.whole(here.ctx, x) - int(low == ONE)
    if not is_enough(s, a, scale * whole, here.ctx):
        return None
    node = node.by("theorem", reference.theorem, (n, x))
    for last, middle in ((n, high), (high, low - 1)):
        if last != middle and middle != -ONE and (pieces := sums_in(reference.part(here.ctx, x, ZERO, last))):
            node = node.by("theorem", "reindex", (pieces[-1].poly, middle, ZERO, ONE))
    inner = here.ctx.add([Comparison(i.poly - low, ">="), Comparison(high - i.poly, ">=")])
    node = node.by("telescope", i, (scale * reference.term(inner, i.poly, x) - term) * side, ZERO, low, high, ">=")
    limit, part = Comparison((scale * whole - a.poly) * side, ">="), reference.part(here.ctx, x, low, high)
    proof, node = node.have(limit)
    proof.sum_of(
        [Comparison((scale * part - a.poly) * side, ">=")],
        [Comparison(scale, ">="), Comparison((whole - part) * side, ">=")],
    )
    return use_bound(node, a, limit, here).root.priced(0)


def compare(s: Sequent) -> Iterator[Plan]:
    found = sums_in(s.goal.poly)
    if not found or is_abstract(found[-1].poly):
        return
    series = Series.of(s, found[-1])
    _, term, i, low, high, inner = series
    if (reference := _reference(series)) is None:
        return
    if not s.ctx.evident(within := Comparison(reference.n - high, ">=")):
        yield (Plan(s).split(within) if sign(s, within.poly) is None else Plan(s).have(within))[1].root.priced(1)
        return
    weight = cancelled(inner, term * normal.power(inner, reference.term(inner, i.poly, ONE), -1))
    rate = cancelled(inner, at(inner, weight, i, i.poly + 1) * normal.power(inner, weight, -1))
    solved = root(s.ctx, s.goal.poly, series.whole)
    side = -1 if solved and sign(s, solved.slope) == 1 else 1
    if i in rate.variables and solved and side > 0 and reference.theorem == "binomial_theorem":
        # The terms are not geometric, but the bound that is wanted may be that of a series which is.
        x = normal.exp(s.ctx, normal.log(s.ctx, solved.value) * normal.power(s.ctx, reference.n, -1)) - 1
        yield from filter(None, [_bounded(s, series, reference, x, ONE, Plan(s, _NOTE), side)])
    if i in rate.variables or (side < 0 and high != reference.n):
        return
    end = low if high == reference.n and low.variables else high
    for x, positive in _tilts(s, reference, rate, end):
        node = Plan(s, _NOTE)
        for p in positive:
            node = node if s.ctx.evident(Comparison(p, ">")) else node.split(Comparison(p, ">"))[0]
        ctx = node.sequent.ctx
        scale = at(ctx, weight, i, end) * normal.exp(ctx, -end * normal.log(ctx, x))
        if plan := _bounded(s, series, reference, x, scale, node, side):
            yield plan
