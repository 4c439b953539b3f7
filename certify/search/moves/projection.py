"""Removing the facts, and the unknowns, that the goal has no use for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ...algebra.polys import atoms, collect, facts_in, is_unknown, unknowns, unknowns_of
from ...algebra.solving import root
from ...kernel.scalar.context import Comparison, Either, Known
from ...kernel.scalar.polynomials import ONE, UNIT, Atom, Poly, total
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..budget import once_a_search
from ..isolating import every_bound
from ..plans import Plan, sign


def _support(known: Known) -> set[Atom]:
    return {*known.variables, *unknowns_of(known)}


def _is_plain_bound(known: Known) -> bool:
    return isinstance(known, Comparison) and len(known.poly.terms.keys() - {UNIT}) == 1 == len(atoms(known.poly))


def drop_unrelated(s: Sequent) -> Plan | None:
    """Forget the statements that share nothing with the goal, even through others, unless they may be absurd."""
    reached, rest = _support(s.goal), list(s.ctx.statements)
    while near := [known for known in rest if not reached.isdisjoint(_support(known))]:
        reached.update(*map(_support, near))
        rest = [known for known in rest if known not in near]
    return Plan(s).dropping(rest) if rest and (all(map(_is_plain_bound, rest)) or samples(s.ctx).size) else None


@once_a_search
def _spare(s: Sequent) -> dict[Atom, list[Known]]:
    """The unknowns that occur neither in the goal nor inside an opaque term, each with the statements about it."""
    needed = _support(s.goal)
    held: dict[Atom, list[Known]] = {}
    for known in s.ctx.statements:
        needed.update(*(a.variables for fact in facts_in(known) for a in atoms(fact.poly) if is_unknown(a) and a.args))
        for v in unknowns_of(known):
            held.setdefault(v, []).append(known)
    return {v: known for v, known in held.items() if v not in needed and unknowns(s.goal.poly)}


def _pull(s: Sequent, v: Atom, known: Known) -> int | None:
    """1 if a large enough v meets the statement whatever the other unknowns are, and -1 if a small enough one does."""
    if isinstance(known, Either) or known.relation == "=":
        return None
    found = root(s.ctx, known.poly, v)
    divides = any(e < 0 for m in known.poly.terms for a, e in m.powers if v in atoms(a.poly))
    return sign(s, found.slope) if found and not divides and s.ctx.evident(Comparison(found.slope, "!=")) else None


def drop_loose(s: Sequent) -> Plan | None:
    """Forget the facts about a spare unknown that can always meet them."""
    loose = []
    for v, held in _spare(s).items():
        pulls = {_pull(s, v, known) for known in held if isinstance(known, Either) or known.relation != "!="}
        loose += held if pulls <= {1} or pulls <= {-1} else []
    return Plan(s).without(loose) if loose else None


def _cancelling(s: Sequent, v: Atom, low: Comparison, high: Comparison) -> tuple[Poly, Poly] | None:
    """Weights >= 0 with which v cancels in the sum of two facts, if it enters both in the same way."""
    ours, theirs = ({part: c for part, c in collect(f.poly, v).items() if part} for f in (low, high))
    if len(ours) != 1 or ours.keys() != theirs.keys():
        return None
    (a,), (b,) = ours.values(), theirs.values()
    side = sign(s, a)
    return (b * -side, a * side) if side and sign(s, b) == -side else None


def _eliminated(s: Sequent, v: Atom) -> Plan:
    """Keep of v only that each of its lower bounds is below each upper one."""
    solved, old = every_bound(s, v)[0], _spare(s)[v]
    node, poorer = Plan(s), Plan(s).without(old).sequent.ctx
    for low, high in product([b for b in solved if not b.upper], [b for b in solved if b.upper]):
        weights = _cancelling(s, v, low.source, high.source)
        facts = (low.source, high.source) if weights else (low.fact, high.fact)
        factors = [Comparison(w, ">" if s.ctx.evident(Comparison(w, ">")) else ">=") for w in weights or (ONE, ONE)]
        pairs = list(zip(factors, facts, strict=True))
        strict = any(w.relation == f.relation == ">" for w, f in pairs)
        gap = Comparison(total(w.poly * f.poly for w, f in pairs), ">" if strict else ">=")
        if not poorer.evident(gap):
            proof, node = node.have(gap)
            if not proof.sequent.ctx.evident(gap):
                proof.sum_of(*pairs)
                for bound in () if weights else (low, high):
                    bound.prove(proof.child(bound.fact))
    return node.without(old).root


def _loses_nothing(s: Sequent, v: Atom) -> bool:
    if any(isinstance(known, Either) for known in _spare(s)[v]):
        return False
    solved, unsolved = every_bound(s, v)
    lows, highs = ([b.value for b in solved if b.upper == upper] for upper in (False, True))
    # Between real bounds there need be no integer, unless those on one side are integers.
    dense = not s.ctx.integral(v.poly) or all(map(s.ctx.integral, lows)) or all(map(s.ctx.integral, highs))
    return dense and all(f.relation == "!=" for f in unsolved) and len(lows) * len(highs) <= 6


def project(s: Sequent) -> Iterator[Plan]:
    """Remove one spare unknown, if that loses nothing."""
    spare = sorted(_spare(s), key=lambda v: len(_spare(s)[v]))
    if v := next((v for v in spare if _loses_nothing(s, v)), None):
        yield _eliminated(s, v).priced(0)


def project_anyway(s: Sequent) -> Iterator[Plan]:
    return (_eliminated(s, v).priced(1) for v in _spare(s) if every_bound(s, v)[0])
