"""Drafting a proof file from a paper."""

from __future__ import annotations

from certify.workers.process import Worker

SECONDS = 120.0


def _draft(file: str, label: str | None) -> str:
    from certify.paper.document import read_paper
    from certify.paper.drafting import draft

    return draft(read_paper(file), label)


def draft(worker: Worker, file: str, label: str | None = None) -> str:
    return worker.call(_draft, file, label, seconds=SECONDS)
