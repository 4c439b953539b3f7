"""A comparison of finite sums: choosing a range, an order of summation, or an induction."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ....kernel.logic.functions import spine
from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, RELATIONS, SCALARS, Term, body_at, make, subterms, variable
from ..reasoner import Reasoner
from . import ranges
from .expansion import is_bent
from .general import by_operator, is_new, through_fact
from .induction import by_induction, recursive
from .shapes import body_of, difference, families, find, law_of
from .steps import Known, by_cases, glance, in_use, rewriting, using
from .summation import Summation


def by_sums(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    sums = sums_in(goal)
    fresh = [t for t in sums if is_new(reasoner, goal, t) and (families(t) or t.sort == VEC)]
    if not fresh or _is_for_means(reasoner, goal, known, sums):
        return None
    summed = frozenset[Term]().union(*map(families, sums))
    unsummed = families(goal) - summed
    if unsummed and (fact := through_fact(reasoner, goal, known, partial(_is_sum_of, unsummed))):
        return fact
    last, bent = _last_terms(goal, sums), is_bent(goal, sums)
    unrolls = (unsummed | last) & recursive(known) and (bent or not _telescopes(known, summed))
    if unrolls or any(map(_holds_partial_sum, fresh)):
        return by_induction(reasoner, goal, known) or _with_sums(reasoner, goal, known, fresh, sums)
    if fact := _with_sums(reasoner, goal, known, fresh, sums):
        return fact
    # To a goal that is linear in its sums and speaks of nothing else, induction adds nothing.
    return by_induction(reasoner, goal, known) if bent or last or families(goal) & recursive(known) else None


def _last_terms(goal: Term, sums: Sequence[Term]) -> frozenset[Term]:
    """The sequences of which the goal has a term at the upper end of a sum."""
    limits = frozenset[Term]().union(*(t.args[2].free for t in sums))
    terms = find(lambda t: t.op == "apply" and t.args[0].op == "var" and t.args[1].free & limits, goal)
    return frozenset(t.args[0] for t in terms)


def _telescopes(known: Known, summed: frozenset[Term]) -> bool:
    """Whether a general inequality relates the summed sequences to others, as a descent lemma does."""
    general = (fact.formula for fact in known if fact.formula.op == "forall" and recursive([fact]))
    return any(families(f) & summed and not any(t.op == "eq" for t in subterms(f)) for f in general)


def sums_in(goal: Term) -> list[Term]:
    return find(lambda t: t.op == "sum" and t.sort in (*SCALARS, VEC), goal)


def _is_for_means(reasoner: Reasoner, goal: Term, known: Known, sums: Sequence[Term]) -> bool:
    """Whether the method for means should go first: to put sums of means inside one mean."""
    means = [t for t in find(law_of, goal) if is_new(reasoner, goal, t)]
    summed = frozenset[Term]().union(*(families(t) for t in sums if any(map(law_of, subterms(t.args[0])))))
    general = (fact.formula for fact in known if fact.formula.op == "forall" and families(fact.formula) & summed)
    about_means = any(t.op in RELATIONS and any(map(law_of, subterms(t))) for t in subterms(*general))
    return bool(means and summed) and not about_means


def _is_sum_of(sequences: frozenset[Term], t: Term) -> bool:
    return t.op == "sum" and not families(t).isdisjoint(sequences)


def _holds_partial_sum(t: Term) -> bool:
    """Whether each term is a function, not a linear one, of the sum of some terms up to it."""
    bent = (part for part in subterms(t.args[0]) if part.op in ("div", "sqrt", "log", "pow") and part.loose)
    return any(inner.op == "sum" and inner.args[2].loose for part in bent for inner in subterms(part))


def _with_sums(
    reasoner: Reasoner, goal: Term, known: Known, fresh: Sequence[Term], sums: Sequence[Term]
) -> Fact | None:
    for change in (ranges.splits, ranges.reversals):
        if change not in in_use(reasoner) and (equation := next(change(reasoner, sums, known), None)):
            with using(reasoner, [change] if change is ranges.reversals else []):
                if fact := rewriting(reasoner, goal, known, [equation]):
                    return fact
    inner_only = [t for t in fresh if _inner_terms_only(t)] if goal.op != "eq" else []
    if fact := _swapped(reasoner, goal, known, inner_only[:1] if len(inner_only) == 1 else []):
        return fact
    for model in _shortest(fresh)[:2]:
        if fact := _over(reasoner, goal, known, model):
            return fact
    return _swapped(reasoner, goal, known, fresh)


def _inner_terms_only(t: Term) -> bool:
    """Whether this is a double sum whose unknown terms depend on the inner index alone."""
    i = variable("§", INTEGER)
    unknown = [part for part in subterms(body_at(t, i)) if part.op == "apply" and spine(part)[0].op == "var"]
    return all(part.loose and i not in part.free for part in unknown if len(spine(part)[1]) == 1)


def _swapped(reasoner: Reasoner, goal: Term, known: Known, sums: Sequence[Term]) -> Fact | None:
    if ranges.swaps in in_use(reasoner):
        return None
    with using(reasoner, [ranges.swaps]):
        attempts = (rewriting(reasoner, goal, known, [equation]) for equation in ranges.swaps(reasoner, sums, known))
        return next(filter(None, attempts), None)


def _shortest(sums: Sequence[Term]) -> list[Term]:
    """One sum for each range, but for the ranges that have only a few more terms than another."""
    found: list[Term] = []
    for t in sums:
        for position, other in enumerate(found):
            early, late = difference(other.args[1], t.args[1]), difference(t.args[2], other.args[2])
            if early is not None and late is not None:
                found[position] = t if early + late < 0 else other
                break
        else:
            found.append(t)
    return found


def _over(reasoner: Reasoner, goal: Term, known: Known, model: Term) -> Fact | None:
    low, high = model.args[1:]
    ordered = make("le", low, high)

    def prove_case(case: Fact) -> Fact | None:
        local = (*known, case)
        if case.formula is ordered:
            summation = Summation(reasoner, local, goal, model)
            fact = by_operator(summation, goal)
            return _after_first(reasoner, goal, local, model) if summation.overhangs and not fact else fact
        return _when_empty(reasoner, goal, local, model)

    if fact := glance(reasoner, ordered, known):
        return prove_case(fact)
    either = glance(reasoner, make("or", make("lt", high, low), ordered), known)
    return either and by_cases(reasoner, goal, known, either, prove_case)


def _after_first(reasoner: Reasoner, goal: Term, known: Known, model: Term) -> Fact | None:
    """The goal with the first term taken off each sum over the model's range."""
    if _after_first in in_use(reasoner):
        return None
    sums = [t for t in sums_in(goal) if t.args[1:] == model.args[1:] and t.sort in SCALARS]
    facts = (reasoner.lemma("sum_without_first", body_of(t), *t.args[1:], known=known) for t in sums)
    with using(reasoner, [_after_first]):
        return rewriting(reasoner, goal, known, [reasoner.tidied(fact) for fact in facts if fact])


def _when_empty(reasoner: Reasoner, goal: Term, known: Known, model: Term) -> Fact | None:
    """Sums over the empty range are 0, and those that are longer by a term are that term."""
    low, high = model.args[1:]
    equations = []
    for t in find(lambda t: t.op == "sum" and t.sort in (*SCALARS, VEC), goal):
        early, late = difference(low, t.args[1]), difference(t.args[2], high)
        if early is not None and late is not None and early + late in (0, 1):
            name = "sum_single" if early + late else "sum_empty"
            fact = reasoner.lemma("vector_" * (t.sort == VEC) + name, body_of(t), *t.args[1:], known=known)
            equations += [fact] if fact else []
    with using(reasoner, [t.plain for t in subterms(goal) if t.op == "sum"]):
        return rewriting(reasoner, goal, known, equations)
