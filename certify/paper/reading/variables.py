"""The kernel's variables for one link, and the assumptions that its notation presumes."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from certify.kernel.logic.functions import applied, reduced
from certify.kernel.scalar.domains import own_conditions
from certify.kernel.terms import Sort, Term, arrow, conjunction, make, subterms, variable
from certify.language.meanings import binder

from .expressions import Expr, Symbol

_PARTIAL = ("div", "pow", "sqrt", "log", "log2", "gamma", "factorial", "binomial")
# A variable does not take a name that has a meaning in a proof file.
_RESERVED = frozenset({"e", "pi", "E", "Pr", "in", "at", "by", "or", "and", "not", "min", "max", "sum", "exp", "log"})
_RESERVED |= {"dim", "norm", "mean", "inner", "trace", "zero", "unit", "count", "let", "fix", "fun", "from", "with"}


def _has_directly(term: Term, letter: Term) -> bool:
    """Whether the letter occurs other than as an argument of an unknown function."""
    is_open = letter in term.free and term.op != "apply"
    return term is letter or (is_open and any(_has_directly(argument, letter) for argument in term.args))


def for_all(letter: Term, formula: Term) -> Term:
    """For all values at which the formula is defined. To assume `1/t > 0` of t = 0 as well would prove anything."""
    parts = [part for part in subterms(formula) if not part.loose and part.op in _PARTIAL]
    needed = [found for part in parts for found in own_conditions(part) if _has_directly(found, letter)]
    guard = conjunction(*dict.fromkeys(needed))
    return binder("forall", letter, make("implies", guard, formula) if needed else formula)


class Variables:
    def __init__(self) -> None:
        self._made: dict[tuple[Hashable, Sort], Term] = {}
        self._names: set[str] = set()
        self.latex: dict[Term, str] = {}
        self.symbol: dict[Term, Symbol] = {}
        self.unknown: dict[Term, str] = {}  # with the declaration that may explain it
        self.bound: dict[Expr, Term] = {}
        self.open: list[Term] = []  # the variables of the binders around the present place
        self.ranges: dict[Term, Term] = {}  # of those that a sum binds
        self.supplied: list[Term] = []

    def function(self, key: Hashable, name: str, arguments: Sequence[Sort], result: Sort, latex: str) -> Term:
        sort = result
        for argument in reversed(arguments):
            sort = arrow(argument, sort)
        if (key, sort) not in self._made:
            self._made[key, sort] = variable(self._unused(name), sort)
            self.latex[self._made[key, sort]] = latex
        return self._made[key, sort]

    def notation(
        self, key: Hashable, name: str, arguments: Sequence[Term], result: Sort, latex: str, fix: str = ""
    ) -> Term:
        """An unknown function, applied."""
        head = self.function(key, name, [argument.sort for argument in arguments], result, latex)
        self.unknown[head] = fix
        return applied(head, *arguments)

    def _unused(self, name: str) -> str:
        name = "_".join(re.findall("[A-Za-z0-9]+", name))[:30].rstrip("_") or "u"
        name = candidate = name if name[0].isalpha() else f"u_{name}"
        while candidate in self._names or candidate in _RESERVED:
            candidate += "'"
        self._names.add(candidate)
        return candidate

    @contextmanager
    def binding(self, letter: Expr | None, name: str, sort: Sort) -> Iterator[Term]:
        """A variable for a binder, which stands for the letter meanwhile."""
        outer = dict(self.bound)
        fresh = variable(f"{name.partition('#')[0].lstrip(chr(92))}#{len(self.open)}", sort)
        self.open.append(fresh)
        if letter is not None:
            self.bound[letter] = fresh
        try:
            yield fresh
        finally:
            self.ranges.pop(self.open.pop(), None)
            self.bound = outer

    def supply(self, formula: Term) -> None:
        """Presume a formula, for all values of the bound variables in it."""
        formula = reduced(formula)
        for bound in reversed(self.open):
            if bound in formula.free:
                within = self.ranges.get(bound)
                formula = for_all(bound, formula if within is None else make("implies", within, formula))
        self.supplied.append(formula)

    def take_supplied(self) -> tuple[Term, ...]:
        taken, self.supplied = tuple(dict.fromkeys(self.supplied)), []
        return taken
