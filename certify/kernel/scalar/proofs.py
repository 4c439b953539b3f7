"""Proofs of claims, and their check."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import Rejected, require
from ..terms import Claim
from .rules import RULES
from .sequents import Sequent
from .translation import sequents
from .work import limited_afresh, spend

MAX_WORK = 50_000_000  # of one proof; a step costs at least 100


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """A rule, and a proof for each sequent that it gives. None stands where the sequent is evident.

    A claim's proof has the rule "claim", and a proof for each of the claim's sequents.
    """

    rule: str
    args: tuple[Any, ...]
    children: tuple[Step | None, ...]


def evident_proof(claim: Claim) -> Step:
    """The proof that takes no step. It is accepted if each of the claim's sequents is evident."""
    return Step("claim", (), (None,) * len(sequents(claim)))


@limited_afresh(MAX_WORK)
def check_proof(claim: Claim, proof: Step) -> None:
    """Reject unless the claim is true: its goal is defined and holds wherever its assumptions are and do."""
    require(proof.rule == "claim", "this is not the proof of a claim")
    pending: list[tuple[Sequent, Step]] = []
    seen: set[tuple[Sequent, Step]] = set()

    def delegate(rule: str, goals: Sequence[Sequent], children: Sequence[Step | None]) -> None:
        require(type(children) is tuple, "a step cannot change")
        require(len(goals) == len(children), f"rule {rule}: it leaves {len(goals)} goals, not {len(children)}")
        for goal, child in zip(goals, children, strict=True):
            if child is None:
                require(goal.ctx.evident(goal.goal), f"rule {rule}: one of its goals is not evident")
            elif (goal, child) not in seen:  # a step may be shared; being immutable, it is not its own ancestor
                seen.add((goal, child))
                pending.append((goal, child))

    delegate("claim", sequents(claim), proof.children)
    while pending:
        spend(100)
        goal, step = pending.pop()
        require(step.rule in RULES, "there is no such rule")
        try:
            goals = RULES[step.rule](goal, *step.args)
        except Rejected as why:
            raise type(why)(f"rule {step.rule}: {why}") from None
        delegate(step.rule, goals, step.children)
