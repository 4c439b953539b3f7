"""Auditing a paper: its links are shared among workers, and a worker that is stopped costs one link."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from queue import LifoQueue
from typing import TYPE_CHECKING, Any, Self

from certify.workers.child import Died, Stopped
from certify.workers.pool import cores, in_order
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.paper.findings import Contents, Finding, PaperAudit, Patch, Source
    from certify.paper.model import Link, Place

LINK_SECONDS = 4.0  # of CPU, after which a link's worker is stopped
READING_SECONDS = 120.0
LINKS_FOR_A_WORKER = 8  # another worker is not worth starting for fewer

_RUNNING = "certify.paper.running"
_INTERRUPTED = "the run was interrupted before this link was judged"


def _links_at(contents: Contents, at: str) -> list[Link]:
    """The file of `FILE:LINE` may be named from the main file's folder, or from the current one."""
    from certify.language.errors import InputError

    file, _, line = at.rpartition(":")
    if not file or not line.isdecimal() or len(line) > 9:
        raise InputError(f"write the line as FILE:LINE, not `{at[:80]}`")
    folder = contents.source.main.parent
    names = [Path(os.path.normpath(name)).as_posix() for name in (file, os.path.relpath(file, folder))]
    name = next((name for name in names if name in contents.source.texts), None)
    if name is None:
        raise InputError("this is not one of the paper's files", file)
    in_file = [link for link in contents.links if link.place.file == name]
    if found := [link for link in in_file if link.place.line == int(line)]:
        return found
    nearest = min((link.place.line for link in in_file), key=lambda other: abs(other - int(line)), default=None)
    fix = f"the nearest is on line {nearest}" if nearest else ""
    raise InputError("no link has its relation sign on this line", str(folder / name), int(line), fix=fix)


def _moved(finding: Finding, link: Link, places: dict[Place, Place]) -> Finding:
    """An earlier finding, after the lines of the paper have moved."""

    def retitled(certificate: str) -> str:
        old, new = (json.dumps(str(each.place), ensure_ascii=False)[:-1] for each in (finding.link, link))
        return certificate.replace(old, new, 1)

    edit = finding.correction
    return finding._replace(
        link=link,
        uses=tuple(use._replace(place=places.get(use.place, use.place)) for use in finding.uses),
        correction=edit and edit._replace(place=places.get(edit.place, edit.place)),
        certificate=retitled(finding.certificate),
        correction_certificate=retitled(finding.correction_certificate),
    )


class Auditor:
    """Keeps its workers from one audit to the next. If it `remembers`, it judges only links whose reading changed."""

    def __init__(self, jobs: int | None, with_certificates: bool, remembers: bool = False) -> None:
        self._with_certificates, self._remembers = with_certificates, remembers
        self._workers = [Worker([_RUNNING]) for _ in range(jobs or cores())]
        self._idle: LifoQueue[Worker] = LifoQueue()  # so that the worker which read the paper is the first to judge
        for worker in reversed(self._workers):
            self._idle.put(worker)
        self._earlier: dict[str, tuple[Finding, list[Place]]] = {}
        self._reused: list[int] = []

    def read(self, main: Path) -> Contents:
        """Raises InputError."""
        first = self._workers[0]
        first.start()
        import certify.paper.findings  # noqa: F401 (while the worker starts)
        from certify.language.errors import InputError

        try:
            contents: Contents = first.call(f"{_RUNNING}:read", main, seconds=READING_SECONDS)
        except Stopped as why:
            raise InputError(f"the paper could not be read: {why}", str(main)) from None
        return contents

    def _judged(self, worker: Worker, source: Source, link: Link) -> Finding:
        def call(name: str, *args: object) -> Any:
            """A worker that is new, or has been replaced, reads the paper first."""
            asked = source.digest, link.number, *args
            answer: Any
            while (answer := worker.call(f"{_RUNNING}:{name}", *asked, seconds=LINK_SECONDS)) is None:
                worker.call(f"{_RUNNING}:load", source, seconds=READING_SECONDS)
            return answer

        key, places = call("fingerprint") if self._remembers else ("", [])
        if key in self._earlier:
            earlier, were = self._earlier[key]
            self._reused.append(link.number)
            return _moved(earlier, link, dict(zip(were, places, strict=True)))
        try:
            finding: Finding = call("judge", self._with_certificates)
        except Died:
            raise
        except Stopped as why:  # it would be stopped again, so this is worth remembering too
            finding = _open(link, str(why))
        if key:
            self._earlier[key] = finding, places
        return finding

    def _finding(self, source: Source, link: Link) -> Finding:
        from certify.language.errors import InputError

        worker = self._idle.get()
        try:
            finding = self._judged(worker, source, link)
            if finding.correction:
                with suppress(Stopped, InputError):  # the correction stands without it
                    asked = source.digest, link.number, finding.correction
                    patch: Patch | None = worker.call(f"{_RUNNING}:patch", *asked, seconds=LINK_SECONDS)
                    return finding._replace(patch=patch)
            return finding
        except (Stopped, InputError) as why:
            return _open(link, str(why))
        finally:
            self._idle.put(worker)

    def judge(
        self, contents: Contents, at: str = "", progress: Callable[[Sequence[Finding], int], object] | None = None
    ) -> PaperAudit:
        """After Ctrl-C it returns what it has. `progress` is told the findings so far, and how many there will be."""
        from certify.paper.findings import Finding, PaperAudit

        links = _links_at(contents, at) if at else contents.links
        found = {link.number: Finding(link, "given", link.given) for link in links if link.given}
        waiting = sorted((link for link in links if not link.given), key=lambda link: not link.in_proof)
        judged: list[Finding] = []
        self._reused = []

        def perform(_: Worker, link: Link) -> None:
            judged.append(self._finding(contents.source, link))
            if progress:
                progress(judged, len(waiting))

        jobs = min(len(self._workers), 1 + len(waiting) // LINKS_FOR_A_WORKER)
        try:
            with closing(in_order(perform, waiting, jobs)) as performed:
                for _ in performed:
                    pass
        except KeyboardInterrupt:
            pass
        found |= {finding.link.number: finding for finding in judged.copy()}
        findings = tuple(found.get(link.number) or _open(link, _INTERRUPTED) for link in links)
        return PaperAudit(contents, findings, at, len(links) - len(found), len(self._reused))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.interrupt()
        let_go = [self._idle.get() for _ in self._workers]  # a thread may still be using one
        for worker in let_go:
            worker.close()
            self._idle.put(worker)  # a thread that comes late finds it ended


def _open(link: Link, reason: str) -> Finding:
    from certify.paper.findings import Finding

    return Finding(link, "open", reason)
