"""What a claim asks of a model: which integers must be chosen, what is defined, and what is independent."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from random import Random

from ...kernel.errors import Rejected
from ...kernel.logic.functions import instance, spine
from ...kernel.models.model import is_finite, signature
from ...kernel.scalar import check_witness
from ...kernel.sorts import MAT, VEC
from ...kernel.terms import (
    BINDERS,
    FALSE,
    INTEGER,
    RELATIONS,
    SCALARS,
    Claim,
    Term,
    bind,
    body_at,
    conjuncts,
    fits,
    number,
    subterms,
    variable,
)
from .. import Budget, satisfy
from ..logic.shapes import is_scalar

_ANALYTIC = {"convex", "strongly_convex", "smooth", "lipschitz", "differentiable", "convex_on_reals", "gradient"}
_OF_DIMENSION = {"eye": 0, "invertible": 1, "inverse": 1, "lambda_min": 1, "lambda_max": 1, "gradient": 1}
_OF_DIMENSION |= {"differentiable": 1, "convex": 1, "strongly_convex": 2, "smooth": 2, "lipschitz": 2}
INDEPENDENCE = ("independent_pair", "independent_family")


def symbol_name(term: Term) -> str:
    function = spine(term)[0]
    return function.name if function.op == "symbol" else ""


def _definition(formula: Term) -> tuple[Term, Term] | None:
    """The function or object that `forall x: guard => g(x) = t` defines, with its value."""
    parameters: list[Term] = []
    while formula.op in ("forall", "implies"):
        if formula.op == "forall":
            parameters.append(variable(f"{formula.name or 'x'}{'′' * len(parameters)}", formula.data[1]))
            formula = body_at(formula, parameters[-1])
        else:
            formula = formula.args[1]
    for left, right in (formula.args, formula.args[::-1]) if formula.op == "eq" else ():
        var, args = spine(left)
        if var.op == "var" and var not in right.free and len(set(args)) == len(args) and set(args) == set(parameters):
            for arg in reversed(args):
                right = bind("fun", arg, right)
            if var not in parameters and fits(right.sort, var.sort) and var.sort != INTEGER:
                return var, right
    return None


class Demands:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.assumptions = [part for whole in claim.assumptions for part in conjuncts(whole)]
        self.terms = subterms(*self.assumptions, claim.goal)
        self.uses = [(symbol_name(term), spine(term)[1]) for term in self.terms if term.op == "apply"]
        sorts = {sort for var in claim.variables for sort in (*signature(var.sort)[0], signature(var.sort)[1])}
        self.has_vectors = not sorts.isdisjoint((VEC, MAT))
        self.has_matrices = MAT in sorts
        self.is_random = any(map(is_finite, sorts)) or any(sort.name == "law" for sort in sorts)
        self.has_functions = any(set(signature(var.sort)[0]) & {VEC, MAT, SCALARS[0]} for var in claim.variables)
        self.conditions = any(v.sort.name == "->" and signature(v.sort)[1].name == "law" for v in claim.variables)

    @cached_property
    def definitions(self) -> dict[Term, Term]:
        found: dict[Term, Term] = {}
        for formula in self.assumptions:
            if (pair := _definition(formula)) and pair[0] not in found:
                var, value = pair[0], instance(pair[1], found)
                if var not in value.free and not (var.sort in SCALARS and is_scalar(value)):
                    found = {other: instance(term, {var: value}) for other, term in found.items()} | {var: value}
        return found

    @cached_property
    def dimensions(self) -> set[Term]:
        """The variables that stand for the dimension."""
        found = [
            args[_OF_DIMENSION[name]] for name, args in self.uses if len(args) > _OF_DIMENSION.get(name, len(args))
        ]
        found += [t.args[1] for t in self.terms if t.op == "le" and symbol_name(t.args[0]) in ("dim", "rows")]
        return {term for term in found if term.op == "var"}

    @cached_property
    def indices(self) -> list[Term]:
        """The integers that choose rows of tables, or lengths of sums, and so cannot be left as unknowns."""
        places = []
        for term in self.terms:
            if term.op == "apply" and term.args[0].sort.args[0] == INTEGER:
                places.append(term.args[1])
            elif term.op in BINDERS and term.data[1] == INTEGER:
                places += term.args[1:]
            elif term.op in RELATIONS and any(sort == INTEGER for _, sort in term.loose) and is_scalar(term):
                places.append(term)
        found = {var for place in places for var in place.free if var.sort == INTEGER}
        return sorted(found - self.dimensions, key=lambda var: var.data)

    @cached_property
    def shaped(self) -> set[Term]:
        """The functions of which convexity, smoothness or a derivative is spoken of."""
        found = [args[0] for name, args in self.uses if name in _ANALYTIC]
        found += [term.args[0] for term in self.terms if term.op == "derivative"]
        return {var for term in found for var in term.free if var.sort.name == "->"}

    @cached_property
    def independent(self) -> list[tuple[Term, ...]]:
        """The pairs, and the single families, that are assumed independent."""
        return [spine(f)[1][1:] for f in self.assumptions if symbol_name(f) in INDEPENDENCE]

    def centre(self, function: Term) -> Term | None:
        """A point that a quantified assumption compares all others with, such as a minimiser."""
        for term in subterms(*(f for f in self.assumptions if f.quantified)):
            if term.op == "apply" and term.args[0] is function and term.args[1].op == "var":
                return term.args[1]
        return None

    def choices(self, count: int) -> list[dict[Term, Term]]:
        """Small values for the indices that do not plainly break an assumption."""
        about = [f for f in self.assumptions if is_scalar(f) and f.free and f.free <= set(self.indices)]
        found = list(islice((values for values in self._small() if _may_hold(about, values)), count))
        if not found and (point := satisfy(about, self.indices, Budget(0.1))):
            found = [{var: point[var] for var in self.indices}]
        return found

    def _small(self) -> Iterator[dict[Term, Term]]:
        size, rng = len(self.indices), Random(0)
        uniform = [(k,) * size for k in (2, 1, 3)]
        if size <= 3:
            mixed = sorted(product(range(5), repeat=size), key=lambda ks: (sum(abs(k - 1.6) for k in ks), ks))
        else:
            mixed = [tuple(rng.choice((0, 1, 1, 2, 2, 3)) for _ in range(size)) for _ in range(200)]
        for values in dict.fromkeys([*uniform[:2], *mixed[:3], uniform[2], *mixed]):
            yield {var: number(k) for var, k in zip(self.indices, values, strict=True)}


def _may_hold(formulas: list[Term], values: dict[Term, Term]) -> bool:
    try:
        check_witness(Claim(tuple(formulas), FALSE), values)
    except Rejected:
        return False
    return True
