"""The reading of one link: its goal, its facts, and all that was not understood."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from certify.kernel.errors import Rejected
from certify.kernel.terms import Term

from ..context.lines import Line, Rank
from ..model import Place, Premise, Reading
from ..structure.model import Clause, Role
from . import gaps
from .arithmetic import Mismatch
from .expressions import Expr, Unreadable, free_letters, numeral, relation, symbols, walk
from .facts import Fact, Facts, end_to_end, is_range, whole_chain
from .notation import Notation
from .orders import HIDDEN, loosened
from .selection import Selection
from .translation import Translation
from .usage import tree


class Claim:
    """All that is needed to build the link's goal, or that of a small edit of it."""

    def __init__(self, notation: Notation, clause: Clause, index: int, place: Callable[[int], Place]) -> None:
        self.notation, self.clause, self.index, self.place = notation, clause, index, place
        sign = clause.relation(index)
        self.goal, self.doubts = notation.relation(
            clause.sides[index].latex, sign, clause.sides[index + 1].latex, clause
        )
        if self.goal.kind in ("drawn", "optimal", "space", "member") or (
            sign in ("prec", "succ", "in", "notin") and self.goal.kind != "and"
        ):
            raise Unreadable("its relation is no comparison of numbers")
        if notation.survey.has_loose_constants and _has_constant(self.goal):
            self.doubts += ("a constant may change from line to line",)
        if notation.survey.counts_bits and any(part.value == "log" for part in walk(self.goal)):
            self.doubts += ("the base of its logarithm may be 2",)
        if notation.is_modular:
            self.doubts += ("its arithmetic may be modular",)
        self.facts = Facts(notation, clause)
        self.lines = notation.argument.lines(clause, index)
        own, self.adjacent = self._own_chain()
        chain = whole_chain(clause)
        selection = Selection(self.goal, self.facts, [line for line in self.lines if line.clause not in chain], own)
        self.left_out = selection.left_out
        self.chosen = [fact for fact in selection.chosen if not self._restates(fact)]
        if notation.survey.renames_constants:
            self.chosen = [f for f in self.chosen if not _has_constant(f.body) or is_range(f.body) or self._is_only(f)]
        self.goal = loosened(self.goal, (fact.body for fact in self.chosen if fact.line.rank <= Rank.SUPPOSED))
        self.translation = Translation(notation, clause, self.goal, self.chosen, selection.pool, place)
        self.builder, self.said = self.translation.builder, self.translation.said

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

    def _is_only(self, fact: Fact) -> bool:
        """Whether this is the nearest fact with a constant. Those of two lines need not be the same."""
        return fact is next(other for other in self.chosen if _has_constant(other.body) and not is_range(other.body))

    def _restates(self, fact: Fact) -> bool:
        """Whether the fact is the link itself, announced before it or repeated after it."""
        source = fact.line.clause
        if source is self.clause or source not in self.notation.argument.position or fact.body.kind != "relation":
            return False
        is_same = set(fact.body.parts) == set(self.goal.parts)
        is_remark = not source.formula.displayed and source.role in (Role.CLAIM, Role.REASON)
        return is_same and (source.start > self.clause.start or is_remark)

    def reading(self) -> Reading:
        translation, builder, variables = self.translation, self.builder, self.builder.variables
        try:
            goal = builder.formula(self.goal)
        except (Rejected, Mismatch) as why:
            raise Unreadable(str(why) or "the sorts of its terms do not fit") from None
        supplied = [*variables.take_supplied(), *translation.bridges()]
        premises = [premise for fact in translation.chosen for premise in translation.premises(fact)]
        premises = _distinct([*premises[:4], *translation.stated_in_words(), *premises[4:]])
        withheld = [
            premise for fact in self.adjacent if fact.body.kind == "relation" for premise in translation.premises(fact)
        ]
        whole = end_to_end([*self.earlier, self.goal])
        from_start = self.translation.built(partial(builder.formula, whole)) if whole else None
        if any(HIDDEN in free_letters(formula) for formula in translation.formulas):
            supplied.append(builder.formula(relation(">=", HIDDEN, numeral(1))))
        free = goal.free.union(*(premise.formula.free for premise in premises))
        return Reading(
            goal=goal,
            facts=tuple(premises),
            supplied=(*supplied, *translation.dimensions(free)),
            symbols=variables.latex,
            unknown=variables.unknown,
            gaps=tuple(gaps.find(self, goal)),
            withheld=tuple(withheld),
            from_start=from_start[0] if from_start else None,
            doubts=tuple(dict.fromkeys(self.doubts)),
            notes=tuple(gaps.notes(self, goal)),
            suggestions=tuple(dict.fromkeys(gaps.suggestions(self, goal))),
        )

    def edited(self, left: str, sign: str, right: str) -> tuple[Term, tuple[Term, ...]] | None:
        try:
            goal = self.notation.relation(left, sign, right, self.clause).expr
        except Unreadable:
            return None
        return self.translation.built(partial(self.builder.formula, loosened(goal, ())))


def _has_constant(expr: Expr) -> bool:
    return any(re.fullmatch(r"[cC](_\d+|_prime)*", symbol.name) and not symbol.arity for symbol in symbols(expr))


def _distinct(premises: Sequence[Premise]) -> list[Premise]:
    found: dict[Term, Premise] = {}
    for premise in premises:
        if premise.formula.free:
            found.setdefault(premise.formula.plain, premise)
    return list(found.values())
