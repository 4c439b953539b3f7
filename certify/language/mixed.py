"""A statement of a proof file that holds LaTeX or a phrase. Each formula is parsed by itself and becomes a token,
while labels, sources and the lines of a chain stay plain text."""

from __future__ import annotations

import re
from collections.abc import Collection

from .errors import Source
from .latex.names import alike
from .notation import RELATIONS
from .phrases import has_verb
from .texts import is_latex, latex_tree, phrase_tree
from .tokens import Token, tokenize
from .tree import Node, scripted

STRING = r""""[^"\n]*"|[“„][^“”"\n]*[”“"]"""

_LINKS = {
    spelling: sign for sign, row in RELATIONS.items() for spelling in f"{sign} {row.commands} {row.plain}".split()
}
_LINK = "|".join(re.escape(spelling) for spelling in sorted(_LINKS, key=len, reverse=True))
_MARK = re.compile(
    rf"{STRING}|\n[\s&]*(?P<link>{_LINK})(?![a-zA-Z_>])|\\[a-zA-Z]+|\\.|:=|[<>!]?=>?|[][(){{}},:]"
    r"|\b(?:by|from|given|with|at)\b"
)
_OPENING = ("(", "[", "{", r"\{", r"\langle")
_CLOSING = (")", "]", "}", r"\}", r"\rangle")
_DECLARING = ("fix", "let", "constant", "define", "minimize", "maximize", "obtain")
_LEMMAS = ("lemma", "routine", "rewrite")


def mixed_tokens(source: Source, start: int, end: int, keyword: str, names: Collection[str]) -> list[Token]:
    known, tokens, depth = set(names), list[Token](), 0
    declaring = keyword in (*_DECLARING, *_LEMMAS)
    lists = keyword in _LEMMAS  # whether a round bracket opens a list of parameters, or of a lemma's arguments
    in_list = quantified = False
    for found in _MARK.finditer(source.text, start, end):
        mark = found[0]
        quantified = quantified or (not depth and mark in (r"\forall", r"\exists"))
        if not depth and lists and mark == (")" if in_list else "("):
            in_list = not in_list
        elif mark in _OPENING or mark in _CLOSING:
            depth += 1 if mark in _OPENING else -1
            continue
        elif depth or not (found["link"] or _ends_formula(mark, declaring, quantified)):
            continue
        tokens += _stretch(source, start, found.start(), known, declaring)
        if found["link"]:
            tokens.append(Token(_LINKS[found["link"]], _LINKS[found["link"]], *found.span("link")))
        else:
            tokens += tokenize(source, *found.span())
        if declaring:
            known.update(token.text for token in tokens if token.kind == "name")
        if mark in ("=", ":=", "with") or (mark == ":" and keyword in _LEMMAS and not in_list):
            declaring = lists = False
        start, quantified, lists = found.end(), False, lists or mark == "by"
    return tokens + _stretch(source, start, end, known, declaring)


def _ends_formula(mark: str, declaring: bool, quantified: bool) -> bool:
    if mark in (",", ":"):
        return not quantified
    return declaring if mark in ("=", ":=") else mark[0] not in "\\<>!="


def _stretch(source: Source, start: int, end: int, known: Collection[str], declaring: bool) -> list[Token]:
    text = source.text[start:end]
    if not text.strip("$&\\ \n\t"):
        return []
    if has_verb(text):
        return [_token(phrase_tree(source, start, end, known, closed=True))]
    if not is_latex(text) and "&" not in text:
        return tokenize(source, start, end)
    node = latex_tree(source, start, end, known, closed=not declaring)
    if node.kind != "chain" or any(sign.kind not in (*RELATIONS, "in") for sign in node.value):
        return _side(node, known, declaring)
    tokens = _side(node.parts[0], known, declaring)
    for sign, side in zip(node.value, node.parts[1:], strict=True):
        tokens += [sign, *_side(side, known, declaring=False)]
    return tokens


def _side(node: Node, known: Collection[str], declaring: bool) -> list[Token]:
    """A symbol by itself becomes a name, since a statement may want one there."""
    symbol = scripted(node)
    if symbol and symbol.name:
        found = alike(symbol.name, known)
        if declaring or len(found) == 1:
            return [Token("name", found[0] if len(found) == 1 else symbol.name, node.start, node.end)]
    if declaring and node.kind == "row" and [part.value for part in node.parts[1:]] == ["()"]:
        head, bracket = node.parts
        tokens = _side(head, known, declaring)
        for at, part in enumerate(bracket.parts):
            sign = "," if at else "("
            tokens += [Token(sign, sign, part.start, part.start), *_side(part, known, declaring)]
        return [*tokens, Token(")", ")", bracket.end - 1, bracket.end)]
    return [] if node.kind == "nothing" else [_token(node)]


def _token(node: Node) -> Token:
    return Token("latex", "a formula", node.start, node.end, node)
