"""Vectors that exist, and that are worth naming: those that attain an extreme value, and subgradients."""

from __future__ import annotations

from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import Term, make
from ..lemmas import call
from .dimensions import SizedSteps
from .forms import unknowns_in
from .space import Space
from .symbols import (
    ONE,
    difference,
    name_of,
    occurrences,
    parsed,
)


def existence_for(space: Space, gap: Term, subgradients: bool) -> Fact | None:
    """A fact `exists u: ...` that may help to show that the gap is not negative."""
    steps, p = space.steps, space.poly(gap)
    for unknown in unknowns_in(p):
        term = space.meanings[unknown]
        rising = {c * e > 0 for m, c in p.items() for a, e in m.powers if a is unknown}
        # On their other side, the bounds that hold at every vector are what is wanted.
        if rising == {name_of(term) == "lambda_min"}:
            fact = _attained(steps, term) or (_subgradient(steps, term) if subgradients else None)
            if fact:
                return fact
    if not space.products_in(p):  # no vector is at hand, and any unit vector may do
        for term in occurrences(["lambda_min", "lambda_max"], [gap]):
            if not space.reduction(space.atom(term)):
                return _attained(steps, term)
    return None


def _attained(steps: SizedSteps, term: Term) -> Fact | None:
    name, args = parsed(term)
    if name in ("lambda_min", "lambda_max"):
        return steps.lemma(f"{name}_attained", *args)
    if name != "operator_norm":
        return None
    return _in_its_space(steps, "operator_norm", *args)


def radius_for(space: Space, low: Term) -> tuple[Term, Fact] | None:
    """The norm of a symmetric matrix on the small side, and that it is the size of its form at some unit vector."""
    for term in occurrences(["operator_norm"], [low]):
        (matrix,) = parsed(term)[1]
        turned = call("transpose", matrix)
        if not space.form(difference(turned, matrix)) and not space.products_in(space.poly(term)):
            space.steps.note(space.equal(turned, matrix))
            return term, _in_its_space(space.steps, "radius", matrix)
    return None


def _in_its_space(steps: SizedSteps, stem: str, matrix: Term) -> Fact:
    """Of two lemmas, the one that also gives the vector's dimension, if the matrix has one."""
    d = steps.dimension(matrix)
    if d and steps.shown(make("ge", d, ONE)):
        return steps.lemma(f"{stem}_within", matrix, d)
    return steps.lemma(f"{stem}_attained", matrix)


def _subgradient(steps: SizedSteps, term: Term) -> Fact | None:
    if term.op != "apply" or term.args[1].sort != VEC:
        return None
    f, x = term.args
    for d in steps.dimensions:
        if steps.reasoner.recall(call("convex", f, d), steps.known):
            return steps.lemma("subgradient", f, d, x)
    return None
