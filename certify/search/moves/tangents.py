"""The bound exp(z) >= 1 + z, which also says that 1 - 1/x <= log(x) <= x - 1."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from ...algebra.polys import coefficient_of, collect, groups, is_linear_in, outer_atoms, unknowns
from ...kernel.scalar import normal
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, ZERO, Poly, raised, total
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan, seems_negative, sign
from .eliminate import subtract


def _logarithms(g: Poly) -> Iterator[tuple[Poly, Poly]]:
    """(c, z) such that g is c*z plus the rest, where z adds up the logarithms whose coefficients are multiples of c."""
    found: dict[Poly, dict[Poly, Fraction]] = {}
    for a in outer_atoms(g):
        parts = collect(g, a, False) if a.op == "log" else {}
        if parts and parts.keys() <= {(), ((a, 1),)}:
            c = parts[((a, 1),)]
            key = c.primitive if next(iter(c.terms.values())) > 0 else -c.primitive
            first = next(iter(c.terms))
            found.setdefault(key, {})[a.poly] = Fraction(c.coefficient(first)) / key.coefficient(first)
    for key, weights in found.items():
        live = [abs(w) for log, w in weights.items() if log.variables or unknowns(log)]
        if live and max(live) <= 4 * min(live):
            whole = {log: w / min(live) for log, w in weights.items() if (w / min(live)).denominator <= 2}
            yield key * min(live), total(log * w for log, w in whole.items() if abs(w) < 9)


def _small_corrections(s: Sequent) -> Iterator[tuple[Poly, Poly]]:
    """(c, z) such that the goal has c*log(p), and z is the logarithm of p over its positive term: log(1 - y)."""
    for a in outer_atoms(s.goal.poly):
        if a.op == "log" and a.variables and len(a.args[0].terms) > 1 and is_linear_in(s.goal.poly, a):
            terms = [m.poly * c for m, c in a.args[0].items()]
            big = total(t for t in terms if s.ctx.sign(t) > 0)
            if big != a.args[0] and s.ctx.evident(Comparison(big, ">")):
                yield coefficient_of(s.goal.poly, a), a.poly - normal.log(s.ctx, big)


def _is_quantity(g: Poly, z: Poly) -> bool:
    """Whether z is log(x) for a variable that is not in the goal by itself, as with log(1/delta). No tangent helps."""
    a = z.lone
    x = a.args[0].lone if a else None
    return x is not None and x.op == "var" and x not in outer_atoms(g)


def _instances(s: Sequent) -> Iterator[tuple[Poly, Poly]]:
    """Values z, each with the multiple of exp(z) - 1 - z that takes a function out of the goal."""
    g = s.goal.poly
    for c, z in dict.fromkeys([*_logarithms(g), *_small_corrections(s)]):
        if not (_is_quantity(g, z) or _is_quantity(g, -z)) and (side := sign(s, c)):
            yield z * -side, c * side
    parts = groups(g, lambda a, e: e if a.op == "exp" and a.variables else 0)
    for (c, key), (rest, other) in permutations(parts) if len(parts) == 2 else ():
        if sign(s, c) == 1 and len(rest.terms) > 1:
            yield normal.log(s.ctx, key * raised(other, -1)), c * other


def _averaged(s: Sequent, key: Poly, others: list[tuple[Poly, Poly]]) -> list[tuple[Poly, Poly]]:
    """Weights and values of which the exponential `key` may be a geometric mean: the others, or its bases."""
    if others:
        return others
    exponent = normal.log(s.ctx, key)
    logs = [a for a in outer_atoms(exponent) if a.op == "log" and is_linear_in(exponent, a)]
    bases = [(coefficient_of(exponent, a), a.args[0]) for a in logs]
    rest = ONE - total(w for w, _ in bases)
    if sign(s, rest) not in (0, 1) or exponent != total(coefficient_of(exponent, a) * a.poly for a in logs):
        return []
    return [*bases, (rest, ONE)] if sign(s, rest) and rest.terms else bases


def jensen(s: Sequent) -> Iterator[Plan]:
    """One exponential E is subtracted. Each of several values x is at least E*(1 + log(x/E)), and these add up."""
    g = s.goal.poly
    parts = [(c, key) for c, key in groups(g, lambda a, e: e if a.op == "exp" and a.variables else 0) if key != ONE]
    subtracted = [(c, key) for c, key in parts if sign(s, c) != 1]
    if len(subtracted) != 1 or len(parts) == 2:
        return
    ((coefficient, key),) = subtracted
    averaged = _averaged(s, key, [part for part in parts if part not in subtracted])
    if len(averaged) < 2 or sign(s, coefficient) != -1:
        return
    node, used, rest = Plan(s, "Jensen's inequality for the exponential"), [], g
    scale = key if len(parts) > 1 else -coefficient * key
    for weight, value in averaged:
        z = normal.log(s.ctx, value) - normal.log(s.ctx, key)
        gap = normal.exp(s.ctx, z) - z - 1
        node, rest = node.by("theorem", "tangent", (z,)), rest - weight * scale * gap
        used.append([Comparison(p, ">=") for p in (weight, scale, gap)])
    if not seems_negative(s.ctx, rest):
        yield node.sum_of(*used, [Comparison(rest, s.goal.relation)]).forgetting(s).root.priced(0)


def tangent(s: Sequent) -> Iterator[Plan]:
    for z, multiple in _instances(s):
        fact = Comparison(normal.exp(s.ctx, z) - z - 1, ">=")
        if z != ZERO and not seems_negative(s.ctx, s.goal.poly - multiple * fact.poly):
            plan = Plan(s, "use {}", fact)
            rest = subtract(plan.by("theorem", "tangent", (z,)), fact, multiple, ONE)
            yield rest.forgetting(s)
