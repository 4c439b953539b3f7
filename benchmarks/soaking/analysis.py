"""Integrals, series, limits, extrema and derivatives of Python functions, in mpmath.

Whether a value exists is judged from a few points very close to each end. A slow approach raises `Unsure`.
"""

from itertools import pairwise

import mpmath

from .oracle import Undefined, Unsure

mp = mpmath.mp.clone()
mp.dps = 28
FAR = (10**20, 10**40, 10**60)
DIGITS = 250  # enough for a third-order cancellation at the last of those
ACCURACY = 1e-13
HUGE = 10**200  # an exponent beyond this takes too long
TERMS = 300  # of a series, before an integral stands for the rest


def _in_domain(function, domain=lambda _: True):
    def checked(x):
        if not domain(x):
            raise Undefined
        if abs(x) > HUGE and function in (mp.exp, mp.sinh, mp.cosh, mp.sin, mp.cos):
            raise Unsure
        return function(mp.mpf(x))

    return checked


def _quotient(x, y):
    if y == 0:
        raise Undefined
    return mp.mpf(x) / mp.mpf(y)


def _power(x, y):
    if (x == 0 and y < 0) or (x < 0 and not mp.isint(y)):
        raise Undefined
    if abs(y) > HUGE:
        raise Unsure
    return mp.mpf(x) ** mp.mpf(y)


FUNCTIONS = {
    **{name: _in_domain(getattr(mp, name)) for name in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh")},
    "div": _quotient,
    "pow": _power,
    "log": _in_domain(mp.log, lambda x: x > 0),
    "sqrt": _in_domain(mp.sqrt, lambda x: x >= 0),
    "gamma": _in_domain(mp.gamma, lambda x: x > 0),
    "factorial": _in_domain(mp.factorial, lambda x: x >= 0 and mp.isint(x)),
    "e": lambda: +mp.e,
    "pi": lambda: +mp.pi,
    "infinity": lambda: mp.inf,
    "minus_infinity": lambda: -mp.inf,
}


def _near(place, side, y):
    """The point 1/y to one side of a finite place, or y far out towards an infinite one."""
    return -side * mp.mpf(y) if mp.isinf(place) else place + side / mp.mpf(y)


def _trend(f, place, side):
    """The limit of f from one side, which may be infinite."""
    with mp.workdps(DIGITS):
        first, second, third = (f(_near(place, side, y)) for y in FAR)
        neighbour = f(_near(place, side, FAR[-1] + 1))
    if abs(third - second) + abs(third - neighbour) < ACCURACY:
        return mp.chop(third, ACCURACY)
    if 10 < abs(first) < abs(second) / 1.3 < abs(third) / 1.7 and min(first * third, third * neighbour) > 0:
        return mp.sign(third) * mp.inf
    raise Unsure


def limit(sides, f, place):
    values = [_trend(f, place, side) for side in sides]
    if any(map(mp.isinf, values)) or max(values) - min(values) > 1e-6:
        raise Undefined
    return values[0]


def derivative(f, x):
    return limit((-1, 1), lambda y: (f(y) - f(mp.mpf(x))) / (y - x), x)


def _require_small_tail(f, place, side):
    """The integral of f converges at this end if f times the distance falls quickly, and diverges if it stays large."""
    if abs(_trend(lambda x: f(x) * (x if mp.isinf(place) else x - place), place, side)) > 1e-9:
        raise Undefined


def integral(f, low, high):
    if low >= high:
        return 0 if low == high else -integral(f, high, low)
    cuts = [x for x in (-1, 0, 1, 8) if low < x < high]
    for x in cuts:
        f(mp.mpf(x))  # the integrand must be defined inside the range
    _require_small_tail(f, low, 1)
    _require_small_tail(f, high, -1)
    value, error = mp.quad(lambda x: f(x) if low < x < high else 0, [low, *cuts, high], error=True, maxdegree=5)
    if error > ACCURACY:
        raise Unsure
    return value


def series(f, low):
    terms = [f(k) for k in range(low, low + TERMS)]
    if all(a * b < 0 for a, b in pairwise(terms[-4:])):
        if _trend(lambda k: abs(f(k)), mp.inf, -1) > 1e-9:
            raise Undefined
        return mp.nsum(f, [low, mp.inf])
    _require_small_tail(f, mp.inf, -1)
    if abs(terms[-1]) < ACCURACY**2:
        return mp.fsum(terms)
    middle = mp.mpf(low + TERMS) - 0.5
    try:  # the midpoint form of Euler and Maclaurin's formula
        return mp.fsum(terms) + integral(f, middle, mp.inf) + mp.diff(f, middle) / 24
    except Undefined:
        raise Unsure from None


def _peak(f, low, high):
    """The greatest value of f in a short range, by golden sections."""
    ratio = (mp.sqrt(5) - 1) / 2
    for _ in range(70):
        left, right = high - ratio * (high - low), low + ratio * (high - low)
        low, high = (left, high) if f(left) < f(right) else (low, right)
    return f(low)


def supremum(f, ends, attained):
    """`ends` are the lower and the upper end, each with whether it belongs to the range."""
    (low, _), (high, _) = ends
    if low >= high:
        raise Unsure
    steps = [0, *(sign * mp.mpf(2) ** (k / 2) for k in range(-24, 25) for sign in (1, -1))]
    grid = sorted({x + step for x in (low, 0, high) if mp.isfinite(x) for step in steps if low < x + step < high})
    reached, approached = [], []
    for (end, closed), side in zip(ends, (1, -1), strict=True):
        if closed:
            reached.append(f(mp.mpf(end)))
        else:
            approached.append(_trend(f, end, side))
    values = [f(x) for x in grid]
    best = values.index(max(values))
    reached.append(max(values[best], _peak(f, grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)])))
    value = max(reached + approached)
    if mp.isinf(value) or (attained and value > max(reached) + ACCURACY):
        raise Undefined
    if attained and approached and max(approached) > value - ACCURACY:
        raise Unsure
    return value
