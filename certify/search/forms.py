"""The forms in which a goal can be differentiated. Dividing by the right factor first lets a function drop out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ..algebra.polys import atoms, cancelled, collect, complexity, groups, is_smooth, unknowns, weight
from ..kernel.scalar.calculus import derivative
from ..kernel.scalar.context import Comparison
from ..kernel.scalar.factoring import together
from ..kernel.scalar.normal import power
from ..kernel.scalar.polynomials import ONE, Atom, Poly, from_powers, total
from ..kernel.scalar.sequents import Sequent
from .budget import METER, once_a_search
from .plans import Plan, may_vanish, sign

_INTEGRALS = ("log", "atan", "erfc", "lgamma")  # alone in a term, each of these leaves when it is differentiated
_WAVES = ("sin", "cos")


class Form(NamedTuple):
    """The goal divided by something positive, and its derivative in v."""

    v: Atom
    divisor: Poly
    goal: Poly
    slope: Poly

    def divide(self, node: Plan) -> Plan:
        """The node whose goal is this form. Where the divisor may vanish, that case is left open."""
        s = node.sequent
        if self.divisor == ONE:
            return node
        if may_vanish(s, self.divisor):
            node = node.split(Comparison(self.divisor, ">"))[0]
        return node.sum_of([Comparison(self.divisor, ">"), Comparison(self.goal, s.goal.relation)])

    def simplifies(self, g: Poly) -> bool:
        return complexity(together(self.slope)[1]) < complexity(g)


def _occurs_once(g: Poly, v: Atom) -> bool:
    """Whether g is a constant plus a multiple of one function of v, and likewise inside that function."""
    parts = collect(g, v)
    if len(parts) > 2 or () not in parts or any(len(part) > 1 for part in parts):
        return False
    inner = [a.args[0] for part in parts for a, _ in part if a.args]
    return all(len(arg.terms) == 1 or _occurs_once(arg + 1, v) for arg in inner)


def _isolating(s: Sequent, v: Atom) -> Iterator[tuple[Poly, Poly]]:
    """Divide by the coefficient of a logarithm or the like."""
    parts = groups(s.goal.poly, lambda a, e: e * (v in a.variables and a.op in _INTEGRALS))
    for coefficient, key in parts:
        if key != ONE and v in coefficient.variables and (side := sign(s, coefficient)):
            divisor = coefficient * side
            inverse = power(s.ctx, divisor, -1)
            quotients = (c * inverse if len(divisor.terms) == 1 else cancelled(s.ctx, c * inverse) for c, _ in parts)
            yield divisor, total(q * k for q, (_, k) in zip(quotients, parts, strict=True))


def _levelling(s: Sequent, v: Atom) -> Iterator[Poly]:
    """Divisors that make one term constant."""
    parts = collect(s.goal.poly, v)
    for part in parts:
        ops = {a.op for a, _ in part}
        divisor = from_powers((a, e) for a, e in part if a.op not in _INTEGRALS + _WAVES)
        if divisor != ONE and (len(parts) <= 5 or "exp" in ops) and (side := s.ctx.sign(divisor)):
            yield divisor * side
        if len(parts) == 2 and not ops.isdisjoint(_WAVES) and (turn := sign(s, from_powers(part))):
            yield from_powers(part) * turn


def _rank(form: Form) -> tuple[float, ...]:
    slope = together(form.slope)[1]
    size = complexity(slope)
    own = sum(a.op not in ("var", "base") and form.v in a.variables for a in atoms(slope))
    return size.functions, own, size.unknowns, size.roots, size.degree + size.terms / 2 + (form.divisor != ONE)


@once_a_search
def forms(s: Sequent, v: Atom) -> list[Form]:
    """The forms for one variable, simplest derivative first."""
    g = s.goal.poly
    if v.op != "var" or not is_smooth(g, v):
        return []
    quotients = [(ONE, g)]
    if not _occurs_once(g, v):
        quotients += [*_isolating(s, v), *((d, g * power(s.ctx, d, -1)) for d in _levelling(s, v))]
    found = {}
    for divisor, quotient in quotients:
        found[quotient.primitive] = form = Form(v, divisor, quotient, derivative(quotient, v))
        METER.spend(2 * weight(form.slope))
    return sorted(found.values(), key=_rank) if len(found) > 1 else list(found.values())


def _variables(g: Poly, once: bool) -> list[Atom]:
    chosen = [v for v in unknowns(g) if _occurs_once(g, v) == once]
    return sorted(chosen, key=lambda v: sum(v in m.variables for m in g.terms))


def simple_forms(s: Sequent) -> Iterator[Form]:
    """The forms for the variables that occur in one place. Their derivatives cost nothing."""
    return (form for v in _variables(s.goal.poly, True) for form in forms(s, v))


def other_forms(s: Sequent) -> Iterator[Form]:
    yield from sorted((form for v in _variables(s.goal.poly, False) for form in forms(s, v)), key=_rank)


def all_forms(s: Sequent) -> Iterator[Form]:
    return chain(simple_forms(s), other_forms(s))
