"""A proof as it has been read: the kernel's statement, and the tree of items that says how to go about proving it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, Protocol

from ..kernel.errors import Rejected
from ..kernel.logic.statement import Line, Statement
from ..kernel.terms import Sort, Term, conjuncts
from .layout import Sentence


class Surroundings(Protocol):
    """What a lemma sees where it is stated."""

    lemmas: dict[str, Lemma]


class Lemma:
    """Its statement and its proof are read only when asked for, because a file uses few of those that it imports."""

    def __init__(self, name: str, sentence: Sentence, scope: Surroundings, read: Callable[[bool], Outline]) -> None:
        """`read` gives its outline, with the proof if it is told True."""
        self.name, self.sentence, self.scope, self._outline = name, sentence, scope, read
        self.role = sentence.keyword  # lemma, routine or rewrite
        self.file, self.line, self.prose = sentence.source.file, sentence.line, "\n".join(sentence.prose)

    def _read(self, proof: bool) -> Outline:
        try:
            return self._outline(proof)
        except Rejected as why:
            raise self.sentence.error(str(why)) from None

    @cached_property
    def stated(self) -> Line:
        return self._read(proof=False).statement.lines[-1]

    @cached_property
    def outline(self) -> Outline:
        outline, core = self._read(proof=True), self.formula
        while core.op == "forall":
            core = core.args[0]
        if self.role == "rewrite" and any(part.op != "eq" for part in conjuncts(core)):
            raise self.sentence.error("a `rewrite` lemma states equations, with no hypothesis", "make it `routine`")
        return outline

    @property
    def formula(self) -> Term:
        return self.stated.formula

    @property
    def source(self) -> str:
        """Where it is taken from, or nothing if it is proved."""
        stated = [self.sentence, *(inner for inner in self.sentence.block if inner.keyword == "conclude")]
        return self.stated.source if any(re.search(r"\bfrom\b", s.text) for s in stated) else ""


class Hint(NamedTuple):
    """One entry of a `by`: a lemma or some facts, with values for the first `forall` variables (None to be found)."""

    name: str
    lemma: Lemma | None = None
    formulas: tuple[Term, ...] = ()
    values: tuple[Term | None, ...] = ()
    spaces: Mapping[str, Sort] = {}


class Item(NamedTuple):
    """One move of a proof. All its terms but `written` have their abbreviations expanded; constants stay variables.

    kind                 what it does                                                 `terms`
    step                 nothing: a heading (`label`) with `prose`
    fix, suppose         opens a `forall` or an `=>`, until the end of its block      the variable, the hypothesis
    assume               states a hypothesis of the theorem
    cite                 owes definedness, then gives a fact                          the locals that it is closed over
    let                  a check, if its value could be undefined                     name, value as written, value
    have, conclude, constant, given, cover, base, goal, lemma, result (a lemma's `conclude`)
                         checks: each proves its line, by its `block` if it has one
    obtain               a check of an `exists`, whose variables it then names        the variables
    case                 `block` runs under a hypothesis and gives implications       those implications' conclusions
    take                 ends a block; its own `block` proves the goal at witnesses   the goal, then the witnesses
    induction            ends a block; its own `block` is the step                    n, its first value, A(n), the goal
    refute, instance     a claim that is meant to fail; a point meeting hypotheses    variables and values in turn
    """

    kind: str
    line: int
    index: int = -1  # type: ignore[assignment]  # of its line in the statement
    written: Term | None = None  # with `let` names as variables
    label: str = ""
    link: int = 0
    hints: tuple[Hint, ...] = ()
    block: tuple[Item, ...] = ()
    terms: tuple[Term, ...] = ()
    prose: str = ""


class Outline(NamedTuple):
    """A theorem, a lemma or a gap."""

    statement: Statement
    items: tuple[Item, ...]
    line: int = 0
    prose: str = ""
    directions: Mapping[Term, str] = {}  # minimize or maximize, for derived constants
    lemmas: tuple[Lemma, ...] = ()  # those that it may use, in the order in which they were stated


def walk(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from walk(item.block)


def leading_variables(formula: Term) -> list[tuple[str, Sort]]:
    """The names and sorts of the `forall` variables of a formula, looking past hypotheses."""
    found = []
    while formula.op in ("forall", "implies"):
        found += [formula.data] if formula.op == "forall" else []
        formula = formula.args[-1]
    return found
