"""From math-mode text to TeX's tokens, and from those to the pieces that mean something, each with its place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..errors import Source
from ..notation import RELATIONS
from ..tokens import upright
from .names import GREEK


class TexToken(NamedTuple):
    """A command, one character, or " " for white space. One that a macro gave has the place of the macro's call."""

    text: str
    start: int
    end: int


class Piece(NamedTuple):
    """`kind` is letter, digit, word (upright letters), text (prose), sign (commands too), node (already parsed),
    or group, whose `text` is its two delimiters, such as `()`, or `{}` for TeX's invisible braces."""

    kind: str
    text: str
    start: int
    end: int
    spaced: bool = False  # whether white space comes before it
    size: str = ""  # of a delimiter: l or r if it is directed, L or R after \left or \right, m otherwise
    inside: tuple[Piece, ...] = ()
    node: Any = None


_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|(?P<space>[\s\u200b\u2060\ufeff]+)|.", re.DOTALL)


def lex(text: str, start: int = 0, end: int | None = None) -> list[TexToken]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [TexToken(" " if token["space"] else token[0], *token.span()) for token in found]


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_SIGNS = {sign: f"{row.commands} {row.plain}" for sign, row in RELATIONS.items()} | {
    ":=": r"\coloneqq \coloneq \triangleq \defeq \vcentcolon= \colon= ≔",
    "=:": r"\eqqcolon",
    "in": r"\in ∈",
    "∉": r"\notin \not\in",
    "->": r"\to \rightarrow \longrightarrow →",
    "↓": r"\downarrow \searrow",
    "↑": r"\uparrow \nearrow",
    "≈": r"\approx \simeq \cong \approxeq",
    "≪": r"\ll",
    "≫": r"\gg",
    "≡": r"\equiv",
    "∝": r"\propto",
    "↦": r"\mapsto",
    "←": r"\gets \leftarrow",
    ":": r"\colon",
    "-": "− –",
    "*": r"\cdot \times \ast · × ⋅",
    "/": r"\div \slash ÷",
    "^": r"** \sp",
    "_": r"\sb",
    "'": "′",
    "=>": r"\Rightarrow \Longrightarrow \implies ⇒ ⟹",
    "<=>": r"\Leftrightarrow \Longleftrightarrow \iff ⇔ ⟺",
    "and": r"\land",
    "or": r"\lor",
    "not": r"\neg \lnot ¬",
    "|": r"\vert",
    "‖": r"\| \Vert \parallel",
    "⦃": r"\{ \lbrace",
    "⦄": r"\} \rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    r"\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\tbinom \dbinom",
    r"\wedge": "∧",
    r"\vee": "∨",
    r"\cup": "∪",
    r"\cap": "∩",
    r"\setminus": r"\backslash \smallsetminus",
    r"\emptyset": r"\varnothing ∅",
    r"\forall": "∀",
    r"\exists": "∃",
    r"\infty": "∞",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\int": "∫",
    r"\sqrt": "√",
    r"\nabla": "∇",
    r"\top": r"\intercal ⊤",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm ... …",
    r"\quad": r"\qquad \newline \cr",
    r"\mathcal": r"\cal",
    r"\mathbf": r"\bf \pmb",
    r"\mathbb": r"\mathbbm \mathds \Bbb \mathbbold",
    r"\overset": r"\stackrel",
}
_SPELLINGS = {spelling: sign for sign, spellings in _SIGNS.items() for spelling in spellings.split()}
_SPELLINGS |= {letter: "\\" + word for letter, word in GREEK.items()} | {"\\\\": r"\quad", "ℓ": r"\ell"}
_COMPOUND = {"<=>", "<=", ">=", "==", ":=", "=:", "!=", "=>", "**", "...", r"\not=", r"\not\in", r"\colon="}
_COMPOUND |= {r"\vcentcolon="}
_COMPOUND_STARTS = frozenset("<>=:!*.") | _commands("not colon vcentcolon")
_DIRECTED = {r"\lvert": ("l", "|"), r"\rvert": ("r", "|"), r"\lVert": ("l", "‖"), r"\rVert": ("r", "‖")}
_SIZE = re.compile(r"\\(?:m?(left|right)|middle|[bB]igg?([lrm]?))")
_WIDE_SPACES = frozenset({"~", r"\;", "\\ ", "\\\n"})
_SPACES = _WIDE_SPACES | {" ", "$"} | _commands(", : ! > / enspace thinspace medspace thickspace negthinspace")
_SILENT = _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak mathstrut qedhere mathop mathrel "
    "mathbin mathord mathopen mathclose ensuremath xspace protect relax smash boxed substack mathclap mathllap "
    "mathrlap lefteqn hfill nobreak displaybreak small footnotesize normalsize"
)
_SILENT_WITH_ARGUMENT = _commands("label tag hspace vspace phantom hphantom vphantom color textcolor")
_TEXT = _commands("text textrm textit textsf texttt textbf textsc textup textnormal mbox hbox")
_UPRIGHT = _commands("mathrm mathit mathsf mathtt operatorname")
_SWITCHES = _commands("rm sf tt it")
_LAYOUTS = re.compile(r"(align|aligned|split|gather|gathered|equation|multline|multlined|eqnarray)\*?")
_PROSE_SIGNS = {
    "and": "and",
    "or": "or",
    "not": "not",
    "as": "as",
    "implies": "=>",
    "iff": "<=>",
    "such that": ":",
    "s.t": ":",
    "for some": r"\exists",
    "there exists": r"\exists",
} | dict.fromkeys(("for", "for all", "for every", "for any", "for each"), r"\forall")
_NAME = re.compile(r"(?!(?:if|all|where|when|whenever|with|then|otherwise|else|by|since|so|hence|thus)$)[^\W_][\w'\-]*")
_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"


