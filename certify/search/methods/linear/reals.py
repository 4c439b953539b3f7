"""Convex functions on the reals: chords and tangents at the points that occur."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from ....kernel.logic.rules import Fact
from ....kernel.terms import Term, body_at, make, subterms, variable
from ..reasoner import Reasoner
from .convexity import MAX_POINTS, between_0_and_1, points_of
from .dimensions import SizedSteps
from .equations import space_for
from .space import Space
from .steps import SCALAR_SECONDS, Stuck
from .symbols import difference, parsed, replaced


def by_real_convexity(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    functions = [args[0] for name, args in (parsed(fact.formula) for fact in known) if name == "convex_on_reals"]
    functions = [f for f in functions if not f.free.isdisjoint(goal.free)]
    if not functions:
        return None
    ground = [fact for fact in known if not fact.formula.quantified]
    space = space_for(SizedSteps(reasoner, known), [fact for fact in ground if fact.formula.op != "eq"])
    formulas = [goal, *(fact.formula for fact in ground)]
    laws = [law for f in functions for law in _laws(space, f, formulas)]
    return reasoner.scalar(goal, [*known, *laws], 2 * SCALAR_SECONDS) if laws else None


def _laws(space: Space, f: Term, formulas: Sequence[Term]) -> Iterator[Fact]:
    steps, t = space.steps, variable("?")
    slopes = [d for d in subterms(*formulas) if d.op == "derivative" and not d.loose]
    bases = [d.args[1] for d in slopes if points_of(f, [body_at(d, t)]) == [t]]
    points = list({space.poly(x): x for x in (*points_of(f, formulas), *bases)}.values())[:MAX_POINTS]
    for x in bases:
        for y in points:
            with suppress(Stuck):
                yield steps.lemma("real_tangent", f, x, y)
    for x, z in combinations(points, 2):
        for y in points:
            if y is not x and y is not z:
                with suppress(Stuck):
                    yield _chord(space, f, x, y, z)


def _chord(space: Space, f: Term, x: Term, y: Term, z: Term) -> Fact:
    """The bound on f(y), if y lies between x and z."""
    steps = space.steps
    share = space.quotient(space.poly(difference(y, z)), space.poly(difference(x, z)))
    if not steps.shown(between_0_and_1(t := space.term(share))):
        low, high = (x, z) if steps.shown(make("le", x, z)) else (z, x)
        return steps.lemma("three_points", f, low, y, high)
    chord = steps.lemma("below_real_chord", f, x, z, t)
    mixture = next(iter(points_of(f, [chord.formula.args[0]])))
    return steps.restated(chord, replaced(chord.formula, mixture, y), space.equal(mixture, y))
