"""Solving `p = 0` for one unknown, through powers, logarithms and exponentials. Nothing here is proved."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ..kernel.errors import Rejected
from ..kernel.scalar import normal
from ..kernel.scalar.context import Context
from ..kernel.scalar.factoring import together
from ..kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, constant, from_powers, product, ratio, total
from .polys import collect


class Scale(NamedTuple):
    """The outer expression is `factor` times the inner one."""

    outer: Poly
    factor: Poly


class Apply(NamedTuple):
    """The inner expression is a - b, and the outer one is f(a) - f(b)."""

    function: str
    a: Poly
    b: Poly
    exponent: Poly = ONE


class Root(NamedTuple):
    value: Poly
    slope: Poly  # has the sign of dp/dv
    trail: tuple[Scale | Apply, ...]  # from p inward to v - value


@lru_cache(maxsize=1 << 12)
def root(ctx: Context, p: Poly, v: Atom) -> Root | None:
    """The only value of the atom v at which p changes sign, if v can be isolated."""
    trail: list[Scale | Apply] = []
    try:
        value = _isolate(ctx, p, v, trail)
        slope = product(step.factor for step in trail if isinstance(step, Scale))
    except Rejected:
        return None
    return None if value is None else Root(value, slope, tuple(trail))


def _isolate(ctx: Context, p: Poly, v: Atom, trail: list[Scale | Apply]) -> Poly | None:
    parts, common = dict(collect(p, v)), ONE
    if len(parts) > 1 + (() in parts) or any(len(part) > 1 for part in parts):
        powers, cleared = together(p)
        parts, common = dict(collect(cleared, v)), from_powers(powers)
    rest = parts.pop((), ZERO)
    if len(parts) != 1:
        return None
    ((part, coefficient),) = parts.items()
    value = -rest * normal.power(ctx, coefficient, -1)
    trail.append(Scale(p, coefficient * common))
    if all(a.op == "exp" and a is not v for a, _ in part):
        if ctx.sign(value) < 0 or not value.terms:
            return None
        inner, value = total(a.args[0] * e for a, e in part), normal.log(ctx, value)
        trail.append(Apply("exp", inner, value))
        return _isolate(ctx, inner - value, v, trail)
    if len(part) > 1:
        return None
    ((a, e),) = part
    inner = a.args[0] if a.op == "base" and a is not v else a.poly
    if e < 0:
        if not value.terms:
            return None
        scale = -from_powers(part) * value
        trail.append(Scale(from_powers(part) - value, scale))
        value, e = normal.power(ctx, value, -1), -e
    if e != 1:
        side = 1 if e.denominator != 1 else ctx.sign(inner)
        size = value * side if e % 2 == 1 else value
        if not side or (ctx.sign(size) < 0 and size.terms):
            return None
        size = normal.power(ctx, size, ratio(1, e))
        trail += [Scale(from_powers([(a, e)]) - value, -ONE)] if side < 0 and e % 2 else []
        trail.append(Apply("power", inner * side, size, constant(e)))
        trail += [Scale(-inner - size, -ONE)] if side < 0 else []
        value = size * side
    if a is v:
        return value
    if a.op == "log":
        inner, value = a.args[0], normal.exp(ctx, value)
        trail.append(Apply("log", inner, value))
    return _isolate(ctx, inner - value, v, trail) if a.op in ("log", "base") else None
