"""The files of a paper, cut into tokens that remember their places."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from certify.language.errors import InputError

MAX_CHARACTERS = 5_000_000  # of a paper with its included files
MAX_FILES = 500

# A command, a brace, a bracket, a parameter or a run of other characters, and its origin. The origin counts characters
# through all the files. A token from a macro's body has the complement (~) of the origin of the macro's use.
Token = tuple[str, int]
END_OF_FILE = "\\end of file"
DECLARATION = "\\certify "  # starts the token that a comment `% certify: ...` leaves

_TOKEN = re.compile(
    r"""(?P<hidden>\\begin\s*\{(?P<name>[vV]erbatim\*?|comment|lstlisting|minted|filecontents\*?)\}
            .*?(?:\\end\s*\{(?P=name)\}|\Z)
        | \\verb\*?(?P<mark>[^A-Za-z\s])[^\n]*?(?P=mark)
        | \\(?:url|href)\{[^\s{}]{1,500}\} | (?<=\])\((?:/|https?:)[^\s()]{1,500}\))  # in a link, % is no comment
    | (?P<comment>%+[ \t]*(?:certify:(?P<declared>[^\n]*)|[^\n]*)(?:\n[ \t]*(?![ \t]*\r?\n))?)
    | \\[A-Za-z@]+ | \\. | \#[1-9\#]? | [{}\[\]] | [^\\{}%\#\[\]]+""",
    re.VERBOSE | re.DOTALL,
)


class Place(NamedTuple):
    """`file` is relative to the main file's folder. `line` and `column` count characters from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def tokenize(text: str, base: int = 0) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(text):
        if found.lastgroup is None:
            tokens.append((found[0], base + found.start()))
        elif found["declared"] is not None:
            tokens.append((DECLARATION + found["declared"].strip(), base + found.start("declared")))
    return tokens


class Files:
    """Only files in or under the main file's folder are read, so that a paper cannot copy others into a report."""

    def __init__(self, main: Path, replaced: Mapping[str, str]) -> None:
        self.main, self.folder, self.replaced = main, main.resolve().parent, replaced
        self.texts: dict[str, str] = {}
        self._opened: list[tuple[int, str]] = []  # the origin of each file's first character
        self._line_starts: dict[str, list[int]] = {}
        self._size = 0

    def find(self, name: str, suffix: str) -> str | None:
        """The name, relative to the folder, of the file that `\\input{name}` means."""
        for candidate in (name + suffix, name) if suffix == ".tex" else (name + suffix,):
            try:
                path = (self.folder / candidate).resolve()
                if path.is_relative_to(self.folder) and path.is_file():
                    return path.relative_to(self.folder).as_posix()
            except (OSError, ValueError, RuntimeError):
                continue
        return None

    def read(self, name: str) -> str:
        """A byte that is not UTF-8 becomes one character, so an old accent in the prose moves no column."""
        if name in self.replaced:
            return self.replaced[name]
        path = self.main if name == self.main.name else self.folder / name
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as stream:
                return stream.read(MAX_CHARACTERS + 1)
        except OSError as why:
            raise InputError(f"cannot read this file: {why.strerror}", str(self.main.parent / name)) from None

    def tokens(self, name: str) -> list[Token]:
        text = self.texts[name] = self.read(name)
        base, self._size = self._size, self._size + len(text) + 1
        self._opened.append((base, name))
        if self._size > MAX_CHARACTERS or len(self._opened) > MAX_FILES:
            message = f"a paper may have at most {MAX_CHARACTERS:,} characters in {MAX_FILES} files"
            raise InputError(message, str(self.main), fix="give one chapter at a time")
        if "\0" in text:
            raise InputError("this is not a text file", str(self.main.parent / name), fix="give the LaTeX source")
        return [*tokenize(text, base), (END_OF_FILE, base + len(text))]

    def place(self, origin: int) -> Place:
        base, name = self._opened[bisect_right(self._opened, origin, key=lambda opened: opened[0]) - 1]
        if name not in self._line_starts:
            self._line_starts[name] = [0, *(found.end() for found in re.finditer("\n", self.texts[name]))]
        starts = self._line_starts[name]
        line = bisect_right(starts, origin - base)
        return Place(name, line, origin - base - starts[line - 1] + 1)
