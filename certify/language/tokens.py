"""Cutting text into names, numbers and signs, with every spelling of a sign reduced to one."""

from __future__ import annotations

import re
import unicodedata
from typing import Any, NamedTuple

from ..kernel.printing import WORD
from .errors import Source
from .notation import RELATIONS

MAX_CHARACTERS = 100_000  # in one formula or statement

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""[\s\u200b\u2060\ufeff]*(?:
      (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    | (?P<name>{WORD}['′]*)
    | (?P<string>"[^"\n]*"|[“„][^“”"\n]*[”“"])
    | (?P<power>⁻?[{_SUPERSCRIPTS}]+)
    | (?P<sign>!(?===)|\*\*|<=>|[<>=]~|[<>=!:]=|=>|=<|->|\.\.|&&|<>|[^\s\u200b\u2060\ufeff])
    )""",
    re.VERBOSE,
)
_SPELLINGS = {
    spelling: sign
    for sign, spellings in {
        "^": "** ˆ",
        **{sign: row.plain for sign, row in RELATIONS.items()},
        "=": "== := ≔",
        "-": "− – ‐ ‑",
        "*": "· × ⋅ ∙ ∗",
        "/": "÷ ∕ ⁄",
        "=>": "⇒ ⟹",
        "<=>": "⇔ ⟺",
        "->": "→",
        "|": "∣",
        "and": "∧",
        "or": "∨",
        "not": "¬",
        "forall": "∀",
        "exists": "∃",
        "in": "∈",
    }.items()
    for spelling in spellings.split()
}
_SLANTED = re.compile("MATHEMATICAL (ITALIC|MONOSPACE|SANS-SERIF (?!BOLD))|PLANCK CONSTANT$|FULLWIDTH|.*(T|C) SMALL E$")
RESERVED = frozenset({"and", "or", "not", "forall", "exists", "fun"})


class Token(NamedTuple):
    kind: str  # "number", "name", "string", "end", or the sign or reserved word itself
    text: str
    start: int
    end: int
    node: Any = None  # the tree of a stretch of LaTeX, or of a relation's subscript


def upright(text: str) -> str:
    """Mathematical italics, as a PDF or an editor gives them, are the ordinary letters. Bold ones are not."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize("NFKC", c) if _SLANTED.match(unicodedata.name(c, "")) else c for c in text)


def tokenize(source: Source, start: int, end: int) -> list[Token]:
    """The tokens of `source.text[start:end]`, without a closing one."""
    if end - start > MAX_CHARACTERS:
        raise source.error(start, f"a formula may have at most {MAX_CHARACTERS:,} characters", "split it into steps")
    tokens = []
    while found := _TOKEN.match(source.text, start, end):
        kind = found.lastgroup or ""
        text, first, start = found[kind], found.start(kind), found.end()
        if kind == "sign" or text in RESERVED:
            kind = text = _SPELLINGS.get(text, text)
        elif kind == "name" and not text.isascii():
            text = unicodedata.normalize("NFC", upright(text)).replace("′", "'")
        elif kind == "string":
            text = text[1:-1]
        elif kind == "power":
            tokens.append(Token("^", "^", first, first))
            kind, text = "number", unicodedata.normalize("NFKC", text)
        tokens.append(Token(kind, text, first, start))
    return tokens
