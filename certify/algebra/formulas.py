"""Formulas taken apart into comparisons."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..kernel.terms import CONNECTIVES, Term, make

_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq", "true": "false", "false": "true"}


def negation(t: Term) -> Term:
    """The opposite of a formula, with `not` moved one step inward if it can be."""
    if t.op in _OPPOSITE:
        return make(_OPPOSITE[t.op], *t.args)
    if t.op not in CONNECTIVES:
        return t.args[0] if t.op == "not" else make("not", t)
    left, right = t.args
    return make("or" if t.op == "and" else "and", left if t.op == "implies" else make("not", left), make("not", right))


def clauses(formulas: Iterable[Term]) -> Iterator[Term]:
    """Comparisons and disjunctions, whose conjunction the formulas are."""
    for t in formulas:
        if t.op == "and":
            yield from clauses(t.args)
        elif t.op == "not" and negation(t.args[0]) is not t:
            yield from clauses([negation(t.args[0])])
        elif t.op == "implies":
            yield make("or", make("not", t.args[0]), t.args[1])
        elif t.op != "true":
            yield t


def options(formulas: Iterable[Term]) -> Iterator[tuple[Term, ...]]:
    """Each way to meet the formulas, as a list of comparisons."""
    parts = list(clauses(formulas))
    first = next((t for t in parts if t.op == "or"), None)
    if first is None:
        yield tuple(parts)
    else:
        for side in first.args:
            yield from options(side if t is first else t for t in parts)
