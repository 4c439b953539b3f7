"""Sorted terms and formulas, shared so that equal terms are one object.

Binders use de Bruijn indices. A binder keeps its variable's name for printing only: two terms mean the same
up to those names when `a.plain is b.plain`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from threading import RLock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from flint import fmpq

from . import operators
from .errors import Rejected, TooLarge, require
from .formulas import Formula
from .operators import bound_arguments as bound_arguments
from .sorts import BOOL as BOOL
from .sorts import END as END
from .sorts import EXTENDED as EXTENDED
from .sorts import INTEGER as INTEGER
from .sorts import ORDERED, is_space
from .sorts import REAL as REAL
from .sorts import SCALARS as SCALARS
from .sorts import Sort as Sort
from .sorts import arrow as arrow
from .sorts import fits as fits

MAX_DEPTH = 600
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))  # a few frames for each level of the deepest term


UNARY = frozenset(op for op, row in operators.FUNCTIONS.items() if row.arity == 1)
BINARY = frozenset(op for op, row in operators.FUNCTIONS.items() if row.arity == 2)
RELATIONS = frozenset({"lt", "le", "gt", "ge", "eq", "ne"})
CONNECTIVES = frozenset({"and", "or", "implies"})  # read left to right: the left side guards the right
QUANTIFIERS = frozenset({"forall", "exists"})
BINDERS = frozenset(operators.BINDERS)
_CONSTANTS = {"e": REAL, "pi": REAL, "true": BOOL, "false": BOOL, "infinity": END, "minus_infinity": END}
_ARITY = (
    dict.fromkeys(("num", "var", "bound", "symbol", *_CONSTANTS), 0)
    | dict.fromkeys(UNARY | {"not"}, 1)
    | dict.fromkeys(BINARY | RELATIONS | CONNECTIVES | {"apply"}, 2)
    | {op: 1 + len(row.others) for op, row in operators.BINDERS.items()}
)


class Term:
    """Build one with `make`. Its `data` is an fmpq for `num`; (name, sort) for `var`, `symbol` and binders;
    (index, sort) for `bound`; else None."""

    __slots__ = ("__weakref__", "_plain", "args", "data", "depth", "free", "loose", "op", "quantified", "sort")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    free: frozenset[Term]  # the variables that occur
    loose: frozenset[tuple[int, Sort]]  # the indices whose binder lies outside this term
    depth: int
    quantified: bool
    _plain: Term | None

    @property
    def name(self) -> str:
        return str(self.data[0])

    @property
    def plain(self) -> Term:
        """This term with its binders' names erased."""
        return self._plain or self

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[Any, ...]]:
        return _make, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        if self.args:
            return f"{self.op}({', '.join(map(repr, self.args))})"
        return self.op if self.data is None else str(self.data) if self.op == "num" else self.name


_shared: WeakValueDictionary[tuple[str, tuple[Term, ...], Any], Term] = WeakValueDictionary()
_sharing = RLock()


def _sort_of_binder(op: str, args: tuple[Term, ...], sort: Sort) -> Sort:
    row, (body, *others) = operators.BINDERS[op], args
    if row.variable != "any":
        allowed = is_space(sort) if row.variable == "space" else sort in row.variable
        require(
            allowed, f"`{op}` runs over integers" if row.variable == (INTEGER,) else f"`{op}` cannot bind this sort"
        )
    needs = "formulas" if op in QUANTIFIERS else "real numbers"
    require(row.body == "any" or body.sort in row.body, f"`{op}` needs {needs}")
    for arg, wanted in zip(others, row.others, strict=True):
        require(fits(arg.sort, wanted), f"`{op}` needs {'a formula as its range' if wanted == BOOL else needs}")
    if row.region == "below" and sort == INTEGER:
        require(others[0].op == "infinity", "an integer can tend only to infinity")
    if row.value == "function":
        return arrow(sort, body.sort)
    return body.sort if row.value == "body" else row.value


