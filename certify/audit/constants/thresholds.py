"""The bound that one claim puts on one constant, as a formula in the other constants wherever that is possible."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple

from flint import arb

from ...algebra.building import shortest, term, times
from ...kernel.errors import Rejected
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.translation import atom_of, context_of, value
from ...kernel.terms import INTEGER, Claim, Term, substitute
from ...numeric.balls import number_of, values_at
from .demands import ORDERS, put
from .effort import Effort
from .formulas import Algebra
from .landscape import Problem, S
from .optimum import closed_form
from .peaks import Peak, highest
from .regions import sign_in


class Bound(NamedTuple):
    sign: int  # 1 if the constant must be at least the formula, -1 if at most, and 0 if it must equal it
    number: arb | None  # at the sample of the parameters; None if no value is enough
    formula: Term | None = None
    peak: Peak | None = None


def sample(parameters: Sequence[Term], facts: Sequence[Term], seed: int, effort: Effort) -> dict[Term, Term]:
    """Values of no special form for the parameters, since round ones make different formulas agree."""
    own, random = [f for f in facts if f.free and f.free <= set(parameters)], Random(seed)
    for attempt in range(400 if parameters else 0):
        sizes = {p: 10 ** (random.uniform(-1, 1) * (1 + attempt // 100)) for p in parameters}
        point = {
            p: term(3 + int(4 * x) if p.sort == INTEGER else Fraction(1 + int(997 * x), 1000)) for p, x in sizes.items()
        }
        if all(values_at(point).holds(f) for f in own):
            return point
    return dict.fromkeys(parameters, term(1)) | (effort.example(Claim(tuple(own), own[0])) or {} if own else {})


def _agree(x: arb, y: arb | None) -> bool:
    return y is not None and bool(abs(x - y) <= abs(y) / 10**10 + arb("1e-40"))


class Reader:
    """Reads bounds on `constant`. The constants in `values` and its parameters stay symbols in the formulas."""

    def __init__(
        self,
        constant: Term,
        parameters: Sequence[Term],
        values: Mapping[Term, Term],
        facts: Sequence[Term],
        effort: Effort,
    ) -> None:
        self.constant, self.parameters, self.values, self.effort = constant, parameters, values, effort
        self.facts = [substitute(fact, values) for fact in facts]
        self.symbols = [*values, *parameters]
        self.given = self.at(0)
        self.general = True  # whether a formula must be the bound at other values of the symbols too

    def at(self, seed: int) -> dict[Term, Term]:
        """Numbers for the symbols. With a seed the constants are moved a little, to test a formula elsewhere."""
        point = sample(self.parameters, self.facts, seed, self.effort)
        numbers = {var: substitute(x, point) for var, x in self.values.items()}
        moved = {var: times(Fraction(1000 - seed * (7 + 3 * i), 1000), x) for i, (var, x) in enumerate(numbers.items())}
        return {var: x for var, x in moved.items() if not x.free} | point

    def expanded(self, claim: Claim) -> Claim:
        """The claim without those constants that vary with a variable of it."""
        return put(claim, {var: x for var, x in self.values.items() if var not in self.given})

    def algebra(self, claim: Claim) -> Algebra:
        ctx = context_of(put(claim, self.values).assumptions)
        positive = [var for var in claim.variables if ctx.evident(Comparison(atom_of(var).poly, ">"))]
        return Algebra([S, *positive, *(var for var, x in self.given.items() if number_of(x) > 0)], self.symbols)

    def by_cancelling(self, claim: Claim, equations: Sequence[Term]) -> Bound | None:
        """Most constants of a chain only collect the factors of the line above."""
        goal = claim.goal
        if goal.op not in (*ORDERS, "eq") or any(self.constant in a.free for a in claim.assumptions):
            return None
        found = self.algebra(claim).solved(goal, self.constant, equations, self.symbols)
        if found is None:
            return None
        ctx = context_of(put(claim, self.values).assumptions)
        side = sign_in(ctx, value(ctx, substitute(found[1], self.values)))
        sign = 0 if goal.op == "eq" else side if goal.op in ("le", "lt") else -side
        return Bound(sign, number_of(found[0], self.given), found[0])

    def peak(self, claim: Claim, sign: int, given: Mapping[Term, Term]) -> Peak | None:
        used = {var: x for var, x in given.items() if var in claim.variables}
        return highest(Problem(claim, self.constant, sign, used), self.effort.share(0.15))

    def _formulas(self, claim: Claim, peak: Peak) -> Iterator[tuple[Term | None, Peak]]:
        """The threshold at the peak, and then at the points where it is stationary in one of the variables."""
        algebra, threshold = self.algebra(claim), peak.threshold
        if threshold is None:
            return
        yield algebra.simplified(substitute(threshold, peak.path), self.symbols, S), peak
        for var, x in peak.site.items():
            if isinstance(x, Term) and not x.free and var.sort != INTEGER and not peak.approached:
                curve = substitute(threshold, peak._replace(site=peak.site | {var: var}).path)
                for root in algebra.stationary(curve, var) or ():
                    moved = peak._replace(site=peak.site | {var: root})
                    yield algebra.simplified(substitute(curve, {var: root}), self.symbols), moved

    def by_climbing(self, claim: Claim, sign: int) -> Bound | None:
        peak = self.peak(claim, sign, self.given)
        if peak is None or peak.height is None:
            return peak and Bound(sign, None, peak=peak)
        number = sign * peak.height
        if not self.general:
            formula = next(self._formulas(claim, peak), (None,))[0] if peak.approached else None
            return Bound(sign, number, formula, peak)
        plain = closed_form(peak)
        if peak.land.problem.given:
            elsewhere = self.at(1)
            other = self.peak(claim, sign, elsewhere)
            there = None if other is None or other.height is None else sign * other.height
            if plain and _agree(number, there):
                return Bound(sign, number, plain, peak)
            for formula, where in self._formulas(claim, peak):
                if formula and all(
                    _agree(number_of(formula, at), x) for at, x in ((self.given, number), (elsewhere, there))
                ):
                    return Bound(sign, number, formula, where)
        elif plain and peak.exact and not peak.approached:
            plain = shortest([plain, self.algebra(claim).simplified(plain, ()) or plain])
        return Bound(sign, number, plain, peak)

    def bound(self, claim: Claim, sign: int, equations: Sequence[Term] = ()) -> Bound | None:
        """On the given side, or with sign 0 on whichever side there is one."""
        try:
            claim = self.expanded(claim)
            if found := self.by_cancelling(claim, equations):
                return found if found.sign * sign >= 0 else None
            return next(filter(None, (self.by_climbing(claim, s) for s in ([sign] if sign else [1, -1]))), None)
        except Rejected:
            return None
