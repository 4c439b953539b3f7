"""Approximate values of terms at one point. No verdict depends on them."""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb, ctx

from ..kernel.terms import INTEGER, RELATIONS, Term, body_at, variable
from .operations import ENCLOSURES, FOLDS, NAN, OPERATIONS, fold

MAX_SUMMANDS = 2000


class Evaluator:
    """A term that is undefined at the point, or has no numerical meaning, is NaN.

    Values are good guesses. With `rigorous` they are enclosures, and are more often NaN.
    """

    def __init__(self, known: Mapping[Term, arb], summands: int = MAX_SUMMANDS, rigorous: bool = False) -> None:
        self.known, self.rigorous = dict(known), rigorous
        self.allowed = summands  # terms of sums and products, the inner ones included
        self.added = 0

    @property
    def work(self) -> int:
        """About how many subterms were evaluated."""
        return len(self.known) + 4 * self.added

    def value(self, term: Term) -> arb:
        found = self.known.get(term)
        if found is None:
            found = self.known[term] = self._computed(term)
        return found

    def holds(self, formula: Term) -> bool | None:
        """None if the formula has no numerical meaning here. Sides that agree to working precision count as equal."""
        margin = self.value(formula)
        return None if margin.is_nan() else bool(margin > 0)

    def _computed(self, term: Term) -> arb:
        if term.op == "num":
            return arb(term.data)
        if term.op in FOLDS:
            return self._fold(term)
        operation = (ENCLOSURES if self.rigorous else OPERATIONS).get(term.op)
        return NAN if operation is None else operation(*[self.value(arg) for arg in term.args])

    def _fold(self, term: Term) -> arb:
        index, (low, high) = variable(f"#{term.depth}", INTEGER), map(self.value, term.args[1:])
        body, outer = body_at(term, index), {var: self.value(var) for var in term.free}

        def term_at(i: arb) -> arb:
            inner = Evaluator(outer | {index: i}, self.allowed - self.added, self.rigorous)
            value = inner.value(body)
            self.added += 1 + inner.added
            return value

        if term.op == "sum" and not self.rigorous and high - low > 20:
            found = _guessed_sum([(low + step, term_at(low + step)) for step in (0, 1, 7, 20)], high)
            if found is not None:
                return found
        return fold(term.op, term_at, low, high, self.allowed - self.added)

    def meets(self, formula: Term) -> bool | None:
        """Like `holds`, but None if more digits might decide, and False where the formula is undefined."""
        if formula.op in RELATIONS:
            gap = self.value(formula.args[0]) - self.value(formula.args[1])
            if gap.is_finite() and gap.contains(0) and not gap.is_zero():
                return (formula.op in ("le", "ge", "eq") and gap.rad() < arb("1e-30")) or None
        return bool(self.holds(formula))


def _guessed_sum(terms: list[tuple[arb, arb]], high: arb) -> arb | None:
    """A long sum whose terms, given with their indices from the first, look like c*q^i or c*i^p."""
    (low, first), (after, second), *later = terms
    ratio = second / first
    if ratio.is_finite() and all(x.overlaps(first * ratio ** (i - low)) for i, x in later):
        count = high - low + 1
        return first * (count if ratio.contains(1) else (ratio**count - 1) / (ratio - 1))
    p = ratio.log() / (after / low).log()
    if not p.is_finite() or not all(x.overlaps(first * (i / low) ** p) for i, x in later):
        return None
    tails = [-i.digamma() if p.contains(-1) else (-p).zeta(i) for i in (low, high + 1)]
    return first * low**-p * (tails[0] - tails[1])


def values_at(point: Mapping[Term, Term]) -> Evaluator:
    return Evaluator({var: Evaluator({}).value(x) for var, x in point.items()})


def number_of(t: Term, point: Mapping[Term, Term] | None = None) -> arb:
    with ctx.workprec(320):
        return values_at(point or {}).value(t)
