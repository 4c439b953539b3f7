"""The reading of one link: its goal, its facts, and all that was not understood."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from certify.kernel.errors import Rejected
from certify.kernel.logic.functions import applied
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import TRUE, Term, conjunction, make, number, variable
from certify.language.meanings import binder

from ..context.scope import Line, Rank
from ..model import Place, Premise, Reading
from ..structure.model import Clause, Role
from . import gaps, properties
from .arithmetic import Mismatch, call
from .building import Builder
from .chance import Chance, averages, outermost_measures
from .expressions import EXPECTATION, Expr, Unreadable, letter, occurrences, outside_averages, symbols, walk
from .facts import Fact, Facts, end_to_end, is_range, whole_chain
from .notation import Notation
from .selection import Selection, ground_terms
from .sorts import SCALAR, Sorts
from .usage import tree

_FAILURES = (Unreadable, Rejected, Mismatch)


class Claim:
    """All that is needed to build the link's goal, or that of a small edit of it."""

    def __init__(self, notation: Notation, clause: Clause, index: int, place: Callable[[int], Place]) -> None:
        self.notation, self.clause, self.index, self.place = notation, clause, index, place
        sign = clause.relation(index)
        self.goal, self.doubts = notation.relation(
            clause.sides[index].latex, sign, clause.sides[index + 1].latex, clause
        )
        if self.goal.kind in ("drawn", "optimal", "space", "member") or sign in ("prec", "succ"):
            raise Unreadable("its relation is no comparison of numbers")
        self.facts = Facts(notation, clause)
        self.lines = notation.argument.lines(clause, index)
        own, self.adjacent = self._own_chain()
        chain = whole_chain(clause)
        selection = Selection(self.goal, self.facts, [line for line in self.lines if line.clause not in chain], own)
        self.left_out = selection.left_out
        self.chosen = [fact for fact in selection.chosen if not self._restates(fact)]
        self._settle_sorts(selection)
        near = [
            self.goal,
            *(fact.body for fact in self.chosen if fact.line.rank <= Rank.RECENT and averages(fact.body)),
        ]
        self.outside = {part for formula in near for part in outside_averages(formula)}
        self.inside = {part for formula in near for average in averages(formula) for part in walk(average)}

    def _own_chain(self) -> tuple[list[Fact], list[Fact]]:
        """The earlier links of the chain, the last of them apart, and what the user declares."""
        links = [(part, at) for part in whole_chain(self.clause) for at in range(len(part.signs))]
        found = []
        for part, at in links[: len(links) - len(self.clause.signs) + self.index]:
            body = self.notation.links(part)[at]
            latex = f"{part.sides[at].latex} {part.signs[at].text} {part.sides[at + 1].latex}"
            found.append(Fact(body or Expr("true"), (), (), Line(part, "earlier link", Rank.RECENT), latex))
        is_named = bool(found) and found[-1].defined is not None and self.clause.role is not Role.CLAIM
        own = found if is_named else found[:-1]
        if self.clause.role is Role.GOAL:
            own = []
        self.earlier = [fact.body for fact in found]
        return [fact for fact in [*self._declared(), *own] if fact.body.kind in ("relation", "and")], found[-1:]

    def _declared(self) -> Iterator[Fact]:
        for word, (latex, *_), place in self.notation.declared.declarations:
            if word == "assume":
                body = self.notation.resolver(latex, None).term(tree(latex))
                line = Line(self.clause, f"declared at {place}", Rank.BESIDE, foreign=True)
                yield from self.facts.general(Fact(body, (), (), line, latex))

    def _restates(self, fact: Fact) -> bool:
        """Whether the fact is the link itself, announced before it or repeated after it."""
        source = fact.line.clause
        if source is self.clause or source not in self.notation.argument.position or fact.body.kind != "relation":
            return False
        is_same = set(fact.body.parts) == set(self.goal.parts)
        is_remark = not source.formula.displayed and source.role in (Role.CLAIM, Role.REASON)
        return is_same and (source.start > self.clause.start or is_remark)

    def _settle_sorts(self, selection: Selection) -> None:
        notation = self.notation
        self.chosen = [_apart(fact, at) for at, fact in enumerate(self.chosen)]
        formulas = [self.goal, *(part for fact in self.chosen for part in (fact.body, *fact.conditions))]
        self.said = properties.said(notation, notation.argument.properties(self.clause), formulas)
        sorts = notation.sorts.copy()
        notation.declare(sorts, formulas)
        properties.declare_sorts(sorts, self.said)
        for fact in self.chosen:
            for bound in fact.general:
                _inherit_sort(sorts, bound, notation.survey.notation(fact.line.clause.formula.block).sorts)
        sorts.learn(formulas, guess=True)
        used = {part.value for formula in formulas for part in occurrences(formula)}
        random = {s.example.value for s in self.said if s.name == "random"}
        random |= {
            f.body.parts[0].value for f in selection.pool if f.body.kind == "drawn" and f.body.parts[0].kind == "symbol"
        }
        random |= {symbol for symbol in used if notation.declared.has("random", symbol.name)}
        constant = {s.example.value for s in self.said if s.name in ("constant", *properties.OF_FUNCTIONS)}
        constant |= {symbol for s in self.said if s.parameter for symbol in symbols(s.parameter)}
        constant |= {
            s for f in self.chosen if is_range(f.body) and f.line.rank >= Rank.SUPPOSED for s in symbols(f.body)
        }
        constant = {symbol for symbol in constant if sorts.known.get(symbol, SCALAR) == SCALAR}
        declared = {symbol for symbol in used if notation.declared.has("constant", symbol.name)}
        chance = Chance(formulas, sorts, random - declared, constant | declared)
        chance.random -= declared
        self.builder = builder = Builder(sorts, chance, notation.survey.spellings, notation.declared.is_euclidean)
        builder.mentioned = {part.value for formula in formulas for part in _beyond_arguments(formula)}
        sets = {
            p.parts[1]
            for formula in formulas
            for p in walk(formula)
            if p.kind == "member" and sorts.is_integer(p.parts[0].value)
        }
        if len(ambient := [whole for whole in sets if notation.is_ambient(whole)]) == 1:
            builder.universe = ambient[0].value.name
        builder.is_ambient = notation.is_ambient
        builder.differentiated = {s.example.value for s in self.said if s.name in properties.OF_FUNCTIONS}
        if notation.dimension is not None and sorts.known.get(notation.dimension.value, SCALAR) == SCALAR:
            builder.dimension_letter = notation.dimension
            sorts.integers.add(notation.dimension.value)
        self.formulas = formulas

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

    def _premises(self, fact: Fact) -> Iterator[Premise]:
        if fact.body.kind in ("drawn", "space"):
            return
        where = self.place(fact.line.clause.start)
        own = outermost_measures(fact.body)
        measures = [m for m in dict.fromkeys(average.parts[1] for average in averages(self.goal)) if m not in own]
        if own and not fact.general:
            measures = [measure for measure in measures if measure == EXPECTATION]
        elif own:
            measures = [EXPECTATION] if EXPECTATION in measures else []
        versions = [self.built(partial(self._fact, fact, measure)) for measure in [*measures[:2], None]]
        here = versions.pop()
        if here is None:
            self.left_out.append(fact)
            return
        everywhere = [version for version in versions if version and version[0].plain is not here[0].plain]
        parts = [p for p in outside_averages(fact.body) if p.kind in ("symbol", "gradient")]
        varying = [p for p in parts if any(self.builder.chance.varies(p, measure) for measure in measures)]
        if not everywhere or any(part in self.outside for part in varying):
            is_inside = any(part in self.inside or (fact.general and part.parts) for part in varying)
            everywhere = [here, *everywhere] if is_inside or own else [here]
        for formula, supplied in everywhere:
            yield Premise(formula, where, fact.line.why, fact.latex, int(fact.line.rank), supplied)

    def _stated_in_words(self) -> Iterator[Premise]:
        used = [part for formula in self.formulas for part in occurrences(formula)]
        for said in self.said:
            source = said.source
            parameter = f"{source.parameter.latex}-" if source.parameter else ""
            latex = rf"{source.subject.latex} \text{{ is }} {parameter}\text{{{source.name.replace('_', ' ')}}}"
            for measure in [None, *outermost_measures(self.goal)[:1]]:

                def build(said: properties.Said = said, measure: Expr | None = measure) -> Term:
                    if measure is None:
                        return conjunction(*properties.formulas_of(said, self.builder, used))
                    with self.builder.drawn_from(measure) as outcome:
                        body = conjunction(*properties.formulas_of(said, self.builder, used))
                    return binder("forall", outcome, body) if outcome in body.free else body

                if found := self.built(build):
                    yield Premise(found[0], self.place(source.clause.start), "stated in words", latex, 2, found[1])

    def _bridges(self) -> Iterator[Term]:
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

    def _dimensions(self, free: frozenset[Term]) -> Iterator[Term]:
        """If a dimension is in play, all vectors and matrices lie in that space."""
        if not self.builder.uses_dimension:
            return
        size = self.builder.dimension
        yield make("ge", size, number(1))
        for head in sorted(free, key=lambda term: term.name):
            sort, arguments = head.sort, []
            while sort.name == "->":
                arguments.append(variable(f"a#{len(arguments)}", sort.args[0]))
                sort = sort.args[1]
            for measure in ("dim",) if sort == VEC else ("rows", "columns") if sort == MAT else ():
                formula = make("le", call(measure, applied(head, *arguments)), size)
                for argument in reversed(arguments):
                    formula = binder("forall", argument, formula)
                yield formula

    def reading(self) -> Reading:
        builder, variables = self.builder, self.builder.variables
        try:
            goal = builder.formula(self.goal)
        except (Rejected, Mismatch) as why:
            raise Unreadable(str(why) or "the sorts of its terms do not fit") from None
        supplied = [*variables.take_supplied(), *self._bridges()]
        premises = [premise for fact in self.chosen for premise in self._premises(fact)]
        premises = _distinct([*premises[:4], *self._stated_in_words(), *premises[4:]])
        withheld = [
            premise for fact in self.adjacent if fact.body.kind == "relation" for premise in self._premises(fact)
        ]
        whole = end_to_end([*self.earlier, self.goal])
        from_start = self.built(partial(builder.formula, whole)) if whole else None
        free = goal.free.union(*(premise.formula.free for premise in premises))
        return Reading(
            goal=goal,
            facts=tuple(premises),
            supplied=(*supplied, *self._dimensions(free)),
            symbols=variables.latex,
            unknown=variables.unknown,
            gaps=tuple(gaps.find(self, goal)),
            withheld=tuple(withheld),
            from_start=from_start[0] if from_start else None,
            doubts=tuple(dict.fromkeys(self.doubts)),
            notes=tuple(gaps.notes(self, goal)),
        )

    def edited(self, left: str, sign: str, right: str) -> tuple[Term, tuple[Term, ...]] | None:
        try:
            goal = self.notation.relation(left, sign, right, self.clause).expr
        except Unreadable:
            return None
        return self.built(partial(self.builder.formula, goal))


def _beyond_arguments(expr: Expr) -> Iterator[Expr]:
    if expr.kind == "symbol":
        yield expr
    elif expr.kind not in ("space", "member", "opaque"):
        for part in expr.parts:
            yield from _beyond_arguments(part)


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


def _distinct(premises: Sequence[Premise]) -> list[Premise]:
    found: dict[Term, Premise] = {}
    for premise in premises:
        if premise.formula.free:
            found.setdefault(premise.formula.plain, premise)
    return list(found.values())
