"""The command `draft`."""

from __future__ import annotations

import sys
from argparse import Namespace

from certify.cli.progress import Progress
from certify.tasks import PROVED, papers
from certify.workers.process import Worker


def draft(given: Namespace) -> int:
    with Progress("reading the paper"), Worker() as worker:
        text = papers.draft(worker, given.paper, given.lemma)
    sys.stdout.buffer.write(text.encode())  # a proof file is UTF-8, whatever the terminal's encoding
    return PROVED
