"""Reading and writing terms about vectors and matrices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce

from ....kernel.logic.functions import spine
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import BINDERS, SCALARS, Sort, Term, make, number, rewrite, subterms
from ..lemmas import call, zero

ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)
VECTOR_NORMS = ("norm", "norm_one", "norm_max")
MATRIX_NORMS = ("operator_norm", "frobenius")
NORMS = VECTOR_NORMS + MATRIX_NORMS
SIZES = ("dim", "rows", "columns")


@lru_cache(maxsize=1 << 14)
def parsed(term: Term) -> tuple[str, tuple[Term, ...]]:
    """The library's symbol that a term applies, and its arguments. `t*u` is called "scale", and other terms ""."""
    head, args = spine(term)
    if head.op != "symbol" or term.sort.name == "->":
        return "", args
    return "scale" if head.name == "*" and args[0].sort in SCALARS else head.name, args


def name_of(term: Term) -> str:
    return parsed(term)[0]


def _mentions_vectors(sort: Sort) -> bool:
    return sort in (VEC, MAT) or any(map(_mentions_vectors, sort.args))


@lru_cache(maxsize=1 << 14)
def is_geometric(term: Term) -> bool:
    """Whether a vector, a matrix or a function of one occurs in the term."""
    return _mentions_vectors(term.sort) or any(map(is_geometric, term.args))


@lru_cache(maxsize=1 << 12)
def exposed(term: Term) -> frozenset[str]:
    """The symbols that take a vector or a matrix outside all binders, with "" for an unknown function."""
    if term.op in BINDERS:
        return frozenset()
    name, args = parsed(term)
    own = [name] if any(arg.sort in (VEC, MAT) for arg in args) else []
    return frozenset(own).union(*map(exposed, args or term.args))


def occurrences(names: Sequence[str], terms: Iterable[Term]) -> Iterator[Term]:
    """The closed applications of these symbols."""
    return (term for term in subterms(*terms) if not term.loose and name_of(term) in names)


def replaced(term: Term, old: Term, new: Term) -> Term:
    return rewrite(term, lambda part, _: new if part is old else None)


def scaled(factor: Term, u: Term) -> Term:
    return u if factor is ONE else call("*", factor, u)


def added(parts: Sequence[Term], like: Term) -> Term:
    """The sum of some vectors or matrices; `like` gives the sort of an empty one."""
    return reduce(lambda u, v: call("+", u, v), parts) if parts else zero(like.sort)


def difference(u: Term, v: Term) -> Term:
    return make("sub", u, v) if u.sort in SCALARS else call("+", u, call("*", MINUS_ONE, v))


def through(letters: Sequence[Term], u: Term) -> Term:
    """A*(B*u) for the letters A, B and a vector or matrix u."""
    return reduce(lambda right, letter: call("*", letter, right), reversed(letters), u)


def multiplied(letters: Sequence[Term]) -> Term:
    return through(letters[:-1], letters[-1])


@lru_cache(maxsize=1 << 12)
def word(u: Term) -> tuple[tuple[Term, ...], Term]:
    """The vector A*(B*u) as its letters A, B and its base u."""
    name, args = parsed(u)
    if name != "*":
        return (), u
    letters, base = word(args[1])
    return (args[0], *letters), base


def suffixes(u: Term) -> list[Term]:
    """A*(B*u), B*u and u."""
    letters, base = word(u)
    return [through(letters[start:], base) for start in range(len(letters) + 1)]


def transposes(letters: Sequence[Term]) -> list[Term]:
    """The letters of the transposed product."""
    return [call("transpose", letter) for letter in reversed(letters)]


def inner_product(u: Term, v: Term) -> Term:
    """The Euclidean inner product of vectors, or the Frobenius one of matrices."""
    return call("inner", u, v) if u.sort == VEC else call("trace", call("*", call("transpose", u), v))


def quadratic_form(matrix: Term, u: Term) -> Term:
    return call("inner", u, call("*", matrix, u))


def squared(x: Term) -> Term:
    return make("pow", x, number(2))


def oriented(formula: Term) -> tuple[Term, Term, str]:
    """A comparison as (low, high, relation), where it says that high - low stands in that relation to 0."""
    left, right = formula.args
    if formula.op in ("le", "lt"):
        return left, right, "ge" if formula.op == "le" else "gt"
    return right, left, formula.op
