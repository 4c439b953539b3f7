"""Calls of the scalar prover, with what has been proved, and what has failed, remembered."""

from __future__ import annotations

from collections.abc import Collection, MutableMapping, Sequence
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.rules import Fact
from ...kernel.scalar import Step, check_proof
from ...kernel.terms import Claim, Term
from ...numeric.budget import OUT_OF_TIME, OUT_OF_WORK, Meter, charge
from .. import Budget, Outcome, prove
from .context import Context
from .shapes import is_scalar

OVERHEAD = 4000  # microseconds charged for each call, besides the work that it reports
SLACK = 4.0  # seconds by which the clock, a mere backstop, may exceed a budget
AGAIN = 0.04  # seconds for a proof without the premises about some variable
STRANGERS = 400  # variables that are tried without, in one theorem
TRIMS = 300  # scalar premises that are tried without, in one theorem


class Found(NamedTuple):
    premises: tuple[Term, ...]
    proof: Step
    method: str


Cache = MutableMapping[Term, Found]  # by goal


def _accepted(claim: Claim, proof: Step) -> bool:
    try:
        check_proof(claim, proof)
    except Rejected:
        return False
    return True


class Leaves:
    def __init__(self, cache: Cache | None = None, thorough: bool = False, for_methods: bool = False) -> None:
        """The methods work on sums of unknown terms themselves, and make too many calls to trim each."""
        self.cache, self.thorough, self.for_methods = cache, thorough, for_methods
        self.proved: dict[Term, list[Fact]] = {}
        self.failed: dict[Claim, float] = {}  # with the budget that was not enough
        self.methods: dict[Fact, str] = {}
        self.trims = 0 if for_methods else TRIMS
        self.strangers = STRANGERS
        self.essential: set[Term] = set()  # simple bounds that some proof could not do without
        self.begin(0, False)

    def begin(self, seconds: float, granting: bool, slack: float = SLACK) -> None:
        """Start on a check, with this much for all its calls. `granting` admits facts that rest on unproved checks."""
        self.granting, self.meter = granting, Meter(Budget(seconds, seconds + slack))
        self.starved = False  # whether a larger budget could help
        self.last: Claim | None = None  # the latest failure that a user would want to hear of

    @property
    def exhausted(self) -> bool:
        spent = self.meter.exhausted
        self.starved |= spent
        return spent

    @property
    def why_starved(self) -> str:
        return OUT_OF_TIME if self.meter.late else OUT_OF_WORK

    def usable(self, fact: Fact) -> bool:
        return self.granting or not fact.granted

    def recall(self, goal: Term, context: Context) -> Fact | None:
        known = context.lookup(goal)
        if known and self.usable(known):
            return known
        return next((f for f in self.proved.get(goal.plain, ()) if self.usable(f) and context.admits(f)), None)

    def remember(self, fact: Fact) -> Fact:
        self.proved.setdefault(fact.formula.plain, []).append(fact)
        return fact

    def _call(self, claim: Claim, seconds: float) -> Outcome:
        charge(OVERHEAD)
        return prove(claim, Budget(seconds, seconds + SLACK), explain=False, opaque_sums=self.for_methods)

    def find(self, goal: Term, formulas: Sequence[Term], seconds: float, costly: Collection[Term] = ()) -> Found | None:
        """A proof of the goal from some of the formulas, and from as few of the `costly` ones as it can do with."""
        if self.cache and goal in self.cache and set(self.cache[goal].premises) <= set(formulas):
            return self.cache[goal]
        claim, seconds = Claim(tuple(formulas), goal), min(seconds, self.meter.seconds_left)
        if self.exhausted or self.failed.get(claim, -1) >= seconds:
            self.starved |= self.failed.get(claim) != float("inf")
            return None
        outcome = self._call(claim, seconds)
        if outcome.proof is None:
            self.failed[claim] = seconds if outcome.exhausted else float("inf")
            self.starved |= outcome.exhausted
            return None
        found = Found(tuple(formulas[i] for i in outcome.used), outcome.proof, outcome.method)
        with self.meter.paused():
            found = self._trimmed(goal, found, costly)
        if self.cache is not None:
            self.cache[goal] = found
        return found

    def _from(self, goal: Term, found: Found, kept: Sequence[Term], seconds: float) -> Found | None:
        """A proof from these premises alone: the one that was found, if it still serves, or else a quick new one."""
        claim = Claim(tuple(kept), goal)
        if _accepted(claim, found.proof):
            return found._replace(premises=claim.assumptions)
        if not seconds:
            return None
        again = prove(claim, Budget(seconds, SLACK), explain=False)
        return None if again.proof is None else Found(tuple(kept[i] for i in again.used), again.proof, again.method)

    def _without_strangers(self, goal: Term, found: Found) -> Found:
        """Drop the premises about variables that the goal lacks: all at once, or else a variable at a time."""
        own = [premise for premise in found.premises if premise.free and premise.free <= goal.free]
        if len(own) == len(found.premises):
            return found
        if shorter := self._from(goal, found, own, AGAIN):
            return shorter
        strangers = set[Term]().union(*(premise.free for premise in found.premises)) - goal.free
        tried = {frozenset(own)}
        for var in sorted(strangers, key=lambda var: var.data):
            rest = [premise for premise in found.premises if var not in premise.free]
            if len(rest) < len(found.premises) and frozenset(rest) not in tried and self.strangers > 0:
                self.strangers -= 1
                tried.add(frozenset(rest))
                found = self._from(goal, found, rest, AGAIN) or found
        return found

    def _trimmed(self, goal: Term, found: Found, costly: Collection[Term]) -> Found:
        """Drop the premises that the proof does without, so that a check is said to rest only on what it needs."""
        if not self.for_methods:
            found = self._without_strangers(goal, found)
        scalar = is_scalar(goal) and all(map(is_scalar, found.premises))
        for premise in sorted(found.premises, key=lambda premise: (premise not in costly, -len(premise.free))):
            rest = tuple(other for other in found.premises if other is not premise)
            # A hypothesis that was needed once, and whose variables are still in play, is most likely needed again.
            likely = premise in self.essential and premise.free <= goal.free.union(*(other.free for other in rest))
            worthwhile = premise in costly or self.thorough or (scalar and self.trims > 0 and not likely)
            if len(rest) == len(found.premises) or not worthwhile:
                continue
            self.trims -= 1
            bound = premise.depth == 1 and len(premise.free) == 1
            seconds = 0.1 if self.thorough else 0.01 if bound else 0
            if shorter := self._from(goal, found, rest, seconds):
                found = shorter
            elif bound:
                self.essential.add(premise)
        return found

    def conclude(self, goal: Term, found: Found, premises: Sequence[Fact]) -> Fact:
        fact = rules.leaf(premises, goal, found.proof)
        self.methods[fact] = found.method
        return fact

    def prove(self, goal: Term, facts: Sequence[Fact], seconds: float) -> Fact | None:
        usable = {fact.formula: fact for fact in facts if self.usable(fact)}
        found = self.find(goal, list(usable), seconds, [formula for formula, fact in usable.items() if fact.granted])
        return found and self.conclude(goal, found, [usable[formula] for formula in found.premises])

    def explanation(self) -> tuple[str, str]:
        """Why the last goal was not proved, and the part of it that was left open."""
        if self.last is None:
            return "", ""
        outcome = prove(self.last, Budget(0.1, SLACK))
        reason = outcome.reason
        if not all(map(is_scalar, (*self.last.assumptions, self.last.goal))):  # its samples say nothing of the truth
            reason = "it was not proved from the facts at hand: a lemma in a `by` may be missing"
        return self.why_starved if self.starved else reason, outcome.open_goal
