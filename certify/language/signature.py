"""The library's symbols, read without its lemmas, so that notation can use them at little cost."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

from ..bundled import LIBRARY
from ..kernel.terms import REAL, Term, arrow, make
from .errors import Source
from .syntax import Parser
from .tokens import tokenize


def declared_sort(parser: Parser) -> tuple[str, int]:
    """What follows the word `sort`: a name, and the number of its arguments."""
    name, count = parser.expect("name", "a name").text, 0
    if parser.accept("("):
        count = len(parser.listed(parser.sort))
        parser.expect(")")
    parser.finish()
    return name, count


def declared_symbol(parser: Parser) -> Term:
    """What follows the word `symbol`."""
    name = parser.take().text if parser.next.kind in ("+", "*") else parser.expect("name", "a name").text
    sources = [group.sort or REAL for group in parser.parameters() for _ in group.names]
    parser.expect(":")
    sort = parser.sort()
    parser.finish()
    for source in reversed(sources):
        sort = arrow(source, sort)
    return make("symbol", data=(name, sort))


@cache
def library_symbols() -> Mapping[str, tuple[Term, ...]]:
    sorts: dict[str, int] = {}
    symbols: dict[str, tuple[Term, ...]] = {}
    for module in ("base", "base_linear", "base_random"):
        path = LIBRARY / f"{module}.proof"
        source = Source(str(path), path.read_text(encoding="utf-8"))
        for line in re.finditer(r"^(sort|symbol) ([^#\n]*)", source.text, re.MULTILINE):
            parser = Parser(source, tokenize(source, *line.span(2)), line.end(), sorts)
            if line[1] == "sort":
                sorts.update([declared_sort(parser)])
            else:
                symbol = declared_symbol(parser)
                symbols[symbol.name] = (*symbols.get(symbol.name, ()), symbol)
    return symbols
