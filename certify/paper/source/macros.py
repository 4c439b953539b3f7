"""What a macro is, and the commands that define one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .files import Token, tokenize
from .stream import Stream, is_command, spelled

NO_VALUE = "-NoValue-"
TRUE, FALSE = r"\BooleanTrue", r"\BooleanFalse"


class Parameter(NamedTuple):
    """`kind` is m (an argument), o (between `marks`, if there), s (whether the mark is there), u (up to the mark),
    e (an argument after the mark, if there), g (in braces, if there) or l (the mark itself, which is no argument)."""

    kind: str
    marks: str = ""
    default: Sequence[Token] = ((NO_VALUE, 0),)


class Macro(NamedTuple):
    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()
    final: bool = False  # it names one of TeX's own commands, whatever that command is made to mean later


MANDATORY, STAR, OPTIONAL = Parameter("m"), Parameter("s", "*"), Parameter("o", "[]")
Definition = list[tuple[str, Macro]]


def arguments(macro: Macro, stream: Stream, origin: int) -> list[Sequence[Token]]:
    values: list[Sequence[Token]] = []
    for kind, marks, default in macro.parameters:
        if kind == "m" or (kind == "e" and stream.accept(marks)) or (kind == "g" and stream.sees("{")):
            values.append(stream.argument())
        elif kind == "o" and stream.accept(marks[0]):
            values.append(stream.until(marks[1]))
        elif kind == "s":
            values.append([(TRUE if stream.accept(marks) else FALSE, origin)])
        elif kind == "u":
            values.append(stream.until(marks))
        elif kind == "l":
            stream.accept(marks)
        else:
            values.append([(text, origin) for text, _ in default])
    return values


def filled(body: Sequence[Token], values: Sequence[Sequence[Token]], origin: int) -> list[Token]:
    tokens: list[Token] = []
    for text, _ in body:
        if text[0] != "#" or text == "#":
            tokens.append((text, origin))
        elif text == "##":
            tokens.append(("#", origin))
        elif int(text[1]) <= len(values):
            tokens += values[int(text[1]) - 1]
    for at in range(len(tokens) - 2, -1, -1):  # ##1 has become the parameter #1 of an inner definition
        if tokens[at][0] == "#" and tokens[at + 1][0][0].isdigit():
            rest = tokens[at + 1][0]
            tokens[at : at + 2] = [(text, origin) for text in ("#" + rest[0], rest[1:]) if text]
    return tokens


def _count(stream: Stream) -> list[Parameter]:
    count = spelled(stream.optional() or ())
    return [MANDATORY] * (int(count) if re.fullmatch("[0-9]", count) else 0)


def _latex_parameters(stream: Stream) -> list[Parameter]:
    parameters, default = _count(stream), stream.optional()
    return parameters if default is None else [Parameter("o", "[]", default), *parameters[1:]]


def _new_command(stream: Stream) -> Definition:
    name, parameters = stream.word(), _latex_parameters(stream)
    return [(name, Macro(stream.argument(), parameters))]


def _new_command_with_keys(stream: Stream) -> Definition:
    """The package xargs: `\\newcommandx{\\f}[2][1=a, 2=b]{...}`."""
    name, parameters = stream.word(), _count(stream)
    for number, braced, plain in re.findall(r"([1-9])\s*=\s*(?:\{(.*?)\}|([^,]*))", spelled(stream.optional() or ())):
        if int(number) <= len(parameters):
            parameters[int(number) - 1] = Parameter("o", "[]", tokenize(braced or plain))
    return [(name, Macro(stream.argument(), parameters))]


def _def(stream: Stream) -> Definition:
    name = stream.word()
    stream.skip_spaces()
    parameters: list[Parameter] = []
    while (text := stream.single()[0]) != "{":
        if text[0] == "#":
            parameters.append(MANDATORY)
        elif not text.isspace() and parameters and parameters[-1] is MANDATORY:
            parameters[-1] = Parameter("u", text)
        elif not text.isspace():
            parameters.append(Parameter("l", text))
    return [(name, Macro(stream.until("}"), parameters))]


def _xparse_parameters(tokens: list[Token]) -> list[Parameter]:
    spec, parameters = Stream(), []
    spec.push(tokens)
    while spelled(spec.pending):
        letter = spec.word()
        kind = letter.lower()
        marks = {"o": "[]", "s": "*"}.get(kind, "")
        if kind in ("d", "r"):
            kind, marks = "o", spec.word() + spec.word()
        elif kind == "t":
            kind, marks = "s", spec.word()
        if kind == "e":
            parameters += [Parameter("e", mark) for mark in spec.word()]
        elif kind in ("m", "o", "s", "g"):
            parameters.append(Parameter(kind, marks, spec.argument()) if letter.isupper() else Parameter(kind, marks))
    return parameters


def _document_command(stream: Stream) -> Definition:
    name, parameters = stream.word(), _xparse_parameters(stream.argument())
    return [(name, Macro(stream.argument(), parameters))]


def _operator(stream: Stream) -> Definition:
    name, body = stream.word(), stream.argument()
    if any(is_command(text) and text[1:].isalpha() for text, _ in body):
        return [(name, Macro(body))]
    return [(name, Macro([(r"\operatorname", 0), ("{", 0), *body, ("}", 0)]))]


def _delimiters(stream: Stream, count: int, before: Sequence[Token] = ()) -> tuple[list[Token], list[Token], Macro]:
    left, right = stream.argument() or [(".", 0)], stream.argument() or [(".", 0)]
    shape = Macro((), [STAR, OPTIONAL, *[MANDATORY] * count])
    return [*before, (r"\left", 0), *left], [(r"\right", 0), *right], shape


def _after_size(body: Sequence[Token]) -> list[Token]:
    """The body with its parameters renumbered, as the star and the size come first."""
    return [(f"#{min(int(text[1]) + 2, 9)}" if re.fullmatch("#[1-9]", text) else text, 0) for text, _ in body]


def _paired(stream: Stream) -> Definition:
    name = stream.word()
    left, right, shape = _delimiters(stream, 1)
    return [(name, shape._replace(body=[*left, ("#3", 0), *right]))]


def _paired_with_body(stream: Stream) -> Definition:
    name = stream.word()
    left, right, shape = _delimiters(stream, len(_count(stream)))
    return [(name, shape._replace(body=_after_size([*left, *stream.argument(), *right])))]


def _paired_with_affixes(stream: Stream) -> Definition:
    name, count = stream.word(), len(_count(stream))
    left, right, shape = _delimiters(stream, count, stream.argument())
    after, body = stream.argument(), stream.argument()
    return [(name, shape._replace(body=_after_size([*left, *body, *right, *after])))]


def _environment(name: str, parameters: list[Parameter], stream: Stream) -> Definition:
    """An environment matters only if it opens a display or another environment. The rest is looks."""
    opening, closing = stream.argument(), stream.argument()
    if not re.search(r"\\begin|\\\[|\$\$|\\(equation|align|eqnarray|gather)", spelled(opening)):
        return []
    return [(rf"\begin{{{name}}}", Macro(opening, parameters)), (rf"\end{{{name}}}", Macro(closing))]


def _new_environment(stream: Stream) -> Definition:
    return _environment(stream.word(), _latex_parameters(stream), stream)


def _document_environment(stream: Stream) -> Definition:
    return _environment(stream.word(), _xparse_parameters(stream.argument()), stream)


def _environment_with_body(stream: Stream) -> Definition:
    """The package environ, whose `\\BODY` stands for the contents."""
    name, parameters, body = stream.word(), _latex_parameters(stream), stream.argument()
    at = next((at for at, (text, _) in enumerate(body) if text == r"\BODY"), None)
    if at is None:
        return []
    return [(rf"\begin{{{name}}}", Macro(body[:at], parameters)), (rf"\end{{{name}}}", Macro(body[at + 1 :]))]


DEFINERS: dict[str, Callable[[Stream], Definition]] = {
    "\\" + name: definer
    for definer, names in {
        _new_command: "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd",
        _new_command_with_keys: "newcommandx renewcommandx",
        _def: "def gdef edef xdef",
        _document_command: "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand",
        _operator: "DeclareMathOperator",
        _paired: "DeclarePairedDelimiter",
        _paired_with_body: "DeclarePairedDelimiterX",
        _paired_with_affixes: "DeclarePairedDelimiterXPP",
        _new_environment: "newenvironment renewenvironment",
        _document_environment: "NewDocumentEnvironment RenewDocumentEnvironment",
        _environment_with_body: "NewEnviron",
    }.items()
    for name in names.split()
}
