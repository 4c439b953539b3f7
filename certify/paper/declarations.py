"""What a user tells the reader, in a comment `% certify: ...` or in a file beside the main one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from certify.language.errors import InputError, did_you_mean

from .model import Place
from .reading.expressions import Unreadable
from .reading.usage import stem, tree

ABOUT_SYMBOLS = ("scalar", "integer", "vector", "matrix", "function", "factor", "constant", "random", "index", "power")
_WORDS = (*ABOUT_SYMBOLS, "assume", "log", "norm")
_BASE_IN_PROSE = re.compile(r"(?:[Ll]ogarithms?|\\log\$?)[^.]{0,60}?\bbase[ ~$\\(]*(2|two|10)\b")
_CHANCE = re.compile(r"expectation|expected value|random variable")
_OTHER_NORMS = re.compile(
    r"dual norm|Banach|Sobolev|(?:arbitrary|general|some|any) norm|normed (?:vector )?space|\\in\s*L[_^]\{?[1p\\]"
    r"|\\cdot\s*(?:\\right)?\\(?:\||r?Vert)\s*\$\s+(?:be|is|denotes?|for)\s+(?:an?\s+norm|the\s+(?:sup|max|\$\\ell[_^]\{?[1p\\]))"
)


class Declaration(NamedTuple):
    word: str
    subjects: tuple[str, ...]  # in LaTeX
    place: Place


def declaration(text: str, place: Place) -> Declaration:
    """One line, such as `vector x, g` or `assume \\eta L \\le 1`, with the paper's macros expanded."""
    word, _, rest = " ".join(text.replace("$", " ").split()).partition(" ")

    def refuse(message: str, fix: str) -> InputError:
        return InputError(message, place.file, place.line, place.column, fix)

    if word not in _WORDS:
        raise refuse(f"`{word[:40]}` is no declaration", did_you_mean(word, _WORDS, f"use one of {', '.join(_WORDS)}"))
    if word == "log" and not re.fullmatch(r"(base )?(e|[2-9]|10)", rest):
        raise refuse("the base of a logarithm is e or a whole number from 2 to 10", "write `log base 2`")
    if word == "norm" and rest not in ("euclidean", "general"):
        raise refuse("a norm is euclidean or general", "write `norm euclidean`")
    subjects = [subject.strip() for subject in re.split(r",(?![^{]*\})", rest)] if word in ABOUT_SYMBOLS else [rest]
    try:
        for subject in subjects if word not in ("log", "norm") else ():
            node = tree(subject)
            if word in ABOUT_SYMBOLS and stem(node) is None:
                raise refuse(f"`{subject[:40]}` is not a symbol", f"write `{word} x, y_k`")
            if word == "assume" and node.kind != "chain":
                raise refuse(f"`{subject[:40]}` is not a relation", r"write `assume \eta L \le 1`")
    except Unreadable as why:
        raise refuse(f"cannot read this declaration: {why.reason}", "") from None
    return Declaration(word, tuple(subjects), place)


class Conventions(NamedTuple):
    """What the paper's prose tells."""

    log_base: int  # 0 stands for e
    is_euclidean: bool  # a norm with no subscript
    has_plain_means: bool  # whether `E(X)` is an expectation
    has_convolutions: bool
    has_integer_parts: bool  # so that a square bracket or a brace may be no mere bracket


class Declared:
    """The declarations in force in one argument, over what the paper's prose says."""

    def __init__(self, declarations: Iterable[Declaration], told: Conventions) -> None:
        self.declarations = list(declarations)
        self.log_base, self.is_euclidean, self.has_plain_means, self.has_convolutions, self.has_integer_parts = told
        self._names: set[tuple[str, str]] = set()
        for word, subjects, _ in self.declarations:
            if word == "log":
                self.log_base = int(subjects[0].split()[-1].replace("e", "0"))
            elif word == "norm":
                self.is_euclidean = subjects[0] == "euclidean"
            elif word in ABOUT_SYMBOLS:
                self._names.update((word, found[0]) for subject in subjects if (found := stem(tree(subject))))

    def has(self, word: str, name: str) -> bool:
        return (word, name) in self._names


def conventions(text: str) -> Conventions:
    base = _BASE_IN_PROSE.search(text)
    has_plain_means = (
        bool(_CHANCE.search(text)) and len(re.findall(r"(?<![\w\\{])E\s*(\\left|\\[bB]igl?)?\(", text)) > 1
    )
    return Conventions(
        log_base=int(base[1].replace("two", "2")) if base else 0,
        is_euclidean=not _OTHER_NORMS.search(text),
        has_plain_means=has_plain_means,
        has_convolutions=bool(re.search(r"convolution\b", text)),
        has_integer_parts=bool(re.search(r"(integer|integral|fractional)\s+part", text)) and r"\lfloor" not in text,
    )
