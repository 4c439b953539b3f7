"""How much a search may do.

A budget counts work, which is estimated from the sizes of things, so that an answer is the same on a slow machine, on a
busy one, and after any other claim. A "second" of work takes somewhat less on an ordinary machine. The only
clock is a backstop on CPU time, for work that is badly estimated.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread
from time import process_time

OUT_OF_WORK = "the allowance of work ran out"
OUT_OF_TIME = "the time limit was reached"
SLACK = 0.75  # seconds by which the backstop exceeds the allowance: a small search may have a library to import
MICROSECOND = 1000  # work is added up in whole nanoseconds, so that no rounding depends on earlier searches
SECOND = 10**6 * MICROSECOND
GLANCE = 300 * MICROSECOND  # the work between two looks at the clock, which is slow to read

_done = 0  # all the work of this process so far


class Exhausted(Exception):
    """A budget is spent. The message is OUT_OF_WORK or OUT_OF_TIME."""


@dataclass(frozen=True)
class Budget:
    """An allowance of `seconds` of work. It is only a description, and can be given to any number of searches."""

    seconds: float = 5.0
    clock: float | None = None  # the backstop in seconds of CPU time, if it is not the usual one

    @property
    def backstop(self) -> float:
        return self.seconds + SLACK if self.clock is None else self.clock


def charge(microseconds: float) -> None:
    """Count some work against every running meter, without stopping."""
    global _done
    _done += int(microseconds * MICROSECOND)


class Meter:
    """The use of a budget from now on.

    All meters read one count of work. So a search is charged for every search that it calls, and need not be passed to
    them. Amounts are in the meter's `unit`, which is a number of nanoseconds.
    """

    def __init__(self, budget: Budget, unit: int = MICROSECOND) -> None:
        self.unit = unit
        self.start(budget)

    def start(self, budget: Budget) -> None:
        self.limit = budget.seconds * SECOND / self.unit
        self.deadline = process_time() + budget.backstop
        self._began, self._glanced = _done, _done - GLANCE

    @property
    def spent(self) -> float:
        return (_done - self._began) / self.unit

    @property
    def left(self) -> float:
        """The work that is still allowed. None is, once the backstop has passed."""
        return 0.0 if self.late else max(self.limit - self.spent, 0.0)

    @property
    def seconds_left(self) -> float:
        return self.left * self.unit / SECOND

    @property
    def late(self) -> bool:
        return process_time() > self.deadline

    @property
    def exhausted(self) -> bool:
        return self.left <= 0

    @property
    def reason(self) -> str:
        """What ran out, if the meter is exhausted."""
        return OUT_OF_WORK if self.spent >= self.limit else OUT_OF_TIME

    def spend(self, work: float) -> None:
        """Count some work, and raise Exhausted if that is too much."""
        global _done
        _done += int(work * self.unit)
        if _done - self._began > self.limit * self.unit:
            raise Exhausted(OUT_OF_WORK)
        if _done - self._glanced > GLANCE:
            if self.late:
                raise Exhausted(OUT_OF_TIME)
            self._glanced = _done

    def allow(self, work: float) -> None:
        """From now on allow this much, whatever was left."""
        self.limit = self.spent + work

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """For a while, allow only this fraction of what is left."""
        limit = self.limit
        self.allow(fraction * max(limit - self.spent, 0.0))
        try:
            yield
        finally:
            self.limit = limit

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave out work that has an allowance of its own. Other meters count it, and so does the backstop."""
        before = _done
        try:
            yield
        finally:
            self._began += _done - before


@contextmanager
def interrupted_after(seconds: float, interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt` once the block has used this much CPU time. A solver's own timeout would watch the wall."""
    deadline, finished = process_time() + seconds, Event()

    def watch() -> None:
        while not finished.wait(max(deadline - process_time(), 0.01)):
            if process_time() > deadline:
                interrupt()

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
