"""Proofs that terms have the normal forms that `Forms` computes.

The kernel's rewriter multiplies out. Between its rounds, each innermost atom that has a reduction, or that is equal to
another, gets an equation of its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.context import EMPTY
from ....kernel.scalar.factoring import is_zero
from ....kernel.scalar.polynomials import Atom
from ....kernel.scalar.translation import value
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import BINDERS, REAL, SCALARS, Term, make, subterms
from .. import lemmas
from ..lemmas import call
from .dimensions import SizedSteps, size_bound
from .forms import Forms, unknowns_in
from .steps import SCALAR_SECONDS, Stuck, conditions_of, linear_equations, required, truth
from .symbols import NORMS, ZERO, difference, name_of, occurrences, parsed

MAX_ROUNDS = 14
MAX_NESTING = 12  # proofs of equality that wait for one another
WORK = 40e-6  # seconds charged for a subterm in one round


@cache
def _equations() -> tuple[Fact, ...]:
    return (lemmas.statement("sq_norm"), *linear_equations())


def _is_atom(term: Term) -> bool:
    if term.loose or term.sort not in (VEC, MAT, *SCALARS):
        return False
    name = name_of(term)
    if name in ("+", "scale", "zero", "outer") or (name == "*" and term.sort == MAT):
        return False
    return term.op in ("var", "apply") or term.op in BINDERS


class Settling(Forms):
    def __init__(self, steps: SizedSteps) -> None:
        super().__init__(steps)
        self.signs: list[Fact] = []  # the facts on which `ctx` rests, but for the signs of norms
        self._equal: dict[tuple[Term, Term], Fact] = {}
        self._scratch: set[Term] = set()  # variables that serve one proof, and of which nothing is known
        self._nesting = 0

    def settled(self, facts: Sequence[Fact]) -> list[Fact]:
        """The facts in normal form, with one spelling for each atom."""
        ground: list[Fact] = []
        for _ in range(MAX_ROUNDS):
            equations = (*ground, *_equations())
            facts = [self.steps.reasoner.rewritten(fact, equations) for fact in facts]
            if not (ground := self._ground([fact.formula for fact in facts])):
                return facts
        raise Stuck("the terms do not settle")

    def _ground(self, formulas: Sequence[Term]) -> list[Fact]:
        """Equations for the innermost atoms that are not yet in normal form."""
        changing: set[Term] = set()
        spellings: dict[Term, Term] = {}
        equations = []
        terms = subterms(*formulas)
        self.steps.reasoner.spend(WORK * len(terms))
        for term in terms:
            if not changing.isdisjoint(term.args):
                changing.add(term)
            elif _is_atom(term) and term.free.isdisjoint(self._scratch):
                atom = self.atom(term)
                if reduction := self.reduction(atom):
                    equations.append(self.steps.chain(self.alike(term, atom), reduction.prove()))
                elif spellings.setdefault(atom, term).plain is not term.plain:
                    equations.append(self.alike(term, spellings[atom]))
                else:
                    continue
                changing.add(term)
        return equations

    def alike(self, left: Term, right: Term) -> Fact:
        """`left = right`, for two spellings of one atom."""
        if left.op in BINDERS:
            return self.steps.restated(truth(), make("eq", left, right))
        name, args = parsed(left)
        if name == "inner" and self.atom(args[0]) is not self.atom(parsed(right)[1][0]):
            turned = self.steps.lemma("inner_symmetric", *args)
            return self.steps.chain(turned, self.alike(turned.formula.args[1], right))
        return self.steps.congruent(left, right, self.equal)

    def sign(self, term: Term, relation: str, facts: Sequence[Fact] = (), seconds: float = SCALAR_SECONDS) -> Fact:
        """`term >= 0`, or the like, by the scalar prover once the term and the facts are in normal form."""
        # A variable stands for the term while it is rewritten, so the forms in between need not be shown defined.
        name = self.steps.fresh("value", REAL, term, *(fact.formula for fact in facts))
        self._scratch.add(name)
        naming = make("eq", name, term)
        named, *facts = self.settled([rules.assume(naming), *facts])
        goal, premises = make(relation, named.formula.args[1], ZERO), conditions_of(named)
        if relation == "eq" and not facts and not is_zero(value(EMPTY, goal.args[0])):
            raise Stuck("this is no identity")
        if facts:
            fact = required(self.steps.reasoner.scalar(goal, [*premises, *facts], seconds))
        else:
            fact = self.steps.scalar(goal, *premises)
        fact = rules.rewrite(fact, [named], make(relation, name, ZERO), ())
        return self.steps.instance(self.steps.for_all(name, naming, fact), term, given=[self.steps.same(term)])

    def vanishes(self, term: Term) -> Fact:
        """`term = 0`, for a term whose normal form is 0."""
        try:
            return self.sign(term, "eq")
        except Stuck:
            unknowns = [u for norm in occurrences(NORMS, [term]) for u in unknowns_in(self.poly(norm))]
            signs = [*self.signs, *self.length_signs(dict.fromkeys(unknowns))]
            if not signs:
                raise
            return self.sign(term, "eq", signs)

    def length_signs(self, unknowns: Iterable[Atom]) -> list[Fact]:
        """That the norms among the unknowns are not negative."""
        norms = [parsed(self.meanings[unknown]) for unknown in unknowns if self.kind(unknown) in NORMS]
        return [self.steps.lemma(f"{name}_nonnegative", *args) for name, args in norms]

    def equal(self, left: Term, right: Term) -> Fact:
        """`left = right`, for numbers, vectors or matrices with the same normal form."""
        if (left, right) not in self._equal:
            if self._nesting > MAX_NESTING:
                raise Stuck("an equation rests on itself")
            self._nesting += 1
            try:
                self._equal[left, right] = self._equate(left, right)
            finally:
                self._nesting -= 1
        return self._equal[left, right]

    def _equate(self, left: Term, right: Term) -> Fact:
        steps = self.steps
        if left.plain is right.plain:
            return steps.same(left)
        if left.sort in SCALARS:
            return steps.scalar(make("eq", left, right), self.vanishes(difference(left, right)))
        if left.sort == VEC:
            test = steps.fresh("test", VEC, left, right)
            self._scratch.add(test)
            products = self.equal(call("inner", left, test), call("inner", right, test))
            return steps.lemma("same_products", left, right, given=[rules.generalize(test, products)])
        probe, d = steps.probe(difference(left, right))
        images = self.equal(call("*", left, probe), call("*", right, probe))
        if d is None:
            return steps.lemma("same_everywhere", left, right, given=[rules.generalize(probe, images)])
        everywhere = steps.for_all(probe, size_bound("dim", probe, d), images)
        return steps.lemma("same_within", left, right, d, given=[everywhere])
