"""What the paper says about a link's symbols that gave no fact, and notes on how the link was read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import Term

from ..context.lines import Rank
from ..model import Gap
from ..structure.model import Clause, Kind
from ..structure.roles import first_sentence, last_sentence
from .chance import averages, outermost_measures
from .expressions import occurrences
from .notation import token_of
from .sorts import SCALAR

if TYPE_CHECKING:
    from .claims import Claim


def _sentence(clause: Clause) -> str:
    return f"{last_sentence(clause.lead)[-80:]} ${clause.latex}$ {first_sentence(clause.trail)[:80]}".strip()


def find(claim: Claim, goal: Term) -> Iterator[Gap]:
    symbols = claim.builder.variables.symbol
    by_token: dict[str, set[Term]] = {}
    for variable in goal.free & symbols.keys():
        by_token.setdefault(token_of(symbols[variable].name), set()).add(variable)

    def gap(clause: Clause, text: str, tokens: frozenset[str], rank: int) -> Iterator[Gap]:
        if variables := frozenset(variable for token in tokens for variable in by_token.get(token, ())):
            yield Gap(claim.place(clause.start), text, variables, int(rank))

    for line in claim.lines:
        links = claim.notation.links(line.clause)
        is_unread = any(link is None or link.kind in ("drawn", "member") for link in links)
        if is_unread or claim.facts.conditions(line) is None:
            yield from gap(line.clause, line.clause.latex, line.clause.letters, line.rank)
    for fact in [*claim.left_out, *claim.translation.failed]:
        yield from gap(fact.line.clause, fact.latex, fact.line.clause.letters, max(fact.line.rank, Rank.EARLIER))
    for clause, rank in _described(claim, set(by_token)):
        yield from gap(clause, _sentence(clause), frozenset([clause.sides[0].head]), rank)


def _described(claim: Claim, tokens: set[str]) -> Iterator[tuple[Clause, Rank]]:
    """The places where the prose speaks of one of these letters."""
    argument, sentence = claim.notation.argument, claim.clause.sentence
    understood = {said.source.clause for said in claim.said}

    def is_mention(clause: Clause) -> bool:
        return not clause.signs and clause.sides[0].head in tokens and clause not in understood

    for clause in filter(is_mention, argument.clauses):
        if clause.sentence <= sentence + 1:
            yield clause, Rank.RECENT if clause.sentence >= sentence - 1 else Rank.EARLIER
    for block in [*argument.inherited, *argument.assumptions]:
        yield from ((clause, Rank.SUPPOSED) for clause in filter(is_mention, block.clauses))
    elsewhere = (c for c in argument.context.clauses if c.formula.block.kind not in (Kind.PROOF, Kind.STATEMENT))
    first = {clause.sides[0].head: clause for clause in reversed(list(filter(is_mention, elsewhere)))}
    yield from ((clause, Rank.STANDING) for clause in first.values())


def notes(claim: Claim, goal: Term) -> Iterator[str]:
    variables, chance = claim.builder.variables, claim.builder.chance
    for sort, words in ((VEC, "vectors"), (MAT, "matrices")):
        found = []
        for variable in sorted(goal.free & variables.symbol.keys(), key=lambda term: term.name):
            result = variable.sort
            while result.name == "->":
                result = result.args[1]
            found += [variables.latex[variable]] if result == sort else []
        if found:
            yield f"{words}: " + ", ".join(f"${latex}$" for latex in dict.fromkeys(found))
    for measure in outermost_measures(claim.goal)[:1]:
        parts = [p for p in occurrences(claim.goal) if not p.value.arity and not chance.varies(p, measure)]
        names = [
            claim.builder.spellings.get(p.value, p.value.name)
            for p in parts
            if not claim.builder.sorts.is_integer(p.value)
        ]
        if names:
            yield f"constant under the {measure.value}: " + ", ".join(f"${name}$" for name in dict.fromkeys(names))


def suggestions(claim: Claim, goal: Term) -> Iterator[str]:
    """The declarations that would settle a choice in the reading, or make it less general."""
    builder = claim.builder
    yield from filter(None, (builder.variables.unknown.get(variable) for variable in goal.free))
    for doubt in claim.doubts:
        if found := re.fullmatch(r"`(.*)` may be a function or a factor", doubt):
            is_applied = any(
                builder.spellings.get(p.value) == found[1] and p.value.arity for p in occurrences(claim.goal)
            )
            yield f"{'function' if is_applied else 'factor'} {found[1]}"
    for average in averages(claim.goal):
        for part in occurrences(average.parts[0]):
            is_parameter = len(part.value.letter) > 1 and part.value.name[0].islower() and not part.value.arity
            is_guessed = part.value not in builder.chance.random and builder.chance.varies(part, average.parts[1])
            if is_parameter and is_guessed and builder.sorts.of(part) == SCALAR:
                yield f"constant {builder.spellings.get(part.value, part.value.name)}"
