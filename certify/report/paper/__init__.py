"""Showing the audit of a paper: on a terminal, as JSON, and as one HTML page."""

from __future__ import annotations

from pathlib import Path

from certify.files import write_folder
from certify.paper.findings import PaperAudit

from .data import certificate_names, to_json

__all__ = ["show", "to_html", "to_json", "to_text", "write_report"]


def show(audit: PaperAudit, verbose: bool = False) -> None:
    from ..terminal import print_lines
    from .terminal import paper_lines

    print_lines(paper_lines(audit, verbose))


def to_text(audit: PaperAudit, verbose: bool = False) -> str:
    from ..terminal import as_text
    from .terminal import paper_lines

    return as_text(paper_lines(audit, verbose))


def to_html(audit: PaperAudit) -> str:
    from . import page

    return page.to_html(audit)


def write_report(audit: PaperAudit, folder: Path) -> list[Path]:
    """Write every file or none, and return their paths."""
    texts = {"report.html": to_html(audit)}
    for finding, names in zip(audit.findings, certificate_names(audit), strict=True):
        certificates = finding.certificate, finding.correction_certificate
        texts |= {name: text for name, text in zip(names, certificates, strict=True) if text}
    return write_folder(folder, to_json(audit), texts)
