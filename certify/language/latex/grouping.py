"""Matching brackets and bars, and dropping what only lays a formula out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from ..errors import Source
from ..notation import COMPARISONS
from ..notation import RELATIONS as KNOWN_RELATIONS
from .lexing import Piece

MAX_NESTING = 50
MAX_BARS = 24  # undirected bars between two relations; their pairings are enumerated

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
    """The pieces with brackets as groups. Undirected bars are paired later, by `paired`."""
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


def _pairings(pieces: Pieces, bars: list[int], opened: tuple[int, ...], usual: bool) -> Iterator[list[tuple[int, int]]]:
    """Every way to pair the bars around terms. A `usual` one has no pair around a numeral and no product a|-b|."""
    if len(opened) > len(bars):
        return
    if not bars:
        yield []
        return
    at, rest = bars[0], bars[1:]
    before = pieces[at - 1].text if at else "+"
    after = pieces[at + 1].text if at + 1 < len(pieces) else "/"
    is_script = at > 1 and pieces[at - 2].text in ("_", "^")
    is_placeholder = before == "*" and opened[-1:] == (at - 2,)
    follows_term = (is_script or is_placeholder or before not in OPERATORS) and opened[-1:] != (at - 1,)
    if opened and follows_term and pieces[opened[-1]].text == pieces[at].text:
        is_numeral = all(piece.kind == "digit" for piece in pieces[opened[-1] + 1 : at])
        if not (usual and is_numeral):
            for pairs in _pairings(pieces, rest, opened[:-1], usual):
                yield [(opened[-1], at), *pairs]
    may_open = after not in (OPERATORS - {"-"}) | {"^", "_", "!"} or (after == "*" and not usual)
    if may_open and not (usual and after == "-" and follows_term):
        yield from _pairings(pieces, rest, (*opened, at), usual)


def _ways(pieces: Pieces) -> list[list[tuple[int, int]]]:
    """At most two ways to pair all the bars. One norm inside another is so rare that it is no second way."""
    bars = [at for at, piece in enumerate(pieces) if sign_of(piece) in ("|", "‖")]
    single = sum(pieces[at].text == "|" for at in bars)
    if single % 2 or len(bars) % 2:
        return []
    wanted = 2 if single > 2 else 1
    usual = [*islice(_pairings(pieces, bars, (), True), wanted)]
    return usual or [*islice(_pairings(pieces, bars, (), False), wanted)]


def _enclosed(pieces: Pieces, pairs: Sequence[tuple[int, int]]) -> list[Piece]:
    opens, closes = {first for first, _ in pairs}, {last for _, last in pairs}
    stack: list[list[Piece]] = [[]]
    for at, piece in enumerate(pieces):
        if at in opens:
            stack.append([piece])
        elif at in closes:
            opening, *inside = stack.pop()
            bars = piece.text * 2
            if bars == "||" and len(inside) == 1 and inside[0].text == "||" and not inside[0].spaced:
                bars, inside = "‖‖", list(inside[0].inside)
            stack[-1].append(opening._replace(kind="group", text=bars, end=piece.end, inside=tuple(inside)))
        else:
            stack[-1].append(piece)
    return stack[0]


def _with_lone_bar(pieces: Pieces) -> list[Piece] | None:
    r"""One bar, or two in a row, may condition, as in E[X | Y] and KL(P || Q), or evaluate, as in f|_{x=0}."""
    bars = [at for at, piece in enumerate(pieces) if sign_of(piece) in ("|", "‖") and at > 0]
    for at in sorted(bars, key=lambda at: pieces[at].size != "m"):
        width = 2 if at + 1 in bars and len(bars) % 2 == 0 else 1
        before, after = pieces[:at], pieces[at + width :]
        left, right = _ways(before), _ways(after)
        if left and right and after:
            before, after = _enclosed(before, left[0]), _enclosed(after, right[0])
            if after[0].text == "_":
                return [Piece("group", ".|", before[0].start, pieces[at].end, inside=tuple(before)), *after]
            is_double = width == 2 or pieces[at].text == "‖"
            return [*before, pieces[at]._replace(text=r"\mid", node="‖" if is_double else "|"), *after]
    return None


def paired(source: Source, pieces: Pieces) -> Pieces:
    """The pieces with their undirected bars made into groups. The first of several ways carries both readings."""
    if not any(piece.text in ("|", "‖") for piece in pieces):
        return pieces
    result: list[Piece] = []
    stretches, signs = split(pieces, SEPARATORS)
    for position, stretch in enumerate(stretches):
        bars = [piece for piece in stretch if sign_of(piece) in ("|", "‖")]
        if len(bars) > MAX_BARS:
            raise source.error(bars[0].start, f"a term may have at most {MAX_BARS} bars", r"use \lvert and \rvert")
        ways = _ways(stretch)
        enclosed = _enclosed(stretch, ways[0]) if ways else _with_lone_bar(stretch)
        if enclosed is None:
            raise source.error(bars[0].start, "this bar has no partner", r"write \lvert x \rvert")
        if len(ways) > 1:
            first = next(at for at, piece in enumerate(enclosed) if piece.text in ("||", "‖‖"))
            enclosed[first] = enclosed[first]._replace(node=tuple(_directed(source, stretch, way) for way in ways))
        result += [*enclosed, *signs[position : position + 1]]
    return result


def _directed(source: Source, pieces: Pieces, pairs: Sequence[tuple[int, int]]) -> str:
    marks = {first: r"\lvert" for first, _ in pairs} | {last: r"\rvert" for _, last in pairs}
    return " ".join(marks.get(at) or source.quote(piece) for at, piece in enumerate(pieces))
