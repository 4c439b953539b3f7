"""Functions and sort variables: applying, reducing and instantiating."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from ..errors import TooLarge, require
from ..sorts import is_space as is_space
from ..terms import BINDERS, Sort, Term, fits, make, rewrite, substitute

MAX_REDUCTION = 200_000  # subterms built while reducing one formula


def applied(head: Term, *args: Term) -> Term:
    for arg in args:
        head = make("apply", head, arg)
    return head


def spine(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """`f(a)(b)` as `f` and `(a, b)`."""
    args: tuple[Term, ...] = ()
    while term.op == "apply":
        term, args = term.args[0], (term.args[1], *args)
    return term, args


def shifted(term: Term, by: int) -> Term:
    """The term moved under `by` more binders, or out of that many."""

    def move(t: Term, binders: int) -> Term | None:
        if not t.loose or max(t.loose)[0] < binders:
            return t
        return make("bound", data=(t.data[0] + by, t.sort)) if t.op == "bound" else None

    return rewrite(term, move) if by and term.loose else term


def filled(body: Term, *values: Term) -> Term:
    """The body of as many binders as there are values, with the values for their variables, outermost first."""

    def fill(t: Term, binders: int) -> Term | None:
        if not t.loose or max(t.loose)[0] < binders:
            return t
        if t.op != "bound":
            return None
        place = t.data[0] - binders
        if place >= len(values):
            return make("bound", data=(t.data[0] - len(values), t.sort))
        value = values[-1 - place]  # index 0 belongs to the innermost binder
        require(fits(value.sort, t.sort), "a variable gets a value of another sort")
        return shifted(value, binders)

    return rewrite(body, fill)


def _eta(t: Term) -> bool:
    """Whether a function is `fun x: f(x)`, with the domain of f."""
    if t.op != "fun" or t.args[0].op != "apply":
        return False
    function, last = t.args[0].args
    return last.op == "bound" and last.data == (0, function.sort.args[0]) and last.data not in function.loose


@lru_cache(maxsize=1 << 16)
def _reducible(t: Term) -> bool:
    return (t.op == "apply" and t.args[0].op == "fun") or _eta(t) or any(map(_reducible, t.args))


def reduced(term: Term) -> Term:
    """Replace each `(fun x: b)(a)` by b at a, and each `fun x: f(x)` by f.

    Wherever the term is defined, the result is defined and has the same value. The converse fails: b may ignore a.
    """
    done: dict[Term, Term] = {}

    def visit(t: Term) -> Term:
        if t in done or not _reducible(t):
            return done.get(t, t)
        if len(done) > MAX_REDUCTION:
            raise TooLarge(f"applying the functions of a formula may take at most {MAX_REDUCTION:,} steps")
        head, args = spine(t)
        values: list[Term] = []
        while head.op == "fun" and len(values) < len(args):
            head, values = head.args[0], [*values, visit(args[len(values)])]
        if values:
            result = visit(applied(filled(head, *values), *args[len(values) :]))
        else:
            result = make(t.op, *map(visit, t.args), data=t.data)
            if _reducible(result):
                result = shifted(result.args[0].args[0], -1) if _eta(result) else visit(result)
        done[t] = result
        return result

    return visit(term)


def instance(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with values for its variables, reduced."""
    return reduced(substitute(term, values))


def sort_at(sort: Sort, spaces: Mapping[str, Sort]) -> Sort:
    if sort.name.startswith("'"):
        return spaces.get(sort.name, sort)
    return Sort(sort.name, tuple(sort_at(arg, spaces) for arg in sort.args))


def match_sort(pattern: Sort, sort: Sort, spaces: dict[str, Sort]) -> bool:
    """Extend `spaces` so that the pattern becomes `sort`, and say whether that is possible."""
    if pattern.name.startswith("'"):
        return is_space(sort) and spaces.setdefault(pattern.name, sort) == sort
    if pattern.name != sort.name or len(pattern.args) != len(sort.args):
        return False
    return all(match_sort(p, s, spaces) for p, s in zip(pattern.args, sort.args, strict=True))


def at_spaces(term: Term, spaces: Mapping[str, Sort]) -> Term:
    """The term with spaces for its sort variables, whose names start with an apostrophe."""
    require(all(map(is_space, spaces.values())), "a sort variable cannot stand for a sort of functions")
    done: dict[Term, Term] = {}

    def visit(t: Term) -> Term:
        if t not in done:
            sorted_data = t.op in BINDERS or t.op in ("var", "bound", "symbol")
            data = (t.data[0], sort_at(t.data[1], spaces)) if sorted_data else t.data
            done[t] = make(t.op, *map(visit, t.args), data=data)
        return done[t]

    return visit(term) if spaces else term
