"""Comparisons of numbers that are made from vectors and matrices: the order in which the searches are tried."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from ....algebra.polys import atoms, is_linear_in
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.factoring import is_zero
from ....kernel.scalar.polynomials import ZERO as NOTHING
from ....kernel.scalar.polynomials import Poly
from ....kernel.sorts import VEC
from ....kernel.terms import Term, body_at, make
from ...logic.context import parts
from ...logic.shapes import is_scalar
from ..lemmas import call
from ..reasoner import Reasoner
from .bounds import Bound, Problem, Weights, bounds_of, seems_nonnegative
from .convexity import Functions, gradient_equations
from .dimensions import SizedSteps, natural_dimensions
from .eliminating import Elimination
from .equations import is_comparison, space_for
from .forms import coefficient, unknowns_in
from .norms import Norms
from .relevance import bounds_numbers, relevant
from .space import Space
from .spectra import Spectra
from .squares import SumOfSquares
from .steps import SCALAR_SECONDS, Stuck, ready, required
from .symbols import (
    ONE,
    ZERO,
    difference,
    exposed,
    is_geometric,
    name_of,
    occurrences,
    oriented,
    parsed,
    replaced,
    squared,
)

MAX_TRIES = 3  # solutions of one search that are handed to the scalar prover
MAX_FOR_SCALAR_PROVER = 16
MAX_WITNESSES = 3
MAX_CASES = 8
_ROOTS = {"ge": "roots_ordered", "gt": "roots_apart"}


def with_domain(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> list[Fact]:
    """The facts, and the goal's conditions on numbers. A bound on a norm may be the only reason why a root is defined."""
    known = [*known, *natural_dimensions(SizedSteps(reasoner, known), goal)]
    for condition in filter(is_scalar, conditions(goal)):
        steps = SizedSteps(reasoner, known)
        fact = steps.shown(condition)
        if not fact and is_comparison(condition) and bounds_numbers(condition, known):
            fact = Comparing(reasoner, condition, known).prove()
        if fact not in known:
            known.append(required(fact))
    return known


