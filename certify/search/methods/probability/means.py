"""The mean under one law, as an operator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from ....algebra.polys import coefficient_of
from ....kernel.logic import rules
from ....kernel.logic.functions import filled, reduced
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import total
from ....kernel.terms import INTEGER, SCALARS, Term, bind, body_at, make, number
from ...logic.context import parts
from .. import lemmas
from ..lemmas import call
from ..reasoner import Reasoner
from ..sums.expansion import Expansion, is_affine
from ..sums.operators import Operator, Part, Weights, combined
from ..sums.shapes import ZERO, arguments, at, distinct, families, find, function, law_of
from ..sums.steps import Known, by_lemma, using
from ..sums.study import Study
from . import conditioning, independence, laws, tails

_SIGNS = {"ge": "mean_sign", "gt": "mean_above", "eq": "mean_vanishes"}


class Mean(Operator):
    """The proof of a part says that its integrand is integrable, and gives its mean.

    Under a conditional law K(w), what is known is written at w in every integrand, and so counts as a constant.
    """

    def __init__(self, reasoner: Reasoner, known: Known, goal: Term, law: Term, with_sums: bool = False) -> None:
        """`with_sums` makes a sum of means count as the mean of a sum."""
        super().__init__(reasoner, known)
        self.law, self.goal, self.with_sums, self.mass = law, goal, with_sums, number(1)
        self.variable = reasoner.fresh("w", law.sort.args[0], known, goal)
        self.fixed = conditioning.known_under(reasoner, law, self.variable, known)
        self.equations = [equation for _, equation in self.fixed]
        self.inside = self.known
        self._written: dict[Part, Term] = {}  # each integrand before that change

    def again(self) -> Mean:
        return Mean(
            self.reasoner, self.inside, make("and", self.goal, make("eq", self.variable, self.variable)), self.law
        )

    def function(self, integrand: Term) -> Term:
        return function(self.variable, integrand)

    def frozen(self, t: Term) -> Term:
        return self.reasoner.normal(t, self.equations)[0] if self.equations else t

    def learn(self, integrands: Sequence[Term]) -> None:
        super().learn([*integrands, *self._written.values()])
        if self.facts("conditional"):
            # Each variable by itself, since the instances at a filtration's many members would crowd out its own.
            for t in find(lambda t: t.op == "apply" and t.args[1] is self.variable and t.args[0].args, *integrands)[:3]:
                super().learn([t])
        pointwise = [fact.formula for fact in self.inside if self.variable in fact.formula.free]
        kernels = [law.args[0] for t in find(law_of, *pointwise) if (law := law_of(t)) and law.op == "apply"]
        if indexed := [kernel for kernel in kernels if kernel.args]:  # what each of them is conditioned on
            self.inside = (*self.inside, *self.reasoner.instances(indexed, self.inside, 1))
        self.known = tuple(fact for fact in self.inside if self.variable not in fact.formula.free)
        if self.equations:
            x, rewritten = self.variable, self.reasoner.rewritten
            self.inside = [rewritten(f, self.equations) if x in f.formula.free else f for f in self.inside]

    def facts(self, name: str) -> list[tuple[Fact, tuple[Term, ...]]]:
        """The facts that apply this symbol to the law, with its other arguments."""
        found = [(fact, arguments(fact.formula, name)) for fact in self.inside]
        return [(fact, args[1:]) for fact, args in found if args and args[0].plain is self.law.plain]

    def lemma(self, name: str, *values: Term) -> Fact | None:
        """The conclusion of a lemma whose first variable is the law."""
        return self.reasoner.lemma(name, self.law, *values, known=self.known)

    def given(self, name: str, *values: Term) -> Part:
        """The part that a lemma's conclusion states."""
        formula = lemmas.statement_for(name, (self.law, *values)).formula
        for _ in (self.law, *values):
            formula = formula.args[0]
        formula = reduced(filled(formula, self.law, *values))
        while formula.op == "implies":
            formula = formula.args[1]
        average, value = formula.args[1].args
        return self.new_part(at(arguments(average, "mean")[1], self.variable), value, lambda: self.lemma(name, *values))

    def by(self, name: str, values: Sequence[Term], *premises: Fact | None) -> Fact | None:
        return by_lemma(self.reasoner, name, (self.law, *values), premises, self.known)

    # ---- Parts

    def new_part(self, integrand: Term, value: Term, prove: Callable[[], Fact | None]) -> Part:
        part = Part(self.frozen(integrand), value, prove)
        self._written[part] = integrand
        return part

    def part(self, term: Term) -> Part | None:
        x = self.variable
        if term.op == "sum" and self.with_sums and term.sort in SCALARS:
            return self._sum_of_means(term)
        law = law_of(term)
        if law is None or law.plain is not self.law.plain or x in term.free:
            return None
        if args := arguments(term, "mean"):
            return self.new_part(at(args[1], x), term, lambda: self.lemma("mean_itself", args[1]))
        if event := arguments(term, "Pr"):
            integrand = call("indicator", at(event[1], x))
            return self.new_part(integrand, term, lambda: self.lemma("mean_indicator", event[1]))
        if pair := arguments(term, "covariance")[1:]:
            centred = [make("sub", at(f, x), call("mean", law, f)) for f in pair]
            return self.new_part(make("mul", *centred), term, lambda: self.lemma("mean_covariance", *pair))
        return None

    def vector_integrand(self, vector: Term) -> Term | None:
        args = arguments(vector, "mean_vector")
        if args and args[0].plain is self.law.plain and self.variable not in vector.free:
            return self.frozen(at(args[1], self.variable))
        return None

    def projection(self, u: Term, vector: Term) -> Part:
        f = arguments(vector, "mean_vector")[1]
        integrand = call("inner", u, at(f, self.variable))
        return self.new_part(integrand, call("inner", u, vector), lambda: self.lemma("inner_of_mean", f, u))

    def whole(self, integrand: Term) -> Part:
        if event := arguments(integrand, "indicator"):
            value = call("Pr", self.law, self.function(event[0]))
        else:
            value = call("mean", self.law, self.function(integrand))
        part = self.part(value)
        assert part is not None
        return part

    def cancelling(self, first: Part, second: Part) -> Part:
        """The difference of two parts with one value."""
        return self.combination(ZERO, [(number(1), first), (number(-1), second)])

    def unit(self) -> Part:
        return self.combination(number(1), [])

    def restated(self, part: Part, integrand: Term) -> Part:
        """The part with an integrand that is the same at every outcome."""

        def prove() -> Fact | None:
            old = self._written[part]
            same = part.proof and self.reasoner.prove(make("eq", old, integrand), self.known)
            values = self.function(old), self.function(integrand), part.value
            return same and self.by("mean_same", values, part.proof, rules.generalize(self.variable, same))

        return self.new_part(integrand, part.value, prove)

    def summed(self, model: Term, term_of: Callable[[Mean, Term], Part | None]) -> Part | None:
        """The part for a sum over the model's range. `term_of` gives the part for a term, from its index."""
        reasoner, x, (low, high) = self.reasoner, self.variable, model.args[1:]
        i = reasoner.fresh(model.name, INTEGER, self.inside, self.goal, model)
        inside = make("and", make("le", low, i), make("le", i, high))
        within = Mean(reasoner, (*self.known, *parts(rules.assume(inside))), self.goal, self.law, self.with_sums)
        within.variable, within.equations = x, []
        term = term_of(within, i)
        if term is None or x in low.free | high.free:
            return None

        def prove() -> Fact | None:
            limits = reasoner.evidence([inside], self.known)
            if limits is None or term.proof is None:
                return None
            each = rules.generalize(i, rules.discharge(inside, term.proof, limits))
            values = function(i, self.function(term.integrand)), function(i, term.value), low, high
            return self.by("mean_of_sum", values, each)

        return self.new_part(bind("sum", i, term.integrand, low, high), bind("sum", i, term.value, low, high), prove)

    def _sum_of_means(self, term: Term) -> Part | None:
        return self.summed(term, lambda within, i: within.linear(body_at(term, i)))

    def linear(self, term: Term) -> Part | None:
        """The part whose value is a term that is linear in means."""
        if part := self.part(term):
            return part
        expansion = Expansion()
        p = expansion.poly(term)
        found = {a: part for a, t in expansion.sources(p).items() if (part := self.part(t))}
        if not found or not is_affine(p, found):
            return None
        weights = [(expansion.term(coefficient_of(p, a)), part) for a, part in found.items()]
        return self.combination(expansion.term(p - total(coefficient_of(p, a) * a.poly for a in found)), weights)

    def combination(self, constant: Term, weights: Weights) -> Part:
        """The part for a constant plus multiples of other parts."""

        def prove() -> Fact | None:
            fact, integrand, value = self.lemma("mean_constant", constant), constant, constant
            for c, part in weights:
                written = self._written[part]
                values = self.function(integrand), self.function(written), value, part.value, c
                fact = fact and self.by("mean_step", values, fact, part.proof)
                integrand, value = combined(integrand, [(c, written)]), combined(value, [(c, part.value)])
            return fact

        integrand = combined(constant, ((c, self._written[part]) for c, part in weights))
        return self.new_part(integrand, combined(constant, ((c, part.value) for c, part in weights)), prove)

    # ---- Lifting

    def generalized(self, fact: Fact) -> Fact:
        return rules.generalize(self.variable, fact)

    def lifted(self, constant: Term, weights: Weights, pointwise: Fact) -> Fact | None:
        whole, relation = self.combination(constant, weights), pointwise.formula.op
        integrand, proof = self._written[whole], whole.proof
        fact: Fact | None = pointwise
        if self.equations:
            local = (*self.known, *self.reasoner.instances([integrand], self.known))
            fact = self.reasoner.restored(make(relation, integrand, ZERO), pointwise, self.equations, local)
        for known, equation in self.fixed:
            if fact and proof and equation.formula.plain in fact.hypotheses:
                proof, fact = conditioning.restricted(self, known, equation, whole.value, proof, fact)
        if not fact or not proof:
            return None
        return self.by(
            _SIGNS[relation], (self.function(fact.formula.args[0]), whole.value), proof, self.generalized(fact)
        )

    def lift_somehow(self, constant: Term, weights: Weights, relation: str, inside: Known) -> Fact | None:
        if relation != "gt" and all(part.proof for _, part in weights):
            whole = self.combination(constant, weights)
            for conditional in conditioning.worth_trying(self, whole):
                with using(self.reasoner, [conditioning.by_tower]):
                    if fact := conditioning.by_tower(self, conditional, self._written[whole], whole, relation):
                        return fact
        return self.lift(constant, weights, relation, inside)

    @cached_property
    def kernels(self) -> list[Fact]:
        """Facts `conditional(P, K)` for this law."""
        given = [self.lemma("conditioning", *args) for _, args in self.facts("conditioned_on")]
        return [*(fact for fact, _ in self.facts("conditional")), *(rules.part(fact, 0) for fact in given if fact)]

    # ---- What the laws of probability add

    def further_parts(self, study: Study) -> Iterator[Part]:
        x = self.variable
        relevant = frozenset[Term]().union(*map(families, study.varying_terms()))
        for _, (f,) in self.facts("integrable"):
            if families(f) & relevant and x not in f.free:
                yield from study.unless_present(self.whole(at(f, x)))
        for _, (f,) in self.facts("integrable_vector"):
            if families(f) & relevant and x not in f.free:
                study.add_vector(call("mean_vector", self.law, f))
        if study.relation != "eq":
            tails.add_union_rows(self, study)
            if not self.facts("independent_family"):
                tails.add_sum_rows(self, study)
        unknowns = study.varying_unknowns()
        counts = find(lambda t: t.op == "sum" and t.sort == INTEGER and x in t.free, *unknowns)  # as in an event
        for t in distinct([*unknowns, *counts]):
            if t.op == "sum" and t.sort in SCALARS:
                part = self.summed(t, lambda within, i: within.whole(body_at(t, i)))  # noqa: B023
                yield from [part] if part else []
            elif sides := arguments(t, "inner"):
                yield from self._projected_sums(t, *sides)
                yield from self._projected_sums(t, *reversed(sides))
            elif t.op == "apply":
                yield from conditioning.tower_parts(self, study, t)
        yield from independence.product_parts(self, study)
        yield from independence.orthogonal_parts(self, study)
        yield from laws.normal_parts(self, study)
        yield from laws.bounded_parts(self, study)

    def _projected_sums(self, product: Term, u: Term, total: Term) -> Iterator[Part]:
        if total.op == "sum" and self.variable not in u.free:
            part = self.summed(total, lambda within, i: within.whole(call("inner", u, body_at(total, i))))
            yield from [self.restated(part, product)] if part else []

    def add_rows(self, study: Study) -> None:
        tails.add_tail_rows(self, study)

    def estimates(self, study: Study) -> Iterator[Fact | None]:
        for part in study.own.values() if study.bent else ():
            if event := arguments(part.value, "Pr"):
                yield self.lemma("probability_range", event[1])
        yield from laws.estimates(self, study)
