"""The smallest and roundest numbers at which a claim still fails, as closed terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from flint import arb, fmpq

from ...algebra.convert import term_of
from ...kernel.errors import Rejected
from ...kernel.printing import show
from ...kernel.scalar.context import EMPTY
from ...kernel.scalar.translation import value
from ...kernel.terms import BINDERS, INTEGER, Term, fits, make, number, substitute, subterms
from ...numeric.digits import BEYOND, MAX_DIGITS, centre, convergents, magnitude, roundings, scientific
from ...numeric.operations import ZERO
from ...numeric.recognition import closed_form
from .coordinates import Chart, Choice, Point, Window

_EXPONENTS = (*range(3, 11), 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 300, *BEYOND)
_NEUTRAL = {"add": 0, "sub": 0, "mul": 1, "div": 1, "pow": 1}


def _as_term(choice: Choice) -> Term:
    if isinstance(choice, float):
        raise Rejected("a coordinate has no closed form")
    return choice if isinstance(choice, Term) else number(choice)


def _powers(x: arb) -> Iterator[Choice]:
    """Powers of ten on the way from 1 to x. Among the first few, twice and five times a power are round too."""
    size, sign = magnitude(x), -1 if x < ZERO else 1
    for exponent in (e for e in _EXPONENTS if e < abs(size) + 1):
        yield from (scientific(sign * digit, exponent - 1) for digit in (2, 5) if size > 0 and exponent < 6)
        yield scientific(sign, exponent if size > 0 else -exponent)


def _rounder(window: Window, x: arb) -> Iterator[Choice]:
    """Values to try in place of x: small numbers, powers of ten, then ever more of its digits."""
    near = max(2 * abs(float(x)), 1)
    yield from (q for rank, q in enumerate(window.round_values()) if rank < 3 or abs(float(q)) <= near)
    yield from _powers(x)
    ends = [end for end, _ in window.ends if end]
    for digits in (1, 2, 3, 4, 6, 9, 14, 20, 40):
        yield from roundings(x, digits)
        if digits == 2:
            yield from (end.choice for end in ends if not end.strict and not end.term.depth)
            yield from (q for q in islice(convergents(x), 6) if q.q < 100)
        if digits == 4:
            yield from (end.choice for end in ends if not end.strict)
            yield from filter(None, [closed_form(x)])
        for end in ends if digits > 4 else ():  # close to a bound, it is the distance that should be round
            distance = abs(x - end.ball)
            powers = _powers(distance) if digits == 6 and distance < 1 else ()
            for gap in chain(powers, roundings(distance, digits - 5)):
                yield make("add" if end is window.low else "sub", end.term, _as_term(gap))


def _is_whole(choice: Choice) -> bool:
    return choice.sort == INTEGER if isinstance(choice, Term) else isinstance(choice, fmpq) and choice.q == 1


def rounded(chart: Chart, start: Point, ties: bool) -> Point | None:
    """Round each variable in turn. At first the later ones keep their places between their bounds, and so follow."""
    point, tried, reserve = tuple(start), set[Point](), chart.work.left / 2
    for _ in range(3):
        before = point
        for k, old in enumerate(before):
            if isinstance(old, fmpq) and not old:
                continue
            chart.visit(point[:k], chart.bits(point))
            window, x = chart.window(k), chart.ball(k, old)
            for choice in _rounder(window, x):
                if (type(choice) is type(old) and choice == old) or chart.work.left < reserve:
                    break
                moved = (*point[:k], choice, *point[k + 1 :])
                if (_is_whole(choice) or not window.integer) and moved not in tried:
                    tried.add(moved)
                    if chart.fails(moved, ties):
                        point = moved
                        break
            if isinstance(point[k], float):
                if (exact := centre(x)) is None:
                    return None
                point = (*point[:k], exact, *point[k + 1 :])
        if all(new is old for new, old in zip(point[1:], before[1:], strict=True)):
            break
    return point


def _folded(t: Term) -> Term:
    """The closed term t, with the normal form for each part that this makes shorter."""
    if not t.args or t.op in BINDERS:
        return t
    t = make(t.op, *map(_folded, t.args))
    for side, other in (t.args[::-1], t.args) if t.op in _NEUTRAL else ():
        if side is number(_NEUTRAL[t.op]) and (other is t.args[0] or t.op in ("add", "mul")):
            return other
    with suppress(Rejected):
        p = value(EMPTY, t)
        if len(p.terms) < 5 and max(map(int.bit_length, (p.den, *p.terms.values()))) < 4 * MAX_DIGITS:
            simple = term_of(p) if p.number is None else number(fmpq(p.number.numerator, p.number.denominator))
            if fits(simple.sort, t.sort) and len(show(simple)) <= len(show(t)) + 2 * (simple.op == "num"):
                return simple
    return t


def _as_written(chart: Chart, t: Term) -> Term:
    """For a long fraction, the claim's own formula for it, such as 2^(-52)."""
    if t.op == "num" and t.data.q.bit_length() > 40:
        for own in subterms(*chart.case.claim.assumptions):
            if own.sort == t.sort and not own.free and not own.loose and len(show(own)) < len(show(t)):
                with suppress(Rejected):
                    if value(EMPTY, own) == value(EMPTY, t):
                        return own
    return t


def closed(chart: Chart, point: Point) -> dict[Term, Term]:
    """The values of the chart's variables, and of those that equations define. Any that is left free is 0."""
    values: dict[Term, Term] = {}
    chosen = [(v, _as_term(x)) for v, x in zip(chart.variables, point, strict=True)]
    for v, t in (*chosen, *reversed(chart.case.definitions)):
        values |= {free: number(0) for free in t.free if free not in values}
        values[v] = _as_written(chart, _folded(substitute(t, values) if t.free else t))
    return values
