"""The commands `prove` and `best`."""

from __future__ import annotations

import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from certify.cli.output import deliver, make_room
from certify.cli.progress import Progress
from certify.tasks import claims, exit_status
from certify.workers.process import Worker


def _batch(given: Namespace) -> int:
    from certify.batch.answers import Settings
    from certify.batch.running import run_batch

    settings = Settings(given.timeout, given.certificates and Path(given.certificates))
    resume = given.resume and Path(given.resume)
    with Progress("starting the workers", redraw=bool(resume) or not sys.stdout.isatty()) as progress:
        verdicts = run_batch(given.batch, settings, progress, given.jobs, resume, given.scheduler)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(verdicts.items()))
    print(counts or "there is no claim in this batch", file=sys.stderr)
    return exit_status(verdicts)


def prove(given: Namespace) -> int:
    if given.batch is not None:
        return _batch(given)
    make_room(given)
    with Worker(claims.MODULES) as worker:
        worker.start()
        import_module("certify.report")  # while the worker makes its own imports
        with Progress("searching"):
            question = claims.Question(given.claim, given.assume, given.integer, dict(given.var))
            answer = claims.prove(worker, question, given.timeout, given.repair)
    deliver(answer, given)
    return exit_status([answer.verdict])


def best(given: Namespace) -> int:
    make_room(given)
    with Worker((*claims.MODULES, "certify.audit.constants")) as worker:
        worker.start()
        import_module("certify.report")
        with Progress(f"looking for the best {given.constant}"):
            question = claims.Question(given.claim, given.assume, given.integer, dict(given.var))
            found = claims.best(worker, given.constant, question, given.direction, given.timeout)
    deliver(found, given)
    return exit_status([found.verdict])
