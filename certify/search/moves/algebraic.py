"""The strategies for a goal made of polynomials, fractions and roots, in the order in which they are tried.

They keep the goal's symmetry, and may call a solver. So they have rounds of their own, after the quick general one.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush

import numpy as np

from ...algebra.polys import facts_of
from ...kernel.errors import Rejected
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan, Price
from ..polynomial.system import System, has_denominator, systems
from . import equations, factors, homogeneous, means, positivity, radicals, separation, subdivision, termwise

Offers = Iterator[Plan | Price]
NUMERICAL = (ArithmeticError, np.linalg.LinAlgError)  # floating point can fail on extreme numbers, and then gives up
MAX_EXTRA_DEGREE = 4
MAX_LIFTED = 8  # the degree of a goal whose roots, or opaque terms, become further variables


def cheapest_first(*searches: Offers) -> Offers:
    """Take turns: the search that will have cost the least, with its next step, goes on."""
    waiting = [(0.0, k, Price(0), search) for k, search in enumerate(searches)]
    while waiting:
        cost, k, price, search = heappop(waiting)
        yield price
        try:
            for offer in search:
                if isinstance(offer, Price):
                    heappush(waiting, (cost + offer.work, k, offer, search))
                    break
                yield offer
        except (Rejected, *NUMERICAL):
            continue


def _on_system(s: Sequent, system: System, needed: bool) -> Offers:
    """A system with facts that do not seem to be needed is a last resort."""
    yield Price(0 if needed else 1500)
    search = positivity.Search(s, system)
    degrees = [search.with_degree(extra) for extra in range(MAX_EXTRA_DEGREE + 1)]
    yield from cheapest_first(*degrees, subdivision.subdivide(s, system))


def _later(price: float, offers: Offers) -> Offers:
    yield Price(price)
    yield from offers


def _polynomial(s: Sequent) -> Offers:
    """Taking a root of a constraint raises the degree, and solving an equation breaks the symmetry. So they wait."""
    degree = max(homogeneous.by_degree(s.goal.poly), default=0)
    found = systems(s) if degree <= MAX_LIFTED or not s.goal.poly.depth else []
    return cheapest_first(
        means.means(s),
        *(_on_system(s, system, not k) for k, system in enumerate(found)),
        _later(1200, homogeneous.homogenise(s, roots=True)),
        _later(2500, _solved(s)),
    )


def _without_fractions(s: Sequent) -> Offers:
    size = factors.numerator_size(s.goal.poly)
    yield Price(size * len(s.goal.poly.terms) / 20)
    if plan := factors.clear(s) if has_denominator(s.goal.poly) else factors.split_product(s):
        yield plan.root.priced(0)


def _solved(s: Sequent) -> Offers:
    if any(fact.relation == "=" for fact in facts_of(s.ctx)) and (plan := equations.substitute(s)):
        yield plan.root.priced(0)


def offers(s: Sequent) -> Offers:
    g = s.goal.poly
    yield from separation.separate(s)
    yield from separation.lagrange(s)
    roots = [a for a in radicals.radicals(g) if a.op == "base"]
    if roots:
        if len(roots) == 1:
            yield from radicals.squarings(s)
        yield from termwise.bound_terms(s)
        yield from _without_fractions(s)
        yield from radicals.squarings(s) if 1 < len(roots) <= 3 else ()
    elif has_denominator(g):
        many = len(g.variables) > 3
        yield from termwise.bound_terms(s) if many else ()
        yield from _without_fractions(s)
        yield from () if many else termwise.bound_terms(s)
        return
    else:
        if plan := factors.split_product(s):
            yield plan.root.priced(0)
        if plan := radicals.square_constant(s):
            yield plan
            return
        yield from homogeneous.homogenise(s, roots=False)
    yield from _solved(s) if has_denominator(g) else _polynomial(s)
