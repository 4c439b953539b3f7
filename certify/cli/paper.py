"""The command `paper`."""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from certify.cli.output import print_json
from certify.cli.progress import Progress
from certify.files import clear_folder, require_folder
from certify.tasks import BAD_INPUT, PROVED, REFUTED
from certify.tasks.links import Auditor

if TYPE_CHECKING:
    from certify.paper.findings import Contents, Finding, PaperAudit

WATCH_EVERY = 0.2  # seconds
BAR = 24  # characters


def _news(judged: Sequence[Finding], total: int) -> str:
    bar = "#" * (BAR * len(judged) // total)
    suspects = sum(finding.verdict == "suspect" for finding in judged)
    return f"[{bar:.<{BAR}}] {len(judged):,} of {total:,} links, {suspects:,} suspect"


def _read(auditor: Auditor, given: Namespace) -> Contents:
    try:
        with Progress("reading the paper"):
            return auditor.read(Path(given.main))
    except Exception:
        if given.out:  # an earlier run's files must not be taken for this one's
            with suppress(OSError):
                clear_folder(Path(given.out))
        raise


def _audit(auditor: Auditor, contents: Contents, given: Namespace) -> PaperAudit:
    with Progress("judging the links") as progress:
        audit = auditor.judge(contents, given.at, lambda judged, total: progress(_news(judged, total)))
    from certify.report import paper as report

    try:  # a closed pipe must not cost the files, nor a full disk the summary
        if given.out:
            report.write_report(audit, Path(given.out))
    finally:
        if given.json:
            print_json(report.to_json(audit))
        else:
            report.show(audit, given.verbose)
        sys.stdout.flush()
    if given.out:
        print(f"wrote {Path(given.out, 'report.html')}, with its JSON and certificates", file=sys.stderr)
    if audit.unjudged:
        raise KeyboardInterrupt
    return audit


def _status(audit: PaperAudit) -> int:
    return REFUTED if audit.having("suspect") else PROVED


def _changed_at(path: Path) -> int | None:
    try:
        return path.stat().st_ctime_ns
    except OSError:  # an editor may be in the middle of replacing it
        return None


def _wait_for_a_save(files: Iterable[Path], since: int) -> None:
    """A save made since that time, in nanoseconds, counts too."""
    stamps = {path: _changed_at(path) for path in files}
    if any(stamp and since <= stamp <= time.time_ns() for stamp in stamps.values()):
        return
    while all(_changed_at(path) == stamp for path, stamp in stamps.items()):
        time.sleep(WATCH_EVERY)


def _watch(auditor: Auditor, given: Namespace) -> int:
    from certify.language.errors import InputError

    main, status = Path(given.main), BAD_INPUT
    files = {main}
    with suppress(KeyboardInterrupt):
        while True:
            began = time.time_ns()
            try:
                contents = _read(auditor, given)
                awaited = [main.parent / (name + suffix) for _, name in contents.missing for suffix in ("", ".tex")]
                files = {*contents.files, *awaited}
                audit = _audit(auditor, contents, given)
                judged = len(audit.findings) - len(audit.having("given")) - audit.reused
                status, news = _status(audit), f"judged {judged:,} in {(time.time_ns() - began) / 1e9:.1f} s"
            except InputError as why:
                files |= {*main.parent.glob("*.tex"), *main.parent.glob("*.certify")}  # the fault may be in any
                status, news = BAD_INPUT, f"certify: error: {why}"
            print(f"{news}; watching for changes (Ctrl-C ends)", file=sys.stderr, flush=True)
            _wait_for_a_save(files, began)
    return status


def paper(given: Namespace) -> int:
    if given.out:
        require_folder(Path(given.out), ("report.html", "report.json"))
    with Auditor(given.jobs, with_certificates=bool(given.out), remembers=given.watch) as auditor:
        if given.watch:
            return _watch(auditor, given)
        return _status(_audit(auditor, _read(auditor, given), given))
