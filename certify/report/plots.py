"""Choosing what to plot: the two sides of an inequality, and the room between them, along one variable."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from flint import arb

from certify.audit.results import Check, Point, Theorem, walk
from certify.kernel.terms import INTEGER, SCALARS, Term, conjuncts, subterms
from certify.language.latex.names import GREEK, canonical
from certify.numeric.balls import Evaluator
from certify.sparse.results import Experiment

from . import phrases
from .card import Phrase
from .chart import Chart, Series

MAX_FAULTS, MAX_PROVED = 6, 2  # plotted for one theorem
_SAMPLES, _COARSE = 64, 16
_CURVED = frozenset({"log", "log2", "exp", "sqrt", "pow", "binomial", "factorial", "gamma", "erf", "erfc"})
_LETTERS = {word: letter for letter, word in GREEK.items()} | {"eps": "ε"}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_STYLES = ("first", "second", "third", "fourth")


class _Sample(NamedTuple):
    x: float
    left: float
    right: float
    room: float  # the side that should be larger, less the other
    fails: bool
    stretch: int = 0  # how many points before it lie outside the assumptions


def _is_numerical(fact: Term) -> bool:
    return not fact.quantified and all(term.op not in ("apply", "symbol") for term in subterms(fact))


class _Slice:
    """An inequality as one variable moves and the others stay at a point."""

    def __init__(self, goal: Term, facts: Iterable[Term], var: Term, point: Point) -> None:
        self.goal, self.var = goal, var
        self.facts = [part for fact in facts for part in conjuncts(fact) if var in part.free]
        numbers = Evaluator({})
        self.fixed = {other: numbers.value(value) for other, value in point.items() if other.sort in SCALARS}
        # A fact that cannot be evaluated may fail anywhere but at the point, so then nothing is drawn.
        self.known = all(fact.free <= self.fixed.keys() and _is_numerical(fact) for fact in self.facts)
        self.centre = float(self.fixed[var])

    def at(self, x: float) -> _Sample | None:
        """None outside the facts' domain."""
        numbers = Evaluator(self.fixed | {self.var: arb(x)})
        if not self.known or not all(numbers.holds(fact) for fact in self.facts):
            return None
        left, right = map(numbers.value, self.goal.args)
        room = right - left if self.goal.op in ("lt", "le") else left - right
        sample = _Sample(x, float(left), float(right), float(room), numbers.holds(self.goal) is False)
        return sample if room.is_finite() and all(abs(value) < 1e150 for value in sample) else None

    def grid(self, low: float, high: float, steps: int) -> list[float]:
        xs = [low + (high - low) * i / steps for i in range(steps + 1)]
        return sorted({self.centre, *(map(float, map(round, xs)) if self.var.sort == INTEGER else xs)})

    def samples(self, reach: float) -> list[_Sample]:
        """Over the stretch of the domain that holds the point."""
        xs = self.grid(self.centre - reach, self.centre + reach, _COARSE)
        low = high = xs.index(self.centre)
        while low and self.at(xs[low]):
            low -= 1
        while high + 1 < len(xs) and self.at(xs[high]):
            high += 1
        samples, outside = [], 0
        for x in self.grid(xs[low], xs[high], _SAMPLES):
            if sample := self.at(x):
                samples.append(sample._replace(stretch=outside))
            else:
                outside += 1
        return samples

    def best_samples(self, refuted: bool) -> list[_Sample]:
        """For a false claim, widen the view until it also shows where the claim holds."""
        if not abs(self.centre) < 1e15:
            return []
        least = 16 if self.var.sort == INTEGER else 0 if refuted and self.centre else 2
        reach = max(2 * abs(self.centre), least)
        near = self.samples(reach)
        if not refuted:
            return [] if any(sample.fails for sample in near) else near
        views = (near if zoom == 1 else self.samples(zoom * reach) for zoom in (1, 6))
        return next((view for view in views if not all(sample.fails for sample in view)), near)


def _plottable(goal: Term | None, point: Point) -> bool:
    if goal is None or goal.op not in ("lt", "le", "gt", "ge") or not goal.free:
        return False
    return all(var.sort in SCALARS and var in point for var in goal.free)


