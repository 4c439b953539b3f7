"""Small questions about the shape of a term."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from ....kernel.logic.functions import applied, reduced, spine
from ....kernel.scalar.context import EMPTY
from ....kernel.scalar.polynomials import Rational
from ....kernel.scalar.translation import value
from ....kernel.terms import RELATIONS, SCALARS, Term, bind, make, number, rewrite, subterms

ZERO = number(0)


def arguments(t: Term, name: str) -> tuple[Term, ...]:
    """The arguments of t, if it applies this symbol of the library to all of them."""
    if t.op != "apply" or t.sort.name == "->":
        return ()
    function, args = spine(t)
    return args if function.op == "symbol" and function.name == name else ()


def law_of(t: Term) -> Term | None:
    """The law, if t is a mean, a probability or a covariance."""
    function, args = spine(t)
    is_value = function.op == "symbol" and function.name in ("mean", "Pr", "covariance", "mean_vector")
    return args[0] if is_value and t.sort.name != "->" else None


def is_comparison(formula: Term) -> bool:
    return formula.op in RELATIONS and all(side.sort in SCALARS for side in formula.args)


def two_values(formula: Term) -> tuple[Term, Term, Term] | None:
    """x, a and b, if the formula is `x = a or x = b` with numbers a and b."""
    if formula.op != "or" or not all(side.op == "eq" and is_comparison(side) for side in formula.args):
        return None
    (x, a), (same, b) = (side.args for side in formula.args)
    return (x, a, b) if x is same and not a.free | b.free else None


def gap(comparison: Term) -> tuple[Term, str]:
    """The larger side less the smaller, with "ge", "gt", "eq" or "ne" for how that compares with 0."""
    left, right = comparison.args
    if comparison.op in ("le", "lt"):
        return make("sub", right, left), "ge" if comparison.op == "le" else "gt"
    return make("sub", left, right), comparison.op


@lru_cache(maxsize=1 << 12)
def closed_terms(t: Term) -> tuple[Term, ...]:
    """The subterms that no binder's variable reaches, outermost first."""
    return tuple(part for part in reversed(subterms(t)) if not part.loose)


def find(test: Callable[[Term], object], *terms: Term) -> list[Term]:
    """The closed subterms that pass the test, outermost first."""
    return distinct(part for t in terms for part in closed_terms(t) if test(part))


def distinct(terms: Iterable[Term]) -> list[Term]:
    return list({t.plain: t for t in terms}.values())


def replaced(t: Term, old: Term, new: Term) -> Term:
    return rewrite(t, lambda part, _: new if part.plain is old.plain else None)


def function(var: Term, body: Term) -> Term:
    return reduced(bind("fun", var, body))


def at(f: Term, *values: Term) -> Term:
    return reduced(applied(f, *values))


def body_of(binder: Term) -> Term:
    """The body of a sum, a product or an extremum, as a function."""
    return reduced(make("fun", binder.args[0], data=binder.data))


def difference(a: Term, b: Term) -> Rational | None:
    """a - b, if that is a number."""
    return 0 if a is b else (value(EMPTY, a) - value(EMPTY, b)).number


@lru_cache(maxsize=1 << 12)
def families(t: Term) -> frozenset[Term]:
    """The unknown functions in a term: its sequences and random variables."""
    return frozenset(var for var in t.free if var.sort.name == "->")
