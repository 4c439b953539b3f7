"""The small changes to a link that would undo a typical slip of the pen."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .model import Edit, Place
from .structure.model import Clause
from .structure.tokens import SIGNS, Token, Tokens, argument_end, latex

_RELATIONS = {"=": (r"\le", r"\ge"), "<=": (r"\ge",), ">=": (r"\le",), "<": (r"\le", ">"), ">": (r"\ge", "<")}
_INDICES = frozenset(["i", "j", "k", "l", "m", "n", "s", "t", "K", "N", "T", r"\ell", r"\tau"])


class _Change(NamedTuple):
    """Tokens `start` to `end` become `new`. The lower the `rarity`, the likelier the slip."""

    rarity: int
    kind: str
    start: int
    end: int
    new: str


def edits(clause: Clause, index: int, place: Callable[[int], Place]) -> list[Edit]:
    """The likeliest first. A slip is likelier in what the two sides do not share."""
    left, sign, right = clause.sides[index], clause.signs[index], clause.sides[index + 1]
    found: list[tuple[int, Edit]] = []
    for side, other in ((right, left), (left, right)):
        tokens = side.tokens
        for change in _changes(tokens, left.letters | right.letters):
            new = [*tokens[: change.start], Token("plain", change.new, 0, 0), *tokens[change.end :]]
            sides = (left.latex, latex(new)) if side is right else (latex(new), right.latex)
            is_shared = latex(tokens[max(change.start - 4, 0) : change.end + 4]) in other.latex
            where = place(tokens[min(change.start, len(tokens) - 1)].start)
            edit = Edit(
                change.kind, where, latex(tokens[change.start : change.end]), change.new, sides[0], sign.text, sides[1]
            )
            found.append((change.rarity + 3 * is_shared + (side is left), edit))
    for relation in _RELATIONS.get(SIGNS[sign.text], ()):
        found.append((1, Edit("relation", place(sign.start), sign.text, relation, left.latex, relation, right.latex)))
    found.sort(key=lambda pair: pair[0])
    return list({(edit.left, edit.relation, edit.right): edit for _, edit in reversed(found)}.values())[::-1]


def _scripts(tokens: Tokens) -> list[str]:
    """For each token, the `_` or `^` of the innermost script that holds it, or nothing."""
    marks = [""] * len(tokens)
    for at, token in enumerate(tokens):
        if token.text in ("_", "^"):
            for inner in range(at + 1, argument_end(tokens, at + 1)):
                marks[inner] = token.text
    return marks


def _changes(tokens: Tokens, letters: frozenset[str]) -> Iterator[_Change]:
    scripts = _scripts(tokens)
    for at, token in enumerate(tokens):
        before = tokens[at - 1].text if at else ""
        after = tokens[at + 1].text if at + 1 < len(tokens) else ""
        bare = "{%s}" if before in ("_", "^") else "%s"
        if token.text.isdigit() and not before.isdigit() and before != ".":
            yield from _numeral(tokens, at, scripts[at])
        elif token.text in ("+", "-") and before not in ("_", "^"):
            opens = before in ("", "(", "{", "[", r"\{")
            yield _Change(
                0 + 2 * bool(scripts[at]), "sign", at, at + 1, "-" if token.text == "+" else "" if opens else "+"
            )
            if scripts[at] and after == "1":
                yield _Change(1, "index", at, at + 2, "")
        elif token.text in _INDICES and scripts[at] and after not in ("+", "-", "="):
            for shift in ("+1", "-1"):
                yield _Change(2, "index", at, at + 1, bare % (token.text + shift))
            for other in sorted(letters & _INDICES - {token.text}):
                yield _Change(3, "index", at, at + 1, bare % other)
        elif token.text == r"\sqrt" and after == "{":
            yield _Change(3, "exponent", at, at + 1, "")
        elif token.text in (r"\min", r"\max"):
            yield _Change(2, "symbol", at, at + 1, r"\max" if token.text == r"\min" else r"\min")
        if not scripts[at]:
            yield from _missing(tokens, at, letters)


def _numeral(tokens: Tokens, at: int, script: str) -> Iterator[_Change]:
    end = at + 1
    is_bare = at > 0 and tokens[at - 1].text in ("_", "^")
    while not is_bare and end < len(tokens) and tokens[end].text.isdigit():
        end += 1
    if end - at > 9 or (end < len(tokens) and tokens[end].text == "."):
        return
    value = int(latex(tokens[at:end]))
    kind = {"^": "exponent", "_": "index", "": "number"}[script]
    others = (
        [value + 1, value - 1] if script else [value * 2, value // 2 if value % 2 == 0 else 0, value + 1, value - 1]
    )
    for rarity, other in enumerate(dict.fromkeys(others)):
        if other > 0 or (other == 0 and script == "_"):
            is_idle = (
                other == 1 and not script and end < len(tokens) and tokens[end].text not in ("}", ")", "+", "-", "/")
            )
            text = "" if is_idle else f"{{{other}}}" if is_bare else str(other)
            yield _Change(rarity // 2 + 2 * (script == "_"), kind, at, end, text)


def _missing(tokens: Tokens, at: int, letters: frozenset[str]) -> Iterator[_Change]:
    """A factor 2, a minus sign or a square that may have been lost here."""
    token = tokens[at]
    before = tokens[at - 1].text if at else ""
    after = tokens[at + 1].text if at + 1 < len(tokens) else ""
    opens_denominator = before == "{" and at > 1 and tokens[at - 2].text == "}"
    if (before in ("", "+", "-") or opens_denominator) and not token.text.isdigit() and token.text not in ("+", "-"):
        yield _Change(1, "factor", at, at, "2")
        if not opens_denominator:
            yield _Change(2, "factor", at, at, r"\frac{1}{2}")
    if before == "" and token.text != "-":
        yield _Change(3, "sign", at, at, "-")
    is_dressed = at > 1 and before == "{" and after == "}" and tokens[at - 2].text not in (r"\frac", r"\sqrt", "}")
    if (token.text in letters and not is_dressed) or token.text in (")", r"\rVert", r"\rvert"):
        end = argument_end(tokens, at + 2) if after == "_" else at + 1
        if end >= len(tokens) or tokens[end].text not in ("^", "(", "'"):
            yield _Change(3, "exponent", end, end, "^2")
