"""The audit of a paper as one HTML page: its own displays in order, with each link marked."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from certify.audit.results import Lemma
from certify.language.modules import bundled_library
from certify.paper.findings import Finding, Formula, PaperAudit
from certify.paper.model import Display, Place

from .. import glossary, markup
from ..card import LemmaName, count, tone
from ..escaping import visible
from . import latex, summary
from .wording import Code, Entry, Part, Quoted, entries


class Row(NamedTuple):
    """A row of a display that holds signs, with the rows that carry on its last side."""

    lines: list[latex.Line]
    findings: list[Finding]


class Shown(NamedTuple):
    number: int
    display: Display
    rows: list[Row]


class _Page:
    def __init__(self, audit: PaperAudit) -> None:
        self.audit, self.lemmas = audit, glossary.Lemmas()
        self._found = {finding.link.number: finding for finding in audit.findings}
        self._numbers = list(dict.fromkeys(finding.link.display for finding in audit.findings))
        self._anchors = dict(self._name_lemmas())
        self._lines = dict(self._lines_of_displays())

    def _name_lemmas(self) -> Iterator[tuple[str, str]]:
        if not any(finding.lemmas for finding in self.audit.findings):
            return
        base = {each.name: Lemma(each.name, each.statement, each.source) for each in bundled_library().lemmas.values()}
        for finding in self.audit.findings:
            file, line, _ = finding.link.place
            for name in finding.lemmas:
                yield name, self.lemmas.anchor(base[name], f"link-{finding.link.number}", f"{file}:{line}")

    def _lines_of_displays(self) -> Iterator[tuple[tuple[str, int], int]]:
        contents = self.audit.contents
        for number in self._numbers:
            display = contents.displays[number]
            file, first, _ = display.place
            last = max(first + display.latex.count("\n"), contents.links[display.links[-1]].place.line)
            yield from (((file, line), number) for line in range(first, last + 1))

    def display_at(self, place: Place) -> int | None:
        return self._lines.get((place.file, place.line))

    def _shown(self, number: int) -> Shown:
        contents, signs = self.audit.contents, {}
        display = contents.displays[number]
        for link in self._found.keys() & display.links:
            verdict = self._found[link].verdict
            signs[link] = contents.sign_ends[link], "" if verdict == "given" else tone(verdict)
        rows: list[Row] = []
        for line in latex.lines(display.latex, signs):
            if line.continues and rows and not line.links:
                rows[-1].lines.append(line)
            else:
                rows.append(Row([line], [self._found[link] for link in sorted(line.links)]))
        return Shown(number, display, rows)

    def sections(self) -> list[tuple[str, list[Shown]]]:
        """The displays in order, under their headings."""
        grouped = groupby(map(self._shown, self._numbers), key=lambda shown: shown.display.heading)
        return [(heading, list(group)) for heading, group in grouped]

    def rows_of(self, finding: Finding, in_full: bool = True) -> list[tuple[str, list[Entry]]]:
        found = entries(finding, self.audit.contents.source, in_full)
        return [(label, list(group)) for label, group in groupby(found, key=lambda entry: entry.label)]

    def _part(self, part: Part) -> str:
        if isinstance(part, Formula):
            return markup.typeset(part.latex) or latex.as_source(part.plain)
        if isinstance(part, Quoted):
            return latex.typeset(part)
        if isinstance(part, Code):
            return f"<code>{escape(visible(part))}</code>"
        return markup.phrase((part,), anchors=self._anchors if isinstance(part, LemmaName) else None)

    def says(self, entry: Entry) -> Markup:
        return Markup("".join(map(self._part, entry.parts)))


@cache
def _environment() -> Environment:
    environment = markup.environment()
    environment.globals.update(summary=summary, legend=glossary.legend, count=count)
    return environment


def to_html(audit: PaperAudit) -> str:
    return _environment().get_template("paper.html").render(audit=audit, page=_Page(audit))
