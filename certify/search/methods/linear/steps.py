"""Small steps of proof from one set of facts. A step that cannot be taken raises `Stuck`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ....kernel.errors import Rejected
from ....kernel.logic import rules
from ....kernel.logic.functions import applied, filled, reduced, spine
from ....kernel.logic.rules import Fact
from ....kernel.scalar import Step, defined
from ....kernel.scalar.domains import conditions
from ....kernel.terms import REAL, TRUE, Sort, Term, conjuncts, make, variable
from ...logic.context import parts
from .. import lemmas
from ..reasoner import Reasoner

SCALAR_SECONDS = 0.1  # for one call of the scalar prover
_GIVEN = Step("claim", (), ())  # the scalar proof of a goal that is among the premises or their conditions
_EXPANDING = (
    *("inner_bilinear", "matrix_linear", "matrix_operations", "zero_action", "entry_linear", "trace_linear"),
    *("transpose_twice", "transpose_sum", "transpose_multiple", "transpose_product", "transpose_outer"),
    *("transpose_zero", "transpose_eye", "transpose_inverse"),
)


class Stuck(Rejected):
    """A step could not be proved."""


class Pending(NamedTuple):
    """A formula, and a way to prove it. Most are never used, so the proof waits until it is asked for."""

    formula: Term
    prove: Callable[[], Fact]


def ready(fact: Fact) -> Pending:
    return Pending(fact.formula, lambda: fact)


def required(fact: Fact | None) -> Fact:
    if fact is None:
        raise Stuck("a step is not proved")
    return fact


@cache
def truth() -> Fact:
    return required(Reasoner(1.0, ()).leaves.prove(TRUE, (), 1.0))


def conditions_of(fact: Fact) -> list[Fact]:
    """What must be so for the fact's terms to be defined."""
    return [rules.leaf([fact], condition, _GIVEN) for condition in conditions(fact.formula)]


@cache
def linear_equations() -> tuple[Fact, ...]:
    """The equations that multiply out inner products, traces, entries and the action of matrices."""
    return tuple(map(lemmas.statement, _EXPANDING))


def conclusion_at(formula: Term, values: Sequence[Term]) -> Term:
    """What `forall x: H => ...` concludes at these values."""
    for _ in values:
        while formula.op == "implies":
            formula = formula.args[1]
        formula = formula.args[0]
    while formula.op == "implies":
        formula = formula.args[1]
    return reduced(filled(formula, *values))


@lru_cache(maxsize=256)
def _congruence(head: Term, sorts: tuple[Sort, ...], changed: tuple[int, ...]) -> Fact:
    """`forall xs, ys: x = y => ... => head(xs) = head(ys)`, with a y for each changed position."""
    olds = [variable(f"{head.name}_old{i}", sort) for i, sort in enumerate(sorts)]
    news = {i: variable(f"{head.name}_new{i}", sorts[i]) for i in changed}
    equations = [make("eq", olds[i], new) for i, new in news.items()]
    goal = make("eq", applied(head, *olds), applied(head, *(news.get(i, old) for i, old in enumerate(olds))))
    fact = rules.rewrite(truth(), [rules.assume(equation) for equation in equations], goal, ())
    for equation in reversed(equations):
        fact = rules.discharge(equation, fact, ())
    for var in reversed([*olds, *news.values()]):
        fact = rules.generalize(var, fact)
    return fact


