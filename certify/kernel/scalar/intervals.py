"""Intervals with exact, open or closed, possibly infinite ends.

Each function's result holds its value at every point of its operands at which it is defined.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq, fmpz

from ..errors import Rejected
from ..operators import Monotone, Span, row_of
from .enclosures import ball, cross_checked, precision
from .polynomials import Rational

BITS = 80
_HUGE = 4096  # ends beyond 2^(+-_HUGE) are moved outward


class End(NamedTuple):
    """The number num/den, with den >= 0 and not always in lowest terms. If den is 0, it is infinite with num's sign."""

    num: int
    den: int
    is_open: bool

    @property
    def finite(self) -> bool:
        return self.den != 0


class Interval(NamedTuple):
    low: End
    high: End


BELOW, ABOVE = End(-1, 0, True), End(1, 0, True)
LINE = Interval(BELOW, ABOVE)
POSITIVE = Interval(End(0, 1, True), ABOVE)
NEGATIVE = Interval(BELOW, End(0, 1, True))
NONNEGATIVE = Interval(End(0, 1, False), ABOVE)


def between(low: Rational, high: Rational, is_open: bool = False) -> Interval:
    return Interval(End(low.numerator, low.denominator, is_open), End(high.numerator, high.denominator, is_open))


def _compare(a: End, b: End) -> int:
    """A number with the sign of a - b. Two infinities of one sign may fall either way, which changes no set."""
    return a.num * b.den - b.num * a.den if a.den or b.den else a.num - b.num


def is_empty(x: Interval) -> bool:
    order = _compare(x.low, x.high)
    return order > 0 or (order == 0 and (x.low.is_open or x.high.is_open))


def meet(x: Interval, y: Interval) -> Interval:
    """The common part: the inner end on each side, and of two equal ends an open one."""
    below, above = _compare(x.low, y.low), _compare(x.high, y.high)
    keeps_low = below > 0 or (below == 0 and (x.low.is_open or not y.low.is_open))
    keeps_high = above < 0 or (above == 0 and (x.high.is_open or not y.high.is_open))
    if keeps_low == keeps_high:
        return x if keeps_low else y
    return Interval(x.low, y.high) if keeps_low else Interval(y.low, x.high)


def _hull(first: End, *others: End) -> Interval:
    """From the least of the ends to the greatest, and of two equal ends a closed one."""
    low = high = first
    for end in others:
        below, above = _compare(end, low), _compare(end, high)
        if below < 0 or (below == 0 and not end.is_open):
            low = end
        if above > 0 or (above == 0 and not end.is_open):
            high = end
    return Interval(low, high)


def combination(terms: Iterable[tuple[Interval, int]], divisor: int = 1) -> Interval:
    """The sum of c*x over the pairs (x, c), over a positive divisor. No c is 0.

    Each end is the sum of the terms' ends, which a negative c exchanges. It is open, or infinite, if one of them is.
    This is the kernel's innermost loop, so the two sums are kept in plain integers.
    """
    low_num, low_den, low_open = 0, 1, False
    high_num, high_den, high_open = 0, 1, False
    for x, c in terms:
        low, high = (x.low, x.high) if c > 0 else (x.high, x.low)
        if low_den:
            n, d = c * low.num, low.den
            if d == low_den:
                low_num += n
            else:
                low_num, low_den = (low_num * d + n * low_den, low_den * d) if d else (n, 0)
            low_open |= low.is_open
        if high_den:
            n, d = c * high.num, high.den
            if d == high_den:
                high_num += n
            else:
                high_num, high_den = (high_num * d + n * high_den, high_den * d) if d else (n, 0)
            high_open |= high.is_open
        if not low_den and not high_den:
            return LINE
    return Interval(End(low_num, low_den * divisor, low_open), End(high_num, high_den * divisor, high_open))


def _plus(a: End, b: End) -> End:
    """The sum of two lower ends, or of two upper ones."""
    if not a.den or not b.den:
        return b if a.den else a
    if a.den == b.den:
        return End(a.num + b.num, a.den, a.is_open or b.is_open)
    return End(a.num * b.den + b.num * a.den, a.den * b.den, a.is_open or b.is_open)


def add(x: Interval, y: Interval) -> Interval:
    return Interval(_plus(x.low, y.low), _plus(x.high, y.high))


def scale(x: Interval, n: int, d: int = 1) -> Interval:
    """x*n/d, for n != 0 and d > 0."""
    low, high = (x.low, x.high) if n > 0 else (x.high, x.low)
    return Interval(End(low.num * n, low.den * d, low.is_open), End(high.num * n, high.den * d, high.is_open))


