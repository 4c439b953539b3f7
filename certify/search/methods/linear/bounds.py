"""Comparisons as polynomials, and the proof of a goal that is a weighted sum of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.context import EMPTY, Comparison
from ....kernel.scalar.polynomials import ZERO as NOTHING
from ....kernel.scalar.polynomials import Atom, Poly, raised, total
from ....kernel.sorts import VEC
from ....kernel.terms import Term, make
from ....numeric.floats import Points
from ....numeric.sampling import samples
from ..lemmas import call
from .equations import SIGNS, is_comparison
from .forms import coefficient, unknowns_in
from .space import Space
from .steps import SCALAR_SECONDS, Pending, Stuck, ready, required
from .symbols import ONE, ZERO, difference, is_geometric, oriented, parsed, squared

WORK = 300e-6  # seconds charged for making a bound


@dataclass(eq=False)
class Bound:
    """`high - low`, whose normal form is `poly`, stands in the relation to 0. `prove` gives a fact that says so."""

    low: Term
    high: Term
    relation: str
    poly: Poly
    prove: Callable[[], Fact]
    failed: bool = False  # whether its proof was tried in vain

    @property
    def gap(self) -> Term:
        return difference(self.high, self.low)

    def fact(self) -> Fact:
        try:
            return self.prove()
        except Stuck:
            self.failed = True
            raise


Weights = list[tuple[Poly, Bound]]


def bound(space: Space, low: Term, high: Term, relation: str, prove: Callable[[], Fact]) -> Bound:
    space.steps.reasoner.spend(WORK)
    return Bound(low, high, relation, space.poly(high) - space.poly(low), cache(prove))


def bounds_of(space: Space, comparisons: Iterable[Pending]) -> list[Bound]:
    """Those that say something. An upper bound on an absolute value gives two."""
    found: dict[tuple[Poly, str], list[Bound]] = {}
    for known in comparisons:
        if is_comparison(known.formula):
            for each in _halves(space, known):
                if each.poly.number is None:
                    found.setdefault((each.poly.primitive, each.relation), []).append(each)
    return [_first_proved(space, *alike) for alike in found.values()]


def _first_proved(space: Space, first: Bound, *others: Bound) -> Bound:
    """One bound for several with the same normal form, any of which may turn out not to be provable."""

    def prove() -> Fact:
        for other in (first, *others):
            with suppress(Stuck):
                fact = other.fact()
                return fact if other is first else space.sign(first.gap, first.relation, [fact])
        raise Stuck("a bound is not proved")

    return replace(first, prove=cache(prove)) if others else first


def _halves(space: Space, known: Pending) -> list[Bound]:
    steps, (low, high, relation) = space.steps, oriented(known.formula)

    def gap(relation: str) -> Fact:
        return steps.scalar(make(relation, difference(high, low), ZERO), steps.note(known.prove()))

    if low.op != "abs" or relation not in ("ge", "gt") or not is_geometric(low):
        return [bound(space, low, high, relation, lambda: gap(relation))]
    (inside,) = low.args
    both = cache(lambda: steps.lemma("abs_removed", inside, high, given=[gap("ge")]))
    return [
        bound(space, inside, high, "ge", lambda: rules.part(both(), 0)),
        bound(space, make("neg", inside), high, "ge", lambda: rules.part(both(), 1)),
    ]


def divided(space: Space, p: Poly, divisor: Poly, unknown: Atom) -> tuple[Poly, Poly]:
    """The quotient and the remainder, as polynomials in one unknown."""

    def degree(q: Poly) -> int:
        return max((e for m in q.terms for a, e in m.powers if a is unknown and isinstance(e, int)), default=0)

    lowest, quotient = degree(divisor), NOTHING
    for power in range(degree(p), lowest - 1, -1) if lowest > 0 else ():
        if (lead := coefficient(p, unknown, power)).terms:
            part = space.quotient(lead, coefficient(divisor, unknown, lowest)) * raised(unknown.poly, power - lowest)
            quotient, p = quotient + part, p - part * divisor
            p -= coefficient(p, unknown, power) * raised(unknown.poly, power)  # fractions that add up to 0
    return quotient, p


class Problem:
    """What is known about the unknowns of one goal. `formulas` are the goal and the facts as they were written."""

    def __init__(self, space: Space, goal: Term, facts: Sequence[Fact]) -> None:
        self.space, self.steps, self.facts = space, space.steps, facts
        self.formulas = [goal, *(fact.formula for fact in facts if not fact.formula.quantified)]
        space.poly(difference(*goal.args))  # the goal's atoms come first in the order
        comparisons = [ready(fact) for fact in facts]
        for fact in facts:
            if fact.formula.op == "ne" and fact.formula.args[0].sort == VEC:
                comparisons += self.steps.pending("some_distance", *fact.formula.args)
        self.given = bounds_of(space, comparisons)
        # The facts for the scalar prover and the sample points. Those about inner products are for the searches here.
        self.scalars = [each for each in self.given if not space.products_in(each.poly)]
        self._squares: dict[Atom, Bound | None] = {}

    def points(self) -> Points:
        """Values of the unknowns that meet the scalar facts, to guess signs with."""
        facts = [Comparison(each.poly, SIGNS[each.relation]) for each in self.scalars]
        ctx = self.space.ctx.add(facts)
        if not (points := samples(ctx)).size:
            points = samples(EMPTY.add(s for s in ctx.statements if len(s.variables) == 1))
        if not points.size:
            raise Stuck("the facts seem to contradict each other")
        return points

    # ---- Squares of lengths

    def square(self, unknown: Atom) -> Bound | None:
        """The equation that gives the square of a length by inner products."""
        if unknown not in self._squares:
            kind, meaning, known = self.space.kind(unknown), self.space.meanings[unknown], []
            if kind in ("norm", "frobenius"):
                known = self.steps.pending("norm_inner" if kind == "norm" else "frobenius_square", *parsed(meaning)[1])
            elif kind == "sqrt":
                goal = make("eq", squared(meaning), meaning.args[0])
                known = [Pending(goal, lambda: self.steps.scalar(goal, *self.steps.evidence(meaning)))]
            self._squares[unknown] = next(iter(bounds_of(self.space, known)), None)
        return self._squares[unknown]

    def diagonal(self, unknown: Atom) -> Bound | None:
        """For the inner product of a word with itself, the equation with its squared length."""
        u = self.space.root(unknown)
        length = u and self.space.poly(call("norm" if u.sort == VEC else "frobenius", u)).lone
        return self.square(length) if length else None

    def expanded(self, p: Poly) -> tuple[Poly, Weights]:
        """p without squares of lengths, and the multiples of their equations by which it differs."""
        weights = []
        for _ in range(3):  # a length may occur in the coefficients of another's square
            even = {a for m in p.terms for a, e in m.powers if e >= 2}
            found = [(u, each) for u in unknowns_in(p) if u in even and (each := self.square(u))]
            for unknown, each in found:
                quotient, p = divided(self.space, p, each.poly, unknown)
                weights.append((quotient, each))
        return p, weights

    def has_roots(self, p: Poly) -> bool:
        """Whether a length occurs to an odd power that squaring could remove."""
        return any(e % 2 and self.space.kind(a) in ("norm", "frobenius", "sqrt") for m in p.terms for a, e in m.powers)

    def products(self, p: Poly) -> list[Atom]:
        """The inner products and traces in p and in its lengths."""
        squares = [each.poly for u in unknowns_in(p) if (each := self.square(u))]
        return list(dict.fromkeys(u for q in (p, *squares) for u in self.space.products_in(q)))

    def squared(self, known: Bound) -> Bound:
        """The bound with both sides squared if that removes its roots, and otherwise the bound itself."""
        low, high = known.low, known.high
        if known.relation == "ne" or not self.has_roots(known.poly):
            return known
        if known.relation != "eq" and not self.space.ctx.evident(Comparison(self.space.poly(low), ">=")):
            return known
        if self.has_roots(self.space.poly(squared(high)) - self.space.poly(squared(low))):
            return known

        def prove() -> Fact:
            name = {"ge": "squares_ordered", "gt": "squares_apart", "eq": "squares_equal"}[known.relation]
            signs = [] if known.relation == "eq" else [self.sign(low, "ge")]
            return self.steps.lemma(name, low, high, given=[known.fact(), *signs])

        return bound(self.space, squared(low), squared(high), known.relation, prove)

    def inner_square(self, u: Term) -> Bound:
        """That the inner product of a vector or matrix with itself is not negative."""
        name = "inner_nonnegative" if u.sort == VEC else "trace_square"
        return _halves(self.space, self.steps.pending(name, u)[0])[0]

    # ---- Proofs

    def sign(self, term: Term, relation: str, extra: Sequence[Bound] = (), seconds: float = SCALAR_SECONDS) -> Fact:
        """`term >= 0`, or the like, from the scalar facts and the extra ones."""
        space, goal = self.space, make(relation, term, ZERO)
        p = space.poly(term)
        if term.op == "num":
            return self.steps.scalar(goal)
        evident = not extra and space.ctx.evident(Comparison(p, SIGNS[relation]))
        near = [] if evident else connected(p, [*self.scalars, *extra])
        near = [each for each in near if not each.failed]
        if not is_geometric(term) and not any(is_geometric(each.gap) for each in near):
            facts = [*space.signs, *(each.fact() for each in near if each not in self.given)]
            return required(self.steps.reasoner.scalar(goal, facts, seconds))
        unknowns = dict.fromkeys(u for q in (p, *(each.poly for each in near)) for u in unknowns_in(q))
        facts = [*space.signs, *(each.fact() for each in near if is_geometric(each.gap) or each not in self.given)]
        return space.sign(term, relation, [*facts, *space.length_signs(unknowns)], seconds)

    def summed(self, gap: Term, relation: str, weights: Weights, rest: Poly, last: Fact | None = None) -> Fact:
        """`gap >= 0`, or the like, where the gap's normal form is the rest plus the weighted bounds.

        `last` may state the sign of the rest.
        """
        space, steps = self.space, self.steps
        merged: dict[Bound, Poly] = {}
        for part, each in weights:
            merged[each] = space.lowest_terms(merged.get(each, NOTHING) + part)
        weights = [(weight, each) for each, weight in merged.items() if weight.terms]
        if any(each.failed for _, each in weights):
            raise Stuck("a bound is not proved")
        remainder = space.term(rest)
        terms = [(space.term(weight), each) for weight, each in weights]
        strict = self._strict_part(weights, rest) if relation == "gt" and last is None else None
        if strict is not None:  # it is added last
            terms.append(terms.pop(strict))
        if relation == "gt" and strict is None:
            last = last or self.sign(remainder, "gt")
            fact = steps.scalar(make("ge", ZERO, ZERO))
        else:
            fact = last or self.sign(remainder, "eq" if relation == "eq" else "ge")
        for position, (weight, each) in enumerate(terms):
            if each.relation == "eq":
                name, given = "add_zeros" if relation == "eq" else "add_nothing", [each.fact()]
            elif strict is not None and position == len(terms) - 1:
                name, given = "add_strictly", [each.fact(), self.sign(weight, "gt")]
            else:
                weak = steps.scalar(make("ge", each.gap, ZERO), each.fact()) if each.relation == "gt" else each.fact()
                name, given = "add_weighted", [weak, self.sign(weight, "ge")]
            fact = steps.lemma(name, fact.formula.args[0], weight, each.gap, given=[fact, *given])
        if last and relation == "gt":
            one = steps.scalar(make("gt", ONE, ZERO))
            fact = steps.lemma("add_strictly", fact.formula.args[0], ONE, remainder, given=[fact, one, last])
        whole = fact.formula.args[0]
        name = {"ge": "equal_sign", "gt": "equal_strict_sign", "eq": "equal_zero"}[relation]
        return steps.lemma(name, gap, whole, given=[fact, space.vanishes(difference(gap, whole))])

    def _strict_part(self, weights: Weights, rest: Poly) -> int | None:
        """The position of a weighted bound that is positive, or None if the rest is."""
        points = self.points()
        for position, (weight, each) in enumerate(weights):
            if each.relation == "gt" and (points.of(weight)[0] > 0).all():
                return position
        if not rest.terms or (points.of(rest)[0] <= 0).mean() > 0.05:
            raise Stuck("no part of the sum is positive")
        return None


def connected(p: Poly, candidates: Sequence[Bound]) -> list[Bound]:
    """The bounds that a chain of shared unknowns links to p."""
    reached = set(p.variables)
    for _ in range(4):
        reached.update(*(each.poly.variables for each in candidates if not reached.isdisjoint(each.poly.variables)))
    return [each for each in candidates if each.poly.variables <= reached]


def seems_nonnegative(points: Points, p: Poly) -> bool:
    return not points.fails(Comparison(p, ">=")).any()


def seems_defined(points: Points, p: Poly) -> bool:
    """Whether no denominator of p vanishes at a sample point. Very large values may overflow."""
    denominators = {a.poly for m in p.terms for a, e in m.powers if e < 0 and a.op != "exp"}
    return not any(np.any(points.of(q)[0] == 0) for q in denominators)


def weighted_sum(weights: Weights) -> Poly:
    return total(weight * each.poly for weight, each in weights)
