"""Which relation signs of a paper are links, and which of those there is nothing to check in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from .context.scope import Context
from .model import Display, Link
from .source.expansion import Text
from .structure.blocks import references
from .structure.model import COMPARISONS, Block, Clause, Kind, Role
from .structure.roles import first_sentence, last_sentence, plain_words

_GIVEN_BLOCKS = (Kind.STATEMENT, Kind.ASSUMPTION, Kind.DEFINITION, Kind.ALGORITHM)
_RECALLS = re.compile(
    r"\b(recall\w*|definition|defined|given by|is|are|as follows|condition|form|namely|ie)\W*(that)?\W*$"
)
_SUPPOSED_IN_WORDS = re.compile(
    r"(suppose|assume) (not|otherwise|the contrary)|contradiction|by symmetry|without loss|wlog|may (assume|take)"
    r"|to zero|first.order (optimality )?condition"
)
_DEMANDS = re.compile(
    r"\b(solutions?|roots?|such that|so that|ensure\w*|requir\w+|solv\w+|satisf\w+|condition|need\w*)\b"
)


def in_proof(block: Block) -> bool:
    is_subsection = block.name == "Section" and block.parent is not None
    return block.kind is Kind.PROOF or (is_subsection and block.parent is not None and in_proof(block.parent))


def heading(block: Block) -> str:
    if block.kind is Kind.PROOF and block.statement:
        return f"Proof of {heading(block.statement)}"
    title = " ".join(
        plain_words(block.title).replace("REF", " ".join(references(block.title))).replace("$", "").split()
    )
    if block.name in ("Section", "Text") or (block.kind is Kind.PROOF and title):
        return title
    name = title or next(iter(block.labels), "")
    return f"{block.name} ({name})" if name else block.name


def _is_inline_chain(clause: Clause) -> bool:
    """Whether this is a calculation in the prose of a proof, rather than a range or a fact that is recalled."""
    comparisons = [at for at in range(len(clause.signs)) if clause.relation(at) in COMPARISONS]
    is_claimed = clause.role in (Role.CLAIM, Role.REASON) and not clause.aside and in_proof(clause.formula.block)
    return is_claimed and len(comparisons) > 1 and sum(len(side.tokens) > 6 for side in clause.sides) > 1


def given(clause: Clause, index: int) -> str:
    """Why there is nothing to check in a link, if so."""
    block = clause.formula.block
    if clause.relation(index) in (":=", "=:"):
        return "definition"
    if block.kind in _GIVEN_BLOCKS:
        return block.kind.value
    if clause.role in (Role.CLAIM, Role.REASON):
        return ""
    is_long = clause.formula.displayed and len(clause.sides[index].tokens) > 8
    is_worked_out = index > 0 and (clause.has_defining_form or clause.role is Role.GOAL or is_long)
    return "" if is_worked_out else clause.role.value


def _tentative(clause: Clause, index: int, context: Context) -> str:
    if clause.role is Role.GOAL:
        return "it is part of a goal"
    if clause.role not in (Role.CLAIM, Role.REASON) and not clause.has_defining_form:
        return "it is part of a condition"
    lead = last_sentence(clause.lead)
    around = plain_words(context.text[max(clause.formula.block.start, clause.start - 300) : clause.start]).lower()
    if len(clause.signs) == 1 and (_SUPPOSED_IN_WORDS.search(around) or "contradict" in first_sentence(clause.trail)):
        return "it rests on a supposition in words"
    if index == 0 and not clause.continues:
        if clause.has_defining_form and (_RECALLS.search(lead) or not _was_met(clause, context)):
            return "it may be a definition"
        if len(clause.signs) == 1 and (
            _DEMANDS.search(lead[-60:]) or (clause.is_condition and not clause.has_defining_form)
        ):
            return "it may be a condition"
        if not in_proof(clause.formula.block) and len(clause.signs) == 1:
            return "it stands outside any proof"
    return ""


def _was_met(clause: Clause, context: Context) -> bool:
    """Whether the symbol on the left has occurred in this argument, or been defined elsewhere."""
    argument, head = context.argument(clause.formula.block), clause.sides[0].head
    earlier = argument.clauses[: argument.position[clause]]
    stated = [other for block in argument.statements for other in block.clauses]
    defined = [other for other in context.standing.get(head, ()) if other.start < clause.start]
    return any(head in other.letters for other in [*earlier, *stated, *defined])


def _linked(clauses: Sequence[Clause]) -> Iterator[Clause]:
    for clause in clauses:
        if clause.signs and not clause.aside and (clause.formula.displayed or _is_inline_chain(clause)):
            yield clause


def collect(text: Text, context: Context) -> tuple[list[Display], list[Link], list[tuple[Clause, int]]]:
    """The displays, their links, and each link's clause with its position there."""
    displays: list[Display] = []
    links: list[Link] = []
    origins: list[tuple[Clause, int]] = []
    ordered = sorted(_linked(context.clauses), key=lambda clause: clause.formula.start)
    for formula, group in groupby(ordered, key=lambda clause: clause.formula):
        clauses, first = list(group), len(links)
        for clause in clauses:
            for index, sign in enumerate(clause.signs):
                reason = given(clause, index)
                link = Link(
                    number=len(links),
                    place=text.place(sign.start),
                    left=clause.sides[index].latex,
                    relation=sign.text,
                    right=clause.sides[index + 1].latex,
                    display=len(displays),
                    starts_chain=index == 0 and not (clause.continues and clause.continues.formula is formula),
                    given=reason,
                    tentative="" if reason else _tentative(clause, index, context),
                    in_proof=in_proof(formula.block),
                )
                links.append(link)
                origins.append((clause, index))
        labels = tuple(dict.fromkeys(label for clause in clauses for label in clause.labels))
        latex, numbers = text.text[formula.start : formula.end].strip(), tuple(range(first, len(links)))
        place = text.place(formula.start)
        displays.append(Display(place, latex, formula.environment, heading(formula.block), labels, numbers))
    return displays, links, origins
