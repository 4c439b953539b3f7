"""Results for a terminal. Text is built as styled spans, so nothing that a user wrote is read as markup."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from certify.audit.results import Check, Theorem
from certify.kernel.terms import Term

from . import theorems
from .card import Card, Row, Table, plain, tone
from .escaping import visible
from .subjects import Audit

_COLOURS = {"good": "green", "bad": "red", "open": "yellow", "trusted": "cyan"}
_FEW = 3  # with more theorems than this, the proved ones are summarised

Span = tuple[str, str]  # text, and rich's name for its style


class Line(NamedTuple):
    margin: tuple[Span, ...] = ()  # wrapped text is indented past it
    body: tuple[Span, ...] = ()


def _verdict(verdict: str, width: int = 0) -> Span:
    return verdict.ljust(width), f"bold {_COLOURS[tone(verdict)]}"


def _rows(
    rows: Iterable[Row], names: tuple[Term, ...], indent: int, assumed: tuple[Term, ...] | None = None
) -> Iterator[Line]:
    rows = list(rows)
    width = max((len(row.label) for row in rows), default=0) + 2
    for row in rows:
        label = " " * indent + visible(row.label).ljust(width)
        for item in row.items:
            aside = ((f"  [{plain(item.aside, names)}]", "dim"),) if item.aside else ()
            yield Line(((label, "dim"),), ((plain(item.phrase, names, assumed), ""), *aside))
            label = " " * len(label)


def _table(table: Table) -> Iterator[Line]:
    cells = [list(table.header), *([plain(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for position, row in enumerate(cells):
        text = "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
        yield Line((("  ", ""),), ((text, "" if position else "dim"),))


def card_lines(card: Card, verbose: bool = False, brief: bool = False) -> Iterator[Line]:
    headline = plain(card.headline, card.names)
    file = ((f"  ({visible(card.file)})", "dim"),) if card.file and card.file != card.title else ()
    yield Line((_verdict(card.verdict), ("  ", "")), ((visible(card.title) or headline, "bold"), *file))
    if card.title and headline:
        yield Line((("  ", ""),), ((headline, ""),))
    yield from _rows((row for row in card.rows if not (brief and row.detail)), card.names, 2, card.assumed)
    if card.table and verbose:
        yield from _table(card.table)


class _Steps(NamedTuple):
    names: tuple[Term, ...]
    faults: dict[int, Check]
    verbose: bool  # every remark, and not only those on faults
    listed: bool  # every check, and not only those with a remark
    assumed: tuple[Term, ...] | None

    def lines(self, checks: Iterable[Check], depth: int = 0) -> Iterator[Line]:
        for check in checks:
            remarks = [row for row in theorems.remarks(check, self.faults) if self.verbose or not row.detail]
            if self.listed or remarks or check.verdict in theorems.FAULTS:
                margin = ((f"  {check.line:4} ", "dim"), _verdict(check.verdict or "", 12), ("  " * depth, ""))
                head = f"{check.kind} {check.label}: " if check.label else f"{check.kind} "
                yield Line(
                    margin, ((visible(head), "dim"), (plain(theorems.statement(check), self.names, self.assumed), ""))
                )
                yield from _rows(remarks, self.names, 21 + 2 * depth, self.assumed)
            yield from self.lines(check.children, depth + self.listed)


def theorem_lines(theorem: Theorem, verbose: bool, listed: bool = True, brief: bool = False) -> Iterator[Line]:
    card = theorems.theorem_card(theorem, findings=False)
    yield from card_lines(card, verbose, brief)
    steps = _Steps(card.names, theorems.faults_of(theorem), verbose, listed, card.assumed)
    parts = [(section.title, list(steps.lines(section.checks))) for section in theorem.sections]
    for gap in theorem.gaps if listed else ():
        assumed = _rows(theorems.gap_rows(gap), card.names, 4)
        parts.append((theorems.gap_heading(gap), [*assumed, *steps.lines(gap.checks)]))
    for title, lines in parts:
        if lines:
            yield Line()
            if title:
                yield Line((("  ", ""),), ((visible(title), "bold"),))
            yield from lines


def audit_lines(audit: Audit, verbose: bool) -> Iterator[Line]:
    many = len(audit.theorems) > _FEW and not verbose
    for theorem in audit.theorems:
        listed = verbose or len(audit.theorems) == 1
        yield from theorem_lines(theorem, verbose, listed, brief=many and theorem.verdict == "proved")
        yield Line()
    if verbose and (lemmas := theorems.lemma_rows(audit)):
        yield from (Line(body=((theorems.LEMMAS, "bold"),)), *_rows(lemmas, (), 2), Line())
    if audit.instances:
        from . import instances

        yield Line(body=((instances.SCOPE, "dim"),))
        for card in instances.instance_cards(audit.instances):
            yield from card_lines(card, verbose)
            yield Line()
    yield Line((_verdict(audit.verdict), ("  ", "")), ((theorems.audit_headline(audit), "bold"),))


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join("".join(text for text, _ in (*line.margin, *line.body)).rstrip() for line in lines)


def print_lines(lines: Iterable[Line]) -> None:
    """Wrapped and coloured on a terminal. Elsewhere each entry keeps to one line, for grep."""
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        print(_encodable(as_text(lines)))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(color_system=None if os.environ.get("NO_COLOR") else "auto")
    for line in lines:
        margin, body = (Text.assemble(*[(_encodable(text), style) for text, style in spans]) for spans in line)
        for part in body.wrap(console, max(console.width - margin.cell_len, 20)):
            part.rstrip()
            console.print(margin + part, soft_wrap=True)
            margin = Text(" " * margin.cell_len)


def _encodable(text: str) -> str:
    """The text with whatever standard output cannot encode spelt out."""
    encoding = sys.stdout.encoding or "utf-8"
    if "≈".encode(encoding, "ignore") == b"":
        text = text.replace("≈", "~")
    return text.encode(encoding, "backslashreplace").decode(encoding)
