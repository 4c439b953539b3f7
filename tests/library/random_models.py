"""The symbols for random variables, computed from their definitions, and seeded values for the lemmas about them.

An outcome is an integer. Most laws live on 0..7, whose three bits are the independent sources of chance, and most
functions have period 8. Some outcomes have weight 0, so that what holds only almost surely fails somewhere.
"""

import itertools
import math
from functools import cache

import numpy as np

from .instances import CARRIER, HEAVY, draw, name, nudge
from .models import SYMBOLS as BASE
from .models import combine, entry, equal, integrable, law, vec

INDICES = range(-2, 9)
mean = BASE["mean"]


def integrable_vector(P, X):
    return integrable(P, lambda x: math.hypot(*X(x)))


def mean_vector(P, X):
    return combine(P.atoms.values(), map(X, P.atoms)) if integrable_vector(P, X) else ()


def covariance(P, X, Y):
    a, b = mean(P, X), mean(P, Y)
    return mean(P, lambda x: (X(x) - a) * (Y(x) - b))


def known(K, Y):
    return all(Y(x) == Y(w) for w in CARRIER for x in K(w).atoms)


def given(P, event):
    mass = sum(weight for x, weight in P.atoms.items() if event(x))
    return law((x, weight / mass) for x, weight in P.atoms.items() if event(x))


def same_law(P, Q):
    return P.atoms.keys() == Q.atoms.keys() and all(equal(P.atoms[x], Q.atoms[x]) for x in P.atoms)


def conditioned_on(P, K, Y):
    cells = {Y(w): w for w in P.atoms}
    right = all(same_law(K(w), given(P, lambda x, y=y: Y(x) == y)) for y, w in cells.items())
    return right and all(K(w) == K(cells[Y(w)]) for w in P.atoms) and known(K, Y) and known(K, K)


def conditional(P, K):
    """If K is a conditional law given anything, it is one given itself."""
    return conditioned_on(P, K, lambda w: tuple(sorted(K(w).atoms.items())))


def independent(P, variables):
    joint = BASE["image"](P, lambda x: tuple(X(x) for X in variables)).atoms
    margins = [BASE["image"](P, X).atoms.items() for X in variables]
    return all(
        math.isclose(joint.get(tuple(y for y, _ in point), 0), math.prod(p for _, p in point), abs_tol=1e-12)
        for point in itertools.product(*margins)
    )


def gaussian(P, X, mu, v):
    """A normal law is one of the two grids below, which the variable has stretched and moved."""
    return v >= 0 and P in (NODES, GRID) and all(equal(X(x), mu + math.sqrt(v) * x) for x in list(P.atoms)[::7])


SYMBOLS = BASE | {
    "integrable_vector": integrable_vector,
    "mean_vector": mean_vector,
    "covariance": covariance,
    "known": known,
    "conditional": conditional,
    "conditioned_on": conditioned_on,
    "independent_pair": lambda P, X, Y: independent(P, (X, Y)),
    "independent_family": lambda P, X: independent(P, [X(i) for i in INDICES]),
    "gaussian": gaussian,
}

_nodes, _weights = np.polynomial.hermite_e.hermegauss(24)
NODES = law(zip(_nodes.tolist(), (_weights / _weights.sum()).tolist(), strict=True))
# Cells of width 1/4, each with its normal weight by Simpson's rule. The tests cut only between cells.
_CELLS = [(k + 0.5) / 4 for k in range(-32, 32)]
_SIMPSON = [(-1 / 8 + j / 256, (1 if j in (0, 64) else 2 + 2 * (j % 2)) / 768) for j in range(65)]
GRID = law((x, sum(w * math.exp(-((x + h) ** 2) / 2) for h, w in _SIMPSON) / math.sqrt(2 * math.pi)) for x in _CELLS)


def bits(rng):
    chances = [rng.choice((0.5, 0.5, 0.25, 0)) for _ in range(3)]
    return law((x, math.prod(p if x >> k & 1 else 1 - p for k, p in enumerate(chances))) for x in range(8))


def table(rng, values):
    drawn = [rng.choice(values) for _ in range(8)]
    return lambda x: drawn[x % 8]


def heavy(rng, light):
    """Often a function with no mean under the heavy-tailed law, because of its values at the odd outcomes."""
    return rng.choice((light, lambda x: 4.0**x if x % 2 else 1.0))


