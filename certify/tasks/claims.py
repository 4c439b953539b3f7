"""One claim: its verdict, or its best constant."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from certify.audit.options import READING, Question
from certify.workers.child import Stopped, announce
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.audit.results import Answer, Best, Direction

__all__ = ["MODULES", "Question", "best", "latest", "prove"]

MODULES = ("certify.audit.claim",)


def latest(worker: Worker, function: str, *args: object) -> Any:
    """The function's result or, if it is stopped, the last answer that it announced."""
    stages: list[Answer | Best] = []
    try:
        return worker.call(function, *args, announce, seconds=READING, on_stage=stages.append)
    except Stopped as why:
        if not stages:
            raise
        result = stages[-1]
        return replace(result, reason=str(why)) if result.verdict == "unknown" else result


def prove(worker: Worker, question: Question, seconds: float, repair: bool = False) -> Answer:
    answer: Answer = latest(worker, "certify.audit.claim:audit_claim", question, seconds, repair)
    return answer


def best(worker: Worker, name: str, question: Question, direction: Direction, seconds: float) -> Best:
    found: Best = latest(worker, "certify.audit.claim:audit_constant", name, question, direction, seconds)
    return found
