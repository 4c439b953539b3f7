"""The audit of a paper as JSON."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import PurePath
from typing import Any

from certify.paper.findings import Finding, PaperAudit

from .summary import counts, unlocking


def certificate_names(audit: PaperAudit) -> list[tuple[str, str]]:
    """For each finding, the file of its certificate and that of its correction's."""
    names, copies = [], Counter[str]()
    for finding in audit.findings:
        file, line, column = finding.link.place
        stem = re.sub(r"[^\w-]", "_", PurePath(file).stem)[:60] + f"-{line}-{column}"
        copies[stem.casefold()] += 1  # one macro may hold several signs, and two folders a file of one name
        if copies[stem.casefold()] > 1:
            stem += f".{copies[stem.casefold()]}"
        names.append((f"certificates/{stem}.json", f"certificates/repairs/{stem}.json"))
    return names


def _correction_json(finding: Finding, certificate: str | None) -> dict[str, Any] | None:
    if finding.corrected is None:
        return None
    edit, patch = finding.correction, finding.patch
    return {
        "read_as": finding.corrected.plain,
        "latex": f"{edit.left} {edit.relation} {edit.right}" if edit else finding.corrected.latex,
        "kind": edit and edit.kind,
        "patch": patch and {**patch.place._asdict(), "old": patch.old, "new": patch.new},
        "certificate": certificate,
    }


def step_json(finding: Finding, names: tuple[str, str]) -> dict[str, Any]:
    """Every step has every key. A certificate is named only if it is kept."""
    link = finding.link
    return {
        **link.place._asdict(),
        "verdict": finding.verdict,
        "reason": finding.reason,
        "left": link.left,
        "relation": link.relation,
        "right": link.right,
        "in_proof": link.in_proof,
        "read_as": finding.read_as and finding.read_as.plain,
        "symbols": {name.plain: {"latex": latex, "sort": sort} for name, latex, sort in finding.symbols},
        "notes": list(finding.notes),
        "uses": [
            {**use.place._asdict(), "why": use.why, "latex": use.latex, "read_as": use.read_as.plain}
            for use in finding.uses
        ],
        "understood": [formula.plain for formula in finding.understood],
        "presumed": [formula.plain for formula in finding.presumed],
        "lemmas": list(finding.lemmas),
        "needs": finding.needs and finding.needs.plain,
        "witness": dict(finding.witness) if finding.verdict == "suspect" else None,
        "sides": finding.sides and list(finding.sides),
        "correction": _correction_json(finding, names[1] if finding.correction_certificate else None),
        "declaration": finding.declaration or None,
        "certificate": names[0] if finding.certificate else None,
        "seconds": round(finding.seconds, 4),
    }


def to_json(audit: PaperAudit) -> dict[str, Any]:
    return {
        "paper": audit.contents.source.main.name,
        "complete": not audit.unjudged,
        "counts": counts(audit),
        "missing": [{**place._asdict(), "name": name} for place, name in audit.contents.missing],
        "declarations": [{"declaration": text, "links": len(findings)} for text, findings in unlocking(audit)],
        "steps": [step_json(*pair) for pair in zip(audit.findings, certificate_names(audit), strict=True)],
    }
