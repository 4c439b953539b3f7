"""The best constant in a claim beyond scalars, with one certificate for both of its sides."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from ...algebra.building import midpoint, plus, rounded, term
from ...kernel.errors import Rejected
from ...kernel.logic.rules import Fact
from ...kernel.logic.statement import Line, Statement
from ...kernel.logic.theorem import Development, Point
from ...kernel.models.describing import describe_model
from ...kernel.printing import show
from ...kernel.terms import INTEGER, REAL, Claim, Term, bind, conjunction, make, substitute, variable
from ...language.reading.orders import with_domains
from ...numeric.balls import number_of
from ...search.models.finding import confirmed
from ..confirming import assumed_to_exist
from ..constants.best import for_every
from ..constants.demands import put
from ..constants.effort import Effort
from ..constants.failures import beyond, failing, hypotheses, near_peak, optimality
from ..constants.landscape import DIRECTIONS, Problem
from ..constants.optimum import renamed, with_conditions
from ..results import Best, Lemma
from .cases import screen
from .edges import Edge, edge, guesses, split
from .proving import Bench


class Success(NamedTuple):
    value: Term
    proof: Fact
    example: Point | None


class Failure(NamedTuple):
    """A line of the certificate which says that every value beyond the limit fails."""

    limit: Term
    line: Line
    evidence: Fact | Point
    point: Point


def working_value(problem: Problem, values: Iterator[Term], bench: Bench) -> Success | None:
    """The first value for which the claim is proved, and for which its assumptions are not left empty."""
    for value in dict.fromkeys(values):
        if bench.effort.spent:
            break
        with suppress(Rejected):
            claim = put(problem.claim, {problem.constant: value})
            if (screen(claim, bench).room(claim.goal) or 0) >= 0 and (proof := bench.proof(claim, 0.15)):
                example = bench.example(claim) if claim.assumptions else None
                if example or not claim.assumptions:
                    return Success(value, proof, example)
    return None


class _Limits:
    """Proofs that all values beyond a limit fail. An integer is beyond one if it is at least 1 away."""

    def __init__(self, problem: Problem, whole: bool, bench: Bench) -> None:
        self.problem, self.whole, self.bench = problem, whole, bench

    def side(self, limit: Term) -> Term:
        if not self.whole:
            return beyond(self.problem, limit)
        return make("le" if self.problem.sign > 0 else "ge", self.problem.constant, plus(limit, -self.problem.sign))

    def in_model(self, limit: Term, point: Point) -> Failure | None:
        claim = split(self.problem)
        # It must be defined for all values, or one value at which it is not would be enough to refute it.
        works = conjunction(self.side(limit), *with_domains([claim.goal]))
        some_works = bind("exists", self.problem.constant, works)
        found = confirmed(point, claim._replace(goal=some_works), self.bench.closed_proof)
        return found and Failure(limit, Line("refute", some_works, label="fails"), found, found)

    def at_values(self, limit: Term, point: Point, *known: Fact) -> Failure | None:
        """The values may mention the constant. If they do not, it helps to show first that the limit itself fails."""
        problem, bench = self.problem, self.bench
        claim = Claim(tuple(hypotheses(problem, self.side(limit))), failing(problem, point.values))
        fact = bench.proof(claim, 0.15, *known)
        if not fact and not any(value.free for value in point.values.values()):
            at_limit = bench.proof(Claim((), substitute(claim.goal, {problem.constant: limit})), 0.15)
            fact = at_limit and bench.proof(claim, 0.1, at_limit)
        fact = fact and for_every(problem.constant, fact, bench.effort)
        return Failure(limit, Line("conclude", fact.formula, label="fails"), fact, point) if fact else None

    def candidates(self, found: Edge, value: Term | None) -> Iterator[tuple[Term, Point]]:
        sign, point = self.problem.sign, found.point
        if found.peak:
            point = next((Point(values) for values, _ in near_peak(found.peak)), None)
        if point and self.whole:
            yield term(sign * ceil(midpoint(found.height - 1e-9))), point
        elif point:
            is_tight = value and abs(sign * number_of(value) - found.height) < 1e-7 * abs(found.height)
            limits = [value if is_tight else found.exact, *(rounded(sign * found.height, d, -sign) for d in (4, 2))]
            yield from ((limit, point) for limit in limits if limit)

    def best(self, found: Edge, value: Term | None) -> Failure | None:
        peak = None if self.whole else found.peak
        if peak and (scalar := optimality(peak.land.problem, peak, found.exact, self.bench.effort)):
            limit, (fact, values) = scalar
            with suppress(Rejected):
                if failure := self.at_values(limit, Point(values), fact):
                    return failure
        for limit, point in self.candidates(found, value):
            with suppress(Rejected):
                if failure := (self.in_model if point.model else self.at_values)(limit, point):
                    return failure
        return None


def _reported(best: Best, problem: Problem, success: Success | None, failure: Failure | None, bench: Bench) -> Best:
    shared = split(problem).assumptions
    entries: list[tuple[Line, Fact | Point | None]] = [(Line("assume", formula), None) for formula in shared]
    if failure:
        entries.append((failure.line, failure.evidence))
        point = failure.point
        best = replace(best, limit=failure.limit)
        if any(value.free for value in point.values.values()):
            best = replace(best, family=point.values)
        else:
            best = replace(best, point=point.values, model=tuple(describe_model(point.model)) if point.model else ())
    if success:
        claim = put(problem.claim, {problem.constant: success.value})
        entries += [(Line("assume", formula), None) for formula in claim.assumptions if formula not in shared]
        entries.append((Line("conclude", claim.goal, label="works"), success.proof))
        best = replace(best, verdict="proved", value=success.value)
    statement = Statement(
        f"The best {best.constant.name}", tuple(problem.variables), (), tuple(line for line, _ in entries)
    )
    development = Development(statement, tuple(evidence for _, evidence in entries), success and success.example)
    judgement, certificate = bench.certified(development)
    if judgement.verdict != "proved":
        raise Rejected(f"the certificate of the constant shows `{judgement.verdict}`")
    trusted = sorted(judgement.trusted, key=lambda reference: reference.name)
    return replace(best, certificate=certificate, lemmas=tuple(Lemma(r.name, r.statement, r.source) for r in trusted))


def best_constant(problem: Problem, effort: Effort, interim: Callable[[Best], object]) -> Best:
    """`interim` is told of a value as soon as it is proved."""
    claim, constant, sign = problem.claim, problem.constant, problem.sign
    best = Best(constant, claim, DIRECTIONS[sign], "unknown", exists=assumed_to_exist(claim))
    whole, bench = constant.sort == INTEGER, Bench(effort)
    try:
        real = variable(constant.name, REAL)
        problem = Problem(renamed(claim, constant, real), real, sign)
    except Rejected:
        return replace(best, reason=f"`{constant.name}` is an index here: give it a value, and use `prove`")
    found = edge(with_conditions(problem), bench)
    if found is None:
        return replace(best, reason="no special case was found that meets the assumptions and bounds the constant")
    values = guesses(found, sign) if found.is_last else iter(())
    if whole:
        values = (term(sign * ceil(midpoint(sign * number_of(value) - 1e-20))) for value in values)
    if success := working_value(problem, values, bench):
        interim(_reported(best, problem, success, None, bench))
    elif found.is_last:
        seen = show(found.exact or rounded(sign * found.height, 4))
        best = replace(
            best, reason=f"the special cases that were tried allow {constant.name} = {seen}, which is not proved"
        )
    else:
        best = replace(best, reason="no value seems to work; this is not proved")
    failure = _Limits(with_conditions(problem), whole, bench).best(found, success and success.value)
    return _reported(best, problem, success, failure, bench) if success or failure else best
