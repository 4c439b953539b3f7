"""What a theorem says, and the conditions under which that is well formed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..errors import require
from ..printing import is_name, show_sort
from ..scalar import defined
from ..sorts import ORDERED, is_space
from ..terms import BINDERS, BOOL, TRUE, Claim, Sort, Term, make, substitute, subterms
from .functions import match_sort

# An assumption or a citation is a hypothesis. A condition is owed by a constant. `refute` marks a claim meant to fail.
KINDS = ("assume", "cite", "have", "conclude", "condition", "refute")


class Line(NamedTuple):
    kind: str
    formula: Term
    local: tuple[Term, ...] = ()  # the hypotheses of the blocks around a `have`
    label: str = ""
    source: str = ""  # of a citation


class Constant(NamedTuple):
    variable: Term
    value: Term | None  # in its parameters and earlier constants; None until it is derived
    parameters: tuple[Term, ...] = ()
    derived: bool = False


class Statement(NamedTuple):
    """A theorem, a lemma or a gap. Constants appear in the lines as variables."""

    title: str
    variables: tuple[Term, ...]
    constants: tuple[Constant, ...]
    lines: tuple[Line, ...]


class Reference(NamedTuple):
    """A lemma that is taken on trust: one of the bundled library's base, or else a citation."""

    name: str
    statement: Term
    source: str
    base: bool = False


class Library(NamedTuple):
    """All that is trusted besides the kernel."""

    sorts: Mapping[str, int] = {}  # each with its number of arguments
    symbols: tuple[Term, ...] = ()
    lemmas: Mapping[Term, Reference] = {}  # by statement, without the names of bound variables


def constant_values(statement: Statement) -> dict[Term, Term]:
    """Each constant's value with the earlier ones put in. It depends on no variable but the constant's parameters."""
    values: dict[Term, Term] = {}
    for var, formula, parameters, _ in statement.constants:
        require(formula is not None, f"the constant {var.name} has no value")
        value = values[var] = substitute(formula or var, values)
        require(set(parameters) <= set(statement.variables), f"a parameter of {var.name} is not a fixed variable")
        require(value.free <= set(parameters), f"the constant {var.name} depends on more than it declares")
    return values


def definitions_owed(statement: Statement) -> list[Claim]:
    """For each constant, the claim that its value is defined.

    A hypothesis grants that its own terms are defined, so it is used only if it mentions neither that constant nor a
    later one. A citation grants no such thing: it is used only where it is defined.
    """
    values, claims = constant_values(statement), []
    pending = set(values)
    for var, value in values.items():
        hypotheses = []
        for line in statement.lines:
            if line.kind in ("assume", "cite") and pending.isdisjoint(line.formula.free):
                formula = substitute(line.formula, values)
                guarded = line.kind == "cite" and defined(formula) is not TRUE
                hypotheses.append(make("implies", defined(formula), formula) if guarded else formula)
        claims.append(Claim(tuple(hypotheses), defined(value)))
        pending.remove(var)
    return claims


def derived_in(term: Term, constants: tuple[Constant, ...]) -> set[Term]:
    """The derived constants that a term mentions, also through the values of other constants."""
    found = set(term.free)
    for constant in reversed(constants):
        if constant.variable in found and constant.value is not None:
            found |= constant.value.free
    return {constant.variable for constant in constants if constant.derived and constant.variable in found}


def _require_sort(sort: Sort, library: Library) -> None:
    if sort.name == "->" or sort in (*ORDERED, BOOL):
        known = True
    elif sort.name.startswith("'"):
        known = not sort.args and is_name(sort.name[1:])
    else:
        known = library.sorts.get(sort.name) == len(sort.args) and is_space(sort)
    require(known, f"there is no sort {show_sort(sort)!r}")
    for arg in sort.args:
        _require_sort(arg, library)


def require_readable(terms: list[Term], library: Library) -> None:
    """Every name and symbol means what a reader of the printed statement takes it to mean."""
    for term in subterms(*terms):
        if term.op in BINDERS or term.op in ("var", "symbol"):
            _require_sort(term.data[1], library)
        require(term.op != "var" or is_name(term.name), "a variable's name is not a name")
        if term.op == "symbol":
            schemes = [symbol.sort for symbol in library.symbols if symbol.name == term.name]
            require(any(match_sort(s, term.sort, {}) for s in schemes), f"the library has no such {term.name!r}")


def check_statement(statement: Statement, library: Library) -> None:
    """Reject a statement that could be printed as one thing and mean another."""
    declared = [*statement.variables, *(constant.variable for constant in statement.constants)]
    require(all(var.op == "var" for var in declared), "only a variable can be declared")
    require(len({var.name for var in declared}) == len(declared), "a name is declared twice")
    known, terms = set(declared), [*declared, *(c.value for c in statement.constants if c.value is not None)]
    require(statement.title.isprintable(), "a title holds a control character")
    for kind, formula, local, label, source in statement.lines:
        require(kind in KINDS and source.isprintable(), "a line is malformed")
        require(not label or is_name(label), "a label is not a name")
        require(all(f.sort == BOOL and not f.loose for f in (formula, *local)), "a line must be a closed formula")
        require(kind == "have" or (not local and formula.free <= known), "a local name or hypothesis leaves its block")
        if kind == "cite":
            rest, given = formula, set()
            while rest.op in ("forall", "implies"):
                given |= derived_in(rest.args[0], statement.constants) if rest.op == "implies" else set()
                rest = rest.args[-1]
            require(derived_in(rest, statement.constants) <= given, "a derived constant tunes a citation")
        terms += [formula, *local]
    require_readable(terms, library)