def setting(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> tuple[Space, list[Fact]]:
    """The space for a goal, and the facts that bear on it."""
    steps, facts = SizedSteps(reasoner, known), relevant(goal, known)
    formulas = [goal, *(fact.formula for fact in facts)]
    return space_for(steps, facts, list(gradient_equations(steps, facts, formulas))), facts


class Comparing:
    def __init__(self, reasoner: Reasoner, goal: Term, known: Sequence[Fact], witnesses: int = 0) -> None:
        self.reasoner, self.goal, self.witnesses = reasoner, goal, witnesses
        self.cases = 0
        self.space, self.facts = setting(reasoner, goal, known)
        self.steps = self.space.steps
        self.formulas = [goal, *(fact.formula for fact in self.facts if not fact.formula.quantified)]
        self.space.poly(difference(*goal.args))  # the goal's atoms come first in the order
        comparisons = [ready(fact) for fact in self.facts]
        for fact in self.facts:
            if fact.formula.op == "ne" and fact.formula.args[0].sort == VEC:
                comparisons += self.steps.pending("some_distance", *fact.formula.args)
        self.problem = Problem(self.space, bounds_of(self.space, comparisons))

    def prove(self) -> Fact:
        low, high, relation = oriented(self.goal)
        if relation == "eq":
            facts = self._equation(low, high)
        elif relation == "ne":
            facts = [self._attempt(low, high, "gt") or self.inequality(high, low, "gt")]
        else:
            facts = [self.inequality(low, high, relation)]
        return self.steps.scalar(self.goal, *facts)

    def _equation(self, low: Term, high: Term) -> list[Fact]:
        gap = difference(high, low)
        rest, weights = self.problem.expanded(self.space.poly(gap))
        if is_zero(rest):
            return [self.problem.summed(gap, "eq", weights, NOTHING) if weights else self.space.vanishes(gap)]
        return [self.inequality(low, high, "ge"), self.inequality(high, low, "ge")]

    def _attempt(self, low: Term, high: Term, relation: str) -> Fact | None:
        with suppress(Stuck):
            return self.inequality(low, high, relation)
        return None

    def inequality(self, low: Term, high: Term, relation: str) -> Fact:
        """`high - low >= 0`, or `> 0`."""
        direct = Inequality(self, low, high, relation)
        if direct.is_scalar and (fact := direct.by_scalar_facts()):
            return fact
        if fact := self._by_cases(low, high, relation):
            return fact
        if direct.has_free_value():
            return required(direct.by_witness())
        # Each other form of the goal comes with the lemma that leads back from it.
        ways = {direct: ""}
        has_sign = not self.space.products_in(self.space.poly(low)) or self.problem.has_roots(self.space.poly(low))
        if has_sign and self.problem.has_roots(direct.poly) and direct.seems_nonnegative(self.space.poly(high)):
            ways[Inequality(self, squared(low), squared(high), relation)] = _ROOTS[relation]
            if (
                relation == "ge"
                and self.problem.has_roots(self.space.poly(low))
                and len(self.space.poly(low).terms) == 1
            ):
                ways[Inequality(self, squared(low), make("mul", low, high), relation)] = "factor_cancelled"
        quadratic = [way for way in ways if not self.problem.has_roots(way.poly)]
        plans = [
            *((way, Inequality.by_squares) for way in quadratic),
            *((way, Inequality.by_lengths) for way in ways),
            (direct, Inequality.by_witness),
            ([*quadratic, direct][0], Inequality.by_scalar_prover),
        ]
        for way, plan in plans:
            if not self.reasoner.exhausted and (fact := plan(way)):
                if way is direct:
                    return fact
                return self.steps.lemma(ways[way], low, high, given=[fact, self.problem.sign(high, "ge")])
        raise Stuck("no search proves the inequality")

    def _by_cases(self, low: Term, high: Term, relation: str) -> Fact | None:
        """An absolute value, a maximum or a minimum is one of two terms. One case is enough on its favourable side."""
        pieces = [*_piecewise(low, -1), *_piecewise(high, 1)]
        if not pieces or self.cases == MAX_CASES:
            return None
        term, both_needed = max(pieces, key=lambda piece: piece[1])
        self.cases += 1
        facts = []
        for option in (term.args[0], make("neg", term.args[0])) if term.op == "abs" else term.args:
            fact = self._attempt(replaced(low, term, option), replaced(high, term, option), relation)
            if fact:
                facts.append(fact)
            if bool(fact) != both_needed:
                break
        if len(facts) < (2 if both_needed else 1):
            return None
        with suppress(Stuck):
            gap = difference(high, low)
            signs = [*self.space.signs, *self.space.length_signs(unknowns_in(self.space.poly(gap)))]
            return required(
                self.reasoner.scalar(make(relation, gap, ZERO), [*facts, *self.steps.evidence(gap), *signs])
            )
        return None


def _piecewise(term: Term, side: int) -> Iterator[tuple[Term, bool]]:
    """The piecewise terms about vectors, each with whether both its cases matter if factors are positive."""
    if term.op in ("abs", "max", "min") and exposed(term):
        yield term, (side < 0) != (term.op == "min")
    signs = {"add": (1, 1), "mul": (1, 1), "sub": (1, -1), "div": (1,), "neg": (-1,)}.get(term.op, ())
    for arg, sign in zip(term.args, signs, strict=False):
        yield from _piecewise(arg, side * sign)


class Inequality:
    """One form of a goal, and the searches for it. Each gives `high - low >= 0`, or `> 0`, or None."""

    def __init__(self, comparing: Comparing, low: Term, high: Term, relation: str) -> None:
        self.comparing, self.problem, self.space = comparing, comparing.problem, comparing.space
        self.gap, self.relation = difference(high, low), relation
        self.poly = self.space.poly(self.gap)
        self.is_scalar = not self.space.products_in(self.poly)

    def _first(self, solutions: Iterable[tuple[Weights, Poly]]) -> Fact | None:
        for weights, rest in islice(solutions, MAX_TRIES * (1 if self.relation == "ge" else 3)):
            with suppress(Stuck):
                return self.problem.summed(self.gap, self.relation, weights, rest)
        return None

    @cached_property
    def general(self) -> list[Bound]:
        """The given bounds, and the instances of what is known about functions and matrices."""
        comparing, problem, space = self.comparing, self.problem, self.space
        functions = Functions(space, comparing.facts, comparing.formulas)
        laws = bounds_of(space, functions.laws())
        polys = [self.poly, *(each.poly for each in (*problem.given, *laws))]
        spectra = Spectra(problem, polys, comparing.facts, comparing.formulas)
        for each in bounds_of(space, [*functions.constants(), *spectra.constants()]):
            if not seems_nonnegative(problem.points(), each.poly):
                problem.scalars.append(each)
        laws += bounds_of(space, spectra.laws())
        return [*problem.given, *laws, *bounds_of(space, space.unoriented)]

    @cached_property
    def with_norms(self) -> list[Bound]:
        """Those, and the laws of norms."""
        general = self.general
        norms = Norms(self.problem, [self.poly, *(each.poly for each in general)], self.comparing.formulas)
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
            if space.kind(unknown) or not is_linear_in(self.poly, unknown):
                continue
            side = points.sign(coefficient(self.poly, unknown))
            bounds = [each for each in self.general if unknown in each.poly.variables]
            opposed = (
                each.relation != "eq" and points.sign(coefficient(each.poly, unknown)) == -(side or 2)
                for each in bounds
            )
            if side != 0 and all(opposed):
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
        bounds = [problem.squared(each) or each if problem.has_roots(each.poly) else each for each in self.general]
        return self._first(SumOfSquares(problem, self.poly, bounds).solutions()) if bounds else None

    def by_lengths(self) -> Fact | None:
        problem, polys = self.problem, [self.poly, *(each.poly for each in self.general)]
        if fact := self._first(Elimination(problem, self.poly, self.with_norms).solutions()):
            return fact
        powers = [pair for p in polys for m in p.terms for pair in m.powers]
        odd = {a for a, e in powers if e % 2}
        even = [a for a in dict(powers) if a not in odd and a in self.space.meanings]
        compound = [a for a in even if (square := problem.square(a)) and len(self.space.products_in(square.poly)) > 1]
        return self._first(Elimination(problem, self.poly, self.with_norms, compound).solutions()) if compound else None

    def by_scalar_prover(self) -> Fact | None:
        """For a goal in which lengths or inner products stand inside other functions, or multiply each other."""
        space, problem = self.space, self.problem
        rest, weights = problem.expanded(self.poly) if not problem.has_roots(self.poly) else (self.poly, [])
        touching = [each.poly for each in self.general if not rest.variables.isdisjoint(space.products_in(each.poly))]
        inside = {u for a in atoms(rest) for arg in a.args for u in arg.variables}
        if not any(is_geometric(space.meanings[u]) for u in inside) and all(map(space.is_linear, [rest, *touching])):
            return None
        norms = Norms(problem, [rest, *(each.poly for each in self.general)], self.comparing.formulas)
        bounds = [*self.general, *bounds_of(space, norms.laws())]
        rest, squares = Elimination(problem, rest, ()).start
        near = _nearest(space, rest, [each for each in bounds if each not in problem.scalars], problem.scalars)
        unknowns = dict.fromkeys(u for each in near for u in unknowns_in(each.poly))
        near += filter(None, map(problem.diagonal, unknowns))
        with suppress(Stuck):
            last = problem.sign(space.term(rest), self.relation, near, 2 * SCALAR_SECONDS)
            return problem.summed(self.gap, self.relation, [*weights, *squares], rest, last)
        return None

    def by_witness(self) -> Fact | None:
        """Name a vector that exists, and start again with what is known of it."""
        steps, (high, low) = self.space.steps, self.gap.args
        with suppress(Stuck):
            for term, on_large_side in self._sides():
                if existence := self._existence(term, on_large_side):
                    u = steps.fresh("u", VEC, self.gap)
                    known = (*steps.known, *parts(rules.assume(body_at(existence.formula, u))))
                    again = Comparing(
                        steps.reasoner, make(self.relation, high, low), known, self.comparing.witnesses + 1
                    )
                    return rules.choose(existence, u, again.inequality(low, high, self.relation))
        return None

    def _sides(self) -> Iterator[tuple[Term, bool]]:
        """The unknowns that stand on one side only, with whether it is the large one."""
        space = self.space
        for unknown in unknowns_in(self.poly):
            rising = {c * e > 0 for m, c in self.poly.items() for a, e in m.powers if a is unknown}
            if len(rising) == 1:
                yield space.meanings[unknown], rising.pop()
        if not space.products_in(self.poly):  # no vector is at hand, and any unit vector may do
            for term in occurrences(["lambda_min", "lambda_max"], [self.gap]):
                if not space.reduction(space.atom(term)):
                    yield term, name_of(term) == "lambda_min"

    def _existence(self, term: Term, on_large_side: bool) -> Fact | None:
        """A unit vector at which an extreme value is attained, or a subgradient, if the term's side calls for it."""
        steps, (name, args) = self.space.steps, parsed(term)
        if self.comparing.witnesses == MAX_WITNESSES or on_large_side != (name == "lambda_min"):
            return None
        if name in ("lambda_min", "lambda_max"):
            return steps.lemma("lambda_min_attained" if name == "lambda_min" else "lambda_max_attained", *args)
        if name == "operator_norm":
            if (d := steps.dimension(args[0])) and steps.shown(make("ge", d, ONE)):
                return steps.lemma("operator_norm_within", *args, d)
            return steps.lemma("operator_norm_attained", *args)
        for d in steps.dimensions if term.op == "apply" and not name and not self.comparing.witnesses else ():
            f, x = term.args
            if x.sort == VEC and steps.reasoner.recall(call("convex", f, d), steps.known):
                return steps.lemma("subgradient", f, d, x)
        return None


def _nearest(space: Space, p: Poly, bounds: Sequence[Bound], scalars: Sequence[Bound]) -> list[Bound]:
    """The few bounds that speak of the goal's objects and bring in the fewest others."""

    def objects(q: Poly) -> set[object]:
        return {u for u in q.variables if is_geometric(space.meanings[u])}

    wanted = objects(p)
    at_hand = wanted.union(*(objects(each.poly) for each in scalars))
    lengths = {u for each in bounds for u in each.poly.variables if space.is_length(u) or space.root(u)}
    near = [each for each in bounds if objects(each.poly) & wanted and not objects(each.poly) - at_hand - lengths]
    return sorted(near, key=lambda each: len(objects(each.poly) - at_hand))[:MAX_FOR_SCALAR_PROVER]
