"""Turning the equations that are known into replacements, one after another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....kernel.logic.functions import spine
from ....kernel.logic.rules import Fact
from ....kernel.scalar.context import Comparison
from ....kernel.scalar.polynomials import ONE, Poly
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import BINDERS, REAL, RELATIONS, SCALARS, Term, make, number, subterms
from ..lemmas import call
from .dimensions import SizedSteps
from .forms import Form, coefficient, unknowns_in
from .space import Definition, Space, equation
from .steps import Pending, Stuck, ready
from .symbols import (
    VECTOR_NORMS,
    ZERO,
    difference,
    is_geometric,
    multiplied,
    name_of,
    oriented,
    parsed,
    squared,
    suffixes,
    word,
)

MAX_DEFINITIONS = 12
SIGNS = {"ge": ">=", "gt": ">", "eq": "=", "ne": "!="}
_COMPOUND = ("+", "scale", "zero", "outer", "*", "eye")


def is_comparison(formula: Term) -> bool:
    return formula.op in RELATIONS and all(side.sort in SCALARS for side in formula.args)


def space_for(steps: SizedSteps, facts: Sequence[Fact], extra: Sequence[Pending] = ()) -> Space:
    """A space in which the equations among the facts are used, and the signs among them are known."""
    space = Space(steps)
    ranks = {MAT: 0, VEC: 2}
    equations = [found for fact in facts for found in _equations(steps, fact)]
    for known in [*sorted(equations, key=lambda known: ranks.get(known.formula.args[0].sort, 1)), *extra]:
        if len(space.definitions) < MAX_DEFINITIONS and (definition := _definition(space, known)):
            with suppress(Stuck):  # if it leads in a circle
                wider = Space(steps, (*space.definitions, definition))
                _atoms_of(wider, definition.equation.formula.args[0])
                space = wider
    for fact in facts:
        if is_comparison(fact.formula) and not is_geometric(fact.formula):
            low, high, relation = oriented(fact.formula)
            space.signs.append(fact)
            comparison = Comparison(space.poly(high) - space.poly(low), SIGNS[relation])
            space.ctx = space.ctx.add([comparison])
    return space


def _equations(steps: SizedSteps, fact: Fact) -> Iterator[Pending]:
    """The equations that a fact states or plainly implies."""
    name, args = parsed(fact.formula)
    if name == "loewner":
        yield from steps.pending("order_symmetric", *args)
    if fact.formula.op != "eq":
        return
    left, right = fact.formula.args
    if left.sort in (VEC, MAT, REAL) or right.sort == REAL:
        yield ready(fact)
    if left.sort == MAT:
        turned = call("transpose", left), call("transpose", right)
        yield equation(*turned, lambda: steps.congruent(*turned, lambda *_: fact))
    length = left.args[0] if left is squared(left.args[0] if left.op == "pow" else ZERO) else left
    if name_of(length) == "norm" and right.op == "num":
        (u,) = parsed(length)[1]
        goal = make("eq", call("inner", u, u), number(right.data**2) if length is left else right)
        yield Pending(goal, lambda: steps.scalar(goal, fact, steps.lemma("norm_inner", u)))


def _definition(space: Space, known: Pending) -> Definition | None:
    left, right = known.formula.args
    try:
        if left.sort in SCALARS:
            return _number(space, known, left, right) or _number(space, known, right, left)
        form = space.form(difference(left, right)) if left.sort in (VEC, MAT) else None
        return (_named(space, known) or _solved(space, known, form)) if form else None
    except Stuck:
        return None


def _number(space: Space, known: Pending, side: Term, other: Term) -> Definition | None:
    """An equation with a multiple of one real unknown on this side."""
    p, q = space.poly(side), space.poly(other)
    if len(p.variables) != 1:
        return None
    (unknown,) = p.variables
    meaning, slope = space.meanings[unknown], coefficient(p, unknown)
    if not slope.number or p != slope * unknown.poly or meaning.sort != REAL or meaning in _atoms_of_poly(space, q):
        return None
    # A length or an inner product has laws of its own, which its replacement would hide.
    if space.kind(unknown) == "sqrt" or (
        space.kind(unknown) in (*VECTOR_NORMS, "frobenius", "inner", "trace") and q.number is None
    ):
        return None
    if side is meaning is known.formula.args[0]:
        return Definition(known)
    result = space.term(space.quotient(q, slope))

    def prove() -> Fact:
        return space.steps.scalar(
            make("eq", meaning, result), space.sign(difference(meaning, result), "eq", [known.prove()])
        )

    return Definition(equation(meaning, result, prove))


def _named(space: Space, known: Pending) -> Definition | None:
    """An equation that has a vector or a matrix alone on one side, and not within the other."""
    left, right = known.formula.args
    for side, other in ((left, right), (right, left)):
        base = parsed(side)[1][0] if name_of(side) == "transpose" else side
        if name_of(base) in (*_COMPOUND, "transpose", "inverse") or space.reduction(space.atom(base)):
            continue
        if space.reduction(space.atom(side)) or space.atom(side) in _atoms_of(space, other):
            continue
        if side is left:
            return Definition(known)
        return Definition(
            equation(right, left, lambda: space.steps.lemma("same_reversed", left, right, given=[known.prove()]))
        )
    return None


def _solved(space: Space, known: Pending, form: Form) -> Definition | None:
    """The equation solved for its greatest word, or else for a vector that is no word."""
    left, right = known.formula.args
    by_size = sorted(form, key=space.order, reverse=True)
    for lead in by_size[:1] if left.sort == MAT else [by_size[0], *(u for u in by_size[1:] if not word(u)[0])]:
        letters, base = word(lead)
        if not space.is_nonzero(form[lead]):
            continue
        weight = space.quotient(ONE, form[lead])
        rest = space.combined([(-weight, {u: c for u, c in form.items() if u is not lead})])
        inside = _atoms_of_form(space, rest) | _atoms_of_poly(space, weight)
        if left.sort == VEC and lead not in inside:
            return Definition(_solution(space, known, "solved_vector", lead, space.vector(rest, left), weight))
        whole = difference(left, right)
        if left.sort == MAT and letters and base is space.steps.probe(whole)[0] and multiplied(letters) not in inside:
            solution = _solution(space, known, "solved_matrix", multiplied(letters), space.matrix(rest, whole), weight)
            return Definition(solution, letters if len(letters) > 1 else ())
    return None


def _solution(space: Space, known: Pending, lemma: str, lead: Term, rest: Term, weight: Poly) -> Pending:
    left, right = known.formula.args

    def prove() -> Fact:
        t = space.term(weight)
        same = space.equal(call("*", number(1), difference(lead, rest)), call("*", t, difference(left, right)))
        return space.steps.lemma(lemma, left, right, lead, rest, t, given=[known.prove(), same])

    return equation(lead, rest, prove)


# ---- The atoms on which a value depends. A replacement must not depend on what it replaces.


def _atoms_of(space: Space, term: Term) -> set[Term]:
    if term.sort in (VEC, MAT):
        return _atoms_of_form(space, space.form(term))
    return _atoms_of_poly(space, space.poly(term)) if term.sort in SCALARS else set(subterms(term))


def _atoms_of_form(space: Space, form: Form) -> set[Term]:
    return set().union(*(_within(space, atom) | _atoms_of_poly(space, c) for atom, c in form.items()))


def _atoms_of_poly(space: Space, p: Poly) -> set[Term]:
    return set().union(*(_within(space, space.meanings[unknown]) for unknown in unknowns_in(p)))


def _within(space: Space, atom: Term) -> set[Term]:
    if atom.op in BINDERS:
        return set(subterms(atom))
    if name_of(atom) in ("*", "transpose", "inner"):
        return {*suffixes(atom)}.union(*(_within(space, arg) for arg in parsed(atom)[1]))
    args = atom.args if atom.op == "sqrt" else spine(atom)[1]
    return {atom}.union(*(_atoms_of(space, arg) for arg in args))
