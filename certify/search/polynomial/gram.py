"""The squares that may occur in an identity, and the linear equations on their weights.

The identity is: target = the sum of factor*(a sum of squares) over products of facts, plus multiples of the equations.
It is only asked to hold on average over the symmetries, so there is one equation for each orbit of monomials.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, product
from math import comb, factorial, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

from ...algebra.rings import Exponents, Form, terms_of
from ...kernel.errors import require
from ...numeric.floats import Array
from ..budget import METER
from .symmetry import Permutation, commuting_involutions, moved, permuted
from .system import Fact, System
from .zeros import Demands

Whole = NDArray[np.int64]
LARGEST = 1 << 20  # entry of a basis, so that the equations are exact in floating point


class Block(NamedTuple):
    """The facts' product, times squares of combinations of the basis."""

    facts: tuple[Fact, ...]
    factor: Form
    monomials: list[Exponents]
    basis: Whole  # each row has a coefficient for each monomial


@lru_cache(maxsize=256)
def monomials_of(size: int, degree: int) -> list[Exponents]:
    return [
        tuple(chosen.count(k) for k in range(size)) for chosen in combinations_with_replacement(range(size), degree)
    ]


def monomial_count(size: int, degree: int) -> int:
    return comb(size + degree - 1, degree)


def usual_size(m: Exponents) -> float:
    """The monomial's coefficient in a power of the sum of the variables."""
    return factorial(sum(m)) / prod(map(factorial, m))


