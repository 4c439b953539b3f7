"""Choosing several constants together, by the exchange method for semi-infinite programs.

Each check must hold at infinitely many points. Holding at its worst point is one inequality among the constants, a
*cut*. The objective is optimised under the cuts, the worst points at the new constants give more cuts, and so on.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from ...algebra.building import ZERO, rounded, term
from ...algebra.convert import tidy
from ...kernel.printing import show
from ...kernel.terms import TRUE, Claim, Term, conjunction, conjuncts, make, substitute, variable
from ...numeric.balls import number_of
from .demands import ORDERS, Demand, goals, put, unquantified, view
from .effort import Effort
from .failures import near_peak
from .landscape import Problem, S
from .peaks import highest
from .thresholds import Bound, Reader, sample

ROUNDS = 25
SHORT = 24  # characters of a value that is kept exact
LEVEL = variable("?level")


def coupled(
    constants: Sequence[Term], links: Sequence[Collection[Term]], objectives: Sequence[Term]
) -> list[list[Term]]:
    """The constants in groups that no check ties to each other. Each ends with its objectives, the first one last."""
    groups = [[var] for var in constants]
    for link in filter(None, links):
        joined = [var for group in groups if not set(group).isdisjoint(link) for var in group]
        groups = [group for group in groups if group[0] not in joined] + [joined]

    def rank(var: Term) -> tuple[int, int]:
        return (len(objectives) - objectives.index(var) if var in objectives else 0), constants.index(var)

    return sorted(
        (sorted(group, key=rank) for group in groups), key=lambda group: (group[-1] in objectives, rank(group[0])[1])
    )


class Tuner:
    def __init__(
        self,
        group: Sequence[Term],
        parameters: Sequence[Term],
        values: Mapping[Term, Term],
        facts: Sequence[Term],
        effort: Effort,
    ) -> None:
        self.group, self.parameters, self.values, self.facts, self.effort = group, parameters, values, facts, effort
        self.point = sample(parameters, [substitute(fact, values) for fact in facts], 0, effort)
        self.names = {*group, *parameters, *values}
        self.cuts: dict[Term, None] = {}
        self.sides: dict[Term, int] = {}  # on which each constant was first found to be bounded

    def numeric(self, t: Term) -> Term:
        return substitute(substitute(t, self.values), self.point)

    def start(self) -> dict[Term, Term]:
        """Values strictly inside the conditions if possible, since a boundary is where a formula degenerates."""
        inside = [make({"le": "lt", "ge": "gt"}.get(c.op, c.op), *c.args) for c in self.cuts if c.args]
        for asked in ([*inside, *(make("gt", var, ZERO) for var in self.group)], inside, list(self.cuts)):
            if point := self.effort.example(Claim(tuple(map(self.numeric, asked)), TRUE)):
                return dict.fromkeys(self.group, term(1)) | point
        return dict.fromkeys(self.group, term(1))

    def bounds(self, demand: Demand, owner: Term, current: Mapping[Term, Term]) -> Iterator[tuple[Claim, Bound]]:
        others = {**self.values, **{var: x for var, x in current.items() if var is not owner}}
        reader = Reader(owner, self.parameters, others, self.facts, self.effort)
        reader.general = False
        equations = [f for f in reversed(demand.claim.assumptions) if f.op == "eq"]
        for part in conjuncts(demand.claim.goal):
            for goal in goals(demand._replace(claim=demand.claim._replace(goal=part)), owner):
                claim = view(demand, goal, self.names)
                if (bound := reader.bound(claim, 0, equations)) or demand.complete:
                    yield from [(claim, bound)] if bound else []
                    break

    def cut(self, claim: Claim, owner: Term, bound: Bound) -> Term | None:
        formula, peak = bound.formula, bound.peak
        if peak:
            point = {var: substitute(x, {S: term(10**12)}) for var, x in peak.path.items()}
            if not peak.threshold:
                guards = [substitute(a, point) for a in claim.assumptions if not a.free.isdisjoint(self.group)]
                goal = substitute(claim.goal, point)
                return make("implies", conjunction(*guards), goal) if guards else goal
            formula = formula or tidy(substitute(peak.threshold, point))
        return formula and make({1: "ge", -1: "le", 0: "eq"}[bound.sign], owner, formula)

    def exchange(self, pending: list[tuple[Demand, Term]], current: Mapping[Term, Term], first: bool) -> bool:
        """Add the cuts that the current values break. A check whose cut is exact need not be looked at again."""
        count = len(self.cuts)
        for demand, owner in list(pending):
            found = list(self.bounds(demand, owner, current))
            for claim, bound in found:
                self.sides.setdefault(owner, bound.sign)
                value = number_of(current[owner])
                broken = bound.number is None or bound.sign * (bound.number - value) > abs(value) / 10**8
                if (first or broken) and (cut := self.cut(claim, owner, bound)):
                    self.cuts[cut] = None
            if all(bound.peak is None for _, bound in found):
                pending.remove((demand, owner))
        return len(self.cuts) > count

    def tune(self, owners: Sequence[tuple[Demand, Term]], objective: Term, sign: int) -> dict[Term, Term]:
        """Values that make the objective least (sign 1), greatest (-1), or as good as it is bounded (0)."""
        closed = [d for d, _ in owners if d.claim.goal.free <= self.names and not d.claim.goal.quantified]
        self.cuts = dict.fromkeys(part for demand in closed for part in conjuncts(demand.claim.goal))
        pending = [(d, owner) for d, owner in owners if d not in closed and not self.follows(d)]
        current = self.start()
        for turn in range(ROUNDS):
            if (not self.exchange(pending, current, not turn) and turn) or self.effort.spent:
                break
            sign = sign or self.sides.get(objective) or 1
            goal = make("ge" if sign > 0 else "le", self.numeric(objective), LEVEL)
            program = Problem(Claim(tuple(map(self.numeric, self.cuts)), goal), LEVEL, -sign)
            peak = highest(program, self.effort.share(0.1), [current])
            best = peak and next((point for point, _ in near_peak(peak)), None)
            if not best:
                break
            current |= {var: x if len(show(x)) <= SHORT else rounded(number_of(x), 12) for var, x in best.items()}
        return self.symbolic(current, objective)

    def follows(self, demand: Demand) -> bool:
        """Whether a check holds for all constants, given the earlier checks. Then it asks nothing new."""
        return self.effort.proves(put(unquantified(demand.claim), self.values), 0.02)

    def symbolic(self, current: dict[Term, Term], objective: Term) -> dict[Term, Term]:
        """A tuning constant with parameters gets the formula for its stationary point, if one is found."""
        if not self.parameters:
            return current
        reader = Reader(objective, self.parameters, {**self.values, **current}, self.facts, self.effort)
        algebra = reader.algebra(Claim(tuple(self.facts), TRUE))
        solutions = [algebra.solved(cut, objective, (), self.names) for cut in self.cuts if cut.op in ORDERS]
        for curve in [*(found[0] for found in solutions if found), objective]:
            for var in (var for var in self.group if curve.free.intersection(self.group) == {var} != {curve}):
                wanted = number_of(current[var])
                for root in algebra.stationary(curve, var) or ():
                    if abs(number_of(self.numeric(root)) - wanted) < abs(wanted) / 10**3:
                        return current | {var: root}
        return current
