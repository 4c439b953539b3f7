"""Identities between sines and cosines, all of which come from the formula for sin(x + y)."""

from __future__ import annotations

from collections.abc import Iterator

from ...algebra.polys import atoms, coefficient_of, collect
from ...kernel.scalar.context import PI
from ...kernel.scalar.normal import HALF
from ...kernel.scalar.polynomials import UNIT, Atom, Poly, from_powers, total
from ...kernel.scalar.rules.theorems import THEOREMS
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan
from .eliminate import subtract


def _halves(a: Atom, angles: list[Poly]) -> tuple[Poly, Poly] | None:
    """Two simpler angles that add up to the atom's: its terms, or a smaller angle of the goal and the rest."""
    angle = a.args[0]
    if len(angle.terms) > 1 and UNIT not in angle.terms:
        first = next(m.poly * c for m, c in angle.items())
        return first, angle - first
    return next(((x, angle - x) for x in angles for k in (2, 3, 4) if x * k == angle), None)


def identities(s: Sequent) -> Iterator[Plan]:
    g = s.goal.poly
    waves = [a for a in atoms(g) if a.op in ("sin", "cos") and a.variables]
    for a in waves if len(waves) > 1 else ():
        if parts := _halves(a, [b.args[0] for b in waves]):
            values = (parts[0] + PI * HALF * (a.op == "cos"), parts[1])
            (equation,) = THEOREMS["angle_sum"](s.ctx, *values)[1]
            expanded = a.poly - equation.poly * coefficient_of(equation.poly, a)
            yield (
                Plan(s, "expand {}", a.poly)
                .by("theorem", "angle_sum", values)
                .by("substitute", a, expanded)
                .root.priced(0)
            )
            return
    for a in waves:
        high = [c * from_powers([(a, e - 2)]) for part, c in collect(g, a, False).items() for _, e in part if e >= 2]
        if a.op == "cos" and high:
            values = (a.args[0], PI * HALF - a.args[0])
            (equation,) = THEOREMS["angle_sum"](s.ctx, *values)[1]
            node = Plan(s, "use sin^2 + cos^2 = 1").by("theorem", "angle_sum", values)
            rest = subtract(node, equation, total(high), collect(equation.poly, a, False)[((a, 2),)])
            yield rest.forgetting(s).root.priced(0)
            return


def in_equation(s: Sequent) -> Plan | None:
    return next(identities(s), None) if s.goal.relation == "=" else None


def circle(s: Sequent) -> Iterator[Plan]:
    """Where an angle enters only by its sine and cosine, those are any point of the unit circle."""
    g = s.goal.poly
    waves = [a for a in atoms(g) if a.op in ("sin", "cos") and a.variables]
    if len(waves) == 2 and (angle := waves[0].args[0]) == waves[1].args[0]:
        node = Plan(s, "use only that sin^2 + cos^2 = 1").by("theorem", "angle_sum", (angle, PI * HALF - angle))
        for a in waves:
            node = node.abstract(a, a.op[0])
        if angle.variables.isdisjoint(node.sequent.goal.variables):
            yield node.root.priced(1)
