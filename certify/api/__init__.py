"""The Python API. The work is done in a child process, which starts on first use, so the time limits always hold."""

from __future__ import annotations

import atexit
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from queue import LifoQueue
from typing import TYPE_CHECKING, Any

from certify.api.expressions import name, question
from certify.api.results import Answer, Best, PaperAudit, Theorem, Verification
from certify.audit.options import Request
from certify.language import InputError
from certify.tasks import MAX_JOBS, MAX_SECONDS, SECONDS, VERIFY_SECONDS, certificates, claims, links, proofs
from certify.workers.child import Died, Stopped
from certify.workers.pool import cores
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.api.expressions import Formula

__all__ = [
    "Answer",
    "Best",
    "InputError",
    "PaperAudit",
    "Theorem",
    "Verification",
    "audit_paper",
    "best",
    "check",
    "prove",
    "verify",
]


class _Pool:
    """At most a worker for each core, however many threads call. The last one used is the first to be used again."""

    def __init__(self) -> None:
        self.idle: LifoQueue[Worker] = LifoQueue()
        for _ in range(cores()):
            worker = Worker()
            atexit.register(worker.close)
            self.idle.put(worker)


_pools = {os.getpid(): _Pool()}  # by process, because a fork must not share its parent's workers


@contextmanager
def _worker(timeout: float) -> Iterator[Worker]:
    """An idle worker. A thread waits here while all are busy."""
    if not 0 < timeout <= MAX_SECONDS:
        raise InputError(f"timeout must be above 0 and at most {MAX_SECONDS:,} seconds")
    pool = _pools.get(os.getpid()) or _pools.setdefault(os.getpid(), _Pool())
    worker = pool.idle.get()
    try:
        yield worker
    except Died as why:
        raise RuntimeError(str(why)) from None
    except Stopped as why:
        raise InputError(f"the input could not be read: {why}") from None
    finally:
        pool.idle.put(worker)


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
    asked = question(claim, assume, integer, None, vars)
    with _worker(timeout) as worker:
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
    asked = question(claim, assume, integer, constant, vars)
    with _worker(timeout) as worker:
        return Best(claims.best(worker, name(constant), asked, "minimize" if minimize else "maximize", timeout))


def check(
    proof: str | os.PathLike[str], *, slack: bool = False, repairs: bool = True, timeout: float = SECONDS
) -> Theorem:
    """Audit a proof file, given by its path or, as a string of several lines, by its text."""
    file, text = ("<text>", proof) if isinstance(proof, str) and "\n" in proof else (os.fspath(proof), None)
    with _worker(timeout) as worker:
        return Theorem(proofs.audit(worker, file, Request(timeout, slack, repairs), text=text).theorem)


def audit_paper(main: str | os.PathLike[str], *, at: str = "", jobs: int | None = None) -> PaperAudit:
    """Audit a paper from its LaTeX source. With `at`, such as "proofs.tex:214", only the links on that line.

    After Ctrl-C it returns what it has.
    """
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}")
    with links.Auditor(jobs, with_certificates=True) as auditor:
        return PaperAudit(auditor.judge(auditor.read(Path(main)), at))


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
    with _worker(timeout) as worker:
        stated = None if against is None else os.fspath(against)
        return Verification(certificates.verify(worker, file, stated, timeout, text))
