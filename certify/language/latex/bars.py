"""Pairing the bars that do not say which way they face."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice

from ..errors import Source
from .grouping import OPERATORS, SEPARATORS, Pieces, sign_of, split
from .lexing import Piece

MAX_BARS = 200  # between two relations
MAX_STEPS = 20_000  # of the search for their pairings


class _TooManyWays(Exception):
    pass


def _pairings(
    pieces: Pieces, bars: list[int], opened: tuple[int, ...], usual: bool, steps: Iterator[int]
) -> Iterator[list[tuple[int, int]]]:
    """Every way to pair the bars around terms. A `usual` one has no pair around a numeral and no product a|-b|."""
    if next(steps) > MAX_STEPS:
        raise _TooManyWays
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
            for pairs in _pairings(pieces, rest, opened[:-1], usual, steps):
                yield [(opened[-1], at), *pairs]
    may_open = after not in (OPERATORS - {"-"}) | {"^", "_", "!"} or (after == "*" and not usual)
    if may_open and not (usual and after == "-" and follows_term):
        yield from _pairings(pieces, rest, (*opened, at), usual, steps)


def _ways(pieces: Pieces, steps: Iterator[int]) -> list[list[tuple[int, int]]]:
    """At most two ways to pair all the bars. One norm inside another is so rare that it is no second way."""
    bars = [at for at, piece in enumerate(pieces) if sign_of(piece) in ("|", "‖")]
    single = sum(pieces[at].text == "|" for at in bars)
    if single % 2 or len(bars) % 2:
        return []
    wanted = 2 if single > 2 else 1
    usual = [*islice(_pairings(pieces, bars, (), True, steps), wanted)]
    return usual or [*islice(_pairings(pieces, bars, (), False, steps), wanted)]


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


def _with_lone_bar(pieces: Pieces, steps: Iterator[int]) -> list[Piece] | None:
    r"""One bar, or two in a row, may condition, as in E[X | Y] and KL(P || Q), or evaluate, as in f|_{x=0}."""
    bars = [at for at, piece in enumerate(pieces) if sign_of(piece) in ("|", "‖") and at > 0]
    for at in sorted(bars, key=lambda at: pieces[at].size != "m"):
        width = 2 if at + 1 in bars and len(bars) % 2 == 0 else 1
        before, after = pieces[:at], pieces[at + width :]
        left, right = _ways(before, steps), _ways(after, steps)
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
        try:
            ways = _ways(stretch, steps := count())
            enclosed = _enclosed(stretch, ways[0]) if ways else _with_lone_bar(stretch, steps)
        except _TooManyWays:
            raise source.error(bars[0].start, "these bars are too hard to pair", r"use \lvert and \rvert") from None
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
