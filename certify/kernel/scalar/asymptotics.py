"""Expansions of polynomials as a variable y tends to infinity, with every other variable fixed.

A *scale* is a product of rational powers of y, of its iterated logarithms, and of atoms exp(c*s), where c is free of y
and s is a scale that tends to infinity. So a scale is positive for large y, and its logarithm is a combination of
scales that tend to infinity. Everything here is about polynomials that are defined for all large y.
"""

from __future__ import annotations

from fractions import Fraction
from math import factorial, prod
from typing import NamedTuple

from flint import fmpq

from ..errors import Rejected, require
from . import normal
from .calculus import derivative
from .context import PI, Comparison, Context
from .factoring import is_zero
from .polynomials import ONE, ZERO, Atom, Poly, Rational, atom, from_powers, product, raised, total, variable
from .work import spend

MAX_ORDER = 12
_Z = variable("")  # the argument of a function whose Taylor series is taken


class Expansion(NamedTuple):
    """A combination of scales, with coefficients free of y, plus O(s) for each scale s of `errors`."""

    known: Poly
    errors: frozenset[Poly] = frozenset()

    def plus(self, other: Expansion) -> Expansion:
        return Expansion(self.known + other.known, self.errors | other.errors)


def _scale_to(scale: Poly, e: Rational) -> Poly:
    return from_powers((a, k * e) for m in scale.terms for a, k in m.powers)


