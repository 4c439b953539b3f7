"""A term as a paper would show it: without the outcome, the law and the dimension, wherever that loses nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..kernel import printing
from ..kernel.errors import Rejected
from ..kernel.logic.functions import applied, reduced, spine
from ..kernel.terms import (
    BINDERS,
    BOOL,
    REAL,
    Sort,
    Term,
    arguments_at,
    arrow,
    body_at,
    make,
    number,
    substitute,
    subterms,
    variable,
)
from .meanings import LAW, OUTCOME, OUTCOME_POINT, binder, surely
from .notation import LAYOUTS

# The library's symbols that take the dimension, each with its position.
_DIMENSION = dict.fromkeys(("inverse", "invertible", "lambda_min", "lambda_max", "gradient", "differentiable"), 1)
_DIMENSION |= {"eye": 0, "convex": 1, "strongly_convex": 2, "smooth": 2, "lipschitz": 2}
# Those that take the law first, each with the number of random variables after it.
_RANDOM = {"mean": 1, "mean_vector": 1, "integrable": 1, "integrable_vector": 1, "Pr": 1, "covariance": 2}
_RANDOM |= {"gaussian": 1, "independent_pair": 2, "independent_family": 0, "conditional": 0, "conditioned_on": 0}
_SHOWN_NAMES = frozenset({"E", "Pr", "Var", "Cov"})


class _Unfaithful(Exception):
    """Leaving out the outcome would change what the term says."""


def _mentions_outcome(sort: Sort) -> bool:
    return sort == OUTCOME or any(map(_mentions_outcome, sort.args))


def _value_sort(sort: Sort) -> Sort:
    if sort.name != "->":
        return sort
    source, target = sort.args
    return _value_sort(target) if source == OUTCOME else arrow(source, _value_sort(target))


def _shown(name: str, result: Sort, *args: Term) -> Term:
    sort = result
    for arg in reversed(args):
        sort = arrow(arg.sort, sort)
    return applied(make("symbol", data=(name + "!", sort)), *args)


def _opened(term: Term) -> tuple[Term, tuple[Term, ...]]:
    var = variable(f"{term.name}#shown {term.depth}", term.data[1])
    return var, arguments_at(term, var)


def _pointwise(formula: Term) -> Term:
    """The formula without the quantifiers over outcomes that `surely` puts in."""
    if formula.op == "forall" and formula.data[1] == OUTCOME:
        return body_at(formula, OUTCOME_POINT)
    if formula.op in ("forall", "exists"):
        var, (body,) = _opened(formula)
        return binder(formula.op, var, _pointwise(body))
    return make(formula.op, *map(_pointwise, formula.args)) if formula.op in ("and", "implies") else formula


def _dimensions(parts: Iterable[Term]) -> set[Term]:
    return {
        args[_DIMENSION[head.name]]
        for head, args in map(spine, parts)
        if head.op == "symbol" and len(args) > _DIMENSION.get(head.name, len(args))
    }


class _View:
    def __init__(self, parts: Sequence[Term], context: Sequence[Term], hides_outcome: bool) -> None:
        self.hides_outcome, self.done = hides_outcome, dict[Term, Term]()
        sizes = _dimensions(parts)
        names = {part.name for part in parts if part.op == "var"}
        self.hides_dimension = len(sizes) == 1 and sizes.pop().op == "var" and "I" not in names
        self.conditions: dict[Term, Term] = {}  # what each conditional law is given
        for head, args in map(spine, context):
            if head.op == "symbol" and head.name == "conditioned_on" and len(args) == 3:
                (kernel, indices), (given, places) = spine(args[1]), spine(args[2])
                if indices == places or not (indices or args[2].loose):
                    self.conditions[kernel] = given if indices else args[2]

    def of(self, term: Term) -> Term:
        if term not in self.done:
            self.done[term] = self.built(term)
        return self.done[term]

    def built(self, term: Term) -> Term:
        if term.op == "var" and self.hides_outcome and _mentions_outcome(term.sort):
            raise _Unfaithful
        if term.op in BINDERS:
            return self.binder(term)
        head, args = spine(term)
        if head.op == "symbol" and (shown := self.symbol(term, head.name, args)) is not None:
            return shown
        if head.op == "var" and self.hides_outcome and OUTCOME_POINT in args:
            return applied(self.erased(head), *(self.of(arg) for arg in args if arg is not OUTCOME_POINT))
        return make(term.op, *map(self.of, term.args), data=term.data)

    def erased(self, var: Term) -> Term:
        return variable(var.name, _value_sort(var.sort))

    def binder(self, term: Term) -> Term:
        if self.hides_outcome and term.op == "forall" and term.data[1] == OUTCOME and OUTCOME_POINT not in term.free:
            return _shown("surely", BOOL, self.of(body_at(term, OUTCOME_POINT)))
        if self.hides_outcome and _mentions_outcome(term.data[1]):
            raise _Unfaithful
        var, args = _opened(term)
        if term.op == "derivative" and args[0].op == "apply":
            function, point = args[0].args
            if function.op == "var" and point is var:
                return _shown("prime", REAL, function, self.of(args[1]))
        return binder(term.op, var, *map(self.of, args))

    def value(self, function: Term) -> Term:
        """A random variable as the term that it is at the outcome."""
        if OUTCOME_POINT in function.free:
            raise _Unfaithful
        return self.of(reduced(applied(function, OUTCOME_POINT)))

    def given(self, law: Term) -> list[Term]:
        """Nothing for the law itself; for a conditional law, what it is given."""
        kernel, args = spine(law)
        if kernel.op != "var" or (args and args[-1] is not OUTCOME_POINT):
            raise _Unfaithful
        if kernel in self.conditions:
            return [self.value(applied(self.conditions[kernel], *args[:-1]))]
        return [self.of(law)] if args else []

    def symbol(self, term: Term, name: str, args: Sequence[Term]) -> Term | None:
        if term.sort.name == "->":
            return None
        if name in _DIMENSION and self.hides_dimension:
            return _shown(name, term.sort, *(self.of(arg) for at, arg in enumerate(args) if at != _DIMENSION[name]))
        if not self.hides_outcome or not args:
            return None
        if name == "known" and args[0].sort == arrow(OUTCOME, LAW):
            return _shown(name, BOOL, *map(self.value, args))
        if name not in _RANDOM or args[0].sort != LAW:
            return None
        count, given = _RANDOM[name], self.given(args[0])
        values = [*map(self.value, args[1 : 1 + count])]
        if name == "independent_family" and args[1].op == "var":
            values = [self.erased(args[1])]
        else:
            values += map(self.value if name.startswith("condition") else self.of, args[1 + count :])
        if name == "covariance" and values[0] is values[1]:
            name, values = "variance", values[:1]
        name = name.removesuffix("_vector")
        if (name + "!", len(values) + len(given)) not in LAYOUTS:
            raise _Unfaithful
        return _shown(name, term.sort, *values, *given)


def presented(term: Term, context: Iterable[Term] = ()) -> Term:
    """A term that is only for printing. The formulas of the `context` tell what each conditional law is given."""
    parts = subterms(term)
    if term.loose or not any(part.op in ("symbol", "derivative") or part.sort == OUTCOME for part in parts):
        return term
    known = [*parts, *subterms(*context)]
    outcomes = [var for var in term.free if var.sort == OUTCOME]
    laws = [var for var in term.free if var.sort == LAW]
    if len(outcomes) <= 1 and len(laws) <= 1 and _SHOWN_NAMES.isdisjoint(var.name for var in term.free):
        with suppress(_Unfaithful, Rejected):
            return _View(parts, known, hides_outcome=True).of(_at_the_outcome(term, outcomes))
    with suppress(Rejected):  # a formula with a quantifier inside cannot be a symbol's argument
        return _View(parts, known, hides_outcome=False).of(term)
    return term


def _at_the_outcome(term: Term, outcomes: Sequence[Term]) -> Term:
    if outcomes:
        return substitute(term, dict.fromkeys(outcomes, OUTCOME_POINT))
    if term.sort == BOOL and surely(_pointwise(term)).plain is term.plain:
        return _pointwise(term)
    is_random = term.sort.name == "->" and term.sort.args[0] == OUTCOME
    return reduced(applied(term, OUTCOME_POINT)) if is_random else term


def has_one_setting(terms: Sequence[Term]) -> bool:
    """Whether the terms have at most one law and one dimension between them, so that leaving those out of each term
    cannot make two different things look alike."""
    parts = subterms(*terms)
    laws = [part for part in parts if (part.op == "var" or part.op in BINDERS) and part.data[1] == LAW]
    return len(laws) <= 1 and len(_dimensions(parts)) <= 1


class _Readable(printing.Printer):
    def parts(self, term: Term) -> tuple[str, int]:
        return self.application(term, ()) if term.op == "symbol" else super().parts(term)

    def application(self, head: Term, args: tuple[Term, ...]) -> tuple[str, int]:
        name = head.name if head.op == "symbol" else ""
        if name == "*" and len(args) == 2 and args[0] is number(-1):
            return f"-{self.text(args[1], printing.POWER)}", printing.SIGN
        layout = LAYOUTS.get((name, len(args)))
        if layout is None or not layout.plain:
            return super().application(head, args) if args else super().parts(head)

        def argument(found: re.Match[str]) -> str:
            return self.text(args[int(found[2]) - 1], printing.ATOM if found[1] == "@" else printing.BINDER)

        binds = printing.RELATION if layout.binds == "relation" else printing.ATOM
        return re.sub(r"([#@])(\d)", argument, layout.plain), binds


def readable(term: Term, context: Iterable[Term] = ()) -> str:
    """The term in plain text, with `E[X^2]` for the kernel's `mean(P, fun w: X(w)^2)`. The `context`, such as a claim's
    assumptions, tells what each conditional law is given, and which names are taken."""
    context = list(context)
    hidden = {var.name for each in (term, *context) for var in each.free}
    shown, printer = presented(term, context), _Readable(hidden)
    for part in subterms(shown):  # from the bottom up, so that a long sum needs no deep recursion
        if not part.loose:
            printer.text(part)
    return printer.text(shown)


def readable_sort(sort: Sort) -> str:
    """`integer -> random real`, as it is declared."""
    if sort == arrow(OUTCOME, BOOL):
        return "event"
    if sort.name != "->":
        return printing.show_sort(sort)
    source, target = sort.args
    if source == OUTCOME and not target.args:
        return f"random {target.name}"
    first = f"({readable_sort(source)})" if source.name == "->" else readable_sort(source)
    return f"{first} -> {readable_sort(target)}"
