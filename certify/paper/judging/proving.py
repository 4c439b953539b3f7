"""Proving a link from a few of the facts in its scope."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certify.kernel.logic import rules
from certify.kernel.logic.rules import Fact
from certify.kernel.terms import FALSE, Claim, Term, make
from certify.numeric.budget import Budget, Meter
from certify.search import methods
from certify.search.methods.deciding import closed_prover
from certify.search.models import Finder

from ..model import Premise, Reading
from . import conventions
from .relevance import is_bound, ranked

STAGES = ((0, 0.12), (2, 0.2), (6, 0.25), (16, 0.25))  # how many facts are tried, with how many seconds of work
STEPS = 2500  # of putting a model into a link and its facts
TRIMMING = 0.25  # seconds for finding which facts a proof does without
GLANCE, SCREEN = 0.05, 0.015
_OPPOSITE = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "eq": "lt"}


class Grounds(NamedTuple):
    """What a link may rest on."""

    facts: tuple[Premise, ...]
    understood: tuple[Term, ...]
    presumed: tuple[Term, ...]

    @property
    def formulas(self) -> tuple[Term, ...]:
        found = (*self.presumed, *self.understood, *(fact.formula for fact in self.facts))
        return tuple({formula.plain: formula for formula in found}.values())

    def within(self, used: frozenset[Term]) -> Grounds:
        return Grounds(
            tuple(fact for fact in self.facts if fact.formula.plain in used),
            tuple(formula for formula in self.understood if formula.plain in used),
            tuple(formula for formula in self.presumed if formula.plain in used),
        )


class Proof(NamedTuple):
    fact: Fact
    grounds: Grounds


class Scope:
    """A reading, with its facts in order and the conditions that go without saying."""

    def __init__(self, reading: Reading, original: Scope | None = None) -> None:
        """`original` is the scope of the link of which this is a variant."""
        self.reading, self.goal = reading, reading.goal
        facts = ranked(reading.goal, reading.facts)
        self.bounds = [fact for fact in facts if is_bound(fact.formula)]
        self.others = [fact for fact in facts if not is_bound(fact.formula)]
        self.signs: list[Term] = original.signs if original else conventions.signs(reading)

    def grounds(self, facts: Sequence[Premise], goal: Term | None = None, bounded: bool = True) -> Grounds:
        """These facts, with the short ones about the same symbols, and what is understood of them all."""
        goal = goal or self.goal
        symbols = goal.free.union(*(fact.formula.free for fact in facts))
        near = [fact for fact in self.bounds if bounded and not symbols.isdisjoint(fact.formula.free)]
        near = [fact for fact in near if len(fact.formula.free - symbols) <= (fact.rank <= 2) + 1]
        facts = tuple(dict.fromkeys((*facts, *near)))
        symbols = symbols.union(*(fact.formula.free for fact in near))
        supplied = dict.fromkeys((*self.reading.supplied, *(f for fact in facts for f in fact.supplied)))
        signs = [sign for sign in self.signs if sign.free <= symbols]
        return Grounds(facts, (*conventions.definedness(goal), *signs), tuple(supplied))

    def stages(self) -> Iterator[tuple[Grounds, float]]:
        earlier = None
        for count, seconds in STAGES:
            if (grounds := self.grounds(self.others[:count])) != earlier:
                yield grounds, seconds
            earlier = grounds


def derived(goal: Term, grounds: Grounds, seconds: float, *more: Term) -> Proof | None:
    fact = methods.prove(goal, [rules.assume(f) for f in (*grounds.formulas, *more)], seconds).evidence
    return Proof(fact, grounds.within(fact.hypotheses)) if isinstance(fact, Fact) else None


def finder(goal: Term, grounds: Grounds) -> Finder:
    """A search for models in which the goal is false, of all the grounds that a small model can express."""
    return Finder(Claim(grounds.formulas, goal), closed_prover(GLANCE), {fact.formula for fact in grounds.facts}, STEPS)


def fails_in_a_model(goal: Term, grounds: Grounds, seconds: float) -> bool:
    """Whether the goal seems not to follow from the grounds."""
    return Finder(Claim(grounds.formulas, goal), closed_prover(GLANCE), steps=STEPS).seems_to_fail(seconds)


def trimmed(goal: Term, proof: Proof, work: float) -> Proof:
    """A proof from as few facts and signs as a little more search allows. `work` is what this one took."""
    meter, seconds = Meter(Budget(TRIMMING)), 1.5 * work + 0.01
    defined = set(conventions.definedness(goal))
    if proof.grounds.facts and (shorter := derived(goal, proof.grounds._replace(facts=()), min(seconds, GLANCE))):
        proof = shorter
    for part in (*reversed(proof.grounds.facts), *(f for f in proof.grounds.understood if f not in defined)):
        formula = part.formula if isinstance(part, Premise) else part
        if formula.plain in proof.fact.hypotheses and not meter.exhausted:
            proof = derived(goal, proof.grounds.within(proof.fact.hypotheses - {formula.plain}), seconds) or proof
    return proof


def _opposite(goal: Term) -> Term:
    if goal.op == "forall":
        return make("forall", _opposite(goal.args[0]), data=goal.data)
    return make(_OPPOSITE[goal.op], *goal.args) if goal.op in _OPPOSITE else FALSE


def is_contradictory(goal: Term, grounds: Grounds, work: float) -> bool:
    """Whether the grounds prove the opposite of the goal as well. It is enough to find one model of them."""
    if fails_in_a_model(FALSE, grounds, GLANCE / 2):
        return False
    return any(derived(absurd, grounds, 1.5 * work + GLANCE) for absurd in dict.fromkeys([_opposite(goal), FALSE]))


def established(goal: Term, grounds: Grounds, seconds: float) -> Proof | None:
    """A proof from those of the grounds that it needs, provided that they are not seen to contradict each other."""
    meter = Meter(Budget(seconds))
    if not (proof := derived(goal, grounds, seconds)):
        return None
    work = meter.spent / 1e6
    proof = trimmed(goal, proof, work)
    if not is_contradictory(goal, proof.grounds, work):
        return proof
    # Letters are reused and cases end unannounced, so it is the farthest of these facts that is likeliest to be stale.
    if not proof.grounds.facts:
        return None
    stale = max(reversed(proof.grounds.facts), key=lambda fact: fact.rank)
    return established(goal, grounds._replace(facts=tuple(f for f in grounds.facts if f != stale)), seconds / 2)


def staged(scope: Scope, seconds: float) -> Proof | None:
    """A proof of the link from the fewest of its likeliest facts."""
    meter = Meter(Budget(seconds))
    for grounds, share in scope.stages():
        if meter.exhausted:
            break
        # A model is found far sooner than a search for a proof is seen to fail.
        if fails_in_a_model(scope.goal, grounds, SCREEN):
            continue
        if proof := established(scope.goal, grounds, min(share, meter.seconds_left)):
            return proof
    return None
