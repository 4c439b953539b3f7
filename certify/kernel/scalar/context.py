"""What is known at a point of a proof, and what follows from it at a glance.

A fact says that a polynomial is defined and stands in a relation to 0. The ranges below hold at each point of
the context at which the polynomial asked about is defined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from ..errors import Rejected
from . import intervals as iv
from .enclosures import evaluate, precision
from .intervals import LINE, Interval
from .polynomials import ONE, UNIT, ZERO, Atom, Monomial, Poly, Rational, atom, fresh, ratio
from .work import spend

RELATIONS = (">=", ">", "=", "!=")
_VALUES = {">=": iv.NONNEGATIVE, ">": iv.POSITIVE, "=": iv.between(0, 0), "!=": LINE}


class Comparison(NamedTuple):
    poly: Poly
    relation: str

    @property
    def variables(self) -> frozenset[Atom]:
        return self.poly.variables

    @property
    def negated(self) -> Comparison:
        if self.relation in ("=", "!="):
            return Comparison(self.poly, "=" if self.relation == "!=" else "!=")
        return Comparison(-self.poly, ">" if self.relation == ">=" else ">=")


class Either(NamedTuple):
    """All the statements of at least one option hold. The other options may be undefined."""

    options: tuple[tuple[Comparison | Either, ...], ...]

    @property
    def variables(self) -> frozenset[Atom]:
        return frozenset().union(*[s.variables for option in self.options for s in option])


Known = Comparison | Either
ABSURD = Comparison(ZERO, ">")


class Context:
    """Statements, and the bounds on monomials that they give. Start from `EMPTY`, and `add`."""

    __slots__ = ("_ranges", "absurd", "bounds", "links", "memo", "nonzero", "statements", "variables")

    def __init__(self, bounds: dict[Atom | Monomial, Interval]) -> None:
        self.statements: tuple[Known, ...] = ()
        self.variables: frozenset[Atom] = frozenset()
        self.bounds = bounds
        self.links: tuple[Comparison, ...] = ()  # the facts that tie several monomials together
        self.nonzero: frozenset[Poly] = frozenset()
        self.absurd = False
        self._ranges: dict[Atom | Monomial | Poly, Interval] = {}
        self.memo: dict[object, Poly] = {}  # normal forms

    def add(self, statements: Iterable[Known]) -> Context:
        for statement in statements:
            self = _extended(self, statement)
        return self

    def range(self, p: Poly) -> Interval:
        """Interval evaluation of p, and of p less a multiple of each fact that shares two monomials with it."""
        found = self._ranges.get(p)
        if found is None:
            spend(len(p.terms) + len(self.links) // 2)
            if len(self._ranges) > 20_000:  # a common context lives as long as the process
                self._ranges, self.memo = {}, {}
            found = self._sum(p.terms.items(), p.den)
            for q, relation in self.links if len(p.terms) > 1 else ():
                shared = [m for m in q.terms if m in p.terms and m is not UNIT]
                if len(shared) < 2 or q.depth > p.depth:  # a deeper fact may hold p itself
                    continue
                for c, d in dict.fromkeys([(p.terms[m], q.terms[m]) for m in shared[:4]]):
                    c, d = (c, d) if d > 0 else (-c, -d)
                    rest = ((m, p.terms.get(m, 0) * d - q.terms.get(m, 0) * c) for m in p.terms | q.terms)
                    found = iv.meet(found, iv.add(self._sum(rest, p.den * d), iv.scale(_VALUES[relation], c)))
            if not p.variables and not iv.holds(found, "!=") and p.number is None:
                found = iv.meet(found, _closed_range(p))
            if (found[0][0] == 0 or found[1][0] == 0) and self._is_nonzero(p):
                found = iv.meet(found, iv.POSITIVE if found[0][0] == 0 else iv.scale(iv.POSITIVE, -1))
            self._ranges[p] = found
        return found

    def evident(self, fact: Comparison) -> bool:
        p, relation = fact
        return self.absurd or iv.holds(self.range(p), relation) or (relation == "!=" and self._is_nonzero(p))

    def sign(self, p: Poly) -> int:
        """1 if p >= 0 is evident, -1 if p <= 0 is, and otherwise 0."""
        return iv.sign(self.range(p))

    def integral(self, p: Poly) -> bool:
        """Whether p evidently takes only integer values."""
        return p.den == 1 and all(self._whole(a, e) for m in p.terms for a, e in m.powers)

    def inside(self, low: Poly, high: Poly, taken: frozenset[Atom]) -> tuple[Atom, Context]:
        """A new index, and this context with the index between the limits."""
        i = fresh("i", True, self.variables | taken | low.variables | high.variables)
        return i, self.add([Comparison(i.poly - low, ">="), Comparison(high - i.poly, ">=")])

    def _whole(self, a: Atom, e: Rational) -> bool:
        if e < 0 or e.denominator != 1:
            return False
        if a.op == "exp" and len(a.args[0].terms) == 1:  # a factorial, or a natural power of an integer
            ((m, c),) = a.args[0].items()
            logs = [b for b, k in m.powers if k == 1 and (b.op == "log" or (b.op, b.data) == ("lgamma", 0))]
            others = [(b, k) for b, k in m.powers if b not in logs]
            natural = c == 1 and all(self._whole(b, k) and self.sign(b.poly) > 0 for b, k in others)
            return natural and len(logs) == 1 and self.integral(logs[0].args[0])
        if a.op in ("var", "opaque"):
            return a.data[1] in (True, "integer")
        spend(1)
        return a.op in ("floor", "binomial") or (a.op in ("abs", "max") and all(map(self.integral, a.args)))

    def _is_nonzero(self, p: Poly) -> bool:
        spend(1)
        if p.primitive in self.nonzero:
            return True
        return len(p.terms) == 1 and all(
            e < 0
            or a.poly in self.nonzero
            or iv.holds(self._atom(a), "!=")
            or (a.op in ("base", "abs", "pow") and self.evident(Comparison(a.args[0], "!=")))
            for a, e in next(iter(p.terms)).powers
        )

    def _sum(self, terms: Iterable[tuple[Monomial, int]], den: int) -> Interval:
        result = _VALUES["="]
        for m, c in terms:
            if c:
                result = iv.add(result, iv.scale(self._ranges.get(m) or self._monomial(m), c))
                if not (result[0][1] or result[1][1]):
                    return LINE
        return result if den == 1 else iv.scale(result, 1, den)

    def _monomial(self, m: Monomial) -> Interval:
        result = _JUST_ONE
        for a, e in m.powers:
            x = self._atom(a)
            if e != 1:
                x = iv.power(x, e)
                x = iv.meet(x, iv.POSITIVE) if x[0][0] == 0 and a.poly in self.nonzero else x
            result = x if result is _JUST_ONE else iv.multiply(result, x)
        self._ranges[m] = result = iv.meet(result, self.bounds[m]) if m in self.bounds else result
        return result

    def _atom(self, a: Atom) -> Interval:
        found = self._ranges.get(a)
        if found is None:
            found = self.bounds.get(a, LINE)
            if a.op != "var":
                found = iv.meet(found, iv.shortened(self._function(a)))
            self._ranges[a] = found = iv.whole(found) if self._whole(a, 1) else found
        return found

    def _function(self, a: Atom) -> Interval:
        if a.op == "pi":
            return _closed_range(a.poly)
        if a.op == "opaque":
            return iv.NONNEGATIVE if a.data[1] == "extended" else LINE
        if a.op == "sum":  # it has the sign of its terms; what is known of the index's namesake must not be used
            body, low, high = a.args
            bounds = {m: x for m, x in self.bounds.items() if a.data not in m.variables}
            side = Context(bounds | {a.data: (self.range(low)[0], self.range(high)[1])}).sign(body)
            return iv.scale(iv.NONNEGATIVE, side) if side else LINE
        x, *others = map(self.range, a.args)
        if a.op == "pow":
            return iv.NONNEGATIVE if x[0][0] >= 0 else iv.between(-1, 1) if a.args[0] == -ONE else LINE
        if a.op == "lgamma":
            if a.data:
                return iv.image("digamma", x) if a.data == 1 else iv.scale(iv.POSITIVE, -1 if a.data % 2 else 1)
            return iv.meet(iv.image("lgamma", x), iv.NONNEGATIVE if self.integral(a.args[0]) else LINE)
        if a.op in _DIRECT:
            return _DIRECT[a.op](x, *others)
        return x if a.op == "base" else iv.NONNEGATIVE if a.op == "binomial" else iv.image(a.op, x)

    def _narrow(self, fact: Comparison) -> frozenset[Atom]:
        """Bound each monomial of a fact by its other terms. Gives the variables whose bounds may have moved."""
        moved: frozenset[Atom] = frozenset()
        terms = fact.poly.terms
        spend(len(terms))
        # Of an inequality, only a term that is alone in being unbounded above can learn anything.
        wild = [m for m, c in terms.items() if not (self._ranges.get(m) or self._monomial(m))[c > 0][1]]
        for m, c in terms.items():
            if m is UNIT or (len(terms) > 8 and wild != [m]) or (wild not in ([], [m]) and fact.relation != "="):
                continue
            rest = self._sum(((n, -d) for n, d in terms.items() if n is not m), 1)
            bound = iv.scale(iv.add(rest, _VALUES[fact.relation]), 1 if c > 0 else -1, abs(c))
            if (bound[0][1] or bound[1][1]) and self._bound(m, iv.shortened(bound)):
                moved |= m.variables
        return moved

    def _bound(self, m: Monomial, bound: Interval) -> bool:
        old = self._ranges.get(m) or self._monomial(m)
        new = iv.meet(old, bound)
        if new == old:
            return False
        self.absurd |= iv.is_empty(new)
        self.bounds[m] = new
        if len(m.powers) == 1:
            ((a, e),) = m.powers
            if e != 1:  # solve for |a|, then for a
                size = iv.power(iv.absolute(new), ratio(1, e))
                side = 1 if e.denominator != 1 else iv.sign(new if e % 2 else self._atom(a))
                new = iv.scale(size, side) if side else (iv.scale(size, -1)[0], size[1])
            self.bounds[a] = new = iv.meet(self._atom(a), new)
            self.absurd |= self._whole(a, 1) and iv.is_empty(iv.whole(new))
        self._ranges = {}
        return True


_JUST_ONE = iv.between(1, 1)
_DIRECT: dict[str, Callable[..., Interval]] = {"abs": iv.absolute, "floor": iv.floor, "max": iv.maximum}
EMPTY = Context({})
PI = atom("pi").poly


@lru_cache(maxsize=1 << 10)
def _closed_range(p: Poly) -> Interval:
    for bits in (iv.BITS, 400, 4000):
        try:
            with precision(bits):
                found = iv.of_ball(evaluate(p, {}))
        except Rejected:
            found = LINE
        spend(1)  # a refusal must not be cached as a wide range
        if iv.holds(found, "!="):
            break
    return found


def _tightened(context: Context, fact: Comparison) -> Comparison:
    """The fact in lowest terms, with its constant rounded if the rest is an integer."""
    p, relation = fact.poly.primitive, fact.relation
    step = gcd(*[c for m, c in p.terms.items() if m is not UNIT])
    if not step or relation == "!=" or not context.integral(p):
        return Comparison(p, relation)
    c = p.terms.get(UNIT, 0)
    if relation == "=":
        return ABSURD if c % step else Comparison(p, relation)
    return Comparison((p - c + (c - (relation == ">")) // step * step).primitive, ">=")


@lru_cache(maxsize=1 << 12)
def _extended(parent: Context, statement: Known) -> Context:
    if isinstance(statement, Either):
        possible = [
            o for o in statement.options if not any(parent.evident(f.negated) for f in o if isinstance(f, Comparison))
        ]
        if len(possible) < 2:
            return parent.add(possible[0] if possible else [ABSURD])
        if any(all(isinstance(f, Comparison) and parent.evident(f) for f in option) for option in possible):
            return parent
        statement = Either(tuple(possible))
    else:
        statement = _tightened(parent, statement)
        if statement.poly.number is not None and parent.evident(statement):
            return parent
    if parent.absurd or statement in parent.statements:
        return parent
    spend(len(parent.statements) // 8)
    context = Context(dict(parent.bounds))
    context.statements, context.variables = (*parent.statements, statement), parent.variables | statement.variables
    context.links, context.nonzero = parent.links, parent.nonzero
    if isinstance(statement, Comparison):
        p, relation = statement
        context.absurd = parent.evident(statement.negated)
        if relation == "!=":
            context.nonzero |= {p, -p}
            if parent.sign(p):
                return parent.add([Comparison(p * parent.sign(p), ">")])
        elif moved := context._narrow(statement):
            for link in reversed(parent.links):
                if not moved.isdisjoint(link.variables):
                    moved |= context._narrow(link)
        if relation != "!=" and len(p.terms) > 1 + (UNIT in p.terms):
            context.links += (statement,)
        context._ranges = {}
    return context
