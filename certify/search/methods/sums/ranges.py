"""Changing the range of a sum: splitting it, reversing it, and swapping the order of a double sum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from ....algebra.building import plus
from ....algebra.convert import tidy
from ....algebra.polys import collect
from ....kernel.logic.functions import spine
from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, SCALARS, Term, bind, body_at, make, number, subterms
from ..reasoner import Reasoner
from .expansion import Expansion
from .shapes import body_of, difference, families, find, function, replaced
from .steps import Known, concluded, glance
from .summation import moved


def splits(reasoner: Reasoner, sums: Sequence[Term], known: Known) -> Iterator[Fact]:
    """Equations that cut a sum where the range of a like sum ends."""
    for long, short in permutations(sums, 2):
        (low, high), (first, last) = long.args[1:], short.args[1:]
        if families(long) and not families(long) & families(short):
            continue
        if difference(last, high) is None and difference(first, low) is not None:
            middle = last
        elif difference(first, low) is None:
            middle = moved(first, -1)
        else:
            continue
        inside = make("and", make("le", make("sub", low, number(1)), middle), make("le", middle, high))
        if long.sort in (*SCALARS, VEC) and difference(middle, high) != 0 and glance(reasoner, inside, known):
            name = "vector_sum_split" if long.sort == VEC else "sum_split"
            if fact := reasoner.lemma(name, body_of(long), low, middle, high, known=known):
                yield fact


def reversals(reasoner: Reasoner, sums: Sequence[Term], known: Known) -> Iterator[Fact]:
    """Equations that run through a sum backwards, where another of its length may be that."""
    for one, other in permutations([t for t in sums if t.sort in SCALARS], 2):
        (low, high), (first, last) = one.args[1:], other.args[1:]
        if difference(plus(high, first), plus(last, low)) != 0 or not _descends(one) or _descends(other):
            continue
        if fact := reasoner.lemma("sum_reverse", body_of(one), low, high, tidy(plus(high, first)), known=known):
            yield fact


def _descends(total: Term) -> bool:
    """Whether the index is subtracted in the argument of an unknown function."""

    def visit(t: Term, argument: bool) -> bool:
        if argument and any(u.op == "sub" and u.sort == INTEGER and u.args[1].loose for u in subterms(t)):
            return True
        return any(visit(arg, t.op == "apply" and spine(t)[0].op == "var") for arg in t.args if arg.loose)

    return visit(total.args[0], False)


def swaps(reasoner: Reasoner, sums: Sequence[Term], known: Known) -> Iterator[Fact]:
    """Equations that swap the order of a double sum, over a rectangle or a triangle."""
    for outer in sums:
        i = reasoner.fresh(outer.name, INTEGER, known, outer)
        body, (low, high) = body_at(outer, i), outer.args[1:]
        inner = find(lambda t: t.op == "sum" and i in t.free, body)  # noqa: B023
        if outer.sort not in SCALARS or len(inner) != 1 or inner[0].sort not in SCALARS:
            continue
        j = reasoner.fresh(inner[0].name, INTEGER, known, outer, i)
        first, last = inner[0].args[1:]
        expansion = Expansion()
        (name,) = expansion.poly(inner[0]).variables
        if not collect(expansion.poly(body), name).keys() <= {((name, 1),)}:
            continue
        term = replaced(body, inner[0], body_at(inner[0], j))  # any factor goes inside
        f, lag = function(i, function(j, term)), difference(i, last)
        if i not in first.free | last.free:
            swapped = reasoner.lemma("sum_swap", f, low, high, first, last, known=known)
        elif i not in first.free and isinstance(lag, int):
            swapped = reasoner.lemma("sum_swap_triangle", f, first, high, number(lag), known=known)
            swapped = swapped and reasoner.tidied(swapped)
        else:
            continue
        double = bind("sum", i, bind("sum", j, term, first, last), low, high)
        if swapped and double.plain is not swapped.formula.args[0].plain:
            same = reasoner.prove(make("eq", double, swapped.formula.args[0]), known)
            swapped = same and concluded(reasoner, make("eq", double, swapped.formula.args[1]), [same, swapped], known)
        if swapped and double.plain is not outer.plain:
            same = reasoner.prove(make("eq", outer, double), known)
            swapped = same and concluded(reasoner, make("eq", outer, swapped.formula.args[1]), [same, swapped], known)
        if swapped:
            yield swapped
