"""What the formulas of one claim or one theorem share, though none of them states it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ..kernel.terms import Sort, Term, variable
from .tree import Node


class Order(NamedTuple):
    """The constant that an order such as ≲ hides, and the variables on which it may depend."""

    constant: Term
    parameters: tuple[Term, ...]


class Setting:
    """A `closed` setting, such as a lemma's, has no variables of its own and assumes nothing."""

    def __init__(self, taken: Iterable[str] = (), closed: bool = False, is_claim: bool = False) -> None:
        self.taken, self.closed, self.is_claim = set(taken), closed, is_claim
        self.made: dict[Hashable, Term] = {}  # the variables that the notation implies, such as the law
        self.supplied: list[Term] = []  # the assumptions that it implies, such as that an expectation exists
        self.orders: list[Order] = []
        self.spelled: dict[str, str] = {}  # each declared name that LaTeX has used, and the symbol that stood for it
        self.sizes: list[Term] = []  # the dimensions that the user names
        self.dimension: Term | None = None  # once a formula needs it

        # Only a claim is surveyed before it is read, so only a claim has these.
        self.stated: list[Term] = []  # its assumptions, as far as they have been read
        self.hypotheses: list[Term] = []  # its assumptions, once its goal is being read
        self.numbers: set[str] = set()  # the names that stand somewhere as a number, and not before a bracket
        self.functions: set[str] = set()  # those that stand before different brackets, and never alone
        self.unbound: set[str] = set()  # those that stand somewhere outside every binder of their name
        self.named_sizes: list[tuple[int, Node]] = []  # the d of each R^d, with the position of its formula
        self.last_indices: list[Node] = []  # the upper limits of the sums from 1

    def variable(self, key: Hashable, stem: str, sort: Sort) -> Term:
        """The one variable for this key, under a name that the user does not have."""
        if key not in self.made:
            name, count = stem, 0
            while name in self.taken:
                count += 1
                name = f"{stem}_{count}"
            self.taken.add(name)
            self.made[key] = variable(name, sort)
        return self.made[key]
