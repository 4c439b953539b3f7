"""Points at which a claim fails, confirmed by evaluating it in rationals and, where those run out, in Arb balls."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import comb
from typing import Any

from flint import arb, fmpq

from ..errors import Rejected, require
from ..terms import (
    BINDERS,
    BOOL,
    CONNECTIVES,
    INTEGER,
    RELATIONS,
    SCALARS,
    UNARY,
    Claim,
    Term,
    body_at,
    fits,
    number,
    substitute,
)
from .context import EMPTY
from .domains import own_conditions, unused
from .enclosures import cross_checked, evaluate, precision
from .factoring import is_zero
from .translation import value

MAX_WORK = 1 << 28  # operations times bits of precision, in one evaluation of a formula
MAX_TERMS = 100_000  # of one sum
MAX_EXACT = 1 << 15  # bits of a rational; a longer one becomes a ball
_HUGE = arb(2) ** MAX_EXACT
_CONSTANTS: dict[str, Any] = {"e": arb.const_e, "pi": arb.pi, "true": lambda: True, "false": lambda: False}


class _Undefined(Exception):
    """The term is shown to be undefined."""


def _short(x: Any) -> Any:
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > MAX_EXACT else x


def _operation(op: str, x: Any, y: Any = None) -> Any:
    """The value of an operation, or a ball that holds it, given that its arguments lie in its domain."""
    exact = not isinstance(x, arb) and not isinstance(y, arb)
    match op:
        case "add" | "sub" | "mul" | "div":
            return x / y if op == "div" else getattr(operator, op)(x, y)
        case "neg" | "abs":
            return getattr(operator, op)(x)
        case "min" | "max":
            return {"min": min, "max": max}[op](x, y) if exact else getattr(arb(x), op)(arb(y))
        case "floor" | "ceil":
            return fmpq(getattr(x, op)()) if exact else getattr(x, op)()
        case "pow":
            short = exact and y.q == 1 and (x.height_bits() * abs(y) < MAX_EXACT or abs(x) == 1)
            return x ** int(y.p % 2 if abs(x) == 1 else y.p) if short else arb(x) ** arb(y)
        case "binomial" if exact and min(y, x - y) * x.height_bits() < MAX_EXACT:
            return fmpq(comb(int(x.p), int(y.p)))
        case "binomial":
            return _operation("factorial", x) / _operation("factorial", y) / _operation("factorial", x - y)
        case "factorial" | "log2":
            return _operation("gamma", x + 1) if op == "factorial" else _operation("log", x) / arb.const_log2()
    require(op in UNARY, "a term has no numerical value")
    return arb(x).sqrt() if op == "sqrt" else cross_checked(op, arb(x))


def _value(t: Term, point: Mapping[Term, Term], known: dict[Term, Any], work: Iterator[int]) -> Any:
    """The truth value of t, its rational value, or a ball that holds it. Raises Rejected when in doubt."""
    require(next(work, 0), "the point takes too long to evaluate")
    if t in known or t.op == "num":
        return known.get(t, t.data)
    if not t.args:
        require(t.op in _CONSTANTS or t in point, "a term has no numerical value")
        return _value(point[t], {}, known, work) if t in point else _CONSTANTS[t.op]()
    if t.op in CONNECTIVES or t.op == "not":
        first = _value(t.args[0], point, known, work) != (t.op in ("not", "implies"))
        decided = t.op == "not" or first != (t.op == "and")
        return known.setdefault(t, first if decided else _value(t.args[1], point, known, work))
    finite = t.op in ("sum", "product") and t.sort in SCALARS
    require(finite or t.op not in BINDERS, "a term has no numerical value")
    args = [_value(arg, point, known, work) for arg in t.args[finite:]]
    if not all(_value(condition, point, known, work) for condition in own_conditions(t)):
        raise _Undefined
    if t.op in RELATIONS:
        gap = args[0] - args[1]
        if not (gap > 0 or gap < 0 or gap == 0):  # only the normal form can show a tie
            p = value(EMPTY, substitute(t.args[0], point)) - value(EMPTY, substitute(t.args[1], point))
            gap = 0 if is_zero(p) else evaluate(p, {})
            require(gap > 0 or gap < 0 or gap == 0, "a comparison is too close to decide")
        return getattr(operator, t.op)(gap, 0)
    if finite:
        require(all(isinstance(limit, fmpq) for limit in args), "a sum's limits are not known exactly")
        require(args[1] - args[0] < MAX_TERMS, "a sum is too long to add up")
        x: Any = fmpq(0 if t.op == "sum" else 1)
        combine = operator.add if t.op == "sum" else operator.mul
        body = body_at(t, i := unused(INTEGER, t, *point))
        for k in range(int(args[0].p), int(args[1].p) + 1):
            x = _short(combine(x, _value(body, {**point, i: number(k)}, {}, work)))
    else:
        x = _operation(t.op, *args)
    if isinstance(x, arb):
        require(x.is_finite(), "a term is too large to enclose")
        if x.contains_integer() and x.rad() < 1 and abs(x) < _HUGE:  # domains and floors turn on exact integers
            n = fmpq(x.upper().floor().unique_fmpz() or 0)
            with suppress(Rejected):
                x = n if x == n or is_zero(value(EMPTY, substitute(t, point)) - int(n.p)) else x
    return known.setdefault(t, _short(x))


def _at(t: Term, point: Mapping[Term, Term]) -> Any:
    """The value of t at the point, or None if it is undefined there."""
    for bits in (128, 1024, 4096):
        try:
            with precision(bits):
                return _value(t, point, {}, iter(range(MAX_WORK // bits, 0, -1)))
        except _Undefined:
            return None
        except Rejected as why:
            doubt = why
    raise doubt


def check_witness(claim: Claim, point: Mapping[Term, Term]) -> None:
    """Reject unless, at this point, the assumptions are defined and hold, and the goal fails or is undefined."""
    require(all(t.sort == BOOL and not t.loose for t in (*claim.assumptions, claim.goal)), "a claim holds formulas")
    require(all(v in point for v in claim.variables), "each variable needs a value")
    for v, x in point.items():
        require(v.op == "var" and fits(x.sort, v.sort), "a value is of the wrong sort")
        require(not x.free and not x.loose and _at(x, {}) is not None, "a value must be closed and defined")
    require(all(_at(t, point) for t in claim.assumptions), "an assumption does not hold at the point")
    require(not _at(claim.goal, point), "the goal holds at the point")
