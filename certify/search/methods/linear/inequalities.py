"""Comparisons of numbers that are made from vectors and matrices: the order in which the searches are tried."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from ....algebra.polys import atoms
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.factoring import is_zero
from ....kernel.scalar.polynomials import ZERO as NOTHING
from ....kernel.scalar.polynomials import Poly
from ....kernel.sorts import VEC
from ....kernel.terms import SCALARS, Term, body_at, make, rewrite, subterms
from ...logic.context import parts
from ..lemmas import call
from ..reasoner import Reasoner
from .bounds import Bound, Problem, Weights, bounds_of, seems_nonnegative
from .convexity import Functions, gradient_equations
from .dimensions import SizedSteps, is_size_bound
from .eliminating import Elimination
from .equations import is_comparison, space_for
from .forms import unknowns_in
from .norms import Norms
from .space import Space
from .spectra import Spectra
from .squares import SumOfSquares
from .steps import SCALAR_SECONDS, Stuck, ready
from .symbols import ONE, ZERO, difference, is_geometric, name_of, oriented, parsed, squared

MAX_FACTS = 24  # about vectors and matrices, and as many about numbers
MAX_TRIES = 3  # solutions of one search that are handed to the scalar prover
MAX_FOR_SCALAR_PROVER = 16
MAX_WITNESSES = 3
_ROOTS = {"ge": "roots_ordered", "gt": "roots_apart"}


def relevant(goal: Term, known: Sequence[Fact]) -> list[Fact]:
    """The facts that share objects with the goal or with each other, and those about their numbers."""
    usable = [fact for fact in known if not is_size_bound(fact.formula) and fact.formula is not goal]
    geometric = [fact for fact in reversed(usable) if is_geometric(fact.formula) or name_of(fact.formula)]
    numeric = [fact for fact in reversed(usable) if fact not in geometric and is_comparison(fact.formula)]
    reached, chosen = set(goal.free), dict[Fact, None]()
    for facts in (geometric, numeric):
        found: dict[Fact, None] = {}
        for _ in range(3):
            for fact in facts:
                shared = reached & fact.formula.free
                by_number = facts is numeric or (
                    is_comparison(fact.formula) and any(v in shared for v in fact.formula.args)
                )
                if len(found) < MAX_FACTS and any(by_number or v.sort not in SCALARS for v in shared):
                    found[fact] = None
            reached.update(*(fact.formula.free for fact in found))
        chosen |= found
    return [fact for fact in usable if fact in chosen]


def setting(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> tuple[Space, list[Fact]]:
    """The space for a goal, and the facts that bear on it."""
    steps, facts = SizedSteps(reasoner, known), relevant(goal, known)
    for fact in facts:
        steps.note(fact)
    formulas = [goal, *(fact.formula for fact in facts)]
    return space_for(steps, facts, list(gradient_equations(steps, facts, formulas))), facts


class Comparing:
    def __init__(self, reasoner: Reasoner, goal: Term, known: Sequence[Fact], witnesses: int = 0) -> None:
        self.reasoner, self.goal, self.witnesses = reasoner, goal, witnesses
        self.space, self.facts = setting(reasoner, goal, known)
        self.steps = self.space.steps
        self.formulas = [goal, *(fact.formula for fact in self.facts if not fact.formula.quantified)]
        self.space.poly(difference(*goal.args))  # the goal's atoms come first in the order
        self.problem = Problem(self.space, bounds_of(self.space, map(ready, self.facts)))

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
        # Each other form of the goal comes with the lemma that leads back from it.
        ways = {direct: ""}
        if self.problem.has_roots(direct.poly) and direct.seems_nonnegative(self.space.poly(high)):
            ways[Inequality(self, squared(low), squared(high), relation)] = _ROOTS[relation]
            if relation == "ge" and self.problem.has_roots(self.space.poly(low)) and len(self.space.poly(low).terms) == 1:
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
        """An absolute value or a maximum on the small side is one of two terms."""
        for term in reversed(subterms(low)):
            if term.op in ("abs", "max") and not term.loose and self._stands_alone(term, low):
                options = term.args if term.op == "max" else (term.args[0], make("neg", term.args[0]))
                lows = [
                    rewrite(low, lambda t, _, old=term, new=option: new if t is old else None) for option in options
                ]  # type: ignore[misc]
                first = self._attempt(lows[0], high, relation)
                second = first and self._attempt(lows[1], high, relation)
                if first and second:
                    return self.steps.scalar(
                        make(relation, difference(high, low), ZERO), first, second, *self.steps.evidence(low)
                    )
                return None
        return None

    def _stands_alone(self, term: Term, within: Term) -> bool:
        """Whether a term about vectors is reached from the top through sums, products and numerators."""
        if within is term:
            return is_geometric(term)
        sides = within.args if within.op in ("add", "mul") else within.args[:1] if within.op in ("sub", "div") else ()
        return any(self._stands_alone(term, side) for side in sides)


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
            for unknown in unknowns_in(self.poly):
                rising = {c * e > 0 for m, c in self.poly.items() for a, e in m.powers if a is unknown}
                if len(rising) == 1 and (existence := self._existence(self.space.meanings[unknown], *rising)):
                    u = steps.fresh("u", VEC, self.gap)
                    known = (*steps.known, *parts(rules.assume(body_at(existence.formula, u))))
                    again = Comparing(steps.reasoner, make(self.relation, high, low), known, self.comparing.witnesses + 1)
                    return rules.choose(existence, u, again.inequality(low, high, self.relation))
        return None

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
