"""A budget in units of work, so that a search gives the same answer on every machine that keeps pace."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from time import process_time

SHARE = 0.5  # of the time limit, on the machine where the costs were measured
LEAST_PATIENCE = 2.0  # seconds; a small search may have a library to import


class Work:
    """Costs are estimates in microseconds. CPU time is only a backstop."""

    def __init__(self, seconds: float) -> None:
        self.total = seconds * SHARE * 1e6
        self.spent = 0.0
        self.deadline = process_time() + max(0.8 * seconds, LEAST_PATIENCE)

    def spend(self, cost: float) -> None:
        self.spent += cost

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Allow only this fraction of what is left."""
        total, self.total = self.total, self.spent + fraction * max(self.total - self.spent, 0.0)
        yield
        self.total = total

    @property
    def left(self) -> float:
        return max(self.total - self.spent, 0.0) if process_time() < self.deadline else 0.0
