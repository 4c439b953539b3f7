"""The child's side of a worker: it answers pickled calls from its parent, one at a time.

The operating system enforces the limits, so they hold inside a C library too, where no Python code runs. The time limit
counts the child's CPU time, so that a busy machine gives the same answers.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import BinaryIO

MAX_MEMORY = 4 * 2**30
DIED = "the worker process"  # begins the reason for every call that is worth making again
CROWDED = 2_000_000  # live allocations, about 200 MB, past which a worker is replaced so that its caches start afresh
RARELY = 100_000  # allocations between collections: terms are many, long-lived, and seldom garbage


class Stopped(Exception):
    """A call ended without an answer: it reached a limit, it failed, or its process died."""


class Died(Stopped):
    """The process crashed, was killed or stalled. That says nothing of the input, so the call is worth making again."""


def patience(seconds: float) -> float:
    """The wall time after which a call is ended that may use so much CPU time, but sleeps instead."""
    return 30 * seconds + 120 if seconds else 0


if sys.platform == "win32":
    import faulthandler

    TIMED_OUT, STALLED = 1, None

    def _confine(lifeline: int) -> None:
        """Windows has neither limit: an orphan ends with its call."""

    def _end_after(seconds: float) -> None:
        """Windows has no timer for CPU time, so there the wall clock counts."""
        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)

else:
    import fcntl
    import resource

    TIMED_OUT, STALLED = -signal.SIGPROF, -signal.SIGALRM

    def _confine(lifeline: int) -> None:
        allowed, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if sys.platform == "linux" and not 0 <= allowed <= MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for fatal in (signal.SIGPROF, signal.SIGALRM, signal.SIGIO):
            signal.signal(fatal, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        # However the parent ends, its end of this pipe closes, and Linux then sends SIGIO.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def _end_after(seconds: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, patience(seconds))


_replies: BinaryIO | None = None  # None outside a worker


def _reply(kind: str, value: object) -> None:
    if _replies:
        message = pickle.dumps((kind, value))
        _end_after(0)  # a parent that is slow to read must not cost the answer
        _replies.write(message)
        _replies.flush()


def allow(seconds: float) -> None:
    """Give the next stage of a call its own time limit."""
    if _replies:
        _end_after(seconds)


def announce(stage: object, seconds: float) -> None:
    """Tell the parent which stage of a long call begins, and give that stage its own time limit."""
    _reply("stage", stage)
    allow(seconds)


def _for_the_user(error: Exception) -> Exception:
    from certify.kernel.errors import Rejected
    from certify.language import InputError

    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError | RecursionError):
        return Stopped("the memory limit was reached")
    return Stopped(str(error) if isinstance(error, Rejected) else f"an internal error occurred: {error!r:.300}")


def _named(name: str) -> Callable[..., object]:
    module, _, function = name.partition(":")
    found: Callable[..., object] = getattr(import_module(module), function)
    return found


def _answer(function: Callable[..., object] | str, args: tuple[object, ...], seconds: float, folder: str) -> None:
    try:
        function = _named(function) if isinstance(function, str) else function  # imports count toward no limit
        _end_after(seconds)
        os.chdir(folder)  # the parent may have moved since this process began
        _reply("returned", function(*args))
    except Exception as error:
        if os.environ.get("CERTIFY_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        _reply("raised", _for_the_user(error.with_traceback(None)))


def is_crowded() -> bool:
    return sys.getallocatedblocks() > CROWDED


def serve() -> None:
    """Run by `Worker`, with the lifeline's descriptor and the modules to import first as arguments."""
    global _replies
    lifeline, *modules = sys.argv[1:]
    _confine(int(lifeline))
    _replies = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # what a library prints must not get among the replies
    gc.set_threshold(RARELY)
    for module in modules:
        import_module(module)
    gc.freeze()
    try:
        while True:
            _answer(*pickle.load(sys.stdin.buffer))
    except (EOFError, BrokenPipeError):
        os._exit(0)
