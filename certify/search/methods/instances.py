"""Values for the variables of a `forall` fact at which it speaks of the terms at hand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

from ...kernel.logic.functions import spine
from ...kernel.terms import INTEGER, Term, fits, make, number, subterms
from ..logic.generals import shape_of
from ..logic.matching import Guess, is_unknown, match, unknown_names
from ..logic.shapes import atoms, head

MOST = 8  # instances of one fact for one goal
ARITHMETIC_OF_OBJECTS = frozenset({"+", "*"})  # too common to say what a fact is about


def _closed_atoms(formula: Term) -> Iterator[Term]:
    for atom in atoms(formula):
        while atom.loose and atom.op == "apply":  # X(i) in X(i)(w), with w bound
            atom = atom.args[0]
        if atom.args and not atom.loose:
            yield atom


@lru_cache(maxsize=4000)
def triggers(formula: Term) -> tuple[Term, ...]:
    """The terms of a general fact that call for an instance, those that settle most variables first."""
    shape = shape_of(formula)
    found = [atom for part in (shape.conclusion, *shape.hypotheses) for atom in _closed_atoms(part)]
    found = [atom for atom in dict.fromkeys(found) if unknown_names(atom) and not is_unknown(spine(atom)[0])]
    # A fact about a user's function is wanted wherever that function occurs, whatever is built around it.
    own = [atom for atom in found if spine(atom)[0].op == "var"]
    covered = {name for atom in own for name in unknown_names(atom)}
    others = [atom for atom in found if head(atom) not in ARITHMETIC_OF_OBJECTS and not unknown_names(atom) <= covered]
    return tuple(sorted([*own, *others], key=lambda atom: -len(unknown_names(atom))))


def by_head(formulas: Iterable[Term]) -> dict[str, list[Term]]:
    """The closed terms of the formulas, by the function that they apply. A function's partial uses count too."""
    found: dict[str, dict[Term, None]] = {}
    for formula in formulas:
        for atom in _closed_atoms(formula):
            found.setdefault(head(atom), {})[atom] = None
    return {name: list(terms) for name, terms in found.items()}


def _aligned(pattern: Term, term: Term) -> tuple[Term, Term]:
    """Both with as many arguments as the shorter has, so that X(i) meets X(j)(w)."""
    extra = len(spine(pattern)[1]) - len(spine(term)[1])
    for _ in range(extra):
        pattern = pattern.args[0]
    for _ in range(-extra):
        term = term.args[0]
    return pattern, term


def _matches(pattern: Term, terms: dict[str, list[Term]], guess: Guess) -> Iterator[Guess]:
    for term in terms.get(head(pattern), ()):
        found = match(*_aligned(pattern, term), guess, lenient=False)
        if found and len(found.values) > len(guess.values):
            yield found


def _extended(guess: Guess, patterns: Sequence[Term], terms: dict[str, list[Term]]) -> Iterator[Guess]:
    """The guess, carried on through every pattern that has a variable still open and meets a term."""
    for position, pattern in enumerate(patterns):
        if not unknown_names(pattern) <= guess.values.keys() and (found := list(_matches(pattern, terms, guess))):
            for further in found[:MOST]:
                yield from _extended(further, patterns[position + 1 :], terms)
            return
    yield guess


def values_for(formula: Term, terms: dict[str, list[Term]], variables: Sequence[Term]) -> list[tuple[Term, ...]]:
    """The instances that the terms call for. A variable that no term settles takes one of `variables` of its sort."""
    shape, patterns = shape_of(formula), triggers(formula)
    starts = [guess for pattern in patterns for guess in _matches(pattern, terms, Guess())]
    found: dict[tuple[Term, ...], None] = {}
    for start in starts if patterns else [Guess()]:
        for guess in islice(_extended(start, patterns, terms), MOST):
            choices = []
            for var, name in zip(shape.variables, shape.names, strict=True):
                fitting = [v for v in variables if fits(v.sort, var.sort)]
                likely = [v for v in fitting if v.name.rstrip("'") == name] or fitting[:2]
                choices.append([tidy(guess.values[var.name])] if var.name in guess.values else likely)
            found.update(dict.fromkeys(islice(product(*choices), 2)))
    return list(found)[:MOST]


def tidy(term: Term) -> Term:
    """An index with its numerals added up, as k for `k + 1 - 1`."""
    base, shift = term, 0
    while base.op in ("add", "sub") and base.args[1].op == "num" and base.sort == INTEGER:
        shift += int(base.args[1].data.p) * (1 if base.op == "add" else -1)
        base = base.args[0]
    if base is term:
        return term
    if base.op == "num":
        return number(base.data + shift)
    return make("add" if shift > 0 else "sub", base, number(abs(shift))) if shift else base


def untidy(formula: Term) -> list[Term]:
    """The closed indices of a formula that `tidy` would change."""
    return [term for term in subterms(formula) if term.sort == INTEGER and not term.loose and tidy(term) is not term]
