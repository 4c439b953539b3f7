"""What a name can stand for, and the small constructions that reading a formula needs."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from ..kernel.logic.functions import reduced
from ..kernel.operators import TWINS
from ..kernel.terms import INTEGER, TRUE, Sort, Term, bind, body_at, make, number, subterms, variable

OPEN = Sort("?")  # a space that the arguments have yet to determine
OUTCOME = Sort("'outcome")
LAW = Sort("law", (OUTCOME,))
# While a formula is read, a random variable X is the term X(w) at this one outcome. No text can spell its name.
OUTCOME_POINT = variable("w#", OUTCOME)
_EXISTENCE = ("integrable", "integrable_vector", "differentiable")  # the library's symbols that say so


class Abbreviation(NamedTuple):
    """A `let` or `define` with parameters. Only a `general` one may be used at other spaces than its own."""

    parameters: tuple[Term, ...]
    body: Term
    general: bool = False


Meaning = Term | Abbreviation


def binder(op: str, var: Term, body: Term, *limits: Term) -> Term:
    """`bind`, under the name that the user gave the variable."""
    return make(op, *bind(op, var, body, *limits).args, data=(var.name.partition("#")[0], var.sort))


def joined(op: str, parts: Sequence[Term]) -> Term:
    return reduce(lambda left, right: make(op, left, right), parts)


def under(guards: Sequence[Term], formula: Term) -> Term:
    """The formula, given the guards."""
    guards = [guard for guard in guards if guard is not TRUE]
    return make("implies", joined("and", guards), formula) if guards else formula


def as_random(term: Term) -> Term:
    """The function of the outcome that a term is."""
    return reduced(binder("fun", OUTCOME_POINT, term))


def surely(formula: Term) -> Term:
    """A formula on random terms holds at every outcome. That quantifier goes inside those that the user wrote."""
    if OUTCOME_POINT not in formula.free:
        return formula
    if formula.op in ("forall", "exists"):
        var = variable(f"{formula.name}#depth {formula.depth}", formula.data[1])
        if formula.op == "forall" or var.sort != INTEGER:  # which index is meant may depend on the outcome
            return binder(formula.op, var, surely(body_at(formula, var)))
    if formula.op in ("and", "implies"):
        left, right = formula.args
        apart = formula.quantified or OUTCOME_POINT not in right.free
        if OUTCOME_POINT not in left.free or (formula.op == "and" and apart):
            return make(formula.op, surely(left), surely(right))
    return binder("forall", OUTCOME_POINT, formula)


def says_exists(formula: Term) -> bool:
    """Whether the formula says only that a mean, an integral, a gradient or the like exists."""
    while formula.op in ("forall", "implies"):
        formula = formula.args[-1]
    if formula.op == "and":
        return all(map(says_exists, formula.args))
    while formula.op == "apply":
        formula = formula.args[0]
    return formula.op in TWINS.values() or (formula.op == "symbol" and formula.name in _EXISTENCE)


def needs_each_null_set(formula: Term, is_uncountable: bool = False) -> bool:
    """Whether a random condition that limits do not preserve, such as X != t, stands under a `forall` over a continuum.

    It may then hold almost surely for each value, and surely fail for some.
    """
    if OUTCOME_POINT not in formula.free:
        return False
    if formula.op == "forall":
        return needs_each_null_set(formula.args[0], is_uncountable or formula.data[1] != INTEGER)
    if formula.op == "and" or (formula.op == "implies" and OUTCOME_POINT not in formula.args[0].free):
        return any(needs_each_null_set(part, is_uncountable) for part in formula.args)
    is_closed = formula.op in ("le", "ge", "eq") and not any(map(_jumps, subterms(formula)))
    return is_uncountable and bool(formula.loose) and not is_closed


def _jumps(term: Term) -> bool:
    is_indicator = term.op == "apply" and term.args[0].op == "symbol" and term.args[0].name == "indicator"
    return (is_indicator or term.op in ("floor", "ceil")) and bool(term.loose) and OUTCOME_POINT in term.free


def spelled_out(name: str) -> str:
    """One spelling for `σ₁`, `σ1` and `sigma_1`."""
    letters = []
    for letter in unicodedata.normalize("NFKC", name).replace("_", ""):
        words = unicodedata.name(letter, "").replace("LAMDA", "LAMBDA").split()
        greek = words[:1] == ["GREEK"]
        letters.append((words[-1].title() if letter.isupper() else words[-1].lower()) if greek else letter)
    return "".join(letters)


def unknowns_in(sort: Sort) -> set[str]:
    return {sort.name} if sort.name.startswith("'") else set().union(*map(unknowns_in, sort.args))


def settled(sort: Sort) -> bool:
    return sort != OPEN and all(map(settled, sort.args))


def parameter_sorts(meaning: Meaning) -> tuple[list[Sort], Sort]:
    sorts = [parameter.sort for parameter in meaning.parameters] if isinstance(meaning, Abbreviation) else []
    result = meaning.body.sort if isinstance(meaning, Abbreviation) else meaning.sort
    while result.name == "->":
        sorts.append(result.args[0])
        result = result.args[1]
    return sorts, result


def explicit_sorts(meaning: Meaning) -> tuple[list[Sort], Sort]:
    """The sorts of the arguments that a paper writes, which leave out the outcome, and of the value."""
    sorts, result = parameter_sorts(meaning)
    return (sorts[:-1] if sorts[-1:] == [OUTCOME] else sorts), result


def arithmetic(op: str, left: Term, right: Term) -> Term:
    """`op(left, right)`, with a fraction of two whole numbers read as one number."""
    whole = left.op == right.op == "num" and left.sort == right.sort == INTEGER
    return number(left.data / right.data) if op == "div" and whole and right.data != 0 else make(op, left, right)
