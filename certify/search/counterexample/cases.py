"""Parts of a claim's domain on which every equation that can be solved has defined a variable away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...algebra.convert import term_of
from ...algebra.formulas import clauses, options
from ...algebra.zeros import zeros
from ...kernel.errors import Rejected
from ...kernel.scalar.domains import conditions, unused
from ...kernel.scalar.translation import atom_of, context_of, value
from ...kernel.terms import INTEGER, RELATIONS, Claim, Term, body_at, fits, make, substitute, subterms
from ...numeric.budget import Meter


class Case(NamedTuple):
    claim: Claim
    definitions: tuple[tuple[Term, Term], ...] = ()  # each in terms of the claim's variables and those defined later


def ways_to_fail(t: Term, scope: tuple[Term, ...]) -> Iterator[tuple[Term, ...]]:
    """Each way in which a formula, or a condition for it to be defined, is false. A sum's index becomes a variable."""
    if t.op == "forall":
        i = unused(INTEGER, t, *scope, stem="i")
        yield from ways_to_fail(body_at(t, i), (*scope, i))
    elif t.op == "and":
        yield from (way for side in t.args for way in ways_to_fail(side, scope))
    elif t.quantified:
        guard = t.args[0] if t.op == "implies" else make("not", t.args[0])
        yield from (way for rest in ways_to_fail(t.args[1], scope) for way in options([guard, *rest]))
    else:
        yield from options([make("not", t)])


def _solutions(equation: Term, others: Iterable[Term], work: Meter) -> Iterator[tuple[Term, Term]]:
    """Variables with values that may solve the equation. An integer comes last, as few values suit it."""
    for v, t in (equation.args, equation.args[::-1]):
        if v.op == "var" and v not in t.free and fits(t.sort, v.sort):
            yield v, t
            return
    work.spend(300)
    with suppress(Rejected):
        known = [t for t in others if t.op in RELATIONS and t.op != "eq" and t.free <= equation.free]
        ctx = context_of([*known, *(c for c in conditions(equation) if not c.quantified)])
        p = value(ctx, equation.args[0]) - value(ctx, equation.args[1])
        for v in sorted(equation.free, key=lambda v: (v.sort == INTEGER, v.name)):
            for t in map(term_of, islice(zeros(ctx, p, atom_of(v)), 8)):
                yield v, t if fits(t.sort, v.sort) else make("floor", t)


def solved(case: Case, work: Meter, tried: frozenset[Term] = frozenset()) -> Iterator[Case]:
    """At least one case. A solved equation stays, with its solution put in, and so rules out spurious ones."""
    parts = list(clauses(case.claim.assumptions))
    equations = [t for t in parts if t.op == "eq" and t.free]
    for equation in sorted(equations, key=lambda t: any(u.op == "pow" for u in subterms(t))):  # roots come last
        if equation.args[0] is not equation.args[1] and equation not in tried:
            solvable, tried = False, tried | {equation}
            for v, t in _solutions(equation, parts, work):
                moved = {f: substitute(f, {v: t}) for f in (*parts, case.claim.goal) if v in f.free}
                work.spend(30 * len(moved))
                claim = Claim(tuple(moved.get(f, f) for f in parts), moved.get(case.claim.goal, case.claim.goal))
                done = frozenset(moved.get(f, f) for f in tried)
                yield from solved(Case(claim, (*case.definitions, (v, t))), work, done)
                solvable = True
            if solvable:
                return
    yield Case(Claim(tuple(parts), case.claim.goal), case.definitions)
