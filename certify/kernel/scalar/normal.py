"""The normal form of each function's value.

The contract of every function here: at each point of the context at which the value asked for is defined, the
result is defined and equal to it. So `x/x` may become 1; that x is not 0 is owed elsewhere.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import ceil, comb, factorial, floor

from .context import PI, Comparison, Context
from .factoring import Powers, factor, leads_negative, prime_powers
from .polynomials import (
    ONE,
    UNIT,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    atom,
    constant,
    fresh,
    from_powers,
    product,
    raised,
    ratio,
    total,
)

HALF = Fraction(1, 2)
MAX_UNROLLED, MAX_CLOSED = 40, 3_000  # the longest sum or product that is written out, with and without variables


_GAMMA_VALUES: dict[tuple[Rational | None, int], Poly] = {  # of log(gamma), and of its derivatives
    (1, 0): ZERO,
    (HALF, 0): atom("log", (PI,)).poly * HALF,
    (1, 2): raised(PI, 2) * Fraction(1, 6),
    (HALF, 2): raised(PI, 2) * HALF,
    (1, 4): raised(PI, 4) * Fraction(1, 15),
}


def _signed(ctx: Context, p: Poly) -> tuple[Rational, Powers, Powers]:
    """c, powers of factors that are >= 0, and odd powers of factors of unknown sign, whose product is p."""
    c, powers = factor(p)
    known, unknown = [], []
    for f, e in powers:
        side = 1 if e.denominator != 1 else ctx.sign(f)
        if side:
            known.append((f * side, e))
            c = -c if side < 0 and e % 2 else c
        elif e % 2:
            unknown.append((f, e))
        else:
            known.append((atom("abs", (f,)).poly, e))
    return c, tuple(known), tuple(unknown)


def _positive_parts(ctx: Context, p: Poly, nonzero: bool) -> tuple[Rational, Powers]:
    """c and powers of factors that are >= 0, whose product is p wherever p >= 0 (or p > 0, if `nonzero`)."""
    c, known, unknown = _signed(ctx, p)
    if not unknown:
        return max(c, -c), known
    side = 1 if c > 0 else -1
    rest, e = unknown[0] if len(unknown) == 1 else (product(raised(f, k) for f, k in unknown), 1)
    # A known factor that vanishes would hide the sign of the rest.
    forced = nonzero or all(k < 0 or ctx.evident(Comparison(f, "!=")) for f, k in known)
    return c * side, (*known, (rest * side if forced else atom("abs", (rest,)).poly, e))


def power(ctx: Context, p: Poly, e: Rational) -> Poly:
    if e.denominator == 1 and (e >= 0 or p.number):
        return raised(p, e)
    if not p.terms:
        return ZERO
    if e.denominator == 1:
        c, powers = factor(p)
        flips = [(f, k, -1 if k.denominator == 1 and not f.lone and ctx.sign(f) < 0 else 1) for f, k in powers]
        parts = [raised(f * side, k * e) * (-1 if side < 0 and k * e % 2 else 1) for f, k, side in flips]
        return product([raised(constant(c), e), *parts]) if c else ZERO
    c, powers = _positive_parts(ctx, p, e < 0)
    powers += tuple((constant(q), k) for q, k in prime_powers(c)) if c else ((ZERO, 1),)
    return product(raised(f, k * e) for f, k in powers)


def log(ctx: Context, p: Poly) -> Poly:
    c, powers = _positive_parts(ctx, p, True)
    if not c:
        return ZERO
    parts = [atom("log", (constant(q),)).poly * k for q, k in prime_powers(c)]
    for f, e in powers:
        a = f.lone
        if f.number:
            parts.append(log(ctx, f) * e)
        else:
            parts.append((a.args[0] if a and a.op == "exp" else atom("log", (f,)).poly) * e)
    return total(parts)


def _proper(m: Monomial) -> Poly:
    """m, with x/(x + 1) written as 1 - 1/(x + 1), so that equal exponents of that kind get one form."""
    for a, e in m.powers:
        line = dict(a.args[0].items()) if a.op == "base" and e <= -1 else {}
        offset = line.pop(UNIT, 0)
        for n, slope in line.items() if offset and len(line) == 1 else ():
            if (x := n.poly.lone) and x.op == "var" and dict(m.powers).get(x, 0) in range(1, 5):
                rest = from_powers([*m.powers, (x, -1)]) * (a.poly - offset) * ratio(1, slope)
                return total(_proper(k) * c for k, c in rest.items())
    return m.poly


def exp(ctx: Context, p: Poly) -> Poly:
    parts = []
    for m, c in total(map(_proper, p.terms), p.terms.values(), p.den).items():
        a = m.poly.lone
        parts.append(power(ctx, a.args[0], c) if a and a.op == "log" else raised(atom("exp", (m.poly,)).poly, c))
    return product(parts)


def general_power(ctx: Context, a: Poly, b: Poly) -> Poly:
    if b.number is not None:
        return power(ctx, a, b.number)
    if ctx.evident(Comparison(a, ">")):
        return exp(ctx, b * log(ctx, a))
    if a == -ONE:
        if not ctx.integral(b):
            return atom("pow", (a, b)).poly
        odd = Poly({m: c % 2 for m, c in b.terms.items() if m is not UNIT})
        return (atom("pow", (a, odd)).poly if odd.terms else ONE) * (-1 if b.coefficient(UNIT) % 2 else 1)
    if ctx.evident(Comparison(-a, ">")):
        return general_power(ctx, -ONE, b) * general_power(ctx, -a, b)
    return ZERO if ctx.evident(Comparison(a, "=")) and ctx.evident(Comparison(b, "!=")) else atom("pow", (a, b)).poly


def absolute(ctx: Context, p: Poly) -> Poly:
    if side := ctx.sign(p):
        return p * side
    c, powers = factor(p)
    parts = [constant(max(c, -c))]
    for f, e in powers:
        side = 1 if e.denominator != 1 or e % 2 == 0 else ctx.sign(f)
        parts.append(raised(f * side if side else atom("abs", (f,)).poly, e))
    return product(parts)


def maximum(ctx: Context, a: Poly, b: Poly) -> Poly:
    side = ctx.sign(a - b)
    return a if side > 0 else b if side else atom("max", (a, b) if leads_negative(a - b) else (b, a)).poly


def rounded_down(ctx: Context, p: Poly) -> Poly:
    whole = total(
        m.poly * (floor(c) if m is UNIT else c) for m, c in p.items() if m is UNIT or ctx.integral(m.poly * c)
    )
    value = atom("floor", (p - whole,)).poly
    (low, finite, _), (high, also_finite, _) = ctx.range(value)
    return whole + (constant(low) if finite == also_finite == 1 and low == high else value)


def log_gamma(ctx: Context, p: Poly, order: int = 0) -> Poly:
    """log(gamma(p)) or a derivative of it, moved by gamma(p + 1) = p*gamma(p) toward a constant term in (0, 1]."""
    n = p.number
    if not order and isinstance(n, int) and 0 < n <= MAX_CLOSED:
        return log(ctx, constant(factorial(n - 1)))

    def step(q: Poly) -> Poly:
        return power(ctx, q, -order) * ((-1) ** (order - 1) * factorial(order - 1)) if order else log(ctx, q)

    shift, steps = ceil(p.coefficient(UNIT)) - 1, []
    while -MAX_UNROLLED < shift < 0:
        steps.append(-step(p))
        p, shift = p + 1, shift + 1
    while 0 < shift < MAX_UNROLLED and ctx.evident(Comparison(p - 1, ">")):
        p, shift = p - 1, shift - 1
        steps.append(step(p))
    return total([_GAMMA_VALUES.get((p.number, order), atom("lgamma", (p,), order).poly), *steps])


def binomial(ctx: Context, n: Poly, k: Poly) -> Poly:
    top, bottom = n.number, k.number
    if isinstance(top, int) and isinstance(bottom, int) and 0 <= bottom <= top <= MAX_CLOSED:
        return constant(comb(top, bottom))
    # Under a sum, k <= n is known by way of the sum's upper limit.
    links = [f.poly for f in ctx.links[-2:] if f.relation != "="]
    ordered = any(ctx.evident(Comparison(n - k - link, ">=")) for link in (ZERO, *links))
    for count in (bottom, (n - k).number if ordered else None):
        if isinstance(count, int) and 0 <= count <= MAX_UNROLLED:
            return product((n - j) * Fraction(1, j + 1) for j in range(count))
    if ordered:
        return exp(ctx, log_gamma(ctx, n + 1) - log_gamma(ctx, k + 1) - log_gamma(ctx, n - k + 1))
    return ZERO if ctx.evident(Comparison(k - n, ">")) else atom("binomial", (n, k)).poly


def wave(ctx: Context, p: Poly, quarters: int) -> Poly:
    """sin(p + quarters*pi/2)."""
    shift = floor(2 * p.coefficient(next(iter(PI.terms))))
    p, quarters = p - PI * Fraction(shift, 2), quarters + shift
    if leads_negative(p) and not p.coefficient(next(iter(PI.terms))):
        p, quarters = -p, 2 - quarters
    for angle, squared_sine in ((0, 0), (Fraction(1, 6), HALF**2), (HALF**2, HALF), (Fraction(1, 3), 1 - HALF**2)):
        if p == PI * angle:
            value = power(ctx, constant(1 - squared_sine if quarters % 2 else squared_sine), HALF)
            break
    else:
        value = atom("cos" if quarters % 2 else "sin", (p,)).poly
    return value if quarters % 4 < 2 else -value


def arctangent(ctx: Context, p: Poly) -> Poly:
    if leads_negative(p):
        return -arctangent(ctx, -p)
    return PI * HALF**2 * p if p in (ZERO, ONE) else atom("atan", (p,)).poly


def erfc(ctx: Context, p: Poly) -> Poly:
    if (ctx.sign(p) or -leads_negative(p)) < 0:
        return -atom("erfc", (-p,)).poly + 2
    return atom("erfc", (p,)).poly if p.terms else ONE


def summation(
    ctx: Context, term: Callable[[Context, Poly], Poly], low: Poly, high: Poly, taken: frozenset[Atom]
) -> Poly:
    """The sum of `term(context, i)` from low to high. `taken` holds the variables that the term mentions."""
    count = (high - low + 1).number
    closed = not (taken or low.variables)
    if isinstance(count, int) and count <= (MAX_CLOSED if closed else MAX_UNROLLED):
        return total(term(ctx, low + j) for j in range(count))
    if ctx.evident(Comparison(low - high, ">")):
        return ZERO
    i, inner = ctx.inside(low, high, taken)
    nonempty, parts = ctx.evident(Comparison(high - low, ">=")), []
    for m, c in term(inner, i.poly).items():
        # An empty sum is defined even if its term is not, so only a variable may leave a sum that could be empty.
        out = [(a, e) for a, e in m.powers if i not in a.variables and (nonempty or (a.op == "var" and e in range(9)))]
        out = [(a, e) for a, e in out if not a.key.startswith("exp(lgamma")]  # n! stays in its binomial
        body = from_powers(part for part in m.powers if part not in out)
        if body == ONE and ctx.evident(Comparison(high - low + 1, ">=")):
            value = high - low + 1
        else:
            index = fresh("#", True, body.variables - {i})
            value = atom("sum", (renamed(body, i, index), low, high), index).poly
        parts.append(from_powers(out) * value * c)
    return total(parts)


def renamed(p: Poly, old: Atom, new: Atom) -> Poly:
    """p with `new`, which is not free in it, for the variable `old`, and no other change."""

    def moved(a: Atom) -> Atom:
        if a is old or old not in a.variables:
            return new if a is old else a
        if a.op != "sum":
            return atom(a.op, tuple(renamed(arg, old, new) for arg in a.args), a.data)
        body, low, high = a.args
        index = fresh("#", True, (body.variables - {a.data}) | {old, new})
        return atom("sum", tuple(renamed(q, old, new) for q in (renamed(body, a.data, index), low, high)), index)

    return p if old is new else total(from_powers((moved(a), e) for a, e in m.powers) * c for m, c in p.items())


CONSTRUCTORS: dict[str, Callable[..., Poly]] = {
    "base": lambda ctx, p: p,
    "log": log,
    "exp": exp,
    "pow": general_power,
    "abs": absolute,
    "max": maximum,
    "floor": rounded_down,
    "binomial": binomial,
    "sin": lambda ctx, p: wave(ctx, p, 0),
    "cos": lambda ctx, p: wave(ctx, p, 1),
    "atan": arctangent,
    "erfc": erfc,
}


class Substitution:
    """Puts values for atoms, all at once, and normalises what holds them. With no values, it normalises everything."""

    def __init__(self, ctx: Context, values: Mapping[Atom, Poly]) -> None:
        self.ctx, self.values = ctx, values
        self.done: dict[object, Poly] = {} if values else ctx.memo

    def __call__(self, p: Poly) -> Poly:
        if p not in self.done:
            for m in p.terms:
                if m not in self.done:
                    self.done[m] = product([self._power(a, e) for a, e in m.powers])
            self.done[p] = total([self.done[m] for m in p.terms], p.terms.values(), p.den)
        return self.done[p]

    def _power(self, a: Atom, e: Rational) -> Poly:
        if (a, e) not in self.done:
            if a in self.values:
                value = power(self.ctx, self.values[a], e)
            elif not a.args or (self.values and not any(old.variables <= a.variables for old in self.values)):
                value = from_powers([(a, e)])
            elif a.op == "exp":
                value = exp(self.ctx, self(a.args[0]) * e)
            else:
                value = self._atom(a) if e == 1 else power(self.ctx, self._power(a, 1), e)
            self.done[a, e] = value
        return self.done[a, e]

    def _atom(self, a: Atom) -> Poly:
        if a.op == "sum":
            body, low, high = a.args
            outer = {old: new for old, new in self.values.items() if a.data not in old.variables}
            taken = (a.variables - outer.keys()).union(*[new.variables for new in outer.values()])
            return summation(
                self.ctx, lambda c, i: Substitution(c, outer | {a.data: i})(body), self(low), self(high), taken
            )
        args = tuple(map(self, a.args))
        if a.op == "lgamma":
            return log_gamma(self.ctx, args[0], a.data)
        return atom(a.op, args, a.data).poly if a.op == "opaque" else CONSTRUCTORS[a.op](self.ctx, *args)
