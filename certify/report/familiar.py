"""A term with the library's constructions in the forms by which a reader knows them. It is only for printing."""

from __future__ import annotations

from certify.kernel.logic.functions import applied, shifted, spine
from certify.kernel.terms import INTEGER, Term, arrow, make, rewrite, subterms

UNIT = "unit!"
_INDEX = make("bound", data=(0, INTEGER))


def _arguments(name: str, count: int, term: Term) -> tuple[Term, ...]:
    """Nothing, unless the term applies that symbol to so many."""
    head, arguments = spine(term)
    return tuple(arguments) if head.op == "symbol" and head.name == name and len(arguments) == count else ()


def _call(name: str, like: Term, *arguments: Term) -> Term:
    sort = like.sort
    for argument in reversed(arguments):
        sort = arrow(argument.sort, sort)
    return applied(make("symbol", data=(name, sort)), *arguments)


def _unit_position(term: Term) -> Term | None:
    """The j of `vector(fun i: indicator(i = j), j)`, which is what `unit(j)` stands for."""
    match _arguments("vector", 2, term):
        case (entries, position) if entries.op == "fun":
            if _arguments("indicator", 1, entries.args[0]) == (make("eq", _INDEX, shifted(position, 1)),):
                return position
    return None


def familiar(term: Term) -> Term:
    """`sq(u)` and `norm(u)^2` are typeset alike, so where a formula has both, the first becomes `inner(u, u)`."""
    squared = {_arguments("norm", 1, part.args[0]) for part in subterms(term) if part.op == "pow"}

    def known(part: Term, _: int) -> Term | None:
        if part.op != "apply":
            return None
        if (vector := _arguments("sq", 1, part)) and vector in squared:
            return _call("inner", part, *[familiar(vector[0])] * 2)
        if position := _unit_position(part):
            return _call(UNIT, part, position)
        match _arguments("matrix", 2, part):
            case (columns, size) if columns.op == "fun" and _unit_position(columns.args[0]) is _INDEX:
                return _call("eye", part, size)
        return None

    return rewrite(term, known)
