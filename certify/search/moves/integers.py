"""Integer variables: listing values, peeling off the first ones, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from ...algebra.polys import atoms, facts_of, is_linear_in, is_smooth
from ...kernel.scalar.context import Comparison, Either, Known
from ...kernel.scalar.normal import Substitution, rounded_down
from ...kernel.scalar.polynomials import Atom, Poly, constant, ratio
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import samples
from ..isolating import bounds
from ..plans import DETOUR, Plan, is_promising
from .univariate import grid, only_variable

MAX_VALUES = 3000


def integer_variables(p: Poly) -> list[Atom]:
    return [a for a in atoms(p) if a.op == "var" and a.data[1]]


def _span(s: Sequent, n: Atom) -> tuple[Poly, int] | None:
    """The least value of n, and how many more there are."""
    (low, finite, _), (high, also_finite, _) = s.ctx.range(n.poly)
    spans = [(constant(low // finite), high // also_finite - low // finite)] if finite and also_finite else []
    for a, b in product(bounds(s, n, False), bounds(s, n, True)) if s.ctx.links else ():
        if (width := (b.value - a.value).number) is not None and s.ctx.integral(a.value):
            spans.append((a.value, int(width)))
    return min(spans, key=lambda span: span[1], default=None)


def list_values(node: Plan, n: Atom, first: Poly, more: int) -> None:
    if node.sequent.ctx.evident(node.sequent.goal):
        return
    if more <= 0:
        node.by("substitute", n, first).cost = 0
        return
    half = (more + 1) // 2
    above, below = node.split(Comparison(n.poly - first - half, ">="))
    list_values(below, n, first, half - 1)
    list_values(above, n, first + half, more - half)


def _listed(s: Sequent, n: Atom, first: Poly, more: int) -> Plan:
    plan = Plan(s, "check each value of {}", n.poly)
    list_values(plan, n, first, more)
    return plan


def few_values(s: Sequent) -> Iterator[Plan]:
    """List the values of a bounded integer, or cut off those near which the goal fails over the reals."""
    g, v = s.goal.poly, only_variable(s)
    failing = grid(s, v).values[v][grid(s, v).fails(s.goal)] if v and v.data[1] and is_smooth(g, v) else np.zeros(0)
    factorials = any(a.op == "lgamma" for a in atoms(g))  # with one variable left, their ratios are rational
    for n in integer_variables(g):
        span = _span(s, n)
        if (
            span
            and (span[0].number is not None or not g.depth or (factorials and len(g.variables) == 2))
            and span[1] < (4 if is_smooth(g, n) and not len(failing) else 12 if len(failing) else 40)
        ):
            yield _listed(s, n, *span)
            return
    if v and len(failing) and abs(failing[0]) < 1e15:
        plan = Plan(s, "treat the values of {} up to {} apart", v.poly, constant(int(np.floor(failing[0]))))
        plan.split(Comparison(v.poly - int(np.floor(failing[0])), ">"))
        yield plan.priced(0)


def peel(s: Sequent) -> Iterator[Plan]:
    g = s.goal.poly
    found = dict.fromkeys(integer_variables(g) + [n for fact in s.ctx.links for n in integer_variables(fact.poly)])
    if s.goal.relation == ">=" and s.ctx.integral(g.primitive) and g.variables:
        yield Plan(s, "an integer above -1 is at least 0").have(Comparison(g.primitive + 1, ">"))[0].priced(3)
    for n in found:
        if (span := _span(s, n)) and span[1] < (MAX_VALUES if len(found) == 1 else 30 if g.variables else 300):
            yield _listed(s, n, *span)
    for n in found:
        for bound in bounds(s, n, False)[:1] + bounds(s, n, True)[:1]:
            if s.ctx.integral(bound.value):
                plan = Plan(s, "treat {} = {} apart", n.poly, bound.value)
                rest, first = plan.split(Comparison(bound.fact.poly, ">"))
                rest.cost, first.cost = 3, 0
                yield plan


def induct(s: Sequent, n: Atom, upper: bool) -> Plan | None:
    """Induction away from the bound on one side of n. The step compares the margins, or else uses the hypothesis."""
    found = bounds(s, n, upper)
    if not found:
        return None
    bound, stride = found[0], -1 if upper else 1
    plan = Plan(s, "induct on {}", n.poly)
    start, put = (
        bound.value + stride,
        Substitution(s.ctx.add([Comparison(bound.fact.poly - 1, ">=")]), {n: n.poly - stride}),
    )
    points = samples(put.ctx)
    lost: list[Known] = [known for known in s.ctx.statements if n in known.variables and isinstance(known, Either)]
    lost += [
        f
        for f in facts_of(s.ctx)
        if n in f.variables and (f.relation == "!=" or points.fails(Comparison(put(f.poly), f.relation)).any())
    ]
    node = bound.stated(plan).without(lost)
    step = node.by("induction", n, stride, start)
    if plan.failed:
        return None
    for leaf in node.leaves():
        leaf.cost = 0 if leaf.sequent.goal != s.goal or s.ctx.integral(bound.value) else DETOUR
    step.cost = DETOUR
    earlier = step.sequent.ctx.statements[-1]
    growth = Comparison(s.goal.poly - Substitution(step.sequent.ctx, {n: n.poly - stride})(s.goal.poly), ">=")
    if step.sequent.ctx.evident(s.goal):
        return plan
    if not points.fails(growth).any():
        step.sum_of([Comparison(s.goal.poly - growth.poly, s.goal.relation)], [growth]).without([earlier]).cost = None
    return plan


def induction(s: Sequent) -> Iterator[Plan]:
    """Induct on an integer that sits in an exponent, a factorial or a sum. A step that compares margins goes first."""
    g = s.goal.poly
    special = {n for a in atoms(g) if a.op in ("lgamma", "sum", "exp", "pow", "binomial") for n in a.variables}
    special -= {n for a in atoms(g) if a.op == "sum" and not is_linear_in(g, a) for n in a.variables}
    plans = [induct(s, n, upper) for upper in (False, True) for n in integer_variables(g) if n in special]
    yield from sorted(
        filter(is_promising, filter(None, plans)), key=lambda p: sum(x.cost == DETOUR for x in p.leaves())
    )


def residues(s: Sequent) -> Iterator[Plan]:
    """Take cases on an integer's remainder, for an equation between integers or for a power of -1."""
    signs = [a.args[1] for a in atoms(s.goal.poly) if a.op == "pow"]
    equations = [f.poly for f in facts_of(s.ctx) if f.relation == "=" and s.ctx.integral(f.poly)]
    for p in signs + equations:
        for n, modulus in product(integer_variables(p)[:2], (2,) if signs else (2, 3, 4)):
            if max(dict(m.powers).get(n, 0) for m in p.terms) > (0 if signs else 1):
                plan, x = Plan(s, "take cases on {} modulo {}", n.poly, constant(modulus)), n.poly * ratio(1, modulus)
                node, q = plan.by("theorem", "floor_bounds", (x,)).name(whole := rounded_down(s.ctx, x), "q")
                if whole.lone:
                    list_values(node.by("substitute", whole.lone, q.poly), n, q.poly * modulus, modulus - 1)
                    yield plan.priced(2)
