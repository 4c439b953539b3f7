"""Showing that a function is integrable: it is a combination of integrable ones, or lies between such."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations_with_replacement

from ....algebra.building import plus, times
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ONE, ZERO, Poly, from_powers, total
from ....kernel.terms import Term, make, number
from ..lemmas import call
from ..reasoner import Reasoner
from ..sums import shapes
from ..sums.elimination import Elimination, Plan
from ..sums.estimates import square_factor
from ..sums.operators import Part
from ..sums.rows import enrich
from ..sums.shapes import arguments, at
from ..sums.steps import Known, by_cases, glance, in_use, using
from ..sums.study import Study
from .means import Mean

ATTEMPT = 0.3  # seconds for one function


def integrable(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    law, f = arguments(goal, "integrable")
    mean = Mean(reasoner, known, goal, law)
    mean.equations = []  # a function's integrability is shown as it is written
    body = at(f, mean.variable)
    if mean.variable not in body.free:
        return _first(mean.lemma("mean_constant", body))
    if arguments(body, "indicator"):
        return _first(mean.whole(body).proof)
    if inner := arguments(body, "norm"):
        vector = call("integrable_vector", law, mean.function(inner[0]))
        if reasoner.recall(vector, known):
            return mean.lemma("integrable_norm", mean.function(inner[0]))
    if body.op == "abs" and (fact := mean.lemma("integrable_abs", mean.function(body.args[0]))):
        return fact
    with reasoner.limited(ATTEMPT):
        return Domination(mean, body).prove() or _from_first_term(mean, goal, f)


def _from_first_term(mean: Mean, goal: Term, f: Term) -> Fact | None:
    """A sequence's first term is often integrable for one reason, and its later terms for another."""
    for _, (first,) in mean.facts("integrable") if f.op == "apply" and f.args[1].free else ():
        if first.op == "apply" and first.args[0] is f.args[0] and first.args[1].op == "num":
            cases = [make(op, f.args[1], first.args[1]) for op in ("eq", "gt")]
            either = glance(mean.reasoner, make("or", *cases), mean.known)

            def prove(case: Fact) -> Fact | None:
                local = (*mean.known, case)
                return glance(mean.reasoner, goal, (*local, *mean.reasoner.instances([goal], local)))

            return either and by_cases(mean.reasoner, goal, mean.known, either, prove)
    return None


def _first(conjunction: Fact | None) -> Fact | None:
    return conjunction and rules.part(conjunction, 0)


