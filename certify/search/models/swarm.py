"""Many points at once, moved among simple fractions until the assumptions hold and the goal fails.

A sketch has dozens of unknowns and long formulas, whose normal forms would cost more than the whole search. So this
evaluates the terms as they stand, in floating point. It only proposes: the kernel evaluates the point exactly.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from ...kernel.errors import Rejected
from ...kernel.models.folding import ONE, ZERO, fold, folded
from ...kernel.terms import INTEGER, RELATIONS, Term, make, number, substitute, subterms, variable
from ...numeric.budget import charge
from ...numeric.floats import Array
from ...numeric.sampling import uniform

Positions = NDArray[np.int_]  # in _VALUES
SIZE, ROUNDS, POLISH = 192, 14, 3
NOISE, MARGIN = 1e-10, 1e-6  # relative gaps: sides closer than the first are equal; a failure must exceed the second
MOST_SLACKS, TRIES = 6, 8  # inequalities that are solved, and unknowns that are tried for one equation
NODE = 5  # microseconds charged for one operation on all the points
# The values that an unknown takes, the simplest first. Those that are listed twice are likelier.
_POSITIVE = "1 2 1/2 3 1 2 1/2 1/4 4 3/2 1/3 3/4 5 1/10 10 9/10 1/100 100"
_VALUES = [fmpq(0), *(sign * fmpq(text) for text in _POSITIVE.split() for sign in (1, -1))]
_FLOATS = np.array([float(value) for value in _VALUES])
_SLACKS = np.array([0] * 6 + [_VALUES.index(fmpq(text)) for text in ("1/10", "1/2", "1", "3")])
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{op: getattr(np, op) for op in ("add", "abs", "sqrt", "exp", "log", "log2", "floor", "ceil")},
    **{op: getattr(np, op) for op in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative, "pow": np.power},
    **{"min": np.minimum, "max": np.maximum, "atan": np.arctan, "e": lambda: math.e, "pi": lambda: math.pi},
}
_UNDEFINED = 2.0
_MISS = 0.3  # what the narrowest miss counts for, so that meeting one more formula is always worth a step
_OPPOSITE = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "eq": "ne", "ne": "eq"}


class _Points:
    """The values of terms at all the points."""

    def __init__(self, values: dict[Term, Any], solved: dict[Term, Term]) -> None:
        self.values, self.solved = values, solved

    def value(self, term: Term) -> Any:
        if term not in self.values:
            if term.op == "num":
                self.values[term] = np.float64(float(arb(term.data)))
            elif term in self.solved:
                self.values[term] = self.value(self.solved[term])
            elif term.op in _ARITHMETIC:
                self.values[term] = _ARITHMETIC[term.op](*[self.value(arg) for arg in term.args])
                charge(NODE)
            else:
                raise Rejected(f"`{term.op}` has no value in floating point")
        return self.values[term]

    def shortfall(self, formula: Term, true: bool = True) -> Any:
        """0 where the formula has this truth value, and elsewhere the larger the farther it is from that."""
        op, args = formula.op, formula.args
        if op in ("true", "false"):
            return float((op == "true") != true)
        if op == "not":
            return self.shortfall(args[0], not true)
        if op in ("and", "or", "implies"):
            left, right = self.shortfall(args[0], true != (op == "implies")), self.shortfall(args[1], true)
            return left + right if (op == "and") == true else np.minimum(left, right)
        if op not in RELATIONS:
            raise Rejected(f"`{op}` has no value in floating point")
        charge(6 * NODE)
        op = op if true else _OPPOSITE[op]
        low, high = map(self.value, args[::-1] if op in ("ge", "gt") else args)
        gap = (low - high) / (np.abs(low) + np.abs(high) + 1e-4)  # it is wanted at most 0, or below
        if op in ("eq", "ne"):
            gap = np.abs(gap) if op == "eq" else -np.abs(gap)
        miss = gap + MARGIN if op in ("lt", "gt", "ne") else gap - NOISE
        return np.where(miss <= 0, 0.0, np.fmin(_MISS + miss, _UNDEFINED))


class Swarm:
    def __init__(self, assumptions: Sequence[Term], unknowns: Sequence[Term], seed: int = 0) -> None:
        self.assumptions, self.seed = list(assumptions), 100 * seed
        self.solved: dict[Term, Term] = {}  # unknowns that an equation gives in terms of the others
        # A long inequality is an equation with a slack, which is often 0: that is where a step from it is tight.
        long = [f for f in self.assumptions if f.op in ("le", "ge") and len(f.free) > 2 and f.depth > 2][:MOST_SLACKS]
        slacks = [variable(f"?slack{i}") for i in range(len(long))]
        self.allowed = [*map(self._allowed, unknowns), *(_SLACKS for _ in slacks)]
        self.unknowns, self.wanted = [*unknowns, *slacks], len(unknowns)
        self.state = self._drawn()
        self._feasible: list[Positions] = []
        self._met: _Points | None = None  # some of those points, `_count` in all
        self._count = 0
        with np.errstate(all="ignore"):
            for equation in (formula for formula in self.assumptions if formula.op == "eq"):
                self._solve(equation, any_sign=False)
            for formula, slack in zip(long, slacks, strict=True):
                low, high = formula.args if formula.op == "le" else formula.args[::-1]
                self._solve(make("eq", make("add", low, slack), high), any_sign=True)

    def _allowed(self, var: Term) -> Positions:
        """The positions in _VALUES that meet the bounds on this unknown alone."""
        fits = np.array([value.q == 1 or var.sort != INTEGER for value in _VALUES])
        for formula in self.assumptions:
            if formula.free == {var} and formula.depth == 1:
                fits &= _Points({var: _FLOATS}, {}).shortfall(formula) == 0
        return np.flatnonzero(fits) if fits.any() else np.arange(1)

    def _random(self, *shape: int) -> Array:
        self.seed += 1
        return uniform(math.prod(shape), self.seed).reshape(shape)

    def _drawn(self) -> Positions:
        """A position in _VALUES for each unknown at each point, with a leaning toward simple values."""
        draws = self._random(len(self.unknowns), SIZE) ** 1.5
        rows = [allowed[(row * len(allowed)).astype(int)] for allowed, row in zip(self.allowed, draws, strict=True)]
        return np.array(rows, dtype=int).reshape(len(self.unknowns), SIZE)

    def _at(self, state: Positions) -> _Points:
        values = zip(self.unknowns, _FLOATS[state], strict=True)
        return _Points({var: row for var, row in values if var not in self.solved}, self.solved)

    # ---- Equations

    def _behind(self, term: Term) -> set[Term]:
        """The unknowns on which the solved ones of a term depend."""
        direct = [self.solved[var] for var in term.free if var in self.solved]
        return {var for value in direct for var in (*value.free, *self._behind(value))}

    def _solve(self, equation: Term, any_sign: bool) -> None:
        """Let the equation give an unknown in which it is affine, unless it holds already.

        With `any_sign` it must be one that is under no bound of its own.
        """
        points, gap = self._at(self.state), fold("sub", *equation.args)
        if np.mean(points.shortfall(equation) == 0) > 0.7:
            return
        fixed = self._behind(gap) | self.solved.keys()
        free = gap.free - fixed
        places = [i for i, var in enumerate(self.unknowns[: self.wanted]) if var in free and var.sort != INTEGER]
        places = [i for i in places if not any_sign or len(self.allowed[i]) == len(_VALUES)]
        for i in sorted(places, key=lambda i: (self.unknowns[i] not in equation.args, -len(self.allowed[i]), -i))[
            :TRIES
        ]:
            var = self.unknowns[i]
            if var in equation.args and var not in (other := equation.args[equation.args[0] is var]).free:
                self.solved[var] = other
                return
            charge(2 * NODE * len(subterms(gap)))
            if _is_affine(gap, var):
                at_zero, at_one = (folded(substitute(gap, {var: x})) for x in (ZERO, ONE))
                root = make("div", at_zero, fold("sub", at_zero, at_one))
                if np.mean(np.abs(points.value(root)) < 1e9) > 0.3:
                    self.solved[var] = root
                    return

    # ---- The search

    def _shortfall(self, state: Positions, goal: Term) -> Array:
        points = self._at(state)
        unmet = sum((points.shortfall(formula) for formula in self.assumptions), np.zeros(SIZE))
        self._feasible.append(state[:, unmet == 0])
        return np.asarray(unmet + 0.5 * points.shortfall(goal, False))

    def _moved(self) -> Positions:
        changes = self._random(len(self.unknowns), SIZE) < 1.5 / max(len(self.unknowns), 1) + 0.03
        return np.where(changes, self._drawn(), self.state)

    def failure(self, goal: Term, exact: bool) -> dict[Term, Term] | None:
        """Values for the unknowns at which the assumptions seem to hold and the goal to fail.

        Without `exact`, there are no values in the answer.
        """
        with np.errstate(all="ignore"):
            score, polished = self._shortfall(self.state, goal), 0
            for _ in range(ROUNDS + POLISH):
                if not exact and not score.min():
                    return {}
                polished += not score.min()
                if polished > POLISH:
                    break
                order = np.lexsort((self.state.sum(axis=0), score))
                best, worst = order[: SIZE // 4], order[-SIZE // 4 :]
                self.state[:, worst], score[worst] = self.state[:, best], score[best]
                moved = self._moved()
                new = self._shortfall(moved, goal)
                simpler = moved.sum(axis=0) < self.state.sum(axis=0)
                taken = (new < score) | ((new == score) & (simpler | (score > 0)))
                self.state[:, taken], score[taken] = moved[:, taken], new[taken]
            best = np.lexsort((self.state.sum(axis=0), score))[0]
            return None if score[best] else self._exact(self._simplified(self.state[:, best], goal))

    def _simplified(self, point: Positions, goal: Term) -> Positions:
        """The point with as many unknowns at their simplest values as a few sweeps can put there."""
        simplest = np.array([allowed[0] for allowed in self.allowed], dtype=int)
        for _ in range(2):
            alone = np.eye(len(point), SIZE, dtype=bool)
            harmless = self._shortfall(np.where(alone, simplest[:, None], point[:, None]), goal)[: len(point)] == 0
            reset = np.cumsum(alone, axis=1).astype(bool) & np.resize(harmless, len(point))[:, None]
            trials = np.column_stack([point, np.where(reset, simplest[:, None], point[:, None])[:, :-1]])
            point = trials[:, np.flatnonzero(self._shortfall(trials, goal) == 0)[-1]]
        return point

    def _exact(self, positions: Positions) -> dict[Term, Term]:
        values = {
            var: number(_VALUES[i]) for var, i in zip(self.unknowns, positions, strict=True) if var not in self.solved
        }

        def resolve(var: Term) -> Term:
            if var not in values:
                term = self.solved[var]
                values[var] = folded(substitute(term, {inner: resolve(inner) for inner in term.free}))
            return values[var]

        return {var: resolve(var) for var in self.unknowns[: self.wanted]}

    @property
    def feasible_count(self) -> int:
        return sum(states.shape[1] for states in self._feasible)

    def room(self, goal: Term) -> float | None:
        """How far apart the sides of another goal are on average, at the points so far that met the assumptions.

        It is negative if the goal fails at one of them, and None if there are none.
        """
        if self._met is None:
            states = np.concatenate(self._feasible, axis=1)
            states = states[:, :: 1 + states.shape[1] // (2 * SIZE)]
            self._met, self._count = self._at(states), states.shape[1]
        if not self._count:
            return None
        for var in sorted(goal.free, key=lambda var: var.data):
            if var not in self._met.values and var not in self.solved:
                self._met.values[var] = 0.5 + self._random(self._count)
        with np.errstate(all="ignore"):
            missed = self._met.shortfall(goal)
            if np.any((missed > _MISS + MARGIN) & (missed < _UNDEFINED)) or np.mean(missed > 0) > 0.5:
                return -1.0
            return max(float(np.mean(self._met.shortfall(goal, False))) - _MISS, 0.0)


def _is_affine(term: Term, var: Term) -> bool:
    for part in subterms(term):
        inside = [var in arg.free for arg in part.args]
        scaled = (part.op == "mul" and not all(inside)) or (part.op == "div" and not inside[1])
        if any(inside) and not scaled and part.op not in ("add", "sub", "neg"):
            return False
    return True
