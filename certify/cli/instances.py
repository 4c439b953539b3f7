"""The commands `packing` and `design`. Whatever they print the kernel has accepted, so they exit with 0."""

from __future__ import annotations

from argparse import Namespace
from functools import partial

from certify.audit.options import Request
from certify.cli.output import deliver, make_room
from certify.cli.progress import Progress
from certify.tasks import PROVED, instances, proofs
from certify.workers.pool import perform_all
from certify.workers.process import Worker


def packing(given: Namespace) -> int:
    make_room(given)
    with Progress("searching for a packing"), Worker() as worker:
        found = instances.packing(worker, given.d, given.k, given.distance, given.timeout, given.max_words)
    deliver(found, given)
    return PROVED


def design(given: Namespace) -> int:
    make_room(given)
    question = instances.DesignQuestion(
        *(given.file, given.k, given.sigma, given.covariance, given.samples),
        *(given.header, given.row_names, given.timeout),
    )
    file = str(instances.minimax_file(given.covariance))
    bound, audit = (
        partial(instances.design, question=question),
        partial(proofs.audit, file=file, request=Request()),
    )
    with Progress("bounding the eigenvalues"):
        found, (theorem, _) = perform_all([bound, audit], jobs=2)
    deliver(instances.with_risk(found, theorem, question), given)
    return PROVED
