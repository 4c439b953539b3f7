"""What each operator does to Arb balls, which neither overflow nor hide their rounding error.

A value is NaN where it is undefined or not known. A formula's value is its margin: positive where it holds, and
negative where it fails.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import arb, ctx, fmpq

from ..kernel.formulas import Formula
from ..kernel.operators import FUNCTIONS

NAN, ZERO, ONE = arb.nan(), arb(0), arb(1)
TIE = arb((1, -(1 << 60)))  # the margin of a weak inequality between equal sides
NEAR_TIE = arb((1, -(1 << 61)))  # the same, where the sides only agree to the working precision
_NARROW = arb((1, -40))
Operation = Callable[..., arb]


def _margin(tie: int, x: arb, y: arb) -> arb:
    """The margin of x <= y, or with `tie` -1 of x < y."""
    gap = y - x
    if gap > ZERO or gap < ZERO:
        return gap
    if gap.is_exact():
        return tie * TIE
    return tie * NEAR_TIE if gap.rad() < _NARROW * (1 + abs(x)) else NAN


def _equal(x: arb, y: arb) -> arb:
    margin = _margin(1, x, y)
    return margin if margin in (TIE, NEAR_TIE) else -abs(margin)


def _both(x: arb, y: arb) -> arb:
    """The smaller margin. The second may be undefined if the first fails."""
    return y if (x > ZERO and not y >= x) or y < x else x


def _power(x: arb, y: arb) -> arb:
    return x**y if x > ZERO or (y.is_integer() and x.is_finite()) else ZERO if x == ZERO and y > ZERO else NAN


def _is_natural(x: arb) -> bool:
    return bool(x >= ZERO and x.contains_integer())


def _binomial(n: arb, k: arb) -> arb:
    if not (_is_natural(n) and _is_natural(k)):
        return NAN
    if k > n:
        return ZERO
    count = k.min(n - k)
    short = count.is_integer() and count < 64  # the factorials of a huge n would cancel to nothing
    value = n.bin(int(float(count))) if short else n.fac() / (k.fac() * (n - k).fac())
    whole = value.unique_fmpz() if abs(value) < 1 << ctx.prec else None
    return value if whole is None else arb(whole)


def _number(q: int | Fraction) -> arb:
    return arb(fmpq(q.numerator, q.denominator))


def _from_table(op: str) -> Operation:
    """A function as the kernel's table gives it: by a formula, or by Arb's of the same name."""
    how = FUNCTIONS[op].value
    if isinstance(how, Formula):
        return lambda *args: how.read(args, _number, lambda inner, *xs: ENCLOSURES[inner](*xs))
    found: Operation = getattr(arb, op)
    return found


# Each of these encloses the true value, wherever there is one. They are spelled out only where Arb has no such
# function, or has one with a wider domain than the kernel's.
ENCLOSURES: dict[str, Operation] = {
    "e": arb.const_e,
    "pi": arb.pi,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "pow": _power,
    "gamma": lambda x: x.gamma() if x > ZERO else NAN,
    "factorial": lambda x: x.fac() if _is_natural(x) else NAN,
    "binomial": _binomial,
}
ENCLOSURES |= {op: _from_table(op) for op in FUNCTIONS if op not in ENCLOSURES}


def snapped_floor(x: arb) -> arb:
    """A narrow ball that holds an integer is taken for that integer."""
    return x if x.is_integer() else (x.upper() if x.rad() < _NARROW else x).floor()


def _snapped(x: arb) -> arb:
    return snapped_floor(x) if x.contains_integer() else x


def _snapped_power(x: arb, y: arb) -> arb:
    if x > ZERO:
        return x**y
    if y > ZERO and x.is_finite() and x.contains(0) and not x.is_zero():
        return arb(0, (abs(x).upper() ** y).upper())
    return _power(x, _snapped(y))


# Searches end on boundaries, where the argument of `floor` or `sqrt` is exactly at an edge. No enclosure can tell that,
# so these give it the benefit of the doubt.
OPERATIONS: dict[str, Operation] = ENCLOSURES | {
    "floor": snapped_floor,
    "ceil": lambda x: -snapped_floor(-x),
    "pow": _snapped_power,
    "sqrt": lambda x: x.sqrt() if x >= ZERO else _snapped_power(x, arb(0.5)),
    "binomial": lambda n, k: _binomial(_snapped(n), _snapped(k)),
    "true": lambda: ONE,
    "false": lambda: -ONE,
    "le": partial(_margin, 1),
    "lt": partial(_margin, -1),
    "ge": lambda x, y: _margin(1, y, x),
    "gt": lambda x, y: _margin(-1, y, x),
    "eq": _equal,
    "ne": lambda x, y: -_equal(x, y),
    "not": operator.neg,
    "and": _both,
    "or": lambda x, y: -_both(-x, -y),
    "implies": lambda x, y: -_both(x, -y),
}
FOLDS: dict[str, tuple[Operation, arb]] = {"sum": (operator.add, ZERO), "product": (operator.mul, ONE)}


def fold(op: str, term_at: Callable[[arb], arb], low: arb, high: arb, longest: float) -> arb:
    """A sum or a product, term by term. It is NaN if it has more than `longest` terms."""
    low, high = _snapped(low), _snapped(high)
    count = high - low + 1
    if not (low.contains_integer() and count.is_integer() and count <= longest):
        return NAN
    join, result = FOLDS[op]
    for step in range(round(max(float(count), 0))):
        result = join(result, term_at(low + step))
    return result
