"""Carrying on with a batch whose earlier run was killed."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TextIO

from certify.batch.lines import Line
from certify.language import InputError
from certify.workers.child import DIED

_OPENING = b'{"id":'


class Answered(NamedTuple):
    verdicts: Counter[str]  # but for those that are lost
    lost: dict[int, Line]  # the lines whose worker died, by the number of their answer
    last: int  # the number of the last line that has an answer


def open_answers(path: Path) -> TextIO:
    """Open for appending. Two runs at once would repeat each other's answers, so the second is refused."""
    stream = path.open("a", encoding="utf-8", newline="\n")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            stream.close()
            raise InputError("another run is still writing this file", str(path)) from None
    return stream


def skip_answered(path: Path, lines: Iterator[Line]) -> Answered:
    """Advance `lines` past those that the file answers. A last, half-written answer goes."""
    verdicts, lost, last, end = Counter[str](), dict[int, Line](), 0, 0
    with path.open("r+b") as stream:
        for number, text in enumerate(stream, 1):
            if not text.endswith(b"\n") and _OPENING.startswith(text[: len(_OPENING)]) and _is_cut_short(text):
                stream.truncate(end)
                break
            line = next(lines, None)
            try:
                answer = json.loads(text)
                verdict, digest = str(answer["verdict"]), answer["input"]
            except (ValueError, LookupError, TypeError, RecursionError):
                digest = None
            if line is None or digest != line.digest:
                message = f"this is not the answer to {f'line {line.number}' if line else 'any line'} of the batch"
                raise InputError(message, str(path), number, fix="resume with the same batch, or name a new file")
            if verdict == "unknown" and str(answer.get("reason")).startswith(DIED):
                lost[number] = line
            else:
                verdicts[verdict] += 1
            last, end = line.number, end + len(text)
            if not text.endswith(b"\n"):
                stream.write(b"\n")
    return Answered(verdicts, lost, last)


def _is_cut_short(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return True
    return False


def replace_answers(path: Path, new: Mapping[int, str]) -> TextIO:
    """Put these answers in the places with those numbers, all at once, and return the file open for appending."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    stream = open_answers(draft)
    try:
        with path.open(encoding="utf-8", newline="\n") as old:
            for number, text in enumerate(old, 1):
                stream.write(new[number] + "\n" if number in new else text)
        stream.flush()
        draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except BaseException:
        draft.unlink()
        stream.close()
        raise
    return stream
