"""From one text, in whichever syntax it has, to its tree."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

from .errors import InputError, Source
from .latex.names import alike
from .phrases import has_verb, phrase
from .syntax import Parser
from .tokens import MAX_CHARACTERS, tokenize
from .tree import Node, shallow

# What Python or JSON makes of \frac, \beta, \alpha, \varepsilon, \theta, \rho, \nu and their like.
SHORT = 60  # characters
_LOST_BACKSLASH = re.compile("[\a\b\f\v]|\t(?:[a-z]{2}|o\\b)|\r[a-z]|\n(?:eq?|u|ot|otin|eg|mid|abla)\\b")


def is_latex(text: str) -> bool:
    return any(mark in text for mark in "\\{}$")


def latex_tree(source: Source, start: int, end: int, names: Collection[str], closed: bool) -> Node:
    """`names` are the declared ones, and `closed` says whether only those exist."""
    from .latex.lexing import lex
    from .latex.parsing import parse
    from .latex.words import Vocabulary

    if end - start > MAX_CHARACTERS:
        raise source.error(start, f"a formula may have at most {MAX_CHARACTERS:,} characters", "split it into steps")
    tokens = [token for token in lex(source.text, start, end) if token.text not in (r"\[", r"\]", r"\(", r"\)")]
    if not tokens:
        raise source.error(start, "a term is missing here")
    return parse(source, tokens, Vocabulary(lambda word: bool(alike(word, names)), closed).gather)


def phrase_tree(source: Source, start: int, end: int, names: Collection[str], closed: bool) -> Node:
    def part(first: int, last: int) -> Node:
        word = source.text[first:last].strip()
        if re.fullmatch(r"[A-Za-z]{2,}\w*|\w+_[a-z]{2,}", word):  # a plain name, such as `mu` or `x_star`
            return Node("name", first, last, (), word)
        return latex_tree(source, first, last, names, closed)

    if end - start > 1000:
        raise source.error(start, "a phrase may have at most 1,000 characters", "split it")
    return phrase(source, start, end, part)


def plain_tree(source: Source) -> Node:
    parser = Parser(source, tokenize(source, 0, len(source.text)), 0, {})
    parts = parser.listed(parser.formula) if source.file.startswith("assumption") else [parser.formula()]
    parser.finish()
    node = parts[0] if len(parts) == 1 else Node("list", parts[0].start, parts[-1].end, tuple(parts), ",")
    return shallow(source, node)


@lru_cache(maxsize=1024)
def _assumption_tree(text: str) -> Node | None:
    """The tree of a plain assumption. The claims of a batch repeat a few, such as `n >= 1`, over and over."""
    if _LOST_BACKSLASH.search(text) or has_verb(text) or is_latex(text):
        return None
    with suppress(InputError):  # the caller meets it again, and can say which assumption this is
        return plain_tree(Source("assumption", text))
    return None


def tree_of(source: Source, names: Collection[str], closed: bool) -> Node:
    is_short = len(source.text) <= SHORT and source.file.startswith("assumption")
    if is_short and (tree := _assumption_tree(source.text)):
        return tree
    if lost := _LOST_BACKSLASH.search(source.text):
        message = r"a LaTeX command, such as \frac or \nu, was read as a control character"
        raise InputError(message, source.file, fix=f"write each backslash twice, or use a raw string ({lost[0]!r})")
    if has_verb(source.text):
        return phrase_tree(source, 0, len(source.text), names, closed)
    return latex_tree(source, 0, len(source.text), names, closed) if is_latex(source.text) else plain_tree(source)
