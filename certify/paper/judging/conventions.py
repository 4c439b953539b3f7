"""What papers leave unsaid: that terms are defined, that a parameter is positive, that a count is at least 1."""

from __future__ import annotations

import re
from collections.abc import Iterable

from certify.kernel.logic.functions import applied, spine
from certify.kernel.models.model import is_finite, signature
from certify.kernel.scalar import defined
from certify.kernel.terms import INTEGER, REAL, SCALARS, TRUE, Term, conjuncts, make, number, subterms

from ..model import Reading

# The letters that by custom are step sizes, weights, scales, constants or counts. The first stay so with an index.
_POSITIVE_SEQUENCES = frozenset(
    {"alpha", "beta", "gamma", "delta", "eta", "lambda", "rho", "sigma", "tau", "omega", *"nmpNTLMB"}
)
_POSITIVE = _POSITIVE_SEQUENCES | {"epsilon", "varepsilon", "kappa", "nu", "zeta", "ell", "Delta", *"cdkqrCDGHKR"}
_CONSTANTS_OF = ("smooth", "strongly_convex", "lipschitz")
_CALLED_REAL = re.compile(r"\breal(s| numbers?)\b|\\in\s*\\mathbb\s*\{?R\}?(?![}\s]*[_^])|\bmeans?\b")


def _letter(var: Term) -> str:
    return re.split(r"[_'\d]", var.name)[0]


def _shown_to_be_signed(formulas: Iterable[Term]) -> set[Term]:
    """Nobody takes the absolute value of what is known to be positive, unless they also divide by it."""
    terms = subterms(*formulas)
    divisors = {factor for term in terms if term.op == "div" for factor in _factors(term.args[1])}
    return {spine(term.args[0])[0] for term in terms if term.op == "abs" and term.args[0] not in divisors}


def _factors(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in _factors(arg)] if term.op in ("mul", "div", "sqrt") else [term]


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


def _used_as_positive(formulas: Iterable[Term]) -> set[Term]:
    """The symbols that are divided by, that stand under a root or a logarithm, or that measure a function."""
    found = []
    for term in subterms(*formulas):
        function, args = spine(term)
        if term.op in ("div", "sqrt", "log"):
            found += _factors(term.args[-1])
        elif function.op == "symbol" and function.name in _CONSTANTS_OF and len(args) > 1:
            found.append(args[1])
    return set(found)


def _may_be_negative(term: Term) -> bool:
    """Whether a definition is a difference or a value of some function, or a multiple of one."""
    if term.op in ("add", "mul", "div"):
        return any(map(_may_be_negative, term.args))
    return term.op in ("sub", "neg", "apply")


def _settled(reading: Reading) -> set[Term]:
    """The symbols whose sign the paper speaks of itself: by a lower bound, by a definition, or by calling them real."""
    found = {var for gap in reading.gaps if gap.rank <= 2 and _CALLED_REAL.search(gap.text) for var in gap.variables}
    for formula in (part for fact in reading.facts for part in conjuncts(fact.formula)):
        while formula.op in ("forall", "implies"):
            formula = formula.args[-1]
        if formula.op in ("le", "lt", "ge", "gt", "eq"):
            low, high = formula.args[::-1] if formula.op in ("ge", "gt", "eq") else formula.args
            if _may_be_negative(low) if formula.op == "eq" else not low.free:
                found.add(spine(high)[0])
    return found


def signs(reading: Reading) -> list[Term]:
    """A sign for each symbol that has one by custom, unless the paper says or suggests otherwise."""
    formulas = [reading.goal, *(fact.formula for fact in reading.facts)]
    barred = _shown_to_be_signed(formulas) | _settled(reading) | reading.unknown.keys()
    counts, positive = _counts(formulas), _used_as_positive(formulas)
    found: list[Term | None] = []
    for var in (var for var in _variables(formulas) if var not in barred):
        letter = _letter(var)
        if var.sort == INTEGER:
            found.append(make("ge", var, number(int(var in counts or letter.isupper() or letter in ("n", "d")))))
        elif var in positive or letter in (_POSITIVE if var.sort == REAL else _POSITIVE_SEQUENCES):
            found.append(_everywhere_positive(var))
    return [formula for formula in found if formula]


def parameters_positive(goal: Term, candidates: set[Term]) -> list[Term]:
    """That the candidates are positive which a link multiplies, as it would constants, with something else."""
    factors = {factor for term in subterms(goal) if term.op == "mul" for factor in _factors(term)}
    chosen = (factors & candidates) - _shown_to_be_signed([goal])
    return [make("gt", var, number(0)) for var in sorted(chosen, key=lambda var: var.data)]


def goodwill(goal: Term) -> list[Term]:
    """What a generous reader would grant as well. A proof may not use it, but a point that raises an alarm meets it.

    Every quantity is positive, and so is a difference such as `1 - delta` that the link treats as one factor.
    """
    signed = _shown_to_be_signed([goal])
    found = [_everywhere_positive(var) for var in _variables([goal]) if var not in signed and var.sort != INTEGER]
    terms = subterms(goal)
    factors = [arg for term in terms if term.op in ("mul", "div") for arg in term.args]
    factors += [term.args[0] for term in terms if term.op == "pow"]
    for factor in dict.fromkeys(factors):
        if factor.op == "sub" and factor.args[0].op == "num" and factor.depth <= 2 and factor.free and not factor.loose:
            found.append(make("gt", factor, number(0)))
    return [formula for formula in found if formula]


def definedness(goal: Term) -> list[Term]:
    return [condition for condition in conjuncts(defined(goal)) if condition is not TRUE]
