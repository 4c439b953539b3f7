"""Bisection of bounded variables."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ...algebra.polys import is_smooth, unknowns, weight
from ...algebra.solving import root
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import Atom
from ...kernel.scalar.rules.boxes import Box, fails_on, halves, whole_box
from ...kernel.scalar.sequents import Sequent
from ...numeric.floats import Points
from ...numeric.sampling import samples
from ..budget import METER
from ..plans import Plan

BITS = 128
LIGHT = 25  # the weight of a goal that is quick to enclose


def is_bounded(s: Sequent, v: Atom) -> bool:
    low, high = s.ctx.range(v.poly)
    return v.op == "var" and bool(low[1] and high[1])


def side_conditions(s: Sequent, variables: tuple[Atom, ...]) -> list[tuple[int, Comparison]]:
    """The facts that cut a part out of the box, each with its code in a tree."""
    return [
        (-2 - j, known)
        for j, known in enumerate(s.ctx.statements)
        if isinstance(known, Comparison) and known.relation != "!=" and known.variables <= set(variables)
        if len(known.variables) > 1 or root(s.ctx, known.poly, next(iter(known.variables), variables[0])) is None
    ]


def bisect(s: Sequent, variables: tuple[Atom, ...], order: int, allowed: int) -> tuple[Plan, Box | None]:
    """A finished plan, or else a failed one and a small box that could not be settled."""
    plan = Plan(s, "enclose the margin on pieces of the range")
    whole = whole_box(s, variables)
    tests, tree, pending = [(-1, s.goal.negated), *side_conditions(s, variables)], [], [(whole, 0)]
    importance = _importance(s, variables)
    while pending:
        box, depth = pending.pop()
        METER.spend(3 + weight(s.goal.poly) * (1 + order // 8 + len(box) // 3) // 2)
        verdict = next((code for code, fact in tests if fails_on(fact, box, order, BITS)), None)
        if verdict is not None:
            tree.append(verdict)
        elif depth > (44 if len(box) == 1 else 26 * len(box)) or len(tree) > allowed or not box:
            return plan.fail(), box
        else:
            axis = max(range(len(box)), key=lambda k: (box[k][2] - box[k][1]) * importance[k])
            tree.append(axis)
            pending += [(half, depth + 1) for half in reversed(halves(box, axis))]
    return plan.by("enclose", variables, tuple(tree), order, BITS), None


def _importance(s: Sequent, variables: tuple[Atom, ...]) -> list[Fraction]:
    """How much a unit of width in each variable costs: mostly its range, and partly the goal's slope."""
    points: Points = samples(s.ctx)
    widths = [high - low or Fraction(1) for _, low, high in whole_box(s, variables)]
    if len(variables) < 2 or not points.size or not all(is_smooth(s.goal.poly, v) for v in variables):
        return [1 / width for width in widths]
    slopes = [np.nan_to_num(np.median(np.abs(points.of(derivative(s.goal.poly, v))[0]))) for v in variables]
    effects = [Fraction(f"{min(slope, 1e100):.1e}") * width for slope, width in zip(slopes, widths, strict=True)]
    return [(effect + max(effects) / 50 or 1) / width for effect, width in zip(effects, widths, strict=True)]


def _box(s: Sequent) -> tuple[Atom, ...]:
    """The variables to bisect, if there are several and all are bounded."""
    wanted = [*unknowns(s.goal.poly), *(v for fact in s.ctx.links for v in unknowns(fact.poly) if is_bounded(s, v))]
    variables = tuple(dict.fromkeys(wanted))
    usable = 1 < len(variables) <= 10 and all(is_bounded(s, v) for v in variables) and s.goal.relation != "="
    return variables if usable else ()


def _has_room(s: Sequent) -> bool:
    """Whether the goal stays clear of 0, as enclosures need."""
    values = samples(s.ctx).of(s.goal.poly)[0]
    return bool(np.isfinite(values).any() and np.nanmin(values) > 0.01 * np.nanmedian(values))


def roomy(s: Sequent) -> Iterator[Plan]:
    if (variables := _box(s)) and s.goal.poly.depth and _has_room(s):
        yield bisect(s, variables, 0, 150)[0]


def several(s: Sequent) -> Iterator[Plan]:
    if variables := _box(s):
        if _has_room(s):
            yield bisect(s, variables, 0, 6000)[0]
        elif weight(s.goal.poly) < LIGHT:  # a tight goal is seldom enclosed, so not much is spent on it
            yield bisect(s, variables, 0, 2000)[0]
