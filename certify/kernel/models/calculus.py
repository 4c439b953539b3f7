"""Gradients, convexity and smoothness of a function that a model gives by a formula in the variables z."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..derivatives import derivative
from ..errors import require
from ..scalar.domains import conditions
from ..terms import TRUE, Term, number, substitute, subterms
from .folding import ZERO, dot, every, fold, folded
from .symbols import Matrix, below, identity, scaled

_SMOOTH = frozenset(
    {"var", "add", "sub", "mul", "neg", "div", "pow", "exp", "log", "sinh", "cosh", "tanh", "sin", "cos"}
)


def is_smooth(f: Term, z: Sequence[Term]) -> bool:
    """Whether f is defined everywhere and built from z by operations that are smooth on their domains."""
    varying = [t for t in subterms(f) if not t.free.isdisjoint(z)]
    powers = [t.args[1] for t in varying if t.op == "pow"]
    whole = all(e.op == "num" and e.data.q == 1 for e in powers)
    return whole and not conditions(f) and all(t.op in _SMOOTH for t in varying)


def _slopes(f: Term, z: Sequence[Term]) -> list[Term]:
    require(is_smooth(f, z), "a model's function is not plainly smooth")
    return [folded(derivative(f, x)) for x in z]


def gradient(f: Callable[[list[Term]], Term], z: list[Term], at: Sequence[Term]) -> list[Term]:
    """The gradient of f at a point, worked out at the new variables z."""
    return [folded(substitute(slope, dict(zip(z, at, strict=True)))) for slope in _slopes(f(z), z)]


def _hessian(f: Term, z: Sequence[Term]) -> Matrix:
    return [[folded(derivative(slope, x)) for x in z] for slope in _slopes(f, z)]


def _differentiable(f: Term, z: Sequence[Term]) -> Term:
    _slopes(f, z)
    return TRUE


def _strongly_convex(f: Term, z: Sequence[Term], mu: Term = ZERO) -> Term:
    return below(scaled(mu, identity(len(z))), _hessian(f, z))


def _smooth(f: Term, z: Sequence[Term], bound: Term) -> Term:
    highest, hessian = scaled(bound, identity(len(z))), _hessian(f, z)
    return every([below(scaled(number(-1), highest), hessian), below(hessian, highest)])


def _lipschitz(f: Term, z: Sequence[Term], bound: Term) -> Term:
    slopes = _slopes(f, z)
    return every([fold("ge", bound, ZERO), fold("le", dot(slopes, slopes), fold("mul", bound, bound))])


# A twice continuously differentiable function on R^n has the property just if this formula holds at every z.
PROPERTIES: dict[str, Callable[..., Term]] = {
    "differentiable": _differentiable,
    "convex": _strongly_convex,
    "strongly_convex": _strongly_convex,
    "smooth": _smooth,
    "lipschitz": _lipschitz,
}
