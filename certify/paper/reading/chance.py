"""What varies under an expectation or an integral. A symbol does, unless the paper treats it as a constant."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from .expressions import AVERAGES, EXPECTATION, Expr, Symbol, free_letters, occurrences, offset, outside_averages, walk
from .sorts import SCALAR, Sorts

_TIMES = frozenset("klmnrstKNT")


def averages(formula: Expr) -> list[Expr]:
    return [part for part in walk(formula) if part.kind in AVERAGES]


def outermost_measures(formula: Expr) -> list[Expr]:
    return list(dict.fromkeys(part.parts[1] for part in outside_averages(formula) if part.kind in AVERAGES))


def _outside(formula: Expr) -> list[Expr]:
    return [part for part in outside_averages(formula) if part.kind in ("symbol", "gradient")]


def _taken_over(measure: Expr) -> Iterator[Expr]:
    """The random variables in the subscript of an expectation. A mere index, as in `E_t`, is none."""
    for part in measure.parts:
        if part.kind == "taken over":
            subject = part.parts[0].parts[0] if part.parts[0].kind in ("unknown", "member") else part.parts[0]
            is_time = offset(subject)[0] != subject or (subject.kind == "symbol" and subject.value.name in _TIMES)
            if subject.kind == "symbol" and not is_time:
                yield subject


def _stops_short(whole: Expr) -> bool:
    """Whether a sum ends before the present step, as one up to k - 1 does."""
    return any(offset(condition.parts[1])[1] < 0 for condition in whole.parts[2:] if condition.kind == "relation")


class Chance:
    """`formulas` starts with the link. `random` and `constant` are what the paper or the user says outright."""

    def __init__(
        self, formulas: Sequence[Expr], sorts: Sorts, random: Collection[Symbol], constant: Collection[Symbol]
    ) -> None:
        self.sorts, self.link = sorts, formulas[0]
        self.random, self.constant = set(random), set(constant)
        self.fixed: dict[Expr, set[Expr]] = {}  # for each measure, the terms that it leaves alone
        self.is_integral = any(part.parts[1].value == "integral" for part in averages(self.link))
        with_averages = [formula for formula in formulas if averages(formula)]
        for formula in with_averages:
            for average in averages(formula):
                self.random.update(part.value for part in _taken_over(average.parts[1]))
                given = average.parts[1].parts if average.parts[1].value == "expectation" else ()
                self.random.update(part.value for part in given if part.kind == "symbol" and part.value.is_bare)
        for formula in with_averages:
            self._note_outside(formula)
        for formula in with_averages:
            for average in averages(formula):
                self._keep_random(average, formula is self.link)
        for _ in range(2):
            for formula in formulas[1:]:
                self._release(formula)
                self._follow_definition(formula)

    def _note_outside(self, formula: Expr) -> None:
        """What stands beside an expectation is constant, and what stands beside a conditional one is known to it."""
        outside = _outside(formula)
        for measure in dict.fromkeys(average.parts[1] for average in averages(formula)):
            fixed = self.fixed.setdefault(measure, set())
            given = [part for part in measure.parts if part.kind == "symbol" and measure.value == "expectation"]
            fixed.update(given)
            drawn = set(_taken_over(measure))
            is_total = measure == EXPECTATION or measure.value == "integral"
            for part in outside if measure in outermost_measures(formula) else ():
                if not drawn.isdisjoint(occurrences(part)) or (
                    (is_total or not part.parts) and part.value in self.random
                ):
                    continue
                if formula is self.link and self._is_later(part, outside):
                    continue
                fixed.add(part)
                if (is_total and self.sorts.of(part) in (SCALAR, None)) or (
                    part.value.arity and not part.value.indices
                ):
                    self.constant.add(part.value)

    @staticmethod
    def _is_later(part: Expr, others: list[Expr]) -> bool:
        """Whether this is `x_{k+1}`, which only a slip would leave outside the expectation."""
        return part.value.indices == 1 and offset(part.parts[0])[0] is not None and offset(part.parts[0])[1] > 0

    def _keep_random(self, average: Expr, in_link: bool) -> None:
        """Nobody takes the mean of a constant, so something in the body varies."""
        body, measure = average.parts
        free = free_letters(body)
        inside = [p for p in occurrences(body) if p.parts or (p in free and not self.sorts.is_integer(p.value))]
        if not inside or any(part.kind == "opaque" for part in walk(body)):
            return
        if any(self.varies(part, measure) for part in inside):
            return
        if not in_link and any(part in self.fixed.get(measure, ()) for part in inside):
            return
        likeliest = max(map(self._likelihood, inside))
        for part in inside:
            if self._likelihood(part) == likeliest:
                self.random.add(part.value)
                self.fixed[measure] = {t for t in self.fixed.get(measure, ()) if part not in occurrences(t)}

    def _likelihood(self, part: Expr) -> tuple[bool, ...]:
        symbol = part.value
        is_vector = self.sorts.of(part) not in (SCALAR, None) and not symbol.arity
        return ("_star" not in symbol.name, is_vector, bool(symbol.indices), not symbol.arity, symbol.name[0].isupper())

    def _release(self, formula: Expr) -> None:
        """What is defined from something that the link averages over is no constant, wherever it stands."""
        if formula.kind != "relation" or formula.value != "=" or formula.parts[0].kind != "symbol":
            return
        left, right = formula.parts
        sums = [part for part in outside_averages(right) if part.kind == "over" and not _stops_short(part)]
        summed = {part.value for whole in sums for part in occurrences(whole) if whole.parts[1] in part.parts}
        for body, measure in (average.parts for average in averages(self.link)):
            averaged = [part for part in occurrences(body) if self.varies(part, measure) and part != left]
            is_adaptive = self.sorts.of(left) in (SCALAR, None) and any(part.value in summed for part in averaged)
            if left in occurrences(self.link) and (is_adaptive or not set(averaged).isdisjoint(_outside(right))):
                self.random.add(left.value)
                self.fixed.get(measure, set()).discard(left)

    def _follow_definition(self, formula: Expr) -> None:
        """A step size that is defined from the gradients is random."""
        if formula.kind == "relation" and formula.value == "=" and formula.parts[0].kind == "symbol":
            left, right = formula.parts
            parts = _outside(right)
            if left in self.fixed.get(EXPECTATION, ()):
                return
            if not left.value.arity and any(part.value in self.random or self._is_process(part) for part in parts):
                self.random.add(left.value)
            if self.is_random(left.value) and not any(self.is_random(part.value) for part in parts):
                self.random.update(part.value for part in parts if part.value.arity)

    def _is_process(self, part: Expr) -> bool:
        is_running = any(offset(index)[0] is not None for index in part.parts[: part.value.indices])
        return is_running and self.sorts.of(part) not in (SCALAR, None)

    def is_random(self, symbol: Symbol) -> bool:
        if symbol in self.random:
            return True
        if symbol in self.constant or (self.sorts.is_integer(symbol) and not symbol.indices):
            return False
        if self.is_integral or symbol.indices or symbol.is_hidden:
            return True
        if "_star" in symbol.name:
            return False
        is_estimate = any(accent in symbol.name for accent in ("_hat", "_tilde", "_bar"))
        if symbol.arity:
            return is_estimate
        return is_estimate or symbol.name[0].isupper() or self.sorts.known.get(symbol, SCALAR) != SCALAR

    def varies(self, part: Expr, measure: Expr) -> bool:
        """Whether the symbol itself varies under this measure, whatever its arguments do."""
        return self.is_random(part.value) and part not in self.fixed.get(measure, ())
