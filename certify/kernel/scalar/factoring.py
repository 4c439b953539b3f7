"""Common denominators and factors of polynomials over atoms."""

from __future__ import annotations

from fractions import Fraction
from math import gcd, lcm, prod
from operator import add

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from ..errors import Disagreement
from .polynomials import UNIT, Atom, Poly, Rational, from_powers, ratio, total
from .work import remembered, spend

MAX_DEGREE, MAX_TERMS, MAX_HEIGHT = 100, 1_500, 2_000  # past these, a polynomial is left as one factor

Powers = tuple[tuple[Poly, Rational], ...]
Row = tuple[int, ...]  # the exponents of a monomial


@remembered(1 << 12)
def together(p: Poly) -> tuple[tuple[tuple[Atom, Rational], ...], Poly]:
    """Powers of atoms m and a polynomial q with p = m*q, where q has no denominator and no common atom."""
    pulled: dict[Atom, Rational] = {}
    while p.terms:
        exponents: dict[Atom, list[Rational]] = {}
        for m in p.terms:
            spend(len(m.powers))
            for a, e in m.powers:
                exponents.setdefault(a, []).append(e)
        # An atom that some term lacks has the exponent 0 there.
        least = {a: min(es if len(es) == len(p.terms) else [0, *es]) for a, es in exponents.items()}
        least = {a: e for a, e in least.items() if e}
        if not least:
            break
        inverse = tuple((a, -e) for a, e in least.items())
        p = total([from_powers(m.powers + inverse) for m in p.terms], p.terms.values(), p.den)
        for a, e in least.items():
            pulled[a] = pulled.get(a, 0) + e
    # An exponent that cancels is dropped; a whole one that is made of fractional ones only asks for less.
    return tuple((a, ratio(e, 1)) for a, e in pulled.items() if e), p


def is_zero(p: Poly) -> bool:
    """Whether p vanishes identically, as a rational function of its atoms."""
    return not p.terms or (any(a.op == "base" for m in p.terms for a, _ in m.powers) and not together(p)[1].terms)


def leads_negative(p: Poly) -> bool:
    """Picks one of p and -p in a fixed way."""
    return bool(p.terms) and next(reversed(p.terms.values())) < 0


@remembered(1 << 12)
def factor(p: Poly) -> tuple[Rational, Powers]:
    """A number c and powers f^e whose product is p, with each f an atom, an integer or an irreducible polynomial."""
    common, q = together(p)
    if not q.terms:
        return 0, ()
    content = ratio(gcd(*q.terms.values()), q.den)
    unit, parts = _irreducible(q.primitive)
    content *= unit
    powers: dict[Poly, Rational] = {}
    for f, e in [(a.args[0] if a.op == "base" else a.poly, e) for a, e in common] + parts:
        if e.denominator == 1 and leads_negative(f):
            f, content = -f, -content if e % 2 else content
        powers[f] = powers.get(f, 0) + e
    return content, tuple((f, ratio(e, 1)) for f, e in powers.items() if e)


def _multiplied(unit: Rational, parts: list[tuple[dict[Row, Rational], int]]) -> dict[Row, Rational]:
    """The product of the powers, in Python's own arithmetic."""
    first, *others = [rows for rows, exponent in parts for _ in range(exponent)]
    result = {row: c * unit for row, c in first.items()}
    for rows in others:
        spend(len(result) * len(rows) // 4)
        so_far, result = result, {}
        for left, c in so_far.items():
            for right, d in rows.items():
                row = tuple(map(add, left, right))
                result[row] = result.get(row, 0) + c * d
    return {row: c for row, c in result.items() if c}


def _rational(q: fmpq) -> Rational:
    return ratio(int(q.p), int(q.q))


def _irreducible(q: Poly) -> tuple[Rational, list[tuple[Poly, Rational]]]:
    """A number and powers of polynomials whose product is q. FLINT finds them, and they are multiplied back."""
    if len(q.terms) == 1:
        return q.terms[UNIT], []
    roots: dict[Atom, int] = {}  # the generator for an atom a is a^(1/roots[a])
    for m in q.terms:
        for a, e in m.powers:
            roots[a] = lcm(roots.get(a, 1), e.denominator)
    if len(q.terms) > MAX_TERMS or q.height > MAX_HEIGHT:
        return 1, [(q, 1)]
    spend(len(q.terms) * len(roots))
    rows: dict[Row, int] = {}
    for m, c in q.terms.items():
        exponents = dict(m.powers)
        rows[tuple(int(exponents.get(a, 0) * n) for a, n in roots.items())] = c
    # Atoms with one key, such as pi and a variable of that name, can stand in either order in two equal products.
    if not 1 < max(map(sum, rows)) <= MAX_DEGREE or len(rows) != len(q.terms):
        return 1, [(q, 1)]
    content, factors = fmpq_mpoly_ctx.get(("x", len(roots))).from_dict(rows).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return 1, [(q, 1)]
    unit = _rational(content)
    parts = [({tuple(map(int, row)): _rational(c) for row, c in f.terms()}, int(e)) for f, e in factors]
    if _multiplied(unit, parts) != rows:
        raise Disagreement("FLINT's factors do not multiply back to the polynomial")

    def monomial(row: Row) -> Poly:
        return from_powers((a, ratio(k, n)) for (a, n), k in zip(roots.items(), row, strict=True))

    found: list[tuple[Poly, Rational]] = [(total(monomial(row) * c for row, c in f.items()), e) for f, e in parts]
    return unit, sorted(found, key=lambda part: repr(part[0]))


@remembered(1 << 10)
def prime_powers(q: Rational) -> tuple[tuple[int, int], ...]:
    """The positive rational q as powers of small primes and of what is left."""
    if isinstance(q, Fraction):
        return prime_powers(q.numerator) + tuple((p, -e) for p, e in prime_powers(q.denominator))
    if q.bit_length() > MAX_HEIGHT:
        return ((q, 1),)
    found = tuple((int(p), int(e)) for p, e in fmpz(q).factor_smooth(12))
    if q > 0 and (prod(p**e for p, e in found) != q or any(p < 1 for p, _ in found)):
        raise Disagreement("FLINT's factors do not multiply back to the number")
    return found
