"""Narrower claims, whose extra assumptions lead to the few points at which a claim may fail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ...algebra.convert import term_of
from ...algebra.formulas import clauses, options
from ...algebra.polys import atoms, facts_of
from ...kernel.errors import Rejected
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.domains import conditions, unused
from ...kernel.scalar.polynomials import Poly, total
from ...kernel.scalar.sequents import Sequent
from ...kernel.scalar.translation import atom_of, sequents
from ...kernel.terms import FALSE, INTEGER, Claim, Term, make, number, subterms
from .cases import ways_to_fail

MAX_WAYS = 16  # taken from one formula


def boundaries(claim: Claim) -> Iterator[Claim]:
    """The goal's failure as assumptions, to be solved for a variable; then each case of the claim's own assumptions."""
    scope = (*claim.assumptions, claim.goal)
    given = set(clauses([*claim.assumptions, *(c for t in claim.assumptions for c in conditions(t))]))
    for formula in (*conditions(claim.goal), claim.goal):
        for way in islice(ways_to_fail(formula, scope), MAX_WAYS) if formula not in given else ():
            if way:
                yield Claim((*claim.assumptions, *way), FALSE)
    if any(t.op in ("or", "eq") for t in given):
        yield from (Claim(way, claim.goal) for way in islice(options(claim.assumptions), MAX_WAYS))


def _critical(sequent: Sequent) -> Iterator[list[Poly]]:
    """Systems of equations: the goal is stationary, is tight, or has a corner or a spike."""
    p = sequent.goal.poly
    variables = sorted(p.variables, key=lambda v: v.key)
    with suppress(Rejected):
        gradient = [derivative(p, v) for v in variables]
        yield gradient
        yield from ([slope] for slope in gradient if len(gradient) > 1)
    yield [p]
    for a in atoms(p):
        if a.op in ("abs", "max", "base", "sin", "cos"):
            yield [a.args[0] - a.args[1] if a.op == "max" else a.poly if a.op in ("sin", "cos") else a.args[0]]
    for m in p.terms:
        exponent = total(a.args[0] * e for a, e in m.powers if a.op == "exp")
        with suppress(Rejected):
            yield [derivative(exponent, v) for v in variables]
    yield from ([a.poly - b.poly] for a in variables for b in variables if a.key < b.key)


def _jumps(claim: Claim) -> Iterator[Claim]:
    """The claim where the arguments of its floors and ceilings are whole numbers: all of them, then each."""
    formulas = (*claim.assumptions, claim.goal)
    arguments = [t.args[0] for t in subterms(*formulas) if t.op in ("floor", "ceil") and t.free and not t.loose]
    jumps = [make("eq", t, unused(INTEGER, *formulas, stem=f"m{j}")) for j, t in enumerate(arguments)]
    for chosen in [jumps] * (len(jumps) > 1) + [[jump] for jump in jumps]:
        yield Claim((*claim.assumptions, *chosen), claim.goal)


def landmarks(claim: Claim, hints: Sequence[Sequent]) -> Iterator[Claim]:
    """The claim at the critical points of its goal and of the hints, and where the hints' proofs split their cases."""
    yield from _jumps(claim)
    own = [s for s in sequents(claim) if not s.ctx.evident(s.goal)]
    known = {fact.poly for s in own for fact in facts_of(s.ctx)}
    systems = [system for s in (*reversed(own), *hints[:4]) for system in _critical(s)]
    systems += [[fact.poly] for s in hints[:8] for fact in facts_of(s.ctx) if fact.poly not in known]
    variables = frozenset(map(atom_of, claim.variables))
    for system in dict.fromkeys(tuple(p.primitive for p in system if p.terms) for system in systems):
        if system and all(p.variables and p.variables <= variables for p in system):
            with suppress(Rejected):
                equations: list[Term] = [make("eq", term_of(p), number(0)) for p in system]
                yield Claim((*claim.assumptions, *equations), claim.goal)
