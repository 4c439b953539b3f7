"""Rules that rearrange what is known."""

from __future__ import annotations

from ...errors import Rejected, require
from ..context import ABSURD, EMPTY, RELATIONS, Comparison, Either
from ..normal import Substitution
from ..polynomials import Atom, Poly, variable
from ..sequents import Sequent, rewritten


def have(s: Sequent, facts: tuple[Comparison, ...]) -> list[Sequent]:
    """Facts that are shown, each with the help of the earlier ones, may be used."""
    found = []
    for fact in facts:
        found += s.shown(fact)
        s = Sequent(s.ctx.add([fact]), s.goal)
    return [*found, s]


def keep(s: Sequent, positions: tuple[int, ...]) -> list[Sequent]:
    """What follows from some of the statements follows from all of them."""
    require(all(0 <= i < len(s.ctx.statements) for i in positions), "there is no such statement")
    return [Sequent(EMPTY.add(s.ctx.statements[i] for i in positions), s.goal)]


def split(s: Sequent, fact: Comparison) -> list[Sequent]:
    """A comparison that is defined either holds or fails."""
    require(fact.relation in RELATIONS, "there is no such relation")
    return [*s.owed(fact.poly), *(Sequent(s.ctx.add([case]), s.goal) for case in (fact, fact.negated))]


def cases(s: Sequent, position: int) -> list[Sequent]:
    """What follows from each option of a disjunction follows from the disjunction."""
    known = s.ctx.statements
    if not 0 <= position < len(known) or not isinstance(either := known[position], Either):
        raise Rejected("there is no such disjunction")
    others = EMPTY.add(known[:position] + known[position + 1 :])
    return [Sequent(others.add(option), s.goal) for option in either.options]


def contradiction(s: Sequent) -> list[Sequent]:
    """A goal holds if its failure is absurd."""
    return [Sequent(s.ctx.add([s.goal.negated]), ABSURD)]


def define(s: Sequent, name: str, value: Poly) -> list[Sequent]:
    """A new variable may stand for a value that is defined. It is an integer if the value is."""
    new = variable(name, s.ctx.integral(value))
    require(new not in s.variables | value.variables, "the variable is not new")
    return [*s.owed(value), Sequent(s.ctx.add([Comparison(new.poly - value, "=")]), s.goal)]


def _rewrite(s: Sequent, put: Substitution) -> Sequent:
    return Sequent(
        EMPTY.add(rewritten(put, known) for known in s.ctx.statements), Comparison(put(s.goal.poly), s.goal.relation)
    )


def substitute(s: Sequent, old: Atom, new: Poly) -> list[Sequent]:
    """An atom may be replaced everywhere by a value that equals it."""
    return [
        *s.owed(old.poly),
        *s.owed(new),
        Sequent(s.ctx, Comparison(old.poly - new, "=")),
        _rewrite(s, Substitution(s.ctx, {old: new})),
    ]


def simplify(s: Sequent) -> list[Sequent]:
    """Everything may be put in the normal form that all the statements together allow."""
    return [_rewrite(s, Substitution(s.ctx, {}))]
