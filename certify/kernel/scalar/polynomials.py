"""Polynomials over atoms, with rational exponents: the form in which the kernel does arithmetic.

A polynomial is a partial function of its variables, defined where each of its powers of an atom is. Every
operation gives a result that is defined, and right, wherever its operands are defined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from hashlib import sha256
from itertools import repeat
from math import comb, floor, gcd, lcm, prod
from operator import attrgetter
from typing import Any
from weakref import WeakValueDictionary

from ..errors import TooLarge, require
from ..operators import ATOMS, BINDERS
from .work import LOCK, remembered, spend

MAX_NESTING = 1_000  # of atoms
MAX_PRODUCTS = 200_000  # pairs of terms in one multiplication
MAX_BITS = 200_000  # of a coefficient
MAX_EXPANSION = 2_000  # a power with more terms than this stays folded

Rational = int | Fraction
# The atoms that are no function of the table, each with its number of arguments.
OTHER_ATOMS = {"var": 0, "pi": 0, "sum": 3, "opaque": None}


def short(key: str) -> str:
    """A name of bounded length, so that shared subterms do not make names grow exponentially."""
    return key if len(key) < 150 else key[:40] + sha256(key.encode(errors="surrogatepass")).hexdigest()


class Atom:
    """A variable, whose data is (name, is an integer), or a function of polynomials. Build one with `atom`.

    `operators.ATOMS` lists the functions. The other atoms are `pi`; a binder, whose data is its index; and `opaque`,
    whose data is (name, sort), for a total function of unknown meaning.
    """

    __slots__ = ("__weakref__", "args", "bound", "data", "depth", "key", "op", "outer", "poly", "variables")

    def __init__(self, op: str, args: tuple[Poly, ...], data: Any) -> None:
        require(op in ATOMS or op in OTHER_ATOMS, "there is no such atom")
        require(op != "lgamma" or 0 <= data < 40, "a derivative's order is out of range")
        self.op, self.args, self.data = op, args, data
        self.bound: Atom | None = data if op in BINDERS else None  # the variable that it binds in args[0]
        self.outer = args[1:] if self.bound else args  # the arguments outside that variable's scope
        label = op if data is None else f"{op}{data}"
        if op == "var":
            label = f"{data[0]}#" if data[1] else data[0]
        self.key: str = short(f"{label}({','.join(map(repr, args))})" if args else label)
        self.variables: frozenset[Atom] = frozenset([self] if op == "var" else ())  # the free ones
        for arg in self.outer:
            self.variables |= arg.variables
        if self.bound:
            require(self.bound.is_integer_variable, "a sum's index is an integer variable")
            self.variables |= args[0].variables - {self.bound}
        self.depth: int = max([arg.depth + 1 for arg in args], default=0)
        if self.depth > MAX_NESTING:
            raise TooLarge("a formula is nested too deeply")
        self.poly: Poly = _monomial(((self, 1),)).poly

    @property
    def is_integer_variable(self) -> bool:
        return self.op == "var" and self.data[1]

    def __reduce__(self) -> tuple[Callable[..., Atom], tuple[Any, ...]]:
        return atom, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        return self.key


class Monomial:
    """A product of powers of distinct atoms, in the order of their keys."""

    __slots__ = ("__weakref__", "key", "poly", "powers", "variables")

    def __init__(self, powers: tuple[tuple[Atom, Rational], ...]) -> None:
        self.powers = powers
        self.key: str = "*".join([a.key if e == 1 else f"{a.key}^{_digits(e)}" for a, e in powers])
        self.variables: frozenset[Atom] = frozenset().union(*[a.variables for a, _ in powers])
        self.poly: Poly = Poly({self: 1})

    def __reduce__(self) -> tuple[Callable[..., Monomial], tuple[Any, ...]]:
        return _monomial, (self.powers,)


def _digits(q: Rational) -> str:
    return str(q) if q.numerator.bit_length() + q.denominator.bit_length() < 200 else _hex(q)


def _hex(q: Rational) -> str:
    return short(f"{q.numerator:#x}/{q.denominator:#x}")


_atoms: WeakValueDictionary[tuple[str, tuple[Poly, ...], Any], Atom] = WeakValueDictionary()
_monomials: WeakValueDictionary[tuple[tuple[int, Rational], ...], Monomial] = WeakValueDictionary()
_by_key = attrgetter("key")


def atom(op: str, args: tuple[Poly, ...] = (), data: Any = None) -> Atom:
    found = _atoms.get((op, args, data))
    if found is None:
        with LOCK:  # equal atoms must be one object
            found = _atoms.setdefault((op, args, data), Atom(op, args, data))
    return found


def _monomial(powers: tuple[tuple[Atom, Rational], ...]) -> Monomial:
    key = tuple([(id(a), e) for a, e in powers])  # ids: the atoms themselves would never be freed
    found = _monomials.get(key)
    if found is None:
        with LOCK:
            found = _monomials.setdefault(key, Monomial(powers))
    return found


class Poly:
    """The sum of `coefficient * monomial` over `terms`, divided by `den`. Immutable, and in lowest terms."""

    __slots__ = ("_hash", "_height", "_variables", "den", "terms")

    def __init__(self, terms: dict[Monomial, int], den: int = 1, ordered: bool = False) -> None:
        """`ordered` promises that the terms are in the order of their keys, and that none is 0."""
        if not ordered and (len(terms) > 1 or 0 in terms.values()):
            terms = {m: c for m in sorted(terms, key=_by_key) if (c := terms[m])}
        if den != 1 and (common := gcd(den, *terms.values())) != 1:
            terms, den = {m: c // common for m, c in terms.items()}, den // common
        self.terms, self.den = terms, den
        self._hash: int | None = None
        self._height: int | None = None
        self._variables: frozenset[Atom] | None = None

    def __reduce__(self) -> tuple[type[Poly], tuple[Any, ...]]:
        return Poly, (self.terms, self.den)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((self.den, *self.terms, *self.terms.values()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms and self.den == other.den

    def __repr__(self) -> str:
        text = "+".join([m.key if c == 1 and m.key else f"{_digits(c)}{m.key}" for m, c in self.terms.items()]) or "0"
        return text if self.den == 1 else f"({text})/{_digits(self.den)}"

    @property
    def variables(self) -> frozenset[Atom]:
        if self._variables is None:
            self._variables = frozenset().union(*[m.variables for m in self.terms])
        return self._variables

    @property
    def depth(self) -> int:
        return max([a.depth for m in self.terms for a, _ in m.powers], default=0)

    @property
    def height(self) -> int:
        """The bits of the longest coefficient, or of the denominator."""
        if self._height is None:
            self._height = max(map(int.bit_length, (self.den, *self.terms.values())))
        return self._height

    @property
    def number(self) -> Rational | None:
        """The value, if this is a rational number."""
        is_constant = not self.terms or (len(self.terms) == 1 and UNIT in self.terms)
        return self.coefficient(UNIT) if is_constant else None

    @property
    def lone(self) -> Atom | None:
        """The atom, if this is just an atom."""
        powers = next(iter(self.terms)).powers if len(self.terms) == 1 else ()
        return powers[0][0] if len(powers) == 1 and self == powers[0][0].poly else None

    @property
    def primitive(self) -> Poly:
        """The positive multiple whose coefficients are coprime integers."""
        common = gcd(*self.terms.values())
        return self if common <= 1 and self.den == 1 else Poly(self.terms, common or 1, True)

    def coefficient(self, m: Monomial) -> Rational:
        return ratio(self.terms.get(m, 0), self.den)

    def items(self) -> Iterator[tuple[Monomial, Rational]]:
        return ((m, ratio(c, self.den)) for m, c in self.terms.items())

    def __add__(self, other: Poly | Rational) -> Poly:
        return total((self, other if isinstance(other, Poly) else constant(other)))

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __neg__(self) -> Poly:
        return Poly({m: -c for m, c in self.terms.items()}, self.den, True)

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            n, d = other.numerator, other.denominator
            return self if n == d else Poly({m: c * n for m, c in self.terms.items() if n}, self.den * d, True)
        if other is ONE or self is ONE:
            return self if other is ONE else other
        pairs, bits = len(self.terms) * len(other.terms), self.height + other.height
        if pairs > MAX_PRODUCTS or bits > MAX_BITS:
            raise TooLarge("a product has too many terms" if bits <= MAX_BITS else "a coefficient has too many digits")
        spend(4 + pairs * (1 + (bits >> 11) ** 2))
        terms: dict[Monomial, int] = {}
        unfolded: dict[Poly, int] = {}  # products of monomials that are no monomial, such as sqrt(x + 1)*sqrt(x + 1)
        for m, c in self.terms.items():
            for k, b in other.terms.items():
                mk = m if k is UNIT else k if m is UNIT else _times(m, k)
                found: dict[Any, int] = terms if type(mk) is Monomial else unfolded
                found[mk] = found.get(mk, 0) + c * b
        den = self.den * other.den
        if not unfolded:
            return Poly(terms, den)
        return total([Poly(terms), *unfolded], [1, *unfolded.values()], den)

    __radd__, __rmul__ = __add__, __mul__


UNIT = _monomial(())
ZERO, ONE = Poly({}), UNIT.poly


def ratio(n: Rational, d: Rational) -> Rational:
    """n/d, as an int where it is one, because ints are much faster."""
    return n // d if n % d == 0 else Fraction(n, d)


def constant(q: Rational) -> Poly:
    return Poly({UNIT: q.numerator}, q.denominator)


def variable(name: str, integer: bool = False) -> Atom:
    return atom("var", (), (name, integer))


def fresh(stem: str, integer: bool, taken: frozenset[Atom]) -> Atom:
    """The first of stem, stem', stem'', ... that is not taken."""
    while variable(stem, integer) in taken:
        stem += "'"
    return variable(stem, integer)


