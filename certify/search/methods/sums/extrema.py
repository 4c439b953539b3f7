"""The greatest and the least of finitely many terms."""

from __future__ import annotations

from ....kernel.terms import Term


def limits_of(t: Term) -> tuple[Term, Term] | None:
    return None
