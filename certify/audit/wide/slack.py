"""The room in an inequality beyond scalars."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from ...algebra.building import ONE, ZERO, times
from ...kernel.terms import Claim, Term, make
from ...numeric.balls import number_of
from ..constants.effort import Effort
from ..constants.landscape import Problem
from ..repairs.edits import K
from ..results import Slack
from .edges import edge, guesses
from .proving import Bench

MOST_TRIED = 3  # factors


def slack_of(small: Term, large: Term, facts: Sequence[Term], linked: bool, effort: Effort) -> Slack | None:
    """None if no special case shows how tight it is. A factor that is not proved is only the least one seen."""
    bench, goal = Bench(effort), make("le", make("mul", K, small), large)
    found = edge(Problem(Claim((*facts, make("gt", small, ZERO)), goal), K, -1), bench)
    if found is None or not found.is_last or not found.height < -0.999:
        return None
    if found.height > -1.001:
        return Slack(ONE, True, None, ONE if linked else None)
    factors = [factor for factor in islice(guesses(found, -1), MOST_TRIED) if number_of(factor) > 1]
    for factor in factors:
        if bench.proof(Claim(tuple(facts), make("le", times(factor, small), large))):
            return Slack(factor, True, None, factor if linked else None)
    return None
