"""What is known at a place in a proof, with the steps that every method of analysis takes there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from ....algebra.convert import term_of
from ....kernel.errors import Rejected
from ....kernel.logic import analysis, rules
from ....kernel.logic.functions import filled, reduced
from ....kernel.logic.rules import Fact
from ....kernel.scalar import defined
from ....kernel.scalar.context import Comparison, Context
from ....kernel.scalar.domains import conditions
from ....kernel.scalar.polynomials import Poly
from ....kernel.scalar.translation import context_of, statements, value
from ....kernel.terms import FALSE, TRUE, Claim, Sort, Term, bind, body_at, conjunction, conjuncts, make
from ....numeric.sampling import samples
from ... import Budget
from ... import prove as prove_scalar
from ...logic.context import parts
from ...logic.shapes import is_scalar
from .. import lemmas
from ..reasoner import Reasoner

T = TypeVar("T")
SIDE_CONDITION = 0.1  # seconds of scalar search for a goal that should be easy
_MIRROR = {"lt": "gt", "gt": "lt"}
_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}


class Stuck(Rejected):
    """This way to the goal fails. Another may still work."""


def need(found: T | None) -> T:
    if not found:
        raise Stuck("a step is not found")
    return found


def attempt(step: Callable[..., T], *arguments: object) -> T | None:
    try:
        return step(*arguments)
    except Rejected:
        return None


def some(step: Callable[[Any], T], choices: Iterable[object]) -> T | None:
    """The step at the first choice for which it works."""
    with suppress(Rejected):  # making the next choice may fail too
        for choice in choices:
            if found := attempt(step, choice):
                return found
    return None


def first(step: Callable[[Any], T], choices: Iterable[object]) -> T:
    return need(some(step, choices))


def opposite(formula: Term) -> Term:
    if formula.op in _OPPOSITE:
        return make(_OPPOSITE[formula.op], *formula.args)
    return formula.args[0] if formula.op == "not" else make("not", formula)


def function(x: Term, body: Term) -> Term:
    return bind("fun", x, body)


def last_part(fact: Fact) -> Fact:
    return parts(fact)[-1]


class Scope:
    """Its methods raise `Stuck` where they fail. A step that may work in each of two cases adds one to `doubts`."""

    def __init__(self, reasoner: Reasoner, known: Sequence[Fact], sources: Sequence[Term], doubts: list[Term]) -> None:
        self.reasoner, self.known, self.sources, self.doubts = reasoner, tuple(known), tuple(sources), doubts

    def using(self, *facts: Fact) -> Scope:
        new = [part for fact in facts for part in parts(fact) if part not in self.known]
        return Scope(self.reasoner, (*self.known, *new), self.sources, self.doubts) if new else self

    def mentioning(self, *terms: Term) -> Scope:
        """The same scope, in which the unknowns of these terms can be written and their variables are not new."""
        return Scope(self.reasoner, self.known, (*self.sources, *terms), self.doubts)

    def assuming(self, *formulas: Term) -> Scope:
        return self.using(*(rules.assume(formula) for formula in formulas if formula is not TRUE))

    def fresh(self, name: str, sort: Sort, *terms: Term) -> Term:
        return self.reasoner.fresh(name, sort, self.known, *self.sources, *terms)

    # ---- Polynomials and samples, which only guide the search

    @cached_property
    def ctx(self) -> Context:
        return context_of(fact.formula for fact in self.known if is_scalar(fact.formula))

    def poly(self, t: Term) -> Poly:
        return value(self.ctx, t)

    def term(self, p: Poly) -> Term:
        return term_of(p, *self.sources)

    def sign(self, p: Poly) -> int | None:
        """The sign that p seems to keep: 0 if none is seen, None if both are."""
        return self.ctx.sign(p) or samples(self.ctx).sign(p)

    def plausible(self, formula: Term) -> bool:
        """Whether no sample contradicts a scalar comparison of the formula."""
        self.reasoner.spend(0.001)
        for known in statements(self.ctx, conjunction(*filter(is_scalar, conjuncts(formula)))):
            if not isinstance(known, Comparison) or self.ctx.evident(known):
                continue
            if self.ctx.evident(known.negated) or samples(self.ctx).fails(known).any():
                return False
        return True

    def doubt(self, formula: Term) -> None:
        if formula.free and formula not in self.doubts:
            self.doubts.append(formula)

    # ---- Proofs

    def scalar(self, goal: Term, *facts: Fact, seconds: float | None = None) -> Fact:
        return need(self.reasoner.scalar(goal, (*self.known, *facts), seconds))

    def follows(self, goal: Term, *facts: Fact) -> Fact:
        """The goal from these facts, which leave little to do. What else is known comes in only if it must."""
        if stated := next((fact for fact in facts if fact.formula.plain is goal.plain), None):
            return stated
        shown = [self.using(*facts).prove(condition) for condition in conditions(goal)]
        found = self.reasoner.leaves.prove(goal, (*facts, *shown), SIDE_CONDITION / 4)
        return found or self.scalar(goal, *facts, *shown)

    def named(self, goal: Term, facts: Sequence[Fact], terms: Sequence[Term]) -> Fact:
        """The goal from these facts alone, whatever the values of the terms."""
        evidence = self.using(*facts).evidence(*terms)
        claim = rules.with_names(Claim(tuple(fact.formula for fact in facts), goal), terms)
        proof = need(prove_scalar(claim, Budget(SIDE_CONDITION), explain=False).proof)
        return rules.named_leaf(facts, goal, terms, proof, evidence)

    def assembled(self, goal: Term) -> Fact:
        """A conjunction, from its parts."""
        return rules.both(*map(self.assembled, goal.args)) if goal.op == "and" else self.prove(goal)

    def prove(self, goal: Term, seconds: float | None = None) -> Fact:
        if fact := self.reasoner.recall(goal, self.known):
            return fact
        need(not self.reasoner.exhausted)
        if goal.op == "forall":
            x = self.fresh(goal.name, goal.data[1], goal)
            return rules.generalize(x, self.prove(body_at(goal, x), seconds))
        if goal.op == "implies":
            return self.under(goal.args[0], lambda inner: inner.prove(goal.args[1], seconds))
        if is_scalar(goal):
            need(self.plausible(goal))
            return self.scalar(goal, seconds=seconds)
        if goal.op == "and":
            left = self.prove(goal.args[0], seconds)
            return rules.both(left, self.using(left).prove(goal.args[1], seconds))
        return need(self.reasoner.prove(goal, self.known))

    def easily(self, goal: Term) -> Fact | None:
        return attempt(self.prove, goal, SIDE_CONDITION)

    def decided(self, goal: Term) -> Fact:
        """The goal, which a method relies on. If it is not proved, that is a reason to take cases."""
        fact = self.easily(goal)
        for part in [] if fact else [*conditions(goal), *conjuncts(goal)]:
            if not part.quantified and not self.easily(part):
                self.doubt(part)
                break
        return need(fact)

    def evidence(self, *terms: Term) -> list[Fact]:
        return [self.prove(condition) for condition in dict.fromkeys(map(defined, terms)) if condition is not TRUE]

    def all_of(self, formulas: Iterable[Term], *at_hand: Fact) -> list[Fact]:
        """Facts that state the conjuncts of the formulas, each of which may rest on the earlier ones."""
        facts, scope = list(at_hand), self.using(*at_hand)
        for part in (part for formula in formulas for part in conjuncts(formula)):
            if part.plain not in analysis.stated(facts):
                facts.append(scope.prove(part))
                scope = scope if is_scalar(part) else scope.using(facts[-1])
        return facts

    def lemma(self, name: str, *values: Term, at_hand: Sequence[Fact] = ()) -> Fact:
        """The conclusion of a lemma at these values. Hypotheses that are not at hand are proved."""
        general = lemmas.statement_for(name, values)
        formula = general.formula
        for _ in values:
            formula = formula.args[0]
        formula = reduced(filled(formula, *values))
        hypothesis, conclusion = formula.args if formula.op == "implies" else (TRUE, formula)
        earlier = {part.plain for part in conjuncts(conclusion)}
        owed = [c for part in conjuncts(conclusion) for c in conditions(part) if c.plain not in earlier]
        return analysis.conclude(general, values, self.all_of([hypothesis, *owed], *at_hand))

    def under(self, hypothesis: Term, step: Callable[[Scope], Fact]) -> Fact:
        """`hypothesis => A`, where the step proves A."""
        return rules.discharge(hypothesis, step(self.assuming(hypothesis)), self.evidence(hypothesis))

    def throughout(self, x: Term, guard: Term, step: Callable[[Scope], Fact]) -> Fact:
        return rules.generalize(x, self.under(guard, step))

    def at(self, general: Fact, x: Term) -> Fact:
        """A, from `forall x: H => A` at a value that meets H."""
        fact = rules.specialize(general, [x], self.evidence(x))
        return rules.detach(fact, self.prove(fact.formula.args[0]))

    def obtain(self, existence: Fact, step: Callable[[Scope, Term, Fact], Fact]) -> Fact:
        """What the step proves from a new name for the thing that exists, and from the fact about it."""
        formula = existence.formula
        var = self.fresh(formula.name, formula.data[1], formula, *existence.hypotheses)
        about = rules.assume(body_at(formula, var))
        inner = self.using(about).mentioning(var)
        return rules.choose(existence, var, step(inner, var, about))

    def exhibit(self, goal: Term, values: Sequence[Term], step: Callable[[Term], Fact]) -> Fact:
        """An `exists` goal at these values for its leading variables, where the step proves what is left."""
        if not values:
            return step(goal)
        fact = self.exhibit(reduced(body_at(goal, values[0])), values[1:], step)
        return rules.exhibit(goal, values[0], fact, self.evidence(goal))

    def cases(self, condition: Term, step: Callable[[Scope], Fact]) -> Fact:
        other = opposite(condition)
        if condition.op in ("gt", "lt") and self.easily(opposite(make(_MIRROR[condition.op], *condition.args))):
            other = make("eq", *condition.args)
        either = self.scalar(make("or", condition, other), seconds=SIDE_CONDITION)
        return rules.cases(either, step(self.assuming(condition)), step(self.assuming(other)))

    def absurd(self, *facts: Fact) -> Fact:
        """`false`, from facts that contradict each other."""
        return need(self.reasoner.leaves.prove(FALSE, facts, SIDE_CONDITION))

    def by_contradiction(self, goal: Term, step: Callable[[Scope], Fact]) -> Fact:
        """The goal, where the step proves `false` from its opposite."""
        return self.follows(goal, self.under(opposite(goal), step))
