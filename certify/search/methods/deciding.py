"""Deciding a claim beyond scalars: a short search for a proof, then for a counterexample, then a long one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.rules import Fact
from ...kernel.logic.theorem import Point
from ...kernel.terms import Claim, Term
from .. import Budget
from ..models import find_model
from .reasoner import Method, Reasoner

FIRST_TRY = 0.4  # seconds of search for a proof before a counterexample is looked for
ONE_HYPOTHESIS = 0.3  # seconds to prove that a model meets a hypothesis about all numbers


class Decision(NamedTuple):
    """A fact that states the goal from the claim's assumptions, or a point for the kernel to confirm, or neither."""

    evidence: Fact | Point | None
    reason: str = ""
    open_goal: Term | None = None


@cache
def _methods() -> list[Method]:
    names = [f"{__package__}.{name}" for name in ("linear", "sums", "probability", "analysis", "cancelling")]
    modules = [import_module(name) for name in names if find_spec(name)]
    return [module.prove for module in modules if hasattr(module, "prove")]


def searcher(seconds: float) -> Reasoner:
    """A search with every method, and this much work to spend."""
    return Reasoner(seconds, _methods())


def _attempt(goal: Term, known: Sequence[Fact], seconds: float) -> tuple[Decision, bool]:
    """What a search found, and whether a longer one might find more."""
    reasoner = searcher(seconds)
    try:
        fact = reasoner.prove(goal, known)
    except Rejected as why:
        return Decision(None, str(why)), False
    if fact:
        return Decision(fact), False
    reason = reasoner.leaves.why_starved if reasoner.exhausted else "no method applies to what is left"
    return Decision(None, reason, next(iter(reasoner.left_open), goal)), reasoner.leaves.starved


def prove(goal: Term, known: Sequence[Fact], seconds: float) -> Decision:
    """Search for a proof only."""
    return _attempt(goal, known, seconds)[0]


def refute(claim: Claim, seconds: float) -> Point | None:
    """A small model, or a point with proofs, at which the claim fails."""
    if find_spec(f"{__package__}.analysis"):
        module = import_module(f"{__package__}.analysis")
        if hasattr(module, "refute") and (point := module.refute(searcher(seconds), claim)):
            return point  # type: ignore[no-any-return]
    return find_model(claim, seconds, lambda formula: searcher(ONE_HYPOTHESIS).prove(formula, ()))


def decide(claim: Claim, budget: Budget) -> Decision:
    known = [rules.assume(assumption) for assumption in claim.assumptions]
    decision, starved = _attempt(claim.goal, known, min(budget.seconds, FIRST_TRY))
    if decision.evidence:
        return decision
    if point := refute(claim, budget.seconds / 3):
        return Decision(point)
    return prove(claim.goal, known, budget.seconds / 2) if starved and budget.seconds > 2 * FIRST_TRY else decision
