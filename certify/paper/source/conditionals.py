"""TeX's conditionals, as far as they decide what a paper shows or what its macros mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from .files import END_OF_FILE, Token
from .macros import NO_VALUE, TRUE, Macro
from .stream import Stream, is_command, spelled

_PRIMITIVE = re.compile(
    r"\\if(|x|num|dim|odd|case|cat|true|false|defined|csname|[mvh]mode|inner|void|eof|pdf|\w+tex|@\w+)"
)
_NOT_PRIMITIVE = frozenset({r"\iff", r"\ifthenelse"})
_COMPARISON = re.compile(r"\s*(-?\d{1,9})\s*([<=>])\s*(-?\d{1,9})")
_XPARSE = re.compile(r"\\If(NoValue|Value|Boolean|Blank)(TF|T|F)")
_SETTERS = {r"\toggletrue": True, r"\togglefalse": False, r"\booltrue": True, r"\boolfalse": False}
_EMPTINESS = frozenset({r"\ifblank", r"\ifstrempty", r"\ifempty", r"\@ifmtarg"})
_CHOOSERS = _EMPTINESS | {r"\ifthenelse", r"\iftoggle", r"\ifbool", r"\@ifstar", r"\@ifnextchar", r"\@ifundefined"}
_CHOOSERS |= {r"\ifstrequal"}


def _compares(text: str) -> bool | None:
    found = _COMPARISON.match(text)
    if not found:
        return None
    left, right = int(found[1]), int(found[3])
    return {"<": left < right, "=": left == right, ">": left > right}[found[2]]


class Conditionals:
    """A test that cannot be decided takes its first branch."""

    def __init__(self, stream: Stream, macros: Mapping[str, Macro], plain: Callable[[list[Token]], str]) -> None:
        self.stream, self.macros, self.plain = stream, macros, plain
        self.switches: dict[str, bool] = {}

    def obey(self, command: str) -> bool:
        """Carry out the command, if it is a conditional or sets a switch."""
        stream = self.stream
        if command == r"\newif":
            self.switches[stream.word().removeprefix(r"\if")] = False
        elif command in (r"\newboolean", r"\newtoggle", r"\newbool"):
            self.switches[stream.word()] = False
        elif command in (r"\setboolean", r"\settoggle", r"\setbool"):
            name = stream.word()
            self.switches[name] = stream.word() == "true"
        elif command in _SETTERS:
            self.switches[stream.word()] = _SETTERS[command]
        elif (
            command.endswith(("true", "false")) and (name := re.sub("(true|false)$", "", command[1:])) in self.switches
        ):
            self.switches[name] = command.endswith("true")
        elif command in _CHOOSERS:
            holds, first, second = self._choice(command), stream.argument(), stream.argument()
            if holds and command == r"\@ifstar":
                stream.accept("*")
            stream.push(first if holds else second)
        elif found := _XPARSE.fullmatch(command):
            value = stream.word()
            holds = {"NoValue": value == NO_VALUE, "Value": value != NO_VALUE, "Boolean": value == TRUE}.get(
                found[1], not value
            )
            branches = {letter: stream.argument() for letter in found[2]}
            stream.push(branches.get("T" if holds else "F", []))
        elif self._opens(command):
            if not self._test(command):
                self._skip(to_else=True)
        elif command in (r"\else", r"\or"):
            self._skip(to_else=False)
        else:
            return command == r"\fi"
        return True

    def _opens(self, command: str) -> bool:
        if not command.startswith(r"\if") or command in _NOT_PRIMITIVE:
            return False
        return command[3:] in self.switches or bool(_PRIMITIVE.fullmatch(command))

    def _choice(self, command: str) -> bool:
        stream = self.stream
        if command in _EMPTINESS:
            return not stream.word()
        if command == r"\@ifstar":
            return self._ahead("*")
        if command == r"\@ifnextchar":
            return self._ahead(stream.word())
        if command == r"\@ifundefined":
            return "\\" + stream.word() not in self.macros
        if command == r"\ifstrequal":
            return stream.word() == stream.word()
        if command == r"\ifthenelse":
            return self._boolean(stream.argument())
        return self.switches.get(stream.word(), True)

    def _ahead(self, character: str) -> bool:
        """Whether the character follows the two branches."""
        branches = [self.stream.argument(), self.stream.argument()]
        found = self.stream.sees(character)
        self.stream.push([token for branch in branches for token in [("{", -1), *branch, ("}", -1)]])
        return found

    def _boolean(self, tokens: list[Token]) -> bool:
        test = Stream()
        test.push(tokens)
        first = test.word()
        if first in (r"\not", r"\NOT"):
            return not self._boolean(test.pending[::-1])
        if first == r"\boolean":
            return self.switches.get(test.word(), True)
        if first == r"\equal":
            return self.plain(test.argument()) == self.plain(test.argument())
        if first == r"\isempty":
            return not test.word()
        return _compares(self.plain(tokens)) is not False

    def _test(self, command: str) -> bool:
        stream, name = self.stream, command[3:]
        if name in self.switches:
            return self.switches[name]
        if name == "defined":
            return stream.word() in self.macros
        if name == "x":
            stream.skip_spaces()
            return self._meaning(stream.single()[0]) == self._meaning(stream.single()[0])
        if name == "":
            return self._same_characters()
        if name == "num":
            stream.skip_spaces()
            ahead = stream.pending[:-4:-1]
            return _compares(self.plain(ahead)) is not False
        return name != "false"

    def _same_characters(self) -> bool:
        self.stream.skip_spaces()
        first = self.stream.single()
        if first[0] == r"\relax" and self.stream.accept(r"\detokenize"):  # the usual test for an empty argument
            return not self.stream.word()
        return self.plain([first])[:1] == self.plain([self.stream.single()])[:1]

    def _meaning(self, text: str) -> str:
        if text in self.macros:
            return spelled(self.macros[text].body)
        if text in (r"\empty", r"\@empty"):
            return ""
        return "undefined" if is_command(text) and text[1:].replace("@", "").isalpha() else text

    def _skip(self, to_else: bool) -> None:
        """Drop a branch. Without a `\\fi` in this file, drop nothing."""
        pending, depth = self.stream.pending, 0
        for at in range(len(pending) - 1, -1, -1):
            text = pending[at][0]
            if text == END_OF_FILE:
                return
            if depth == 0 and (text == r"\fi" or (to_else and text == r"\else")):
                del pending[at:]
                return
            depth += self._opens(text) - (text == r"\fi")
