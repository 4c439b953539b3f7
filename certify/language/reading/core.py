"""What every part of reading needs: errors, sorts, names in scope, and the assumptions that notation implies."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ...kernel.errors import Rejected
from ...kernel.logic.functions import applied, at_spaces, match_sort, reduced
from ...kernel.printing import show_sort
from ...kernel.terms import BOOL, END, EXTENDED, REAL, Sort, Term, fits, number, variable
from ..errors import InputError, Source, Span
from ..meanings import (
    OUTCOME,
    OUTCOME_POINT,
    Meaning,
    as_random,
    binder,
    needs_each_null_set,
    parameter_sorts,
    spelled_out,
    surely,
    under,
    unknowns_in,
)
from ..notation import CALLED, CONSTANTS
from ..setting import Setting
from ..signature import library_symbols
from ..tree import Node

ROW = Sort("transposed vec")  # it occurs only inside a product, on the way to an inner or an outer one
_METHODS = {"^": "power", "!": "factorial"} | dict.fromkeys(("+", "-", "*", "/"), "arithmetic")
_METHODS |= dict.fromkeys(("and", "or", "=>", "<=>"), "connective")
_METHODS |= dict.fromkeys(("forall", "exists", "fun"), "binding")
_ADVICE = {
    r"\dots": r"write the sum as \sum_{i=1}^{n}",
    r"\lg": r"write \log_2 or \log_{10}",
    r"\pm": "state the two cases as two formulas",
    "%": r"write 5\% as 0.05",
}


class Core:
    """Turns trees into terms: the method `read_x` reads a node of kind x.

    With a dictionary `free`, an undeclared name becomes a real variable, recorded there. `symbols` are those of the
    library that may be called by name; notation uses the others too.
    """

    def __init__(
        self,
        source: Source,
        names: Mapping[str, Meaning],
        symbols: Mapping[str, Sequence[Term]] | None = None,
        free: dict[str, Term] | None = None,
        setting: Setting | None = None,
    ) -> None:
        self.source, self.names, self.symbols, self.free = source, names, symbols or {}, free
        self.setting = setting or Setting(closed=True)
        self.supplied = self.setting.supplied
        self.provisos: list[Term] = []  # what the comparison being read says as well: that its inverses exist
        self.bound: list[tuple[str, Term]] = []
        self.ends: dict[Term, Term | None] = {}  # the upper limit of each index of a sum
        self.called: set[str] = set()  # the built-ins that were called, whose names no variable may then take
        self.in_event = False

    def error(self, place: Span, message: str, fix: str = "") -> InputError:
        return self.source.error(place.start, message, fix)

    def quote(self, place: Span) -> str:
        text = self.source.quote(place)
        return text if len(text) <= 60 else text[:57] + "..."

    def unknown(self, node: Node, why: str = "", fix: str = "") -> Term:
        """Notation that has no meaning here. A subclass may take it as an unknown function of its parts."""
        raise self.error(node, why or f"cannot read `{self.quote(node)}` here", fix or "give this term a name")

    def doubt(self, node: Node, first: str, second: str) -> None:
        """Notation with two readings. If a subclass returns, the more usual one is taken."""
        raise self.source.two_readings(node.start, first, second)

    @contextmanager
    def located(self, place: Span) -> Iterator[None]:
        """Report at this place whatever the kernel refuses to build."""
        try:
            yield
        except Rejected as why:
            raise self.error(place, str(why)) from None

    def read(self, node: Node, wanted: Sort | None = None) -> Term:
        """A whole formula or term, which must fit the sort `wanted` if one is given."""
        with self.located(node):
            term = self.checked(node, wanted)
            if term.sort == ROW:
                raise self.error(node, f"`{self.quote(node)}` is a row, which can only be multiplied")
            if term.sort == BOOL and needs_each_null_set(term):
                self.doubt(node, "almost surely for all values at once", "for each value almost surely")
            if term.sort == BOOL:
                return surely(term)
            return as_random(term) if OUTCOME_POINT in term.free else term

    def term(self, node: Node, wanted: Sort | None = None) -> Term:
        """The term; `wanted` only guides the choice of sorts that the text leaves open."""
        term: Term = getattr(self, f"read_{_METHODS.get(node.kind, node.kind)}")(node, wanted)
        return term

    def checked(self, node: Node, wanted: Sort | None) -> Term:
        term = self.term(node, wanted)
        return term if wanted is None else self.fitted(node, term, wanted)

    def fitted(self, node: Node, term: Term, wanted: Sort) -> Term:
        if fits(term.sort, wanted):
            return term
        if wanted.name == "->" and wanted.args[0] == OUTCOME and term.sort.name != "->":
            return as_random(self.fitted(node, term, wanted.args[1]))
        if term is number(0) and wanted.name in ("vec", "mat"):
            return next(zero for zero in library_symbols()["zero"] if zero.sort == wanted)
        if wanted == BOOL:
            raise self.error(node, f"`{self.quote(node)}` is not a formula", "compare it with something: <, <=, =, >=")
        if term.sort in (EXTENDED, END):
            fix = "bound it by a real number t, as in `... <= t`, and compute with t"
            raise self.error(node, f"`{self.quote(node)}` may be infinite, so it can only be compared", fix)
        found = "a formula" if term.sort == BOOL else f"of sort {show_sort(term.sort)}"
        fix = "give the variable its sort, as in `forall u : vec: ...`" if "#" in repr(term)[:80] else ""
        raise self.error(node, f"`{self.quote(node)}` is {found}, but {show_sort(wanted)} is needed here", fix)

    def real(self, node: Node) -> Term:
        return self.checked(node, REAL)

    def read_term(self, node: Node, wanted: Sort | None) -> Term:
        """A node that holds a term which has been read already."""
        term: Term = node.value
        return term

    def read_number(self, node: Node, wanted: Sort | None) -> Term:
        return number(node.value)

    def read_doubt(self, node: Node, wanted: Sort | None) -> Term:
        self.doubt(node, *node.value)
        return self.term(node.parts[0], wanted)

    def read_opaque(self, node: Node, wanted: Sort | None) -> Term:
        shown = node.value if node.value.startswith("\\") and " " not in node.value else self.quote(node)
        fix = _ADVICE.get(node.value, "expand your own macros, and give other terms a name")
        return self.unknown(node, f"cannot read `{shown}` here", fix)

    def read_fault(self, node: Node, wanted: Sort | None) -> Term:
        return self.unknown(node, *node.value)

    def read_nothing(self, node: Node, wanted: Sort | None) -> Term:
        raise self.error(node, "a term is missing here")

    def read_typed(self, node: Node, wanted: Sort | None) -> Term:
        raise self.error(node, "only the variable of a binder has a sort here")

    def read_given(self, node: Node, wanted: Sort | None) -> Term:
        return self.unknown(node, fix="a condition stands inside an expectation or a probability")

    def declared(self, name: str) -> Meaning | None:
        for spelling, var in reversed(self.bound):
            if spelling == name:
                return var
        if name in self.names:
            return self.names[name]
        if self.free and name in self.free:
            return self.free[name]
        if name in CALLED or name in CONSTANTS or name in self.symbols:
            return None
        for spelling, meaning in (*reversed(self.bound), *self.names.items(), *(self.free or {}).items()):
            if not (name + spelling).isascii() and spelled_out(spelling) == spelled_out(name):
                return meaning
        return None

    def introduce(self, name: str, sort: Sort) -> Term:
        """A variable that no text can spell, so that no abbreviation is captured by it."""
        self.bound.append((name, variable(f"{name}#{len(self.bound)}", sort)))
        self.ends.pop(self.bound[-1][1], None)
        return self.bound[-1][1]

    @contextmanager
    def scope(self) -> Iterator[list[Term]]:
        """A stretch with variables of its own. What is assumed in it is assumed for all their values that meet the
        guards, which the caller adds to the list that this gives."""
        depth, guards = len(self.bound), list[Term]()
        starts = [(formulas, len(formulas)) for formulas in (self.supplied, self.provisos)]
        try:
            yield guards
        finally:
            variables = [var for _, var in self.bound[depth:]]
            del self.bound[depth:]
            for formulas, start in starts:
                formulas[start:] = [_for_all(variables, guards, formula) for formula in formulas[start:]]

    def supply(self, formula: Term) -> None:
        """Assume something that the notation implies."""
        if not self.setting.closed:
            self.supplied.append(surely(formula))

    def implied(self, node: Node, key: Hashable, stem: str, sort: Sort) -> Term:
        """A variable that the notation implies."""
        if self.setting.closed:
            fix = "write it with the library's symbols, or move it into the theorem"
            raise self.error(node, f"`{self.quote(node)}` needs a variable that a lemma does not have", fix)
        return self.setting.variable(key, stem, sort)

    def symbol(self, name: str, *args: Term) -> Term:
        """The library's symbol of this name that takes these arguments, applied to them."""
        for symbol in self.symbols.get(name, ()):
            if (term := _applied_to(symbol, args)) is not None:
                return term
        for symbol in library_symbols()[name]:
            if (term := _applied_to(symbol, args)) is not None:
                return term
        raise Rejected(f"`{name}` does not apply to {' and '.join(show_sort(arg.sort) for arg in args)}")


