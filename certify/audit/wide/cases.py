"""A claim in special cases, where it is about numbers alone: in small models, or at round values of its variables.

Nothing here is proved. The cases tell which changes to a claim are worth the search for a proof.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Protocol

import numpy as np

from ...algebra.building import term
from ...kernel.errors import Rejected
from ...kernel.logic.theorem import Point
from ...kernel.models import Unfolding
from ...kernel.terms import RELATIONS, SCALARS, Claim, Term, bind, body_at, substitute
from ...numeric.balls import number_of
from ...numeric.budget import charge
from ...search.logic.shapes import is_scalar
from ...search.methods import searcher
from ...search.methods.analysis.binders import binders_in, is_concrete, replaced
from ...search.methods.analysis.estimates import estimate
from ...search.methods.analysis.refuting import round_points
from ...search.methods.analysis.relations import closed_form
from ...search.methods.analysis.scope import Scope
from .proving import Bench

PRECISE = 1e-6  # the relative error up to which an estimate is used
CLEAR = 1e-5  # the relative gap from which two sides differ
EVALUATION = 100  # microseconds charged for a formula at one point
MODELS = 0.03  # the share of the work for a look at small models


class Screen(Protocol):
    def room(self, goal: Term) -> float | None:
        """How far apart the goal's sides are on average. Negative if it fails in some case, and None if none tells."""


def is_analytic(claim: Claim) -> bool:
    """Whether it has integrals, series, extrema or limits, of known functions alone."""
    formulas = (*claim.assumptions, claim.goal)
    has_objects = not all(map(is_concrete, formulas)) or any(var.sort not in SCALARS for var in claim.variables)
    return not has_objects and any(binder.op != "product" for binder in binders_in(claim.goal))


class Table:
    """The values of a claim's integrals, series, extrema and limits at round points. Raises Rejected."""

    def __init__(self, claim: Claim, seconds: float) -> None:
        self.scope = Scope(searcher(seconds), (), (claim.goal,), []).assuming(*claim.assumptions)
        with np.errstate(all="ignore"):
            self.points, self._columns = round_points(self.scope, claim)
        self._forms: dict[Term, Term | None] = {}
        self._values: dict[Term, list[Term | None]] = {}

    def _form(self, binder: Term) -> Term | None:
        if binder not in self._forms:
            self._forms[binder] = None
            reasoner = self.scope.reasoner
            with suppress(Rejected), np.errstate(all="ignore"), reasoner.limited(reasoner.seconds / 3):
                self._forms[binder] = closed_form(self.scope.mentioning(binder), binder).formula.args[1]
        return self._forms[binder]

    def in_closed_form(self, formula: Term) -> Term | None:
        for binder in binders_in(formula):
            formula = replaced(formula, binder, self._form(binder) or binder)
        return formula if is_scalar(formula) else None

    def _estimates(self, binder: Term) -> list[Term | None]:
        """The value at each point at which it seems reliable."""
        try:
            with np.errstate(all="ignore"):
                values, errors = estimate(self.scope.mentioning(binder), binder, self._columns)
        except Rejected:
            return [self._form(binder)] * len(self.points)
        pairs = zip(np.broadcast_to(values, len(self.points)), np.broadcast_to(errors, len(self.points)), strict=True)
        return [term(Fraction(f"{x:.12g}")) if error <= PRECISE * abs(x) < 1e100 else None for x, error in pairs]

    def cases(self, formula: Term) -> Iterator[tuple[Point, Term]]:
        """The formula at each point, with a number for each binder."""
        binders = binders_in(formula)
        for binder in binders:
            if binder not in self._values:
                self._values[binder] = self._estimates(binder)
        for row, values in enumerate(self.points):
            charge(EVALUATION)
            case = formula
            for binder in binders:
                case = replaced(case, binder, self._values[binder][row] or binder)
            if is_scalar(case):
                yield Point(values), substitute(case, values)

    def room(self, goal: Term) -> float | None:
        gaps = []
        for _, case in self.cases(goal) if goal.op in RELATIONS else ():
            low, high = map(number_of, case.args[::-1] if case.op in ("ge", "gt") else case.args)
            gap = float((high - low) / (abs(low) + abs(high) + 1e-9))
            if not gap > -CLEAR or (case.op == "eq" and gap > CLEAR):
                return -1.0
            gaps.append(abs(gap))
        return sum(gaps) / len(gaps) if gaps else None


def in_model(point: Point, formula: Term, constant: Term) -> Term:
    """What the formula says of a real constant in the point's model. Raises Rejected."""
    assert point.model is not None
    unfolded = Unfolding(point.model, point.values).value(bind("forall", constant, formula))
    return body_at(unfolded, constant) if unfolded.op == "forall" else unfolded


def screen(claim: Claim, bench: Bench) -> Screen:
    """Cases that meet the assumptions, and among them some in which the goal fails, if any are found."""
    if is_analytic(claim):
        with suppress(Rejected):
            return Table(claim, bench.effort.share(0.2))
    finder = bench.finder(claim)
    finder.seems_to_fail(bench.effort.share(MODELS))
    return finder
