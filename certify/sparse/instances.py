"""The small instances that accompany the audit of the bundled theorems."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from certify.kernel.terms import Term
from certify.sparse.design import certify_design
from certify.sparse.matrix import Matrix
from certify.sparse.packing import find_packing, with_rate
from certify.sparse.questions import minimax_file
from certify.sparse.results import CountCheck, Design, Instances, Packing, TailCheck
from certify.sparse.risk import decimal_bound, stated_bounds, with_risk
from certify.sparse.simulation import SEED, simulate
from certify.sparse.tails import check_counts, check_tails

MAX_LENGTH = 12
N, D, K = 24, 10, 2  # of the design
EFFORT = 0.08  # for each packing, in the seconds of `find_packing`


class Prepared(NamedTuple):
    """The part of the work that need not wait for the audit."""

    packings: tuple[Packing, ...]
    design: Design
    tails: tuple[TailCheck, ...]
    counts: tuple[CountCheck, ...]


def prepare_instances() -> Prepared:
    """A packing for every 1 <= k <= d/2 with d <= 12, a design, and the tails and counts on their grids."""
    shapes = [(d, k) for d in range(2, MAX_LENGTH + 1) for k in range(1, d // 2 + 1)]
    packings = tuple(find_packing(d, k, seconds=EFFORT) for d, k in shapes)
    rng = Random(SEED)
    matrix = Matrix("a seeded Gaussian design", [[round(100 * rng.gauss()) for _ in range(D)] for _ in range(N)], 100)
    design = with_risk(certify_design(matrix, K), stated_bounds(minimax_file(covariance=False)))
    return Prepared(packings, design, check_tails(), check_counts())


def check_instances(c1: Term, prepared: Prepared) -> Instances:
    """Test each packing against c1, and simulate on the design."""
    packings, design, tails, counts = prepared
    rate = decimal_bound(c1, up=True, digits=4)
    simulation = simulate(design, next(packing for packing in packings if (packing.d, packing.k) == (D, K)))
    return Instances(tuple(with_rate(packing, rate) for packing in packings), design, simulation, tails, counts)
