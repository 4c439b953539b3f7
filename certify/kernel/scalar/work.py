"""A count of arithmetic work, which stops a small input that would ask for a vast computation.

A unit is about one operation on a term of a polynomial. The count can only refuse, and its limits lie far above what
real proofs use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from threading import RLock
from typing import ParamSpec, TypeVar, cast

from ..errors import OutOfWork, TooLarge

P = ParamSpec("P")
T = TypeVar("T")

# The count, the caches and Arb's precision belong to the whole process, so one thread at a time does arithmetic.
LOCK = RLock()
CLEARERS: list[Callable[[], None]] = []  # each empties a cache whose entries cost work

_spent = 0
_limit = 1 << 62
_forgotten_at = 0  # what had been spent when the caches were last emptied


def spend(work: int) -> None:
    global _spent
    _spent += work
    if _spent > _limit:
        raise OutOfWork("this takes too much arithmetic")


def remembered(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A cache that `forget` empties."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(maxsize=size)(function)
        CLEARERS.append(cached.cache_clear)
        return cast("Callable[P, T]", cached)

    return decorate


def forget() -> None:
    """Empty the caches, so that what follows costs what it would in a fresh process."""
    global _forgotten_at
    with LOCK:
        for clear in CLEARERS:
            clear()
        _forgotten_at = _spent


@contextmanager
def limited(work: int) -> Iterator[None]:
    """Refuse more than this much work in the block, and more nesting than the stack can hold."""
    global _limit
    with LOCK:
        outer, _limit = _limit, min(_limit, _spent + work)
        try:
            yield
        except RecursionError:
            raise TooLarge("a formula is nested too deeply") from None
        finally:
            _limit = outer


def limited_afresh(work: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Refuse a call just if it would take more than this much work in a fresh process.

    The caches can spare a call no more than was spent since they were emptied. So a call that ends within the rest
    of its allowance is within the limit, and any other is made again with the caches empty.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*args: P.args, **keywords: P.kwargs) -> T:
            with LOCK:
                spared = _spent - _forgotten_at
                if 0 < spared < work:
                    try:
                        with limited(work - spared):
                            return function(*args, **keywords)
                    except OutOfWork:
                        spend(0)  # it may be an enclosing limit that was reached
                if spared:
                    forget()
                with limited(work):
                    return function(*args, **keywords)

        return call

    return decorate
