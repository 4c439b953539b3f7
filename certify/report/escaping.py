"""Keeping users' text inert: no control codes, and no LaTeX that links, styles or defines."""

import re
from collections.abc import Iterator

MAX_LATEX = 2000  # characters in one formula of a user's; a longer one is shown as typed

# Control codes, the marks that reorder text, and the lone surrogates of a file name that is not UTF-8.
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MATH = re.compile(r"(?<!\\)(\$\$?)((?:\\.|[^\\$])+)\1|\\\((.+?)\\\)", re.DOTALL)
_ACTIVE = re.compile(
    r"\\(href|url|style|class|cssId|html\w*|[egx]?def|let|(re)?new\w+|Declare\w+|require|include\w*|input|unicode)"
    r"(?![A-Za-z])"
)


def visible(text: str) -> str:
    """The text on one line, with each control code spelt out."""
    if text.isprintable():
        return text
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text).replace("\n", " ").replace("\t", " ")


def paragraphs(prose: str) -> list[str]:
    return [" ".join(block.split()) for block in re.split(r"\n\s*\n", prose) if block.strip()]


def only_typesets(latex: str) -> bool:
    return len(latex) <= MAX_LATEX and not _ACTIVE.search(latex)


def split_math(prose: str) -> Iterator[tuple[str, str]]:
    """Pairs of a text and the LaTeX after it. LaTeX that does more than typeset stays in the text."""
    start = 0
    for found in _MATH.finditer(prose):
        latex = found[2] or found[3]
        if only_typesets(latex):
            yield prose[start : found.start()].replace("\\$", "$"), latex
            start = found.end()
    yield prose[start:].replace("\\$", "$"), ""
