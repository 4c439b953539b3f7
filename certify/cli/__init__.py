"""The command line. Results go to stdout, and progress and errors to stderr."""

from __future__ import annotations

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from certify.cli.arguments import parse
from certify.tasks import BAD_INPUT, UNKNOWN

INTERRUPTED = 130
PIPE_CLOSED = 141

_COMMANDS = {  # by name, so that a command imports only its own code
    "paper": "paper:paper",
    "prove": "claims:prove",
    "best": "claims:best",
    "check": "audits:check",
    "all": "audits:audit_all",
    "verify": "verifying:verify",
    "draft": "drafting:draft",
    "library": "library:library",
    "mcp": "serving:mcp",
    "packing": "instances:packing",
    "design": "instances:design",
}


def _fail(message: object, status: int) -> int:
    print(f"certify: {message}", file=sys.stderr)
    return status


def _run(argv: Sequence[str]) -> int:
    arguments = parse(argv)
    module, function = _COMMANDS[arguments.command].split(":")
    from certify.workers.child import RARELY, Stopped

    gc.set_threshold(RARELY)
    atexit.register(gc.freeze)  # the last collection would only walk over what is about to go
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, at the workers' expense
    try:
        status: int = getattr(import_module(f"certify.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except Stopped as why:
        return _fail(f"unknown: {why}", UNKNOWN)
    except OSError as why:
        if isinstance(why, BrokenPipeError) or not why.filename:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries to flush stdout again as it exits
        if isinstance(why, BrokenPipeError):
            return PIPE_CLOSED
        return _fail(f"error: {f'{why.filename}: ' if why.filename else ''}{why.strerror or why}", BAD_INPUT)
    except ValueError as why:
        from certify.language import InputError

        if not isinstance(why, InputError):
            raise
        return _fail(f"error: {why}", BAD_INPUT)
    return status


def _fill_closed_streams() -> None:
    """Or the next file to be opened would take a stream's place. Reading a closed input still fails."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_WRONLY), True)
    if sys.stderr is None:
        sys.stderr = open(2, "w")  # noqa: SIM115


def main(argv: Sequence[str] | None = None) -> int:
    _fill_closed_streams()
    if sys.stdout is None:
        return _fail("error: standard output is closed", BAD_INPUT)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal without Greek letters still gets its answer
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as after Ctrl-C
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    finally:
        signal.signal(signal.SIGTERM, previous)
