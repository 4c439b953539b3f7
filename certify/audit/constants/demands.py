"""What a proof's checks ask of its constants, each as a few small claims from which a value can be read."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...kernel.terms import Claim, Term, conjuncts, rewrite, substitute, subterms
from ...language.outline import Item, Outline
from ...search.logic.shapes import is_scalar
from ..claims import claims

ORDERS = ("le", "lt", "ge", "gt")
MAX_REPLACEMENTS = 3


class Demand(NamedTuple):
    item: Item
    claim: Claim  # under every earlier fact
    hypotheses: tuple[Term, ...]  # the scalar facts that do not just follow from those before them
    complete: bool  # no other fact is known, so a point that meets the hypotheses is a real case of the theorem


def put(claim: Claim, values: Mapping[Term, Term]) -> Claim:
    return Claim(tuple(substitute(a, values) for a in claim.assumptions), substitute(claim.goal, values))


def unquantified(claim: Claim) -> Claim:
    """Without the facts that the scalar prover cannot use."""
    return claim._replace(assumptions=tuple(a for a in claim.assumptions if not a.quantified))


def demands(outline: Outline, values: Mapping[Term, Term]) -> list[Demand]:
    """Every check, with these values for some of the constants."""
    found, consequences = [], set[Term]()
    for item, claim in claims(outline):
        claim = put(claim, values) if values else claim
        hypotheses = tuple(a for a in claim.assumptions if a not in consequences and is_scalar(a))
        complete = all(map(is_scalar, (*claim.assumptions, claim.goal)))
        found.append(Demand(item, claim, hypotheses, complete))
        if complete and not item.hints:
            consequences.update(set(conjuncts(claim.goal)) - set(hypotheses))
    return found


def connected(goal: Term, facts: Sequence[Term], constants: Collection[Term]) -> Claim:
    """The goal under the facts that share a variable with it, directly or through each other."""
    reached = set(goal.free).difference(constants)
    while more := {v for f in facts if not reached.isdisjoint(f.free) for v in f.free}.difference(reached, constants):
        reached |= more
    return Claim(tuple(f for f in facts if not reached.isdisjoint(f.free)), goal)


def view(demand: Demand, goal: Term, constants: Collection[Term]) -> Claim:
    """A goal under the hypotheses that bear on it. In a long proof about objects, only those on its own variables."""
    if demand.complete:
        return connected(goal, demand.hypotheses, constants)
    own = [h for h in demand.hypotheses if h.free.difference(constants) <= goal.free and goal.free & h.free]
    return connected(goal, [h for h in own if not any(t.op == "sum" for t in subterms(h))], constants)


def relaxations(demand: Demand, goal: Term, constant: Term) -> Iterator[Term]:
    """The goal with one of its parts after another replaced by the latest bound on it, as a chain would go on."""
    facts = [f for f in reversed(demand.claim.assumptions) if f.op in (*ORDERS, "eq") and constant not in f.free]
    for _ in range(MAX_REPLACEMENTS):
        parts = {t.plain for t in subterms(goal)}
        pairs = [
            (fact, old, new)
            for fact in facts
            for old, new in (fact.args, fact.args[::-1])
            if old.free and new.free and old.plain in parts and old.free - new.free and new.sort.name != "extended"
        ]
        if not pairs:
            return
        fact, old, new = min(pairs, key=lambda pair: is_scalar(pair[1]))
        facts.remove(fact)
        goal = rewrite(goal, lambda t, _, old=old, new=new: new if t.plain is old.plain else None)  # type: ignore[misc]
        yield goal


def goals(demand: Demand, constant: Term) -> Iterator[Term]:
    """Scalar goals from which to read the constant, the most faithful first."""
    for goal in conjuncts(demand.claim.goal):
        if constant in goal.free or constant not in demand.claim.goal.free:
            yield from filter(is_scalar, (goal, *relaxations(demand, goal, constant)))
