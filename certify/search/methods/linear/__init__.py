"""Goals about vectors, matrices, norms and convex functions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ....kernel.logic.rules import Fact
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import Term, bind, make, subterms
from .. import lemmas
from ..lemmas import call
from ..reasoner import Reasoner
from .comparing import Comparing, setting, with_domain
from .dimensions import SizedSteps, is_size_bound, size_bound
from .equations import is_comparison
from .reals import by_real_convexity
from .relevance import bounds_numbers, is_promising
from .steps import Stuck, linear_equations, required
from .symbols import ZERO, difference, occurrences, parsed, quadratic_form
from .traces import semidefinite

__all__ = ["expanding_equations", "prove"]


def expanding_equations() -> tuple[Fact, ...]:
    """Equations for `Reasoner.normal` that multiply out squared norms and inner products, also under binders."""
    return lemmas.statement("norm_inner"), lemmas.statement("sq_norm"), *linear_equations()


def prove(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    with suppress(Stuck), np.errstate(all="ignore"):
        return _prove(reasoner, goal, known)
    return None


def _prove(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    name, args = parsed(goal)
    if is_size_bound(goal):
        return SizedSteps(reasoner, known).shown(goal)
    if name == "invertible":
        return _invertible(SizedSteps(reasoner, known), *args)
    if name == "loewner":
        return _ordered(SizedSteps(reasoner, known), *args)
    if goal.op == "eq" and goal.args[0].sort in (VEC, MAT):
        return _equal(reasoner, goal, known)
    if not is_comparison(goal):
        return None
    if is_promising(goal, known) or (reasoner.depth == 1 and bounds_numbers(goal, known)):
        with suppress(Stuck):
            return _compared(reasoner, goal, with_domain(reasoner, goal, known))
    return by_real_convexity(reasoner, goal, known)


def _compared(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact:
    """The searches multiply out squared norms only at the top, so those inside exp or log are also rewritten first."""
    squares = [lemmas.statement("norm_inner")]
    inside = [term for term in subterms(goal) if term.op in ("exp", "log") and not term.loose]
    if any(reasoner.normal(term, squares)[0] is not term for term in inside):
        with suppress(Stuck):
            fact = Comparing(reasoner, reasoner.normal(goal, squares)[0], known).prove()
            return required(reasoner.restored(goal, fact, squares, known))
    return Comparing(reasoner, goal, known).prove()


def _equal(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    space, _ = setting(reasoner, goal, known)
    left, right = goal.args
    gap = difference(left, right)
    if not space.form(gap):
        return space.equal(left, right)
    for term in occurrences(["inverse"], [goal]):
        matrix, d = parsed(term)[1]
        if not space.form(call("*", matrix, gap)):
            same = space.equal(call("*", matrix, left), call("*", matrix, right))
            name = "vector_cancelled" if left.sort == VEC else "matrix_cancelled"
            return space.steps.lemma(name, matrix, d, left, right, given=[same])
    # Facts about inner products may force it, as they make a projection unique.
    if left.sort == VEC and any(is_comparison(fact.formula) and gap.free <= fact.formula.free for fact in known):
        square = Comparing(reasoner, make("le", call("sq", gap), ZERO), known).prove()
        return space.steps.lemma("no_distance", left, right, given=[square])
    return None


def _ordered(steps: SizedSteps, low: Term, high: Term) -> Fact:
    symmetric = [required(steps.shown(make("eq", call("transpose", side), side))) for side in (low, high)]
    return steps.lemma("order_by_forms", low, high, given=[*symmetric, semidefinite(steps, difference(high, low))])


def _invertible(steps: SizedSteps, matrix: Term, d: Term) -> Fact:
    for size in ("rows", "columns"):
        required(steps.shown(size_bound(size, matrix, d)))
    name, args = parsed(matrix)
    if name == "transpose":
        return steps.lemma("transpose_invertible", *args, d)
    u = steps.fresh("u", VEC, matrix)

    def for_nonzero(length: str, conclusion: Term) -> Fact | None:
        guard = make("and", size_bound("dim", u, d), make("gt", call(length, u), ZERO))
        return steps.shown(bind("forall", u, make("implies", guard, make("gt", conclusion, ZERO))))

    if definite := for_nonzero("norm", quadratic_form(matrix, u)):
        return steps.lemma("definite_invertible", matrix, d, given=[definite])
    return steps.lemma("nonsingular", matrix, d, given=[required(for_nonzero("sq", call("sq", call("*", matrix, u))))])
