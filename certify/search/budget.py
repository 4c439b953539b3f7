"""The meter, the settings and the caches of the running search for a scalar proof."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from ..numeric.budget import SECOND, Budget, Exhausted, Meter

__all__ = ["METER", "SETTINGS", "WORK_PER_SECOND", "Budget", "Exhausted", "begin", "once_a_search"]

WORK_PER_SECOND = 20_000  # a unit of this search's work is about one monomial of a goal that a strategy looks at
METER = Meter(Budget(float("inf")), unit=SECOND // WORK_PER_SECOND)
_MEMO: dict[Any, Any] = {}

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Settings:
    opaque_sums: bool = False  # whether a sum of an unknown sequence is just an unknown, as its caller reasons on it


SETTINGS = Settings()


def begin(budget: Budget, opaque_sums: bool = False) -> None:
    METER.start(budget)
    SETTINGS.opaque_sums = opaque_sums
    _MEMO.clear()


def once_a_search(function: Callable[P, T]) -> Callable[P, T]:
    """A cache for a function that spends work. A longer-lived one would make a verdict depend on earlier claims."""

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        if (function, args) not in _MEMO:
            _MEMO[function, args] = function(*args, **kwargs)
        found: T = _MEMO[function, args]
        return found

    return cached
