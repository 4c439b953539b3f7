"""Terms as polynomials in named unknowns, so that integrands can be matched monomial by monomial.

This only guides the search. Whatever it suggests is proved afterwards from the terms as they were written.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from ....algebra.building import minus, plus, product, times
from ....algebra.convert import term_of
from ....algebra.polys import cancelled, coefficient_of, is_linear_in
from ....kernel.logic.functions import spine
from ....kernel.scalar.context import EMPTY, Comparison
from ....kernel.scalar.factoring import factor
from ....kernel.scalar.normal import Substitution, power
from ....kernel.scalar.polynomials import ONE, UNIT, ZERO, Atom, Poly, Rational, from_powers, raised, total
from ....kernel.scalar.translation import atom_of, value
from ....kernel.sorts import VEC
from ....kernel.terms import BINDERS, INTEGER, SCALARS, Term, make, number, substitute, variable
from ..lemmas import call
from .shapes import arguments, gap, is_comparison, two_values

Split = dict[Poly, Poly]  # a constant coefficient for each monomial that varies, and for ONE
Combination = list[tuple[Term, Term]]  # coefficients with vectors


def _divides_by_sum(p: Poly) -> bool:
    return len(p.terms) > 1 and any(a.op == "base" and e < 0 for m in p.terms for a, e in m.powers)


def _is_never_negative(t: Term) -> bool:
    """Whether t is a probability, or the sum or the mean of something that plainly is not negative."""
    if t.op in ("sum", "fun"):
        return _is_never_negative(t.args[0])
    if args := arguments(t, "mean"):
        return _is_never_negative(args[1])
    is_square = t.op == "pow" and t.args[1] is number(2)
    return is_square or t.op in ("abs", "exp") or any(arguments(t, name) for name in ("Pr", "indicator", "norm"))


class Expansion:
    """Multiplies out inner products and indicators, and names every other term that is not arithmetic."""

    def __init__(self, is_central: Callable[[Term], bool] = lambda _: False) -> None:
        """In an inner product, a matrix is moved off a vector that `is_central` and onto one that is not."""
        self.ctx, self._is_central = EMPTY, is_central
        self._depends: dict[tuple[Atom, Term], bool] = {}
        self._splits: dict[tuple[Poly, Term], Split] = {}
        self.terms: dict[Atom, Term] = {}  # what each name stands for
        self.two_valued: dict[Atom, tuple[Poly, Poly]] = {}
        self._names: dict[Poly, Term] = {}
        self._squares: dict[Atom, Poly] = {}  # of the norms of combinations
        self._vectors: dict[Poly, Term] = {}
        self._named: dict[Term, Term] = {}

    def poly(self, t: Term) -> Poly:
        return self.reduced(value(self.ctx, self.named(t)))

    def term(self, p: Poly) -> Term:
        t = term_of(p)
        if _divides_by_sum(p):  # one fraction reads better, and is quicker to show defined
            content, powers = factor(p)
            t = product(content, ((term_of(f), e) for f, e in powers))
        return substitute(t, {v: self.terms[atom_of(v)] for v in t.free if atom_of(v) in self.terms})

    def sources(self, p: Poly) -> dict[Atom, Term]:
        """The named terms in p, in a fixed order."""
        return {a: t for a, t in self.terms.items() if a in p.variables}

    def depends(self, a: Atom, x: Term) -> bool:
        if (a, x) not in self._depends:
            if a.op != "var":
                found = any(self.depends(b, x) for b in a.variables)
            else:
                found = x in self.terms[a].free if a in self.terms else x.sort in SCALARS and a is atom_of(x)
            self._depends[a, x] = found
        return self._depends[a, x]

    def split(self, p: Poly, x: Term) -> Split:
        """p as a combination of monomials that depend on x."""
        if (p, x) not in self._splits:
            groups: dict[Poly, list[Poly]] = {}
            for m, c in p.items():
                varying = from_powers(pair for pair in m.powers if self.depends(pair[0], x))
                fixed = from_powers(pair for pair in m.powers if not self.depends(pair[0], x))
                groups.setdefault(varying, []).append(fixed * c)
            found = {key: self.simplified(total(group)) for key, group in groups.items()}
            self._splits[p, x] = {key: coefficient for key, coefficient in found.items() if coefficient.terms}
        return dict(self._splits[p, x])

    def learn(self, formulas: Iterable[Term]) -> None:
        """Take note of simple bounds, and of the terms that have only two values."""
        for formula in formulas:
            if is_comparison(formula) and formula.op != "ne" and min(side.depth for side in formula.args) < 2:
                difference, relation = gap(formula)
                p = self.poly(difference)
                if len(p.terms) <= 2 and p.variables and relation != "eq":
                    self.ctx = self.ctx.add([Comparison(p, ">" if relation == "gt" else ">=")])
            elif (choice := two_values(formula)) and (name := self.poly(choice[0]).lone):
                self.two_valued[name] = self.poly(choice[1]), self.poly(choice[2])

    def reduced(self, p: Poly) -> Poly:
        """p with no square of a combination's norm, and affine in each unknown that has two values."""
        if not p.variables.isdisjoint(self._squares):
            p = total(self._without_squares(m.powers) * c for m, c in p.items())
        for name, (a, b) in self.two_valued.items():
            if name in p.variables and any(
                name in x.variables and (x is not name or e != 1) for m in p.terms for x, e in m.powers
            ):
                at_a, at_b = (Substitution(self.ctx, {name: end})(p) for end in (a, b))
                p = at_a + (at_b - at_a) * (name.poly - a) * power(self.ctx, b - a, -1)
        return p

    def _without_squares(self, powers: Iterable[tuple[Atom, Rational]]) -> Poly:
        result = ONE
        for a, e in powers:
            if a in self._squares and isinstance(e, int) and e >= 2:
                result = result * raised(self._squares[a], e // 2) * raised(a.poly, e % 2)
            else:
                result = result * from_powers([(a, e)])
        return result

    def at(self, p: Poly, a: Atom, value: Poly) -> Poly:
        return Substitution(self.ctx, {a: value})(p)

    def quotient(self, p: Poly, q: Poly) -> Poly:
        return self.simplified(p * power(self.ctx, q, -1))

    def simplified(self, p: Poly) -> Poly:
        """p in lowest terms, if it divides by a sum."""
        return cancelled(self.ctx, p) if _divides_by_sum(p) else p

    def sign(self, p: Poly) -> int:
        """The sign that p is known to have, or else the one that it has if its unknowns are positive; or 0."""
        if known := self.ctx.sign(p):
            return known
        signs = {1 if c > 0 else -1 for c in p.terms.values()}
        return signs.pop() if len(signs) == 1 else 0

    # ---- Naming

    def named(self, t: Term) -> Term:
        if t not in self._named:
            self._named[t] = self._expanded(t)
        return self._named[t]

    def _name(self, t: Term, key: Poly | None = None, nonnegative: bool = False) -> Term:
        key = value(EMPTY, t) if key is None else key
        if key not in self._names:
            name = self._names[key] = variable(f"§{len(self._names):03}", t.sort)
            self.terms[atom_of(name)] = t
            if nonnegative:
                self.ctx = self.ctx.add([Comparison(atom_of(name).poly, ">=")])
        return self._names[key]

    def _expanded(self, t: Term) -> Term:
        if args := arguments(t, "inner"):
            return self._inner(*args)
        if args := arguments(t, "sq"):
            return self._inner(args[0], args[0])
        if args := arguments(t, "norm"):
            return self._norm(args[0])
        if args := arguments(t, "indicator"):
            return self._indicator(args[0])
        if t.op == "apply" or t.op in BINDERS:
            return self._name(t, nonnegative=_is_never_negative(t))
        if t.op == "pow" and t.args[1].sort == INTEGER and t.args[1].free:
            base, exponent = map(self.named, t.args)
            if shift := int(value(EMPTY, exponent).coefficient(UNIT)):  # so that q^(n + 1) is q*q^n
                return times(make("pow", base, minus(exponent, shift)), make("pow", base, number(shift)))
        return make(t.op, *map(self.named, t.args)) if t.args else t

    def _indicator(self, event: Term) -> Term:
        match event.op:
            case "not":
                return minus(1, self._indicator(event.args[0]))
            case "and":
                return times(*map(self._indicator, event.args))
            case "or":
                first, second = map(self._indicator, event.args)
                return minus(plus(first, second), times(first, second))
            case "ne":
                return minus(1, self._indicator(make("eq", *event.args)))
            case "gt":
                return minus(1, self._indicator(make("le", *event.args)))
            case "ge":
                return self._indicator(make("le", *reversed(event.args)))
            case "lt":
                return self._indicator(make("gt", *reversed(event.args)))
        name = self._name(call("indicator", event), nonnegative=True)
        if atom_of(name) not in self.two_valued:
            self.two_valued[atom_of(name)] = ZERO, ONE
            self.ctx = self.ctx.add([Comparison(ONE - atom_of(name).poly, ">=")])
        return name

    # ---- Vectors

    def combination(self, u: Term) -> Combination:
        """A vector as a linear combination of others, each of which is always written in the same way."""
        function, args = spine(u)
        name = function.name if function.op == "symbol" else ""
        if name == "zero":
            return []
        if name == "+":
            return self.combination(args[0]) + self.combination(args[1])
        if name == "*" and args[0].sort in SCALARS:
            return [(times(args[0], c), v) for c, v in self.combination(args[1])]
        if name == "*" and u.sort == VEC:
            return [(c, self._vector(call("*", args[0], v))) for c, v in self.combination(args[1])]
        return [(number(1), self._vector(u))]

    def _vector(self, u: Term) -> Term:
        return self._vectors.setdefault(value(EMPTY, u), u)

    def _inner(self, u: Term, v: Term) -> Term:
        pairs = [(times(a, b), x, y) for a, x in self.combination(u) for b, y in self.combination(v)]
        return plus(*(times(self.named(c), self._entry_of_gram(x, y)) for c, x, y in pairs))

    def _entry_of_gram(self, u: Term, v: Term) -> Term:
        if u is v:
            return make("pow", self._name(call("norm", u), nonnegative=True), number(2))
        for plain, acted in ((u, v), (v, u)):
            action = arguments(acted, "*")
            if action and self._is_central(action[1]) and not any(map(self._is_central, (plain, action[0]))):
                return self._entry_of_gram(self._vector(call("*", call("transpose", action[0]), plain)), action[1])
        order = list(self._vectors.values())
        return self._name(call("inner", *sorted((u, v), key=order.index)))

    def _norm(self, u: Term) -> Term:
        if (scaled := arguments(u, "*")) and scaled[0].sort in SCALARS:
            return times(make("abs", self.named(scaled[0])), self._norm(scaled[1]))
        parts = self.combination(u)
        if len(parts) == 1:
            c, v = parts[0]
            return times(make("abs", self.named(c)), self._name(call("norm", v), nonnegative=True))
        square = value(self.ctx, self._inner(u, u))
        name = self._name(call("norm", u), square, nonnegative=True)
        self._squares[atom_of(name)] = square
        return name


def is_affine(p: Poly, unknowns: Collection[Atom]) -> bool:
    """Whether p is linear in each of the unknowns, with coefficients that hold none of them."""
    return all(is_linear_in(p, a) and coefficient_of(p, a).variables.isdisjoint(unknowns) for a in unknowns)


def is_bent(goal: Term, terms: Iterable[Term]) -> bool:
    """Whether a comparison is not affine in those of the terms that are numbers."""
    expansion = Expansion()
    names = [a for t in terms if t.sort in SCALARS for a in expansion.poly(t).variables]
    return not is_affine(expansion.poly(gap(goal)[0]), names)


def denominator(polys: Iterable[Poly]) -> Poly:
    """A common denominator."""
    lowest: dict[Atom, Rational] = {}
    for a, e in (pair for p in polys for m in p.terms for pair in m.powers):
        if e < 0 and a.op != "exp":
            lowest[a] = min(lowest.get(a, 0), e)
    return from_powers((a, -e) for a, e in lowest.items())
