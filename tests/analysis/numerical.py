"""An evaluator in floating point for formulas with binders, in the total reading. It shares nothing with the kernel."""

import math
import operator
from functools import cache
from itertools import pairwise

from certify.kernel.terms import INTEGER

TOLERANCE = 1e-6
GRID = [j / 4 for j in range(-24, 25)] + [-30.0, 9.0, 30.0, 300.0]
WHOLE = [*range(-6, 13), 40, 300]
_ODDS = [(math.exp(math.pi * math.sinh(j / 10)), math.pi * math.cosh(j / 10) / 10) for j in range(-36, 37)]

_CONSTANTS = {"e": math.e, "pi": math.pi, "true": True, "false": False}
_CONSTANTS |= {"infinity": math.inf, "minus_infinity": -math.inf}
_NAMES = ["sqrt", "exp", "log", "gamma", "sin", "cos", "atan", "sinh", "cosh", "floor", "pow"]
_FUNCTIONS = {name: getattr(math, name) for name in _NAMES}
_FUNCTIONS |= {name: getattr(operator, name) for name in ["add", "sub", "mul", "neg", "abs"]}
_FUNCTIONS |= {"div": operator.truediv, "min": min, "max": max, "factorial": lambda n: math.gamma(n + 1)}
_FUNCTIONS |= {
    "eq": lambda a, b: a == b or abs(a - b) <= TOLERANCE,
    "ne": lambda a, b: a != b,
    "le": lambda a, b: a <= b + TOLERANCE,
    "ge": lambda a, b: a >= b - TOLERANCE,
    "lt": operator.lt,
    "gt": operator.gt,
    "not": operator.not_,
}


def extrapolated(sequence):
    """The limit of values at 16, 32, 64, ..., by Richardson's method, or None if they do not settle."""
    row = [sequence(16 << j) for j in range(7)]
    if abs(row[-1] - row[-2]) < 1e-12:
        return row[-1]
    for order in range(1, 5):
        row = [(2**order * later - earlier) / (2**order - 1) for earlier, later in pairwise(row)]
    return row[-1] if abs(row[-1] - row[-2]) < TOLERANCE else None


def limit(f, place, side):
    if place == side * math.inf:
        return None
    if math.isinf(place):
        even, odd = (extrapolated(lambda n, shift=shift: f(-side * (n + shift))) for shift in (0, 1))
        return agreed(even, odd)
    return extrapolated(lambda n: f(place + side / n))


def agreed(a, b):
    return a if a is not None and b is not None and abs(a - b) < TOLERANCE else None


def integral(f, a, b):
    if a >= b:
        found = 0 if a == b else integral(f, b, a)
        return found and -found
    if math.isinf(a) and math.isinf(b):
        halves = integral(f, a, 0), integral(f, 0, b)
        return None if None in halves else sum(halves)
    if math.isinf(a) or math.isinf(b):
        end, side = (a, 1) if math.isinf(b) else (b, -1)
        terms = [f(end + side * odds**0.5) * odds**0.5 * weight / 2 for odds, weight in _ODDS]
    else:
        terms = [f(a + (b - a) / (1 + 1 / odds)) * (b - a) * weight / (odds + 2 + 1 / odds) for odds, weight in _ODDS]
    return sum(terms) if abs(terms[0]) + abs(terms[-1]) < TOLERANCE else None


def extremum(op, f, admits, is_whole):
    """Points just off the grid, and far away, show whether the extreme is attained and whether there is one."""
    side, grid = 1 if op in ("sup", "greatest") else -1, WHOLE if is_whole else GRID
    further = [10**9, -(10**9)] + ([] if is_whole else [x + step for x in grid for step in (2e-6, -2e-6)])
    on, off = ([side * f(x) for x in points if admits(x)] for points in (grid, further))
    if not on or max(on + off) > 1e5 or (op in ("greatest", "least") and max(on + off) > max(on)):
        return None
    return side * max(on + off)


def binder(op, t, values):
    """The value of a binder that may fail to exist, or None."""

    def f(x, position=0):
        return evaluate(t.args[position], (x, *values))

    if op in ("sup", "inf", "greatest", "least"):
        return extremum(op, f, lambda x: f(x, 1), t.data[1] == INTEGER)
    a, *others = (evaluate(arg, values) for arg in t.args[1:])
    match op:
        case "integral":
            return integral(f, a, *others)
        case "series" | "infinite_product":
            terms = [f(k) for k in range(int(a), int(a) + 1026)]
            return limit(lambda n: (sum if op == "series" else math.prod)(terms[:n]), math.inf, -1)
        case "limit":
            return agreed(limit(f, a, 1), limit(f, a, -1))
        case "derivative":
            return agreed(*(limit(lambda x: (f(x) - f(a)) / (x - a), a, side) for side in (1, -1)))
    return limit(f, a, -1 if op == "limit_below" else 1)


def _arithmetic(op, arguments):
    try:
        return _FUNCTIONS[op](*arguments)
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        return 0


@cache
def _closed(t):
    return _evaluate(t, ())


def evaluate(t, values=()):
    """The value of a term, where `values` are those of its loose indices."""
    return _evaluate(t, values) if t.loose else _closed(t)


def _evaluate(t, values):
    op = t.op
    if not t.args:
        return values[t.data[0]] if op == "bound" else float(t.data) if op == "num" else _CONSTANTS[op]
    if op in _FUNCTIONS:
        found = _arithmetic(op, [evaluate(arg, values) for arg in t.args])
        return 0 if math.isnan(found) else found
    if op in ("and", "or", "implies"):
        left = evaluate(t.args[0], values)
        return evaluate(t.args[1], values) if left != (op == "or") else op != "and"
    if op in ("forall", "exists"):
        points = {"C": [0.5, 50], "r": [3, 39]}.get(t.name) or (WHOLE if t.data[1] == INTEGER else GRID)
        return (all if op == "forall" else any)(evaluate(t.args[0], (x, *values)) for x in points)
    if op in ("sum", "product"):
        low, high = (int(evaluate(arg, values)) for arg in t.args[1:])
        return (sum if op == "sum" else math.prod)(evaluate(t.args[0], (k, *values)) for k in range(low, high + 1))
    found = binder(op.removesuffix("_exists"), t, values)
    return found is not None if op.endswith("_exists") else found or 0