def charts(goal: Term | None, facts: Iterable[Term], point: Point, mark: str) -> list[Chart]:
    """`mark` names the point: "witness", "tightest", or "" if it only fixes the other variables."""
    if goal is None or not _plottable(goal, point):
        return []
    facts, views = list(facts), []
    for var in sorted(goal.free, key=lambda v: (-sum(v in side.free for side in goal.args), v.name))[:4]:
        view = _Slice(goal, facts, var, point)
        samples = view.best_samples(mark == "witness")
        close = any(abs(s.room) <= 0.3 * max(abs(s.left), abs(s.right)) for s in samples)
        if len(samples) >= 6 and len({f"{sample.room:.6g}" for sample in samples}) > 1 and (mark or close):
            views.append((sum(not sample.fails for sample in samples), view, samples))
            if mark != "witness":
                break
    if not views:
        return []
    _, view, samples = max(views, key=lambda found: 0 < found[0] < len(found[2]))
    others = {var: value for var, value in point.items() if var in goal.free and var is not view.var}
    return _drawn(view, samples, (", with ", *phrases.point(others)) if others else (), mark)


def _axis_name(name: str) -> str:
    """`sigma1` and `sigma_1` as σ₁."""
    stem, mark, index = canonical(name).partition("_")
    return _LETTERS.get(stem, stem) + (index.translate(_SUBSCRIPTS) if index.isdigit() else mark + index)


def _drawn(view: _Slice, samples: list[_Sample], others: Phrase, mark: str) -> list[Chart]:
    xs, left, right, room, _, _ = zip(*samples, strict=True)
    stretches = groupby(samples, key=lambda sample: (sample.fails, sample.stretch))
    runs = [list(run) for (fails, _), run in stretches if fails]
    whole = view.var.sort == INTEGER
    both = Chart(
        ("Both sides as ", view.var, " varies", *others, "."),
        _axis_name(view.var.name),
        "value",
        (Series(("left side",), xs, left, "first", whole), Series(("right side",), xs, right, "second", whole)),
        (view.centre, mark) if mark else None,
        tuple((run[0].x, run[-1].x) for run in runs),
        log_y=min(*left, *right) > 0 and max(*left, *right) > 1e3 * min(*left, *right),
        whole_x=whole,
    )
    difference = "right minus left" if view.goal.op in ("lt", "le") else "left minus right"
    zero = Series((), (xs[0], xs[-1]), (0, 0), "zero")
    caption = "The slack. The step fails where it is shaded." if runs else "The slack."
    series = (zero, Series((difference,), xs, room, "third", whole))
    if not (any(left) and any(right)):  # then one side is the slack
        return [both]
    return [both, both._replace(caption=(caption,), y_label="slack", series=series, log_y=False)]


def _interest(check: Check, theorem: Theorem) -> int:
    """How much a plot would tell about a proved check: most when curved functions of few variables meet."""
    goal = check.expanded
    if goal is None or len(goal.free) > 3 or not _plottable(goal, _base(check, theorem)):
        return 0
    if any(side.op == "var" or (side.op == "num" and not check.slack) for side in goal.args):
        return 0
    curved = sum(term.op in _CURVED and bool(term.free) for term in subterms(goal))
    return curved and min(curved, 4) + 6 - 2 * len(goal.free) + 10 * (check.line == theorem.bottleneck)


def _base(check: Check, theorem: Theorem) -> Point:
    return (theorem.example or {}) | ((check.slack and check.slack.point) or {})


def theorem_charts(theorem: Theorem) -> dict[int, list[Chart]]:
    """By the `id` of the check that they illustrate."""
    found: dict[int, list[Chart]] = {}
    in_gaps = [check for gap in theorem.gaps for check in walk(gap.checks)]
    refuted = [check for check in (*theorem.checks, *in_gaps) if check.witness]
    for check in refuted[:MAX_FAULTS]:
        found[id(check)] = charts(check.expanded, check.under, check.witness or {}, "witness")
    scored = [(_interest(check, theorem), check) for check in theorem.checks if check.verdict == "proved"]
    wanted = MAX_PROVED
    for score, check in sorted(scored, key=lambda pair: -pair[0])[: 2 * MAX_PROVED]:
        if score and wanted:
            mark = "tightest" if check.slack and check.slack.point else ""
            found[id(check)] = charts(
                check.expanded, [*filter(_is_numerical, check.given)], _base(check, theorem), mark
            )
            wanted -= bool(found[id(check)])
    return found


def experiment_chart(experiment: Experiment) -> Chart:
    series = tuple(
        Series((s.label,), s.x, s.y, _STYLES[i % len(_STYLES)], s.kind == "simulated", s.error)
        for i, s in enumerate(experiment.series)
    )
    xs = [x for s in series for x in s.xs if math.isfinite(x)]
    caption = f"{experiment.title}. Dots are simulated, with bars of one standard error."
    return Chart(
        (caption,),
        experiment.x_label,
        experiment.y_label,
        series,
        log_x=0 < 50 * min(xs) < max(xs),
        log_y=experiment.log_y,
    )
