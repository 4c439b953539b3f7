"""An order for the variables in which each is bounded in terms of those before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from ...algebra.convert import term_of
from ...algebra.polys import collect, facts_of, outer_atoms
from ...algebra.solving import Root, root
from ...algebra.zeros import completed_square, smooth_pieces
from ...kernel.errors import Rejected
from ...kernel.scalar import normal
from ...kernel.scalar.context import Comparison, Context
from ...kernel.scalar.polynomials import Atom, Poly, constant, ratio
from ...kernel.scalar.sequents import needs
from ...kernel.scalar.translation import atom_of
from ...kernel.terms import INTEGER, Term, make, number
from ...numeric.budget import Meter

MAX_CANDIDATES = 12  # variables that are compared for each place
MAX_PAIRS = 12  # of a lower and an upper bound, whose order is passed on to the earlier variables


class Bound(NamedTuple):
    value: Term
    side: int  # 1 for a lower bound, -1 for an upper one
    strict: bool
    guard: Term | None = None  # it is a bound only where `side * guard` is positive


class Axis(NamedTuple):
    variable: Term
    bounds: list[Bound]


def _unfolded(ctx: Context, fact: Comparison) -> Iterator[Comparison]:
    """The fact, with `abs(u) <= c` as the two inequalities that it is."""
    for a in outer_atoms(fact.poly):
        if a.op in ("abs", "max") and a.variables:
            parts = collect(fact.poly, a, False)
            if parts.keys() <= {(), ((a, 1),)} and ctx.sign(parts[(a, 1),]) < 0:
                yield from (Comparison(piece, fact.relation) for piece in smooth_pieces(ctx, fact.poly, a))
                return
    yield fact


def _roots(ctx: Context, p: Poly, v: Atom) -> list[Root]:
    """Where p changes sign: its only root, or the two between which it is a concave quadratic that is positive."""
    if found := root(ctx, p, v):
        return [found]
    square = completed_square(ctx, p, v)
    if not square or ctx.sign(square[0]) >= 0:
        return []
    width = normal.power(ctx, square[2], normal.HALF)
    return [r for side in (1, -1) if (r := root(ctx, width + square[1] * side, v))]


def _is_plain(p: Poly) -> bool:
    """Whether p is linear in a single variable, so that the context's range already says all that it does."""
    return len(p.variables) == 1 and all(a.op == "var" and e == 1 for m in p.terms for a, e in m.powers)


def _bounds(v: Term, value: Term, sides: Sequence[int], strict: bool, guard: Term | None = None) -> Iterator[Bound]:
    for side in sides:
        if v.sort != INTEGER:
            yield Bound(value, side, strict, guard)
        else:
            whole = value if value.sort == INTEGER else make("floor" if (side > 0) == strict else "ceil", value)
            yield Bound(make("add", whole, number(side)) if strict else whole, side, False, guard)


def _eliminate(
    ctx: Context, v: Term, roots: Sequence[tuple[Comparison, Root]], implied: bool
) -> tuple[Axis, list[Comparison]]:
    """The bounds on v, and what the other variables must meet to leave room between them (Fourier-Motzkin)."""
    a, bounds = atom_of(v), []
    ends: dict[int, list[tuple[Poly, bool]]] = {1: [], -1: []}
    for side, (n, d, strict) in zip((1, -1), ctx.range(a.poly), strict=True):
        if d:
            bounds.append(Bound(number(fmpq(n, d)), side, strict))
            ends[side].append((constant(ratio(n, d)), strict))
    for fact, (value, slope, _) in roots:
        side, strict = ctx.sign(slope), fact.relation == ">"
        with suppress(Rejected):
            if side:
                bounds += _bounds(v, term_of(value), [side], strict)
                ends[side].append((value, strict))
            elif a not in slope.variables:
                bounds += _bounds(v, term_of(value), [1, -1], strict, term_of(slope))
    pairs = [(low, high) for low in ends[1] for high in ends[-1] if low[0].variables or high[0].variables]
    gaps = [Comparison(high - low, ">" if s or t else ">=") for (low, s), (high, t) in pairs[: MAX_PAIRS * implied]]
    gaps += [
        Comparison(b.args[0], ">=") for _, r in roots for b, need in needs(r.value) if (b.op, need) == ("base", ">=")
    ]
    return Axis(v, bounds), [gap for gap in gaps if gap.variables and not ctx.evident(gap)]


def _awkwardness(ctx: Context, a: Atom, roots: Sequence[tuple[Comparison, Root]]) -> int:
    """A variable that is bounded linearly, and on one side only, leaves the others free."""
    sides = {ctx.sign(r.slope) for _, r in roots}
    sides |= {side for side, end in zip((1, -1), ctx.range(a.poly), strict=True) if end[1]}
    linear = all(collect(fact.poly, a).keys() <= {(), ((a, 1),)} for fact, _ in roots)
    return (len(sides) > 1) + (0 in sides) + 2 * (not linear)


def axes(ctx: Context, variables: Sequence[Term], work: Meter, implied: bool) -> list[Axis]:
    """With `implied`, the earlier variables also get the bounds that the later ones imply."""
    named = {atom_of(v): v for v in variables}
    held: dict[Atom, dict[Comparison, None]] = {
        a: {} for a in reversed(named)
    }  # the facts on each variable that is left
    new = [f for fact in facts_of(ctx) if fact.relation in (">", ">=") for f in _unfolded(ctx, fact)]
    new = [fact for fact in new if not _is_plain(fact.poly)]
    coupling, found = {fact for fact in new if len(fact.variables) > 1}, []
    while held:
        for fact in new:
            for a in fact.variables & held.keys():
                held[a][fact] = None
        ranked = []
        # The order is chosen from its end. Integers belong at the front, as a narrow gap may hold none.
        for a in sorted(held, key=lambda a: (not held[a], a.data[1], len(held[a])))[:MAX_CANDIDATES]:
            work.spend(10 + 30 * len(held[a]))
            roots = [(fact, r) for fact in held[a] for r in _roots(ctx, fact.poly, a)]
            unsolved = (held[a].keys() & coupling) - {fact for fact, _ in roots}
            ranked.append((4 * len(unsolved) + _awkwardness(ctx, a, roots), a, roots))
            if not ranked[-1][0]:
                break
        _, last, roots = min(ranked, key=lambda entry: entry[0])
        axis, new = _eliminate(ctx, named[last], roots, implied)
        work.spend(60 * len(axis.bounds))
        found.append(axis)
        for fact in held.pop(last):
            for a in fact.variables & held.keys():
                del held[a][fact]
    return found[::-1]
