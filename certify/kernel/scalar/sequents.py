"""Sequents, and the ones that a polynomial owes in order to be defined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..errors import require
from .context import RELATIONS, Comparison, Context, Either, Known
from .normal import Substitution
from .polynomials import Atom, Poly

Need = tuple[Atom, str]  # the atom stands in this relation to 0; with "", its arguments lie in its domain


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
        moved = [n for n in needs(p) if n not in known or (values and not n[0].variables.isdisjoint(values))]
        if not values:
            facts = [needs(s.poly) for s in self.ctx.statements if moved and isinstance(s, Comparison)]
            moved = [n for n in moved if not any(n in known for known in facts)]
        return meeting(self.ctx, moved, values or {})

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
            for arg in a.args[a.op == "sum" :]:
                found |= needs(arg)
            if a.op in ("log", "lgamma", "pow", "binomial", "sum"):
                found[a, ""] = None
            if a.op != "exp" and (e < 0 or e.denominator != 1):
                found[a, "!=" if e.denominator == 1 else ">" if e < 0 else ">="] = None
    return found


def meeting(ctx: Context, wanted: Iterable[Need], values: Mapping[Atom, Poly]) -> list[Sequent]:
    """Sequents that suffice for these conditions, with `values` for the variables."""
    found: list[Sequent] = []
    put = Substitution(ctx, values) if values else lambda p: p
    for a, relation in wanted:
        if relation:
            found.append(Sequent(ctx, Comparison(put(a.args[0] if a.op == "base" else a.poly), relation)))
            continue
        *_, x, y = map(put, (a.args[-1], *a.args[a.op == "sum" :]))
        if a.op in ("log", "lgamma"):
            facts = [Comparison(y, ">")]
        elif a.op == "pow":
            facts = [Comparison(y, ">=")] if ctx.integral(y) else [Comparison(x, ">="), Comparison(y, ">")]
        else:
            require(ctx.integral(x) and ctx.integral(y), f"{a.op} needs integers")
            facts = [Comparison(x, ">="), Comparison(y, ">=")] if a.op == "binomial" else []
        if a.op == "sum":
            i, inner = ctx.inside(x, y, a.variables.union(*[v.variables for v in values.values()]))
            found += meeting(inner, needs(a.args[0]), {**values, a.data: i.poly})
        found += [Sequent(ctx, fact) for fact in facts]
    return found


def rewritten(put: Substitution, statement: Known) -> Known:
    if isinstance(statement, Comparison):
        return Comparison(put(statement.poly), statement.relation)
    return Either(tuple(tuple(rewritten(put, s) for s in option) for option in statement.options))
