"""Terms as a person would write them: no `1*x`, no `+ -1*y`, one fraction bar, and numbers rounded to a safe side."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq

from ..kernel.printing import show
from ..kernel.scalar.polynomials import Rational
from ..kernel.terms import Term, make, number

ZERO, ONE = number(0), number(1)
MAX_EXPONENT = 8000
Operand = Term | int | Fraction


def term(x: Operand) -> Term:
    return x if isinstance(x, Term) else number(fmpq(x.numerator, x.denominator))


def _negated(t: Term) -> Term | None:
    """-t, if t is written with a leading minus."""
    if t.op == "num":
        return number(-t.data) if t.data < 0 else None
    if t.op in ("mul", "div") and (first := _negated(t.args[0])):
        return (times if t.op == "mul" else over)(first, t.args[1])
    return t.args[0] if t.op == "neg" else None


def plus(*parts: Operand) -> Term:
    """The sum, with its positive parts first."""

    def add(a: Term, b: Term) -> Term:
        if a.op == b.op == "num":
            return number(a.data + b.data)
        opposite = _negated(b)
        return b if a is ZERO else a if b is ZERO else make("sub", a, opposite) if opposite else make("add", a, b)

    return reduce(add, sorted(map(term, parts), key=lambda t: _negated(t) is not None), ZERO)


def minus(a: Operand, b: Operand) -> Term:
    return plus(a, times(-1, b))


def times(*parts: Operand) -> Term:
    def multiply(a: Term, b: Term) -> Term:
        if a.op == b.op == "num":
            return number(a.data * b.data)
        if a.op == "num" and abs(a.data.p) <= 1 and a.data != 1:
            whole = over(b, int(a.data.q))
            return ZERO if a is ZERO else whole if a.data > 0 else _negated(whole) or make("neg", whole)
        return b if a is ONE else a if b is ONE else make("mul", a, b)

    return reduce(multiply, map(term, parts), ONE)


def over(top: Operand, bottom: Operand) -> Term:
    a, b = term(top), term(bottom)
    if a.op == b.op == "num" and b is not ZERO:
        return number(a.data / b.data)
    return a if b is ONE else make("div", a, b)


def power(base: Operand, exponent: Rational) -> Term:
    if exponent <= 0:
        return over(1, power(base, -exponent)) if exponent else ONE
    if exponent == Fraction(1, 2):
        return make("sqrt", term(base))
    return term(base) if exponent == 1 else make("pow", term(base), term(exponent))


def product(coefficient: Rational, powers: Iterable[tuple[Term, Rational]]) -> Term:
    """coefficient * base^exponent * ..., with the negative powers under one bar."""
    pairs = list(powers)
    top = times(abs(coefficient.numerator), *(power(base, e) for base, e in pairs if e > 0))
    whole = over(top, times(coefficient.denominator, *(power(base, -e) for base, e in pairs if e < 0)))
    return times(-1, whole) if coefficient < 0 else whole


def with_argument(t: Term, position: int, new: Term) -> Term:
    """The operation with another argument, unless that leaves it nothing to do, as in `1*x` or `x + 0`."""
    args = (*t.args[:position], new, *t.args[position + 1 :])
    if t.op == "div" and position == 1 and new.op == "num" and 1 < new.data.q < 10:
        return over(times(int(new.data.q), args[0]), int(new.data.p))
    if t.op == "div" and position == 1 and new.op == "div" and new.args[0] is ONE:
        return times(new.args[1], args[0])
    idle = new is ONE and (t.op == "mul" or (t.op in ("div", "pow") and position == 1))
    idle |= new is ZERO and (t.op == "add" or (t.op == "sub" and position == 1))
    return args[1 - position] if idle else make(t.op, *args)


def shortest(terms: Iterable[Term]) -> Term:
    return min(terms, key=lambda t: len(show(t).replace(" ", "")))


def placed(point: Mapping[Term, Term]) -> str:
    return ", ".join(f"{var.name} = {show(x)}" for var, x in point.items()) or "once"


def midpoint(x: arb) -> Fraction:
    """The midpoint of a ball. Arb has numbers that no memory could write out, and those are clipped."""
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** max(-MAX_EXPONENT, min(int(exponent), MAX_EXPONENT))


def rounded(x: arb, digits: int, side: int = 0) -> Term:
    """A decimal with this many significant digits: the nearest, or one that is clearly above (1) or below (-1) x."""
    if x.contains(0):
        return term(side * Fraction(1, 10**digits))
    q = midpoint(x)
    unit = Fraction(10) ** (math.floor(math.log10(abs(q.numerator)) - math.log10(q.denominator) + 1e-12) + 1 - digits)
    steps = q / unit
    return term(unit * (side * (math.floor(side * steps + Fraction(1, 1000)) + 1) if side else round(steps)))
