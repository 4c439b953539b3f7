"""Restricted eigenvalues: the extremes of u'Gu/u'u over all u with at most `sparsity` nonzero entries."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from math import isqrt
from operator import mul
from typing import Any

from flint import fmpq, fmpz_mat

from ..errors import Rejected, require
from .fields import at_most, decimal, increasing, integers

MAX_COLUMNS, MAX_ENTRIES, MAX_ENTRY_BITS = 2000, 4 * 10**6, 2000
MAX_WORK = 10**9  # matrix entries visited
MAX_CHARPOLY = 150
Rows = list[list[int]]


def _dominant(a: Rows, size: int) -> bool:
    """Gershgorin, for any weights w > 0 and a positive diagonal: if each a[i][i]*w[i] is at least the sum of the
    size - 1 largest other |a[i][j]|*w[j], then every principal minor of that size is positive semidefinite."""
    top = max(row[i] for i, row in enumerate(a)) << 40
    weights = [isqrt(top // row[i]) for i, row in enumerate(a)]
    for i, row in enumerate(a):
        entries = list(map(mul, map(abs, row), weights))
        if entries.pop(i) < sum(sorted(entries, reverse=True)[: size - 1]):
            return False
    return True


def check_minors(matrix: Rows, size: int) -> None:
    """Every principal minor of this size, of a symmetric matrix, is positive semidefinite.

    This is LDL on every support, with common prefixes shared. A support omits the first index; or it holds it, and
    then needs a positive pivot and a semidefinite minor of the Schur complement, one smaller. That complement is
    rounded to integers. Errors below 1 move a minor's eigenvalues by less than its size, which the diagonal pays.
    """
    todo, work = [(matrix, size)], 0
    while todo:
        a, size = todo.pop()
        work += len(a) ** 2
        at_most(work, MAX_WORK, "the work of covering every support")
        require(all(row[i] > 0 for i, row in enumerate(a)), "the bound is not shown to hold on some support")
        if size == 1 or _dominant(a, size):
            continue
        (pivot, *top), rest = a[0], [row[1:] for row in a[1:]]
        if len(rest) >= size:
            todo.append((rest, size))
        schur = [[x - t * y // pivot for x, y in zip(row, top, strict=True)] for t, row in zip(top, rest, strict=True)]
        for i, row in enumerate(schur):
            row[i] -= size
        todo.append((schur, size - 1))


def _check_outer(gram: Rows, sign: int, bound: fmpq, sparsity: int, proof: Mapping[str, Any]) -> None:
    """sign*(gram - bound*I) is semidefinite on every support. It may be scaled by 2^shift, reordered, and checked on
    larger supports; rounding is paid for as in `check_minors`."""
    order, (size, shift) = integers(proof["order"], "the order"), integers([proof["size"], proof["shift"]], "the cover")
    require(sorted(order) == list(range(len(gram))), "the order must list every column once")
    require(sparsity <= size <= len(gram), "the minors must be at least as large as the supports")
    at_most(abs(shift), 4 * MAX_ENTRY_BITS, "the shift")
    p, q = int(bound.p), int(bound.q)
    up, down = sign << max(shift, 0), q << max(-shift, 0)

    def entry(i: int, j: int) -> int:
        if i != j:
            return gram[i][j] * q * up // down
        return (gram[i][i] * q - p) * up // down - size

    check_minors([[entry(i, j) for j in order] for i in order], size)


def check_size(rows: Rows, denominator: int) -> None:
    bits = max(denominator, *(max(map(abs, row), default=0) for row in rows)).bit_length()
    at_most(len(rows[0]), MAX_COLUMNS, "the number of columns")
    at_most(bits, MAX_ENTRY_BITS, "the number of bits in an entry")
    at_most(len(rows) * len(rows[0]) * max(bits, 128), 128 * MAX_ENTRIES, "the number of bits in the matrix")


def is_semidefinite(matrix: fmpz_mat) -> bool:
    """For a symmetric matrix M: if det(x*I + M) has no negative coefficient, it has no positive root."""
    at_most(matrix.nrows(), MAX_CHARPOLY, "the order of a singular covariance matrix")
    return all(coefficient >= 0 for coefficient in (-matrix).charpoly().coeffs())


def check_design(payload: Mapping[str, Any]) -> list[str]:
    """For X = rows/denominator, let G be X'X/n, or X itself if it is a covariance. Each restricted eigenvalue of G
    lies in its [low, high]: a sparse vector attains the inner end, and no support passes the outer end."""
    rows = [integers(row, "a row") for row in payload["rows"]]
    denominator, sparsity = integers([payload["denominator"], payload["sparsity"]], "the parameters")
    require(rows and all(len(row) == len(rows[0]) for row in rows), "there must be rows, all of one length")
    n, d, covariance = len(rows), len(rows[0]), payload["covariance"]
    require(denominator > 0 and 1 <= sparsity <= d, "a design needs a denominator > 0 and 1 <= sparsity <= d")
    check_size(rows, denominator)
    x = fmpz_mat(rows)
    require(covariance is False or (covariance is True and x == x.transpose()), "a covariance must be symmetric")
    gram, unit = (rows, denominator) if covariance else ((x.transpose() * x).tolist(), n * denominator**2)
    gram = [list(map(int, row)) for row in gram]  # G = gram/unit
    digest = sha256(repr((denominator, rows)).encode()).hexdigest()
    proved = [f"G is {'' if covariance else 'X^T X/n for '}the certificate's {n} x {d} matrix X (digest {digest})."]
    for name, sign in (("kappa_minus", 1), ("kappa_plus", -1)):
        proof = payload[name]
        low, high = (decimal(proof[end], f"`{end}`") * unit for end in ("low", "high"))
        outer, inner = (low, high) if sign == 1 else (high, low)
        support = increasing(proof["support"], d, "a support")
        u = list(zip(support, integers(proof["vector"], "a vector"), strict=False))
        require(len(u) == len(support) <= sparsity and any(a for _, a in u), "the vector must be sparse and not 0")
        quotient = fmpq(sum(a * gram[i][j] * b for i, a in u for j, b in u), sum(a * a for _, a in u))
        if sign * (inner - quotient) < 0:
            raise Rejected(f"the vector does not attain the inner end of {name}")
        if sign == 1 and outer == 0 and "order" not in proof:
            require(not covariance or is_semidefinite(x), "the covariance is not positive semidefinite")
        else:
            _check_outer(gram, sign, outer, sparsity, proof)
        proved.append(f"{proof['low']} <= {name}({sparsity}) <= {proof['high']} for G.")
    return proved
