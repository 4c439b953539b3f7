"""An order for the unknowns in which each is bounded in terms of those before it.

This is Fourier-Motzkin elimination, through whatever functions `root` can invert. Samples, the search for a
counterexample and the search for a best constant all move within these bounds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..algebra.polys import collect, outer_atoms, unknowns
from ..algebra.solving import Root, root
from ..algebra.zeros import completed_square, smooth_pieces
from ..kernel.scalar import normal
from ..kernel.scalar.context import Comparison, Context
from ..kernel.scalar.polynomials import Atom, Poly
from ..kernel.scalar.sequents import needs

MAX_CANDIDATES = 12  # unknowns that are compared for each place
MAX_PAIRS = 12  # of a lower and an upper limit, whose order is passed on to the earlier unknowns
Sign = Callable[[Poly], int]


class Limit(NamedTuple):
    value: Poly
    strict: bool
    side: int  # 1 for a lower limit, -1 for an upper one, 0 if that depends on the point
    slope: Poly  # it is a lower limit where this is positive


class Place(NamedTuple):
    unknown: Atom
    limits: list[Limit]
    value: Poly | None  # if an equation determines it
    unsolved: list[Comparison]  # the facts on it that give neither


def _unfolded(ctx: Context, fact: Comparison) -> Iterator[Comparison]:
    """The fact, with `abs(u) <= c` as the two inequalities that it is."""
    for a in outer_atoms(fact.poly):
        if a.op in ("abs", "max") and a.variables and fact.relation != "=":
            parts = collect(fact.poly, a, False)
            if parts.keys() <= {(), ((a, 1),)} and ctx.sign(parts[(a, 1),]) < 0:
                yield from (Comparison(piece, fact.relation) for piece in smooth_pieces(ctx, fact.poly, a))
                return
    yield fact


def _roots(ctx: Context, fact: Comparison, v: Atom) -> list[Root]:
    """Where the fact changes: its only root; the two of a concave quadratic; or the one that has the sign of v."""
    if found := root(ctx, fact.poly, v):
        return [found]
    square, side = completed_square(ctx, fact.poly, v), ctx.sign(v.poly)
    if not square or not (side if fact.relation == "=" else ctx.sign(square[0]) < 0):
        return []
    width = normal.power(ctx, square[2], normal.HALF)
    both = [r for turn in (1, -1) if (r := root(ctx, width + square[1] * turn, v))]
    if fact.relation != "=":
        return both
    possible = [r for r in both if ctx.sign(r.value) != -side]
    return possible if len(both) == 2 and len(possible) == 1 else []


def _place(ctx: Context, v: Atom, facts: Iterable[Comparison], sign: Sign | None) -> Place:
    limits, value, unsolved = [], None, []
    for fact in facts:
        roots = _roots(ctx, fact, v)
        sides = [(sign or ctx.sign)(r.slope) for r in roots if fact.relation != "="]
        if roots and fact.relation == "=" and value is None:
            value = roots[0].value
        elif sides and (sign is None or all(sides)):
            limits += [Limit(r.value, fact.relation == ">", s, r.slope) for r, s in zip(roots, sides, strict=True)]
        else:
            unsolved.append(fact)
    return Place(v, limits, value, unsolved)


def _cost(ctx: Context, place: Place, facts: Iterable[Comparison], equations: bool) -> tuple[int, ...]:
    """What is lost by placing this unknown last. One that is bounded linearly, on one side, leaves the others free."""
    v, limits, value, unsolved = place
    whole = ctx.integral(v.poly)
    lost = sum(4 if fact.relation == "=" else 1 for fact in unsolved if len(unknowns(fact.poly)) > 1)
    if whole and value is not None and not ctx.integral(value):
        lost += 2
    rounding = whole and not all(ctx.integral(limit.value) for limit in limits)
    sides = {limit.side for limit in limits}
    linear = all(collect(fact.poly, v).keys() <= {(), ((v, 1),)} for fact in facts if len(unknowns(fact.poly)) > 1)
    return lost, equations and value is None, rounding, (len(sides) > 1) + (0 in sides) + 2 * (not linear)


def _implied(place: Place, pairs: int) -> list[Comparison]:
    """What the other unknowns must meet, to leave room for this one."""
    lows, highs = ([(x.value, x.strict) for x in place.limits if x.side == side] for side in (1, -1))
    if place.value is None:
        ends = list(product(lows, highs))
    else:
        ends = [*product(lows, [(place.value, False)]), *product([(place.value, False)], highs)]
    gaps = [Comparison((high - low).primitive, ">" if s or t else ">=") for (low, s), (high, t) in ends]
    gaps = [gap for gap in gaps if gap.variables][:pairs]
    for limit in place.limits:
        gaps += [Comparison(a.args[0], ">=") for a, need in needs(limit.value) if (a.op, need) == ("base", ">=")]
    return gaps


def ordering(
    ctx: Context, wanted: Sequence[Atom], facts: Iterable[Comparison], implied: bool, sign: Sign | None = None
) -> list[Place]:
    """A place for each wanted unknown, from these facts of the context.

    With `implied`, the earlier unknowns also get the limits that the later ones imply. If `sign` is given, it says on
    which side each limit lies, and a fact for which it cannot is left unsolved.
    """
    held: dict[Atom, dict[Comparison, None]] = {v: {} for v in reversed(wanted)}  # the facts on each that is left
    new = [part for fact in facts if fact.relation != "!=" for part in _unfolded(ctx, fact)]
    found = []

    def tangle(v: Atom) -> tuple[bool, bool, bool, int]:
        """The order is chosen from its end. Integers belong at the front, as a narrow gap may hold none."""
        links = [fact for fact in held[v] if len(unknowns(fact.poly)) > 1]
        return all(fact.relation != "=" for fact in held[v]), not links, ctx.integral(v.poly), len(links)

    while held:
        for fact in new:
            for v in unknowns(fact.poly).keys() & held.keys():
                held[v][fact] = None
        candidates, ranked = sorted(held, key=tangle)[:MAX_CANDIDATES], []
        equations = any(fact.relation == "=" for fact in held[candidates[0]])
        for v in candidates:
            place = _place(ctx, v, held[v], sign)
            ranked.append((_cost(ctx, place, held[v], equations), place))
            if not any(ranked[-1][0]):
                break
        place = min(ranked, key=lambda entry: entry[0])[1]
        found.append(place)
        for fact in held.pop(place.unknown):
            for v in unknowns(fact.poly).keys() & held.keys():
                del held[v][fact]
        new = _implied(place, MAX_PAIRS if implied else 0)
    return found[::-1]
