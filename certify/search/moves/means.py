"""The inequality of weighted means, with weights from a linear program."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import lcm

import numpy as np
from flint import fmpq

from ...algebra.polys import outer_atoms
from ...algebra.rings import exact, rational
from ...kernel.scalar import normal
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import raised, ratio
from ...kernel.scalar.sequents import Sequent
from ..centres import centre_of
from ..plans import Plan, Price
from ..polynomial.linear import nonnegative_solution

MAX_PAIRS = 120


def means(s: Sequent) -> Iterator[Plan | Price]:
    """Each negative term is a geometric mean of positive ones, and so at most their arithmetic mean.

    With each monomial scaled to be 1 where the goal is tightest, a positive one p gives p >= q*(1 + log(p/q)) for a
    negative one q. The weights of these are chosen so that the logarithms cancel.
    """
    g, atoms = s.goal.poly, list(outer_atoms(s.goal.poly))
    above, below = ([m for m, c in g.terms.items() if c * side > 0] for side in (1, -1))
    pairs = list(product(above, below))
    if not 1 < len(pairs) <= MAX_PAIRS or not all(
        a.op == "var" and s.ctx.evident(Comparison(a.poly, ">")) for a in atoms
    ):
        return
    yield Price(60 + 4 * len(pairs))
    put = normal.Substitution(s.ctx, centre_of(s.ctx, g) or {})
    sizes = {m: size for m in g.terms if (size := put(m.poly).number)}
    if len(sizes) < len(g.terms):
        return
    # A row for each monomial's coefficient, and one for each logarithm beside each negative monomial.
    rows = {key: k for k, key in enumerate([*g.terms, *product(below, atoms)])}
    matrix, unit = (
        np.zeros((len(rows), len(pairs) + len(g.terms))),
        lcm(*(e.denominator for m in g.terms for _, e in m.powers)),
    )
    for column, (p, q) in enumerate(pairs):
        matrix[rows[p], column], matrix[rows[q], column] = 1, -1
        for a in atoms:
            matrix[rows[q, a], column] = int((dict(p.powers).get(a, 0) - dict(q.powers).get(a, 0)) * unit)
    matrix[: len(g.terms), len(pairs) :] = np.eye(len(g.terms))
    wanted = [exact(c * sizes[m]) for m, c in g.items()] + [fmpq(0)] * (len(rows) - len(g.terms))
    weights = nonnegative_solution(matrix, wanted, np.ones(matrix.shape[1]))
    if weights is None:
        return
    node, rest, used = Plan(s, "the inequality of weighted means"), g, []
    for (p, q), weight in zip(pairs, weights, strict=False):
        if weight:
            z = normal.log(s.ctx, p.poly * raised(q.poly, -1) * ratio(sizes[q], sizes[p]))
            scale, tangent = q.poly * ratio(rational(weight), sizes[q]), normal.exp(s.ctx, z) - z - 1
            node, rest = node.by("theorem", "tangent", (z,)), rest - scale * tangent
            used.append([Comparison(scale, ">"), Comparison(tangent, ">=")])
    yield node.sum_of(*used, [Comparison(rest, s.goal.relation)]).root.priced(0)
