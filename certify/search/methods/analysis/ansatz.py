"""Guesses at antiderivatives and antidifferences: a combination of likely terms, found by linear algebra."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ....algebra.polys import at, atoms, cancelled, collect, free_part, is_smooth, outer_atoms
from ....algebra.zeros import completed_square
from ....kernel.errors import Rejected
from ....kernel.scalar import normal
from ....kernel.scalar.calculus import derivative
from ....kernel.scalar.context import Context
from ....kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers, raised, total
from ....numeric.budget import charge
from ....numeric.sampling import samples
from .combinations import Residues, combination

MOST_TERMS, ROUNDS = 24, 7


def shapes_of(p: Poly, x: Atom) -> list[Poly]:
    """The terms of p, without their factors that are free of x."""
    return [from_powers(part) for part in collect(p, x)]


def _special(ctx: Context, u: Poly, x: Atom, kind: str) -> Iterator[Poly]:
    """The antiderivatives that 1/u, 1/sqrt(u) and exp(u) have if u is a quadratic in some function of x."""
    if (square := completed_square(ctx, u, x)) is None:
        return
    a, w, d = square  # 4*a*u = w^2 - d
    leading = ctx.sign(a) or samples(ctx).sign(a)
    if kind == "exp" and leading == -1:
        yield normal.erfc(ctx, w * normal.power(ctx, a * -4, -normal.HALF))
    elif kind == "root" and leading:
        root = normal.power(ctx, a * u * 4 * leading, normal.HALF)
        yield normal.log(ctx, w + root) if leading > 0 else normal.arctangent(ctx, w * normal.power(ctx, root, -1))
    elif kind == "pole" and (ctx.sign(d) or samples(ctx).sign(d)) == -1:
        yield normal.arctangent(ctx, w * normal.power(ctx, -d, -normal.HALF))


def _logarithm(ctx: Context, u: Poly) -> Poly:
    return normal.log(ctx, u * (ctx.sign(u) or samples(ctx).sign(u) or 1))


def integration_guesses(ctx: Context, m: Poly, x: Atom) -> Iterator[Poly]:
    """Terms whose derivative is likely to hold the term m."""

    def over_slope(top: Poly, u: Poly) -> list[Poly]:
        return shapes_of(cancelled(ctx, top * normal.power(ctx, derivative(u, x), -1)), x)

    (monomial,) = m.terms
    powers = dict(monomial.powers)
    exponent = total(a.args[0] * e for a, e in powers.items() if a.op == "exp")
    is_exponential = any(a.op == "exp" and not _is_power(a, x) for a in powers)
    if is_exponential:
        yield from over_slope(m, exponent)
        yield from _special(ctx, exponent, x, "exp")
        if powers.get(x, 0).denominator == 2 and ctx.sign(exponent) < 0:
            yield normal.erfc(ctx, normal.power(ctx, -exponent, normal.HALF))
    else:
        yield m * x.poly
    for a in (a for a in atoms(m) if x in a.variables):
        u, e = a.args[0] if a.op == "base" else a.poly, powers.get(a, 0)
        if a.op in ("base", "log") and not is_exponential:
            yield from over_slope(m * u, u)
        if a.op == "log" and a.args[0] != x.poly:
            yield from over_slope(m * a.args[0], a.args[0])
        if a.op in ("sin", "cos") and e:
            yield m * normal.wave(ctx, a.args[0], 1 if a.op == "sin" else 0) * raised(a.poly, -1)
            yield x.poly
        if a.op in ("atan", "erfc") and e:
            yield from (raised(a.poly, e), raised(a.poly, e + 1))
        if e < 0 and e.denominator == 1 and a.op != "exp":
            yield from (_logarithm(ctx, u), x.poly, *_special(ctx, u, x, "pole"))
            yield from (raised(u, k) * top for k in range(int(e) + 1, 0) for top in (ONE, x.poly))
            if powers.get(x, 0).denominator == 2 and (offset := free_part(u, x)).terms:
                yield normal.arctangent(ctx, normal.power(ctx, u * normal.power(ctx, offset, -1) - 1, normal.HALF))
            yield from (raised(x.poly, k) for k in range(2, min(int(powers.get(x, 0)), 6) + 1))
        if e.denominator == 2 and a.op == "base":
            yield from _special(ctx, u, x, "root")
        if e.denominator == 2 and a.op in ("base", "log") and any(b.op == "log" for b in outer_atoms(u)):
            yield normal.erfc(ctx, normal.power(ctx, u * (powers.get(x, 0) + 1), normal.HALF))
    if m != ONE:
        yield m


def _is_power(a: Atom, x: Atom) -> bool:
    """Whether an exponential is a power of a term in x with a fixed exponent."""
    return all(b.op == "log" for b in outer_atoms(a.args[0]) if x in b.variables)


def summation_guesses(ctx: Context, m: Poly, k: Atom) -> Iterator[Poly]:
    """Terms whose difference is likely to hold the term m."""
    (monomial,) = m.terms
    yield m
    for a, e in monomial.powers:
        u = a.args[0] if a.op == "base" else a.poly
        if a.op in ("var", "base"):
            yield from shapes_of(m * raised(u, -1 if e >= 1 else 1), k)
        if a.op == "log" or (e < 0 and a.op in ("var", "base")):
            piece = a.poly if a.op == "log" else raised(u, e)
            yield from (at(ctx, piece, k, k.poly + shift) for shift in (0, 1, 2))
    degree = dict(monomial.powers).get(k, 0)
    if degree in range(2, 9):
        yield from (m * raised(k.poly, -j) for j in range(2, int(degree) + 1))
    if any(a.op == "lgamma" for a in atoms(m)) or all(a is k and e > 0 for a, e in monomial.powers):
        yield m * k.poly


def _solved(
    ctx: Context,
    f: Poly,
    x: Atom,
    guesses: Callable[[Context, Poly, Atom], Iterator[Poly]],
    operator: Callable[[Poly], Poly],
    extra: Sequence[Poly] = (),
    rounds: int = ROUNDS,
) -> tuple[Poly, list[Poly]] | None:
    """F and coefficients c with f = operator(F) + c*extra. What a guess brings in calls for more guesses."""
    images: dict[Poly, Poly] = {}
    residues = Residues(x, MOST_TERMS + len(extra) + 3)
    waiting = seen = [shape for p in (f, *extra) for shape in shapes_of(p, x)]
    for _ in range(rounds):
        before = len(images)
        for m in waiting:
            with suppress(Rejected):
                for guess in guesses(ctx, m, x):
                    if guess not in images and x in guess.variables and len(images) < MOST_TERMS:
                        charge(800)
                        images[guess] = operator(guess)
        if len(images) == before:
            break
        basis = [*images.values(), *extra]
        if support := residues.support(f, basis):
            weights = dict(zip(support, combination(ctx, f, [basis[j] for j in support], x), strict=True))
            found = total(weights.get(j, ZERO) * guess for j, guess in enumerate(images))
            return found, [weights.get(j, ZERO) for j in range(len(images), len(basis))]
        waiting = list(dict.fromkeys(m for image in images.values() for m in shapes_of(image, x) if m not in seen))
        seen = seen + waiting
    return None


def antiderivative(ctx: Context, f: Poly, x: Atom) -> Poly | None:
    if not f.terms or not is_smooth(f, x):
        return None if f.terms else ZERO
    found = _solved(ctx, f, x, integration_guesses, lambda guess: derivative(guess, x))
    return found and found[0]


def antidifference(ctx: Context, f: Poly, k: Atom, extra: Sequence[Poly] = ()) -> tuple[Poly, list[Poly]] | None:
    """F and coefficients c with f(k) = F(k) - F(k + 1) + c*extra(k)."""
    if not f.terms or not is_smooth(f, k):
        return None if f.terms else (ZERO, [ZERO] * len(extra))
    # Only a geometric or factorial term calls for more than the shifts of its own poles.
    is_geometric = any(a.op == "exp" and not _is_power(a, k) for a in outer_atoms(f))
    rounds = 3 if is_geometric else 1
    return _solved(ctx, f, k, summation_guesses, lambda guess: guess - at(ctx, guess, k, k.poly + 1), extra, rounds)
