"""The answer to one line of a batch."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from certify.audit.options import READING
from certify.batch.lines import Line, read_claim, read_id
from certify.workers.child import Stopped, allow
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.audit.results import Answer

MODULES = ("certify.batch.warm",)


class Settings(NamedTuple):
    seconds: float
    certificates: Path | None = None  # their folder


class Reply(NamedTuple):
    verdict: str
    text: str  # one line of JSON
    files: dict[Path, str]  # to be written first


def certificate_name(line: Line, identifier: object) -> str:
    """The line's number keeps names apart, and nothing that an id holds can lead out of the folder."""
    slug = re.sub(r"[^A-Za-z0-9_]+", "-", "" if identifier is None else str(identifier))[:60].strip("-")
    return f"{line.number:06}{'-' if slug else ''}{slug}.json"


def _text(line: Line, identifier: object, fields: dict[str, object]) -> str:
    return json.dumps({"id": identifier, "line": line.number, **fields, "input": line.digest})


def undecided(line: Line, verdict: str, reason: str) -> Reply:
    return Reply(verdict, _text(line, read_id(line), {"verdict": verdict, "seconds": 0.0, "reason": reason}), {})


def _limit(_: object, seconds: float) -> None:
    """A stopped line is answered without its claim, so a stage needs only its time limit."""
    allow(seconds)


def propose(line: Line, settings: Settings) -> Answer | None:
    """What the search finds, or None if the line cannot be read. On a cluster, this is all that runs there."""
    from certify.audit.claim import proposal

    try:
        return proposal(read_claim(line).claim, settings.seconds, _limit)
    except ValueError:
        return None


def reply_to(line: Line, settings: Settings, proposed: Answer | None = None) -> Reply:
    """Answer the line with what the kernel confirms of `proposed`, or else of our own search.

    This runs in the worker, so that the parent has nothing left to do but print.
    """
    from certify.audit.claim import concluded, proposal
    from certify.kernel.certificate import certificate_text
    from certify.report import to_json

    try:
        reading = read_claim(line)
    except ValueError as why:
        return undecided(line, "invalid", str(why))
    proposed = proposed or proposal(reading.claim, settings.seconds, _limit)
    result = concluded(reading, proposed, settings.seconds, _limit)
    identifier, files = read_id(line), {}
    fields = to_json(result)
    if settings.certificates is not None and result.certificate:
        path = settings.certificates / certificate_name(line, identifier)
        files[path], fields["certificate"] = certificate_text(result.certificate), str(path)
    return Reply(result.verdict, _text(line, identifier, fields), files)


def answer(worker: Worker, line: Line, settings: Settings, proposed: Answer | None = None) -> Reply:
    try:
        return worker.call(reply_to, line, settings, proposed, seconds=READING)
    except Stopped as why:
        return undecided(line, "unknown", str(why))
