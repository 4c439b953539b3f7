"""The hypotheses and the conclusions of a lemma or a theorem."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..structure.chains import NEW_BLOCK
from ..structure.model import Block, Clause, Role
from ..structure.roles import last_sentence
from .suppositions import SUPPOSING, conflicts

_SETS_PARAMETER = re.compile(r"(step.?sizes?|rates?|parameters?|constants?|sizes?|exists?( an?)?|some|with|using)\W*$")


class Conclusion(NamedTuple):
    clause: Clause
    conditions: tuple[Clause, ...]  # beside the statement's hypotheses


class Parts(NamedTuple):
    hypotheses: list[Clause]
    conclusions: list[Conclusion]


def _is_supposed(clause: Clause, has_concluded: bool) -> bool:
    if clause.role in SUPPOSING:
        return True
    if clause.formula.displayed or clause.role not in (Role.CLAIM, Role.REASON):
        return False
    if clause.role is Role.REASON:
        return not has_concluded or clause.is_condition
    return bool(clause.sides[0].head and _SETS_PARAMETER.search(last_sentence(clause.lead)))


def parts(statement: Block) -> Parts:
    """A condition that belongs to one of several conclusions is no hypothesis of the whole."""
    relations = [clause for clause in statement.clauses if clause.signs and clause.role is not Role.ASIDE]
    supposed: list[Clause] = []
    claimed: list[Clause] = []
    for clause in relations:
        (supposed if _is_supposed(clause, bool(claimed)) else claimed).append(clause)
    words = " ".join(clause.trail for clause in statement.clauses if supposed and clause.start >= supposed[-1].start)
    if (
        supposed and not claimed and not re.search(r"\b[Tt]hen\b", words.partition(NEW_BLOCK)[0])
    ):  # what is to be proved must never pass for a hypothesis
        last = next((clause for clause in reversed(supposed) if clause.formula.displayed), supposed[-1])
        if last.formula.displayed or not (last.has_defining_form or last.is_condition):
            supposed.remove(last)
            claimed.append(last)
    local = []
    for clause in supposed:
        is_late = clause.role is not Role.DEFINITION and any(clause.sentence > claim.sentence for claim in claimed)
        rivals = (other for other in supposed if other.sentence != clause.sentence and conflicts(other, clause))
        if is_late or clause.antecedent or any(rivals):
            local.append(clause)
    conclusions = []
    for claim in claimed:
        earlier = [c for c in local if c.sentence <= claim.sentence]
        latest = [c for c in earlier if not any(o.sentence > c.sentence and conflicts(c, o) for o in earlier)]
        conclusions.append(Conclusion(claim, tuple(latest)))
    return Parts([clause for clause in supposed if clause not in local], conclusions)
