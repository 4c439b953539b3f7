"""Values for vectors, matrices, sequences and random variables: random ones, and those that a model's tables give.

They have the forms that the symbols of `tests/library/` expect.
"""

from functools import cache, partial

import numpy as np

from certify.kernel.sorts import REAL
from tests.library import linear_models as linear
from tests.library.models import curried, law
from tests.library.random_models import given

from .oracle import Unsure

OUTCOMES = 4  # two bits, so that independence and conditioning are often met
REALS = (0, 1, 1, -1, 2, -2, 0.5, 0.5, -0.5, 0.25, 0.75, 1.5, 3, 5)


class NoModel(Exception):
    """The tables do not give the variable a value of its sort."""


def _signature(sort):
    sources = []
    while sort.name == "->":
        source, sort = sort.args
        sources.append(source)
    return sources, sort


class RandomModel:
    """One dimension and one law, in which values are drawn."""

    def __init__(self, rng):
        self.rng, self.dimension = rng, rng.choice((1, 2, 2, 3))
        p, q = rng.choices((0.5, 0.25, 0.875), k=2)
        self.law = law(enumerate([p * q, (1 - p) * q, p * (1 - q), (1 - p) * (1 - q)]))
        self.numbers = rng.choice([REALS, REALS, [x for x in REALS if x >= 0], (0, 0.25, 0.5, 1), (0.25, 0.5, 1, 2)])

    def entries(self, *shape):
        return np.reshape(self.rng.choices(self.numbers, k=np.prod(shape)), shape).astype(float)

    def matrix(self):
        A = self.entries(self.dimension, self.dimension)
        return self.rng.choice([A, A, A + A.T, A @ A.T, A @ A.T / 4, np.diag(np.diag(A))])

    def value(self, sort):
        match sort.name:
            case "real":
                return self.rng.choice(self.numbers)
            case "integer":
                return self.rng.choice((-1, 0, 1, 1, 2, 2, 3, 4))
            case "bool":
                return self.rng.random() < 0.5
            case "vec":
                return linear.padded(self.entries(self.dimension))
            case "mat":
                return linear.packed(np.pad(self.matrix(), (0, linear.N - self.dimension)))
            case "law":
                return self.law
            case "->":
                return self.function(*sort.args)
        raise Unsure

    def function(self, source, target):
        if source.name.startswith("'") and target.name == "law":
            return lambda w: given(self.law, lambda x: x % 2 == w % 2)
        if source.name.startswith("'"):
            values, bits = [self.value(target) for _ in range(OUTCOMES)], self.rng.choice((1, 1, 2, 3))
            return lambda w: values[w & bits]
        if source.name == "integer":
            values = [self.value(target) for _ in range(self.rng.choice((1, 3, 6)))]
            if target == REAL and self.rng.random() < 0.4:  # a decay to 0 meets most recurrences
                values = [*sorted(map(abs, values), reverse=True), 0]
            return lambda i: values[min(max(i, 0), len(values) - 1)]
        if source.name != "vec" or target != REAL:
            raise Unsure
        form = np.pad(self.matrix(), (0, linear.N - self.dimension)) * self.rng.choice((0, 0.25, 0.5, 0.5))
        slope = linear.vec(self.value(source))
        return lambda x: linear.vec(x) @ form @ linear.vec(x) + slope @ linear.vec(x)


def _shaped(model, sort, row):
    n = model.dimension
    if sort.name == "law":
        if min(row) < 0 or abs(sum(row) - 1) > 1e-9:
            raise NoModel
        return law(enumerate(map(float, row)))
    if sort.name == "vec":
        return linear.padded(np.array(row, float))
    if sort.name == "mat":
        return linear.packed(np.pad(np.array(row, float).reshape(n, n), (0, linear.N - n)))
    return row[0] > 0 if sort.name == "bool" else row[0]


def _require_quadratic(f, n):
    """The symbols for convexity and smoothness read a function's properties off a few values, as if it were one."""
    for direction in ((1, 0.5, -0.25, 2), (-0.75, 2, 1, 0.5)):
        values = [float(f(linear.padded(t * np.array(direction[:n])))) for t in range(-3, 4)]
        if abs(np.diff(values, 3)).max() > 1e-9:
            raise Unsure


def tabulated(model, var, evaluate):
    """What the model's table means for a variable. `evaluate` gives the value of a closed term."""
    (sources, target), (low, high), n = _signature(var.sort), model.window, model.dimension
    if n > linear.N:
        raise Unsure
    width = {"vec": n, "mat": n * n, "law": model.outcomes}.get(target.name, 1)
    table = {key: [evaluate(term) for term in row] for key, row in model.tables[var].items()}

    @cache
    def at(*arguments):
        key, numbers = [], []
        for sort, x in zip(sources, arguments, strict=True):
            if sort.name.startswith("'"):
                key.append(x % model.outcomes)
            else:
                key += [min(max(x, low), high)] if sort.name == "integer" else []
                numbers += linear.vec(x)[:n].tolist() if sort.name == "vec" else [x]
        return _shaped(model, target, [*map(partial(_applied, numbers), table.get(tuple(key), [0] * width))])

    if [sort.name for sort in sources] == ["vec"]:
        _require_quadratic(at, n)
    return curried(at, len(sources))


def _applied(numbers, coordinate):
    for x in numbers:
        coordinate = coordinate(x) if callable(coordinate) else coordinate
    return coordinate
