"""Points at which a claim fails, confirmed by evaluating it in rationals and, where those run out, in Arb balls."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from typing import Any

from flint import arb, fmpq

from ..errors import Disagreement, OutOfWork, Rejected, require, tentatively
from ..operators import FUNCTIONS
from ..terms import BOOL, INTEGER, RELATIONS, SCALARS, Claim, Term, body_at, fits, number, substitute
from .context import EMPTY
from .domains import own_conditions, unused
from .enclosures import evaluate, precision
from .evaluation import MAX_EXACT, Number, unguarded
from .factoring import is_zero
from .polynomials import Poly
from .translation import value

MAX_WORK = 1 << 28  # operations times bits of precision, in one evaluation of a formula
MAX_TERMS = 100_000  # of one sum or product
_HUGE = arb(2) ** MAX_EXACT
_CONSTANTS: dict[str, Any] = {"e": arb.const_e, "pi": arb.pi, "true": lambda: True, "false": lambda: False}
_REPEATED = {"sum": (operator.add, 0), "product": (operator.mul, 1)}  # the operation, and the value over no terms


class _Undefined(Exception):
    """The term is shown to be undefined."""


def _sign(x: Number) -> int | None:
    """The sign of a number, or None. A comparison of balls is true only if it is certain, so all three may fail."""
    if x > 0 or x < 0:
        return 1 if x > 0 else -1
    return 0 if x == 0 else None


def _short(x: Number) -> Number:
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > MAX_EXACT else x


class _Evaluation:
    """The values of terms at one point, at Arb's current precision."""

    def __init__(self, point: Mapping[Term, Term], steps: Iterator[int]) -> None:
        self.point, self.steps = point, steps
        self.known: dict[Term, Any] = {}

    def value(self, t: Term) -> Any:
        """The truth value of t, its rational value, or a ball that holds it. Raises Rejected when in doubt."""
        require(next(self.steps, 0), "the point takes too long to evaluate")
        if t.op == "num":
            return t.data
        if t not in self.known:
            self.known[t] = self._value(t)
        return self.known[t]

    def _value(self, t: Term) -> Any:
        if t.op in FUNCTIONS:
            args = [self.value(arg) for arg in t.args]
            self._require_domain(t)
            return self._settled(t, unguarded(t.op, *args))
        match t.op:
            case "var" if t in self.point:
                return _Evaluation({}, self.steps).value(self.point[t])
            case "not":
                return not self.value(t.args[0])
            case "and":  # as in Python, the right side is not looked at if the left decides
                return self.value(t.args[0]) and self.value(t.args[1])
            case "or":
                return self.value(t.args[0]) or self.value(t.args[1])
            case "implies":
                return not self.value(t.args[0]) or self.value(t.args[1])
            case "sum" | "product" if t.sort in SCALARS:
                return self._settled(t, self._repeated(t))
        if t.op in RELATIONS:
            return getattr(operator, t.op)(self._order(*t.args), 0)
        require(t.op in _CONSTANTS, "a term has no numerical value")
        return _CONSTANTS[t.op]()

    def _require_domain(self, t: Term) -> None:
        if not all(self.value(condition) for condition in own_conditions(t)):
            raise _Undefined

    def _normal_form(self, t: Term) -> Poly:
        return value(EMPTY, substitute(t, self.point))

    def _order(self, left: Term, right: Term) -> int:
        """The sign of left - right. Balls cannot show a tie, but the normal form may."""
        sign = _sign(self.value(left) - self.value(right))
        if sign is None:
            difference = self._normal_form(left) - self._normal_form(right)
            sign = 0 if is_zero(difference) else _sign(evaluate(difference, {}))
        if sign is None:
            raise Rejected("a comparison is too close to decide")
        return sign

    def _repeated(self, t: Term) -> Number:
        low, high = (self.value(limit) for limit in t.args[1:])
        self._require_domain(t)
        require(isinstance(low, fmpq) and isinstance(high, fmpq), f"a {t.op}'s limits are not known exactly")
        require(high - low < MAX_TERMS, "a sum is too long to add up, or a product to multiply out")
        i = unused(INTEGER, t, *self.point)
        body, (combine, start) = body_at(t, i), _REPEATED[t.op]
        result = fmpq(start)
        for k in range(int(low.p), int(high.p) + 1):
            result = _short(combine(result, _Evaluation({**self.point, i: number(k)}, self.steps).value(body)))
        return result

    def _settled(self, t: Term, x: Number) -> Number:
        """x, or the integer in that ball if t is shown to equal it. Domains and floors turn on exact integers."""
        if isinstance(x, arb):
            require(x.is_finite(), "a term is too large to enclose")
            if x.contains_integer() and x.rad() < 1 and abs(x) < _HUGE:
                n = fmpq(x.upper().floor().unique_fmpz() or 0)
                with tentatively():
                    if x == n or is_zero(self._normal_form(t) - int(n.p)):
                        x = n
        return _short(x)


def value_at(t: Term, point: Mapping[Term, Term]) -> Any:
    """The value of t at the point, or None if it is undefined there. The precision rises while there is doubt."""
    for bits in (128, 1024, 4096):
        try:
            with precision(bits):
                return _Evaluation(point, iter(range(MAX_WORK // bits, 0, -1))).value(t)
        except _Undefined:
            return None
        except (Disagreement, OutOfWork):
            raise
        except Rejected as why:
            doubt = why
    raise doubt


def check_witness(claim: Claim, point: Mapping[Term, Term]) -> None:
    """Reject unless, at this point, the assumptions are defined and hold, and the goal fails or is undefined."""
    require(all(t.sort == BOOL and not t.loose for t in (*claim.assumptions, claim.goal)), "a claim holds formulas")
    require(all(v in point for v in claim.variables), "each variable needs a value")
    for v, x in point.items():
        require(v.op == "var" and fits(x.sort, v.sort), "a value is of the wrong sort")
        require(not x.free and not x.loose and value_at(x, {}) is not None, "a value must be closed and defined")
    require(all(value_at(t, point) for t in claim.assumptions), "an assumption does not hold at the point")
    require(not value_at(claim.goal, point), "the goal holds at the point")
