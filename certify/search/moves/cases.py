"""Case distinctions, and arguments by contradiction."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ...algebra.polys import complexity, facts_of, inequalities, is_abstract, unknowns, unknowns_of
from ...kernel.scalar.context import ABSURD, EMPTY, Comparison, Either
from ...kernel.scalar.normal import Substitution
from ...kernel.scalar.polynomials import ZERO
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..budget import METER
from ..isolating import bounds
from ..plans import Plan, may_vanish, seems_false, sign
from .linear import is_absurd


def _disjunctions(s: Sequent) -> list[Either]:
    return [known for known in s.ctx.statements if isinstance(known, Either)]


def _options(s: Sequent) -> Plan:
    """Split the disjunction with the fewest options that are possible, then the one nearest to the goal."""
    plain, wanted = EMPTY.add(facts_of(s.ctx)), unknowns(s.goal.poly).keys()

    def rank(known: Either) -> tuple[int, int]:
        METER.spend(len(known.options) * len(plain.links))
        alive = sum(not is_absurd(plain.add([*option, s.goal.negated])) for option in known.options)
        return alive, -len(unknowns_of(known).keys() & wanted)

    choices = _disjunctions(s)
    chosen = choices[0] if len(choices) == 1 else min(choices, key=rank)
    return Plan(s, "take the cases of a hypothesis in turn").by("cases", s.ctx.statements.index(chosen)).root.priced(0)


def needed_disjunction(s: Sequent) -> Plan | None:
    """Take cases at once if the other facts are not enough, or if samples cannot tell."""
    if _disjunctions(s) and (is_abstract(s.goal.poly) or seems_false(Sequent(EMPTY.add(facts_of(s.ctx)), s.goal))):
        return _options(s)
    return None


def spare_disjunctions(s: Sequent) -> Iterator[Plan]:
    if _disjunctions(s):
        yield Plan(s).without(_disjunctions(s)).root.priced(0)


def disjunction(s: Sequent) -> Iterator[Plan]:
    """Take the cases of an `or`, or the two signs of something that is not 0."""
    if _disjunctions(s):
        yield _options(s)
    unsigned = [f for f in facts_of(s.ctx) if f.relation == "!=" and not s.ctx.sign(f.poly)]
    if fact := next((f for f in unsigned if s.goal == ABSURD or f.variables <= s.goal.variables), None):
        plan = Plan(s, "take cases on the sign of {}", fact.poly)
        positive, other = plan.split(Comparison(fact.poly, ">"))
        for branch in (positive, other.have(Comparison(-fact.poly, ">"))[1]):
            branch.without([fact])
        yield plan.priced(1)


def empty_context(s: Sequent) -> Iterator[Plan]:
    """No point seems to meet the facts, so show that none does: deny a fact that fails wherever the others hold."""
    if _disjunctions(s):
        yield _options(s)
    latest_first = facts_of(s.ctx)[::-1]
    for fact in sorted(latest_first, key=lambda f: len(unknowns(f.poly)) == 1 and not f.poly.depth)[:8]:
        points = samples(Plan(s).dropping([fact]).sequent.ctx)
        for half in inequalities(fact):
            if points.size and not points.meets(half).any():
                proof = Plan(s, "the hypotheses contradict {}", fact).have(half.negated)[0]
                yield proof.dropping([fact]).root.priced(1)
    yield from disjunction(s)


def _is_awkward(s: Sequent, fact: Comparison) -> bool:
    size = complexity(fact.poly)
    nonlinear = size.functions or size.roots or size.degree > size.unknowns
    return fact.relation in (">", ">=") and bool(nonlinear or (size.terms > 2 and fact in s.ctx.links))


def contrapose(s: Sequent) -> Iterator[Plan]:
    """Swap the goal with a hypothesis that may be easier to deny than to use."""
    for fact in facts_of(s.ctx)[::-1] if s.goal != ABSURD else ():
        if _is_awkward(s, fact):
            plan = Plan(s, "suppose not, and contradict {}", fact)
            plan.by("contradiction").have(fact.negated)[0].without([fact]).cost = 3
            yield plan


def order(s: Sequent) -> Iterator[Plan]:
    """A goal that is symmetric in two variables is easier once their order is known."""
    g = s.goal.poly
    for v, w in combinations(unknowns(g), 2) if len(unknowns(g)) < 5 else ():
        if sign(s, v.poly - w.poly) is None and Substitution(s.ctx, {v: w.poly, w: v.poly})(g) == g:
            yield Plan(s, "take cases on the order of {} and {}", v.poly, w.poly).cases(
                Comparison(v.poly - w.poly, ">="), 1
            )
            return


def boundary(s: Sequent) -> Iterator[Plan]:
    """Treat a variable's two signs apart, or the end of its range."""
    g = s.goal.poly
    for v in unknowns(g):
        if sign(s, v.poly) is None:
            yield Plan(s, "take cases on the sign of {}", v.poly).cases(Comparison(v.poly, ">="), 3)
    delicate = s.goal.relation == ">" or may_vanish(s, g)
    for v in (v for v in unknowns(g) if not s.ctx.integral(v.poly)):
        for bound in bounds(s, v, False)[:1] + bounds(s, v, True)[:1]:
            if bound.source.relation == ">=" and (delicate or bound.value == ZERO):
                plan = Plan(s, "treat {} = {} apart", v.poly, bound.value)
                yield bound.stated(plan).cases(Comparison(bound.fact.poly, ">"), 3)


def equality(s: Sequent) -> Iterator[Plan]:
    """To show g > 0 where g >= 0 is evident, suppose that g = 0."""
    if s.goal.relation == ">" and s.ctx.sign(s.goal.poly) > 0 and s.ctx.links and s.goal.poly.lone:
        yield Plan(s, "suppose that {} = 0", s.goal.poly).by("contradiction").priced(0)
