"""The layout of a proof file: comments, prose, continued lines and indented blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping

from .errors import InputError, Source, did_you_mean
from .mixed import STRING, mixed_tokens
from .phrases import has_verb
from .syntax import Parser
from .texts import is_latex
from .tokens import MAX_CHARACTERS, tokenize

MAX_FILE = 5_000_000
MAX_BLOCKS = 40

OPENERS = ("have", "conclude", "obtain", "case", "lemma", "routine", "rewrite", "gap", "instance", "refute")
KEYWORDS = (
    *OPENERS,
    *("theorem", "step", "fix", "assume", "let", "cite", "constant", "minimize", "maximize", "take", "induction"),
    *("import", "define", "sort", "symbol"),
)
_JOINERS = "and|or|by|from|given|with|at|in"
_BLANK = " \t\u00a0\u200b\ufeff\f"
_MARK = re.compile(rf"{STRING}|\\.|[#;]")
_WORD = re.compile(r"[^\W\d]\w*")
_AFTER_KEYWORD = re.compile(rf"""\s*$|\s+(?!(?:{_JOINERS})\b)[\w"“(|\\$]""")
_UNFINISHED = re.compile(rf"(?:[-+*/^,:<>=≤≥≠−·×∧∨⇒.]|\b(?:{_JOINERS}|not|{'|'.join(KEYWORDS)}))$")


class Sentence:
    """One statement: its keyword, the place of the text after that, its prose and the block under it."""

    def __init__(self, source: Source, keyword: str, start: int, end: int, line: int, indent: int) -> None:
        self.source, self.keyword, self.start, self.end = source, keyword, start, end
        self.line, self.indent = line, indent
        self.prose: list[str] = []
        self.block: list[Sentence] = []

    def error(self, message: str, fix: str = "") -> InputError:
        return self.source.error(self.start, message, fix)

    @property
    def text(self) -> str:
        return self.source.text[self.start + len(self.keyword) : self.end]

    def parser(self, sorts: Mapping[str, int], names: Callable[[], Collection[str]]) -> Parser:
        """A parser that stands after the keyword. The names tell how to read LaTeX."""
        start = self.start + len(self.keyword)
        code = re.sub(STRING, "", self.text) if len(self.text) <= MAX_CHARACTERS else ""
        if is_latex(code) or has_verb(code):
            tokens = mixed_tokens(self.source, start, self.end, self.keyword, names())
        else:
            tokens = tokenize(self.source, start, self.end)
        return Parser(self.source, tokens, self.end, sorts)


def _takes_prose(sentence: Sentence, code: str) -> bool:
    if sentence.keyword in ("lemma", "routine", "rewrite"):
        return not re.sub(r"\(.*?\)(?=\s*(:\s*)?$|\s*:)", "", code, flags=re.S).partition(":")[2].strip()
    return sentence.keyword in ("theorem", "step", "gap", "symbol", "sort")


def _statements(line: str) -> tuple[int, list[tuple[int, int]]]:
    """Where a line's comment starts, and where each of its statements starts and ends."""
    spans, start, end = [], 0, len(line)
    for mark in _MARK.finditer(line):
        if mark[0] == "#":
            end = mark.start()
            break
        if mark[0] == ";":
            spans.append((start, mark.start()))
            start = mark.end()
    return end, [*spans, (start, end)]


def sentences(file: str, text: str) -> list[Sentence]:
    """The file's outermost statements."""
    if len(text) > MAX_FILE:
        raise InputError(f"a proof file may have at most {MAX_FILE:,} characters", file, fix="split it with `import`")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    source, found, offset = Source(file, "\n".join(lines)), list[Sentence](), 0
    code, depth = "", 0  # the last statement so far, without its strings, and how many brackets it leaves open
    for number, line in enumerate(lines, 1):
        content = line.lstrip(_BLANK)
        indent = len(line[: len(line) - len(content)].replace("\ufeff", "").expandtabs(4))
        comment, spans = _statements(line)
        if content.startswith(">") and found and (found[-1].prose or _takes_prose(found[-1], code)):
            found[-1].prose.append(content[1:].strip())
            comment, spans = 0, []
        lines[number - 1] = line[:comment].ljust(len(line))
        for start, end in spans:
            piece = line[start:end].lstrip(_BLANK)
            start, piece = offset + end - len(piece), piece.rstrip(_BLANK)
            if not piece:
                continue
            word = match[0] if (match := _WORD.match(piece)) else ""
            unfinished = depth > 0 or _UNFINISHED.search(code[-12:])
            if word in KEYWORDS and (not unfinished or _AFTER_KEYWORD.match(piece, len(word))):
                found.append(Sentence(source, word, start, start, number, indent))
                code, depth = "", 0
            elif not found or not (unfinished or not word or re.fullmatch(_JOINERS, word)):
                fix = did_you_mean(word, KEYWORDS, "start it with a keyword such as `have`, or make it a `#` comment")
                raise source.error(start, f"a statement cannot start with `{word[:40] or piece[0]}`", fix)
            found[-1].end, piece = start + len(piece), re.sub(STRING, '""', piece)
            code = f"{code[-MAX_CHARACTERS:]} {piece}"
            depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        offset += len(line) + 1
    return _nested(found, Source(file, "\n".join(lines)))


def _nested(flat: list[Sentence], source: Source) -> list[Sentence]:
    outermost: list[Sentence] = []
    open_blocks: list[Sentence] = []
    for sentence in flat:
        sentence.source = source
        while open_blocks and sentence.indent <= open_blocks[-1].indent:
            open_blocks.pop()
        (open_blocks[-1].block if open_blocks else outermost).append(sentence)
        if sentence.keyword in OPENERS:
            open_blocks.append(sentence)
        if len(open_blocks) > MAX_BLOCKS:
            raise sentence.error(f"blocks may nest at most {MAX_BLOCKS} deep", "move the inner ones into a lemma")
    return outermost
