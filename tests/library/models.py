"""The library's symbols, computed from their definitions on concrete objects, and an evaluator for parsed formulas.

A vector is a tuple without trailing zeros, a matrix a tuple of columns, and a law a list of weighted atoms: finitely
many, or the nodes of a Gauss-Hermite rule. Nothing here uses the prover or any lemma.
"""

import inspect
import itertools
import math
import operator
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial, reduce

import numpy as np

from certify.kernel.terms import SCALARS

DIVERGENT = 1e9  # the heavy-tailed law is cut off; an integral beyond this stands for an infinite one
TOLERANCE = 1e-7
NODES = 18


class Undefined(Exception):
    pass


def vec(entries):
    entries = [float(x) if abs(x) > 1e-12 else 0.0 for x in entries]
    while entries and entries[-1] == 0:
        entries.pop()
    return tuple(entries)


def entry(u, i):
    return u[i - 1] if 1 <= i <= len(u) else 0.0


def combine(weights, vectors):
    return vec(sum(map(operator.mul, weights, row)) for row in itertools.zip_longest(*vectors, fillvalue=0))


def matrix(c, d):
    columns = [c(j) for j in range(1, d + 1)]
    while columns and not columns[-1]:
        columns.pop()
    return tuple(columns)


@cache
def pseudoinverse(columns):
    height = max(map(len, columns))
    return np.linalg.pinv([[entry(c, i + 1) for c in columns] for i in range(height)], rcond=1e-10).tolist()


def fit(X, S, d, y):
    columns = tuple(c if S(j) else () for j, c in enumerate(X[: max(d, 0)], 1))
    return vec(sum(map(operator.mul, row, y)) for row in pseudoinverse(columns)) if any(columns) else ()


@dataclass
class Law:
    atoms: dict
    gaussian: tuple | None = None  # (mu, sigma, n), if the atoms are quadrature nodes


def law(weighted):
    atoms = defaultdict(float)
    for x, weight in weighted:
        if weight > 0:
            atoms[x] += weight
    return Law(dict(atoms))


@cache
def normal(mu, sigma, n):
    if sigma == 0 or n <= 0:
        return law([(mu, 1)])
    nodes, weights = np.polynomial.hermite_e.hermegauss(NODES)
    rule = list(zip(nodes.tolist(), (weights / weights.sum()).tolist(), strict=True))
    grid = itertools.product(rule, repeat=n)
    atoms = {combine((1, sigma), (mu, [g for g, _ in point])): math.prod(w for _, w in point) for point in grid}
    return Law(atoms, (mu, abs(sigma), n))


def log_density(P, y):
    if P.gaussian is None:
        return math.log(P.atoms[y]) if y in P.atoms else -math.inf
    mu, sigma, n = P.gaussian
    noise = combine((1, -1), (y, mu))
    return -math.inf if len(noise) > n else -sum(x * x for x in noise) / (2 * sigma**2) - n * math.log(sigma)


def expectation(P, f):
    total = sum(weight * max(f(x), 0) for x, weight in P.atoms.items())
    return total if total < DIVERGENT else math.inf


def integrable(P, f):
    return expectation(P, lambda x: abs(f(x))) < math.inf


def independent(P, n):
    draws = itertools.product(*(P(i).atoms.items() for i in range(1, n + 1)))
    return law((tuple(x for x, _ in draw), math.prod(w for _, w in draw)) for draw in draws)


