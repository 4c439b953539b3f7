"""Reading and printing LaTeX. Its parts are imported when they are needed, since plain text needs none of them."""

from __future__ import annotations

from collections.abc import Iterable

from ...kernel.terms import Term


def to_latex(term: Term, context: Iterable[Term] = ()) -> str:
    """The term in LaTeX's math mode, without dollar signs. The `context` tells what conditional laws are given."""
    from .printing import typeset_term

    return typeset_term(term, context)
