"""The HTML report on theorems: one file, with no script and nothing fetched."""

from __future__ import annotations

import math
from functools import cache
from pathlib import PurePath

from jinja2 import Environment
from markupsafe import Markup

from certify.audit.results import Check, Theorem, walk
from certify.kernel.terms import RELATIONS, Term
from certify.language.latex import printing
from certify.numeric.balls import Evaluator

from . import chart, glossary, graph, instances, markup, plots, theorems
from .card import Card, plain
from .subjects import Audit


def _statement(check: Check, continues: bool) -> Markup:
    """A link right under the last one starts at its relation, as in a paper."""
    if continues and check.formula and check.formula.op in RELATIONS:
        return Markup(markup.formula(check.formula.args[1], f"{{}} {printing.RELATIONS[check.formula.op]} "))
    return markup.phrase(theorems.statement(check))


def _slack_bars(theorem: Theorem) -> list[tuple[Check, float]]:
    """The inequalities with most room, each with the length of its bar on a logarithmic scale, out of 100."""
    rooms = [(c, float(Evaluator({}).value(c.slack.factor).log())) for c in theorem.checks if c.slack]
    rooms = sorted((pair for pair in rooms if 1e-3 < pair[1] < math.inf), key=lambda pair: -pair[1])[:10]
    return [(check, round(100 * room / rooms[0][1], 1)) for check, room in rooms]


class _Article:
    """What the lines of one theorem share."""

    def __init__(self, theorem: Theorem, name: str, lemmas: glossary.Lemmas, title: str) -> None:
        """`title` tells it from the page's other theorems, in the links that lead back from a lemma."""
        self.theorem, self.name, self.faults = theorem, name, theorems.faults_of(theorem)
        self._charts = plots.theorem_charts(theorem)
        self._anchored: set[int] = set()
        parts = [*(section.checks for section in theorem.sections), *(gap.checks for gap in theorem.gaps)]
        self._checks = [check for checks in parts for check in walk(checks)]
        self.lemmas: dict[str, str] = {}  # the anchor of each lemma's statement
        named = {lemma.name: lemma for lemma in theorem.named_lemmas}
        for check in self._checks:
            place = f"{title}:{check.line}" if title else f"line {check.line}"
            for used in check.lemmas:
                if used in named:
                    self.lemmas[used] = lemmas.anchor(named[used], f"{name}-{check.line}", place)
        for lemma in theorem.lemmas:
            if lemma.name not in self.lemmas and lemma.statement:
                self.lemmas[lemma.name] = lemmas.anchor(lemma, name, title or "the theorem")

    def charts(self, check: Check) -> list[chart.Chart]:
        return self._charts.get(id(check), [])

    def anchor(self, line: int) -> str | None:
        """A target for links, which only the first statement of a line gets."""
        if line in self._anchored:
            return None
        self._anchored.add(line)
        return f"{self.name}-{line}"

    def stated(self) -> list[Term]:
        theorem = self.theorem
        facts = [*theorem.assumptions, *theorem.citations, *theorem.conclusions]
        return [*theorem.variables, *theorem.definitions, *(fact.formula for fact in facts)]

    def terms(self) -> list[Term]:
        return [*self.stated(), *(check.formula for check in self._checks if check.formula)]


@cache
def _environment() -> Environment:
    environment = markup.environment()
    environment.filters.update(
        statement=_statement,
        experiment=plots.experiment_chart,
        svg=lambda picture: Markup(chart.svg(picture, plain(picture.caption))),
    )
    environment.globals.update(
        slack_bars=_slack_bars, legend=glossary.legend, theorems=theorems, instances=instances, graph=graph
    )
    return environment


def to_html(audit: Audit) -> str:
    lemmas, articles = glossary.Lemmas(), []
    for number, theorem in enumerate(audit.theorems, 1):
        title = PurePath(theorem.file).stem if len(audit.theorems) > 1 else ""
        articles.append(_Article(theorem, f"t{number}", lemmas, title))
    terms = [*lemmas.statements(), *(term for article in articles for term in article.terms())]
    template = _environment().get_template("report.html")
    return template.render(audit=audit, articles=articles, lemmas=lemmas, notation=glossary.legend(terms))


def fragment(cards: list[Card]) -> str:
    """For a notebook. Its style applies to nothing outside it."""
    return _environment().get_template("fragment.html").render(cards=cards)
