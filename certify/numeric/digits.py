"""Numbers with few digits: round ones, those beside a ball, and decimals to show."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache

from flint import arb, ctx, fmpq

from ..kernel.terms import Term, make, number
from .balls import Evaluator
from .operations import ZERO

DIGITS = 6  # that are shown
MAX_BITS = 100_000  # of the exponent of a number that is shown
MAX_DIGITS = 320  # a number with more stays a power
BEYOND = (500, 1000, 10**4, 10**5, 10**6, 10**20, 10**50, 10**200)  # exponents of such powers
_LARGE = arb((1, 4 * MAX_DIGITS))
_ROUND = "0 1 2 1/2 -1 3 4 5 10 1/10 -2 1/4 3/4 1/3 2/3 3/2 -1/2 6 7 8 9 -3 9/10 20 50 100 1/100 -10 99/100 1/1000"
ROUND = [(q, float(q)) for q in map(fmpq, _ROUND.split())]


def magnitude(x: arb) -> float:
    """The decimal logarithm of |x|, and 0 for 0."""
    return float(abs(x).log()) / math.log(10) if abs(x) > ZERO else 0.0


def centre(x: arb) -> fmpq | None:
    """The centre of the ball, unless it is too long to write out."""
    size = abs(x.mid())
    return x.mid().fmpq() if size == ZERO or (size < _LARGE and size * _LARGE > 1) else None


@lru_cache(maxsize=1 << 10)
def scientific(digits: int, exponent: int) -> fmpq | Term:
    if abs(exponent) <= MAX_DIGITS:
        return digits * fmpq(10) ** exponent
    power = make("pow", number(10), number(exponent))
    return power if digits == 1 else make("mul", number(digits), power)


def roundings(x: arb, digits: int) -> list[fmpq | Term]:
    """The two numbers beside x that have this many digits, the one closer to 0 first."""
    if not (abs(x) > ZERO and abs(size := magnitude(x)) < 1e6):
        return []
    shift = math.floor(size) + 1 - digits
    below = int((abs(x) / arb(10) ** shift).mid().floor().fmpz())
    return [scientific(n if x > ZERO else -n, shift) for n in (below, below + 1) if n]


def convergents(x: arb) -> Iterator[fmpq]:
    """The best rational approximations to x."""
    rest, (p, q), (old_p, old_q) = centre(x), (1, 0), (0, 1)
    while rest is not None:
        whole = int(rest.floor())
        p, q, old_p, old_q = whole * p + old_p, whole * q + old_q, p, q
        yield fmpq(p, q)
        rest = None if rest == whole else 1 / (rest - whole)


@lru_cache(maxsize=1024)
def decimal(t: Term, digits: int = DIGITS, rounding: str = ROUND_HALF_EVEN) -> str | None:
    """A closed term's value to this many significant digits, or None if it is undefined or out of reach.

    Rounded to the ceiling or the floor, it is a true bound.
    """
    near = t.data if t.op == "num" else _rational_near(t, digits, rounding)
    if near is None:
        return None
    context = Context(prec=digits, rounding=rounding)
    value = context.divide(Decimal(int(near.p)), Decimal(int(near.q))).normalize(context)
    return format(value, "f" if -5 <= value.adjusted() < digits else "e").replace("e+", "e")


def _rational_near(t: Term, digits: int, rounding: str) -> fmpq | None:
    for bits in (128 + 4 * digits, 4096):
        with ctx.workprec(bits):
            ball = Evaluator({}, rigorous=True).value(t)
            if ball.is_finite() and ball.rel_accuracy_bits() > 4 * digits + 20:
                end = {ROUND_CEILING: ball.upper, ROUND_FLOOR: ball.lower}.get(rounding, ball.mid)()
                mantissa, exponent = end.man_exp()
                return mantissa * fmpq(2) ** int(exponent) if abs(exponent) < MAX_BITS else None
    return None
