"""The grammar of what stands by itself: numbers, letters with their accents and scripts, brackets, fractions, roots."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError, Source
from ..syntax import decimal
from ..tree import Node, builtin_call, nothing
from .cursor import Cursor, Scripts, suffix
from .grouping import MAX_NESTING, Pieces, spelling
from .lexing import Piece
from .names import ACCENTS, FONTS, LETTERS

_BRACKETS = {"⦃⦄": "{}"} | {pair: pair for pair in ("()", "[]", "(]", "[)", "||", "‖‖", "⟨⟩", ".|")}
_ROUNDINGS = {"⌊⌋": "floor", "⌈⌉": "ceil"}
_SYMBOLS = {r"\infty": "infinity", r"\emptyset": "false"}
_TIGHT = ("name", "number", "tuple", "sub", "mark", "opaque", "call", "builtin")


class Atoms(ABC):
    def __init__(self, source: Source) -> None:
        self.source, self.depth, self.in_subscript = source, 0, False

    @abstractmethod
    def formula(self, pieces: Pieces, offset: int) -> Node:
        """All of the pieces as a formula, a term or a list. `offset` places the error if there are none."""

    def quote(self, pieces: Pieces) -> str:
        return self.source.quote(pieces[0], pieces[-1]) if pieces else ""

    @contextmanager
    def deeper(self, offset: int) -> Iterator[None]:
        if self.depth >= MAX_NESTING:
            raise self.source.error(offset, f"a formula may nest at most {MAX_NESTING} deep", "name parts with `let`")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def script(self, pieces: Pieces, offset: int, lower: bool = True) -> Node:
        """A script may hold anything, so one that is no term is opaque."""
        if not pieces:
            return nothing(offset)
        start, end = pieces[0].start, pieces[-1].end
        is_label = pieces[0].kind == "word" and pieces[0].text != "e"
        if len(pieces) == 1 and (is_label or pieces[0].text in (r"\min", r"\max")):
            return Node("name", start, end, (), pieces[0].text.lstrip("\\"))
        outer, self.in_subscript = self.in_subscript, lower or self.in_subscript
        try:
            return self.formula(pieces, offset)
        except InputError as why:
            if not lower and "is missing" not in why.message:
                raise
            return Node("opaque", start, end, (), spelling(pieces))
        finally:
            self.in_subscript = outer

    def scripted(self, base: Node, scripts: Scripts, end: int) -> Node:
        """The subscript is innermost, then come the marks, and then the exponent."""
        start, end = base.start, max(base.end, end)
        if scripts.lower:
            inner_end = end if not (scripts.marks or scripts.upper) else max(base.end, scripts.lower[-1].end)
            base = _subscripted(base, self.script(scripts.lower, end), suffix(scripts.lower), inner_end)
        for mark in scripts.marks:
            base = Node("mark", start, end, (base,), mark)
        if scripts.upper:
            exponent = self.script(scripts.upper, end, lower=False)
            may_be_label = scripts.braced and len(scripts.upper) == 1 and scripts.upper[0].text == "()"
            base = Node("^", start, end, (base, exponent), "label" if may_be_label else None)
        return base

    def suffixes(self, base: Node, cursor: Cursor) -> Node:
        base = self.factorial(base, cursor)
        return self.factorial(self.scripted(base, cursor.scripts(), cursor.end), cursor)

    def factorial(self, base: Node, cursor: Cursor) -> Node:
        if not cursor.accept("!"):
            return base
        node = Node("!", base.start, cursor.end, (base,))
        if cursor.accept("!"):
            readings = f"({self.source.quote(base)}!)!", "the double factorial, which is not built in"
            return doubted(Node("opaque", base.start, cursor.end, (base,), "!!"), *readings)
        return node

    def atom(self, cursor: Cursor) -> Node:
        piece = cursor.peek()
        if piece.kind == "digit" or _is_decimal_point(cursor):
            return self.number(cursor)
        cursor.take()
        command = piece.text[1:] if piece.text.startswith("\\") else ""
        if piece.kind == "end":
            raise self.source.error(piece.start, "a term is missing here")
        if piece.kind in ("letter", "word") or command in LETTERS:
            kind = "builtin" if (piece.kind, piece.text) == ("word", "e") else "name"
            return Node(kind, piece.start, piece.end, (), command or re.sub(r"[^\w']+", "_", piece.text))
        if piece.kind == "group":
            return self.group(piece, cursor)
        if piece.text in _SYMBOLS:
            return Node("builtin", piece.start, piece.end, (), _SYMBOLS[piece.text])
        if command in ACCENTS or command in FONTS:
            inner = self.script(cursor.argument(), piece.end)
            return _dressed(inner, ACCENTS.get(command) or FONTS[command])._replace(start=piece.start, end=cursor.end)
        if command in ("frac", "binom"):
            return self.fraction(piece, cursor)
        if command == "sqrt":
            degree = [self.formula(cursor.take().inside, piece.end)] if cursor.peek().text == "[]" else []
            radicand = self.formula(cursor.argument(), piece.end)
            return builtin_call("root" if degree else "sqrt", piece.start, cursor.end, radicand, *degree)
        arguments = []
        while command and cursor.peek().text == "{}":
            arguments.append(self.script(cursor.take().inside, piece.end))
        return Node("opaque", piece.start, cursor.end, tuple(arguments), piece.text)

    def number(self, cursor: Cursor) -> Node:
        start, text = cursor.peek().start, ""
        while not (text and cursor.peek().spaced):
            is_point = "." not in text and _is_decimal_point(cursor)
            if cursor.peek().kind != "digit" and not is_point:
                break
            text += cursor.take().text
        return Node("number", start, cursor.end, (), decimal(self.source, start, text))

    def fraction(self, command: Piece, cursor: Cursor) -> Node:
        above, below = cursor.argument(last=False), cursor.argument()
        top, bottom = self.formula(above, command.end), self.formula(below, command.end)
        if command.text == r"\binom":
            return builtin_call("binomial", command.start, cursor.end, top, bottom)
        node = Node("/", command.start, cursor.end, (top, bottom), "frac")
        if cursor.peek().text == "^":
            exponent = self.quote([cursor.peek(1)])
            numerator = rf"\frac{{({self.quote(above)})^{exponent}}}{{{self.quote(below)}}}"
            cursor.doubts.append((f"({self.source.quote(node)})^{exponent}", numerator))
        return node

    def items(self, group: Piece) -> tuple[Node, ...]:
        """What commas part in a bracket."""
        if not group.inside:
            return ()
        inner = self.formula(group.inside, group.start)
        return inner.parts if inner.kind == "list" and inner.value == "," else (inner,)

    def group(self, group: Piece, cursor: Cursor) -> Node:
        if group.text == "{}":
            return self.braces(group, cursor)
        if group.text in _ROUNDINGS:
            return builtin_call(_ROUNDINGS[group.text], group.start, group.end, *self.items(group))
        if group.text not in _BRACKETS:
            return Node("opaque", group.start, group.end, (), spelling([group]))
        if group.node:
            cursor.doubts.append(group.node)
        return Node("tuple", group.start, group.end, self.items(group), _BRACKETS[group.text])

    def braces(self, group: Piece, cursor: Cursor) -> Node:
        """Braces do not print, so what they group must not matter."""
        inner = self.formula(group.inside, group.start)
        before = cursor.pieces[cursor.at - 2].text if cursor.at > 1 else "+"
        after, shown = cursor.peek().text, self.quote(group.inside)
        readings = f"({shown}), as the braces group it,", f"{shown}, as it prints"
        if inner.kind in _TIGHT or (inner.kind == "/" and inner.value == "frac" and after != "^"):
            return inner
        is_power = after == "^" and spelling([cursor.peek(1)]) not in (r"\top", "T", "*", r"\star")
        if is_power or after == "!" or before == "/":
            return doubted(inner, *readings, kind="loose" if inner.kind == "row" else "doubt")
        stands_alone = before == "+" and after in ("", "+", "-")
        follows_function = before in (r"\exp", r"\log", r"\ln") and inner.kind == "neg"
        if inner.kind in ("+", "-", "neg") and not (stands_alone or follows_function):
            return doubted(inner, *readings)
        return inner


def doubted(usual: Node, first: str, second: str, kind: str = "doubt") -> Node:
    """What has two readings. A `loose` row has only one, if it turns out to be a function with its argument."""
    return Node(kind, usual.start, usual.end, (usual,), (first, second))


def _is_decimal_point(cursor: Cursor) -> bool:
    return cursor.peek().text == "." and cursor.peek(1).kind == "digit" and not cursor.peek(1).spaced


def _subscripted(base: Node, index: Node, name: str | None, end: int) -> Node:
    if base.kind == "mark":  # {x^*}_i is x_i^*
        return base._replace(parts=(_subscripted(base.parts[0], index, name, end),), end=end)
    return Node("sub", base.start, end, (base, index), name)


def _dressed(node: Node, dress: str) -> Node:
    """An accent or a font is part of a letter's name."""
    if node.kind == "name":
        return node._replace(value=f"{node.value}_{dress}")
    if node.kind == "number" and dress in FONTS.values():
        return node
    if node.kind in ("sub", "mark") and node.parts[0].kind in ("name", "sub"):
        return node._replace(parts=(_dressed(node.parts[0], dress), *node.parts[1:]))
    return Node("opaque", node.start, node.end, (node,), dress)
