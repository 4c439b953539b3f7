"""The tokens of one formula, without what only arranges or decorates it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple


class Token(NamedTuple):
    """`kind` is sign (a relation), open, close, words (prose, from `start` to `end`), gap, label or plain."""

    kind: str
    text: str
    start: int
    end: int


Tokens = Sequence[Token]


def spellings(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(groups: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, group in groups.items() for spelling in group.split()}


SIGNS = _table(
    {
        "=": r"= \equiv",
        "<=": r"\le \leq \leqslant \leqq ≤ <=",
        ">=": r"\ge \geq \geqslant \geqq ≥ >=",
        "<": r"< \lt",
        ">": r"> \gt",
        "!=": r"\ne \neq ≠",
        ":=": r":= \coloneqq \coloneq \triangleq \defeq \eqdef \doteq \colonequals ≔ \gets \leftarrow",
        "=:": r"=: \eqqcolon \eqcolon",
        "in": r"\in ∈",
        "notin": r"\notin",
        "preceq": r"\preceq \preccurlyeq",
        "succeq": r"\succeq \succcurlyeq",
        "prec": r"\prec",
        "succ": r"\succ",
        "lesssim": r"\lesssim \lessapprox",
        "gtrsim": r"\gtrsim \gtrapprox",
        "sim": r"\sim",
        "to": r"\to \rightarrow \longrightarrow \xrightarrow \uparrow \downarrow \nearrow \searrow \rightsquigarrow",
        "subset": r"\subset \subseteq \subsetneq",
        "other": r"\approx \simeq \asymp \ll \gg \propto \cong \supset \supseteq \ni \mapsto \longmapsto \nleq \ngeq",
    }
)
HENCE, EQUIVALENTLY = " hence \0 ", " equivalently \0 "  # the mark tells a sign from the same word in the prose
CONNECTIVES = _table(
    {
        HENCE: r"\implies \Rightarrow \Longrightarrow \therefore ⇒",
        EQUIVALENTLY: r"\iff \Leftrightarrow \Longleftrightarrow",
        " if ": r"\impliedby \Leftarrow \Longleftarrow",
        " for all ": r"\forall",
        " there exists ": r"\exists",
        " since ": r"\because",
    }
)
OPERATORS = spellings(r"+ - * / \cdot \times \pm \mp \wedge \vee \circ \otimes \cup \cap")
BARS = frozenset({"|", r"\|", r"\vert", r"\Vert"})
_OPENERS = spellings(r"( [ { \{ \langle \lbrace \lbrack \lfloor \lceil \llbracket")
_CLOSERS = spellings(r") ] } \} \rangle \rbrace \rbrack \rfloor \rceil \rrbracket")
_TEXT = spellings(r"\text \textrm \textit \textbf \textsf \texttt \textsc \textup \textnormal \mbox \hbox \emph")
_PROSE = re.compile(
    r"(if|for|all|where|when(ever)?|with|then|otherwise|else|as|by|since|so|hence|thus|implies|iff|and|or|on|in|that|let"
    r"|s\.?t\.?|a\.[se]\.?|w\.p\.?|i\.e\.,?|[.,;:]|\(.*\)|\[.*\])",
    re.IGNORECASE,
)
_SYNONYMS = {r"\Vec": r"\vec", r"\Hat": r"\hat", r"\Tilde": r"\tilde", r"\Bar": r"\bar", r"\widebar": r"\bar"}
_SYNONYMS |= {r"\atop": ",", r"\widecheck": r"\check", r"\mathbold": r"\mathbf", r"\llbracket": "[", r"\rrbracket": "]"}
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ROWS = r"(?:split|aligned|gathered|multlined|alignedat|subequations|equation|align)\*?"
_TOKEN = re.compile(
    rf"""(?P<gap>(?:(?:~|\\[;\ ])\s*){{2,}} | \\q?quad(?![A-Za-z]) | \\hspace\*?\s*{_GROUP})
    | (?P<skip>\s+ | ~ | \\[,;:!>/\s]
      | \\(?:(?:display|text|script|scriptscript)style|(?:no)?limits|nonumber|notag|(?:en|thin)space|allowbreak|strut
            |mathstrut|qed(?:here)?|numberthis|noindent|hfill|small|footnotesize|scriptsize|tiny|normalsize|nobreak
            |math(?:bin|ord|open|close|punct)|eqno|leqno|hline|vdots|blacksquare)(?![A-Za-z])
      | \\(?:displaybreak|MoveEqLeft)(?:\[[^\]]*\])?
      | \\(?:[hv]?phantom|color|textcolor|vspace\*?|(?:ref)?stepcounter|footnote)\s*{_GROUP}
      | \\(?:addtocounter|setcounter)\s*{_GROUP}\s*{_GROUP} | \\m?(?:kern|skip)\s*-?[\d.]+\s*[a-z]{{2}}
      | \\begin\{{alignedat\}}\{{\d\}} | \\begin\{{{_ROWS}\}}(?:\[[tbc]\])? | \\end\{{{_ROWS}\}})
    | (?P<empty>\{{\s*\}}(?!\s*[_^]))
    | (?P<row>\\\\\*?(?:\[[-\d.\s]+[a-z]{{2}}\])? | \\cr\b | \\newline\b)
    | \\label\s*\{{(?P<label>[^{{}}]*)\}}
    | (?P<size>\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z]))
    | (?P<plain>\\(?:begin|end)\{{[^{{}}]*\}} | (?::|\\colon|\\vcentcolon)\s*= | =: | [<>]= | \.\.\.
      | \\[A-Za-z@]+ | \\. | .)""",
    re.VERBOSE | re.DOTALL,
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_OPENS_GROUP = re.compile(r"\*?\s*\{")


def group_end(text: str, start: int, end: int) -> int:
    """Where the group that has just opened closes."""
    depth = 0
    for found in _BRACE.finditer(text, start, end):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth < 0:
            return found.start()
    return end


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    size = ""
    while start < end and (found := _TOKEN.match(text, start, end)):
        kind, spelled, (first, start) = found.lastgroup or "", found[0], found.span()
        if kind in ("skip", "size"):
            size = spelled if kind == "size" else size
        elif kind == "empty":
            if tokens and tokens[-1].text in ("_", "^"):
                tokens += [Token("open", "{", first, first), Token("close", "}", first, start)]
        elif kind != "plain":
            tokens.append(Token(kind, found["label"] if kind == "label" else "", first, start))
        elif spelled in _TEXT | {r"\intertext", r"\shortintertext", r"\tag"} and (
            opening := _OPENS_GROUP.match(text, start, end)
        ):
            closing = group_end(text, opening.end(), end)
            start = closing + 1
            tokens += _text(spelled, text, opening.end(), closing, tokens)
        else:
            tokens += _plain(spelled, size, first, start)
            size = ""
    return tokens


def _plain(spelled: str, size: str, start: int, end: int) -> list[Token]:
    spelled = _SYNONYMS.get(spelled, spelled)
    if size and spelled == ".":
        return []
    if size and spelled in ("<", ">"):
        spelled = r"\langle" if spelled == "<" else r"\rangle"
    if spelled in BARS and size in (r"\left", r"\right"):
        spelled = f"\\{size[1]}{'vert' if spelled in ('|', chr(92) + 'vert') else 'Vert'}"
    if spelled.endswith("=") and spelled.startswith((":", r"\colon", r"\vcentcolon")):
        spelled = ":="
    if spelled in _OPENERS or spelled.startswith(r"\begin{"):
        return [Token("open", spelled, start, end)]
    if spelled in _CLOSERS or spelled.startswith(r"\end{"):
        return [Token("close", spelled, start, end)]
    return [Token("sign" if spelled in SIGNS else "plain", spelled, start, end)]


def _text(command: str, text: str, start: int, end: int, before: Tokens) -> list[Token]:
    """Upright text is a name, as in `\\text{Regret}_T`, or prose."""
    words = text[start:end]
    if command == r"\tag":
        return [Token("tag", words, start, end)]
    if "intertext" in command:
        return [Token("row", "", start, start), Token("words", words, start, end), Token("row", "", end, end)]
    if not words.replace("\\ ", "").strip("~ \n"):
        return [Token("gap", "", start, end)]
    if re.match(r"\s*(minus|plus|times|divided by)\b", words):  # the side goes on in words
        return [Token("plain", rf"+\text{{{words}}}", start, end)]
    is_script = bool(before) and before[-1].text in ("_", "^")
    is_operand = bool(before) and (before[-1].kind == "sign" or before[-1].text in OPERATORS)
    bare = re.sub(r"\\(rm|sf|tiny|it|bf|sc|text[a-z]*|math[a-z]+)\b|[{}]", "", words).strip()
    is_script |= bare.isalpha() and text.startswith(("_", "^"), end + 1)
    is_name = re.fullmatch(r"[A-Za-z][\w\-]*", bare) and not _PROSE.fullmatch(bare) and not words.startswith(" ")
    if is_name or is_script or (is_operand and "$" not in words):
        name = re.sub(r"\W", "", bare) or "text"
        return [Token("plain", rf"\mathrm{{{name}}}", start, end)]
    return [Token("words", words, start, end)]


def argument_end(tokens: Tokens, at: int) -> int:
    """The index after the group or the single token that starts at `at`."""
    if at >= len(tokens) or tokens[at].text != "{":
        return min(at + 1, len(tokens))
    depth = 0
    for index in range(at, len(tokens)):
        depth += (tokens[index].text == "{") - (tokens[index].text == "}")
        if depth == 0:
            return index + 1
    return len(tokens)


def unbraced(tokens: Tokens) -> Tokens:
    while len(tokens) > 1 and tokens[0].text == "{" and argument_end(tokens, 0) == len(tokens):
        tokens = tokens[1:-1]
    return tokens


def latex(tokens: Tokens) -> str:
    """The tokens as text. Directed bars that do not pair up, as in `\\left. f \\right|`, become plain ones."""
    texts = [rf"\text{{{token.text}}}" if token.kind == "words" else token.text for token in tokens]
    for left, right, plain in ((r"\lvert", r"\rvert", "|"), (r"\lVert", r"\rVert", r"\|")):
        if texts.count(left) != texts.count(right):
            texts = [plain if text in (left, right) else text for text in texts]
    pieces: list[str] = []
    for text in filter(None, texts):
        if pieces and text[0].isalpha() and pieces[-1][0] == "\\" and pieces[-1][-1].isalpha():
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)


def outermost(tokens: Tokens) -> list[Token]:
    """The tokens outside all brackets."""
    depth, found = 0, []
    for token in tokens:
        depth += token.kind == "open"
        if depth == 0:
            found.append(token)
        depth = max(0, depth - (token.kind == "close"))
    return found
