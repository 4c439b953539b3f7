"""Floating-point values of integrals, series and extrema at many points at once. They only steer the search."""

from __future__ import annotations

import numpy as np

from ....kernel.terms import INFINITY, INTEGER, MINUS_INFINITY, Term
from ....numeric.floats import Array, Points
from .binders import Opened, is_finite
from .extrema import Extremum
from .scope import Scope, need

STEP = 1 / 24
_T = np.arange(-96, 97) * STEP
_ODDS = np.exp(np.pi * np.sinh(_T))  # the nodes of the tanh-sinh rule on (0, 1), as s/(1 - s)
_SPREAD = np.pi * np.cosh(_T) * STEP  # d(log odds)
FIRST_TERMS = 300


def _nodes(low: Array | None, high: Array | None) -> tuple[Array, Array]:
    """Nodes and weights between two columns of ends. None is an infinite end."""
    if low is not None and high is not None:
        width = high - low
        nodes = np.where(_T < 0, low + width / (1 + 1 / _ODDS), high - width / (1 + _ODDS))
        return nodes, width * _SPREAD / (_ODDS + 2 + 1 / _ODDS)
    distance = np.sqrt(_ODDS)
    if low is None and high is None:
        return (distance - 1 / distance)[None], ((distance + 1 / distance) * _SPREAD / 2)[None]
    return low + distance if low is not None else high - distance[::-1], (distance * _SPREAD / 2)[
        None, :: 1 if low is not None else -1
    ]


def _body(here: Opened, points: Points, nodes: Array) -> Array:
    """The body at a row of nodes for each point."""
    count = nodes.shape[1]
    values = {a: np.repeat(x, count) for a, x in points.values.items()}
    values[here.v] = np.broadcast_to(nodes, (points.size, count)).ravel()
    here.scope.reasoner.spend(1e-6 * points.size * count)
    return Points(values, points.size * count).of(here.f)[0].reshape(points.size, count)


def _column(scope: Scope, points: Points, end: Term) -> Array | None:
    return points.of(scope.poly(end))[0][:, None] if is_finite(end) else None


def _integral(here: Opened, points: Points, low: Array | None, high: Array | None) -> tuple[Array, Array]:
    nodes, weights = _nodes(low, high)
    terms = np.nan_to_num(_body(here, points, nodes) * weights, nan=0, posinf=0, neginf=0)
    whole = terms.sum(axis=1)
    return whole, np.abs(whole - 2 * terms[:, ::2].sum(axis=1)) + np.abs(terms[:, 0]) + np.abs(terms[:, -1])


def extreme(here: Extremum, points: Points) -> tuple[Array, Array]:
    """Where the body is extreme, and its value there: the best node, and then twice the best between its neighbours."""
    low, high = (_column(here.outer, points, end.place.at) for end in here.ends())
    nodes, rows = np.broadcast_to(_nodes(low, high)[0], (points.size, len(_T))), np.arange(points.size)
    for _ in range(3):
        nodes = np.rint(nodes) if here.x.sort == INTEGER else nodes
        values = np.nan_to_num(_body(here, points, nodes) * here.words.side, nan=-np.inf)
        best = values.argmax(axis=1)
        place, value = nodes[rows, best], values[rows, best] * here.words.side
        around = [nodes[rows, np.clip(best + step, 0, nodes.shape[1] - 1)] for step in (-1, 1)]
        nodes = np.linspace(around[0], around[1], 33, axis=1)
    return place, value


def estimate(scope: Scope, t: Term, points: Points) -> tuple[Array, Array]:
    """The values of a binder, and guesses at their errors."""
    if t.op in ("sup", "inf", "greatest", "least"):
        value = extreme(Extremum(scope, t), points)[1]
        return value, 1e-7 * np.abs(value) + 1e-12
    need(t.op in ("integral", "series") and t.args[1] is not INFINITY and t.args[-1] is not MINUS_INFINITY)
    here, ends = Opened(scope, t), [_column(scope, points, end) for end in t.args[1:]]
    if t.op == "integral":
        return _integral(here, points, *ends)
    low = points.of(scope.poly(t.args[1]))[0][:, None]
    terms = np.nan_to_num(_body(here, points, low + np.arange(FIRST_TERMS)))
    tail, error = _integral(here, points, low + FIRST_TERMS - 0.5, None)
    return terms.sum(axis=1) + tail, error + np.abs(terms[:, -1] - terms[:, -2]) + 1e-13 * np.abs(terms).sum(axis=1)
