"""Using a constraint to make a goal homogeneous, after which the constraint can be forgotten.

If a + b + c = 1, then 1 may be written as a + b + c wherever a term's degree is too low. Unlike solving for one of
the variables, this keeps their symmetry.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import comb

from ...algebra.polys import outer_atoms
from ...kernel.scalar import normal
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, ZERO, Poly, Rational, raised, ratio, total
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ..plans import HOMOGENEOUS, Plan, may_vanish, seems_negative, sign
from ..polynomial.system import cleared, needed_facts

MAX_POWER = 30


def by_degree(p: Poly) -> dict[Rational, Poly]:
    """The homogeneous parts of a polynomial in variables, the lowest first."""
    parts: dict[Rational, list[Poly]] = {}
    for m, c in p.items():
        parts.setdefault(sum(e for a, e in m.powers if a.variables), []).append(m.poly * c)
    return {degree: total(parts[degree]) for degree in sorted(parts)}


def _is_plain(p: Poly) -> bool:
    return all(a.op == "var" or not a.variables for a in outer_atoms(p))


def _expansion(parts: dict[Rational, Poly], step: Rational, high: Poly, low: Poly) -> tuple[int, list[Poly]]:
    """n and homogeneous c_j with low^n * goal = the sum of c_j*(low - high)^j. `high` has `step` more degrees."""
    top = max(parts)
    n = int(ratio(top - min(parts), step))
    coefficients = [ZERO] * (n + 1)
    for degree, part in parts.items():
        k = int(ratio(top - degree, step))  # low^k is (high + the slack)^k
        scaled = part * raised(low, n - k)
        for j in range(k + 1):
            coefficients[j] += scaled * raised(high, k - j) * comb(k, j)
    return n, coefficients


def _through(node: Plan, premises: tuple[Comparison, ...], high: Poly, low: Poly, side: int, step: Rational) -> Plan:
    """The plan, given premises whose product is side*(low - high)."""
    s = node.sequent
    n, coefficients = _expansion(by_degree(s.goal.poly), step, high, low)
    multiplier, main = raised(low, n), Product(ONE, (Comparison(coefficients[0], s.goal.relation),))
    if premises[0].relation == "=":
        slack, cofactor = low - high, ZERO
        for c in reversed(coefficients[1:]):
            cofactor = cofactor * slack + c
        return node.by("combine", multiplier, (Product(cofactor * side, premises), main))
    signed = [c * side**j for j, c in enumerate(coefficients)]
    if any(seems_negative(s.ctx, c) for c in signed):
        return node.fail()
    others = [Product(ONE, (Comparison(c, ">="), *premises * j)) for j, c in enumerate(signed) if j and c.terms]
    return node.by("combine", multiplier, (*others, main))


def homogenise(s: Sequent, roots: bool) -> Iterator[Plan]:
    """By a fact with just two degrees. With `roots`, only if a root of the fact has to be taken; else only if not."""
    parts = by_degree(s.goal.poly)
    if len(parts) < 2 or not _is_plain(s.goal.poly):
        return
    for fact in needed_facts(s):
        found = cleared(s.ctx, fact)
        if not found or not _is_plain(found[0]) or len(halves := by_degree(found[0])) != 2:
            continue
        (bottom, low), (top, high) = halves.items()
        side, premises, step = sign(s, low), found[1], top - bottom
        order = max(ratio(degree - min(parts), step).denominator for degree in parts)
        if (
            not side
            or may_vanish(s, low)
            or (order > 1) != roots
            or (max(parts) - min(parts)) * order > MAX_POWER * step
        ):
            continue
        node, low, high = Plan(s, HOMOGENEOUS + " by {}", fact), low * side, high * -side
        if roots:
            if any((degree - min(parts)) * order % step for degree in parts) or order > 6 or len(premises) > 1:
                continue
            low, high = (normal.power(s.ctx, p, ratio(1, order)) for p in (low, high))
            premises = (Comparison((low - high) * side, fact.relation),)
            proof, node = node.have(premises[0])
            proof.by("increasing", "power", *((low, high) if side > 0 else (high, low)), ONE * order)
        yield _through(node, premises, high, low, side, ratio(step, order)).root.priced(0)