SYMBOLS = {
    "indicator": lambda p: int(p),
    "argmin": lambda f, M: min(range(1, M + 1), key=f, default=1),
    "maximum": lambda f, M: max(map(f, range(1, max(M, 1) + 1))),
    "item": lambda x, i: x[i - 1] if 1 <= i <= len(x) else 0,
    "pair": lambda a, b: (a, b),
    "first": lambda z: z[0],
    "second": lambda z: z[1],
    "zero": lambda: (),
    "+": lambda u, v: combine((1, 1), (u, v)),
    "*": lambda a, u: combine(u, a) if isinstance(a, tuple) else combine((a,), (u,)),
    "entry": entry,
    "vector": lambda f, d: vec(map(f, range(1, d + 1))),
    "dim": lambda u: len(u),
    "inner": lambda u, v: sum(map(operator.mul, u, v)),
    "norm": lambda u: math.hypot(*u),
    "sq": lambda u: math.hypot(*u) ** 2,
    "nnz": lambda u: sum(x != 0 for x in u),
    "matrix": matrix,
    "rows": lambda X: max(map(len, X), default=0),
    "columns": lambda X: len(X),
    "fit": fit,
    "Pr": lambda P, S: min(1, sum(weight for x, weight in P.atoms.items() if S(x))),
    "E": expectation,
    "integrable": integrable,
    "mean": lambda P, f: sum(weight * f(x) for x, weight in P.atoms.items()) if integrable(P, f) else 0,
    "uniform": lambda M: law((j, 1 / max(M, 1)) for j in range(1, max(M, 1) + 1)),
    "image": lambda P, g: law((g(x), weight) for x, weight in P.atoms.items()),
    "joint": lambda P, K: law(((x, y), v * w) for x, v in P.atoms.items() for y, w in K(x).atoms.items()),
    "independent": independent,
    "normal": lambda mu, sigma, n: normal(mu, sigma, n),
    "KL": lambda P, Q: sum(w * (log_density(P, x) - log_density(Q, x)) for x, w in P.atoms.items()),
    "TV": lambda P, Q: sum(max(weight - Q.atoms.get(x, 0), 0) for x, weight in P.atoms.items()),
}


def curried(function, missing):
    return function() if missing == 0 else lambda x: curried(partial(function, x), missing - 1)


def equal(a, b):
    if isinstance(a, tuple):
        return all(itertools.starmap(equal, itertools.zip_longest(a, b, fillvalue=0)))
    return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


OPERATIONS = {
    "erfc": math.erfc,
    "factorial": math.factorial,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": math.pow,
    "abs": abs,
    "min": min,
    "max": max,
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
    "binomial": math.comb,
    "not": operator.not_,
    "eq": equal,
    "ne": lambda a, b: not equal(a, b),
    "le": lambda a, b: a < b or equal(a, b),
    "ge": lambda a, b: a > b or equal(a, b),
    "lt": lambda a, b: a < b and not equal(a, b),
    "gt": lambda a, b: a > b and not equal(a, b),
    "true": lambda: True,
    "false": lambda: False,
}


def interpret(term, domain, symbols=SYMBOLS):
    """A function from the values of the bound variables (innermost first) to the value of a closed term.

    A quantifier or an extremum runs over `domain(its term)`.
    """
    op, parts = term.op, [interpret(arg, domain, symbols) for arg in term.args]
    if op == "num":
        number = int(term.data.p) if term.data.q == 1 else float(term.data)
        return lambda env: number
    if op == "bound":
        return operator.itemgetter(term.data[0])
    if op == "symbol":
        meaning = symbols[term.name]
        value = curried(meaning, len(inspect.signature(meaning).parameters))
        return lambda env: value
    a, b, c = [*parts, None, None, None][:3]

    def terms(env):
        return [a((i, *env)) for i in range(b(env), c(env) + 1)]

    def attained(env):
        return [a((x, *env)) for x in domain(term) if b((x, *env))]

    special = {
        "product": lambda env: math.prod(terms(env)),
        "greatest": lambda env: max(attained(env), default=0),
        "least": lambda env: min(attained(env), default=0),
        "greatest_exists": lambda env: bool(attained(env)),
        "least_exists": lambda env: bool(attained(env)),
        "fun": lambda env: lambda x: a((x, *env)),
        "apply": lambda env: a(env)(b(env)),
        "sum": lambda env: sum(terms(env)) if term.sort in SCALARS else reduce(symbols["+"], terms(env), ()),
        "forall": lambda env: all(a((x, *env)) for x in domain(term)),
        "exists": lambda env: any(a((x, *env)) for x in domain(term)),
        "and": lambda env: a(env) and b(env),
        "or": lambda env: a(env) or b(env),
        "implies": lambda env: not a(env) or b(env),
    }
    if op in special:
        return special[op]
    operation = OPERATIONS[op]

    def compute(env):
        values = [part(env) for part in parts]
        try:
            return operation(*values)
        except (ValueError, ZeroDivisionError) as error:
            raise Undefined(f"{op}{values}") from error

    return compute
