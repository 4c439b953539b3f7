"""Packings and designs, and the bundled theorems whose bounds they use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from certify.sparse.questions import DesignQuestion, minimax_file
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.audit.results import Theorem
    from certify.sparse.instances import Prepared
    from certify.sparse.results import Design, Instances, Packing


def _hard_limit(seconds: float) -> float:
    """The budget is that of the search. Reading the input and the kernel's check come on top."""
    return 2 * seconds + 30


def packing(worker: Worker, d: int, k: int, distance: int | None, seconds: float, max_words: int) -> Packing:
    arguments = d, k, distance, seconds, max_words
    return worker.call("certify.sparse.packing:find_packing", *arguments, seconds=_hard_limit(seconds))


def design(worker: Worker, question: DesignQuestion) -> Design:
    return worker.call("certify.sparse.risk:design_with_risk", question, seconds=_hard_limit(question.seconds))


def prepare(worker: Worker) -> Prepared:
    return worker.call("certify.sparse.instances:prepare_instances", seconds=_hard_limit(0))


def complete(prepared: Prepared, theorems: Sequence[Theorem]) -> Instances | None:
    """Test the instances against the bundled theorems' bounds, unless those theorems are not proved."""
    proved = {Path(theorem.file).name: theorem for theorem in theorems if theorem.verdict == "proved"}
    if "fixed_design.proof" not in proved or minimax_file(covariance=False).name not in proved:
        return None
    c1 = next(constant.value for constant in proved["fixed_design.proof"].constants if constant.name == "c1")
    from certify.sparse.instances import check_instances

    return check_instances(c1, prepared)
