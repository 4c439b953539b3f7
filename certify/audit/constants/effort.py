"""Sharing one allowance of work among many small searches."""

from __future__ import annotations

from ...kernel.logic import rules
from ...kernel.logic.rules import Fact
from ...kernel.terms import Claim, Term
from ...numeric.budget import Budget, Meter, charge
from ...search import Outcome, decide, prove, satisfy

GRACE = 3.0  # the searches' budgets add up to more than the whole, because nearly all of them end early
SETTING_UP = 3000  # microseconds of work for each search, besides what it counts itself


class Effort:
    """Each search gets a share of `seconds` as its budget. The meter stops a run of failures."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.meter = Meter(Budget(GRACE * seconds, clock=max(1.8 * seconds, 4)))

    @property
    def spent(self) -> bool:
        return self.meter.exhausted

    def share(self, share: float) -> float:
        return max(min(share * self.seconds, self.meter.seconds_left), 0.02)

    def budget(self, share: float) -> Budget:
        charge(SETTING_UP)
        return Budget(self.share(share))

    def prove(self, claim: Claim, share: float = 0.1) -> Outcome:
        return prove(claim, self.budget(share))

    def proves(self, claim: Claim, share: float = 0.1) -> bool:
        return self.prove(claim, share).verdict == "proved"

    def decide(self, claim: Claim, share: float = 0.3) -> Outcome:
        return decide(claim, self.budget(share))

    def example(self, claim: Claim, share: float = 0.1) -> dict[Term, Term] | None:
        """A point that meets the claim's assumptions."""
        return satisfy(claim.assumptions, claim.variables, self.budget(share))

    def fact(self, premises: list[Fact], goal: Term, share: float = 0.1) -> Fact | None:
        return as_fact(premises, goal, self.prove(Claim(tuple(p.formula for p in premises), goal), share))


def as_fact(premises: list[Fact], goal: Term, outcome: Outcome) -> Fact | None:
    return None if outcome.proof is None else rules.leaf([premises[i] for i in outcome.used], goal, outcome.proof)
