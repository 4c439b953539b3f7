"""Goals with norms to the first power: divide by facts until only lengths are left, for the scalar prover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from ....algebra.polys import outer_atoms
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.polynomials import Atom, Poly
from ....kernel.sorts import VEC
from ..lemmas import call
from .bounds import Bound, Problem, Weights, divided, seems_defined, seems_nonnegative
from .forms import coefficient, unknowns_in
from .symbols import is_geometric, parsed

MAX_DIVISIONS = 250
MAX_TERMS = 30  # of a rest
MAX_FACTS = 7  # in one proof
WORK = 60e-6  # seconds charged for each term in a division


class Elimination:
    """The squares of the lengths in `expanding` are multiplied out. Other squares are written as squared lengths."""

    def __init__(self, problem: Problem, goal: Poly, bounds: Sequence[Bound], expanding: Sequence[Atom] = ()) -> None:
        self.problem, self.space, self.goal, self.expanding = problem, problem.space, goal, expanding
        self.tidied = {each: self.tidy(each.poly) for each in bounds if each.relation != "ne"}
        self.by_unknown: dict[Atom, list[Bound]] = {}
        for each, (poly, _) in self.tidied.items():
            for unknown in outer_atoms(poly):
                if any(is_geometric(self.space.meanings[u]) for u in unknown.variables):
                    self.by_unknown.setdefault(unknown, []).append(each)
        self.start = self.tidy(goal)
        self.at_hand = self.start[0].variables.union(*(each.poly.variables for each in problem.scalars))
        self.points = problem.points()
        between_lengths = [poly for poly, _ in self.tidied.values() if not self._signless(poly)]
        self.bounded = {a for poly in between_lengths for m, c in poly.terms.items() if c < 0 for a, _ in m.powers}

    def tidy(self, p: Poly) -> tuple[Poly, Weights]:
        """p with its squares in the chosen form, and the multiples of equations by which it differs."""
        weights = []
        for unknown in self.expanding:
            if unknown in p.variables and (square := self.problem.square(unknown)):
                quotient, p = divided(self.space, p, square.poly, unknown)
                weights.append((quotient, square))
        for unknown in self.space.products_in(p):
            if square := self.problem.diagonal(unknown):
                quotient, p = divided(self.space, p, square.poly, unknown)
                weights.append((quotient, square))
        return p, weights

    def solutions(self) -> Iterator[tuple[Weights, Poly]]:
        """Weighted bounds, and a rest that seems not to be negative. The simplest rests are followed first."""
        ticket = count()
        queue: list[tuple[float, int, int, Poly, Weights]] = [(0, next(ticket), 0, *self.start)]
        seen, divisions = {self.start[0]}, 0
        while queue and divisions < MAX_DIVISIONS and not self.space.steps.reasoner.exhausted:
            _, _, depth, rest, weights = heappop(queue)
            if seems_nonnegative(self.points, rest):
                yield weights, rest
            for unknown, each in self._choices(rest, [each for _, each in weights]) if depth < MAX_FACTS else ():
                divisions += 1
                self.space.steps.reasoner.spend(WORK * (len(rest.terms) + len(each.poly.terms)))
                divisor, squares = self.tidied[each]
                quotient, remainder = divided(self.space, rest, divisor, unknown)
                if remainder in seen or len(remainder.terms) > MAX_TERMS or not seems_defined(self.points, quotient):
                    continue
                if each.relation == "eq" or seems_nonnegative(self.points, quotient):
                    seen.add(remainder)
                    more = [(quotient, each), *((-quotient * weight, square) for weight, square in squares)]
                    entry = depth + 1, remainder, [*weights, *more]
                    heappush(queue, (depth + self._distance(remainder), next(ticket), *entry))

    def _signless(self, p: Poly) -> list[Atom]:
        return [u for u in outer_atoms(p) if self.space.is_product(u) or self.space.is_value(u)]

    def _distance(self, p: Poly) -> float:
        """A guess of the number of further facts that p needs."""
        if seems_nonnegative(self.points, p):
            return -MAX_FACTS
        failing = self.points.fails(Comparison(p, ">=")).mean()
        foreign = [u for u in p.variables - self.at_hand if self.space.is_length(u)]
        unbounded = [u for u in foreign if u not in self.bounded]
        return 1.2 * len(self._signless(p)) + 0.25 * len(p.terms) + 0.5 * len(foreign) + 2 * len(unbounded) + float(failing)

    def _choices(self, p: Poly, used: Sequence[Bound]) -> list[tuple[Atom, Bound]]:
        """Inner products must all go, so one of them is enough to branch on."""
        options = {unknown: self._options(p, unknown, used) for unknown in outer_atoms(p)}
        products = [unknown for unknown, found in options.items() if found and self.space.is_product(unknown)]
        chosen = [min(products, key=lambda unknown: len(options[unknown]))] if products else options
        return [(unknown, each) for unknown in chosen for each in options[unknown]]

    def _options(self, p: Poly, unknown: Atom, used: Sequence[Bound]) -> list[Bound]:
        """The bounds in which the unknown may have the sign that it has in p."""
        found = []
        for each in self.by_unknown.get(unknown, ()):
            poly = self.tidied[each][0]
            if each.failed or each in used:
                continue
            if each.relation != "eq":
                side, own = (self.points.sign(coefficient(q, unknown)) for q in (p, poly))
                brings_products = self._signless(poly) and not self._signless(unknown.poly)
                if (side and own == -side) or (brings_products and each not in self.problem.given):
                    continue
            found.append(each)
        return found
