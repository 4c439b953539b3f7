"""The laws of norms, at the vectors and matrices that occur."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

from ....algebra.polys import outer_atoms
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ZERO, Poly
from ....kernel.sorts import MAT
from ....kernel.terms import Term, make
from ..lemmas import call
from .bounds import Problem
from .forms import Form, unknowns_in
from .space import Space
from .steps import Pending
from .symbols import NORMS, VECTOR_NORMS, added, inner_product, name_of, occurrences, parsed, scaled, word

MAX_NORMED = 12  # for each norm


def distinct(space: Space, terms: Iterable[Term], signed: bool = False) -> list[Term]:
    """The vectors or matrices that equal no earlier one. Unless `signed`, zero and opposite ones are left out too."""
    found: dict[frozenset[tuple[Term, Poly]], Term] = {}
    for term in terms:
        form = space.form(term)
        if signed or (form and frozenset((u, -c) for u, c in form.items()) not in found):
            found.setdefault(frozenset(form.items()), term)
    return list(found.values())


def in_span(space: Space, target: Form, forms: Sequence[Form]) -> list[Poly] | None:
    """The coefficients that make the target from the forms, if they are independent and there are such."""
    atoms = dict.fromkeys(atom for form in (target, *forms) for atom in form)
    rows = [[form.get(atom, ZERO) for form in (*forms, target)] for atom in atoms]
    solved: list[list[Poly]] = []
    for k in range(len(forms)):
        pivot = min((row for row in rows if row[k].terms), key=lambda row: len(repr(row[k])), default=None)
        if pivot is None:
            return None
        rows.remove(pivot)
        pivot = [space.quotient(c, pivot[k]) if c.terms else c for c in pivot]
        for row in (*rows, *solved):
            if row[k].terms:
                row[:] = [space.lowest_terms(c - row[k] * p) if p.terms else c for c, p in zip(row, pivot, strict=True)]
        solved.append(pivot)
    return None if any(row[-1].terms for row in rows) else [row[-1] for row in solved]


class Norms:
    """`polys` are the goal and then the facts, and `formulas` are the goal and the given facts as they were written."""

    def __init__(self, problem: Problem, polys: Sequence[Poly], formulas: Sequence[Term]) -> None:
        self.problem, self.space, self.steps = problem, problem.space, problem.steps
        space, self.goal, self.formulas = self.space, polys[0], formulas
        unknowns = dict.fromkeys(unknown for p in polys for unknown in unknowns_in(p))
        self.products = {unknown for unknown in unknowns if space.is_product(unknown)}
        for p in polys:  # a square may be wanted multiplied out
            squared = (a for m in p.terms for a, e in m.powers if e == 2 and a in space.meanings)
            self.products.update(unknown for a in squared for unknown in problem.products(a.poly))
        self.roots = [space.meanings[u].args[0] for u in unknowns if space.kind(u) == "sqrt"]
        self.multiplied = not space.is_linear(polys[0])  # whether inner products multiply each other in the goal
        known_in_size = [norm for norm in occurrences(NORMS, formulas) if space.poly(norm).number]
        normed: dict[str, list[Term]] = {name: [] for name in NORMS}
        for name, args in map(parsed, [*known_in_size, *(space.meanings[u] for u in unknowns)]):
            if name in NORMS:
                normed[name] += args
        factors = [u for term in occurrences(["inner"], formulas) for u in parsed(term)[1]]
        factors += [
            u for p in space.products_in(polys[0]) if space.kind(p) == "inner" for u in parsed(space.meanings[p])[1]
        ]
        kinds = [name for name in VECTOR_NORMS if normed[name]]
        everything = [u for name in kinds for u in normed[name]]
        if kinds not in ([], ["norm"]):  # each norm is wanted of the vectors of the others
            for name in VECTOR_NORMS if "norm" in kinds or len(kinds) == 1 else kinds:
                normed[name] += everything + factors
        else:
            normed["norm"] += factors
        if normed["frobenius"]:
            normed["frobenius"] += normed["operator_norm"]
        self.factors = [parsed(m)[1] for m in normed["frobenius"] if name_of(m) == "*"]
        for pair in self.factors:
            normed["operator_norm"] += pair
        self.operator_factors = self._regroupings(normed["operator_norm"], normed["operator_norm"])
        self.factors += self._regroupings(normed["frobenius"], normed["operator_norm"])
        normed["frobenius"] += [call("*", *pair) for pair in self.factors]
        normed["operator_norm"] += [call("*", *pair) for pair in self.operator_factors]
        self.normed = {name: self._primitive(name, terms)[:MAX_NORMED] for name, terms in normed.items()}

    def _regroupings(self, matrices: Sequence[Term], others: Sequence[Term]) -> list[tuple[Term, ...]]:
        """Products of two normed matrices that share a word with a third, as A*(C - D) does with A*C - B*D."""
        space = self.space
        words = {u for matrix in matrices for u in space.form(matrix) if len(word(u)[0]) > 1}
        factors = distinct(space, [*matrices, *others]) if words else []
        short = [m for m in factors if all(len(word(u)[0]) <= 1 for u in space.form(m))][:4]
        return [pair for pair in product(short, repeat=2) if not words.isdisjoint(space.form(call("*", *pair)))]

    def _primitive(self, name: str, terms: Iterable[Term]) -> list[Term]:
        """The terms without their common factors."""
        found = []
        for term in distinct(self.space, terms):
            reduction = self.space.reduction(self.space.atom(call(name, term)))
            result = reduction.formula.args[1] if reduction else None
            is_multiple = result is not None and result.op == "mul" and name_of(result.args[1]) == name
            found.append(parsed(result.args[1])[1][0] if result and is_multiple else term)
        return distinct(self.space, found)

    def laws(self) -> Iterator[Pending]:
        yield from self._cauchy_schwarz()
        yield from self._weighted()
        yield from self._comparisons()
        triangles = [law for name, terms in self.normed.items() for law in self._triangles(name, terms)]
        yield from triangles
        yield from self._absolute_values(triangles)

    def lengths(self) -> list[Poly]:
        return [self.space.poly(call(name, u)) for name in ("norm", "frobenius") for u in self.normed[name]]

    def _cauchy_schwarz(self) -> Iterator[Pending]:
        space, normed = self.space, self.normed
        wanted = self.products.union(*(self.problem.products(p) for p in self.lengths())) if self.products else set()
        pairs = [
            *(("cauchy_schwarz", pair) for pair in combinations(normed["norm"], 2)),
            *(("hoelder", pair) for pair in product(normed["norm_one"], normed["norm_max"])),
            *(("frobenius_cauchy_schwarz", pair) for pair in combinations(normed["frobenius"], 2)),
        ]
        for name, (u, v) in pairs if wanted else ():
            involved = set(space.products_in(space.poly(inner_product(u, v))))
            if involved & self.products and len(involved - wanted) <= 2:
                yield from self.steps.pending(name, u, v)
                if self.multiplied and name == "cauchy_schwarz":
                    yield from self.steps.pending("cauchy_schwarz_squared", u, v)

    def _weighted(self) -> Iterator[Pending]:
        """Cauchy-Schwarz for the norms sqrt(inner(u, A*u)), where a norm in the inverse of A is the dual."""
        weighted = []
        forms = list(self.roots)
        if self.multiplied:
            forms += occurrences(["inner"], self.formulas)
            forms += (term for unknown, term in self.space.meanings.items() if unknown in self.products)
        for root in dict.fromkeys(forms):
            name, args = parsed(root)
            if name == "inner" and name_of(args[1]) == "*" and parsed(args[1])[1][1] is args[0]:
                matrix, u = parsed(args[1])[1]
                weighted.append((matrix, u))
                if name_of(matrix) == "inverse":
                    weighted.append((parsed(matrix)[1][0], args[1]))
        for (first, u), (second, v) in combinations(weighted, 2):
            if self.space.form(first) == self.space.form(second):
                yield self.steps.pending("form_cauchy_schwarz", first, u, v)[-1]
                if self.multiplied:
                    yield from self.steps.pending("form_cauchy_schwarz_squared", first, u, v)

    def _comparisons(self) -> Iterator[Pending]:
        if self.normed["norm"] and self.normed["norm_one"]:
            for u in self.normed["norm_one"]:
                yield from self.steps.pending("norms_ordered", u)
                if d := self.steps.dimension(u):
                    yield from self.steps.pending("norms_within", u, d)
        for term in occurrences(["entry"], self.formulas):
            u, i = parsed(term)[1]
            yield from self.steps.pending("entry_below", u, i)
            yield from self.steps.pending("norms_ordered", u)
            for v in (*self.normed["norm"], *self.normed["norm_max"]):
                if v is not u and len(self.space.form(v)) > 1:
                    yield from self.steps.pending("entry_below", v, i)
                    yield from self.steps.pending("norms_ordered", v)
        for pair in self.factors:
            yield from self.steps.pending("frobenius_product", *pair)
        for pair in self.operator_factors:
            yield from self.steps.pending("operator_norm_product", *pair)
        if self.normed["frobenius"]:
            for matrix in self.normed["operator_norm"]:
                yield from self.steps.pending("operator_below_frobenius", matrix)

    def _triangles(self, name: str, terms: Sequence[Term]) -> Iterator[Pending]:
        """For each of the terms that is a combination of a few others, the triangle inequality."""
        forms = {term: self.space.form(term) for term in terms}
        for target, form in forms.items():
            others, found = [term for term in terms if term is not target], 0
            for size in (2, 3, 4):
                for chosen in combinations(others, size) if size < 4 or not found else ():
                    if found < 6 and _may_span(form, [forms[term] for term in chosen]):
                        weights = in_span(self.space, form, [forms[term] for term in chosen])
                        if weights and all(self._is_weight(c, target) for c in weights):
                            found += 1
                            yield self._triangle(
                                name, [scaled(self.space.term(c), u) for c, u in zip(weights, chosen, strict=True)]
                            )

    def _absolute_values(self, triangles: Sequence[Pending]) -> Iterator[Pending]:
        """Bounds for the absolute values that the coefficients inside norms bring in."""
        space = self.space
        polys = [self.goal, *(space.poly(law.formula.args[1]) for law in triangles)]
        inside = {a.args[0] * sign for p in polys for a in outer_atoms(p) if a.op == "abs" for sign in (1, -1)}
        inside = {p for p in inside if any(space.is_length(u) or space.is_product(u) for u in p.variables)}
        for u, v in combinations(self.normed["norm"], 2) if inside else ():
            if space.poly(call("norm", u)) - space.poly(call("norm", v)) in inside:
                yield from self.steps.pending("reversed_triangle", u, v)
            if space.poly(call("inner", u, v)) in inside:
                yield from self.steps.pending("absolute_inner", u, v)

    def _is_weight(self, c: Poly, target: Term) -> bool:
        if target.sort == MAT and self.space.products_in(c):
            return False
        below = {a for m in c.terms for a, e in m.powers if e < 0}
        return bool(c.terms) and all(self.space.is_nonzero(a.args[0] if a.op == "base" else a.poly) for a in below)

    def _triangle(self, name: str, parts: Sequence[Term]) -> Pending:
        whole = call(name, parts[0])
        for part in parts[1:]:
            whole = make("add", whole, call(name, part))
        goal = make("le", call(name, added(parts, parts[0])), whole)

        def prove() -> Fact:
            steps = [
                self.steps.lemma(f"{name}_triangle", added(parts[:k], parts[0]), parts[k]) for k in range(1, len(parts))
            ]
            return self.steps.scalar(goal, *steps)

        return Pending(goal, prove)


def _may_span(target: Form, forms: Sequence[Form]) -> bool:
    """Whether every atom occurs twice, as it must if it is to cancel."""
    once, twice = set(target), set[Term]()
    for form in forms:
        twice |= once.intersection(form)
        once.update(form)
    return len(once) == len(twice)
