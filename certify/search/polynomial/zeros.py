"""The points of equality, and what they demand of each square.

Where the goal vanishes, so does each term of a sum that equals it, and along a line to at least the same order. Only
when the squares are made to do so can a numerical solution be rounded to an exact one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import product
from math import inf, lcm, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq_poly, fmpz_poly

from ...algebra.rings import Exponents, Form, real_roots, ring_of, terms_of
from ...numeric.floats import Array
from .system import Fact, System

GRID = 6000  # points that are looked at
MAX_ZEROS, MAX_LINES = 40, 150
Point = tuple[int, ...]
Pattern = tuple[int | None, ...]  # a point with None for each coordinate that is a given algebraic number


class Line(NamedTuple):
    """start + t*direction lies in the domain for small t >= 0, and the goal vanishes there to this order."""

    start: Point
    direction: Point
    order: float


@lru_cache(maxsize=64)
def _grid(signed: tuple[bool, ...]) -> Array:
    """Points with small coprime coordinates, the smallest first."""
    largest = 1
    while largest < 12 and prod(largest + 2 if s else 2 * largest + 3 for s in signed) <= GRID:
        largest += 1
    ranges = [range(0 if s or len(signed) > 8 else -largest, largest + 1) for s in signed]
    points = np.array(list(product(*ranges)))
    points = points[np.gcd.reduce(points, axis=1) == 1]
    return np.asarray(points[np.argsort(np.abs(points).max(axis=1), kind="stable")], float)


def _relative(form: Form, points: Array) -> Array:
    """The form's values, as shares of what they would be if nothing cancelled."""
    exponents = np.array(list(terms_of(form)))
    largest = max(map(abs, form.coeffs()))
    coefficients = np.array([float(c / largest) for c in form.coeffs()])
    monomials = np.ones((len(points), len(exponents)))
    for k, column in enumerate(points.T):
        monomials *= (column[:, None] ** np.arange(exponents.max() + 1))[:, exponents[:, k]]
    return np.asarray(monomials @ coefficients / (np.abs(monomials) @ np.abs(coefficients) + 1e-300))


