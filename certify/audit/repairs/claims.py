"""The smallest change after which a refuted claim is proved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...kernel.terms import REAL, Claim, Term, make
from ...numeric.balls import values_at
from ...search.logic.shapes import is_scalar
from ..constants.effort import Effort
from ..results import Repair
from .edits import Edit, Fault, Lead, of_conditions, of_constants

STRICT = {"ge": "gt", "le": "lt"}


class Repairer:
    """Tries edits in order of size. `doubtful` says that one of them was neither proved nor seen to fail."""

    def __init__(self, fault: Fault, facts: Sequence[Term], effort: Effort) -> None:
        self.fault, self.facts, self.effort = fault, tuple(facts), effort
        self.tried: set[tuple[Term, Term | None]] = set()
        self.doubtful = False

    def works(self, edit: Edit) -> bool:
        fault, effort, condition = self.fault, self.effort, edit.condition
        goal, at_witness = fault.expand(edit.formula), values_at(fault.witness)
        if condition is None:
            if at_witness.holds(goal) is False:
                return False
            verdict = effort.decide(Claim(self.facts, goal), 0.2).verdict
            self.doubtful |= verdict == "unknown"
            return verdict == "proved"
        if at_witness.holds(condition) or not effort.proves(Claim((*self.facts, condition), goal), 0.15):
            return False
        # A condition that leaves no case, or only an end of a range, repairs nothing.
        real = condition.op in STRICT and all(var.sort == REAL for var in condition.free)
        roomy = make(STRICT[condition.op], *condition.args) if real else condition
        return effort.example(Claim((*fault.hypotheses, roomy), goal)) is not None

    def proved(self, leads: Iterable[Edit | Lead]) -> Iterator[Edit]:
        """The edits that the kernel proves from the facts: the smallest for each number, and one side condition."""
        pending, done = sorted(leads, key=lambda lead: lead.size), set[Term | None]()
        while pending and not self.effort.spent:
            first = pending.pop(0)
            if isinstance(first, Lead):
                pending = sorted([*first.edits(), *pending], key=lambda lead: lead.size)
            elif (place := None if first.condition else first.place or first.formula) not in done:
                fresh = (first.formula, first.condition) not in self.tried
                self.tried.add((first.formula, first.condition))
                if fresh and self.works(first):
                    done.add(place)
                    yield first
                    self.effort = Effort(self.effort.seconds / 2)
        self.doubtful |= bool(pending)


def repairs(fault: Fault, facts: Sequence[Term], seconds: float, editable: bool = True) -> Iterator[Edit]:
    """Proved repairs, the smallest first."""
    if not is_scalar(fault.goal):
        from ..wide import repairs as wide

        yield from wide.repairs(fault, facts, seconds, editable)
        return
    effort = Effort(seconds)
    repairer, found = Repairer(fault, facts, effort), False
    for edit in repairer.proved([*(of_constants(fault, effort) if editable else ()), *of_conditions(fault, effort)]):
        found = True
        yield edit
    if editable and not found and effort.spent:  # constants that could not be proved left no time for conditions
        yield from repairs(fault, facts, seconds, False)


def repair_claim(claim: Claim, witness: Mapping[Term, Term], seconds: float) -> Repair | None:
    fault = Fault(claim.goal, lambda t: t, claim.assumptions, witness)
    edit = next(repairs(fault, claim.assumptions, seconds / 2), None)
    return Repair(edit.formula, edit.change, edit.condition) if edit else None
