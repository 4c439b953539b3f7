"""Describing a region one variable at a time, each between bounds in the variables before it.

A search that moves in these coordinates stays inside the region, and can name the boundary that it reaches.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...algebra.building import ONE, ZERO, over, plus
from ...algebra.convert import term_of, tidy
from ...algebra.polys import facts_of
from ...algebra.solving import root
from ...kernel.errors import Rejected
from ...kernel.scalar.context import Comparison, Context
from ...kernel.scalar.polynomials import Poly
from ...kernel.scalar.translation import atom_of, context_of
from ...kernel.terms import INTEGER, RELATIONS, Term, make
from ...numeric.sampling import samples

MAX_CASES = 8
OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}


class End(NamedTuple):
    term: Term
    strict: bool


class Axis(NamedTuple):
    variable: Term
    lows: tuple[End, ...] = ()
    highs: tuple[End, ...] = ()
    value: Term | None = None  # if an equation determines it


class Region(NamedTuple):
    formulas: tuple[Term, ...]
    context: Context
    axes: tuple[Axis, ...]
    blocked: tuple[Term, ...]  # the variables of the facts that bound no axis


def cases(formulas: Sequence[Term], constant: Term) -> list[tuple[Term, ...]]:
    """The conjunction as a few alternatives, each a list of comparisons as far as that is affordable."""

    def split(t: Term, true: bool) -> list[tuple[Term, ...]]:
        if t.op == "not":
            return split(t.args[0], not true)
        if t.op in RELATIONS:
            t = t if true else make(OPPOSITE[t.op], *t.args)
            return [(make(op, *t.args),) for op in ("lt", "gt")] if t.op == "ne" and constant in t.free else [(t,)]
        if t.op not in ("and", "or", "implies"):
            return [()] if (t.op == "true") == true else []
        left, right = split(t.args[0], true != (t.op == "implies")), split(t.args[1], true)
        found = [a + b for a, b in product(left, right)] if (t.op == "and") == true else left + right
        return found if len(found) <= 2 * MAX_CASES else [(t if true else make("not", t),)]

    found: list[tuple[Term, ...]] = [()]
    for formula in sorted(formulas, key=lambda t: constant not in t.free):
        options = split(formula, True)
        options = options if found == [()] or len(found) * len(options) <= MAX_CASES else [(formula,)]
        found = [a + b for a, b in product(found, options)]
    return found


def sign_in(ctx: Context, p: Poly) -> int:
    """The one sign that p seems to take, or 0."""
    with np.errstate(all="ignore"):
        return ctx.sign(p) or samples(ctx).sign(p) or 0


def _whole(bound: End, side: int) -> End:
    """The first integer at or past a lower bound (side 1) or an upper one (-1)."""
    t = bound.term
    if t.sort != INTEGER:
        t = make("ceil" if (side > 0) != bound.strict else "floor", t)
    return End(tidy(plus(t, side * bound.strict)), False)


def _axis(ctx: Context, var: Term, facts: Sequence[Comparison]) -> tuple[Axis, list[Comparison], list[Comparison]]:
    """The bounds that the facts put on a variable, what they imply of the others, and the facts that give none."""
    ends: dict[int, list[tuple[Poly, bool]]] = {1: [], -1: []}
    unsolved, equal = [], None
    for fact in facts:
        found = root(ctx, fact.poly, atom_of(var))
        if found and fact.relation == "=" and equal is None:
            equal = found.value
        elif found and fact.relation != "=" and (side := sign_in(ctx, found.slope)):
            ends[side].append((found.value, fact.relation == ">"))
        else:
            unsolved.append(fact)
    pairs = list(product(ends[1], ends[-1]))
    if equal is not None:
        pairs = [*product(ends[1], [(equal, False)]), *product([(equal, False)], ends[-1])]
    implied = [Comparison((high - low).primitive, ">" if a or b else ">=") for (low, a), (high, b) in pairs[:6]]
    lows, highs = (tuple(dict.fromkeys(End(term_of(p), strict) for p, strict in ends[side])) for side in (1, -1))
    if var.sort == INTEGER:
        lows, highs = tuple(_whole(b, 1) for b in lows), tuple(_whole(b, -1) for b in highs)
    value = None if equal is None else term_of(equal)
    if value and var.sort == INTEGER and value.sort != INTEGER:
        value = make("floor", value)
    return Axis(var, lows, highs, value), [fact for fact in implied if fact.variables], unsolved


def _region(formulas: tuple[Term, ...], variables: Sequence[Term], known: Sequence[Term]) -> Region:
    """Fourier-Motzkin elimination, through whatever functions the isolator can invert."""
    ctx = context_of((*known, *formulas))
    facts = [fact for fact in facts_of(ctx) if fact.relation != "!="]
    axes, left, blocked = list[Axis](), list(variables), list[Term]()

    def cost(option: tuple[Axis, list[Comparison], list[Comparison]]) -> tuple[int, ...]:
        axis, implied, unsolved = option
        lost = sum(1 + 3 * (fact.relation == "=") for fact in unsolved if len(fact.variables) > 1)
        rounding = any(b.term.op in ("floor", "ceil") for b in (*axis.lows, *axis.highs))
        return lost + 2 * bool(axis.value and axis.value.op == "floor"), not axis.value, rounding, len(implied)

    while left:
        options = [_axis(ctx, v, [fact for fact in facts if atom_of(v) in fact.variables]) for v in reversed(left)]
        axis, implied, unsolved = min(options, key=cost)
        blocked += [v for v in left if any(atom_of(v) in fact.variables for fact in unsolved)]
        facts = list(dict.fromkeys([f for f in facts if atom_of(axis.variable) not in f.variables] + implied))
        left.remove(axis.variable)
        axes.append(axis)
    return Region(formulas, ctx, tuple(reversed(axes)), tuple(blocked))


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
