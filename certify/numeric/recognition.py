"""Guessing a closed form from its digits, by continued fractions and lattice reduction. It still has to be proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import log2

from flint import arb, ctx, fmpq, fmpz_mat

from ..algebra.building import midpoint, over, plus, power, product, shortest, term, times
from ..algebra.convert import tidy
from ..kernel.terms import Term, make, number
from .balls import number_of
from .digits import convergents

E, PI = make("e"), make("pi")
FAMILIAR = (make("log", term(2)), E, PI, make("log", term(3)), power(E, 2), power(PI, 2))
FACTORS = (E, PI, *map(term, (2, 3, 5)))


# A function that may make a value rational, and the value in terms of that rational.
_INVERSES: list[tuple[Callable[[arb], arb], Callable[[Term], Term]]] = [
    (lambda x: x * abs(x), lambda q: make("sqrt", q) if q.data > 0 else make("neg", make("sqrt", number(-q.data)))),
    (lambda x: x / arb.pi(), lambda q: make("mul", q, make("pi"))),
    (arb.log, lambda q: make("exp", q)),
    (arb.exp, lambda q: make("log", q)),
]


def fraction(x: arb) -> fmpq | None:
    """A fraction, not 0, that is much closer to x than its length would explain."""
    short = (q for q in islice(convergents(x), 12) if q and q.height_bits() < 20)
    return next((q for q in short if abs(x - q) * q.q**2 < 1e-4), None)


def closed_form(x: arb) -> Term | None:
    """A function of a short fraction that x seems to be. This first guess needs few digits and next to no time."""
    return next((form(number(q)) for inverse, form in _INVERSES if (q := fraction(inverse(x)))), None)


def _relation(numbers: Sequence[arb], bits: int) -> list[int] | None:
    """Integers that combine the numbers to 0, and are far too small to do so by chance."""
    scale = arb(2) ** bits / max(abs(x).mid() for x in numbers)
    rows = [[int(i == j) for j in range(len(numbers))] + [round(midpoint(x * scale))] for i, x in enumerate(numbers)]
    *found, rest = map(int, fmpz_mat(rows).lll().tolist()[0])
    information = sum(log2(1 + 2 * abs(k)) for k in found)
    return found if information < 0.6 * bits and abs(rest) <= 4 * sum(map(abs, found)) else None


def _surds(y: arb, bits: int) -> Iterator[Term]:
    if (found := _relation([y * y, y, arb(1)], bits)) and found[0] and found[1] ** 2 > 4 * found[0] * found[2]:
        a, b, c = found
        radical = tidy(power(Fraction(b * b - 4 * a * c, 4 * a * a), Fraction(1, 2)))
        yield from (plus(Fraction(-b, 2 * a), times(side, radical)) for side in (1, -1))


def _ratios(y: arb, basis: Sequence[Term], bits: int) -> Iterator[Term]:
    """y as (a + b*t)/(c + d*t), for each number t of the basis."""
    for t in basis:
        theta = number_of(t)
        if (found := _relation([arb(-1), -theta, y, y * theta], bits)) and any(found[2:]):
            a, b, c, d = found if found[:1:-1] > [0, 0] else [-k for k in found]
            yield over(plus(a, times(b, t)), plus(c, times(d, t)))
            if d:
                yield plus(Fraction(b, d), product(Fraction(a * d - b * c, d * d), [(plus(Fraction(c, d), t), -1)]))
            else:
                yield plus(Fraction(a, c), product(Fraction(b, c), [(t, 1)]))


def _guesses(x: arb, basis: Sequence[Term], bits: int) -> Iterator[Term]:
    if (found := _relation([x, arb(-1)], bits)) and found[0]:
        yield term(Fraction(found[1], found[0]))
        return
    sign, size = (1 if x > 0 else -1), abs(x)
    yield from _surds(x, bits)
    yield from _ratios(x, basis, bits)
    for square in (*_surds(x * x, bits), *_ratios(x * x, basis, bits)):
        yield times(sign, make("sqrt", square))
    if (found := _relation([-size.log(), *(number_of(t).log() for t in FACTORS)], bits)) and 0 < abs(found[0]) <= 12:
        yield tidy(product(sign, [(t, Fraction(k, found[0])) for t, k in zip(FACTORS, found[1:], strict=True) if k]))
    if size < 20:
        yield from (make("log", y) for y in _surds(x.exp(), bits))
        if (found := _relation([x.exp(), arb(-1)], bits)) and found[0]:
            yield make("log", term(Fraction(found[1], found[0])))


def recognised(x: arb, bits: int, hints: Sequence[Term] = ()) -> Term | None:
    """The shortest closed form that agrees with x to this many bits. `hints` are numbers that it may involve."""
    with ctx.workprec(2 * bits + 64):
        x = x.mid()
        if not arb("1e-60") < abs(x) < arb("1e60"):
            return term(0) if x.is_zero() else None
        basis = [t for t in dict.fromkeys([*hints, *FAMILIAR]) if arb("1e-9") < abs(number_of(t)) < 10**9]
        close = [t for t in _guesses(x, basis, bits) if abs(number_of(t) - x) < abs(x) * arb(2) ** (8 - bits)]
    return shortest(close) if close else None
