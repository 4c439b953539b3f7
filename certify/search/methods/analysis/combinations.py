"""Writing a polynomial as a combination of others, with coefficients that are free of one variable."""

from __future__ import annotations

from collections.abc import Sequence
from math import floor
from random import Random

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from ....algebra.polys import cancelled, collect
from ....kernel.errors import require
from ....kernel.scalar import normal
from ....kernel.scalar.context import EMPTY, Context
from ....kernel.scalar.factoring import is_zero, together
from ....kernel.scalar.polynomials import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    from_powers,
    raised,
    total,
    variable,
)
from ....numeric.budget import charge

PRIME = 2**31 - 1
MOST_ENTRIES = 600  # of the linear system that is solved exactly
Column = NDArray[np.int64]
Row = dict[Atom | None, Poly]  # the coefficient of each unknown, and under None the constant term


class Residues:
    """Values modulo a prime at several points, which differ in x alone. Unrelated atoms get unrelated values."""

    def __init__(self, x: Atom, size: int) -> None:
        self.x, self.size = x, size
        self.known: dict[object, Column] = {}

    def _random(self, name: str, varies: bool) -> Column:
        random = Random(name)
        return np.array([random.randrange(1, PRIME) for _ in range(self.size if varies else 1)])

    def _power(self, a: Atom, e: Rational) -> Column:
        if (a, e) not in self.known:
            varies = self.x in a.variables
            value = self.of(a.args[0]) if a.op == "base" else self._random(a.key, varies)
            if a.op in ("sin", "cos"):  # a point of the circle
                t = self._random(repr(a.args[0]), varies)
                value = (2 * t if a.op == "sin" else 1 - t * t) % PRIME * _raised((1 + t * t) % PRIME, -1) % PRIME
            root = self._random(f"{a.key}^{e % 1}", varies) if e % 1 else 1
            self.known[a, e] = _raised(value, floor(e)) * root % PRIME
        return self.known[a, e]

    def _monomial(self, m: Monomial) -> Column:
        if m not in self.known:
            self.known[m] = np.ones(self.size, np.int64)
            for a, e in m.powers:
                self.known[m] = self.known[m] * self._power(a, e) % PRIME
        return self.known[m]

    def of(self, p: Poly) -> Column:
        if p not in self.known:
            charge(40 * len(p.terms))
            value = np.zeros(self.size, np.int64)
            for m, c in p.terms.items():
                value = (value + c % PRIME * self._monomial(m)) % PRIME
            self.known[p] = value * pow(p.den, PRIME - 2, PRIME) % PRIME
        return self.known[p]

    def support(self, target: Poly, basis: Sequence[Poly]) -> list[int] | None:
        """The positions of the members that a combination needs, if there is one. Earlier members are preferred."""
        charge(500)
        matrix, rank = nmod_mat(np.array([self.of(p) for p in (*basis, target)]).T.tolist(), PRIME).rref()
        pivots = [next(j for j in range(len(basis) + 1) if matrix[i, j]) for i in range(rank)]
        return None if len(basis) in pivots else [j for i, j in enumerate(pivots) if matrix[i, len(basis)]]


def _raised(value: Column, e: int) -> Column:
    return value if e == 1 else np.array([pow(n, e, PRIME) if n else 0 for n in value.tolist()])


def _without_cosine_squares(p: Poly) -> Poly:
    pieces = []
    for m, c in p.items():
        squares = [(a, int(e)) for a, e in m.powers if a.op == "cos" and e in range(2, 20)]
        piece = from_powers(pair for pair in m.powers if pair not in squares) * c
        for a, e in squares:
            sine = normal.wave(EMPTY, a.args[0], 0)
            piece *= raised(ONE - sine * sine, e // 2) * raised(a.poly, e % 2)
        pieces.append(piece)
    return total(pieces)


def _eliminated(ctx: Context, row: Row, pivot: Row, weight: Atom) -> Row:
    if weight not in row:
        return row
    charge(300 * len(pivot))
    factor = row[weight] * normal.power(ctx, pivot[weight], -1)
    entries = {key: row.get(key, ZERO) - pivot.get(key, ZERO) * factor for key in row | pivot if key is not weight}
    return {key: cancelled(ctx, c) if c.depth else c for key, c in entries.items() if not is_zero(c)}


def combination(ctx: Context, target: Poly, basis: Sequence[Poly], x: Atom) -> list[Poly]:
    """The coefficients, by Gaussian elimination."""
    weights = [variable(f"?{j}") for j in range(len(basis))]
    cleared = together(total(w.poly * b for w, b in zip(weights, basis, strict=True)) - target)[1]
    charge(300 + 150 * len(cleared.terms))
    require(len(cleared.terms) <= MOST_ENTRIES, "the linear system is too large")
    rows: list[Row] = []
    for equation in collect(_without_cosine_squares(cleared), x).values():
        row: Row = {}
        for m, c in equation.items():
            weight = next((a for a, _ in m.powers if a in weights), None)
            row[weight] = row.get(weight, ZERO) + from_powers(pair for pair in m.powers if pair[0] is not weight) * c
        rows.append(row)
    pivots = []
    for weight in weights:
        if holders := [row for row in rows if weight in row]:
            pivot = min(holders, key=lambda row: (len(row[weight].terms), len(row)))
            rows = [_eliminated(ctx, row, pivot, weight) for row in rows if row is not pivot]
            pivots.append((weight, pivot))
    require(not any(rows), "there is no such combination")
    found: Row = {None: ONE}
    for weight, row in reversed(pivots):
        rest = total(c * found.get(other, ZERO) for other, c in row.items() if other is not weight)
        found[weight] = cancelled(ctx, -rest * normal.power(ctx, row[weight], -1))
    return [found.get(weight, ZERO) for weight in weights]
