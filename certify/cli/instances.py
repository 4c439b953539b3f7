"""The commands `packing` and `design`. Whatever they print the kernel has accepted, so they exit with 0."""

from __future__ import annotations

from argparse import Namespace

from certify.cli.output import deliver, make_room
from certify.cli.progress import Progress
from certify.sparse.questions import DesignQuestion
from certify.tasks import PROVED, instances
from certify.workers.process import Worker


def packing(given: Namespace) -> int:
    make_room(given)
    with Progress("searching for a packing"), Worker() as worker:
        found = instances.packing(worker, given.d, given.k, given.distance, given.timeout, given.max_words)
    deliver(found, given)
    return PROVED


def design(given: Namespace) -> int:
    make_room(given)
    question = DesignQuestion(
        *(given.file, given.k, given.sigma, given.covariance, given.samples),
        *(given.header, given.row_names, given.timeout),
    )
    with Progress("bounding the eigenvalues"), Worker() as worker:
        found = instances.design(worker, question)
    deliver(found, given)
    return PROVED
