"""A sketch is a model with unknown numbers in its tables. Its rows are made as the claim turns out to need them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from ...kernel.models import Model, Unfolding
from ...kernel.models.folding import ONE, ZERO, dot, fold, total
from ...kernel.models.model import is_finite, signature
from ...kernel.sorts import VEC
from ...kernel.terms import BOOL, INTEGER, REAL, SCALARS, Sort, Term, arrow, bind, make, number, variable
from .reading import Demands

Row = tuple[Term, ...]


class Plan(NamedTuple):
    """The choices that are made before any number is looked for."""

    dimension: int
    outcomes: int
    indices: dict[Term, Term]
    form: str  # of the unknown functions: affine, quadratic, centred, or the name of a curve
    weights: tuple[fmpq, ...]  # of the outcomes; none if they are unknowns
    classes: tuple[int, ...]  # for each outcome, the class of those that conditioning does not tell apart
    seed: int


class _Table(dict[tuple[int, ...], Row]):
    def __init__(self, row: Callable[[tuple[int, ...]], Row]) -> None:
        self.row = row

    def __missing__(self, key: tuple[int, ...]) -> Row:
        return self.setdefault(key, self.row(key))


class _WithUnknowns(Unfolding):
    def variable(self, var: Term) -> Any:
        return var if var.name.startswith("?") else super().variable(var)


CURVES: dict[str, Callable[[Term], Term]] = {
    "exponential": lambda x: make("exp", x),
    "corner": lambda x: make("log", make("cosh", x)),  # convex, smooth and Lipschitz at once
    "sharp corner": lambda x: make("log", make("cosh", make("mul", number(8), x))),
    "wave": lambda x: make("sin", x),
    "step": lambda x: make("tanh", x),
}


class Sketch:
    def __init__(self, demands: Demands, plan: Plan, window: tuple[int, int]) -> None:
        self.demands, self.plan, self.rng = demands, plan, Random(plan.seed)
        self.unknowns: list[Term] = []
        self.numbers = plan.indices | dict.fromkeys(demands.dimensions, number(plan.dimension))
        self.tables: dict[Term, _Table] = {}
        for var in demands.claim.variables:
            if var not in self.numbers and var not in demands.definitions:
                self.tables[var] = _Table(lambda key, var=var: self._row(var, key))  # type: ignore[misc]
        self.model = Model(plan.dimension, plan.outcomes, window, self.tables, demands.definitions)
        self.unfolding = _WithUnknowns(self.model, self.numbers)
        self._weights: list[Term] = []
        self._random_items: dict[Term, list[int]] = {}

    def unknown(self, sort: Sort = REAL) -> Term:
        self.unknowns.append(variable(f"?{len(self.unknowns)}", sort))
        return self.unknowns[-1]

    def _row(self, var: Term, key: tuple[int, ...]) -> Row:
        sources, target = signature(var.sort)
        if var.sort in SCALARS:
            return (self.unknown(var.sort),)
        if target.name == "law":
            return self._law(key[-1] if sources and is_finite(sources[-1]) else None)
        if sources and is_finite(sources[-1]) and (w := self._representative(var, key)) != key[-1]:
            return self.tables[var][(*key[:-1], w)]
        if target == BOOL or is_finite(target):
            return (number(self.rng.randrange(2 if target == BOOL else self.plan.outcomes)),)
        if target == INTEGER:
            return (number(self.rng.randint(1, 2)),)
        return tuple(self._coordinate(var, sources) for _ in range(self.model.width(target)))

    def _law(self, given: int | None) -> Row:
        """The weights of the outcomes, or those within the class of a given one."""
        if not self._weights:
            free = [self.unknown() for _ in range(self.plan.outcomes - 1)] if not self.plan.weights else []
            self._weights = list(map(number, self.plan.weights)) or [*free, fold("sub", ONE, total(free))]
        if given is None:
            return tuple(self._weights)
        classes = self.plan.classes
        inside = [weight if classes[w] == classes[given] else ZERO for w, weight in enumerate(self._weights)]
        return tuple(fold("div", weight, total(inside)) for weight in inside)

    def _representative(self, var: Term, key: tuple[int, ...]) -> int:
        """The first outcome at which the variable must have the value that it has at this one.

        Four outcomes are two independent coins. Independence is met by letting each party see only one of them.
        """
        w = key[-1]
        first, second = (w - w % 2, w % 2) if self.plan.outcomes == 4 else (w, 0)
        for parties in self.demands.independent:
            if len(parties) == 2 and any(var in party.free for party in parties):
                return first if var in parties[0].free else second
            if len(parties) == 1 and var in parties[0].free and len(key) > 1:
                items, (low, high) = self._random_items.setdefault(var, []), self.model.window
                if key[0] not in items and low < key[0] < high:
                    items.append(key[0])
                return dict(zip(items, (first, second), strict=False)).get(key[0], 0)
        return w

    def _coordinate(self, var: Term, sources: Sequence[Sort]) -> Term:
        """An unknown, or a function with unknown coefficients of the variable's arguments that are not indices."""
        arguments, varying = list[Term](), list[Term]()
        for sort in (sort for sort in sources if not is_finite(sort)):
            new = [variable(f"z{len(arguments) + i}") for i in range(self.model.width(sort))]
            arguments += new
            varying += [] if sort == INTEGER else new
        if not varying:
            return self.unknown()
        body = self._function(var, varying)
        for argument in reversed(arguments):
            body = bind("fun", argument, body)
        return body

    def _function(self, var: Term, z: list[Term]) -> Term:
        form, centre = self.plan.form, self.demands.centre(var)
        if (
            form == "centred"
            and centre is not None
            and centre.sort in (REAL, VEC)
            and var.sort == arrow(centre.sort, REAL)
        ):
            at = self.unfolding.value(centre)
            z = [fold("sub", x, c) for x, c in zip(z, at if isinstance(at, list) else [at], strict=True)]
            return self._polynomial([ONE, *(fold("mul", a, b) for a, b in combinations_with_replacement(z, 2))])
        if form in CURVES:
            return self._polynomial([ONE, CURVES[form](z[0] if len(z) == 1 else self._polynomial(z))])
        if form == "affine" and var not in self.demands.shaped:
            return self._polynomial([ONE, *z])
        products = combinations_with_replacement(z, 2) if len(z) <= 2 else zip(z, z, strict=True)
        return self._polynomial([ONE, *z, *(fold("mul", a, b) for a, b in products)])

    def _polynomial(self, monomials: Sequence[Term]) -> Term:
        return dot([self.unknown() for _ in monomials], monomials)
