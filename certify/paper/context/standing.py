"""The definitions and ranges that a paper lays down in its running text, and which of them an argument means."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..structure.model import Block, Clause, Kind, Role
from ..structure.roles import last_sentence

_DIGRESSION = re.compile(
    r"experiment|numerical|simulation|empirical|related work|literature|discussion|conclusion|example|application"
    r"|implementation|illustration|contribution",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\b(set|setting|cho\w+|tak\w+|pick\w*|use|using|with|eg|example|instance)\W*$")


def section_of(block: Block) -> Block:
    while block.parent and block.name != "Section":
        block = block.parent
    return block


def is_digression(block: Block) -> bool:
    """Whether this lies in a section whose values are not those of the theory."""
    is_own = block.name == "Section" and bool(_DIGRESSION.search(block.title))
    return is_own or (block.parent is not None and is_digression(block.parent))


def is_overwritten(clause: Clause) -> bool:
    """Whether this is an assignment, as `t \\gets t + 1` is, or one of several in the branches of an algorithm."""
    left, right = clause.sides[:2]
    rivals = [c for c in clause.formula.block.clauses if c.has_defining_form and c.sides[0].latex == left.latex]
    is_counter = len(left.tokens) == 1 and (left.head in right.letters or right.is_number)
    return len(rivals) > 1 or is_counter


def subject(clause: Clause) -> str:
    """The letter that a clause defines or confines for the rest of the paper, if it does."""
    kind = clause.formula.block.kind
    if not clause.signs or kind in (Kind.REMARK, Kind.ASSUMPTION):
        return ""
    if clause.role in (Role.GOAL, Role.ASIDE, Role.CASE, Role.RANGE):
        is_explained = kind is Kind.DEFINITION and clause.has_defining_form and clause.formula.displayed
        return clause.sides[0].head if is_explained else ""
    if clause.relation(len(clause.signs) - 1) == "=:" and not clause.sides[0].is_number:
        return clause.sides[-1].head
    if kind in (Kind.PROOF, Kind.STATEMENT):
        is_named = clause.relation(0) == ":=" or re.search(r"\b(defin|denot|where)", last_sentence(clause.lead))
        return clause.sides[0].head if clause.has_defining_form and clause.role is Role.DEFINITION and is_named else ""
    if clause.has_defining_form:
        return clause.sides[0].head if _is_laid_down(clause) else ""
    letters = {side.head for side in clause.sides if not side.is_number}
    bounds = {side.latex for side in clause.sides if side.is_number}
    if clause.relation(0) == "in" or (
        clause.is_condition and len(letters) == 1 and bounds and bounds <= {"0", "1", r"\infty"}
    ):
        return next(side.head for side in clause.sides if not side.is_number) if letters else ""
    return ""


def _is_laid_down(clause: Clause) -> bool:
    if clause.formula.block.kind is Kind.ALGORITHM:
        return not is_overwritten(clause)
    if clause.sides[1].is_number and len(clause.sides[0].tokens) == 1:
        return False
    is_choice = clause.relation(0) == "=" and _CHOICE.search(last_sentence(clause.lead))
    is_parameter = len(clause.sides[0].letters) == 1 or len(clause.sides[0].head) > 1
    if is_choice and is_parameter and "(" not in clause.sides[0].latex and "+" not in clause.sides[0].latex:
        return False
    return clause.formula.displayed or clause.role in (Role.DEFINITION, Role.HYPOTHESIS)


def in_order(clauses: Sequence[Clause], homes: Sequence[Block], cited: Sequence[Block]) -> list[Clause]:
    """Those that an argument may mean, the likeliest first: what it cites, then the nearest before its statement.

    `homes` are its statement and its proof. A plain letter is reused too often to be defined from afar in passing.
    """
    sections = {section_of(home) for home in homes}
    found = []
    for clause in clauses:
        block = clause.formula.block
        is_near = section_of(block) in sections
        is_before = any(clause.start < home.start for home in homes)
        is_in_passing = clause.has_defining_form and len(clause.sides[0].tokens) == 1 and clause.relation(0) == "="
        if is_in_passing and (block.kind is not Kind.TEXT or not clause.formula.displayed) and not is_near:
            is_defined = re.search(r"\b(defin|denot)", last_sentence(clause.lead)) and block.kind is not Kind.PROOF
            if not (is_defined or block in cited):
                continue
        is_running = block.kind in (Kind.TEXT, Kind.ALGORITHM, Kind.DEFINITION)
        if block in cited or ((is_before or (is_near and is_running)) and (is_near or not is_digression(block))):
            distance = min(
                h.start - clause.start if clause.start < h.start else 20 * (clause.start - h.start) for h in homes
            )
            weight = 0 if block in cited else 1 if block.kind is Kind.ALGORITHM else 3 if is_running else 10
            found.append((distance * weight, clause))
    return [clause for _, clause in sorted(found, key=lambda pair: pair[0])]
