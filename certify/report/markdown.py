"""The report in Markdown. Formulas are code in the kernel's printing, so the file reads well unrendered too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from certify.audit.results import Check, Theorem
from certify.kernel.terms import Term

from . import instances, theorems
from .card import Card, Item, Phrase, Prose, Row, plain
from .escaping import paragraphs, split_math, visible
from .subjects import Audit

_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\s*\d+)([.)])(?=\s|$)")


def _text(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", visible(text)))


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _math(latex: str) -> str:
    """Safe also where the renderer knows no mathematics and reads it as Markdown."""
    if "`" in latex:
        return _code(latex)
    return "$" + latex.replace("<", r"\lt ").replace(">", r"\gt ").replace("](", "] (").strip() + "$"


def _prose(prose: str) -> str:
    return "".join(_text(text) + (latex and _math(latex)) for text, latex in split_math(visible(prose)))


class _Writer:
    def __init__(self, names: tuple[Term, ...] = ()) -> None:
        self.names = names

    def phrase(self, phrase: Phrase) -> str:
        return "".join(map(self.part, phrase))

    def part(self, part: str | Term) -> str:
        if isinstance(part, Term):
            return _code(plain((part,), self.names))
        return _prose(part) if isinstance(part, Prose) else _text(part)

    def item(self, item: Item) -> str:
        return self.phrase(item.phrase) + (f" ({self.phrase(item.aside)})" if item.aside else "")

    def rows(self, rows: Iterable[Row], indent: str = "") -> Iterator[str]:
        for row in rows:
            label = f"{indent}- **{_text(row.label)}:**"
            if len(row.items) == 1:
                yield f"{label} {self.item(row.items[0])}"
            else:
                yield label
                yield from (f"{indent}  - {self.item(item)}" for item in row.items)

    def checks(self, checks: Iterable[Check], faults: dict[int, Check], indent: str = "") -> Iterator[str]:
        for check in checks:
            verdict = f"**{check.verdict}**, " if check.verdict else ""
            head = _text(f"{check.kind} {check.label}".strip())
            yield f"{indent}- {verdict}line {check.line}, {head}: {self.phrase(theorems.statement(check))}"
            yield from self.rows(theorems.remarks(check, faults), indent + "  ")
            yield from self.checks(check.children, faults, indent + "  ")


def _card(card: Card, level: str) -> Iterator[str]:
    out = _Writer(card.names)
    file = f" From {_code(visible(card.file))}." if card.file else ""
    yield f"{level} {out.part(card.title)}"
    yield f"**{card.verdict.capitalize()}.** {out.phrase(card.headline)}{file}"
    yield "\n".join(out.rows(card.rows))
    if card.table:
        yield _table(card.table.header, ([out.phrase(cell) for cell in row] for row in card.table.rows))


def _table(header: tuple[str, ...], rows: Iterable[list[str]]) -> str:
    lines = [list(header), ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row) + " |" for row in lines)


def _theorem(theorem: Theorem) -> Iterator[str]:
    card, faults = theorems.theorem_card(theorem), theorems.faults_of(theorem)
    yield from _card(card, "##")
    yield from map(_prose, paragraphs(theorem.prose))
    out = _Writer(card.names)
    parts = [(s.title or "Steps", s.prose, [*out.checks(s.checks, faults)]) for s in theorem.sections]
    for gap in theorem.gaps:
        lines = [*out.rows(theorems.gap_rows(gap)), *out.checks(gap.checks, {})]
        parts.append((theorems.gap_heading(gap), gap.prose, lines))
    for title, prose, lines in parts:
        yield f"### {_prose(title)}"
        yield from map(_prose, paragraphs(prose))
        yield "\n".join(lines)


def to_markdown(audit: Audit) -> str:
    blocks = ["# Audit report", f"**{audit.verdict.capitalize()}.** {theorems.audit_headline(audit)}"]
    if len(audit.theorems) > 1:
        rows = ([_Writer().part(theorems.title(t)), t.verdict, theorems.trust(t) or "nothing"] for t in audit.theorems)
        blocks.append(_table(("Theorem", "Verdict", "Trusted besides the kernel"), rows))
    for theorem in audit.theorems:
        blocks += _theorem(theorem)
    if lemmas := theorems.lemma_rows(audit):
        blocks += [f"## {theorems.LEMMAS}", "\n".join(_Writer().rows(lemmas))]
    if audit.instances:
        blocks += ["## Instances", instances.SCOPE]
        blocks += [block for card in instances.instance_cards(audit.instances) for block in _card(card, "###")]
    return "\n\n".join(filter(None, blocks)) + "\n"
