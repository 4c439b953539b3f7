"""Orders, eigenvalues and norms of matrices, at the vectors that occur."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ONE, Atom, Poly
from ....kernel.scalar.polynomials import ZERO as NOTHING
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import Term
from ..lemmas import call
from .bounds import Problem
from .forms import coefficient, unknowns_in
from .norms import distinct
from .steps import Pending
from .symbols import (
    ZERO,
    added,
    difference,
    multiplied,
    name_of,
    occurrences,
    parsed,
    scaled,
    suffixes,
    through,
    transposes,
    word,
)

MAX_VECTORS = 12


class Spectra:
    """`polys` are the goal and then the given facts, and `formulas` are the same as they were written."""

    def __init__(
        self, problem: Problem, polys: Sequence[Poly], facts: Sequence[Fact], formulas: Sequence[Term]
    ) -> None:
        self.problem, self.space, self.steps = problem, problem.space, problem.steps
        self.goal, self.polys, self.formulas = polys[0], polys, formulas
        self.products = list(dict.fromkeys(unknown for p in polys for unknown in problem.products(p)))
        self.orders = [parsed(fact.formula)[1] for fact in facts if name_of(fact.formula) == "loewner"]
        eigenvalues = occurrences(["lambda_min", "lambda_max"], formulas)
        self.eigenvalues = [term for term in eigenvalues if not self.space.products_in(self.space.poly(term))]
        self.normed = [parsed(term)[1][0] for term in occurrences(["operator_norm", "frobenius"], formulas)]
        self.inverted = distinct(self.space, (parsed(term)[1][0] for term in occurrences(["inverse"], formulas)))

    def laws(self) -> Iterator[Pending]:
        words = {unknown for unknown in self.products if self._letters(unknown)}
        if words and (self.orders or self.eigenvalues or self.normed):
            vectors = self._vectors()
            waiting = {law: self._words_of(law) for u in vectors for law in self._at(u)}
            for _ in range(3):  # one law may lead to the words of another
                for law in [law for law, found in waiting.items() if not words.isdisjoint(found)]:
                    words |= waiting.pop(law)
                    yield law
            yield from self._images(vectors)
        for matrix in self.inverted:
            yield from self._overlaps(matrix)
        if self.inverted or any(definition.letters for definition in self.space.definitions):
            yield from self._hidden_squares()
        yield from self._eigenvectors()

    def _eigenvectors(self) -> Iterator[Pending]:
        """A matrix between two vectors whose images are known may act on either."""
        lefts = [known.equation.formula.args[0] for known in self.space.definitions]
        images = [parsed(left)[1] for left in lefts if left.sort == VEC and name_of(left) == "*"]
        for (matrix, u), (_, v) in permutations(images[:4], 2):
            yield from self.steps.pending("inner_moved", matrix, u, v)

    def _words_of(self, law: Pending) -> set[Atom]:
        return {
            unknown for unknown in self.space.poly(difference(*law.formula.args)).variables if self._letters(unknown)
        }

    def _images(self, vectors: Sequence[Term]) -> Iterator[Pending]:
        """The length of A*u, where its words occur in an inner product or in a norm."""
        space, occurring = self.space, set[Term]()
        for unknown in (unknown for p in self.polys for unknown in unknowns_in(p)):
            name, args = parsed(space.meanings[unknown])
            if name == "norm":
                occurring.update(end for u in space.form(args[0]) for end in suffixes(u))
            elif name == "inner":
                occurring.update(atom for end in self._ends(unknown) for atom in space.form(end))
        occurring = {u for u in occurring if word(u)[0]}
        for matrix, u in product(distinct(space, self.normed), vectors):
            for name, acting in (("image_below", matrix), ("transposed_image_below", call("transpose", matrix))):
                if not occurring.isdisjoint(space.form(call("*", acting, u))):
                    yield from self.steps.pending(name, matrix, u)

    def _solutions(self) -> list[Term]:
        """The vectors `inverse(A)*u` that occur."""
        ends = [end for unknown in self.products if self._letters(unknown) for end in self._ends(unknown)]
        atoms = [atom for end in ends for atom in self.space.form(end)]
        return distinct(self.space, (u for u in atoms if word(u)[0] and name_of(word(u)[0][0]) == "inverse"))[:3]

    def _overlaps(self, matrix: Term) -> Iterator[Pending]:
        """A matrix between two inverses may cancel against either, and the results are equal."""
        for u, v in permutations(self._solutions(), 2):
            if word(u)[0][0] is not word(v)[0][0]:
                yield from self.steps.pending("inner_moved", matrix, u, v)

    def _hidden_squares(self) -> Iterator[Pending]:
        """An equation such as P*P = P turns some squares into products that do not look like squares."""
        for unknown in self.products:
            count = len(self._letters(unknown))
            if (count > 1 and count % 2) or (count and not self.inverted):
                u, v = parsed(self.space.meanings[unknown])[1]
                for w in (v, difference(u, v)):
                    yield from self.steps.pending("inner_nonnegative", w)

    def _ends(self, unknown: Atom) -> list[Term]:
        """The vectors that stand on one side of an inner product, for each way to share out its letters."""
        u, v = parsed(self.space.meanings[unknown])[1]
        return [*reversed(suffixes(v)), *suffixes(through(transposes(word(v)[0]), u))]

    def _letters(self, unknown: Atom) -> tuple[Term, ...]:
        name, args = parsed(self.space.meanings[unknown])
        return word(args[1])[0] if name == "inner" else ()

    # ---- At vectors

    def _vectors(self) -> list[Term]:
        """Those that a matrix is applied to, as written and in normal form, and a few that complete squares."""
        space = self.space
        written = [parsed(t)[1][1] for t in occurrences(["*"], self.formulas) if t.sort == VEC]
        normed = [parsed(t)[1][0] for t in occurrences(["norm"], self.formulas) if MAT not in {v.sort for v in t.free}]
        ends = [end for unknown in self.products if self._letters(unknown) for end in self._ends(unknown)]
        longest = max(len(word(end)[0]) for end in ends) // 2
        ends, solutions = [atom for end in ends for atom in space.form(end)], self._solutions()
        ends = distinct(space, (end for end in ends if len(word(end)[0]) <= longest))
        short = [*(u for u in ends if not word(u)[0]), *solutions]
        extra = [self._paired_with(base, [base, *solutions]) for base in dict.fromkeys(word(u)[1] for u in solutions)]
        extra += [call("*", matrix, u) for u in solutions for matrix, _ in self._spectral_bounds()]
        matrices = distinct(space, [*self.inverted, *(side for order in self.orders for side in order)])
        extra += [u for matrix in matrices for u in self._completing(matrix, short[:5])]
        return distinct(space, [*written, *short, *normed, *extra, *ends])[:MAX_VECTORS]

    def _paired_with(self, u: Term, vectors: Sequence[Term]) -> Term:
        """The combination of the vectors whose inner product with u is a part of the goal."""
        space, goal, parts = self.space, self.problem.expanded(self.goal)[0], []
        for v in vectors:
            entry = space.poly(call("inner", u, v))
            c = coefficient(goal, entry.lone) if entry.lone else NOTHING
            if c.terms and not space.products_in(c):
                parts.append(scaled(space.term(c), v))
        return added(parts, u)

    def _completing(self, matrix: Term, vectors: Sequence[Term]) -> Iterator[Term]:
        """Vectors u + ... whose quadratic form has the goal's coefficients for all the products with u."""
        space, goal = self.space, self.problem.expanded(self.goal)[0]

        def share(u: Term, v: Term) -> Poly:
            entry = space.poly(call("inner", u, call("*", matrix, v)))
            lead = max(space.products_in(entry), key=lambda unknown: len(self._letters(unknown)), default=None)
            slope = coefficient(entry, lead) if lead else ONE
            return space.quotient(coefficient(goal, lead), slope) if lead and slope.number else NOTHING

        for u in vectors if len(vectors) > 1 and any(word(atom)[0] for atom in space.form(matrix)) else ():
            if (pivot := share(u, u)).terms and not space.products_in(pivot):
                parts = [(share(u, v), v) for v in vectors if v is not u]
                parts = [(space.quotient(c, pivot * 2), v) for c, v in parts if c.terms and not space.products_in(c)]
                if parts:
                    yield added([u, *(scaled(space.term(c), v) for c, v in parts)], u)
                    return

    def _at(self, u: Term) -> Iterator[Pending]:
        steps = self.steps
        for low, high in self.orders:
            yield from steps.pending("order_at", low, high, u)
        for term in self.eigenvalues:
            name, (matrix, d) = parsed(term)
            if steps.within(u, d):
                yield steps.pending("rayleigh", matrix, u, d)[0 if name == "lambda_min" else 1]
        for matrix in distinct(self.space, self.normed):
            yield from steps.pending("form_below_norm", matrix, u)
        for matrix, low, high, d in self._enclosures():
            if steps.within(u, d) and self._meets_twice(matrix):
                yield from steps.pending("between_bounds", matrix, low, high, d, u)

    def _enclosures(self) -> Iterator[tuple[Term, Term, Term, Term]]:
        """Matrices, each with two numbers that enclose its spectrum, and with its dimension."""
        for matrix, (lows, highs) in self._spectral_bounds():
            if d := self.steps.dimension(matrix):
                yield from ((matrix, low, high, d) for low, high in product(lows, highs))

    def _meets_twice(self, matrix: Term) -> bool:
        (atom,) = form = self.space.form(matrix)
        if any(self.space.form(other) == form for other in self.inverted):
            return True
        return any(len(self._letters(unknown)) >= 2 * len(word(atom)[0]) for unknown in self.products)

    def _spectral_bounds(self) -> list[tuple[Term, tuple[list[Term], list[Term]]]]:
        """Matrices, each with numbers that are known to lie below its spectrum and numbers that lie above."""
        space, found = self.space, dict[Term, tuple[list[Term], list[Term]]]()
        for low, high in self.orders:
            form = space.form(gap := difference(high, low))
            probe = self.steps.probe(gap)[0]
            words = [u for u in form if u is not probe]
            if len(words) == 1 and word(words[0])[1] is probe and (slope := form[words[0]].number):
                level = space.term(space.quotient(-form.get(probe, NOTHING), form[words[0]]))
                found.setdefault(multiplied(word(words[0])[0]), ([], []))[0 if slope > 0 else 1].append(level)
        for term in self.eigenvalues:
            name, (matrix, _) = parsed(term)
            if len(space.form(matrix)) == 1:
                found.setdefault(matrix, ([], []))[0 if name == "lambda_min" else 1].append(term)
        for matrix, (lows, highs) in found.items():
            if not lows and name_of(matrix) == "*":  # perhaps a Gram matrix
                lows.append(ZERO)
            if not highs and matrix in self.normed:
                highs.append(call("operator_norm", matrix))
        return list(found.items())

    def constants(self) -> Iterator[Pending]:
        """What relates the bounds of a spectrum to each other."""
        for enclosure in self._enclosures():
            yield from self.steps.pending("bounds_ordered", *enclosure)
        for term in occurrences(["frobenius"], self.formulas):
            if self.products and any(self._letters(unknown) for unknown in self.products):
                yield from self.steps.pending("operator_below_frobenius", *parsed(term)[1])
