"""Goals with norms to the first power: divide by facts until only lengths are left, for the scalar prover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from ....algebra.polys import outer_atoms
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.polynomials import Atom, Poly
from ..lemmas import call
from .bounds import Bound, Problem, Weights, divided, seems_defined, seems_nonnegative
from .forms import coefficient, unknowns_in
from .symbols import is_geometric, parsed

MAX_VISITS = 80
MAX_FACTS = 7  # in one proof
WORK = 200e-6  # seconds charged for one division


class Elimination:
    def __init__(self, problem: Problem, goal: Poly, bounds: Sequence[Bound]) -> None:
        self.problem, self.space, self.goal = problem, problem.space, goal
        self.by_unknown: dict[Atom, list[Bound]] = {}
        for each in bounds:
            if each.relation != "ne":
                for unknown in outer_atoms(each.poly):
                    if any(is_geometric(self.space.meanings[u]) for u in unknown.variables):
                        self.by_unknown.setdefault(unknown, []).append(each)
        self.diagonal = {u: each for u in self.space.meanings.copy() if (each := diagonal_square(problem, u))}
        self.points = problem.points()

    def solutions(self) -> Iterator[tuple[Weights, Poly]]:
        """Weighted bounds, and a rest that seems not to be negative. The simplest rests are followed first."""
        ticket = count()
        rest, weights = self.by_lengths(self.goal)
        queue: list[tuple[float, int, int, Poly, Weights]] = [(0, next(ticket), 0, rest, weights)]
        seen = {rest}
        for _ in range(MAX_VISITS):
            if not queue or self.space.steps.reasoner.exhausted:
                return
            _, _, depth, rest, weights = heappop(queue)
            if seems_nonnegative(self.points, rest):
                yield weights, rest
            if depth == MAX_FACTS:
                continue
            for quotient, each, remainder in self._divisions(rest, [each for _, each in weights]):
                remainder, squares = self.by_lengths(remainder)
                if remainder not in seen:
                    seen.add(remainder)
                    entry = depth + 1, remainder, [*weights, (quotient, each), *squares]
                    heappush(queue, (depth + self._distance(remainder), next(ticket), *entry))

    def by_lengths(self, p: Poly) -> tuple[Poly, Weights]:
        """p with squared lengths in the place of the inner products of vectors with themselves."""
        weights = []
        for unknown in unknowns_in(p):
            if unknown in self.diagonal:
                quotient, p = divided(self.space, p, self.diagonal[unknown].poly, unknown)
                weights.append((quotient, self.diagonal[unknown]))
        return p, weights

    def _signless(self, p: Poly) -> list[Atom]:
        return [u for u in outer_atoms(p) if self.space.is_product(u) or self.space.is_value(u)]

    def _distance(self, p: Poly) -> float:
        """A guess of the number of further facts that p needs."""
        if seems_nonnegative(self.points, p):
            return -MAX_FACTS
        failing = self.points.fails(Comparison(p, ">=")).mean()
        return 1.2 * len(self._signless(p)) + 0.25 * len(p.terms) + 3 * float(failing)

    def _divisions(self, p: Poly, used: Sequence[Bound]) -> Iterator[tuple[Poly, Bound, Poly]]:
        signless = self._signless(p)
        if signless:  # they must all go, so one is enough to branch on
            options = [(u, self._options(p, u, used)) for u in signless]
            options = [min(options, key=lambda option: len(option[1]) or 1000)]
        if not signless or not options[0][1]:
            options = [(u, self._options(p, u, used)) for u in outer_atoms(p) if u not in signless]
        for unknown, bounds in options:
            for each in bounds:
                self.space.steps.reasoner.spend(WORK)
                quotient, remainder = divided(self.space, p, each.poly, unknown)
                signed = each.relation == "eq" or seems_nonnegative(self.points, quotient)
                if quotient.terms and signed and seems_defined(self.points, quotient):
                    yield quotient, each, remainder

    def _options(self, p: Poly, unknown: Atom, used: Sequence[Bound]) -> list[Bound]:
        """The bounds in which the unknown may have the sign that it has in p."""
        side = self.points.sign(coefficient(p, unknown))
        is_length = not self._signless(unknown.poly)
        found = []
        for each in self.by_unknown.get(unknown, ()):
            if each.failed or each in used:
                continue
            if each.relation != "eq":
                own = self.points.sign(coefficient(each.poly, unknown))
                if (side and own == -side) or (
                    is_length and self._signless(each.poly) and each not in self.problem.given
                ):
                    continue
            found.append(each)
        return found


def diagonal_square(problem: Problem, unknown: Atom) -> Bound | None:
    """For the inner product of a vector with itself, the equation with its squared length."""
    space = problem.space
    if not space.is_square(unknown):
        return None
    length = space.poly(call("norm", parsed(space.meanings[unknown])[1][0])).lone
    return problem.square(length) if length else None
