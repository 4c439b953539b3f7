"""Steps of proof that the methods for sums and for means have in common."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import FALSE, Term, body_at, make
from ...logic.context import parts
from ...logic.shapes import is_scalar
from .. import lemmas
from ..instances import tidy, untidy
from ..reasoner import GLANCE, Reasoner
from .shapes import ZERO, arguments, closed_terms, families, find, gap, is_comparison

MOST_INDICATORS = 6
Known = Sequence[Fact]
Attempt = Callable[[Reasoner, Term, Known], Fact | None]
_ADDING = {"ge": "signs_add", "gt": "positive_adds", "eq": "zeros_add"}
_IN_USE: WeakKeyDictionary[Reasoner, frozenset[Hashable]] = WeakKeyDictionary()


INDUCTION, THROUGH_FACT = "induction", "through a fact"  # steps that are too costly to try inside others


def in_use(reasoner: Reasoner) -> frozenset[Hashable]:
    """What the steps that wait for the present goal have dealt with. To take it up again would go in a circle."""
    return _IN_USE.get(reasoner, frozenset())


@contextmanager
def using(reasoner: Reasoner, things: Iterable[Hashable]) -> Iterator[None]:
    before = in_use(reasoner)
    _IN_USE[reasoner] = before.union(things)
    try:
        yield
    finally:
        _IN_USE[reasoner] = before


def by_lemma(
    reasoner: Reasoner, name: str, values: Sequence[Term], premises: Sequence[Fact | None], known: Known
) -> Fact | None:
    """The conclusion of a lemma, given a fact for each of its hypotheses in turn."""
    if not all(premises):
        return None
    fact = reasoner.specialized(lemmas.statement_for(name, values), values, known)
    for premise in premises:
        fact = fact and premise and rules.detach(fact, premise)
    return fact


def glance(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """A side condition, if the scalar prover sees it at once."""
    return reasoner.recall(goal, known) or reasoner.scalar(goal, known, GLANCE)


def indicators(*formulas: Term) -> list[Term]:
    return find(lambda t: arguments(t, "indicator"), *formulas)[:MOST_INDICATORS]


def indicator_values(reasoner: Reasoner, terms: Sequence[Term], known: Known) -> list[Fact]:
    """For each indicator: its event holds and it is 1, or its event fails and it is 0."""
    facts = (reasoner.lemma("indicator_value", *arguments(t, "indicator"), known=known) for t in terms)
    return [fact for fact in facts if fact]


def without_instances(known: Known) -> list[Fact]:
    """The facts, but for the instances of general ones. Those of an earlier goal would crowd out those of the next."""

    def is_instance(fact: Fact) -> bool:
        general = fact.hypotheses and all(h.op == "forall" or is_scalar(h) for h in fact.hypotheses)
        return bool(general and families(fact.formula) and not fact.formula.quantified and fact.formula.op != "apply")

    return [fact for fact in known if not is_instance(fact)]


def vanishing(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """A goal whose unknown terms are all multiplied by 0, which the reasoner would take to be out of reach."""
    near = [fact for fact in known if is_scalar(fact.formula) and fact.formula.free <= goal.free]
    evidence = reasoner.evidence([goal], known) if is_comparison(goal) else None
    return None if evidence is None else reasoner.leaves.prove(goal, [*near, *evidence], GLANCE / 2)


def concluded(
    reasoner: Reasoner, goal: Term, facts: Sequence[Fact], known: Known, seconds: float | None = None
) -> Fact | None:
    """The goal from facts that leave only algebra to be done, in numbers or in vectors."""
    formulas = (goal, *(fact.formula for fact in facts))
    everything = (*known, *facts, *(indicator_values(reasoner, indicators(*formulas), known) if facts else ()))
    has_vectors = any(t.sort == VEC for formula in formulas for t in closed_terms(formula))
    if has_vectors and (fact := reasoner.scalar(goal, everything, GLANCE) or reasoner.by("linear", goal, everything)):
        return fact
    return reasoner.scalar(goal, everything, seconds)


def added_up(reasoner: Reasoner, goal: Term, facts: Sequence[Fact], known: Known) -> Fact | None:
    """The goal, if it is the sum of facts that compare a term with 0. Checking that identity spares a search."""
    difference, relation = gap(goal)
    first, second = sorted(facts, key=lambda fact: fact.formula.op != "gt") if len(facts) == 2 else (facts[0], None)
    terms = first.formula.args[0], second.formula.args[0] if second else ZERO
    if same := concluded(reasoner, make("eq", difference, make("add", *terms)), [], known, 4 * GLANCE):
        second = second or reasoner.scalar(make("eq" if relation == "eq" else "ge", ZERO, ZERO), ())
        whole = by_lemma(reasoner, _ADDING[relation], (difference, *terms), [same, first, second], known)
        if fact := whole and reasoner.leaves.prove(goal, [whole], GLANCE):
            return fact
    return concluded(reasoner, goal, facts, known)


def by_cases(
    reasoner: Reasoner, goal: Term, known: Known, either: Fact, prove: Callable[[Fact], Fact | None]
) -> Fact | None:
    """The goal, by `prove` from each side of a disjunction in turn, unless that side is impossible."""
    found = []
    for side in either.formula.args:
        case = rules.assume(side)
        fact = prove(case) or _from_contradiction(reasoner, goal, (*known, case))
        if fact is None:
            return None
        found.append(fact)
    return rules.cases(either, *found)


def _from_contradiction(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    absurd = reasoner.scalar(FALSE, known, GLANCE)
    return absurd and reasoner.leaves.prove(goal, [absurd], GLANCE)


def split(reasoner: Reasoner, goal: Term, known: Known, first: Term, second: Term) -> Fact | None:
    """The goal in each of two cases, which plainly cover everything."""
    either = glance(reasoner, make("or", first, second), known)
    return either and by_cases(reasoner, goal, known, either, lambda case: reasoner.prove(goal, (*known, case)))


def rewriting(
    reasoner: Reasoner, goal: Term, known: Known, equations: Sequence[Fact], first: Attempt | None = None
) -> Fact | None:
    """The goal, after the equations have been used from left to right in it and in the facts.

    `first` is a way to try on the rewritten goal before the general one.
    """
    changed = [fact if fact.formula.quantified else reasoner.rewritten(fact, equations) for fact in known]
    normal, fact = reasoner.normal(goal, equations)[0], None
    if any(equation.formula.args[-1] is ZERO for equation in equations):
        fact = vanishing(reasoner, normal, changed)
    fact = fact or (first and first(reasoner, normal, changed)) or reasoner.again(normal, changed)
    return fact and reasoner.restored(goal, fact, equations, known)


def tidying(reasoner: Reasoner, goal: Term) -> list[Fact]:
    """Equations that add up the numerals in the goal's indices."""
    equations = (reasoner.leaves.prove(make("eq", t, tidy(t)), (), GLANCE) for t in untidy(goal))
    return [fact for fact in equations if fact]


def obtaining(
    reasoner: Reasoner, existence: Fact, goal: Term, known: Known, prove: Callable[[Term, Known], Fact | None]
) -> Fact | None:
    """The goal, by `prove` from a name for what exists and the facts about it."""
    formula = existence.formula
    var = reasoner.fresh(formula.name, formula.data[1], known, goal, formula)
    fact = prove(var, parts(rules.assume(body_at(formula, var))))
    return fact and rules.choose(existence, var, fact)
