"""What the HTML pages share: formulas, phrases, the font, and templates that escape every string."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from certify import __version__
from certify.kernel.terms import Term
from certify.language.latex import to_latex

from .card import LemmaName, Phrase, Prose, as_meant, printed, tone
from .escaping import paragraphs, visible
from .familiar import familiar
from .mathml import mathml, prose_html

_TEMPLATES = Path(__file__).with_name("templates")
_STRUCTURE = re.compile(r"\\[A-Za-z]+|\\.|[{}]| (?! *[_^])")
_SIGN = re.compile(r" ([=≈]) (-?[\d.]*)")  # between formulas, it is set in their font
_MARKS = {"good": "✓", "bad": "✗", "open": "?", "trusted": "†"}  # so that no verdict is told by colour alone


def _words(latex: str) -> list[str]:
    """Our own LaTeX, cut at its outermost spaces. The words recur, and the converter is slow."""
    words, start, depth = [], 0, 0
    for found in _STRUCTURE.finditer(latex):
        depth += (found[0] in ("{", r"\left")) - (found[0] in ("}", r"\right"))
        if found[0] == " " and not depth:
            words.append(latex[start : found.start()])
            start = found.end()
    return [word for word in (*words, latex[start:]) if word]


def typeset(latex: str, display: bool = True) -> str | None:
    """LaTeX that `to_latex` wrote."""
    return mathml(*_words(latex), display=display)


@lru_cache(maxsize=4096)
def formula(term: Term, before: str = "", display: bool = True) -> str:
    try:
        markup = typeset(before + to_latex(familiar(as_meant(term))), display)
    except RecursionError:
        markup = None
    return markup or f"<code>{escape(before + visible(printed(term)))}</code>"


def phrase(parts: Phrase, display: bool = True, anchors: Mapping[str, str] | None = None) -> Markup:
    """`anchors` tells where each lemma is stated."""

    def part(piece: str | Term) -> str:
        if isinstance(piece, Term):
            return formula(piece, display=display)
        if isinstance(piece, LemmaName) and anchors and piece in anchors:
            return f'<a href="#{anchors[piece]}">{escape(visible(piece))}</a>'
        if sign := _SIGN.fullmatch(piece):
            return mathml("{}", r"\approx" if sign[1] == "≈" else "=", sign[2] or "{}") or piece
        return prose_html(piece) if isinstance(piece, Prose) else escape(visible(piece)).replace("  ", "\u2002")

    return Markup("".join(map(part, parts)))


def _font() -> Markup:
    """Without a font that has mathematics' tables, a browser draws a root over only a part of what it covers."""
    data = b64encode((_TEMPLATES / "math.woff2").read_bytes()).decode()
    notice = "/* A subset of Latin Modern Math, by B. Jackowski, P. Strzelczyk and P. Pianowski; GUST Font License. */"
    return Markup(f'{notice}\n@font-face {{ font-family: "Certify Math"; src: url(data:font/woff2;base64,{data}); }}\n')


def _inert(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(
        phrase=phrase,
        prose=lambda text: Markup(prose_html(text)),
        paragraphs=paragraphs,
        tone=tone,
        mark=lambda verdict: "…" if verdict in ("conditional", "needs") else _MARKS[tone(verdict)],
    )
    made.globals.update(
        style=lambda name: Markup((_TEMPLATES / name).read_text(encoding="utf-8")), font=_font, version=__version__
    )
    return made
