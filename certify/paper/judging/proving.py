"""Proving a link from a few of the facts in its scope."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certify.kernel.logic import rules
from certify.kernel.logic.rules import Fact
from certify.kernel.models.model import signature
from certify.kernel.terms import FALSE, INTEGER, REAL, SCALARS, Claim, Term, make
from certify.numeric.budget import Budget, Meter
from certify.search import methods
from certify.search.methods.deciding import closed_prover
from certify.search.models import Finder
from certify.search.variants import existence

from ..model import Premise, Reading
from . import conventions
from .relevance import is_bound, is_degenerate, is_range, is_setting, ranked

RANGES_ONLY, FARTHEST = -1, 4
STAGES = ((0, RANGES_ONLY), (0, 2), (2, 3), (5, FARTHEST), (14, FARTHEST))  # how many facts, and how far the short ones
MOST_BOUNDS = 14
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


def _subjects(presumed: Term) -> set[Term]:
    """What a presumption is about: not the dimension, an index or the law that it mentions."""
    return {var for var in presumed.free if var.sort != INTEGER and signature(var.sort)[1].name != "law"}


class Scope:
    """A reading, with its facts in order and the conditions that go without saying."""

    def __init__(self, reading: Reading, original: Scope | None = None) -> None:
        """`original` is the scope of the link of which this is a variant."""
        self.reading, self.goal = reading, reading.goal
        facts = ranked(reading.goal, [fact for fact in reading.facts if not (is_setting(fact) or is_degenerate(fact))])
        self.bounds = [fact for fact in facts if is_bound(fact.formula)]
        self.others = [fact for fact in facts if not is_bound(fact.formula)]
        self.signs: list[Term] = original.signs if original else conventions.signs(reading)

    def grounds(self, facts: Sequence[Premise], reach: int = FARTHEST) -> Grounds:
        """These facts, the short ones about the same symbols up to the rank `reach`, and what is understood of all."""
        symbols = self.goal.free.union(*(fact.formula.free for fact in facts))
        near = [fact for fact in self.bounds if not symbols.isdisjoint(fact.formula.free)]
        near = [fact for fact in near if fact.rank <= reach or is_range(fact.formula)]
        near = [fact for fact in near if len(fact.formula.free - symbols) <= (fact.rank <= 2) + 1]
        facts = tuple(dict.fromkeys((*facts, *near[:MOST_BOUNDS])))
        symbols = symbols.union(*(fact.formula.free for fact in facts))
        general = [formula for formula in self.reading.supplied if _subjects(formula) <= symbols]
        supplied = dict.fromkeys((*general, *(formula for fact in facts for formula in fact.supplied)))
        signs = [sign for sign in self.signs if sign.free <= symbols]
        return Grounds(facts, (*conventions.definedness(self.goal), *signs), tuple(supplied))

    def stages(self, most: int) -> Iterator[Grounds]:
        earlier = None
        for count, reach in STAGES[:most]:
            if (grounds := self.grounds(self.others[:count], reach)) != earlier:
                yield grounds
            earlier = grounds


def derived(goal: Term, grounds: Grounds, seconds: float, *more: Term) -> Proof | None:
    fact = methods.prove(goal, [rules.assume(f) for f in (*grounds.formulas, *more)], seconds).evidence
    return Proof(fact, grounds.within(fact.hypotheses)) if isinstance(fact, Fact) else None


def finder(goal: Term, grounds: Grounds) -> Finder:
    """A search for models in which the goal is false, of all the facts that a small model can express."""
    optional = {formula for fact in grounds.facts for formula in (fact.formula, *fact.supplied)}
    return Finder(Claim(grounds.formulas, goal), closed_prover(GLANCE), optional - set(existence(goal)), STEPS)


def strict_finder(goal: Term, grounds: Grounds) -> Finder:
    """The same, for models of all the grounds."""
    return Finder(Claim(grounds.formulas, goal), closed_prover(GLANCE), steps=STEPS)


def trimmed(goal: Term, proof: Proof, work: float) -> Proof:
    """A proof from as few facts and signs as a little more search allows. `work` is what this one took."""
    meter, seconds = Meter(Budget(TRIMMING)), 1.5 * work + 0.01
    defined = set(conventions.definedness(goal))
    if proof.grounds.facts and (shorter := derived(goal, proof.grounds._replace(facts=()), min(seconds, GLANCE))):
        proof = shorter
    signs = [formula for formula in proof.grounds.understood if formula not in defined]
    for formula in (*(fact.formula for fact in reversed(proof.grounds.facts)), *signs):
        if formula.plain in proof.fact.hypotheses and not meter.exhausted:
            proof = derived(goal, proof.grounds.within(proof.fact.hypotheses - {formula.plain}), seconds) or proof
    return proof


def _opposite(goal: Term) -> Term:
    if goal.op == "forall":
        return make("forall", _opposite(goal.args[0]), data=goal.data)
    return make(_OPPOSITE[goal.op], *goal.args) if goal.op in _OPPOSITE and goal.args[0].sort in SCALARS else FALSE


def is_contradictory(goal: Term, grounds: Grounds, work: float) -> bool:
    """Whether the grounds prove the opposite of the goal as well. It is enough to find one model of them.

    Facts that can hold only if some free parameter is not positive are as likely to have been misread.
    """
    bounded = {var for fact in grounds.facts if is_range(fact.formula) for var in fact.formula.free}
    free = {var for fact in grounds.facts for var in fact.formula.free if var.sort == REAL} - bounded
    grounds = grounds._replace(understood=(*grounds.understood, *conventions.parameters_positive(goal, free)))
    if strict_finder(FALSE, grounds).seems_to_fail(SCREEN):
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
        stated = {fact.formula.plain for fact in proof.grounds.facts}
        unsaid = tuple(dict.fromkeys(f for f in proof.grounds.understood if f.plain not in stated))
        return proof._replace(grounds=proof.grounds._replace(understood=unsaid))
    # Letters are reused and cases end unannounced, so it is the farthest of these facts that is likeliest to be stale.
    if not proof.grounds.facts:
        return None
    stale = max(reversed(proof.grounds.facts), key=lambda fact: fact.rank)
    return established(goal, grounds._replace(facts=tuple(f for f in grounds.facts if f != stale)), seconds / 2)


class Attempt(NamedTuple):
    proof: Proof | None
    seems_true: bool = False  # whether it held in every model of its facts that was tried


def staged(scope: Scope, seconds: float, stages: int = len(STAGES)) -> Attempt:
    """A proof of the link from the fewest of its likeliest facts."""
    meter = Meter(Budget(seconds))
    seems_true = False
    passed_over: set[Term] = set()  # facts that no model could express, with which a proof has been tried
    for grounds in scope.stages(stages):
        if meter.exhausted:
            break
        # A model is found far sooner than a search for a proof is seen to fail.
        models = finder(scope.goal, grounds)
        fails = models.seems_to_fail(SCREEN)
        if fails and models.left_out <= passed_over:
            continue
        passed_over |= models.left_out
        is_met = models.is_met and not fails
        if proof := established(scope.goal, grounds, (0.5 if is_met else 0.3) * meter.seconds_left):
            return Attempt(proof, True)
        if is_met and not models.seems_to_fail(3 * SCREEN):
            if seems_true:  # one more stage may bring a bound that small models meet anyway; others only distract
                break
            seems_true = True
            with meter.paused():  # few links get here, and they are the ones that more work may prove
                if proof := established(scope.goal, grounds, 1.5 * seconds):
                    return Attempt(proof, True)
    return Attempt(None, seems_true)
