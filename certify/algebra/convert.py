"""From the kernel's polynomials back to terms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, reduce

from ..kernel.errors import Rejected
from ..kernel.scalar.context import EMPTY, Context
from ..kernel.scalar.factoring import factor
from ..kernel.scalar.polynomials import ONE, Atom, Poly, Rational
from ..kernel.scalar.translation import skeleton, value
from ..kernel.terms import INTEGER, REAL, Term, bind, make, number, rewrite, subterms, variable
from .building import product, shortest, term

LONGEST_CHAIN = 100  # a longer sum is grouped, so that the term does not nest too deeply


def _multiplied(factors: list[Term]) -> Term:
    return reduce(lambda a, b: make("mul", a, b), factors) if factors else number(1)


def _added(parts: list[tuple[bool, Term]]) -> Term:
    """The sum of the terms, less those that are marked as negative."""
    if len(parts) > LONGEST_CHAIN:
        half = len(parts) // 2
        return make("add", _added(parts[:half]), _added(parts[half:]))
    negative, result = parts[0]
    result = make("neg", result) if negative else result
    for negative, t in parts[1:]:
        result = make("sub" if negative else "add", result, t)
    return result


class Converter:
    """An opaque atom holds only a digest of its term. `sources` are terms in which to look for the original."""

    def __init__(self, sources: Iterable[Term] = ()) -> None:
        self.sources = tuple(sources)

    def term(self, p: Poly) -> Term:
        """A term with the value of p, positive parts first. Rejected if an opaque atom is in none of the sources."""
        if not p.terms:
            return number(0)
        if (a := (-p).lone) and a.op == "floor":
            return make("ceil", self.term(-a.args[0]))
        parts = []
        for m, c in sorted(p.items(), key=lambda pair: pair[1] < 0):
            above = [self._power(a, e) for a, e in m.powers if e > 0]
            below = [self._power(a, -e) for a, e in m.powers if e < 0]
            if abs(c.numerator) != 1:
                above.insert(0, number(abs(c.numerator)))
            if c.denominator != 1:
                below.insert(0, number(c.denominator))
            parts.append((c < 0, make("div", _multiplied(above), _multiplied(below)) if below else _multiplied(above)))
        return _added(parts)

    def _power(self, a: Atom, e: Rational) -> Term:
        if a.op == "exp":
            return make("e") if a.args[0] * e == ONE else make("exp", self.term(a.args[0] * e))
        t = self.atom(a)
        return t if e == 1 else make("sqrt", t) if 2 * e == 1 else make("pow", t, term(e))

    def atom(self, a: Atom) -> Term:
        args = [self.term(arg) for arg in a.args]
        if a.op == "var":
            return variable(a.data[0], INTEGER if a.data[1] else REAL)
        if a.op == "sum":
            bound = bind("sum", self.atom(a.data), *args)
            return make("sum", *bound.args, data=(bound.name.replace("#", "j"), INTEGER))
        if a.op == "lgamma":
            return self.polygamma(a.data, args[0]) if a.data else make("log", make("gamma", *args))
        if a.op == "opaque":
            return self.opaque(a, args)
        return args[0] if a.op == "base" else make(a.op, *args)

    def polygamma(self, order: int, x: Term) -> Term:
        raise Rejected("the language has no name for a derivative of log(gamma(x))")

    def opaque(self, a: Atom, args: list[Term]) -> Term:
        for t in subterms(*self.sources):
            if not t.loose and t.sort.name == a.data[1] and skeleton(t)[0] == a.data[0]:
                places = zip(skeleton(t)[1], args, strict=True)
                values = {old: new for old, new in places if old.sort == REAL or new.sort == INTEGER}
                return rewrite(t, lambda u, _: values.get(u))  # noqa: B023
        raise Rejected("the polynomial has no closed form")


@lru_cache(maxsize=1 << 12)
def term_of(p: Poly, *sources: Term) -> Term:
    """A term with the value of p. Its opaque atoms, if it has any, must come from the sources."""
    return term(p.number) if p.number is not None else Converter(sources).term(p)


def tidy(t: Term, ctx: Context = EMPTY) -> Term:
    """The shortest of the term, its normal form and its factored form. An integer stays an integer."""
    try:
        p = value(ctx, t)
        content, powers = factor(p)
        forms = [term_of(p, t), product(content, ((term_of(f, t), e) for f, e in powers)), t]
    except Rejected:
        return t
    return shortest(form for form in forms if t.sort == REAL or form.sort == INTEGER)
