"""The commands `check` and `all`."""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certify.audit.options import Request
from certify.bundled import PROOFS
from certify.cli.output import print_json
from certify.cli.progress import Progress
from certify.files import MACROS, clear_folder, remove_own, require_folder, require_replaceable, write_own
from certify.tasks import BAD_INPUT, exit_status, instances, proofs
from certify.workers.pool import perform_all
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.audit.results import Audited, Theorem
    from certify.report import Audit
    from certify.sparse.results import Instances

WATCH_EVERY = 0.2  # seconds


def _request(given: Namespace) -> Request:
    return Request(given.timeout, given.slack, given.repairs)


def _under(folder: Path) -> list[str]:
    if found := proofs.theorem_files(folder):
        return [*map(str, found)]
    from certify.language import InputError

    if folder.is_dir():
        raise InputError("there is no .proof file in this folder", str(folder))
    raise InputError("this is not a folder", str(folder), fix="for one file, use `certify check FILE`")


def _expanded(names: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(file for name in names for file in (_under(Path(name)) if Path(name).is_dir() else [name]))]


def _audit(file: str, request: Request, progress: Progress, worker: Worker) -> Audited:
    """A file that cannot be read does not keep the others from being audited."""
    worker.start()
    from certify.language import InputError

    try:
        return proofs.audit(worker, file, request, progress)
    except InputError as why:
        return proofs.unfinished(file, "invalid", str(why))


def _audits(files: Iterable[str], given: Namespace, progress: Progress) -> list[Callable[[Worker], Any]]:
    return [partial(_audit, file, _request(given), progress) for file in files]


def _require_room(given: Namespace) -> None:
    if given.out:
        require_folder(Path(given.out))
    if given.macros:
        require_replaceable(Path(given.macros), MACROS)


def _remove_earlier(given: Namespace) -> None:
    if given.out:
        clear_folder(Path(given.out))
    if given.macros:
        remove_own(Path(given.macros), MACROS)


@contextmanager
def _nothing_stale(given: Namespace) -> Iterator[None]:
    """If the block fails, an earlier run's files must not be taken for this one's."""
    _require_room(given)
    try:
        yield
    except Exception:
        with suppress(OSError):
            _remove_earlier(given)
        raise


def _write(audit: Audit, given: Namespace) -> None:
    from certify import report

    with _nothing_stale(given):
        if given.out:
            report.write_report(audit, Path(given.out))
        if given.macros:
            write_own(Path(given.macros), report.to_macros(audit), MACROS)


def _publish(theorems: Sequence[Theorem], checked: Instances | None, given: Namespace) -> int:
    from certify import report

    unread = [theorem for theorem in theorems if theorem.verdict == "invalid"]
    audit = report.Audit(tuple(theorems), checked)
    if len(unread) < len(theorems):
        try:  # a closed pipe must not cost the files, nor a full disk the summary
            _write(audit, given)
        finally:
            if given.json:
                print_json(report.to_json(audit))
            else:
                report.show(audit, given.verbose)
            sys.stdout.flush()
        if given.out:
            print(f"wrote {Path(given.out, 'report.html')}, with its Markdown, JSON and certificates", file=sys.stderr)
    else:
        _remove_earlier(given)
    for theorem in unread:
        print(f"certify: error: {theorem.notes[0]}", file=sys.stderr)
    return exit_status([audit.verdict])


def _check(files: Sequence[str], given: Namespace) -> int:
    with _nothing_stale(given), Progress("reading") as progress:
        audited = perform_all(_audits(files, given, progress), given.jobs, proofs.MODULES)
    return _publish([each.theorem for each in audited], None, given)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:  # an editor may be in the middle of replacing it
        return None
    return status.st_mtime_ns, status.st_size


def _watch(files: Sequence[str], given: Namespace) -> int:
    """One worker stays alive and remembers its searches. A file is run again only if it or an import was saved."""
    request, status = _request(given)._replace(remember=True), BAD_INPUT
    theorems: dict[str, Theorem] = {}
    stamps: dict[str, dict[Path, object]] = {file: {Path(file): "not yet read"} for file in files}
    with Worker(proofs.MODULES) as worker, suppress(KeyboardInterrupt):
        while True:
            changed = [file for file in files if any(_stamp(path) != old for path, old in stamps[file].items())]
            if not changed:
                time.sleep(WATCH_EVERY)
                continue
            began = time.monotonic()
            with Progress("reading") as progress:
                for file in changed:
                    stamps[file] = {path: _stamp(path) for path in stamps[file]}  # first, or a save could be missed
                    theorems[file], imports = _audit(file, request, progress, worker)
                    if theorems[file].verdict == "invalid":  # the fault may be in a module that is not yet known
                        imports = tuple(Path(file).parent.glob("*.proof"))
                    stamps[file] = {path: _stamp(path) for path in imports} | stamps[file]
            status = _publish([*theorems.values()], None, given)
            print(f"checked in {time.monotonic() - began:.2f} s; watching for changes (Ctrl-C ends)", file=sys.stderr)
    return status


def check(given: Namespace) -> int:
    with _nothing_stale(given):
        files = _expanded(given.files)
    return _watch(files, given) if given.watch else _check(files, given)


def audit_all(given: Namespace) -> int:
    if given.folder is not None:
        with _nothing_stale(given):
            files = _under(Path(given.folder))
        return _check(files, given)
    here = Path.cwd()
    files = _under(PROOFS.relative_to(here) if PROOFS.is_relative_to(here) else PROOFS)
    with _nothing_stale(given), Progress("reading") as progress:
        tasks = [*_audits(files, given, progress), instances.prepare]
        *audited, prepared = perform_all(tasks, given.jobs, proofs.MODULES)
        theorems = [each.theorem for each in audited]
        progress("checking the instances")
        checked = instances.complete(prepared, theorems)
    return _publish(theorems, checked, given)
