"""Rational bounds on a root t, from a guess u at its value, with their proofs.

If t^n has no root in it, then neither has u*f((t/u)^n) for a rational function f. Each f here touches the n-th root at
1, and stays on one side of it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly

from ..algebra.polys import cancelled
from ..algebra.rings import rational
from ..kernel.scalar import normal
from ..kernel.scalar.context import Comparison, Context
from ..kernel.scalar.polynomials import ONE, Poly, constant, raised, total
from ..kernel.scalar.rules.algebra import Product
from ..numeric.floats import Array
from .plans import Plan

R = fmpq_poly([0, 1])


def _at(f: fmpq_poly, x: Poly, y: Poly, degree: int) -> Poly:
    """y^degree * f(x/y)."""
    return total(raised(x, j) * raised(y, degree - j) * rational(c) for j, c in enumerate(f.coeffs()) if c)


def _terms(f: fmpq_poly, x: Poly, y: Poly, degree: int) -> list[tuple[Comparison, ...]]:
    """The same as products of facts, where no coefficient of f is negative."""
    first, second = Comparison(x, ">="), Comparison(y, ">")
    weights = {j: Comparison(constant(rational(c)), ">") for j, c in enumerate(f.coeffs()) if c}
    return [(weight, *[first] * j, *[second] * (degree - j)) for j, weight in weights.items()]


class Approximant(NamedTuple):
    """The bound is u*top(x)/bottom(x), where x = (t/u)^n; or, if it is `inverted`, where x = (u/t)^n."""

    n: int
    top: fmpq_poly
    bottom: fmpq_poly
    contact: int  # half the order to which the bound touches t
    upper: bool
    inverted: bool = False

    def values(self, t: Array, u: Array) -> Array:
        x = (u / t if self.inverted else t / u) ** self.n
        top, bottom = (np.polyval([float(c) for c in reversed(f.coeffs())], x) for f in (self.top, self.bottom))
        return np.asarray(u * top / bottom)

    def _parts(self, ctx: Context, t: Poly, u: Poly) -> tuple[Poly, Poly, Poly]:
        """x, y and a scale: the ratio is x/y, and the gap between t and its bound is scale*y times a function of it.

        A guess at a bare root is a polynomial, and it costs least to leave it so. Otherwise much cancels in the ratio.
        """
        if self.contact > 1:
            return t, u, ONE
        top, bottom = (u, t) if self.inverted else (t, u)
        return cancelled(ctx, top * normal.power(ctx, bottom, -1)), ONE, bottom

    @property
    def _in_ratio(self) -> tuple[fmpq_poly, fmpq_poly, int]:
        top, bottom = self.top(R**self.n), self.bottom(R**self.n)
        return top, bottom, max(top.degree() - 1, bottom.degree()) + self.inverted

    def bound(self, ctx: Context, t: Poly, u: Poly) -> Poly:
        (x, y, _), (top, bottom, degree) = self._parts(ctx, t, u), self._in_ratio
        quotient = _at(top, x, y, degree + 1) * normal.power(ctx, _at(bottom, x, y, degree), -1)
        return quotient if self.contact > 1 else cancelled(ctx, u * quotient)

    def prove(self, node: Plan, t: Poly, u: Poly) -> None:
        """The gap is (x - y)^(2*contact) times positive terms, over the denominator."""
        (x, y, scale), (top, bottom, degree) = self._parts(node.sequent.ctx, t, u), self._in_ratio
        gap = bottom - R * top if self.inverted else top - R * bottom if self.upper else R * bottom - top
        terms = _terms(gap // (R - 1) ** (2 * self.contact), x, y, degree + 1 - 2 * self.contact)
        root, below = raised(x - y, self.contact), _at(bottom, x, y, degree)
        signs = Comparison(scale, ">="), Comparison(normal.power(node.sequent.ctx, below, -1), ">")
        if not node.sequent.ctx.evident(signs[1]):
            proof, node = node.have(Comparison(below, ">"))
            proof.sum_of(*_terms(bottom, x, y, degree))
        node.by("combine", ONE, tuple(Product(root, (*facts, *signs)) for facts in terms))


@lru_cache(maxsize=64)
def pade(n: int, contact: int, upper: bool) -> Approximant:
    """Pade's approximant to the n-th root at 1, from above; or from below, as x over that to x^(1 - 1/n).

    Contact 1 from above is the inequality of means, and in a sum it gives that of Cauchy and Schwarz.
    """

    def hypergeometric(degree: int, b: fmpq, c: fmpq) -> fmpq_poly:
        coefficients = [fmpq(1)]
        for j in range(degree):
            coefficients.append(coefficients[-1] * (j - degree) * (b + j) / ((c + j) * (j + 1)))
        series = fmpq_poly(coefficients)
        return series / series(1)

    power = fmpq(1, n) if upper else 1 - fmpq(1, n)
    top = hypergeometric(contact, 1 - contact - power, 1 - power)
    bottom = hypergeometric(contact - 1, power - contact, 1 + power)
    return Approximant(n, top, bottom, contact, True) if upper else Approximant(n, R * bottom, top, contact, False)


def hoelder(n: int) -> Approximant:
    """t >= ((n + 1)*u - u^(n + 1)/t^n)/n. In a sum this gives Hoelder's inequality."""
    return Approximant(n, (n + 1 - R) / n, R**0, 1, upper=False, inverted=True)
