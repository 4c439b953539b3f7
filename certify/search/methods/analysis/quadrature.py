"""Numerical enclosures of integrals without parameters. A singular or infinite end is cut off and compared."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from heapq import heappop, heappush
from math import floor, log10

from flint import arb

from ....algebra.building import minus, plus, power, term, times
from ....algebra.building import over as quotient
from ....algebra.polys import is_abstract
from ....kernel.logic import analysis
from ....kernel.logic.rules import Fact
from ....kernel.scalar import defined
from ....kernel.scalar.enclosures import precision
from ....kernel.scalar.polynomials import Poly
from ....kernel.terms import Term, make
from ....numeric.floats import Points
from .binders import Bound, Opened, is_finite
from .estimates import estimate
from .integrals import compared, over, split
from .scope import Scope, attempt, first, need

ORDER, MOST_PIECES = 8, 400
TOLERANCES = (Fraction(1, 10**3), Fraction(1, 10**6), Fraction(1, 10**10))


def _enclosure(scope: Scope, t: Term, tolerance: Fraction) -> tuple[list[Term], list[Term]]:
    """Cuts that bring the enclosure within the tolerance, and numbers on either side of it."""
    pieces: list[tuple[float, Fraction, Fraction, arb]] = []

    def add(start: Fraction, stop: Fraction) -> None:
        scope.reasoner.spend(0.0006)
        need(len(pieces) < MOST_PIECES and not scope.reasoner.exhausted)
        found = attempt(analysis.piece_of_integral, t, start, stop, ORDER)
        found = arb(0, float("inf")) if found is None or not found.is_finite() else found
        heappush(pieces, (-float(found.rad()), start, stop, found))

    with precision(analysis.BITS, ORDER + 1):
        add(Fraction(0), Fraction(1))
        while -sum(piece[0] for piece in pieces) > tolerance:
            _, start, stop, _ = heappop(pieces)
            add(start, (start + stop) / 2)
            add((start + stop) / 2, stop)
        middle = round(Fraction(float(sum(piece[-1] for piece in pieces))) / tolerance) * tolerance
    cuts = sorted(start for _, start, _, _ in pieces)[1:]
    return [term(cut) for cut in cuts], [term(middle - 2 * tolerance), term(middle + 2 * tolerance)]


def _proper(scope: Scope, t: Term, side: int, tolerance: Fraction) -> Bound:
    cuts, bounds = _enclosure(scope, t, tolerance)
    value = bounds[1] if side > 0 else bounds[0]
    return Bound(
        value, lambda: analysis.quadrature(t, cuts, ORDER, bounds, scope.all_of([defined(t), make("lt", *t.args[1:])]))
    )


def _is_singular(t: Term, position: int) -> bool:
    """Whether an end is infinite, or the body is not seen to be bounded near it."""
    if not is_finite(t.args[position]):
        return True
    if not is_finite(t.args[3 - position]):
        near = plus(t.args[position], 1 if position == 1 else -1)
        t = over(t, t.args[1], near) if position == 1 else over(t, near, t.args[2])
    start = Fraction(0 if position == 1 else 63, 64)
    with precision(analysis.BITS, ORDER + 1):
        return attempt(analysis.piece_of_integral, t, start, start + Fraction(1, 64), ORDER) is None


def _tail(here: Opened, position: int, side: int, tolerance: Fraction, digits: int) -> tuple[Term, Bound]:
    """A cut near one end, beyond which the body lies within the slope of a power that grows by the tolerance."""
    (low, high), end = here.t.args[1:], here.t.args[position]
    outward = -1 if position == 1 else 1
    if is_finite(end):
        cut, distance = plus(end, Fraction(-outward, 10**digits)), times(-outward, minus(here.x, end))
        shapes = [power(times(10**digits, distance), e) for e in (Fraction(1, 3), Fraction(1, 10))]
    else:
        cut = term(outward * 10**digits)
        shapes = [power(quotient(cut, here.x), e) for e in (Fraction(1, 2), Fraction(1, 8))]
    piece = Opened(here.outer, over(here.t, low, cut) if position == 1 else over(here.t, cut, high))

    def bounded_by(shape: Term) -> Bound:
        growth = times(-outward * side * tolerance, shape)
        slope = analysis.slope_of(make("derivative", piece.like(growth).args[0], piece.x, data=here.t.data))
        need(piece.lies_beyond(piece.scope.poly(slope), side) and piece.lies_beyond(-piece.scope.poly(slope), -side))
        return compared(piece, growth, side)

    return cut, first(bounded_by, shapes)


def _cut_off(scope: Scope, t: Term, side: int, tolerance: Fraction, positions: list[int]) -> Bound:
    if not positions:
        return _proper(scope, t, side, tolerance)
    here, position = Opened(scope, t), positions[0]
    cut, tail = first(partial(_tail, here, position, side, tolerance), (1, 2, 3, 4, 6, 8, 12, 16, 32))
    rest = over(t, cut, t.args[2]) if position == 1 else over(t, t.args[1], cut)
    main = _cut_off(scope, rest, side, tolerance, positions[1:])
    value = plus(main.value, times(side, tolerance))

    def prove() -> Fact:
        claim = make("le" if side > 0 else "ge", t, value)
        return scope.follows(claim, split(here, cut), tail.prove(), main.prove())

    return Bound(value, prove)


def _tolerances(scope: Scope, t: Term, side: int, target: Poly | None) -> list[Fraction]:
    """As coarse as the distance to the target allows, and none if the integral is beyond it."""
    if target is None or target.variables or is_abstract(target):
        return list(TOLERANCES)
    points = Points({}, 1)
    value, error = (float(x[0]) for x in estimate(scope, t, points))
    room = (float(points.of(target)[0][0]) - value) * side
    if not room > 10 * error + 1e-13:
        return [] if room < -10 * error or error < 1e-12 else list(TOLERANCES)
    return [Fraction(10) ** min(floor(log10(room / 6)), 0)]


def enclosures(scope: Scope, t: Term, side: int, target: Poly | None) -> Iterator[Bound]:
    """Numbers on one side of an integral, ever closer to it."""
    positions = [position for position in (1, 2) if _is_singular(t, position)]
    for tolerance in _tolerances(scope, t, side, target):
        if bound := attempt(_cut_off, scope, t, side, tolerance, positions):
            yield bound
