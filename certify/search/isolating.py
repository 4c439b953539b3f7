"""Bounds on one unknown, solved from the facts, with their proofs."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..algebra.polys import atoms, bounds_of, facts_of, inequalities
from ..algebra.solving import Apply, Root, root
from ..kernel.scalar.context import Comparison, Context
from ..kernel.scalar.polynomials import Atom, Poly
from ..kernel.scalar.sequents import Sequent
from ..numeric.sampling import samples
from .plans import Plan, may_vanish, sign


class Solved(NamedTuple):
    """`source`, solved for v, says that v - value stands in the relation to 0, or value - v if `upper`."""

    v: Atom
    value: Poly
    upper: bool
    source: Comparison
    root: Root

    @property
    def fact(self) -> Comparison:
        return Comparison(self.value - self.v.poly if self.upper else self.v.poly - self.value, self.source.relation)

    def prove(self, node: Plan) -> None:
        """Prove `fact`, or its weak form, at a node whose context has the source."""
        side, relation = -1 if self.upper else 1, node.sequent.goal.relation
        for step in reversed(self.root.trail):
            if node.root.failed or node.sequent.ctx.evident(node.sequent.goal):
                return
            if isinstance(step, Apply):
                a, b = (step.a, step.b) if side > 0 else (step.b, step.a)
                node = node.by("increasing", step.function, a, b, step.exponent)
            elif step.factor.number != 1:
                turn = sign(node.sequent, step.factor) or 1
                side *= turn
                node = node.sum_of([Comparison(step.outer * side, relation)], multiplier=step.factor * turn)

    def stated(self, node: Plan) -> Plan:
        """The node that may use `fact`."""
        if node.sequent.ctx.evident(self.fact):
            return node
        proof, rest = node.have(self.fact)
        self.prove(proof)
        return rest


def solve(s: Sequent, fact: Comparison, v: Atom) -> Solved | None:
    """The fact as a bound on v, if it can be isolated on the same side throughout the context."""
    found = root(s.ctx, fact.poly, v)
    if found is None or fact.relation == "!=" or not (side := sign(s, found.slope)) or may_vanish(s, found.slope):
        return None
    for step in (step for step in found.trail if isinstance(step, Apply)):
        values = samples(s.ctx).of(step.b)[0]
        undefined = np.isnan(values).sum() > 0.3 * len(values)
        if undefined or (step.function != "exp" and step.b.terms and sign(s, step.b) != 1):
            return None
    return Solved(v, found.value, side < 0 and fact.relation != "=", fact, found)


@lru_cache(maxsize=1 << 10)
def _bounds(ctx: Context, v: Atom) -> tuple[tuple[Solved, ...], tuple[Comparison, ...]]:
    s = Sequent(ctx, Comparison(v.poly, ">="))
    solved: dict[tuple[Poly, bool], Solved] = {}
    unsolved = []
    for fact in [f for f in facts_of(ctx) if v in atoms(f.poly)]:
        for bound in (solve(s, half, v) for half in inequalities(fact)):
            if bound is None:
                unsolved.append(fact)
            elif (bound.value, bound.upper) not in solved or fact.relation == ">":
                solved[bound.value, bound.upper] = bound
    found = list(solved.values())
    for fact in bounds_of(ctx, v.poly):  # a numerical bound may be all that is left of a fact that cannot be solved
        bound = solve(s, fact, v)
        if (
            bound
            and (bound.value, bound.upper) not in solved
            and (unsolved or not any(b.upper == bound.upper for b in found))
        ):
            found.append(bound)
    return tuple(found), tuple(unsolved)


def bounds(s: Sequent, v: Atom, upper: bool) -> list[Solved]:
    """The bounds on one side of v, those that bind most often first, without those that never seem to."""
    found = [b for b in _bounds(s.ctx, v)[0] if b.upper == upper]
    points = samples(s.ctx)
    if len(found) < 2 or not points.size:
        return found
    values = np.nan_to_num(np.array([points.of(b.value)[0] for b in found]) * (-1 if upper else 1), nan=-np.inf)
    best = values.max(axis=0)
    binding = (values >= best - 1e-12 * np.abs(best)).sum(axis=1)
    ranked = sorted(range(len(found)), key=lambda i: -binding[i])
    return [found[i] for i in ranked if binding[i] and (i == ranked[0] or binding[ranked[0]] < points.size)]


def every_bound(s: Sequent, v: Atom) -> tuple[tuple[Solved, ...], tuple[Comparison, ...]]:
    """All the bounds on v, and the facts about v that could not be solved."""
    return _bounds(s.ctx, v)
