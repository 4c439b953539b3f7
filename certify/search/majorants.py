"""Simpler terms that seem to lie on one side of a sum's term. What telescopes against them may do so against it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ..algebra.polys import at, cancelled, free_part, outer_atoms
from ..kernel.errors import Rejected
from ..kernel.scalar import normal
from ..kernel.scalar.context import Context
from ..kernel.scalar.polynomials import Atom, Poly, Rational, from_powers
from .plans import seems_negative


def _factors(ctx: Context, a: Atom, e: Rational, i: Atom, ends: tuple[Poly, Poly]) -> Iterator[Poly]:
    """What might stand for the factor a^e."""
    if a.op == "base" and (fixed := free_part(a.args[0], i)).terms:
        flat, moving = normal.power(ctx, fixed, e), normal.power(ctx, a.args[0] - fixed, e)
        yield moving
        yield flat + moving if e > 0 else -normal.maximum(ctx, -flat, -moving)
    if 0 < e < 1 and a.op in ("base", "var"):  # the tangent at the first or the second term
        x = a.args[0] if a.args else a.poly
        for start in (at(ctx, x, i, ends[0]), at(ctx, x, i, ends[0] + 1)):
            yield normal.power(ctx, start, e - 1) * (start + (x - start) * e)
    for end in ends:
        yield at(ctx, from_powers([(a, e)]), i, end)


def _candidates(ctx: Context, f: Poly, i: Atom, ends: tuple[Poly, Poly], side: int) -> Iterator[Poly]:
    if len(f.terms) > 1 and all(a.op == "log" for a in outer_atoms(f)):
        yield cancelled(ctx, normal.exp(ctx, f * side) - 1) * side
    if len(f.terms) != 1:
        return
    (m,) = f.terms
    for a, e in (pair for pair in m.powers if i in pair[0].variables):
        rest = from_powers(pair for pair in m.powers if pair[0] is not a) * f.coefficient(m)
        with suppress(Rejected):
            yield from (rest * factor for factor in _factors(ctx, a, e, i, ends))


def simpler_terms(ctx: Context, f: Poly, i: Atom, ends: tuple[Poly, Poly], side: int) -> Iterator[Poly]:
    """Terms above f if `side` is 1, or else below it."""
    for term in _candidates(ctx, f, i, ends, side):
        if i in term.variables and not seems_negative(ctx, (term - f) * side):
            yield term
