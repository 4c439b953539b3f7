"""Any sum of squares, by semidefinite programming with Clarabel. The solution is then rounded to an exact one."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

import numpy as np
from flint import fmpq, fmpz_mat

from ...numeric.floats import Array
from .gram import Block, Layout, Whole, restricted
from .linear import Solution, Square, solved

ROOM = 1e-8  # the least eigenvalue from which rounding is tried


def _right_side(layout: Layout) -> tuple[Array, fmpq]:
    """The target's coefficients over their usual sizes, in a unit that makes the largest about 1."""
    unit = max(abs(c) / int(size) for c, size in zip(layout.wanted, layout.sizes, strict=True))
    return np.array([float(c / unit) for c in layout.wanted]) / layout.sizes, unit


class _Cone:
    """A block's Gram matrix, as the list of its upper triangle that Clarabel wants."""

    def __init__(self, layout: Layout, block: Block) -> None:
        self.block, self.size = block, len(block.basis)
        self.j, self.i = np.tril_indices(self.size)
        self.columns = layout.squares(block, block.basis[self.i], block.basis[self.j])
        # Each element of the basis is scaled by a power of 2, to make its square of the usual size.
        largest = np.abs(self.columns[:, self.i == self.j] / layout.sizes[:, None]).max(axis=0)
        self.scale = 2.0 ** np.round(-np.log2(largest + (largest == 0)) / 2)
        self.spread = np.where(self.i == self.j, 1, np.sqrt(2))
        self.scaled = self.columns / layout.sizes[:, None] * (self.scale[self.i] * self.scale[self.j] * self.spread)

    def matrix(self, triangle: Array) -> Array:
        full = np.zeros((self.size, self.size))
        full[self.i, self.j] = full[self.j, self.i] = triangle / self.spread
        return full


class Program:
    """Find Gram matrices whose least eigenvalue is as large as possible."""

    def __init__(self, layout: Layout, blocks: Sequence[Block]) -> None:
        self.layout, self.cones = layout, [_Cone(layout, block) for block in blocks]
        self.wanted, self.unit = _right_side(layout)
        self.matrix = np.concatenate([layout.free / layout.sizes[:, None], *(c.scaled for c in self.cones)], axis=1)
        self.free = len(layout.multiples)
        self.ends = np.cumsum([self.free, *(len(cone.i) for cone in self.cones)])
        self.identity = np.concatenate([np.zeros(self.free), *(cone.i == cone.j for cone in self.cones)])
        self.room, self.grams, self.obstacles = -np.inf, list[Array](), list[Array]()

    def _matrices(self, values: Array) -> list[Array]:
        return [cone.matrix(part) for cone, part in zip(self.cones, np.split(values, self.ends)[1:], strict=False)]

    def solve(self) -> None:
        """Clarabel is given the dual, which has far fewer unknowns. Its equations are made independent first."""
        import clarabel
        from scipy.sparse import csc_matrix

        squared, axes = np.linalg.eigh(self.matrix @ self.matrix.T)
        live = squared > 1e-13 * squared.max()
        if np.abs(self.wanted @ axes[:, ~live]).max(initial=0) > 1e-8:
            return
        turn = (axes[:, live] / np.sqrt(squared[live])).T
        rows, wanted = turn @ self.matrix, turn @ self.wanted
        constraints = np.concatenate([(rows @ self.identity)[None, :], -rows.T])
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 40, 1
        settings.chordal_decomposition_enable = settings.equilibrate_enable = False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
        cones = [clarabel.ZeroConeT(1 + self.free), *(clarabel.PSDTriangleConeT(cone.size) for cone in self.cones)]
        limits = np.concatenate([[1.0], np.zeros(len(self.identity))])
        nothing = csc_matrix((len(wanted), len(wanted)))
        found = clarabel.DefaultSolver(nothing, wanted, csc_matrix(constraints), limits, cones, settings).solve()
        values = np.array(found.z[1:]) - found.z[0] * self.identity
        if np.isfinite(values).all() and np.isfinite(found.s).all():
            values += rows.T @ (wanted - rows @ values)
            self.grams, self.obstacles = self._matrices(values), self._matrices(np.array(found.s[1:]))
            self.room = min(np.linalg.eigvalsh(gram)[0] for gram in self.grams)

    def rounded(self) -> Solution | None:
        """Round the Cholesky factors of the matrices, less half their room.

        What is then left of the target has a matrix that is nearly diagonal, and so is a sum of simple squares.
        """
        columns = np.concatenate([self.layout.free, *(cone.columns for cone in self.cones)], axis=1)
        order = np.argsort(np.where(np.arange(len(self.identity)) < self.free, -1, 1 - self.identity), kind="stable")
        if columns.size > 20_000:  # floating point finds the columns that matter much sooner
            order = order[_spanning(self.matrix[:, order], self.free)]
        first = int(np.log2(max(np.abs(gram).max() for gram in self.grams) ** 0.5 / self.room))
        for bits in (first + 3, first + 9, first + 18):
            if solution := self._rounded(max(bits, 2), columns, order):
                return solution
        return None

    def _rounded(self, bits: int, columns: Array, order: Whole) -> Solution | None:
        squares, entries, diagonals = [], [fmpq(0)] * self.free, []
        spare = self.unit * fmpq(2) ** int(np.floor(np.log2(self.room / 2)))
        for cone, gram in zip(self.cones, self.grams, strict=True):
            factor = np.linalg.cholesky(gram - float(spare / self.unit) * np.eye(cone.size))
            whole = fmpz_mat([[round(x) for x in row] for row in factor.T * 2.0**bits])
            steps = [int(x) for x in cone.scale / cone.scale.min()]
            whole *= fmpz_mat(np.diag(np.array(steps, dtype=object)).tolist())
            least = fmpq(*cone.scale.min().as_integer_ratio())
            weight, exact = self.unit * (least / 2**bits) ** 2, whole.transpose() * whole
            squares += [
                Square(weight, cone.block, row) for row in (whole * fmpz_mat(cone.block.basis.tolist())).tolist()
            ]
            diagonals.append([spare * (least * step) ** 2 for step in steps])
            for i, j in zip(cone.i.tolist(), cone.j.tolist(), strict=True):
                entries.append(weight * exact[i, j] + diagonals[-1][i] if i == j else 2 * weight * exact[i, j])
        den = lcm(*(int(x.q) for x in entries))
        reached = fmpz_mat(columns.astype(np.int64).tolist()) * fmpz_mat([[(x * den).p] for x in entries])
        missing = [c - fmpq(x, den) for c, x in zip(self.layout.wanted, reached.entries(), strict=True)]
        if (weights := solved(columns[:, order], missing)) is None:
            return None
        corrections = dict(zip(order.tolist(), weights, strict=True))
        for cone, start, diagonal in zip(self.cones, self.ends.tolist(), diagonals, strict=False):
            own = {
                (i, j): c
                for k, (i, j) in enumerate(zip(cone.i.tolist(), cone.j.tolist(), strict=True))
                if (c := corrections.get(start + k))
            }
            if (simple := _dominated(cone, diagonal, own)) is None:
                return None
            squares += simple
        return Solution(squares, [corrections.get(k, fmpq(0)) for k in range(self.free)])

    def narrowed(self) -> list[Block] | None:
        """When there is no room, the dual solution shows directions that no square can use. Take them out.

        They are only known to a few digits, so this works if they are spanned by short fractions.
        """
        largest = max(np.linalg.eigvalsh(obstacle)[-1] for obstacle in self.obstacles)
        blocks, changed = [], False
        for cone, obstacle in zip(self.cones, self.obstacles, strict=True):
            values, vectors = np.linalg.eigh(obstacle)
            rows = None
            for level in (1e-5, 1e-3, 3e-2):
                rows = rows or _short_rows((vectors[:, values > level * largest] / cone.scale[:, None]).T)
            changed |= bool(rows)
            blocks.append(restricted(cone.block, rows) if rows else cone.block)
        return [block for block in blocks if len(block.basis)] if changed else None


