"""The regions over which a best constant is sought, each described one variable at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ...algebra.building import ONE, ZERO, over, plus
from ...algebra.formulas import clauses, options
from ...algebra.polys import facts_of
from ...kernel.errors import Rejected
from ...kernel.scalar.context import Context
from ...kernel.scalar.polynomials import Poly
from ...kernel.scalar.translation import atom_of, context_of
from ...kernel.terms import FALSE, RELATIONS, Term, conjunction, make
from ...numeric.axes import Axis, axis_of
from ...numeric.ordering import ordering
from ...numeric.sampling import samples

MAX_CASES = 8


class Region(NamedTuple):
    formulas: tuple[Term, ...]
    context: Context
    axes: tuple[Axis, ...]
    blocked: tuple[Term, ...]  # the variables of the facts that bound no axis


def _two_sided(formula: Term, constant: Term) -> Term:
    """The formula with each `!=` on the constant as `<` or `>`."""
    parts = []
    for t in clauses([formula]):
        if t.op == "ne" and constant in t.free:
            t = make("or", make("lt", *t.args), make("gt", *t.args))
        elif t.op == "or":
            t = make("or", *(_two_sided(side, constant) for side in t.args))
        parts.append(t)
    return conjunction(*parts)


def cases(formulas: Sequence[Term], constant: Term) -> list[tuple[Term, ...]]:
    """The conjunction as a few alternatives, each a list of comparisons as far as that is affordable."""

    def split(formula: Term) -> list[tuple[Term, ...]]:
        ways = [way for way in islice(options([_two_sided(formula, constant)]), 2 * MAX_CASES + 1) if FALSE not in way]
        return ways if len(ways) <= 2 * MAX_CASES else [(formula,)]

    found: list[tuple[Term, ...]] = [()]
    for formula in sorted(formulas, key=lambda t: constant not in t.free):
        ways = split(formula)
        ways = ways if found == [()] or len(found) * len(ways) <= MAX_CASES else [(formula,)]
        found = [a + b for a, b in product(found, ways)]
    return found


def sign_in(ctx: Context, p: Poly) -> int:
    """The one sign that p seems to take, or 0."""
    with np.errstate(all="ignore"):
        return ctx.sign(p) or samples(ctx).sign(p) or 0


def _region(formulas: tuple[Term, ...], variables: Sequence[Term], known: Sequence[Term]) -> Region:
    ctx, named = context_of((*known, *formulas)), {atom_of(v): v for v in variables}
    places = ordering(ctx, list(named), facts_of(ctx), implied=True, sign=lambda p: sign_in(ctx, p))
    unsolved = [fact for place in reversed(places) for fact in place.unsolved]
    blocked = [v for fact in unsolved for a, v in named.items() if a in fact.variables]
    return Region(formulas, ctx, tuple(axis_of(named[place.unknown], place) for place in places), tuple(blocked))


def resting(region: Region, wanted: Collection[Term]) -> Region:
    """The region with a fixed place for each variable on which none of the wanted ones depends."""
    loose = (f for f in region.formulas if f.op not in RELATIONS or f.op == "ne")
    needed, axes = {*wanted, *region.blocked, *(var for f in loose for var in f.free)}, []
    for axis in reversed(region.axes):
        if axis.variable in needed:
            terms = [*(bound.term for bound in (*axis.lows, *axis.highs)), *filter(None, [axis.value])]
            needed.update(*(t.free for t in terms))
        elif not axis.value and len(axis.lows) < 2 > len(axis.highs):
            axis = axis._replace(value=inside(axis)[0])
        axes.append(axis)
    return region._replace(axes=tuple(reversed(axes)))


def inside(axis: Axis) -> list[Term]:
    """Places on an axis: the ends that belong to it, and then points between or near them."""
    lows, highs = ([bound.term for bound in bounds] for bounds in (axis.lows, axis.highs))
    found = [bound.term for bound in (*axis.lows, *axis.highs) if not bound.strict]
    found += [over(plus(low, high), 2) for low in lows for high in highs]
    return [*found, *(plus(low, 1) for low in lows), *(plus(high, -1) for high in highs), ONE]


def regions(
    formulas: tuple[Term, ...], variables: Sequence[Term], known: Sequence[Term] = (), signed: Collection[Term] = ()
) -> Iterator[Region]:
    """Regions that cover the formulas. Knowing the sign of x is what makes `x^2 + y^2 = 1` or `|x| <= y` solvable."""
    try:
        region = _region(formulas, variables, known)
    except Rejected:
        region = Region(formulas, context_of(()), tuple(map(Axis, variables)), ())
    if region.context.absurd:
        return
    unsigned = [v for v in region.blocked if v not in signed and not region.context.sign(atom_of(v).poly)]
    if not unsigned or len(signed) > 1:
        yield region
        return
    for op in ("ge", "le"):
        yield from regions((*formulas, make(op, unsigned[0], ZERO)), variables, known, [*signed, unsigned[0]])
