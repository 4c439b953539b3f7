"""Earning an alarm: a point at which the link fails, and evidence that this is a slip and not a fact left unread."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from certify.kernel.logic.theorem import Point
from certify.kernel.terms import Term
from certify.numeric.budget import Budget, Meter, charge
from certify.search.logic.shapes import is_scalar
from certify.search.models import Finder

from ..model import Edit, Reading, Unread
from .proving import Grounds, Proof, Scope, established, finder
from .relevance import sides

EDITING = 0.9  # seconds of work for finding the edit
ONE_MODEL, ONE_PROOF = 0.08, 0.25
REREAD = 3000  # microseconds charged for reading an edited link
NEAR = 1  # the greatest rank of a fact or a gap that stands next to the link


class Slip(NamedTuple):
    point: Point
    grounds: Grounds  # which hold at the point
    evidence: str
    edit: Edit | None = None
    corrected: Proof | None = None


def _failing(scope: Scope) -> tuple[Point, Grounds, Finder] | None:
    """A model in which the link fails, of as many of the facts as it can be found for."""
    ground = [fact for fact in scope.others if not _is_general(fact.formula)]
    for count in dict.fromkeys(min(count, len(ground)) for count in (10, 4, 1)):
        grounds = scope.grounds(ground[:count])
        grounds = grounds._replace(facts=tuple(fact for fact in grounds.facts if not _is_general(fact.formula)))
        models = finder(scope.goal, grounds)
        if point := models.find(ONE_MODEL, thorough=is_scalar(scope.goal)):
            return point, grounds.within(frozenset(formula.plain for formula in models.claim.assumptions)), models
    return None


def _is_general(formula: Term) -> bool:
    """Whether a fact is about all numbers or vectors. Its instances at the link are facts of their own."""
    return formula.op == "forall" and not formula.data[1].name.startswith("'")


def _is_trivial(goal: Term) -> bool:
    """A short relation between equal sides: any step that compares two like terms is one edit away from that."""
    left, right = sides(goal)[0], sides(goal)[-1]
    return left.plain is right.plain


def _corrections(
    scope: Scope, edits: list[Edit], reread: Callable[[Edit], Reading | Unread], grounds: Grounds, models: Finder
) -> Iterator[tuple[Edit, Proof]]:
    """The edits after which the link is proved. One that fails in a model of the facts needs no search."""
    meter, finders, seen = Meter(Budget(EDITING)), [models], {scope.goal.plain}
    for edit in edits:
        if meter.exhausted:
            return
        charge(REREAD)
        reading = reread(edit)
        if isinstance(reading, Unread) or reading.goal.plain in seen or not reading.goal.free <= scope.goal.free:
            continue
        goal = reading.goal
        seen.add(goal.plain)
        if _is_trivial(goal) or any(other.seems_to_fail(goal) for other in finders):
            continue
        edited = Scope(reading)
        if (further := finder(goal, edited.grounds(grounds.facts, bounded=False))).find(ONE_MODEL / 2, thorough=False):
            finders.append(further)
        elif proof := established(goal, edited.grounds(scope.others[:6]), min(ONE_PROOF, meter.seconds_left)):
            yield edit, proof


def _all_was_read(scope: Scope, grounds: Grounds) -> bool:
    """Whether the link is about numbers alone, and the point meets all that the paper says of them."""
    goal, reading = scope.goal, scope.reading
    if not is_scalar(goal) or not goal.free.isdisjoint(reading.unknown):
        return False
    unmet = [
        fact for fact in reading.facts if fact not in grounds.facts and not fact.formula.free.isdisjoint(goal.free)
    ]
    return not unmet and all(gap.variables.isdisjoint(goal.free) for gap in reading.gaps)


def find_slip(scope: Scope, edits: Callable[[], list[Edit]], reread: Callable[[Edit], Reading | Unread]) -> Slip | None:
    if not (failing := _failing(scope)):
        return None
    point, grounds, models = failing
    for edit, proof in _corrections(scope, edits(), reread, grounds, models):
        return Slip(point, grounds, "one small change makes it provable", edit, proof)
    if _all_was_read(scope, grounds):
        return Slip(point, grounds, "it is about numbers alone, and all that the paper says of them was read")
    return None
