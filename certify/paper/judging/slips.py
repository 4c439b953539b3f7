"""Earning an alarm: a point at which the link fails, and evidence that this is a slip and not a fact left unread."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from certify.kernel.logic.theorem import Point
from certify.kernel.terms import Term
from certify.numeric.budget import Budget, Meter, charge
from certify.search.logic.shapes import is_scalar
from certify.search.models import Finder
from certify.search.variants import existence, reversed_relation, variants

from .conventions import goodwill
from .evidence import is_convincing, keeps_unknown_terms, strangers
from .proving import FARTHEST, RANGES_ONLY, SCREEN, STAGES, Grounds, Proof, Scope, finder, staged
from .relevance import sides

ONE_MODEL, SIFTING, CORRECTING = 0.06, 0.3, 0.8  # seconds of work
FEWER = ((7, FARTHEST), (3, 2), (1, 1))  # facts, with the rank of the farthest short one, that a point is to meet
VARIANT = 150  # microseconds charged for making one


class Slip(NamedTuple):
    point: Point
    grounds: Grounds  # which hold at the point
    models: Finder
    evidence: str
    corrected: Proof | None = None


def _is_general(formula: Term) -> bool:
    """Whether a fact is about all numbers or vectors. Its instances at the link are facts of their own."""
    return formula.op == "forall" and not formula.data[1].name.startswith("'")


def _failing(scope: Scope) -> Slip | None:
    """A model in which the link fails, of as many of the facts as it can be found for."""
    ground = [fact for fact in scope.others if not _is_general(fact.formula) or fact in scope.others[:2]]
    for grounds in dict.fromkeys(scope.grounds(ground[:count], reach) for count, reach in FEWER):
        grounds = grounds._replace(understood=(*grounds.understood, *goodwill(scope.goal)))
        models = finder(scope.goal, grounds)
        if point := models.find(ONE_MODEL, thorough=False):
            met = frozenset(formula.plain for formula in models.claim.assumptions)
            return Slip(point, grounds.within(met), models, "")
    return None


def _candidates(scope: Scope, slip: Slip) -> list[Term]:
    """The variants that hold at all the points tried, the tightest first: it restores what was meant."""
    meter, rooms = Meter(Budget(SIFTING)), dict[Term, float | None]()
    for goal in variants(scope.goal, [fact.formula for fact in scope.others[:2]]):
        charge(VARIANT)
        if meter.exhausted:
            break
        # Any step that compares two like terms is one change away from comparing a term with itself.
        if goal not in rooms and sides(goal)[0].plain is not sides(goal)[-1].plain:
            rooms[goal] = slip.models.room(goal)
    holding = {goal: room for goal, room in rooms.items() if room is not None and room >= 0}
    # Variants that leave exactly the same room are most likely one formula, written in several ways.
    distinct: dict[object, Term] = {}
    for goal in sorted(holding, key=lambda goal: (round(holding[goal], 3), _size(goal))):
        distinct.setdefault(round(holding[goal], 9) or goal, goal)
    return list(distinct.values())


def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def variant_scope(scope: Scope, goal: Term) -> Scope:
    reading = scope.reading
    new = [formula for formula in existence(goal) if formula not in existence(scope.goal)]
    return Scope(reading._replace(goal=goal, supplied=(*reading.supplied, *new)), scope)


def _proved_variants(scope: Scope, slip: Slip, goals: list[Term]) -> Iterator[Proof]:
    meter, finders = Meter(Budget(CORRECTING)), list[Finder]()
    for goal in goals:
        if meter.exhausted:
            return
        if any((other.room(goal) or 0) < 0 for other in finders):
            continue
        variant = variant_scope(scope, goal)
        further = finder(goal, variant.grounds(slip.grounds.facts, RANGES_ONLY))
        if further.seems_to_fail(SCREEN):
            finders.append(further)
        elif proof := staged(variant, min(CORRECTING * 0.7, meter.seconds_left), len(STAGES) - 1).proof:
            yield proof


def _correction(scope: Scope, slip: Slip) -> Proof | None:
    """A small change after which the link is proved, and which shows that the link was meant otherwise."""
    backward, turned = reversed_relation(scope.goal), None
    if backward and (slip.models.room(backward) or 0) >= 0:
        turned = next(_proved_variants(scope, slip, [backward]), None)
    for proof in _proved_variants(scope, slip, _candidates(scope, slip)):
        goal = proof.fact.formula
        room = slip.models.room(goal) or 0.0
        if keeps_unknown_terms(scope.reading, goal) and is_convincing(scope.goal, proof, slip.grounds, room):
            # A reversed sign is the likelier slip, unless this change makes the link far tighter.
            return turned if turned and 4 * room >= (slip.models.room(turned.fact.formula) or 0.0) else proof
    return turned


def _all_was_read(scope: Scope, grounds: Grounds) -> bool:
    """Whether the link is about numbers alone, and the point meets all that the paper says of them."""
    goal, reading = scope.goal, scope.reading
    if not is_scalar(goal) or not goal.free.isdisjoint(reading.unknown):
        return False
    defined = {fact.formula.args[0] for fact in grounds.facts if fact.formula.op == "eq"}
    one_sided = goal.args[0].free ^ goal.args[1].free if goal.op == "eq" else strangers(goal)
    if not one_sided <= defined:  # an equation to solve, a choice, or a new condition
        return False
    about = [fact for fact in reading.facts if not fact.formula.free.isdisjoint(goal.free)]
    return set(about) <= set(grounds.facts) and all(gap.variables.isdisjoint(goal.free) for gap in reading.gaps)


def find_slip(scope: Scope) -> Slip | None:
    if sides(scope.goal) == (scope.goal,) or not (slip := _failing(scope)):
        return None
    if corrected := _correction(scope, slip):
        return slip._replace(evidence="one small change makes it provable", corrected=corrected)
    if _all_was_read(scope, slip.grounds):
        return slip._replace(evidence="it is about numbers alone, and all that the paper says of them was read")
    return None
