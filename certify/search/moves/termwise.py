"""Sums of roots and fractions: bound each term by a simpler one, so that the sum of the bounds is still enough.

Many choices of bounds are tried on samples, which costs little. Only the simplest that survive are written out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from ...algebra.polys import atoms, facts_of, groups, outer_atoms, weight
from ...kernel.errors import Rejected
from ...kernel.scalar import normal
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import factor, is_zero
from ...kernel.scalar.polynomials import ONE, Poly, raised, ratio, total
from ...kernel.scalar.polynomials import product as multiplied
from ...kernel.scalar.sequents import Sequent
from ...numeric.floats import Array
from ...numeric.sampling import many_samples
from ..approximants import Approximant, hoelder, pade
from ..budget import METER
from ..centres import Centre, boundary_zero, centre_of
from ..plans import Plan, Price, may_vanish, sign
from .homogeneous import by_degree

MAX_TERMS, MAX_ORDER, MAX_CONTACT = 8, 4, 4
TRIED = 3  # choices of weights that are written out


class Piece(NamedTuple):
    """The goal has the term coefficient*t. The bound on t is the guess, or its improvement by the approximant."""

    coefficient: Poly
    t: Poly
    guess: Poly
    approximant: Approximant | None = None


class Choice(NamedTuple):
    size: float  # about the degree of what is left to prove
    note: str
    pieces: Callable[[], Sequence[Piece]]


def _order(p: Poly) -> int:
    """The least power of each monomial that has no root of a variable in it."""
    return lcm(*(e.denominator for m in p.terms for a, e in m.powers if a.variables))


def _degree(p: Poly) -> float:
    """The degree of a numerator and a denominator together."""
    return sum(abs(float(e)) * float(max(by_degree(f)) if f.depth == 0 else 2) for f, e in factor(p)[1] if f.variables)


def _terms(g: Poly) -> list[Poly]:
    """The parts of g that have a sum under a root or in a denominator."""
    parts = groups(g, lambda a, e: e if a.op == "base" and a.variables else 0)
    return [c * key for c, key in parts if key != ONE]


class _Judge:
    def __init__(self, s: Sequent) -> None:
        self.s, self.points = s, many_samples(s.ctx)
        self.margin, error = self.points.of(s.goal.poly)
        self.doubt = 1000 * error

    def of(self, p: Poly) -> Array:
        return self.points.of(p)[0]

    def affords(self, losses: Sequence[Array]) -> bool:
        """Whether no loss is negative, and the goal has room for them all."""
        METER.spend(len(losses))
        if any((loss < -self.doubt).any() or np.isnan(loss).mean() > 0.3 for loss in losses):
            return False
        return not (self.margin - sum(losses) < -self.doubt).any()

    def accepts(self, pieces: Sequence[Piece]) -> bool:
        losses = []
        for coefficient, t, guess, approximant in pieces:
            if approximant and (self.points.sign(guess) != 1 or may_vanish(self.s, guess)):
                return False
            bound = approximant.values(self.of(t), self.of(guess)) if approximant else self.of(guess)
            losses.append(self.of(coefficient) * (self.of(t) - bound))
        return self.affords(losses)


def _tangent(s: Sequent, p: Poly, centre: Centre, k: int = 1) -> Poly:
    """The tangent plane at the centre, in the k-th powers of the variables; for k = 0, in their logarithms."""
    put, plane = normal.Substitution(s.ctx, centre), []
    for v, x in centre.items():
        if v in p.variables:
            rise = (raised(v.poly, k) - raised(x, k)) * ratio(1, k) if k else normal.log(s.ctx, v.poly * raised(x, -1))
            plane.append(put(derivative(p, v) * raised(v.poly, 1 - k)) * rise)
    return put(p) + total(plane)


def _planes(judge: _Judge, centre: Centre) -> Iterator[Choice]:
    s, terms = judge.s, _terms(judge.s.goal.poly)
    # The powers that the constraints have, so that the sum of the planes is simple.
    powers = {e for fact in s.ctx.links for m in fact.poly.terms for a, e in m.powers if a.op == "var"}
    has_product = any(len(fact.poly.terms) == 2 and len(fact.variables) > 2 for fact in facts_of(s.ctx))
    exponents = [1, *(k for k in (2, 3, 4, -1) if k in powers), *([0] if has_product else [])]
    for k in exponents if 1 < len(terms) <= MAX_TERMS else []:
        pieces = [Piece(ONE, t, _tangent(s, t, centre, k)) for t in terms]
        if judge.accepts(pieces):
            yield Choice(0, "bound each term by its tangent", partial(list, pieces))


def _guess(s: Sequent, root: Poly, centre: Centre, sloping: bool, scaling: bool) -> Poly:
    """A level or a sloping guess at the root. With `scaling` it is homogeneous, through the sum of the variables."""
    size = ONE
    degrees = list(by_degree(raised(root, _order(root))))
    if scaling and len(degrees) == 1:
        mean = total(v.poly for v in centre) * raised(total(centre.values()), -1)
        size = normal.power(s.ctx, mean, ratio(degrees[0], _order(root)) - sloping)
        root = root * normal.power(s.ctx, size, -1)
    guess = _tangent(s, root, centre) if sloping else normal.Substitution(s.ctx, centre)(root)
    return size * (guess if is_zero(normal.Substitution(s.ctx, centre)(s.goal.poly)) else _rational(s, guess))


def _rational(s: Sequent, p: Poly) -> Poly:
    """p with short fractions for its irrational coefficients, which is as good where the goal has room."""
    parts = groups(p, lambda a, e: e if a.variables else 0)
    near = [Fraction(np.nan_to_num(many_samples(s.ctx).of(c)[0][0])).limit_denominator(10) for c, _ in parts]
    return total(m * (c if c.number is not None else q) for (c, m), q in zip(parts, near, strict=True))


def _approximants(judge: _Judge, centre: Centre) -> Iterator[Choice]:
    """Pade's bounds on each root. Roots of single variables are no worse than powers, so they may be left."""
    s, g = judge.s, judge.s.goal.poly
    every = [(c, root) for c, root in groups(g, lambda a, e: e % 1 if a.variables else 0) if root != ONE]
    sums = [(c, root) for c, root in every if root.depth]
    for roots in [sums] if sums == every else [sums, every]:
        sides = [sign(s, c) for c, _ in roots]
        if not sums or len(roots) > MAX_TERMS or not all(sides) or max(_order(root) for _, root in roots) > MAX_ORDER:
            continue
        left = lcm(*(_order(root) for c, root in every if (c, root) not in roots))
        for sloping, scaling in product((False, True), repeat=2):
            guesses = [_guess(s, root, centre, sloping, scaling) for _, root in roots]
            for contact in range(0 if sloping else 1, MAX_CONTACT + 1):
                pieces = [
                    Piece(c, root, u, pade(_order(root), contact, side != 1) if contact else None)
                    for (c, root), u, side in zip(roots, guesses, sides, strict=True)
                ]
                if judge.accepts(pieces):
                    sizes = [
                        _degree(root) * (contact * _order(root) - (1 if sloping else 2) * (side != 1))
                        for (_, root), side in zip(roots, sides, strict=True)
                    ]
                    size = left * (2 + max(sum(sizes), 0)) * (1 if scaling else 1.5)
                    yield Choice(size, "bound each root by a rational function", partial(list, pieces))
                    break