def total(parts: Iterable[Poly], weights: Iterable[int] = repeat(1), divisor: int = 1) -> Poly:
    """The sum of the parts, each times its weight, over the divisor."""
    parts, den, count = list(parts), 1, 0
    for p in parts:
        count += 2 + len(p.terms)
        if den % p.den and (den := lcm(den, p.den)).bit_length() > MAX_BITS:
            raise TooLarge("a coefficient has too many digits")
    spend(count * (1 + (den.bit_length() >> 11)))
    terms: dict[Monomial, int] = {}
    for p, weight in zip(parts, weights, strict=False):
        scale = den // p.den * weight
        for m, c in p.terms.items():
            terms[m] = terms.get(m, 0) + c * scale
    return Poly(terms, den * divisor)


def product(parts: Iterable[Poly]) -> Poly:
    return prod(parts, start=ONE)


def from_powers(powers: Iterable[tuple[Atom, Rational]]) -> Poly:
    """The product of the powers, with the whole part of each `base` power multiplied out.

    It uses a^e*a^f = a^(e + f) wherever both factors are defined, and |p|^(2*k) = p^(2*k).
    """
    return _from_powers(tuple(powers))


@remembered(1 << 15)
def _from_powers(powers: tuple[tuple[Atom, Rational], ...]) -> Poly:
    exponents: dict[Atom, Rational] = {}
    for a, e in powers:
        exponents[a] = exponents.get(a, 0) + e
    kept, unfolded = [], []
    for a in sorted(exponents, key=_by_key):
        e = exponents[a]
        if a.op == "base" and (whole := floor(e)):
            p = a.args[0]
            if p.number and abs(whole) * p.height < MAX_BITS // 4:
                unfolded.append(constant(Fraction(p.number) ** whole))
                e -= whole
            elif 0 < whole <= 64 and comb(len(p.terms) + whole - 1, whole) <= max(MAX_EXPANSION, len(p.terms)):
                unfolded += [p] * whole
                e -= whole
        elif a.op == "abs" and 2 <= e <= 64:
            unfolded.append(raised(a.args[0], e // 2 * 2))
            e %= 2
        if e:
            kept.append((a, e.numerator if e.denominator == 1 else e))
    return prod(unfolded, start=_monomial(tuple(kept)).poly)


@remembered(1 << 16)
def _times(m: Monomial, n: Monomial) -> Monomial | Poly:
    p = from_powers(m.powers + n.powers)
    return next(iter(p.terms)) if len(p.terms) == 1 and p.den == 1 and 1 in p.terms.values() else p


@remembered(1 << 13)
def raised(p: Poly, e: Rational) -> Poly:
    """p^e, with no attempt to simplify a root or to factor. Only a whole exponent passes into a product."""
    if e == 1 or e == 0:
        return p if e else ONE
    if len(p.terms) == 1 and p.number is None and e.denominator == 1:
        ((m, c),) = p.items()
        return from_powers([(a, k * e) for a, k in m.powers]) * raised(constant(c), e)
    return ONE if p == ONE else from_powers([(p.lone or atom("base", (p,)), e)])
