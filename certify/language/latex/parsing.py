"""From LaTeX's tokens to the tree that plain text gives too. It is purely syntactic: meaning is decided afterwards."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..errors import Source
from ..tokens import Token
from ..tree import Node, builtin_call, nothing, shallow
from .atoms import doubted
from .bars import paired
from .cursor import Cursor
from .grouping import (
    CONNECTIVES,
    GAP,
    LATTICE,
    OTHER_SUMS,
    QUANTIFIERS,
    RELATIONS,
    SET_SIGNS,
    Pieces,
    grouped,
    has_comparison,
    has_relation,
    sign_of,
    spelling,
    split,
    without_layout,
)
from .lexing import Piece, TexToken, scanned
from .products import Products

_PAUSES = (",", ";", GAP)


def parse(source: Source, tokens: Sequence[TexToken], words: Callable[[Cursor], None] | None = None) -> Node:
    """A formula, a term or a whole display. `words` may join letters in a row, which TeX reads as a product."""
    pieces = without_layout(grouped(source, scanned(source, tokens)))
    while pieces and sign_of(pieces[-1]) in (".", ",", ";"):
        pieces.pop()
    return shallow(source, _Parser(source, words).formula(pieces, tokens[0].start if tokens else 0))


def _joined(kind: str, parts: Sequence[Node], value: object = None) -> Node:
    return Node(kind, min(part.start for part in parts), max(part.end for part in parts), tuple(parts), value)


class _Parser(Products):
    def __init__(self, source: Source, words: Callable[[Cursor], None] | None) -> None:
        super().__init__(source)
        self.words = words
        # What a bracket holds may be looked into before it is taken. Parsing it again would double the work each level.
        self.parsed: dict[int, tuple[Pieces, Node]] = {}

    def gather_word(self, cursor: Cursor) -> None:
        if self.words and not self.in_subscript:
            self.words(cursor)

    def formula(self, pieces: Pieces, offset: int) -> Node:
        if id(pieces) not in self.parsed:
            self.parsed[id(pieces)] = pieces, self.statement(pieces, offset)
        return self.parsed[id(pieces)][1]

    def statement(self, pieces: Pieces, offset: int) -> Node:
        if len(pieces) == 1 and pieces[0].text not in (GAP, "&"):
            return self.connected(pieces, offset)
        pieces = paired(self.source, without_layout(pieces))
        parts, signs = split(pieces, ("as",))
        if len(signs) == 1:
            claim = self.formula(_trimmed(parts[0]), offset)
            return _joined("as", [claim, self.formula(parts[1], signs[0].end)])
        at = next((at for at, piece in enumerate(pieces) if sign_of(piece) in QUANTIFIERS), len(pieces))
        parts, signs = split(pieces[:at], (r"\mid", ":"))
        if signs:
            sides = self.formula(parts[0], offset), self.formula(pieces[len(parts[0]) + 1 :], signs[0].end)
            return _joined("given", sides, ":" if signs[0].text == ":" else signs[0].node or "|")
        if at < len(pieces):
            return self.quantified(pieces[:at], pieces[at], pieces[at + 1 :])
        return self.listed(pieces, offset)

    def quantified(self, before: Pieces, quantifier: Piece, after: Pieces) -> Node:
        """A quantifier reaches to the end. One with no body after it speaks of the formula before it."""
        header, body = self.header(after)
        trails = bool(before) and sign_of(before[-1]) not in CONNECTIVES
        with self.deeper(quantifier.start):
            if trails and not split(after, (":",))[1]:
                header, body, before = after, _trimmed(before), ()
            if not body or not header:
                raise self.source.error(quantifier.start, "cannot read this quantifier", r"write \forall x > 0: ...")
            header = [piece._replace(text=",") if sign_of(piece) == quantifier.text else piece for piece in header]
            header = [piece for part in split(header, _PAUSES)[0] if part for piece in (*part, _comma(part[-1]))][:-1]
            parts = self.formula(body, quantifier.end), self.formula(header, quantifier.end), nothing(quantifier.start)
        node = _joined("over", parts, quantifier.text[1:])
        if not before:
            return node
        return self.listed([*before, Piece("node", "", node.start, node.end, node=node)], quantifier.start)

    def header(self, pieces: Pieces) -> tuple[Pieces, Pieces]:
        """The variables of a quantifier with their range, and its body."""
        parts, signs = split(pieces, {":", *QUANTIFIERS})
        if signs and signs[0].text == ":":
            return parts[0], pieces[len(parts[0]) + 1 :]
        if signs:
            return _trimmed(parts[0]), pieces[len(parts[0]) :]
        parts, length = split(pieces, _PAUSES)[0], 0
        dots = next((at for at, part in enumerate(parts[:3]) if spelling(part) == r"\dots"), 0)
        if dots:  # i = 1, ..., n
            length = sum(len(part) + 1 for part in parts[: dots + 2])
            return pieces[: length - 1], pieces[length:]
        for position, part in enumerate(parts[:-1]):
            subject = split(part, RELATIONS)[0][0]
            if position and self.symbol_length(subject) != len(subject):
                break
            length += len(part) + 1
            if has_relation(part):
                break
        return pieces[: max(length - 1, 0)], pieces[length:]

    def listed(self, pieces: Pieces, offset: int) -> Node:
        following = [*map(sign_of, pieces[1:]), ""]
        pieces = [piece for piece, sign in zip(pieces, following, strict=False) if (piece.text, sign) != (",", "and")]
        parts, signs = split(pieces, _PAUSES)
        if not signs:
            return self.connected(pieces, offset)
        offsets = [offset, *(sign.end for sign in signs)]
        items = [self.connected(part, place) for part, place in zip(parts, offsets, strict=True)]
        return _joined("list", items, "gap" if any(sign.text == GAP for sign in signs) else ",")

    def connected(self, pieces: Pieces, offset: int) -> Node:
        """Connectives bind as they do in plain text."""
        if not any(sign_of(piece) in CONNECTIVES for piece in pieces):
            return self.chain(pieces, offset)
        for words in (("=>", "<=>"), ("or",), ("and",)):
            parts, signs = split(pieces, words)
            if signs:
                nodes = [self.connected(parts[0], offset) if parts[0] else nothing(signs[0].start)]
                nodes += [self.connected(part, sign.end) for part, sign in zip(parts[1:], signs, strict=True)]
                if "=>" in words:
                    node = nodes[-1]
                    for left, sign in zip(nodes[-2::-1], signs[::-1], strict=True):
                        node = _joined(sign.text, [left, node], sign.start)
                    return node
                node = nodes[0]
                for right, sign in zip(nodes[1:], signs, strict=True):
                    node = _joined(sign.text, [node, right], sign.start)
                return node
        if sign_of(pieces[0]) != "not":
            return self.chain(pieces, offset)
        with self.deeper(pieces[0].start):
            inner = self.connected(pieces[1:], pieces[0].end)
        return Node("not", pieces[0].start, inner.end, (inner,))

    def chain(self, pieces: Pieces, offset: int) -> Node:
        parts, signs = split(pieces, RELATIONS)
        if not signs:
            return self.term(pieces, offset)
        sides, links = [self.term(parts[0], offset) if parts[0] else nothing(signs[0].start)], []
        for sign, part in zip(signs, parts[1:], strict=True):
            cursor = Cursor(self.source, part)
            note = self.script(cursor.scripts().lower, sign.end) if cursor.peek().text in ("_", "^") else None
            links.append(Token(sign.text, sign.text, sign.start, sign.end, note))
            sides.append(self.term(cursor.rest, sign.end))
        node = _joined("chain", sides, tuple(links))
        for before, member, after in zip(parts, parts[1:], parts[2:], strict=False):
            halves, lattice = split(member, LATTICE)
            if lattice and before and after and all(halves):  # it could join two formulas, or be a minimum
                left, right = self.quote([before[0], halves[0][-1]]), self.quote([halves[1][0], after[-1]])
                word = "and" if lattice[0].text == r"\wedge" else "or"
                text = self.source.text
                head, tail = text[before[0].start : member[0].start], text[member[-1].end : after[-1].end]
                bracketed = " ".join(f"{head}({self.quote(member)}){tail}".split())
                return doubted(node, rf"{left} \text{{ {word} }} {right}", bracketed)
        return node

    def term(self, pieces: Pieces, offset: int) -> Node:
        if not pieces:
            raise self.source.error(offset, "a term is missing here")
        if len(pieces) == 1 and pieces[0].kind == "node":
            parsed: Node = pieces[0].node
            return parsed
        parts, signs = split(pieces, (r"\over", r"\choose"))
        if len(signs) == 1:
            top, bottom = (self.term(part, signs[0].start) for part in parts)
            if signs[0].text == r"\over":
                return _joined("/", [top, bottom], "frac")
            return builtin_call("binomial", top.start, bottom.end, top, bottom)
        if pieces[0].text in (r"\cup", r"\cap") and len(pieces) > 1 and pieces[1].text == "_":
            pieces = [pieces[0]._replace(text=r"\big" + pieces[0].text[1:]), *pieces[1:]]
        for kinds in (SET_SIGNS, LATTICE):
            parts, signs = split(pieces, kinds)
            if signs:
                return self.lattice(parts, signs, kinds)
        return self.sum(Cursor(self.source, pieces))

    def lattice(self, parts: list[Pieces], signs: list[Piece], kinds: dict[str, str]) -> Node:
        """Minima and maxima, or unions and intersections. No convention says how tightly they bind."""
        node = self.term(parts[0], signs[0].start)
        for sign, part in zip(signs, parts[1:], strict=True):
            node = _joined("meet", [node, self.term(part, sign.end)], kinds[sign.text])
        if other := next((sign.text for sign in signs if sign.text != signs[0].text), None):
            return doubted(node, f"(a {signs[0].text} b) {other} c", f"a {signs[0].text} (b {other} c)")
        for at, part in enumerate(parts):
            terms, plus = split(part, ("+", "-"))
            if plus and (at == 0 or terms[0] or len(plus) > 1) and not has_comparison(part):
                name, shown = signs[0].text, self.quote(part)
                if at == 0:
                    other, head, last = self.quote(parts[1]), self.quote([part[0], plus[-1]]), self.quote(terms[-1])
                    return doubted(node, f"({shown}) {name} {other}", f"{head} ({last} {name} {other})")
                other, first, tail = self.quote(parts[at - 1]), self.quote(terms[0]), self.quote([plus[0], part[-1]])
                return doubted(node, f"{other} {name} ({shown})", f"({other} {name} {first}) {tail}")
        return node

    def sum(self, cursor: Cursor) -> Node:
        total = self.signed(cursor)
        while (sign := cursor.peek()).text in ("+", "-") or sign.text in OTHER_SUMS:
            cursor.take()
            parts = [total, self.signed(cursor)]
            total = _joined(sign.text, parts, sign.start) if sign.text in "+-" else _joined("opaque", parts, sign.text)
        if cursor:
            raise self.source.error(cursor.peek().start, f"cannot read `{self.quote([cursor.peek()])[:60]}` here")
        return total

    def signed(self, cursor: Cursor) -> Node:
        sign = cursor.peek()
        if sign.text not in ("+", "-") and sign.text not in OTHER_SUMS:
            return self.product(cursor)
        cursor.take()
        with self.deeper(sign.start):
            inner = self.signed(cursor)
        if sign.text == "+":
            return inner
        return Node("neg" if sign.text == "-" else "opaque", sign.start, inner.end, (inner,), sign.text)


def _trimmed(pieces: Pieces) -> Pieces:
    while pieces and sign_of(pieces[-1]) in _PAUSES:
        pieces = pieces[:-1]
    return pieces


def _comma(after: Piece) -> Piece:
    return Piece("sign", ",", after.end, after.end)
