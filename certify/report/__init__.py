"""Showing results: on a terminal, as JSON, Markdown, LaTeX macros and HTML, and in a notebook.

Each format is imported when it is first used, so that a single claim pays for none of the heavy ones.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certify.audit.results import Answer, Best, Theorem

from . import claims, data, terminal, theorems
from .card import Card
from .subjects import Audit, Verification

__all__ = [
    "Audit",
    "Verification",
    "show",
    "to_html",
    "to_json",
    "to_macros",
    "to_markdown",
    "to_notebook",
    "to_text",
    "write_report",
]

if TYPE_CHECKING:
    from certify.sparse.results import Design, Packing

    Result = Audit | Theorem | Answer | Best | Verification | Packing | Design


def to_json(result: Result) -> dict[str, Any]:
    match result:
        case Answer():
            return data.answer_json(result)
        case Audit():
            return data.audit_json(result)
        case Theorem():
            return data.theorem_json(result)
        case Best():
            return data.best_json(result)
        case Verification():
            return data.verification_json(result)
    from certify.sparse.results import Design, Packing

    match result:
        case Packing():
            return data.packing_json(result) | {"seconds": round(result.seconds, 6)}
        case Design():
            times = {"search_seconds": round(result.search_seconds, 6), "check_seconds": round(result.check_seconds, 6)}
            return data.design_json(result) | times


def _cards(result: Result) -> list[Card]:
    match result:
        case Answer():
            return [claims.answer_card(result)]
    from certify.sparse.results import Design, Packing

    from . import instances

    match result:
        case Audit():
            checked = instances.instance_cards(result.instances) if result.instances else ()
            return [*map(theorems.theorem_card, result.theorems), *checked]
        case Theorem():
            return [theorems.theorem_card(result)]
        case Best():
            return [claims.best_card(result)]
        case Verification():
            return [claims.verification_card(result)]
        case Packing():
            return [instances.packing_card(result)]
        case Design():
            card = instances.design_card(result)
            return [card._replace(rows=(*card.rows, instances.timing_row(result)))]


def _lines(result: Result, verbose: bool) -> Iterable[terminal.Line]:
    if isinstance(result, Audit):
        return terminal.audit_lines(result, verbose)
    if isinstance(result, Theorem):
        return terminal.theorem_lines(result, verbose)
    return [line for card in _cards(result) for line in terminal.card_lines(card, verbose)]


def show(result: Result, verbose: bool = False) -> None:
    """Print to standard output. `verbose` adds every check with its proof, and the base lemmas' statements."""
    terminal.print_lines(_lines(result, verbose))


def to_text(result: Result, verbose: bool = False) -> str:
    return terminal.as_text(_lines(result, verbose))


def to_notebook(result: Result) -> str:
    """An HTML fragment, for `_repr_html_`."""
    from . import page

    return page.fragment(_cards(result))


def to_html(audit: Audit) -> str:
    from . import page

    return page.to_html(audit)


def to_markdown(audit: Audit) -> str:
    from . import markdown

    return markdown.to_markdown(audit)


def to_macros(audit: Audit) -> str:
    from . import macros

    return macros.to_macros(audit)


def write_report(audit: Audit, directory: Path) -> list[Path]:
    """Write the report in every format, with its certificates. On an OSError no file is left half-written."""
    from .directory import write_report

    return write_report(audit, directory)
