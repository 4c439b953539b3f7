"""The room in each inequality on the way to the conclusion, and what closing it would be worth."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb

from ...algebra.building import ONE, ZERO, over, rounded
from ...kernel.terms import SCALARS, Claim, Term, conjuncts, make, variable
from ...numeric.balls import number_of
from ...numeric.recognition import recognised
from ...search.logic.shapes import is_scalar
from ..results import Check, Point, Slack, Theorem
from .demands import ORDERS, Demand, connected, unquantified, view
from .effort import Effort
from .failures import near_peak
from .landscape import Problem
from .peaks import highest

K = variable("?K")  # the factor by which a step has room
ROUNDS = 3  # of searching, each from a counterexample to the last estimate


def _sides(formula: Term) -> tuple[Term, Term]:
    """The smaller and the larger."""
    left, right = formula.args
    return (right, left) if formula.op in ("ge", "gt") else (left, right)


def on_the_way(theorem: Theorem) -> list[Check]:
    """The proved inequalities of the conclusions, of what they use, and of the chains and blocks that hold those."""
    checks, chain = theorem.checks, main_chain(theorem)
    lines = {check.line for check in checks if check.kind == "conclude" or check.expanded in chain}
    while (
        more := {n for c in checks if c.line in lines for n in (*c.uses, *(inner.line for inner in c.children))} - lines
    ):
        lines |= more
    proved = [c for c in checks if c.verdict == "proved" and c.kind in ("have", "conclude") and c.line in lines]
    return [c for c in proved if c.expanded and c.expanded.op in ORDERS and c.expanded.args[0].sort in SCALARS]


def main_chain(theorem: Theorem) -> list[Term]:
    """The comparisons that lie on a chain from the smaller side of a conclusion to its larger side."""
    formulas = [(c.kind, part) for c in theorem.checks if c.expanded for part in conjuncts(c.expanded)]
    edges = [(f, *_sides(f)) for _, f in formulas if f.op in (*ORDERS, "eq")]
    edges += [(f, high, low) for f, low, high in edges if f.op == "eq"]
    found = []
    for kind, conclusion in formulas:
        if kind == "conclude" and conclusion.op in ORDERS:
            above, below = ({side} for side in _sides(conclusion))
            for _ in edges:
                above |= {high for _, low, high in edges if low in above}
                below |= {low for _, low, high in edges if high in below}
            # One end of a chain is a quantity of the theorem, and the other a bound that is only rewritten at the end.
            open_end = above if _sides(conclusion)[0].depth <= _sides(conclusion)[1].depth else below
            found += [f for f, low, high in edges if low in open_end and high in open_end]
    return found


def _factor(height: arb) -> Term:
    simple = recognised(-height, 40)
    if simple and simple.op == "num" and simple.data.q <= 16:
        return simple
    return ONE if -height < 1.001 else rounded(-height, 4, -1)


def slack_of(demand: Demand, linked: bool, effort: Effort) -> Slack | None:
    """None where the sides have no useful ratio, because the smaller one is never positive.

    The room in a link of the main chain passes to the conclusion undiminished, so that is its gain.
    """
    small, large = _sides(demand.claim.goal)
    if not is_scalar(demand.claim.goal):
        from ..wide import slack as wide

        return wide.slack_of(
            small, large, connected(demand.claim.goal, demand.claim.assumptions, ()).assumptions, linked, effort
        )
    hypotheses = view(demand, demand.claim.goal, ()).assumptions
    ratio = Problem(Claim((*hypotheses, make("gt", small, ZERO)), make("le", make("mul", K, small), large)), K, -1)
    facts, starts = unquantified(demand.claim).assumptions, list[Point]()
    for _ in range(ROUNDS):
        peak = highest(ratio, effort.share(0.2), starts)
        if peak is None or peak.height is None or not -(10**30) < peak.height < -0.999:
            return None
        factor = _factor(peak.height)
        outcome = None if factor is ONE else effort.decide(Claim(facts, make("le", small, over(large, factor))), 0.1)
        if outcome is None or outcome.witness is None:
            point = None if peak.approached else next((point for point, _ in near_peak(peak)), None)
            return Slack(factor, outcome is None or outcome.verdict == "proved", point, factor if linked else None)
        starts.append(outcome.witness)
    return None


def bottleneck(checks: Sequence[Check]) -> int:
    """The line with the most to gain: a link of the main chain if there is one, and a step before a conclusion."""
    rooms = [(check, check.slack) for check in checks if check.slack]
    rooms = [(check, slack) for check, slack in rooms if slack.gain] or rooms
    sizes = [(check, number_of(slack.factor).mid(), slack.certified) for check, slack in rooms]
    clear = [
        (check.kind != "conclude", size, check.line) for check, size, sure in sizes if size > (1 if sure else 1.05)
    ]
    return max(clear)[2] if clear else 0
