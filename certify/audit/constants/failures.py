"""Proofs that a claim fails for every constant beyond a limit.

One counterexample for one constant would not do: `(C - 1)^2*(C - 3) >= 0` fails just below 3, and holds at 1. So the
counterexample is given as a function of the constant, and the kernel proves that it is one for all of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from ...algebra.building import ZERO, minus, over, power, rounded, term, times
from ...algebra.convert import tidy
from ...kernel.logic import rules
from ...kernel.logic.rules import Fact
from ...kernel.scalar import defined
from ...kernel.scalar.domains import conditions, unused
from ...kernel.terms import INTEGER, REAL, TRUE, Claim, Term, conjunction, make, substitute
from ...numeric.balls import number_of
from .effort import Effort
from .landscape import FAR, Problem, S
from .peaks import Peak

Point = dict[Term, Term]
STARTS = (1, 2, 3, 4, 10, 100, 10**4, 10**8)  # for the first value of a family's parameter
CHECKED = (*STARTS, 6, 30, 1000, 10**12, 10**20, FAR)


class Growth(NamedTuple):
    """An increasing function of s, and a value of s past which it is at least y."""

    of: Callable[[Term], Term]
    reaches: Callable[[Term], Term]
    start: int = 1


def _log(t: Term) -> Term:
    return make("log", t)


def _exp(t: Term) -> Term:
    return make("exp", t)


GROWTHS = (
    Growth(lambda s: s, lambda y: y),
    Growth(lambda s: power(s, Fraction(1, 2)), lambda y: power(y, 2)),
    Growth(lambda s: power(s, Fraction(1, 6)), lambda y: power(y, 6)),
    Growth(_log, _exp, 2),
    Growth(lambda s: power(_log(s), Fraction(1, 2)), lambda y: _exp(power(y, 2)), 2),
    Growth(lambda s: _log(_log(s)), lambda y: _exp(_exp(y)), 3),
)


class Failure(NamedTuple):
    """Under the fact's hypotheses, which speak only of constants, the claim fails at `point`."""

    fact: Fact
    point: Point


def beyond(problem: Problem, limit: Term) -> Term:
    """That the constant is better than the limit."""
    return make("lt" if problem.sign > 0 else "gt", problem.constant, limit)


def _parts(problem: Problem) -> tuple[list[Term], list[Term]]:
    """What the assumptions ask of the constants alone, and the assumptions on the variables."""
    variables = set(problem.variables)
    own = [a for a in problem.claim.assumptions if not variables.isdisjoint(a.free)]
    asked = [f for a in problem.claim.assumptions for f in (*conditions(a), a) if variables.isdisjoint(f.free)]
    return list(dict.fromkeys(asked)), own


def failing(problem: Problem, point: Mapping[Term, Term], undefined: bool = False) -> Term:
    """That the point meets the assumptions, and the goal is false there or, if that is allowed, undefined."""
    goal = problem.claim.goal
    if undefined or problem.constant in defined(goal).free:
        goal = make("and", defined(goal), goal)
    domains = [domain for domain in map(defined, point.values()) if domain is not TRUE]
    return conjunction(*domains, *(substitute(f, point) for f in (*_parts(problem)[1], make("not", goal))))


def hypotheses(problem: Problem, side: Term) -> list[Term]:
    return [*_parts(problem)[0], *([side] if side is not TRUE else [])]


def at_point(problem: Problem, point: Point, side: Term, effort: Effort, undefined: bool = False) -> Failure | None:
    """One point at which the claim fails for all the constants that meet `side`."""
    premises = [rules.assume(h) for h in hypotheses(problem, side)]
    fact = effort.fact(premises, failing(problem, point, undefined), 0.15)
    return Failure(fact, point) if fact else None


def _schedules(peak: Peak, limit: Term | None) -> Iterator[tuple[int, Growth, Term]]:
    """Guesses of (s0, g, K): from s0 on, the height at s is above g(s)/K, or within K/g(s) of the limit."""
    heights = {s: peak.land.height(peak.site, s) for s in sorted(CHECKED)}
    top = None if limit is None else number_of(times(peak.land.problem.sign, limit), peak.land.problem.given)
    usable = {s: h for s, h in heights.items() if h is not None and (top is not None or h > 0)}
    starts = [s for s in STARTS if s in usable and all(t in usable for t in heights if s <= t <= max(usable))]
    for growth in GROWTHS:
        sizes = {s: number_of(growth.of(term(s))) for s in usable if s >= growth.start}
        needs = {s: (g / usable[s] if top is None else g * (top - usable[s])) for s, g in sizes.items()}
        needs = {s: need for s, need in needs.items() if need.rel_accuracy_bits() > 4}
        tail = list(needs.values())[-2:]
        if len(tail) < 2 or not tail[1] > 1.05 * abs(tail[0]):
            early = [s for s in starts if s >= growth.start]
            for start in dict.fromkeys([*early[:1], *[s for s in early if s >= 10][:1]]):
                need = max((need.mid() for s, need in needs.items() if s >= start), default=arb(1))
                yield start, growth, rounded(need * 1.2 if need > 0.5 else arb(0.95), 1, 1)
            return


