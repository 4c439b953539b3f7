"""Floating-point values of integrals, series and extrema at many points at once. They only steer the search."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from ....algebra.building import term
from ....algebra.polys import is_abstract, unknowns
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.polynomials import Atom, Poly
from ....kernel.scalar.translation import atom_of, statements
from ....kernel.terms import INFINITY, INTEGER, MINUS_INFINITY, Term, make
from ....numeric.floats import Array, Points
from ....numeric.sampling import samples
from .binders import EXTREMA, Opened, binders_in, is_finite
from .extrema import Extremum
from .scope import Scope, need

STEP = 1 / 24
_T = np.arange(-96, 97) * STEP
_ODDS = np.exp(np.pi * np.sinh(_T))  # the nodes of the tanh-sinh rule on (0, 1), as s/(1 - s)
_SPREAD = np.pi * np.cosh(_T) * STEP  # d(log odds)
FIRST_TERMS, MOST_SAMPLES = 300, 24


def _nodes(low: Array | None, high: Array | None) -> tuple[Array, Array]:
    """Nodes and weights between two columns of ends. None is an infinite end."""
    if low is not None and high is not None:
        width = high - low
        nodes = np.where(_T < 0, low + width / (1 + 1 / _ODDS), high - width / (1 + _ODDS))
        return nodes, width * _SPREAD / (_ODDS + 2 + 1 / _ODDS)
    distance = np.sqrt(_ODDS)[None]
    if low is not None:
        return low + distance, distance * _SPREAD / 2
    if high is not None:
        return high - 1 / distance, _SPREAD / 2 / distance
    return distance - 1 / distance, (distance + 1 / distance) * _SPREAD / 2


def _body(here: Opened, f: Poly, points: Points, nodes: Array) -> Array:
    """A function of the binder's variable, at a row of nodes for each point."""
    count = nodes.shape[1]
    values = {a: np.repeat(points.of(a.poly)[0], count) for a in unknowns(f) if a is not here.v}
    values[here.v] = np.broadcast_to(nodes, (points.size, count)).ravel()
    here.scope.reasoner.spend(2e-7 * points.size * count * len(f.terms))
    value, error = Points(values, points.size * count).of(f)
    return np.where(error < 1e-3 * np.abs(value) + 1e-9, value, np.nan).reshape(points.size, count)


def _column(scope: Scope, points: Points, end: Term) -> Array | None:
    return points.of(scope.poly(end))[0][:, None] if is_finite(end) else None


def _integral(here: Opened, f: Poly, points: Points, low: Array | None, high: Array | None) -> tuple[Array, Array]:
    nodes, weights = _nodes(low, high)
    terms = np.nan_to_num(_body(here, f, points, nodes) * weights, nan=0, posinf=0, neginf=0)
    whole = terms.sum(axis=1)
    return whole, np.abs(whole - 2 * terms[:, ::2].sum(axis=1)) + np.abs(terms[:, 0]) + np.abs(terms[:, -1])


def extreme(here: Extremum, points: Points) -> tuple[Array, Array]:
    """Where the body is extreme, and its value there: the best node, and then twice the best between its neighbours."""
    low, high = (_column(here.outer, points, end.place.at) for end in here.ends())
    nodes, rows = np.broadcast_to(_nodes(low, high)[0], (points.size, len(_T))), np.arange(points.size)
    for _ in range(3):
        nodes = np.rint(nodes) if here.x.sort == INTEGER else nodes
        values = np.nan_to_num(_body(here, here.f, points, nodes) * here.words.side, nan=-np.inf)
        best = values.argmax(axis=1)
        place, value = nodes[rows, best], values[rows, best] * here.words.side
        around = [nodes[rows, np.clip(best + step, 0, nodes.shape[1] - 1)] for step in (-1, 1)]
        nodes = np.linspace(around[0], around[1], 33, axis=1)
    return place, value


def best_point(here: Extremum) -> Term:
    """A short number near the place at which a body without parameters is extreme."""
    place = float(extreme(here, Points({}, 1))[0][0])
    return term(Fraction(f"{place:.6g}") if np.isfinite(place) else 0)


