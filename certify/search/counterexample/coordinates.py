"""Coordinates on a case of a claim, and the claim's value at a point given in them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import flint
from flint import arb, fmpq

from ...algebra.polys import bounds_of, facts_of
from ...kernel.errors import Rejected
from ...kernel.scalar.context import Context
from ...kernel.scalar.domains import conditions
from ...kernel.scalar.enclosures import precision
from ...kernel.scalar.translation import atom_of, context_of
from ...kernel.terms import INTEGER, Term, conjunction, subterms
from ...numeric.axes import Axis, axis_of, coordinate_of, value_at
from ...numeric.budget import Meter
from ...numeric.digits import ROUND
from ...numeric.operations import NEAR_TIE, ZERO
from ...numeric.ordering import ordering
from ...numeric.program import Program
from .cases import Case

COARSE, FINE = 192, 2560  # bits of precision
REACH = 700.0  # the largest coordinate, which stands for about 10^300 or its reciprocal

# A variable's value, a term in the earlier variables, or a float: a place between its bounds, on a logarithmic scale.
Choice = fmpq | Term | float
Point = Sequence[Choice]


class End(NamedTuple):
    ball: arb
    term: Term
    strict: bool

    @property
    def choice(self) -> Choice:
        return self.term.data if self.term.op == "num" else self.term


class Window(NamedTuple):
    """The range that is left to a variable, once the earlier ones have their values."""

    low: End | None
    high: End | None
    integer: bool

    def round_values(self) -> Iterator[fmpq]:
        """The roundest numbers of the window, in order."""
        least, most = (float(end.ball) if end else -side * math.inf for end, side in self.ends)
        excluded = [float(end.ball) for end, _ in self.ends if end and end.strict]
        return (q for q, x in ROUND if least <= x <= most and x not in excluded and (q.q == 1 or not self.integer))

    def at(self, w: float) -> arb:
        return value_at(w, *self._balls, self.integer).mid()

    def coordinate(self, x: arb) -> float:
        w = float(coordinate_of(x, *self._balls, self.integer))
        return 0.0 if math.isnan(w) else max(-REACH, min(w, REACH))

    @property
    def _balls(self) -> tuple[arb | None, arb | None]:
        return self.low.ball if self.low else None, self.high.ball if self.high else None

    @property
    def ends(self) -> tuple[tuple[End | None, int], ...]:
        return (self.low, 1), (self.high, -1)


def _checked(t: Term) -> Term:
    """A formula that is false where t is false or undefined. An undefined term of a sum shows only as NaN."""
    return conjunction(*(c for c in conditions(t) if not c.quantified), t)


def _bits(choice: Choice) -> float:
    """The precision needed to tell the choice from its neighbours, after a few terms have cancelled."""
    if isinstance(choice, Term):
        return FINE if choice.op == "pow" and not choice.free else 0
    return 100 + 4 * (abs(choice) if isinstance(choice, float) else choice.height_bits())


def _axes(ctx: Context, variables: Sequence[Term], work: Meter, implied: bool) -> list[Axis]:
    """The equations are left out: the case has used all that can be solved."""
    named = {atom_of(v): v for v in variables}
    facts = [bound for a in named for bound in bounds_of(ctx, a.poly)]
    facts += [fact for fact in facts_of(ctx) if fact.relation != "="]
    work.spend(10 * len(named) + 60 * len(facts))
    return [axis_of(named[place.unknown], place) for place in ordering(ctx, list(named), facts, implied)]


class Chart:
    """Holds one point at a time. Variables are placed in order, and each assumption is checked as soon as it can be."""

    def __init__(self, case: Case, work: Meter, implied: bool) -> None:
        self.case, self.work = case, work
        claim = case.claim
        variables = [t for t in subterms(*claim.assumptions, claim.goal) if t.op == "var"]  # as the user brings them in
        self.axes, absurd = [Axis(v) for v in variables], False
        work.spend(100 * len(claim.assumptions))
        with suppress(Rejected):  # a claim that is too large for the normal form can still be evaluated
            ctx = context_of(t for t in claim.assumptions if t.op != "eq" or t.args[0] is not t.args[1])
            self.axes, absurd = self.axes if ctx.absurd else _axes(ctx, variables, work, implied), ctx.absurd
        self.variables = [axis.variable for axis in self.axes]
        self.program = program = Program(self.variables, work)
        self.checks: list[list[tuple[int, Term]]] = [[] for _ in range(len(self.variables) + 1)]
        with precision(FINE):  # constants are computed once, for every precision
            self.goal = program.slot(_checked(claim.goal))
            for t in dict.fromkeys(c for f in claim.assumptions for c in (*conditions(f), f) if not c.quantified):
                self.checks[program.level(program.slot(t))].append((program.slot(t), t))
            self._bounds = [
                [
                    (program.slot(b.term), program.slot(b.guard) if b.guard else None, side, b)
                    for side, bounds in ((1, axis.lows), (-1, axis.highs))
                    for b in bounds
                ]
                for axis in self.axes
            ]
        self.empty = absurd or self.broken(0) is not None
        self.point: list[Choice] = []  # the choices that are in place, and meet the assumptions so far
        self._bits = 0

    def broken(self, level: int) -> Term | None:
        """An assumption of this level that is not seen to hold."""
        for slot, t in self.checks[level]:
            if not self.program.values[slot] > ZERO:
                return t
        return None

    def window(self, k: int) -> Window:
        values = self.program.values
        ends: dict[int, End] = {}
        for slot, guard, side, (term, strict, _) in self._bounds[k]:
            x = values[slot]
            if x.is_finite() and (guard is None or values[guard] * side > ZERO):
                old = ends.get(side)
                if old is None or (x > old.ball if side > 0 else x < old.ball) or (strict and x.overlaps(old.ball)):
                    ends[side] = End(x, term, strict)
        return Window(ends.get(1), ends.get(-1), self.variables[k].sort == INTEGER)

    def ball(self, k: int, choice: Choice) -> arb:
        if isinstance(choice, Term):
            with precision(FINE):
                return self.program.values[self.program.slot(choice)]
        return self.window(k).at(choice) if isinstance(choice, float) else arb(choice)

    def place(self, k: int, choice: Choice) -> bool:
        """Give variable k a value, and forget the later ones. Says whether the assumptions hold so far."""
        del self.point[k:]
        self.work.spend(8 if isinstance(choice, float) else 3)
        self.program.values[k] = self.ball(k, choice)
        self.program.run(k + 1)
        if self.broken(k + 1):
            return False
        self.point.append(choice)
        return True

    def extend(self, choice: Choice) -> bool:
        """Place the next variable."""
        return self.place(len(self.point), choice) if _bits(choice) <= self._bits else self.visit([*self.point, choice])

    def bits(self, point: Point) -> int:
        return min(math.ceil(max([COARSE, *map(_bits, point)]) / COARSE) * COARSE, FINE)

    def visit(self, point: Point, bits: int = 0) -> bool:
        """Place a point, or its first choices, at the precision that it needs. This sets Arb's precision."""
        bits = bits or self.bits(point)
        if bits > self._bits:
            self.point.clear()
        self._bits = flint.ctx.prec = bits
        self.program.slowdown = 0.9 + (bits / 600) ** 1.7
        for k, choice in enumerate(point):
            if (k >= len(self.point) or self.point[k] is not choice) and not self.place(k, choice):
                return False
        return True

    @property
    def margin(self) -> arb:
        return self.program.values[self.goal]

    def fails(self, point: Point, ties: bool = True) -> bool:
        """Whether the point seems to be a witness. Without `ties`, sides that merely seem equal do not count."""
        if not self.visit(point) or self.margin > NEAR_TIE:
            return False
        if (abs(self.margin) == NEAR_TIE or self.margin.is_nan()) and not self.visit(point, FINE):
            return False
        return bool(self.margin < ZERO and (ties or self.margin != -NEAR_TIE))
