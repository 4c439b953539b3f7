"""What is asked of an audit. The parent of a worker imports this, and so it imports no search."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..search.logic.leaves import Cache

GRACE = 1.0  # seconds of CPU time past its budget at which a search that has not stopped itself is killed
READING = 10.0  # seconds of CPU time to read a claim, which may need the library

# Told what has been found so far, and how many seconds the next stage of the work may take.
Announce = Callable[[object, float], object]


class Question(NamedTuple):
    """A claim as it was typed."""

    claim: str
    assumptions: Sequence[str] = ()
    integers: Sequence[str] = ()
    declared: Mapping[str, str] = {}  # the sorts of some names; the other names are real


class Options(NamedTuple):
    seconds: float = 5.0  # of search for each check
    cache: Cache | None = None  # kept between runs, it spares the search for unchanged steps
    progress: Callable[[Hashable], object] | None = None  # told the key (file, line, position) before each search
    give_up: Collection[Hashable] = ()  # keys of checks that are to be unknown without a search
    thorough: bool = False  # search again without each premise, for the smallest proof


class Request(NamedTuple):
    """How a file is to be audited."""

    seconds: float = 5.0  # for each search
    slack: bool = False
    repairs: bool = True
    remember: bool = False  # keep the results of searches in the worker, for the next audit of the file

    @property
    def hard_limit(self) -> float:
        """For one check, which may take a search for a proof, for a counterexample and for a conditional proof."""
        return 3 * self.seconds + 5
