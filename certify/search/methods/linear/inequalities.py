"""One inequality, the laws that bear on it, and the searches that combine them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice

from ....algebra.polys import atoms, is_linear_in
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import Poly
from ....kernel.terms import Term
from .bounds import Bound, Problem, Weights, bounds_of, seems_nonnegative
from .convexity import Functions
from .eliminating import Elimination
from .forms import coefficient, unknowns_in
from .norms import Norms
from .spectra import Spectra
from .squares import SumOfSquares
from .steps import SCALAR_SECONDS, Stuck
from .symbols import (
    difference,
    is_geometric,
)
from .traces import Traces

MAX_TRIES = 3  # solutions of one search that are handed to the scalar prover
MAX_FOR_SCALAR_PROVER = 16  # laws that it is given
FEW_FOR_SCALAR_PROVER = 6  # the same, for a goal on which the other searches have had a fair chance


class Inequality:
    """One form of a goal, and the searches for it. Each gives `high - low >= 0`, or `> 0`, or None."""

    def __init__(self, problem: Problem, low: Term, high: Term, relation: str) -> None:
        self.problem, self.space = problem, problem.space
        self.gap, self.relation = difference(high, low), relation
        self.poly = self.space.poly(self.gap)
        self.is_scalar = not self.space.products_in(self.poly)

    def _first(self, solutions: Iterable[tuple[Weights, Poly]]) -> Fact | None:
        # The searches do not see whether a sum is strictly positive, so more of their solutions fail for `>`.
        for weights, rest in islice(solutions, MAX_TRIES if self.relation == "ge" else 3 * MAX_TRIES):
            with suppress(Stuck):
                return self.problem.summed(self.gap, self.relation, weights, rest)
        return None

    @cached_property
    def general(self) -> list[Bound]:
        """The given bounds, and the instances of what is known about functions and matrices."""
        problem, space = self.problem, self.space
        functions = Functions(space, problem.facts, problem.formulas)
        laws = bounds_of(space, functions.laws())
        polys = [self.poly, *(each.poly for each in (*problem.given, *laws))]
        spectra = Spectra(problem, polys, problem.facts, problem.formulas)
        for each in bounds_of(space, [*functions.constants(), *spectra.constants()]):
            if not seems_nonnegative(problem.points(), each.poly):
                problem.scalars.append(each)
        laws += bounds_of(space, [*spectra.laws(), *Traces(problem, self.poly).laws()])
        if not space.is_linear(self.poly):  # an inner product may then be a multiplier, so its sign matters
            signs = [each for each in (*problem.given, *laws) if len(each.poly.variables) == 1]
            problem.scalars += [each for each in signs if each not in problem.scalars]
        return [*problem.given, *laws, *bounds_of(space, space.unoriented)]

    @cached_property
    def with_norms(self) -> list[Bound]:
        """Those, and the laws of norms."""
        general = self.general
        norms = Norms(self.problem, [self.poly, *(each.poly for each in general)], self.problem.formulas)
        laws = bounds_of(self.space, norms.laws())
        polys = [self.poly, *norms.lengths(), *(each.poly for each in (*general, *laws))]
        lengths = dict.fromkeys(unknown for p in polys for unknown in unknowns_in(p))
        return [*general, *laws, *filter(None, map(self.problem.square, lengths))]

    def seems_nonnegative(self, p: Poly) -> bool:
        """The general facts are consulted if need be, since they add the signs of their constants."""
        if seems_nonnegative(self.problem.points(), p):
            return True
        return bool(self.general) and seems_nonnegative(self.problem.points(), p)

    def has_free_value(self) -> bool:
        """Whether the goal rests on the value of a function that no fact bounds from the side that is needed."""
        space, points = self.space, self.problem.points()
        for unknown in filter(space.is_value, unknowns_in(self.poly)):
            side = points.sign(coefficient(self.poly, unknown))
            if space.kind(unknown) or side == 0 or not is_linear_in(self.poly, unknown):
                continue
            bounds = [each for each in self.general if unknown in each.poly.variables]
            sides = {None if each.relation == "eq" else points.sign(coefficient(each.poly, unknown)) for each in bounds}
            if not bounds or (side and sides == {-side}):
                return True
        return False

    def by_scalar_facts(self) -> Fact | None:
        with suppress(Stuck):
            if seems_nonnegative(self.problem.points(), self.poly):
                return self.problem.sign(self.gap, self.relation)
        return None

    def by_squares(self) -> Fact | None:
        problem = self.problem
        # Many goals need no general fact, and are quicker without.
        alone = self._first(islice(SumOfSquares(problem, self.poly, []).solutions(), 1))
        if alone:
            return alone
        bounds = [problem.squared(each) for each in self.general]
        return self._first(SumOfSquares(problem, self.poly, bounds).solutions()) if bounds else None

    def by_lengths(self) -> Fact | None:
        """First with all lengths as they are, and then with those that occur only squared multiplied out."""
        problem, polys = self.problem, [self.poly, *(each.poly for each in self.general)]
        if fact := self._first(Elimination(problem, self.poly, self.with_norms).solutions()):
            return fact
        powers = [pair for p in polys for m in p.terms for pair in m.powers]
        odd = {a for a, e in powers if e % 2}
        even = [a for a in dict(powers) if a not in odd and a in self.space.meanings]
        compound = [a for a in even if (square := problem.square(a)) and len(self.space.products_in(square.poly)) > 1]
        return self._first(Elimination(problem, self.poly, self.with_norms, compound).solutions()) if compound else None

    def _is_nonlinear(self, p: Poly) -> bool:
        """Whether p has something that no sum of bounds with nonnegative weights is likely to reach."""
        space, problem = self.space, self.problem
        if any(is_geometric(space.meanings[u]) for a in atoms(p) for arg in a.args for u in arg.variables):
            return True
        products = space.products_in(p)
        if problem.has_roots(p) and any(problem.points().sign(coefficient(p, u)) is None for u in products):
            return True
        touching = [each.poly for each in self.general if not each.poly.variables.isdisjoint(products)]
        return not all(map(space.is_linear, [p, *touching]))

    def by_scalar_prover(self) -> Fact | None:
        """For a goal in lengths alone, or one in which inner products stand inside functions or multiply each other."""
        space, problem = self.space, self.problem
        rest, weights = problem.expanded(self.poly) if not problem.has_roots(self.poly) else (self.poly, [])
        if self._is_nonlinear(rest):
            norms = Norms(problem, [rest, *(each.poly for each in self.general)], problem.formulas)
            bounds, most = [*self.general, *bounds_of(space, norms.laws())], MAX_FOR_SCALAR_PROVER
        elif not space.products_in(self.poly) and any(map(space.is_length, rest.variables)):
            bounds, most = self.with_norms, FEW_FOR_SCALAR_PROVER
        else:
            return None
        elimination = Elimination(problem, rest, [each for each in bounds if each not in problem.scalars])
        rest, squares = elimination.start
        near = elimination.nearest()[:most]
        if not near and most == FEW_FOR_SCALAR_PROVER:
            return None
        unknowns = dict.fromkeys(u for each in near for u in unknowns_in(each.poly))
        near += filter(None, map(problem.diagonal, unknowns))
        with suppress(Stuck):
            last = problem.sign(space.term(rest), self.relation, near, 2 * SCALAR_SECONDS)
            return problem.summed(self.gap, self.relation, [*weights, *squares], rest, last)
        return None
