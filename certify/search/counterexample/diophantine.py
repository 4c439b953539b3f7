"""Integer points close to a line of irrational slope: solutions of Pell's equation, or integers with a tiny sine."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from ...algebra.convert import term_of
from ...algebra.polys import atoms, facts_in
from ...algebra.zeros import zeros
from ...kernel.scalar.context import EMPTY, PI
from ...kernel.scalar.factoring import together
from ...kernel.scalar.normal import HALF, Substitution
from ...kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, Rational, fresh, total
from ...kernel.scalar.translation import atom_of, sequents
from ...kernel.terms import INTEGER
from ...numeric.digits import convergents
from .coordinates import Chart, Choice, Point
from .filling import completed

_SPACING = {"abs": ZERO, "sin": PI, "cos": PI * HALF}  # a function's zeros are multiples of this


def _curves(chart: Chart, turns: Atom) -> Iterator[Poly]:
    """Polynomials near whose zeros the claim may fail. `turns` numbers the zeros of a sine or cosine."""
    for sequent in sequents(chart.case.claim):
        for fact in (f for s in (sequent.goal, *sequent.ctx.statements) for f in facts_in(s)):
            yield fact.poly
            for a in atoms(fact.poly):
                if a.op in _SPACING:
                    yield a.args[0] - turns.poly * _SPACING[a.op]


def _leading_form(p: Poly) -> Poly:
    degrees: list[Rational] = [sum(e for a, e in m.powers if a.op == "var") for m in p.terms]
    return total(m.poly * c for (m, c), degree in zip(p.items(), degrees, strict=True) if degree == max(degrees))


def near_lines(chart: Chart) -> Iterator[Point]:
    """The convergents to the slope of each asymptote of a curve in two integers."""
    places = {atom_of(v): k for k, v in enumerate(chart.variables) if v.sort == INTEGER}
    turns = fresh("turns", True, frozenset(places))
    for p in dict.fromkeys(_curves(chart, turns)) if places else ():
        if len(p.variables) != 2 or not p.variables <= {*places, turns}:
            continue
        chart.work.spend(300)
        x, y = sorted(p.variables, key=lambda a: places.get(a, len(chart.variables)))
        form = _leading_form(together(p)[1])
        if any(a.args and a.variables for a in atoms(form)):
            continue
        for slope in zeros(EMPTY, Substitution(EMPTY, {y: ONE})(form), x):
            for q in islice(convergents(chart.ball(places[x], term_of(slope))), 120):
                fixed: dict[int, Choice] = {places[a]: fmpq(n) for a, n in ((x, q.p), (y, q.q)) if a in places}
                if len(point := completed(chart, fixed)) == len(chart.variables):
                    yield point
