"""Goals with norms to the first power: divide by facts until only lengths are left, for the scalar prover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from ....algebra.polys import outer_atoms
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.polynomials import Atom, Poly
from .bounds import Bound, Problem, Weights, divided, seems_defined, seems_nonnegative
from .forms import coefficient
from .symbols import is_geometric

DIVISIONS = 250, 1000  # at most, in a short search and in a long one
LONG_SEARCH = 1.0  # seconds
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
                # A plain number is divided out only as the level of a given bound, as in inner(x, y) >= 1 - t.
                is_level = each in problem.given and each not in problem.scalars and unknown in goal.variables
                if (is_level and not self.space.products_in(goal)) or any(
                    is_geometric(self.space.meanings[u]) for u in unknown.variables
                ):
                    self.by_unknown.setdefault(unknown, []).append(each)
        self._sides: dict[Atom, dict[Bound, int | None]] = {}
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
        reasoner, (few, many) = self.space.steps.reasoner, DIVISIONS
        while queue and not reasoner.exhausted:
            if divisions >= (many if reasoner.seconds > LONG_SEARCH else few):
                reasoner.leaves.starved |= divisions < many
                return
            _, _, depth, rest, weights = heappop(queue)
            if seems_nonnegative(self.points, rest):
                yield weights, rest
            for unknown, each in self._choices(rest, [each for _, each in weights]) if depth < MAX_FACTS else ():
                divisions += 1
                reasoner.spend(WORK * (len(rest.terms) + len(each.poly.terms)))
                divisor, squares = self.tidied[each]
                quotient, remainder = divided(self.space, rest, divisor, unknown)
                if remainder in seen or len(remainder.terms) > MAX_TERMS or not seems_defined(self.points, quotient):
                    continue
                if each.relation == "eq" or seems_nonnegative(self.points, quotient):
                    seen.add(remainder)
                    more = [(quotient, each), *((-quotient * weight, square) for weight, square in squares)]
                    entry = depth + 1, remainder, [*weights, *more]
                    heappush(queue, (depth + self._distance(remainder), next(ticket), *entry))

    def nearest(self) -> list[Bound]:
        """The bounds that speak of the goal's objects and bring in only lengths, and the fewest first."""
        space = self.space
        wanted = {u for u in self.start[0].variables if is_geometric(space.meanings[u])}
        new = {}
        for each, (poly, _) in self.tidied.items():
            others = [u for u in poly.variables - self.at_hand if is_geometric(space.meanings[u])]
            if not wanted.isdisjoint(poly.variables) and all(map(space.is_length, others)):
                new[each] = len(others)
        return sorted(new, key=new.__getitem__)

    def _signless(self, p: Poly) -> list[Atom]:
        return [u for u in outer_atoms(p) if self.space.is_product(u) or self.space.is_value(u)]

    def _distance(self, p: Poly) -> float:
        """A guess of the number of further facts that p needs."""
        if seems_nonnegative(self.points, p):
            return -MAX_FACTS
        failing = self.points.fails(Comparison(p, ">=")).mean()
        foreign = [u for u in p.variables - self.at_hand if self.space.is_length(u)]
        unbounded = [u for u in foreign if u not in self.bounded]
        return (
            1.2 * len(self._signless(p))
            + 0.25 * len(p.terms)
            + 0.5 * len(foreign)
            + 2 * len(unbounded)
            + float(failing)
        )

    def _choices(self, p: Poly, used: Sequence[Bound]) -> list[tuple[Atom, Bound]]:
        """Inner products must all go, and so must borrowed lengths that lower p. One of them is enough to branch on."""
        unknowns = outer_atoms(p)
        lowering = {a for m, c in p.terms.items() if c < 0 for a, _ in m.powers}
        for group in (
            [u for u in unknowns if self.space.is_product(u)],
            [u for u in unknowns if u in lowering and self.space.is_length(u) and u not in self.at_hand],
        ):
            options = [[(u, each) for each in self._options(p, u, used)] for u in group]
            if any(options):
                return min(filter(None, options), key=len)
        return [(u, each) for u in unknowns for each in self._options(p, u, used)]

    def _options(self, p: Poly, unknown: Atom, used: Sequence[Bound]) -> list[Bound]:
        """The bounds in which the unknown may have the sign that it has in p."""
        if unknown not in self.by_unknown:
            return []
        if unknown not in self._sides:
            self._sides[unknown] = dict(self._usable(unknown))
        side = self.points.sign(coefficient(p, unknown))
        sides = self._sides[unknown].items()
        return [each for each, own in sides if not (each.failed or each in used or (side and own == -side))]

    def _usable(self, unknown: Atom) -> Iterator[tuple[Bound, int | None]]:
        """The bounds that can remove the unknown, each with the unknown's sign in it, if that matters."""
        for each in self.by_unknown[unknown]:
            poly = self.tidied[each][0]
            brings_products = any(map(self.space.is_product, outer_atoms(poly)))
            if each.relation == "eq":
                yield each, None
            elif each in self.problem.given or self._signless(unknown.poly) or not brings_products:
                yield each, self.points.sign(coefficient(poly, unknown))
