"""Plans: a few of the kernel's rules applied to a sequent, with some goals left open."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..algebra.polys import atoms, bounds_of, facts_of, is_unknown, unknowns, unknowns_of, weight
from ..kernel.errors import Rejected
from ..kernel.scalar.context import EMPTY, Comparison, Context, Known
from ..kernel.scalar.polynomials import ONE, UNIT, Atom, Poly, fresh
from ..kernel.scalar.rules import RULES
from ..kernel.scalar.rules.algebra import Product
from ..kernel.scalar.sequents import Sequent
from ..numeric.sampling import many_samples, samples
from .budget import METER, SETTINGS, once_a_search

REBUILDING = ("keep", "cases", "substitute", "simplify", "monotone", "concave")  # these make a context anew
DETOUR = 4  # the fuel for a goal that is no simpler than its parent, or for a second choice
Note = tuple[Any, ...]  # a sentence with a {} for each polynomial or fact that follows it
IDENTITY = "write it as a sum of squares times hypotheses"  # a note with the goal, which is shown in full if short
HOMOGENEOUS = "make it homogeneous"


class Price(NamedTuple):
    """A strategy gives this before a costly step. It goes on only when the search can afford that much work."""

    work: float


class Plan:
    """A node of a partial proof. Applying a rule gives the node of the rule's last goal, so that calls chain.

    A rule that the kernel rejects marks the whole plan as failed, and later calls do nothing.
    """

    __slots__ = ("args", "children", "cost", "failed", "final", "forced", "note", "root", "rule", "sequent")

    def __init__(self, sequent: Sequent, *note: Any) -> None:
        self.sequent, self.note, self.root = sequent, note, self
        self.rule = ""
        self.args: tuple[Any, ...] = ()
        self.children: list[Plan] = []
        self.failed = False
        self.forced = False  # whether this is a reduction, which needs no rival
        self.final = False  # whether no other plan is worth trying if this one fails
        self.cost: int | None = None  # of this goal, if left open; None lets the search judge

    def by(self, rule: str, *args: Any) -> Plan:
        if self.root.failed:
            return self
        try:
            goals = RULES[rule](self.sequent, *args)
        except Rejected:
            return self.fail()
        here = self.sequent.ctx
        old = 0 if rule in REBUILDING else len(here.statements)
        added = [fact for goal in goals if goal.ctx is not here for fact in facts_of(goal.ctx)[old:]]
        METER.spend(sum(weight(fact.poly) for fact in (*added, *(goal.goal for goal in goals))))
        self.rule, self.args, self.children = rule, args, [Plan(goal) for goal in goals]
        for child in self.children:
            child.root = self.root
        return self.children[-1] if goals else self

    def fail(self) -> Plan:
        self.root.failed = True
        return self

    def priced(self, cost: int) -> Plan:
        """Set the cost of every goal that is open below this node, and give the whole plan."""
        for leaf in self.leaves():
            leaf.cost = cost
        return self.root

    def leaves(self) -> Iterator[Plan]:
        if not self.rule and not self.sequent.ctx.evident(self.sequent.goal):
            yield self
        for child in self.children:
            yield from child.leaves()

    def child(self, fact: Comparison) -> Plan:
        """The node at which this rule asks for a fact."""
        return next((c for c in reversed(self.children) if c.sequent.goal == fact), None) or self.fail()

    def have(self, fact: Comparison) -> tuple[Plan, Plan]:
        """The node that must show the fact, and the node that may use it."""
        rest = self.by("have", (fact,))
        return (rest, rest) if self.root.failed else (self.children[-2], rest)

    def split(self, fact: Comparison) -> tuple[Plan, Plan]:
        """The nodes at which the fact holds and at which it fails."""
        fails = self.by("split", fact)
        return (fails, fails) if self.root.failed else (self.children[-2], fails)

    def cases(self, fact: Comparison, cost: int) -> Plan:
        """The whole plan, after a split on the fact whose goals are left open at this cost."""
        self.split(fact)
        return self.root.priced(cost)

    def name(self, value: Poly, stem: str) -> tuple[Plan, Atom]:
        """A node at which a new variable stands for the value, with its bounds stated."""
        s = self.sequent
        new = fresh(stem, s.ctx.integral(value), s.variables | value.variables)
        return self.by("define", new.data[0], value).secure(s.ctx.statements, [new]), new

    def abstract(self, a: Atom, stem: str, side: int = 1) -> Plan:
        """A node at which a new variable, times `side`, has taken an atom's place."""
        node, new = self.name(a.poly * side, stem)
        return node.by("substitute", a, new.poly * side)

    def sum_of(self, *products: Sequence[Comparison], multiplier: Poly = ONE) -> Plan:
        """Write the goal, times the multiplier, as a sum of products of facts. Gives the node of the last fact."""
        return self.by("combine", multiplier, tuple(Product(ONE, tuple(facts)) for facts in products))

    def secure(self, kept: Iterable[Known], extra: Iterable[Atom] = ()) -> Plan:
        """State the bounds on unknowns that would be lost if only these statements were kept."""
        ctx, kept = self.sequent.ctx, list(kept)
        poorer, bounds = EMPTY.add(kept), []
        wanted = {v: None for known in (*kept, self.sequent.goal) for v in unknowns_of(known)} | dict.fromkeys(extra)
        for v in wanted:
            if ctx.range(v.poly) != poorer.range(v.poly):
                bounds += [f for f in bounds_of(ctx, v.poly) if not poorer.evident(f)]
        bounds = [f for f in bounds if f not in ctx.statements]
        return self.by("have", tuple(bounds)) if bounds else self

    def forgetting(self, earlier: Sequent) -> Plan:
        """Keep only what was known at an earlier sequent, whose statements come first here."""
        return self.by("keep", tuple(range(len(earlier.ctx.statements))))

    def dropping(self, dropped: Collection[Known]) -> Plan:
        kept = tuple(i for i, known in enumerate(self.sequent.ctx.statements) if known not in dropped)
        return self.by("keep", kept) if len(kept) < len(self.sequent.ctx.statements) else self

    def without(self, dropped: Collection[Known]) -> Plan:
        """Forget these statements, but not the bounds that they gave."""
        return self.secure(known for known in self.sequent.ctx.statements if known not in dropped).dropping(dropped)


