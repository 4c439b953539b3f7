"""Comparisons of numbers that are made from vectors and matrices: the order in which the searches are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.factoring import is_zero
from ....kernel.scalar.polynomials import ZERO as NOTHING
from ....kernel.sorts import VEC
from ....kernel.terms import Term, body_at, make
from ...logic.context import parts
from ...logic.shapes import is_scalar
from ..reasoner import Reasoner
from .bounds import Problem
from .convexity import Functions, gradient_equations
from .dimensions import SizedSteps, natural_dimensions
from .equations import is_comparison, space_for
from .forms import unknowns_in
from .inequalities import Inequality
from .relevance import bounds_numbers, relevant
from .space import Space
from .spectra import Spectra
from .steps import Stuck, required
from .symbols import (
    ZERO,
    difference,
    exposed,
    oriented,
    parsed,
    quadratic_form,
    replaced,
    squared,
)
from .witnesses import existence_for, radius_for

MAX_WITNESSES = 3
MAX_CASES = 8


def with_domain(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> list[Fact]:
    """The facts, and the goal's conditions on numbers, of which a bound on a norm may be the only evidence."""
    known = [*known, *natural_dimensions(SizedSteps(reasoner, known), goal)]
    for condition in filter(is_scalar, conditions(goal)):
        steps = SizedSteps(reasoner, known)
        fact = steps.shown(condition)
        if not fact and is_comparison(condition) and bounds_numbers(condition, known):
            fact = Comparing(reasoner, condition, known).prove()
        if not fact:
            fact = reasoner.scalar(condition, [*known, *_constants(reasoner, goal, condition, known)])
        if fact not in known:
            known.append(required(fact))
    return known


def _constants(reasoner: Reasoner, goal: Term, condition: Term, known: Sequence[Fact]) -> Iterator[Fact]:
    """What the facts about functions and matrices imply for the numbers of a condition, such as mu <= L."""
    space, facts = setting(reasoner, goal, known)
    problem = Problem(space, goal, facts)
    functions = Functions(space, facts, problem.formulas)
    spectra = Spectra(problem, [space.poly(difference(*goal.args))], facts, problem.formulas)
    for law in (*functions.constants(), *spectra.constants()):
        if not law.formula.free.isdisjoint(condition.free):
            with suppress(Stuck):
                yield law.prove()


def setting(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> tuple[Space, list[Fact]]:
    """The space for a goal, and the facts that bear on it."""
    steps, facts = SizedSteps(reasoner, known), relevant(goal, known)
    formulas = [goal, *(fact.formula for fact in facts)]
    return space_for(steps, facts, list(gradient_equations(steps, facts, formulas))), facts


class Comparing:
    """The proof of one comparison. `witnesses` counts the vectors that have been named on the way to it."""

    def __init__(self, reasoner: Reasoner, goal: Term, known: Sequence[Fact], witnesses: int = 0) -> None:
        self.reasoner, self.goal, self.witnesses = reasoner, goal, witnesses
        self.cases = 0
        self.space, facts = setting(reasoner, goal, known)
        self.steps = self.space.steps
        self.problem = Problem(self.space, goal, facts)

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
        direct = Inequality(self.problem, low, high, relation)
        if direct.is_scalar and (fact := direct.by_scalar_facts()):
            return fact
        if fact := self._by_cases(low, high, relation):
            return fact
        if direct.has_free_value():
            return required(self._by_witness(direct))
        ways = self._ways(direct, low, high)
        quadratic = [way for way in ways if not self.problem.has_roots(way.poly)]
        plans: list[tuple[Inequality, Callable[[Inequality], Fact | None]]] = [
            *((way, Inequality.by_squares) for way in quadratic),
            *((way, Inequality.by_lengths) for way in ways),
            (direct, self._by_witness),
            (quadratic[0] if quadratic else direct, Inequality.by_scalar_prover),
        ]
        for way, plan in plans:
            if not self.reasoner.exhausted and (fact := plan(way)):
                if way is direct:
                    return fact
                return self.steps.lemma(ways[way], low, high, given=[fact, self.problem.sign(high, "ge")])
        raise Stuck("no search proves the inequality")

    def _ways(self, direct: Inequality, low: Term, high: Term) -> dict[Inequality, str]:
        """The goal, its square, and its product with its small side, each with the lemma that leads back from it."""
        problem, small, ways = self.problem, self.space.poly(low), {direct: ""}
        has_sign = problem.has_roots(small) or not self.space.products_in(small)
        if has_sign and problem.has_roots(direct.poly) and direct.seems_nonnegative(self.space.poly(high)):
            lemma = "roots_ordered" if direct.relation == "ge" else "roots_apart"
            ways[Inequality(problem, squared(low), squared(high), direct.relation)] = lemma
            if direct.relation == "ge" and problem.has_roots(small) and len(small.terms) == 1:
                ways[Inequality(problem, squared(low), make("mul", low, high), "ge")] = "factor_cancelled"
        return ways

    def _by_witness(self, direct: Inequality) -> Fact | None:
        """Name a vector that exists, and start again with what is known of it."""
        (high, low), relation = direct.gap.args, direct.relation
        if self.witnesses == MAX_WITNESSES:
            return None
        with suppress(Stuck):
            if radius := radius_for(self.space, low):
                norm, fact = radius
                u, again = self._naming(fact, make(relation, high, low))
                size = make("abs", quadratic_form(parsed(norm)[1][0], u))
                reduced = again.inequality(replaced(low, norm, size), high, relation)
                return rules.choose(fact, u, again.space.sign(direct.gap, relation, [reduced]))
        with suppress(Stuck):
            if existence := existence_for(self.space, direct.gap, subgradients=not self.witnesses):
                u, again = self._naming(existence, make(relation, high, low))
                return rules.choose(existence, u, again.inequality(low, high, relation))
        return None

    def _naming(self, existence: Fact, goal: Term) -> tuple[Term, Comparing]:
        u = self.steps.fresh("u", VEC, goal)
        known = (*self.steps.known, *parts(rules.assume(body_at(existence.formula, u))))
        return u, Comparing(self.reasoner, goal, known, self.witnesses + 1)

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
        gap = difference(high, low)
        signs = [*self.space.signs, *self.space.length_signs(unknowns_in(self.space.poly(gap)))]
        return self.reasoner.scalar(make(relation, gap, ZERO), [*facts, *self.steps.evidence(gap), *signs])


def _piecewise(term: Term, side: int) -> Iterator[tuple[Term, bool]]:
    """The piecewise terms about vectors, each with whether both its cases matter if factors are positive."""
    if term.op in ("abs", "max", "min") and exposed(term):
        yield term, (side < 0) != (term.op == "min")
    signs = {"add": (1, 1), "mul": (1, 1), "sub": (1, -1), "div": (1,), "neg": (-1,)}.get(term.op, ())
    for arg, sign in zip(term.args, signs, strict=False):
        yield from _piecewise(arg, side * sign)
