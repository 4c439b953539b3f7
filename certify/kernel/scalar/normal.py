"""The normal form of each function's value.

The contract of every function here: at each point of the context at which the value asked for is defined, the
result is defined and equal to it. So `x/x` may become 1; that x is not 0 is owed elsewhere.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from math import ceil, comb, factorial, floor

from ..errors import require
from ..formulas import Formula
from ..operators import ATOMS, row_of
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
(_PI,) = PI.terms

_SQUARED_SINES: dict[Poly, Rational] = {  # of the angles below pi/2 whose sines are written out
    ZERO: 0,
    PI * Fraction(1, 6): Fraction(1, 4),
    PI * Fraction(1, 4): HALF,
    PI * Fraction(1, 3): Fraction(3, 4),
}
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
        side = 1 if e.denominator != 1 else ctx.sign(f)  # what stands under a root is >= 0
        if side:
            known.append((f * side, e))
            if side < 0 and e % 2:
                c = -c
        elif e % 2:
            unknown.append((f, e))
        else:  # an even power is that of the absolute value
            known.append((atom("abs", (f,)).poly, e))
    return c, tuple(known), tuple(unknown)


def _positive_parts(ctx: Context, p: Poly, nonzero: bool) -> tuple[Rational, Powers]:
    """c and powers of factors that are >= 0, whose product is p wherever p >= 0 (or p > 0, if `nonzero`)."""
    c, known, unknown = _signed(ctx, p)
    if not unknown:
        return max(c, -c), known  # if c < 0, then p >= 0 only where p = 0
    side = 1 if c > 0 else -1
    rest, e = unknown[0] if len(unknown) == 1 else (product(raised(f, k) for f, k in unknown), 1)
    # The rest has the sign of c, unless a known factor vanishes.
    forced = nonzero or all(k < 0 or ctx.evident(Comparison(f, "!=")) for f, k in known)
    return c * side, (*known, (rest * side if forced else atom("abs", (rest,)).poly, e))


def _negative_power(ctx: Context, p: Poly, e: Rational) -> Poly:
    """A whole power passes into a product. A bracket that is known to be negative is turned round."""
    c, powers = factor(p)
    if not c:
        return ZERO
    parts = [raised(constant(c), e)]
    for f, k in powers:
        if k.denominator == 1 and not f.lone and ctx.sign(f) < 0:
            parts.append(raised(-f, k * e) * (-1 if k * e % 2 else 1))
        else:
            parts.append(raised(f, k * e))
    return product(parts)


def power(ctx: Context, p: Poly, e: Rational) -> Poly:
    """p^e. A root passes into a product, and (f^k)^e = f^(k*e), only for factors that are >= 0."""
    if e.denominator == 1 and (e >= 0 or p.number):
        return raised(p, e)
    if not p.terms:
        return ZERO
    if e.denominator == 1:
        return _negative_power(ctx, p, e)
    c, powers = _positive_parts(ctx, p, e < 0)
    if not c:
        return ZERO
    powers += tuple((constant(q), k) for q, k in prime_powers(c))
    return product(raised(f, k * e) for f, k in powers)


def log(ctx: Context, p: Poly) -> Poly:
    """log(f^e*g) = e*log(f) + log(g) for f, g > 0, and log(exp(u)) = u."""
    c, powers = _positive_parts(ctx, p, True)
    if not c:
        return ZERO
    parts = [atom("log", (constant(q),)).poly * k for q, k in prime_powers(c)]
    for f, e in powers:
        a = f.lone
        if f.number:
            parts.append(log(ctx, f) * e)
        elif a and a.op == "exp":
            parts.append(a.args[0] * e)
        else:
            parts.append(atom("log", (f,)).poly * e)
    return total(parts)


def _proper(m: Monomial) -> Poly:
    """m, with x/(x + 1) written as 1 - 1/(x + 1), so that equal exponents of that kind get one form.

    If a denominator is a = slope*x + offset, then a factor x is (a - offset)/slope.
    """
    for a, e in m.powers:
        if a.op != "base" or e > -1:
            continue
        line = dict(a.args[0].items())
        offset = line.pop(UNIT, 0)
        if not offset or len(line) != 1:
            continue
        ((n, slope),) = line.items()
        x = n.poly.lone
        if x and x.op == "var" and dict(m.powers).get(x, 0) in range(1, 5):
            rest = from_powers([*m.powers, (x, -1)]) * (a.poly - offset) * ratio(1, slope)
            return total(_proper(k) * c for k, c in rest.items())
    return m.poly


def exp(ctx: Context, p: Poly) -> Poly:
    """exp(c*m + rest) = exp(m)^c*exp(rest), and exp(c*log(u)) = u^c."""
    parts = []
    for m, c in total(map(_proper, p.terms), p.terms.values(), p.den).items():
        a = m.poly.lone
        parts.append(power(ctx, a.args[0], c) if a and a.op == "log" else raised(atom("exp", (m.poly,)).poly, c))
    return product(parts)


def _alternating(ctx: Context, b: Poly) -> Poly:
    """(-1)^b. If b is a sum of integers, only the parity of each coefficient matters."""
    if not ctx.integral(b):
        return atom("pow", (-ONE, b)).poly
    odd = Poly({m: c % 2 for m, c in b.terms.items() if m is not UNIT})
    value = atom("pow", (-ONE, odd)).poly if odd.terms else ONE
    return -value if b.coefficient(UNIT) % 2 else value


def general_power(ctx: Context, a: Poly, b: Poly) -> Poly:
    """a^b is exp(b*log(a)) if a > 0. If a < 0, it is defined only for an integer b, and is (-1)^b*(-a)^b."""
    if b.number is not None:
        return power(ctx, a, b.number)
    if ctx.evident(Comparison(a, ">")):
        return exp(ctx, b * log(ctx, a))
    if a == -ONE:
        return _alternating(ctx, b)
    if ctx.evident(Comparison(-a, ">")):
        return general_power(ctx, -ONE, b) * general_power(ctx, -a, b)
    if ctx.evident(Comparison(a, "=")) and ctx.evident(Comparison(b, "!=")):
        return ZERO
    return atom("pow", (a, b)).poly


def absolute(ctx: Context, p: Poly) -> Poly:
    """|f^e*g| = |f|^e*|g|. A root and an even power are >= 0 already."""
    if side := ctx.sign(p):
        return p * side
    c, powers = factor(p)
    parts = [constant(max(c, -c))]
    for f, e in powers:
        side = 1 if e.denominator != 1 or e % 2 == 0 else ctx.sign(f)
        parts.append(raised(f * side if side else atom("abs", (f,)).poly, e))
    return product(parts)


def maximum(ctx: Context, a: Poly, b: Poly) -> Poly:
    """The greater, if that is evident. Otherwise an atom, with its arguments in a fixed order."""
    if side := ctx.sign(a - b):
        return a if side > 0 else b
    return atom("max", (a, b) if leads_negative(a - b) else (b, a)).poly


def minimum(ctx: Context, a: Poly, b: Poly) -> Poly:
    return apply(ctx, "min", a, b)


def rounded_down(ctx: Context, p: Poly) -> Poly:
    """floor(n + x) = n + floor(x) for an integer n. A floor whose range is one number is that number."""
    whole = total(
        m.poly * (floor(c) if m is UNIT else c) for m, c in p.items() if m is UNIT or ctx.integral(m.poly * c)
    )
    value = atom("floor", (p - whole,)).poly
    low, high = ctx.range(value)
    return whole + (constant(low.num) if low.den == high.den == 1 and low.num == high.num else value)


def log_gamma(ctx: Context, p: Poly, order: int = 0) -> Poly:
    """log(gamma(p)) or a derivative of it, moved by gamma(p + 1) = p*gamma(p) toward a constant term in (0, 1]."""
    n = p.number
    if not order and isinstance(n, int) and 0 < n <= MAX_CLOSED:
        return log(ctx, constant(factorial(n - 1)))

    def step(q: Poly) -> Poly:
        """The value at q + 1 less that at q: log(q), or its derivative of this order."""
        return power(ctx, q, -order) * ((-1) ** (order - 1) * factorial(order - 1)) if order else log(ctx, q)

    shift, steps = ceil(p.coefficient(UNIT)) - 1, []
    while -MAX_UNROLLED < shift < 0:
        steps.append(-step(p))
        p, shift = p + 1, shift + 1
    while 0 < shift < MAX_UNROLLED and ctx.evident(Comparison(p - 1, ">")):  # downward only while it stays positive
        p, shift = p - 1, shift - 1
        steps.append(step(p))
    return total([_GAMMA_VALUES.get((p.number, order), atom("lgamma", (p,), order).poly), *steps])


def binomial(ctx: Context, n: Poly, k: Poly) -> Poly:
    """For natural n and k it is n*(n - 1)*...*(n - k + 1)/k!, which is 0 if k > n.

    If k <= n, it is also binomial(n, n - k), and n!/(k!*(n - k)!).
    """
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
    """sin(p + quarters*pi/2), which is sin(p), cos(p), -sin(p) or -cos(p) as `quarters` is 0, 1, 2 or 3 modulo 4."""
    shift = floor(2 * p.coefficient(_PI))
    p, quarters = p - PI * Fraction(shift, 2), quarters + shift
    if leads_negative(p) and not p.coefficient(_PI):  # sin(u) = sin(pi - u)
        p, quarters = -p, 2 - quarters
    cosine, inner = quarters % 2 == 1, p.lone
    if p in _SQUARED_SINES:
        squared = _SQUARED_SINES[p]
        value = power(ctx, constant(1 - squared if cosine else squared), HALF)
    elif inner and inner.op == "asin":  # its angle lies between -pi/2 and pi/2, where the cosine is >= 0
        (sine,) = inner.args
        value = power(ctx, ONE - sine * sine, HALF) if cosine else sine
    else:
        value = atom("cos" if cosine else "sin", (p,)).poly
    return value if quarters % 4 < 2 else -value


def arctangent(ctx: Context, p: Poly) -> Poly:
    """atan is odd, and is 0 at 0 and pi/4 at 1."""
    if leads_negative(p):
        return -arctangent(ctx, -p)
    return PI * Fraction(1, 4) * p if p in (ZERO, ONE) else atom("atan", (p,)).poly


def arcsine(ctx: Context, p: Poly) -> Poly:
    """asin is odd, and undoes sin from 0 to pi/2."""
    if leads_negative(p):
        return -arcsine(ctx, -p)
    if not p.variables:
        for angle in (*_SQUARED_SINES, PI * HALF):
            if p == wave(ctx, angle, 0):
                return angle
    return atom("asin", (p,)).poly


def erfc(ctx: Context, p: Poly) -> Poly:
    """erfc(-u) = 2 - erfc(u). The argument is made >= 0 if its sign is known, and else takes a fixed one of the two."""
    side = ctx.sign(p)
    if side < 0 or (side == 0 and leads_negative(p)):
        return -atom("erfc", (-p,)).poly + 2
    return atom("erfc", (p,)).poly if p.terms else ONE


def _leaves_sum(a: Atom, e: Rational, index: Atom, nonempty: bool) -> bool:
    """Whether a factor of a sum's term is taken outside."""
    if index in a.variables or a.key.startswith("exp(lgamma"):  # n! stays in its binomial
        return False
    # An empty sum is defined even if its term is not, so only what is always defined may leave one that could be empty.
    return nonempty or (a.op == "var" and e in range(9))


