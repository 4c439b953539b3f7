"""The lines in a link's scope as facts: with their conditions, and for all indices where that is meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from ..context.lines import Line, Rank
from ..structure.model import Clause, Kind, Role
from ..structure.roles import first_sentence, last_sentence
from .expressions import (
    TRUE,
    Expr,
    beyond_arguments,
    free_letters,
    is_letter,
    numeral,
    occurrences,
    offset,
    relation,
    substituted,
    walk,
)
from .notation import Notation, token_of
from .sorts import VECTOR
from .usage import INDEX_LETTERS

_SINGLES_OUT = re.compile(r"\b(exists?|some|there is|pick|choose|select)( \w+){0,3}\W*$")
_HOLDS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_DIRECTIONS = {"=": 0, "<=": 1, "<": 1, ">=": -1, ">": -1}


class Fact(NamedTuple):
    """For all values of the `general` letters, the `conditions` imply the `body`."""

    body: Expr
    conditions: tuple[Expr, ...]
    general: tuple[Expr, ...]
    line: Line
    latex: str

    def at(self, values: dict[Expr, Expr]) -> Fact:
        conditions = tuple(substituted(condition, values) for condition in self.conditions)
        general = tuple(letter for letter in self.general if letter not in values)
        return self._replace(body=substituted(self.body, values), conditions=conditions, general=general)

    @property
    def defined(self) -> Expr | None:
        """The symbol on the left, if this is an equation for one."""
        is_equation = self.body.kind == "relation" and self.body.value == "="
        return self.body.parts[0] if is_equation and self.body.parts[0].kind == "symbol" else None


def end_to_end(links: Sequence[Expr | None]) -> Expr | None:
    """What a chain says of its first side and its last."""
    relations = [link for link in links if link and link.kind == "relation" and link.value in _DIRECTIONS]
    directions = {_DIRECTIONS[link.value] for link in relations} - {0}
    if len(relations) < len(links) or len(links) < 2 or len(directions) > 1:
        return None
    if any(a.parts[1] != b.parts[0] for a, b in pairwise(relations)):
        return None
    sign = "=" if not directions else "<" if 1 in directions else ">"
    is_strict = not directions or any(link.value == sign for link in relations)
    return relation(sign if is_strict else sign + "=", relations[0].parts[0], relations[-1].parts[1])


def names_event(fact: Fact) -> bool:
    if fact.defined is None:
        return False
    meaning = fact.body.parts[1]
    return meaning.kind in ("relation", "and", "or", "not", "member") or meaning.value in ("some", "all")


def whole_chain(clause: Clause) -> list[Clause]:
    return [*whole_chain(clause.continues), clause] if clause.continues else [clause]


def index_letters(expr: Expr) -> set[Expr]:
    found: set[Expr] = set()
    for part in walk(expr):
        indices = part.parts[: part.value.indices] if part.kind in ("symbol", "gradient") else ()
        for index in (*indices, *(part.parts[1:] if part.kind == "entry" else ())):
            found |= free_letters(index)
    return found & free_letters(expr)


def argument_letters(expr: Expr) -> set[Expr]:
    found = {a for part in occurrences(expr) for a in part.parts[part.value.indices :] if is_letter(a)}
    return found & free_letters(expr)


def is_range(expr: Expr) -> bool:
    """Whether a condition only places a letter: by a sign, a bound of a count, or a set."""
    if expr.kind in ("and", "or"):
        return all(map(is_range, expr.parts))
    if expr.kind == "relation":
        bases = [offset(side)[0] for side in expr.parts]
        return expr.value != "=" and all(base is None or is_letter(base) or base.kind == "number" for base in bases)
    return expr.kind in ("space", "member", "true")


def _is_sign(expr: Expr) -> bool:
    if expr.kind == "and":
        return all(map(_is_sign, expr.parts))
    return expr.kind in ("space", "member", "drawn") or (is_range(expr) and numeral(0) in expr.parts)


def _conjuncts(expr: Expr) -> list[Expr]:
    return [found for part in expr.parts for found in _conjuncts(part)] if expr.kind == "and" else [expr]


def _evident(condition: Expr) -> bool | None:
    """Whether a comparison holds, if its sides differ by a whole number."""
    if condition.kind in ("true", "space"):
        return True
    if condition.kind != "relation" or condition.value not in _HOLDS:
        return None
    (left, a), (right, b) = map(offset, condition.parts)
    return _HOLDS[condition.value](a, b) if left == right else None


def _is_index_range(condition: Expr, body: Expr) -> bool:
    """Whether this is `1 <= i`, `k >= 0` or `i <= n` for a subscript, which holds if the term exists at all."""
    if condition.kind != "relation" or condition.value not in ("<=", ">=") or numeral(0) in body.parts:
        return False
    small, large = condition.parts if condition.value == "<=" else condition.parts[::-1]
    indices = {offset(index)[0] for part in occurrences(body) for index in part.parts[: part.value.indices]} - {None}
    if small in (numeral(0), numeral(1)):
        return offset(large)[0] in indices
    bound = offset(large)[0]
    return offset(small)[0] in indices and bound is not None and is_letter(bound) and bound.value.letter in "nmdKNT"


def _is_idle(condition: Clause, clause: Clause) -> bool:
    """Whether a condition only ranges over, or names, a letter that the clause does not have."""
    subjects = {side.head for side in (condition.sides[1:-1] or condition.sides[:1])}
    is_naming = condition.has_defining_form and not condition.sides[1].is_number
    is_range = condition.role is Role.RANGE and condition.is_condition
    return (is_range or is_naming) and "" not in subjects and subjects.isdisjoint(clause.letters)


class Facts:
    """The facts for one link of a clause."""

    def __init__(self, notation: Notation, clause: Clause) -> None:
        self.notation, self.clause, self.argument = notation, clause, notation.argument
        self.active = [*self.argument.parts.hypotheses, *self.argument.suppositions.under.get(clause, ())]
        self.fixed = set(self._chosen_letters())
        self.restrictions = [(c, link) for c in self.active if c.signs for link in notation.links(c) if link]

    def _chosen_letters(self) -> Iterator[Expr]:
        """Those that stand for one thing: "let k be the first time that ..."."""
        for clause in [*self.argument.clauses, *(c for block in self.argument.statements for c in block.clauses)]:
            if not clause.sides[0].head or clause.start > self.clause.start or len(clause.sides[0].tokens) > 4:
                continue
            is_described = not clause.signs and re.match(
                r"(be|is|denotes?|as) (the|such)\b|such that", first_sentence(clause.trail)
            )
            if is_described or _SINGLES_OUT.search(last_sentence(clause.lead)):
                found = self.notation.mention(clause)
                yield from [found] if found and is_letter(found) else []

    def _is_universal(self, clause: Clause, link: Expr, letter: Expr) -> bool:
        """Whether a definition or a hypothesis about `x_k` is meant for every k."""
        if clause.role in (Role.CASE, Role.RANGE) or "induct" in last_sentence(clause.lead):
            return False
        if clause.has_defining_form and link.kind == "relation" and clause.role is not Role.CLAIM:
            return letter in index_letters(link.parts[0]) | argument_letters(link.parts[0])
        beside = [c for c in clause.formula.block.clauses if c.sentence == clause.sentence and c.role is Role.RANGE]
        if any(token_of(letter.value.name) == other.sides[len(other.sides) // 3].head for other in beside):
            return True
        if letter in argument_letters(link) and clause in self.argument.parts.hypotheses:
            return letter in self.mere_arguments
        return letter in index_letters(link) and letter.value.name in INDEX_LETTERS

    @cached_property
    def mere_arguments(self) -> set[Expr]:
        """The letters that the statement only ever puts into functions, as s in `0 <= V(s) <= 1`."""
        clauses = [clause for block in self.argument.statements for clause in block.clauses]
        links = [link for clause in clauses for link in self.notation.links(clause) if link]
        mentioned = {clause.sides[0].latex for clause in clauses}
        used = {part for link in links for part in beyond_arguments(link)}
        found = {p for link in links for p in argument_letters(link) - used if "_" not in p.value.name}
        return {letter for letter in found if token_of(letter.value.name) not in mentioned}

    def of_line(self, line: Line) -> Iterator[Fact]:
        """Each link of the line's chain, and the chain from end to end."""
        clause, notation = line.clause, self.notation
        links = notation.links(clause)
        if line.foreign and clause.formula.block.kind is Kind.PROOF and clause.role is Role.DEFINITION:
            links = links[:1]
        conditions = self.conditions(line)
        if conditions is None:
            return
        chain = whole_chain(clause)
        bodies = [(link, self._latex(clause, at, at + 1)) for at, link in enumerate(links)]
        bodies.insert(0, (end_to_end(links), self._latex(clause, 0, len(links))))
        if len(chain) > 1:
            whole = end_to_end([link for part in chain for link in notation.links(part)])
            bodies.insert(
                0, (whole, rf"{chain[0].sides[0].latex} \dots {clause.signs[-1].text} {clause.sides[-1].latex}")
            )
        for body, latex in bodies:
            if body is not None:
                yield from self.general(Fact(body, conditions, (), line, latex))

    @staticmethod
    def _latex(clause: Clause, first: int, last: int) -> str:
        signs = [sign.text for sign in clause.signs[first:last]]
        sign = next((sign for sign in signs if sign != "="), "=")
        return f"{clause.sides[first].latex} {sign} {clause.sides[last].latex}"

    def conditions(self, line: Line) -> tuple[Expr, ...] | None:
        """None if the line holds only in a case that cannot be read. Citing a lemma vouches for what cannot."""
        is_lemma = line.foreign and line.clause.formula.block.kind is Kind.STATEMENT
        found: list[Expr] = []
        for clause in line.conditions:
            links = self.notation.links(clause)
            if (not links and clause.role is Role.CASE) or (
                None in links and not is_lemma and not _is_idle(clause, line.clause)
            ):
                return None
            readable = [link for link in links if link and link.kind not in ("drawn", "optimal")]
            if not _is_idle(clause, line.clause):
                found += [
                    link for link in readable if not (is_lemma and _is_sign(link) and clause.role is not Role.CASE)
                ]
        return tuple(found)

    def general(self, fact: Fact) -> Iterator[Fact]:
        body, line = fact.body, fact.line
        if body.kind == "optimal":
            best, rival, ranges, _, feasible = body.parts
            for found in self.general(fact._replace(body=best)):
                general = tuple(dict.fromkeys((*found.general, rival)))
                yield found._replace(general=general, conditions=(*found.conditions, ranges))
            yield from self.general(fact._replace(body=feasible)) if feasible != TRUE else ()
            return
        letters = sorted(self._general_letters(fact), key=repr)
        conditions = list(fact.conditions)
        for clause, link in self.restrictions if not line.foreign and line.rank != Rank.SUPPOSED else ():
            restricted = [letter for letter in letters if letter in free_letters(link)]
            is_earlier = clause.start < line.clause.start and link.kind not in ("drawn", "optimal")
            if is_earlier and not all(self._is_universal(clause, link, letter) for letter in restricted):
                conditions.append(link)
        yield fact._replace(general=tuple(letters), conditions=tuple(dict.fromkeys(conditions)))

    def simplified(self, fact: Fact) -> Fact | None:
        """Without the conditions that are in force or go without saying. None if one plainly fails."""
        if any(part.kind == "/" and part.parts[1] == numeral(0) for part in walk(fact.body)):
            return None
        in_force = {part for _, link in self.restrictions for part in _conjuncts(link)}
        kept = []
        for condition in dict.fromkeys(part for whole in fact.conditions for part in _conjuncts(whole)):
            is_general = not free_letters(condition).isdisjoint(fact.general)
            verdict = _evident(condition)
            if verdict is False:
                return None
            is_usual = (fact.line.foreign or fact.line.rank == Rank.SUPPOSED) and _is_index_range(condition, fact.body)
            if not verdict and (is_general or not (condition in in_force or is_usual)):
                kept.append(condition)
        return fact._replace(conditions=tuple(kept))

    def _general_letters(self, fact: Fact) -> set[Expr]:
        body, line, clause = fact.body, fact.line, fact.line.clause
        free = free_letters(body)
        is_condition = clause.role in (Role.CASE, Role.RANGE) and clause.formula.block.kind is not Kind.DEFINITION
        if is_condition or any(part.value.is_hidden for part in occurrences(body)):
            return set()
        explicit = {found for condition in line.conditions for found in self._introduced(condition, line)}
        indices = {letter for letter in index_letters(body) if letter.value.name in INDEX_LETTERS}
        if clause in self.active or (clause.role is Role.DEFINITION and clause.has_defining_form):
            implicit = {letter for letter in free if self._is_universal(clause, body, letter)}
        elif clause.formula.block.kind is Kind.PROOF or not line.foreign:
            spoken_of = {token for other in self.argument.parts.hypotheses + self.active for token in other.letters}
            points = {p for p in self._points(body) if token_of(p.value.name) not in spoken_of and not line.foreign}
            points = {p for p in points if self.notation.sorts.of(p) == VECTOR or p.value.letter in ("x", "theta")}
            is_value = fact.defined and body.parts[1].kind == "number" and not clause.formula.displayed
            implicit = set() if is_value else {letter for letter in indices if letter.value.name.islower()} | points
        else:
            implicit = indices | self._points(body)
        if fact.defined and (clause.role is not Role.CLAIM or clause.formula.block.kind is not Kind.PROOF):
            free &= free_letters(fact.defined)
        elif fact.defined:
            implicit &= free_letters(fact.defined)
        return (explicit | (implicit if line.foreign else implicit - self.fixed)) & free

    def _points(self, body: Expr) -> set[Expr]:
        """The plain letters at which functions are taken, if nothing singles them out."""
        drawn = {p for part in walk(body) if part.kind == "taken over" for p in free_letters(part)}
        defined = {link.parts[0] for _, link in self.restrictions if link.kind == "relation" and link.value == "="}
        plain = {p for p in argument_letters(body) if p.value.name.partition("_")[2] in ("", "bf", "prime")}
        return {p for p in plain - drawn - defined if not p.value.name[0].isupper()}

    def _introduced(self, condition: Clause, line: Line) -> Iterator[Expr]:
        """The letters that "for all x" or a cited lemma's "let x be in R^d" introduces."""
        is_lemma = line.foreign and line.clause.formula.block.kind is Kind.STATEMENT
        if condition.role is not Role.RANGE and not (is_lemma and condition.is_condition):
            return
        if re.search(r"\b(some|exists?)\b", last_sentence(condition.lead)):
            return
        if not condition.signs:
            found = self.notation.mention(condition)
            yield from [found] if found and is_letter(found) else []
            return
        later = [c for c in line.clause.formula.block.clauses if c.sentence == condition.sentence]
        if any(condition.start < c.start <= line.clause.start and "exist" in c.lead for c in later):
            return  # what exists may depend on this letter
        for link in self.notation.links(condition):
            for part in walk(link) if link else ():
                is_placed = part.kind in ("space", "member") and is_letter(part.parts[0])
                if is_placed and (condition.role is Role.RANGE or part.value == VECTOR):
                    yield part.parts[0]
        subjects = condition.sides[1:-1] or condition.sides[: 1 + (condition.relation(0) == "!=")]
        for side in subjects if condition.role is Role.RANGE and condition.relation(0) != "=" else ():
            if side.head and (found := self.notation.mention(condition, side)) and is_letter(found):
                yield found
