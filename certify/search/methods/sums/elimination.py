"""Choosing multipliers, so that what varies in a combination of integrands cancels.

This is Gaussian elimination on monomials, with a choice of row at each step. An inequality may be used in one direction
only. A monomial may also be left as it is, for the pointwise proof to deal with.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ONE, ZERO, Atom, Poly, from_powers, total
from ....kernel.terms import INTEGER, make, number, substitute
from .expansion import Split
from .operators import Part
from .study import Row, Study

MOST_STEPS = 60
STEP = 0.00005  # seconds charged for each, and for each term that it handles
MOST_TERMS = 60  # in a line


class Line(NamedTuple):
    """A sum of multiples of integrands and of rows, and what it comes to."""

    pieces: Split
    uses: Mapping[Part | Row, Poly]


class Plan(NamedTuple):
    """The weighted integrands are at least `rest`, given the facts."""

    weights: dict[Part, Poly]
    rest: Split
    facts: tuple[Fact, ...]
    doubtful: int = 1  # unknown monomials that are left with the wrong sign
    unspoken: int = 0  # parts of whose value nothing is known
    left: int = 1  # all the unknown monomials that are left
    size: int = 0

    def rank(self) -> tuple[int, ...]:
        return self.doubtful, self.unspoken, self.left, self.size


class Elimination:
    def __init__(self, study: Study, exact: bool) -> None:
        self.study, self.expansion, self.exact = study, study.expansion, exact
        self.rows = [row for row in study.rows if row.exact or not exact]
        self.steps = 0
        self.seen: set[frozenset[Poly]] = set()  # the monomials of the lines met, so that no shift is undone
        self.values = {a for part in study.parts if (a := study.poly(part.value).lone)}

    def plans(self, weights: Mapping[Part, Poly], free: list[Part]) -> list[Plan]:
        """Ways to go on from these weights with multiples of the free parts, the likeliest first."""
        study = self.study
        start = Line(study.split(total(c * study.parts[part] for part, c in weights.items())), dict(weights.items()))
        lines = [Line(study.split(study.parts[part]), {part: ONE}) for part in free]
        lines += [Line(study.split(row.poly), {row: ONE}) for row in self.rows]
        self.steps, self.seen = 0, set()
        ends = {frozenset(line.uses.items()): line for line in (*self._search(start, lines, frozenset(), 3), start)}
        found = [plan for line in ends.values() if (plan := self._plan(line))]
        return sorted(found, key=Plan.rank)

    def _plan(self, line: Line) -> Plan | None:
        rows = {row: c for row, c in line.uses.items() if isinstance(row, Row)}
        if any(not row.exact and self.expansion.sign(c) > 0 for row, c in rows.items()):
            return None
        left = {key: c for key, c in line.pieces.items() if self.study.is_unknown(key)}
        doubtful = [key for key, c in left.items() if not self._is_harmless(key, c)]
        weights = {part: c for part, c in line.uses.items() if isinstance(part, Part)}
        unspoken = sum(2 for part in weights if part in self.study.parts and not self.study.is_spoken_of(part))
        unspoken += sum(1 for part in weights if part in self.study.estimated)
        if all(self.study.operator.part(part.value) for part in weights):  # else the remainder goes to another method
            unspoken += sum(1 for part in self.study.own.values() if part not in weights)
        facts = tuple(fact for row in rows for fact in row.facts)
        return Plan(weights, line.pieces, facts, len(doubtful), unspoken, len(left), len(line.uses))

    def _is_harmless(self, key: Poly, c: Poly) -> bool:
        return not self.exact and self.expansion.ctx.sign(key) * self.expansion.sign(c) > 0

    def _search(self, line: Line, lines: list[Line], kept: frozenset[Poly], spare: int) -> Iterator[Line]:
        """`spare` is how many more steps may be taken that make the line longer."""
        self.steps += 1
        self.study.reasoner.spend(STEP * (sum(len(c.terms) for c in line.pieces.values()) + len(lines) + 4))
        keys = [key for key in line.pieces if key not in kept and self.study.is_unknown(key)]
        if len(line.pieces) > MOST_TERMS:
            return
        if not keys or self.steps > MOST_STEPS:
            yield line
            return
        pivots = {key: self._pivots(line, key, lines) for key in keys}
        key = min(keys, key=lambda key: (self._is_harmless(key, line.pieces[key]), len(pivots[key])))
        self.seen.add(frozenset(line.pieces))
        shifted = [o for o in self._telescoped(line, key) if frozenset(o.pieces) not in self.seen] if spare else []
        for other in shifted:
            if len(other.pieces) < len(line.pieces):
                yield from self._search(other, lines, kept, spare)
        for pivot in pivots[key]:
            if self.steps <= MOST_STEPS:
                others = [self._less(other, pivot, key) for other in lines if other is not pivot]
                yield from self._search(self._less(line, pivot, key), others, kept, spare)
        if spare and not pivots[key]:
            longer = [(other, kept) for other in shifted if len(other.pieces) >= len(line.pieces)]
            scaled = [(other, kept | {key}) for other in islice(self._scaled(line, key), 2)]
            for other, settled in sorted([*longer, *scaled], key=lambda option: self._variety(option[0])):
                yield from self._search(other, lines, settled, spare - 1)
        if self.steps <= MOST_STEPS:
            yield from self._search(line, [other for other in lines if key not in other.pieces], kept | {key}, spare)

    def _variety(self, line: Line) -> int:
        """How many unknown monomials a line has."""
        return sum(map(self.study.is_unknown, line.pieces))

    def _pivots(self, line: Line, key: Poly, lines: list[Line]) -> list[Line]:
        """The lines that can cancel the monomial, those that bring in least first."""
        found = []
        for other in lines:
            if key in other.pieces:
                source = next(iter(other.uses))
                signs = self.expansion.sign(line.pieces[key]) * self.expansion.sign(other.pieces[key])
                if (isinstance(source, Part) or source.exact or signs >= 0) and self._may_divide(line, other, key):
                    found.append(other)

        def cost(other: Line) -> tuple[int, bool]:
            new = [k for k in other.pieces if k not in line.pieces and k != ONE]
            return len(new), other.pieces[key].number is None

        return sorted(found, key=cost)[:4]

    def _may_divide(self, line: Line, pivot: Line, key: Poly) -> bool:
        """A multiplier must be defined, which is not to be hoped for if a part's value is in its denominator."""
        if pivot.pieces[key].variables.isdisjoint(self.values):
            return True
        factor = self.expansion.quotient(line.pieces[key], pivot.pieces[key])
        below = [a.poly for m in factor.terms for a, e in m.powers if e < 0]
        return all(p.variables.isdisjoint(self.values) or self.expansion.ctx.sign(p) for p in below)

    def _less(self, line: Line, pivot: Line, key: Poly) -> Line:
        """The line less the multiple of the pivot that cancels the monomial."""
        if key not in line.pieces:
            return line
        return self._plus(line, pivot, -self.expansion.quotient(line.pieces[key], pivot.pieces[key]))

    def _plus(self, line: Line, other: Line, factor: Poly) -> Line:
        pieces, uses = dict(line.pieces), dict(line.uses)
        for key, c in other.pieces.items():
            pieces[key] = self.expansion.simplified(pieces.get(key, ZERO) + c * factor)
        for source, c in other.uses.items():
            uses[source] = self.expansion.simplified(uses.get(source, ZERO) + c * factor)
        return Line({key: c for key, c in pieces.items() if c.terms}, {s: c for s, c in uses.items() if c.terms})

    def _scaled(self, line: Line, key: Poly) -> Iterator[Line]:
        """Cancel the monomial with a row times a weight that itself varies, and that is taken to be positive."""
        for row in self.rows:
            pieces = self.study.split(row.poly) if row.facts and self.steps <= MOST_STEPS else {}
            for factor, c in pieces.items():
                if factor == key or not self.study.is_unknown(factor) or _divided(key, factor) is None:
                    continue
                if not row.exact and self.expansion.sign(line.pieces[key]) * self.expansion.sign(c) < 0:
                    continue
                if len(pieces) > 1 or row.exact:
                    quotients = [(_divided(k, factor), b) for k, b in line.pieces.items()]
                    weight = self.expansion.quotient(total(q * b for q, b in quotients if q is not None), c)
                    if len(weight.terms) * len(row.poly.terms) > MOST_TERMS:
                        continue
                    product = self.expansion.reduced(row.poly * weight)
                    yield self._plus(line, Line(self.study.split(product), {row._replace(poly=product): ONE}), -ONE)

    def _telescoped(self, line: Line, key: Poly) -> Iterator[Line]:
        """Move by one place all that holds an unknown of the monomial."""
        study, x = self.study, self.study.operator.variable
        if x.sort != INTEGER or self.steps > MOST_STEPS:
            return
        present = frozenset[Atom]().union(*(k.variables for k in line.pieces if k != key))
        present = present.union(
            *(row.poly.variables for row in self.rows), *(p.variables for p in study.parts.values())
        )
        above = {a for m in key.terms for a, e in m.powers if e > 0 and self.study.is_unknown(a.poly)}
        moves: dict[tuple[Atom, int], None] = {}
        for a, t in self.expansion.sources(total(a.poly for a in above) if above else key).items():
            for step in (-1, 1) if study.varies(a) else ():
                neighbour = study.poly(substitute(t, {x: make("add", x, number(step))})).lone
                if neighbour and neighbour in present:
                    moves |= {(a, step): None, (neighbour, -step): None}
        for a, step in sorted(moves, key=lambda move: move[1]):
            moved = total(k * c for k, c in line.pieces.items() if a in k.variables)
            if moved.terms and (part := study.operator.telescoped(study.term(moved), step)):
                yield self._plus(line, Line(study.split(study.poly(part.integrand)), {part: ONE}), -ONE)


def _divided(key: Poly, factor: Poly) -> Poly | None:
    """The quotient of two monomials, if the first holds each power in the second."""
    if len(key.terms) != 1 or len(factor.terms) != 1:
        return None
    have, need = (dict(next(iter(p.terms)).powers) for p in (key, factor))
    if not all(a in have and (have[a] == e or 0 < e < have[a]) for a, e in need.items()):
        return None
    return from_powers((a, e - need.get(a, 0)) for a, e in have.items())
