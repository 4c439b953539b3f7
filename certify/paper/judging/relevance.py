"""Ordering the facts in scope by how likely a step is to rest on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from certify.kernel.logic.functions import spine
from certify.kernel.terms import BINDERS, RELATIONS, SCALARS, Term, number, subterms
from certify.search.logic.shapes import is_scalar

from ..model import Premise


def _conclusion(formula: Term) -> Term:
    while formula.op in ("forall", "implies"):
        formula = formula.args[-1]
    return formula


def sides(formula: Term) -> tuple[Term, ...]:
    """The two sides of the relation that a formula ends in, or else the formula."""
    conclusion = _conclusion(formula)
    return conclusion.args if conclusion.op in RELATIONS else (formula,)


def is_equation(formula: Term) -> bool:
    return _conclusion(formula).op == "eq"


@lru_cache(maxsize=1 << 14)
def _outline(term: Term) -> object:
    """A term with its bound variables and constant factors blurred, so that it is known again under a binder."""
    if term.op == "bound":
        return "_"
    return (term.op, term.data if not term.args else None, *map(_outline, term.args))


@lru_cache(maxsize=1 << 12)
def features(term: Term) -> frozenset[object]:
    """The variables of a term, and its parts that are more than arithmetic."""
    parts = [t for t in subterms(term) if t.op == "var" or (t.args and t.sort.name != "->" and not is_scalar(t))]
    whole = [t for t in parts if t.op == "var" or t.op not in ("add", "sub", "mul", "div", "neg", *RELATIONS)]
    return frozenset(_outline(t) for t in whole if spine(t)[0].op != "symbol" or spine(t)[0].name not in "+*")


def changed(goal: Term) -> frozenset[object]:
    """What only one side of a link has."""
    parts = [features(side) for side in sides(goal)]
    return parts[0] ^ parts[-1] or parts[0]


@lru_cache(maxsize=1 << 12)
def is_bound(formula: Term) -> bool:
    """Whether a fact is a short one about numbers, such as a range of a parameter. Those cost little to carry."""
    names = {t for t in subterms(formula) if t.op == "var"}
    return (
        len(subterms(formula)) <= 16
        and all(var.sort in SCALARS or var.sort.name == "->" for var in names)
        and all(t.op != "symbol" and t.op != "sum" for t in subterms(formula))
    )


def is_range(formula: Term) -> bool:
    """Whether a fact only compares one symbol with numbers."""
    return len(formula.free) == 1 and formula.op != "eq"


def is_setting(fact: Premise) -> bool:
    """A symbol that is set to a number far from the link is a loop's start, an example or an experiment."""
    formula = fact.formula
    return fact.rank >= 3 and formula.op == "eq" and formula.args[0].op == "var" and not formula.args[1].free


def is_degenerate(fact: Premise) -> bool:
    """A line about two things, taken where they are one. The paper most likely meant them to differ."""
    for term in subterms(fact.formula):
        function, args = spine(term)
        if term.op == "sub" and term.args[0] is term.args[1]:
            return True
        if function.op == "symbol" and function.name == "+" and len(args) == 2:
            factor = spine(args[1])[1]
            if len(factor) == 2 and factor[0] is number(-1) and factor[1] is args[0]:
                return True
    return False


@lru_cache(maxsize=1 << 12)
def _quantities(term: Term) -> frozenset[object]:
    """The outermost parts of a formula that are more than arithmetic: what a proof must cancel."""
    if term.op == "apply" or (term.op in BINDERS and term.op != "forall"):
        return frozenset([_outline(term)])
    return frozenset().union(*map(_quantities, term.args))


def ranked(goal: Term, facts: Sequence[Premise]) -> list[Premise]:
    """First the facts that speak of what the step changes and of little else, and those that are near or cited.

    A step that joins several lines cancels a quantity with each. So the next fact is about what is still uncancelled.
    """
    wanted, present = changed(goal), features(goal)

    def relevance(fact: Premise) -> float:
        own = features(fact.formula)
        covered = len(own & wanted) / (1 + len(wanted))
        focused = len(own & present) / (1 + len(own))
        nearness = (0.5, 0.35, 0.25, 0.1, 0.05)[min(fact.rank, 4)]
        return covered + focused + nearness - 0.3 * (fact.formula.op == "forall" and fact.formula.data[1] in SCALARS)

    def is_remote(fact: Premise) -> bool:
        """A far fact that is mostly about other things is one more unknown for every unknown that it settles."""
        own = features(fact.formula)
        return fact.rank >= 3 and not is_bound(fact.formula) and len(own - present) > 6 + 2 * len(own & present)

    scores = {fact: relevance(fact) for fact in facts if not is_remote(fact)}
    seen = _quantities(goal)
    uncancelled = _quantities(sides(goal)[0]) ^ _quantities(sides(goal)[-1])

    def worth(fact: Premise) -> float:
        own = _quantities(fact.formula)
        return scores[fact] + 0.6 * min(len(own & uncancelled), 2) - 0.25 * min(len(own - seen), 3)

    order = []
    while scores:
        order.append(best := max(scores, key=worth))
        del scores[best]
        if not is_bound(best.formula):
            own = _quantities(best.formula)
            uncancelled, seen = (uncancelled - own) | (own - seen), seen | own
    return order
