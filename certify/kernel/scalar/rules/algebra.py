"""Rules that rest on an identity or on counting roots."""

from __future__ import annotations

from itertools import pairwise
from math import lcm, prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from ...errors import Disagreement, require
from .. import intervals, normal
from ..context import Comparison
from ..factoring import MAX_DEGREE, MAX_HEIGHT, is_zero
from ..polynomials import Poly, product, ratio, total
from ..sequents import Sequent
from ..work import spend


class Product(NamedTuple):
    """free^2 times the facts' polynomials, each `!=` one squared. Beside an `=` fact, `free` is not squared."""

    free: Poly
    facts: tuple[Comparison, ...]


def combine(s: Sequent, multiplier: Poly, products: tuple[Product, ...]) -> list[Sequent]:
    """If m > 0 and m*g is identically a sum of products of facts, then g >= 0.

    Also g > 0 if one product is a nonzero number squared times strict facts, and g = 0 if each has an equation.
    """
    found, terms, zero, positive = s.shown(Comparison(multiplier, ">")), [], True, False
    for free, facts in products:
        relations = {fact.relation for fact in facts}
        found += s.owed(free) + s.shown(*facts)
        parts = [p * p if relation == "!=" else p for p, relation in facts]
        terms.append(product([free if "=" in relations else free * free, *parts]))
        zero &= "=" in relations
        positive |= bool(free.number) and relations <= {">", "!="}
    require(is_zero(multiplier * s.goal.poly - total(terms)), "the products do not add up to the goal")
    enough = {">=": True, "=": zero, ">": positive, "!=": positive}
    require(enough[s.goal.relation], "the products are too weak for the goal's relation")
    return found


def increasing(s: Sequent, function: str, a: Poly, b: Poly, exponent: Poly) -> list[Sequent]:
    """If g is a - b and f increases strictly, then g has the sign of f(a) - f(b).

    f is exp, or log if a, b > 0, or the power with a positive rational exponent if a, b >= 0.
    """
    require(is_zero(s.goal.poly - a + b), "the goal is not this difference")
    e = exponent.number or 0
    require(function in ("exp", "log") or (function == "power" and e > 0), "the function is not known to increase")
    if function == "exp":
        found = s.owed(a) + s.owed(b)
    else:
        found = s.shown(*(Comparison(side, ">" if function == "log" else ">=") for side in (a, b)))
    if function == "power":
        left, right = normal.power(s.ctx, a, e), normal.power(s.ctx, b, e)
    else:
        left, right = normal.apply(s.ctx, function, a), normal.apply(s.ctx, function, b)
    return [*found, Sequent(s.ctx, Comparison(left - right, s.goal.relation))]


def sturm(s: Sequent) -> list[Sequent]:
    """A polynomial in one atom that is positive at a point of the atom's range is >= 0 on the whole range if it has
    no root of odd order inside. It is > 0 if it has no root inside, nor at a closed end. (Sturm's theorem counts.)
    """
    g, relation = s.goal
    powers = [pair for m in g.terms for pair in m.powers]
    require(len({a for a, _ in powers}) == 1 and relation in (">", ">="), "the goal is not an inequality in one atom")
    root = lcm(*[e.denominator for _, e in powers])
    degrees = {int(sum(e for _, e in m.powers) * root): c for m, c in g.terms.items()}
    require(min(degrees) >= 0 and max(degrees) <= MAX_DEGREE, "the degree is out of range")
    require(max(map(int.bit_length, degrees.values())) <= MAX_HEIGHT, "the coefficients are too long")
    p = fmpq_poly([degrees.get(k, 0) for k in range(max(degrees) + 1)])
    span = intervals.power(s.ctx.range(powers[0][0].poly), ratio(1, root))
    cauchy = 1 + sum(map(abs, degrees.values())) + abs(span.low.num) + abs(span.high.num)  # no root lies this far out
    low, high = (fmpq(end.num, end.den) if end.finite else fmpq(cauchy if end.num > 0 else -cauchy) for end in span)
    require(low < high, "the range has no inside")
    unit, parts = p.factor_squarefree()
    if prod((part**order for part, order in parts), start=fmpq_poly([unit])) != p:
        raise Disagreement("FLINT's factors do not multiply back to the polynomial")
    for part, order in parts:
        keeps_sign = relation == ">=" and order % 2 == 0
        require(keeps_sign or not _roots(part, low, high), "there is a root in the range")
    ends = [x for x, end in zip((low, high), span, strict=True) if relation == ">" and not end.is_open]
    trials = [low + (high - low) / k for k in range(2, p.degree() + 3)]  # more points than p has roots
    inside = next(x for x in trials if p(x) != 0)
    require(all(p(x) > 0 for x in (inside, *ends)), "the polynomial is not positive in the range")
    return []


def _roots(p: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """The number of roots of a square-free polynomial strictly between low and high."""
    chain = [p, p.derivative()]
    while chain[-1].degree() > 0:
        rest = -(chain[-2] % chain[-1])
        chain.append(rest / abs(rest.leading_coefficient()))
        spend(len(rest) * (1 + chain[-1].numer().height_bits() // 64))

    def changes(x: fmpq) -> int:
        values = [q(x).p for q in chain]
        return sum(a != b for a, b in pairwise([y > 0 for y in values if y]))

    up_to_high = changes(low) - changes(high)  # the roots in (low, high]
    return up_to_high - 1 if p(high) == 0 else up_to_high
