"""The value of one function of the table at numbers: a rational where that is simple, and otherwise an Arb ball."""

from __future__ import annotations

import operator
from fractions import Fraction
from math import comb
from typing import Any

from flint import arb, fmpq

from ..errors import Rejected
from ..formulas import Formula
from ..operators import row_of
from .enclosures import cross_checked

MAX_EXACT = 1 << 15  # bits of a rational; a longer one becomes a ball
Number = Any  # an fmpq, or an arb that holds the value


def _power(x: Number, y: Number) -> Number:
    if isinstance(x, fmpq) and isinstance(y, fmpq) and y.q == 1:
        if abs(x) == 1:
            return x ** int(y.p % 2)
        if x.height_bits() * abs(y) < MAX_EXACT:
            return x ** int(y.p)
    return arb(x) ** arb(y)


def _binomial(n: Number, k: Number) -> Number:
    if isinstance(n, fmpq) and isinstance(k, fmpq) and min(k, n - k) * n.height_bits() < MAX_EXACT:
        return fmpq(comb(int(n.p), int(k.p)))
    return unguarded("factorial", n) / unguarded("factorial", k) / unguarded("factorial", n - k)


def _rational(op: str, *args: Number) -> Number:
    exact = not any(isinstance(arg, arb) for arg in args)
    match op:
        case "add" | "sub" | "mul" | "neg" | "abs":
            return getattr(operator, op)(*args)
        case "div":
            return args[0] / args[1]
        case "min":
            return min(args) if exact else arb(args[0]).min(arb(args[1]))
        case "max":
            return max(args) if exact else arb(args[0]).max(arb(args[1]))
        case "floor" | "ceil":
            rounded = getattr(args[0], op)()
            return fmpq(rounded) if exact else rounded
        case "pow":
            return _power(*args)
        case "binomial":
            return _binomial(*args)
    raise Rejected(f"`{op}` has no rational arithmetic")


def _numeral(q: int | Fraction) -> Number:
    return fmpq(q.numerator, q.denominator)


def unguarded(op: str, *args: Number) -> Number:
    """The value of a function, given that its arguments lie in its domain."""
    if op == "pi":
        return arb.pi()
    how = row_of(op).value
    if isinstance(how, Formula):
        return how.read(args, _numeral, unguarded)
    return _rational(op, *args) if how == "rational" else cross_checked(op, arb(args[0]))
