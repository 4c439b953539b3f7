"""How long each "let", "if" and "for all" of an argument lasts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from ..structure.model import Clause, Role
from ..structure.roles import last_sentence, plain_words

SUPPOSING = (Role.HYPOTHESIS, Role.CASE, Role.RANGE, Role.DEFINITION)
MAX_ACTIVE = 60  # older suppositions end, so that a long text costs no more for each link
_OPENS_CASE = re.compile(
    r"\bcase\W*(\d|[ivx]+\b|[a-d]\)|$)|\b(first|second|third|other|remaining|last|latter|former) case|\botherwise\b"
    r"|\bconversely\b|\b(now|next|finally|first|hand|instead)\W+(we )?(suppose|assume|consider the case)"
    r"|\b(suppose|assume) (now|next|first|instead)|\bthe case (where|when|that|of)\b"
)
_ENDS_CASES = re.compile(
    r"\b(both|either|all|two|three|the|these|any|each) cases\b|\b(either|any) case"
    r"|contradict|\bin general\b|general case"
)
_PARAGRAPH = re.compile(r"\n[ \t]*\n|\\item\b")


def _subjects(clause: Clause) -> set[str]:
    return {side.latex for side in clause.sides if not side.is_number}


def conflicts(old: Clause, new: Clause) -> bool:
    """Whether a new supposition takes the place of an old one."""
    if not old.signs or not new.signs:
        return False
    if {side.latex for side in old.sides} == {side.latex for side in new.sides}:
        return True
    if old.has_defining_form and new.is_condition and new.role is Role.HYPOTHESIS and "let" in last_sentence(new.lead):
        return _subjects(new) == {old.sides[0].latex}  # the letter is introduced anew
    if old.role is new.role is Role.CASE and _subjects(old) == _subjects(new):
        return True
    fixes_value = {old.relation(0), new.relation(0)} <= {"=", ":="}
    same_kind = old.role is new.role and old.role in (Role.CASE, Role.RANGE)
    return old.sides[0].latex == new.sides[0].latex and (fixes_value or same_kind)


class Suppositions:
    """`under[clause]` holds the suppositions in force at a clause. One with no sign stands for a case put in words."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.under: dict[Clause, tuple[Clause, ...]] = {}
        self._active: list[Clause] = []
        self._of_case: set[Clause] = set()  # these end with the present case
        self._of_paragraph: set[Clause] = set()
        self._in_case = False
        for _, group in groupby(clauses, key=lambda clause: clause.sentence):
            self._sentence(list(group))

    def _end(self, ended: set[Clause]) -> None:
        self._active = [clause for clause in self._active if clause not in ended]

    def _sentence(self, clauses: list[Clause]) -> None:
        has_display = any(clause.formula.displayed for clause in clauses)
        passing: set[Clause] = set()
        claims: list[Clause] = []
        opens_case = False
        for at, clause in enumerate(clauses):
            opens_case |= self._hear(clause, clauses[at:])
            if clause.role not in SUPPOSING or not clause.signs:
                self.under[clause] = tuple(self._active)
                claims += [clause] if clause.signs else []
                continue
            is_condition = clause.role in (Role.CASE, Role.RANGE)
            is_trailing = is_condition and bool(claims) and not self._leads_on(clauses[at + 1 :])
            earlier = {old for old in self._active if old.sentence != clause.sentence or claims}
            if not is_trailing:
                self._end({old for old in earlier if conflicts(old, clause) and not self._outlasts(old, clause)})
            self.under[clause] = tuple(self._active)
            if is_trailing:
                for claim in claims:
                    self.under[claim] += (clause,)
                continue
            self._active.append(clause)
            if clause.antecedent or (is_condition and not has_display and not opens_case):
                passing.add(clause)
            elif clause.role is Role.CASE and not opens_case:
                self._of_paragraph.add(clause)
            is_supposed = re.search(r"\b(suppos|assum)", last_sentence(clauses[0].lead))
            if self._in_case or clause.role is Role.CASE or (is_supposed and clause.role is Role.HYPOTHESIS):
                self._of_case.add(clause)
        for clause in clauses:  # a definition may have its range after it
            if clause.role in (Role.DEFINITION, Role.HYPOTHESIS):
                self.under[clause] += tuple(c for c in clauses if c.role is Role.RANGE and c not in self.under[clause])
        self._end(passing)
        del self._active[:-MAX_ACTIVE]

    @staticmethod
    def _leads_on(rest: Sequence[Clause]) -> bool:
        """Whether a condition in mid-sentence belongs to what follows it, and not to what came before."""
        following = next((clause for clause in rest if clause.signs and clause.role not in SUPPOSING), None)
        if following is None or following.role is Role.REASON:
            return False
        words = last_sentence(following.lead)
        return (
            not re.match(r"\W*(and|so|hence|thus|which|while|whereas|therefore)\b", words)
            and following.formula.displayed
        )

    def _outlasts(self, old: Clause, new: Clause) -> bool:
        """The heading of a case survives an "if" on the same symbol inside the case."""
        same_sides = {side.latex for side in old.sides} == {side.latex for side in new.sides}
        is_heading = old.role is Role.CASE and old not in self._of_paragraph and self._in_case
        return is_heading and not same_sides and new.relation(0) != "="

    def _hear(self, clause: Clause, rest: Sequence[Clause]) -> bool:
        """End what the words before this clause end, and say whether they open a case."""
        words = " ".join(plain_words(clause.lead).lower().split())
        if _PARAGRAPH.search(clause.lead):
            self._end(self._of_paragraph)
        opening, closing = _OPENS_CASE.search(words), _ENDS_CASES.search(words)
        if opening or closing:
            self._end(self._of_case)
            self._in_case = bool(opening)
        if opening and not any(other.signs and other.role in SUPPOSING for other in rest):
            in_words = Clause(clause.sides[:1], [], clause.formula, clause.start, clause.start, role=Role.CASE)
            self._active.append(in_words)
            self._of_case.add(in_words)
        return bool(opening)