def zeros_of(system: System) -> list[Point] | None:
    """The goal's zeros on a grid, or None if it is negative there."""
    points = _grid(tuple(k in system.signs for k in range(system.size)))
    for fact in system.equations:
        points = points[np.abs(_relative(fact.form, points)) < 1e-14]
    for fact in system.inequalities:
        points = points[_relative(fact.form, points) > -1e-14]
    points = points[: GRID * 100 // len(system.goal)]
    values = _relative(system.goal, points)
    if (values < -1e-12).any():
        return None
    near = [tuple(map(int, point)) for point in points[np.abs(values) < 1e-12][:MAX_ZEROS]]
    return [point for point in near if system.goal(*point) == 0]


def _along(form: Form, start: Point, direction: Point) -> tuple[float, bool]:
    """The order to which the form vanishes along a line, and whether it is then nonnegative."""
    (t,) = ring_of(1).gens()
    curve = form.compose(*(x + t * d for x, d in zip(start, direction, strict=True)))
    return (inf, True) if curve.is_zero() else (int(curve.monoms()[-1][0]), curve.coeffs()[-1] > 0)


def _is_on_a_face(system: System, point: Point) -> bool:
    """Whether each term of the goal vanishes at the point. The Newton polytope then says nearly all that it does."""
    if system.inequalities or system.equations:
        return False
    return all(any(e and not x for e, x in zip(m, point, strict=True)) for m in system.goal.monoms())


def lines_through(system: System, zeros: Sequence[Point]) -> list[Line]:
    """Lines of no special direction, and those on which the goal is flatter than on them."""
    goal, size, found = system.goal, system.size, []
    general = [tuple(1 + pow(3 + j, k + 2, 13) for k in range(size)) for j in range(2 * size)]
    special = list(product((0, 1), repeat=size))[1:] if size <= 4 else []
    starts = [point for point in zeros if sum(map(abs, point)) == 1 or not _is_on_a_face(system, point)]
    for start in [] if system.equations or size > 5 else starts[: 1000 // len(goal) + 6]:
        usual = _along(goal, start, general[0])[0]
        telling = usual > 2 or (usual == 2 and (0 in start or system.inequalities))
        for direction in special + general if telling and not _is_on_a_face(system, start) else special:
            if all(_along(fact.form, start, direction)[1] for fact in system.inequalities):
                order = _along(goal, start, direction)[0]
                if direction in general or (order > usual and np.linalg.matrix_rank([start, direction]) > 1):
                    found.append(Line(start, direction, order))
    return found[:MAX_LINES]


def _restricted(form: Form, pattern: Pattern) -> fmpq_poly:
    (t,) = ring_of(1).gens()
    terms = terms_of(form.compose(*(t if x is None else t * 0 + x for x in pattern)))
    return fmpq_poly([terms.get((k,), 0) for k in range(int(form.total_degree()) + 1)])


def algebraic_zeros(system: System) -> Iterator[tuple[Pattern, fmpq_poly]]:
    """Zeros whose coordinates are 0, 1 and one other number, each with that number's minimal polynomial."""
    facts = [fact.form for fact in (*system.signs.values(), *system.inequalities)]
    patterns: Iterable[Pattern] = product((0, 1, None), repeat=system.size) if system.size <= 4 else []
    for pattern in patterns:
        if None not in pattern or 1 not in pattern or pattern.index(None) > pattern.index(1):
            continue
        goal = _restricted(system.goal, pattern)
        others = [_restricted(fact.form, pattern) for fact in system.equations] or [goal.derivative()]
        for f, _ in reduce(fmpq_poly.gcd, others, goal).factor()[1]:
            roots = [float(x) for x in real_roots(f)] if f(0) != 0 and f(1) != 0 else []
            points = np.array([[root if x is None else x for x in pattern] for root in roots])
            if roots and np.all([np.ones(len(roots)), *(_relative(form, points) > -1e-12 for form in facts)], 0).any():
                yield pattern, f


class Demands:
    """What the zeros demand of s, if a product of facts times s^2 is a term of the sum."""

    def __init__(self, system: System, zeros: Sequence[Point]) -> None:
        self.zeros, self.lines = zeros, lines_through(system, zeros)
        facts = [*system.signs.values(), *system.inequalities]
        self._vanishing = {id(fact): {point for point in zeros if fact.form(*point) == 0} for fact in facts}
        self._algebraic = [
            (pattern, f, {id(fact) for fact in facts if (_restricted(fact.form, pattern) % f).is_zero()})
            for pattern, f in algebraic_zeros(system)
        ]
        self._orders = {id(fact): [_along(fact.form, *line[:2])[0] for line in self.lines] for fact in facts}

    def on(self, facts: Sequence[Fact], monomials: Sequence[Exponents]) -> set[tuple[int, ...]]:
        """Rows to which the coefficients of s are orthogonal."""
        points, rows = set(self.zeros).difference(*(self._vanishing[id(fact)] for fact in facts)), set()
        for k, (start, direction, order) in enumerate(self.lines):
            missing = order - sum(self._orders[id(fact)][k] for fact in facts)
            if missing > 0:
                points.add(start)
            if missing > 2:
                line = [fmpz_poly([x, d]) for x, d in zip(start, direction, strict=True)]
                curves = [prod(map(pow, line, m), start=fmpz_poly([1])) for m in monomials]
                orders = [j for j in range(1, sum(monomials[0]) + 1) if 2 * j < missing]
                rows |= {tuple(int(curve[j]) for curve in curves) for j in orders}
        for pattern, f, vanishing in self._algebraic:
            if vanishing.isdisjoint(map(id, facts)):  # with rational coefficients, s is then a multiple of f
                point = [fmpq_poly([0, 1] if x is None else [x]) for x in pattern]
                rests = [prod(map(pow, point, m), start=fmpq_poly([1])) % f for m in monomials]
                den = lcm(*(int(rest.denom()) for rest in rests))
                rows |= {tuple(int(rest[j] * den) for rest in rests) for j in range(f.degree())}
        return rows | {tuple(prod(map(pow, point, m)) for m in monomials) for point in points}
