"""Polynomials and proofs in words that a user can read."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import gcd

from ..algebra.building import plus, product, times
from ..algebra.convert import Converter
from ..algebra.polys import facts_of, is_abstract, weight
from ..kernel.errors import Rejected
from ..kernel.printing import show
from ..kernel.scalar import Step
from ..kernel.scalar.context import EMPTY, Comparison
from ..kernel.scalar.polynomials import ONE, Atom, Poly, total
from ..kernel.scalar.sequents import Sequent
from ..kernel.terms import (
    BOOL,
    REAL,
    SCALARS,
    Claim,
    Term,
    arrow,
    make,
    variable,
)
from .plans import HOMOGENEOUS, IDENTITY, Note

MIRRORED = {">": "<", ">=": "<=", "=": "=", "!=": "!="}
LONGEST_IDENTITY = 240  # characters
LONGEST = 40  # terms of a polynomial that are shown


class _Readable(Converter):
    def polygamma(self, order: int, x: Term) -> Term:
        return make("apply", variable("psi" + "'" * (order - 1), arrow(REAL, REAL)), x)

    def opaque(self, a: Atom, args: list[Term]) -> Term:
        """A value that is no real number, such as an expectation that may be infinite, is shown by its text."""
        found = super().opaque(a, args)
        return found if found.sort in SCALARS or found.sort == BOOL else variable(show(found))


class Wording:
    """The claim supplies the meaning of opaque atoms."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.converter = claim, _Readable((claim.goal, *claim.assumptions))

    def text(self, x: Poly | Comparison) -> str:
        """The text of x, or "" if it holds a term that the user never wrote."""
        try:
            return self._side(x) if isinstance(x, Poly) else self._comparison(x)
        except Rejected:
            return ""

    def _side(self, p: Poly) -> str:
        if len(p.terms) <= LONGEST:
            return show(self.converter.term(p))
        return self._side(total(m.poly * c for m, c in islice(p.items(), LONGEST))) + " + ..."

    def _comparison(self, fact: Comparison) -> str:
        p = fact.poly.primitive
        if p.number is not None:
            return "" if EMPTY.evident(fact) else "a contradiction"
        for sign in (1, -1):
            a = (p * sign).lone
            if a and a.op == "opaque" and a.data[1] == "bool":
                formula = self.converter.atom(a)
                return show(formula if sign > 0 else make("not", formula))
        left = total(m.poly * c for m, c in p.items() if c > 0)
        if not left.variables and p.variables:  # x < 1 reads better than 1 > x
            return f"{self._side(left - p)} {MIRRORED[fact.relation]} {self._side(left)}"
        return f"{self._side(left)} {fact.relation} {self._side(left - p)}"

    def _brief(self, x: Poly | Comparison) -> str:
        """The text of x, or a word for it if that would be long."""
        p = x if isinstance(x, Poly) else x.poly
        text = self.text(x) if weight(p) < 8 and not is_abstract(p) else ""
        if 0 < len(text) <= 32:
            return text
        return "an expression" if isinstance(x, Poly) else "an equation" if x.relation == "=" else "a bound"

    def sequent(self, s: Sequent) -> str:
        wanted = s.goal.variables or s.ctx.variables
        known = [self.text(fact) for fact in facts_of(s.ctx) if not fact.variables.isdisjoint(wanted)]
        known = sorted(filter(None, known), key=len)[:6]
        while sum(map(len, known)) > 160:
            known.pop()
        goal = self.text(s.goal)
        return f"{goal}, given {', '.join(known)}" if goal and known else goal

    def identity(self, goal: Poly, step: Step) -> str:
        """The identity of a step of `combine`, or "" if it is too long to read."""
        multiplier, products = step.args
        if len(products) > LONGEST_IDENTITY // 10 or len(goal.terms) > LONGEST:
            return ""
        write, parts = self.converter.term, []
        for free, facts in products:
            given = [(free, 1 if any(fact.relation == "=" for fact in facts) else 2)]
            given += [(p, 2 if relation == "!=" else 1) for p, relation in facts]
            powers, coefficient = Counter[Poly](), Fraction(1)
            for p, k in given:
                coefficient *= Fraction(gcd(*p.terms.values()), p.den) ** k * (-1 if p.primitive == -ONE else 1) ** k
                powers[p.primitive] += k
            factors = sorted((p for p in powers if p.number is None), key=lambda p: (len(p.terms), repr(p)))
            parts.append(product(coefficient, [(write(p), powers[p]) for p in factors]))
        text = show(make("eq", times(write(multiplier), write(goal)), plus(*parts)))
        return text if len(text) <= LONGEST_IDENTITY else ""

    def _idea(self, step: Step, note: Note, early: bool) -> str:
        """An identity is written out only if it comes early, while its left side is still the reader's claim."""
        if note[0] == IDENTITY and early:
            with suppress(Rejected):
                while step.rule == "split" and step.children[-2]:  # the multiplier may vanish
                    step = step.children[-2]
                if step.rule == "combine" and (text := self.identity(note[1], step)):
                    return f"the identity {text}"
        return str(note[0]).format(*map(self._brief, note[1:]))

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
                ideas[self._idea(step, note, all(idea.startswith(HOMOGENEOUS) for idea in ideas))] = None
            pending += [child for child in (step.children[::-1] if step.rule == "monotone" else step.children) if child]
        return "; ".join(ideas) or "simplify, and check signs"