def _times(a: End, b: End) -> End:
    """The product of two ends. 0 times infinity is 0, and a product is attained if one factor is an attained 0."""
    if a.num and b.num:
        return End(a.num * b.num, a.den * b.den, a.is_open or b.is_open)
    attained = (a.num == 0 and not a.is_open) or (b.num == 0 and not b.is_open)
    return End(0, 1, not attained)


def multiply(x: Interval, y: Interval) -> Interval:
    """A product is linear in each factor, so its extremes lie at corners."""
    if x.low.num >= 0 and y.low.num >= 0:
        return Interval(_times(x.low, y.low), _times(x.high, y.high))
    return _hull(_times(x.low, y.low), _times(x.low, y.high), _times(x.high, y.low), _times(x.high, y.high))


def absolute(x: Interval) -> Interval:
    if x.low.num >= 0:
        return x
    flipped = scale(x, -1)
    return flipped if x.high.num <= 0 else Interval(NONNEGATIVE.low, _hull(x.high, flipped.high).high)


def maximum(x: Interval, y: Interval) -> Interval:
    return Interval(meet(x, y).low, _hull(x.high, y.high).high)


def _integer_below(end: End) -> End:
    """The greatest integer that an upper end admits: v < num/den gives floor(v) <= (num - 1)//den."""
    if not end.den:
        return ABOVE
    return End((end.num - 1 if end.is_open else end.num) // end.den, 1, False)


def floor(x: Interval) -> Interval:
    return Interval(End(x.low.num // x.low.den, 1, False) if x.low.den else BELOW, _integer_below(x.high))


def whole(x: Interval) -> Interval:
    """The hull of the integers in x."""
    return Interval(_negated(_integer_below(_negated(x.low))), _integer_below(x.high))


def _negated(end: End) -> End:
    return End(-end.num, end.den, end.is_open)


def _low_end(x: arb, is_open: bool) -> End:
    if not x.is_finite():
        return BELOW
    n, shift = map(int, x.lower().man_exp())  # the ball starts at n*2^shift
    if shift > _HUGE:
        return End(1 << _HUGE, 1, True) if n > 0 else BELOW
    if shift + n.bit_length() < -_HUGE:
        return POSITIVE.low if n > 0 else End(-1, 1 << _HUGE, True)
    return End(n << shift, 1, is_open) if shift >= 0 else End(n, 1 << -shift, is_open)


def of_ball(x: arb, is_open: bool = False) -> Interval:
    return Interval(_low_end(x, is_open), _negated(_low_end(x.neg(exact=True), is_open)))


@lru_cache(maxsize=1 << 12)
def _function_at(name: str, end: End) -> Interval:
    """Encloses a function's value at a finite end. The result is as open as the end."""
    with precision(BITS):
        x = arb(fmpq(end.num, end.den))
        return of_ball(x.digamma() if name == "digamma" else cross_checked(name, x), end.is_open)


@lru_cache(maxsize=1 << 12)
def _power_at(e: Rational, end: End) -> Interval:
    """Encloses the power e > 0 of an end, exactly if that is a short rational. Only a whole e meets a negative end."""
    n, d, is_open = end
    if n == 0 or d == 0:
        return Interval(end, end)
    k, root = e.numerator, e.denominator
    if (n.bit_length() + d.bit_length()) * k < 600 and root < 600:
        top, bottom = (n, d) if root == 1 else (int(fmpz(n).root(root)), int(fmpz(d).root(root)))
        if top**root == n and bottom**root == d:
            exact = End(top**k, bottom**k, is_open)
            return Interval(exact, exact)
    with precision(BITS):
        size = (abs(arb(fmpq(n, d))).log() * ball(e)).exp()
        return of_ball(-size if n < 0 and e % 2 else size, is_open)


def _reciprocal(x: Interval) -> Interval:
    """1/v decreases on each side of 0. If x holds numbers of both signs, nothing is known."""
    low, high = x
    if low.num >= 0 and high.num > 0:
        return Interval(End(high.den, high.num, high.is_open), End(low.den, low.num, low.is_open) if low.num else ABOVE)
    if high.num <= 0 and low.num < 0:
        return scale(_reciprocal(scale(x, -1)), -1)
    return LINE


def power(x: Interval, e: Rational) -> Interval:
    """A root needs v >= 0, and an even power is that of |v|. After that, v^|e| increases strictly and has v's sign."""
    if e.denominator != 1:
        x = meet(x, NONNEGATIVE)
    elif e % 2 == 0:
        x = absolute(x)
    if is_empty(x):
        return LINE
    if abs(e) != 1:
        signs = POSITIVE if holds(x, ">") else NONNEGATIVE if x.low.num >= 0 else LINE
        x = meet(Interval(_power_at(abs(e), x.low).low, _power_at(abs(e), x.high).high), signs)
    return x if e > 0 else _reciprocal(x)


_WAVE_VALUES = between(-1, 1)


def _wave(name: str, x: Interval) -> Interval:
    """The extremes of sin or cos lie at the ends of x, or where the phase is an integer: 1 if it is even, else -1.

    The phase of v is v/pi for cos, and v/pi - 1/2 for sin.
    """
    if not (x.low.finite and x.high.finite):
        return _WAVE_VALUES
    with precision(BITS):
        offset = arb(1) / 2 if name == "sin" else arb(0)
        at_low, at_high = (of_ball(arb(fmpq(end.num, end.den)) / arb.pi() - offset) for end in x)
    first, last = whole(Interval(at_low.low, at_high.high))
    if not (first.finite and last.finite) or last.num > first.num:
        return _WAVE_VALUES
    extremes = [*_function_at(name, x.low), *_function_at(name, x.high)]
    if first.num == last.num:
        extremes.append(End(-1 if first.num % 2 else 1, 1, False))
    return meet(_hull(*extremes), _WAVE_VALUES)


@lru_cache(maxsize=64)
def _of_span(span: Span) -> Interval:
    low = BELOW if span.low is None else End(span.low.numerator, span.low.denominator, not span.closed)
    high = ABOVE if span.high is None else End(span.high.numerator, span.high.denominator, not span.closed)
    return Interval(low, high)


def _at_ends(name: str, x: Interval, domain: Interval) -> list[Interval]:
    """Encloses a function at each end of x, which lies in its domain. Nothing is known at an open end of the domain."""
    found = []
    for end, edge in zip(x, domain, strict=True):
        outside = not end.finite or (edge.is_open and _compare(end, edge) == 0)
        found.append(LINE if outside else _function_at(name, end))
    return found


def _monotone(name: str, shape: Monotone, x: Interval) -> Interval:
    """A strictly monotone function has its extremes at the ends, and attains one only if the end is closed."""
    domain = _of_span(shape.domain)
    x = meet(x, domain)
    if is_empty(x):
        return LINE
    least, greatest = _at_ends(name, x, domain) if shape.increasing else reversed(_at_ends(name, x, domain))
    return meet(Interval(least.low, greatest.high), _of_span(shape.values))


_INCREASING = Monotone(True, Span(0, None, False), Span(None, None, False), None)


def _log_gamma(x: Interval) -> Interval:
    """log(gamma(v)) increases from v = 2 on. It is convex, so it is greatest at an end, and it is above -1/8."""
    x = meet(x, POSITIVE)
    if is_empty(x) or x.low.num >= 2 * x.low.den:
        return _monotone("lgamma", _INCREASING, x)
    at_low, at_high = _at_ends("lgamma", x, POSITIVE)
    return Interval(End(-1, 8, True), _hull(at_low.high, at_high.high).high._replace(is_open=False))


def image(name: str, x: Interval) -> Interval:
    """The values on x of an atom's function of one argument, or of the derivative of log-gamma."""
    match name:
        case "base":
            return x
        case "abs":
            return absolute(x)
        case "floor":
            return floor(x)
        case "sin" | "cos":
            return LINE if is_empty(x) else _wave(name, x)
        case "lgamma":
            return _log_gamma(x)
        case "digamma":
            return _monotone(name, _INCREASING, x)
    shape = row_of(name).form
    if not isinstance(shape, Monotone):
        raise Rejected(f"the shape of `{name}` is not known")
    return _monotone(name, shape, x)


def sign(x: Interval) -> int:
    """1 if no number in x is negative; else -1 if none is positive; else 0."""
    if x.low.num >= 0:
        return 1
    return -1 if x.high.num <= 0 else 0


def holds(x: Interval, relation: str) -> bool:
    """Whether `v relation 0` for every v in x."""
    low, high = x.low, x.high
    match relation:
        case ">=":
            return low.num >= 0
        case ">":
            return low.num > 0 or (low.num == 0 and low.is_open)
        case "=":
            return low.num >= 0 and high.num <= 0
        case "!=":
            return holds(x, ">") or high.num < 0 or (high.num == 0 and high.is_open)
    raise Rejected("there is no such relation")


def shortened(x: Interval) -> Interval:
    """x, rounded outward if its ends have grown long."""
    if (abs(x.low.num) | x.low.den | abs(x.high.num) | x.high.den).bit_length() < 1000:
        return x
    with precision(4 * BITS):
        at_low, at_high = (of_ball(arb(fmpq(end.num, end.den)), end.is_open) if end.finite else LINE for end in x)
    return Interval(at_low.low, at_high.high)
