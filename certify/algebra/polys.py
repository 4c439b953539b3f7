"""Ways to look at a polynomial: its atoms, its parts in one unknown, its size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import floor
from typing import NamedTuple

from ..kernel.scalar.context import Comparison, Context, Either, Known
from ..kernel.scalar.factoring import factor
from ..kernel.scalar.intervals import End
from ..kernel.scalar.normal import Substitution, power
from ..kernel.scalar.polynomials import ZERO, Atom, Poly, Rational, constant, from_powers, product, total

Part = tuple[tuple[Atom, Rational], ...]
ROUGH = frozenset({"abs", "max", "floor", "pow", "binomial", "sum", "opaque"})  # the kernel cannot differentiate these


@lru_cache(maxsize=1 << 13)
def outer_atoms(p: Poly) -> dict[Atom, None]:
    return dict.fromkeys(a for m in p.terms for a, _ in m.powers)


@lru_cache(maxsize=1 << 13)
def atoms(p: Poly) -> dict[Atom, None]:
    """All the atoms of p, inner ones first, but none that depends on a sum's index."""
    found: dict[Atom, None] = {}
    for a in outer_atoms(p):
        for position, arg in enumerate(a.args):
            bound = a.bound is not None and position == 0
            found |= {b: None for b in atoms(arg) if a.bound not in b.variables} if bound else atoms(arg)
        found[a] = None
    return found


def is_unknown(a: Atom) -> bool:
    """Whether the atom's value is free: a variable, or a term whose meaning the scalar checker does not see."""
    return a.op in ("var", "opaque") or (a.op == "sum" and is_abstract(a.args[0]))


@lru_cache(maxsize=1 << 12)
def is_abstract(p: Poly) -> bool:
    return any(a.op == "opaque" or any(map(is_abstract, a.args)) for a in outer_atoms(p))


@lru_cache(maxsize=1 << 13)
def unknowns(p: Poly) -> dict[Atom, None]:
    """The free values on which p depends. What lies inside an opaque term does not count."""
    found: dict[Atom, None] = {}
    for a in outer_atoms(p):
        if is_unknown(a):
            found[a] = None
        else:
            for position, arg in enumerate(a.args):
                found |= {v: None for v in unknowns(arg) if not (position == 0 and v is a.bound)}
    return found


def is_algebraic(p: Poly) -> bool:
    """Whether p has no function of its unknowns but roots, `abs` and `max`."""
    return all(is_unknown(a) or a.op in ("base", "abs", "max") or not a.variables for a in atoms(p))


def facts_in(statement: Known) -> Iterator[Comparison]:
    if isinstance(statement, Either):
        for option in statement.options:
            for inner in option:
                yield from facts_in(inner)
    else:
        yield statement


def unknowns_of(statement: Known) -> dict[Atom, None]:
    if isinstance(statement, Comparison):
        return unknowns(statement.poly)
    return {v: None for fact in facts_in(statement) for v in unknowns(fact.poly)}


def facts_of(ctx: Context) -> list[Comparison]:
    return [s for s in ctx.statements if isinstance(s, Comparison)]


def _short(end: End) -> Fraction:
    """A short number that is at most this lower end."""
    q = Fraction(end.num, end.den)
    if q.denominator < 1 << 64:
        return q
    scale = 1 << max(0, 20 - q.numerator.bit_length() + q.denominator.bit_length())
    return Fraction(floor(q * scale), scale)


def bounds_of(ctx: Context, p: Poly) -> list[Comparison]:
    """The evident numerical bounds on p."""
    low, high = ctx.range(p)
    found = []
    for q, end in ((p, low), (-p, high._replace(num=-high.num))):
        if end.finite and abs(end.num.bit_length() - end.den.bit_length()) < 1200:
            found.append(Comparison((q - constant(_short(end))).primitive, ">" if end.is_open else ">="))
    return found


def inequalities(fact: Comparison) -> list[Comparison]:
    """The fact, or the two halves of an equation."""
    return [Comparison(fact.poly, ">="), Comparison(-fact.poly, ">=")] if fact.relation == "=" else [fact]


def mentions(a: Atom, v: Atom) -> bool:
    return a is v or (v in a.variables if v.op == "var" else v in atoms(a.poly))


@lru_cache(maxsize=1 << 13)
def collect(p: Poly, v: Atom, nested: bool = True) -> dict[Part, Poly]:
    """p as a sum of coefficient * part, where the parts hold all that depends on v (or, unless `nested`, is v)."""
    groups: dict[Part, dict[Poly, int]] = {}
    for m, c in p.terms.items():
        part = tuple([pair for pair in m.powers if (mentions(pair[0], v) if nested else pair[0] is v)])
        groups.setdefault(part, {})[
            from_powers([pair for pair in m.powers if pair not in part]) if part else m.poly
        ] = c
    return {part: total(terms, terms.values(), p.den) for part, terms in groups.items()}


def free_part(p: Poly, v: Atom, nested: bool = True) -> Poly:
    return collect(p, v, nested).get((), ZERO)


def coefficient_of(p: Poly, a: Atom) -> Poly:
    """The coefficient of the atom's first power."""
    return collect(p, a, False).get(((a, 1),), ZERO)


def is_linear_in(p: Poly, a: Atom) -> bool:
    return collect(p, a).keys() <= {(), ((a, 1),)}


def groups(p: Poly, part: Callable[[Atom, Rational], Rational]) -> list[tuple[Poly, Poly]]:
    """p as a sum of coefficient * key, where the key takes this much of each atom's exponent."""
    found: dict[Poly, Poly] = {}
    for m, c in p.items():
        key = from_powers((a, part(a, e)) for a, e in m.powers)
        found[key] = found.get(key, ZERO) + from_powers((a, e - part(a, e)) for a, e in m.powers) * c
    return [(coefficient, key) for key, coefficient in found.items()]


def is_smooth(p: Poly, v: Atom) -> bool:
    return not any(a.op in ROUGH and v in a.variables for a in atoms(p))


def at(ctx: Context, p: Poly, a: Atom, value: Poly) -> Poly:
    """p with a value for one atom."""
    return Substitution(ctx, {a: value})(p)


def cancelled(ctx: Context, p: Poly) -> Poly:
    """p as one fraction in lowest terms."""
    c, powers = factor(p)
    return product(power(ctx, f, e) for f, e in powers) * c


class Complexity(NamedTuple):
    """Compares goals, field by field."""

    unknowns: int
    functions: int
    roots: int
    degree: float
    terms: int


@lru_cache(maxsize=1 << 13)
def complexity(p: Poly) -> Complexity:
    functions = [a for a in atoms(p) if a.variables and a.op not in ("var", "base")]
    live = [(a, e) for m in p.terms for a, e in m.powers if a.variables]
    roots = {a for a, e in live if a.op == "base" and e.denominator != 1}
    top: dict[Atom, float] = {}
    for a, e in live:
        top[a] = max(top.get(a, 0), 1 if a.op == "exp" else float(min(max(e, -e), 1000)))
    burden = sum(top.get(a, 1) * (3 if a.op in ("sum", "lgamma") else 1) for a in functions)
    return Complexity(len(unknowns(p)), int(burden), len(roots), sum(top.values()), len(p.terms))


@lru_cache(maxsize=1 << 13)
def weight(p: Poly) -> int:
    """About how much work it is to handle p."""
    size = sum(2 + len(m.powers) for m in p.terms) + sum(2 + 3 * len(arg.terms) for a in atoms(p) for arg in a.args)
    return 1 + size // 4 + len(p.terms) * min(len(p.terms), 150) // 200