def _spanning(matrix: Array, first: int) -> list[int]:
    """The first few columns, and others that span the rest, each the farthest from those before."""
    rest, chosen = matrix.copy(), list[int]()
    for step in range(first + len(matrix)):
        lengths = (rest * rest).sum(axis=0)
        k = step if step < first else int(np.argmax(np.round(lengths / (lengths.max() + 1e-300), 1)))
        if lengths[k] > 1e-20:
            chosen.append(k)
            rest -= np.outer(rest[:, k] / lengths[k], rest[:, k] @ rest)
    return chosen


def _dominated(cone: _Cone, diagonal: list[fmpq], corrections: dict[tuple[int, int], fmpq]) -> list[Square] | None:
    """The sum of diagonal[i]*b_i^2 and of corrections[i, j]*b_i*b_j as simple squares, if the diagonal allows."""
    squares, basis, left = [], cone.block.basis, list(diagonal)
    for (i, j), c in corrections.items():
        if i == j:
            left[i] += c
        else:
            u, v = (int(cone.scale[k] / min(cone.scale[i], cone.scale[j])) for k in (i, j))
            weight = abs(c) / (2 * u * v)
            squares.append(Square(weight, cone.block, (u * basis[i] + (v if c > 0 else -v) * basis[j]).tolist()))
            left[i] -= weight * u * u
            left[j] -= weight * v * v
    if any(weight < 0 for weight in left):
        return None
    return squares + [Square(weight, cone.block, row.tolist()) for weight, row in zip(left, basis, strict=True)]


def _short_rows(rows: Array) -> list[list[int]] | None:
    """Whole rows with about the same span, if its echelon form is close to short fractions."""
    if not len(rows):
        return None
    rows = rows.copy()
    for k in range(len(rows)):
        below, column = divmod(int(np.argmax(np.abs(rows[k:]))), rows.shape[1])
        rows[[k, k + below]] = rows[[k + below, k]]
        pivot = rows[k] / rows[k, column]
        rows -= np.outer(rows[:, column], pivot)
        rows[k] = pivot
    for largest, tolerance in ((1000, 1e-7), (150, 1e-5), (30, 3e-4), (6, 1e-2)):
        near = [[Fraction(x).limit_denominator(largest) for x in row] for row in rows.tolist()]
        if np.abs(np.array(near, dtype=float) - rows).max(initial=0) < tolerance:
            return [[int(x * lcm(*(y.denominator for y in row))) for x in row] for row in near]
    return None
