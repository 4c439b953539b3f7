"""Matching brackets, and dropping what only lays a formula out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..errors import Source
from ..notation import COMPARISONS
from ..notation import RELATIONS as KNOWN_RELATIONS
from .lexing import Piece

MAX_NESTING = 50

Pieces = Sequence[Piece]

# `?` is a relation with a note that changes its meaning, such as equality in distribution.
RELATIONS = frozenset(KNOWN_RELATIONS) | {":=", "=:", "in", "->", r"\perp", *"∉↓↑≈≪≫≡∝↦←?"}
CONNECTIVES = frozenset({"and", "or", "not", "=>", "<=>"})
QUANTIFIERS = frozenset({r"\forall", r"\exists"})
LATTICE = {r"\wedge": "wedge", r"\vee": "vee"}
SET_SIGNS = {r"\cup": "union", r"\cap": "intersection", r"\setminus": "difference"}
OTHER_SUMS = frozenset({r"\pm", r"\mp", r"\oplus"})
OTHER_PRODUCTS = frozenset({r"\otimes", r"\odot", r"\circ", r"\bmod", r"\mod", r"\star", r"\bullet", r"\oslash"})
OPERATORS = frozenset({"+", "-", "*", "/", *LATTICE, *SET_SIGNS}) | OTHER_SUMS | OTHER_PRODUCTS
GAP = r"\quad"
SEPARATORS = RELATIONS | CONNECTIVES | QUANTIFIERS | {GAP, ",", ";", ":", r"\mid", "as"}

_CLOSERS = {"(": ")]", "[": "])", "{": "}", "⦃": "⦄", "⌊": "⌋", "⌈": "⌉", "⟨": "⟩"}
_DELIMITERS = frozenset("()[]⦃⦄⌊⌋⌈⌉⟨⟩|‖")
_DOUBLE_STRUCK = {"E": "𝔼", "P": "ℙ", "V": "𝕍", "1": "𝟙", "I": "𝕀"}
_MEANINGFUL_NOTES = frozenset({"d", "D", "p", "P", "L", "law", "dist", "?", ".", r"\mathcal D", r"\mathcal L", "ℙ"})


def sign_of(piece: Piece) -> str:
    return piece.text if piece.kind == "sign" else ""


def grouped(source: Source, flat: Pieces) -> list[Piece]:
    """The pieces with brackets as groups. Undirected bars are paired later, in `bars`."""
    stack: list[tuple[Piece, list[Piece]]] = []
    pieces: list[Piece] = []
    for piece in _rejoined(flat):
        sign, directed_bar = sign_of(piece), piece.text in ("|", "‖")
        if piece.size == "L" or (directed_bar and piece.size == "l") or _opens(piece):
            if len(stack) >= MAX_NESTING:
                raise source.error(
                    piece.start, f"brackets may nest at most {MAX_NESTING} deep", "name parts with `let`"
                )
            stack.append((piece, pieces))
            pieces = []
        elif piece.size == "R" or (directed_bar and piece.size == "r") or _closes(sign):
            if not stack:
                raise source.error(piece.start, f"this `{source.quote(piece)}` closes nothing", "remove it")
            opening, outer = stack.pop()
            fits = sign in _CLOSERS.get(opening.text, opening.text) or sign.startswith(r"\end")
            if not fits and (opening.size, piece.size) != ("L", "R"):
                raise source.error(piece.start, f"this does not close the `{source.quote(opening)}` before it")
            start, end = min(opening.start, piece.start), max(opening.end, piece.end)
            outer.append(Piece("group", opening.text + sign, start, end, opening.spaced, "", tuple(_plain(pieces))))
            pieces = outer
        else:
            pieces.append(piece)
    if stack:
        raise source.error(stack[-1][0].start, f"this `{source.quote(stack[-1][0])}` is never closed", "close it")
    return _plain(pieces)


def _opens(piece: Piece) -> bool:
    return piece.size != "R" and (sign_of(piece) in _CLOSERS or sign_of(piece).startswith(r"\begin"))


def _closes(sign: str) -> bool:
    return sign in (")", "]", "}", "⦄", "⌋", "⌉", "⟩") or sign.startswith(r"\end")


def _rejoined(flat: Pieces) -> list[Piece]:
    r"""Undo `\right. \\ \left.` at a line break, and take the braces off a lone delimiter."""
    pieces: list[Piece] = []
    for piece in flat:
        if piece.text == "." and piece.size == "L":
            at = len(pieces) - 1
            while at > 0 and sign_of(pieces[at]) in OPERATORS | {GAP, "&"}:
                at -= 1
            if pieces and pieces[at].text == "." and pieces[at].size == "R":
                del pieces[at]
                continue
        if sign_of(piece) == "}" and len(pieces) > 1 and pieces[-2].text == "{" and pieces[-1].text in _DELIMITERS:
            del pieces[-2]
        else:
            pieces.append(piece)
    return pieces


def _content(piece: Piece) -> Pieces:
    return piece.inside if piece.text == "{}" else (piece,)


def _plain(pieces: Pieces) -> list[Piece]:
    r"""Drop notes above and below, and make one word of `\mathbb{E}` or of `\arg\min`."""
    result: list[Piece] = []
    at = 0
    while at < len(pieces):
        piece, arguments, sign = pieces[at], pieces[at + 1 : at + 4], sign_of(pieces[at])
        first = spelling(arguments[:1])
        if sign in (r"\overset", r"\underset") and len(arguments) > 1:
            result += _annotated(piece, arguments[0], arguments[1])
            at += 2
        elif sign in (r"\underbrace", r"\overbrace") and arguments:
            result.append(arguments[0])
            at += 3 if len(arguments) == 3 and arguments[1].text in ("_", "^") else 1
        elif sign in (r"\xrightarrow", r"\xleftarrow") and arguments:
            result.append(piece._replace(text="?"))
            at += 2 if arguments[0].text == "[]" else 1
        elif (sign == r"\mathbb" and first in _DOUBLE_STRUCK) or (sign in (r"\mathbf", r"\bm") and first == "1"):
            result.append(piece._replace(kind="word", text=_DOUBLE_STRUCK[first], end=arguments[0].end))
            at += 1
        elif piece.text in (r"\arg", "arg") and first in (r"\min", r"\max"):
            result.append(piece._replace(kind="word", text="arg" + first[1:], end=arguments[0].end))
            at += 1
        elif piece.text == "{}" and not (result and result[-1].text in ("_", "^")):
            if len(piece.inside) == 1 and sign_of(piece.inside[0]) in RELATIONS | {"+", "-"}:
                result.append(piece.inside[0])
            elif piece.inside:
                result.append(piece)
        else:
            result.append(piece)
        at += 1
    return result


def _annotated(command: Piece, note: Piece, base: Piece) -> list[Piece]:
    inner = _content(base)
    if len(inner) == 1 and sign_of(inner[0]) in RELATIONS | CONNECTIVES:
        remark = spelling([note])
        sign = "?" if remark in _MEANINGFUL_NOTES else inner[0].text
        if sign == "=" and remark.replace(" ", "") in ("def", r"\Delta", r"\triangle"):
            sign = ":="
        return [command._replace(text=sign, end=base.end)]
    if command.text == r"\underset":
        return [*inner, command._replace(text="_"), note]
    return [command, note, base]


def without_layout(pieces: Pieces) -> list[Piece]:
    """Drop alignment marks, wide spaces and line breaks, except a gap that is all that parts two formulas."""
    stretches = [stretch for stretch in split(pieces, (GAP, "&"))[0] if stretch]
    result: list[Piece] = []
    for at, stretch in enumerate(stretches):
        first = sign_of(stretch[0])
        continues = not result or sign_of(result[-1]) in SEPARATORS | OPERATORS
        if not continues and first not in (SEPARATORS | OPERATORS) - {"-", "not"}:
            next_is_link = first != "-" and at + 1 < len(stretches) and sign_of(stretches[at + 1][0]) in RELATIONS
            after_formula = has_relation(result) or any(sign_of(piece) in QUANTIFIERS for piece in result)
            if after_formula and (has_relation(stretch) or next_is_link or stretch[0].kind == "text"):
                result.append(Piece("sign", GAP, result[-1].end, stretch[0].start))
        result += [stretch[0]._replace(spaced=stretch[0].spaced or at > 0), *stretch[1:]]
    return result


def has_relation(pieces: Pieces) -> bool:
    return any(piece.text in RELATIONS and piece.kind == "sign" for piece in pieces)


def has_comparison(pieces: Pieces) -> bool:
    return any(sign_of(piece) in COMPARISONS or sign_of(piece) == "in" for piece in pieces)


def split(pieces: Pieces, signs: Collection[str]) -> tuple[list[Pieces], list[Piece]]:
    """The stretches between the given signs, and the signs. One that is a script, as in x_+, does not count."""
    stretches, found, start = list[Pieces](), list[Piece](), 0
    for at, piece in enumerate(pieces):
        if piece.text in signs and piece.kind == "sign" and (at == 0 or pieces[at - 1].text not in ("_", "^")):
            stretches.append(pieces[start:at])
            found.append(piece)
            start = at + 1
    return [*stretches, pieces[start:]], found


def walk(pieces: Pieces) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        yield from walk(piece.inside)


def spelling(pieces: Pieces) -> str:
    """A text that ignores sizes, spacing and needless braces, so that equal terms get equal texts."""
    words = []
    for piece in pieces:
        if piece.kind != "group":
            words.append(piece.text)
        elif piece.text == "{}" and (len(piece.inside) == 1 or len(pieces) == 1):
            words.append(spelling(piece.inside))
        else:
            words.append(f"{piece.text[:-1]} {spelling(piece.inside)} {piece.text[-1]}")
    return " ".join(words)
