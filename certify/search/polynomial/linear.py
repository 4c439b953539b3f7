"""A sum of simple squares, by linear programming with HiGHS. The solution is then made exact."""

from __future__ import annotations

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from ...numeric.floats import Array
from .gram import Block, Layout, Whole

MAX_COLUMNS = 6000


class Square(NamedTuple):
    weight: fmpq
    block: Block
    coefficients: Sequence[int | fmpz]  # of the block's monomials


class Solution(NamedTuple):
    squares: list[Square]
    multiples: list[fmpq]  # a weight for each of the layout's multiples of equations


def solved(columns: Array, wanted: Sequence[fmpq]) -> list[fmpq] | None:
    """Exact weights for whole columns. The earliest columns that will do are used."""
    den = lcm(*(int(c.q) for c in wanted))
    rows = [[*row, (c * den).p] for row, c in zip(columns.astype(np.int64).tolist(), wanted, strict=True)]
    echelon, scale, rank = fmpz_mat(rows).rref()
    weights, column, width = [fmpq(0)] * columns.shape[1], 0, columns.shape[1]
    for row in range(rank):
        while echelon[row, column] == 0:
            column += 1
        if column == width:
            return None
        weights[column] = fmpq(echelon[row, width], scale * den)
    return weights


def nonnegative_solution(matrix: Array, wanted: Sequence[fmpq], costs: Array, free: int = 0) -> list[fmpq] | None:
    """Exact weights of least cost for whole columns. All but the first `free` are nonnegative."""
    import highspy

    solver, count = highspy.Highs(), matrix.shape[1]  # type: ignore[no-untyped-call]
    for option, value in (("output_flag", False), ("threads", 1), ("solver", "simplex"), ("presolve", "off")):
        solver.setOptionValue(option, value)
    solver.setOptionValue("simplex_iteration_limit", 10 * len(wanted) + 200)
    unit = min((abs(c) for c in wanted if c), default=1)
    unit = max(unit, max(map(abs, wanted)) / 10**6)
    sides = np.array([float(c / unit) for c in wanted])
    solver.addRows(len(sides), sides, sides, 0, np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
    columns, rows = np.nonzero(matrix.T)
    lows, starts = np.where(np.arange(count) < free, -np.inf, 0), np.searchsorted(columns, np.arange(count))
    entries = (len(rows), starts.astype(np.int32), rows.astype(np.int32), matrix[rows, columns])
    solver.addCols(count, costs, lows, np.full(count, np.inf), *entries)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    used = [k for k, x in enumerate(solver.getSolution().col_value) if k < free or x > 1e-11]
    weights = solved(matrix[:, used], wanted)
    if weights is None or any(w < 0 for w in weights[free:]):
        return None
    chosen = dict(zip(used, weights, strict=True))
    return [chosen.get(k, fmpq(0)) for k in range(count)]


def _simple_squares(block: Block) -> Whole:
    """The basis, and the sums and differences of two of its elements or monomials that lie in its span."""
    found = [block.basis]
    for rows in (block.basis, np.eye(len(block.monomials), dtype=np.int64)):
        i, j = np.triu_indices(len(rows), 1)
        found += [rows[i] - rows[j], rows[i] + rows[j]]
    vectors = np.unique(np.concatenate(found), axis=0)
    vectors = vectors[(vectors != 0).sum(axis=1) <= 6]
    span = np.linalg.qr(block.basis.T.astype(float))[0]
    return np.asarray(vectors[np.abs(vectors - vectors @ span @ span.T).max(axis=1, initial=0) < 1e-9])


def simple_sum(layout: Layout, blocks: Sequence[Block]) -> Solution | None:
    """The simplex method uses few squares, so the identity can often be read."""
    squares = [(block, vectors) for block in blocks if len(vectors := _simple_squares(block))]
    if not squares:
        return None
    offered = [(block, row) for block, vectors in squares for row in vectors]
    matrix = np.concatenate([layout.squares(block, vectors, vectors) for block, vectors in squares], axis=1)
    costs = np.array([np.abs(row).sum() ** 3 * len(block.factor) for block, row in offered], dtype=float)
    distinct = {matrix[:, k].tobytes(): k for k in np.argsort(-costs, kind="stable")}
    kept = sorted(distinct.values(), key=lambda k: costs[k])[:MAX_COLUMNS]
    free = len(layout.multiples)
    matrix = np.concatenate([layout.free, matrix[:, kept]], axis=1)
    weights = nonnegative_solution(matrix, layout.wanted, np.concatenate([np.zeros(free), costs[kept]]), free)
    if weights is None:
        return None
    used = [(weight, offered[k]) for weight, k in zip(weights[free:], kept, strict=True) if weight]
    return Solution([Square(weight, block, row.tolist()) for weight, (block, row) in used], weights[:free])
