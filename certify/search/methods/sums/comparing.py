"""Proving a comparison of sums, or of means, from a pointwise comparison of their integrands.

The goal's tangent gives each part a weight, and elimination adds multiples of other parts. The weighted integrands are
then bounded pointwise, and what remains of the goal is free of the goal's own parts.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from ....algebra.polys import coefficient_of, is_linear_in
from ....kernel.errors import Rejected
from ....kernel.logic.rules import Fact
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.polynomials import ONE, ZERO, Poly, total
from ....kernel.terms import Term, make
from ..reasoner import GLANCE
from . import shapes
from .elimination import Elimination, Plan
from .estimates import standard_estimates, triples
from .expansion import denominator
from .operators import Operator, Part
from .rows import add_roots, enrich
from .shapes import arguments, gap, is_comparison
from .steps import INDUCTION, THROUGH_FACT, Known, added_up, concluded, glance, using
from .study import Study

MOST_PLANS = 5
ATTEMPT = 0.25  # seconds for a pointwise goal that elimination has not settled
Weighting = Mapping[Part, Poly]


def compare(operator: Operator, goal: Term) -> Fact | None:
    return Comparison(Study(operator, goal)).prove()


def _is_property(formula: Term) -> bool:
    """Whether a fact only names a property of a function, as convexity is, or is a general inequality."""
    if formula.op == "forall":
        body = formula.args[0]
        while body.op in ("forall", "implies"):
            body = body.args[-1]
        return is_comparison(body) and body.depth > 5
    return any(arguments(formula, name) for name in ("convex", "strongly_convex", "smooth", "lipschitz"))


class Comparison:
    def __init__(self, study: Study) -> None:
        self.study, self.operator, self.reasoner = study, study.operator, study.reasoner
        self.expansion, self.exact = study.expansion, study.relation == "eq"
        self.goal = study.poly(study.difference)
        self.relations: dict[Part, Fact | None] = {}
        self.tried: set[object] = set()

    @property
    def known(self) -> Known:
        return self.operator.known

    def prove(self) -> Fact | None:
        study = self.study
        tangent = self._tangent()
        enrich(study)
        if not self.exact:
            add_roots(study)
        self.operator.add_rows(study)
        bent = study.bent
        free = [part for part in study.parts if part not in tangent or self._may_stay(part)]
        subjects = [study.expansion.terms[a] for a in study.named] + study.vectors
        subjects += [part.value for part in study.parts if self.operator.part(part.value)]
        with using(self.reasoner, [INDUCTION, THROUGH_FACT, *(term.plain for term in subjects)]):
            self._relate_inner_values()
            plans = Elimination(study, self.exact).plans(tangent, free) if tangent else []
            settled = [plan for plan in plans if not plan.doubtful]
            settled = [plan for plan in settled if self._advances(plan, tangent)]
            if tangent and all(study.is_square(part) and self.expansion.sign(c) > 0 for part, c in tangent.items()):
                settled.insert(0, Plan(tangent, {}, (), 0, 0, 0))
            if fact := self._first(settled):
                return fact
            # Several sums are most often compared term by term. One alone more often needs a standard inequality.
            early = bool(tangent) and not bent and not any(f in tangent for f, *_ in triples(study))
            special = [] if early and len(tangent) > 1 else [fact for fact in self.operator.estimates(study) if fact]
            early = early and not special
            if early and (fact := self._first(self._guided(plans, tangent))):
                return fact
            found = [*standard_estimates(study), *(self._bounds() if bent or not tangent else ())]
            found += self.operator.estimates(study) if early and len(tangent) > 1 else special
            if facts := [fact for fact in found if fact]:
                if fact := concluded(self.reasoner, study.goal, facts, self.known):
                    return fact
                self.operator.assume(facts)
                self.tried.clear()
                if fact := self._first(settled):
                    return fact
            return self._first(self._guided(plans, tangent)) if tangent and not early else None

    def _relate_inner_values(self) -> None:
        """A value that stands inside an integrand, as a mean does in a variance, may be known in other terms."""
        for part in list(self.study.parts):
            if self._is_inner(part) and (fact := self._relation(part)):
                self.operator.assume([fact])

    def _may_stay(self, part: Part) -> bool:
        """Whether one of the goal's own parts may be left in the remainder, while the others are dealt with."""
        study, name = self.study, self.study.poly(part.value).lone
        in_value = any(name in study.poly(other.value).variables for other in study.parts if other is not part)
        has_others = len(study.own) > 1 and len(study.parts) > len(study.own)
        return part in study.bent or self._is_inner(part) or in_value or has_others

    def _is_inner(self, part: Part) -> bool:
        study = self.study
        return any(study.poly(part.value).lone in study.parts[own].variables for own in study.own.values())

    def _advances(self, plan: Plan, tangent: Weighting) -> bool:
        """Whether the plan does more than to give parts back to the remainder, and to drop what is never negative."""
        if plan.facts or any(part not in tangent for part in plan.weights):
            return True
        bent = self.study.bent
        return all(part in plan.weights or part in bent for part in tangent) and (len(plan.weights) > 1 or not bent)

    def _tangent(self) -> dict[Part, Poly]:
        """The slope of the goal in each of its parts."""
        study, weights = self.study, dict[Part, Poly]()
        for a, t in self.expansion.sources(self.goal).items():
            vectors = [v for v in arguments(t, "inner") or arguments(t, "norm") if self.operator.vector_integrand(v)]
            if a not in study.own and not vectors:
                continue
            try:
                slope = derivative(self.goal, a)
            except Rejected:  # a corner
                return {}
            if arguments(t, "norm"):
                found = [(study.projection(vectors[0], vectors[0]), self.expansion.quotient(slope, a.poly))]
            elif len(vectors) == 2:
                found = [(study.projection(*vectors), slope), (study.projection(*reversed(vectors)), slope)]
            else:
                found = [(study.own[a], slope)]
            for part, weight in found:
                weights[part] = weights.get(part, ZERO) + weight
        needs = (need for c in weights.values() for need in conditions(study.term(c)) if is_comparison(need))
        return weights if not study.bent or all(self._is_plainly_so(need) for need in needs) else {}

    def _is_plainly_so(self, condition: Term) -> bool:
        """Whether a tangent's condition holds. A root has no tangent at 0, and few goals keep a value from that."""
        with self.reasoner.limited(2 * GLANCE):
            return bool(self.reasoner.prove(condition, self.known))

    # ---- Plans

    def _first(self, plans: Iterator[Plan] | Sequence[Plan]) -> Fact | None:
        attempts = (attempt for plan in plans for attempt in self._attempts(plan))
        for weights, bound, plan in islice(attempts, 2 * MOST_PLANS):
            if self.reasoner.exhausted:
                return None
            try:
                if fact := self._attempt(weights, bound, plan):
                    return fact
            except Rejected:  # a multiplier with no closed form
                continue
        return None

    def _outer(self, weights: Weighting) -> Poly:
        """The goal less the weighted values."""
        study = self.study
        return self.expansion.simplified(self.goal - total(c * study.poly(part.value) for part, c in weights.items()))

    def _attempts(self, plan: Plan) -> Iterator[tuple[Weighting, Poly, Plan]]:
        """Lower bounds to try for the weighted integrands, each once."""
        study, bounds = self.study, []
        if not plan.weights:
            return
        if not plan.doubtful:
            bounds.append(total(key * c for key, c in plan.rest.items() if not study.is_unknown(key)))
        if plan.doubtful and plan.facts and self.operator.may_keep(study, plan.rest):
            bounds.append(total(key * c for key, c in plan.rest.items()))
        if plan.left:
            outer, mass = self._outer(plan.weights), study.poly(self.operator.mass)
            bounds.append(self.expansion.quotient(-outer, mass))
            if mass != ONE:  # the terms at the ends of a range are not to be shared out over it
                plain = total(m.poly * c for m, c in outer.items() if not self.expansion.sources(m.poly))
                bounds += [self.expansion.quotient(-plain, mass), ZERO] if not study.bent else []
                if len(plan.weights) > 1 and plain != outer and not study.bent:
                    bounds.append(bounds.pop(-3))
        for bound in bounds:
            key = frozenset(plan.weights.items()), bound
            if key not in self.tried:
                self.tried.add(key)
                yield plan.weights, bound, plan

    def _guided(self, plans: Sequence[Plan], tangent: Weighting) -> Iterator[Plan]:
        """Plans that leave work to the pointwise proof, among them those that a fact about parts suggests."""
        open_plans = [plan for plan in plans if plan.doubtful]
        suggested = [Plan(weights, {}, ()) for weights in self._suggested(dict(tangent), self.study.linked, 2)]
        keeping = [plan for plan in open_plans if plan.facts and self.operator.may_keep(self.study, plan.rest)]
        touching = [Plan(weights, {}, ()) for weights in self._touching(tangent)]
        plain = Plan(dict(tangent), {}, ())
        for plan in (*keeping[:1], *self._all_events(tangent), *suggested[:2], *touching, plain, *open_plans[:2], *suggested[2:]):
            if plan.weights and self._is_promising(plan.weights):
                yield plan

    def _all_events(self, weights: Weighting) -> Iterator[Plan]:
        """A union bound: each event that a fact bounds counts as much as the goal's own, on the side that it is bounded."""
        study = self.study
        events = [part for part in study.named.values() if arguments(part.integrand, "indicator")]
        others = [part for part in events if part not in weights]
        if len(weights) == 1 and len(events) - 1 == len(others) > 1:
            (size,) = (c * self.expansion.sign(c) for c in weights.values())
            facts = [self._fact(fact) for fact in study.linked if is_comparison(fact.formula)]
            names = {part: a for a, part in study.named.items()}
            sides = {part: self.expansion.sign(total(coefficient_of(p, names[part]) for p in facts)) for part in others}
            yield Plan({**weights, **{part: size * -side for part, side in sides.items() if side}}, {}, ())

    def _touching(self, weights: Weighting) -> Iterator[dict[Part, Poly]]:
        """If all that varies is a function of one unknown, take off its tangent at that unknown's average."""
        study = self.study
        p = total(c * study.parts[part] for part, c in weights.items())
        unknowns = [a for a in p.variables if study.varies(a)]
        for part, q in study.parts.items():
            if unknowns == [q.lone] and part not in weights and study.is_spoken_of(part):
                average = self.expansion.quotient(study.ceiling(part), study.poly(self.operator.mass))
                with suppress(Rejected):  # a corner
                    yield {**weights, part: -self.expansion.at(derivative(p, unknowns[0]), unknowns[0], average)}

    def _is_promising(self, weights: Weighting) -> bool:
        """Whether each part that the weights bring in has a fact to bound it."""
        sources = self.expansion.sources
        spoken = {a for fact in self.study.linked if is_comparison(fact.formula) for a in self._fact(fact).variables}
        spoken |= self.goal.variables.union(*(self.study.parts[part].variables for part in self.study.own.values()))
        return all(a in spoken or a not in self.study.named for a in sources(self._outer(weights)))

    def _fact(self, fact: Fact) -> Poly:
        return self.study.poly(gap(fact.formula)[0])

    def _suggested(
        self, weights: dict[Part, Poly], facts: Sequence[Fact], depth: int, used: Poly = ZERO
    ) -> Iterator[dict[Part, Poly]]:
        """Subtract from the goal a multiple of a fact, so that a constant term or the coefficient of a part goes."""
        study = self.study
        outer = self._outer(weights) - used
        for position, fact in enumerate(facts if depth else ()):
            if not is_comparison(fact.formula) or (self.exact and fact.formula.op != "eq"):
                continue
            p = self._fact(fact)
            names = [a for a in study.named if a in p.variables]
            if not names or all(a in study.own for a in names) or not all(is_linear_in(p, a) for a in names):
                continue
            slopes = {study.named[a]: coefficient_of(p, a) for a in names}
            rest = p - total(slopes[study.named[a]] * a.poly for a in names)
            for factor in self._factors(outer, rest, weights, slopes):
                if fact.formula.op == "eq" or self.expansion.sign(factor) >= 0:
                    more = {
                        part: weights.get(part, ZERO) - factor * slopes.get(part, ZERO) for part in weights | slopes
                    }
                    more = {part: c for part, c in more.items() if c.terms}
                    yield from self._suggested(more, facts[position + 1 :], depth - 1, used + factor * p)
                    yield more

    def _factors(self, outer: Poly, rest: Poly, weights: Weighting, slopes: Weighting) -> list[Poly]:
        quotient, found = self.expansion.quotient, []
        for m, c in rest.items():
            for a in sorted(m.variables, key=repr):
                alike = total(k.poly * b for k, b in outer.items() if dict(k.powers).get(a) == dict(m.powers).get(a, 0))
                if alike.terms:
                    found.append(quotient(alike, m.poly * c))
        if outer.terms and rest.terms:
            found.append(quotient(outer, rest))
        # A multiplier may also be that of a like term: of X for |X|, or of X^2 for a bounded X.
        ours = self.study.split(total(c * self.study.parts[part] for part, c in weights.items()))
        theirs = self.study.split(total(c * self.study.parts[part] for part, c in slopes.items()))
        for key, size in theirs.items():
            found += [quotient(b, size) for k, b in ours.items() if k != ONE and k.variables == key.variables]
        strange = self.expansion.sources(rest).keys() - self.goal.variables
        return [factor for factor in dict.fromkeys(found) if factor.variables.isdisjoint(strange)][:3]

    # ---- Proofs

    def _attempt(self, weights: Weighting, bound: Poly, plan: Plan) -> Fact | None:
        """Show that the weighted integrands are at least the bound, and that this is enough."""
        study, operator = self.study, self.operator
        pieces = study.split(bound)
        constant = pieces.pop(ONE, ZERO)
        weights = dict(weights)
        kept = {operator.whole(study.term(key)): -c for key, c in pieces.items()}
        weights |= kept
        if any(map(study.is_unknown, pieces)):
            with using(self.reasoner, [part.value.plain for part in kept]):
                return self._attempt(weights, constant, plan._replace(doubtful=0))
        remainder = self.expansion.simplified(self._outer(weights) + constant * study.poly(operator.mass))
        relation, enough = "eq" if self.exact else "ge", None
        if remainder.terms:
            enough = self._remainder(remainder, study.relation)
            if enough is None and study.relation == "gt":
                relation, enough = "gt", self._remainder(remainder, "ge")
            if enough is None:
                return None
        elif study.relation == "gt":
            relation = "gt"
        lifted = self._lift(weights, -constant, relation, plan)
        return lifted and added_up(self.reasoner, study.goal, [lifted, enough] if enough else [lifted], self.known)

    def _remainder(self, remainder: Poly, relation: str) -> Fact | None:
        if remainder.number is not None and (remainder.number < 0 or relation == "eq"):
            return None
        goal = make(relation, self.study.term(remainder), shapes.ZERO)
        if fact := glance(self.reasoner, goal, self.known):
            return fact
        mentioned = [part for part in self.study.parts if self.study.poly(part.value).lone in remainder.variables]
        relations = [fact for part in mentioned if (fact := self._relation(part))]
        with self.reasoner.limited(4 * ATTEMPT):
            return self.reasoner.prove(goal, (*self.known, *relations))

    def _relation(self, part: Part) -> Fact | None:
        """The value of a part in terms of others, if its integrand is a combination of theirs."""
        if part not in self.relations:
            self.relations[part] = None
            done = [other for other, fact in self.relations.items() if fact]
            others = [other for other in self.study.parts if other is not part and other not in done]
            for plan in Elimination(self.study, True).plans({part: ONE}, others)[:1]:
                if plan.rest.keys() <= {ONE}:
                    # An equation needs no division, and what it would divide by may be 0.
                    constant, simplified = -plan.rest.get(ONE, ZERO), self.expansion.simplified
                    scale = denominator([constant, *plan.weights.values()])
                    weights = {other: simplified(c * scale) for other, c in plan.weights.items()}
                    self.relations[part] = self._lift(weights, simplified(constant * scale), "eq", plan)
        return self.relations[part]

    def _lift(self, weights: Weighting, constant: Poly, relation: str, plan: Plan) -> Fact | None:
        study, inside = self.study, self.operator.inside
        terms = [(study.term(c), part) for part, c in weights.items()]
        if not plan.doubtful:  # the other facts would only distract
            idle = {fact for row in study.rows if len(row.poly.terms) > 2 for fact in row.facts}
            lean = [fact for fact in inside if fact in plan.facts or not (fact in idle or _is_property(fact.formula))]
            return self.operator.lift(study.term(constant), terms, relation, lean)
        if not all(part.proof for part in weights):
            return None
        with self.reasoner.limited(ATTEMPT):
            return self.operator.lift_somehow(study.term(constant), terms, relation, inside)

    def _bounds(self) -> Iterator[Fact | None]:
        """What elimination says of each of the goal's parts by itself."""
        for part in self.study.own.values():
            if fact := self._relation(part):
                yield fact
                continue
            others = [other for other in self.study.parts if other is not part]
            for side in (ONE, -ONE):
                for plan in Elimination(self.study, False).plans({part: side}, others)[:2]:
                    if not plan.doubtful and all(key == ONE or self.study.is_unknown(key) for key in plan.rest):
                        yield self._lift(plan.weights, -plan.rest.get(ONE, ZERO), "ge", plan)
