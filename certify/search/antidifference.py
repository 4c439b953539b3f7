"""Guesses at F with F(i) - F(i - 1) = f(i), or with F' = f. The kernel checks whatever use is made of them."""

from __future__ import annotations

from collections.abc import Iterator
from math import factorial

from ..algebra.polys import at, cancelled, collect, is_smooth, outer_atoms
from ..algebra.solving import root
from ..kernel.scalar import normal
from ..kernel.scalar.calculus import derivative
from ..kernel.scalar.context import PI, Context
from ..kernel.scalar.factoring import factor, is_zero
from ..kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers, ratio


def _shift(ctx: Context, p: Poly, i: Atom) -> tuple[Poly, Poly] | None:
    """(c, a) such that p is c*(i + a)."""
    parts = collect(p, i)
    if not parts.keys() <= {(), ((i, 1),)} or ((i, 1),) not in parts:
        return None
    return parts[((i, 1),)], parts.get((), ZERO) * normal.power(ctx, parts[((i, 1),)], -1)


def _leading_piece(ctx: Context, f: Poly, i: Atom) -> Poly | None:
    """The antidifference of f's worst pole, or else of its highest term."""
    for q, e in factor(f)[1]:
        if e < 0 and i in q.variables and e.denominator == 1 and (linear := _shift(ctx, q, i)):
            x, order = i.poly + linear[1], int(-e)
            residue = at(ctx, cancelled(ctx, f * normal.power(ctx, x, order)), i, -linear[1])
            return residue * normal.log_gamma(ctx, x + 1, order) * ratio((-1) ** (order - 1), factorial(order - 1))
    part, weight = max(collect(f, i).items(), key=lambda pair: dict(pair[0]).get(i, 0))
    degree, rest = dict(part).get(i, 0), from_powers(pair for pair in part if pair[0] is not i)
    if degree < 0 or degree.denominator != 1:
        return None
    if rest == ONE:
        return weight * from_powers([(i, degree + 1)]) * ratio(1, degree + 1)
    if (a := rest.lone) and a.op == "log" and not degree and (linear := _shift(ctx, a.args[0], i)):
        return weight * (normal.log_gamma(ctx, i.poly + linear[1] + 1) + i.poly * normal.log(ctx, linear[0]))
    back = cancelled(ctx, at(ctx, rest, i, i.poly - 1) * normal.power(ctx, rest, -1))
    return None if i in back.variables else weight * from_powers(part) * normal.power(ctx, ONE - back, -1)


def antidifference(ctx: Context, f: Poly, i: Atom) -> Poly | None:
    """For rational functions with linear poles, for polynomials times a geometric term, and for logarithms."""
    found = ZERO
    for _ in range(12):
        if is_zero(f):
            return found
        piece = _leading_piece(ctx, f, i)
        if piece is None:
            return None
        found, f = found + piece, cancelled(ctx, f - piece + at(ctx, piece, i, i.poly - 1))
    return None


def antiderivative(ctx: Context, f: Poly, i: Atom, depth: int = 3) -> Poly | None:
    """For powers of a linear term or of its logarithm, for their products (by parts), a Gaussian, 1/(a + b*i^2)."""
    if not is_smooth(f, i) or len(f.terms) != 1 or not depth:
        return None
    live = [a for a in outer_atoms(f) if i in a.variables]
    inverse = normal.power(ctx, f, -1)
    lines = list(dict.fromkeys([i.poly, *(a.args[0] for a in live if a.op in ("base", "log"))]))
    guesses = [
        f,
        *(f * x for x in lines),
        *(f * x * normal.log(ctx, x) for x in lines),
        f * normal.power(ctx, i.poly, -1),
    ]
    guesses += [normal.log(ctx, y) for x in lines for y in (x, normal.log(ctx, x))]
    if all(a.op == "exp" for a in live):
        guesses.append(
            normal.erfc(
                ctx, normal.power(ctx, -normal.log(ctx, f * normal.power(ctx, at(ctx, f, i, ZERO), -1)), normal.HALF)
            )
            * PI
        )
    if (parts := collect(cancelled(ctx, inverse), i)).keys() == {(), ((i, 2),)}:
        scale = normal.power(ctx, parts[((i, 2),)] * normal.power(ctx, parts[()], -1), normal.HALF)
        guesses.append(normal.arctangent(ctx, scale * i.poly))
    for guess in guesses:
        rate = cancelled(ctx, derivative(guess, i) * inverse) if is_smooth(guess, i) else ZERO
        if rate.terms and i not in rate.variables:
            return guess * normal.power(ctx, rate, -1)
    for a in live:
        power = next(e for m in f.terms for b, e in m.powers if b is a)
        if a.op == "log" and power in (1, 2):
            logarithm = from_powers([(a, power)])
            if outer := antiderivative(ctx, f * from_powers([(a, -power)]), i, 1):
                inner = antiderivative(ctx, outer * derivative(logarithm, i), i, depth - 1)
                return inner and outer * logarithm - inner
    return None


def spliced(ctx: Context, f: Poly, i: Atom) -> Iterator[Poly]:
    """For a term with a maximum: the antiderivatives of its two branches, joined where they cross, either way round."""
    for a in outer_atoms(f):
        if a.op == "max" and (crossing := root(ctx, a.args[0] - a.args[1], i)):
            beyond = normal.maximum(ctx, i.poly, crossing.value)
            first, second = (antiderivative(ctx, at(ctx, f, a, branch), i) for branch in a.args)
            for left, right in ((first, second), (second, first)):
                if left is not None and right is not None:
                    yield at(ctx, left, i, -normal.maximum(ctx, -i.poly, -crossing.value)) + at(ctx, right, i, beyond)
