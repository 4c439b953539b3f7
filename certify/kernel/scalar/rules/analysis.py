"""Rules that follow the goal along one variable, with the others held fixed."""

from __future__ import annotations

from typing import NamedTuple

from ...errors import require
from ..calculus import derivative, limit
from ..context import EMPTY, Comparison, Context
from ..normal import Substitution, power, renamed
from ..polynomials import Atom, Poly, fresh, raised
from ..sequents import Sequent, meeting, needs

_STRICT = {">=": ">", "": "inside"}  # a root, and a function, is smooth only strictly inside its domain


class Bound(NamedTuple):
    """A bound on a variable, free of it. With no value it is infinite; if `singular`, g is taken as a limit there."""

    value: Poly | None
    upper: bool
    singular: bool

    def gap(self, v: Poly, relation: str) -> list[Comparison]:
        return [] if self.value is None else [Comparison(self.value - v if self.upper else v - self.value, relation)]


class _Segment:
    """The open interval between the bounds, over which a real variable x runs in place of v.

    Only statements that do not mention v are kept on it. Every function that `derivative` accepts is continuous
    on its domain, so a g that is smooth on the segment is continuous up to each end at which it is defined.
    """

    def __init__(self, s: Sequent, v: Atom, bounds: tuple[Bound, ...], weight: Poly | None = None) -> None:
        require(v.op == "var" and s.goal.relation in (">", ">="), "this needs a variable and an inequality")
        values = [b.value for b in bounds if b.value is not None]
        taken = s.variables.union(*[p.variables for p in (*values, weight or v.poly)])
        require(all(v not in value.variables for value in values), "a bound depends on the variable")
        self.s, self.v, self.bounds = s, v, bounds
        self.x, self.t = fresh(v.data[0], False, taken - {v}), fresh("@", False, taken)
        self.fixed = EMPTY.add(known for known in s.ctx.statements if v not in known.variables)
        self.ctx = self._around(self.fixed, self.x.poly)

    def _around(self, ctx: Context, x: Poly) -> Context:
        return ctx.add(fact for bound in self.bounds for fact in bound.gap(x, ">"))

    def along(self, p: Poly) -> tuple[Poly, list[Sequent]]:
        """p as a function of x, and the sequents that make its parts that depend on v smooth."""
        values = {} if self.x is self.v else {self.v: self.x.poly}
        derivative(p, self.v)  # rejects a floor, a sum or the like, before a normal form can hide it
        smooth = [(a, _STRICT.get(relation, relation)) for a, relation in needs(p) if self.v in a.variables]
        return renamed(p, self.v, self.x), meeting(self.ctx, smooth, values)

    def reached(self, end: Bound, relation: str, inside: bool) -> list[Sequent]:
        """Sequents which show that v is on the right side of an end, and that g stands in the relation to 0 there."""
        s, g = self.s, self.s.goal.poly
        found = s.shown(*end.gap(self.v.poly, ">" if inside or end.singular else ">="))
        if end.value is not None and not end.singular:
            values = {self.v: end.value}
            return [*found, *s.owed(g, values), Sequent(s.ctx, Comparison(Substitution(s.ctx, values)(g), relation))]
        side = 1 if end.upper else -1
        near = raised(self.t.poly, -1) * side if end.value is None else end.value - self.t.poly * side
        close = self._around(self.fixed.add([Comparison(self.t.poly, ">")]), near)
        return [
            *found,
            Sequent(s.ctx, Comparison(limit(s.ctx, Substitution(close, {self.v: near})(g), self.t), relation)),
        ]


def monotone(s: Sequent, v: Atom, end: Bound, others: tuple[Bound, ...], strictly: bool) -> list[Sequent]:
    """If v lies between `end` and the opposite bounds, g is smooth there and does not decrease away from `end`,
    and the goal holds at `end`, then it holds at v.

    If `strictly`, g' is not 0 and v is not at `end`, so g >= 0 there is enough for g > 0.
    """
    require(all(b.upper != end.upper for b in others), "the other bounds must lie on the other side")
    segment = _Segment(s, v, (end, *others))
    g, smooth = segment.along(s.goal.poly)
    slope = derivative(g, segment.x) * (-1 if end.upper else 1)
    return [
        *segment.reached(end, ">=" if strictly else s.goal.relation, strictly),
        *s.shown(*(fact for b in others for fact in b.gap(v.poly, ">="))),
        *smooth,
        Sequent(segment.ctx, Comparison(slope, ">" if strictly else ">=")),
    ]


def concave(s: Sequent, v: Atom, low: Bound, high: Bound, weight: Poly, strictly: bool) -> list[Sequent]:
    """If v lies between two bounds, g and k > 0 are smooth there, g'/k does not increase, and the goal holds at
    both ends, then it holds at v: g' can change sign only from + to -.

    If `strictly`, (g'/k)' < 0 and v is at neither end, so g >= 0 at the ends is enough for g > 0.
    """
    require(high.upper and not low.upper, "this needs a lower and an upper bound")
    segment = _Segment(s, v, (low, high), weight)
    (g, smooth), (k, also_smooth) = segment.along(s.goal.poly), segment.along(weight)
    bend = derivative(derivative(g, segment.x) * power(segment.ctx, k, -1), segment.x)
    at_ends = ">=" if strictly else s.goal.relation
    return [
        *segment.reached(low, at_ends, strictly),
        *segment.reached(high, at_ends, strictly),
        *smooth,
        *meeting(segment.fixed, [need for need in needs(weight) if v not in need[0].variables], {}),
        *also_smooth,
        Sequent(segment.ctx, Comparison(k, ">")),
        Sequent(segment.ctx, Comparison(-bend, ">" if strictly else ">=")),
    ]
