"""A place in a list of pieces, and TeX's rules for arguments and scripts."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import Source
from .grouping import MAX_NESTING, Pieces
from .lexing import Piece
from .names import ACCENTS, FONTS, LETTERS, SUBSCRIPTS

MARKS = {r"\prime": "prime", "*": "star", r"\star": "star", r"\top": "top", r"\dagger": "dagger", r"\perp": "perp"}
MARKS |= {r"\complement": "complement"}
_SIGN_MARKS = {"+": "plus", "-": "minus"}


class Scripts(NamedTuple):
    lower: Pieces = ()
    upper: Pieces = ()
    marks: tuple[str, ...] = ()
    braced: bool = False  # whether the upper one stood in braces


class Cursor:
    def __init__(self, source: Source, pieces: Pieces) -> None:
        self.source, self.pieces, self.at = source, pieces, 0
        self.doubts: list[tuple[str, str]] = []  # the two readings of something that was just passed

    def __bool__(self) -> bool:
        return self.at < len(self.pieces)

    @property
    def rest(self) -> Pieces:
        return self.pieces[self.at :]

    @property
    def end(self) -> int:
        """Where the last piece that was taken ends."""
        return self.pieces[min(self.at, len(self.pieces)) - 1].end

    def peek(self, ahead: int = 0) -> Piece:
        if self.at + ahead < len(self.pieces):
            return self.pieces[self.at + ahead]
        end = self.pieces[-1].end if self.pieces else 0
        return Piece("end", "", end, end)

    def take(self) -> Piece:
        piece = self.peek()
        self.at += 1
        return piece

    def accept(self, sign: str) -> bool:
        found = self.peek().text == sign
        self.at += found
        return found

    def replace(self, count: int, pieces: Pieces) -> None:
        self.pieces = [*self.pieces[: self.at], *pieces, *self.pieces[self.at + count :]]

    def touching(self, ahead: int = 0) -> str:
        """The letters and digits that come next, up to the first space or sign."""
        run = ""
        while (piece := self.peek(ahead + len(run))).kind in ("letter", "digit") and not (run and piece.spaced):
            run += piece.text
        return run

    def argument(self, last: bool = True, depth: int = 0) -> Pieces:
        """What TeX takes as a command's argument: a group in braces, or else one token."""
        start, piece = self.at, self.take()
        if piece.text == "{}":
            return piece.inside
        if piece.kind == "end":
            raise self.source.error(piece.start, "an argument is missing here", "write it in braces")
        if depth >= MAX_NESTING:
            raise self.source.error(piece.start, f"commands may nest at most {MAX_NESTING} deep")
        if last and piece.kind == "digit" and not self.peek().spaced:
            if more := re.match(r"\.?\d", self.peek().text + self.peek(1).text):
                self.doubts.append((f"{{{piece.text}{more[0]}}}", rf"{{{piece.text}}} \cdot {more[0]}"))
        elif piece.text[1:] in ACCENTS or piece.text[1:] in FONTS or piece.text == r"\sqrt":
            self.at += piece.text == r"\sqrt" and self.peek().text == "[]"
            self.argument(depth=depth + 1)
        elif piece.text in (r"\frac", r"\binom"):
            self.argument(last=False, depth=depth + 1)
            self.argument(depth=depth + 1)
        return self.pieces[start : self.at]

    def scripts(self) -> Scripts:
        found: dict[str, Pieces] = {}
        marks, braced = [], False
        while (piece := self.peek()).text in ("_", "^", "'") and piece.kind == "sign":
            self.at += 1
            if piece.text == "'":
                marks.append("prime")
                continue
            if piece.text in found:
                message = f"a second `{piece.text}` has two readings"
                raise self.source.error(piece.start, message, "write a^{b^c} or (a^b)^c")
            if piece.text == "^":
                braced = self.peek().text == "{}"
                if self.peek().text == "-" and self.peek(1).kind in ("digit", "letter"):
                    raise self.source.error(self.peek().start, "a sign is not an exponent", "write x^{-1}")
            found[piece.text] = self.argument()
        upper = found.get("^", ())
        while upper and upper[0].text in MARKS:
            marks.append(MARKS[upper[0].text])
            upper = upper[1:]
        if len(upper) == 1 and upper[0].text in _SIGN_MARKS:
            marks, upper = [*marks, _SIGN_MARKS[upper[0].text]], ()
        elif len(upper) == 1 and (upper[0].kind, upper[0].text) == ("word", "T"):
            marks, upper = [*marks, "top"], ()
        return Scripts(found.get("_", ()), upper, tuple(marks), braced)


def suffix(pieces: Pieces) -> str | None:
    """What a subscript adds to a plain name, if it can be part of one: `t_plus_1` for t+1."""
    text = ""
    for piece in pieces:
        if piece.kind in ("letter", "digit"):
            text += piece.text
        elif piece.text == "{}" and (inner := suffix(piece.inside)) is not None:
            text += f"_{inner}_"
        elif piece.kind == "word" or piece.text[1:] in (*LETTERS, "min", "max"):
            text += "_" + piece.text.lstrip("\\") + "_"
        elif piece.text in (",", *SUBSCRIPTS):
            text += f"_{SUBSCRIPTS.get(piece.text, '')}_"
        else:
            return None
    return "_".join(re.findall("[A-Za-z0-9]+", text)) or None
