"""What papers leave unsaid: that a link's terms are defined, that a parameter is positive, that a count is at least 1."""

from __future__ import annotations

import re
from collections.abc import Iterable

from certify.kernel.logic.functions import applied, spine
from certify.kernel.models.model import signature
from certify.kernel.scalar import defined
from certify.kernel.terms import INTEGER, REAL, TRUE, Term, bind, conjuncts, make, number, subterms, variable

from ..model import Reading

# Letters that by custom take either sign: points, observations, means, noise and generic functions.
_SIGNED = frozenset(["x", "y", "z", "u", "v", "w", "f", "g", "X", "Y", "Z", "theta", "xi", "phi", "psi", "varphi"])
# Those that by custom are step sizes, weights, scales or counts, even with an index.
_POSITIVE_SEQUENCES = frozenset(
    [
        "alpha",
        "beta",
        "gamma",
        "delta",
        "eta",
        "lambda",
        "rho",
        "sigma",
        "tau",
        "omega",
        "n",
        "m",
        "N",
        "T",
        "L",
        "M",
        "B",
        "p",
    ]
)


def _letter(var: Term) -> str:
    return re.split(r"[_'\d]", var.name)[0]


def _shown_to_be_signed(formulas: Iterable[Term]) -> set[Term]:
    """Nobody takes the absolute value of what is known to be positive."""
    return {spine(term.args[0])[0] for term in subterms(*formulas) if term.op == "abs"}


def _counts(formulas: Iterable[Term]) -> set[Term]:
    """The integers at which sums end, and those that are divided by."""
    found: set[Term] = set()
    for term in subterms(*formulas):
        if term.op in ("sum", "product") and term.args[2].depth <= 1 and len(term.args[2].free) == 1:
            found |= term.args[2].free
        elif term.op == "div" and term.args[1].op == "var":
            found.add(term.args[1])
    return {var for var in found if var.sort == INTEGER}


def signs(reading: Reading) -> list[Term]:
    """A sign for each symbol that has one by custom, unless the paper's notation suggests otherwise."""
    formulas = [reading.goal, *(fact.formula for fact in reading.facts)]
    signed, counts = _shown_to_be_signed(formulas), _counts(formulas)
    found = []
    for var in sorted({var for formula in formulas for var in formula.free} - signed, key=lambda var: var.data):
        sources, target = signature(var.sort)
        if var.sort == INTEGER:
            is_count = var in counts or _letter(var).isupper() or _letter(var) in ("n", "d")
            found.append(make("ge", var, number(int(is_count))))
        elif var.sort == REAL and _letter(var) not in _SIGNED and var not in reading.unknown:
            found.append(make("gt", var, number(0)))
        elif target == REAL and sources and _letter(var) in _POSITIVE_SEQUENCES and var not in reading.unknown:
            if all(sort == INTEGER or sort.name.startswith("'") for sort in sources):
                indices = [
                    variable(f"{'ijkl'[place % 4]}{'′' * (place + 1)}", sort) for place, sort in enumerate(sources)
                ]
                formula = make("gt", applied(var, *indices), number(0))
                for place, index in reversed(list(enumerate(indices))):
                    closed = bind("forall", index, formula)
                    formula = make("forall", *closed.args, data=("ijkl"[place % 4], index.sort))
                found.append(formula)
    return found


def definedness(goal: Term) -> list[Term]:
    return [condition for condition in conjuncts(defined(goal)) if condition is not TRUE]
