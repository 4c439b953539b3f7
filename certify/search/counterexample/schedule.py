"""Which strategies run at each effort, and with how much work. Allowances are in microseconds, roughly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ...kernel.errors import Rejected
from ...kernel.scalar.enclosures import precision
from ...kernel.scalar.sequents import Sequent
from ...kernel.terms import BOOL, FALSE, SCALARS, Claim, subterms
from ...numeric.budget import Exhausted
from ...numeric.operations import FOLDS, OPERATIONS
from .coordinates import COARSE
from .corners import corners
from .descent import descents
from .diophantine import near_lines
from .filling import filled
from .hunt import Hunt, Witness
from .landmarks import boundaries, landmarks
from .rays import FAR, NEAR, rays
from .sampled import sampled

Attempts = Iterator[Witness | None]
THOROUGH = 35  # how much more a strategy may do at effort 2 than at effort 1
FEW = 6  # with more variables than this, few points meet the assumptions by chance


def _briefly(hunt: Hunt, claims: Iterable[Claim], allowance: float, each: float) -> Attempts:
    for chart in hunt.charts(claims, allowance, 3 * each):
        for points in (filled(chart, 0), corners(chart), descents(chart, 0)):
            yield hunt.among(chart, points, each)


def _attempts(hunt: Hunt, effort: int, hints: Sequence[Sequent]) -> Attempts:
    claim, among, scale = hunt.claim, hunt.among, THOROUGH if effort > 1 else 1
    has_goal = claim.goal is not FALSE
    chart = hunt.main_chart(implied=effort > 0 or not has_goal)
    if not has_goal or len(chart.variables) > FEW:
        yield among(chart, filled(chart, effort), (1e3, 3e3, 1e4)[effort] * len(chart.variables))
    yield among(chart, corners(chart), 2e3 if effort else 500)
    yield among(chart, sampled(chart, claim, hints[: 3 * effort], 8000 if effort > 1 else 0), 5e3 * scale)
    if not effort:
        return
    yield among(chart, rays(chart, FAR), 5e3 * scale)
    if has_goal:
        yield among(chart, descents(chart, effort), 12e3 * scale)
    yield from _briefly(hunt, boundaries(claim), 6e3 * scale, 200 * scale)
    yield among(chart, near_lines(chart), 2e3 * scale)
    if effort < 2:
        return
    yield from _briefly(hunt, landmarks(claim, hints), 2e5, 2e3)
    yield among(chart, corners(chart), 2e5, longest_sum=400)
    if any(t.op in FOLDS for t in subterms(*claim.assumptions, claim.goal)):
        yield among(chart, rays(chart, NEAR), 5e5, longest_sum=100_000)
        yield among(chart, descents(chart, 3), 1.5e5, longest_sum=2000)
    from .smt import models  # z3 is slow to import

    yield among(chart, models(chart), 2e5)


def _is_arithmetic(claim: Claim) -> bool:
    """Whether the claim speaks of numbers alone. No point can be evaluated otherwise."""
    return not any(
        t.op not in (*OPERATIONS, *FOLDS, "var", "num", "bound")
        or (t.op == "var" and t.sort not in SCALARS)
        or (t.op in ("eq", "ne") and t.args[0].sort == BOOL)
        for t in subterms(*claim.assumptions, claim.goal)
    )


def find_witness(claim: Claim, effort: int, backstop: float, hints: Sequence[Sequent] = ()) -> Witness | None:
    """A point at which the assumptions hold and the goal does not; with the goal FALSE, one that meets them.

    The work done depends on `effort` alone (0, 1 or 2, each some tens of times the one before), unless it takes
    `backstop` seconds of CPU time. `hints` are sequents at which a proof got stuck.
    """
    if not _is_arithmetic(claim):
        return None
    hunt = Hunt(claim, backstop)
    if not claim.variables:
        return hunt.accepted({})
    with precision(COARSE), suppress(Exhausted, Rejected):
        return next(filter(None, _attempts(hunt, effort, hints)), None)
    return None
