"""Running a strategy: each point that it proposes is evaluated, rounded if the claim fails there, and confirmed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from ...kernel.errors import Rejected
from ...kernel.scalar import check_witness
from ...kernel.terms import Claim, Term, number
from ...numeric.budget import Budget, Exhausted, Meter
from ...numeric.operations import NEAR_TIE
from .cases import Case, solved
from .coordinates import Chart, Point
from .rounding import closed, rounded

Witness = dict[Term, Term]
UNHURRIED = 2e6  # the allowance for laying out the claim, and for rounding a point once it is found
REJECTION = 2e3  # what it costs to offer the kernel a point that is no witness
MAX_CASES = 6  # solutions of one claim's equations


class Hunt:
    """One search for a witness to a claim. Its charts may be of narrower claims."""

    def __init__(self, claim: Claim, backstop: float) -> None:
        self.claim, self.work = claim, Meter(Budget(0, backstop))  # each stage says what it allows
        self._rejected: list[Witness] = []

    def accepted(self, values: Witness) -> Witness | None:
        point = {v: values.get(v) or number(0) for v in self.claim.variables}
        if point not in self._rejected:
            with suppress(Rejected):
                check_witness(self.claim, point)
                return point
            self._rejected.append(point)
        return None

    def main_chart(self, implied: bool) -> Chart:
        self.work.allow(UNHURRIED)
        case = Case(self.claim)
        with suppress(Rejected):
            case = next(solved(case, self.work))
        return Chart(case, self.work, implied)

    def charts(self, claims: Iterable[Claim], allowance: float, each: float) -> Iterator[Chart]:
        """Charts of the claims' cases while the allowance lasts. The use of each is taken to cost `each`."""
        self.work.allow(allowance)
        with suppress(Exhausted, Rejected):
            for claim in claims:
                with suppress(Rejected):
                    for case in islice(solved(Case(claim), self.work), MAX_CASES):
                        chart, left = Chart(case, self.work, True), self.work.left - 500
                        if not chart.empty:
                            yield chart
                        self.work.allow(left if chart.empty else left - each)

    def among(self, chart: Chart, points: Iterable[Point], allowance: float, longest_sum: int = 100) -> Witness | None:
        """The first witness among the points that a strategy proposes within its allowance."""
        self.work.allow(allowance)
        chart.program.longest_sum = longest_sum
        chart.point.clear()
        with suppress(Exhausted, Rejected):
            for point in () if chart.empty else points:
                # Sides that merely seem equal may be equal at an exact point, but hardly at a numerical one.
                if chart.fails(point, ties=not any(isinstance(x, float) for x in point)):
                    limit = self.work.limit
                    self.work.allow(UNHURRIED)
                    if found := self._settled(chart, point):
                        return found
                    self.work.limit = limit
                    self.work.spend(REJECTION)
        return None

    def _settled(self, chart: Chart, point: Point) -> Witness | None:
        tie = chart.margin == -NEAR_TIE
        confirmed = self.accepted(closed(chart, point)) if tie else None
        for ties in (True, False) if confirmed or not tie else ():  # rounding may land on a tie that is none
            simple = rounded(chart, point, ties)
            if simple is not None and (found := self.accepted(closed(chart, simple))):
                return found
        return confirmed
