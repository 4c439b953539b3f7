"""What the parts of the search hand to each other."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...kernel.terms import Term
from .generals import General

GLANCE = 0.1  # seconds of scalar search for the hypothesis of an instance that nobody asked for


class Task(NamedTuple):
    """How a goal is to be attacked."""

    hints: tuple[General, ...]
    seconds: float  # for each call of the scalar prover
    depth: int = 0  # how many instances that nobody asked for are waiting for it
    near: tuple[Term, ...] = ()  # facts that `by` has named or produced

    @property
    def bare(self) -> Task:
        return self._replace(hints=(), near=())

    @property
    def speculative(self) -> Task:
        return self._replace(seconds=min(self.seconds, GLANCE), depth=self.depth + 1)


class Stuck(Exception):
    """No proof was found. `starved` says that a larger budget might find one."""

    def __init__(self, reason: str, *left_open: Term | str) -> None:
        super().__init__(reason, *left_open)
        self.reason, self.left_open, self.starved = reason, left_open, False
        self.explain: Callable[[], tuple[str, str]] | None = None  # costly, so left until the failure is reported
        self.given: dict[str, Term] = {}  # what each hint gave, which was not enough
