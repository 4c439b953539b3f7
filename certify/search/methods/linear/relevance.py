"""Whether a goal is one for the laws of vectors, and which facts bear on it."""

from __future__ import annotations

from collections.abc import Sequence

from ....kernel.logic.rules import Fact
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import SCALARS, Term
from .convexity import PROPERTIES, vector_variables
from .dimensions import is_size_bound
from .equations import is_comparison
from .symbols import SIZES, exposed, is_geometric, name_of

MAX_FACTS = 24  # about vectors and matrices, and as many about numbers
REACH = 3  # rounds of following shared variables outward from the goal


def _compares_vectors(formula: Term) -> bool:
    return is_comparison(formula) and bool(exposed(formula) - {"", *SIZES})


def _levels(formula: Term) -> frozenset[Term]:
    """The variables of the number with which a formula compares something, as G in `norm(g) <= G`."""
    sides = formula.args if is_comparison(formula) else ()
    return frozenset().union(*(side.free for side in sides if not is_geometric(side)))


def bounds_numbers(goal: Term, known: Sequence[Fact]) -> bool:
    """Whether a fact compares the goal's numbers with one that is made from vectors."""
    levels = (_levels(fact.formula) for fact in known if _compares_vectors(fact.formula))
    return any(variables and variables <= goal.free for variables in levels)


def is_promising(goal: Term, known: Sequence[Fact]) -> bool:
    """Whether the laws of vectors can say more about the goal than the scalar prover sees."""
    symbols = exposed(goal)
    if symbols != {""}:
        return bool(symbols)
    # There are only unknown functions of vectors, so something must be known of the one or the other.
    objects = {var for var in goal.free if var.sort not in SCALARS}
    return any(_is_about_vectors(fact.formula) for fact in known if not objects.isdisjoint(fact.formula.free))


def _is_about_vectors(formula: Term) -> bool:
    if formula.op == "forall":
        return vector_variables(formula) > 0
    is_equation = formula.op == "eq" and formula.args[0].sort in (VEC, MAT)
    return is_equation or name_of(formula) in PROPERTIES or _compares_vectors(formula)


def relevant(goal: Term, known: Sequence[Fact]) -> list[Fact]:
    """The facts that share objects with the goal or with each other, and those about their numbers."""
    usable = [fact for fact in known if not is_size_bound(fact.formula)]
    reached, chosen = set(goal.free), set[Fact]()
    for geometric in (True, False):
        found: list[Fact] = []
        waiting = [fact for fact in usable if is_geometric(fact.formula) == geometric]
        for _ in range(REACH):
            for fact in waiting:
                links = fact.formula.free if not geometric else _links(fact.formula, goal)
                if len(found) < MAX_FACTS and fact not in found and not reached.isdisjoint(links):
                    found.append(fact)
            reached.update(*(fact.formula.free for fact in found))
        chosen.update(found)
    return [fact for fact in usable if fact in chosen]


def _links(formula: Term, goal: Term) -> set[Term]:
    """The variables through which a fact about vectors can matter. A step size or an index is not one of them."""
    return {var for var in formula.free if var.sort not in SCALARS} | (_levels(formula) & goal.free)
