"""What papers leave unsaid: that terms are defined, that a parameter is positive, that a count is at least 1."""

from __future__ import annotations

import re
from collections.abc import Iterable

from certify.kernel.logic.functions import applied, spine
from certify.kernel.models.model import is_finite, signature
from certify.kernel.scalar import defined
from certify.kernel.terms import INTEGER, REAL, SCALARS, TRUE, Term, conjuncts, make, number, subterms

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
    """Nobody takes the absolute value of what is known to be positive, unless they also divide by it."""
    terms = subterms(*formulas)
    divisors = {factor for term in terms if term.op == "div" for factor in _factors(term.args[1])}
    return {spine(term.args[0])[0] for term in terms if term.op == "abs" and term.args[0] not in divisors}


def _factors(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in _factors(arg)] if term.op in ("mul", "sqrt") else [term]


def _counts(formulas: Iterable[Term]) -> set[Term]:
    """The integers at which sums end, and those that are divided by."""
    found: set[Term] = set()
    for term in subterms(*formulas):
        if term.op in ("sum", "product") and term.args[2].depth <= 1 and len(term.args[2].free) == 1:
            found |= term.args[2].free
        elif term.op == "div" and term.args[1].op == "var":
            found.add(term.args[1])
    return {var for var in found if var.sort == INTEGER}


def _everywhere_positive(var: Term) -> Term | None:
    """That a number, a sequence or a random variable is positive. None for any other sort."""
    sources, target = signature(var.sort)
    if target not in SCALARS or not all(sort == INTEGER or is_finite(sort) for sort in sources):
        return None
    indices = [make("bound", data=(len(sources) - 1 - place, sort)) for place, sort in enumerate(sources)]
    formula = make("gt", applied(var, *indices), number(0))
    for place, sort in reversed(list(enumerate(sources))):
        formula = make("forall", formula, data=("ijkl"[place % 4] if sort == INTEGER else "w", sort))
    return formula


def _variables(formulas: Iterable[Term]) -> list[Term]:
    return sorted({var for formula in formulas for var in formula.free}, key=lambda var: var.data)


def signs(reading: Reading) -> list[Term]:
    """A sign for each symbol that has one by custom, unless the paper's notation suggests otherwise."""
    formulas = [reading.goal, *(fact.formula for fact in reading.facts)]
    signed, counts = _shown_to_be_signed(formulas) | reading.unknown.keys(), _counts(formulas)
    found = []
    for var in (var for var in _variables(formulas) if var not in signed):
        letter = _letter(var)
        if var.sort == INTEGER:
            found.append(make("ge", var, number(int(var in counts or letter.isupper() or letter in ("n", "d")))))
        elif letter not in _SIGNED if var.sort == REAL else letter in _POSITIVE_SEQUENCES:
            found.append(_everywhere_positive(var))
    return [formula for formula in found if formula]


def goodwill(goal: Term) -> list[Term]:
    """What a generous reader would grant as well. A proof may not use it, but a point that raises an alarm meets it.

    Every quantity is positive, and so is a difference such as `1 - delta` that the link treats as one factor.
    """
    signed = _shown_to_be_signed([goal])
    found = [_everywhere_positive(var) for var in _variables([goal]) if var not in signed and var.sort != INTEGER]
    factors = [arg for term in subterms(goal) if term.op in ("mul", "div", "pow") for arg in term.args]
    for factor in dict.fromkeys(factors):
        if factor.op == "sub" and factor.args[0].op == "num" and factor.depth <= 2 and factor.free and not factor.loose:
            found.append(make("gt", factor, number(0)))
    return [formula for formula in found if formula]


def definedness(goal: Term) -> list[Term]:
    return [condition for condition in conjuncts(defined(goal)) if condition is not TRUE]