def null_rows(rows: Sequence[Sequence[int]] | Whole, width: int) -> Whole:
    """A basis of the integer vectors that are orthogonal to these, with small entries."""
    if not len(rows):
        return np.eye(width, dtype=np.int64)
    columns, count = fmpz_mat([list(map(int, row)) for row in rows]).nullspace()
    found = []
    for row in columns.transpose().tolist()[:count]:
        entries = np.array(list(map(int, row)), dtype=object)
        found.append(list(entries // np.gcd.reduce(entries)))
    if found and max(abs(x) for row in found for x in row) > 16:
        found = [list(map(int, row)) for row in fmpz_mat(found).lll().tolist()]
    require(all(abs(x) < LARGEST for row in found for x in row), "the squares need long numbers")
    return np.array(found, dtype=np.int64).reshape(count, width)


def pivots(matrix: fmpz_mat) -> list[int]:
    """The first columns that are independent and span all."""
    echelon, _, rank = matrix.rref()
    found, column = [], 0
    for row in range(rank):
        while echelon[row, column] == 0:
            column += 1
        found.append(column)
    return found


def restricted(block: Block, rows: Sequence[Sequence[int]] | Whole) -> Block:
    """The block with only those combinations of its basis whose weights are orthogonal to the rows."""
    basis = null_rows(rows, len(block.basis)) @ block.basis
    return block._replace(basis=basis // np.gcd.reduce(basis, axis=1, keepdims=True) if len(basis) else basis)


@lru_cache(maxsize=16)
def _slopes(size: int) -> Whole:
    """Directions in which a Newton polytope is measured. Any permutation of one is among them."""
    if size > 6:
        units = np.eye(size, dtype=np.int64)
        some = [*units, *(u + side * v for u, v in combinations(units, 2) for side in (1, -1))]
        return np.concatenate([some, np.negative(some)])
    return np.array(list(product(range(7 if size < 4 else 4 if size < 6 else 3), repeat=size)))


class Layout:
    """The unknowns and the equations for one target, which is the system's goal times a multiplier."""

    def __init__(self, system: System, group: Sequence[Permutation], target: Form) -> None:
        self.system, self.group, self.target = system, group, target
        self.degree = int(target.total_degree())
        self.rows: dict[Exponents, int] = {}  # the equation for each monomial
        sizes: list[float] = []
        for m in monomials_of(system.size, self.degree):
            if m not in self.rows:
                orbit = {moved(m, p) for p in group}
                self.rows |= dict.fromkeys(orbit, len(sizes))
                sizes.append(usual_size(m) * len(orbit))
        self.sizes = np.array(sizes)
        self.wanted = [fmpq(0)] * len(sizes)
        for m, c in terms_of(target).items():
            self.wanted[self.rows[m]] += c
        # A monomial's exponents are the digits of its code, so that codes add when monomials multiply.
        self._digits = (self.degree + 1) ** np.arange(system.size)
        codes = np.array(list(self.rows)) @ self._digits
        self._codes, self._code_rows = np.sort(codes), np.array(list(self.rows.values()))[np.argsort(codes)]
        self.multiples, self.free = self._multiples()

    def _rows_of(self, codes: Whole) -> Whole:
        return self._code_rows[np.searchsorted(self._codes, codes)]

    def _multiples(self) -> tuple[list[tuple[Fact, Exponents]], Array]:
        """Independent multiples of the equations by monomials, and a column for each."""
        found, columns = [], {}
        for fact in self.system.equations:
            terms, spare = terms_of(fact.form), self.degree - int(fact.form.total_degree())
            require(all(abs(c) < LARGEST for c in terms.values()), "an equation has long numbers")
            codes, weights = np.array(list(terms)) @ self._digits, [int(c) for c in terms.values()]
            for m in monomials_of(self.system.size, spare) if spare >= 0 else []:
                column = np.bincount(self._rows_of(codes + np.array(m) @ self._digits), weights, len(self.sizes))
                if column.tobytes() not in columns:
                    columns[column.tobytes()] = column
                    found.append((fact, m))
        matrix = np.array(list(columns.values())).reshape(len(found), len(self.sizes)).T
        kept = pivots(fmpz_mat(matrix.astype(int).tolist())) if len(self.system.equations) > 1 and found else None
        return (found, matrix) if kept is None else ([found[k] for k in kept], matrix[:, kept])

    def squares(self, block: Block, left: Whole, right: Whole) -> Array:
        """A column for each product of the factor, a row of `left` and the same row of `right`."""
        codes, columns = np.array(block.monomials) @ self._digits, np.zeros((len(self.sizes), len(left)))
        (k, i), width = np.nonzero(left), int((right != 0).sum(axis=1).max())
        places = np.argsort(right == 0, axis=1, kind="stable")[:, :width]  # of each row's entries that are not 0
        weights = left[k, i, None].astype(float) * np.take_along_axis(right, places, axis=1)[k]
        for m, c in terms_of(block.factor).items():
            rows = self._rows_of(codes[i, None] + codes[places[k]] + np.array(m) @ self._digits)
            cells = (rows * len(left) + k[:, None]).ravel()
            columns += np.bincount(cells, weights.ravel() * float(c), columns.size).reshape(columns.shape)
        require(bool(np.abs(columns).max() < 2.0**50), "the squares need long numbers")
        return columns

    def _products(self) -> Iterator[tuple[tuple[Fact, ...], Form]]:
        """Products of distinct facts that leave an even degree, one from each orbit."""
        system, seen = self.system, set[str]()
        signs, others = list(system.signs.values()), system.inequalities
        linear = all(fact.form.total_degree() == 1 for fact in others)
        most_signs = len(signs) if len(signs) < 8 else 3
        most_others = 3 if linear and len(others) <= 4 else 2 if len(others) <= 8 else 1
        for count, other_count in product(range(most_signs + 1), range(most_others + 1)):
            for chosen, further in product(combinations(signs, count), combinations(others, other_count)):
                factor = prod((fact.form for fact in (*chosen, *further)), start=self.target**0)
                spare = self.degree - factor.total_degree()
                if spare >= 0 and spare % 2 == 0 and str(factor) not in seen:
                    seen.update(str(permuted(factor, p)) for p in self.group)
                    yield (*chosen, *further), factor

    def blocks(self, demands: Demands) -> list[Block]:
        found, slopes = [], _slopes(self.system.size).T
        reach = (np.array(list(terms_of(self.target))) @ slopes).max(axis=0)
        for facts, factor in self._products():
            monomials = monomials_of(self.system.size, (self.degree - int(factor.total_degree())) // 2)
            if not (self.system.equations or self.system.inequalities):  # nothing can cancel outside the polytope
                inside = ((2 * np.array(monomials) + next(iter(terms_of(factor)))) @ slopes <= reach).all(axis=1)
                monomials = [m for m, kept in zip(monomials, inside, strict=True) if kept]
            METER.spend(3 + len(monomials) * (4 + len(demands.zeros) + len(demands.lines)) // 40)
            if monomials:
                basis = null_rows(sorted(demands.on(facts, monomials)), len(monomials))
                found += [Block(facts, factor, monomials, basis)] if len(basis) else []
        return found

    def _fixing(self, factor: Form) -> list[Permutation]:
        terms = terms_of(factor)
        return [p for p in self.group if all(terms.get(moved(m, p)) == c for m, c in terms.items())]

    def split(self, block: Block) -> list[Block]:
        """Smaller blocks that lose nothing: in a symmetric sum, parts of different symmetry need not be mixed."""
        group, place = self._fixing(block.factor), {m: k for k, m in enumerate(block.monomials)}
        images = {p: [place[moved(m, p)] for m in block.monomials] for p in group}
        parts = [block]
        for p in commuting_involutions(group):
            parts = [
                restricted(part, (part.basis[:, images[p]] + side * part.basis).T)
                for part in parts
                for side in (-1, 1)
                if len(part.basis)
            ]
        if len(group) > 2 and len(parts[0].basis):  # the first part holds the invariant polynomials
            whole = parts.pop(0)
            summed = np.sum([whole.basis[:, image] for image in images.values()], axis=0)
            parts += [restricted(whole, (summed - len(group) * whole.basis).T), restricted(whole, summed.T)]
        return [part for part in map(self._modulo_equations, parts) if len(part.basis)]

    def _modulo_equations(self, block: Block) -> Block:
        """The block without those elements of its basis that the equations express by the others."""
        place, multiples = {m: k for k, m in enumerate(block.monomials)}, []
        for fact in self.system.equations:
            spare = sum(block.monomials[0]) - int(fact.form.total_degree())
            for m in monomials_of(self.system.size, spare) if spare >= 0 else []:
                row = [0] * len(place)
                for n, c in terms_of(fact.form).items():
                    row[place[tuple(a + b for a, b in zip(m, n, strict=True))]] = int(c)
                multiples.append(row)
        if not multiples or not len(block.basis):
            return block
        kept = pivots(fmpz_mat(multiples + block.basis.tolist()).transpose())
        return block._replace(basis=block.basis[[k - len(multiples) for k in kept if k >= len(multiples)]])