class _Scanner:
    def __init__(self, source: Source, tokens: Sequence[TexToken]) -> None:
        self.source, self.tokens, self.at = source, tokens, 0
        self.pieces: list[Piece] = []
        self.spaced = False
        self.size: tuple[str, int] | None = None  # of the delimiter that is to come, and where it starts

    def ahead(self, count: int) -> str:
        return "".join(token.text for token in self.tokens[self.at : self.at + count])

    def add(self, kind: str, text: str, first: TexToken, size: str = "") -> None:
        start, end = first.start, max(first.end, self.tokens[self.at - 1].end)
        if self.size:
            marked, start = self.size
            size = size if marked == "m" and size else marked
            text = {"<": "⟨", ">": "⟩"}.get(text, text)
        self.pieces.append(Piece(kind, text, start, end, self.spaced, size))
        self.spaced, self.size = False, None

    def argument(self) -> Sequence[TexToken]:
        while self.ahead(1) in (" ", "*"):
            self.at += 1
        if self.at == len(self.tokens):
            raise self.source.error(self.tokens[-1].end, "an argument is missing here", "write it in braces")
        self.at += 1
        token = self.tokens[self.at - 1]
        return self.until_closed() if token.text == "{" else [token]

    def until_closed(self) -> Sequence[TexToken]:
        start, depth = self.at, 1
        while depth:
            if self.at == len(self.tokens):
                raise self.source.error(self.tokens[start - 1].start, "this `{` is never closed", "close it")
            depth += {"{": 1, "}": -1}.get(self.tokens[self.at].text, 0)
            self.at += 1
        return self.tokens[start : self.at - 1]

    def scan(self) -> list[Piece]:
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            self.at += 1
            if token.text in _SPACES:
                self.space(token)
            elif token.text in _SILENT_WITH_ARGUMENT:
                self.argument()
            elif token.text in _TEXT:
                self.prose(token, self.argument())
            elif token.text in _UPRIGHT or (token.text == "{" and self.ahead(1) in _SWITCHES):
                self.word(token)
            elif token.text in (r"\begin", r"\end"):
                name = _spelled(self.argument())
                if not _LAYOUTS.fullmatch(name):
                    self.add("sign", f"{token.text}{{{name}}}", token)
            elif size := _SIZE.fullmatch(token.text):
                self.size = size[1][0].upper() if size[1] else size[2] or "m", token.start
            elif token.text not in _SILENT and token.text not in _SWITCHES:
                self.character(token)
        return self.pieces

    def space(self, token: TexToken) -> None:
        """Two wide spaces in a row may be all that parts two formulas."""
        self.spaced = True
        following = [other.text for other in self.tokens[self.at : self.at + 2] if other.text != " "]
        if token.text in _WIDE_SPACES and following and following[0] in _WIDE_SPACES and not self.size:
            self.add("sign", r"\quad", token)

    def word(self, token: TexToken) -> None:
        start = self.at
        spelled = _spelled(self.until_closed()[1:] if token.text == "{" else self.argument())
        if spelled in ("and", "or", "not"):
            self.add("sign", spelled, token)
        elif _NAME.fullmatch(spelled.replace(" ", "")):
            self.add("word", spelled.replace(" ", "") if spelled.startswith("arg") else spelled, token)
        else:
            self.at = start
            if token.text == "{":
                self.add("sign", "{", token)

    def prose(self, command: TexToken, tokens: Sequence[TexToken]) -> None:
        """Text, with any mathematics in it between dollar signs."""
        stretches: list[list[TexToken]] = [[]]
        for token in tokens:
            if token.text == "$":
                stretches.append([])
            else:
                stretches[-1].append(token)
        for position, stretch in enumerate(stretches):
            words = _spelled(stretch).strip(" ,.")
            if position % 2:
                self.pieces += _Scanner(self.source, stretch).scan()
            elif words.lower() in _PROSE_SIGNS:
                self.add("sign", _PROSE_SIGNS[words.lower()], command)
            elif words and words not in ("a.s", "(a.s.)", "almost surely"):
                self.add("word" if _NAME.fullmatch(words) else "text", words, command)

    def character(self, token: TexToken) -> None:
        text = upright(token.text)
        if text in _COMPOUND_STARTS:
            for more in (2, 1):
                if text + self.ahead(more) in _COMPOUND and self.at + more <= len(self.tokens):
                    text += self.ahead(more)
                    self.at += more
                    break
        if text == "!=" and self.pieces and not self.spaced:
            message = r"this has two readings: `\ne` and a factorial followed by `=`, written `! =`"
            raise self.source.error(token.start, message, "write the one that you mean")
        if text == "{" and self.is_thousands_comma():
            self.at += 2
        elif text in _RAISED_DIGITS:
            self.exponent(token)
        elif text.isascii() and text.isalpha():
            self.letter(token, text)
        elif text in "0123456789":
            self.add("digit", text, token)
        elif text in "𝔼ℙ𝕍𝟙𝕀":
            self.add("word", text, token)
        elif text in "ℝℤℕ":
            self.add("word", unicodedata.normalize("NFKC", text) + "_bb", token)
        else:
            if unicodedata.name(text[0], "").startswith(("GREEK", "MICRO")):
                text = unicodedata.normalize("NFKC", text)
            size, text = _DIRECTED.get(text, ("", _SPELLINGS.get(text, text)))
            self.add("sign", text, token, size)

    def is_thousands_comma(self) -> bool:
        digits = [piece.text for piece in self.pieces[-2:] if piece.kind == "digit"]
        after_number = bool(digits) and self.pieces[-1].kind == "digit" and digits != ["0"]
        return after_number and bool(re.match(r",\}\d{3}(?!\d)", self.ahead(6)))

    def exponent(self, token: TexToken) -> None:
        raised = token.text
        while self.ahead(1) and self.ahead(1) in _RAISED_DIGITS:
            raised += self.ahead(1)
            self.at += 1
        for sign in "^{" + unicodedata.normalize("NFKC", raised).replace("−", "-") + "}":
            self.add("digit" if sign.isdigit() else "sign", sign, token)

    def letter(self, token: TexToken, text: str) -> None:
        after_letter = bool(self.pieces) and self.pieces[-1].kind == "letter" and not self.spaced
        connective = None
        if text in "aon" and not after_letter:
            connective = re.match(r"(and|or|not)(?= |\(|\\)", text + self.ahead(3))
        if connective:
            self.at += len(connective[1]) - 1
            self.add("sign", connective[1], token)
        else:
            self.add("letter", text, token)


def _spelled(tokens: Sequence[TexToken]) -> str:
    respelled = {r"\_": "_", r"\,": "", "\\ ": " ", "~": " ", "{": "", "}": ""} | dict.fromkeys(_SWITCHES, "")
    return " ".join("".join(respelled.get(token.text, token.text) for token in tokens).split())


def scanned(source: Source, tokens: Sequence[TexToken]) -> list[Piece]:
    """The pieces, with one spelling for each sign, and without what only changes their looks."""
    return _Scanner(source, tokens).scan()
