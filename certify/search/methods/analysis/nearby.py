"""What holds close to a place: the kernel's expansions, with the signs of coefficients proved as they are met."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from ....algebra.building import ZERO
from ....algebra.polys import outer_atoms
from ....kernel.logic import analysis
from ....kernel.logic.rules import Fact
from ....kernel.operators import BINDERS
from ....kernel.scalar import defined
from ....kernel.scalar.asymptotics import Expansion
from ....kernel.scalar.polynomials import ONE, Poly, Rational
from ....kernel.terms import INFINITY, TRUE, Term, bind, body_at, make, substitute, subterms
from ...logic.shapes import is_scalar, unknowns
from .scope import Scope, Stuck, attempt, need

T = TypeVar("T")
ORDERS = (2, 4, 8)
_RELATIONS = {">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}


class Place(NamedTuple):
    """Where a variable tends, from below (-1) or from above (1)."""

    at: Term
    side: int

    def limit(self, x: Term, body: Term) -> Term:
        return bind("limit_below" if self.side < 0 else "limit_above", x, body, self.at)


FAR = Place(INFINITY, -1)


class Curious(analysis.Approach):
    """An approach that asks the scope for what is not evident. The facts that it was given are in `learnt`."""

    def __init__(self, scope: Scope, t: Term, place: Place, facts: Sequence[Fact], order: int, *others: Term) -> None:
        self.scope, self.learnt, self.truncated = scope.mentioning(t, *others), list[Fact](), False
        self.asked: dict[tuple[Poly, str], bool] = {}
        self.doubts: list[Term] = []
        super().__init__(t, place.at, place.side, facts, order, *others)

    def shows(self, coefficient: Poly, relation: str) -> bool:
        if super().shows(coefficient, relation):
            return True
        if self.y in coefficient.variables or coefficient.number is not None or relation == "=":
            return False
        if any(a.op == "floor" for a in outer_atoms(coefficient)):  # whether an exponent is whole seldom matters
            return False
        if (coefficient, relation) not in self.asked:
            self.asked[coefficient, relation] = self._ask(coefficient, relation)
        return self.asked[coefficient, relation]

    def _ask(self, coefficient: Poly, relation: str) -> bool:
        side = self.ctx.sign(coefficient) or self.scope.sign(coefficient)
        size = attempt(self.scope.term, coefficient * (side or 1))
        if size is None or (side == -1 and relation != "!="):
            return False
        goal = make("eq" if side == 0 else "ge" if relation == ">=" else "gt", size, ZERO)
        if fact := self.scope.easily(goal) if side is not None or not is_scalar(goal) else None:
            self.learnt.append(fact)
            return side != 0
        self.doubts.append(make("gt", size, ZERO))
        return False

    def holds(self, t: Term, true: bool = True) -> bool:
        if super().holds(t, true):
            return True
        fixed = true and self.large not in t.free and (t.op in BINDERS or t.op == "or")
        if fact := self.scope.easily(t) if fixed else None:
            self.learnt.append(fact)
        return fact is not None

    def times(self, a: Expansion, b: Expansion) -> Expansion:
        self.scope.reasoner.spend(2e-5 * (1 + len(a.known.terms) * len(b.known.terms)))
        need(not self.scope.reasoner.exhausted)
        return super().times(a, b)

    def bound(self, x: Expansion, e: Rational = 1) -> Expansion:
        found = super().bound(x, e)
        self.truncated |= bool(found.errors)
        return found

    def limit_of(self, x: Expansion) -> Poly | None:
        large, constant, rest = self.split(x)
        return constant if not large.terms and self.tends_to_zero(rest) else None

    def is_bounded(self, x: Expansion) -> bool:
        return all(scale == ONE or self.vanishes(scale) for scale in self.scales(x))


def relevant(scope: Scope, *terms: Term) -> list[Fact]:
    """The known comparisons that share an unknown with the terms, or with one of those comparisons."""
    wanted = {unknown for t in terms for unknown in (*unknowns(t), *t.free)}
    comparisons = [fact for fact in scope.known if fact.formula.op not in BINDERS and not fact.formula.quantified]
    for _ in range(2):
        found = [fact for fact in comparisons if not wanted.isdisjoint(unknowns(fact.formula))]
        found = [fact for fact in found if is_scalar(fact.formula) or wanted.issuperset(unknowns(fact.formula))]
        wanted |= {var for fact in found for var in fact.formula.free}
    return found


def examine(
    scope: Scope,
    t: Term,
    places: Sequence[Place],
    question: Callable[[Curious, Place], T | None],
    *others: Term,
    given: Sequence[Fact] = (),
) -> tuple[list[T], list[Fact], int]:
    """The answers at each place for the variable of t, with the facts and the order that the kernel needs."""
    facts = list(dict.fromkeys([*relevant(scope, t, *others, *(fact.formula for fact in given)), *given]))
    for order in ORDERS:
        for _ in range(3):  # a new fact can change normal forms, and so the coefficients
            approaches = [Curious(scope, t, place, facts, order, *others) for place in places]
            answers = [attempt(question, near, place) for near, place in zip(approaches, places, strict=True)]
            learnt = [fact for near in approaches for fact in near.learnt if fact not in facts]
            facts += dict.fromkeys(learnt)
            if not learnt:
                break
        found = [answer for answer in answers if answer is not None and answer is not False]
        if len(found) == len(places):
            return found, facts, order
        if any(answer is False for answer in answers) or not any(near.truncated for near in approaches):
            break
    for doubt in sorted((doubt for near in approaches for doubt in near.doubts), key=lambda t: len(subterms(t)))[:3]:
        scope.doubt(doubt)
    raise Stuck("the expansion does not decide it")


def places_of(t: Term) -> list[Place]:
    return [Place(*tail) for tail in analysis.tails(t)]


class Limit(NamedTuple):
    """What a limit seems to be, with the facts and the order at which that was seen."""

    t: Term
    value: Term
    facts: list[Fact]
    order: int


def limit_seen(scope: Scope, t: Term, given: Sequence[Fact] = ()) -> Limit:
    def question(near: Curious, _: Place) -> Poly | bool | None:
        x = near.expansion(body_at(t, near.x))
        return False if near.split(x)[0].terms and near.sign(x) else near.limit_of(x)

    (found,), facts, order = examine(scope, t, places_of(t)[:1], question, given=given)
    return Limit(t, scope.term(need(found if isinstance(found, Poly) else None)), facts, order)


def limit_value(scope: Scope, t: Term) -> Term:
    return limit_seen(scope, t).value


def confirmed(scope: Scope, seen: Limit) -> Fact:
    """That the limit exists, and an equation for its value. A second look is needed only if it calls for more facts."""
    return attempt(analysis.tends, *seen) or tends(scope, seen.t, seen.value, seen.facts)


def tends(scope: Scope, t: Term, limit: Term | None = None, given: Sequence[Fact] = ()) -> Fact:
    """That the limit t exists, and an equation for its value."""
    if limit is None:
        return confirmed(scope, limit_seen(scope, t, given))

    def question(near: Curious, _: Place) -> bool | None:
        return near.tends_to_zero(near.expansion(make("sub", body_at(t, near.x), limit))) or None

    _, facts, order = examine(scope, t, places_of(t), question, limit, given=given)
    return analysis.tends(t, limit, facts, order)


def eventually(scope: Scope, x: Term, formula: Term, t: Term | None = None, given: Sequence[Fact] = ()) -> Fact:
    """That the formula holds for x close to the place of the limit t, or else for large x."""
    t = t or FAR.limit(x, ZERO)

    def question(near: Curious, _: Place) -> bool | None:
        here = substitute(formula, {x: near.x})
        return True if near.holds(here) else False if near.holds(here, False) else None

    _, facts, order = examine(scope, t, places_of(t), question, formula, given=given)
    return analysis.eventually(t, x, formula, facts, order)


def converges(scope: Scope, t: Term) -> Fact:
    owed = [defined(analysis.twin(t)), analysis.continuous_between(t, closed=False) if t.op == "integral" else TRUE]

    def question(near: Curious, place: Place) -> bool | None:
        size = analysis.density(t, place.at, near, 2)
        return True if near.tends_to_zero(size) else False if near.sign(size) else None

    _, facts, order = examine(scope, t, places_of(t), question)
    return analysis.converges(t, [*facts, *scope.all_of(owed)], order)


def diverges(scope: Scope, t: Term, tail: int) -> Fact:
    def question(near: Curious, place: Place) -> bool | None:
        size = analysis.density(t, place.at, near, 1)
        if near.is_bounded(size):
            return False
        return bool(near.sign(size) and near.tends_to_zero(near.power(size, -1))) or None

    _, facts, order = examine(scope, t, [places_of(t)[tail]], question)
    owed = [defined(analysis.twin(t)), make("lt", *t.args[1:]) if t.op == "integral" else TRUE]
    return analysis.diverges(t, tail, [*facts, *scope.all_of(owed)], order)
