"""The Python API. The work is done in a child process, which starts on first use, so the time limits always hold."""

from __future__ import annotations

import atexit
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from certify.api.expressions import name, question
from certify.api.results import Answer, Best, Theorem, Verification
from certify.audit.options import Request
from certify.language import InputError
from certify.tasks import MAX_SECONDS, SECONDS, VERIFY_SECONDS, certificates, claims, proofs
from certify.workers.child import Stopped
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.api.expressions import Formula

__all__ = ["Answer", "Best", "InputError", "Theorem", "Verification", "best", "check", "prove", "verify"]

_idle: dict[tuple[int, tuple[str, ...]], list[Worker]] = {}  # by process, because a fork must not share its parent's


@contextmanager
def _worker(modules: tuple[str, ...], timeout: float) -> Iterator[Worker]:
    """An idle worker, or a new one, so that threads can call the API at the same time."""
    if not 0 < timeout <= MAX_SECONDS:
        raise InputError(f"timeout must be above 0 and at most {MAX_SECONDS:,} seconds")
    idle = _idle.setdefault((os.getpid(), modules), [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = Worker(modules)
        atexit.register(worker.close)
    try:
        yield worker
    except Stopped as why:
        raise InputError(f"the input could not be read: {why}") from None
    finally:
        idle.append(worker)


def prove(
    claim: Formula,
    assume: Formula | Iterable[Formula] = (),
    integer: Formula | Iterable[Formula] = (),
    *,
    vars: Mapping[str, str] | None = None,
    repair: bool = False,
    timeout: float = SECONDS,
) -> Answer:
    """Prove the claim wherever the assumptions hold, or refute it.

    `vars` gives names their sorts, such as "vec". The other names are real, unless they are in `integer`.
    """
    asked = question(claim, assume, integer)._replace(declared=dict(vars or {}))
    with _worker(claims.MODULES, timeout) as worker:
        return Answer(claims.prove(worker, asked, timeout, repair))


def best(
    constant: Formula,
    claim: Formula,
    assume: Formula | Iterable[Formula] = (),
    integer: Formula | Iterable[Formula] = (),
    *,
    vars: Mapping[str, str] | None = None,
    minimize: bool = False,
    maximize: bool = False,
    timeout: float = SECONDS,
) -> Best:
    """The least (`minimize=True`) or the greatest (`maximize=True`) value of the constant for which the claim holds."""
    if minimize == maximize:
        raise InputError("give either minimize=True or maximize=True")
    asked = question(claim, assume, integer, constant)._replace(declared=dict(vars or {}))
    with _worker(claims.MODULES, timeout) as worker:
        return Best(claims.best(worker, name(constant), asked, "minimize" if minimize else "maximize", timeout))


def check(
    proof: str | os.PathLike[str], *, slack: bool = False, repairs: bool = True, timeout: float = SECONDS
) -> Theorem:
    """Audit a proof file, given by its path or, as a string of several lines, by its text."""
    file, text = ("<text>", proof) if isinstance(proof, str) and "\n" in proof else (os.fspath(proof), None)
    with _worker(claims.MODULES, timeout) as worker:
        return Theorem(proofs.audit(worker, file, Request(timeout, slack, repairs), text=text).theorem)


def verify(
    certificate: str | os.PathLike[str] | Mapping[str, Any],
    against: str | os.PathLike[str] | None = None,
    *,
    timeout: float = VERIFY_SECONDS,
) -> Verification:
    """Re-check a certificate, given by its path, its text or its JSON value, with the kernel alone.

    With `against`, it must also prove the statement of that proof file.
    """
    if isinstance(certificate, Mapping):
        certificate = json.dumps(dict(certificate))
    is_text = isinstance(certificate, str) and certificate.lstrip().startswith("{")
    file, text = ("<certificate>", str(certificate)) if is_text else (os.fspath(certificate), None)
    with _worker(certificates.MODULES, timeout) as worker:
        stated = None if against is None else os.fspath(against)
        return Verification(certificates.verify(worker, file, stated, timeout, text))
