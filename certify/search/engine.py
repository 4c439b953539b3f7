"""Depth-first search over plans, deepened step by step.

Samples discard false goals, so the first plan that survives them usually works. Fuel is therefore spent on
second choices and on goals that are no simpler than their parent, and not on depth as such.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from ..algebra.polys import complexity, is_algebraic, weight
from ..kernel.errors import Rejected
from ..kernel.scalar import Step
from ..kernel.scalar.sequents import Sequent
from .budget import METER
from .moves import algebraic_options, options
from .plans import DETOUR, Note, Plan, Price
from .rounds import FIRST, SIDE_GOAL, Round

EVIDENT = Step("evident", (), ())
MAX_DEPTH = 70
ALGEBRAIC = -1  # in place of an order of the general strategies
SMALL = 30  # the weight of a goal that the general strategies may try even in an algebraic round


class _Options:
    """The plans for a sequent. Each is made once, and only when it is asked for."""

    def __init__(self, more: Iterator[Plan | Price | None]) -> None:
        self.made: list[Plan] = []
        self.more, self.price = more, 0.0  # what the next one is known to cost


class Engine:
    def __init__(self) -> None:
        self.proved: dict[Sequent, Step] = {}
        self.notes: dict[Step, Note] = {}
        self.stuck: dict[Sequent, Sequent] = {}  # the goal at which a sequent's first plan failed
        self.starved = False  # whether more fuel could make a difference
        self._failed: dict[Sequent, int] = {}
        self._options: dict[tuple[Sequent, int], _Options] = {}
        self._round, self._ceiling = FIRST, 0.0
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
        # A goal that has swollen waits for a longer round, since each strategy would be slow on it.
        if METER.spent > self._ceiling or (self._active and weight(s.goal.poly) > self._round.work / 5):
            self.starved = True
            return None
        METER.spend(1)
        self._active.add(s)
        try:
            step = self._attempt(s, fuel)
        finally:
            self._active.remove(s)
        if step:
            self.proved[s] = step
        else:
            self._failed[s] = fuel
        return step

    def _attempt(self, s: Sequent, fuel: int) -> Step | None:
        share, ceiling = self._round.algebra, self._ceiling
        if share == 1 or (share and len(self._active) > 1 and is_algebraic(s.goal.poly)):
            self._ceiling = METER.spent + (ceiling - METER.spent) * share
            step = self._first_success(s, fuel, ALGEBRAIC)
            self._ceiling = ceiling
            if step:
                return step
        if share < 1:
            return self._first_success(s, fuel, self._round.order)
        if len(self._active) > 1 and (weight(s.goal.poly) < SMALL or not is_algebraic(s.goal.poly)):
            return self._generally(s)
        return None

    def _generally(self, s: Sequent) -> Step | None:
        """Within an algebraic round, a short general search for a side goal."""
        outer, ceiling = self._round, self._ceiling
        self._round, self._ceiling = SIDE_GOAL._replace(work=outer.work), min(ceiling, METER.spent + outer.work / 10)
        step = self._first_success(s, SIDE_GOAL.fuel, SIDE_GOAL.order)
        self._round, self._ceiling = outer, ceiling
        return step

    def _first_success(self, s: Sequent, fuel: int, order: int) -> Step | None:
        tried, ceiling = 0, self._ceiling
        for plan in self._plans(s, order):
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

    def _plans(self, s: Sequent, order: int) -> Iterator[Plan]:
        if (s, order) not in self._options:
            self._options[s, order] = _Options(algebraic_options(s) if order == ALGEBRAIC else options(s, order))
        known = self._options[s, order]
        for position in count():
            while position == len(known.made):
                if known.price and METER.spent + known.price > min(self._ceiling, METER.limit):
                    self.starved = True
                    return
                METER.spend(known.price or weight(s.goal.poly))
                try:
                    offer = next(known.more)
                except (StopIteration, Rejected):
                    known.price = 0
                    return
                known.price = max(offer.work, 1) if isinstance(offer, Price) else 0
                if isinstance(offer, Plan):
                    known.made.append(offer)
            yield known.made[position]


def children(steps: list[Step]) -> tuple[Step | None, ...]:
    return tuple(None if step is EVIDENT else step for step in steps)
