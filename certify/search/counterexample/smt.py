"""Points that z3 proposes. It sees only polynomials: any other function's value is an unknown within its range."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from math import prod
from time import process_time
from typing import Any

import z3
from flint import arb, fmpq

from ...kernel.errors import require
from ...kernel.scalar.context import Context, Either, Known
from ...kernel.scalar.polynomials import Atom, Poly, Rational
from ...kernel.scalar.translation import atom_of, sequents
from ...numeric.budget import interrupted_after
from ...numeric.recognition import closed_form
from .coordinates import Chart, Choice, Point

STEPS = 150_000  # z3's own count of its work, which is the same on every machine
PATIENCE = 0.5  # seconds of CPU time: that count does not bound the time
MAX_DEGREE = 24
_RELATIONS = {">=": operator.ge, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


class _Encoding:
    def __init__(self, ctx: Context) -> None:
        self.ctx, self.z3 = ctx, z3.Context()  # a context of its own keeps earlier claims from changing the answer
        self.solver = z3.Solver(ctx=self.z3)
        self.known: dict[tuple[Atom, Rational], Any] = {}
        self.exact = True

    def statement(self, s: Known) -> Any:
        if isinstance(s, Either):
            return z3.Or([z3.And([*map(self.statement, option)], self.z3) for option in s.options], self.z3)
        return _RELATIONS[s.relation](self.poly(s.poly * s.poly.den), 0)

    def poly(self, p: Poly) -> Any:
        parts = [prod((self.power(*pair) for pair in m.powers), start=self.number(c)) for m, c in p.items()]
        return z3.Sum(parts) if parts else self.number(0)

    def number(self, q: Rational) -> Any:
        require(q.numerator.bit_length() + q.denominator.bit_length() < 4000, "a number is too long for z3")
        return z3.RealVal(str(q), self.z3)

    def power(self, a: Atom, e: Rational) -> Any:
        if (a, e) not in self.known:
            require(abs(e.numerator) <= MAX_DEGREE and e.denominator <= MAX_DEGREE, "the degree is too high for z3")
            if e == 1:
                x = self.atom(a)
            elif e < 0:
                x = z3.FreshReal(ctx=self.z3)
                self.solver.add(z3.Or(x * self.power(a, -e) == 1, self.power(a, 1) == 0))
            elif e.denominator == 1:
                x = prod([self.power(a, 1)] * e.numerator)
            else:
                x = z3.FreshReal(ctx=self.z3)
                equation = prod([x] * e.denominator) == self.power(a, e.numerator)
                self.solver.add(x >= 0, z3.Or(equation, self.power(a, 1) < 0))
            self.known[a, e] = x
        return self.known[a, e]

    def atom(self, a: Atom) -> Any:
        if a.op in ("base", "abs", "max", "floor"):
            x, y = self.poly(a.args[0]), self.poly(-a.args[0] if a.op == "abs" else a.args[-1])
            return z3.ToReal(z3.ToInt(x)) if a.op == "floor" else x if a.op == "base" else z3.If(x > y, x, y)
        x = z3.ToReal(z3.FreshInt(ctx=self.z3)) if a.op == "var" and a.data[1] else z3.FreshReal(ctx=self.z3)
        for side, (n, d, _) in zip((1, -1), self.ctx.range(a.poly), strict=True):
            if d and a.op != "var":
                self.solver.add(side * (x * self.number(d) - self.number(n)) >= 0)
        self.exact &= a.op == "var" or not a.variables
        return x


def _choice(x: Any) -> Choice:
    near = x.approx(40) if z3.is_algebraic_value(x) else x
    q = fmpq(near.as_string())  # Python's own conversion refuses long numbers
    return q if near is x else closed_form(arb(q)) or q


def models(chart: Chart) -> Iterator[Point]:
    for sequent in [s for s in sequents(chart.case.claim) if not s.ctx.evident(s.goal)][-3:]:
        encoding = _Encoding(sequent.ctx)
        solver = encoding.solver
        solver.add([encoding.statement(s) for s in (*sequent.ctx.statements, sequent.goal.negated)])
        unknowns = [encoding.power(atom_of(v), 1) for v in chart.variables]
        chart.work.spend(5e4)
        patience = min(PATIENCE if encoding.exact else PATIENCE / 5, chart.work.deadline - process_time())
        solver.set(rlimit=STEPS)
        with interrupted_after(patience, solver.interrupt):
            answer = solver.check()
        if answer == z3.sat:
            yield [_choice(solver.model().eval(x, model_completion=True)) for x in unknowns]