class Domination:
    def __init__(self, mean: Mean, body: Term) -> None:
        self.mean, self.body, self.reasoner = mean, body, mean.reasoner
        target = mean.whole(body)
        self.study = study = Study(mean, make("eq", target.value, shapes.ZERO), linking=False)
        enrich(study)
        (self.target,) = study.own.values()
        self.poly = study.parts[self.target]
        self.others = [part for part in study.parts if part is not self.target and self._is_given(part)]

    def _is_given(self, part: Part) -> bool:
        """Whether the part's proof does not itself wait for a search for integrability."""
        if part in self.study.estimated or part.value.plain is not self.mean.whole(part.integrand).value.plain:
            return True
        if arguments(part.value, "Pr"):
            return True
        return bool(self.reasoner.recall(call("integrable", *arguments(part.value, "mean")), self.mean.inside))

    def prove(self) -> Fact | None:
        plans = Elimination(self.study, True).plans({self.target: ONE}, self.others)
        for plan in plans[:2]:
            if not plan.left and (fact := self._as_combination(plan)):
                return fact
        pieces = [key for key in self.study.split(self.poly) if key != ONE]
        if len(pieces) == 1 and self.study.term(pieces[0]).plain is self.body.plain:
            return self._by_size(pieces[0]) or self._between()
        own = Plan({self.target: ONE}, self.study.split(self.poly), ())
        for plan in (own, *(plan for plan in plans[:1] if len(plan.weights) > 1)):
            if fact := self._as_combination(plan):
                return fact
        return self._between()

    def _rest(self, plan: Plan, side: Poly, keys: list[Poly]) -> Part:
        """What the plan compares the function with: the other parts, and these of the monomials that it leaves."""
        study = self.study
        weights = [(study.term(-c * side), part) for part, c in plan.weights.items() if part is not self.target]
        weights += [(study.term(plan.rest[key] * side), self.mean.whole(study.term(key))) for key in keys]
        return self.mean.combination(study.term(plan.rest.get(ONE, ZERO) * side), weights)

    def _as_combination(self, plan: Plan) -> Fact | None:
        whole = self._rest(plan, ONE, [key for key in plan.rest if key != ONE])
        return _first(self.mean.restated(whole, self.body).proof)

    def _between(self) -> Fact | None:
        """From the facts that bound the function on both sides."""
        ends = []
        for side in (ONE, -ONE):
            plans = Elimination(self.study, False).plans({self.target: side}, self.others)
            if not plans or plans[0].doubtful:
                return None
            ends.append(self._rest(plans[0], side, []).integrand)
        return self._by("integrable_between", *ends)

    def _by(self, name: str, *integrands: Term) -> Fact | None:
        return self.mean.lemma(name, *map(self.mean.function, (self.body, *integrands)))

    def _by_size(self, key: Poly) -> Fact | None:
        for g, h in combinations_with_replacement([*self.others, self.mean.unit()], 2):
            if factor := square_factor(self.study, self.target, g, h):
                first = times(self.study.term(factor), g.integrand)
                if fact := self._by("integrable_by_squares", first, h.integrand):
                    return fact
        if Domination in in_use(self.reasoner) and self.reasoner.depth > 5:
            return None
        with using(self.reasoner, [Domination]):
            for majorant in self._majorants(key):
                if fact := self._by("integrable_below", majorant):
                    return fact
        return None

    def _majorants(self, key: Poly) -> Iterator[Term]:
        """Functions that a monomial's absolute value is at most, and that may be simpler."""
        study, body = self.study, self.body
        expansion, bounded_ends = study.expansion, study.ranges()
        (monomial,) = key.terms
        for name, ends in bounded_ends.items():
            if name in key.variables:  # a bounded unknown, on which the monomial is taken to be largest at an end
                yield plus(*(make("abs", study.term(expansion.at(key, name, end))) for end in ends))
        if body.op in ("max", "min") or (body.op == "neg" and body.args[0].op == "max"):
            yield plus(*(make("abs", side) for side in (body if body.op != "neg" else body.args[0]).args))
        if sides := arguments(body, "inner"):
            fixed = [side for side in sides if self.mean.variable not in side.free]
            norms = [call("norm", side) for side in sides]
            yield times(*norms) if fixed else plus(*(make("pow", norm, number(2)) for norm in norms))
        elif (inner := arguments(body, "norm")) and len(pieces := expansion.combination(inner[0])) > 1:
            yield plus(*(times(make("abs", c), call("norm", v)) for c, v in pieces))
        for part in self.others:  # a square, from the square of the same plus a constant
            pieces_of_square = study.split(study.parts[part])
            if study.is_square(part) and pieces_of_square.get(key, ZERO).number:
                twice = plus(part.integrand, study.term(pieces_of_square.get(ONE, ZERO)))
                yield times(study.term(expansion.quotient(ONE * 2, pieces_of_square[key])), twice)
        for a, e in monomial.powers:  # a factor that is bounded below, under a fraction bar
            for bounded, side, bound, _ in study.bounds():
                if e < 0 and side < 0 and bounded == a.poly:
                    yield make("abs", study.term(expansion.at(key, a, bound)))
        if len(monomial.powers) == 2:
            yield study.term(total(from_powers([(a, 2 * e)]) for a, e in monomial.powers))
        elif key.lone and any(key * key in study.split(study.parts[part]) for part in self.others):
            yield study.term(key * key + 1)