def at_outcome(term: Term) -> Term:
    """A random variable as a term of its values' sort; any other term as it is."""
    if term.sort.name == "->" and term.sort.args[0] == OUTCOME:
        return reduced(applied(term, OUTCOME_POINT))
    return term


def _applied_to(symbol: Term, args: Sequence[Term]) -> Term | None:
    spaces: dict[str, Sort] = {}
    for pattern, arg in zip(parameter_sorts(symbol)[0], args, strict=False):
        found = arg.sort
        while unknowns_in(pattern) and pattern.name == found.name == "->":
            match_sort(pattern.args[0], found.args[0], spaces)
            pattern, found = pattern.args[1], found.args[1]
        if unknowns_in(pattern):
            match_sort(pattern, found, spaces)
    symbol = at_spaces(symbol, spaces)
    if all(fits(arg.sort, sort) for sort, arg in zip(parameter_sorts(symbol)[0], args, strict=False)):
        return applied(symbol, *args)
    return None


def _for_all(variables: Sequence[Term], guards: Sequence[Term], formula: Term) -> Term:
    if variables and formula.free.isdisjoint(variables):
        return formula
    formula = under([guard for guard in guards if OUTCOME_POINT not in guard.free], formula)
    for var in reversed(variables):
        formula = binder("forall", var, formula) if var in formula.free else formula
    return formula
