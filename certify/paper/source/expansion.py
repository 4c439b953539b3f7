"""Expanding a paper: files are included, conditionals decided and macros replaced, in one pass."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PurePosixPath

from certify.language.errors import InputError

from .conditionals import Conditionals
from .files import DECLARATION, END_OF_FILE, Files, Place, Token, tokenize
from .macros import DEFINERS, Macro, arguments, filled
from .packages import ALWAYS, LAYOUT_PACKAGES, PACKAGES, STRUCTURE
from .stream import Runaway, Stream, is_command

MAX_STEPS = 2_000  # expansions for one use of a macro
MAX_TOKENS = 3_000_000  # made by all expansions together
SUFFIX = ".certify"  # of the file of declarations
RUNAWAY = r"\runawaymacro"  # left in place of a macro that passed a limit

_INCLUDES = frozenset({r"\input", r"\include", r"\subfile"})
_IMPORTS = frozenset({r"\import", r"\subimport", r"\inputfrom"})
_GROUPING = {r"\sqrt": 1} | dict.fromkeys((r"\frac", r"\tfrac", r"\dfrac", r"\nicefrac", r"\binom"), 2)
_KEPT_ENVIRONMENTS = re.compile(r"\\(begin|end)\{(proof|equation|align|document|algorithm\w*|abstract)\*?\}")


@dataclass
class Text:
    """The expanded paper."""

    files: Files
    text: str = ""
    missing: list[tuple[Place, str]] = field(default_factory=list)  # files that were asked for and not found
    declarations: list[tuple[int, Place, str]] = field(default_factory=list)  # comments, by their offset in `text`
    starts: list[int] = field(default_factory=list)  # of each token in `text`
    origins: list[int] = field(default_factory=list)

    def place(self, offset: int) -> Place:
        """Where the character was written, or the macro that holds it."""
        at = bisect_right(self.starts, offset) - 1
        origin = self.origins[at]
        return self.files.place(origin + offset - self.starts[at] if origin >= 0 else ~origin)


def expand(main: Path, replaced: Mapping[str, str]) -> Text:
    return _Expander(Files(main, replaced)).run()


class _Expander:
    def __init__(self, files: Files) -> None:
        self.files, self.result, self.stream = files, Text(files), Stream()
        self.macros: dict[str, Macro] = {}
        self.conditionals = Conditionals(self.stream, self.macros, self.plain)
        self.open_files: list[str] = []
        self.pieces: list[str] = []
        self.length = self.made = 0
        self.steps: Counter[int] = Counter()

    def run(self) -> Text:
        self.open(self.files.main.name)
        self.load(ALWAYS, -1)
        pending = self.stream.pending
        while pending:
            text, origin = pending.pop()
            if text[0] != "\\":
                self.emit(text, origin)
                continue
            try:
                self.command(text, origin)
            except Runaway:
                self.emit(RUNAWAY, origin if origin < 0 else ~origin)
                self.spend(1000)  # about what it cost to find that out
        self.read_declarations()
        self.result.text = "".join(self.pieces)
        return self.result

    def declared(self, line: str) -> str:
        return self.plain(tokenize(line))

    def read_declarations(self) -> None:
        """Those in the file beside the main one. They have no offset."""
        name = self.files.find(self.files.main.stem, SUFFIX)
        for number, line in enumerate(self.files.read(name).splitlines() if name else (), 1):
            if line.strip() and not line.lstrip().startswith(("%", "#")):
                self.result.declarations.append((-1, Place(name or "", number, 1), self.declared(line)))

    def emit(self, text: str, origin: int) -> None:
        if text[0].isalpha() and self.pieces and is_command(last := self.pieces[-1]) and last[-1].isalpha():
            self.pieces.append(" ")
            self.length += 1
        self.result.starts.append(self.length)
        self.result.origins.append(origin)
        self.pieces.append(text)
        self.length += len(text)

    def spend(self, tokens: int) -> None:
        self.made += tokens
        if self.made > MAX_TOKENS:
            message = f"a paper's macros may expand to at most {MAX_TOKENS:,} tokens"
            raise InputError(message, str(self.files.main), fix="give one chapter at a time")

    def command(self, name: str, origin: int) -> None:
        stream, use = self.stream, origin if origin < 0 else ~origin
        if name in (r"\begin", r"\end") and stream.sees("{"):
            name = f"{name}{{{self.plain(stream.argument())}}}"
            if name not in self.macros:
                self.emit(name, use)
                return
        if name in self.macros:
            self.use(name, use)
        elif name in DEFINERS:
            stream.accept("*")
            self.name_next()
            for defined, macro in DEFINERS[name](stream):
                if "provide" not in name.lower() or defined not in self.macros:
                    self.define(defined, macro)
        elif name == r"\let":
            self.let()
        elif name == r"\csname":
            stream.push([("\\" + self.plain(stream.until(r"\endcsname")), use)])
        elif name == r"\expandafter":
            self.expand_after(use)
        elif name in _INCLUDES:
            self.include(self.file_name(), use)
        elif name in _IMPORTS:
            self.include(str(PurePosixPath(self.plain(stream.argument()), self.plain(stream.argument()))), use)
        elif name in (r"\usepackage", r"\RequirePackage"):
            stream.optional()
            for package in reversed(self.plain(stream.argument()).split(",")):
                self.package(package.strip(), use)
        elif name == r"\endinput":
            while stream.pending[-1][0] != END_OF_FILE:
                stream.pending.pop()
        elif name == END_OF_FILE:
            self.open_files.pop()
        elif name.startswith(DECLARATION):
            self.result.declarations.append(
                (self.length, self.files.place(~use), self.declared(name.removeprefix(DECLARATION)))
            )
        elif name in _GROUPING:
            self.emit(name, origin)
            self.group_arguments(_GROUPING[name], use)
        elif not self.conditionals.obey(name):
            self.emit(name, origin)

    def group_arguments(self, count: int, origin: int) -> None:
        """In `\\frac1\\Lmax` all of the macro is the argument, so it must get braces before it is expanded."""
        if not self.stream.sees("["):
            values = [self.stream.argument() for _ in range(count)]
            self.spend(sum(map(len, values)))
            self.stream.push([token for value in values for token in [("{", origin), *value, ("}", origin)]])

    def use(self, name: str, origin: int) -> None:
        macro = self.macros[name]
        if macro.final:
            self.emit(macro.body[0][0], origin)
            return
        self.steps[origin] += 1
        if self.steps[origin] > MAX_STEPS:
            pending = self.stream.pending
            while pending and pending[-1][1] == origin:
                pending.pop()
            self.macros[name] = Macro([(RUNAWAY, 0)], final=True)
            raise Runaway
        values = arguments(macro, self.stream, origin)
        self.spend(len(macro.body) + sum(text[0] == "#" for text, _ in macro.body) * max(map(len, values), default=0))
        self.stream.push(filled(macro.body, values, origin))

    def define(self, name: str, macro: Macro) -> None:
        if is_command(name) and name not in STRUCTURE and not _KEPT_ENVIRONMENTS.fullmatch(name):
            self.macros[name] = macro

    def name_next(self) -> None:
        """Make the name of a command that is about to be defined, if `\\csname` spells it."""
        if self.stream.accept(r"\csname"):
            self.stream.push([("\\" + self.plain(self.stream.until(r"\endcsname")), -1)])

    def let(self) -> None:
        name = self.stream.word()
        self.stream.accept("=")
        self.stream.skip_spaces()
        self.name_next()
        other = self.stream.single()
        if other[0] in (r"\relax", r"\undefined", r"\@undefined"):
            self.macros.pop(name, None)
        elif other[0] in (r"\iftrue", r"\iffalse"):
            self.conditionals.switches[name.removeprefix(r"\if")] = other[0] == r"\iftrue"
        else:
            self.define(name, self.macros.get(other[0], Macro([other], final=True)))

    def expand_after(self, origin: int) -> None:
        self.stream.skip_spaces()
        first = self.stream.single()
        self.stream.skip_spaces()
        second = self.stream.single()
        is_expandable = second[0] in self.macros and not self.macros[second[0]].final
        if is_expandable or second[0] in (r"\csname", r"\else", r"\fi"):
            self.command(second[0], origin)
        elif second[0] != r"\expandafter":
            self.stream.push([second])
        self.stream.push([first])

    def plain(self, tokens: list[Token]) -> str:
        """The text of a name or a number, in which macros without parameters may stand."""
        for _ in range(5):
            if not any(text in self.macros for text, _ in tokens) or len(tokens) > 100:
                break
            tokens = [part for token in tokens for part in self.macros.get(token[0], Macro([token])).body]
        pieces = [
            text + " " * (is_command(text) and after[0].isalpha())
            for (text, _), (after, _) in pairwise([*tokens, ("}", 0)])
        ]
        return "".join(pieces).strip()

    def file_name(self) -> str:
        if self.stream.sees("{"):
            return self.plain(self.stream.argument())
        self.stream.skip_spaces()
        name = ""
        while re.match(r"[\w./-]", self.stream.pending[-1][0]):
            name += self.stream.single()[0]
        return name

    def open(self, name: str) -> None:
        self.open_files.append(name)
        self.stream.push(self.files.tokens(name))

    def load(self, definitions: str, origin: int) -> None:
        self.stream.push([(text, origin) for text, _ in tokenize(definitions.strip())])

    def include(self, wanted: str, origin: int) -> None:
        beside = PurePosixPath(self.open_files[-1]).parent / wanted
        name = self.files.find(wanted, ".tex") or self.files.find(str(beside), ".tex")
        if name is None:
            self.result.missing.append((self.files.place(~origin), wanted))
        elif name not in self.open_files:
            self.open(name)

    def package(self, wanted: str, origin: int) -> None:
        if wanted in PACKAGES:
            self.load(PACKAGES[wanted], origin)
        elif not LAYOUT_PACKAGES.fullmatch(wanted):
            name = self.files.find(wanted, ".sty")
            if name is not None and name not in self.files.texts:
                self.open(name)
