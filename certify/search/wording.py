"""Polynomials and proofs in words that a user can read."""

from __future__ import annotations

from functools import reduce

from flint import fmpq

from ..kernel.printing import show
from ..kernel.scalar import Step
from ..kernel.scalar.context import Comparison
from ..kernel.scalar.polynomials import ONE, Atom, Poly, Rational, total
from ..kernel.scalar.sequents import Sequent
from ..kernel.scalar.translation import skeleton
from ..kernel.terms import INTEGER, REAL, SCALARS, Claim, Term, arrow, bind, make, number, rewrite, subterms, variable
from .plans import Note
from .shapes import facts_of, is_abstract, weight


def _number(q: Rational) -> Term:
    return number(fmpq(q.numerator, q.denominator))


def _fold(op: str, parts: list[Term]) -> Term:
    return reduce(lambda a, b: make(op, a, b), parts) if parts else number(1)


class Wording:
    """Turns polynomials back into terms. The claim supplies the meaning of opaque atoms."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    def term(self, p: Poly) -> Term:
        if (a := (-p).lone) and a.op == "floor":
            return make("ceil", self.term(-a.args[0]))
        result = None
        for m, c in sorted(p.items(), key=lambda pair: pair[1] < 0)[:40]:
            above = [self._power(a, e) for a, e in m.powers if e > 0]
            below = [self._power(a, -e) for a, e in m.powers if e < 0]
            t = _fold("mul", [number(abs(c.numerator))] * (abs(c.numerator) != 1) + above)
            below = [number(c.denominator)] * (c.denominator != 1) + below
            t = make("div", t, _fold("mul", below)) if below else t
            result = (make("neg", t) if c < 0 else t) if result is None else make("sub" if c < 0 else "add", result, t)
        return number(0) if result is None else make("add", result, variable("...")) if len(p.terms) > 40 else result

    def _power(self, a: Atom, e: Rational) -> Term:
        if a.op == "exp":
            return make("e") if a.args[0] * e == ONE else make("exp", self.term(a.args[0] * e))
        t = self._atom(a)
        return t if e == 1 else make("sqrt", t) if 2 * e == 1 else make("pow", t, _number(e))

    def _atom(self, a: Atom) -> Term:
        args = [self.term(arg) for arg in a.args]
        if a.op == "var":
            return variable(a.data[0].replace("#", "j"), INTEGER if a.data[1] else REAL)
        if a.op == "sum":
            return bind("sum", self._atom(a.data), *args)
        if a.op == "lgamma":
            polygamma = variable("psi" + "'" * (a.data - 1), arrow(REAL, REAL))
            return make("apply", polygamma, *args) if a.data else make("log", make("gamma", *args))
        if a.op == "opaque":
            return self._opaque(a, args)
        return args[0] if a.op == "base" else make(a.op, *args)

    def _opaque(self, a: Atom, args: list[Term]) -> Term:
        for t in (t for whole in (self.claim.goal, *self.claim.assumptions) for t in subterms(whole)):
            if t.op in ("apply", "symbol") and not t.loose and skeleton(t)[0] == a.data[0]:
                values = {
                    old: new
                    for old, new in zip(skeleton(t)[1], args, strict=True)
                    if old.sort == REAL or new.sort == INTEGER
                }
                found = rewrite(t, lambda u, _: values.get(u))  # noqa: B023
                return found if found.sort in SCALARS else variable(show(found))
        return variable("(a hypothesis)")

    def text(self, x: Poly | Comparison) -> str:
        if isinstance(x, Poly):
            return show(self.term(x))
        p = x.poly.primitive
        left = total(m.poly * c for m, c in p.items() if c > 0)
        return f"{self.text(left)} {x.relation} {self.text(left - p)}"

    def _brief(self, x: Poly | Comparison) -> str:
        """The text of x, or a word for it if that would be long."""
        p = x if isinstance(x, Poly) else x.poly
        text = self.text(x) if weight(p) < 8 and not is_abstract(p) else ""
        return text if 0 < len(text) <= 32 else "an expression" if p is x else "a bound"

    def sequent(self, s: Sequent) -> str:
        known = [self.text(fact) for fact in facts_of(s.ctx) if not fact.variables.isdisjoint(s.goal.variables)]
        known = sorted(known, key=len)[:6]
        while sum(map(len, known)) > 160:
            known.pop()
        return self.text(s.goal) + (f", given {', '.join(known)}" if known else "")

    def method(self, proof: Step, notes: dict[Step, Note]) -> str:
        """The first few ideas of a proof. The last goal of a rule is its main one, so it is read first."""
        ideas: dict[str, None] = {}
        pending, names = [proof], {v.name for v in self.claim.variables}
        for _ in range(200):
            if not pending or len(ideas) == 3:
                break
            step = pending.pop()
            # A note about a variable that the search brought in would mean nothing to the reader.
            if (note := notes.get(step)) and all(v.data[0] in names for x in note[1:] for v in x.variables):
                ideas[note[0].format(*map(self._brief, note[1:]))] = None
            pending += [child for child in (step.children[::-1] if step.rule == "monotone" else step.children) if child]
        return "; ".join(ideas) or "simplify, and check signs"
