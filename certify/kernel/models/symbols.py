"""What the library's symbols mean in a model, as their prose in proofs/library/ says.

A vector is the list of its first n entries, and a matrix the list of its first n rows; all other entries are 0. A law
is the list of its weights, an outcome is an int, and a function is a Python function of one argument.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from typing import Any

from ..errors import require
from ..terms import TRUE, Term, make, number
from .folding import ONE, ZERO, dot, every, fold, indicator, length, some, total, truth

Vector = list[Term]
Matrix = list[Vector]
Function = Callable[[Any], Any]
TWO = number(2)


def equal(a: Any, b: Any) -> Term:
    if isinstance(a, list):
        return every(equal(x, y) for x, y in zip(a, b, strict=True))
    if isinstance(a, int):
        return truth(a == b)
    if a.sort.name == "bool":
        return fold("eq", indicator(a), indicator(b))
    return fold("eq", a, b)


def plus(a: Any, b: Any) -> Any:
    return [plus(x, y) for x, y in zip(a, b, strict=True)] if isinstance(a, list) else fold("add", a, b)


def scaled(t: Term, a: Any) -> Any:
    return [scaled(t, x) for x in a] if isinstance(a, list) else fold("mul", t, a)


def times(a: Any, b: Any) -> Any:
    if isinstance(a, Term):
        return scaled(a, b)
    if isinstance(b[0], Term):
        return [dot(row, b) for row in a]
    return [[dot(row, column) for column in transpose(b)] for row in a]


def transpose(a: Matrix) -> Matrix:
    return [list(column) for column in zip(*a, strict=True)]


def identity(n: int) -> Matrix:
    return [[ONE if i == j else ZERO for j in range(n)] for i in range(n)]


def _last_nonzero(rows: Sequence[Any]) -> Term:
    positions = [
        fold("mul", number(i), indicator(fold("not", equal(x, scaled(ZERO, x))))) for i, x in enumerate(rows, 1)
    ]
    return reduce(lambda a, b: fold("max", a, b), positions)


def _entry(u: Vector, i: Term) -> Term:
    return dot(u, [indicator(fold("eq", i, number(j))) for j in range(1, len(u) + 1)])


# ---- Matrices of size 1 or 2, by the formulas for those sizes


def _determinant(a: Matrix) -> Term:
    require(len(a) <= 2, "a matrix is too large for a formula")
    return a[0][0] if len(a) == 1 else fold("sub", fold("mul", a[0][0], a[1][1]), fold("mul", a[0][1], a[1][0]))


def _inverse(a: Matrix) -> Matrix:
    """It is undefined if the matrix is singular, so nothing is then claimed of it."""
    determinant = _determinant(a)
    adjugate = [[ONE]] if len(a) == 1 else [[a[1][1], fold("neg", a[0][1])], [fold("neg", a[1][0]), a[0][0]]]
    return [[fold("div", x, determinant) for x in row] for row in adjugate]


def _eigenvalue(a: Matrix, op: str) -> Term:
    """The greater eigenvalue of the symmetric part with `add`, and the lesser with `sub`."""
    require(len(a) <= 2, "a matrix is too large for a formula")
    if len(a) == 1:
        return a[0][0]
    gap = length([fold("sub", a[0][0], a[1][1]), fold("add", a[0][1], a[1][0])])
    return fold("div", fold(op, fold("add", a[0][0], a[1][1]), gap), TWO)


def _operator_norm(a: Matrix) -> Term:
    """The two singular values of a 2 by 2 matrix have the sum and difference p and q, in some order."""
    require(len(a) <= 2, "a matrix is too large for a formula")
    if len(a) == 1:
        return fold("abs", a[0][0])
    p = length([fold("add", a[0][0], a[1][1]), fold("sub", a[0][1], a[1][0])])
    q = length([fold("sub", a[0][0], a[1][1]), fold("add", a[0][1], a[1][0])])
    return fold("div", fold("add", p, q), TWO)


def below(a: Matrix, b: Matrix) -> Term:
    """For symmetric matrices, that b - a is positive semidefinite: no principal minor is negative."""
    gap = plus(b, scaled(number(-1), a))
    return every(fold("ge", minor, ZERO) for minor in (*(row[i] for i, row in enumerate(gap)), _determinant(gap)))


# ---- Laws on the outcomes


def _mean(p: Vector, f: Function) -> Any:
    return reduce(plus, [scaled(weight, f(w)) for w, weight in enumerate(p)])


def _chance(p: Vector, event: Function) -> Term:
    return _mean(p, lambda w: indicator(event(w)))  # type: ignore[no-any-return]


def _covariance(p: Vector, x: Function, y: Function) -> Term:
    return fold("sub", _mean(p, lambda w: fold("mul", x(w), y(w))), fold("mul", _mean(p, x), _mean(p, y)))


def _pairs(p: Vector) -> list[tuple[int, int]]:
    return list(product(range(len(p)), range(len(p))))


def _known(k: Function, y: Function) -> Term:
    return every(some([equal(k(w)[v], ZERO), equal(y(v), y(w))]) for w, v in _pairs(k(0)))


def _conditional(p: Vector, k: Function) -> Term:
    """K keeps P, and is itself known under K. On a finite space it is then P conditioned on the classes of K."""
    return every([equal(_mean(p, k), p), _known(k, k)])


def _conditioned_on(p: Vector, k: Function, y: Function) -> Term:
    through_y = every(fold("implies", equal(y(v), y(w)), equal(k(v), k(w))) for w, v in _pairs(p))
    return every([_conditional(p, k), _known(k, y), through_y])


def _independent(p: Vector, x: Function, y: Function) -> Term:
    def factorises(u: int, v: int) -> Term:
        both = _chance(p, lambda w: every([equal(x(w), x(u)), equal(y(w), y(v))]))
        each = _chance(p, lambda w: equal(x(w), x(u))), _chance(p, lambda w: equal(y(w), y(v)))
        return fold("eq", both, fold("mul", *each))

    return every(factorises(u, v) for u, v in _pairs(p))


def _gaussian(p: Vector, x: Function, mu: Term, variance: Term) -> Term:
    """A normal law with finitely many values is a point mass."""
    return every([equal(variance, ZERO), equal(_chance(p, lambda w: equal(x(w), mu)), ONE)])


SYMBOLS: dict[str, Callable[..., Any]] = {
    "indicator": indicator,
    "pair": lambda a, b: [a, b],
    "first": lambda pair: pair[0],
    "second": lambda pair: pair[1],
    "+": plus,
    "*": times,
    "entry": _entry,
    "dim": _last_nonzero,
    "inner": dot,
    "sq": lambda u: dot(u, u),
    "norm": length,
    "norm_one": lambda u: total(fold("abs", x) for x in u),
    "norm_max": lambda u: reduce(lambda a, b: fold("max", a, b), [fold("abs", x) for x in u]),
    "rows": _last_nonzero,
    "columns": lambda a: _last_nonzero(transpose(a)),
    "transpose": transpose,
    "outer": lambda u, v: [scaled(x, v) for x in u],
    "trace": lambda a: total(row[i] for i, row in enumerate(a)),
    "frobenius": lambda a: length([x for row in a for x in row]),
    "operator_norm": _operator_norm,
    "loewner": lambda a, b: every([equal(transpose(a), a), equal(transpose(b), b), below(a, b)]),
    "Pr": _chance,
    "mean": _mean,
    "mean_vector": _mean,
    "E": lambda p, f: _mean(p, lambda w: make("max", f(w), ZERO)),
    "integrable": lambda p, f: TRUE,
    "integrable_vector": lambda p, f: TRUE,
    "covariance": _covariance,
    "known": _known,
    "conditional": _conditional,
    "conditioned_on": _conditioned_on,
    "independent_pair": _independent,
    "gaussian": _gaussian,
}
# The last argument of these is a dimension. It must be the model's, and is left out here.
IN_DIMENSION: dict[str, Callable[..., Any]] = {
    "invertible": lambda a: fold("ne", _determinant(a), ZERO),
    "inverse": _inverse,
    "lambda_min": lambda a: _eigenvalue(a, "sub"),
    "lambda_max": lambda a: _eigenvalue(a, "add"),
}
