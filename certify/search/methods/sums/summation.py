"""The sum over one range, as an operator."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ....algebra.building import minus, plus
from ....algebra.convert import tidy
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import Poly
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, SCALARS, TRUE, Term, bind, body_at, make, number, rewrite, substitute, subterms
from ...logic.context import parts
from ...logic.matching import Guess, match, unknown
from .. import instances
from ..lemmas import call
from ..reasoner import GLANCE, Reasoner
from .operators import Operator, Part, Weights, combined
from .shapes import ZERO, arguments, at, difference, distinct, find, function, law_of
from .steps import Known, by_lemma, concluded, glance
from .study import Study

MOST_END_TERMS = 3
_SIGNS = {"ge": "sum_sign", "gt": "sum_strict", "eq": "sum_vanishes"}
_NOTHING_TO_SHOW = rules.assume(TRUE)  # stands for the proof of a part whose value is its own sum


def moved(limit: Term, step: int) -> Term:
    return instances.tidy(make("add" if step > 0 else "sub", limit, number(abs(step)))) if step else limit


def _tidied(t: Term) -> Term:
    """The term with the numerals in its indices added up, as the facts about it will have them."""
    untidy = instances.untidy(t)
    return rewrite(t, lambda part, _: instances.tidy(part) if part in untidy else None)


def _without_body(t: Term) -> Term | None:
    return make("sum", ZERO, *t.args[1:], data=t.data) if t.op == "sum" and t.sort in SCALARS else None


class Summation(Operator):
    """The range must be known not to be empty."""

    def __init__(self, reasoner: Reasoner, known: Known, goal: Term, model: Term) -> None:
        """`model` is one of the goal's sums over the range."""
        super().__init__(reasoner, known)
        self.goal, (self.low, self.high) = goal, model.args[1:]
        self.variable = i = reasoner.fresh(model.name or "i", INTEGER, known, goal)
        self.mass = tidy(plus(minus(self.high, self.low), 1))
        self.range = make("and", make("le", self.low, i), make("le", i, self.high))
        self.inside = (*self.known, *parts(rules.assume(self.range)))
        self.overhangs = False  # whether a fact, or a telescope, serves only from the second term on
        self._limits = reasoner.evidence([self.range], self.known) or []

    def again(self) -> Summation:
        return Summation(self.reasoner, self.inside, self.goal, self.total(ZERO))

    def learn(self, integrands: Sequence[Term]) -> None:
        super().learn(integrands)
        late = make("ge", self.variable, moved(self.low, 1))
        self.overhangs |= any(fact.formula.op == "implies" and fact.formula.args[0] is late for fact in self.inside)

    def total(self, integrand: Term) -> Term:
        return bind("sum", self.variable, integrand, self.low, self.high)

    def _placed(self, t: Term) -> tuple[int, int, int] | None:
        """The shift that puts the range inside that of this sum, and how many terms then come before and after."""
        if t.op != "sum":
            return None
        before, after = difference(self.low, t.args[1]), difference(t.args[2], self.high)
        if not isinstance(before, int) or not isinstance(after, int) or not 0 <= before + after <= MOST_END_TERMS:
            return None
        shift = -before if before < 0 else min(after, 0)
        return shift, before + shift, after - shift

    def part(self, term: Term) -> Part | None:
        place = self._placed(term) if term.sort in SCALARS else None
        if place is None:
            return None
        shift, before, after = place
        integrand = body_at(term, moved(self.variable, shift))
        if self.total(integrand).plain is term.plain:
            return self.whole(integrand)
        low, high = term.args[1:]
        ends = [*(moved(low, k) for k in range(before)), *(moved(high, -k) for k in range(after))]
        value = minus(term, plus(*(_tidied(body_at(term, end)) for end in ends)))
        return Part(integrand, value, partial(self._trimmed, term, place, make("eq", self.total(integrand), value)))

    def _trimmed(self, term: Term, place: tuple[int, int, int], equation: Term) -> Fact | None:
        shift, before, after = place
        f, (low, high) = function(self.variable, body_at(term, self.variable)), term.args[1:]
        steps = [("sum_without_first", moved(low, k), high) for k in range(before)]
        steps += [("sum_without_last", moved(low, before), moved(high, -k)) for k in range(after)]
        facts = [self.reasoner.lemma(name, f, a, b, known=self.known) for name, a, b in steps]
        if shift:
            limits = moved(low, before), moved(high, -after)
            facts.append(self.reasoner.lemma("sum_shift", f, *limits, number(shift), known=self.known))
        found = [fact for fact in facts if fact]
        return concluded(self.reasoner, equation, found, self.known) if len(found) == len(facts) else None

    def vector_integrand(self, vector: Term) -> Term | None:
        place = self._placed(vector) if vector.sort == VEC else None
        return body_at(vector, moved(self.variable, place[0])) if place else None

    def projection(self, u: Term, vector: Term) -> Part:
        i, (low, high) = self.variable, vector.args[1:]
        summed = bind("sum", i, call("inner", u, body_at(vector, i)), low, high)
        part = self.part(summed)
        assert part is not None
        value = call("inner", u, vector)
        value = value if part.value.plain is summed.plain else plus(value, minus(part.value, summed))

        def prove() -> Fact | None:
            f = function(i, body_at(vector, i))
            linear = self.reasoner.lemma("inner_of_sum", u, f, low, high, known=self.known)
            if part.proof is _NOTHING_TO_SHOW or not linear or not part.proof:
                return part.proof and linear
            equation = make("eq", self.total(part.integrand), value)
            return concluded(self.reasoner, equation, [linear, part.proof], self.known)

        return Part(part.integrand, value, prove)

    def whole(self, integrand: Term) -> Part:
        return Part(integrand, self.total(integrand), lambda: _NOTHING_TO_SHOW)

    def unit(self) -> Part:
        return self.whole(number(1))

    def telescoped(self, term: Term, step: int) -> Part | None:
        i = self.variable
        here, there = (self.high, moved(self.low, -1)) if step < 0 else (self.low, moved(self.high, 1))
        integrand = make("sub", term, substitute(term, {i: moved(i, step)}))
        value = _tidied(make("sub", substitute(term, {i: here}), substitute(term, {i: there})))
        with self.reasoner.limited(3 * GLANCE):
            if self.reasoner.evidence([value], self.known) is None:
                self.overhangs |= step < 0
                return None

        def prove() -> Fact | None:
            name = "telescope_down" if step < 0 else "telescope_up"
            fact = self.reasoner.lemma(name, function(i, term), self.low, self.high, known=self.known)
            return fact and concluded(self.reasoner, make("eq", self.total(integrand), value), [fact], self.known)

        return Part(integrand, value, prove)

    def may_keep(self, study: Study, monomials: Iterable[Poly]) -> bool:
        """A sum of means is the mean of a sum, in which terms may cancel that have no mean of their own."""
        unknown = [study.term(key) for key in monomials if study.is_unknown(key)]
        ours = {key for part in study.own.values() for key in study.split(study.parts[part])}
        return any(map(law_of, subterms(*unknown))) and not ours <= set(monomials)

    def generalized(self, fact: Fact) -> Fact:
        return rules.generalize(self.variable, rules.discharge(self.range, fact, self._limits))

    def lifted(self, constant: Term, weights: Weights, pointwise: Fact) -> Fact | None:
        relation, integrand = pointwise.formula.op, pointwise.formula.args[0]
        values, premise = (function(self.variable, integrand), self.low, self.high), self.generalized(pointwise)
        ordered = [glance(self.reasoner, make("le", self.low, self.high), self.known)] if relation == "gt" else []
        summed = by_lemma(self.reasoner, _SIGNS[relation], values, [*ordered, premise], self.known)
        # The scalar checker itself splits a sum into monomials and takes their constant factors out.
        constant = make("mul", constant, self.mass)
        apart = combined(constant, ((c, self.total(part.integrand)) for c, part in weights))
        fact = summed and self.reasoner.scalar(make(relation, apart, ZERO), (*self.known, summed))
        equations = [part.proof for _, part in weights if part.proof and part.proof is not _NOTHING_TO_SHOW]
        if not fact or not equations:
            return fact
        goal = make(relation, combined(constant, ((c, part.value) for c, part in weights)), ZERO)
        rewritten = self.reasoner.rewritten(fact, equations)
        if rewritten.formula.plain is goal.plain:
            return rewritten
        return self.reasoner.scalar(goal, (*self.known, fact, *equations))

    def further_parts(self, study: Study) -> Iterator[Part]:
        """The sum of the one term that `indicator(i = j)` picks."""
        i = self.variable
        for p in list(study.parts.values()):
            for a, t in study.expansion.sources(p).items():
                event = arguments(t, "indicator")
                if event and event[0].op == "eq" and i in event[0].args:
                    j = event[0].args[event[0].args[0] is i]
                    picked = [m.poly * c for m, c in p.items() if a in m.variables]
                    if j.sort == INTEGER and i not in j.free:
                        factor = study.expansion.quotient(sum(picked[1:], picked[0]), a.poly)
                        for term in distinct([study.term(factor), number(1)]):
                            yield self._one_term(function(i, term), j)

    def _one_term(self, f: Term, j: Term) -> Part:
        i = self.variable
        integrand = make("mul", call("indicator", make("eq", i, j)), at(f, i))
        prove = partial(self.reasoner.lemma, "sum_one_term", f, self.low, self.high, j, known=self.known)
        return Part(integrand, at(f, j), prove)

    def estimates(self, study: Study) -> Iterator[Fact | None]:
        """A sum of terms that are not negative is at least any term that the goal speaks of."""
        i, hole = self.variable, unknown(0, INTEGER)
        outside = find(lambda t: t.op == "apply", rewrite(study.goal, lambda t, _: _without_body(t)))
        for part in study.own.values():
            places = []
            for pattern in find(lambda t: t.op == "apply" and i in t.free, part.integrand):
                guesses = (match(substitute(pattern, {i: hole}), t, Guess(), lenient=False) for t in outside)
                places += [guess.values[hole.name] for guess in guesses if guess and guess.values]
            if study.expansion.sign(study.parts[part]) >= 0:
                for j in distinct(places)[:2]:
                    f = function(i, part.integrand)
                    yield self.reasoner.lemma("sum_above_term", f, self.low, self.high, j, known=self.known)
