"""The steps around a comparison that are the same for sums and for means."""

from __future__ import annotations

from collections.abc import Callable

from ....algebra.building import plus
from ....algebra.solving import root
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import from_powers, total
from ....kernel.scalar.translation import atom_of
from ....kernel.terms import REAL, SCALARS, Term, make, variable
from ...logic.context import parts
from ..reasoner import GLANCE, Reasoner
from .comparing import compare
from .convexity import subgradient
from .estimates import triangle
from .expansion import Expansion, is_affine
from .operators import Operator
from .shapes import ZERO, arguments, closed_terms, families, find, gap, is_comparison, law_of, replaced, two_values
from .steps import (
    THROUGH_FACT,
    Known,
    by_cases,
    concluded,
    glance,
    in_use,
    indicator_values,
    indicators,
    obtaining,
    rewriting,
    using,
)
from .study import Study


def is_new(reasoner: Reasoner, goal: Term, term: Term) -> bool:
    """Whether no waiting step has dealt with this sum or mean. Its sign may always be asked for."""
    asks_sign = ZERO in goal.args and any(side.plain is term.plain for side in goal.args)
    return asks_sign or term.plain not in in_use(reasoner)


def by_operator(operator: Operator, goal: Term) -> Fact | None:
    reasoner, known = operator.reasoner, operator.known
    if goal.op == "ne":
        for relation in ("gt", "lt"):
            if strict := reasoner.prove(make(relation, *goal.args), known):
                return concluded(reasoner, goal, [strict], known)
        return None

    operator.assume(reasoner.evidence([goal], known) or ())
    known = operator.known
    if subgradient not in in_use(reasoner) and (tangent := subgradient(operator, goal)):

        def with_tangent(_: Term, facts: Known) -> Fact | None:
            operator.assume(facts)
            return by_operator(operator, goal)

        with using(reasoner, [subgradient]):
            return obtaining(reasoner, tangent, goal, known, with_tangent)
    for corner in find(lambda t: t.op in ("abs", "max", "min") and find(operator.gives, t), goal):
        return _by_sides(reasoner, goal, known, corner)
    if (linear := _made_linear(operator, goal)) and (fact := reasoner.prove(linear, known)):
        signs = (reasoner.prove(make("gt", t, ZERO), known) for t in _denominators(goal) if operator.part(t))
        if fact := concluded(reasoner, goal, [fact, *filter(None, signs)], known):
            return fact
    squares = {t.args[0] for t in find(lambda t: t.op == "pow" and t.args[1].op == "num" and t.args[1].data == 2, goal)}
    norms = find(lambda t: arguments(t, "norm") and _holds_value(operator, arguments(t, "norm")[0]), goal)
    if fact := _by_triangle(operator, goal, [t for t in norms if t not in squares]):
        return fact
    fact = compare(operator, goal) or _by_triangle(operator, goal, [t for t in norms if t in squares])
    return fact or _by_first_order(operator, goal)


def _by_first_order(operator: Operator, goal: Term) -> Fact | None:
    """With log(z) <= z - 1 or 1 + z <= exp(z), where z holds values of the operator."""
    for t in find(lambda t: t.op in ("log", "exp") and find(operator.gives, t), goal)[:1]:
        line = plus(t.args[0], -1 if t.op == "log" else 1)
        if goal.op != "eq" and wants_small(goal, t) == (t.op == "log"):
            bound = operator.reasoner.scalar(make("le" if t.op == "log" else "ge", t, line), operator.known)
            return bound and through_bound(operator.reasoner, goal, operator.known, bound)
    return None


