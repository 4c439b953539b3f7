"""A check of the Laurent-Massart and binomial bounds on a grid, which shares nothing with their proofs or the kernel.

It uses mpmath's intervals, but only their arithmetic, integer powers and square roots. Their `exp` and `log` add no
term for the error of the approximation, and can miss, so the exponential is summed here with its remainder.
"""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cache
from math import factorial
from typing import Any

from mpmath.ctx_iv import MPIntervalContext

from certify.sparse.results import CountCheck, Ratio, TailCheck

DEGREES = (1, 3, 10, 100, 10**4, 10**5)  # k, of which the chi-square has twice as many
LEVELS = (Fraction(1, 100), Fraction(1), Fraction(10), Fraction(1000))  # u
SHAPES = ((2, 1), (10, 1), (10**6, 1), (20, 10), (10**3, 10), (10**9, 10), (2000, 1000), (10**12, 1000), (20000, 10000))
DIGITS = 4

iv = MPIntervalContext()  # our own, so that no operand ever has more bits than the precision
iv.prec = 128
Interval = Any


def _up_to(size: Interval) -> Interval:
    return iv.mpf([0, 1]) * size


def exp(x: Interval) -> Interval:
    """For x >= 0. At most 1/2, the terms after the 30th add up to less than the 30th; squaring does the rest."""
    halvings = int(x.b).bit_length() + 1
    small, term, total = x / 2**halvings, iv.mpf(1), iv.mpf(1)
    for n in range(1, 31):
        term = term * small / n
        total += term
    return (total + _up_to(term)) ** 2**halvings


@cache
def _factorial(n: int) -> Interval:
    return iv.mpf(factorial(n))


def poisson_sum(y: Interval, k: int) -> Interval:
    """The sum of y^j/j! over j < k, for y > k. From the last term down, each is at most k/y times the one before."""
    term = y ** (k - 1) / _factorial(k - 1)
    total = term
    for j in range(k - 1, 0, -1):
        if term.b * 2**40 < total.a:
            return total + _up_to(term * k / (y - k))
        term = term * j / y
        total += term
    return total


def _ratio(x: Interval) -> Ratio:
    """The interval's ends as decimals, rounded outward."""

    def rounded(end: tuple[int, int, int, int], rounding: str) -> Decimal:
        _, mantissa, exponent, _ = end
        above, below = int(mantissa) << max(exponent, 0), 1 << max(-exponent, 0)
        return Context(DIGITS, rounding).divide(Decimal(above), Decimal(below))

    low, high = x._mpi_
    return Ratio(rounded(low, ROUND_FLOOR), rounded(high, ROUND_CEILING))


def check_tail(k: int, u: Fraction) -> TailCheck:
    """With 2k degrees of freedom the tail beyond 2y is exp(-y) times `poisson_sum`, and y is k + sqrt(2ku) + u."""
    level = iv.mpf(u.numerator) / u.denominator
    shift = k + iv.sqrt(2 * k * level)
    return TailCheck(k, u, _ratio(poisson_sum(shift + level, k) / exp(shift)))


def check_count(d: int, k: int) -> CountCheck:
    """The binomial coefficients and their sum are exact integers."""
    last = supports = 1
    for m in range(1, 2 * k + 1):
        last = last * (d - m + 1) // m
        supports += last
    base = exp(iv.mpf(1)) * d / k
    sauer = (base / 2) ** (2 * k)
    ratios = iv.mpf(last) / sauer, iv.mpf(supports) / sauer, iv.mpf(supports) / base ** (2 * k)
    return CountCheck(d, k, *map(_ratio, ratios))


def check_tails() -> tuple[TailCheck, ...]:
    return tuple(check_tail(k, u) for k in DEGREES for u in LEVELS)


def check_counts() -> tuple[CountCheck, ...]:
    return tuple(check_count(d, k) for d, k in SHAPES)
