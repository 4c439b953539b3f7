"""The audit of a paper for a terminal: the suspects, and then how much was checked."""

from __future__ import annotations

from collections.abc import Iterator

from certify.paper.findings import Finding, PaperAudit

from ..card import count
from ..escaping import visible
from ..terminal import Line
from . import summary
from .wording import entries

_STYLES = {"suspect": "bold red", "proved": "bold green", "given": "dim"}
_LABEL = 11  # columns
_DECLARATIONS = 5


def finding_lines(finding: Finding, audit: PaperAudit, in_full: bool) -> Iterator[Line]:
    source, heading = audit.contents.source, audit.contents.displays[finding.link.display].heading
    place = (visible(source.path(finding.link.place)) + ": ", "bold")
    verdict = (finding.verdict, _STYLES.get(finding.verdict, "bold yellow"))
    yield Line((place, verdict), ((f"  {visible(heading)}", "dim"),))
    previous = ""
    for entry in entries(finding, source, in_full):
        label = "" if entry.label == previous else entry.label
        text = "".join(part if isinstance(part, str) else part.plain for part in entry.parts)
        aside = ", ".join(filter(None, (entry.place and source.path(entry.place), entry.aside)))
        body = (visible(text), ""), (f"  [{visible(aside)}]" if aside else "", "dim")
        yield Line(((f"  {label:{_LABEL}}  ", "dim"),), body)
        previous = entry.label


def _declaration_lines(audit: PaperAudit) -> Iterator[Line]:
    wanted = summary.unlocking(audit)[:_DECLARATIONS]
    if wanted:
        yield Line()
        yield Line(body=((summary.DECLARE, ""),))
    width = max((len(each.declaration) for each in wanted), default=0)
    for declaration, findings in wanted:
        first = audit.contents.source.path(findings[0].link.place)
        aside = f"  {count(len(findings), 'link')}, from {first}"
        yield Line((("  ", ""),), ((f"% certify: {visible(declaration):{width}}", ""), (visible(aside), "dim")))


def paper_lines(audit: PaperAudit, verbose: bool) -> Iterator[Line]:
    in_full = verbose or bool(audit.at)
    others = [finding for finding in audit.findings if in_full and finding.verdict != "suspect"]
    for finding in [*audit.having("suspect"), *others]:
        yield from finding_lines(finding, audit, in_full)
        yield Line()
    for warning in summary.warnings(audit, audit.contents.source.path):
        yield Line(body=((visible(warning), "yellow"),))
    yield Line(body=((summary.headline(audit), "bold"),))
    yield Line(body=((summary.SCOPE, "dim"),))
    if not audit.at:
        yield from _declaration_lines(audit)