def conditioning(rng, f=None, **_):
    P = HEAVY if rng.random() < 0.2 else bits(rng)
    Y = rng.choice((lambda x: x % 2, lambda x: x % 8 // 2, lambda x: 0, table(rng, (0, 1, 2))))
    source = P if rng.random() < 0.8 else bits(rng)
    laws = {Y(w): law([(w, 1)]) for w in CARRIER}  # for a value of Y that has no weight
    laws |= {Y(w): given(source, lambda x, w=w: Y(x) == Y(w)) for w in source.atoms}
    K = rng.choice((lambda w: laws[Y(w)],) * 5 + (lambda w: law([((w + 1) % 8, 1)]),))
    other = table(rng, (0, 1))
    found = {"P": P, "K": K, "Y": rng.choice((Y, Y, Y, other)), "Z": rng.choice((Y, other)), "w": rng.choice(CARRIER)}
    return found | {"f": heavy(rng, table(rng, (-1, 0, 2)))}


def pair_of_variables(rng, f=None, g=None, **_):
    X, Y = (lambda x: x % 2), rng.choice((lambda x: x % 8 // 2, lambda x: x % 4))
    if rng.random() < 0.2:  # one variable is constant, and a function of the other has no mean
        is_vector = isinstance(f(0), tuple)
        huge, unit = (lambda y: (4.0**y,), lambda y: (1.0,)) if is_vector else (lambda y: 4.0**y, lambda y: 1.0)
        sides = [(lambda x: x, huge), (lambda x: 0, unit)]
        rng.shuffle(sides)
        return {"P": HEAVY, "X": sides[0][0], "f": sides[0][1], "Y": sides[1][0], "g": sides[1][1]}
    return {"P": bits(rng), "X": X, "Y": Y}


def family(rng, f=None, **_):
    """Three bits; or two bits and their sum, of which any two are independent; or one variable with a heavy tail."""
    kind, P = rng.choice(("bits", "bits", "bits", "parity", "repeated", "heavy")), bits(rng)
    third = {"bits": lambda x: x >> 2 & 1, "parity": lambda x: (x ^ x >> 1) & 1, "repeated": lambda x: x & 1}
    members = {1: lambda x: x & 1, 2: lambda x: x >> 1 & 1, 3: third.get(kind)}
    found = {"P": P, "a": rng.choice((0, 1, 1, 2)), "b": rng.choice((0, 2, 3, 3))}
    if kind == "heavy":
        members, found["P"], growth = {1: lambda x: x}, HEAVY, rng.choice((1.9, 4.0))
        if f:
            found["f"] = lambda i: lambda y, f=f: (growth**y,) if isinstance(f(0)(0), tuple) else growth**y
    return found | {"X": lambda i: members.get(i, lambda x: 0)}


def centred_family(rng, f, **others):
    point = {"f": f} | family(rng, f)
    P, X, f, is_vector = point["P"], point["X"], point["f"], isinstance(f(0)(0), tuple)
    bias, shift = nudge(rng), nudge(rng)

    @cache
    def centre(i):
        value = (mean_vector if is_vector else mean)(P, lambda x: f(i)(X(i)(x)))
        return vec((entry(value, 1) + bias, *value[1:])) if is_vector else value + bias

    centres = [centre(i) for i in range(point["a"], point["b"] + 1)]
    total = combine([1] * (len(centres) + 1), [*centres, (shift,)]) if is_vector else sum(centres) + shift
    return point | {"c": centre, "m": total}


def increments(rng, f, **_):
    """Centred bits, which are orthogonal if they are different bits; or one term with a heavy tail."""
    is_vector, point = isinstance(f(0)(0), tuple), family(rng)
    P, X = point["P"], point["X"]

    def term(i):
        centre = 0 if P is HEAVY else mean(P, X(i))
        size = (lambda x: 4.0 ** X(i)(x) - 1) if P is HEAVY else (lambda x: X(i)(x) - centre)
        return (lambda x: vec((size(x),))) if is_vector else size

    return point | {"f": cache(term)}


def normal(rng, **_):
    mu, sigma, error = rng.choice((0, 1, -0.5)), rng.choice((0, 0.5, 1)), nudge(rng)
    return {"P": NODES, "X": lambda x: mu + sigma * x + error, "mu": mu, "v": sigma**2}


def normal_on_grid(rng, **_):
    return normal(rng) | {"P": GRID, "a": rng.choice((-1, 0, 0.5, 1)), "b": rng.choice((-1, 0, 0.5))}


def random_vector(rng, X, **_):
    return {"P": HEAVY, "X": lambda x: (4.0**x,)} if rng.random() < 0.2 else {}


def extremes(rng, **_):
    chosen = set(rng.sample(range(5), rng.randint(0, 3)))
    return {"S": chosen.__contains__}


SUITED = {
    **dict.fromkeys(("tower", "known_value", "known_parts", "conditional_known", "conditioning"), conditioning),
    **dict.fromkeys(("independent_product", "independent_inner"), pair_of_variables),
    **dict.fromkeys(("independent_members", "independent_factors"), family),
    **dict.fromkeys(("independent_squares", "independent_norms"), centred_family),
    **dict.fromkeys(("gaussian_even_moment", "gaussian_odd_moment", "gaussian_exponential"), normal),
    **dict.fromkeys(("inner_of_mean", "integrable_norm"), random_vector),
    **dict.fromkeys(("orthogonal_squares", "orthogonal_norms"), increments),
    "gaussian_distribution": normal_on_grid,
    "finite_extremes": extremes,
}


def instance(lemma, binders, rng):
    point = {name(binder): draw(binder.data[1], rng, lemma in ("mean_strict", "mean_default")) for binder in binders}
    return point | SUITED[lemma](rng, **point) if lemma in SUITED else point