def _total(here: Opened, f: Poly, points: Points, kept: int = 0) -> tuple[Array, Array]:
    """The integral or series of f, and guesses at its errors. The first `kept` terms are those of the body."""
    t, scope = here.t, here.outer
    if t.op == "integral":
        return _integral(here, f, points, *(_column(scope, points, end) for end in t.args[1:]))
    low = points.of(scope.poly(t.args[1]))[0][:, None]
    terms = np.nan_to_num(_body(here, f, points, low + np.arange(FIRST_TERMS)))
    if kept:
        terms[:, :kept] = _body(here, here.f, points, low + np.arange(kept))
    tail, error = _integral(here, f, points, low + FIRST_TERMS - 0.5, None)
    return terms.sum(axis=1) + tail, error + np.abs(terms[:, -1] - terms[:, -2]) + 1e-13 * np.abs(terms).sum(axis=1)


def estimate(scope: Scope, t: Term, points: Points) -> tuple[Array, Array]:
    """The values of a binder, and guesses at their errors."""
    if t.op in EXTREMA:
        value = extreme(Extremum(scope, t), points)[1]
        return value, 1e-7 * np.abs(value) + 1e-12
    need(t.op in ("integral", "series", "infinite_product"))
    need(t.args[1] is not INFINITY and t.args[-1] is not MINUS_INFINITY)
    here = Opened(scope, t)
    if t.op != "infinite_product":
        return _total(here, here.f, points)
    logarithm, error = _total(here, here.scope.poly(make("log", here.body)), points)
    return np.exp(logarithm), np.exp(logarithm) * error


def _moderate(scope: Scope, wanted: Iterable[Atom], count: int) -> Points:
    """Samples at which no wanted unknown is so large or small that the nodes would miss the body."""
    points = samples(scope.ctx)
    moderate = np.ones(points.size, bool)
    for a in wanted:
        size = np.abs(points.of(a.poly)[0])
        moderate &= (size == 0) | ((size > 0.003) & (size < 300))
    return points.where(moderate & (np.cumsum(moderate) <= count))


def with_binders(scope: Scope, formula: Term, accuracy: float = 0.05) -> Points:
    """Samples with values for the binders of a formula, which are NaN where the estimate is poor."""
    variables = [atom_of(x) for x in formula.free]
    points = _moderate(scope, variables, 3 * MOST_SAMPLES)
    values = {a: points.of(a.poly)[0] for a in variables}
    for t in binders_in(formula):
        value, error = estimate(scope, t, points)
        values[need(scope.poly(t).lone)] = np.where(error < accuracy * np.abs(value), value, np.nan)
    return Points(values, points.size)


def fails_clearly(scope: Scope, goal: Term) -> bool:
    """Whether a comparison with one binder fails at a sample, even if the binder is off by a few percent."""
    need(len(binders_in(goal)) == 1)
    (comparison,), a = statements(scope.ctx, goal), need(scope.poly(binders_in(goal)[0]).lone)
    points = with_binders(scope, goal, 1e-4)
    if not isinstance(comparison, Comparison) or comparison.relation not in (">", ">="):
        return False
    moved = [Points(points.values | {a: points.values[a] * factor}, points.size) for factor in (0.95, 1.05)]
    return bool(np.all([near.fails(comparison) for near in moved], axis=0).sum() > points.size / 10)


class Screen:
    """Whether the integral or series of a simpler function could meet a target, before a closed form is sought."""

    def __init__(self, here: Opened, side: int, target: Poly | None) -> None:
        self.here, self.side, self.target = here, side, target
        wanted = [a for a in unknowns(here.f) | unknowns(target or here.f) if a is not here.v]
        self.points = _moderate(here.outer, wanted, MOST_SAMPLES if here.t.free else 1)

    def admits(self, g: Poly, kept: int = 0) -> bool:
        if not self.points.size:
            return True
        value, error = _total(self.here, g, self.points, kept)
        if (error > 0.2 * np.abs(value)).mean() > 0.7:  # it seems to diverge
            return False
        if self.target is None or is_abstract(self.target):
            return True
        excess = (value - self.points.of(self.target)[0]) * self.side
        return not ((excess > 30 * error + 1e-6 * np.abs(value)) & (error < 1e-3 * np.abs(value))).any()