def by_signs(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """A disjunction, such as the condition for a power to be defined, from the signs of its sums and means."""
    values = find(lambda t: t.sort in SCALARS and (law_of(t) or (t.op == "sum" and families(t))), goal)
    signs = [fact for t in values[:2] if (fact := reasoner.prove(make("ge", t, ZERO), known))]
    return reasoner.scalar(goal, (*known, *signs)) if signs else None


def _denominators(goal: Term) -> list[Term]:
    return [part for t in find(lambda t: t.op == "div", goal) for part in closed_terms(t.args[1])]


def _made_linear(operator: Operator, goal: Term) -> Term | None:
    """The goal solved for one of the operator's values, if it is not linear in them and that makes it so."""
    expansion, (difference, relation) = Expansion(), gap(goal)
    expansion.learn(fact.formula for fact in operator.known if not families(fact.formula))
    p = expansion.poly(difference)
    values = [a for a, t in expansion.sources(p).items() if operator.part(t)]

    if is_affine(p, values):
        return None
    below = {a: -min(dict(m.powers).get(a, 0) for m in p.terms) for a in values}
    cleared = p * from_powers((a, e) for a, e in below.items() if e > 0)
    if is_affine(cleared, values):  # the denominators are taken to be positive
        return make(relation, expansion.term(cleared), ZERO)
    for a in values:
        found = root(expansion.ctx, p, a)
        if found and is_affine(found.value, values) and (side := expansion.sign(found.slope)):
            return make(relation, expansion.term((a.poly - found.value) * side), ZERO)
    return None


def _holds_value(operator: Operator, vector: Term) -> bool:
    return any(operator.vector_integrand(v) for _, v in Expansion().combination(vector))


def wants_small(goal: Term, t: Term) -> bool:
    """Whether the goal seems to be an upper bound on the term."""
    expansion, hole = Expansion(), variable("§", REAL)
    p = expansion.poly(gap(replaced(goal, t, hole))[0])
    holding = total(m.poly * c for m, c in p.items() if atom_of(hole) in m.variables)
    return goal.op not in ("eq", "ne") and expansion.sign(holding) <= 0


def _by_triangle(operator: Operator, goal: Term, norms: list[Term]) -> Fact | None:
    for norm in norms:
        if wants_small(goal, norm):
            bound = triangle(Study(operator, goal), norm)
            if fact := bound and through_bound(operator.reasoner, goal, operator.known, bound):
                return fact
    return None


def through_bound(reasoner: Reasoner, goal: Term, known: Known, bound: Fact) -> Fact | None:
    """The goal, from the same with the right side of the bound in the place of its left side."""
    easier = reasoner.prove(replaced(goal, *bound.formula.args), known)
    return easier and concluded(reasoner, goal, [bound, easier], known)


def _by_sides(reasoner: Reasoner, goal: Term, known: Known, corner: Term) -> Fact | None:
    """The goal on each side of the corner of an absolute value, a maximum or a minimum."""
    first, second = corner.args if corner.op != "abs" else (corner.args[0], make("neg", corner.args[0]))
    larger, smaller = make("ge", first, second), make("le", first, second)
    either = glance(reasoner, make("or", larger, smaller), known)

    def prove(case: Fact) -> Fact | None:
        side = first if (case.formula is larger) == (corner.op != "min") else second
        equation = reasoner.scalar(make("eq", corner, side), (*known, case))
        return equation and rewriting(reasoner, goal, (*known, case), [equation])

    return either and by_cases(reasoner, goal, known, either, prove)


def by_test_vector(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """Two vectors are equal if their inner products with any third are."""
    return reasoner.lemma("same_products", *goal.args, known=known)


def by_indicators(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """A goal with indicators, by their two values."""
    near = [fact.formula for fact in known if not fact.formula.quantified and families(fact.formula) & families(goal)]
    facts = indicator_values(reasoner, indicators(goal, *near), known)
    if not facts or not indicators(goal) or indicators(goal)[0] not in closed_terms(facts[0].formula):
        return None
    for count in find(lambda t: t.op == "sum" and arguments(t.args[0], "indicator"), *indicators(goal)):
        event = make("fun", arguments(count.args[0], "indicator")[0], data=count.data)
        known = (*known, *filter(None, [reasoner.lemma("count_gap", event, *count.args[1:], known=known)]))
    if fact := reasoner.scalar(goal, (*known, *facts), 5 * GLANCE):
        return fact

    def prove(case: Fact) -> Fact | None:
        return rewriting(reasoner, goal, (*known, *parts(rules.part(case, 0))), [rules.part(case, 1)])

    return by_cases(reasoner, goal, known, facts[0], prove)


def by_two_values(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """A goal about vectors, for each of the two values that a fact allows one of its numbers."""
    for fact in known:
        if (choice := two_values(fact.formula)) and choice[0] in closed_terms(goal):
            return by_cases(reasoner, goal, known, fact, lambda case: rewriting(reasoner, goal, known, [case]))
    return None


def through_fact(reasoner: Reasoner, goal: Term, known: Known, wanted: Callable[[Term], object]) -> Fact | None:
    """A goal with no sum or mean, less the multiple of a fact about one that cancels one of its terms."""
    if THROUGH_FACT in in_use(reasoner) or reasoner.depth > 2 or goal.op == "ne":
        return None
    facts = [f for f in known if is_comparison(f.formula) and f.formula.op != "ne" and find(wanted, f.formula)]
    if families(goal):
        facts = [fact for fact in facts if families(fact.formula) & families(goal)]
    else:  # the sign of a parameter that a fact compares with a sum or a mean
        facts = [fact for fact in facts if goal.args[1] is ZERO and goal.args[0] in fact.formula.args]
    if not facts:
        return None
    expansion, (difference, relation) = Expansion(), gap(goal)
    ours = expansion.poly(difference)
    for fact in facts[-3:]:
        theirs = expansion.poly(gap(fact.formula)[0])
        shared = sorted(ours.variables & theirs.variables, key=lambda a: (a not in expansion.terms, a.key))
        factors = []
        for a in shared:
            mine, other = (total(m.poly * c for m, c in p.items() if a in m.variables) for p in (ours, theirs))
            factor = expansion.quotient(mine, other)
            if a not in factor.variables and (fact.formula.op == "eq" or expansion.sign(factor) > 0):
                factors.append(factor)
        for factor in list(dict.fromkeys(factors))[:2]:
            rest = make(relation, expansion.term(expansion.simplified(ours - factor * theirs)), ZERO)
            with using(reasoner, [THROUGH_FACT]):
                easier = reasoner.prove(rest, [other for other in known if other is not fact])
            if easier and (found := concluded(reasoner, goal, [easier], known)):
                return found
    return None
