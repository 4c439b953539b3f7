"""Goals that are linear in inner products: subtract multiples of facts until a sum of squares is left.

Each multiplier is chosen so that one coefficient cancels. The search runs in floating point, at a few values of the
parameters. A path that works at all of them is repeated exactly, and an LDL decomposition gives the squares.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ....algebra.polys import weight as size_of
from ....kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers, total
from ....kernel.terms import Term
from ....numeric.floats import Array, Points
from .bounds import Bound, Problem, Weights, seems_defined, seems_nonnegative, weighted_sum
from .symbols import added, inner_product, parsed, scaled

SAMPLES = 12
BEAMS = (1, 60, 14, 10, 6, 4)  # the paths that are continued after this many facts
SHORT_BEAMS = (1, 12, 6)
# Completing a square may call for twice or half the multiplier that cancels, or for the one that doubles instead.
FACTORS = (Fraction(1), Fraction(2), Fraction(-1), Fraction(1, 2))
MAX_BOUNDS = 60
MAX_GENERATORS = 12
TOLERANCE = 1e-9
WORK = 25e-6  # seconds charged for trying one multiplier

Row = dict[
    Poly, Poly
]  # the coefficient of each feature: an inner product, a function's value, or a monomial in the rest


class Move(NamedTuple):
    """Subtract the multiple of a bound that cancels a feature, times a factor."""

    bound: int
    feature: int
    factor: Fraction


Path = tuple[Move, ...]


class Position(NamedTuple):
    """This share of a feature's coefficient stands at (i, j) and at (j, i) of the quadratic form's matrix."""

    feature: Poly
    i: int
    j: int
    share: Fraction


def _unit_vector(problem: Problem) -> Term | None:
    """A vector of length 1, if just one is known."""
    lefts = (parsed(known.equation.formula.args[0]) for known in problem.space.definitions)
    units = [
        args[0] for name, args in lefts if name == "norm" and problem.space.poly(inner_product(*args, *args)) == ONE
    ]
    return units[0] if len(units) == 1 else None


class SumOfSquares:
    def __init__(self, problem: Problem, goal: Poly, bounds: Sequence[Bound]) -> None:
        self.problem, self.space, self.goal = problem, problem.space, goal
        target = problem.expanded(goal)[0]
        polys = {each: problem.expanded(each.poly)[0] for each in bounds if each.relation != "ne"}
        # The numbers that bound something, such as G in norm(g) <= G, make features. All others are in coefficients.
        about_vectors = [p for p in polys.values() if any(self._lead(m.powers) for m in p.terms)]
        self.levels = {a for p in about_vectors for m in p.terms for a, _ in m.powers}
        self.levels -= {
            a for p in (target, *about_vectors) for m in p.terms if self._lead(m.powers) for a, _ in m.powers
        }
        self.unit = _unit_vector(problem)
        self.target = self._row(target)
        rows = {each: self._row(p) for each, p in polys.items()}
        self.generators, self.positions = self._layout([self.target, *rows.values()])
        self.placed = {position.feature for position in self.positions}
        self.bounds = self._useful(rows)
        self.rows = [rows[each] for each in self.bounds]
        self.features = list(dict.fromkeys(feature for row in (self.target, *self.rows) for feature in row))
        self.positions = [position for position in self.positions if position.feature in self.features]

    def _lead(self, powers: Sequence[tuple[Atom, int | Fraction]]) -> Atom | None:
        """The inner product or the value in which a monomial is linear, if it has just one."""
        found = [(a, e) for a, e in powers if self.space.is_product(a) or self.space.is_value(a)]
        return found[0][0] if len(found) == 1 and found[0][1] == 1 else None

    def _is_parameter(self, a: Atom) -> bool:
        return not self._lead([(a, 1)]) and (a not in self.levels or self.unit is not None)

    def _row(self, p: Poly) -> Row:
        parts: dict[Poly, list[Poly]] = {}
        for m, c in p.items():
            lead = self._lead(m.powers)
            outside = [(a, e) for a, e in m.powers if a is not lead]
            if lead is None:
                outside = [pair for pair in outside if self._is_parameter(pair[0])]
            feature = from_powers(pair for pair in m.powers if pair not in outside)
            parts.setdefault(feature, []).append(from_powers(outside) * c)
        row = {feature: self.space.lowest_terms(total(found)) for feature, found in parts.items()}
        return {feature: c for feature, c in row.items() if c.terms}

    def _layout(self, rows: Sequence[Row]) -> tuple[list[Term], list[Position]]:
        """The vectors and matrices whose squares occur, and the places of the inner products among them."""
        space = self.space
        features = dict.fromkeys(f for row in rows for f in row if f.lone and space.is_product(f.lone))
        squares = {feature: u for feature in features if feature.lone and (u := space.root(feature.lone))}
        if self.unit is not None:  # the constant is its square
            features[ONE], squares[ONE] = None, self.unit
        generators = list(squares.values())[:MAX_GENERATORS]
        places: dict[Poly, list[tuple[int, int, int]]] = {}
        for (i, u), (j, v) in combinations_with_replacement(enumerate(generators), 2):
            if u.sort == v.sort:
                entry = space.poly(inner_product(u, v))
                sign = 1 if entry in features else -1
                if entry * sign in features and (i == j or entry * sign not in squares):
                    places.setdefault(entry * sign, []).append((i, j, sign))
        return generators, [
            Position(feature, i, j, Fraction(sign, len(found) * (1 if i == j else 2)))
            for feature, found in places.items()
            for i, j, sign in found
        ]

    def _must_cancel(self, feature: Poly) -> bool:
        return feature not in self.placed and feature.lone is not None and self._lead([(feature.lone, 1)]) is not None

    def _useful(self, rows: dict[Bound, Row]) -> list[Bound]:
        """The bounds that are linked to the goal, and that bring in nothing that cannot be cancelled again."""
        kept = [each for each, row in rows.items() if row]
        while True:
            counts: dict[Poly, int] = dict.fromkeys(self.target, 2)
            for each in kept:
                for feature in rows[each]:
                    counts[feature] = counts.get(feature, 0) + 1
            possible = [each for each in kept if all(counts[f] > 1 or not self._must_cancel(f) for f in rows[each])]
            if len(possible) == len(kept):
                break
            kept = possible
        linked: dict[Bound, None] = {}
        reached = set(self.target)
        for _ in range(3):
            linked |= dict.fromkeys(each for each in kept if not reached.isdisjoint(rows[each]))
            reached.update(*(rows[each] for each in linked))
        return [each for each in linked if rows[each].keys() != {ONE}][:MAX_BOUNDS]

    # ---- The search, in floating point

    def solutions(self) -> Iterator[tuple[Weights, Poly]]:
        """Weighted bounds, among them squares, and a scalar rest that seems not to be negative."""
        points = self.problem.points()
        if not self.features:
            yield self.problem.expanded(self.goal)[1], ZERO
            return
        table, values = self._tables(points)
        for path in chain(self._paths(table, values, FACTORS[:1]), self._paths(table, values, FACTORS)):
            if solution := self._exact(path, points):
                yield solution

    def _tables(self, points: Points) -> tuple[Array, Array]:
        """The coefficients by row, feature and sample, and the values of the features that are not in the form."""
        index = {feature: k for k, feature in enumerate(self.features)}
        table = np.zeros((len(self.rows) + 1, len(index), points.size))
        present = np.zeros(table.shape[:2], bool)
        for r, row in enumerate((self.target, *self.rows)):
            for feature, c in row.items():
                value, error = points.of(c)
                table[r, index[feature]] = np.where(np.abs(value) > 8 * error, value, 0 * value)
                present[r, index[feature]] = True
        values = np.array([points.of(ZERO if feature in self.placed else feature)[0] for feature in index])
        # Samples far from 1, or at which a coefficient vanishes, lose digits or hide a ratio.
        sizes = np.abs(np.log10(np.abs(table[present]) + 1e-30))
        oddness = np.nan_to_num(sizes.max(axis=0, initial=0) + 0 * values.sum(axis=0), nan=np.inf)
        vanishing = (table[present] == 0).sum(axis=0)
        chosen = np.argsort(vanishing * 100 + np.maximum(np.where(vanishing, 0, oddness), 3), kind="stable")[:SAMPLES]
        return np.nan_to_num(table[:, :, chosen]), np.nan_to_num(values[:, chosen])

    def _paths(self, table: Array, values: Array, factors: Sequence[Fraction]) -> Iterator[Path]:
        """The paths that seem to succeed, shortest first. With several factors, only short ones are tried."""
        must = np.array([self._must_cancel(feature) for feature in self.features])
        paths: list[Path] = [()]
        states, seen = table[:1], set[bytes]()
        for beam in (*(BEAMS if len(factors) == 1 else SHORT_BEAMS), 0):
            deficits, open_values = self._deficits(states, values, must)
            for n in np.flatnonzero(deficits == 0):
                if len(factors) == 1 or any(move.factor != 1 for move in paths[n]):
                    yield paths[n]
            next_paths, next_states = [], []
            for n in np.argsort(deficits, kind="stable")[:beam]:
                # A value can only cancel, and nothing else is worth doing until it has.
                wanted, options = (must, factors[:1]) if open_values[n] and paths[n] else (np.ones_like(must), factors)
                for move, child in self._children(states[n], table[1:], paths[n], wanted, options):
                    if (key := child[:, :2].astype(np.float32).tobytes()) not in seen:
                        seen.add(key)
                        next_paths.append((*paths[n], move))
                        next_states.append(child)
            if not next_paths or self.space.steps.reasoner.exhausted:
                return
            paths, states = next_paths, np.array(next_states)

    def _children(
        self, state: Array, facts: Array, path: Path, wanted: Array, factors: Sequence[Fraction]
    ) -> Iterator[tuple[Move, Array]]:
        usable = (facts != 0).any(axis=2) & (state != 0).any(axis=1) & wanted
        usable[[move.bound for move in path]] = False
        bs, ks = np.nonzero(usable)
        cancelling = np.where(state[ks] == 0, 0, state[ks] / facts[bs, ks])
        free = np.array([self.bounds[b].relation == "eq" for b in bs], bool)
        for factor in factors:
            ratios = cancelling * float(factor)
            valid = np.isfinite(ratios).all(axis=1) & (free | (ratios >= 0).all(axis=1))
            self.space.steps.reasoner.spend(WORK * (4 + valid.sum()))
            children = state - ratios[valid, None] * facts[bs[valid]]
            children[np.abs(children) <= TOLERANCE * np.abs(state)] = 0
            for b, k, child in zip(bs[valid].tolist(), ks[valid].tolist(), children, strict=True):
                yield Move(b, k, factor), child

    def _deficits(self, states: Array, values: Array, must: Array) -> tuple[Array, Array]:
        """How far each state is from being nonnegative, and whether it has values that must still cancel."""
        terms = states * values
        negative = (terms.sum(axis=1) < -TOLERANCE * np.abs(terms).sum(axis=1)).any(axis=1)
        uncancelled = ((states != 0).any(axis=2) & must).sum(axis=1) * negative
        deficits = negative * 0.5 + uncancelled * 0.25
        if size := len(self.generators):
            matrices = np.zeros((len(states), states.shape[2], size, size))
            for feature, i, j, share in self.positions:
                matrices[:, :, i, j] = matrices[:, :, j, i] = states[:, self.features.index(feature)] * float(share)
            spectra = np.linalg.eigvalsh(np.nan_to_num(matrices[:, :4]))  # most states fail at once
            below = -np.minimum(spectra, 0).sum(axis=2) / (np.abs(spectra).sum(axis=2) + 1e-300)
            deficits += np.where(below > TOLERANCE, below, 0).mean(axis=1)
            if (hopeful := deficits == 0).any():
                spectra = np.linalg.eigvalsh(np.nan_to_num(matrices[hopeful]))
                deficits[hopeful] = (spectra[:, :, 0] < -TOLERANCE * spectra[:, :, -1]).any(axis=1) * 0.01
        return deficits, uncancelled > 0

    # ---- The exact repetition

    def _exact(self, path: Path, points: Points) -> tuple[Weights, Poly] | None:
        space, row, weights = self.space, self.target, []
        for b, k, factor in path:
            each, feature = self.bounds[b], self.features[k]
            weight = space.quotient(row.get(feature, ZERO), self.rows[b][feature]) * factor
            if each.failed or not seems_defined(points, weight):
                return None
            if each.relation != "eq" and not seems_nonnegative(points, weight):
                return None
            weights.append((weight, each))
            changed = {f: space.lowest_terms(row.get(f, ZERO) - weight * c) for f, c in self.rows[b].items()}
            row = row | changed
        rest = total(feature * c for feature, c in row.items() if feature not in self.placed)
        squares = self._squares(row, points) if seems_nonnegative(points, rest) else None
        if squares is None:
            return None
        weights += squares
        return [*weights, *self.problem.expanded(self.goal - weighted_sum(weights))[1]], rest

    def _squares(self, row: Row, points: Points) -> Weights | None:
        """The quadratic form as a sum of weighted squares. A pivot that may vanish must divide its row."""
        space, matrix = self.space, [dict[int, Poly]() for _ in self.generators]
        for feature, i, j, share in self.positions:
            if row.get(feature, ZERO).terms:
                matrix[i][j] = matrix[j][i] = row[feature] * share
        squares = []
        while any(matrix):
            for i in sorted((i for i, line in enumerate(matrix) if i in line), key=lambda i: size_of(matrix[i][i])):
                pivot = matrix[i][i]
                ratios = {j: ONE if j == i else space.quotient(c, pivot) for j, c in matrix[i].items()}
                if all(seems_defined(points, ratio) for ratio in ratios.values()):
                    break
            else:
                return None
            if not seems_nonnegative(points, pivot):
                return None
            parts = [scaled(space.term(ratio), self.generators[j]) for j, ratio in ratios.items()]
            squares.append((pivot, self.problem.inner_square(added(parts, parts[0]))))
            for j, a in ratios.items():
                line = matrix[j] | {
                    k: space.lowest_terms(matrix[j].get(k, ZERO) - pivot * a * b) for k, b in ratios.items()
                }
                matrix[j] = {k: c for k, c in line.items() if c.terms}
        return squares
