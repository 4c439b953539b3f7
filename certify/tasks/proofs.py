"""Proof files: finding them, and auditing them so that a search that hangs or crashes costs one check."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certify.audit.options import Request
from certify.bundled import LIBRARY
from certify.workers.child import Stopped, announce
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.audit.results import Audited

MODULES = ("certify.audit.auditing",)
MAX_ABANDONED = 20  # checks of one file, each of which costs another run


def theorem_files(folder: Path) -> list[Path]:
    """The proof files under a folder, but for hidden ones and the bundled library's modules or copies of them."""

    def is_module(path: Path) -> bool:
        return (module := LIBRARY / path.name).is_file() and module.read_bytes() == path.read_bytes()

    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.endswith(".proof") and not name.startswith(".")]
    return sorted(path for path in found if not is_module(path))


def _place(key: tuple[str, int, object]) -> str:
    return f"{key[0]}:{key[1]}" if key[1] else key[0]


def audit(
    worker: Worker,
    file: str,
    request: Request,
    progress: Callable[[str], object] | None = None,
    text: str | None = None,
) -> Audited:
    """Audit the file, or `text` under its name. Raises InputError."""
    abandoned: dict[Any, str] = {}
    key: Any = None

    def on_stage(stage: Any) -> None:
        nonlocal key
        key = stage
        if progress:
            progress(f"checking {_place(key)}")

    while True:
        try:
            arguments = file, text, request, [*abandoned], announce
            audited: Audited = worker.call(
                "certify.audit.auditing:audit_file", *arguments, seconds=request.hard_limit, on_stage=on_stage
            )
            break
        except Stopped as why:
            if key is None or key in abandoned or len(abandoned) == MAX_ABANDONED:
                return unfinished(file, "unknown", f"The audit was abandoned: {why}.")
            abandoned[key], key = f"The work on {_place(key)} was abandoned: {why}.", None
    return audited._replace(theorem=replace(audited.theorem, notes=(*audited.theorem.notes, *abandoned.values())))


def unfinished(file: str, verdict: Any, note: str) -> Audited:
    from certify.audit.results import Audited, Theorem

    return Audited(Theorem(file, Path(file).stem, verdict, notes=(note,)))
