"""Taking the notes off a formula's relations and the braces off its terms."""

from __future__ import annotations

import re
from itertools import pairwise

from .tokens import CONNECTIVES, OPERATORS, Token, Tokens, argument_end, latex, outermost, spellings, unbraced

_UNWRAPPED = spellings(r"\boxed \lefteqn \shoveleft \shoveright \smash \mathclap \mathrlap \mathllap \mathrel")
_BIG_LETTERS = {r"\Pi": r"\prod", r"\Sigma": r"\sum"}


class Undecorated:
    """Tokens without notes on relations, braces under terms and boxes. The notes are kept apart."""

    def __init__(self, tokens: Tokens) -> None:
        self.braces: list[tuple[Tokens, Tokens]] = []  # a term, and what is written under or over it
        self.notes: list[Tokens] = []  # what is written over a relation
        self.tokens = _angles(self._strip(tokens))

    def _strip(self, tokens: Tokens) -> list[Token]:
        kept: list[Token] = []
        at = 0
        while at < len(tokens):
            token, end = tokens[at], at + 1
            if token.text in (r"\stackrel", r"\overset", r"\underset"):
                middle = argument_end(tokens, end)
                end = argument_end(tokens, middle)
                kept += self._stacked(token, unbraced(tokens[at + 1 : middle]), unbraced(tokens[middle:end]))
            elif token.text in (r"\underbrace", r"\overbrace"):
                end = argument_end(tokens, end)
                term = self._strip(unbraced(tokens[at + 1 : end]))
                if end < len(tokens) and tokens[end].text in ("_", "^"):
                    middle, end = end + 1, argument_end(tokens, end + 1)
                    self.braces.append((term, self._strip(unbraced(tokens[middle:end]))))
                kept += term
            elif token.text in _UNWRAPPED or (token.text == "{" and _is_mere_group(tokens, at)):
                end = argument_end(tokens, at + (token.text != "{"))
                kept += self._strip(unbraced(tokens[at + (token.text != "{") : end]))
            elif token.text in _BIG_LETTERS and _has_range(tokens, end):
                kept.append(token._replace(text=_BIG_LETTERS[token.text]))
            elif token.text == r"\substack":
                end = argument_end(tokens, end)
                rows = [t._replace(kind="plain", text=",") if t.kind == "row" else t for t in tokens[at + 1 : end]]
                kept += self._strip(
                    [t for t, after in pairwise([*unbraced(rows), token]) if (t.text, after.text) != (",", ",")]
                )
            elif token.text == r"\not" and end < len(tokens):
                negated = {"=": r"\ne", r"\in": r"\notin"}.get(tokens[end].text, r"\nleq")
                kept.append(token._replace(kind="sign", text=negated))
                end += 1
            elif token.text == r"\xrightarrow":
                kept.append(token._replace(text=r"\to"))
                if end < len(tokens) and tokens[end].text == "[":
                    end = next((i + 1 for i in range(end, len(tokens)) if tokens[i].text == "]"), end)
                end = argument_end(tokens, end)
            else:
                kept.append(token)
            at = end
        return kept

    def _stacked(self, command: Token, note: Tokens, main: Tokens) -> list[Token]:
        inner, words = self._strip(main), latex(note)
        if main and main[0].text in (r"\underbrace", r"\overbrace"):
            self.braces.append((inner, self._strip(note)))
            return inner
        if len(inner) == 1 and inner[0].text == "=":
            if re.search(r"def|Delta|triangle", words):
                return [inner[0]._replace(text=":=")]
            if re.fullmatch(r"(\\math\w+)?\{?(d|D|L|law|dist|\?|!)\}?", words):
                return [inner[0]._replace(text=r"\cong")]
        if len(inner) == 1 and (inner[0].kind == "sign" or inner[0].text in CONNECTIVES):
            self.notes.append(note)
            return inner
        marks = [("plain", "_" if command.text == r"\underset" else "^"), ("open", "{"), ("close", "}")]
        script, opening, closing = (command._replace(kind=kind, text=text) for kind, text in marks)
        return [*inner, script, opening, *note, closing]


def _has_range(tokens: Tokens, at: int) -> bool:
    has_subscript = at < len(tokens) and tokens[at].text == "_"
    return has_subscript and any(token.kind == "sign" for token in tokens[at : argument_end(tokens, at + 1)])


def _is_mere_group(tokens: Tokens, at: int) -> bool:
    """Whether these braces are no argument, and hold a relation, as a coloured part of a display may."""
    before = tokens[at - 1] if at else Token("row", "", 0, 0)
    is_free = before.kind in ("row", "gap", "sign") or before.text in ("&", "+", "-")
    inside = tokens[at + 1 : argument_end(tokens, at) - 1]
    if len(inside) == 1 and inside[0].kind == "sign":
        return before.text not in ("_", "^")
    return is_free and any(token.kind == "sign" for token in outermost(inside))


def _angles(tokens: list[Token]) -> list[Token]:
    """With `<a, b>` as an inner product, where a relation could not stand."""
    for at, token in enumerate(tokens):
        if token.text == "<" and at and (tokens[at - 1].kind == "sign" or tokens[at - 1].text in OPERATORS):
            closing = next((i for i in range(at + 1, len(tokens)) if tokens[i].kind == "sign"), at)
            if tokens[closing].text == ">" and any(t.text == "," for t in tokens[at:closing]):
                tokens[at] = token._replace(kind="open", text=r"\langle")
                tokens[closing] = tokens[closing]._replace(kind="close", text=r"\rangle")
    return tokens
