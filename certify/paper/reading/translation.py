"""A goal and its facts as terms, under one choice of sorts and of what is random."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from certify.kernel.errors import Rejected
from certify.kernel.logic.functions import applied
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import TRUE, Term, conjunction, make, number, variable
from certify.language.meanings import binder

from ..context.lines import Rank, is_on_event
from ..model import Place, Premise
from ..structure.model import Clause, Kind, Role
from . import properties
from .arithmetic import Mismatch, call
from .building import Builder
from .chance import Chance, averages, outermost_measures
from .consequences import SUPPOSED_EVENT
from .expressions import (
    EXPECTATION,
    Expr,
    Symbol,
    Unreadable,
    beyond_arguments,
    is_letter,
    letter,
    occurrences,
    outside_averages,
    symbols,
    walk,
)
from .facts import Fact, index_letters, is_range, names_event
from .notation import Notation
from .orders import HIDDEN
from .selection import ground_terms
from .sorts import SCALAR, Sorts

_FAILURES = (Unreadable, Rejected, Mismatch)


class Translation:
    """The goal is read at one outcome, where random terms are just numbers. `pool` holds all the facts in scope."""

    def __init__(
        self,
        notation: Notation,
        clause: Clause,
        goal: Expr,
        chosen: Sequence[Fact],
        pool: Sequence[Fact],
        place: Callable[[int], Place],
    ) -> None:
        self.notation, self.goal, self.place = notation, goal, place
        self.chosen = [_apart(fact, at) for at, fact in enumerate(chosen)]
        self.failed: list[Fact] = []  # those that gave no term
        self.events = {fact.body.parts[0].value: fact for fact in reversed(pool) if names_event(fact)}
        self.formulas = [goal, *(part for fact in self.chosen for part in (fact.body, *fact.conditions))]
        named = {part.value for formula in self.formulas for part in occurrences(formula)}
        self.formulas += [fact.body.parts[1] for symbol, fact in self.events.items() if symbol in named]
        self.said = properties.said(notation, notation.argument.properties(clause), self.formulas)
        self.said += properties.by_formula(pool, self.formulas, self.said)
        sorts = self._sorts(from_argument=True)
        if sorts.clashes(goal):  # a letter may have another use elsewhere in the argument
            afresh = self._sorts(from_argument=False)
            sorts = sorts if afresh.clashes(goal) else afresh
        self.builder = self._builder(sorts, self._chance(sorts, pool), pool)
        near = [goal, *(fact.body for fact in self.chosen if fact.line.rank <= Rank.RECENT and averages(fact.body))]
        self.outside = {part for formula in near for part in outside_averages(formula)}
        self.inside = {part for formula in near for average in averages(formula) for part in walk(average)}

    def _sorts(self, from_argument: bool) -> Sorts:
        notation = self.notation
        sorts = notation.sorts.copy() if from_argument else Sorts(notation.stated_sort)
        notation.declare(sorts, self.formulas)
        properties.declare_sorts(sorts, self.said)
        for fact in self.chosen:
            for bound in fact.general:
                _inherit_sort(sorts, bound, notation.survey.notation(fact.line.clause.formula.block).sorts)
        sorts.learn(self.formulas, guess=True)
        return sorts

    def _chance(self, sorts: Sorts, pool: Sequence[Fact]) -> Chance:
        declared = self.notation.declared
        used = {part.value for formula in self.formulas for part in occurrences(formula)}
        random = {said.example.value for said in self.said if said.name in ("random", "independent", "centered")}
        random |= {fact.body.parts[0].value for fact in pool if fact.body.kind == "drawn"}
        random |= {symbol for symbol in used if declared.has("random", symbol.name)}
        constant = {said.example.value for said in self.said if said.name in ("constant", *properties.OF_FUNCTIONS)}
        constant |= {symbol for said in self.said if said.parameter for symbol in symbols(said.parameter)}
        for fact in self.chosen:
            if is_range(fact.body) and fact.line.rank >= Rank.SUPPOSED:
                constant |= {
                    symbol for symbol in symbols(fact.body) if not symbol.name[0].isupper() or "_" in symbol.name
                }
        constant = {symbol for symbol in constant if sorts.known.get(symbol, SCALAR) == SCALAR}
        constant.add(HIDDEN.value)
        told = {symbol for symbol in used if declared.has("constant", symbol.name)}
        chance = Chance(self.formulas, sorts, random - told, constant | told)
        chance.random -= told
        return chance

    def _builder(self, sorts: Sorts, chance: Chance, pool: Sequence[Fact]) -> Builder:
        notation = self.notation
        builder = Builder(sorts, chance, notation.survey.spellings, notation.declared.is_euclidean)
        builder.mentioned = {part.value for formula in self.formulas for part in beyond_arguments(formula)}
        builder.events = {symbol: fact.body for symbol, fact in self.events.items()}
        builder.no_numbers = self._no_numbers(pool)
        builder.dependent = {
            fact.body.parts[0].value: sorted(index_letters(fact.body.parts[1]), key=repr)
            for fact in pool
            if fact.defined and is_letter(fact.defined) and fact.line.clause.role is not Role.CLAIM
        }
        builder.speaks_of_symmetry = notation.survey.speaks_of_symmetry
        builder.is_ambient = notation.is_ambient
        builder.differentiated = {said.example.value for said in self.said if said.name in properties.OF_FUNCTIONS}
        members = [part.parts for formula in self.formulas for part in walk(formula) if part.kind == "member"]
        ranges = {whole for index, whole in members if sorts.is_integer(index.value) and notation.is_ambient(whole)}
        if len(ranges) == 1:
            builder.universe = ranges.pop().value.name
        if notation.dimension is not None and sorts.known.get(notation.dimension.value, SCALAR) == SCALAR:
            builder.dimension_letter = notation.dimension
            sorts.integers.add(notation.dimension.value)
        return builder

    def _no_numbers(self, pool: Sequence[Fact]) -> set[Symbol]:
        """Sets, complex numbers and the elements of a group."""
        found = {said.example.value for said in self.said if said.name == "no_number"}
        text = self.notation.survey.context.text
        for fact in pool:
            if fact.body.kind == "member" and (sets := occurrences(fact.body.parts[1])):
                element, whole = fact.body.parts[0], sets[0]
                block = fact.line.clause.formula.block
                has_group = re.search(r"\bbe an? (\w+ )?(group|ring)\b", text[block.start : block.end])
                if whole.value.name.startswith(("C_bb", "F_bb")) or (has_group and block.kind is Kind.STATEMENT):
                    found.add(element.value)
        return found

    def built(self, build: Callable[[], Term]) -> tuple[Term, tuple[Term, ...]] | None:
        """A formula with what it presumes, or None if it cannot be built."""
        try:
            return build(), self.builder.variables.take_supplied()
        except _FAILURES:
            self.builder.variables.take_supplied()
            return None

    def _fact(self, fact: Fact, measure: Expr | None) -> Term:
        """At the link's own outcome, or with a measure at every outcome that it draws."""
        builder = self.builder

        def implication() -> Term:
            conditions = [part for part in map(builder.formula, fact.conditions) if part is not TRUE]
            body = builder.formula(fact.body)
            return make("implies", conjunction(*conditions), body) if conditions and body is not TRUE else body

        def everywhere() -> Term:
            if measure is None:
                return implication()
            with builder.drawn_from(measure) as outcome:
                body = implication()
            return binder("forall", outcome, body) if outcome in body.free else body

        return builder.for_all(fact.general, everywhere)

    def premises(self, fact: Fact) -> Iterator[Premise]:
        where = self.place(fact.line.clause.start)
        if fact.body.kind == "drawn" and len(fact.body.parts) == 3 and not fact.conditions:
            for measure in outermost_measures(self.goal)[:1]:
                build = partial(self.builder.normal, fact.body, measure)
                if found := self.built(partial(self.builder.for_all, fact.general, build)):
                    yield Premise(found[0], where, fact.line.why, fact.latex, int(fact.line.rank), found[1])
        if fact.body.kind in ("drawn", "space"):
            return
        own = outermost_measures(fact.body)
        measures = [m for m in dict.fromkeys(average.parts[1] for average in averages(self.goal)) if m not in own]
        if own and not fact.general:
            measures = [measure for measure in measures if measure == EXPECTATION]
        elif own:
            measures = [EXPECTATION] if EXPECTATION in measures else []
        if (
            measures
            and not own
            and (fact.line.why == SUPPOSED_EVENT or is_on_event(fact.line.clause, self.notation.survey.context.text))
        ):
            measures = []
        versions = [self.built(partial(self._fact, fact, measure)) for measure in [*measures[:2], None]]
        here = versions.pop()
        if here is None:
            self.failed.append(fact)
            return
        if (
            fact.defined
            and not fact.general
            and measures
            and not any(
                self.builder.chance.varies(part, measure) for part in occurrences(fact.defined) for measure in measures
            )
        ):
            versions = []  # what an expectation leaves alone needs no definition under it
        everywhere = [version for version in versions if version and version[0].plain is not here[0].plain]
        parts = [p for p in outside_averages(fact.body) if p.kind in ("symbol", "gradient")]
        varying = [p for p in parts if any(self.builder.chance.varies(p, measure) for measure in measures)]
        is_inside = any(part in self.inside or (fact.general and part.parts) for part in varying)
        is_beside = not (is_inside or own) and EXPECTATION not in measures
        if not everywhere or is_beside or any(part in self.outside for part in varying):
            everywhere = [here, *everywhere] if is_inside or own else [here]
        for formula, supplied in everywhere:
            yield Premise(formula, where, fact.line.why, fact.latex, int(fact.line.rank), supplied)

    def stated_in_words(self) -> Iterator[Premise]:
        used = [part for formula in self.formulas for part in occurrences(formula)]
        for said in self.said:
            source = said.source
            parameter = f"{source.parameter.latex}-" if source.parameter else ""
            latex = rf"{source.subject.latex} \text{{ is }} {parameter}\text{{{source.name.replace('_', ' ')}}}"
            latex = latex if source.subject.head else source.clause.latex
            if source.parameter and said.name == "bounded_below":
                latex = rf"{source.subject.latex} \ge {source.parameter.latex}"
            if said.name in ("independent", "centered") and EXPECTATION not in outermost_measures(self.goal):
                continue
            for measure in [None, *outermost_measures(self.goal)[:1]]:

                def build(said: properties.Said = said, measure: Expr | None = measure) -> Term:
                    if measure is None:
                        return conjunction(*properties.formulas_of(said, self.builder, used, ground_terms(self.goal)))
                    with self.builder.drawn_from(measure) as outcome:
                        body = conjunction(*properties.formulas_of(said, self.builder, used, ()))
                    return binder("forall", outcome, body) if outcome in body.free else body

                if found := self.built(build):
                    yield Premise(found[0], self.place(source.clause.start), "stated in words", latex, 2, found[1])

    def bridges(self) -> Iterator[Term]:
        """A term that an expectation leaves alone, such as `x_0`, is also a member of its random sequence."""
        builder, chance = self.builder, self.builder.chance
        running = {p.value for formula in self.formulas for p in occurrences(formula) if p not in ground_terms(formula)}
        running |= {p.value for fact in self.chosen if fact.general for p in occurrences(fact.body)}
        for measure in outermost_measures(self.goal)[:1]:
            for part in sorted(chance.fixed.get(measure, set()) & set(ground_terms(self.goal)), key=repr):
                if (
                    part.value in running
                    and part.value.indices
                    and not part.value.arity
                    and chance.is_random(part.value)
                ):
                    fixed = builder.term(part)
                    with builder.drawn_from(measure) as outcome:
                        chance.fixed[measure].remove(part)
                        varying = builder.term(part)
                        chance.fixed[measure].add(part)
                    yield binder("forall", outcome, make("eq", varying, fixed))

    def dimensions(self, free: frozenset[Term]) -> Iterator[Term]:
        """If a dimension is in play, all vectors and matrices lie in that space."""
        if not self.builder.uses_dimension:
            return
        size = self.builder.dimension
        yield make("ge", size, number(1))
        for head in sorted(free, key=lambda term: term.name):
            sort, arguments = head.sort, list[Term]()
            while sort.name == "->":
                arguments.append(variable(f"a#{len(arguments)}", sort.args[0]))
                sort = sort.args[1]
            for measure in ("dim",) if sort == VEC else ("rows", "columns") if sort == MAT else ():
                formula = make("le", call(measure, applied(head, *arguments)), size)
                for argument in reversed(arguments):
                    formula = binder("forall", argument, formula)
                yield formula


def _apart(fact: Fact, number: int) -> Fact:
    """The fact with its general letters renamed, since the link may use the same letters for other things."""
    values = {old: letter(f"{old.value.name}#{number}") for old in fact.general}
    return fact.at(values)._replace(general=tuple(values.values()))


def _inherit_sort(sorts: Sorts, bound: Expr, home: Sorts) -> None:
    original = bound.value._replace(name=bound.value.name.partition("#")[0])
    if original in home.known:
        sorts.known[bound.value] = home.known[original]
    if home.is_integer(original) or (sorts.is_integer(original) and home.known.get(original, SCALAR) == SCALAR):
        sorts.integers.add(bound.value)
