"""Earning an alarm: a point at which the link fails, and evidence that this is a slip and not a fact left unread."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from certify.kernel.logic.theorem import Point
from certify.kernel.terms import Term
from certify.numeric.budget import Budget, Meter, charge
from certify.search.logic.shapes import is_scalar
from certify.search.models import Finder

from ..model import Edit, Reading, Unread
from .conventions import goodwill
from .proving import SCREEN, Grounds, Proof, Scope, finder, staged
from .relevance import sides

Reread = Callable[[Edit], Reading | Unread]
ONE_MODEL, SIFTING, CORRECTING = 0.08, 0.4, 0.6  # seconds of work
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
        grounds = grounds._replace(understood=(*grounds.understood, *goodwill(scope.goal)))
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


def _candidates(scope: Scope, edits: list[Edit], reread: Reread, models: Finder) -> list[tuple[Edit, Reading]]:
    """The edits that hold at all the points tried, those that leave least room first: they restore what was meant."""
    meter, seen, found = Meter(Budget(SIFTING)), {scope.goal.plain}, []
    for position, edit in enumerate(edits):
        if meter.exhausted:
            break
        charge(REREAD)
        reading = reread(edit)
        if isinstance(reading, Unread) or reading.goal.plain in seen or not reading.goal.free <= scope.goal.free:
            continue
        seen.add(reading.goal.plain)
        if not _is_trivial(reading.goal) and (room := models.room(reading.goal)) is not None and room >= 0:
            found.append((round(room, 3), position, edit, reading))
    return [(edit, reading) for _, _, edit, reading in sorted(found, key=lambda entry: entry[:2])]


def _correction(scope: Scope, candidates: list[tuple[Edit, Reading]], grounds: Grounds) -> tuple[Edit, Proof] | None:
    meter, finders = Meter(Budget(CORRECTING)), list[Finder]()
    for edit, reading in candidates:
        goal, edited = reading.goal, Scope(reading)
        if meter.exhausted:
            break
        if any((other.room(goal) or 0) < 0 for other in finders):
            continue
        if (further := finder(goal, edited.grounds(grounds.facts, bounded=False))).find(SCREEN, thorough=False):
            finders.append(further)
        elif proof := staged(edited, meter.seconds_left):
            return edit, proof
    return None


def _all_was_read(scope: Scope, grounds: Grounds) -> bool:
    """Whether the link is about numbers alone, and the point meets all that the paper says of them."""
    goal, reading = scope.goal, scope.reading
    if not is_scalar(goal) or not goal.free.isdisjoint(reading.unknown):
        return False
    unmet = [
        fact for fact in reading.facts if fact not in grounds.facts and not fact.formula.free.isdisjoint(goal.free)
    ]
    return not unmet and all(gap.variables.isdisjoint(goal.free) for gap in reading.gaps)


def find_slip(scope: Scope, edits: Callable[[], list[Edit]], reread: Reread) -> Slip | None:
    if not (failing := _failing(scope)):
        return None
    point, grounds, models = failing
    if corrected := _correction(scope, _candidates(scope, edits(), reread, models), grounds):
        return Slip(point, grounds, "one small change makes it provable", *corrected)
    if _all_was_read(scope, grounds):
        return Slip(point, grounds, "it is about numbers alone, and all that the paper says of them was read")
    return None
