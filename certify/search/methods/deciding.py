"""Deciding a claim beyond scalars: a short search for a proof, then for a counterexample, then a long one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.rules import Fact
from ...kernel.logic.theorem import Point
from ...kernel.terms import RELATIONS, SCALARS, Claim, Term, make, number, subterms
from .. import Budget
from ..models import Finder
from ..verdicts import quietly
from . import analysis, cancelling, linear, probability, sums
from .reasoner import Method, Reasoner

METHODS: tuple[Method, ...] = (linear.prove, sums.prove, probability.prove, analysis.prove, cancelling.prove)
FIRST_TRY = 0.4  # seconds of search for a proof before a counterexample is looked for
FEW_STEPS = 1500  # of putting a first, quick sketch into the claim
ONE_HYPOTHESIS = 0.3  # seconds to prove that a model meets a hypothesis about all numbers


class Decision(NamedTuple):
    """A fact that states the goal from the claim's assumptions, or a point for the kernel to confirm, or neither."""

    evidence: Fact | Point | None
    reason: str = ""
    open_goal: Term | None = None


def searcher(seconds: float) -> Reasoner:
    """A search with every method, and this much work to spend."""
    return Reasoner(seconds, METHODS)


def _most_telling(left_open: Sequence[Term], goal: Term) -> Term:
    """The innermost goal that is still about the claim's own objects. One that has lost them was a dead end."""
    objects = {var for var in goal.free if var.sort not in SCALARS and var.sort.name != "law"} or goal.free
    kept = [len(objects & each.free) for each in left_open]
    return _without_padding(left_open[kept.index(max(kept))]) if left_open else goal


def _without_padding(term: Term) -> Term:
    """The methods write a term as `0 + 1*t` to fit a lemma."""
    if term.op not in ("add", "mul", *RELATIONS):
        return term
    left, right = map(_without_padding, term.args)
    return right if (term.op, left) in (("add", number(0)), ("mul", number(1))) else make(term.op, left, right)


def _attempt(goal: Term, known: Sequence[Fact], seconds: float) -> tuple[Decision, bool]:
    """What a search found, and whether a longer one might find more."""
    reasoner = searcher(seconds)
    try:
        with quietly():
            fact = reasoner.prove(goal, known)
    except Rejected as why:
        return Decision(None, str(why)), False
    if fact:
        return Decision(fact), False
    reason = reasoner.leaves.why_starved if reasoner.exhausted else "no method applies to what is left"
    return Decision(None, reason, _most_telling(reasoner.left_open, goal)), reasoner.leaves.starved


def prove(goal: Term, known: Sequence[Fact], seconds: float) -> Decision:
    """Search for a proof only."""
    return _attempt(goal, known, seconds)[0]


def refute(claim: Claim, seconds: float) -> Point | None:
    """A small model, or a point with proofs, at which the claim fails."""
    with quietly():
        if point := analysis.refute(searcher(seconds), claim):
            return point
        return Finder(claim, closed_prover(ONE_HYPOTHESIS)).find(seconds) if _has_objects(claim) else None


def _has_objects(claim: Claim) -> bool:
    """Whether a model has anything to give, or to write out."""
    finite = (
        term.op in ("symbol", "product", "greatest", "least") for term in subterms(*claim.assumptions, claim.goal)
    )
    return any(var.sort not in SCALARS for var in claim.variables) or any(finite)


def closed_prover(seconds: float) -> Callable[[Term], Fact | None]:
    """What a search for models needs: proofs that a model meets a hypothesis about all numbers."""
    return lambda formula: searcher(seconds).prove(formula, ())


def decide(claim: Claim, budget: Budget) -> Decision:
    if any(var.sort not in SCALARS for var in claim.variables):
        with quietly():  # most false claims fail in the first sketch, far sooner than a search for a proof would end
            if point := Finder(claim, closed_prover(ONE_HYPOTHESIS), steps=FEW_STEPS).find(0.001, thorough=False):
                return Decision(point)
    known = [rules.assume(assumption) for assumption in claim.assumptions]
    decision, starved = _attempt(claim.goal, known, min(budget.seconds, FIRST_TRY))
    if decision.evidence:
        return decision
    if point := refute(claim, budget.seconds / 3):
        return Decision(point)
    return prove(claim.goal, known, budget.seconds / 2) if starved and budget.seconds > 2 * FIRST_TRY else decision
