"""Choosing the facts to offer the scalar prover. A call that fails costs far more than one that succeeds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ...kernel.scalar.translation import skeleton
from ...kernel.terms import INTEGER, RELATIONS, Term, body_at, conjuncts, variable
from .shapes import RING, is_opaque, is_scalar

SOLVED = 2  # the pull on an unknown that is one side of an equation
Key = Term | str  # a variable; or a kind of opaque term, which is the term without the numbers in it


@lru_cache(maxsize=40_000)
def pulls(term: Term, sign: int = 1) -> tuple[tuple[Key, int], ...]:
    """Each unknown of a formula, with 1 if making it large enough makes the formula hold, -1 if making it small enough
    does, and 0 if that is not plain."""
    op, args = term.op, term.args
    if op == "var" or is_opaque(term):
        kind, places = skeleton(term)
        return (kind if args else term, sign), *(pull for place in places for pull in pulls(place, 0))
    signs = [0] * len(args)
    if op in ("ge", "gt", "sub"):
        signs = [sign, -sign]
    elif op in ("le", "lt") or (op == "implies" and sign > 0):
        signs = [-sign, sign]
    elif op == "add" or op == ("or" if sign > 0 else "and"):
        signs = [sign, sign]
    elif op in ("neg", "not"):
        signs = [-sign]
    elif op in ("mul", "div") and args[op == "div"].op == "num":
        signs = [sign if args[op == "div"].data > 0 else -sign] * 2
    elif op == "eq" and sign > 0:
        signs = [SOLVED * (arg.op in ("var", "apply") and (arg.sort != INTEGER or _whole(args))) for arg in args]
    elif op == "sum":
        args = (body_at(term, variable("?", INTEGER)), *args[1:])
    return tuple(dict.fromkeys(pull for arg, way in zip(args, signs, strict=True) for pull in pulls(arg, way)))


def _whole(terms: Iterable[Term]) -> bool:
    return all(term.sort == INTEGER for term in terms)


def connected(goal: Term, near: Sequence[Term], formulas: Sequence[Term], rounds: int) -> list[Term]:
    """The formulas that a chain of shared unknowns links to the goal, or to those `near` it.

    One with opaque terms must be linked through one of them, or through a variable that it bounds outright: it is not
    about the variables that merely occur in it.
    """
    reached = {key for formula in (goal, *near) for key, _ in pulls(formula)}
    chosen: set[Term] = set()
    for last in [False] * rounds + [True]:
        found = []
        for formula in formulas:
            if formula not in chosen:
                keys = pulls(formula)
                if last:  # only what speaks of nothing new
                    linked = all(key in reached for key, _ in keys)
                else:
                    scalar = is_scalar(formula)
                    linked = any(key in reached and (scalar or way or isinstance(key, str)) for key, way in keys)
                found += [formula] * linked
        chosen.update(found)
        reached.update(key for formula in found for key, _ in pulls(formula))
    return [formula for formula in formulas if formula in chosen]


def needed(goal: Term, formulas: Sequence[Term]) -> list[Term]:
    """The formulas, without the redundant ones and those that can all be met by moving one unknown of their own."""
    known = {formula.plain for formula in formulas}
    kept = [f for f in formulas if f.op != "implies" or not known.issuperset(conjuncts(f.plain.args[1]))]
    fixed = {key for key, _ in pulls(goal)}
    while True:
        ways: dict[Key, list[int]] = {}
        for formula in kept:
            for key, way in pulls(formula):
                ways.setdefault(key, []).append(way)
        free = {key for key, found in ways.items() if set(found) in ({1}, {-1}) or found == [SOLVED]} - fixed
        if not free:
            return kept
        kept = [formula for formula in kept if all(key not in free for key, _ in pulls(formula))]


def _exposed(term: Term) -> list[Term]:
    """The opaque terms that a comparison adds, subtracts or multiplies, whose size therefore matters."""
    if term.op == "apply":
        return [term]
    return [part for arg in term.args for part in _exposed(arg)] if term.op in RING or term.op in RELATIONS else []


def _occurrences(term: Term) -> list[Term]:
    """The opaque terms of a formula, each as often as it occurs outside the others."""
    return [term] if term.op == "apply" else [part for arg in term.args for part in _occurrences(arg)]


def within_reach(goal: Term, formulas: Sequence[Term]) -> bool:
    """A quick guess that the scalar prover has a chance: each opaque term of the goal is met a second time."""
    if is_scalar(goal) or goal.depth > 20 or not (goal.op in RELATIONS or goal.op == "apply"):
        return True
    counts = Counter(skeleton(part)[0] for part in _occurrences(goal))
    lonely: set[Key] = {kind for part in _exposed(goal) if counts[kind := skeleton(part)[0]] == 1}
    if goal.op in RELATIONS:
        left, right = ({key for key, _ in pulls(side, 0)} for side in goal.args)
        lonely -= left & right
    return lonely <= {key for formula in formulas for key, _ in pulls(formula)}
