"""Terms compiled to straight-line code, for a search that changes one variable at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from flint import arb

from ..kernel.terms import INTEGER, RELATIONS, Term, body_at, variable
from .budget import Meter
from .operations import FOLDS, NAN, OPERATIONS, fold

# In microseconds.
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
            return self._slots.setdefault(t, self._new(0, arb(t.data) if t.op == "num" else OPERATIONS[t.op]()))
        if t.op in FOLDS:
            function: Callable[..., arb] = self._loop(t)
            first, second = map(self.slot, t.args[1:])
            level = max([0, *(self._levels[self._slots[v]] for v in t.free)])
        else:
            function = OPERATIONS[t.op]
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
        """A sum or a product as a function of its limits. Its index gets a level of its own, above all the others."""
        level = len(self._code)
        self._code.append([])
        self._costs.append(1.8)
        i = variable(f"#{level}", INTEGER)
        index = self._slots[i] = self._new(level, NAN)
        body = self.slot(body_at(t, i))

        def term_at(x: arb) -> arb:
            self.values[index] = x
            self.run(level)
            return self.values[body]

        return lambda low, high: fold(t.op, term_at, low, high, self.longest_sum)
