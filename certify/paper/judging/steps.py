"""What is found of a link."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from certify.kernel.terms import Term

from ..model import Edit, Link, Premise

Verdict = Literal["suspect", "proved", "needs", "open", "unread", "given"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Step(NamedTuple):
    """A verdict of `proved`, `needs` or `suspect` has a certificate, whose bytes the kernel has checked.

    For `proved` it derives `goal` from `uses`, `understood` and `presumed`, and for `needs` from those and `needs`.
    For `suspect` it confirms that those hold at the `witness` and that `goal` does not.
    """

    link: Link
    verdict: Verdict
    reason: str = ""  # why it is given, open or unread, or the evidence of a slip
    goal: Term | None = None  # the link as it was read
    symbols: Mapping[Term, str] = {}  # the LaTeX of each variable
    notes: tuple[str, ...] = ()  # on how it was read
    uses: tuple[Premise, ...] = ()
    understood: tuple[Term, ...] = ()  # that its terms are defined, a symbol's sign, that a count is at least 1
    presumed: tuple[Term, ...] = ()  # by the notation: dimensions, that means exist, that conditioning is such
    lemmas: tuple[str, ...] = ()  # of the library's base
    needs: Term | None = None
    witness: tuple[tuple[str, str], ...] = ()  # names, or uses of names, with their values
    sides: tuple[str, str] | None = None  # their values at the witness, if they are numbers
    corrected: Term | None = None  # the link after one small change, which the kernel proves
    correction: Edit | None = None  # that change, if it was found in the source
    declaration: str = ""  # what to write after `% certify:`, if that might help
    certificate: Any = None
    correction_certificate: Any = None
    seconds: float = 0.0  # of CPU
