"""Derivatives and one-sided limits."""

from __future__ import annotations

from ..errors import Rejected, require
from ..operators import ATOMS, Monotone
from . import normal
from .context import EMPTY, Comparison, Context
from .polynomials import ONE, ZERO, Atom, Monomial, Poly, Rational, atom, from_powers, product, raised, total
from .sequents import domain_facts
from .work import remembered


@remembered(1 << 12)
def derivative(p: Poly, v: Atom) -> Poly:
    """dp/dv, where p is smooth: where each root and function that depends on v is strictly inside its domain."""
    return total([_monomial_derivative(m, v) if v in m.variables else ZERO for m in p.terms], p.terms.values(), p.den)


@remembered(1 << 13)
def _monomial_derivative(m: Monomial, v: Atom) -> Poly:
    return total(
        from_powers([*m.powers, (a, -1)]) * _atom_derivative(a, v) * e for a, e in m.powers if v in a.variables
    )


@remembered(1 << 10)
def _atom_derivative(a: Atom, v: Atom) -> Poly:
    if a is v:
        return ONE
    row = ATOMS.get(a.op)
    if row is None or not row.smooth:
        raise Rejected(f"{a.op} has no derivative")
    x = a.args[0]
    if a.op == "lgamma":
        outer = atom("lgamma", (x,), a.data + 1).poly
    elif a.op == "log":
        outer = raised(x, -1)  # as the table says, but not factored: the bracket stays the one inside the logarithm
    elif row.slopes:
        outer = normal.of_formula(EMPTY, row.slopes[0], x)
    else:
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
    """The orders of the factors add up, and their limits multiply. All exponentials are taken together."""
    pole: Rational = 0  # the order is t^-pole * log(1/t)^logs
    logs: Rational = 0
    exponent, finite = ZERO, []
    for a, e in m.powers:
        if t not in a.variables:
            finite.append(from_powers([(a, e)]))
        elif a is t:
            pole -= e
        elif a.op == "log" and a.args[0] == t.poly and e.denominator == 1:  # log(t) = -log(1/t)
            logs += e
            finite.append(-ONE if e % 2 else ONE)
        elif a.op == "exp":
            exponent += a.args[0] * e
        else:
            order, coefficient = _leading(ctx, a.args[0], t)
            if a.op == "base" and order > BOUNDED:
                require(ctx.evident(Comparison(coefficient, "!=")), "a leading coefficient may vanish")
                pole, logs = pole + order[0] * e, logs + order[1] * e
            else:
                coefficient = _atom_limit(ctx, a, order, coefficient)
                require(e > 0 or ctx.evident(Comparison(coefficient, "!=")), "a denominator may tend to 0")
            finite.append(normal.power(ctx, coefficient, e))
    order, rate = _leading(ctx, exponent, t)
    if order <= BOUNDED:
        return (pole, logs), product(finite) * normal.exp(ctx, rate if order == BOUNDED else ZERO)
    # The exponential is t^-rate up to a factor t^o(1), or else it outweighs every power of t.
    require(order >= (0, 1), "an exponent grows too slowly to compare")
    require(ctx.evident(Comparison(-rate - (pole if order == (0, 1) else 0), ">")), "an exponential may diverge")
    return BOUNDED, ZERO


def _atom_limit(ctx: Context, a: Atom, order: Order, coefficient: Poly) -> Poly:
    """The limit of an atom whose argument has this order and leading coefficient."""
    row = ATOMS.get(a.op)
    if order > BOUNDED:
        limits = row.form.limits if row and isinstance(row.form, Monotone) else None
        if limits is None or not ctx.evident(Comparison(coefficient, "!=")):
            raise Rejected("an argument may diverge")
        side = ctx.sign(coefficient)
        require(side, "an argument diverges in an unknown direction")
        at_minus_infinity, at_infinity = limits
        return normal.of_formula(ctx, at_infinity if side > 0 else at_minus_infinity)
    x = coefficient if order == BOUNDED else ZERO
    require(row and row.smooth, f"{a.op} may not be continuous")
    require(all(map(ctx.evident, domain_facts(ctx, a.op, [x]))), "an argument may tend to 0, or leave the domain")
    return normal.log_gamma(ctx, x, a.data) if a.op == "lgamma" else normal.apply(ctx, a.op, x)
