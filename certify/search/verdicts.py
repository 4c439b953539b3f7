"""Deciding a claim: search for a proof and for a counterexample in turn, and let the kernel judge."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from time import process_time
from typing import Literal

import numpy as np

from ..kernel.errors import Rejected
from ..kernel.scalar import Step, check_proof
from ..kernel.scalar.sequents import Sequent
from ..kernel.scalar.translation import sequents
from ..kernel.terms import FALSE, Claim, Term, number
from ..numeric.budget import OUT_OF_TIME, OUT_OF_WORK, Budget, Exhausted
from .budget import METER, begin
from .engine import Engine, children
from .plans import seems_false
from .relevance import FEW, selections
from .rounds import USUAL, Round, Schedule, schedule
from .wording import Wording

Point = dict[Term, Term]


@dataclass(frozen=True)
class Outcome:
    """The kernel has accepted `witness`, or `proof` as proving the goal from the assumptions at the places `used`."""

    verdict: Literal["proved", "refuted", "unknown"]
    proof: Step | None = None
    used: tuple[int, ...] = ()
    witness: Point | None = None
    method: str = ""
    reason: str = ""
    open_goal: str = ""
    exhausted: bool = False  # whether a larger budget might decide it


class _Attempt:
    """The search for a proof of one claim, in rounds."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.engine = claim, Engine()
        self.failed: list[Sequent] = []
        self.looks_false = False

    def _using(self, used: tuple[int, ...]) -> Claim:
        return Claim(tuple(self.claim.assumptions[i] for i in used), self.claim.goal)

    def _prove(self, used: tuple[int, ...], limits: Round) -> Outcome | None:
        claim = self._using(used)
        steps = []
        for s in reversed(sequents(claim)):
            self.failed = [s]
            if (step := self.engine.round(s, limits)) is None:
                return None
            steps.append(step)
        proof = Step("claim", (), children(steps[::-1]))
        check_proof(claim, proof)
        return Outcome("proved", proof, used, method=Wording(claim).method(proof, self.engine.notes))

    def _seems_false(self, used: tuple[int, ...]) -> bool:
        return any(seems_false(s) for s in sequents(self._using(used)) if not s.ctx.evident(s.goal))

    @cached_property
    def schedule(self) -> Schedule:
        goals = sequents(self.claim) if len(self.claim.assumptions) <= FEW else ()
        return schedule(goals[-1]) if goals else USUAL

    def rounds(self) -> Iterator[Outcome | None]:
        """A proof, or None after each round that found none. Sets of assumptions that are too few drop out."""
        choices: Iterable[tuple[int, ...]] = selections(self.claim)
        starved = {False: True, True: True}  # whether more work could help the general rounds, and the algebraic ones
        for limits in self.schedule.rounds:
            if not starved[limits.is_algebraic] and not 0 < limits.algebra < 1:
                yield None
                continue
            self.engine.starved, hopeful = False, []
            for used in choices:
                if outcome := self._prove(used, limits):
                    yield outcome
                if not self._seems_false(used):
                    hopeful.append(used)
            choices, self.looks_false = hopeful, not hopeful
            yield None
            starved[limits.is_algebraic] = self.engine.starved
            if not hopeful or not any(starved.values()):
                return

    def open_goals(self) -> list[Sequent]:
        """The goal that failed, then the goals at which its first plans failed."""
        path = list(self.failed)
        while path and path[-1] in self.engine.stuck and self.engine.stuck[path[-1]] not in path:
            path.append(self.engine.stuck[path[-1]])
        return [s for s in path if s not in self.engine.proved]

    def unknown(self, reason: str, explain: bool) -> Outcome:
        if self.looks_false:
            reason = "it seems not to follow from the assumptions, but no counterexample was confirmed"
        return Outcome(
            "unknown",
            reason=reason,
            exhausted=reason in (OUT_OF_WORK, OUT_OF_TIME),
            open_goal="".join(Wording(self.claim).sequent(s) for s in self.open_goals()[:3][-1:] if explain),
        )


def _refuted(claim: Claim, effort: int, hints: list[Sequent]) -> Outcome | None:
    from .counterexample import find_witness  # a true claim seldom gets here, and start-up counts

    with METER.paused():
        witness = find_witness(claim, effort, METER.deadline - process_time(), hints)
    return None if witness is None else Outcome("refuted", witness=witness, method="a point at which it fails")


@contextmanager
def quietly() -> Iterator[None]:
    """NaN is expected of samples, and the cycle collector would only walk the caches over and over."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        if collecting:
            gc.enable()


def _alternate(attempt: _Attempt, efforts: list[int]) -> Outcome | None:
    """Rounds of proof search, with a search for a counterexample at each effort in between."""
    for done, outcome in enumerate(attempt.rounds()):
        while not outcome and efforts and done >= attempt.schedule.refute_after[efforts[0]]:
            outcome = _refuted(attempt.claim, efforts.pop(0), attempt.open_goals())
        if outcome:
            return outcome
    return None


def _search(claim: Claim, efforts: list[int], explain: bool = True) -> Outcome:
    attempt, reason = _Attempt(claim), "no strategy applies to what is left"
    with quietly():
        try:
            if outcome := _alternate(attempt, efforts):
                return outcome
        except Exhausted as why:
            reason = str(why)
        except (Rejected, RecursionError) as why:
            reason = str(why) if isinstance(why, Rejected) else "the claim is nested too deeply"
        with suppress(Rejected, RecursionError):
            rest = (_refuted(claim, effort, attempt.open_goals()) for effort in efforts)
            return next(filter(None, rest), None) or attempt.unknown(reason, explain)
    return Outcome("unknown", reason=reason)


def _efforts(budget: Budget) -> list[int]:
    """The efforts at a counterexample that the budget affords. The last can take about a second."""
    return [0, 1, 2] if budget.seconds >= 1 else [0, 1]


def decide(claim: Claim, budget: Budget) -> Outcome:
    begin(budget)
    return _search(claim, _efforts(budget))


def prove(claim: Claim, budget: Budget, explain: bool = True, opaque_sums: bool = False) -> Outcome:
    """Search for a proof only. Without `explain`, an unknown does not name its open goal.

    With `opaque_sums`, a sum of an unknown sequence is taken as an unknown number, which fails much sooner.
    """
    begin(budget, opaque_sums)
    return _search(claim, [], explain)


def refute(claim: Claim, budget: Budget) -> Outcome:
    begin(budget)
    with suppress(Rejected, RecursionError), quietly():
        for effort in _efforts(budget):
            if outcome := _refuted(claim, effort, []):
                return outcome
    return Outcome("unknown", reason=OUT_OF_TIME if METER.late else "no counterexample was found")


def satisfy(assumptions: Iterable[Term], variables: Iterable[Term], budget: Budget) -> Point | None:
    """A point at which the kernel confirms the assumptions. A number that they do not mention is 0."""
    point = refute(Claim(tuple(assumptions), FALSE), budget).witness
    return None if point is None else {v: number(0) for v in variables if v.sort.name in ("real", "integer")} | point
