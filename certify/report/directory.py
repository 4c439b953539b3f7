"""Writing an audit's files into a directory."""

from __future__ import annotations

import re
from pathlib import Path, PurePath
from typing import Any

from certify.files import write_folder
from certify.kernel.certificate import certificate_text

from .data import audit_json
from .markdown import to_markdown
from .page import to_html
from .subjects import Audit


class _Certificates:
    """The certificates of one report, each under a name of its own."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._taken: set[str] = set()

    def add(self, stem: str, payload: Any, folder: str = "certificates") -> str | None:
        """The certificate's path. A missing one takes up its name too, so that no other moves into its place."""
        stem = re.sub(r"[^\w-]", "_", stem)[:60] or "theorem"
        name, copies = f"{folder}/{stem}.json", 1
        while name.casefold() in self._taken:  # some file systems ignore case
            copies += 1
            name = f"{folder}/{stem}-{copies}.json"
        self._taken.add(name.casefold())
        if payload is None:
            return None
        self.texts[name] = certificate_text(payload)
        return name


def write_report(audit: Audit, directory: Path) -> list[Path]:
    """Write every file or none, and return their paths."""
    certificates, summary = _Certificates(), audit_json(audit)
    for theorem, entry in zip(audit.theorems, summary["theorems"], strict=True):
        stem = PurePath(theorem.file).stem
        entry["certificate"] = certificates.add(stem, theorem.certificate)
        for check, listed in zip(theorem.checks, entry["checks"], strict=True):
            if check.repair and check.repair.certificate:
                name = certificates.add(f"{stem}-{check.line}", check.repair.certificate, "certificates/repairs")
                listed["repair"]["certificate"] = name
    for stem, payload in audit.instances.certificates.items() if audit.instances else ():
        certificates.add(stem, payload)
    reports = {"report.html": to_html(audit), "report.md": to_markdown(audit)}
    return write_folder(directory, summary, reports | certificates.texts)
