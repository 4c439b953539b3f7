"""Errors that point at their cause."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

SHOWN = 100  # characters of a long line that an error quotes


class InputError(ValueError):
    """Input that cannot be read. `line` and `column` count from 1, and are 0 when unknown; `text` is that line."""

    def __init__(
        self, message: str, file: str = "", line: int = 0, column: int = 0, fix: str = "", text: str = ""
    ) -> None:
        super().__init__(message, file, line, column, fix, text)
        self.message, self.file, self.line, self.column, self.fix, self.text = message, file, line, column, fix, text

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.line and self.column) if part)
        lines = [f"{place}: {self.message}" if place else self.message]
        if self.text.strip() and self.column:
            start = max(0, self.column - SHOWN + 20)
            quoted = "".join(c if c.isprintable() else " " for c in self.text[start : start + SHOWN])
            lines += [f"  {quoted.rstrip()}", f"  {' ' * (self.column - 1 - start)}^"]
        return "\n".join([*lines, f"  fix: {self.fix}"] if self.fix else lines)


class Span(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Source(NamedTuple):
    """A text, and the name under which errors report it."""

    file: str
    text: str

    def error(self, offset: int, message: str, fix: str = "") -> InputError:
        start = self.text.rfind("\n", 0, offset) + 1
        line = self.text[start:].partition("\n")[0]
        return InputError(message, self.file, self.text.count("\n", 0, offset) + 1, offset - start + 1, fix, line)

    def quote(self, first: Span, last: Span | None = None) -> str:
        """The user's text from the start of one thing to the end of another, on one line."""
        return " ".join(self.text[first.start : (last or first).end].split())

    def two_readings(self, offset: int, first: str, second: str, fix: str = "") -> InputError:
        return self.error(offset, f"this has two readings: {first} and {second}", fix or "write the one that you mean")


def did_you_mean(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    from difflib import get_close_matches

    known = sorted(choices)
    close = [c for c in known if c.lower() == word.lower()] or get_close_matches(word[:80], known, 1, 0.7)
    return f"did you mean `{close[0]}`?" if close else otherwise
