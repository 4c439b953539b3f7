"""Applying an increasing function to both sides of a goal."""

from __future__ import annotations

from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, Poly, Rational, constant, total
from ..plans import Plan, may_vanish, sign


def on_both_sides(plan: Plan, parts: list[tuple[Poly, Poly]], function: str, exponent: Rational = 1) -> Plan:
    """Move the parts that are not positive to the small side, and apply log or a power. Gives the new goal's node.

    The goal is the sum of coefficient * key over the parts, whose keys are nonnegative.
    """
    s, logarithm = plan.sequent, function == "log"
    signs = [sign(s, coefficient) for coefficient, _ in parts]
    big = total(c * key for (c, key), side in zip(parts, signs, strict=True) if side == 1)
    small = big - s.goal.poly
    if not big.terms or (not small.terms and s.goal.relation != ">="):
        return plan.fail()
    if not small.terms:
        return plan.sum_of(*([Comparison(c, ">="), Comparison(key, ">=")] for c, key in parts))
    node = plan
    if sign(s, small) != 1 or (logarithm and may_vanish(s, small)):
        others = [(-c, key) for (c, key), side in zip(parts, signs, strict=True) if side != 1]
        doubtful, key = others[0] if len(others) == 1 else (small, ONE)
        test = Comparison(doubtful, ">" if logarithm else ">=")
        node, trivial = plan.split(test)
        trivial.sum_of(
            [test.negated, Comparison(key, ">=")],
            [Comparison(big, s.goal.relation if logarithm or key != ONE else ">=")],
        )
    return node.by("increasing", function, big, small, constant(exponent))
