"""Closed forms for the zeros of a polynomial in one of its variables. They are candidates: some may be spurious."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from ..kernel.scalar import normal
from ..kernel.scalar.context import EMPTY, PI, Comparison, Context
from ..kernel.scalar.factoring import factor, is_zero
from ..kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers, ratio
from .polys import atoms, collect
from .solving import root

_TWELFTHS = sorted((j for j in range(-12, 49) if j % 6 not in (1, 5)), key=lambda j: (j % 6 > 0, abs(j), j < 0))
_ANGLES = [PI * Fraction(j, 12) for j in _TWELFTHS]
_SPECIAL = {"sin": _ANGLES, "cos": _ANGLES, "exp": [ZERO, ONE], "log": [ONE, normal.exp(EMPTY, ONE)]}


def smooth_pieces(ctx: Context, p: Poly, a: Atom) -> list[Poly]:
    """What p becomes on either side of the corner of an `abs` or a `max`."""
    sides = a.args if a.op == "max" else (a.args[0], -a.args[0])
    return [normal.Substitution(ctx, {a: side})(p) for side in sides]


def zeros(ctx: Context, p: Poly, v: Atom, depth: int = 4) -> Iterator[Poly]:
    for f, e in factor(p)[1] if depth else ():
        if e > 0 and v in f.variables:
            if found := root(ctx, f, v):
                yield found.value
            else:
                for simpler in _reductions(ctx, f, v):
                    yield from zeros(ctx, simpler, v, depth - 1)


def completed_square(ctx: Context, p: Poly, v: Atom) -> tuple[Poly, Poly, Poly] | None:
    """a, u and d with 4*a*p = u^2 - d, where only u depends on v, if p is quadratic in some function of v."""
    parts = dict(collect(p, v))
    c = parts.pop((), ZERO)
    for square, a in parts.items():
        half = tuple((atom, ratio(e, 2)) for atom, e in square)
        if parts.keys() == {square, half} or (len(parts) == 1 and all(e % 2 == 0 for _, e in square)):
            b = parts.get(half, ZERO)
            return a, a * from_powers(half) * 2 + b, b * b - a * c * 4
    return None


def _reductions(ctx: Context, p: Poly, v: Atom) -> Iterator[Poly]:
    """Simpler polynomials whose zeros may be zeros of p."""
    if square := completed_square(ctx, p, v):
        _, u, d = square
        yield from (u - normal.power(ctx, d, normal.HALF) * side for side in (1, -1))
        return
    inner = [a for a in reversed(atoms(p)) if v in a.variables]
    if len(collect(p, v)) == 2 and inner == [v]:  # an odd power, of a variable of unknown sign
        halves = (ctx.add([Comparison(v.poly * side, ">=")]) for side in (1, -1))
        yield from (v.poly - found.value for half in halves if (found := root(half, p, v)))
    for atom in inner:
        parts, radical = collect(p, atom, False), ((atom, normal.HALF),)
        if atom.op == "base" and parts.keys() == {(), radical}:
            yield parts[()] * parts[()] - parts[radical] * parts[radical] * atom.args[0]
    for atom in inner[:3]:
        if atom.op in ("abs", "max"):
            yield from smooth_pieces(ctx, p, atom)
        elif atom.op in _SPECIAL and len(p.terms) <= 4:  # among other terms, it is exact only at special arguments
            for argument in _SPECIAL[atom.op]:
                at = root(ctx, atom.args[0] - argument, v)
                if at and is_zero(normal.Substitution(ctx, {v: at.value})(p)):
                    yield v.poly - at.value
