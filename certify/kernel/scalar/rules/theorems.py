"""The textbook facts about functions that the other rules cannot reach. Each gives (premises, conclusions)."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from ...errors import Rejected, require
from ..context import PI, Comparison, Context
from ..normal import HALF, Substitution, binomial, exp, log, log_gamma, power, rounded_down, summation, wave
from ..polynomials import Poly
from ..sequents import Sequent

Instance = tuple[list[Comparison], list[Comparison]]


def _between(low: Poly, middle: Poly, high: Poly) -> list[Comparison]:
    return [Comparison(middle - low, ">"), Comparison(high - middle, ">")]


def _integers(ctx: Context, *values: Poly) -> None:
    require(all(map(ctx.integral, values)), "the theorem is about integers")


def floor_bounds(ctx: Context, x: Poly) -> Instance:
    """floor(x) <= x < floor(x) + 1."""
    n = rounded_down(ctx, x)
    return [], [Comparison(x - n, ">="), Comparison(n + 1 - x, ">")]


def tangent(ctx: Context, x: Poly) -> Instance:
    """exp(x) >= 1 + x."""
    return [], [Comparison(exp(ctx, x) - x - 1, ">=")]


def stirling(ctx: Context, x: Poly) -> Instance:
    """For x > 0, log(gamma(x)) - (x - 1/2)*log(x) + x - log(2*pi)/2 is positive, and lies strictly between
    1/(12*x) - 1/(360*x^3) and 1/(12*x)."""
    rest = log_gamma(ctx, x) - (x - HALF) * log(ctx, x) + x - log(ctx, PI * 2) * HALF
    first = power(ctx, x * 12, -1)
    return [Comparison(x, ">")], [
        *_between(first - power(ctx, x, -3) * Fraction(1, 360), rest, first),
        Comparison(rest, ">"),
    ]


def rising(ctx: Context, x: Poly, k: Poly) -> Instance:
    """For x > 0 and a natural k with x + k > 1, x^k <= gamma(x + k)/gamma(x) <= (x + k - 1)^k: there are k factors."""
    _integers(ctx, k)
    middle = log_gamma(ctx, x + k) - log_gamma(ctx, x)
    bounds = [Comparison(middle - k * log(ctx, x), ">="), Comparison(k * log(ctx, x + k - 1) - middle, ">=")]
    return [Comparison(x, ">"), Comparison(k, ">="), Comparison(x + k - 1, ">")], bounds


def digamma(ctx: Context, x: Poly) -> Instance:
    """For x > 0, log(x) - 1/(2*x) - 1/(12*x^2) < psi(x) < log(x) - 1/(2*x)."""
    high = log(ctx, x) - power(ctx, x * 2, -1)
    return [Comparison(x, ">")], _between(high - power(ctx, x, -2) * Fraction(1, 12), log_gamma(ctx, x, 1), high)


def trigamma(ctx: Context, x: Poly) -> Instance:
    """For x > 0, 1/x + 1/(2*x^2) < psi'(x) < 1/x + 1/(2*x^2) + 1/(6*x^3)."""
    low = power(ctx, x, -1) + power(ctx, x, -2) * HALF
    return [Comparison(x, ">")], _between(low, log_gamma(ctx, x, 2), low + power(ctx, x, -3) * Fraction(1, 6))


def angle_sum(ctx: Context, x: Poly, y: Poly) -> Instance:
    """sin(x + y) = sin(x)*cos(y) + cos(x)*sin(y)."""
    expanded = wave(ctx, x, 0) * wave(ctx, y, 1) + wave(ctx, x, 1) * wave(ctx, y, 0)
    return [], [Comparison(wave(ctx, x + y, 0) - expanded, "=")]


def binomial_bounds(ctx: Context, n: Poly, k: Poly, x: Poly) -> Instance:
    """For integers 0 < k <= n and x > 0, (n/k)^k <= binomial(n, k) <= (1 + x)^n/x^k."""
    _integers(ctx, n, k)
    middle = log_gamma(ctx, n + 1) - log_gamma(ctx, k + 1) - log_gamma(ctx, n - k + 1)
    low, high = k * (log(ctx, n) - log(ctx, k)), n * log(ctx, x + 1) - k * log(ctx, x)
    return [Comparison(k, ">"), Comparison(n - k, ">="), Comparison(x, ">")], [
        Comparison(middle - low, ">="),
        Comparison(high - middle, ">="),
    ]


def exp_series(ctx: Context, n: Poly, x: Poly) -> Instance:
    """For a natural n and x > 0, the sum of x^i/i! from 0 to n is below exp(x)."""
    _integers(ctx, n)
    rate, taken = log(ctx, x), n.variables | x.variables
    whole = summation(ctx, lambda inner, i: exp(inner, i * rate - log_gamma(inner, i + 1)), n * 0, n, taken)
    return [Comparison(n, ">="), Comparison(x, ">")], [Comparison(exp(ctx, x) - whole, ">")]


def binomial_theorem(ctx: Context, n: Poly, x: Poly) -> Instance:
    """For a natural n and x > 0, the sum of binomial(n, i)*x^i from 0 to n is (1 + x)^n."""
    _integers(ctx, n)
    rate, taken = log(ctx, x), n.variables | x.variables
    whole = summation(ctx, lambda inner, i: binomial(inner, n, i) * exp(inner, i * rate), n * 0, n, taken)
    return [Comparison(n, ">="), Comparison(x, ">")], [Comparison(whole - exp(ctx, n * log(ctx, x + 1)), "=")]


def reindex(ctx: Context, whole: Poly, middle: Poly, shift: Poly, direction: Poly) -> Instance:
    """For integers low - 1 <= middle <= high, a sum from low to high is the sum up to middle plus the sum beyond.
    Each part may be written over j, where i = shift + direction*j and the direction is 1 or -1."""
    a = whole.lone
    if a is None or a.bound is None or direction.number not in (1, -1):
        raise Rejected("this needs a sum and a direction")
    index, (body, low, high) = a.bound, a.args
    _integers(ctx, middle, shift)

    def part(first: Poly, last: Poly) -> Poly:
        ends = [(end - shift) * direction for end in ((first, last) if direction.number == 1 else (last, first))]
        taken = a.variables | shift.variables
        return summation(
            ctx, lambda c, j: Substitution(c, {index: shift + j * direction})(body), ends[0], ends[1], taken
        )

    premises = [Comparison(middle - low + 1, ">="), Comparison(high - middle, ">=")]
    return premises, [Comparison(whole - part(low, middle) - part(middle + 1, high), "=")]


_ALL: tuple[Callable[..., Instance], ...] = (
    floor_bounds,
    tangent,
    stirling,
    rising,
    digamma,
    trigamma,
    angle_sum,
    binomial_bounds,
    binomial_theorem,
    exp_series,
    reindex,
)
THEOREMS = {fact.__name__: fact for fact in _ALL}


def theorem(s: Sequent, name: str, values: tuple[Poly, ...]) -> list[Sequent]:
    """The conclusions of a theorem of this file may be used, at values that are defined and meet its premises."""
    require(name in THEOREMS and len(values) == THEOREMS[name].__code__.co_argcount - 1, "there is no such theorem")
    premises, conclusions = THEOREMS[name](s.ctx, *values)
    return [
        *(o for value in values for o in s.owed(value)),
        *s.shown(*premises),
        Sequent(s.ctx.add(conclusions), s.goal),
    ]