def sign(s: Sequent, p: Poly) -> int | None:
    """The sign that p seems to keep in the context: 0 if none is seen, None if both are."""
    return s.ctx.sign(p) or samples(s.ctx).sign(p)


def may_vanish(s: Sequent, p: Poly) -> bool:
    """Whether p is seen to be 0 at a point of the context. At an extreme point that could be rounding."""
    if s.ctx.evident(Comparison(p, "!=")):
        return False
    points = samples(s.ctx)
    zero = np.abs(points.of(p)[0]) < 1e-150
    for v in unknowns(p) if zero.any() else ():
        size = np.abs(points.of(v.poly)[0])
        zero &= (
            (size == 0)
            | ((size > 0.02) & (size < 30) & (size * 64 % 1 == 0))
            | (p.terms.keys() <= {UNIT, *v.poly.terms})
        )
    return bool(zero.any())


def seems_negative(ctx: Context, p: Poly) -> bool:
    """Whether p is below 0 at a sample."""
    return bool(samples(ctx).fails(Comparison(p, ">=")).any())


def _has_abstract_sum(s: Sequent) -> bool:
    """Samples cannot judge such a goal: they take its sums as unrelated."""
    return not SETTINGS.opaque_sums and any(a.op == "sum" and is_unknown(a) for a in atoms(s.goal.poly))


def seems_false(s: Sequent) -> bool:
    """Whether a sample contradicts the sequent."""
    if _has_abstract_sum(s):
        return False
    points = samples(s.ctx)
    METER.spend(1 + len(s.ctx.statements) // 2)
    if not points.size:
        return False
    g, relation = s.goal
    tie = relation in (">", "!=") and (not g.terms or (g.depth == 0 and may_vanish(s, g)))
    return tie or s.ctx.evident(s.goal.negated) or bool(points.fails(s.goal).any())


@once_a_search
def fails_on_a_closer_look(s: Sequent) -> bool:
    if _has_abstract_sum(s):
        return False
    METER.spend(4 * weight(s.goal.poly) + 2 * len(s.ctx.statements))
    return bool(many_samples(s.ctx).fails(s.goal).any())


def is_promising(plan: Plan) -> bool:
    if plan.root.failed:
        return False
    here = plan.root.sequent
    leaves = sorted(plan.root.leaves(), key=lambda leaf: leaf.sequent.ctx is not here.ctx)  # these have samples already
    return not any(leaf.sequent == here or seems_false(leaf.sequent) for leaf in leaves)
