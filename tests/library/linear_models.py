"""The symbols of base_linear.proof, computed from their definitions in at most four dimensions.

A vector is a tuple of 4 numbers, a matrix a tuple of 16, and `zero` of either sort is the empty tuple. A function is
a quadratic plus a multiple of |x[1]|, and its properties are read off its values. Nothing here uses any lemma.
"""

import itertools

import numpy as np

N = 4
UNITS = np.eye(N)
TINY = 1e-8


def vec(u):
    return np.array(u, float) if len(u) else np.zeros(N)


def mat(A):
    return np.reshape(A, (N, N)) if len(A) else np.zeros((N, N))


def packed(array):
    return tuple(np.ravel(array).tolist())


def last(flags):
    return max((i + 1 for i, flag in enumerate(flags) if flag), default=0)


def dim(u):
    return last(abs(vec(u)) > TINY)


def rows(A):
    return last(abs(mat(A)).max(axis=1) > TINY)


def columns(A):
    return last(abs(mat(A)).max(axis=0) > TINY)


def times(a, b):
    if not isinstance(a, tuple):
        return tuple(a * x for x in b)
    return packed(mat(a) @ (vec(b) if len(b) == N else mat(b))) if b else ()


def corner(A, d):
    return mat(A)[: max(d, 0), : max(d, 0)]


def padded(block):
    return packed(np.pad(block, (0, N - len(block))))


def invertible(A, d):
    return max(rows(A), columns(A)) <= d and abs(np.linalg.det(corner(A, d))) > TINY


def spectrum(block):
    return np.linalg.eigvalsh((block + block.T) / 2) if len(block) else np.zeros(1)


def loewner(A, B):
    symmetric = all(np.allclose(mat(M), mat(M).T) for M in (A, B))
    return symmetric and spectrum(mat(B) - mat(A))[0] > -TINY


def parts(f, d):
    """The Hessian on R^d, the gradient of the smooth part at 0, and the weight of |x[1]|."""

    def at(x):
        return f(packed(x))

    axes, base = UNITS[: max(d, 0)], 3 * UNITS[0]
    hessian = np.array([[at(base + u + v) - at(base + u) - at(base + v) + at(base) for u in axes] for v in axes])
    slope = np.array([(at(u) - at(-u)) / 2 for u in axes])
    kink = (at(axes[0]) + at(-axes[0]) - 2 * at(0 * base) - hessian[0, 0]) / 2 if d > 0 else 0
    return hessian.reshape(len(axes), len(axes)), slope, kink


def differentiable(f, d):
    return abs(parts(f, d)[2]) < TINY


def central_difference(f, d, x):
    step = 2.0**-10
    return padded([(f(packed(vec(x) + step * u)) - f(packed(vec(x) - step * u))) / (2 * step) for u in UNITS[:d]])


def gradient(f, d, x):
    at_kink = abs(vec(x)[0]) < TINY and not differentiable(f, d)
    return () if dim(x) > d or at_kink else central_difference(f, d, x)


def strongly_convex(f, mu, d):
    hessian, _, kink = parts(f, d)
    return d < 1 or (kink > -TINY and spectrum(hessian)[0] > mu - TINY)


def smooth(f, L, d):
    return d < 1 or (differentiable(f, d) and abs(spectrum(parts(f, d)[0])).max() < L + TINY)


def lipschitz(f, G, d):
    if d < 1:
        return True
    hessian, slope, kink = parts(f, d)
    steepest = max(np.linalg.norm(slope + side * kink * UNITS[0, :d]) for side in (1, -1))
    return abs(hessian).max() < TINY and steepest < G + TINY


def on_first_axis(f):
    return lambda x: f(vec(x)[0])


