"""What a page explains at its end: the lemmas that it names, and the library's notation that it uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from certify.audit.results import Lemma
from certify.bundled import LIBRARY
from certify.kernel.logic.functions import applied
from certify.kernel.terms import BINDERS, Sort, Term, subterms, variable
from certify.language.layout import sentences

from .card import Item, Phrase
from .familiar import UNIT, familiar

_DECLARED = re.compile(r"\s*(\w+)(?:\((.*)\)\s*:)?", re.DOTALL)
_ANY_SPACE = "Any measurable space."
_UNIT_VECTOR = "The vector whose entry j is 1, and whose other entries are 0."
_EXTENDED = "A number in [0, ∞]."


class Declared(NamedTuple):
    parameters: tuple[str, ...]
    prose: str


class Entry(NamedTuple):
    lemma: Lemma
    anchor: str
    uses: dict[str, str]  # the anchor of each place that names it, with a name for that place


class Lemmas:
    """The lemmas of one page. Two files may each have a lemma of one name."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, Term | None], Entry] = {}

    def anchor(self, lemma: Lemma, used_at: str, place: str) -> str:
        key = lemma.name, lemma.statement
        entry = self._entries.setdefault(key, Entry(lemma, f"lemma-{len(self._entries) + 1}", {}))
        entry.uses[used_at] = place
        return entry.anchor

    def entries(self, trusted: bool) -> list[Entry]:
        found = [entry for entry in self._entries.values() if bool(entry.lemma.source) == trusted]
        return sorted(found, key=lambda entry: entry.lemma.name)

    def statements(self) -> list[Term]:
        return [statement for _, statement in self._entries if statement is not None]


@cache
def _declarations() -> dict[tuple[str, str], Declared]:
    """The library's sorts and symbols that have prose, by their keyword and name."""
    found = {}
    for path in sorted(LIBRARY.glob("base*.proof")):
        for sentence in sentences(str(path), path.read_text(encoding="utf-8")):
            if sentence.keyword in ("sort", "symbol") and sentence.prose and (head := _DECLARED.match(sentence.text)):
                untyped = re.sub(r"\([^()]*\)", "", re.sub(r"\([^()]*\)", "", head[2] or ""))
                parameters = tuple(part.partition(":")[0].strip() for part in untyped.split(",") if part)
                found[sentence.keyword, head[1]] = Declared(parameters, " ".join(sentence.prose))
    return found


def _sort_names(sort: Sort) -> Iterator[str]:
    yield sort.name
    for part in sort.args:
        yield from _sort_names(part)


def _example(symbol: Term, parameters: Iterable[str]) -> Term:
    """The symbol applied to variables that are named as in its prose."""
    arguments, sort = [], symbol.sort
    for name in parameters:
        arguments.append(variable(name, sort.args[0]))
        sort = sort.args[1]
    return applied(symbol, *arguments)


def legend(terms: Iterable[Term]) -> list[tuple[Phrase, Item]]:
    """Each sort and symbol of the library that the terms show, with its meaning."""
    parts = subterms(*map(familiar, terms))
    symbols = {part.name: part for part in reversed(parts) if part.op == "symbol"}
    shown = [part.data[1] if part.op in BINDERS else part.sort for part in parts if part.op in ("var", *BINDERS)]
    sorts = {name for sort in shown for name in _sort_names(sort)}
    meanings: list[tuple[Phrase, Item]] = []
    if any(name.startswith("'") and name != "'outcome" for name in sorts):
        meanings.append((("'a, 'b",), Item((_ANY_SPACE,))))
    if "extended" in sorts:
        meanings.append((("extended",), Item((_EXTENDED,))))
    for (keyword, name), (parameters, prose) in _declarations().items():
        if keyword == "sort" and name in sorts:
            meanings.append(((name,), Item((prose,))))
        elif keyword == "symbol" and name in symbols:
            meanings.append(
                ((_example(symbols[name], parameters),), Item((prose,), (f"{name}({', '.join(parameters)})",)))
            )
    if UNIT in symbols:
        meanings.append(((_example(symbols[UNIT], "j"),), Item((_UNIT_VECTOR,), ("unit(j)",))))
    return meanings
