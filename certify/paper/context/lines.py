"""A line that holds under conditions, and the lines that a lemma, an assumption or a definition states."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ..structure.model import Block, Clause, Kind, Role
from ..structure.roles import plain_words
from . import standing
from .statements import parts

_ON_EVENT = re.compile(
    r"with\s+(high\s+|overwhelming\s+)?probability(?!\s+(one|\$1\$|1[\s,.]))|w\.h\.p|\b(on|under)\s+th(e|is|at)\s+(\w+\s+)?event",
    re.IGNORECASE,
)


class Rank(IntEnum):
    BESIDE = 0  # given as the reason for this step, or cited for it
    RECENT = 1  # the last display, and the prose since
    SUPPOSED = 2
    EARLIER = 3
    STANDING = 4  # the paper's assumptions and definitions


class Line(NamedTuple):
    """A clause that holds wherever its `conditions` do. If it is `foreign`, its letters were introduced elsewhere."""

    clause: Clause
    why: str
    rank: Rank
    conditions: tuple[Clause, ...] = ()
    foreign: bool = False


def stated(block: Block, why: str, rank: Rank) -> Iterator[Line]:
    """What a lemma concludes, an assumption grants, or a definition or an algorithm lays down."""
    if block.kind is Kind.STATEMENT:
        hypotheses, conclusions = parts(block)
        for clause, conditions in conclusions:
            yield Line(clause, why, rank, (*hypotheses, *conditions), foreign=True)
    elif block.kind in (Kind.ASSUMPTION, Kind.DEFINITION, Kind.ALGORITHM):
        for clause in block.clauses:
            is_granted = clause.role not in (Role.RANGE, Role.ASIDE)
            if clause.role is Role.CASE:  # in a definition, "if" introduces what the term means
                is_granted = block.kind is Kind.DEFINITION and not (clause.is_condition or clause.antecedent)
            if block.kind is Kind.ALGORITHM:
                is_granted = clause.role is Role.DEFINITION and not standing.is_overwritten(clause)
            if clause.signs and is_granted:
                yield Line(clause, why, rank, conditions_beside(clause), foreign=True)


def is_on_event(clause: Clause, text: str) -> bool:
    """Whether the words of its statement or proof, so far, make this line hold only on some event."""
    end = clause.end + len(clause.trail.partition(". ")[0][:200])
    is_claimed = clause.role in (Role.CLAIM, Role.REASON) and clause.formula.block.kind is not Kind.ASSUMPTION
    return is_claimed and bool(_ON_EVENT.search(text, max(clause.formula.block.start, clause.start - 5000), end))


def bare_words(text: str) -> str:
    return " ".join(re.findall("[a-z]+", plain_words(text).lower()))


def conditions_beside(clause: Clause) -> tuple[Clause, ...]:
    """The ranges and the cases that the clause's own sentence gives."""
    block = clause.formula.block
    same = [other for other in block.clauses if other.sentence == clause.sentence and other is not clause]
    is_case = block.kind is not Kind.DEFINITION
    return tuple(
        c for c in same if c.role is Role.RANGE or (c.role is Role.CASE and (is_case or c.antecedent) and c.signs)
    )
