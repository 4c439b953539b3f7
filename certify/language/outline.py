"""A proof as it has been read: the kernel's statement, and the tree of items that says how to go about proving it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..kernel.logic.statement import Statement
from ..kernel.terms import Sort, Term

if TYPE_CHECKING:
    from .modules import Lemma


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