class Steps:
    def __init__(self, reasoner: Reasoner, known: Sequence[Fact]) -> None:
        self.reasoner, self.known = reasoner, tuple(known)
        self._settled: dict[Term, Fact | None] = {}
        self._sources: dict[Term, Fact] = {}  # for a condition of definedness, a fact that implies it
        self._variables: list[Term] = []
        for fact in known:
            self.note(fact)

    def fresh(self, name: str, sort: Sort, *terms: Term) -> Term:
        self._variables.append(self.reasoner.fresh(name, sort, self.known, *terms, *self._variables))
        return self._variables[-1]

    def note(self, fact: Fact) -> Fact:
        """Remember a fact, and that its terms are defined."""
        self._settled[fact.formula.plain] = fact
        for condition in conditions(fact.formula):
            self._sources.setdefault(condition.plain, fact)
        return fact

    def shown(self, goal: Term) -> Fact | None:
        """A side condition, such as a hypothesis of a lemma."""
        if goal.plain not in self._settled:
            self._settled[goal.plain] = self._show(goal)
        return self._settled[goal.plain]

    def _show(self, goal: Term) -> Fact | None:
        if goal.plain in self._sources:
            return rules.leaf([self._sources[goal.plain]], goal, _GIVEN)
        if goal.op == "and":
            left = self.shown(goal.args[0])
            right = left and self.shown(goal.args[1])
            return rules.both(left, right) if left and right else None
        return self.reasoner.prove(goal, self.known)

    def evidence(self, *terms: Term) -> list[Fact]:
        wanted = dict.fromkeys(map(defined, terms))
        return [required(self.shown(condition)) for condition in wanted if condition is not TRUE]

    def scalar(self, goal: Term, *facts: Fact) -> Fact:
        """The goal from just these facts, by the scalar prover."""
        return required(self.reasoner.leaves.prove(goal, facts, SCALAR_SECONDS))

    # ---- General facts

    def instance(self, fact: Fact, *values: Term, given: Sequence[Fact] = ()) -> Fact:
        """The conclusion of `forall x: H => ...` at the values. Its hypotheses are among `given`, or are proved."""
        at_hand = {premise.formula.plain: premise for premise in given}

        def premise(formula: Term) -> Fact:
            if formula.op == "and" and formula.plain not in at_hand:
                return rules.both(*map(premise, formula.args))
            return at_hand.get(formula.plain) or required(self.shown(formula))

        waiting = list(values)
        while waiting or fact.formula.op == "implies":
            if fact.formula.op == "implies":
                fact = rules.detach(fact, premise(fact.formula.args[0]))
                continue
            count, body = 0, fact.formula
            while body.op == "forall" and count < len(waiting):
                count, body = count + 1, body.args[0]
            if not count:
                raise Stuck("there are more values than variables")
            fact, waiting = rules.specialize(fact, waiting[:count], self.evidence(*waiting[:count])), waiting[count:]
        return fact

    def lemma(self, name: str, *values: Term, given: Sequence[Fact] = ()) -> Fact:
        return self.instance(lemmas.statement_for(name, values), *values, given=given)

    def pending(self, general: str | Fact, *values: Term) -> list[Pending]:
        """The conjuncts of what a lemma, or a general fact, concludes at the values."""
        fact = lemmas.statement_for(general, values) if isinstance(general, str) else general
        whole = cache(lambda: [self.note(part) for part in parts(self.instance(fact, *values))])
        formulas = conjuncts(conclusion_at(fact.formula, values))
        return [Pending(formula, lambda i=i: whole()[i]) for i, formula in enumerate(formulas)]  # type: ignore[misc]

    def for_all(self, var: Term, guard: Term | None, fact: Fact) -> Fact:
        """`forall var: guard => ...`, from a fact that was proved for the variable under the guard."""
        return rules.generalize(var, fact if guard is None else rules.discharge(guard, fact, self.evidence(guard)))

    # ---- Equations

    def same(self, term: Term) -> Fact:
        return rules.rewrite(truth(), (), make("eq", term, term), self.evidence(term))

    def chain(self, first: Fact, *others: Fact) -> Fact:
        """`a = c` from `a = b` and `b = c`."""
        for second in others:
            (a, b), c = first.formula.args, second.formula.args[1]
            if a is b or b is c:
                first = second if a is b else first
            else:
                sort = b.sort if a.sort == b.sort == c.sort else REAL
                general = lemmas.statement("same_as_same", {"'a": sort})
                first = self.instance(general, a, b, c, given=[first, second])
        return first

    def congruent(self, left: Term, right: Term, equal: Callable[[Term, Term], Fact]) -> Fact:
        """`left = right` for two values of one function, where `equal` equates the arguments that differ."""
        (head, olds), news = spine(left), spine(right)[1]
        changed = tuple(i for i, (old, new) in enumerate(zip(olds, news, strict=True)) if old.plain is not new.plain)
        if not changed:
            return self.same(left)
        sorts, sort = [], head.sort
        for _ in olds:
            sorts.append(sort.args[0])
            sort = sort.args[1]
        general = _congruence(head, tuple(sorts), changed)
        given = [equal(olds[i], news[i]) for i in changed]
        return self.instance(general, *olds, *(news[i] for i in changed), given=given)

    def restated(self, fact: Fact, goal: Term, *extra: Fact) -> Fact:
        """The goal, from a fact that differs from it only in how far it is multiplied out."""
        if fact.formula.plain is goal.plain:
            return fact
        equations = (*extra, *linear_equations())
        used = [*self.reasoner.normal(fact.formula, equations)[1], *self.reasoner.normal(goal, equations)[1]]
        return rules.rewrite(fact, [e for e in equations if e in used], goal, self.evidence(goal))
