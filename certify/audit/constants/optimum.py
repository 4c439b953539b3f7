"""The best constant in one claim: guess it from the peak, and have both sides of it proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil

from flint import arb, ctx

from ...algebra.building import ZERO, midpoint, placed, plus, rounded, shortest, term
from ...algebra.convert import tidy
from ...kernel.printing import show
from ...kernel.terms import (
    INTEGER,
    REAL,
    TRUE,
    Claim,
    Term,
    conjunction,
    conjuncts,
    make,
    rewrite,
    substitute,
    variable,
)
from ...numeric.balls import number_of
from ...numeric.recognition import recognised
from ...search import Outcome
from .demands import put
from .effort import Effort
from .failures import Failure, Point, along_family, at_point, beyond, exception, near_peak, optimality
from .landscape import Problem, S
from .peaks import Peak, highest, irrational_parts

ROUNDS = 4  # of searching for the peak, each from the counterexample to the last one's guess
LONG = 24  # characters past which a closed form tells a reader less than its digits
HUGE = 10**6


@dataclass
class Optimum:
    """All that is proved about a problem. With failures and no limit, no constant works."""

    value: Term | None = None
    claim: Claim | None = None  # at the value
    proof: Outcome | None = None
    example: Point | None = None  # meets the assumptions at the value
    limit: Term | None = None
    failures: list[Failure] = field(default_factory=list)
    point: Point | None = None
    reason: str = ""


Interim = Callable[[Optimum], object]


def closed_form(peak: Peak) -> Term | None:
    """The constant at the peak, as the plainer of what its digits suggest and what its point gives."""
    problem, forms = peak.land.problem, list[Term]()
    if peak.height is None:
        return None
    with ctx.workprec(320):
        forms += filter(None, [recognised(problem.sign * peak.height, 100, irrational_parts(problem))])
    if peak.exact and not peak.approached and (threshold := peak.threshold):
        forms.append(tidy(substitute(substitute(threshold, peak.path), problem.given)))
    if all(len(show(form)) > LONG for form in forms):  # a ragged peak, or one cut short, gives only a few digits
        rough = recognised(problem.sign * peak.height, 30)
        forms += [rough] if rough and len(show(rough)) < 7 else []
    return shortest(forms) if forms else None


def guesses(exact: Term | None, height: arb, sign: int, whole: bool = False) -> list[Term]:
    """Values to try, the best first. The later ones leave the prover more room."""
    if not abs(height) < arb("1e300") or 0 < abs(height) < arb("1e-300"):
        return [exact] if exact and not whole else []
    if whole:
        least = ceil(midpoint(height) - Fraction(1, 10**20))
        return [term(sign * least), term(sign * (least + 1))]
    return list(dict.fromkeys([*filter(None, [exact]), *(rounded(sign * height, d, sign) for d in (7, 4, 2))]))


class Search:
    """Guesses and proofs in turn. `found` holds what has been proved so far."""

    def __init__(self, problem: Problem, effort: Effort, interim: Interim = lambda found: None) -> None:
        self.problem, self.effort, self.interim, self.found = problem, effort, interim, Optimum()
        self.whole = problem.constant.sort == INTEGER
        # The peak is looked for among real constants, even if the answer must be an integer.
        real = variable(problem.constant.name, REAL)
        self.relaxed = problem._replace(claim=renamed(problem.claim, problem.constant, real), constant=real)

    def works(self, value: Term, share: float = 0.3) -> Outcome:
        """Try a value, and keep it if the claim is proved and its assumptions can still be met."""
        claim = put(self.problem.claim, {self.problem.constant: value})
        outcome = self.effort.decide(claim, share)
        if outcome.verdict == "proved":
            example = self.effort.example(claim)
            if example is None and any(self.problem.constant in a.free for a in self.problem.claim.assumptions):
                self.found.reason = f"it holds for {self.named(value)}, but no point is found to meet the assumptions"
                return Outcome("unknown")
            self.found = Optimum(value, claim, outcome, example)
        elif outcome.verdict == "unknown" and not self.found.reason:
            self.found.reason = f"for {self.named(value)} it is not decided: {outcome.reason}"
        return outcome

    def named(self, value: Term) -> str:
        return f"{self.problem.constant.name} = {show(value)}"

    def hopeless(self, witness: Point, side: Term = TRUE) -> Failure | None:
        return at_point(self.problem, witness, side, self.effort, undefined=True)

    def run(self) -> Optimum:
        starts: list[Point] = []
        for _ in range(ROUNDS):
            peak = highest(self.relaxed, self.effort.share(0.2), starts)
            if peak and peak.height is None:
                return self.diverging(peak)
            if not peak and not starts and self.unbounded():
                return self.found
            witness = self.settle(peak) if peak else self.works(term(self.problem.sign)).witness
            if witness is not None and (failure := self.hopeless(witness)):
                return Optimum(failures=[failure])
            if witness is None or witness in starts or self.effort.spent:
                break
            starts.append(witness)
        if not peak or (witness is not None and not self.found.value):
            self.bisect()
        return self.found

    def unbounded(self) -> bool:
        """Whether the claim is proved for every constant that is extreme enough, so that none is best."""
        problem, value = self.problem, term(-self.problem.sign * HUGE)
        claim = problem.claim._replace(assumptions=(*problem.claim.assumptions, beyond(problem, value)))
        if not self.effort.proves(claim) or self.works(value).verdict != "proved":
            return False
        side, other = ("smaller", "maximize") if problem.sign > 0 else ("larger", "minimize")
        self.found.reason = f"every {side} value works too, so none is best; perhaps you meant to {other}"
        return True

    def diverging(self, peak: Peak) -> Optimum:
        if failure := along_family(self.problem, peak, None, self.effort):
            return Optimum(failures=[failure])
        family = placed({var: tidy(substitute(x, {S: variable("s")})) for var, x in peak.path.items()})
        return Optimum(reason=f"no value seems to work, as s grows in {family}; this is not proved")

    def settle(self, peak: Peak) -> Point | None:
        """Prove what the peak suggests. Gives a counterexample if that shows the peak to be the wrong one."""
        problem, exact, witness = self.problem, closed_form(peak), None
        for value in guesses(exact, peak.height or arb(0), problem.sign, self.whole):
            outcome = self.works(value)
            if outcome.verdict == "proved":
                self.bound(peak, exact if exact is value or (exact and len(show(exact)) <= LONG) else None)
                return None
            if outcome.witness is not None and (value is not exact) and (witness is not None or not self.whole):
                return None if self.cornered(peak, exact, outcome.witness) else outcome.witness
            witness = outcome.witness
        if witness is None and (limit := optimality(problem, peak, exact, self.effort)):
            self.found.limit, self.found.failures = limit[0], [limit[1]]
        return witness

    def bound(self, peak: Peak, exact: Term | None) -> None:
        """Add the limit to a value that is proved."""
        found, problem = self.found, self.problem
        self.interim(found)
        found.point = point = next((point for point, _ in near_peak(peak)), None)
        if self.whole and found.value and point is not None:
            failure = at_point(problem, point, beyond(problem, found.value), self.effort)
            limit = failure and (found.value, failure)
        else:
            limit = optimality(problem, peak, exact, self.effort)
        if limit:
            found.limit, found.failures = limit[0], [limit[1]]
            found.point = None if peak.approached and limit[0] is exact else point
        elif point is not None and found.value and (other := exception(problem, point, found.value, self.effort)):
            self.leap(point, other)

    def leap(self, point: Point, other: Term) -> None:
        """The values that work need not form an interval. Take one from past the gap, if that is the end of them."""
        found = self.found
        if self.works(other, 0.1).verdict != "proved":
            return
        if failure := at_point(self.problem, point, beyond(self.problem, other), self.effort):
            self.found.limit, self.found.failures = other, [failure]
        else:
            self.found = found
            found.reason = f"{self.named(other)} works too, though values in between fail; an assumption can exclude it"

    def cornered(self, peak: Peak, exact: Term | None, witness: Point) -> bool:
        """Whether the constants beyond the peak fail there, and all the others at the witness."""
        if failure := self.hopeless(witness):
            self.found = Optimum(failures=[failure])
            return True
        limit = optimality(self.problem, peak, exact, self.effort)
        rest = limit and self.hopeless(witness, make("not", beyond(self.problem, limit[0])))
        if limit and rest:
            sides = ("below", "from there up") if self.problem.sign > 0 else ("above", "from there down")
            reason = (
                f"{sides[0]} {show(limit[0])} it fails at {placed(limit[1].point)}, and {sides[1]} at {placed(witness)}"
            )
            self.found = Optimum(failures=[limit[1], rest], reason=reason)
        return bool(rest)

    def probes(self, good: arb | None, bad: arb | None) -> Iterator[Term]:
        sign = self.problem.sign
        if good is not None and bad is not None:
            middle = (good + bad) / 2
            if good - bad > (1 if self.whole else abs(good) / 10**6):
                yield term(sign * (midpoint(middle) // 1)) if self.whole else rounded(sign * middle, 8)
        elif (step := -1 if bad is None else 1) * (edge := good or bad or arb(0)) < HUGE:
            yield rounded(sign * (edge + step * (1 + 8 * abs(edge))), 1) if good is not bad else ZERO

    def bisect(self) -> None:
        """Where the heights tell nothing, ask the prover about one value after another."""
        problem, last = self.problem, None
        good: arb | None = problem.sign * number_of(self.found.value) if self.found.value else None
        bad: arb | None = None
        while not self.effort.spent and (value := next(self.probes(good, bad), None)):
            outcome, height = self.works(value, 0.1), problem.sign * number_of(value)
            if outcome.verdict == "unknown":
                break
            good, bad = (height, bad) if outcome.witness is None else (good, height)
            last = last if outcome.witness is None else (value, outcome.witness)
        if last and (failure := self.hopeless(last[1], beyond(problem, limit := self.past(last[0])))):
            self.found.limit, self.found.failures, self.found.point = limit, [failure], last[1]

    def past(self, value: Term) -> Term:
        return plus(value, self.problem.sign) if self.whole else value


def renamed(claim: Claim, old: Term, new: Term) -> Claim:
    def change(t: Term) -> Term:
        return rewrite(t, lambda u, _: new if u is old else None if old in u.free else u)

    return Claim(tuple(map(change, claim.assumptions)), change(claim.goal))


def with_conditions(problem: Problem) -> Problem:
    """Assumptions that speak of the constant alone are conditions on its value, so they join the goal."""
    parts = [part for assumption in problem.claim.assumptions for part in conjuncts(assumption)]
    asked = [part for part in parts if part.free == {problem.constant}]
    claim = Claim(tuple(part for part in parts if part not in asked), conjunction(*asked, problem.claim.goal))
    return problem._replace(claim=claim)


def optimum(problem: Problem, effort: Effort, interim: Interim = lambda found: None) -> Optimum:
    found = Search(with_conditions(problem), effort, interim).run()
    if not (found.value or found.failures or found.reason):
        found.reason = "each value that was tried fails, and it is not proved that all do"
    return found
