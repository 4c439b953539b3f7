"""Induction on the upper limit of a sum or a product, or on the index of a sequence that has a recursion."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ....kernel.logic import rules
from ....kernel.logic.functions import spine
from ....kernel.logic.rules import Fact
from ....kernel.scalar.context import EMPTY
from ....kernel.scalar.translation import value
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, SCALARS, Term, make, number, rewrite, substitute, subterms
from ...logic.context import parts
from ..instances import tidy
from ..reasoner import Reasoner
from .expansion import is_bent
from .shapes import body_of, closed_terms, difference, distinct, families, find, gap, is_comparison
from .steps import INDUCTION, THROUGH_FACT, Known, glance, in_use, rewriting, tidying, using, without_instances
from .summation import moved

RUNNING = ("sum", "product")
ONE = number(1)


def by_induction(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    if INDUCTION in in_use(reasoner):
        return None
    known = without_instances(known)
    with using(reasoner, [INDUCTION]):
        for n, low in list(_starts(reasoner, goal, known))[:2]:
            m = reasoner.fresh(n.name, INTEGER, known, goal)
            for statement in distinct([substitute(goal, {n: m}), _in_indices(goal, n, m)]):
                if m in statement.free and (fact := _induct(reasoner, statement, m, low, n, known)):
                    return fact
    return None


def recursive(known: Known) -> set[Term]:
    """The sequences of which a general fact mentions two terms."""
    found = set()
    for fact in known:
        if fact.formula.op == "forall" and fact.formula.data[1] == INTEGER:
            uses: dict[Term, set[Term]] = {}
            for t in subterms(fact.formula.plain):
                if t.op == "apply" and t.args[0].op == "var" and t.args[1].loose and t.args[1].sort == INTEGER:
                    uses.setdefault(t.args[0], set()).add(_without_depth(t.args[1]))
            found |= {sequence for sequence, indices in uses.items() if len(indices) > 1}
    return found


def _without_depth(index: Term) -> Term:
    """An index as it reads, however many binders stand above it."""
    return rewrite(index, lambda t, _: make("bound", data=(0, t.sort)) if t.op == "bound" else None)


def _starts(reasoner: Reasoner, goal: Term, known: Known) -> Iterator[tuple[Term, Term]]:
    """Variables to run over, each with a first value."""
    sequences = recursive(known) & families(goal)
    ends = [(t.args[2], moved(t.args[1], -1)) for t in subterms(goal) if t.op in RUNNING and not t.args[1].loose]
    ends += [(t.args[1], number(0)) for t in subterms(goal) if t.op == "apply" and t.args[0] in sequences]
    seen = set()
    for end, least in ends:
        for n in sorted(end.free, key=lambda var: var.name):
            offset = difference(end, n) if n.sort == INTEGER and not end.loose else None
            if isinstance(offset, int) and n not in seen and n not in least.free:
                seen.add(n)
                yield n, _known_start(n, known) or moved(least, -offset)


def _known_start(n: Term, known: Known) -> Term | None:
    """The greatest number that a fact puts below n."""
    starts = []
    for formula in (fact.formula for fact in known):
        if is_comparison(formula) and formula.free == {n} and formula.op not in ("eq", "ne"):
            excess, relation = gap(formula)
            start = (value(EMPTY, n) - value(EMPTY, excess)).number
            if isinstance(start, int):
                starts.append(start + (relation == "gt"))
    return number(max(starts)) if starts else None


def _in_indices(goal: Term, n: Term, m: Term) -> Term:
    """The goal with m for n in limits and indices only, for n may also be a parameter, as in a step of 1/sqrt(n)."""

    def change(t: Term, _: int) -> Term | None:
        if t.op in RUNNING:
            return make(t.op, t.args[0], t.args[1], substitute(t.args[2], {n: m}), data=t.data)
        return substitute(t, {n: m}) if t.op == "apply" and spine(t)[0].op == "var" else None

    return rewrite(goal, change)


def _induct(reasoner: Reasoner, statement: Term, m: Term, low: Term, n: Term, known: Known) -> Fact | None:
    """The statement at n, from the same for each m from `low` to n. So what is known up to n can be used."""
    goal = substitute(statement, {m: n})
    formula = make("implies", make("le", m, n), statement)
    following = make("add", m, ONE)
    within = make("le", following, n)
    local = (*known, rules.assume(make("ge", m, low)), rules.assume(within))
    earlier = glance(reasoner, formula.args[0], local)
    if earlier is None:
        return None
    local += tuple(parts(rules.detach(rules.assume(formula), earlier)))
    base = reasoner.prove(substitute(formula, {m: low}), known)
    step = base and _step(reasoner, substitute(statement, {m: following}), m, local)
    if not base or not step:
        return None
    general = rules.induct(m, low, formula, base, rules.discharge(within, step, ()), ())
    reached = make("ge", n, low)
    if glance(reasoner, reached, known):
        return reasoner.instance(general, n, known=known)
    either = glance(reasoner, make("or", reached, make("lt", n, low)), known)
    late = reasoner.instance(general, n, known=(*known, rules.assume(reached)))
    early = reasoner.again(goal, (*known, rules.assume(make("lt", n, low))))
    return rules.cases(either, late, early) if either and late and early else None


def _step(reasoner: Reasoner, goal: Term, m: Term, known: Known) -> Fact | None:
    """The next case, with the last term taken off each sum and product that has grown."""
    equations = tidying(reasoner, goal)
    tidied = reasoner.normal(goal, equations)[0]
    for t in find(lambda t: t.op in RUNNING and m in t.args[2].free and t.sort in (*SCALARS, VEC), tidied):
        name = "product_last" if t.op == "product" else "vector_sum_last" if t.sort == VEC else "sum_last"
        if fact := reasoner.lemma(name, body_of(t), t.args[1], tidy(make("sub", t.args[2], ONE)), known=known):
            equations.append(reasoner.tidied(fact))
    # The sums that the hypothesis has too are now mere numbers, of which only the signs may matter.
    tidied = reasoner.normal(goal, equations)[0]
    sums = find(lambda t: t.op == "sum" and t.sort in SCALARS, tidied)
    old = [t for t in sums if any(t.plain in closed_terms(fact.formula.plain) for fact in known)]
    for t in old:
        if is_comparison(tidied) and is_bent(tidied, old):
            sign = reasoner.lemma("sum_sign", body_of(t), *t.args[1:], known=known)
            known = (*known, sign) if sign else known
    with using(reasoner, [THROUGH_FACT, *(t.plain for t in old if len(old) == len(sums))]):
        return rewriting(reasoner, goal, known, equations, partial(_by_recursion_alone, m))


def _by_recursion_alone(m: Term, reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """The step by the scalar prover, with no instance that speaks of a term before or after those at hand."""

    def terms(*formulas: Term) -> set[Term]:
        return {t.plain for t in find(lambda t: t.op == "apply" and t.args[0] in families(goal), *formulas)}

    at_hand = terms(goal, *(fact.formula for fact in known if m in fact.formula.free))
    instances = [fact for fact in reasoner.instances([goal], known) if terms(fact.formula) <= at_hand]
    return reasoner.scalar(goal, (*known, *instances), reasoner.seconds / 2)
