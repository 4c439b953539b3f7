"""The tokens that remain to be read, and TeX's ways of taking arguments from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .files import END_OF_FILE, Token

MAX_ARGUMENT = 50_000  # tokens


class Runaway(Exception):
    """An argument does not end within its file."""


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(text for text, _ in tokens).strip()


def is_command(text: str) -> bool:
    return text[:1] == "\\"


class Stream:
    def __init__(self) -> None:
        self.pending: list[Token] = []  # the next token is the last

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending += tokens[::-1]

    def single(self) -> Token:
        """The next command or character."""
        if not self.pending or self.pending[-1][0] == END_OF_FILE:
            raise Runaway
        text, origin = self.pending.pop()
        if len(text) > 1 and text[0] not in "\\#":
            self.pending.append((text[1:], origin + 1 if origin >= 0 else origin))
            text = text[0]
        return text, origin

    def skip_spaces(self) -> None:
        while self.pending and self.pending[-1][0][0].isspace():
            text, origin = self.pending.pop()
            if rest := text.lstrip():
                self.pending.append((rest, origin + len(text) - len(rest) if origin >= 0 else origin))

    def sees(self, start: str) -> bool:
        """Whether this comes next, but for spaces."""
        for text, _ in reversed(self.pending):
            if not text.isspace():
                return text == start if is_command(start) else text.lstrip().startswith(start)
        return False

    def accept(self, character: str) -> bool:
        if not self.sees(character):
            return False
        self.skip_spaces()
        self.single()
        return True

    def until(self, closing: str) -> list[Token]:
        """The tokens before the first `closing` outside braces, which is dropped. A runaway takes nothing."""
        taken: list[Token] = []
        depth, by_character = 0, closing not in "}]" and not is_command(closing)
        while self.pending and self.pending[-1][0] != END_OF_FILE and len(taken) < MAX_ARGUMENT and depth >= 0:
            token = self.single() if by_character else self.pending.pop()
            if token[0] == closing and depth == 0:
                return taken
            depth += (token[0] == "{") - (token[0] == "}")
            taken.append(token)
        self.push(taken)
        raise Runaway

    def argument(self) -> list[Token]:
        self.skip_spaces()
        if self.sees("}"):
            return []
        token = self.single()
        return self.until("}") if token[0] == "{" else [token]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def word(self) -> str:
        return spelled(self.argument())
