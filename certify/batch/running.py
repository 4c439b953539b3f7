"""Running a whole batch."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from certify.batch.answers import MODULES, Reply, Settings, answer
from certify.batch.lines import Line, open_batch, read_lines
from certify.files import CERTIFICATE, remove_own, write_own
from certify.workers.pool import cores, in_order


def _remove_stale(folder: Path, answered: int) -> None:
    """An earlier batch's certificates could pass for this one's. Those of the lines up to `answered` are its own."""
    for path in folder.iterdir():
        if (named := re.fullmatch(r"(\d{6,})(-[\w-]+)?\.json", path.name)) and int(named[1]) > answered:
            remove_own(path, CERTIFICATE)


def _replies(lines: Iterator[Line], settings: Settings, jobs: int | None, scheduler: str | None) -> Generator[Reply]:
    """The replies in order, each after its certificate is written."""
    if scheduler:
        from certify.batch.cluster import on_cluster

        replies = on_cluster(scheduler, lines, settings, jobs)
    else:
        replies = in_order(lambda worker, line: answer(worker, line, settings), lines, jobs or cores(), MODULES)
    with closing(replies):
        for reply in replies:
            for path, text in reply.files.items():
                write_own(path, text, CERTIFICATE)
            yield reply


def run_batch(
    file: str,
    settings: Settings,
    progress: Callable[[str], object],
    jobs: int | None = None,
    resume: Path | None = None,
    scheduler: str | None = None,
) -> Counter[str]:
    """Print an answer for each line, or add the missing ones to `resume`. Returns how often each verdict occurs."""
    with ExitStack() as stack:
        # Not closed here: that would wait for a thread that is blocked on reading a pipe.
        lines, out = read_lines(open_batch(file)), sys.stdout
        verdicts, lost, last = Counter[str](), dict[int, Line](), 0
        if resume:
            from certify.batch.resuming import open_answers, replace_answers, skip_answered

            out = stack.enter_context(open_answers(resume))
            verdicts, lost, last = skip_answered(resume, lines)
        if settings.certificates:
            settings.certificates.mkdir(parents=True, exist_ok=True)
            _remove_stale(settings.certificates, last)
        if resume and lost:
            again = dict(zip(lost, _replies(iter(lost.values()), settings, jobs, scheduler), strict=True))
            verdicts.update(reply.verdict for reply in again.values())
            out = stack.enter_context(replace_answers(resume, {number: r.text for number, r in again.items()}))
        for reply in stack.enter_context(closing(_replies(lines, settings, jobs, scheduler))):
            out.write(reply.text + "\n")
            out.flush()
            verdicts[reply.verdict] += 1
            progress(f"{verdicts.total():,} claims answered")
    return verdicts
