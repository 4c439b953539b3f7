"""The small changes to a link that would undo a typical slip of the pen."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from .model import Edit, Place
from .structure.model import Clause, Side
from .structure.tokens import SIGNS, Token, Tokens, argument_end, latex

MAX_EDITS = 200
MAX_TOKENS = 600  # of a side that is edited
MAX_COPIED = 7  # tokens that one edit takes from another line

_RELATIONS = {"=": (r"\le", r"\ge"), "<=": (r"\ge",), ">=": (r"\le",), "<": (r"\le", ">"), ">": (r"\ge", "<")}
_INDICES = frozenset(["i", "j", "k", "l", "m", "n", "s", "t", "K", "N", "T", r"\ell", r"\tau"])
_OPPOSITES = {r"\min": (r"\max",), r"\max": (r"\min",), r"\sup": (r"\inf",), r"\inf": (r"\sup",), r"\sum": (r"\max",)}
_OPPOSITES[r"\sqrt"] = ("",)
_NORM_ENDS = (r"\|", r"\rVert", r"\Vert")
_STARTS = ("", "+", "-", "(", "[", r"\{")


class _Change(NamedTuple):
    """Tokens `start` to `end` become `new`. The lower the `rarity`, the likelier the slip."""

    rarity: int
    kind: str
    start: int
    end: int
    new: str


def edits(clause: Clause, index: int, earlier: Sequence[Side], place: Callable[[int], Place]) -> list[Edit]:
    """The likeliest first. A slip is likelier in what the two sides do not share. `earlier` may have been miscopied."""
    left, sign, right = clause.sides[index], clause.signs[index], clause.sides[index + 1]
    found: list[tuple[int, Edit]] = []
    for relation in _RELATIONS.get(SIGNS[sign.text], ()):
        found.append((2, Edit("relation", place(sign.start), sign.text, relation, left.latex, relation, right.latex)))
    for side, other in ((right, left), (left, right)):
        tokens = side.tokens
        if not 0 < len(tokens) <= MAX_TOKENS:
            continue
        letters = left.letters | right.letters | frozenset().union(*(source.letters for source in earlier[:2]))
        changes = [change for source in (other, *earlier) for change in _copied(tokens, source.tokens)]
        for rarity, kind, start, end, new in [*changes, *_Side(tokens, letters).changes()]:
            edited = latex([*tokens[:start], Token("plain", new, 0, 0), *tokens[end:]])
            sides = (left.latex, edited) if side is right else (edited, right.latex)
            is_shared = latex(tokens[max(start - 4, 0) : end + 4]) in other.latex
            where = place(tokens[start].start if start < len(tokens) else tokens[-1].end)
            edit = Edit(kind, where, latex(tokens[start:end]), new, sides[0], sign.text, sides[1])
            if sides[0] != sides[1]:
                found.append((rarity + 3 * is_shared + 2 * (side is left), edit))
    distinct: dict[tuple[str, str, str], Edit] = {}
    for _, edit in sorted(found, key=lambda pair: pair[0]):
        distinct.setdefault((edit.left, edit.relation, edit.right), edit)
    return list(distinct.values())[:MAX_EDITS]


def _is_balanced(tokens: Tokens) -> bool:
    return sum((token.kind == "open") - (token.kind == "close") for token in tokens) == 0


def _copied(tokens: Tokens, source: Tokens) -> Iterator[_Change]:
    """Each small place where a side departs from a similar one, put back."""
    if len(source) > MAX_TOKENS:
        return
    matcher = SequenceMatcher(None, [t.text for t in tokens], [t.text for t in source], autojunk=False)
    steps = matcher.get_opcodes()
    for at, (tag, start, end, first, last) in enumerate(steps):
        context = sum(step[2] - step[1] for step in steps[max(at - 1, 0) : at + 2] if step[0] == "equal")
        is_small = end - start <= MAX_COPIED and last - first <= MAX_COPIED and context >= 6
        if tag != "equal" and is_small and _is_balanced(tokens[start:end]) and _is_balanced(source[first:last]):
            new = latex(source[first:last])
            kind = "exponent" if "^" in new + latex(tokens[start:end]) else "number" if new.isdigit() else "symbol"
            yield _Change(0, "sign" if new in ("+", "-") else kind, start, end, new)


class _Side:
    def __init__(self, tokens: Tokens, letters: frozenset[str]) -> None:
        self.tokens, self.letters = tokens, letters
        self.scripts = [""] * len(tokens)  # for each token, the `_` or `^` of the innermost script that holds it
        for at, token in enumerate(tokens):
            if token.text in ("_", "^"):
                for inner in range(at + 1, argument_end(tokens, at + 1)):
                    self.scripts[inner] = token.text
        self.parameters = sorted(letter for letter in letters if len(letter) > 1 or letter in "LKTNnmdpr")

    def text(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) else ""

    def grouped(self, at: int, text: str) -> str:
        return f"{{{text}}}" if self.text(at - 1) in ("_", "^") else text

    def changes(self) -> Iterator[_Change]:
        for at, token in enumerate(self.tokens):
            before = self.text(at - 1)
            if token.text.isdigit() and not before.isdigit() and before != ".":
                yield from self.numeral(at)
            elif token.text in ("+", "-") and before not in ("_", "^"):
                yield from self.sign(at)
            elif token.text in _INDICES and (self.scripts[at] or (before, self.text(at + 1)) == ("(", ")")):
                yield from self.index(at)
            elif token.text in _OPPOSITES:
                yield from (_Change(2, "symbol", at, at + 1, other) for other in _OPPOSITES[token.text])
            elif token.text == "^" and not self.scripts[at]:
                yield from self.exponent(at)
            elif token.text == "_" and before in _NORM_ENDS:
                end = argument_end(self.tokens, at + 1)
                yield from (_Change(2, "symbol", at + 1, end, other) for other in ("1", "2", r"\infty"))
            if not self.scripts[at]:
                yield from self.factors(at)

    def sign(self, at: int) -> Iterator[_Change]:
        opens = self.text(at - 1) in (*_STARTS, "{")
        other = "-" if self.text(at) == "+" else "" if opens else "+"
        yield _Change(2 * bool(self.scripts[at]), "sign", at, at + 1, other)
        if self.text(at + 1) == "1" and not self.text(at + 2).isdigit() and not opens:
            yield _Change(1, "index" if self.scripts[at] else "number", at, at + 2, "")
        if self.text(at) == "-" and not opens:
            start, end = self.term_end(at, -1) + 1, self.term_end(at, 1)
            if self.text(start - 1) not in ("+", "-") and self.text(end) not in ("+", "-"):
                swapped = latex([*self.tokens[at + 1 : end], self.tokens[at], *self.tokens[start:at]])
                yield _Change(2, "sign", start, end, swapped)

    def term_end(self, at: int, step: int) -> int:
        """The first token beyond the summand that lies on one side of a sign."""
        depth, at = 0, at + step
        while 0 <= at < len(self.tokens):
            depth += step * ((self.tokens[at].kind == "open") - (self.tokens[at].kind == "close"))
            if depth < 0 or (depth == 0 and self.text(at) in ("+", "-", ",", "|", *_NORM_ENDS, r"\lVert")):
                break
            at += step
        return at

    def index(self, at: int) -> Iterator[_Change]:
        letter = self.text(at)
        if self.text(at + 1) not in ("+", "-", "="):
            yield from (_Change(2, "index", at, at + 1, self.grouped(at, letter + shift)) for shift in ("+1", "-1"))
        if self.text(at + 1) != "=":
            yield from (_Change(3, "index", at, at + 1, other) for other in sorted(self.letters & _INDICES - {letter}))

    def exponent(self, at: int) -> Iterator[_Change]:
        end = argument_end(self.tokens, at + 1)
        if self.text(at + 1) == "2" or latex(self.tokens[at + 1 : end]) == "{2}":
            yield _Change(1, "exponent", at, end, "")

    def numeral(self, at: int) -> Iterator[_Change]:
        end, script = at + 1, self.scripts[at]
        while self.text(at - 1) not in ("_", "^") and self.text(end).isdigit():
            end += 1
        if end - at > 9 or self.text(end) == ".":
            return
        value = int(latex(self.tokens[at:end]))
        kind = {"^": "exponent", "_": "index", "": "number"}[script]
        others = [value + 1, value - 1]
        if not script:
            others = [value * 2, 0 if value % 2 else value // 2, *others, value * 4, 0 if value % 4 else value // 4]
        for rarity, other in enumerate(dict.fromkeys(others)):
            if other > 0 or (other == 0 and script == "_"):
                is_idle = other == 1 and not script and self.text(end) not in ("", "}", ")", "+", "-", "/", "^")
                text = "" if is_idle else self.grouped(at, str(other))
                yield _Change(rarity // 2 + 2 * (script == "_"), kind, at, end, text)
        if value == 1 and not script and self.text(at - 1) in ("+", "-"):
            yield _Change(3, kind, at, end, r"\frac{1}{2}")

    def factors(self, at: int) -> Iterator[_Change]:
        """A factor, a minus sign or a square that may have been lost here, or a factor too many."""
        text, before = self.text(at), self.text(at - 1)
        in_fraction = before == "{" and self.text(at - 2) in ("}", r"\frac", r"\tfrac", r"\dfrac")
        if (before in ("", "+", "-") or in_fraction) and text not in ("+", "-"):
            if not text.isdigit():
                yield _Change(1, "factor", at, at, "2")
                yield from [] if in_fraction else [_Change(2, "factor", at, at, r"\frac{1}{2}")]
            yield from (_Change(4, "factor", at, at, letter) for letter in self.parameters)
        if before == "" and text != "-":
            yield _Change(4, "sign", at, at, "-")
        is_dressed = before == "{" and self.text(at + 1) == "}" and not in_fraction and self.text(at - 2) != r"\sqrt"
        is_letter = text in self.letters and not is_dressed
        closes_bars = text in ("|", r"\rvert", *_NORM_ENDS) and before not in (*_STARTS, "{")
        if is_letter or text == ")" or closes_bars:
            end = argument_end(self.tokens, at + 2) if self.text(at + 1) == "_" else at + 1
            if self.text(end) not in ("^", "(", "'") or (self.text(end) == "(" and text in self.parameters):
                yield _Change(2, "exponent", end, end, "^2")
                stands_alone = before in (*_STARTS, "{") and self.text(end) in ("", "+", "-", ")", "}")
                if text in self.parameters and not stands_alone:
                    yield _Change(3, "factor", at, end, "")
        if is_letter and text in self.parameters:
            yield from (_Change(5, "symbol", at, at + 1, other) for other in self.parameters if other != text)
