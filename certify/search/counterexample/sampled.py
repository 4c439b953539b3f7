"""Points at which the floating-point sampler sees the claim fail, or the proof get stuck."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from flint import arb

from ...kernel.scalar.sequents import Sequent
from ...kernel.scalar.translation import atom_of, sequents
from ...kernel.terms import Claim
from ...numeric.floats import Points
from ...numeric.sampling import draw, samples
from .coordinates import Chart, Choice, Point

TRIES = 4  # points taken from one set of samples


def _located(chart: Chart, points: Points, index: int) -> Point | None:
    """The sample in the chart's coordinates."""
    point: list[Choice] = []
    for k, v in enumerate(chart.variables):
        known = points.values.get(atom_of(v))
        point.append(0.0 if known is None else chart.window(k).coordinate(arb(float(known[index]))))
        if not chart.visit(point):
            return None
    return point


def _failures(chart: Chart, points: Points, sequent: Sequent) -> Iterator[Point]:
    """The most moderate samples at which the goal fails."""
    failing = np.flatnonzero(points.fails(sequent.goal))
    if failing.size:
        known = [points.values[a][failing] for a in map(atom_of, chart.variables) if a in points.values]
        size = sum((np.abs(np.log(np.abs(x) + (x == 0))) for x in known), np.zeros(failing.size))
        for index in failing[np.argsort(np.round(size, 3), kind="stable")[:TRIES]]:
            if point := _located(chart, points, index):
                yield point


def sampled(chart: Chart, claim: Claim, hints: Sequence[Sequent] = (), size: int = 0) -> Iterator[Point]:
    """With no `size`, this looks only at the samples that the prover has drawn already."""
    chart.work.spend(100 * len(claim.assumptions))
    for sequent in (*sequents(claim), *hints):
        if not sequent.ctx.evident(sequent.goal):
            chart.work.spend((100 + size / 10) * (3 + len(sequent.ctx.statements)))
            with np.errstate(all="ignore"):
                points = draw(sequent.ctx, size, size) if size else samples(sequent.ctx)
                found = list(_failures(chart, points, sequent))
            yield from found