def summation(
    ctx: Context, term: Callable[[Context, Poly], Poly], low: Poly, high: Poly, taken: frozenset[Atom]
) -> Poly:
    """The sum of `term(context, i)` from low to high. `taken` holds the variables that the term mentions.

    A short sum is written out. Any other is linear, so it becomes a sum for each monomial of the term.
    """
    count = (high - low + 1).number
    closed = not (taken or low.variables)
    if isinstance(count, int) and count <= (MAX_CLOSED if closed else MAX_UNROLLED):
        return total(term(ctx, low + j) for j in range(count))
    if ctx.evident(Comparison(low - high, ">")):
        return ZERO
    i, inner = ctx.inside(low, high, taken)
    nonempty, parts = ctx.evident(Comparison(high - low, ">=")), []
    for m, c in term(inner, i.poly).items():
        out = [(a, e) for a, e in m.powers if _leaves_sum(a, e, i, nonempty)]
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
        if not a.bound:
            return atom(a.op, tuple(renamed(arg, old, new) for arg in a.args), a.data)
        index = fresh("#", True, (a.args[0].variables - {a.bound}) | {old, new})  # so that `new` is not captured
        body = renamed(a.args[0], a.bound, index)
        return atom(a.op, tuple(renamed(q, old, new) for q in (body, *a.outer)), index)

    return p if old is new else total(from_powers((moved(a), e) for a, e in m.powers) * c for m, c in p.items())