class Expander:
    """Its answers hold at each point of a context that does not mention y. Each series is cut after `order` terms."""

    def __init__(self, ctx: Context, y: Atom, order: int) -> None:
        require(1 <= order <= MAX_ORDER and y not in ctx.variables, "an expansion needs a new variable and an order")
        self.ctx, self.y, self.order = ctx.add([Comparison(y.poly - 10**7, ">")]), y, order
        self.expansions: dict[Poly, Expansion] = {}  # a caller may enter those of opaque atoms
        self.vanishing: dict[Poly, bool] = {}

    # ---- Comparing scales

    def shows(self, coefficient: Poly, relation: str) -> bool:
        return self.ctx.evident(Comparison(coefficient, relation))

    def parts(self, p: Poly) -> dict[Poly, Poly]:
        """The coefficient of each scale in a combination, less those that are 0."""
        found: dict[Poly, Poly] = {}
        for m, c in p.items():
            scale = from_powers(pair for pair in m.powers if self.y in pair[0].variables)
            rest = from_powers(pair for pair in m.powers if self.y not in pair[0].variables)
            found[scale] = found.get(scale, ZERO) + rest * c
        return {scale: c for scale, c in found.items() if not is_zero(c) and not self.shows(c, "=")}

    def scales(self, x: Expansion) -> list[Poly]:
        return [*self.parts(x.known), *sorted(x.errors, key=repr)]

    @staticmethod
    def logarithm(scale: Poly) -> Poly:
        (m,) = scale.terms
        return total((a.args[0] if a.op == "exp" else atom("log", (a.poly,)).poly) * e for a, e in m.powers)

    def vanishes(self, scale: Poly) -> bool:
        """True only if the scale tends to 0. Of y and its iterated logarithms, each outweighs all that are deeper."""
        if scale not in self.vanishing:
            (m,) = scale.terms
            spend(len(m.powers) + 1)
            if any(a.op == "exp" for a, _ in m.powers):
                self.vanishing[scale] = self.sign(Expansion(self.logarithm(scale))) < 0
            else:
                self.vanishing[scale] = bool(m.powers) and min(m.powers, key=lambda pair: pair[0].depth)[1] < 0
        return self.vanishing[scale]

    def below(self, scale: Poly, other: Poly) -> bool:
        return self.vanishes(scale * raised(other, -1))

    def tends_to_zero(self, x: Expansion) -> bool:
        return all(map(self.vanishes, self.scales(x)))

    def sign(self, x: Expansion) -> int:
        """1 only if x > 0 for all large y, and -1 only if x < 0: parts of that sign outweigh all that may lack it."""
        parts = self.parts(x.known)
        for side in (1, -1):
            leaders = [scale for scale, c in parts.items() if self.shows(c * side, ">")]
            rivals = [scale for scale, c in parts.items() if not self.shows(c * side, ">=")]
            if leaders and all(any(self.below(r, s) for s in leaders) for r in (*rivals, *x.errors)):
                return side
        return 0

    def dominant(self, x: Expansion) -> tuple[Poly, Poly, Expansion] | None:
        """c != 0, a scale s and u -> 0 with x = c*s*(1 + u)."""
        parts = self.parts(x.known)
        for s, c in parts.items():
            rest = Expansion(total(k * other for other, k in parts.items() if other != s), x.errors)
            if all(self.below(other, s) for other in self.scales(rest)) and self.shows(c, "!="):
                return c, s, self.times(rest, Expansion(normal.power(self.ctx, c, -1) * raised(s, -1)))
        return None

    # ---- Arithmetic

    def times(self, a: Expansion, b: Expansion) -> Expansion:
        """The product, less the parts and errors that another error covers."""
        errors = {s * e for x, other in ((a, b), (b, a)) for e in x.errors for s in self.scales(other)}
        kept = frozenset(e for e in errors if not any(self.below(e, other) for other in errors))
        if not kept:
            return Expansion(a.known * b.known)
        parts = self.parts(a.known * b.known).items()
        return Expansion(total(c * s for s, c in parts if not any(s == e or self.below(s, e) for e in kept)), kept)

    def bound(self, x: Expansion, e: Rational = 1) -> Expansion:
        """O(|x|^e), for e > 0."""
        return Expansion(ZERO, frozenset(_scale_to(s, e) for s in self.scales(x)))

    def taylor(self, f: Poly, centre: Poly, u: Expansion) -> Expansion:
        """f(centre + u), where f is a function of _Z that is smooth at the centre, and u -> 0."""
        result, power, at_centre = (
            self.bound(u, self.order),
            Expansion(ONE),
            normal.Substitution(self.ctx, {_Z: centre}),
        )
        for k in range(self.order if result.errors else 1):
            if k:
                f, power = derivative(f, _Z), self.times(power, u)
            result = result.plus(self.times(power, Expansion(at_centre(f) * Fraction(1, factorial(k)))))
        return result

    def split(self, x: Expansion) -> tuple[Poly, Poly, Expansion]:
        """The parts of x that tend to infinity, those that are constant, and the rest."""
        large, constant, rest = ZERO, ZERO, ZERO
        for s, c in self.parts(x.known).items():
            if not self.parts(self.logarithm(s)):
                constant += c
            elif self.below(ONE, s):
                large += c * s
            else:
                rest += c * s
        return large, constant, Expansion(rest, x.errors)

    def exp(self, x: Expansion) -> Expansion:
        large, constant, rest = self.split(x)
        factors = []
        for m, c in large.items():
            a = m.poly.lone
            factors.append(raised(a.args[0] if a and a.op == "log" else atom("exp", (m.poly,)).poly, c))
        if not self.tends_to_zero(rest):
            require(
                all(s == ONE or self.vanishes(s) for s in self.scales(rest)), "an exponent is not known well enough"
            )
            return Expansion(ZERO, frozenset([product(factors)]))
        main = Expansion(product(factors) * normal.exp(self.ctx, constant))
        return self.times(main, self.taylor(atom("exp", (_Z.poly,)).poly, ZERO, rest))

    def power(self, x: Expansion, e: Rational) -> Expansion:
        if e in (1, 2, 3, 4):
            return x if e == 1 else self.times(x, self.power(x, e - 1))
        if (found := self.dominant(x)) is None:
            require(e > 0, "a denominator has no dominant part")
            return self.bound(x, e)
        c, s, u = found
        main = Expansion(normal.power(self.ctx, c, e) * _scale_to(s, e))
        return self.times(main, self.taylor(raised(_Z.poly, e), ONE, u))

    # ---- Functions

    def of(self, p: Poly) -> Expansion:
        if self.y not in p.variables or p == self.y.poly:
            return Expansion(p)
        if p not in self.expansions:
            result = Expansion(ZERO)
            for m, c in p.items():
                moving = [(a, e) for a, e in m.powers if self.y in a.variables]
                term = Expansion(from_powers(pair for pair in m.powers if pair not in moving) * c)
                if exponents := [a.args[0] * e for a, e in moving if a.op == "exp"]:
                    term = self.times(term, self.exp(self.of(total(exponents))))
                for a, e in moving:
                    if a.op != "exp":
                        term = self.times(term, self.power(Expansion(a.poly) if a is self.y else self.function(a), e))
                result = result.plus(term)
            self.expansions[p] = result
        return self.expansions[p]

    def function(self, a: Atom) -> Expansion:
        if a.poly in self.expansions:
            return self.expansions[a.poly]
        ctx, u, v = self.ctx, a.args[0], a.args[-1]
        require(a.op not in ("sum", "opaque") and not (a.op == "lgamma" and a.data), f"{a.op} has no expansion")
        x = self.of(u)
        match a.op:
            case "base":
                return x
            case "floor":
                return Expansion(x.known, x.errors | {ONE})
            case "abs" | "max":
                other = -u if a.op == "abs" else v
                side = self.sign(self.of(u - other))
                return self.of(other) if side < 0 else x if side else x.plus(self.bound(self.of(u - other)))
            case "log" if found := self.dominant(x):
                main = Expansion(normal.log(ctx, found[0]) + self.logarithm(found[1]))
                return main.plus(self.taylor(atom("log", (_Z.poly,)).poly, ONE, found[2]))
            case "pow" if self.sign(x) > 0:
                return self.of(normal.exp(ctx, v * normal.log(ctx, u)))
            case "pow" if self.y not in u.variables and self.sign(self.of(v)) > 0:
                size = normal.absolute(ctx, u)
                above = (size + 1) * (normal.HALF if self.shows(ONE - size, ">=") else 1)  # positive, and at least |u|
                return self.bound(self.of(normal.exp(ctx, v * normal.log(ctx, above))))
            case "binomial" if self.sign(self.of(u - v + 1)) > 0:
                top, left, right = (normal.log_gamma(ctx, n + 1) for n in (u, v, u - v))
                return self.of(normal.exp(ctx, top - left - right))
            case "asin":
                root = normal.power(ctx, ONE - u * u, normal.HALF)
                return self.of(normal.arctangent(ctx, u * normal.power(ctx, root + 1, -1)) * 2)
            case "sin" | "cos" | "atan" | "erfc" | "lgamma":
                return self.special(a, x)
        raise Rejected(f"the argument of {a.op} is not known well enough")

    def special(self, a: Atom, x: Expansion) -> Expansion:
        """Taylor's series at a finite limit, and the asymptotic series of DLMF 5.11.1 and 7.12.1 at an infinite one."""
        ctx, u, (large, centre, rest) = self.ctx, a.args[0], self.split(x)
        if not large.terms and self.tends_to_zero(rest):
            if a.op != "lgamma" or self.shows(centre, ">"):
                return self.taylor(atom(a.op, (_Z.poly,), a.data).poly, centre, rest)
            require(not centre.terms, "the argument of gamma may tend to 0")
            return self.taylor(atom("lgamma", (_Z.poly,), 0).poly, ONE, rest).plus(self.of(-normal.log(ctx, u)))
        if a.op in ("sin", "cos"):
            return Expansion(ZERO, frozenset([ONE]))
        side = self.sign(x)
        require(side, f"the argument of {a.op} is of unknown sign")
        w, n = normal.power(ctx, u, -1), self.order
        require(self.tends_to_zero(self.of(w)), f"the argument of {a.op} has no known limit")
        if a.op == "atan":
            return self.of(PI * normal.HALF * side - normal.arctangent(ctx, w))
        if a.op == "erfc":
            main = normal.exp(ctx, -u * u) * w * raised(PI, -normal.HALF)
            series = total(raised(w * w * -normal.HALF, k) * prod(range(1, 2 * k, 2)) for k in range(n))
            return self.of(main * series + (1 - side)).plus(self.bound(self.of(main * raised(w, 2 * n))))
        main = (u - normal.HALF) * normal.log(ctx, u) - u + normal.log(ctx, PI * 2) * normal.HALF
        for k in range(2, n + 1, 2):
            b = fmpq.bernoulli(k)
            main += raised(w, k - 1) * Fraction(int(b.p), int(b.q) * k * (k - 1))
        return self.of(main).plus(self.bound(self.of(w), n))
