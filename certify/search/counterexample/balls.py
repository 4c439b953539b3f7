"""Terms compiled to straight-line code over Arb balls, which neither overflow nor hide their rounding error.

A formula's value is its margin: positive where it holds, negative where it fails, and NaN where that is not known.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flint import arb

from ...kernel.terms import INTEGER, RELATIONS, Term, body_at, variable
from ...numeric.budget import Meter

NAN, ZERO = arb.nan(), arb(0)
TIE = arb((1, -(1 << 60)))  # the margin of a weak inequality between equal sides
NEAR_TIE = arb((1, -(1 << 61)))  # the same, where the sides only agree to the working precision
_NARROW = arb((1, -40))


def _margin(tie: int, x: arb, y: arb) -> arb:
    """The margin of x <= y, or with `tie` -1 of x < y."""
    gap = y - x
    if gap > ZERO or gap < ZERO:
        return gap
    return tie * TIE if gap.is_exact() else tie * NEAR_TIE if gap.rad() < _NARROW * (1 + abs(x)) else NAN


def _equal(x: arb, y: arb) -> arb:
    margin = _margin(1, x, y)
    return margin if margin in (TIE, NEAR_TIE) else -abs(margin)


def _both(x: arb, y: arb) -> arb:
    return y if (x > ZERO and not y >= x) or y < x else x


def _floor(x: arb) -> arb:
    """A narrow ball that holds an integer is taken for that integer."""
    return (x.upper() if x.rad() < _NARROW else x).floor()


def _power(x: arb, y: arb) -> arb:
    if x > ZERO:
        return x**y
    if y.contains_integer():
        y = _floor(y)
    return ZERO if y > ZERO and _margin(1, x, ZERO) == NEAR_TIE else x**y if x.is_finite() else NAN


def _binomial(n: arb, k: arb) -> arb:
    n, k = _floor(n), _floor(k)
    if k > n:
        return ZERO
    count = k.min(n - k)
    if count < 20 and count >= ZERO:
        return n.bin(int(float(count)))
    return n.fac() / (k.fac() * (n - k).fac())


_OPERATIONS: dict[str, Callable[..., arb]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": _power,
    "binomial": _binomial,
    "neg": operator.neg,
    "abs": abs,
    "sqrt": lambda x: x.sqrt() if x > ZERO or not _margin(1, ZERO, x) > ZERO else ZERO,
    "log2": lambda x: x.log() / arb.const_log2(),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "factorial": arb.fac,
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
_CONSTANTS: dict[str, Callable[[], arb]] = {
    "e": arb.const_e,
    "pi": arb.pi,
    "true": lambda: arb(1),
    "false": lambda: arb(-1),
}
_COSTS = dict.fromkeys(("add", "sub", "mul", "div", "neg"), 0.3) | dict.fromkeys(RELATIONS, 0.8)
_COSTS |= {"binomial": 10, "factorial": 4, "gamma": 5, "erf": 7, "erfc": 7}


class Program:
    """Level 0 computes the constants, and level k + 1 what depends on variable k and on no later one."""

    def __init__(self, variables: Sequence[Term], work: Meter) -> None:
        self.work = work
        self.longest_sum = 5000  # a longer one is NaN
        self.slowdown = 1.0  # what the working precision costs
        self.values: list[arb] = [NAN] * len(variables)
        self._slots = {v: k for k, v in enumerate(variables)}
        self._levels = list(range(1, len(variables) + 1))
        self._code: list[list[tuple[int, Any, int, int]]] = [[] for _ in range(len(variables) + 1)]
        self._costs = [2.0] * len(self._code)

    def level(self, slot: int) -> int:
        return self._levels[slot]

    def slot(self, t: Term) -> int:
        """The place of t among the values. It is computed now, and again whenever its level is run."""
        found = self._slots.get(t)
        if found is not None:
            return found
        if not t.args:
            return self._slots.setdefault(t, self._new(0, arb(t.data) if t.op == "num" else _CONSTANTS[t.op]()))
        if t.op == "sum":
            function: Callable[..., arb] = self._loop(t)
            first, second = map(self.slot, t.args[1:])
            level = max([0, *(self._levels[self._slots[v]] for v in t.free)])
        else:
            function = _OPERATIONS.get(t.op) or getattr(arb, t.op)
            first, second = self.slot(t.args[0]), self.slot(t.args[1]) if len(t.args) > 1 else -1
            level = max(self._levels[first], self._levels[first if second < 0 else second])
        x = function(self.values[first]) if second < 0 else function(self.values[first], self.values[second])
        found = self._slots[t] = self._new(level, x)
        self._code[level].append((found, function, first, second))
        self._costs[level] += _COSTS.get(t.op, 1.2)
        return found

    def run(self, level: int) -> None:
        self.work.spend(self._costs[level] * self.slowdown)
        values = self.values
        for target, function, first, second in self._code[level]:
            values[target] = function(values[first]) if second < 0 else function(values[first], values[second])

    def _new(self, level: int, x: arb) -> int:
        self.values.append(x)
        self._levels.append(level)
        return len(self.values) - 1

    def _loop(self, t: Term) -> Callable[[arb, arb], arb]:
        """The sum as a function of its limits. Its index gets a level of its own, above all the others."""
        level = len(self._code)
        self._code.append([])
        self._costs.append(1.8)
        i = variable(f"#{level}", INTEGER)
        index = self._slots[i] = self._new(level, NAN)
        body = self.slot(body_at(t, i))

        def total(low: arb, high: arb) -> arb:
            low, result = _floor(low), ZERO
            count = _floor(high) - low + 1
            if not count <= self.longest_sum:
                return NAN
            for step in range(round(max(float(count), 0))):
                self.values[index] = low + step
                self.run(level)
                result += self.values[body]
            return result

        return total