CONSTRUCTORS: dict[str, Callable[..., Poly]] = {
    "pi": lambda ctx: PI,
    "add": lambda ctx, p, q: p + q,
    "sub": lambda ctx, p, q: p - q,
    "mul": lambda ctx, p, q: p * q,
    "neg": lambda ctx, p: -p,
    "div": lambda ctx, p, q: p * power(ctx, q, -1),
    "base": lambda ctx, p: p,
    "lgamma": log_gamma,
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
    "asin": arcsine,
    "erfc": erfc,
}


def apply(ctx: Context, op: str, *args: Poly) -> Poly:
    """The normal form of a function of the table: by the code above, by its formula, or else as a plain atom."""
    if op in CONSTRUCTORS:
        return CONSTRUCTORS[op](ctx, *args)
    form = row_of(op).form
    if isinstance(form, Formula):
        return of_formula(ctx, form, *args)
    require(op in ATOMS, f"`{op}` has no normal form")
    return atom(op, args).poly


def of_formula(ctx: Context, formula: Formula | int, *args: Poly) -> Poly:
    """A formula of the table, at these arguments."""
    return formula.read(args, constant, partial(apply, ctx)) if isinstance(formula, Formula) else constant(formula)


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
        if index := a.bound:
            body, low, high = a.args
            outer = {old: new for old, new in self.values.items() if index not in old.variables}
            taken = (a.variables - outer.keys()).union(*[new.variables for new in outer.values()])
            return summation(
                self.ctx, lambda c, i: Substitution(c, outer | {index: i})(body), self(low), self(high), taken
            )
        args = tuple(map(self, a.args))
        if a.op == "lgamma":
            return log_gamma(self.ctx, args[0], a.data)
        return atom(a.op, args, a.data).poly if a.op == "opaque" else apply(self.ctx, a.op, *args)
