"""The audit of a paper for a terminal: the suspects, and then how much was checked."""

from __future__ import annotations

from collections.abc import Iterator

from certify.paper.findings import Finding, PaperAudit, Source
from certify.paper.model import Edit

from ..card import count
from ..escaping import visible
from ..terminal import Line
from . import summary

_STYLES = {"suspect": "bold red", "proved": "bold green", "given": "dim"}
_LABEL = 14  # columns
_EXCERPT = 45  # characters of a source line, on each side of a correction
_DECLARATIONS = 5


def _squeezed(latex: str) -> str:
    return " ".join(latex.split())


def corrected_line(source: Source, edit: Edit) -> tuple[str, str] | None:
    """The source around the edit, before and after it. None if the edited token comes from a macro."""
    line, start = source.line(edit.place), edit.place.column - 1
    if not edit.old or not line.startswith(edit.old, start):
        return None
    before, after = line[:start].lstrip(), line[start + len(edit.old) :].rstrip()
    if len(before) > _EXCERPT:
        before = "..." + before[-_EXCERPT:]
    if len(after) > _EXCERPT:
        after = after[:_EXCERPT] + "..."
    return before + edit.old + after, before + edit.new + after


def _correction_rows(source: Source, edit: Edit) -> Iterator[tuple[str, str]]:
    change = f"`{edit.new}` for `{edit.old}`" if edit.new and edit.old else f"another {edit.kind}"
    yield "likely", f"{change} at {source.path(edit.place)}; the link is then proved"
    yield "", _squeezed(f"{edit.left} {edit.relation} {edit.right}")


def _rows(finding: Finding, source: Source, in_full: bool) -> Iterator[tuple[str, str]]:
    link = finding.link
    yield "link", _squeezed(f"{link.left} {link.relation} {link.right}")
    if finding.read_as:
        yield "read as", finding.read_as.plain
    if finding.verdict == "suspect":
        yield "fails", ", ".join(f"{name} = {value}" for name, value in finding.witness) or "as it stands"
    if finding.sides:
        yield "", f"where the left side is {finding.sides[0]} and the right side is {finding.sides[1]}"
    if finding.correction:
        yield from _correction_rows(source, finding.correction)
    elif finding.reason:
        yield "because", finding.reason
    if finding.needs:
        yield "needs", finding.needs.plain
    if in_full:
        label = "which meets" if finding.verdict == "suspect" else "uses"
        yield from ((label, f"{use.read_as.plain}  [{source.path(use.place)}, {use.why}]") for use in finding.uses)
        yield from (("understood", formula.plain) for formula in finding.understood)
        yield from (("presumed", formula.plain) for formula in finding.presumed)
        if finding.lemmas:
            yield "trusts", ", ".join(finding.lemmas)
        yield from (("note", note) for note in finding.notes)
    if finding.declaration:
        yield "try", f"% certify: {finding.declaration}"


def finding_lines(finding: Finding, audit: PaperAudit, in_full: bool) -> Iterator[Line]:
    source, heading = audit.contents.source, audit.contents.displays[finding.link.display].heading
    place = (visible(source.path(finding.link.place)) + ": ", "bold")
    verdict = (finding.verdict, _STYLES.get(finding.verdict, "bold yellow"))
    yield Line((place, verdict), ((f"  {visible(heading)}", "dim"),))
    previous = ""
    for label, text in _rows(finding, source, in_full):
        shown = "" if label == previous else label
        yield Line(((f"  {shown}".ljust(_LABEL), "dim"),), ((visible(text), ""),))
        previous = label


def _declaration_lines(audit: PaperAudit) -> Iterator[Line]:
    wanted = summary.unlocking(audit)[:_DECLARATIONS]
    if wanted:
        yield Line()
        yield Line(body=(("If they say what the paper means, these comments may let more links be checked:", ""),))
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
    for warning in summary.warnings(audit):
        yield Line(body=((visible(warning), "yellow"),))
    yield Line(body=((summary.headline(audit), "bold"),))
    yield Line(body=((summary.SCOPE, "dim"),))
    if not audit.at:
        yield from _declaration_lines(audit)
