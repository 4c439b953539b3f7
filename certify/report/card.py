"""What a report says about one result, apart from any format. Every format words a result through its card."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from certify.kernel.printing import show
from certify.kernel.terms import Term, subterms

from .escaping import visible


class Prose(str):
    """A user's text, in which `$...$` is LaTeX. Any other string is shown literally."""


class LemmaName(str):
    """A page links it to the lemma's statement."""


Phrase = tuple[str | Term, ...]


class Item(NamedTuple):
    phrase: Phrase
    aside: Phrase = ()  # a label, a source or a caveat
    line: int = 0  # of the check that the aside names, for a link


class Row(NamedTuple):
    label: str
    items: tuple[Item, ...]
    detail: bool = False  # left out of a brief summary
    typeset_label: str = ""  # prose that a page shows in place of the label


class Table(NamedTuple):
    header: tuple[str, ...]
    rows: tuple[tuple[Phrase, ...], ...]


class Card(NamedTuple):
    verdict: str  # one of the audit's, or "checked", "evidence", "failed", "verified", "rejected"
    title: str
    headline: Phrase = ()
    rows: tuple[Row, ...] = ()
    table: Table | None = None
    file: str = ""
    names: tuple[Term, ...] = ()  # the declared variables, which may hide a built-in such as e
    assumed: tuple[Term, ...] | None = None  # if given, a terminal shows E[X] and the like, under these assumptions


def tone(verdict: str) -> str:
    """The verdict's colour, by name."""
    if verdict in ("proved", "checked", "verified"):
        return "good"
    if verdict in ("refuted", "vacuous", "invalid", "failed", "rejected", "suspect"):
        return "bad"
    return "open" if verdict in ("unknown", "conditional", "needs", "open", "unread") else "trusted"


def row(label: str, *phrases: Phrase, detail: bool = False) -> Row:
    return Row(label, tuple(Item(phrase) for phrase in phrases if phrase), detail)


def filled(*rows: Row) -> tuple[Row, ...]:
    return tuple(row for row in rows if row.items)


def joined(phrases: Iterable[Phrase], separator: str = ", ") -> Phrase:
    return tuple(part for phrase in phrases for part in (separator, *phrase))[1:]


def as_meant(term: Term) -> Term:
    """The term with the positive part that the library's E takes written out."""
    if not any(part.op == "symbol" for part in subterms(term)):
        return term  # and most of the kernel need not be imported
    from certify.kernel.describing import with_positive_parts

    return with_positive_parts(term)


@lru_cache(maxsize=4096)  # every format prints the same formulas
def printed(term: Term, names: tuple[Term, ...] = ()) -> str:
    return show(as_meant(term), names)


def plain(phrase: Phrase, names: tuple[Term, ...] = (), assumed: tuple[Term, ...] | None = None) -> str:
    """The phrase on one line, with formulas as the kernel prints them or, given `assumed`, as a paper would."""

    def text(term: Term) -> str:
        if assumed is None:
            return printed(term, names)
        from certify.language.presentation import readable

        return readable(as_meant(term), (*names, *assumed))

    return visible("".join(part if isinstance(part, str) else text(part) for part in phrase))


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def sentence(text: str) -> str:
    """The text with a full stop. Its first letter is left alone, because it may be a variable."""
    return text if not text or text.endswith((".", "!", "?")) else text + "."