SYMBOLS = {
    "zero": lambda: (),
    "+": lambda a, b: tuple(x + y for x, y in itertools.zip_longest(a, b, fillvalue=0)),
    "*": times,
    "entry": lambda u, i: vec(u)[i - 1] if 1 <= i <= N else 0,
    "dim": dim,
    "rows": rows,
    "columns": columns,
    "inner": lambda u, v: vec(u) @ vec(v),
    "sq": lambda u: vec(u) @ vec(u),
    "norm": lambda u: np.linalg.norm(vec(u)),
    "norm_one": lambda u: abs(vec(u)).sum(),
    "norm_max": lambda u: abs(vec(u)).max(),
    "transpose": lambda A: packed(mat(A).T),
    "outer": lambda u, v: packed(np.outer(vec(u), vec(v))),
    "eye": lambda d: padded(np.eye(max(d, 0))),
    "invertible": invertible,
    "inverse": lambda A, d: padded(np.linalg.inv(corner(A, d))) if invertible(A, d) else (),
    "trace": lambda A: np.trace(mat(A)),
    "operator_norm": lambda A: np.linalg.norm(mat(A), 2),
    "frobenius": lambda A: np.linalg.norm(mat(A)),
    "lambda_min": lambda A, d: spectrum(corner(A, d))[0],
    "lambda_max": lambda A, d: spectrum(corner(A, d))[-1],
    "loewner": loewner,
    "differentiable": differentiable,
    "gradient": gradient,
    "convex": lambda f, d: strongly_convex(f, 0, d),
    "strongly_convex": strongly_convex,
    "smooth": smooth,
    "lipschitz": lipschitz,
    "convex_on_reals": lambda f: strongly_convex(on_first_axis(f), 0, 1),
    # These two stand for the binders of the same names.
    "derivative": lambda f, x: vec(gradient(on_first_axis(f), 1, padded([x])))[0],
    "derivative_exists": lambda f, x: x != 0 or differentiable(on_first_axis(f), 1),
}


def draw_matrix(rng):
    """Often singular, rectangular, symmetric or semidefinite."""
    height, width = rng.choice([(0, 0), (1, 1), (1, 1), (2, 2), (2, 2), (3, 3), (1, 2), (2, 1), (3, 2)])
    A = np.zeros((N, N))
    A[:height, :width] = np.reshape(rng.choices((0, 1, 1, -1, 2), k=height * width), (height, width))
    return rng.choice([A, A, A + A.T, A @ A.T, np.diag(np.diag(A))])


def draw(sort, rng):
    if sort.name == "vec":
        return padded(rng.choices((0.0, 1.0, 1.0, -1.0, 0.5), k=rng.choice((0, 1, 1, 2, 2, 3))))
    if sort.name == "mat":
        return packed(draw_matrix(rng))
    if sort.name != "->":
        return rng.choice({"integer": (-1, 0, 1, 1, 2, 2, 3), "real": (-1, 0, 0, 0.5, 1, 1, 1.5, 2, 4)}[sort.name])
    form, kink = rng.choice((0, 0, 0.5, 0.5, 1)) * draw_matrix(rng), rng.choice((0, 0, 0, 0, 0.5, 0.5, -1))
    slope = np.array(rng.choices((0, 0, 0, 1, -1, 2), k=N))

    def f(x):
        return vec(x) @ form @ vec(x) + slope @ vec(x) + kink * abs(vec(x)[0])

    return f if sort.args[0].name == "vec" else lambda t: f(padded([t]))


def extreme_vectors(block):
    """The vectors at which a statement about a matrix is most likely to fail, or to be tight."""
    if not len(block):
        return []
    directions = [*np.linalg.eigh(block + block.T)[1].T[[0, -1]], *np.linalg.svd(block)[2][[0, -1]]]
    return [padded(u) for u in directions]


def quantified_values(quantifier, point):
    """The values over which a quantifier runs. They include a witness, or a counterexample, if there is one."""
    f, d = point.get("f"), point.get("d", N)
    if quantifier.data[1].name == "real":
        slopes = [central_difference(on_first_axis(f), 1, padded([point["x"]]))[0]] if quantifier.op == "exists" else []
        return slopes or ([0.5, 0.75, 2, -1] if quantifier.name == "t" else [-20, -1 / 64, 0, 1 / 64, 20])
    if f is None:
        A, B = mat(point["A"]), mat(point.get("B", ()))
        blocks = [A, B - A, corner(point["A"], d)]
        return [(), *map(packed, UNITS), *(u for block in blocks for u in extreme_vectors(block))]
    x = point.get("x", ())
    downhill = central_difference(f, max(d, 0), x)
    if quantifier.op == "exists":
        return [downhill]
    far = [times(20, u) for u in extreme_vectors(parts(f, d)[0])[:1]]
    near = [packed(vec(x) + step / 64) for step in (UNITS[0], -UNITS[0], -vec(downhill))]
    return [(), *near, *far, packed(UNITS[min(max(d, 0), N - 1)])]