def _shifts(s: Sequent, terms: Sequence[Poly]) -> list[normal.Substitution] | None:
    """The cyclic shifts of the variables that carry the first term to each."""
    variables = sorted(s.goal.variables, key=lambda v: v.key)
    found = {}
    for k in range(len(variables)):
        images = variables[k:] + variables[:k]
        shift = normal.Substitution(s.ctx, {v: w.poly for v, w in zip(variables, images, strict=True)})
        found[shift(terms[0])] = shift
    return [found[t] for t in terms] if found.keys() >= set(terms) else None


def _weights(s: Sequent, terms: Sequence[Poly], rest: Poly, upper: bool) -> Iterator[list[list[Poly]]]:
    """For each term the factors of a weight: those of its numerator, or for a cyclic sum some and a linear form."""
    tops = [[raised(f, int(e)) for f, e in factor(t)[1] if e >= 1 and f.variables] for t in terms]
    yield tops
    if not (shifts := _shifts(s, terms)):
        return
    own = [(f, e) for f, e in factor(terms[0] * normal.power(s.ctx, rest, -1))[1] if f.variables and not f.depth]
    factors = [raised(f, 1 if e > 0 else -1) for f, e in own if upper or e > 0 or f.lone]
    factors += [f for f, e in own if f.lone and e > 1]
    variables = [v.poly for v in sorted(s.goal.variables, key=lambda v: v.key)]
    shapes = product(range(6 if len(variables) < 4 else 3 if len(variables) < 5 else 2), repeat=len(variables))
    forms = [[], *([total(variables, shape)] for shape in sorted(shapes, key=sum) if gcd(*shape) == 1)]
    subsets = [subset for count in range(4) for subset in combinations(factors, count)]
    for form, subset in islice(product(forms, subsets), 1200):
        yield [[shift(f) for f in (*subset, *form)] for shift in shifts]