def _sort_of_function(op: str, args: tuple[Term, ...]) -> Sort:
    require(all(arg.sort in SCALARS for arg in args), f"`{op}` needs real numbers")
    of_integers = all(arg.sort == INTEGER for arg in args)
    match operators.FUNCTIONS[op].sort:
        case "real":
            return REAL
        case "integer":
            return INTEGER
        case "keeps_integers":
            return INTEGER if of_integers else REAL
        case "power":
            return INTEGER if of_integers and args[1].op == "num" and args[1].data >= 0 else REAL


def _sort_of(op: str, args: tuple[Term, ...], data: Any) -> Sort:
    sorts = [arg.sort for arg in args]
    if op == "num":
        return INTEGER if data.q == 1 else REAL
    if not args:
        return _CONSTANTS[op] if op in _CONSTANTS else data[1]
    if op in CONNECTIVES or op == "not":
        require(all(sort == BOOL for sort in sorts), f"`{op}` needs formulas")
        return BOOL
    # A quantifier inside a term could define a set that is not measurable.
    require(op in QUANTIFIERS or not any(arg.quantified for arg in args), "a term cannot hold a quantifier")
    if op in BINDERS:
        return _sort_of_binder(op, args, data[1])
    if op == "apply":
        require(sorts[0].name == "->" and fits(sorts[1], sorts[0].args[0]), "the argument is of the wrong sort")
        return sorts[0].args[1]
    if op in RELATIONS:
        ordered = all(sort in ORDERED for sort in sorts)
        alike = sorts[0] == sorts[1] and is_space(sorts[0])  # equality of functions is not measurable
        require(ordered or (op in ("eq", "ne") and alike), "these cannot be compared")
        return BOOL
    return _sort_of_function(op, args)


def _new(op: str, args: tuple[Term, ...], data: Any) -> Term:
    if _ARITY.get(op) != len(args):
        raise Rejected(f"there is no operation `{op}` with {len(args)} arguments")
    require((data is not None) == (op in BINDERS or op in ("num", "var", "bound", "symbol")), f"malformed `{op}`")
    require(op != "bound" or data[0] >= 0, "an index cannot be negative")
    term = Term()
    term.op, term.args, term.data, term.sort = op, args, data, _sort_of(op, args, data)
    term.free = frozenset([term] if op == "var" else ())
    term.loose = frozenset([data] if op == "bound" else ())
    term.depth, term.quantified, term._plain = 0, op in QUANTIFIERS, None
    has_names = op in BINDERS and data[0] != ""
    bound = bound_arguments(op)
    for position, arg in enumerate(args):
        loose = arg.loose
        if position < bound:
            require(all(sort == data[1] for i, sort in loose if i == 0), "a bound variable has two sorts")
            loose = frozenset((i - 1, sort) for i, sort in loose if i)
        term.free, term.loose = term.free | arg.free, term.loose | loose
        term.depth = max(term.depth, arg.depth + 1)
        term.quantified |= arg.quantified
        has_names |= arg._plain is not None
    if term.depth > MAX_DEPTH:
        raise TooLarge(f"a formula may nest at most {MAX_DEPTH} operations")
    if has_names:
        term._plain = _make(op, tuple(a.plain for a in args), ("", data[1]) if op in BINDERS else data)
    return term


def _make(op: str, args: tuple[Term, ...], data: Any) -> Term:
    key = (op, args, (data.p, data.q) if op == "num" else data)
    term = _shared.get(key)
    if term is None:
        term = _new(op, args, data)
        with _sharing:  # two objects for one variable would let it pass for a new one
            term = _shared.setdefault(key, term)
    return term


def make(op: str, *args: Term, data: Any = None) -> Term:
    """The term `op(args)`, if it is well sorted."""
    return _make(op, args, data)


def number(value: int | fmpq) -> Term:
    return make("num", data=fmpq(value))


