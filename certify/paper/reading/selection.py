"""Choosing, among the facts in scope, those that speak of a link's terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from ..context.lines import Line, Rank
from ..context.prose import supposes_event
from ..structure.model import Kind
from .consequences import at_expectation, consequences, holding, is_projection, projections
from .expressions import BINDERS, Expr, Symbol, free_letters, is_letter, occurrences, substituted, symbols, walk
from .facts import Fact, Facts, is_range, names_event
from .instances import ANY, instances
from .notation import token_of
from .orders import HIDDEN

MAX_FACTS = 24
MAX_RIVALS = 12  # standing lines that are read for one letter


def bound_letters(expr: Expr) -> set[Expr]:
    return {part.parts[1] for part in walk(expr) if part.kind in BINDERS}


def ground_terms(expr: Expr) -> list[Expr]:
    return list(dict.fromkeys(part for part, bound in _with_binders(expr, frozenset()) if not bound))


def summed_terms(expr: Expr) -> list[Expr]:
    """The symbols that hold a bound letter, with each such letter blanked out."""
    found = _with_binders(expr, frozenset())
    return [substituted(part, dict.fromkeys(bound, ANY)) for part, bound in found if bound and part.parts]


def _with_binders(expr: Expr, around: frozenset[Expr]) -> Iterator[tuple[Expr, frozenset[Expr]]]:
    if expr.kind in ("symbol", "gradient"):
        yield expr, around & free_letters(expr)
    for part in expr.parts:
        yield from _with_binders(part, around | {expr.parts[1]} if expr.kind in BINDERS else around)


class Selection:
    """`chosen` holds the facts in their order of relevance, and `left_out` those for which there was no room."""

    def __init__(self, goal: Expr, facts: Facts, lines: Iterable[Line], own: Iterable[Fact]) -> None:
        self.goal, self.facts = goal, facts
        self.pool: list[Fact] = []
        self.of_line = cache(lambda line: list(facts.of_line(line)))
        found = [*own, *(fact for line in lines for fact in facts.of_line(line))]
        self._add([*found, *(moved for fact in found for moved in at_expectation(fact, goal, facts.notation))])
        self._add(list(self._supposed_events()))
        self.terms = dict.fromkeys(ground_terms(goal))
        self.near_terms = dict(self.terms)  # those of the link, and of the facts that are printed beside it
        self.inside = set(walk(goal))
        self.wanted = set(symbols(goal))
        self.patterns = dict.fromkeys(summed_terms(goal))
        self.summed = {part.value for part in self.patterns}
        starts = {p.value for p in self.terms if p.value.indices and p.parts[0].kind == "number"}
        self.unrolls = {
            p.value for p in self.terms if p.value in starts and p.parts[0].kind != "number"
        }  # x_k from x_0
        self.asked: set[Symbol] = set()
        self.scores: dict[tuple[Expr, tuple[Expr, ...]], tuple[float, Fact]] = {}
        for depth in range(3):
            self._ask_standing()
            size = len(self.terms), len(self.patterns), len(self.wanted)
            self._round(depth)
            if size == (len(self.terms), len(self.patterns), len(self.wanted)):
                break
        ordered = [fact for _, fact in sorted(self.scores.values(), key=lambda pair: pair[0])]
        self.chosen, self.left_out = ordered[:MAX_FACTS], ordered[MAX_FACTS:]

    def _supposed_events(self) -> Iterator[Fact]:
        """What holds "on the event E"."""
        argument = self.facts.argument
        stated = [clause for block in argument.statements for clause in block.clauses]
        paragraph = [c for c in argument.clauses if 0 <= self.facts.clause.sentence - c.sentence <= 3]
        for clause in filter(supposes_event, [*stated, *paragraph]):
            event = self.facts.notation.mention(clause)
            own = [Line(c, "definition", Rank.SUPPOSED) for c in [*stated, *argument.clauses] if c.has_defining_form]
            for line in [*own, *argument.standing(clause.sides[0].head, self.facts.clause)[:MAX_RIVALS]]:
                if line.clause.sides[0].head == clause.sides[0].head and event is not None:
                    named = [
                        f for f in self.facts.of_line(line) if names_event(f) and f.body.parts[0].value == event.value
                    ]
                    if named:
                        yield from holding(named[0], event)
                        break

    def _add(self, found: list[Fact]) -> None:
        self.pool += [*found, *(more for fact in found for more in consequences(fact))]
        if self.facts.notation.survey.speaks_of_projections and any(map(_has_projection, found)):
            self.pool += projections(self.pool, self.goal)

    def _ask_standing(self) -> None:
        """For each symbol, the likeliest of the paper's definitions, unless the argument has its own, and its range."""
        facts = self.facts
        for symbol in sorted(self.wanted - self.asked - {HIDDEN.value}):
            self.asked.add(symbol)
            own = [f for f in self.pool if f.defined and f.defined.value == symbol]
            needs_definition = not any(f.line.clause in facts.active or f.line.foreign for f in own)
            needs_range = True
            for line in facts.argument.standing(token_of(symbol.name), facts.clause)[:MAX_RIVALS]:
                found = self.of_line(line)
                if needs_definition and any(_defines(fact, symbol) for fact in found):
                    self._add(found)
                    needs_definition = False
                elif needs_range and not line.clause.has_defining_form:
                    about = [fact for fact in found if symbol in symbols(fact.body) and not self._is_index(symbol)]
                    self.pool += about
                    needs_range = not any(fact.body.kind not in ("space", "member") for fact in about)

    def _is_index(self, symbol: Symbol) -> bool:
        """The range that an index has elsewhere says nothing about it here."""
        return symbol.is_bare and symbol.name in ("i", "j", "k", "l", "t", "s", "x", "y", "u", "v", "z")

    def _forms(self, fact: Fact) -> Iterator[Fact]:
        """A fact as it is printed, at the link's own terms, and in general if those may not be enough."""
        if not fact.general:
            yield fact
            return
        found = instances(
            fact, [*(self.terms if fact.line.foreign or fact.defined else self.near_terms), *self.patterns]
        )
        yield from found
        is_printed = all(letter in self.terms or not (fact.line.foreign or found) for letter in fact.general)
        if is_printed and not any("#" in letter.value.name for letter in fact.general):
            yield fact._replace(general=())
        has_points = any(not self.facts.notation.sorts.is_integer(letter.value) for letter in fact.general)
        is_recursion = self.unrolls and any(self._relates_steps(fact, symbol) for symbol in self.unrolls)
        is_near = fact.line.rank != Rank.EARLIER and (has_points or is_recursion or (fact.line.foreign and not found))
        if is_near or not (symbols(fact.body).isdisjoint(self.summed) or any(other.general for other in found)):
            yield fact

    def _round(self, depth: int) -> None:
        """Take the facts that speak of what is wanted. Definitions and near facts make their own symbols wanted."""
        growth: list[Fact] = []
        for position, source in enumerate(self.pool):
            if self.wanted.isdisjoint(symbols(source.body)):
                continue
            for fact in filter(None, map(self.facts.simplified, self._forms(source))):
                key = (fact.body, fact.general)
                if (key in self.scores and self.scores[key][1].conditions == ()) or not self._is_informative(fact):
                    continue
                cost = self._cost(fact)
                if cost is None or (key in self.scores and len(self.scores[key][1].conditions) <= len(fact.conditions)):
                    continue
                is_moved = fact.body != source.body and not fact.line.foreign and not self._unfolds(fact)
                cost += 0.9 * is_moved + 0.4 * bool(fact.conditions)
                if is_moved and cost > 2.2 and not fact.general:
                    continue
                self.scores[key] = (cost + depth + position / 1000, fact)
                if cost < 1.6 or (self._unfolds(fact) and depth < 2 and cost < 3):
                    growth.append(fact)
        for fact in growth:
            self.wanted |= symbols(fact.body) - {letter.value for letter in fact.general}
            new = [t for t in ground_terms(fact.body) if free_letters(t).isdisjoint(fact.general)]
            patterns = summed_terms(fact.body)
            patterns += [
                substituted(part, dict.fromkeys(fact.general, ANY))
                for part in ground_terms(fact.body)
                if part not in new
            ]
            self.patterns.update(dict.fromkeys(patterns if self._runs(fact) else summed_terms(fact.body)))
            self.summed = {part.value for part in self.patterns if part.parts}
            if depth == 0 or not (fact.defined and fact.defined.value in symbols(fact.body.parts[1])):
                self.terms.update(dict.fromkeys(new))

    @staticmethod
    def _relates_steps(fact: Fact, symbol: Symbol) -> bool:
        return sum(part.value == symbol for part in occurrences(fact.body)) > 1

    def _runs(self, fact: Fact) -> bool:
        """Whether a general fact is wanted under a sum."""
        return not symbols(fact.body).isdisjoint(self.summed)

    @staticmethod
    def _is_informative(fact: Fact) -> bool:
        return fact.body.kind != "relation" or (fact.body.parts[0] != fact.body.parts[1] and not names_event(fact))

    def _unfolds(self, fact: Fact) -> bool:
        defined = fact.defined
        return defined is not None and (defined in self.terms or (bool(fact.general) and defined.value in self.summed))

    def _is_detail(self, fact: Fact) -> bool:
        """Whether this defines a function by others that are not in question, as f by the f_i."""
        if fact.line.rank != Rank.STANDING or fact.body.kind != "relation" or fact.body.value != "=":
            return False
        left, right = fact.body.parts
        functions = {symbol for symbol in symbols(right) if symbol.arity}
        is_function = left.kind in ("symbol", "gradient") and left.value.arity
        return bool(is_function and functions) and functions.isdisjoint(self.wanted)

    def _cost(self, fact: Fact) -> float | None:
        """The lower, the more relevant. None for a fact that is mostly about other things."""
        sorts, rank = self.facts.notation.sorts, fact.line.rank
        ignored = {*fact.general, *bound_letters(fact.body), HIDDEN}
        parts = [part for part in occurrences(fact.body) if part not in ignored]
        telling = [p for p in parts if not (is_letter(p) and sorts.is_integer(p.value))] or parts
        if not telling:
            return None
        is_ground = set(ground_terms(fact.body)) if not fact.general else set()
        hits = [
            1.0 if p in self.terms else 0.0 if p.value not in self.wanted else 0.4 if p in is_ground else 0.9
            for p in telling
        ]
        share = sum(hits) / len(hits)
        sides = fact.body.parts if fact.body.kind == "relation" else ()
        has_side = any(side in self.inside and side.kind != "number" for side in sides)
        if self._is_detail(fact):
            return 3.0 if self._unfolds(fact) else None
        if fact.body.kind == "relation" and fact.body.parts[0].kind == "gradient" and fact.body.parts[0] in self.terms:
            return 1 - share
        if self._unfolds(fact):
            return min(rank, 2) * 0.3 + 1.5 * (1 - share)
        if share < (0.25 if rank <= Rank.RECENT or has_side else 0.55):
            return None
        is_small = is_range(fact.body) and share == 1
        return min(rank, 2 if is_small else 3) * 0.6 + 2 * (1 - share) - 0.8 * has_side + 0.3 * bool(fact.general)


def _has_projection(fact: Fact) -> bool:
    return any(map(is_projection, occurrences(fact.body)))


def _defines(fact: Fact, symbol: Symbol) -> bool:
    if fact.line.clause.has_defining_form and fact.defined is None:  # by an argmin
        return symbol in symbols(fact.body) and any("#" in letter.value.name for letter in fact.general)
    if fact.defined is None or fact.defined.value != symbol:
        return False
    return (
        free_letters(fact.body.parts[1]) >= set(fact.general) or fact.line.clause.formula.block.kind is Kind.ALGORITHM
    )