def _weighted(judge: _Judge, side: int) -> Iterator[Choice]:
    """Hoelder from below, or Cauchy and Schwarz from above: the guesses share out the other side by weights."""
    s = judge.s
    terms = [t * side for t in _terms(s.goal.poly) if sign(s, t) == side]
    n, rest = lcm(*map(_order, terms)), total(terms) - s.goal.poly * side
    if not 1 < len(terms) <= MAX_TERMS or n > MAX_ORDER or (side < 0 and n == 1) or sign(s, rest) != 1:
        return
    approximant = hoelder(n) if side > 0 else pade(n, 1, True)
    note = "Cauchy-Schwarz" if n + side == 2 or (n, side) == (2, -1) else "Hoelder's inequality"

    def pieces(weights: list[list[Poly]]) -> list[Piece]:
        share = rest * normal.power(s.ctx, total(map(multiplied, weights)), -1)
        return [Piece(ONE * side, t, multiplied(w) * share, approximant) for t, w in zip(terms, weights, strict=True)]

    found = 0
    for weights in _weights(s, terms, rest, side < 0):
        values = [np.prod([np.ones(judge.points.size), *map(judge.of, w)], axis=0) for w in weights]
        share = judge.of(rest) / sum(values)
        exact = map(judge.of, terms)
        if judge.affords([side * (t - approximant.values(t, w * share)) for t, w in zip(exact, values, strict=True)]):
            left = multiplied(raised(f, n + side) for f in weights[0]) * normal.power(s.ctx, terms[0], -n * side)
            below = sum(_degree(f) for f, e in factor(left)[1] if e < 0) + sum(f.depth for f in weights[0])
            size = 1 + len(terms) * below + (n + side) * sum(map(_degree, weights[0])) + n * _degree(rest) / 2
            yield Choice(size, note, partial(pieces, weights))
            if (found := found + 1) == 4 * TRIED:
                return


def _plan(s: Sequent, choice: Choice) -> Plan:
    rest, products, proofs = s.goal.poly, [], {}
    for piece in choice.pieces():
        coefficient, t, guess, approximant = piece
        gap = t - (approximant.bound(s.ctx, t, guess) if approximant else guess)
        side = sign(s, coefficient) or 1
        products.append([Comparison(coefficient * side, ">="), Comparison(gap * side, ">=")])
        proofs[products[-1][1]] = piece
        rest -= coefficient * gap
    plan = Plan(s, choice.note)
    plan.sum_of(*products, [Comparison(rest, s.goal.relation)])
    for leaf in list(plan.leaves()):
        if (known := proofs.get(leaf.sequent.goal)) and known.approximant:
            known.approximant.prove(leaf, known.t, known.guess)
    return plan.priced(0)


def bound_terms(s: Sequent) -> Iterator[Plan | Price]:
    g = s.goal.poly
    if not _terms(g) or any(a.op not in ("var", "base") for a in atoms(g)) or len(g.variables) > 8:
        return
    if any(a.op == "base" and a.args[0].depth for a in outer_atoms(g)):
        return
    yield Price(200 + 10 * weight(g))
    judge, centre = _Judge(s), centre_of(s.ctx, g)
    if judge.points.size < 50:
        return
    choices = [*_planes(judge, centre)] if centre else []
    yield from (_plan(s, choice) for choice in choices)
    yield Price(500)
    choices = sorted([*_weighted(judge, 1), *_weighted(judge, -1)], key=lambda choice: choice.size)[:TRIED]
    for point in filter(None, (centre, boundary_zero(s.ctx, g))):
        with suppress(Rejected):
            choices += _approximants(judge, point)
    for choice in sorted(choices, key=lambda choice: choice.size):
        yield Price(100 + choice.size ** len(g.variables) / 2 ** (len(g.variables) - 1))
        with suppress(Rejected):
            yield _plan(s, choice)