def term_of(formula: Formula | int, *args: Term) -> Term:
    """A formula of the table of operators, at these arguments."""

    def numeral(q: int | Fraction) -> Term:
        return number(fmpq(q.numerator, q.denominator))

    return formula.read(args, numeral, make) if isinstance(formula, Formula) else number(formula)


def variable(name: str, sort: Sort = REAL) -> Term:
    return make("var", data=(name, sort))


TRUE, FALSE = make("true"), make("false")
INFINITY, MINUS_INFINITY = make("infinity"), make("minus_infinity")


def conjunction(*parts: Term) -> Term:
    """The parts joined by `and`, in order, as a balanced tree."""
    if len(parts) < 2:
        return parts[0] if parts else TRUE
    half = (len(parts) + 1) // 2
    return make("and", conjunction(*parts[:half]), conjunction(*parts[half:]))


def conjuncts(formula: Term) -> list[Term]:
    """The parts that `and` joins, in order."""
    if formula.op != "and":
        return [formula]
    return [part for side in formula.args for part in conjuncts(side)]


def subterms(*terms: Term) -> list[Term]:
    """Every distinct subterm, each after its own subterms."""
    seen: dict[Term, None] = {}

    def visit(t: Term) -> None:
        if t not in seen:
            for arg in t.args:
                visit(arg)
            seen[t] = None

    for term in terms:
        visit(term)
    return list(seen)


def rewrite(term: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """Replace, from the top, each subterm for which `change(subterm, binders above it)` gives a term."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(t: Term, binders: int) -> Term:
        if (t, binders) not in done:
            bound = bound_arguments(t.op)
            done[t, binders] = change(t, binders) or _make(
                t.op, tuple([visit(a, binders + (i < bound)) for i, a in enumerate(t.args)]), t.data
            )
        return done[t, binders]

    return visit(term, 0)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put values for variables, all at once. No capture is possible, because the values have no loose index."""
    for var in term.free & values.keys():
        require(fits(values[var].sort, var.sort) and not values[var].loose, f"{var.name} gets a value of another sort")
    return rewrite(term, lambda t, _: t if t.free.isdisjoint(values) else values.get(t))


def bind(op: str, var: Term, body: Term, *others: Term) -> Term:
    """The binder `op` over `var`, such as `bind("sum", i, term, low, high)` or `bind("sup", x, term, range)`."""
    args, bound = (body, *others), bound_arguments(op)
    closed = not any(arg.loose for arg in args[:bound])
    require(var.op == "var" and closed, "only a variable of a closed body can be bound")

    def index(t: Term, binders: int) -> Term | None:
        if t is var:
            return make("bound", data=(binders, var.sort))
        return None if var in t.free else t

    return make(op, *(rewrite(arg, index) for arg in args[:bound]), *args[bound:], data=var.data)


def body_at(binder: Term, value: Term, position: int = 0) -> Term:
    """The body of a binder with `value` for its variable. With `position` 1, the range of an extremum."""
    closed = not binder.loose and not value.loose
    require(0 <= position < bound_arguments(binder.op) and closed, "only a closed binder can be opened")
    require(fits(value.sort, binder.data[1]), f"{binder.name or 'the variable'} gets a value of another sort")

    def fill(t: Term, binders: int) -> Term | None:
        if all(i < binders for i, _ in t.loose):
            return t
        return value if t.op == "bound" else None

    return rewrite(binder.args[position], fill)


def arguments_at(binder: Term, value: Term) -> tuple[Term, ...]:
    """All the arguments of a binder with `value` for its variable: `bind(op, x, *arguments_at(t, x))` undoes it."""
    bound = bound_arguments(binder.op)
    return (*(body_at(binder, value, position) for position in range(bound)), *binder.args[bound:])


class Claim(NamedTuple):
    """At every point where all the assumptions are defined and hold, the goal is defined and holds."""

    assumptions: tuple[Term, ...]
    goal: Term

    @property
    def variables(self) -> list[Term]:
        return sorted(self.goal.free.union(*(a.free for a in self.assumptions)), key=lambda v: v.data)
