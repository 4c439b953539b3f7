"""Floating-point values of polynomials at many points at once, with a running estimate of the rounding error.

These values only steer the search. A value that overflows, or is undefined, is NaN and says nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..algebra.polys import is_unknown, unknowns
from ..kernel.scalar.context import Comparison, Either, Known
from ..kernel.scalar.polynomials import UNIT, Atom, Monomial, Poly

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
EPSILON = 4e-16
LONGEST_SUM = 96


def as_float(n: int, d: int = 1) -> float:
    """n/d, where d = 0 and overflow both give an infinity."""
    try:
        return n / d
    except (OverflowError, ZeroDivisionError):
        return math.inf if n > 0 else -math.inf


def _margin(error: Array) -> Array:
    """How far from 0 a value must be for its sign to count. A tiny value may be an underflow."""
    return 1000 * error + 1e-90


def _each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return lambda x: np.fromiter(map(function, x.ravel().tolist()), float, x.size).reshape(x.shape)


_erfc, _lgamma_of_positive = _each(math.erfc), _each(math.lgamma)


def _lgamma(x: Array, order: int = 0) -> Array:
    x = np.where((x > 0) & (x < 1e300), x, np.nan)
    if not order:
        return _lgamma_of_positive(x)
    y = x + 24  # far enough out for the asymptotic series; the recurrence steps back
    near = sum((x + j) ** -order for j in range(24))
    series = [(0.5, order), (order / 12, order + 1)]
    series += [(math.perm(order + k - 1, k) / d, order + k) for k, d in ((3, -720), (5, 30240), (7, -1209600))]
    far = sum(c * y**-k for c, k in series) + (-np.log(y) if order == 1 else y ** (1 - order) / (order - 1))
    return np.asarray((-1) ** order * math.factorial(order - 1) * (near + far))


class Points:
    """Values of the unknowns at `size` points. An unknown without values gets them from `draw`."""

    def __init__(self, values: dict[Atom, Array], size: int, draw: Callable[[Atom], Array] | None = None) -> None:
        self.values, self.size, self._draw = values, size, draw
        self._known: dict[Atom | Monomial | Poly, tuple[Any, Any]] = {}

    def of(self, p: Poly) -> tuple[Array, Array]:
        """The values of p, and their absolute errors."""
        found = self._known.get(p)
        if found is None:
            value, error = np.zeros(self.size), np.full(self.size, 1e-290)
            for m, c in p.terms.items():
                weight = as_float(c, p.den)
                x, slack = (1.0, EPSILON) if m is UNIT else self._known.get(m) or self._monomial(m)
                value, error = value + weight * x, error + abs(weight) * slack
            found = self._known[p] = value, error
        return found

    def signs(self, p: Poly) -> Array:
        """1 or -1 where the sign of p is beyond doubt, and 0 elsewhere."""
        value, error = self.of(p)
        return np.asarray(np.sign(value) * (np.abs(value) > _margin(error)))

    def sign(self, p: Poly) -> int | None:
        """The one sign that p takes: 0 if none is seen, None if both are."""
        value, error = self.of(p)
        margin = _margin(error)
        positive, negative = (value > margin).any(), (value < -margin).any()
        return None if positive and negative else 1 if positive else -1 if negative else 0

    def fails(self, fact: Comparison) -> Mask:
        """Where the fact fails beyond doubt."""
        value, error = self.of(fact.poly)
        if fact.relation == "!=":
            return np.zeros(self.size, bool)
        return (np.abs(value) if fact.relation == "=" else -value) > _margin(error)

    def meets(self, statement: Known) -> Mask:
        """Where the statement holds; an equation or a weak inequality gets the benefit of the doubt."""
        if isinstance(statement, Either):
            options = [np.all([self.meets(s) for s in option], axis=0) for option in statement.options]
            return np.asarray(np.any(options, axis=0))
        value, error = self.of(statement.poly)
        if statement.relation in (">", "!="):
            return (value if statement.relation == ">" else np.abs(value)) > 4 * error
        doubt = 4 * error
        if all(v.op == "var" and v.data[1] for v in unknowns(statement.poly)):  # a large integer is not exact
            doubt = np.where(doubt < 1e-9, doubt, -doubt)
        if statement.poly.depth:  # a large error would grant anything, and points that are only nearly right mislead
            size = sum(
                np.abs(self._known[m][0] * as_float(c, statement.poly.den))
                for m, c in statement.poly.terms.items()
                if m is not UNIT
            )
            doubt = np.minimum(doubt, 1e-13 * size + 1e-190)
        return (value if statement.relation == ">=" else -np.abs(value)) > -np.minimum(doubt, 1e300)

    def where(self, mask: Mask) -> Points:
        draw = self._draw
        values = {v: x[mask] for v, x in self.values.items()}
        return Points(values, int(mask.sum()), draw and (lambda v: draw(v)[mask]))

    def _monomial(self, m: Monomial) -> tuple[Array, Array]:
        value: Any = None
        relative: Any = EPSILON
        exponent: Any = None
        for a, e in m.powers:
            k = as_float(e.numerator, e.denominator)
            if a.op == "exp":  # exponents are added first, which spares many an overflow
                x, slack = self.of(a.args[0])
                exponent, relative = k * x if exponent is None else exponent + k * x, relative + abs(k) * slack
                continue
            x, slack = self._known.get(a) or self._atom(a)
            x = x if e == 1 else x**k
            value, relative = x if value is None else value * x, relative + abs(k) * slack
        if exponent is not None:
            value = np.exp(np.where(exponent > -600, exponent, np.nan)) * (1 if value is None else value)
        error = np.abs(value) * relative
        if not isinstance(relative, float):  # an atom whose digits are all lost may hide any value
            error = np.where(relative < 1e-3, error, np.inf if len(m.powers) > 1 or e != 1 or a.op == "exp" else error)
        found = self._known[m] = value, error
        return found

    def _atom(self, a: Atom) -> tuple[Any, Any]:
        """The values of an atom, and their relative errors."""
        found: tuple[Any, Any]
        if a in self.values or is_unknown(a):
            if a not in self.values:
                self.values[a] = self._draw(a) if self._draw else np.full(self.size, np.nan)
            found = self.values[a], EPSILON
        elif a.op == "pi":
            found = np.float64(math.pi), EPSILON
        else:
            value, error = self._sum(a) if a.op == "sum" else self._function(a)
            if a.op in ("log", "sin", "asin", "atan", "lgamma"):  # a relative error needs a value that is not 0
                value, error = np.where(value == 0, 1e-200, value), error + 1e-200
            if a.op in ("pow", "erfc", "binomial"):  # a large error in the argument is not just a large error here
                value = np.where(error > 1e-3 * np.abs(value), np.nan, value)
            found = value, error / (np.abs(value) + 1e-280) + EPSILON
        self._known[a] = found
        return found

    def _function(self, a: Atom) -> tuple[Array, Any]:
        (x, dx), *others = map(self.of, a.args)
        match a.op:
            case "base" | "abs":
                return np.abs(x) if a.op == "abs" else x, dx
            case "erfc":
                y = _erfc(x)
                return np.where(y > 1e-250, y, np.nan), y * dx * (2 + 2 * np.abs(x))
            case "log":
                return np.log(x), dx / np.abs(x)
            case "sin" | "cos" | "atan":
                return getattr(np, {"atan": "arctan"}.get(a.op, a.op))(x), dx / (1 + x * x) if a.op == "atan" else dx
            case "asin":
                return np.arcsin(x), dx / np.sqrt(np.maximum(1 - x * x, dx))
            case "lgamma":
                y = _lgamma(x, a.data)
                return y, (np.abs(y) + (a.data < 2)) * (1e-13 * (a.data > 0) + 4 * dx / x)
            case "floor":
                y = np.floor(x + 4 * dx)
                return y, np.where((dx > 1e-12) & (np.abs(x - np.rint(x)) < 8 * dx), 1.0, 0.0) + (dx > 1e-3) * dx
        if a.op not in ("max", "pow", "binomial"):
            raise NotImplementedError(f"the function `{a.op}` needs its floating-point values here")
        y, dy = others[0]
        if a.op == "max":
            return np.maximum(x, y), dx + dy
        if a.op == "pow":
            return x**y, np.abs(x**y) * np.where(x == 0, 0, np.abs(y) * dx / np.abs(x) + np.abs(np.log(np.abs(x))) * dy)
        size = np.exp(_lgamma(x + 1) - _lgamma(y + 1) - _lgamma(x - y + 1))
        return np.where(y > x, 0, size), np.where(y > x, 0, size * (1e-14 * (x + 1) * np.log(x + 2)))

    def _sum(self, a: Atom) -> tuple[Array, Any]:
        body, (low, _), (high, _) = a.args[0], self.of(a.args[1]), self.of(a.args[2])
        count = np.maximum(np.rint(high - low + 1), 0)
        short = count <= LONGEST_SUM
        lengths = np.where(short, count, 0).astype(int)
        owner = np.repeat(np.arange(self.size), lengths)
        index = np.rint(low)[owner] + np.arange(len(owner)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        inner = Points({a.data: index}, len(owner), lambda v: self.of(v.poly)[0][owner])
        value, error = (np.bincount(owner, x, self.size) for x in inner.of(body))
        return np.where(short, value, np.nan), error
