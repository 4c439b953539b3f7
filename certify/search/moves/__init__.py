"""The strategies, a family in each file, and the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from ...algebra.polys import is_algebraic, outer_atoms
from ...kernel.errors import Rejected
from ...kernel.scalar.context import ABSURD
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..plans import Plan, Price, fails_on_a_closer_look, is_promising, seems_false
from . import (
    boxes,
    cases,
    cuts,
    derivative,
    eliminate,
    equations,
    estimates,
    factors,
    gamma,
    hypotheses,
    integers,
    isolation,
    linear,
    logarithms,
    piecewise,
    projection,
    radicals,
    rounding,
    series,
    squares,
    sums,
    tangents,
    turning,
    univariate,
    variables,
    waves,
)

Reduction = Callable[[Sequent], Plan | None]
Move = Callable[[Sequent], Iterator[Plan]]

# A reduction loses nothing, so the first that applies is the plan. These come before any pruning.
EXACT: tuple[Reduction, ...] = (
    equations.identity,
    linear.combination,
    linear.multiple,
    hypotheses.simplify,
    sums.align,
    equations.substitute,
    projection.drop_unrelated,
    cases.needed_disjunction,
    piecewise.open_hypothesis,
)
# These take signs from samples. After them the goal is an inequality without abs, max, floor or a denominator.
GUIDED: tuple[Reduction, ...] = (
    hypotheses.sharpen,
    rounding.first_values,
    piecewise.name_floor,
    piecewise.resolve,
    rounding.apart,
    factors.split_product,
    waves.in_equation,
    equations.two_sides,
    univariate.sturm,
    projection.drop_loose,
)
# If one of these fails, other moves get a turn.
FALLIBLE = (equations.substitute, factors.split_product, piecewise.resolve, rounding.first_values, rounding.apart)
WITHOUT_SAMPLES: tuple[Move, ...] = (
    isolation.isolate,
    piecewise.resolve_hypothesis,
    squares.multipliers,
    equations.by_sign,
    cases.empty_context,
)
MOVES: tuple[Move, ...] = (
    # Use the facts, and remove what the analytic moves cannot handle.
    cases.spare_disjunctions,
    eliminate.linear_unknowns,
    eliminate.simplifying,
    projection.project,
    cases.equality,
    piecewise.resolve_shared,
    variables.abstract,
    integers.few_values,
    gamma.named,
    series.compare,
    sums.bound,
    # Moves that finish at once, or that take a function or a variable away for nothing.
    logarithms.exact,
    variables.lump,
    squares.shift,
    squares.multipliers,
    derivative.scale,
    logarithms.remove,
    univariate.cover,
    estimates.classical,
    tangents.tangent,
    tangents.jensen,
    logarithms.take,
    eliminate.whole,
    variables.ratio,
    gamma.estimate,
    cuts.flat_waves,
    derivative.simple,
    boxes.roomy,
    radicals.square_at_once,
    isolation.isolate,
    # Calculus.
    derivative.monotone,
    variables.fewer,
    squares.complete,
    radicals.square,
    turning.stationary,
    turning.concave,
    cuts.cut,
    # Moves that leave a goal no simpler, in the hope that one of the above then applies.
    equations.by_sign,
    hypotheses.logged,
    hypotheses.factored,
    hypotheses.squared,
    eliminate.partly,
    cases.order,
    waves.circle,
    waves.identities,
    variables.exponentials,
    variables.arguments,
    integers.induction,
    boxes.several,
    factors.by_sign,
    projection.project_anyway,
    cases.contrapose,
    derivative.binding,
    piecewise.resolve_hypothesis,
    integers.peel,
    integers.residues,
    cases.boundary,
)
# A second order, for when the first has led into a thicket: every move that loses nothing comes before any estimate.
_EXACT_FIRST: tuple[Move, ...] = (
    cases.spare_disjunctions,
    piecewise.resolve_hypothesis,
    variables.abstract,
    sums.bound,
    logarithms.exact,
    variables.ratio,
    variables.fewer,
    univariate.cover,
    radicals.square_at_once,
    derivative.scale,
    derivative.simple,
    projection.project,
    variables.exponentials,
    derivative.monotone,
    radicals.square,
    turning.stationary,
    turning.concave,
    cuts.cut,
    integers.induction,
    variables.arguments,
    logarithms.take,
    integers.peel,
)
ORDERS = (MOVES, tuple(dict.fromkeys(_EXACT_FIRST + MOVES)))


def _tried(moves: tuple[Move, ...], s: Sequent) -> Iterator[Plan | None]:
    for move in moves:
        with suppress(Rejected):
            for plan in move(s):
                yield plan.root if is_promising(plan) else None


def _reduced(reductions: tuple[Reduction, ...], s: Sequent) -> Plan | None:
    for reduction in reductions:
        with suppress(Rejected):
            if (plan := reduction(s)) and not plan.root.failed:
                plan.root.forced, plan.root.final = True, reduction not in FALLIBLE
                return plan.root.priced(0)
    return None


def options(s: Sequent, order: int) -> Iterator[Plan | Price | None]:
    """The plans for a sequent, likeliest first. None marks a plan that was made and discarded, which is work too."""
    if plan := _reduced(EXACT, s):
        yield plan
    if seems_false(s):
        return
    if (size := factors.bulk(s.goal.poly)) > 10 * factors.LARGE:
        yield Price(size * len(s.goal.poly.terms) / 4)  # many strategies multiply the denominators out
    if s.goal == ABSURD or not samples(s.ctx).size:
        yield from _tried(WITHOUT_SAMPLES, s)
    if plan := _reduced(GUIDED, s):
        yield plan
    doubtful = False  # a thin counterexample is worth a closer look before cases multiply, or once a plan has failed
    for plan in _tried(ORDERS[order], s) if s.goal.relation in (">", ">=") else ():
        if plan and (doubtful or plan.rule in ("split", "contradiction")) and fails_on_a_closer_look(s):
            return
        doubtful |= plan is not None
        yield plan


# The reductions that keep a goal's symmetry.
_SYMMETRIC = tuple(reduction for reduction in EXACT if reduction is not equations.substitute)
_TO_INEQUALITY = (piecewise.resolve, equations.two_sides, univariate.sturm)


def algebraic_options(s: Sequent) -> Iterator[Plan | Price | None]:
    """The same, for the rounds that may call a solver."""
    from . import algebraic, separation  # most claims are proved without them, and start-up counts

    if not is_algebraic(s.goal.poly):
        if any(a.op == "pow" for a in outer_atoms(s.goal.poly)) and (plan := _reduced((piecewise.resolve,), s)):
            yield plan
        yield from _tried((separation.separate, tangents.jensen), s)
        return
    if plan := _reduced(_SYMMETRIC, s):
        yield plan
    if seems_false(s):
        return
    yield from _tried((piecewise.either_argument,), s)
    if plan := _reduced(_TO_INEQUALITY, s):
        yield plan
    if s.goal.relation in (">", ">=") and not fails_on_a_closer_look(s):
        with suppress(*algebraic.NUMERICAL):
            for offer in algebraic.offers(s):
                yield offer if isinstance(offer, Price) else offer.root if is_promising(offer) else None
