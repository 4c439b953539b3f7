"""The HTML report: one file, with no script and nothing fetched. The templates escape every string."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from certify import __version__
from certify.audit.results import Check, Theorem
from certify.kernel.terms import RELATIONS, Term
from certify.language.latex import printing, to_latex
from certify.numeric.balls import Evaluator

from . import chart, graph, instances, plots, theorems
from .card import Card, Phrase, Prose, as_meant, plain, printed, tone
from .escaping import paragraphs, visible
from .mathml import mathml, prose_html
from .subjects import Audit

_TEMPLATES = Path(__file__).with_name("templates")
_STRUCTURE = re.compile(r"\\[A-Za-z]+|\\.|[{}]| (?! *[_^])")
_SIGN = re.compile(r" ([=≈]) (-?[\d.]*)")  # between formulas, it is set in their font
_MARKS = {"good": "✓", "bad": "✗", "open": "?", "trusted": "†"}  # so that no verdict is told by colour alone


@lru_cache(maxsize=4096)
def _formula(term: Term, before: str = "", display: bool = True) -> str:
    try:
        typeset = mathml(*_words(before + to_latex(as_meant(term))), display=display)
    except RecursionError:
        typeset = None
    return typeset or f"<code>{escape(before + visible(printed(term)))}</code>"


def _words(latex: str) -> list[str]:
    """Our own LaTeX, cut at its outermost spaces. The words recur, and the converter is slow."""
    words, start, depth = [], 0, 0
    for found in _STRUCTURE.finditer(latex):
        depth += (found[0] in ("{", r"\left")) - (found[0] in ("}", r"\right"))
        if found[0] == " " and not depth:
            words.append(latex[start : found.start()])
            start = found.end()
    return [word for word in (*words, latex[start:]) if word]


def _phrase(phrase: Phrase, display: bool = True) -> Markup:
    def part(piece: str | Term) -> str:
        if isinstance(piece, Term):
            return _formula(piece, display=display)
        if sign := _SIGN.fullmatch(piece):
            return mathml("{}", r"\approx" if sign[1] == "≈" else "=", sign[2] or "{}") or piece
        return prose_html(piece) if isinstance(piece, Prose) else escape(visible(piece)).replace("  ", "\u2002")

    return Markup("".join(map(part, phrase)))


def _statement(check: Check, continues: bool) -> Markup:
    """A link right under the last one starts at its relation, as in a paper."""
    if continues and check.formula and check.formula.op in RELATIONS:
        return Markup(_formula(check.formula.args[1], f"{{}} {printing.RELATIONS[check.formula.op]} "))
    return _phrase(theorems.statement(check))


def _slack_bars(theorem: Theorem) -> list[tuple[Check, float]]:
    """The inequalities with most room, each with the length of its bar on a logarithmic scale, out of 100."""
    rooms = [(c, float(Evaluator({}).value(c.slack.factor).log())) for c in theorem.checks if c.slack]
    rooms = sorted((pair for pair in rooms if 1e-3 < pair[1] < math.inf), key=lambda pair: -pair[1])[:10]
    return [(check, round(100 * room / rooms[0][1], 1)) for check, room in rooms]


class _Article:
    """What the lines of one theorem share."""

    def __init__(self, theorem: Theorem, name: str) -> None:
        self.name, self.faults = name, theorems.faults_of(theorem)
        self._charts = plots.theorem_charts(theorem)
        self._anchored: set[int] = set()

    def charts(self, check: Check) -> list[chart.Chart]:
        return self._charts.get(id(check), [])

    def anchor(self, line: int) -> str | None:
        """A target for links, which only the first statement of a line gets."""
        if line in self._anchored:
            return None
        self._anchored.add(line)
        return f"{self.name}-{line}"


def _inert(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@lru_cache(maxsize=1)
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        phrase=_phrase,
        prose=lambda text: Markup(prose_html(text)),
        paragraphs=paragraphs,
        statement=_statement,
        tone=tone,
        experiment=plots.experiment_chart,
        mark=lambda verdict: "…" if verdict == "conditional" else _MARKS[tone(verdict)],
        svg=lambda picture: Markup(chart.svg(picture, plain(picture.caption))),
    )
    environment.globals.update(
        style=lambda name: Markup((_TEMPLATES / name).read_text(encoding="utf-8")),
        slack_bars=_slack_bars,
        Article=_Article,
        theorems=theorems,
        instances=instances,
        graph=graph,
    )
    return environment


def to_html(audit: Audit) -> str:
    return _environment().get_template("report.html").render(audit=audit, version=__version__)


def fragment(cards: list[Card]) -> str:
    """For a notebook. Its style applies to nothing outside it."""
    return _environment().get_template("fragment.html").render(cards=cards)
