"""The value of a constant at which a claim starts to fail in the worst special case found, and values to try near it.

As for scalars, a value's *height* is the value with its sign turned if it is maximised: the higher, the safer.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from flint import arb

from ...algebra.building import midpoint, rounded, term
from ...kernel.errors import Rejected
from ...kernel.logic.theorem import Point
from ...kernel.printing import show
from ...kernel.terms import Claim, Term, conjunction, make, substitute
from ...language.reading.orders import with_domains
from ...numeric import recognition
from ...numeric.balls import number_of, values_at
from ...search.logic.shapes import is_scalar
from ..constants.landscape import Problem
from ..constants.optimum import LONG, closed_form
from ..constants.peaks import Peak, highest
from .cases import MODELS, Table, in_model, is_analytic
from .proving import Bench

ROUNDS = 14  # of searching for a model in which a higher value fails
FAR = 1000  # a height from which a constant that keeps failing is taken to have no bound
NEAR = 0.15  # the share of a height within which a simple fraction above it is tried first


class Edge(NamedTuple):
    height: arb
    point: Point | None  # where lower values fail
    exact: Term | None = None  # the constant's value at this height
    is_last: bool = True  # no higher value was seen to fail
    peak: Peak | None = None  # of the claim with closed forms for its binders


def split(problem: Problem) -> Claim:
    """The claim with those assumptions that mention the constant as conditions in its goal."""
    claim, constant = problem.claim, problem.constant
    own = [formula for formula in claim.assumptions if constant in formula.free]
    goal = make("implies", conjunction(*with_domains(own)), claim.goal) if own else claim.goal
    return Claim(tuple(formula for formula in claim.assumptions if formula not in own), goal)


def _edge_of(problem: Problem, case: Term, point: Point) -> Edge | None:
    """`case` is a formula in the constant alone."""
    peak = highest(problem._replace(claim=Claim((), case)), 0.02) if is_scalar(case) else None
    if peak is None or peak.height is None or not abs(peak.height) < 10**30:
        return None
    return Edge(peak.height, point, closed_form(peak))


def _by_closed_forms(problem: Problem, table: Table, bench: Bench) -> Edge | None:
    goal = table.in_closed_form(problem.claim.goal)
    peak = goal and highest(problem._replace(claim=problem.claim._replace(goal=goal)), bench.effort.share(0.2))
    if not peak:
        return None
    return (
        Edge(arb(FAR), None, None, False)
        if peak.height is None
        else Edge(peak.height, None, closed_form(peak), True, peak)
    )


def _by_estimates(problem: Problem, table: Table) -> Edge | None:
    best = None
    for point, case in table.cases(split(problem).goal):
        safe = best and {problem.constant: rounded(problem.sign * best.height, 7, problem.sign)}
        if not (safe and values_at(safe).holds(case)) and (edge := _edge_of(problem, case, point)):
            best = edge if best is None or edge.height > best.height else best
    return best and best._replace(exact=None)  # its digits are only estimates


def _failure(problem: Problem, value: Term, bench: Bench, thorough: bool) -> Edge | None:
    """The edge in a model in which this value fails."""
    claim, constant = split(problem), problem.constant
    stated = Claim(
        tuple(substitute(a, {constant: value}) for a in problem.claim.assumptions),
        substitute(problem.claim.goal, {constant: value}),
    )
    point = bench.finder(stated).find(bench.effort.share(MODELS), thorough)
    if point is None:
        return None
    height, edge = problem.sign * number_of(value), None
    with suppress(Rejected):
        edge = _edge_of(problem, in_model(point, claim.goal, constant), point)
    return edge if edge and not edge.height < height else Edge(height, point)


def _by_models(problem: Problem, bench: Bench, failing: Term | None) -> Edge | None:
    """Ask in turn whether the edge itself fails in another model, and whether a value well above it does."""
    sign = problem.sign
    starts = [failing] if failing else [term(Fraction(1, FAR)), term(-FAR)] if sign > 0 else [term(FAR)]
    best = next((edge for start in starts if (edge := _failure(problem, start, bench, True))), None)
    ceiling: arb | None = None  # a height at which no failure was found
    for _ in range(ROUNDS):
        if best is None or best.height > FAR or bench.effort.spent:
            break
        if best.exact or ceiling is not None:
            value = best.exact or rounded(sign * best.height, 4, sign)
            if not (edge := _failure(problem, value, bench, True)) or not edge.height > best.height:
                return best
            best = edge
        if ceiling is None or not ceiling > best.height:
            ceiling, above = None, best.height + max(abs(best.height), arb(0.5)) * (2 if sign > 0 else 0.5)
        else:
            above = (best.height + ceiling) / 2
        edge = _failure(problem, rounded(sign * above, 4), bench, False)
        best, ceiling = (edge, ceiling) if edge else (best, above)
    return best and best._replace(is_last=ceiling is not None and best.height < FAR)


def edge(problem: Problem, bench: Bench, failing: Term | None = None) -> Edge | None:
    """The constant must be real. `failing` is a value that is known to fail."""
    claim = split(problem)
    if not is_analytic(claim):
        return _by_models(problem, bench, failing)
    with suppress(Rejected):
        table = Table(claim._replace(goal=substitute(claim.goal, {problem.constant: term(1)})), bench.effort.share(0.3))
        return _by_closed_forms(problem, table, bench) or _by_estimates(problem, table)
    return None


def guesses(found: Edge, sign: int) -> Iterator[Term]:
    """Values to try, the best first. Some lie higher, since worse cases may not have been seen."""
    height = found.height
    size = max(abs(height), arb(1) / FAR)
    simple = [term(sign * Fraction(ceil(midpoint(height - size * 1e-9) * q), q)) for q in (1, 2, 3, 4)]
    near = [value for value in simple if sign * number_of(value) < height + NEAR * size]
    exact = found.exact if found.exact and len(show(found.exact)) <= LONG else recognition.closed_form(sign * height)
    fine = [rounded(sign * height, digits, sign) for digits in (4, 2)]
    coarse = [
        rounded(sign * (height + size * share), 1, sign)
        for share in ((0.2, 0.9, 2.9) if height > 0 else (0.2, 0.5, 0.8))
    ]
    higher = sorted({*near, *fine, *coarse}, key=lambda value: (float(sign * number_of(value)), show(value)))
    yield from dict.fromkeys([*filter(None, [exact]), *higher])
