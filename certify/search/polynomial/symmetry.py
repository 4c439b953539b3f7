"""The permutations of a system's variables that preserve it.

Only a part of an identity then has to be found: the average of its images is the whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from ...algebra.rings import Exponents, Form, terms_of
from .system import System

Permutation = tuple[int, ...]
MAX_TRIED, MAX_ORDER = 5040, 120  # each square is written out once for each permutation


def moved(exponents: Exponents, permutation: Permutation) -> Exponents:
    return tuple([exponents[k] for k in permutation])


def permuted(form: Form, permutation: Permutation) -> Form:
    return form.context().from_dict({moved(m, permutation): c for m, c in form.terms()})


def _candidates(colours: Sequence[object]) -> Iterator[Permutation]:
    """The permutations that keep each variable's colour, the identity first."""
    classes: dict[object, list[int]] = {}
    for k, colour in enumerate(colours):
        classes.setdefault(colour, []).append(k)
    places = [k for members in classes.values() for k in members]
    for parts in product(*(islice(permutations(members), MAX_TRIED) for members in classes.values())):
        image = dict(zip(places, (k for part in parts for k in part), strict=True))
        yield tuple(image[k] for k in range(len(colours)))


def symmetries(system: System) -> list[Permutation]:
    """A group of them, the identity first. Of one that is too large, it is a part that fixes some variables."""
    goal = terms_of(system.goal)
    colours: list[object] = [
        (k in system.signs, tuple(sorted((m[k], c) for m, c in goal.items()))) for k in range(system.size)
    ]
    families = [[fact.form for fact in facts] for facts in (system.inequalities, system.equations)]

    def preserves(p: Permutation) -> bool:
        if not all(goal.get(moved(m, p)) == c for m, c in goal.items()):
            return False
        return all(permuted(form, p) in family for family in families for form in family)

    for fixed in range(system.size):
        tried = list(islice(_candidates(colours), MAX_TRIED + 1))
        if len(tried) <= MAX_TRIED:
            group = list(islice(filter(preserves, tried), MAX_ORDER + 1))
            if len(group) <= MAX_ORDER:
                return group
        colours[fixed] = fixed
    return [tuple(range(system.size))]


def commuting_involutions(group: Sequence[Permutation]) -> list[Permutation]:
    """Elements of order 2 that commute, of which none is a product of the others."""
    identity, chosen = group[0], list[Permutation]()
    generated = {identity}
    for p in group:
        if p not in generated and moved(p, p) == identity and all(moved(p, q) == moved(q, p) for q in chosen):
            chosen.append(p)
            generated |= {moved(p, q) for q in generated}
    return chosen
