"""The parent's side of a worker."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

from .child import DIED, STALLED, TIMED_OUT, Died, Stopped, is_crowded

T = TypeVar("T")

INSPECTED = 100  # calls between two looks at how much a child has cached

# One thread each, because the workers are the parallelism; one hash seed, so that no library's set order can vary.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


def _why_it_ended(status: int | None) -> Stopped:
    if status == TIMED_OUT:
        return Stopped("the CPU time limit was reached before the budget of work was spent")
    if status == STALLED:
        return Died(f"{DIED} stalled")
    return Died(f"{DIED} crashed (status {status})")


class Worker:
    """A child process that makes calls for one thread. It starts when needed, and again after it was stopped.

    It is a fresh interpreter and not a fork, which is unsafe in a notebook or on a Dask worker.
    """

    def __init__(self, preload: Sequence[str] = ()) -> None:
        self._preload = preload  # modules whose import counts toward no call's time limit
        self._process: subprocess.Popen[bytes] | None = None
        self._lifeline = -1
        self._closed = False
        self._calls = 0

    def start(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self._discard()
        if self._closed:
            raise Died("the run was interrupted")
        if not self._process:
            watched, self._lifeline = os.pipe()
            command = [sys.executable, "-P", "-c", "from certify.workers.child import serve; serve()", str(watched)]
            self._process = subprocess.Popen(
                [*command, *self._preload],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[watched] if os.name == "posix" else [],
                env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers
            )
            os.close(watched)
        return self._process

    def call(
        self,
        function: Callable[..., T] | str,
        *args: object,
        seconds: float,
        on_stage: Callable[[Any], None] | None = None,
    ) -> T:
        """`function(*args)`, made in the child within `seconds` of CPU time. Raises InputError or Stopped.

        A function that is named as "module:function" is imported by the child alone. `on_stage` gets what the function
        passes to `announce`.
        """
        self._calls += 1
        if self._calls % INSPECTED == 0 and self._process:
            with suppress(Stopped):
                if self.call(is_crowded, seconds=seconds):
                    self._discard()
        request = pickle.dumps((function, args, seconds, os.getcwd()))
        process: Any = self.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            while (reply := pickle.load(process.stdout))[0] == "stage":
                if on_stage:
                    on_stage(reply[1])
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise _why_it_ended(self._discard()) from None
        except BaseException:
            self._discard()  # its reply must not be taken for that of the next call
            raise
        if reply[0] == "raised":
            raise reply[1]
        result: T = reply[1]
        return result

    def interrupt(self) -> None:
        """End the child for good. Unlike the other methods, this may be called from any thread."""
        self._closed = True
        if process := self._process:
            process.kill()
            process.wait()

    def _discard(self) -> int | None:
        if not (process := self._process):
            return None
        with suppress(BrokenPipeError), process:  # closes the pipes and waits
            process.kill()
        self._process = None  # only now, so that `interrupt` never returns while the child lives
        os.close(self._lifeline)
        return process.wait()

    def close(self) -> None:
        self._discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
