"""Clearing denominators, and the signs of factors."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, comb, prod

from ...algebra.polys import coefficient_of, is_algebraic, outer_atoms
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import factor, together
from ...kernel.scalar.polynomials import ONE, ZERO, Poly, Rational, constant, from_powers, product, raised, ratio
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ..budget import METER
from ..plans import Plan, sign

LARGE = 60  # terms in the product of the denominators, past which the numerator is not factored at once


def _power_facts(f: Poly, e: Rational, relation: str) -> list[Comparison]:
    """Facts whose product is f^e, for e > 0."""
    whole = int(e) if not f.lone and f.number is None and e <= 64 else 0
    return [Comparison(f, relation)] * whole + ([Comparison(raised(f, e - whole), relation)] if e != whole else [])


def _is_sum_of_log_factorials(g: Poly) -> bool:
    """Then a step of induction removes the factorials, which it would not once they had a variable coefficient."""
    found = [a for a in outer_atoms(g) if a.op == "lgamma" and any(v.data[1] for v in a.variables)]
    return len(found) > 1 and all(coefficient_of(g, a).number is not None for a in found)


def numerator_size(g: Poly) -> int:
    """A bound on the number of terms that the product of g's denominators has."""
    powers: dict[Poly, int] = {}
    for m in g.terms:
        for a, e in m.powers:
            if a.op == "base" and e < 0:
                powers[a.args[0]] = max(powers.get(a.args[0], 0), ceil(-e))
    if not powers:
        return 1
    spans = [(k, [sum(max(e, -e) for _, e in m.powers) for m in f.terms]) for f, k in powers.items()]
    low, high = (ceil(sum(k * end(degrees) for k, degrees in spans)) for end in (min, max))
    size = len({a for f in powers for a in outer_atoms(f)})
    dense = comb(size + high, size) - (comb(size + low - 1, size) if low else 0)
    return min(dense, prod(comb(len(f.terms) + k - 1, k) for f, k in powers.items()))


def bulk(g: Poly) -> int:
    """The same, for a sum of fractions that the algebraic strategies can take; for any other goal 0."""
    return numerator_size(g) if g.depth == 1 and len(g.variables) > 2 and is_algebraic(g) else 0


def clear(s: Sequent) -> Plan | None:
    """Write the goal as its numerator times the reciprocals. The kernel then multiplies out as little as it can."""
    g, relation = s.goal
    METER.spend(len(g.terms) * numerator_size(g) // 20)
    powers, numerator = together(g)
    node, facts = Plan(s), []
    for a, e in powers:
        inner = a.args[0] if a.op == "base" else a.poly
        side = 1 if e.denominator != 1 else sign(s, inner)
        if e > 0 or (not side and e % 2):
            numerator *= from_powers([(a, e if e > 0 else 1)])
        elif side and not node.sequent.ctx.evident(known := Comparison(inner * side, ">")):
            node = node.have(known)[1]
        if e < 0:
            turn = side if side and e % 2 else 1
            facts.append(Comparison(from_powers([(a, e if side else e - e % 2)]) * turn, ">"))
            numerator *= turn
    return node.sum_of([*facts, Comparison(numerator, relation)]) if facts else None


def split_product(s: Sequent) -> Plan | None:
    """Prove the sign of each factor, if each seems to have one."""
    g, relation = s.goal
    if (size := bulk(g)) > LARGE and relation in (">", ">="):
        return clear(s) if size < 10 * LARGE else None
    c, powers = factor(g)
    if not c or (len(powers) == 1 and powers[0][1] == 1 and not together(g)[0]):
        return None
    if g.lone or (len(powers) > 1 and _is_sum_of_log_factorials(g)):
        return None
    if len(powers) == 1 and c > 0 and 0 < powers[0][1] < 1:
        return Plan(s).by("increasing", "power", g, ZERO, constant(ratio(1, powers[0][1])))
    wanted = ">" if relation in (">", "!=") else ">="
    facts, below, square = [], [], ONE
    unsigned: list[tuple[Poly, Rational]] = []
    for f, e in powers:
        side = 1 if e.denominator != 1 else s.ctx.sign(f) if e % 2 == 0 else sign(s, f)
        if e < 0 and not side:  # multiply by an even power instead
            below.append(raised(f, -e + e % 2))
            unsigned += [(f, 1)] if e % 2 else []
        elif e < 0:
            below.append(raised(f * (side or 1), -e))
            c = -c if side == -1 and e % 2 else c
        elif e % 2 == 0 and wanted == ">=":
            square *= raised(f, e // 2)
        elif e % 2 == 0:
            facts += [Comparison(f, "!=")] * int(e // 2) if e <= 64 else [Comparison(raised(f, e), ">")]
        elif side and (relation != "=" or s.ctx.evident(Comparison(f, "!="))):
            facts += _power_facts(f * side, e, wanted)
            c = -c if side < 0 else c
        else:
            unsigned.append((f, e))
    core = product(raised(f, e) for f, e in unsigned) * (1 if c > 0 else -1)
    if relation == "!=" and (unsigned or c < 0):
        return _each_nonzero(s, powers)
    if core.primitive == g.primitive or (not unsigned and (c < 0 or relation == "=")):
        return None
    if relation == "=":
        free = product([square, square, *(f.poly for f in facts)]) * max(c, -c)
        return Plan(s).by("combine", product(below), (Product(free, (Comparison(core, "="),)),))
    if len(unsigned) > 1 and sign(s, core) is None:
        return None
    facts = [Comparison(constant(max(c, -c)), ">"), *facts, *([Comparison(core, wanted)] if unsigned else [])]
    plan = Plan(s, *(["check the sign of each factor"] if sum(not s.ctx.evident(f) for f in facts) != 1 else []))
    return plan.by("combine", product(below), (Product(square, tuple(facts)),))


def _each_nonzero(s: Sequent, powers: tuple[tuple[Poly, object], ...]) -> Plan:
    plan = Plan(s, "no factor vanishes")
    nodes = [plan.by("have", tuple(Comparison(f, "!=") for f, _ in powers))]
    for f, _ in powers:
        nodes = [b for node in nodes for b in ([node] if s.ctx.sign(f) else node.split(Comparison(f, ">")))]
    return plan if len(nodes) > 1 else plan.fail()


def by_sign(s: Sequent) -> Iterator[Plan]:
    """Split on the sign of a factor, or of a denominator, that has both."""
    g = s.goal.poly
    powers = factor(g)[1]
    if len(powers) > 1 or together(g)[0]:
        for f, e in sorted(powers, key=lambda pair: len(pair[0].terms)):
            if e % 2 and sign(s, f) is None:
                yield Plan(s, "take cases on the sign of {}", f).cases(Comparison(f, ">="), 1)
                return
