"""The same batch on a Dask cluster. Each of its threads keeps a local worker, so the limits hold there too.

The cluster only searches. Each claim is read again here, and its certificate is checked by the local kernel.
"""

from __future__ import annotations

import logging
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, islice
from threading import local
from typing import Any

from certify import __version__
from certify.audit.options import READING
from certify.audit.results import Answer
from certify.batch.answers import MODULES, Reply, Settings, answer, propose, undecided
from certify.batch.lines import Line
from certify.language import InputError
from certify.workers.child import DIED, Stopped
from certify.workers.pool import BACKLOG, cores, in_order
from certify.workers.process import Worker

CHUNK = 16  # lines in a task: Dask spends more on a task than we do on a typical claim
CONNECTING = 10  # seconds

Proposal = Answer | str | None  # or why the search was stopped, or nothing for a line that cannot be read

_thread = local()


def _proposed(line: Line, settings: Settings) -> Proposal:
    try:
        found: Answer | None = _thread.worker.call(propose, line, settings, seconds=READING)
    except Stopped as why:
        return str(why)
    return found


def propose_chunk(lines: Sequence[Line], settings: Settings, version: str) -> list[Proposal]:
    """This runs on the cluster. It writes nothing, so Dask may repeat it when a machine is lost."""
    if version != __version__:
        raise InputError(f"the cluster has certify {__version__}, and this is {version}")
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker(MODULES)
    return [_proposed(line, settings) for line in lines]


def checked_here(worker: Worker, line: Line, proposal: Proposal, settings: Settings) -> Reply:
    return (
        undecided(line, "unknown", proposal) if isinstance(proposal, str) else answer(worker, line, settings, proposal)
    )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask", fix="install certify with its extra, `.[cluster]`") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we report a lost connection in one line
    try:
        return Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as why:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {why}") from None


def on_cluster(address: str, lines: Iterator[Line], settings: Settings, jobs: int | None) -> Generator[Reply]:
    """`jobs` tasks are out at a time: by default two for each of the cluster's threads, and at least 16."""
    with _connect(address) as client:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        def submit(_: Worker, chunk: Sequence[Line]) -> list[tuple[Line, Proposal]]:
            try:
                proposals = client.submit(propose_chunk, chunk, settings, __version__, pure=False).result()
            except KilledWorker:
                if len(chunk) > 1:
                    return [pair for line in chunk for pair in submit(_, [line])]
                return [(chunk[0], f"{DIED} died, on each Dask worker that held this claim")]
            except (CancelledError, OSError) as why:
                raise Stopped("the connection to the Dask scheduler was lost; --resume carries on") from why
            return list(zip(chunk, proposals, strict=True))

        jobs = jobs or max(16, 2 * sum(client.nthreads().values()))
        chunks = iter(lambda: list(islice(lines, CHUNK)), [])
        proposed = chain.from_iterable(in_order(submit, chunks, jobs, backlog=BACKLOG // CHUNK))
        yield from in_order(lambda worker, pair: checked_here(worker, *pair, settings), proposed, cores(), MODULES)
