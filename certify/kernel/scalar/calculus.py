"""Derivatives and one-sided limits."""

from __future__ import annotations

from functools import lru_cache

from ..errors import Rejected, require
from . import normal
from .context import EMPTY, PI, Comparison, Context
from .polynomials import ONE, ZERO, Atom, Monomial, Poly, Rational, atom, from_powers, product, raised, total


@lru_cache(maxsize=1 << 12)
def derivative(p: Poly, v: Atom) -> Poly:
    """dp/dv, where p is smooth: where it is defined, and each root that depends on v has a positive argument."""
    return total([_monomial_derivative(m, v) if v in m.variables else ZERO for m in p.terms], p.terms.values(), p.den)


@lru_cache(maxsize=1 << 13)
def _monomial_derivative(m: Monomial, v: Atom) -> Poly:
    return total(
        from_powers([*m.powers, (a, -1)]) * _atom_derivative(a, v) * e for a, e in m.powers if v in a.variables
    )


def _atom_derivative(a: Atom, v: Atom) -> Poly:
    if a is v:
        return ONE
    x = a.args[0]
    match a.op:
        case "base":
            outer = ONE
        case "exp":
            outer = a.poly
        case "log":
            outer = raised(x, -1)
        case "lgamma":
            outer = atom("lgamma", (x,), a.data + 1).poly
        case "sin" | "cos":
            outer = normal.wave(EMPTY, x, 1 if a.op == "sin" else 2)
        case "atan":
            outer = normal.power(EMPTY, x * x + 1, -1)
        case "erfc":
            outer = normal.exp(EMPTY, -x * x) * raised(PI, -normal.HALF) * -2
        case _:
            raise Rejected(f"{a.op} has no derivative")
    return outer * derivative(x, v)


Order = tuple[Rational, Rational]  # (a, b) stands for t^-a * log(1/t)^b, so that a larger order grows faster
BOUNDED: Order = (0, 0)


def limit(ctx: Context, p: Poly, t: Atom) -> Poly:
    """The finite limit of p as t decreases to 0, where p is defined for all small t > 0 and ctx does not hold t."""
    order, coefficient = _leading(ctx, p, t)
    require(order <= BOUNDED, "the limit may be infinite")
    return coefficient if order == BOUNDED else ZERO


def _leading(ctx: Context, p: Poly, t: Atom) -> tuple[Order, Poly]:
    """An order, and the limit of p divided by it, which may be 0."""
    found: dict[Order, Poly] = {}
    for m, c in p.items():
        order, coefficient = _leading_monomial(ctx, m, t)
        found[order] = found.get(order, ZERO) + coefficient * c
    return max(found.items(), key=lambda pair: pair[0], default=(BOUNDED, ZERO))


def _leading_monomial(ctx: Context, m: Monomial, t: Atom) -> tuple[Order, Poly]:
    a_order: Rational = 0
    b_order: Rational = 0
    exponent, finite = ZERO, []
    for a, e in m.powers:
        if t not in a.variables:
            finite.append(from_powers([(a, e)]))
        elif a is t:
            a_order -= e
        elif a.op == "log" and a.args[0] == t.poly and e.denominator == 1:
            b_order += e
            finite.append(-ONE if e % 2 else ONE)
        elif a.op == "exp":
            exponent += a.args[0] * e
        elif (leading := _leading(ctx, a.args[0], t))[0] > BOUNDED and a.op == "base":
            require(ctx.evident(Comparison(leading[1], "!=")), "a leading coefficient may vanish")
            a_order, b_order = a_order + leading[0][0] * e, b_order + leading[0][1] * e
            finite.append(normal.power(ctx, leading[1], e))
        else:
            value = _atom_limit(ctx, a, *leading)
            require(e > 0 or ctx.evident(Comparison(value, "!=")), "a denominator may tend to 0")
            finite.append(normal.power(ctx, value, e))
    order, rate = _leading(ctx, exponent, t)
    if order <= BOUNDED:
        return (a_order, b_order), product(finite) * normal.exp(ctx, rate if order == BOUNDED else ZERO)
    # The exponential is t^-rate up to a factor t^o(1), or else it outweighs every power of t.
    require(order >= (0, 1), "an exponent grows too slowly to compare")
    require(ctx.evident(Comparison(-rate - (a_order if order == (0, 1) else 0), ">")), "an exponential may diverge")
    return BOUNDED, ZERO


def _atom_limit(ctx: Context, a: Atom, order: Order, coefficient: Poly) -> Poly:
    if order > BOUNDED:
        require(a.op in ("erfc", "atan") and ctx.evident(Comparison(coefficient, "!=")), "an argument may diverge")
        side = ctx.sign(coefficient)
        require(side, "an argument diverges in an unknown direction")
        return ONE * (1 - side) if a.op == "erfc" else PI * normal.HALF * side
    x = coefficient if order == BOUNDED else ZERO
    require(a.op in ("base", "log", "lgamma", "sin", "cos", "atan", "erfc"), f"{a.op} may not be continuous")
    require(a.op not in ("log", "lgamma") or ctx.evident(Comparison(x, ">")), "an argument may tend to 0")
    return normal.log_gamma(ctx, x, a.data) if a.op == "lgamma" else normal.CONSTRUCTORS[a.op](ctx, x)
