"""The smaller fact that is left of a link when all that its two sides share is taken away."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from certify.kernel.logic.functions import applied, reduced, spine
from certify.kernel.scalar.domains import unused
from certify.kernel.terms import RELATIONS, SCALARS, Term, bind, body_at, make, number, subterms

from .relevance import sides

_REVERSED = {"le": "ge", "ge": "le", "lt": "gt", "gt": "lt", "eq": "eq", "ne": "ne"}
_INCREASING = ("sqrt", "exp", "log", "log2")
Part = tuple[Term, bool]  # with whether it is subtracted, or divided by


def _parts(term: Term, join: str, split: str, inverted: bool = False) -> Iterator[Part]:
    if term.op in (join, split):
        yield from _parts(term.args[0], join, split, inverted)
        yield from _parts(term.args[1], join, split, inverted != (term.op == split))
    elif term.op == "neg" and join == "add":
        yield from _parts(term.args[0], join, split, not inverted)
    elif term is not number(int(join == "mul")):
        yield term, inverted


def _without_shared(left: Term, right: Term, join: str, split: str) -> tuple[list[Part], list[Part]] | None:
    """The terms, or the factors, that only one side has. None if they share none."""
    mine, theirs = list(_parts(left, join, split)), list(_parts(right, join, split))
    kept = []
    for term, inverted in mine:
        same = next((part for part in theirs if part[0].plain is term.plain and part[1] == inverted), None)
        if same:
            theirs.remove(same)
        else:
            kept.append((term, inverted))
    return None if len(kept) == len(mine) else (kept, theirs)


def _joined(parts: list[Part], join: str, split: str) -> Term:
    unit = number(int(join == "mul"))
    if not parts:
        return unit
    (first, inverted), *rest = sorted(parts, key=lambda part: part[1])
    if inverted:
        first = make("div", unit, first) if join == "mul" else make("neg", first)
    return reduce(lambda whole, part: make(split if part[1] else join, whole, part[0]), rest, first)


def _stripped(op: str, left: Term, right: Term) -> Term:
    """A relation from which `left op right` follows, if the shared factors are positive."""
    for join, split in (("add", "sub"), ("mul", "div")) if left.sort in SCALARS else ():
        if rest := _without_shared(left, right, join, split):
            if all(len(parts) == 1 and parts[0][1] for parts in rest):
                return _stripped(_REVERSED[op], rest[0][0][0], rest[1][0][0])
            return _stripped(op, *(_joined(parts, join, split) for parts in rest))
    if left.op == right.op and left.args and (inner := _inside(op, left, right)):
        return inner
    return make(op, left, right)


def _inside(op: str, left: Term, right: Term) -> Term | None:
    """The relation between the arguments of one increasing function, sum or mean."""
    same_limits = all(a.plain is b.plain for a, b in zip(left.args[1:], right.args[1:], strict=True))
    if left.op in _INCREASING or (left.op == "pow" and same_limits and left.args[1].op == "num"):
        return _stripped(op, left.args[0], right.args[0])
    if left.op == "sum" and same_limits:
        i = unused(left.data[1], left, right, stem=left.name or "i")
        inside = make("and", make("le", left.args[1], i), make("le", i, left.args[2]))
        return bind("forall", i, make("implies", inside, _stripped(op, body_at(left, i), body_at(right, i))))
    (f, mine), (g, theirs) = spine(left), spine(right)
    if f is g and f.op == "symbol" and f.name == "mean" and mine[0] is theirs[0]:
        w = unused(mine[1].sort.args[0], left, right, stem="w")
        return bind("forall", w, _stripped(op, *(reduced(applied(args[1], w)) for args in (mine, theirs))))
    differing = [(a, b) for a, b in zip(mine, theirs, strict=False) if a.plain is not b.plain]
    if f is g and op == "eq" and len(differing) == 1 and differing[0][0].sort.name not in ("->", "bool"):
        return _stripped(op, *differing[0])
    return None


def core(goal: Term) -> Term | None:
    """None if nothing much can be taken away."""
    if goal.op == "forall":
        var = unused(goal.data[1], goal, stem=goal.name)
        inner = core(body_at(goal, var))
        return inner and (bind("forall", var, inner) if var in inner.free else inner)
    if goal.op not in RELATIONS:
        return None
    found = _stripped(goal.op, *goal.args)
    return found if found.free and len(subterms(*sides(found))) < len(subterms(*goal.args)) else None
