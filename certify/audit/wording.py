"""Why a line was not proved, in the user's names and notation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..kernel.errors import Rejected
from ..kernel.terms import Term, rewrite
from ..search.logic import Stuck
from ..search.logic.shapes import is_scalar

NO_PROOF = "no proof was found"


def _with_names(term: Term, names: Mapping[Term, Term]) -> Term:
    with suppress(Rejected):
        return rewrite(term, lambda part, _: names.get(part.plain))
    return term


def explained(why: Stuck, names: Mapping[Term, Term], hypotheses: Sequence[Term]) -> tuple[str, str]:
    """The reason, and the goal left open. `names` gives the `let` name of each value that has one."""
    from ..language.presentation import readable

    reason, normal_form = why.explain() if why.explain else ("", "")
    terms = [part for part in why.left_open if isinstance(part, Term)]
    # The scalar prover can say which part of a goal is open, but only with every name and symbol written out.
    if not all(is_scalar(term) and _with_names(term, names) is term for term in terms):
        normal_form = ""

    def shown(part: Term | str) -> str:
        return part if isinstance(part, str) else readable(_with_names(part, names), hypotheses)

    reason = why.reason or reason or NO_PROOF
    if why.given:
        reason += "; " + ", ".join(f"`{name}` gave {shown(formula)}" for name, formula in why.given.items())
    return reason, normal_form or ", ".join(map(shown, why.left_open))
