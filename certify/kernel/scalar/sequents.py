"""Sequents, and the ones that a polynomial owes in order to be defined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..errors import require
from ..operators import row_of
from .context import RELATIONS, Comparison, Context, Either, Known
from .normal import Substitution, of_formula
from .polynomials import OTHER_ATOMS, Atom, Poly

# The atom stands in this relation to 0. With "" its arguments lie in its domain, and with "inside" strictly inside.
Need = tuple[Atom, str]


class Sequent(NamedTuple):
    """At each point of the context at which the goal's polynomial is defined, the goal holds."""

    ctx: Context
    goal: Comparison

    @property
    def variables(self) -> frozenset[Atom]:
        return self.ctx.variables | self.goal.variables

    def owed(self, p: Poly, values: Mapping[Atom, Poly] | None = None) -> list[Sequent]:
        """Sequents which show that p is defined, with `values` for its variables, wherever the goal is."""
        known = needs(self.goal.poly)
        if values:  # the goal vouches only for a condition that the values leave as it is
            wanted = [need for need in needs(p) if need not in known or not need[0].variables.isdisjoint(values)]
            return meeting(self.ctx, wanted, values)
        wanted = [need for need in needs(p) if need not in known]
        for statement in self.ctx.statements:
            if wanted and isinstance(statement, Comparison):  # a fact says that its polynomial is defined
                known = needs(statement.poly)
                wanted = [need for need in wanted if need not in known]
        return meeting(self.ctx, wanted, {})

    def shown(self, *facts: Comparison) -> list[Sequent]:
        """Sequents which show that each fact is defined and holds."""
        require(all(fact.relation in RELATIONS for fact in facts), "there is no such relation")
        return [s for fact in facts for s in (*self.owed(fact.poly), Sequent(self.ctx, fact))]


@lru_cache(maxsize=1 << 13)
def needs(p: Poly) -> dict[Need, None]:
    """The conditions under which p is defined, inner ones first."""
    found: dict[Need, None] = {}
    for m in p.terms:
        for a, e in m.powers:
            for arg in a.outer:
                found |= needs(arg)
            if a.bound or (a.op not in OTHER_ATOMS and row_of(a.op).domain):
                found[a, ""] = None
            if a.op == "exp":  # every power of a positive number is defined
                continue
            if e.denominator != 1:
                found[a, ">" if e < 0 else ">="] = None
            elif e < 0:
                found[a, "!="] = None
    return found


def domain_facts(ctx: Context, op: str, args: Sequence[Poly], strictly: bool = False) -> list[Comparison]:
    """Facts which suffice for the arguments to lie in a function's domain, or strictly inside it."""
    domain = row_of(op).domain
    if domain == "power":
        x, y = args
        return [Comparison(y, ">=")] if ctx.integral(y) else [Comparison(x, ">="), Comparison(y, ">")]
    facts = []
    for formula, relation in domain:
        subject = of_formula(ctx, formula, *args)
        if relation == "whole":
            require(ctx.integral(subject), f"{op} needs integers")
        else:
            facts.append(Comparison(subject, ">" if strictly and relation == ">=" else relation))
    return facts


def meeting(ctx: Context, wanted: Iterable[Need], values: Mapping[Atom, Poly]) -> list[Sequent]:
    """Sequents that suffice for these conditions, with `values` for the variables."""
    found: list[Sequent] = []
    put = Substitution(ctx, values) if values else lambda p: p
    for a, relation in wanted:
        if relation in RELATIONS:
            found.append(Sequent(ctx, Comparison(put(a.args[0] if a.op == "base" else a.poly), relation)))
        elif a.bound:  # the limits are integers, and the body is defined between them
            low, high = map(put, a.outer)
            require(ctx.integral(low) and ctx.integral(high), f"{a.op} needs integers")
            i, inner = ctx.inside(low, high, a.variables.union(*[v.variables for v in values.values()]))
            found += meeting(inner, needs(a.args[0]), {**values, a.bound: i.poly})
        else:
            facts = domain_facts(ctx, a.op, [put(arg) for arg in a.args], strictly=relation == "inside")
            found += [Sequent(ctx, fact) for fact in facts]
    return found


def rewritten(put: Substitution, statement: Known) -> Known:
    if isinstance(statement, Comparison):
        return Comparison(put(statement.poly), statement.relation)
    return Either(tuple(tuple(rewritten(put, s) for s in option) for option in statement.options))