def _instance(fact: Fact, hypothesis: Term, values: Point, premises: list[Fact], effort: Effort) -> Fact | None:
    """A fact that holds for all values of some variables that meet a hypothesis, at these values."""
    owed = [defined(hypothesis), substitute(hypothesis, values), *map(defined, values.values())]
    shown = [found for goal in owed if (found := effort.fact(premises, goal))]
    if len(shown) < len(owed):
        return None
    fact = rules.discharge(hypothesis, fact, shown[:1])
    for var in reversed(values):
        fact = rules.generalize(var, fact)
    return rules.detach(rules.specialize(fact, list(values.values()), shown[2:]), shown[1])


def along_family(problem: Problem, peak: Peak, limit: Term | None, effort: Effort) -> Failure | None:
    """The peak's family has a counterexample for each constant beyond the limit, or with no limit for each constant.

    Let y be the constant's distance from the limit, or else its height. The claim is shown to fail at every s that is
    large enough for y, and then such an s is named.
    """
    sign, constant, taken = problem.sign, problem.constant, (*problem.claim.assumptions, problem.claim.goal)
    whole = any(S in x.free and var.sort == INTEGER for var, x in peak.site.items() if isinstance(x, Term))
    s, y = unused(INTEGER if whole else REAL, *taken, stem="s_"), unused(REAL, *taken, stem="y_")
    path = {var: _without_rounding(substitute(x, {S: s})) for var, x in peak.path.items()}
    premises = [rules.assume(h) for h in hypotheses(problem, TRUE if limit is None else beyond(problem, limit))]
    asked = [rules.assume(h) for h in hypotheses(problem, TRUE)]
    distance = times(sign, constant) if limit is None else minus(*(limit, constant)[::sign])
    for start, growth, scale in _schedules(peak, limit):
        first, size = make("ge", s, term(start)), growth.of(s)
        if limit is None:
            least, reached = growth.reaches(times(scale, y)), make("le", y, over(size, scale))
        else:
            least, reached = growth.reaches(over(scale, y)), make("ge", y, over(scale, size))
        large = conjunction(*[make("gt", y, ZERO)] * bool(limit), first, make("ge", s, least))
        enough = make("and", first, reached)
        chosen = substitute(make("max", term(start), make("ceil", least) if whole else least), {y: distance})
        condition = substitute(enough, {y: distance})
        lemma = effort.fact([*asked, rules.assume(condition)], failing(problem, path), 0.2)
        bridge = lemma and effort.fact([rules.assume(large)], enough)
        met = bridge and _instance(bridge, large, {y: distance, s: chosen}, premises, effort)
        if lemma and met and (fact := _instance(lemma, condition, {s: chosen}, [*premises, met], effort)):
            return Failure(fact, {var: substitute(x, {s: chosen}) for var, x in path.items()})
    return None


def _without_rounding(t: Term) -> Term:
    """Once S is an integer, most of the rounding in a family is idle."""
    while t.op in ("ceil", "floor") and t.args[0].sort == INTEGER:
        t = t.args[0]
    return tidy(t)


def near_peak(peak: Peak) -> Iterator[tuple[Point, arb]]:
    """The peak's point and its height or, for a family, those of a member that is within eight digits of it."""
    top = peak.height or arb(0)
    for s in (10**k for k in (1, 2, 3, 4, 6, 8, 12, 18, 40)):
        height = peak.land.height(peak.site, s)
        if height is not None and (s == FAR or not top - height > abs(top) / 10**8):
            yield {var: _without_rounding(substitute(x, {S: term(s)})) for var, x in peak.path.items()}, height
            return


def optimality(problem: Problem, peak: Peak, exact: Term | None, effort: Effort) -> tuple[Term, Failure] | None:
    """The sharpest limit that can be proved: the closed form `exact`, or else a decimal."""
    if exact and peak.approached and (failure := along_family(problem, peak, exact, effort)):
        return exact, failure
    for point, height in near_peak(peak):
        limits = [exact] if exact and not peak.approached else []
        limits += [] if exact and exact.free else [rounded(problem.sign * height, 7, -problem.sign)]
        for limit in limits:
            if failure := at_point(problem, point, beyond(problem, limit), effort):
                return limit, failure
    return None


def exception(problem: Problem, point: Point, limit: Term, effort: Effort) -> Term | None:
    """A constant beyond the limit for which the point is no counterexample. It may well work."""
    claim = Claim(tuple(hypotheses(problem, beyond(problem, limit))), failing(problem, point))
    return (effort.decide(claim, 0.05).witness or {}).get(problem.constant)
