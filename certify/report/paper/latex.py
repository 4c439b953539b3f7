"""A paper's own LaTeX, typeset: cut into its rows, and without what only arranges or numbers it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from ..escaping import only_typesets, visible
from ..mathml import CLASSES, mathml, prose_html

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_LAYOUTS = r"(?:split|aligned|gathered|multlined|alignedat|subequations|equation|align)\*?"
_STRUCTURE = re.compile(
    rf"""(?P<row>\\\\\*?(?:\[[-\d.\s]+[a-z]{{2}}\])? | \\(?:cr|newline)\b)
    | \\(?:short)?intertext\s*(?P<prose>{_GROUP})
    | (?P<layout>\\begin\{{{_LAYOUTS}\}}(?:\[[tbc]\]|\{{\d\}})? | \\end\{{{_LAYOUTS}\}})
    | (?P<open>\{{ | \\left\b | \\begin\{{[^{{}}]*\}}) | (?P<close>\}} | \\right\b | \\end\{{[^{{}}]*\}})
    | (?P<tab>&+) | \\. """,
    re.VERBOSE | re.DOTALL,
)
_ARRANGING = re.compile(
    rf"""\\(?:label|[hv]?phantom|color|textcolor|vspace\*?|(?:ref)?stepcounter|footnote)\s*{_GROUP}
    | \\(?:addtocounter|setcounter)\s*{_GROUP}\s*{_GROUP} | \\(?:displaybreak|MoveEqLeft)(?:\[[^\]]*\])?
    | \\m?(?:kern|skip)\s*-?[\d.]+\s*[a-z]{{2}} | \\hspace\*?\s*\{{-[^{{}}]*\}}
    | \\(?:(?:display|text)style|(?:no)?limits|nonumber|notag|allowbreak|qed(?:here)?|numberthis|noindent|hfill|small
        |footnotesize|scriptsize|tiny|normalsize|nobreak|math(?:bin|ord|open|close|punct|rel|clap|llap|rlap)|l?eqno
        |lefteqn|shoveleft|shoveright|smash|ensuremath|xspace|protect|relax)(?![A-Za-z])""",
    re.VERBOSE,
)
_REFERENCE = re.compile(r"\\(?:eq|auto|[cC])?ref\s*\{([^{}]*)\}")
# What the converter does not know, or sets wrongly, in words that it does.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:nicefrac|sfrac)\b", r"\\tfrac"),
        (r"\\(?:mathds|mathbbm)\b", r"\\mathbb"),
        (r"\\(?:bm|pmb)\b", r"\\boldsymbol"),
        (r"\\(cal|bf|sf|it|rm)\s+([A-Za-z]+)(?=\s*\})", r"\\math\1{\2}"),
        (r"\\cal\b", r"\\mathcal"),
        (r"\\(?:widebar|Bar)\b", r"\\bar"),
        (r"\\(Hat|Tilde|Vec)\b", lambda found: found[0].lower()),
        (r"\\(?:coloneqq?|defeq)\b", "≔"),
        (r"\\vcentcolon\b|\\mathop\s*:", ":"),
        (r"\\mathop\b", ""),
        (r"\\not\s*=", r"\\neq "),
        (r"\\not\s*\\in\b", r"\\notin "),
        (r"\\operatorname\*", r"\\operatorname"),
        (_REFERENCE.pattern, r"\\text{(\1)}"),
        (rf"\\tag\*?\s*({_GROUP})", r"\\quad\\text{(}\\text\1\\text{)}"),
        (r"\\hspace\*?\s*\{[^{}]*\}", r"\\quad "),
        (r"(?<!\\)~", r"\\ "),
        (rf"\\begin\{{{_LAYOUTS}\}}(?:\[[tbc]\]|\{{\d\}})?", r"\\begin{matrix}"),
        (rf"\\end\{{{_LAYOUTS}\}}", r"\\end{matrix}"),
        (r"\\(begin|end)\{dcases\*?\}", r"\\\1{cases}"),
    )
]
_TEXT = re.compile(rf"\\(?:text(?:rm|it|normal|up|sc)?|mbox|hbox|emph)\s*({_GROUP})")
_CONTINUES = re.compile(r"\s*(&|\{\}|[-+=<>]|\\(q?quad|[lg]eq?|hspace|overset|stackrel)\b)")
_NEGATED = re.compile(r"\\not(?![A-Za-z])")  # the converter sets the stroke beside the sign, and not through it
_CLASS_MARKS = re.compile(f"[{''.join(CLASSES.values())}]")


class Line(NamedTuple):
    html: Markup
    links: tuple[int, ...] = ()  # those whose signs it holds
    continues: bool = False


def _text(found: re.Match[str]) -> str:
    """Mathematics inside `\\text` is moved out of it, and so is a reference."""
    parts = re.split(r"(?<!\\)\$|\\[()]", _REFERENCE.sub(r"(\1)", found[1][1:-1]))
    for at in range(0, len(parts), 2):
        words = re.sub(r"~|\\[ ,;]", " ", re.sub(r"\\(rm|sf|bf|it|text\w*|emph)\b\s*|[{}]", "", parts[at]))
        parts[at] = words and rf"\text{{{words}}}"
    return f"{{{''.join(parts)}}}" if len(parts) > 1 else parts[0]


def _typeset(latex: str) -> str | None:
    latex = _TEXT.sub(_text, _ARRANGING.sub(" ", " ".join(latex.split())))
    for pattern, replacement in _SPELLINGS:
        latex = pattern.sub(replacement, latex)
    if _NEGATED.search(latex):
        return None
    return mathml(latex, display=True) if latex.strip() else ""


def as_source(latex: str) -> str:
    return f"<code>{escape(visible(' '.join(latex.split())))}</code>"


def typeset(latex: str) -> str:
    """A formula, or its source if it cannot be typeset."""
    is_safe = only_typesets(latex) and not _CLASS_MARKS.search(latex)
    return (is_safe and _typeset(latex)) or as_source(latex)


def _spans(latex: str) -> Iterator[tuple[int, int, list[re.Match[str]]] | str]:
    """Each outermost row, with the tabs and the layouts to drop from it; and the prose between rows."""
    start, depth, dropped = 0, 0, list[re.Match[str]]()
    for found in _STRUCTURE.finditer(latex):
        kind = found.lastgroup
        depth = max(depth + (kind == "open") - (kind == "close"), 0)
        if depth == 0 and kind in ("tab", "layout"):
            dropped.append(found)
        elif depth == 0 and kind in ("row", "prose"):
            yield start, found.start(), dropped
            start, dropped = found.end(), []
            if kind == "prose":
                yield found["prose"][1:-1]
    yield start, len(latex), dropped


def lines(latex: str, signs: Mapping[int, tuple[int, str]]) -> Iterator[Line]:
    """The rows of a display. `signs` has, for each link, where its sign ends and the class to give it, if any."""
    waiting = dict(signs)
    for span in _spans(latex):
        if isinstance(span, str):
            yield Line(Markup(prose_html(span)))
            continue
        start, end, dropped = span
        held = {number: waiting.pop(number) for number in list(waiting) if waiting[number][0] <= end}
        source, html = latex[start:end], None
        if only_typesets(source) and not _CLASS_MARKS.search(source):
            changes = [(found.start(), found.end(), r"\quad " if found[0] == "&&" else " ") for found in dropped]
            changes += [(at, at, CLASSES.get(name, "")) for at, name in held.values() if at > start]
            marked = source
            for first, last, new in sorted(changes, reverse=True):
                marked = marked[: first - start] + new + marked[last - start :]
            html = _typeset(marked)
        if html is None or _CLASS_MARKS.search(html):
            html = as_source(source)
        if html or held:
            yield Line(Markup(html), tuple(held), start > 0 and bool(_CONTINUES.match(source)))
