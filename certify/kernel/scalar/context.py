"""What is known at a point of a proof, and what follows from it at a glance.

A fact says that a polynomial is defined and stands in a relation to 0. The ranges below hold at each point of
the context at which the polynomial asked about is defined.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd
from typing import NamedTuple

from ..errors import tentatively
from ..operators import ATOMS
from . import intervals as iv
from .enclosures import evaluate, precision
from .intervals import LINE, Interval
from .polynomials import ONE, UNIT, ZERO, Atom, Monomial, Poly, Rational, atom, fresh, ratio
from .work import CLEARERS, remembered, spend

RELATIONS = (">=", ">", "=", "!=")
_VALUES = {">=": iv.NONNEGATIVE, ">": iv.POSITIVE, "=": iv.between(0, 0), "!=": LINE}
_JUST_ONE = iv.between(1, 1)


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

    def forget(self) -> None:
        self._ranges, self.memo = {}, {}

    def range(self, p: Poly) -> Interval:
        """An interval that holds p's values."""
        found = self._ranges.get(p)
        if found is None:
            spend(len(p.terms) + len(self.links) // 2)
            if len(self._ranges) > 20_000:  # a common context lives as long as the process
                self.forget()
            found = self._sum(p.terms.items(), p.den)
            if len(p.terms) > 1:
                for link in self.links:
                    found = self._with_link(p, link, found)
            if not p.variables and not iv.holds(found, "!=") and p.number is None:
                found = iv.meet(found, _closed_range(p))
            if (found.low.num == 0 or found.high.num == 0) and self._is_nonzero(p):
                found = iv.meet(found, iv.POSITIVE if found.low.num == 0 else iv.NEGATIVE)
            self._ranges[p] = found
        return found

    def _with_link(self, p: Poly, link: Comparison, found: Interval) -> Interval:
        """Narrow p's range by a fact about q that shares two monomials with it: p = (p - t*q) + t*q for every t.

        Each t that is tried cancels a shared monomial. With x - y > 0 and t = 2, 2*x - 2*y + 1 is 1 + 2*(x - y) > 1.
        """
        q = link.poly
        shared = [m for m in q.terms if m in p.terms and m is not UNIT]
        if len(shared) < 2 or q.depth > p.depth:  # a deeper fact may hold p itself
            return found
        for c, d in dict.fromkeys([(p.terms[m], q.terms[m]) for m in shared[:4]]):
            if d < 0:
                c, d = -c, -d
            # t is c/(d*p.den). Only q's sign is known, so of t only the sign of c matters in t*q.
            rest = ((m, p.terms.get(m, 0) * d - q.terms.get(m, 0) * c) for m in p.terms | q.terms)
            found = iv.meet(found, iv.add(self._sum(rest, p.den * d), iv.scale(_VALUES[link.relation], c)))
        return found

    def evident(self, fact: Comparison) -> bool:
        """Whether the fact holds at each point of the context at which its polynomial is defined."""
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
        """Whether a^e is evidently an integer."""
        if e < 0 or e.denominator != 1:
            return False
        if a.op == "var":
            return bool(a.data[1])
        if a.op == "opaque":
            return bool(a.data[1] == "integer")
        if a.op == "exp" and len(a.args[0].terms) == 1:
            return self._whole_exponential(a.args[0])
        spend(1)
        sort = ATOMS[a.op].sort if a.op in ATOMS and a.op != "base" else "real"
        return sort == "integer" or (sort == "keeps_integers" and all(map(self.integral, a.args)))

    def _whole_exponential(self, exponent: Poly) -> bool:
        """For a natural k and an integer n > 0, exp(k*log(n)) = n^k and exp(k*lgamma(n)) = (n - 1)!^k are integers."""
        ((m, c),) = exponent.items()
        logs = [b for b, k in m.powers if k == 1 and (b.op == "log" or (b.op, b.data) == ("lgamma", 0))]
        others = [(b, k) for b, k in m.powers if b not in logs]
        natural = c == 1 and all(self._whole(b, k) and self.sign(b.poly) > 0 for b, k in others)
        return natural and len(logs) == 1 and self.integral(logs[0].args[0])

    def _is_nonzero(self, p: Poly) -> bool:
        """Whether p is a multiple of what is known not to be 0, or a product of such powers."""
        spend(1)
        if p.primitive in self.nonzero:
            return True
        return len(p.terms) == 1 and all(e < 0 or self._is_nonzero_atom(a) for a, e in next(iter(p.terms)).powers)

    def _is_nonzero_atom(self, a: Atom) -> bool:
        if a.poly in self.nonzero or iv.holds(self._atom(a), "!="):
            return True
        return a.op in ("base", "abs", "pow") and self.evident(Comparison(a.args[0], "!="))  # 0 only if that is

    def _sum(self, terms: Iterable[tuple[Monomial, int]], den: int) -> Interval:
        return iv.combination(((self._ranges.get(m) or self._monomial(m), c) for m, c in terms if c), den)

    def _monomial(self, m: Monomial) -> Interval:
        """The product of the ranges of the powers, within the monomial's own bound."""
        result = self._ranges.get(m)
        if result is not None:
            return result
        result = _JUST_ONE
        for a, e in m.powers:
            x = self._atom(a)
            if e != 1:
                x = iv.power(x, e)
                if x.low.num == 0 and a.poly in self.nonzero:
                    x = iv.meet(x, iv.POSITIVE)
            result = x if result is _JUST_ONE else iv.multiply(result, x)
        if m in self.bounds:
            result = iv.meet(result, self.bounds[m])
        self._ranges[m] = result
        return result

    def _atom(self, a: Atom) -> Interval:
        found = self._ranges.get(a)
        if found is None:
            found = self.bounds.get(a, LINE)
            if a.op != "var":
                found = iv.meet(found, iv.shortened(self._function(a)))
            if self._whole(a, 1):
                found = iv.whole(found)
            self._ranges[a] = found
        return found

    def _function(self, a: Atom) -> Interval:
        """The range of an atom, from those of its arguments."""
        if a.op == "pi":
            return _closed_range(a.poly)
        if a.op == "opaque":
            return iv.NONNEGATIVE if a.data[1] == "extended" else LINE
        if a.bound:
            return self._range_of_sum(a.bound, *a.args)
        x, *others = map(self.range, a.args)
        match a.op:
            case "max":
                return iv.maximum(x, others[0])
            case "binomial":
                return iv.NONNEGATIVE
            case "pow" if x.low.num >= 0:
                return iv.NONNEGATIVE
            case "pow":
                return iv.between(-1, 1) if a.args[0] == -ONE else LINE
            case "lgamma" if a.data == 0:  # at an integer n it is log((n - 1)!) >= 0
                return iv.meet(iv.image("lgamma", x), iv.NONNEGATIVE if self.integral(a.args[0]) else LINE)
            case "lgamma" if a.data == 1:
                return iv.image("digamma", x)
            case "lgamma":  # the derivative of order n >= 2 is (-1)^n*(n - 1)! times the sum of 1/(x + k)^n
                return iv.NEGATIVE if a.data % 2 else iv.POSITIVE
        return iv.image(a.op, x)

    def _range_of_sum(self, index: Atom, body: Poly, low: Poly, high: Poly) -> Interval:
        """A sum has the sign of its terms, and may be empty. What is known of the index's namesake is not used."""
        bounds = {m: x for m, x in self.bounds.items() if index not in m.variables}
        side = Context(bounds | {index: Interval(self.range(low).low, self.range(high).high)}).sign(body)
        return iv.scale(iv.NONNEGATIVE, side) if side else LINE

    def _narrow(self, fact: Comparison) -> frozenset[Atom]:
        """Bound each monomial of a fact by its other terms. Gives the variables whose bounds may have moved.

        If c*m + rest takes a value v that the relation allows, then m = (v - rest)/c.
        """
        moved: frozenset[Atom] = frozenset()
        terms = fact.poly.terms
        spend(len(terms))
        unbounded = [m for m, c in terms.items() if not self._bounded_above(m, c)]
        for m, c in terms.items():
            # An inequality bounds a term only if all the others are bounded above. A long fact is tried only once.
            worthwhile = unbounded == [m] or (len(terms) <= 8 and (not unbounded or fact.relation == "="))
            if m is UNIT or not worthwhile:
                continue
            less_rest = self._sum(((n, -d) for n, d in terms.items() if n is not m), 1)
            bound = iv.scale(iv.add(less_rest, _VALUES[fact.relation]), 1 if c > 0 else -1, abs(c))
            if (bound.low.den or bound.high.den) and self._bound(m, iv.shortened(bound)):
                moved |= m.variables
        return moved

    def _bounded_above(self, m: Monomial, c: int) -> bool:
        x = self._monomial(m)
        return x.high.finite if c > 0 else x.low.finite

    def _bound(self, m: Monomial, bound: Interval) -> bool:
        """Record that the monomial lies in the interval, and say whether that is news."""
        old = self._monomial(m)
        new = iv.meet(old, bound)
        if new == old:
            return False
        self.absurd |= iv.is_empty(new)
        self.bounds[m] = new
        if len(m.powers) == 1:
            ((a, e),) = m.powers
            own = self.bounds[a] = iv.meet(self._atom(a), new if e == 1 else self._solved(a, e, new))
            self.absurd |= self._whole(a, 1) and iv.is_empty(iv.whole(own))
        self._ranges = {}
        return True

    def _solved(self, a: Atom, e: Rational, power: Interval) -> Interval:
        """The range of a, from that of a^e. First |a| = |a^e|^(1/e), and then the sign, if it is known."""
        size = iv.power(iv.absolute(power), ratio(1, e))
        if e.denominator != 1:
            return size  # a root needs a >= 0
        side = iv.sign(power if e % 2 else self._atom(a))  # an odd power has the sign of a
        return iv.scale(size, side) if side else Interval(iv.scale(size, -1).low, size.high)


EMPTY = Context({})
CLEARERS.append(EMPTY.forget)
PI = atom("pi").poly


@remembered(1 << 10)
def _closed_range(p: Poly) -> Interval:
    """The value of a polynomial with no variable, at rising precision until its sign is known."""
    for bits in (iv.BITS, 400, 4000):
        found = LINE
        with tentatively(), precision(bits):
            found = iv.of_ball(evaluate(p, {}))
        if iv.holds(found, "!="):
            break
    return found


def _tightened(context: Context, fact: Comparison) -> Comparison:
    """The fact in lowest terms, with its constant rounded if the rest is an integer.

    Write it as step*n + c, where n is an integer and `step` is the greatest common divisor of the other coefficients.
    It can be 0 only if step divides c. It is > 0 just if step*n + c - 1 >= 0. And step*n + c >= 0 just if
    n + floor(c/step) >= 0. So 2*n - 3 > 0 becomes 2*n - 4 >= 0, which is n - 2 >= 0.
    """
    p, relation = fact.poly.primitive, fact.relation
    step = gcd(*[c for m, c in p.terms.items() if m is not UNIT])
    if not step or relation == "!=" or not context.integral(p):
        return Comparison(p, relation)
    c = p.terms.get(UNIT, 0)
    if relation == "=":
        return ABSURD if c % step else Comparison(p, relation)
    weak = c - 1 if relation == ">" else c
    return Comparison((p - c + weak // step * step).primitive, ">=")


def _fails(context: Context, option: tuple[Known, ...]) -> bool:
    return any(isinstance(known, Comparison) and context.evident(known.negated) for known in option)


def _is_no_news(context: Context, option: tuple[Known, ...]) -> bool:
    return all(isinstance(known, Comparison) and context.evident(known) for known in option)


@remembered(1 << 12)
def _extended(parent: Context, statement: Known) -> Context:
    """The context with one more statement. To leave out a statement is always sound."""
    if isinstance(statement, Either):
        possible = [option for option in statement.options if not _fails(parent, option)]
        if len(possible) < 2:
            return parent.add(possible[0] if possible else [ABSURD])
        if any(_is_no_news(parent, option) for option in possible):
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
    if isinstance(statement, Either):
        return context

    p, relation = statement
    context.absurd = parent.evident(statement.negated)
    if relation == "!=":
        if side := parent.sign(p):  # p >= 0 and p != 0 give p > 0
            return parent.add([Comparison(p * side, ">")])
        context.nonzero |= {p, -p}
        return context
    if moved := context._narrow(statement):
        for link in reversed(parent.links):  # one pass, newest first, over the facts that may now say more
            if not moved.isdisjoint(link.variables):
                moved |= context._narrow(link)
    if sum(m is not UNIT for m in p.terms) > 1:
        context.links += (statement,)
    context._ranges = {}
    return context
