"""Rigorous values of polynomials over atoms, as Arb balls or as Taylor series with ball coefficients.

The contract: if each variable's value lies in its ball, then the polynomial is defined and its value lies in
the result. For series, it is smooth there and the same holds of each Taylor coefficient. Otherwise: `Rejected`.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import flint
from flint import arb, arb_series, fmpq

from ..errors import Disagreement, Rejected, require
from ..formulas import Formula
from ..operators import ATOMS
from .polynomials import Atom, Monomial, Poly, Rational
from .work import LOCK, spend

MAX_PRECISION = 1 << 14
Value = Any  # an arb, or an arb_series
Known = dict[Atom | Monomial, Value]


@contextmanager
def precision(bits: int, terms: int = 10) -> Iterator[None]:
    """Arb's working precision and series length are global, so every use sets both, and holds the lock."""
    require(2 <= bits <= MAX_PRECISION and 1 <= terms <= 64, "the precision asked for is out of range")
    with LOCK:
        before = flint.ctx.prec, flint.ctx.cap
        flint.ctx.prec, flint.ctx.cap = bits, terms
        try:
            yield
        finally:
            flint.ctx.prec, flint.ctx.cap = before


def ball(q: Rational) -> arb:
    return arb(fmpq(q.numerator, q.denominator))


def cross_checked(name: str, x: arb) -> arb:
    """The hull of Arb's enclosure of `name(x)` and of mpmath's widened value at the centre of x.

    It is as sound as Arb, and a fault in either library shows as a disagreement.
    """
    from mpmath import libmp

    x, bits = +x, flint.ctx.prec  # mpmath errs on operands that are longer than its precision
    y: arb = getattr(x, name)()
    if y.is_exact() or not (y.is_finite() and x.abs_upper() < 1 << (4000 if name == "log" else 12)):
        return y
    if bits > 512 and name.endswith("gamma"):  # mpmath would take seconds to build its tables
        return y
    second = getattr(libmp, "mpf_loggamma" if name == "lgamma" else f"mpf_{name}")
    sign, mantissa, exponent, _ = second(libmp.from_man_exp(*map(int, x.mid().man_exp())), bits + 30)
    widened = arb((int(-mantissa if sign else mantissa), int(exponent))) * arb(1, (1, 4 - bits))
    if not y.overlaps(widened):
        raise Disagreement(f"Arb and mpmath disagree on {name}({x})")
    return y.union(widened)


def coefficients(x: Value, count: int) -> list[arb]:
    """The first Taylor coefficients. Arb leaves out the zeros at the end of those that a series knows."""
    if not isinstance(x, arb_series):
        return [x, *[arb(0)] * (count - 1)][:count]
    require(x.prec >= count, "a series is shorter than the order asked for")
    return [*x.coeffs(), *[arb(0)] * count][:count]


def _power(x: Value, e: Rational) -> Value:
    if e == 1:
        return x
    (head,) = coefficients(x, 1)
    if e.denominator != 1 or e.numerator.bit_length() > 20:
        require(head > 0, "a root's argument is not shown positive")
        return x.sqrt() if e * 2 == 1 else (x.log() * ball(e)).exp()
    if e < 0:
        require(head > 0 or head < 0, "a denominator may vanish")
        return _power(1 / x, -e)
    half = _power(x, e // 2)  # Arb's own power fails on a ball that holds 0
    return half * half * x if e % 2 else half * half


def _polygamma(x: Value, order: int) -> Value:
    """A derivative of log-gamma: its Taylor series at x's value, with the rest of x for the increment."""
    length = flint.ctx.cap if isinstance(x, arb_series) else 1
    head, *tail = coefficients(x, length)
    with precision(flint.ctx.prec, length + order):
        at_head = arb_series([head, 1]).lgamma()
        for _ in range(order):
            at_head = at_head.derivative()
    highest, *lower = reversed(coefficients(at_head, length))
    result: Value = highest
    for coefficient in lower:  # by Horner's rule
        result = arb_series([0, *tail]) * result + coefficient
    return result


def _head_of(formula: Formula, x: Value) -> arb:
    """The value of a condition on an atom's argument. Those of the table only add and subtract."""
    (head,) = coefficients(x, 1)
    found: arb = formula.read([head], ball, lambda op, *args: getattr(operator, op)(*args))
    return found


def _atom(a: Atom, known: Known, compared: bool) -> Value:
    if a.op == "pi":
        return arb.pi()
    require(a.op in ATOMS and a.op not in ("pow", "binomial"), "a term has no numerical value")
    row = ATOMS[a.op]
    x, *others = [evaluate(arg, known, compared) for arg in a.args]
    if a.op == "base":
        return x
    if not row.smooth:
        require(all(isinstance(v, arb) for v in (x, *others)), f"{a.op} is not smooth")
        return abs(x) if a.op == "abs" else getattr(x, a.op)(*others)
    # A function is known to be smooth only strictly inside its domain.
    inside = row.domain != "power" and all(_head_of(condition.formula, x) > 0 for condition in row.domain)
    require(inside, "an argument is not shown positive" if a.op in ("log", "lgamma") else "an argument is out of range")
    if a.op == "lgamma" and a.data:
        return _polygamma(x, a.data)
    return cross_checked(a.op, x) if compared or not a.variables else getattr(x, a.op)()


def evaluate(p: Poly, known: Known, compared: bool = False) -> Value:
    """The value of p. `known` holds the variables' values, and gains those of the atoms and monomials met.

    Arb is compared with mpmath on each atom that has no variable, and on all if `compared`, which needs balls.
    """
    result: Value = arb(0)
    spend(len(p.terms) * (1 + flint.ctx.cap * flint.ctx.prec // 512))
    for m, c in p.terms.items():
        value = known.get(m)
        if value is None:
            value = arb(1)
            for a, e in m.powers:
                if a not in known:
                    known[a] = _atom(a, known, compared)
                    # Arb may multiply an infinite coefficient by 0, so each subterm is checked.
                    if not all(k.is_finite() for k in coefficients(known[a], flint.ctx.cap)):
                        del known[a]
                        raise Rejected("a term is too large to enclose")
                value = _power(known[a], e) * value
            known[m] = value
        result = value * c + result
    return result / p.den
