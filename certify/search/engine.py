"""Depth-first search over plans, deepened step by step.

Samples discard false goals, so the first plan that survives them usually works. Fuel is therefore spent on
second choices and on goals that are no simpler than their parent, and not on depth as such.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ..algebra.polys import complexity, weight
from ..kernel.errors import Rejected
from ..kernel.scalar import Step
from ..kernel.scalar.sequents import Sequent
from .budget import METER
from .moves import options
from .plans import DETOUR, Note, Plan

EVIDENT = Step("evident", (), ())
MAX_DEPTH = 70


class Round(NamedTuple):
    """One round of search."""

    fuel: int
    work: float  # the most new work that it may do
    order: int  # which order of the strategies it follows
    reserve: float  # the share of the work left that a plan leaves to those after it


# Short rounds find easy proofs early. The fuel grows by about one detour a round, and the two orders take turns.
ROUNDS = (
    Round(5, 2_000, 0, 0.25),
    Round(9, 3_000, 0, 0.3),
    Round(7, 4_000, 1, 0.2),
    Round(13, 9_000, 0, 0.5),
    Round(13, 10_000, 1, 0.4),
    Round(18, 16_000, 0, 0.3),
    Round(18, 20_000, 1, 0.3),
    Round(26, 1e5, 0, 0.4),
    Round(26, 1e5, 1, 0.4),
    Round(36, 1e9, 0, 0.3),
)


class Engine:
    def __init__(self) -> None:
        self.proved: dict[Sequent, Step] = {}
        self.notes: dict[Step, Note] = {}
        self.stuck: dict[Sequent, Sequent] = {}  # the goal at which a sequent's first plan failed
        self.starved = False  # whether more fuel could make a difference
        self._failed: dict[Sequent, int] = {}
        self._options: dict[tuple[Sequent, int], tuple[list[Plan], Iterator[Plan | None]]] = {}
        self._round, self._ceiling = ROUNDS[0], 0.0
        self._active: set[Sequent] = set()

    def round(self, s: Sequent, limits: Round) -> Step | None:
        self._failed.clear()
        self._round, self._ceiling = limits, METER.spent + limits.work
        return self.prove(s, limits.fuel)

    def prove(self, s: Sequent, fuel: int) -> Step | None:
        if s.ctx.evident(s.goal):
            return EVIDENT
        if s in self.proved:
            return self.proved[s]
        if self._failed.get(s, -1) >= fuel or s in self._active or len(self._active) > MAX_DEPTH:
            return None
        if METER.spent > self._ceiling:
            self.starved = True
            return None
        METER.spend(1)
        self._active.add(s)
        try:
            step = self._first_success(s, fuel)
        finally:
            self._active.remove(s)
        if step:
            self.proved[s] = step
        else:
            self._failed[s] = fuel
        return step

    def _first_success(self, s: Sequent, fuel: int) -> Step | None:
        tried, ceiling = 0, self._ceiling
        for plan in self._plans(s):
            costs = {leaf: self._cost(s, leaf) for leaf in plan.leaves()}
            left = fuel - DETOUR * tried.bit_length()
            if max(costs.values(), default=0) <= left:
                # No one choice may use up the work of those after it.
                self._ceiling = (
                    ceiling if plan.forced or not plan.note else ceiling - (ceiling - METER.spent) * self._round.reserve
                )
                step = self._complete(plan, {leaf: left - cost for leaf, cost in costs.items()})
                self._ceiling = ceiling
                if step or plan.final:
                    return step
                tried += 4 if plan.forced else 1
            else:
                self.starved = True
            if fuel < DETOUR * tried.bit_length() or METER.spent > ceiling:
                self.starved = True
                break
        return None

    def _complete(self, plan: Plan, fuels: dict[Plan, int]) -> Step | None:
        found: dict[Plan, Step] = {}
        for leaf, fuel in reversed(fuels.items()):  # the last goal is the likeliest to fail
            step = self.prove(leaf.sequent, fuel)
            if step is None:
                self.stuck.setdefault(plan.sequent, leaf.sequent)
                return None
            found[leaf] = step
        step = self._assemble(plan, found)
        self.notes.setdefault(step, plan.note)
        return step

    @staticmethod
    def _cost(s: Sequent, leaf: Plan) -> int:
        before, after = s.goal.poly, leaf.sequent.goal.poly
        swells = (
            bool(leaf.root.note)
            and not leaf.root.forced
            and len(after.terms) > 2 * len(before.terms) + 8
            and after.depth > 0
        )
        return 2 * swells + (
            leaf.cost if leaf.cost is not None else 0 if complexity(after) < complexity(before) else DETOUR
        )

    def _assemble(self, plan: Plan, found: dict[Plan, Step]) -> Step:
        if not plan.rule:
            return found.get(plan, EVIDENT)
        return Step(plan.rule, plan.args, children([self._assemble(child, found) for child in plan.children]))

    def _plans(self, s: Sequent) -> Iterator[Plan]:
        """The plans for a sequent. Each is made once, and only when it is asked for."""
        if (key := (s, self._round.order)) not in self._options:
            self._options[key] = [], options(*key)
        made, more = self._options[key]
        for position in count():
            while position == len(made):
                METER.spend(weight(s.goal.poly))
                try:
                    plan = next(more)
                except (StopIteration, Rejected):
                    return
                made += [plan] if plan else []
            yield made[position]


def children(steps: list[Step]) -> tuple[Step | None, ...]:
    return tuple(None if step is EVIDENT else step for step in steps)
