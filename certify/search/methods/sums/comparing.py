"""Proving a comparison of sums, or of means, from a pointwise comparison of their integrands.

The goal's tangent gives each part a weight, and elimination adds multiples of other parts. The weighted integrands are
then bounded pointwise, and what remains of the goal is free of the goal's own parts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from ....kernel.errors import Rejected
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ONE, ZERO, Poly, total
from ....kernel.terms import Term, make
from . import shapes
from .elimination import Elimination, Plan
from .estimates import standard_estimates, triples
from .expansion import denominator
from .multipliers import guesses, tangent_of
from .operators import Operator, Part
from .rows import add_roots, enrich
from .shapes import arguments, is_comparison
from .steps import INDUCTION, THROUGH_FACT, Known, added_up, concluded, glance, using
from .study import Study, Weighting

MOST_PLANS = 5
ATTEMPT = 0.25  # the fewest seconds for a pointwise goal that elimination has not settled


def compare(operator: Operator, goal: Term) -> Fact | None:
    return PointwiseSearch(Study(operator, goal)).prove()


def _is_property(formula: Term) -> bool:
    """Whether a fact only names a property of a function, as convexity is, or is a general inequality."""
    if formula.op == "forall":
        body = formula.args[0]
        while body.op in ("forall", "implies"):
            body = body.args[-1]
        return is_comparison(body) and body.depth > 5
    return any(arguments(formula, name) for name in ("convex", "strongly_convex", "smooth", "lipschitz"))


class PointwiseSearch:
    """The attempts on one goal."""

    def __init__(self, study: Study) -> None:
        self.study, self.operator, self.reasoner = study, study.operator, study.reasoner
        self.expansion, self.exact = study.expansion, study.relation == "eq"
        self.relations: dict[Part, Fact | None] = {}
        self.tried: set[object] = set()

    @property
    def known(self) -> Known:
        return self.operator.known

    def prove(self) -> Fact | None:
        study, tangent = self.study, tangent_of(self.study)
        enrich(study)
        if not self.exact:
            add_roots(study)
        self.operator.add_rows(study)
        subjects = [study.expansion.terms[a] for a in study.named] + study.vectors
        subjects += [part.value for part in study.parts if self.operator.part(part.value)]
        with using(self.reasoner, [INDUCTION, THROUGH_FACT, *(term.plain for term in subjects)]):
            self._relate_inner_values()
            plans = self._plans(tangent) if tangent else []
            settled = [plan for plan in plans if not plan.doubtful and self._advances(plan, tangent)]
            if tangent and all(study.is_square(part) and self.expansion.sign(c) > 0 for part, c in tangent.items()):
                settled.insert(0, Plan(tangent, {}, (), doubtful=0, left=0))
            return self._first(settled) or self._unsettled(tangent, plans, settled)

    def _unsettled(self, tangent: Weighting, plans: Sequence[Plan], settled: Sequence[Plan]) -> Fact | None:
        """Several sums are most often compared term by term. One alone more often needs a standard inequality."""
        study = self.study
        is_plain = bool(tangent) and not study.bent and not any(f in tangent for f, *_ in triples(study))
        is_termwise = is_plain and len(tangent) > 1
        special = [] if is_termwise else [fact for fact in self.operator.estimates(study) if fact]
        guess_first = is_plain and not special
        if guess_first and (fact := self._first(guesses(study, plans, tangent))):
            return fact
        found = [*standard_estimates(study), *(self._bounds() if study.bent or not tangent else ())]
        found += self.operator.estimates(study) if is_termwise else special
        if facts := [fact for fact in found if fact]:
            if fact := concluded(self.reasoner, study.goal, facts, self.known):
                return fact
            self.operator.assume(facts)
            self.tried.clear()
            if fact := self._first(settled):
                return fact
        return self._first(guesses(study, plans, tangent)) if tangent and not guess_first else None

    def _relate_inner_values(self) -> None:
        """A value that stands inside an integrand, as a mean does in a variance, may be known in other terms."""
        for part in list(self.study.parts):
            if self._is_inner(part) and (fact := self._relation(part)):
                self.operator.assume([fact])

    def _plans(self, tangent: Weighting) -> list[Plan]:
        """Eliminations with the other parts. If the goal has several of its own, also those that give some back."""
        study, elimination = self.study, Elimination(self.study, self.exact)
        free = [part for part in study.parts if part not in tangent or self._stays(part)]
        plans = elimination.plans(tangent, free)
        if len(tangent) > 1 and any(study.is_spoken_of(part) for part in study.parts if part not in tangent):
            giving = elimination.plans(tangent, list(study.parts))
            plans += [plan for plan in giving if not plan.doubtful and not plan.weights.keys() >= tangent.keys()][:2]
        return sorted(plans, key=Plan.rank)

    def _stays(self, part: Part) -> bool:
        """Whether one of the goal's own parts will be in the remainder in any case."""
        study, name = self.study, self.study.poly(part.value).lone
        in_value = any(name in study.poly(other.value).variables for other in study.parts if other is not part)
        return part in study.bent or self._is_inner(part) or in_value

    def _is_inner(self, part: Part) -> bool:
        study = self.study
        return any(study.poly(part.value).lone in study.parts[own].variables for own in study.own.values())

    def _advances(self, plan: Plan, tangent: Weighting) -> bool:
        """Whether the plan does more than give parts back to the remainder and drop what is never negative."""
        if plan.facts or any(part not in tangent and self.study.is_spoken_of(part) for part in plan.weights):
            return True
        bent = self.study.bent
        return all(part in plan.weights or self._stays(part) for part in tangent) and (
            len(plan.weights) > 1 or not bent
        )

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
            outer, mass = study.outer(plan.weights), study.poly(self.operator.mass)
            shared = [outer]  # what of the rest of the goal is shared out over the range
            if mass != ONE and not study.bent:  # often not the terms at its ends
                plain = total(m.poly * c for m, c in outer.items() if not self.expansion.sources(m.poly))
                shared = [plain, ZERO, outer] if len(plan.weights) > 1 else [outer, plain, ZERO]
            bounds += [self.expansion.quotient(-p, mass) for p in shared]
        for bound in bounds:
            key = frozenset(plan.weights.items()), bound
            if key not in self.tried:
                self.tried.add(key)
                yield plan.weights, bound, plan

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
        remainder = self.expansion.simplified(study.outer(weights) + constant * study.poly(operator.mass))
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
        with self.reasoner.limited(max(ATTEMPT, self.reasoner.seconds / 4)):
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
