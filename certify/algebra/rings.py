"""The kernel's polynomials as FLINT's, whose arithmetic is hundreds of times faster."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from ..kernel.scalar.polynomials import Atom, Poly, Rational, from_powers, ratio, total

Form = fmpq_mpoly
Exponents = tuple[int, ...]


def ring_of(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size), "deglex")


def exact(q: Rational) -> fmpq:
    return fmpq(q.numerator, q.denominator)


def rational(q: fmpq) -> Rational:
    return ratio(int(q.p), int(q.q))


def terms_of(form: Form) -> dict[Exponents, fmpq]:
    return {tuple(map(int, exponents)): c for exponents, c in form.terms()}


def content(form: Form) -> fmpq:
    """The positive number whose quotient has coprime whole coefficients."""
    coefficients = form.coeffs()
    return fmpq(gcd(*(int(c.p) for c in coefficients)) or 1, lcm(*(int(c.q) for c in coefficients)))


def is_homogeneous(form: Form) -> bool:
    return len({sum(exponents) for exponents in form.monoms()}) < 2


def real_roots(f: fmpq_poly) -> list[arb]:
    roots: list[Any] = f.complex_roots()  # each comes with its multiplicity
    return [z.real for z, _ in roots if z.imag == 0]


class Ring:
    """Polynomials in generators, one for each atom of some polynomials without denominators.

    The generator of an atom that has fractional exponents is a root of it. `spare` further ones come last.
    """

    def __init__(self, polys: Iterable[Poly], spare: int = 0) -> None:
        orders: dict[Atom, int] = {}
        for p in polys:
            for m in p.terms:
                for a, e in m.powers:
                    orders[a] = lcm(orders.get(a, 1), e.denominator)
        self.orders = dict(sorted(orders.items(), key=lambda pair: pair[0].key))
        self.values = [from_powers([(a, ratio(1, n))]) for a, n in self.orders.items()]
        self.context = ring_of(len(self.values) + spare)

    def form(self, p: Poly) -> Form:
        terms, padding = {}, [0] * (self.context.nvars() - len(self.values))
        for m, c in p.terms.items():
            powers = dict(m.powers)
            terms[(*(int(powers.get(a, 0) * n) for a, n in self.orders.items()), *padding)] = c
        return self.context.from_dict(terms) / p.den

    def poly(self, form: Form) -> Poly:
        """The form's value, with 1 for each spare generator."""
        unit, monomials = content(form), []
        for exponents in form.monoms():
            pairs = zip(self.orders.items(), map(int, exponents), strict=False)
            monomials.append(from_powers([(a, k if n == 1 else Fraction(k, n)) for (a, n), k in pairs if k]))
        return total(monomials, [int((c / unit).p * unit.p) for c in form.coeffs()], int(unit.q))
