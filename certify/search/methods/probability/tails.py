"""Pointwise bounds on an indicator: the inequalities of Markov, Chebyshev and Cantelli, and the union bound."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....algebra.building import minus, plus, times
from ....algebra.polys import at, atoms, is_linear_in
from ....algebra.solving import root
from ....kernel.errors import Rejected
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.polynomials import ONE, ZERO, Atom, Poly
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, SCALARS, bind, body_at, make
from ..lemmas import call
from ..sums.extrema import limits_of
from ..sums.general import wants_small
from ..sums.operators import Part
from ..sums.shapes import arguments, find, gap, is_comparison, replaced
from ..sums.study import Row, Study, squared

if TYPE_CHECKING:
    from .means import Mean


def add_tail_rows(mean: Mean, study: Study) -> None:
    """On one side of an event's edge an integrand is at least its value there, and on the other at most that."""
    for t in study.varying_unknowns():
        event = arguments(t, "indicator")
        if event and is_comparison(event[0]) and event[0].op == "eq":
            study.rows += [*_point_rows(study, study.poly(t), study.poly(gap(event[0])[0]))]
        if event and is_comparison(event[0]) and event[0].op == "le":
            excess = study.poly(gap(event[0])[0])
            for part, g in list(study.parts.items()):
                if not study.is_spoken_of(part):
                    continue
                try:
                    study.rows += _edge_rows(study, study.poly(t), excess, part, g)
                    if all(side.sort == INTEGER for side in event[0].args):  # the first value outside the event
                        study.rows += _edge_rows(study, study.poly(t), excess + 1, part, g)
                except Rejected:  # the edge has no closed form
                    continue


def _edge(study: Study, excess: Poly) -> Iterator[tuple[Atom, Poly, int]]:
    """An unknown, its value where the excess is 0, and whether the excess grows or falls with it there."""
    ctx = study.expansion.ctx
    for a in reversed(atoms(excess)):
        if a.op == "abs" and study.varies(a):
            excess = at(ctx, excess, a, a.args[0])
    for a in study.expansion.sources(excess):
        if study.varies(a) and (found := root(ctx, excess, a)) and (side := study.expansion.sign(found.slope)):
            yield a, found.value, side


def _point_rows(study: Study, indicator: Poly, excess: Poly) -> Iterator[Row]:
    """On an event that fixes an unknown, a square of it has a known value."""
    for a, place, _ in _edge(study, excess):
        for part, g in study.parts.items():
            if study.is_square(part) and study.is_spoken_of(part) and a in g.variables:
                level = study.expansion.at(g, a, place)
                yield from [] if study.is_unknown(level) else [Row(g - level * indicator, False)]


def _edge_rows(study: Study, indicator: Poly, excess: Poly, part: Part, g: Poly) -> Iterator[Row]:
    expansion, ctx = study.expansion, study.expansion.ctx
    if not g.variables.isdisjoint(indicator.variables) or not study.is_unknown(g):
        return
    for a, place, side in _edge(study, excess):
        smooth = g
        for corner in (b for b in atoms(g) if b.op == "abs" and a in b.variables):
            smooth = at(ctx, smooth, corner, corner.args[0])
        level = expansion.simplified(expansion.at(smooth, a, place))
        if a not in g.variables or study.is_unknown(level):
            continue
        is_square = study.is_square(part)
        if corners := [b for b in atoms(excess) if b.op == "abs" and a in b.variables]:
            rising = expansion.sign(derivative(excess, corners[0]))
        else:
            rising = side * expansion.sign(expansion.simplified(expansion.at(derivative(smooth, a), a, place)))
        large = indicator if rising > 0 else ONE - indicator
        floors = [(bound, row.facts) for key, way, bound, row in study.bounds() if way < 0 and key == g]
        if not floors and (is_square or ctx.sign(g) > 0):
            floors = [(ZERO, ())]
        for floor, facts in floors[:1]:
            yield Row(g - floor - (level - floor) * large, False, facts)
        for key, way, ceiling, row in study.bounds():
            if way > 0 and key == g:
                yield Row(level + (ceiling - level) * large - g, False, row.facts)
        if is_square and is_linear_in(excess, a) and arguments(part.value, "covariance"):
            yield _cantelli(study, part, a, place, large)
        return


def _cantelli(study: Study, variance: Part, a: Atom, place: Poly, large: Poly) -> Row:
    """Chebyshev's square, moved to where it serves a tail on one side best."""
    centred = study.poly(variance.integrand.args[0])
    distance = study.expansion.at(centred, a, place)
    shift = study.expansion.quotient(study.ceiling(variance), distance)
    return Row((centred + shift) * (centred + shift) - (distance + shift) * (distance + shift) * large, False)


def add_union_rows(mean: Mean, study: Study) -> None:
    """What is never negative is, at the greatest or least of some terms, at most its sum over all of them."""
    x = mean.variable
    for part in list(study.own.values()):
        integrand = part.integrand
        if (event := arguments(integrand, "indicator")) and not wants_small(study.goal, part.value):
            integrand = call("indicator", make("not", event[0]))
        for extreme in find(lambda t: x in t.free and limits_of(t), integrand)[:1]:
            limits = limits_of(extreme)
            j = study.reasoner.fresh(extreme.name, INTEGER, mean.inside, study.goal, x)
            if limits and study.expansion.ctx.sign(study.poly(integrand)) > 0:
                each = bind("sum", j, replaced(integrand, extreme, body_at(extreme, j)), *limits)
                study.rows.append(Row(study.poly(each) - study.poly(integrand), False))


def add_sum_rows(mean: Mean, study: Study) -> None:
    """The size of a random sum is at most the sum of the sizes, and its square at most their squares' sum times n."""
    monomials = study.monomials()
    for whole in find(lambda t: t.op == "sum" and mean.variable in t.free, *(p.integrand for p in study.own.values())):
        if whole.sort in (*SCALARS, VEC):
            i, (low, high) = study.reasoner.fresh(whole.name, INTEGER, mean.inside, study.goal, whole), whole.args[1:]
            size, each = (call("norm", t) if t.sort == VEC else make("abs", t) for t in (whole, body_at(whole, i)))
            squares = times(plus(minus(high, low), 1), bind("sum", i, squared(each), low, high))
            for small, large in ((size, bind("sum", i, each, low, high)), (squared(size), squares)):
                if study.poly(small) in monomials:
                    study.rows.append(Row(study.poly(large) - study.poly(small), False))
