"""The formulas that are one slip of the pen away from a link: a number, a power, a sign, an index or the relation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from ..kernel.errors import Rejected
from ..kernel.logic.functions import spine
from ..kernel.operators import BINDERS
from ..kernel.sorts import VEC
from ..kernel.terms import INTEGER, REAL, RELATIONS, SCALARS, Term, make, number, subterms
from .methods.lemmas import call

_SWAPS = {"add": "sub", "sub": "add", "min": "max", "max": "min", "mul": "div", "div": "mul"}
_SWAPS |= {"greatest": "least", "least": "greatest", "sup": "inf", "inf": "sup"}
REVERSED = {"le": "ge", "ge": "le", "lt": "gt", "gt": "lt"}
_OTHER_NORMS = {"norm": ("norm_one",), "norm_one": ("norm",), "norm_max": ("norm",)}
_FACTORS = (fmpq(2), fmpq(1, 2), fmpq(-1), fmpq(4), fmpq(1, 4))
ONE, TWO = number(1), number(2)


def _symbol(term: Term) -> str:
    function = spine(term)[0]
    return function.name if function.op == "symbol" else ""


class _Variants:
    def __init__(self, goal: Term, shared: set[Term], parameters: Sequence[Term]) -> None:
        self.shared, self.parameters = shared, parameters
        self.indices = sorted((var for var in goal.free if var.sort == INTEGER), key=lambda var: var.data)

    def of(self, term: Term, place: str, bound: tuple[Term, ...]) -> Iterator[Term]:
        """`place` says what the term is to the one around it: a term, a factor, a base, an exponent or an index."""
        if term.plain in self.shared and place == "term":
            return
        yield from self._own(term, place, bound)
        for position, arg in enumerate(term.args):
            inner = bound
            if term.op in BINDERS and position < BINDERS[term.op].bound:
                moved = (make("bound", data=(index.data[0] + 1, INTEGER)) for index in bound)
                inner = (*([make("bound", data=(0, INTEGER))] if term.data[1] == INTEGER else []), *moved)
            for changed in self.of(arg, _place(term, position, place), inner):
                with suppress(Rejected):
                    yield make(term.op, *term.args[:position], changed, *term.args[position + 1 :], data=term.data)

    def _own(self, term: Term, place: str, bound: tuple[Term, ...]) -> Iterator[Term]:
        if place == "inner index":  # the whole index is shifted, so here only its letter changes
            yield from self._other_indices(term, bound)
            return
        if term.op in _SWAPS:
            yield make(_SWAPS[term.op], *term.args, data=term.data)
        if place in ("index", "exponent") and term.sort in SCALARS:
            yield from self._shifted(term, place, bound)
        elif term.op == "num":
            values = (
                term.data * 2,
                term.data / 2,
                term.data + 1,
                term.data - 1,
                -term.data,
                term.data * 4,
                term.data / 4,
            )
            yield from (number(value) for value in values if value)
        elif term.sort in SCALARS:
            yield from self._resized(term, place)
        elif term.sort == VEC and _symbol(term) == "+":
            left, right = spine(term)[1]
            yield from (call("+", left, call("*", number(factor), right)) for factor in _FACTORS[:3])
            yield from (call("+", left, call("*", var, right)) for var in self.parameters[:3])
        if _symbol(term) == "*" and len(spine(term)[1]) == 2 and spine(term)[1][0].sort in SCALARS:
            yield spine(term)[1][1]
        if term.sort in SCALARS:
            yield from (call(name, *spine(term)[1]) for name in _OTHER_NORMS.get(_symbol(term), ()))

    def _shifted(self, term: Term, place: str, bound: tuple[Term, ...]) -> Iterator[Term]:
        if term.op == "num":
            yield from (number(term.data + 1), number(term.data - 1))
        elif term.op in ("add", "sub") and term.args[1] is ONE:
            yield term.args[0]
        else:
            yield from (make("add", term, ONE), make("sub", term, ONE))
        if place == "exponent":
            yield from (make("mul", TWO, term), make("div", term, TWO), make("neg", term))
        yield from self._other_indices(term, bound)

    def _other_indices(self, term: Term, bound: tuple[Term, ...]) -> Iterator[Term]:
        if term.op in ("var", "bound") and term.sort == INTEGER:
            yield from (index for index in (*bound, *self.indices) if index is not term)

    def _resized(self, term: Term, place: str) -> Iterator[Term]:
        if term.op in ("mul", "div", "pow", "sqrt", "neg"):
            yield term.args[0]
        if term.op in ("add", "sub") and term.args[1].op == "num":
            yield term.args[0]
        if term.op == "mul":
            yield term.args[1]
        if place == "term" and term.op not in ("add", "sub"):
            yield from (make("mul", number(factor), term) for factor in _FACTORS)
            yield from (make(op, term, var) for var in self.parameters for op in ("mul", "div"))
        if place != "base" and term.op not in ("mul", "div", "pow", "neg") and (place, term.op) != ("term", "add"):
            yield from (make("pow", term, TWO), make("sqrt", term))


def _place(term: Term, position: int, outer: str) -> str:
    if term.op == "pow":
        return "exponent" if position else "base"
    if term.op == "apply" and position and term.args[0].sort.args[0] == INTEGER:
        return "fixed" if _symbol(term) else "index"
    if term.op in ("sum", "product") and position:
        return "index"
    if term.op in ("mul", "div", "neg"):
        return "factor"
    return "inner index" if outer in ("index", "inner index") and term.op in ("add", "sub") else "term"


def _added_terms(side: Term, sign: int = 1) -> list[tuple[Term, int]]:
    if side.op in ("add", "sub"):
        return _added_terms(side.args[0], sign) + _added_terms(side.args[1], sign if side.op == "add" else -sign)
    return [(side.plain, sign)]


def _cancelling(left: Term, right: Term) -> set[Term]:
    """The terms that the two sides add equally often."""
    balance: Counter[Term] = Counter()
    for term, sign in _added_terms(left) + _added_terms(right, -1):
        balance[term] += sign
    return {term for term, count in balance.items() if count == 0}


def _in_relation(goal: Term, change: Callable[[Term], Iterator[Term]]) -> Iterator[Term]:
    if goal.op == "forall":
        yield from (make("forall", body, data=goal.data) for body in _in_relation(goal.args[0], change))
    elif goal.op == "implies":
        yield from (make("implies", goal.args[0], body) for body in _in_relation(goal.args[1], change))
    elif goal.op in RELATIONS:
        yield from change(goal)


def reversed_relation(goal: Term) -> Term | None:
    def turned(relation: Term) -> Iterator[Term]:
        if relation.op in REVERSED:
            yield make(REVERSED[relation.op], *relation.args)

    return next(_in_relation(goal, turned), None)


def variants(goal: Term, facts: Sequence[Term]) -> Iterator[Term]:
    """Those of the right side come first, since the left one has been printed before. A term of both sides stays."""
    names = [var for term in subterms(goal, *facts) if (var := term).op == "var" and var.sort in (REAL, INTEGER)]

    def changed(relation: Term) -> Iterator[Term]:
        left, right = relation.args
        maker = _Variants(goal, _cancelling(left, right), names[:6])
        yield from (make(relation.op, left, side) for side in maker.of(right, "term", ()))
        yield from (make(relation.op, side, right) for side in maker.of(left, "term", ()))

    return _in_relation(goal, changed)


def existence(term: Term) -> list[Term]:
    """That the means in a term exist, as the reader presumes of those in a link."""
    found = []
    if _symbol(term) in ("mean", "mean_vector") and len(spine(term)[1]) == 2:
        found.append(call("integrable" if _symbol(term) == "mean" else "integrable_vector", *spine(term)[1]))
    for position, arg in enumerate(term.args):
        binds = term.op in BINDERS and position < BINDERS[term.op].bound
        found += [make("forall", inner, data=term.data) if binds else inner for inner in existence(arg)]
    return found
