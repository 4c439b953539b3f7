"""The best constant in a claim that a user has typed, with one certificate for both of its sides."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from time import process_time
from typing import Any

from ...algebra.building import term
from ...kernel.certificate import theorem_certificate
from ...kernel.logic import rules
from ...kernel.logic.encoding import encode_development
from ...kernel.logic.rules import Fact
from ...kernel.logic.statement import Library, Line, Statement
from ...kernel.logic.theorem import Development, Point, judge
from ...kernel.scalar import defined
from ...kernel.terms import FALSE, TRUE, Claim, Term, make
from ..confirming import is_arithmetic
from ..results import Best, Direction
from .effort import Effort, as_fact
from .landscape import DIRECTIONS, SIGNS, Problem
from .notation import Question, read_question
from .optimum import Optimum, Search, optimum

THRESHOLDS = (1, 2, 3, 10, 1000)  # tried for "large enough", when it is another constant that is asked for


def for_every(constant: Term, fact: Fact, effort: Effort) -> Fact | None:
    """The fact as a closed formula: for every constant, its hypotheses imply it."""
    hypotheses = sorted(fact.hypotheses, key=lambda h: (h.depth, repr(h)))
    while hypotheses:
        last = hypotheses.pop()
        domain = [] if defined(last) is TRUE else [effort.fact([*map(rules.assume, hypotheses)], defined(last))]
        if None in domain:
            return None
        fact = rules.discharge(last, fact, [d for d in domain if d])
    return rules.generalize(constant, fact) if constant in fact.formula.free else fact


def _certificate(problem: Problem, found: Optimum, effort: Effort) -> Any:
    """A theorem with the claim at the value as one conclusion, and each family of counterexamples as another."""
    claim, lines, evidence = found.claim or Claim((), TRUE), list[Line](), list[Fact | None]()
    if found.proof:
        lines += [*(Line("assume", a) for a in claim.assumptions), Line("conclude", claim.goal, label="works")]
        premises = [rules.assume(a) for a in claim.assumptions]
        evidence += [*(None for _ in premises), as_fact(premises, claim.goal, found.proof)]
    for failure in found.failures:
        if fact := for_every(problem.constant, failure.fact, effort):
            lines.append(Line("conclude", fact.formula, label="fails"))
            evidence.append(fact)
    statement = Statement(f"The best {problem.constant.name}", tuple(claim.variables), (), tuple(lines))
    development = Development(statement, tuple(evidence), (found.example and Point(found.example)) or None)
    judge(development, {}, Library())
    return theorem_certificate(encode_development(development)) if lines else None


def _reported(problem: Problem, found: Optimum, effort: Effort) -> Best:
    claim, constant, direction = problem.claim, problem.constant, DIRECTIONS[problem.sign]
    best = Best(constant, claim, direction, "unknown", found.value, found.limit, found.point, reason=found.reason)
    if found.proof and found.claim and found.example is None and effort.proves(found.claim._replace(goal=FALSE)):
        return Best(constant, claim, direction, "vacuous", reason="the assumptions contradict each other")
    if found.proof:
        best = replace(best, verdict="proved", method=found.proof.method)
    elif found.failures and not found.limit:
        best = replace(best, verdict="refuted")
    family = found.failures[0].point if len(found.failures) == 1 and not found.point else None
    return replace(best, family=family, certificate=_certificate(problem, found, effort))


def _everywhere(question: Question, effort: Effort) -> Best | None:
    """A claim that needs no threshold holds from the least value that the assumptions allow."""
    claim, constant = question.claim, question.constant
    *assumptions, threshold = claim.assumptions
    if not effort.proves(Claim(tuple(assumptions), claim.goal)):
        return None
    least = optimum(Problem(Claim(tuple(assumptions), threshold), constant, -1), effort).value
    search = Search(Problem(claim, constant, 1), effort)
    if search.works(least or term(0)).proof is None:
        return None
    return replace(_reported(search.problem, search.found, effort), reason="it holds wherever the assumptions do")


def _eventually(claim: Claim, large: Term, solve: Callable[[Claim], Best], effort: Effort) -> Best:
    """The best constant from the first threshold at which there is one."""
    for least in THRESHOLDS:
        best = solve(claim._replace(assumptions=(*claim.assumptions, make("ge", large, term(least)))))
        if best.verdict == "proved" or effort.spent:
            break
    reason = f"no value works for all {large.name} >= {least}, and larger thresholds were not tried"
    return replace(best, verdict="unknown", reason=reason) if best.verdict == "refuted" else best


def best_constant(
    name: str,
    claim: str,
    assumptions: Sequence[str],
    integers: Sequence[str],
    direction: Direction,
    seconds: float,
    interim: Callable[[Best], object] = lambda best: None,
    declared: Mapping[str, str] | None = None,
) -> Best:
    """`interim` is told of a value as soon as it is proved, in case the rest has to be stopped. Raises InputError."""
    started, effort = process_time(), Effort(seconds)
    question = read_question(name, claim, assumptions, integers, direction == "minimize", declared)

    def solve(stated: Claim) -> Best:
        problem = Problem(stated, question.constant, SIGNS[direction])
        if not is_arithmetic(stated):
            from ..wide import best as wide

            return wide.best_constant(problem, effort, interim)
        found = optimum(problem, effort, lambda found: interim(_reported(problem, found, effort)))
        return _reported(problem, found, effort)

    if question.asks_threshold:
        best = _everywhere(question, effort) or solve(question.claim)
    else:
        best = _eventually(question.claim, question.large, solve, effort) if question.large else solve(question.claim)
    return replace(best, seconds=process_time() - started)
