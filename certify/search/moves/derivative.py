"""Removing a variable in which the goal is monotone, by sliding it to one of its bounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from ...algebra.polys import at, atoms, unknowns
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import is_zero
from ...kernel.scalar.polynomials import Atom, Poly
from ...kernel.scalar.rules.analysis import Bound
from ...kernel.scalar.sequents import Sequent, meeting, needs
from ..forms import Form, forms, other_forms, simple_forms
from ..isolating import Solved, bounds
from ..plans import DETOUR, Plan, is_promising, may_vanish, seems_negative, sign


def end_of(s: Sequent, form: Form, bound: Solved | None, upper: bool) -> Bound:
    """The kernel's description of an end. It is singular if the goal is plainly undefined there."""
    if bound is None:
        return Bound(None, upper, True)
    owed = meeting(s.ctx, [need for need in needs(form.goal) if form.v in need[0].variables], {form.v: bound.value})
    broken = (t.ctx.evident(t.goal.negated) or (t.goal.relation != ">=" and is_zero(t.goal.poly)) for t in owed)
    return Bound(bound.value, upper, any(broken))


def prepared(node: Plan, form: Form, used: Iterable[Solved | None]) -> Plan:
    """The node at which a rule about the derivative applies: the goal divided, and the bounds stated."""
    node = form.divide(node)
    for bound in filter(None, used):
        node = bound.stated(node)
    return node.secure(known for known in node.sequent.ctx.statements if form.v not in known.variables)


def strictness(s: Sequent, *ends: Solved | None) -> tuple[bool, ...]:
    """A strict goal may also get its strictness from the derivative, if the variable cannot reach the ends."""
    inside = (end is None or end.source.relation == ">" or not may_vanish(s, end.fact.poly) for end in ends)
    return (False, True) if s.goal.relation == ">" and all(inside) else (False,)


def unless_tied(node: Plan) -> Plan:
    """Fail if a goal at an end asks for > where there is equality, which pruning by samples cannot see."""
    for t in (child.sequent for child in node.children if child.sequent.ctx is node.sequent.ctx):
        tied = t.goal.relation == ">" and (is_zero(t.goal.poly) or may_vanish(t, t.goal.poly))
        if tied and not t.ctx.evident(t.goal):
            return node.fail()
    return node


class Slide(NamedTuple):
    """Move the variable to a bound, or to infinity. The goal increases in it if `side` is 1."""

    form: Form
    side: int
    end: Solved | None
    strictly: bool = False

    def apply(self, node: Plan) -> Plan:
        """Gives the node for the sign of the derivative."""
        s, v = node.sequent, self.form.v
        far = bounds(s, v, self.side > 0)
        rule = prepared(node, self.form, [*far, self.end])
        others = tuple(Bound(b.value, b.upper, False) for b in far)
        slope = rule.by("monotone", v, end_of(s, self.form, self.end, self.side < 0), others, self.strictly)
        unless_tied(rule)
        if self.form.simplifies(s.goal.poly):
            slope.cost = 0
        elif len(unknowns(s.goal.poly)) == 1:  # in one variable a chain of derivatives has few choices
            slope.cost = 1
        return slope

    def plan(self, s: Sequent) -> Plan:
        v, note = self.form.v.poly, f"the margin is {'increasing' if self.side > 0 else 'decreasing'} in {{}}, so "
        if self.end is None:
            return self.apply(Plan(s, f"{note}let it tend to {'-' * (self.side > 0)}infinity", v)).root
        return self.apply(Plan(s, note + "take {} = {}", v, v, self.end.value)).root


def _slides(s: Sequent, form: Form) -> Iterator[Slide]:
    """The slides that seem to work."""
    if not (side := sign(s, form.slope)):
        return
    ends: list[Solved | None] = [*bounds(s, form.v, side < 0)]
    for end in ends or [None]:
        if end is None or not seems_negative(s.ctx, at(s.ctx, form.goal, form.v, end.value)):
            yield from (Slide(form, side, end, strictly) for strictly in strictness(s, end))


def _is_scale(s: Sequent, v: Atom) -> bool:
    """Whether v only multiplies some of the goal's terms, and has no bounds but numbers."""
    holders = [fact.poly for fact in s.ctx.links] + [a.poly for a in atoms(s.goal.poly) if a.args]
    tied = any(v in p.variables for p in holders)
    return not tied and len(unknowns(s.goal.poly)) > 1


def scale(s: Sequent) -> Iterator[Plan]:
    return (slide.plan(s) for form in simple_forms(s) if _is_scale(s, form.v) for slide in _slides(s, form))


def simple(s: Sequent) -> Iterator[Plan]:
    return (slide.plan(s) for form in simple_forms(s) if not _is_scale(s, form.v) for slide in _slides(s, form))


def monotone(s: Sequent) -> Iterator[Plan]:
    return (slide.plan(s) for form in other_forms(s) for slide in _slides(s, form))


def slide_if_possible(node: Plan, v: Atom, divisor: Poly) -> bool:
    """Slide at a node that a split has just made, in the form for which the split was chosen."""
    s = node.sequent
    if s.ctx.evident(s.goal):
        return True
    node.cost = DETOUR
    for slide in (slide for form in forms(s, v) if form.divisor == divisor for slide in _slides(s, form)):
        if is_promising(slide.plan(s)):
            slope = slide.apply(node)
            slope.cost = 3 if slope.cost is None else slope.cost
            return True
    return False


def binding(s: Sequent) -> Iterator[Plan]:
    """Where a variable has two bounds on one side, split on which of them binds."""
    for v in unknowns(s.goal.poly):
        for a, b in (pair for upper in (False, True) for pair in combinations(bounds(s, v, upper)[:3], 2)):
            if sign(s, a.value - b.value) is None:
                yield Plan(s, "take cases on which bound on {} binds", v.poly).cases(
                    Comparison(a.value - b.value, ">="), 3
                )
