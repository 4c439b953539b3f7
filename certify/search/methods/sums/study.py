"""All that bears on one goal for one operator: the parts, and what is known of their integrands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ....algebra.polys import coefficient_of, is_linear_in
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, total
from ....kernel.sorts import VEC
from ....kernel.terms import Term, make, number
from ..lemmas import call
from .convexity import pointwise_facts
from .expansion import Expansion, Split
from .operators import Operator, Part
from .shapes import arguments, distinct, families, find, gap, is_comparison

MOST_FACTS = 12  # about other parts, and about the integrands
Weighting = Mapping[Part, Poly]


class Row(NamedTuple):
    """A polynomial that is >= 0, or if `exact` is 0, for every value of the variable."""

    poly: Poly
    exact: bool
    facts: tuple[Fact, ...] = ()


class Study:
    def __init__(self, operator: Operator, goal: Term, linking: bool = True) -> None:
        """Without `linking`, the facts about the values of parts are left out."""
        self.operator, self.goal, self.reasoner = operator, goal, operator.reasoner
        self.expansion = Expansion(lambda u: operator.variable in u.free or bool(operator.vector_integrand(u)))
        self.difference, self.relation = gap(goal)
        self.parts: dict[Part, Poly] = {}  # each with its integrand
        self.named: dict[Atom, Part] = {}  # the parts that the goal and the facts mention
        self.estimated: list[Part] = []  # new parts, which an estimate will bound
        self.vectors: list[Term] = []  # those that the operator gives
        self.rows: list[Row] = []
        self.linked: list[Fact] = []  # the facts about parts
        self._projections: dict[tuple[Term, Term], Part] = {}
        self._gather(linking)

    # ---- Polynomials

    def poly(self, t: Term) -> Poly:
        return self.expansion.poly(t)

    @property
    def excess(self) -> Poly:
        """The goal's larger side less its smaller."""
        return self.poly(self.difference)

    def excess_of(self, fact: Fact) -> Poly:
        return self.poly(gap(fact.formula)[0])

    def outer(self, weights: Weighting) -> Poly:
        """The excess less the weighted values."""
        return self.expansion.simplified(self.excess - total(c * self.poly(p.value) for p, c in weights.items()))

    def term(self, p: Poly) -> Term:
        return self.expansion.term(p)

    def varies(self, a: Atom) -> bool:
        return self.expansion.depends(a, self.operator.variable)

    def is_unknown(self, p: Poly) -> bool:
        """Whether p varies in a way that is not spelled out, as a sequence does and the index itself does not."""
        return any(a in self.expansion.terms and self.varies(a) for a in p.variables)

    def split(self, p: Poly) -> Split:
        return self.expansion.split(p, self.operator.variable)

    def ratio(self, p: Poly, q: Poly) -> Poly | None:
        """p/q, if that does not vary."""
        top, bottom = self.split(p), self.split(q)
        if not bottom or top.keys() != bottom.keys():
            return None
        ratios = {self.expansion.quotient(top[key], bottom[key]) for key in top}
        return ratios.pop() if len(ratios) == 1 else None

    def rate(self, key: Poly, p: Poly) -> Poly | None:
        """The constant t, if the monomial is exp(t*p)."""
        (monomial,) = key.terms
        if not all(a.op == "exp" for a, _ in monomial.powers):
            return None
        return self.ratio(total(a.args[0] * e for a, e in monomial.powers), p)

    def varying_terms(self) -> list[Term]:
        """The integrands, and the facts about them."""
        return [*(part.integrand for part in self.parts), *(f.formula for row in self.rows for f in row.facts)]

    def varying_unknowns(self) -> list[Term]:
        polys = (*self.parts.values(), *(row.poly for row in self.rows))
        return distinct(t for p in polys for a, t in self.expansion.sources(p).items() if self.varies(a))

    def monomials(self) -> list[Poly]:
        """The varying monomials of the integrands and of the rows."""
        polys = (*self.parts.values(), *(row.poly for row in self.rows))
        return list(dict.fromkeys(key for p in polys for key in self.split(p) if key != ONE and len(key.terms) == 1))

    # ---- Parts

    def unless_present(self, part: Part) -> list[Part]:
        return [] if any(other.value.plain is part.value.plain for other in self.parts) else [part]

    def add_vector(self, vector: Term) -> None:
        self.vectors = distinct([*self.vectors, vector])

    def is_spoken_of(self, part: Part) -> bool:
        """Whether the goal, a fact or a law says anything of the part's value."""
        return part in self.named.values() or part in self.estimated or not self.operator.part(part.value)

    def is_square(self, part: Part) -> bool:
        t = part.integrand
        return (t.op == "pow" and t.args[1] is number(2)) or (t.op == "mul" and t.args[0].plain is t.args[1].plain)

    def ceiling(self, part: Part) -> Poly:
        """What a fact says that the part's value is at most, or else the value itself."""
        for formula in (fact.formula for fact in self.linked):
            if formula.op in ("le", "lt", "eq") and formula.args[0].plain is part.value.plain:
                return self.poly(formula.args[1])
        return self.poly(part.value)

    def add(self, part: Part) -> Part:
        if part not in self.parts:
            self.parts[part] = self.poly(part.integrand)
        return part

    def projection(self, u: Term, vector: Term) -> Part:
        if (u, vector) not in self._projections:
            self._projections[u, vector] = self.add(self.operator.projection(u, vector))
        return self._projections[u, vector]

    def _mentioned(self, difference: Term) -> dict[Atom, Part]:
        found = {}
        for a, t in self.expansion.sources(self.poly(difference)).items():
            if part := self.named.get(a) or self._part_for(t):
                found[a] = part
        return found

    def _part_for(self, t: Term) -> Part | None:
        if sides := arguments(t, "inner"):
            for u, vector in (sides, sides[::-1]):
                if self.operator.vector_integrand(vector):
                    return self.projection(u, vector)
        return self.operator.part(t)

    def _gather(self, linking: bool) -> None:
        operator, x = self.operator, self.operator.variable
        self.expansion.learn(fact.formula for fact in operator.known if not families(fact.formula))
        self.own = self._mentioned(self.difference)  # the goal's parts
        self.named.update(self.own)
        self.bent = [part for a, part in self.own.items() if not self._is_plain(a)]
        self.vectors = find(lambda t: t.sort == VEC and operator.vector_integrand(t), self.goal)
        reached = set(self.goal.free)
        general = [f.formula for f in operator.known if f.formula.op == "forall" and families(f.formula) & reached]
        reached.update(*map(families, general))
        for _ in range(2 * linking):
            for fact in reversed(operator.known):
                formula = fact.formula
                if len(self.linked) < MOST_FACTS and fact not in self.linked and families(formula) & reached:
                    self._link(fact, reached)
        integrands = [part.integrand for part in self.named.values()]
        integrands += filter(None, map(operator.vector_integrand, self.vectors))
        operator.learn(integrands)
        operator.inside = (*operator.inside, *pointwise_facts(operator, self.goal, integrands))
        pointwise = [fact for fact in operator.inside if x in fact.formula.free]
        self.expansion.learn(fact.formula for fact in pointwise)
        self.expansion.learn(fact.formula for fact in self.linked)
        self.parts = {part: self.poly(part.integrand) for part in self.named.values()}
        self.add_facts(pointwise)
        for part in operator.further_parts(self):
            self.add(part)

    def _is_plain(self, a: Atom) -> bool:
        """Whether the goal is linear in this part, with a coefficient that holds no other."""
        return is_linear_in(self.excess, a) and coefficient_of(self.excess, a).variables.isdisjoint(self.own)

    def _link(self, fact: Fact, reached: set[Term]) -> None:
        formula = fact.formula
        found = self._mentioned(gap(formula)[0]) if is_comparison(formula) else {}
        vectors = []
        if is_comparison(formula) or formula.op == "eq":
            vectors = find(lambda t: t.sort == VEC and self.operator.vector_integrand(t), formula)
        if found or vectors:
            self.named.update(found)
            self.vectors = distinct([*self.vectors, *vectors])
            self.linked.append(fact)
            reached.update(formula.free)

    # ---- What is known pointwise

    def add_facts(self, facts: Sequence[Fact]) -> None:
        present = frozenset[Atom]().union(*(p.variables for p in self.parts.values()))
        for fact in facts:
            guard, formula = fact.formula.args if fact.formula.op == "implies" else (None, fact.formula)
            if len(self.rows) >= 2 * MOST_FACTS or not is_comparison(formula) or formula.op == "ne":
                continue
            # A fact under a condition can be summed where the terms have that condition's indicator.
            weight = self.poly(call("indicator", guard)) if guard and not guard.quantified else ONE
            if (guard and weight == ONE) or not weight.variables <= present:
                continue
            difference, relation = gap(formula)
            if not find(lambda t: arguments(t, "dim"), difference) and self.is_unknown(p := self.poly(difference)):
                row = Row(self.expansion.reduced(p * weight), relation == "eq", (fact,))
                self.rows += [row, *self._halves(row)]

    def _halves(self, row: Row) -> Iterator[Row]:
        """A bound on |d| is one on d and one on -d."""
        for key, c in self.split(row.poly).items():
            if key.lone and key.lone.op == "abs" and not row.exact and self.expansion.sign(c) < 0:
                for side in (1, -1):
                    yield Row(row.poly + (key.lone.args[0] * side - key) * c, False, row.facts)

    def ranges(self) -> dict[Atom, tuple[Poly, Poly]]:
        """The unknowns that vary between two constants, with those."""
        ends: dict[int, dict[Atom, Poly]] = {1: {}, -1: {}}
        for key, side, bound, _ in self.bounds():
            if key.lone:
                ends[side].setdefault(key.lone, bound)
        found = {a: values for a, values in self.expansion.two_valued.items() if self.varies(a)}
        for a, high in ends[1].items():
            if a in ends[-1] or self.expansion.ctx.sign(a.poly) > 0:
                found[a] = ends[-1].get(a, ZERO), high
        return found

    def bounds(self) -> Iterator[tuple[Poly, int, Poly, Row]]:
        """Each monomial that a fact bounds by a constant: with 1 if from above and -1 if from below, and the bound."""
        for row in self.rows:
            pieces = self.split(row.poly)
            rest = pieces.pop(ONE, ZERO)
            if len(pieces) == 1 and not row.exact:
                ((key, c),) = pieces.items()
                if side := -self.expansion.sign(c):
                    yield key, side, self.expansion.quotient(-rest, c), row


def squared(t: Term) -> Term:
    return make("pow", t, number(2))
