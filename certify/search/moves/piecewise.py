"""abs, max, floor, and powers and binomials whose formula depends on a case."""

from __future__ import annotations

from collections.abc import Iterator
from operator import sub

from ...algebra.polys import at, atoms, coefficient_of, facts_in, facts_of, is_linear_in, outer_atoms
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, Atom, Poly
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan, sign
from .univariate import cover


def name_floor(s: Sequent) -> Plan | None:
    for p in (s.goal.poly, *(f.poly for f in facts_of(s.ctx))):
        for a in atoms(p):
            if a.op == "floor":
                side = s.ctx.sign(a.poly) or 1
                plan = Plan(s, "treat {} as any integer within its two bounds", a.poly * side)
                return plan.by("theorem", "floor_bounds", a.args).abstract(a, "n", side)
    return None


def _test(s: Sequent, a: Atom) -> Comparison | None:
    """The comparison that decides which formula gives the atom."""
    if a.op in ("abs", "max", "binomial"):
        return Comparison(a.args[0] - a.args[1] if a.args[1:] else a.args[0], ">=")
    if a.op != "pow" or a.args[0] == -ONE:
        return None
    base, exponent = a.args
    if s.ctx.evident(Comparison(base, "=")):
        return Comparison(exponent, "!=")
    return Comparison(-base if s.ctx.sign(base) < 0 else base, ">")


def _decide(s: Sequent, a: Atom) -> Plan | None:
    test = _test(s, a)
    if test is None or s.ctx.evident(test) or s.ctx.evident(test.negated):
        return None
    side = sign(s, test.poly)
    if side and (a.op in ("abs", "max") or (side > 0 and a.op == "binomial")):
        # One case is empty. Showing that is the same work as showing the comparison.
        return Plan(s).have(Comparison(test.poly * side, test.relation))[1].by("simplify")
    plan = Plan(s, "take cases on whether {}", test)
    for branch in plan.split(test):
        branch.by("simplify")
    return plan


def _branches(a: Atom) -> tuple[Poly, Poly]:
    return (a.args[0], -a.args[0]) if a.op == "abs" else (a.args[0], a.args[1])


def _conjunction(s: Sequent, p: Poly) -> tuple[Atom, Poly] | None:
    """An abs or max on which p depends linearly and decreasingly, with its weight: p >= 0 is then two inequalities."""
    for a in sorted(outer_atoms(p), key=lambda a: -a.depth):
        if a.op in ("abs", "max") and is_linear_in(p, a) and sign(s, coefficient_of(p, a)) == -1:
            return a, -coefficient_of(p, a)
    return None


def _summed_powers(g: Poly) -> list[Atom]:
    """Powers inside sums, whose base is the same in every term."""
    inside = [(b, a.data) for a in atoms(g) if a.op == "sum" for b in outer_atoms(a.args[0]) if b.op == "pow"]
    return [b for b, index in inside if index not in b.args[0].variables and b.args[0].terms]


def resolve(s: Sequent) -> Plan | None:
    g, relation = s.goal
    if relation in (">", ">=") and (found := _conjunction(s, g)) and not sign(s, sub(*_branches(found[0]))):
        a = found[0]
        plan = Plan(s, "bound both branches of {}", a.poly)
        node = plan.by("have", tuple(Comparison(at(s.ctx, g, a, x), relation) for x in _branches(a)))
        for fact in plan.children[:-1]:  # each branch is proved on its own
            if fact.sequent.ctx is not s.ctx and not fact.sequent.ctx.evident(fact.sequent.goal):
                fact.forgetting(s)
        for branch, x in zip(node.split(_test(s, a) or s.goal), _branches(a), strict=True):
            branch.by("substitute", a, x)
            branch.child(Comparison(a.poly - x, "=")).by("simplify")
        return plan
    pieces = [a for a in atoms(g) if a.op in ("abs", "max")]
    enclosed = next(cover(s), None) if len(pieces) > 1 and g.depth > 1 and relation in (">", ">=") else None
    return (
        enclosed
        if enclosed and not enclosed.root.failed
        else next(filter(None, (_decide(s, a) for a in (*atoms(g), *_summed_powers(g)))), None)
    )


def open_hypothesis(s: Sequent) -> Plan | None:
    """Replace |p| <= q, or max(a, b) <= q, by two facts."""
    for fact in facts_of(s.ctx):
        if fact.relation in (">", ">=") and (found := _conjunction(s, fact.poly)):
            a, weight = found
            node = Plan(s)
            for x in _branches(a):
                proof, node = node.have(Comparison(at(s.ctx, fact.poly, a, x), fact.relation))
                if not proof.sequent.ctx.evident(proof.sequent.goal):
                    below = proof.sum_of([fact], [Comparison(weight, ">="), Comparison(a.poly - x, ">=")]).by(
                        "keep", ()
                    )
                    for branch in below.split(_test(s, a) or fact):
                        branch.by("simplify")
            return node.without([fact])
    return None


def resolve_hypothesis(s: Sequent) -> Iterator[Plan]:
    for a in dict.fromkeys(a for known in s.ctx.statements for f in facts_in(known) for a in atoms(f.poly)):
        if plan := _decide(s, a):
            yield plan.root.priced(0)
            return


def resolve_shared(s: Sequent) -> Iterator[Plan]:
    """Take cases early if a hypothesis has abs or max of the goal's own variables."""
    pieces = (a for fact in facts_of(s.ctx) for a in atoms(fact.poly) if a.op in ("abs", "max"))
    if plan := next(filter(None, (_decide(s, a) for a in pieces if a.variables <= s.goal.variables)), None):
        yield plan.root.priced(0)


def either_argument(s: Sequent) -> Iterator[Plan]:
    """A maximum that is added in the goal is at least each of its arguments, and one of them may be enough."""
    g, relation = s.goal
    for a in outer_atoms(g):
        if a.op == "max" and relation in (">", ">=") and is_linear_in(g, a) and sign(s, c := coefficient_of(g, a)) == 1:
            for argument in a.args:
                gap = Comparison(a.poly - argument, ">=")
                plan = Plan(s, "use that the maximum is at least {}", argument)
                plan.sum_of([Comparison(c, ">="), gap], [Comparison(g - c * gap.poly, relation)])
                for branch in plan.child(gap).split(_test(s, a) or gap):
                    branch.by("simplify")
                yield plan.priced(0)
