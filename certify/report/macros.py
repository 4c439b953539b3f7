"""The constants of proved theorems as LaTeX macros, so that a paper prints the numbers that were checked."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN
from hashlib import blake2b
from pathlib import PurePath
from string import ascii_lowercase

from certify.audit.results import Constant
from certify.language.latex import to_latex
from certify.language.latex.names import canonical
from certify.numeric.digits import DIGITS, decimal

from .escaping import visible
from .subjects import Audit
from .theorems import file_name

_DIGIT_WORDS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_ENDINGS = ("", "Formula", "Decimal")
_ROUNDING = {
    "minimize": (ROUND_CEILING, "up"),
    "maximize": (ROUND_FLOOR, "down"),
    None: (ROUND_HALF_EVEN, "to nearest"),
}


def _letters(name: str) -> str:
    """A macro's name may hold only letters."""
    name = unicodedata.normalize("NFKD", canonical(name)).replace("'", "Prime")
    return re.sub("[^A-Za-z]", "", re.sub("[0-9]", lambda digit: _DIGIT_WORDS[int(digit[0])], name))


def _definitions(macro: str, constant: Constant) -> Iterator[str]:
    yield rf"\newcommand{{\{macro}}}{{{to_latex(constant.value)}}}"
    yield rf"\newcommand{{\{macro}Formula}}{{{to_latex(constant.formula)}}}"
    rounding, word = _ROUNDING[constant.direction]
    if digits := decimal(constant.value, DIGITS, rounding):
        number = re.sub("e(.*)", r" \\times 10^{\1}", digits)
        yield rf"\newcommand{{\{macro}Decimal}}{{{number}}} % rounded {word}"


def _stem(file: str, others: Collection[str]) -> str:
    """The file's name, after as many of its folders as tell it from the other files."""

    def ending(path: str, length: int) -> str:
        return "".join(_letters(part.title()) for part in (*PurePath(path).parent.parts, PurePath(path).stem)[-length:])

    for length in range(1, len(PurePath(file).parts) + 1):
        if all(ending(other, length) != ending(file, length) for other in others):
            return ending(file, length)
    return ending(file, 1) + _mark(file)


def _mark(*names: str) -> str:
    """Letters that depend on these names alone."""
    return "X" + "".join(ascii_lowercase[byte % 26] for byte in blake2b(repr(names).encode(), digest_size=4).digest())


def _macro_names(audit: Audit) -> dict[tuple[str, str], str]:
    """By file and constant. No name depends on a verdict or an order, so none comes to mean another constant."""
    files, names = {theorem.file for theorem in audit.theorems}, {}
    for theorem in audit.theorems:
        stem = _stem(theorem.file, files - {theorem.file}) if len(files) > 1 else ""
        for constant in theorem.constants:
            names[theorem.file, constant.name] = f"const{stem}{_letters(constant.name) or 'X'}"
    uses = Counter(name + ending for name in names.values() for ending in _ENDINGS)
    for key, name in names.items():
        if any(uses[name + ending] > 1 for ending in _ENDINGS):
            names[key] = name + _mark(*key)
    return names


def to_macros(audit: Audit) -> str:
    lines, names = ["% Constants checked by certify. Use these macros in math mode."], _macro_names(audit)
    for theorem in {theorem.file: theorem for theorem in audit.theorems}.values():
        file = visible(file_name(theorem)).replace("^", " ")  # TeX reads ^^M as the end of a comment
        if theorem.verdict != "proved":
            lines += ["", f"% {file} is {theorem.verdict}, so its constants are left out."]
        elif theorem.constants:
            lines += ["", f"% {file}"]
            for constant in theorem.constants:
                lines += _definitions(names[theorem.file, constant.name], constant)
    return "\n".join(lines) + "\n"
